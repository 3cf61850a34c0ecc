"""Every photo in the demo's world, and who is really in it."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import count
from typing import Literal

from app.demo.cast import CAST, Character
from app.demo.looks import Backdrop
from app.evidence.photos import Listing

SOURCE = "demo"

_LICENCE_URLS = {
    "CC0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "CC BY 4.0": "https://creativecommons.org/licenses/by/4.0/",
    "CC BY-SA 4.0": "https://creativecommons.org/licenses/by-sa/4.0/",
}


@dataclass(frozen=True)
class Scene:
    number: int
    """Its place in the album. It seeds the drawing, and is printed on the picture."""
    kind: Literal["real", "side by side", "cut-out"]
    characters: tuple[Character, ...]
    backdrop: Backdrop
    title: str
    author: str | None = None
    licence: str | None = None

    @property
    def listing(self) -> Listing:
        return Listing(
            SOURCE,
            image_url=f"https://pictures.daily-invention.example/{self.number}.jpg",
            page_url=f"https://daily-invention.example/photos/{self.number}",
            title=self.title,
            author=self.author,
            licence=self.licence,
            licence_url=_LICENCE_URLS.get(self.licence or ""),
        )

    @property
    def repost(self) -> Listing:
        """A smaller copy on another site."""
        site = "https://fan-scrapbook.example"
        return Listing(
            SOURCE, f"{site}/{self.number}.jpg", f"{site}/{self.number}", f"Reposted: {self.title}"
        )

    @property
    def dead_link(self) -> Listing:
        site = "https://defunct-gazette.example"
        return Listing(SOURCE, f"{site}/{self.number}.jpg", f"{site}/{self.number}", f"Archive: {self.title}")

    def shows(self, person_id: str) -> bool:
        return any(character.person.id == person_id for character in self.characters)


def _characters(keys: str) -> tuple[Character, ...]:
    return tuple(CAST[key] for key in keys.split())


def _title(characters: tuple[Character, ...], event: str) -> str:
    *others, last = (character.person.name for character in characters)
    return f"{', '.join(others)} and {last} at {event}" if others else f"{last} at {event}"


def _read_album() -> Iterator[Scene]:
    world = tomllib.loads(files(__package__).joinpath("events.toml").read_text("utf-8"))
    numbers = count()
    for event in world["events"]:
        for characters in map(_characters, event["photos"]):
            title = _title(characters, event["name"])
            credit = event["author"], event.get("licence")
            yield Scene(next(numbers), "real", characters, event["backdrop"], title, *credit)
    for fake in world["fakes"]:
        yield Scene(next(numbers), fake["kind"], _characters(fake["people"]), "stars", fake["title"])


ALBUM = tuple(_read_album())
