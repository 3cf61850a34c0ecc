"""Pairs that something short of proof puts together: a title, a tag, a low score, a vetoed photo."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import permutations

from app.evidence.people import Person


@dataclass
class _Company:
    title: str
    people: dict[str, None]
    looked_for: set[str] = field(default_factory=set)


class Hints:
    def __init__(self) -> None:
        self._companies: list[_Company] = []

    def add(self, person_ids: Iterable[str], title: str = "") -> None:
        """These people may be together, with whoever the title turns out to name."""
        self._companies.append(_Company(title, dict.fromkeys(person_ids)))

    def pairs(self, sighted: Mapping[str, Person]) -> Iterator[tuple[str, str]]:
        """In both orders. A title's names count only once those people have been sighted."""
        for company in self._companies:
            if company.title and len(company.looked_for) < len(sighted):
                new = (person for key, person in sighted.items() if key not in company.looked_for)
                company.people |= {person.id: None for person in new if person.is_named_in(company.title)}
                company.looked_for.update(sighted)
            yield from permutations(company.people, 2)
