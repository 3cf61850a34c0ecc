"""Which query is likeliest to join the two sides. docs/search.md explains the signals."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from app.evidence.people import Person
from app.search.knowledge import SIDES, Knowledge, pair
from app.search.queries import Query
from app.search.results import Side

CONTENDERS_PER_SIDE = 8
K = dict(
    unk=8,
    half=30,
    deg=0,
    miss=0.8,
    adv=(1.5, 1.2),
    adv0=0.7,
    prior=2,
    explore=0.3,
    hint=3,
    reask=0.1,
    same=0.6,
    solo=2,
    pl=1,
)


@dataclass(frozen=True)
class Move:
    query: Query
    value: float


@dataclass(frozen=True)
class Prospect:
    """Someone who has been reached, and what asking about them promises."""

    person: Person
    depth: int
    pull: float
    """How likely they are to be in a photo with someone on the other side."""
    novelty: float
    """How likely their next photos are to be new ones, in company."""


def prominence(knowledge: Knowledge, person: Person) -> float:
    sitelinks = K["unk"] if person.sitelinks is None else person.sitelinks
    return (sitelinks + 1 + K["deg"] * len(knowledge.graph.neighbours(person.id))) / K["half"]


def prospects(knowledge: Knowledge, side: Side) -> list[Prospect]:
    """Best first."""
    found = []
    for key, place in knowledge.side(side).items():
        if place.depth >= knowledge.hop_limit or (place.depth and knowledge.side_of(key) != side):
            continue
        person = knowledge.graph.people[key]
        advice = 1.0
        if key in knowledge.advice:
            rank = knowledge.advice[key]
            advice = K["adv0"] if rank is None else K["adv"][rank]
        pull = place.trust * advice * prominence(knowledge, person) * K["miss"] ** knowledge.tried[key]
        novelty = (knowledge.fresh[key] + 0.6 * K["prior"]) / (knowledge.shown[key] + K["prior"]) / 0.6
        found.append(Prospect(person, place.depth, pull, novelty))
    return sorted(found, key=lambda p: -p.pull * (1 + p.novelty))


def rank(knowledge: Knowledge) -> list[Move]:
    """Every query worth asking, best first."""
    sides = [prospects(knowledge, side) for side in SIDES]
    moves = [*_across(knowledge, *sides), *(m for side in sides for m in _within(knowledge, side))]
    return sorted((m for m in moves if m.query.key not in knowledge.asked), key=lambda m: -m.value)


def _discovery(*people: Prospect) -> float:
    return K["explore"] * sum(p.pull * p.novelty for p in people)


def _across(knowledge: Knowledge, a: list[Prospect], b: list[Prospect]) -> Iterator[Move]:
    hinted = {key for hint in knowledge.hints for key in hint}
    a, b = (
        [p for i, p in enumerate(side) if i < CONTENDERS_PER_SIDE or p.person.id in hinted] for side in (a, b)
    )
    for x, y in product(a, b):
        if x.depth + y.depth >= knowledge.hop_limit or y.person.id in knowledge.graph.neighbours(x.person.id):
            continue
        link = x.pull * y.pull + K["hint"] * (pair(x.person, y.person) in knowledge.hints)
        first = Query((x.person, y.person), "event")
        yield Move(first, link + _discovery(x, y))
        if first.key in knowledge.asked:
            yield Move(Query((x.person, y.person)), link * K["reask"] + _discovery(x, y) * 0.43)


def _within(knowledge: Knowledge, side: list[Prospect]) -> Iterator[Move]:
    side = [p for p in side[:CONTENDERS_PER_SIDE] if p.depth + 2 <= knowledge.hop_limit]
    for x, y in combinations(side, 2):
        if y.person.id in knowledge.graph.neighbours(x.person.id):
            yield Move(Query((x.person, y.person), "event"), K["same"] * _discovery(x, y))
    if all(knowledge.tried[p.person.id] for p in side):
        for p in side:
            yield Move(Query((p.person,), "event"), K["solo"] * _discovery(p))
            yield Move(Query((p.person,), "with celebrities"), K["solo"] * _discovery(p))
