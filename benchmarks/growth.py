"""Whether a hard search stays as quick and as small when the store grows: `python -m benchmarks.growth`.

A survey fills the store with photos, answers and pages of the catalogue, from a made-up web with two halves
that have nobody in common. Six searches then try to link one half to the other. They cannot, so each uses
its whole budget, with stored evidence all round both of its ends.
"""

import asyncio
import gc
import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from app.budget import UNLIMITED, Wallet
from app.evidence.filters import NO_FILTER
from app.evidence.photos import LOWEST_THRESHOLD
from app.search.finder import open_finder
from app.search.knowledge import Knowledge
from app.search.narration import Narrator
from app.search.request import Options
from app.store import Status, Store
from app.surveys.run import Survey
from benchmarks.search.__main__ import Unheard, search
from tests.simulation import world
from tests.simulation.services import Outside, Source
from tests.simulation.web import SimulatedWeb

SOURCES = ("commons", "paid")
SEARCHES = 6
USD_A_PHOTO, PHOTOS_A_PERSON = 0.00126, 8


async def fill(file: Path, outside: Outside, names: Sequence[str], photos: int) -> int:
    """Returns how many photos the store then holds."""
    store = await Store.open(f"sqlite:///{file}", mode="live")
    budgets = UNLIMITED.model_copy(update={"usd": photos * USD_A_PHOTO})
    queued, _ = await store.jobs.create("survey", "benchmark", Options(), budgets)
    job = await store.jobs.begin(queued.id) or queued
    known = Knowledge([*map(outside.person, names)], LOWEST_THRESHOLD, NO_FILTER, pictures_per_query=photos)
    wallet = Wallet(store.spending.ledger(job))
    narrator = Narrator(Unheard(), known, wallet.ledger)
    services = outside.services(SOURCES)
    services = replace(services, sources=(Source(outside, "paid", keep_seconds=86_400),))
    async with open_finder(known, services, store.for_search(job, True), wallet, narrator) as finder:
        await Survey(finder, photos // PHOTOS_A_PERSON, lambda *_: None).run()
    await store.jobs.end(job, Status.DONE)
    await store.aclose()
    return len(known.graph.photos)


async def measure(file: Path, outside: Outside, pair: tuple[str, str], *, memory: bool) -> float:
    """Processor seconds, or the most megabytes that Python held for it, on a copy of the store."""
    store = await Store.open(f"sqlite:///{shutil.copy(file, file.with_suffix('.copy'))}", mode="live")
    gc.collect()
    if memory:
        tracemalloc.start()
    started = time.process_time()
    await search(store, outside, pair, Options(), SOURCES)
    figure = tracemalloc.get_traced_memory()[1] / 1e6 if memory else time.process_time() - started
    tracemalloc.stop()
    await store.aclose()
    return figure


async def compare(sizes: Sequence[int], seed: int) -> None:
    one = world.generate(seed)
    taken = {name for gathering in one for name in gathering}
    other = [tuple(name for name in each if name not in taken) for each in world.generate(seed + 1)]
    # A lookalike with a high score would join the halves, and the searches would end at once.
    web = SimulatedWeb([*one, *other], seed, best_lookalike=94)
    famous = [
        sorted({name for each in half for name in each}, key=lambda name: (-len(web.shots_of(name)), name))
        for half in (one, other)
    ]
    pairs = list(zip(famous[0][20 : 20 + SEARCHES], famous[1][20 : 20 + SEARCHES], strict=True))
    outside = Outside(web)
    for photos in sizes:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "benchmark.db"
            held = await fill(file, outside, [*famous[0][:3], *famous[1][:3]], photos)
            gc.freeze()  # the simulated web is large, and is no part of a search
            seconds, megabytes = [
                sum([await measure(file, outside, pair, memory=memory) for pair in pairs]) / SEARCHES
                for memory in (False, True)
            ]
        print(f"{held:,} photos: {seconds:.2f} s of processor time and {megabytes:.1f} MB a search")


def main(
    photos: Annotated[list[int] | None, typer.Option(help="Repeat it. By default 200 and 20,000.")] = None,
    seed: int = 0,
) -> None:
    """Time six hard searches on a small store and on a large one. No service is called."""
    asyncio.run(compare(photos or [200, 20_000], seed))


if __name__ == "__main__":
    typer.run(main)
