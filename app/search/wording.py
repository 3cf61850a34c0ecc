"""Small pieces of the search's own sentences."""

import math
from collections.abc import Sequence

from app.evidence.people import Person

MOST_NAMES_LISTED = 4
_SERVICE_NAMES = {"commons": "Wikimedia Commons", "searxng": "SearXNG"}


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def list_names(people: Sequence[Person]) -> str:
    names = [person.name for person in people[:MOST_NAMES_LISTED]]
    if len(people) > MOST_NAMES_LISTED:
        names.append(count(len(people) - MOST_NAMES_LISTED, "other"))
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def service_name(service: str) -> str:
    return _SERVICE_NAMES.get(service, service.capitalize())


def score(value: float) -> str:
    """Rounded down, so that a score is never shown as better than it was."""
    return f"{math.floor(value * 10 + 1e-6) / 10:g}"
