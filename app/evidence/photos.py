"""Photos and the faces that Rekognition recognised in them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person

LOWEST_THRESHOLD = 80.0


@dataclass(frozen=True)
class Box:
    """Fractions of the upright picture, all within it."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Sighting:
    person: Person
    confidence: float
    """Rekognition's `MatchConfidence`, 0 to 100."""
    box: Box


@dataclass(frozen=True)
class Listing:
    """A photo as an image source describes it. All of it is untrusted text."""

    source: str
    image_url: str
    page_url: str = ""
    title: str = ""
    author: str | None = None
    licence: str | None = None
    licence_url: str | None = None
    thumbnail: bool = False
    """`image_url` is the search engine's small copy, because the picture's own address never gives one."""
    taken_on: str | None = None
    """An ISO date, or a year."""
    taken_on_source: str | None = None
    """Who states `taken_on`: an image source, by its name, or the picture's own `file`."""
    supplied: bool = False
    """Someone gave its address and named two people in it. Its photo's `query` is their names."""

    notes: tuple[str, ...] = ()
    """Its description and its categories, from a source that has them."""
    source_type: str | None = None
    """The IPTC term by which its file says that no camera alone made it, or "". None until it is read."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(self.notes))  # JSON gives a list

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.title, *self.notes)

    @property
    def taken_year(self) -> int | None:
        return int(self.taken_on[:4]) if self.taken_on else None


class Standing(StrEnum):
    UNCHECKED = "unchecked"
    """Passed the free screen. It counts, though no model has looked at it."""
    PASSED_LOCALLY = "passed_locally"
    """Passed the cut-out model too. A vision model knows more kinds of flaw, and has yet to look at it."""
    PASSED = "passed"
    """Passed the scene check of a vision model."""
    COMPOSITE = "composite"
    """The free screen, given the face boxes, found it pasted together."""
    VETOED = "vetoed"
    """The scene check found that it is not one real scene, or its source or its file says so."""
    REJECTED = "rejected"
    """A user or the operator said that it is wrong."""
    WITHHELD = "withheld"
    """It shows someone who has been forgotten, so it has no sightings and no picture."""


COUNTING = (Standing.UNCHECKED, Standing.PASSED_LOCALLY, Standing.PASSED)
"""The standings in which a photo counts as evidence, from the least checked to the most."""


@dataclass(frozen=True, slots=True)
class Photo:
    id: str
    """A UUID."""
    sha256: str
    """Of the bytes as downloaded."""
    fingerprint: Fingerprint
    width: int
    height: int
    listing: Listing
    query: str
    found_at: datetime
    sightings: tuple[Sighting, ...]
    """At most one for each face, including those under the threshold."""
    standing: Standing = Standing.UNCHECKED
    reason: str = ""
    """Why it does not count, in our own words."""
    all_recognised: bool = False
    """Rekognition gave a name to every face that it found. False if that is not known."""

    @property
    def counts(self) -> bool:
        return self.standing in COUNTING

    def verified(self, threshold: float = LOWEST_THRESHOLD) -> dict[str, Sighting]:
        """The best sighting of each person whom this photo proves, by id. Any two of them make an edge."""
        if not self.counts:
            return {}
        floor = max(threshold, LOWEST_THRESHOLD)
        ascending = sorted(self.sightings, key=lambda sighting: sighting.confidence)
        return {sighting.person.id: sighting for sighting in ascending if sighting.confidence >= floor}


@dataclass(frozen=True, slots=True)
class Proof:
    """One photo that shows both people of an edge."""

    photo: Photo
    faces: tuple[Sighting, Sighting]

    @property
    def confidence(self) -> float:
        return min(self.faces[0].confidence, self.faces[1].confidence)
