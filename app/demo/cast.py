"""The invented people."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from app.demo.looks import Look
from app.evidence.people import Person


@dataclass(frozen=True)
class Character:
    person: Person
    look: Look
    recognised: bool
    """Whether the demo's recogniser knows their face."""


def _read_cast() -> dict[str, Character]:
    entries = tomllib.loads(files(__package__).joinpath("cast.toml").read_text("utf-8"))
    return {
        key: Character(
            Person(
                entry["name"],
                # No Wikidata id has a leading zero, so invented evidence cannot attach to a real person.
                wikidata_id=f"Q0{number}",
                aliases=tuple(entry.get("aliases", ())),
                description=entry["description"],
                sitelinks=entry["sitelinks"],
            ),
            Look(**entry["look"]),
            entry.get("recognised", True),
        )
        for number, (key, entry) in enumerate(entries.items(), start=101)
    }


CAST = _read_cast()
