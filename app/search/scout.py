"""Looks for a way across in a free catalogue, and pays only to recognise the photos along it."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from app.evidence.identity import may_be_same
from app.evidence.leads import Lead
from app.evidence.people import Person
from app.search.budget import Call
from app.search.census import Census
from app.search.context import Context
from app.search.inquiry import Inquirer
from app.search.knowledge import LEAST_TRUST, SIDES, Find
from app.search.leadmap import Route, routes_from
from app.search.ports import Catalogue
from app.search.queries import Query
from app.search.ranking import prospects
from app.search.sourcing import Sourcing, Unanswered
from app.search.survey import Survey
from app.search.wording import count, list_names, service_name

T = TypeVar("T")
Step = Coroutine[Any, Any, None]

K = dict(lead=1.5, first=0.5, decay=0.6, page=0.5, batch=2, promote=1.5, keep=25, deg=1, unk=5, each=4)


class Scout:
    def __init__(
        self, context: Context, catalogue: Catalogue, sourcing: Sourcing, inquirer: Inquirer, census: Census
    ) -> None:
        self._context = context
        self._knowledge = context.knowledge
        self._source = catalogue.name
        self._sourcing = sourcing
        self._inquirer = inquirer
        self._census = census
        self._survey = Survey(catalogue, self._call)
        self._ids: dict[str, str] = {}
        """The graph's id for a tag, where Rekognition gave that person no Wikidata id."""
        self._tags: dict[str, str] = {}
        self._direct_tried = False

    def next_step(self) -> Step | None:
        """What to do before paying for a query, if anything."""
        wallet, knowledge = self._context.wallet, self._knowledge
        if wallet.left(Call.REKOGNITION) <= 0:
            return None
        ends = [knowledge.ends[side].id for side in SIDES]
        sides = [routes_from(end, self._steps, knowledge.hop_limit) for end in ends]
        if (route := self._crossing(*sides)) and self._may_verify(route):
            return self._verify(route.path)
        if self._may_read() and (step := self._reading(sides)):
            return step
        return self._promotion(sides)

    def _steps(self, here: str) -> Iterator[tuple[str, float]]:
        knowledge = self._knowledge
        for there in knowledge.graph.neighbours(here):
            if knowledge.trust(here, there) >= LEAST_TRUST:
                yield there, 1
        for tag in self._survey.map.neighbours(self._tags.get(here, here)):
            yield self._ids.get(tag, tag), K["lead"]

    def _unproven(self, path: Sequence[str]) -> list[tuple[str, str]]:
        return [hop for hop in pairwise(path) if self._knowledge.trust(*hop) < LEAST_TRUST]

    def _crossing(self, from_a: Mapping[str, Route], from_b: Mapping[str, Route]) -> Route | None:
        """The cheapest route that has something left to prove."""
        joined = (
            Route(route.cost + back.cost, route.path + back.path[-2::-1])
            for key, route in from_a.items()
            if (back := from_b.get(key))
        )
        limit = self._knowledge.hop_limit + 1
        fit = (r for r in joined if len(set(r.path)) == len(r.path) <= limit and self._unproven(r.path))
        return min(fit, key=lambda route: route.cost, default=None)

    def _may_verify(self, route: Route) -> bool:
        return len(self._unproven(route.path)) <= self._context.wallet.left(Call.REKOGNITION)

    def _may_read(self) -> bool:
        wallet = self._context.wallet
        budgets = wallet.ledger.budgets
        if not self._sourcing.is_usable(self._source):
            return False
        if not self._sourcing.can_pay():
            return wallet.left(Call.FREE) > 2
        # The rest is kept for the people whom paid queries will turn up.
        share = (1 - K["first"]) * wallet.left(Call.SEARCH) / budgets.search_calls
        return wallet.left(Call.FREE) > 4 + share * budgets.free_calls

    def _person(self, key: str) -> Person | None:
        return self._knowledge.graph.people.get(key) or self._census.facts.get(key)

    def _fame(self, key: str) -> float:
        person = self._person(key)
        sitelinks = K["unk"] if person is None or person.sitelinks is None else person.sitelinks
        return 1 + sitelinks + K["deg"] * len(self._survey.map.neighbours(self._tags.get(key, key)))

    def _reading(self, sides: Sequence[Mapping[str, Route]]) -> Step | None:
        ranked = [self._worth_reading(side) for side in sides]
        sizes = [len(side) for side in sides]
        chosen = [
            key
            for keys, size in zip(ranked, sizes, strict=True)
            for key in keys[: K["batch"] if size <= K["each"] * min(sizes) else 0]
        ] or [key for keys in ranked for key in keys[:1]][
            : min(sizes) > 1 or len(self._survey.scouted) < K["keep"]
        ]
        if not chosen:
            return None
        if any(self._person(key) is None for key in chosen):
            return self._identify(
                [*chosen, *(key for two in zip(*ranked, strict=False) for key in two), *ranked[0], *ranked[1]]
            )
        return self._read(list(dict.fromkeys(chosen)))

    def _worth_reading(self, side: Mapping[str, Route]) -> list[str]:
        survey = self._survey

        def promise(key: str) -> float:
            return float(
                self._fame(key)
                * K["decay"] ** side[key].cost
                * K["page"] ** survey.pages[self._tags.get(key, key)]
            )

        def readable(key: str) -> bool:
            person = self._knowledge.graph.people.get(key)
            has_tag = person is None or person.wikidata_id or key in self._tags
            room = len(side[key].path) <= self._knowledge.hop_limit
            return bool(has_tag) and room and survey.has_more(self._tags.get(key, key))

        return sorted(filter(readable, side), key=promise, reverse=True)

    def _promotion(self, sides: Sequence[Mapping[str, Route]]) -> Step | None:
        """Only sighted people may be asked about, and a recognition brings one in for less than a query."""
        if not self._sourcing.can_pay() or self._context.wallet.left(
            Call.REKOGNITION
        ) <= 4 * self._context.wallet.left(Call.SEARCH):
            return None
        for side, routes in zip(SIDES, sides, strict=True):
            best = prospects(self._knowledge, side)[:1]
            bar = K["promote"] * (best[0].pull * 30 if best else 0)
            worth = {
                key: ((person.sitelinks or 0) + 1) * 0.8 ** len(route.path)
                for key, route in routes.items()
                if len(route.path) <= 4 and self._unproven(route.path) and (person := self._person(key))
            }
            if worth and worth[key := max(worth, key=worth.__getitem__)] > bar:
                return self._verify(routes[key].path)
        return None

    async def _call(self, send: Callable[[], Awaitable[T]], /) -> T:
        return await self._sourcing.call(self._source, 0, send)

    async def _identify(self, keys: Sequence[str]) -> None:
        """Learn who these tags are, and leave out those that are not people."""
        unknown = [key for key in dict.fromkeys(keys) if self._person(key) is None]
        await self._census.update(unknown)
        for key in unknown:
            person = self._census.facts.get(key)
            unanswerable = key not in self._census.facts and self._census.down
            if unanswerable or (key in self._census.facts and (not person or self._knowledge.avoids(person))):
                self._survey.map.leave_out(key)

    async def _read(self, keys: Sequence[str]) -> None:
        context, survey = self._context, self._survey
        tags = [self._tags.get(key, key) for key in keys]
        stored = await context.memory.scouted([tag for tag in tags if tag not in survey.scouted])
        for tag, scouted in stored.items():
            survey.take(tag, scouted)
        if stored:
            return
        people = [person for key in keys if (person := self._person(key))]
        context.narrator.say(f"Scouting {service_name(self._source)} around {list_names(people)}, for free.")
        try:
            await survey.read(tags)
            for tag in tags:
                await context.memory.keep_scouted(tag, survey.scouted[tag])
            await self._try_direct()
        except Unanswered:
            return

    async def _try_direct(self) -> None:
        a, b = (end.id for end in self._knowledge.ends.values())
        unread = all(key in self._survey.scouted and self._survey.has_more(key) for key in (a, b))
        if unread and not self._direct_tried and b not in self._survey.map.neighbours(a):
            self._direct_tried = True
            await self._survey.read_pair(a, b)

    async def _verify(self, path: Sequence[str]) -> None:
        people = [person for key in path if (person := self._person(key))]
        if len(people) < len(path):
            await self._identify([*path, *(n for key in path for n in self._survey.map.neighbours(key))])
            return
        if avoided := [
            key for key, person in zip(path, people, strict=True) if self._knowledge.avoids(person)
        ]:
            self._survey.map.leave_out(self._tags.get(avoided[0], avoided[0]))
            return
        by_id = dict(zip(path, people, strict=True))
        finds: dict[Lead, Find] = {}
        for one, other in self._unproven(path):
            lead = self._survey.map.between(self._tags.get(one, one), self._tags.get(other, other))[0]
            finds.setdefault(lead, Find(lead.listing, Query((by_id[one], by_id[other]))))
        self._context.narrator.say(
            f"Tags suggest a way through {list_names(people[1:-1] or people)}. "
            f"Sending {count(len(finds), 'photo')} to Rekognition."
        )
        for lead in finds:
            self._survey.map.use_up(lead)
        await self._inquirer.examine_finds(list(finds.values()))
        self._match_untagged(people)
        for one, other in pairwise(people):
            self._knowledge.hints.add(frozenset(self._ids.get(p.id, p.id) for p in (one, other)))

    def _match_untagged(self, tagged: Sequence[Person]) -> None:
        """This only joins leads to the graph. It never decides who is in a photo."""
        people = self._knowledge.graph.people
        for person in tagged:
            if person.id not in people:
                for sighted in people.values():
                    if may_be_same(person, sighted) and sighted.id not in self._tags:
                        self._ids[person.id], self._tags[sighted.id] = sighted.id, person.id
                        break
