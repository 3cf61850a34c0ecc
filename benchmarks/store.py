"""How soon a known chain comes back from a large store: `python -m benchmarks.store --help`.

The store is filled with generated sightings. Fame follows a power law, so a few people are in thousands
of photos, and half of a photo's other people come from its first person's own circle.
It also holds as many leads as sightings: a page of files for each of the most photographed people.
"""

import asyncio
import hashlib
import itertools
import multiprocessing
import random
import resource
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import httpx
import typer
from rich.console import Console
from rich.table import Table
from sqlalchemy import Connection, insert, select

from app.budget import Budgets, FreeLedger, Wallet
from app.common.logs import configure_logs
from app.common.metrics import Metrics
from app.evidence.fingerprint import Fingerprint
from app.evidence.graph import MAX_HOPS
from app.evidence.people import Person
from app.evidence.photos import Listing, Standing
from app.leads import ports
from app.leads.links import LeadGraph
from app.leads.reader import FileSearch, LeadReader
from app.leads.routing import Routes
from app.settings import Settings
from app.store import pairs, tables
from app.store.sql import to_json
from app.web.app import create_app
from app.wiring import open_product, open_store

SIGHTINGS_PER_PERSON = 10
FAME_EXPONENT = 0.8
CIRCLE = 30
FACES = {1: 25, 2: 45, 3: 15, 4: 7, 5: 4, 8: 3, 15: 1}
"""Of a hundred photos, how many show so many people."""
BATCH = 5000
WARM_UP = 5
SYLLABLES = ("ba", "de", "fi", "go", "ku", "lo", "ma", "ni", "ro", "sa")


def name_of(person: int) -> str:
    """Letters alone, so that it is read as a name in a caption."""
    spelled = "".join(SYLLABLES[int(digit)] for digit in f"{person:06}")
    return f"{spelled[-6:]} {spelled[:-2]}".title()


def id_of(person: int) -> str:
    return f"rek:p{person}"


def generate(sightings: int) -> list[list[int]]:
    """Who is in each photo. People are numbered at random, so that the famous do not lie side by side."""
    chance, count = random.Random(0), sightings // SIGHTINGS_PER_PERSON
    people = chance.sample(range(1, count + 1), count)
    fame = list(itertools.accumulate(rank**-FAME_EXPONENT for rank in range(1, count + 1)))
    photos = []
    while sightings > 0:
        [size] = chance.choices(list(FACES), list(FACES.values()))
        first, *others = chance.choices(people, cum_weights=fame, k=size)
        circle = ((first + chance.randrange(CIRCLE)) % count + 1 for _ in others)
        faces = {first, *(chance.choice(either) for either in zip(others, circle, strict=True))}
        photos.append(sorted(faces)[:sightings])
        sightings -= len(faces)
    return photos


def add_people(counts: Counter[int], connection: Connection) -> None:
    people = sorted(counts)
    rows = [
        {"pk": p, "name": name_of(p), "recognition_id": f"p{p}", "aliases": "[]", "photo_count": counts[p]}
        for p in people
    ]
    connection.execute(insert(tables.people), rows)
    connection.execute(insert(tables.person_ids), [{"id": id_of(p), "person": p} for p in people])
    connection.execute(
        insert(tables.person_names), [{"folded": name_of(p).lower(), "person": p} for p in people]
    )


def add_photos(photos: dict[int, list[int]], connection: Connection) -> None:
    """The rows that a search's `keep` writes, but many at a time."""
    chance = random.Random(min(photos))
    rows: dict[str, list[dict[str, Any]]] = {"photos": [], "addresses": [], "bands": [], "sightings": []}
    for pk, people in photos.items():
        digest = hashlib.sha256(str(pk).encode()).hexdigest()
        title = " and ".join(map(name_of, people))
        listing = Listing("demo", f"https://img.example/{digest}.jpg", f"https://news.example/{pk}", title)
        rows["photos"].append(
            {
                "pk": pk,
                "id": str(uuid.UUID(digest[:32])),
                "sha256": digest,
                "standing": Standing.PASSED.value,
                "reason": "",
                "width": 1200,
                "height": 800,
                "found_at": 1.7e9,
                "fingerprint": Fingerprint(1200, 800, chance.randbytes(256)).to_bytes(),
                "query": f"{name_of(people[0])} event",
                "listing": to_json(vars(listing)),
            }
        )
        rows["addresses"].append({"digest": digest[32:], "photo": pk})
        rows["bands"] += [{"band": place << 32 | chance.getrandbits(18), "photo": pk} for place in range(4)]
        for face, person in enumerate(people):
            confidence = max(70.0, 100 - chance.expovariate(1 / 4))
            box = {"box_left": face / 16, "box_top": 0.2, "box_width": 0.06, "box_height": 0.1}
            rows["sightings"].append(
                {"photo": pk, "face": face, "person": person, "confidence": confidence} | box
            )
    for table, values in rows.items():
        connection.execute(insert(tables.metadata.tables[table]), values)
    pairs.index_pairs(connection, photos)


