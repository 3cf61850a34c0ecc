"""Whom a person has been seen with, from stored photos alone."""

import asyncio
from collections.abc import Sequence
from typing import Self

from app.common.callers import Caller
from app.common.shapes import Shape
from app.errors import NotFound
from app.evidence.graph import DISCLAIMER, Edge, Graph
from app.evidence.people import Person, UnresolvedName
from app.evidence.views import HopView, PersonView
from app.exports.formats import Export, Network
from app.wiring import Product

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


class Explorer:
    def __init__(self, product: Product) -> None:
        self._people = product.people
        self._evidence = product.store.evidence
        self._server = product.server

    async def graph(self, caller: Caller, person_id: str, limit: int) -> GraphView:
        people, edges, truncated = await self._around(caller, person_id, limit)
        edges_shown = tuple(map(GraphEdge.of, edges))
        demo = self._server.demo
        return GraphView(centre=people[0], people=people, edges=edges_shown, truncated=truncated, demo=demo)

    async def export(self, caller: Caller, person_id: str, limit: int) -> Export:
        people, edges, truncated = await self._around(caller, person_id, limit)
        hops = await asyncio.to_thread(lambda: list(map(HopView.of, edges)))
        network = Network(people, hops, about={"centre": people[0].id, "truncated": truncated})
        title = f"Around {people[0].name}"
        return Export("person", "around", self._server.notice, title=title, network=network)

    async def _around(
        self, caller: Caller, person_id: str, limit: int
    ) -> tuple[list[PersonView], list[Edge], bool]:
        """Up to `limit` people, the centre first, their edges, and whether the store may hold more."""
        self._people.admit(caller)
        centre = await self._one_sighted(person_id)
        most_edges = limit * _EDGES_PER_PERSON
        graph = await self._evidence.neighbourhood([centre.id], caller.owner, limit=most_edges)
        reached = list(graph.depths(centre.id))
        edges = _edges_among(graph, reached[:limit])
        people = [centre, *(graph.people[key] for key in reached[1:limit])]
        truncated = len(reached) > limit or len(edges) > most_edges or len(graph.photos) >= most_edges
        return list(map(PersonView.of, people)), edges[:most_edges], truncated

    async def edge(self, caller: Caller, person_id: str, other_id: str) -> HopView:
        """The stored photos that show both people. Raises NotFound if none counts."""
        self._people.admit(caller)
        a, b = await self._one_sighted(person_id), await self._one_sighted(other_id)
        edge = await self._evidence.together(a.id, b.id, caller.owner)
        if edge is None:
            raise NotFound(f"No stored photo of {a.name} with {b.name} counts as evidence.")
        return HopView.of(edge)

    async def _one_sighted(self, text: str) -> Person:
        people = await self._people.sighted(text)
        if not people:
            raise NotFound("Nobody with that id or name has been seen in a photo yet.")
        if len(people) > 1:
            message = f"Several people called “{text}” have been seen in photos."
            raise UnresolvedName("ambiguous_name", message, typed=text, choices=people)
        return people[0]


def _edges_among(graph: Graph, nearest_first: Sequence[str]) -> list[Edge]:
    """Each person's edge towards the centre comes first, so that cutting the list strands nobody."""
    joining: list[Edge] = []
    others: list[Edge] = []
    for place, person_id in enumerate(nearest_first):
        back = [edge for nearer in nearest_first[:place] if (edge := graph.edge(nearer, person_id))]
        joining += back[:1]
        others += back[1:]
    return joining + sorted(others, key=lambda edge: -edge.confidence)
