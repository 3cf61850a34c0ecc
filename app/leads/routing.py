"""The cheapest ways from one end to the other, over proven edges and leads together. No I/O."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from app.leads.links import LeadGraph

# A hop costs 1 for making the chain longer. An unproven one also costs its recognition, and its risk:
# halving a route's chance is as bad as making it 1.5 hops longer.
RECOGNITION_COST = 0.25
RISK_COST = 2.2

ProvenHops = Callable[[str], Mapping[str, float]]
"""Everyone with whom a person has a verified photo, and how far each such edge is trusted."""


class Route(NamedTuple):
    cost: float
    chance: float
    path: tuple[str, ...]

    @property
    def hops(self) -> int:
        return len(self.path) - 1


class Routes:
    """The routes as they stand at one moment."""

    def __init__(
        self,
        leads: LeadGraph,
        ends: tuple[str, str],
        hop_limit: int,
        *,
        proven: ProvenHops = lambda _: {},
        excluded: Collection[str] = (),
    ) -> None:
        self._leads = leads
        self._ends = ends
        self._hop_limit = hop_limit
        self._proven = proven
        self._excluded = excluded
        self._steps: dict[str, dict[str, tuple[float, float]]] = {}
        self._across: list[Route] = []
        self.sides = self._explore(*ends), self._explore(*ends[::-1])
        """For each end, the cheapest route from it to everyone within reach."""

    @property
    def within_reach(self) -> list[str]:
        """Everyone whom either end reaches, cheapest first."""
        return [key for _, key in sorted((r.cost, key) for side in self.sides for key, r in side.items())]

    def unproven(self, route: Route) -> list[tuple[str, str]]:
        return [(one, other) for one, other in pairwise(route.path) if other not in self._proven(one)]

    def across(self) -> Iterator[Route]:
        """The routes from A to B that have something left to prove, cheapest first."""
        from_a, from_b = self.sides
        joined = (
            Route(there.cost + back.cost, there.chance * back.chance, there.path + back.path[-2::-1])
            for key, there in from_a.items()
            if (back := from_b.get(key)) and there.hops + back.hops <= self._hop_limit
        )
        for route in sorted({route.path: route for route in (*joined, *self._across)}.values()):
            if len(set(route.path)) == len(route.path) and self.unproven(route):
                yield route

    def _explore(self, origin: str, goal: str) -> dict[str, Route]:
        """Bellman-Ford, one hop a pass, which also finds the cheapest route across of each length."""
        best = frontier = {origin: Route(0, 1, (origin,))}
        for _ in range(self._hop_limit):
            improved: dict[str, Route] = {}
            for here, (cost, chance, path) in frontier.items():
                for there, (step_cost, step_chance) in self._steps_from(here).items():
                    known = improved.get(there) or best.get(there)
                    if known is None or cost + step_cost < known.cost:
                        improved[there] = Route(cost + step_cost, chance * step_chance, (*path, there))
            best = best | improved
            if (arrived := improved.pop(goal, None)) and origin == self._ends[0]:
                self._across.append(arrived)
            frontier = improved
        return best

    def _steps_from(self, here: str) -> dict[str, tuple[float, float]]:
        if here not in self._steps:
            kinds = (self._leads.hops(here), 1 + RECOGNITION_COST), (self._proven(here), 1)
            self._steps[here] = {
                there: (cost - RISK_COST * math.log(chance), chance)
                for hops, cost in kinds
                for there, chance in hops.items()
                if there not in self._excluded
            }
        return self._steps[here]
