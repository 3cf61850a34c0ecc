"""Routes over edges and leads together, and whom to scout next. No I/O.

A key is the graph's id for someone who has been sighted, and the catalogue's tag for anyone else.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, permutations

from app.evidence.identity import may_be_same
from app.evidence.people import Person
from app.search.knowledge import LEAST_TRUST, SIDES, Knowledge
from app.search.leadmap import Route, routes_from
from app.search.signals import renown
from app.search.survey import Survey

LEAD_COST = 1.5
"""In proven hops: a lead takes a recognition, and may fail."""
PER_HOP = 0.6
"""What each hop from their own end leaves of someone's worth."""
PER_PAGE = 0.5
READ_TOGETHER = 4
NEARLY_AS_GOOD = 0.3
BETTER_KNOWN = 1.5
"""How much someone must outshine the best of a side, for the way to them to be worth proving."""

Sides = Sequence[Mapping[str, Route]]


class Atlas:
    def __init__(self, knowledge: Knowledge, survey: Survey, facts: Mapping[str, Person | None]) -> None:
        self._knowledge = knowledge
        self._survey = survey
        self._facts = facts
        self._keys: dict[str, str] = {}
        self._tags: dict[str, str] = {}

    def key(self, tag: str) -> str:
        return self._keys.get(tag, tag)

    def tag(self, key: str) -> str:
        return self._tags.get(key, key)

    def person(self, key: str) -> Person | None:
        return self._knowledge.graph.people.get(key) or self._facts.get(key)

    def join_by_name(self, tagged: Iterable[Person]) -> None:
        """Tie tags to people whom Rekognition gave no Wikidata id. It steers routes and makes no edge."""
        sighted = self._knowledge.graph.people
        for person in tagged:
            free = (key for key in sighted if key not in self._tags and may_be_same(person, sighted[key]))
            if person.id not in sighted and (key := next(free, None)):
                self._keys[person.id], self._tags[key] = key, person.id

    def sides(self) -> Sides:
        knowledge = self._knowledge
        return [routes_from(knowledge.ends[side].id, self._steps, knowledge.hop_limit) for side in SIDES]

    def _steps(self, here: str) -> Iterator[tuple[str, float]]:
        knowledge = self._knowledge
        for there in knowledge.graph.neighbours(here):
            if knowledge.trust(here, there) >= LEAST_TRUST:
                yield there, 1
        for there in map(self.key, self._survey.map.neighbours(self.tag(here))):
            if there not in knowledge.avoided_ids:
                yield there, LEAD_COST

    def unproven(self, path: Sequence[str]) -> list[tuple[str, str]]:
        return [hop for hop in pairwise(path) if self._knowledge.trust(*hop) < LEAST_TRUST]

    def crossing(self, sides: Sides) -> tuple[str, ...] | None:
        """The cheapest way from end to end that has something left to prove."""
        from_a, from_b = sides
        joined = (
            Route(there.cost + back.cost, there.path + back.path[-2::-1])
            for key, there in from_a.items()
            if (back := from_b.get(key))
        )
        most = self._knowledge.hop_limit + 1
        paths = (route.path for route in sorted(joined, key=lambda route: route.cost))
        return next((p for p in paths if len(set(p)) == len(p) <= most and self.unproven(p)), None)

    def worth_reading(self, sides: Sides, *, least: float) -> tuple[list[str], list[str]]:
        """Whose files to read now, and everyone whose files could be read, best first."""
        richness = self._richness()
        worth: dict[str, float] = {}
        for side, other in permutations(sides):
            for key, route in side.items():
                if self._is_readable(key) and len(route.path) <= self._knowledge.hop_limit:
                    newcomers = richness * self._fame(key) * PER_PAGE ** self._survey.pages[self.tag(key)]
                    worth[key] = max(
                        worth.get(key, 0), newcomers * PER_HOP ** (len(route.path) - 1) * len(other)
                    )
        ranked = sorted(worth, key=worth.__getitem__, reverse=True)
        ends = [end.id for end in self._knowledge.ends.values()]
        unread_ends = [key for key in ends if key in worth and not self._survey.pages[self.tag(key)]]
        best = [
            key
            for key in ranked[:READ_TOGETHER]
            if worth[key] >= max(least, NEARLY_AS_GOOD * worth[ranked[0]])
        ]
        return unread_ends or best, ranked

    def way_to_someone_better_known(self, sides: Sides) -> tuple[str, ...] | None:
        knowledge = self._knowledge
        for side, routes in zip(SIDES, sides, strict=True):
            best = max(self._fame(key) * PER_HOP ** knowledge.tried[key] for key in knowledge.side(side))
            worth = {
                route.path: self._fame(key) / LEAD_COST ** (gaps - 1)
                for key, route in routes.items()
                if len(route.path) < knowledge.hop_limit and (gaps := len(self.unproven(route.path)))
            }
            if worth and worth[path := max(worth, key=worth.__getitem__)] > BETTER_KNOWN * best:
                return path
        return None

    def _is_readable(self, key: str) -> bool:
        sighted = self._knowledge.graph.people.get(key)
        has_tag = sighted is None or bool(sighted.wikidata_id) or key in self._tags
        return has_tag and self._survey.has_more(self.tag(key))

    def _fame(self, key: str) -> float:
        return renown(self.person(key) or _NOBODY) + len(self._survey.map.neighbours(self.tag(key)))

    def _richness(self) -> float:
        """The new people that a page has brought so far, for each point of its subject's fame."""
        fame_read = sum(self._fame(self.key(tag)) * pages for tag, pages in self._survey.pages.items())
        return (len(self._survey.map) + 3) / (fame_read + 10)


_NOBODY = Person("")