def add_leads(owners: list[int], everyone: int, connection: Connection) -> None:
    """The rows that `keep_files` writes. Each file has a description, categories and up to two companions."""
    chance, rows = random.Random(owners[0]), []
    for owner in owners:
        files = []
        for number in range(owner * ports.BATCH, (owner + 1) * ports.BATCH):
            circle = ((owner + chance.randrange(CIRCLE)) % everyone + 1 for _ in range(chance.randrange(3)))
            names = list(map(name_of, (owner, *circle)))
            title = f"{' and '.join(names)} ({number})"
            address = f"https://commons.example/{title.replace(' ', '_')}"
            listing = Listing("commons", f"{address}.jpg", address, title, author="Dot Lens", licence="CC0")
            notes = [f"{title} at the Lantern Film Festival", *(f"{name} in 2016" for name in names)]
            files.append((f"M{number}", vars(listing) | {"notes": notes}, (), None))
        key = FileSearch((Person(name_of(owner)),)).key
        rows.append({"subject": key, "read_at": time.time(), "files": to_json(files)})
    connection.execute(insert(tables.leads), rows)


def settings_for(folder: Path) -> Settings:
    unlimited = {"searches_per_hour": 10**6, "lookups_per_minute": 10**6}
    return Settings.model_validate(
        {"mode": "demo", "data_dir": folder, "database_url": None, "demo_delay": 0, **unlimited}
    )


class Pairs(NamedTuple):
    to_link: list[tuple[int, int]]
    """In turn two people by fame, one by fame and anyone, and any two."""
    with_leads: list[tuple[int, int]]


