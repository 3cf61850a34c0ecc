"""A chain through given people: one search for each leg, within one budget and one hop limit.

The legs share what is known, so what one reads or pays for serves the others. Nobody may be in two legs, and
so a leg that fails is tried again before the others, which then have to make way for it.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from app.common.wording import count, list_names
from app.evidence.graph import Chain, Edge, cumulative_confidence
from app.evidence.views import ChainView
from app.search.context import Context, Part
from app.search.events import Answer
from app.search.narration import reach_of
from app.search.planning import summarise
from app.search.request import EarlierChain
from app.search.sides import MAX_ALTERNATIVES, SIDES, Sides


class Legs(Part):
    """Legs are numbered from A's end."""

    def __init__(self, context: Context, whole: Sides, search: Callable[[Sides], Awaitable[Answer]]) -> None:
        super().__init__(context)
        self._search = search
        self._sides = whole
        self._whole = whole.request
        self._hop_limit = whole.hop_limit
        self._ends = list(pairwise(self._whole.stops))
        self._chains: dict[int, ChainView] = {}
        self._alternatives: dict[int, Sequence[ChainView]] = {}
        self._edges: dict[int, list[Edge]] = {}

    async def run(self) -> Answer:
        if self._hop_limit < len(self._ends):
            via = list_names(self._whole.via)
            return Answer(summary=f"No chain via {via} can be shorter than that.", stop_reason="exhausted")
        improvable = [leg for leg in range(len(self._ends)) if self._can_improve(leg)]
        firsts = improvable or [0]
        for first in firsts:
            if not (failure := await self._attempt(first, improve=first in improvable)):
                return await self._found()
            leg, answer = failure
            if answer.stop_reason == "unrecognised":
                break
            was_hindered = any(len(chain.hops) > 1 for chain in self._chains.values())
            if was_hindered and not improvable and leg not in firsts:
                firsts.append(leg)
        return self._not_found(leg, answer)

    async def _attempt(self, first: int, *, improve: bool) -> tuple[int, Answer] | None:
        """Search for every leg, beginning with this one. Returns the one that failed, if any did."""
        self._chains.clear()
        for leg in sorted(range(len(self._ends)), key=lambda leg: leg != first):
            a, b = self._ends[leg]
            self._wallet.release()
            self._narrator.say(f"Part {leg + 1} of {len(self._ends)}: from {a.name} to {b.name}.")
            answer = await self._search(self._sides_of(leg, improve=improve and leg == first))
            if not answer.chain:
                return leg, answer
            self._chains[leg], self._alternatives[leg] = answer.chain, answer.alternatives
            edges = (self._known.graph.edge(hop.from_id, hop.to_id) for hop in answer.chain.hops)
            self._edges[leg] = list(filter(None, edges))
        return None

    def _sides_of(self, leg: int, *, improve: bool) -> Sides:
        whole, ends = self._whole, self._ends[leg]
        used = [person.id for chain in self._chains.values() for person in chain.people[1:-1]]
        # Every other leg needs at least one hop.
        hop_limit = self._hop_limit - len(used) - (len(self._ends) - 1)
        changes = {
            "person_a": ends[0],
            "person_b": ends[1],
            "via": (),
            "options": whole.options.model_copy(update={"hop_limit": hop_limit}),
        }
        if improve:
            changes["earlier"] = self._earlier(leg)
        elif whole.goal != "stronger":
            changes |= {"goal": "any", "earlier": ()}
        taken = [*used, *(stop.id for stop in whole.stops if stop not in ends)]
        return Sides(self._known, whole.model_copy(update=changes), taken)

    def _earlier(self, leg: int) -> tuple[EarlierChain, ...]:
        """That leg of each chain that the user already has."""
        a, b = (end.id for end in self._ends[leg])
        return tuple(
            chain.model_copy(update={"person_ids": ids[ids.index(a) : ids.index(b) + 1]})
            for chain in self._whole.earlier
            if a in (ids := chain.person_ids) and b in ids[ids.index(a) :]
        )

    def _can_improve(self, leg: int) -> bool:
        """A chain is shorter, or another, if one of its legs is."""
        if not all(map(self._earlier, range(len(self._ends)))):
            return False
        goal = self._whole.goal
        return goal == "another" or (goal == "shorter" and len(self._earlier(leg)[0].person_ids) > 2)

    async def _found(self) -> Answer:
        chain = _joined(self._chains)
        self._narrator.chain(chain)
        edges = tuple(edge for leg in sorted(self._edges) for edge in self._edges[leg])
        summary = await summarise(Chain(edges), self._services.planner, self._wallet)
        others = sorted(self._others(), key=lambda other: (len(other.hops), -other.bottleneck_confidence))
        return Answer(summary=summary, chain=chain, alternatives=tuple(others[:MAX_ALTERNATIVES]))

    def _others(self) -> Iterator[ChainView]:
        """The chain with one leg exchanged for an alternative."""
        for leg, alternatives in self._alternatives.items():
            for other in (_joined(self._chains | {leg: each}) for each in alternatives):
                if len({person.id for person in other.people}) - 1 == len(other.hops) <= self._hop_limit:
                    yield other

    def _not_found(self, leg: int, failed: Answer) -> Answer:
        whole = self._whole
        said = [
            f"The search from {whole.person_a.name} to {whole.person_b.name} via {list_names(whole.via)} "
            f"stopped at part {leg + 1} of {len(self._ends)}.",
            failed.summary,
            *(
                f"{chain.people[0].name} and {chain.people[-1].name} are linked in at most "
                f"{count(len(chain.hops), 'photo')}."
                for chain in self._chains.values()
            ),
        ]
        doubtful = None
        if failed.unconfirmed_chain and len(self._chains) == len(self._ends) - 1:
            doubtful = _joined(self._chains | {leg: failed.unconfirmed_chain})
        return failed.model_copy(
            update={
                "summary": " ".join(said),
                "reach": tuple(reach_of(self._sides, side) for side in SIDES),
                "unconfirmed_chain": doubtful,
                "unconfirmed_reason": failed.unconfirmed_reason if doubtful else None,
            }
        )


def _joined(chains: Mapping[int, ChainView]) -> ChainView:
    legs = [chains[leg] for leg in sorted(chains)]
    hops = tuple(hop for leg in legs for hop in leg.hops)
    return ChainView(
        people=(legs[0].people[0], *(person for leg in legs for person in leg.people[1:])),
        hops=hops,
        bottleneck_confidence=min(hop.confidence for hop in hops),
        cumulative_confidence=cumulative_confidence(hop.confidence for hop in hops),
    )
