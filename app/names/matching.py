"""Who a name means, and whom to offer when it means nobody. No I/O."""

from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from app.errors import UnresolvedName
from app.evidence.names import fold
from app.evidence.people import Person
from app.names.typed import Name

FAME_RATIO = 5
MOST_CHOICES = 7
NEAR = 70
VERY_NEAR = 88


def choose(name: Name, candidates: Sequence[Person]) -> Person | None:
    """The one person who clearly bears the whole name. Raises UnresolvedName if several might be meant."""
    namesakes = [person for person in candidates if person.answers_to(name.base)]
    exact = [person for person in candidates if person.answers_to(name.text)] or [
        person for person in namesakes if _is_described_as(person, name.qualifier)
    ]
    if not exact and not namesakes:
        return None
    ranked = by_fame(exact)
    if len(ranked) == 1 or (ranked and _fame(ranked[0]) >= max(1, FAME_RATIO * _fame(ranked[1]))):
        return ranked[0]
    problem = "More than one person is" if exact else f"Nobody described as “{name.qualifier}” is"
    raise UnresolvedName(
        "ambiguous_name",
        f"{problem} called “{name.base}”. Choose the one you mean.",
        typed=name.text,
        choices=(ranked or by_fame(namesakes))[:MOST_CHOICES],
    )


def likeness(typed: str, known: str) -> float:
    """0 to 100. It orders what is offered, and never decides who is meant."""
    a, b = fold(typed), fold(known)
    is_part = f" {a}" in f" {b}" or (" " in b and f" {b} " in f" {a} ")
    return max(fuzz.ratio(a, b), fuzz.token_sort_ratio(a, b), NEAR if is_part else 0)


def near_matches(name: Name, candidates: Iterable[Person]) -> list[Person]:
    scores = {
        person: max((likeness(name.base, known) for known in person.names), default=0)
        for person in by_fame(candidates)
    }
    # In bands, so that fame and not the length of the name orders much the same matches.
    near = [person for person, score in scores.items() if score >= NEAR]
    return sorted(near, key=lambda person: scores[person] < VERY_NEAR)[:MOST_CHOICES]


def probes(name: Name) -> list[str]:
    """Parts of a name that may have escaped a typo, since an index matches only exact beginnings."""
    words = name.base.split()
    if len(words) == 1:
        parts = [name.base[: len(name.base) * 2 // 3], name.base[:3]]
    else:
        parts = [f"{words[0]} {words[1][0]}", words[-1], words[0], words[0][: max(3, len(words[0]) // 2)]]
    return [part for part in dict.fromkeys(parts) if fold(part) not in ("", fold(name.base))]


def _is_described_as(person: Person, qualifier: str) -> bool:
    wanted = set(fold(qualifier).split())
    return bool(wanted) and wanted <= set(fold(person.description or "").split())


def _fame(person: Person) -> int:
    return person.sitelinks or 0


def by_fame(people: Iterable[Person]) -> list[Person]:
    """Each person once, though a merged id may have brought them twice."""
    return sorted({person.id: person for person in people}.values(), key=_fame, reverse=True)
