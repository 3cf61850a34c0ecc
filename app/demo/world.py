"""The demo's invented world, read from cast.toml and events.toml: its people and their photos.

After changing either file, draw the pictures again with `uv run python -m tools.demo_pictures`.
"""

import io
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from app.common.wording import listed
from app.errors import PhotoSkipped
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Box, Listing
from app.photos.prepare import decode, fingerprint_of, jpeg_of

SOURCE = "demo"
PICTURES = Path(__file__).with_name("pictures")
INDEX = PICTURES / "index.jsonl"
"""A line for each picture, with the boxes of its `faces` and its `fingerprint`."""


@dataclass(frozen=True)
class Character:
    person: Person
    look: dict[str, Any]
    """How they are drawn."""
    recognised: bool
    """Whether the demo's recogniser knows their face."""


def _read_cast() -> dict[str, Character]:
    entries = tomllib.loads(PICTURES.with_name("cast.toml").read_text("utf-8"))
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
            entry["look"],
            entry.get("recognised", True),
        )
        for number, (key, entry) in enumerate(entries.items(), start=101)
    }


CAST = _read_cast()
_EVENTS = tomllib.loads(PICTURES.with_name("events.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Scene:
    """One photo, and who is really in it."""

    number: int
    """Its index in `SCENES`. It seeds the drawing, and names the picture's file."""
    kind: Literal["real", "side by side", "cut-out"]
    characters: tuple[Character, ...]
    backdrop: str
    title: str
    author: str | None = None
    licence: str | None = None
    taken_on: str | None = None
    listed: bool = True
    """Whether image search knows of it. One that is not listed can still be supplied."""

    @property
    def setting(self) -> str:
        """The backdrop, in words."""
        return str(_EVENTS["backdrops"][self.backdrop])

    @property
    def faces(self) -> list[Box]:
        """In the order of its characters."""
        return [Box(*edges) for edges in _index()[self.number]["faces"]]

    def picture(self) -> bytes:
        return (PICTURES / f"{self.number}.webp").read_bytes()

    def reposted_picture(self) -> bytes:
        """The same picture in other bytes: smaller, and compressed again. Blocks."""
        return jpeg_of(Image.open(io.BytesIO(self.picture())).resize((1200, 800)), quality=80)

    @property
    def listing(self) -> Listing:
        return Listing(
            SOURCE,
            image_url=f"https://pictures.daily-invention.example/{self.number}.jpg",
            page_url=f"https://daily-invention.example/photos/{self.number}",
            title=self.title,
            author=self.author,
            licence=self.licence,
            licence_url=_EVENTS["licences"].get(self.licence),
            taken_on=self.taken_on,
            taken_on_source=self.taken_on and SOURCE,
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


def _read_scenes() -> Iterator[Scene]:
    photos = ((event, keys) for event in _EVENTS["events"] for keys in event["photos"])
    for number, (event, keys) in enumerate(photos):
        characters = tuple(CAST[key] for key in keys.split())
        title = (
            event.get("title") or f"{listed([each.person.name for each in characters])} at {event['name']}"
        )
        facts = event.get("author"), event.get("licence"), event.get("date"), event.get("listed", True)
        yield Scene(number, event.get("kind", "real"), characters, event["backdrop"], title, *facts)


SCENES = tuple(_read_scenes())


@cache
def _index() -> list[dict[str, Any]]:
    return [json.loads(line) for line in INDEX.read_bytes().splitlines()]


def identify(picture: bytes) -> Scene | None:
    """Which scene a picture shows, if any. Blocks."""
    try:
        fingerprint = fingerprint_of(decode(picture).image)
    except PhotoSkipped:
        return None
    known = (Fingerprint.from_bytes(bytes.fromhex(entry["fingerprint"])) for entry in _index())
    return next((scene for scene, its in zip(SCENES, known, strict=True) if fingerprint.matches(its)), None)
