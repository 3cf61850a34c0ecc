"""The two ends of one search, whom each reaches, and the routes and chains between them. No I/O."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from app.evidence.doubt import Cause
from app.evidence.graph import Chain, Edge, Usable
from app.evidence.people import Person
from app.leads.routing import Routes
from app.search.events import Side
from app.search.knowledge import Knowledge
from app.search.request import SearchRequest

SIDES: tuple[Side, Side] = ("a", "b")
MAX_ALTERNATIVES = 3
TRUST = {Cause.UNCHECKED: 0.95, Cause.COMPOSITE: 0.86, Cause.LOOKALIKE: 0.6, Cause.MISNAMED: 0.3}
"""The chance that an edge in doubt can be made sure. It steers the search, and is never shown."""
MIN_TRUST = 0.85
"""Nothing is built on a way that is trusted less."""


@dataclass(frozen=True)
class Place:
    """Where someone stands on one side."""

    depth: int
    trust: float
    """The chance that no hop from the end to here rests on a lookalike or a composite."""
    via: str | None


class Sides:
    """It works everything out from what is known, and keeps its answers until the evidence changes."""

    def __init__(self, known: Knowledge, request: SearchRequest, taken: Collection[str] = ()) -> None:
        """`taken` are the ids of the people in the other legs of a chain, whom this one must go round."""
        self.known = known
        self.request = request
        self.ends: Mapping[Side, Person] = {"a": request.person_a, "b": request.person_b}
        self.hop_limit = request.hop_limit
        self._earlier = [chain.person_ids for chain in request.earlier if request.goal == "another"]
        # Any other chain through the only go-between of an earlier one would be a detour.
        lone = {ids[1] for ids in self._earlier if len(ids) == 3} - {person.id for person in known.named}
        self._taken = lone.union(taken)
        self._unconfirmable: set[frozenset[str]] = set()
        self._hops: dict[str, dict[str, float]] = {}
        self._sides: dict[Side, dict[str, Place]] = {}
        self._chains: dict[Usable, list[Chain]] = {}
        self._version = known.version

    @property
    def excluded(self) -> set[str]:
        return self.known.avoided_ids | self._taken

    def is_new(self, path: Sequence[str]) -> bool:
        """Whether it is neither a chain that the user has, nor a detour through all the people in one."""
        return not any(set(ids) <= set(path) and (len(ids) > 2 or len(path) == 2) for ids in self._earlier)

    def give_up_on(self, hop: Edge) -> None:
        """No second photo could be found, so nothing more is built on it while it is in doubt."""
        self._unconfirmable.add(frozenset((hop.start.id, hop.end.id)))
        self._version = -1

    def trust(self, start: str, end: str) -> float:
        if not (edge := self._edge(start, end)):
            return 0
        if not edge.doubt:
            return 1
        return 0 if frozenset((start, end)) in self._unconfirmable else TRUST[edge.doubt.cause]

    def _edge(self, start: str, end: str) -> Edge | None:
        return None if start in self._taken or end in self._taken else self.known.graph.edge(start, end)

    def _is_sure(self, start: str, end: str) -> bool:
        return self.trust(start, end) == 1

    def _refresh(self) -> None:
        if self._version != self.known.version:
            self._version = self.known.version
            self._hops, self._sides, self._chains = {}, {}, {}

    def chain_trust(self, chain: Chain) -> float:
        return math.prod(self.trust(hop.start.id, hop.end.id) for hop in chain.hops)

    def trusted_hops(self, person_id: str) -> dict[str, float]:
        self._refresh()
        if person_id not in self._hops:
            trusts = (
                (other, self.trust(person_id, other)) for other in self.known.graph.neighbours(person_id)
            )
            self._hops[person_id] = {other: trust for other, trust in trusts if trust >= MIN_TRUST}
        return self._hops[person_id]

    def routes(self, hop_limit: int | None = None) -> Routes:
        a, b = (end.id for end in self.ends.values())
        limit = self.hop_limit if hop_limit is None else hop_limit
        return Routes(self.known.leads, (a, b), limit, proven=self.trusted_hops, excluded=self.excluded)

    def side(self, side: Side) -> Mapping[str, Place]:
        """Everyone whom that end reaches by hops that can be trusted, nearest first."""
        self._refresh()
        if side not in self._sides:
            self._sides[side] = self._grow(self.ends[side].id)
        return self._sides[side]

    def _grow(self, end: str) -> dict[str, Place]:
        places = level = {end: Place(0, 1.0, None)}
        for depth in range(1, self.hop_limit + 1):
            reached: dict[str, Place] = {}
            for here, place in level.items():
                for there, trust in self.trusted_hops(here).items():
                    least = reached[there].trust if there in reached else MIN_TRUST
                    if there not in places and place.trust * trust >= least:
                        reached[there] = Place(depth, place.trust * trust, here)
            places, level = places | reached, reached
        return places

    def side_of(self, person_id: str) -> Side | None:
        """The nearer end. Once the sides touch, everyone is on both."""
        depths = {s: self.side(s)[person_id].depth for s in SIDES if person_id in self.side(s)}
        return min(depths, key=depths.__getitem__, default=None)

    def path_to(self, person_id: str) -> list[str]:
        """From the nearer end to this person. Empty if neither reaches them."""
        side, path = self.side_of(person_id), [person_id]
        if side is None:
            return []
        while via := self.side(side)[path[-1]].via:
            path.append(via)
        return path[::-1]

    def sure_chains(self) -> list[Chain]:
        return self._chains_over(self._is_sure)

    def best_chain(self) -> Chain | None:
        return next(iter(self.sure_chains()), None)

    def chain_to_confirm(self) -> Chain | None:
        """The likeliest of those that a second photo may still make sure."""
        return max(self._chains_over(self.trust), key=self.chain_trust, default=None)

    def unconfirmed_chain(self) -> Chain | None:
        """The one with the fewest hops in doubt."""
        chains = self._chains_over(self._edge)
        return min(chains, key=lambda chain: sum(bool(hop.doubt) for hop in chain.hops), default=None)

    def _chains_over(self, usable: Usable) -> list[Chain]:
        """The best few that meet the goal: shortest first, then strongest."""
        self._refresh()
        if usable not in self._chains:
            a, b = (end.id for end in self.ends.values())
            self._chains[usable] = self.known.graph.chains(
                a, b, self.hop_limit, wanted=1 + MAX_ALTERNATIVES, usable=usable, is_new=self.is_new
            )
        return self._chains[usable]


def opposite(side: Side) -> Side:
    return "b" if side == "a" else "a"
