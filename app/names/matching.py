"""Decides which candidate a name means, and ranks the near matches when it means none. No I/O."""

from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from app.evidence.names import fold
from app.evidence.people import Person, UnresolvedName
from app.names.parsing import Name

FAME_RATIO = 5
MAX_CHOICES = 7
NEAR = 70
VERY_NEAR = 88
# Wikidata holds many people of whom only a surname is known. They have fewer sitelinks than this.
WELL_KNOWN = 10


def choose(name: Name, candidates: Sequence[Person]) -> Person | None:
    """The one person who clearly bears the whole name. Raises UnresolvedName if several might be meant."""
    namesakes = [person for person in candidates if person.answers_to(name.base)]
    exact = namesakes
    if name.qualifier:
        exact = [person for person in candidates if person.answers_to(f"{name.base} {name.qualifier}")] or [
            person for person in namesakes if _is_described_as(person, name.qualifier)
        ]
    if not exact and not namesakes:
        return None
    ranked = by_fame(exact)
    if _has_a_winner(ranked):
        return ranked[0]
    problem = "More than one person is" if exact else f"Nobody described as “{name.qualifier}” is"
    raise UnresolvedName(
        "ambiguous_name",
        f"{problem} called “{name.base}”. Choose the one you mean.",
        typed=name.text,
        choices=(ranked or by_fame(namesakes))[:MAX_CHOICES],
    )


def may_be_a_surname(name: Name, candidates: Sequence[Person]) -> bool:
    """Whether a word that is somebody's whole name or alias may well be meant as another person's surname."""
    namesakes = by_fame(person for person in candidates if person.answers_to(name.base))
    if len(name.words) > 1 or name.qualifier or not namesakes:
        return False
    return _fame(namesakes[0]) < WELL_KNOWN or has_surname(namesakes[0], name.base)


def has_surname(person: Person, word: str) -> bool:
    """Any word but the first may be one: "Gabriel García Márquez", "Otis Puddlejump, Jr."."""
    return f" {fold(word)} " in f"{fold(person.name)} "


def require_no_rival(name: Name, candidates: Sequence[Person], others: Iterable[Person]) -> None:
    """Raises UnresolvedName unless one namesake is far better known than everyone with that surname."""
    namesakes = [person for person in candidates if person.answers_to(name.base)]
    ranked = by_fame([*(person for person in others if has_surname(person, name.base)), *namesakes])
    if ranked[0] not in namesakes or not _has_a_winner(ranked):
        message = f"More than one person is called “{name.base}”. Choose the one you mean."
        raise UnresolvedName("ambiguous_name", message, typed=name.text, choices=ranked[:MAX_CHOICES])


def similarity(typed: str, known: str) -> float:
    """0 to 100. It orders what is offered, and never decides who is meant."""
    a, b = fold(typed), fold(known)
    is_part = f" {a}" in f" {b}" or (" " in b and f" {b} " in f" {a} ")
    return max(fuzz.ratio(a, b), fuzz.token_sort_ratio(a, b), NEAR if is_part else 0)


def _closeness(name: Name, person: Person) -> float:
    known = list(person.names)
    if len(name.words) == 1:
        # Whoever has the surname that was typed is as near as anyone, however long their name.
        known += fold(person.name).split()[1:]
    return max((similarity(name.base, each) for each in known), default=0)


def has_close_match(name: Name, people: Sequence[Person]) -> bool:
    """Whether one of these is so like the name that there is no need to look further."""
    return any(_closeness(name, person) >= VERY_NEAR for person in people)


def near_matches(spellings: Sequence[Name], candidates: Iterable[Person]) -> list[Person]:
    scores = {person: max(_closeness(name, person) for name in spellings) for person in by_fame(candidates)}
    # Two bands of similarity, so that similar matches are ordered by fame and not by the name's length.
    near = [person for person, score in scores.items() if score >= NEAR]
    return sorted(near, key=lambda person: scores[person] < VERY_NEAR)[:MAX_CHOICES]


def prefixes(name: Name) -> list[str]:
    """Prefixes to search for if the name may have a typo, likeliest first."""
    base, words = name.base, name.words
    if len(words) == 1:
        parts = [base[: len(base) * 2 // 3], base[:3]]
    else:
        parts = [f"{words[0]} {words[1][0]}", words[-1], words[0], words[0][: max(3, len(words[0]) // 2)]]
    swapped = [base[:at] + base[at : at + 2][::-1] + base[at + 2 :] for at in (1, 0)]
    parts += [base[:2], *swapped, base[:1]]
    return [part for part in dict.fromkeys(parts) if fold(part) not in ("", fold(base))]


def _has_a_winner(ranked: Sequence[Person]) -> bool:
    return len(ranked) == 1 or (bool(ranked) and _fame(ranked[0]) >= max(1, FAME_RATIO * _fame(ranked[1])))


def _is_described_as(person: Person, qualifier: str) -> bool:
    wanted = set(fold(qualifier).split())
    return bool(wanted) and wanted <= set(fold(person.description or "").split())


def _fame(person: Person) -> int:
    return person.sitelinks or 0


def by_fame(people: Iterable[Person]) -> list[Person]:
    """Each person once, though a merged id may have brought them twice."""
    return sorted({person.id: person for person in people}.values(), key=_fame, reverse=True)
