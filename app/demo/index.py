"""Stands in for Wikidata. It knows the cast and nobody else, so a real name gets no invented evidence."""

from collections.abc import Sequence

from app.demo.cast import CAST
from app.evidence.names import fold
from app.evidence.people import Person

_PEOPLE = {character.person.id: character.person for character in CAST.values()}


class DemoIndex:
    name = "demo"

    async def people(self, wikidata_ids: Sequence[str]) -> dict[str, Person]:
        return {id_: _PEOPLE[id_] for id_ in wikidata_ids if id_ in _PEOPLE}

    async def search(self, text: str) -> list[Person]:
        start = f" {fold(text)}"
        found = (person for person in _PEOPLE.values() if any(start in f" {name}" for name in person.names))
        return sorted(found, key=lambda person: -(person.sitelinks or 0))
