"""What a survey has found: the edges among its photos, as the rule of doubt judges them now."""

import asyncio
from collections.abc import Collection, Iterable

from app.common.shapes import Shape
from app.common.wording import list_names
from app.evidence.graph import Edge
from app.evidence.people import Person
from app.evidence.views import PersonView
from app.search.knowledge import Knowledge
from app.store import Job, Store
from app.surveys.views import Companion, SurveyOptions

_ANY_NUMBER = 10**9
_STORED_PHOTOS = 600


class Plan(Shape):
    """What the survey's job holds."""

    people: tuple[Person, ...] = ()
    typed: tuple[str, ...] = ()
    """The list, until its names have been checked."""
    grow: int | None = None
    title: str | None = None
    options: SurveyOptions
    avoided: tuple[Person, ...] = ()

    @property
    def heading(self) -> str:
        return self.title or f"Around {list_names(self.people or [*map(Person, self.typed)])}"

    def new_knowledge(self) -> Knowledge:
        rules = self.options.confidence_threshold, self.options.photo_filter, self.avoided
        return Knowledge(self.people, *rules, pictures_per_query=_ANY_NUMBER)


class Findings:
    """The edges of these pairs, and whom they join to the list. Making one blocks."""

    def __init__(self, known: Knowledge, pairs: Iterable[tuple[str, str]]) -> None:
        self.listed = {person.id: person for person in known.named}
        self.ties: dict[str, dict[str, Edge]] = {}
        """For each companion, their edge with each person on the list, which starts from that person."""
        graph, pairs = known.graph, list(pairs)
        for one, other in (*pairs, *((b, a) for a, b in pairs)):
            if one in self.listed and (edge := graph.edge(one, other)):
                self.ties.setdefault(other, {})[one] = edge
        self.companions = sorted(map(self._companion, self.ties), key=self._rank)
        places = {each.person.id: place for place, each in enumerate(self.companions)}
        pairs.sort(key=lambda pair: (pair[1] not in self.listed, places.get(pair[1], _ANY_NUMBER)))
        self.edges = [edge for pair in pairs if (edge := graph.edge(*pair))]
        """Those of two people on the list come first."""
        self.direct = [edge for edge in self.edges if edge.end.id in self.listed]
        self.go_betweens = [each for each in self.companions if len(each.seen_with) > 1]

    def _companion(self, key: str) -> Companion:
        edges = self.ties[key].values()
        return Companion(
            person=PersonView.of(next(iter(edges)).end),
            seen_with=[edge.start.id for edge in edges if not edge.doubt],
            in_doubt_with=[edge.start.id for edge in edges if edge.doubt],
        )

    def _rank(self, companion: Companion) -> tuple[int, int, str]:
        photos = sum(len(self.ties[companion.person.id][key].proofs) for key in companion.seen_with)
        return -len(companion.seen_with), -photos, companion.person.name


async def of_survey(store: Store, job: Job, around: Collection[str] | None) -> Findings:
    """The edges of the people who have these ids, or with None all. It reads only the photos that matter."""
    plan = Plan.model_validate(job.request)
    known, reuse = await _knowing_who_is_who(store, plan), plan.options.reuse

    def stored_ids(key: str) -> set[str]:
        return known.stored_ids(known.graph.people[key]) if key in known.graph.people else {key}

    async def load_own(keys: Collection[str] | None) -> None:
        showing = None if keys is None else {id_ for key in keys for id_ in stored_ids(key)}
        await asyncio.to_thread(known.add_photos, await store.evidence.of_job(job, showing, reuse=reuse))

    await load_own(around)
    pairs = await asyncio.to_thread(_pairs, known, around)
    doubted = await asyncio.to_thread(lambda: [pair for pair in pairs if not known.graph.is_sure(*pair)])
    # A second photo, or a companion in common, may make them sure.
    if reuse:
        stored = [(a, b) for one, other in doubted for a in stored_ids(one) for b in stored_ids(other)]
        more = await store.for_search(job, reuse, plan.options.photo_filter).deciding(stored, known.threshold)
        await asyncio.to_thread(known.add_photos, more)
    elif around is not None:
        await load_own({other for _, other in doubted})
    return await asyncio.to_thread(Findings, known, pairs)


async def in_store(store: Store, owner: str, plan: Plan) -> Findings:
    """What earlier jobs found around these people: for the well known, only a part of it."""
    known = await _knowing_who_is_who(store, plan)
    ids = [id_ for person in plan.people for id_ in known.stored_ids(person)]
    graph = await store.evidence.neighbourhood(ids, owner, limit=_STORED_PHOTOS)
    await asyncio.to_thread(known.add_photos, graph.photos.values())
    return await asyncio.to_thread(Findings, known, _pairs(known, [person.id for person in plan.people]))


async def _knowing_who_is_who(store: Store, plan: Plan) -> Knowledge:
    known = plan.new_knowledge()
    await asyncio.to_thread(known.add_records, await store.evidence.records_of(plan.people))
    return known


def _pairs(known: Knowledge, around: Collection[str] | None) -> list[tuple[str, str]]:
    """Each pair once, with whoever comes first leading. The graph has the list before anyone else."""
    graph = known.graph
    places = {key: place for place, key in enumerate(graph.people if around is None else around)}
    return [(a, b) for a in places for b in graph.neighbours(a) if places.get(b, _ANY_NUMBER) > places[a]]
