"""How a person is written in a message so that it can mean nobody else: "Ada Example (Q123)"."""

import re

from app.evidence.people import Person
from app.search.results import PersonView

_PINNED = re.compile(r".+ \((Q[0-9]{1,12})\)")
_AS_TYPED = " (as typed)"


def mention(person: Person | PersonView) -> str:
    return f"{person.name} ({person.wikidata_id})" if person.wikidata_id else person.name


def as_typed(name: str) -> str:
    """A mention of someone whom Wikidata does not know."""
    return name + _AS_TYPED


def is_as_typed(text: str) -> bool:
    return text.endswith(_AS_TYPED)


def reference(text: str) -> str:
    """What to give the name resolver."""
    pinned = _PINNED.fullmatch(text)
    return pinned[1] if pinned else text.removesuffix(_AS_TYPED)
