"""Edges, chains and their scores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from app.evidence.doubt import Doubt
from app.evidence.people import Person
from app.evidence.photos import Proof

MAX_HOPS = 6
DISCLAIMER = (
    "This result indicates visual co-presence in public images, not necessarily a personal relationship."
)


@dataclass(frozen=True)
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
