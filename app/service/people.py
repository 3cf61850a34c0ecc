"""Finding people by name, and browsing whom they have been seen with."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from app.common.callers import Caller, ClientRateLimiter
from app.common.rate_limits import Requester, on_behalf_of
from app.common.shapes import Shape
from app.errors import BadInput, Busy, NotFound, UnresolvedName
from app.evidence.chains import DISCLAIMER, Edge
from app.evidence.graph import Graph
from app.evidence.names import fold
from app.evidence.people import Person
from app.evidence.views import HopView, PersonView
from app.names import NameResolver
from app.store import Store

# Most of a minute, for Wikimedia's rate limit to free a call, yet less than a proxy's usual timeout.
LONGEST_WAIT_SECONDS = 55.0
_LONGEST_BATCH_WAIT_SECONDS = 1800.0
_RETRY_SECONDS = 30
MAX_GRAPH_PEOPLE = 150
_EDGES_PER_PERSON = 4


class GraphEdge(Shape):
    from_id: str
    to_id: str
    confidence: float
    photo_id: str
    """Its best photo among those read."""
    photo_count: int
    doubt: str | None
    """Why it is in doubt. Null if it is sure."""

    @classmethod
    def of(cls, edge: Edge) -> Self:
        return cls(
            from_id=edge.start.id,
            to_id=edge.end.id,
            confidence=edge.confidence,
            photo_id=edge.proofs[0].photo.id,
            photo_count=len(edge.proofs),
            doubt=edge.doubt and edge.doubt.reason,
        )


class GraphView(Shape):
    centre: PersonView
    people: tuple[PersonView, ...]
    """The centre first, then nearest first."""
    edges: tuple[GraphEdge, ...]
    truncated: bool
    """The store may hold more than this."""
    disclaimer: str = DISCLAIMER
    demo: bool


@dataclass(frozen=True)
class Neighbourhood:
    people: Sequence[Person]
    """The centre first, then nearest first."""
    edges: Sequence[Edge]
    truncated: bool


class People:
    def __init__(self, names: NameResolver, store: Store, lookups: ClientRateLimiter, *, demo: bool) -> None:
        self._names = names
        self._evidence = store.evidence
        self._lookups = lookups
        self._demo = demo

    async def suggest(self, caller: Caller, text: str) -> list[Person]:
        self._admit(caller)
        with on_behalf_of(Requester(caller.owner)):
            people = await self._names.suggest(text)
        forgotten = await self._evidence.forgotten(people)
        return [person for person in people if person not in forgotten]

    async def resolve(
        self,
        caller: Caller,
        typed: Sequence[str],
        *,
        as_typed: bool = False,
        seconds: float = LONGEST_WAIT_SECONDS,
    ) -> list[Person]:
        """One person for each name or id. Raises UnresolvedName, with choices, or other BadInput.

        Raises Busy if our own queue for Wikimedia holds the names for `seconds`.
        """
        self._admit(caller)
        return await self._resolve(caller, typed, as_typed, seconds)

    async def ends(self, caller: Caller, a: str, b: str, *, as_typed: bool) -> tuple[Person, Person]:
        """The two ends of a search. Only a failure counts as a look-up, since a search has its own limit."""
        self._lookups.check(caller.client)
        try:
            require_two_names(a, b)
            first, second = await self._resolve(caller, [a, b], as_typed, LONGEST_WAIT_SECONDS)
            require_two_people(first, second)
        except BadInput:
            self._lookups.take(caller.client)
            raise
        return first, second

    async def listed(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """`resolve` for a batch, which has its own limit and keeps nobody waiting."""
        return await self._resolve(caller, typed, as_typed, _LONGEST_BATCH_WAIT_SECONDS)

    async def to_avoid(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """Only someone sighted can be in a chain, so a name that the store holds means those people."""
        sighted = {text: await self._sighted(text) for text in typed}
        unseen = [text for text, people in sighted.items() if not people]
        resolved = await self.resolve(caller, unseen, as_typed=as_typed) if unseen else []
        return [*(person for people in sighted.values() for person in people), *resolved]

    async def named(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """`resolve`, but a result's name for someone who has no Wikidata id will do too."""
        references = []
        for text in typed:
            sighted = await self._sighted(text)
            references.append(sighted[0].id if len(sighted) == 1 and not sighted[0].wikidata_id else text)
        return await self.resolve(caller, references, as_typed=as_typed) if typed else []

    async def graph(self, caller: Caller, person_id: str, limit: int = 40) -> GraphView:
        around = await self.around(caller, person_id, limit)
        return GraphView(
            centre=PersonView.of(around.people[0]),
            people=tuple(map(PersonView.of, around.people)),
            edges=tuple(map(GraphEdge.of, around.edges)),
            truncated=around.truncated,
            demo=self._demo,
        )

    async def around(self, caller: Caller, person_id: str, limit: int) -> Neighbourhood:
        """Up to `limit` people, from stored photos alone. Raises NotFound, or UnresolvedName."""
        self._admit(caller)
        centre = await self._one_sighted(person_id)
        most_edges = limit * _EDGES_PER_PERSON
        graph = await self._evidence.neighbourhood(centre.id, caller.owner, limit=most_edges)
        reached = list(graph.depths(centre.id))
        edges = _edges_among(graph, reached[:limit])
        return Neighbourhood(
            people=[centre, *(graph.people[key] for key in reached[1:limit])],
            edges=edges[:most_edges],
            truncated=len(reached) > limit or len(edges) > most_edges or len(graph.photos) >= most_edges,
        )

    async def edge(self, caller: Caller, person_id: str, other_id: str) -> HopView:
        """The stored photos that show both people. Raises NotFound if none counts."""
        self._admit(caller)
        a, b = await self._one_sighted(person_id), await self._one_sighted(other_id)
        edge = await self._evidence.together(a.id, b.id, caller.owner)
        if edge is None:
            raise NotFound(f"No stored photo of {a.name} with {b.name} counts as evidence.")
        return HopView.of(edge)

    async def _one_sighted(self, text: str) -> Person:
        people = await self._sighted(text)
        if not people:
            raise NotFound("Nobody with that id or name has been seen in a photo yet.")
        if len(people) > 1:
            message = f"Several people called “{text}” have been seen in photos."
            raise UnresolvedName("ambiguous_name", message, typed=text, choices=people)
        return people[0]

    def _admit(self, caller: Caller) -> None:
        caller.require_entry()
        self._lookups.take(caller.client)

    async def _sighted(self, text: str) -> list[Person]:
        person = await self._evidence.person(text)
        return [person] if person else await self._evidence.people_named(text)

    async def _resolve(
        self, caller: Caller, typed: Sequence[str], as_typed: bool, seconds: float
    ) -> list[Person]:
        # Someone with no Wikidata id is known only to the store, by the id that results give them.
        stored = {text: await self._evidence.person(text) for text in typed if text.startswith("rek:")}
        rest = [text for text in typed if not stored.get(text)]
        try:
            with on_behalf_of(Requester(caller.owner)):
                async with asyncio.timeout(seconds):
                    resolved = iter(await self._names.resolve(rest, as_typed=as_typed))
        except TimeoutError:
            message = (
                "The names could not be checked, because too many requests are waiting in this server's "
                "queue for Wikimedia. Try again in a minute. Setting SAMEFRAME_CONTACT allows more calls."
            )
            raise Busy("queue_full", message, _RETRY_SECONDS) from None
        except UnresolvedName as error:
            raise await self._explained(error) from None
        people = [stored.get(text) or next(resolved) for text in typed]
        await self._evidence.refuse_forgotten(people)
        return people

    async def _explained(self, error: UnresolvedName) -> UnresolvedName:
        forgotten = await self._evidence.forgotten(error.choices)
        choices = [person for person in error.choices if person not in forgotten]
        message = error.message
        if self._demo and error.code == "unknown_name":
            message = (
                f"“{error.typed}” is not in the demo's invented cast. "
                "For two real people, the chat gives an unverified preview."
            ) + (" Or did you mean one of these?" if choices else "")
        return UnresolvedName(error.code, message, typed=error.typed, choices=choices)


