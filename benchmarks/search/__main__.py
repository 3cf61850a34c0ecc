"""Run it: `python -m benchmarks.search --help`."""

import asyncio
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from app.budget import Budgets, Wallet
from app.common.shapes import Event
from app.errors import BadInput
from app.search.request import Options, SearchRequest
from app.search.run import run_search
from app.store import Status, Store
from benchmarks.search.baseline import Greedy, Hop
from tests.simulation import world
from tests.simulation.services import USD, Outside
from tests.simulation.web import CATALOGUED, SimulatedWeb

# With delays the searches mostly wait, so they run side by side.
AT_ONCE_WITH_DELAYS = 10


@dataclass(frozen=True)
class Result:
    hops: Sequence[Hop]
    bill: Counter[str]
    seconds: float

    @property
    def true(self) -> bool:
        real = (shot.kind == "scene" and {a, b} <= set(shot.present) for a, b, shot in self.hops)
        return bool(self.hops) and all(real)


class Unheard:
    def emit(self, event: Event) -> None:
        pass


async def search(
    store: Store, outside: Outside, pair: tuple[str, str], options: Options, sources: Sequence[str]
) -> Result:
    request = SearchRequest(
        person_a=outside.person(pair[0]), person_b=outside.person(pair[1]), options=options
    )
    queued, _ = await store.jobs.create("search", "benchmark", request, options.budgets)
    job = await store.jobs.begin(queued.id) or queued
    services = outside.services(sources)
    search_store, wallet = store.for_search(job, options.reuse), Wallet(store.spending.ledger(job))
    started = time.perf_counter()
    answer = await run_search(request, services, search_store, wallet, Unheard())
    seconds = time.perf_counter() - started
    await store.jobs.end(job, Status.FOUND if answer.chain else Status.NOT_FOUND)
    hops = answer.chain.hops if answer.chain else ()
    return Result([(h.from_, h.to, outside.shots[h.photo.image_url]) for h in hops], outside.bill, seconds)


async def search_all(
    web: SimulatedWeb,
    pairs: Sequence[tuple[str, str]],
    options: Options,
    *,
    sources: Sequence[str],
    page: int,
    delays: bool,
) -> list[Result]:
    shared, room = Outside(web), asyncio.Semaphore(AT_ONCE_WITH_DELAYS if delays else 1)

    async def one(store: Store, pair: tuple[str, str]) -> Result:
        async with room:
            outside = Outside(web, float(delays), page, names=shared.names, shots=shared.shots)
            return await search(store, outside, pair, options, sources)

    with tempfile.TemporaryDirectory() as folder:
        store = await Store.open(f"sqlite:///{folder}/benchmark.db", mode="live")
        try:
            return await asyncio.gather(*(one(store, pair) for pair in pairs))
        finally:
            await store.aclose()


def baseline(web: SimulatedWeb, pair: tuple[str, str], budgets: Budgets) -> Result:
    greedy = Greedy(web, budgets)
    return Result(greedy.run(*pair), greedy.bill, greedy.seconds)


def figures(results: Sequence[Result], *, delays: bool) -> dict[str, str]:
    bill = sum((result.bill for result in results), Counter[str]())
    true, found = sum(result.true for result in results), sum(bool(result.hops) for result in results)
    usd = sum(price * bill[call] for call, price in USD.items())
    timing = {"seconds a search": f"{sum(r.seconds for r in results) / len(results):.1f}"} if delays else {}
    return {
        "true %": f"{100 * true / len(results):.0f}",
        "false %": f"{100 * (found - true) / len(results):.0f}",
        "hops in a true chain": f"{sum(len(r.hops) for r in results if r.true) / true:.1f}" if true else "-",
        "queries a search": f"{bill['query'] / len(results):.1f}",
        "recognitions a search": f"{bill['recognition'] / len(results):.1f}",
        "$ a true chain": f"{usd / true:.3f}" if true else "-",
    } | timing


def main(
    file: Annotated[
        Path | None,
        typer.Option("--world", help='JSON Lines, each {"people": [names]}. Else one is generated.'),
    ] = None,
    pairs: Annotated[int, typer.Option(min=1, max=10_000)] = 100,
    seed: int = 0,
    deep: Annotated[bool, typer.Option(help="Four times the standard budget.")] = False,
    warm: Annotated[bool, typer.Option(help="Keep evidence, and score after as many other pairs.")] = False,
    commons: Annotated[bool, typer.Option(help="Read a free catalogue beside the paid source.")] = False,
    catalogued: Annotated[float, typer.Option(min=0, max=1, help="Its share of all photos.")] = CATALOGUED,
    page: Annotated[int, typer.Option(min=0, help="Listings in a paid page. 0 means no paid source.")] = 100,
    delays: Annotated[bool, typer.Option(help="Services take their assumed time.")] = False,
) -> None:
    """Compare the search with a one-ended greedy baseline on a simulated web. No service is called."""
    try:
        web = SimulatedWeb(world.read(file) if file else world.generate(seed), seed, catalogued)
    except BadInput as error:
        raise typer.BadParameter(error.message, param_hint="--world") from error
    if not (chosen := web.pairs(pairs * (1 + warm))):
        raise typer.BadParameter(
            "It has no two people who are two to four photos apart.", param_hint="--world"
        )
    budgets = Budgets(search_calls=60, rekognition_calls=300, llm_calls=30) if deep else Budgets()
    options = Options(reuse=warm, budgets=budgets)
    if not (sources := ["commons"] * commons + ["paid"] * bool(page)):
        raise typer.BadParameter("With no catalogue, the search needs a paid source.", param_hint="--page")
    ours = asyncio.run(search_all(web, chosen, options, sources=sources, page=page, delays=delays))[-pairs:]
    columns = [
        figures(r, delays=delays) for r in (ours, [baseline(web, p, budgets) for p in chosen[-pairs:]])
    ]
    table = Table("", "Sameframe", "Baseline", box=None)
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    Console().print(table)


if __name__ == "__main__":
    typer.run(main)
