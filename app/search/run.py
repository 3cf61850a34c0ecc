"""The search's loop. It reads first and pays last.

Each round starts a few things together, waits for them, and takes the first of these that applies:

1. A chain exists but is in doubt: look for a second photo of its weakest hop.
2. A chain exists: try a shorter route if the leads promise one, and otherwise check the chain and answer.
3. The leads offer a likely route: recognise the best photo of each hop that is not yet proven.
4. Otherwise: try the weakest hop of the best route, read more, and grow the sides with a query.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from app.budget import Call, Wallet
from app.common.shapes import Journal
from app.evidence.chains import Chain
from app.evidence.doubt import may_be_pasted
from app.evidence.queries import Query
from app.leads.graph import Lead
from app.leads.reader import names_to_check
from app.leads.routes import Route, Routes
from app.search.finish import Finisher
from app.search.narration import Narrator, not_found
from app.search.planning import ChosenQuery, choose_query
from app.search.ports import SearchStore, Services
from app.search.querying import ImageSources, call_to
from app.search.ranking import RankedQuery, Ranking, best_leads, weakest_hop
from app.search.reading import FreeReading
from app.search.recognition import Recognitions
from app.search.request import SearchRequest, Supply
from app.search.results import Answer
from app.search.state import SIDES, SearchState
from app.search.stored import StoredEvidence
from app.search.tasks import Tasks
from app.search.via import Legs

# The chances of a route. docs/search.md says where each number comes from.
LIKELY_ROUTE = 0.15
"""Its hops are recognised together. Of a less likely one the weakest goes first, and reading goes on."""
UNLIKELY_ROUTE = 0.05
"""Beside a less likely one, the search also pays to grow its sides."""
MIN_ROUTE_CHANCE = 0.003
SHORTER_WORTH = 0.25
"""A shorter route is tried if its chance, times the square of the hops that it would save, comes to this."""
RECOGNITIONS_PER_HOP_SAVED = 3
LONG_CHAIN = 4
"""So many hops are not settled for until a query has looked for the two people themselves."""
TRIES_AT_A_DOUBTFUL_HOP = 2
PATIENT_READS = 6
"""An unattended search waits for this many free reads before it pays for a query or an unlikely route."""

Started = list[asyncio.Future[Any]]


async def run_search(
    request: SearchRequest, services: Services, store: SearchStore, wallet: Wallet, journal: Journal
) -> Answer:
    """Run a search to its end, or take it up again after a crash.

    Raises ServiceError if a service that it cannot do without fails, and JobOver if the job is taken away.
    """
    state = SearchState(request)
    narrator = Narrator(journal, state, wallet.ledger)
    wallet.on_wait = narrator.waiting
    wallet.prices = {
        Call.SEARCH: min((source.usd for source in services.sources if source.usd), default=0),
        Call.REKOGNITION: services.recogniser.usd,
    }
    narrator.opening(resumed=wallet.ledger.spent.usd > 0)
    # After a crash, the stored answers bring their five pictures each again.
    state.count_paid_pictures(wallet.ledger.spent.rekognition_calls)
    try:
        async with Tasks() as tasks:
            search = _Search(state, services, store, wallet, narrator, tasks)
            if supply := request.supply:
                await search.take_supplied(supply)
            if request.via:
                return await Legs(state, search.run, services.planner, wallet, narrator).run()
            return await search.run()
    finally:
        narrator.budget()


class _Search:
    def __init__(
        self,
        state: SearchState,
        services: Services,
        store: SearchStore,
        wallet: Wallet,
        narrator: Narrator,
        tasks: Tasks,
    ) -> None:
        self._state = state
        self._services = services
        self._wallet = wallet
        self._narrator = narrator
        self._tasks = tasks
        self._stored = StoredEvidence(state, store)
        self._sources = ImageSources(state, services, store, wallet, narrator)
        self._reading = FreeReading(state, services, store, wallet, narrator, self._sources, tasks)
        self._recognitions = Recognitions(
            state, services, store, wallet, narrator, self._stored, self._sources.give_up_on
        )
        self._finisher = Finisher(state, services, store, wallet, narrator)
        self.scenes = self._finisher.scenes
        self._spent_on_shortening = 0
        self._patient_reads = 0
        self._tries_at: Counter[frozenset[str]] = Counter()
        self._queried_doubts: set[frozenset[str]] = set()

    async def take_supplied(self, supply: Supply) -> None:
        await self._recognitions.take_supplied(supply, self.scenes)

    async def run(self) -> Answer:
        state = self._state
        self._spent_on_shortening = 0
        await self._stored.load_chains()
        if state.best_chain() and (answer := await self._finish()):
            return answer
        if state.hop_limit < 1:
            return self._give_up()
        await self._read_around_ends()
        while not self._recognitions.unknown_end:
            self._narrator.budget()
            await self._sources.mark_examined(self._recognitions.seen)
            # While downloads fail all round, another query would only bring more that cannot be had.
            if self._recognitions.downloads.are_failing and await self._tasks.wait_for_any():
                continue
            if await self._settle_doubt():
                continue
            if chain := state.best_chain():
                if not await self._shorten(chain) and (answer := await self._finish()):
                    return answer
            elif not await self._advance() and not await self._tasks.wait_for_any():
                break
        return self._give_up()

    async def _read_around_ends(self) -> None:
        state = self._state
        await self._stored.load_around_ends()
        await self._sources.put_cooling_sources_last()
        await self._sources.load_stored(state.ids_of("a") | state.ids_of("b"))
        if self._recognitions_left > 0 and (reading := self._reading.read_ends()):
            await self._tasks.wait_for([reading], seconds=self._reading.patience)

    async def _settle_doubt(self) -> bool:
        """Returns whether anything was tried."""
        state = self._state
        if state.best_chain() or not (chain := state.chain_to_confirm()):
            return False
        hop = min(chain.hops, key=lambda hop: state.trust(hop.start.id, hop.end.id))
        pair, photo = frozenset((hop.start.id, hop.end.id)), hop.proofs[0].photo
        if pair not in self._tries_at:
            self._tries_at[pair] = 0
            if await self._stored.load_deciding(hop):
                return True
        # A check costs less than a query, and a veto settles the doubt too.
        if may_be_pasted(photo) and self.scenes.can_spare_a_check(photo):
            await self.scenes.check([photo], chain)
            return True
        self._narrator.doubt(hop)
        if self._tries_at[pair] < TRIES_AT_A_DOUBTFUL_HOP and (
            started := self._recognise(best_leads(state, [(hop.start.id, hop.end.id)]))
        ):
            self._tries_at[pair] += 1
            return await self._wait(started)
        queries = (Query((hop.start, hop.end), "event"), Query((hop.start, hop.end)))
        query = next((query for query in queries if not state.has_asked(query)), None)
        if query and self._queries_left and pair not in self._queried_doubts:
            self._queried_doubts.add(pair)
            self._tries_at[pair] = 0
            return await self._wait([self._ask(query)])
        state.give_up_on(hop)
        return True

    async def _shorten(self, chain: Chain) -> bool:
        """Returns whether anything was tried."""
        if len(chain.hops) >= LONG_CHAIN and self._needs_direct_query:
            return await self._wait([self._ask(self._direct)])

        def is_promising(route: Route) -> bool:
            saved = len(chain.hops) - route.hops
            is_affordable = self._spent_on_shortening < RECOGNITIONS_PER_HOP_SAVED * saved
            # A photo of the two themselves is the answer that the user hopes for most.
            return is_affordable and (route.hops == 1 or route.chance * saved**2 >= SHORTER_WORTH)

        routes, route = await self._best_route(len(chain.hops) - 1, is_promising)
        started = self._try_route(route, routes) if route else []
        self._spent_on_shortening += len(started)
        return await self._wait(started)

    async def _advance(self) -> bool:
        """Try the best route, grow the sides, or both. Returns whether anything was started."""
        if self._recognitions_left <= 0:
            return False
        routes, route = await self._best_route(self._state.hop_limit, lambda r: r.chance >= MIN_ROUTE_CHANCE)
        if (not route or route.chance < LIKELY_ROUTE) and await self._read_before_paying(routes):
            return True
        started = self._try_route(route, routes) if route else []
        chance = route.chance if route and started else 0
        if chance < UNLIKELY_ROUTE:
            started += await self._grow(routes)
        reading = self._reading.read_on(routes) if chance < LIKELY_ROUTE else None
        # Paid work goes on beside Wikimedia's queue. Reading is waited for only when there is nothing else.
        return await self._wait(started or ([reading] if reading else []))

    async def _read_before_paying(self, routes: Routes) -> bool:
        """Returns whether anything was read."""
        if not self._state.request.unattended or self._patient_reads >= PATIENT_READS:
            return False
        self._patient_reads += 1
        reading = self._reading.read_on(routes)
        return await self._wait([reading] if reading else [])

    async def _best_route(
        self, hop_limit: int, is_wanted: Callable[[Route], bool]
    ) -> tuple[Routes, Route | None]:
        """The cheapest wanted route, once Wikidata has said that everyone on it is a person."""
        while True:
            routes = self._state.routes(hop_limit)
            route = next(filter(is_wanted, routes.across()), None)
            if route is None or all(key in self._state.leads.people for key in route.path):
                return routes, route
            if not await self._reading.check(names_to_check(route, routes)):
                return routes, route  # Wikidata cannot say just now, so Rekognition will

    def _try_route(self, route: Route, routes: Routes) -> Started:
        hops = routes.unproven(route)
        if len(hops) > self._recognitions_left:
            return []
        first = hops if route.chance >= LIKELY_ROUTE else [weakest_hop(self._state.leads, hops)]
        if started := self._recognise(best_leads(self._state, first)):
            self._narrator.route(route, len(started))
        return started

    async def _grow(self, routes: Routes) -> Started:
        state = self._state
        if self._needs_direct_query:
            return [self._ask(self._direct)]
        await self._reading.look_up(routes)
        while True:
            ranking = Ranking(state, self._reading.fame)
            if await self._sources.load_stored([p.key for side in SIDES for p in ranking.beam(side)]):
                return [self._tasks.start(asyncio.sleep(0))]  # their leads may offer a route for free
            growth = ranking.growth(self._queries_left, self._recognitions_left)
            if not (growth.unchecked and await self._reading.check(growth.unchecked)):
                break
        started = self._recognise(growth.leads)
        if growth.queries:
            started.append(self._tasks.start(self._plan_and_ask(growth.queries)))
        return started

    def _recognise(self, leads: Sequence[Lead]) -> Started:
        leads = self._state.allowed(leads, self._recognitions_left)
        ready = self._reading.thumbnails(leads)
        return [self._recognitions.start(lead, ready.get(lead.id), self._tasks) for lead in leads]

    def _ask(self, query: Query) -> asyncio.Future[None]:
        return self._tasks.start(self._sources.ask(ChosenQuery(query)))

    async def _plan_and_ask(self, ranked: Sequence[RankedQuery]) -> None:
        chosen = await choose_query(self._state, ranked, self._services.planner, self._wallet)
        if not self._state.best_chain():
            await self._sources.ask(chosen)

    async def _wait(self, started: Started) -> bool:
        """Until it is all done, or until a first chain appears. Returns whether anything had been started."""
        had_chain = self._state.best_chain() is not None
        await self._tasks.wait_for(started, unless=lambda: not had_chain and self._state.best_chain())
        return bool(started)

    async def _finish(self) -> Answer | None:
        await self._sources.mark_examined(self._recognitions.seen)
        if not (answer := await self._finisher.finish()):
            await self._stored.reconnect()
        return answer

    def _give_up(self) -> Answer:
        unknown, downloads = self._recognitions.unknown_end, self._recognitions.downloads
        if not unknown and (failure := self._sources.failure or downloads.failure):
            raise failure
        asked = self._sources.names
        calls = (*(call_to(s) for s in self._services.sources if s.name in asked), Call.REKOGNITION)
        spent = [call for call in calls if self._wallet.left(call) <= 0]
        spent += [Call.FREE] if self._reading.is_out_of_budget else []
        return not_found(
            self._state,
            unknown=unknown,
            spent_budgets=self._wallet.spent_budgets(spent) if self._state.hop_limit and not unknown else (),
            unusable=self._recognitions.unusable,
            unseen=len(downloads.unseen),
            filters=self._state.filtering.explanation(has_a_source=bool(asked)),
        )

    @property
    def _direct(self) -> Query:
        return Query((self._state.ends["a"], self._state.ends["b"]), "event")

    @property
    def _recognitions_left(self) -> int:
        return self._wallet.left(Call.REKOGNITION)

    @property
    def _queries_left(self) -> int:
        return self._sources.queries_left if self._recognitions_left > 0 else 0

    @property
    def _needs_direct_query(self) -> bool:
        state = self._state
        if not self._queries_left or state.has_asked(self._direct):
            return False
        are_linked = state.graph.edge(*(end.id for end in state.ends.values()))
        knows_nobody = all(len(state.side(side)) == 1 for side in SIDES)
        return not are_linked and (knows_nobody or not state.is_lapsed(self._direct))