async def fill(folder: Path, sightings: int, searches: int) -> Pairs:
    photos = generate(sightings)
    counts = Counter(person for photo in photos for person in photo)
    owners = [person for person, _ in counts.most_common(sightings // ports.BATCH)]
    async with aclosing(await open_store(settings_for(folder))) as store:
        if not await store.db.read(lambda c: c.scalar(select(tables.people.c.pk).limit(1))):
            await store.db.write(partial(add_people, counts))
            for start in range(0, len(photos), BATCH):
                await store.db.write(
                    partial(add_photos, dict(enumerate(photos[start : start + BATCH], start + 1)))
                )
            for start in range(0, len(owners), pages := BATCH // ports.BATCH):
                await store.db.write(partial(add_leads, owners[start : start + pages], max(counts)))
    chance, everyone = random.Random(1), list(counts)
    famous = iter(chance.choices(everyone, list(counts.values()), k=2 * searches))
    draws = [lambda: next(famous), lambda: chance.choice(everyone)]
    kinds = itertools.cycle([(0, 0), (0, 1), (1, 1)])
    drawn = [(draws[a](), draws[b]()) for a, b in itertools.islice(kinds, searches)]
    with_leads = itertools.pairwise(chance.sample(owners, min(len(owners), searches)))
    return Pairs([(a, b) for a, b in drawn if a != b], list(with_leads))


@dataclass
class Timings:
    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)

    @contextmanager
    def one(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.wall.append(time.perf_counter() - wall)
        self.cpu.append(time.process_time() - cpu)


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds[WARM_UP:], n=20)
    return f"{cuts[9] * 1000:.1f} / {cuts[18] * 1000:.1f}"


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*.db")) / 1e6


async def load_leads(pair: tuple[int, int], store: ports.LeadStore, directory: ports.Directory) -> None:
    """What a search with no stored chain does first: read both ends' pages, and look up the names in them."""
    a, b = (Person(name_of(person), recognition_id=f"p{person}") for person in pair)
    leads = LeadGraph()
    leads.names.verify((a, b))
    reader = LeadReader(leads, None, directory, store, Wallet(FreeLedger(0), Metrics()))
    for end in (a, b):
        await reader.read([end.id])
    keys = reader.names_to_look_up(Routes(leads, (a.id, b.id), MAX_HOPS).within_reach)
    await store.known_titles([name for key in keys if (name := leads.names.spelling(key))])
    if not keys:
        raise SystemExit(f"The stored leads of {a.name} and {b.name} name nobody else.")


async def measure(folder: Path, pairs: Pairs) -> dict[str, str]:
    configure_logs("error", "text", ())
    lookups, searches, loads, hops = Timings(), Timings(), Timings(), Counter[int]()
    async with open_product(settings_for(folder)) as product:
        job, _ = await product.store.jobs.create("search", "benchmark", Budgets(), Budgets())
        await product.store.jobs.cancel(job.id)
        memory = product.store.for_search(job, reuse=True)
        known = []
        for a, b in pairs.to_link:
            with lookups.one():
                if await memory.between([id_of(a)], [id_of(b)], hops=6, threshold=80, avoid=()):
                    known.append((a, b))

        transport = httpx.ASGITransport(create_app(product=product))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            nothing = {"searchCalls": 0, "rekognitionCalls": 0, "llmCalls": 0, "freeCalls": 0}
            for a, b in known:
                body = {"personA": id_of(a), "personB": id_of(b), "options": {"budgets": nothing}}
                with searches.one():
                    started = (await client.post("/api/searches", json=body)).raise_for_status()
                    search = (await client.get(started.headers["location"], params={"wait": 30})).json()
                if search["status"] != "found":
                    raise SystemExit(f"A stored chain did not come back: {search}")
                hops[len(search["chain"]["hops"])] += 1
        for pair in pairs.with_leads:
            with loads.one():
                await load_leads(pair, memory, product.adapters.index)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "Pairs with a chain": f"{len(known)} of {len(pairs.to_link)}",
        "Hops, median / most": f"{statistics.median(hops.elements()):g} / {max(hops)}",
        "Store alone, ms": spread(lookups.wall),
        "Store alone, CPU ms": spread(lookups.cpu),
        "Whole search over REST, ms": spread(searches.wall),
        "Whole search, CPU ms": spread(searches.cpu),
        "Leads of both ends, ms": spread(loads.wall),
        "Leads of both ends, CPU ms": spread(loads.cpu),
        "Peak memory, MB": f"{peak / 1e6:.0f}",
        "Database, MB": f"{megabytes_in(folder):.0f}",
    }


def _run(work: Callable[..., Coroutine[Any, Any, Any]], *arguments: Any) -> Any:
    return asyncio.run(work(*arguments))


def apart(work: Callable[..., Coroutine[Any, Any, Any]], *arguments: Any) -> Any:
    """In a new process, so that its memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_run, work, *arguments).result()


def print_table(heading: str, columns: dict[str, dict[str, str]], caption: str) -> None:
    table = Table(heading, *columns, caption=caption)
    for row in next(iter(columns.values())):
        table.add_row(row, *(column[row] for column in columns.values()))
    Console().print(table)


def main(
    sightings: Annotated[list[int] | None, typer.Option(min=1000, show_default="100000, 1000000")] = None,
    searches: Annotated[int, typer.Option(min=30)] = 300,
    keep: Annotated[
        Path | None, typer.Option(help="A folder to keep the stores in, for the next run.")
    ] = None,
) -> None:
    """Time known chains on SQLite. Times are the median and the 95th percentile."""
    columns = {}
    with tempfile.TemporaryDirectory() as temporary:
        for size in sightings or (100_000, 1_000_000):
            folder = (keep or Path(temporary)) / str(size)
            columns[f"{size:,}"] = apart(measure, folder, apart(fill, folder, size, searches))
    print_table("Sightings, and leads", columns, "Times: median / p95")


if __name__ == "__main__":
    typer.run(main)
