"""The search's loop. It reads first and pays last.

Each round starts a few things together, waits for them, and takes the first of these that applies:

1. A sure chain exists: try a shorter route if the leads promise one, and otherwise check it and answer.
2. A chain exists but is in doubt: look for a second photo of its weakest hop.
3. The leads offer a likely route: recognise the best photo of each hop that is not yet proven.
4. Otherwise: try the weakest hop of the best route, read more, and grow the sides with a query.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from app.budget import Call, Wallet
from app.common.shapes import Journal
from app.evidence.doubt import may_be_pasted
from app.evidence.graph import Chain
from app.evidence.people import Person
from app.evidence.queries import Query
from app.evidence.views import ChainView
from app.leads.reader import names_to_check
from app.leads.routing import Route, Routes
from app.search.context import Part
from app.search.events import Answer
from app.search.finder import Finder, Started, open_finder
from app.search.knowledge import Knowledge
from app.search.narration import Narrator, not_found
from app.search.planning import choose_query, summarise
from app.search.ports import SearchStore, Services
from app.search.querying import call_to
from app.search.ranking import RankedQuery, Ranking, weakest_hop
from app.search.request import SearchRequest
from app.search.sides import MAX_ALTERNATIVES, SIDES, Sides
from app.search.tasks import Tasks
from app.search.via import Legs

# The chances of a route.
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
FIRST_RESULTS = 2
TRIES_AT_A_DOUBTFUL_HOP = 2
PATIENT_READS = 6
"""An unattended search waits for this many free reads before it pays for a query or an unlikely route."""

# What is taken from the store beside its chains, which are looked for in all of it. Every round works
# through all that was taken, so these limits bound its time in a large store. Lower ones lose chains.
PHOTOS_AROUND_AN_END = 200
PHOTOS_AROUND_NEWCOMERS, PHOTOS_AROUND_ALL_NEWCOMERS = 60, 400
STORED_ANSWERS_AT_ONCE, STORED_ANSWERS = 8, 24
EARLY_ROUNDS, ROUNDS_A_WALK = 16, 5
"""A search that outlasts its early rounds is a hard one, and then walks the store only now and then."""


async def run_search(
    request: SearchRequest, services: Services, store: SearchStore, wallet: Wallet, journal: Journal
) -> Answer:
    """Run a search to its end, or take it up again after a crash.

    Raises ServiceError if a service that it cannot do without fails, and JobOver if the job is taken away.
    """
    known = Knowledge(request.stops, request.threshold, request.options.photo_filter, request.avoided)
    whole = Sides(known, request)
    narrator = Narrator(journal, known, wallet.ledger, whole)
    narrator.opening(request, resumed=wallet.ledger.spent.usd > 0)
    async with open_finder(known, services, store, wallet, narrator) as finder:
        await finder.stored.load_own()
        if request.supply:
            await finder.recognitions.take_supplied(request.supply, finder.scenes)

        async def search(sides: Sides) -> Answer:
            return await _Search(finder, sides).run()

        return await (Legs(finder.context, whole, search).run() if request.via else search(whole))


class _Search(Part):
    """Between two people: the whole of a search, or one leg of it."""

    def __init__(self, finder: Finder, sides: Sides) -> None:
        super().__init__(finder.context)
        self._finder = finder
        self._reading = finder.reading
        self._sides = sides
        self._ends = (sides.ends["a"], sides.ends["b"])
        self._is_a_leg = len(self._known.named) > 2
        self._direct = Query(self._ends, "event")
        self._spent_on_shortening = 0
        self._patient_reads = 0
        self._rounds = 0
        self._stored_photos_left = PHOTOS_AROUND_ALL_NEWCOMERS
        self._stored_answers_left = STORED_ANSWERS
        self._tries_at: Counter[frozenset[str]] = Counter()
        self._queried_doubts: set[frozenset[str]] = set()

    async def run(self) -> Answer:
        sides = self._sides
        await self._finder.stored.load_chains(sides)
        while (chain := sides.best_chain()) and not (sides.request.unattended and self._may_be_direct(chain)):
            if answer := await self._finish(chain):
                return answer
        if sides.hop_limit < 1:
            return self._give_up()
        await self._read_around_ends()
        while not self._unknown_end:
            self._rounds += 1
            await self._finder.settle()
            await self._follow_newcomers()
            if chain := sides.best_chain():
                if not await self._shorten(chain) and (answer := await self._finish(chain)):
                    return answer
            elif chain := sides.chain_to_confirm():
                await self._settle_doubt(chain)
            elif not (await self._advance() or await self._something_lands()):
                break
        return self._give_up()

    async def _something_lands(self) -> bool:
        """Wait for a slow download or a page. False if none is on its way, and no edge has just come."""
        return await self._tasks.wait_for_any() or bool(self._finder.recognitions.newcomers)

    async def _read_around_ends(self) -> None:
        await self._finder.prepare_to_pay()
        for end in self._ends:
            await self._finder.stored.load_around(self._known.stored_ids(end), PHOTOS_AROUND_AN_END)
        await self._load_answers([key for end in self._ends for key in self._known.stored_ids(end)])
        if self._finder.recognitions_left > 0 and (
            reading := self._reading.read_about([end.id for end in self._ends])
        ):
            await self._tasks.wait_for([reading], seconds=self._reading.patience)

    async def _load_answers(self, person_ids: Sequence[str]) -> bool:
        most = min(STORED_ANSWERS_AT_ONCE, self._stored_answers_left)
        self._stored_answers_left -= (taken := await self._finder.sources.load_stored(person_ids, most))
        return taken > 0

    async def _follow_newcomers(self) -> None:
        """The store may know the people in a new photo, and so a way across."""
        recognitions, stored = self._finder.recognitions, self._finder.stored
        if self._walks_the_store and (newcomers := recognitions.newcomers):
            recognitions.newcomers = set()
            most = min(PHOTOS_AROUND_NEWCOMERS, self._stored_photos_left)
            self._stored_photos_left -= len(await stored.load_around(newcomers, most))
            await stored.load_chains(self._sides)

    async def _settle_doubt(self, chain: Chain) -> None:
        """Take the next step with the chain's weakest hop, the cheapest first, and in the end give it up."""
        finder = self._finder
        hop = min(chain.hops, key=lambda hop: self._sides.trust(hop.start.id, hop.end.id))
        pair, photo = frozenset((hop.start.id, hop.end.id)), hop.proofs[0].photo
        if pair not in self._tries_at:
            self._tries_at[pair] = 0
            if await finder.stored.load_deciding(hop):
                return
        if may_be_pasted(photo) and finder.scenes.can_spare_a_check(photo):
            await finder.scenes.check([photo])
            return
        self._narrator.doubt(hop)
        queries = (Query((hop.start, hop.end), "event"), Query((hop.start, hop.end)))
        query = next((query for query in queries if not self._known.has_asked(query)), None)
        if self._tries_at[pair] < TRIES_AT_A_DOUBTFUL_HOP and (
            started := finder.recognise(self._known.best_leads([(hop.start.id, hop.end.id)]))
        ):
            self._tries_at[pair] += 1
            await self._wait(started)
        elif query and finder.queries_left and pair not in self._queried_doubts:
            self._queried_doubts.add(pair)
            self._tries_at[pair] = 0
            await self._wait([finder.ask(query)])
        else:
            self._sides.give_up_on(hop)

    def _may_be_direct(self, chain: Chain) -> bool:
        """Whether to ask for the two themselves first. A batch's row would otherwise depend on its place."""
        return (
            len(chain.hops) >= (2 if self._sides.request.unattended else LONG_CHAIN)
            and self._needs_direct_query
        )

    async def _shorten(self, chain: Chain) -> bool:
        """Returns whether anything was tried."""
        if self._may_be_direct(chain):
            return await self._wait([self._finder.ask(self._direct)])

        def is_promising(route: Route) -> bool:
            saved = len(chain.hops) - route.hops
            is_affordable = self._spent_on_shortening < RECOGNITIONS_PER_HOP_SAVED * saved
            # A photo of the two themselves is the answer that the user hopes for most.
            return is_affordable and (route.hops == 1 or route.chance * saved**2 >= SHORTER_WORTH)

        routes, route = await self._best_route(len(chain.hops) - 1, is_promising)
        started = self._try_route(route, routes) if route else []
        self._spent_on_shortening += len(started)
        is_thorough = self._sides.request.unattended and len(chain.hops) > 1
        return await self._wait(started) or (is_thorough and await self._seek_direct_photo())

    async def _seek_direct_photo(self) -> bool:
        """Confirm one that is in doubt, or try the direct query's first results, whatever their titles."""
        ids, known = [end.id for end in self._ends], self._known
        if (edge := known.graph.edge(*ids)) and edge.doubt and self._sides.trust(*ids):
            await self._settle_doubt(Chain((edge,)))
            return True
        first = next((each for q, each in known.first_results.items() if q.key == self._direct.key), [])
        leads = filter(None, map(known.leads.leads.get, first[:FIRST_RESULTS]))
        return await self._wait(self._finder.recognise(known.allowed(leads, 1)))

    async def _advance(self) -> bool:
        """Try the best route, grow the sides, or both. Returns whether anything was tried."""
        if self._finder.recognitions_left <= 0:
            return False
        routes, route = await self._best_route(self._sides.hop_limit, lambda r: r.chance >= MIN_ROUTE_CHANCE)
        if (not route or route.chance < LIKELY_ROUTE) and await self._read_before_paying(routes):
            return True
        started = self._try_route(route, routes) if route else []
        chance = route.chance if route and started else 0
        if chance < UNLIKELY_ROUTE:
            if (growing := await self._grow(routes)) is None:
                return True
            started += growing
        reading = self._reading.read_on(routes, self._sides.routes) if chance < LIKELY_ROUTE else None
        # Paid work goes on beside Wikimedia's queue. Reading is waited for only when there is nothing else.
        return await self._wait(started or ([reading] if reading else []))

    async def _read_before_paying(self, routes: Routes) -> bool:
        """Returns whether anything was read."""
        if self._walks_the_store and await self._finder.stored.load_ways_on(self._sides, routes):
            return True
        if not self._sides.request.unattended or self._patient_reads >= PATIENT_READS:
            return False
        self._patient_reads += 1
        reading = self._reading.read_on(routes, self._sides.routes)
        return await self._wait([reading] if reading else [])

    async def _best_route(
        self, hop_limit: int, is_wanted: Callable[[Route], bool]
    ) -> tuple[Routes, Route | None]:
        """The cheapest wanted route, once Wikidata has said that everyone on it is a person."""
        while True:
            routes = self._sides.routes(hop_limit)
            route = next((r for r in routes.across() if is_wanted(r) and self._sides.is_new(r.path)), None)
            if route is None or all(key in self._known.leads.names.people for key in route.path):
                return routes, route
            if not await self._reading.check(names_to_check(route, routes)):
                return routes, route  # Wikidata cannot say just now, so Rekognition will

    def _try_route(self, route: Route, routes: Routes) -> Started:
        hops = routes.unproven(route)
        if len(hops) > self._finder.recognitions_left:
            return []
        first = hops if route.chance >= LIKELY_ROUTE else [weakest_hop(self._known.leads, hops)]
        if started := self._finder.recognise(self._known.best_leads(first)):
            self._narrator.route(route, len(started), shorter=self._sides.best_chain() is not None)
        return started

    async def _grow(self, routes: Routes) -> Started | None:
        """None if the store had answers instead, whose leads may offer a route for free."""
        finder = self._finder
        if self._needs_direct_query:
            return [finder.ask(self._direct)]
        await self._reading.look_up(routes.within_reach)
        while True:
            ranking = Ranking(self._sides, self._reading.fame)
            if await self._load_answers([prospect.key for side in SIDES for prospect in ranking.beam(side)]):
                return None
            growth = ranking.growth(finder.queries_left, finder.recognitions_left)
            if not (growth.unchecked and await self._reading.check(growth.unchecked)):
                break
        started = finder.recognise(growth.leads)
        if growth.queries:
            started.append(self._tasks.start(self._plan_and_ask(growth.queries)))
        return started

    async def _plan_and_ask(self, ranked: Sequence[RankedQuery]) -> None:
        chosen = await choose_query(self._sides, ranked, self._services.planner, self._wallet)
        if not self._sides.best_chain():
            await self._finder.sources.ask(chosen)

    async def _wait(self, started: Started) -> bool:
        """Until it is all done, or until a first chain appears. Returns whether anything had been started."""
        had_chain = self._sides.best_chain() is not None
        await self._tasks.wait_for(started, unless=lambda: not had_chain and self._sides.best_chain())
        return bool(started)

    async def _finish(self, chain: Chain) -> Answer | None:
        """Run the costly checks, last and on one chain alone. None if they broke it."""
        scenes = self._finder.scenes
        await self._wallet.hold(self._timings.calls_in_flight)
        await self._finder.sources.mark_examined()
        chain = self._sides.best_chain() or chain
        self._narrator.hops(chain)
        if not self._is_a_leg:
            self._narrator.chain(ChainView.of(chain, self._known.threshold))
        is_read = not (self._is_a_leg or self._sides.request.unattended)
        write = partial(summarise, chain, self._services.planner, self._wallet if is_read else None)
        async with Tasks() as tasks:
            # Written during a vision model's check if calls are plentiful. A veto wastes one.
            early = tasks.start(write()) if scenes.has_vision and self._wallet.left(Call.LLM) > 3 else None
            if await scenes.passes(chain):
                return self._answer(chain, await (early or write()))
        self._wallet.release()
        await self._finder.stored.load_chains(self._sides)
        return None

    def _answer(self, checked: Chain, summary: str) -> Answer:
        graph = self._known.graph
        hops = (
            replace(hop, proofs=tuple(replace(p, photo=graph.photos[p.photo.id]) for p in hop.proofs))
            for hop in checked.hops
        )
        others = [chain for chain in self._sides.sure_chains() if chain.ids != checked.ids]
        return Answer(
            summary=summary,
            chain=ChainView.of(Chain(tuple(hops)), graph.threshold),
            alternatives=tuple(ChainView.of(chain, graph.threshold) for chain in others[:MAX_ALTERNATIVES]),
        )

    def _give_up(self) -> Answer:
        finder, unknown = self._finder, self._unknown_end
        if not unknown and finder.failure:
            raise finder.failure
        asked = finder.sources.names
        calls = (*(call_to(s) for s in self._services.sources if s.name in asked), Call.REKOGNITION)
        spent = [call for call in calls if self._wallet.left(call) <= 0]
        spent += [Call.FREE] if self._reading.is_out_of_budget else []
        return not_found(
            self._sides,
            without_pictures=finder.scenes.chain_without_pictures,
            unknown=unknown,
            spent_budgets=self._wallet.spent_budgets(spent) if self._sides.hop_limit and not unknown else (),
            usd_limit=self._wallet.usd_limit,
            unusable=finder.recognitions.unusable,
            unseen=len(finder.recognitions.downloads.unseen),
            has_a_source=bool(asked),
        )

    @property
    def _walks_the_store(self) -> bool:
        return self._rounds <= EARLY_ROUNDS or self._rounds % ROUNDS_A_WALK == 0

    @property
    def _unknown_end(self) -> Person | None:
        return next(filter(self._finder.recognitions.seems_unknown, self._ends), None)

    @property
    def _needs_direct_query(self) -> bool:
        if not self._finder.queries_left or self._known.has_asked(self._direct):
            return False
        are_linked = self._known.graph.edge(*(end.id for end in self._ends))
        knows_nobody = all(len(self._sides.side(side)) == 1 for side in SIDES)
        return not are_linked and (knows_nobody or not self._known.is_lapsed(self._direct))
