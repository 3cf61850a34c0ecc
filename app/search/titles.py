"""What a title suggests about a photo, before it is paid for."""

import re
from collections.abc import Iterable

from app.evidence.people import Person

_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "la", "le", "of", "van", "von"}
_JOINERS = {"and", "with", "meets", "joins", "&", "+", "vs"}
_TOKENS = re.compile(r"[\w.'’-]+|[^\w\s]")


def count_names(title: str) -> int:
    """Runs of capitalised words. Places and events count too, so this errs towards more."""
    runs, inside = 0, False
    for token in _TOKENS.findall(title):
        capitalised = token[0].isupper() and token.casefold() not in _JOINERS
        runs += capitalised and not inside
        inside = capitalised or (inside and token in _PARTICLES)
    return runs


def sole_subject(title: str, people: Iterable[Person]) -> Person | None:
    """The one of `people` whom the title names, if it hints at nobody else: likely a portrait."""
    named = [person for person in people if person.is_named_in(title)]
    if len(named) != 1 or _JOINERS.intersection(title.casefold().split()):
        return None
    return named[0] if count_names(title) <= count_names(named[0].name) else None