def _edges_among(graph: Graph, nearest_first: Sequence[str]) -> list[Edge]:
    """Each person's edge towards the centre comes first, so that cutting the list strands nobody."""
    joining: list[Edge] = []
    others: list[Edge] = []
    for place, person_id in enumerate(nearest_first):
        back = [edge for nearer in nearest_first[:place] if (edge := graph.edge(nearer, person_id))]
        joining += back[:1]
        others += back[1:]
    return joining + sorted(others, key=lambda edge: -edge.confidence)


def require_two_names(a: str, b: str) -> None:
    if fold(a) and fold(a) == fold(b):
        raise BadInput("same_person", f"Both names are “{a}”. Name two different people.")


def require_two_people(a: Person, b: Person) -> None:
    if are_one(a, b):
        raise BadInput("same_person", f"Both names mean {a.name}. Name two different people.")


def require_not_avoided(ends: Sequence[Person], avoided: Sequence[Person]) -> None:
    if end := next((end for end in ends for person in avoided if are_one(end, person)), None):
        raise BadInput("avoids_an_end", f"{end.name} is one end of the chain, so cannot be avoided.")


def require_passable(via: Sequence[Person], ends: Sequence[Person], avoided: Sequence[Person]) -> None:
    for index, person in enumerate(via):
        reasons = {"is one end of it": ends, "is to be avoided": avoided, "is named twice": via[:index]}
        for reason, others in reasons.items():
            if any(are_one(person, other) for other in others):
                raise BadInput("bad_via", f"The chain cannot go via {person.name}, who {reason}.")


def are_one(a: Person, b: Person) -> bool:
    """By id, unless one of them is only a name as typed."""
    unresolved = a.id.startswith("name:") or b.id.startswith("name:")
    return a.id == b.id or (unresolved and bool(a.names & b.names))
