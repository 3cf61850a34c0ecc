"""Edges and chains, and the graph of people that a set of photos proves."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, permutations

from app.evidence.doubt import Doubt, weigh
from app.evidence.people import Person
from app.evidence.photos import Photo, Proof

MAX_HOPS = 6
DISCLAIMER = (
    "This result indicates visual co-presence in public images, not necessarily a personal relationship."
)


@dataclass(frozen=True, slots=True)
class Edge:
    start: Person
    end: Person
    proofs: tuple[Proof, ...]
    """At least one, best first."""
    doubt: Doubt | None = None

    @property
    def confidence(self) -> float:
        return self.proofs[0].confidence


@dataclass(frozen=True)
class Chain:
    hops: tuple[Edge, ...]

    @property
    def people(self) -> tuple[Person, ...]:
        return (self.hops[0].start, *(hop.end for hop in self.hops))

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(person.id for person in self.people)

    @property
    def bottleneck_confidence(self) -> float:
        return min(hop.confidence for hop in self.hops)

    @property
    def cumulative_confidence(self) -> float:
        return cumulative_confidence(hop.confidence for hop in self.hops)


def cumulative_confidence(scores: Iterable[float]) -> float:
    """Rounding never takes it above the weakest score, as it would for a single hop."""
    scores = list(scores)
    return min(round(100 * math.prod(score / 100 for score in scores), 2), *scores)


# Of one length. A dense graph holds millions.
MAX_PATHS = 200

Usable = Callable[[str, str], object]


def _any(_start: str, _end: str) -> bool:
    return True


class Graph:
    """Every photo gives an edge for each pair of people whom it proves at the threshold."""

    def __init__(self, threshold: float, *, leave_out: Callable[[Person], bool] = lambda _: False) -> None:
        self.threshold = threshold
        self.photos: dict[str, Photo] = {}
        self.people: dict[str, Person] = {}
        self._leave_out = leave_out
        self._proofs: dict[str, dict[str, dict[str, Proof]]] = {}
        self._edges: dict[tuple[str, str], Edge] = {}
        self._judged_by_companions: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)

    def put(self, photo: Photo) -> None:
        """Add a photo, or replace it: one that no longer counts takes its edges with it."""
        if earlier := self.photos.get(photo.id):
            for start, end, _ in self._pairs(earlier):
                self._forget(start, end)
                del self._proofs[start][end][photo.id]
                if not self._proofs[start][end]:
                    del self._proofs[start][end]
        self.photos[photo.id] = photo
        self.people |= {key: face.person for key, face in photo.verified(self.threshold).items()}
        for start, end, proof in self._pairs(photo):
            self._forget(start, end)
            self._proofs.setdefault(start, {}).setdefault(end, {})[photo.id] = proof

    def _forget(self, start: str, end: str) -> None:
        """The edge is changing, which may also give `start` and another a companion in common."""
        for pair in ((start, end), *self._judged_by_companions.pop(start, ())):
            self._edges.pop(pair, None)

    def _pairs(self, photo: Photo) -> Iterator[tuple[str, str, Proof]]:
        faces = [f for f in photo.verified(self.threshold).values() if not self._leave_out(f.person)]
        for one, other in permutations(faces, 2):
            yield one.person.id, other.person.id, Proof(photo, (one, other))

    def neighbours(self, person_id: str) -> Collection[str]:
        return self._proofs.get(person_id, {}).keys()

    def companions(self, person_id: str) -> dict[str, int]:
        """How many photos they share with each neighbour."""
        return {other: len(proofs) for other, proofs in self._proofs.get(person_id, {}).items()}

    def edge(self, start: str, end: str) -> Edge | None:
        proofs = self._proofs.get(start, {}).get(end)
        if not proofs:
            return None
        if (start, end) not in self._edges:
            best_first, doubt = weigh(proofs.values(), lambda: self._have_companions(start, end))
            self._edges[start, end] = Edge(self.people[start], self.people[end], tuple(best_first), doubt)
        return self._edges[start, end]

    def is_sure(self, start: str, end: str) -> bool:
        return (edge := self.edge(start, end)) is not None and edge.doubt is None

    def _have_companions(self, start: str, end: str) -> bool:
        """Whether each is in a photo with the same third person, besides the photos of the two together."""
        for person in (start, end):
            self._judged_by_companions[person].add((start, end))
        ones, others, together = self._proofs[start], self._proofs[end], self._proofs[start][end].keys()
        return any(
            ones[third].keys() - together and others[third].keys() - together
            for third in ones.keys() & others.keys()
        )

    def depths(self, origin: str, usable: Usable = _any) -> dict[str, int]:
        """The hops from `origin` to everyone whom it reaches, nearest first."""
        depths, queue = {origin: 0}, deque([origin])
        while queue:
            here = queue.popleft()
            for there in self.neighbours(here):
                if there not in depths and usable(here, there):
                    depths[there] = depths[here] + 1
                    queue.append(there)
        return depths

    def chains(
        self,
        start: str,
        end: str,
        hop_limit: int,
        *,
        wanted: int,
        usable: Usable = _any,
        is_new: Callable[[Sequence[str]], bool] = bool,
    ) -> list[Chain]:
        """Shortest first, then strongest. Longer ones are added only until there are `wanted`.

        `is_new` is given the ids of a chain's people.
        """
        to_go = self.depths(end, usable)

        def extend(path: tuple[str, ...], hops: int) -> Iterator[tuple[str, ...]]:
            if path[-1] == end:
                yield from [path] if hops == 0 else []
                return
            for there in self.neighbours(path[-1]):
                fits = to_go.get(there, hops) < hops and there not in path
                if fits and usable(path[-1], there) and not self._is_detour(path, there):
                    yield from extend((*path, there), hops - 1)

        paths: list[tuple[str, ...]] = []
        for hops in range(to_go.get(start) or hop_limit + 1, hop_limit + 1):
            if len(paths) < wanted:
                paths += filter(is_new, islice(extend((start,), hops), MAX_PATHS))
        return sorted(
            map(self.chain, paths),
            key=lambda chain: (len(chain.hops), -chain.bottleneck_confidence, -chain.cumulative_confidence),
        )

    def _is_detour(self, path: tuple[str, ...], there: str) -> bool:
        """Whether one photo holds the last two people and the next, which makes the middle one padding."""
        if len(path) < 2:
            return False
        direct = self._proofs[path[-2]].get(there, {})
        return not direct.keys().isdisjoint(self._proofs[path[-1]][there])

    def chain(self, path: Sequence[str]) -> Chain:
        return Chain(tuple(edge for pair in pairwise(path) if (edge := self.edge(*pair))))
