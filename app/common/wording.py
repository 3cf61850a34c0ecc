"""How counts, names, scores, prices and sources are written, wherever they are shown."""

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import Protocol

MAX_NAMES_LISTED = 4
_HOST = re.compile(r"https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\\\s]+)", re.IGNORECASE)
_SERVICE_NAMES = {"commons": "Wikimedia Commons", "searxng": "SearXNG"}

DEMO_NOTICE = "This is a demo: the people, photos and scores are invented, and nothing is spent."


class Named(Protocol):
    @property
    def name(self) -> str: ...


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def list_names(people: Sequence[Named]) -> str:
    names = [person.name for person in people[:MAX_NAMES_LISTED]]
    if len(people) > MAX_NAMES_LISTED:
        names.append(count(len(people) - MAX_NAMES_LISTED, "other"))
    return listed(names)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"


def service_name(service: str) -> str:
    return _SERVICE_NAMES.get(service, service.capitalize())


def score(value: float) -> str:
    """Rounded down, so that a score is never shown as better than it was."""
    return f"{math.floor(value * 10 + 1e-6) / 10:g}"


def money(usd: float) -> str:
    return f"{round(usd * 100, 1):g}¢" if usd < 1 else f"${usd:.2f}"


def host_of(address: str | None) -> str | None:
    """None unless it is a web address."""
    found = _HOST.match(address or "")
    return found[1].lower() if found else None


def origin(source: str, page_url: str) -> str:
    """Where a photo was published. A search engine only points there."""
    host = host_of(page_url)
    return host if host and source != "commons" else service_name(source)


def taken(taken_on: str | None, source: str | None) -> str | None:
    """When a photo was taken and who says so, such as "3 May 2012, according to its file"."""
    if not taken_on:
        return None
    day = None if taken_on.isdecimal() else date.fromisoformat(taken_on)
    who = "its file" if source == "file" else "the demo" if source == "demo" else service_name(source or "")
    return f"{f'{day.day} {day:%B %Y}' if day else taken_on}, according to {who}"
