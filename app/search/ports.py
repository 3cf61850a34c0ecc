"""What the search needs from the outside: the services, and the store.

A call to a service makes one attempt and raises ServiceError. The wallet charges and retries it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from app.budget import Wallet
from app.common.rate_limits import RateLimiter
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting, Standing
from app.evidence.queries import Query
from app.leads.odds import LeadKind, Odds
from app.leads.ports import Catalogue, Directory, LeadStore
from app.planner import ModelPlanner


@dataclass(frozen=True)
class Results:
    listings: Sequence[Listing]
    """Best first. Every title is read, but only five pictures for each paid query are recognised."""
    usd: float
    """What the source billed."""


class ImageSource(Protocol):
    name: str
    states_licences: bool
    """Whether its listings ever do. If not, a search for free photos does not ask it."""
    usd: float
    """The most that one query costs. Zero makes it a free call."""
    keep_seconds: float
    """How long its terms let a result list outlive the search that asked for it."""

    async def search(self, query: Query) -> Results: ...


@dataclass(frozen=True)
class Recognition:
    sightings: tuple[Sighting, ...]
    other_faces: tuple[Box, ...] = ()
    """Unrecognised faces. They help the screen and are never stored."""


class Recogniser(Protocol):
    name: str
    usd: float

    @property
    def rate_limiter(self) -> RateLimiter | None: ...

    async def recognise(self, jpeg: bytes) -> Recognition:
        """A picture that it refuses is a ServiceError with the code `bad_image`."""


@dataclass(frozen=True)
class Picture:
    """A download, prepared for recognition."""

    jpeg: bytes
    sha256: str
    fingerprint: Fingerprint
    width: int
    height: int
    composite: str | None = None
    """Why the free screen takes it for several pictures pasted together."""
    taken_on: str | None = None
    """As its file states it."""
    source_type: str = ""

    def describing(self, listing: Listing) -> Listing:
        """The listing, with what the file says of itself. A date that the source states comes first."""
        listing = replace(listing, source_type=self.source_type)
        if listing.taken_on or not self.taken_on:
            return listing
        return replace(listing, taken_on=self.taken_on, taken_on_source="file")


class Pictures(Protocol):
    async def fetch(self, listing: Listing, on_start: Callable[[], object] | None = None) -> Picture:
        """Download, prepare and screen, in one attempt. `on_start` is called when the host is first asked.

        Raises PhotoSkipped, or ServiceError if no picture at all can be downloaded as things are set up.
        """

    async def screen_faces(self, picture: Picture, faces: Sequence[Box]) -> str | None:
        """Why, now that the faces are known, it looks pasted together."""

    async def keep(self, photo_id: str, picture: Picture) -> None: ...

    async def load(self, photo: Photo) -> bytes:
        """Its JPEG, fetched again if need be. Raises what `fetch` raises.

        A PhotoSkipped that is not temporary has the code `changed` or `gone`.
        """


class SuppliedPictures(Protocol):
    async def fetch(self, address: str, people: Sequence[Person]) -> tuple[Listing, Picture]:
        """The picture at an address, or the one on that page which is likeliest to show these people.

        Raises what `Pictures.fetch` raises.
        """


class SceneChecker(Protocol):
    @property
    def sees(self) -> bool:
        """False once its model has proved to take no pictures."""

    async def check(self, jpegs: Mapping[str, bytes], wallet: Wallet) -> Mapping[str, str | None]:
        """One model call. By photo id: why it is vetoed, in our own words, or None if it passed.

        A photo that got no usable answer is left out. Raises what the wallet raises.
        """


class LocalChecker(Protocol):
    """A model on this machine. It costs nothing, and finds only composites."""

    def preload(self) -> object:
        """Begin to fetch and load it, without waiting."""

    async def check(
        self, jpegs: Mapping[str, bytes], say: Callable[[str], object], seconds: float
    ) -> Mapping[str, str | None]:
        """Answers as `SceneChecker` does, for every photo. `say` hears how its download goes.

        Raises ServiceError if it cannot be fetched, or not within `seconds`.
        """


@dataclass(frozen=True)
class Timings:
    """How many seconds a search waits for each thing that may be slow."""

    slow_download: float = 1.2
    """Before it moves on. The photo still counts when it comes."""
    wikimedia: float = 2.5
    """Before it pays instead. Wikimedia's queue can hold a request for a minute."""
    busy_hosts: float = 20
    """For all sources together, before it takes them for an outage."""
    calls_in_flight: float = 2
    """For the answers that are paid for already, before it checks a chain."""
    stored_file: float = 8
    """For the file of a stored photo that was never read."""
    local_model: float = 180
    """For the local model to be fetched."""


@dataclass(frozen=True)
class Services:
    sources: tuple[ImageSource, ...]
    """In the order that a query tries them."""
    recogniser: Recogniser
    pictures: Pictures
    planner: ModelPlanner
    directory: Directory
    catalogue: Catalogue | None = None
    scene_checker: SceneChecker | None = None
    local_checker: LocalChecker | None = None
    supplied_pictures: SuppliedPictures | None = None
    """Needed only by a search that is given a photo."""
    timings: Timings = Timings()


@dataclass(frozen=True)
class Asked:
    """A query that a source has answered."""

    query: Query
    source: str
    listings: tuple[Listing, ...] | None
    """None once the source's terms have made us drop them."""
    examined: bool
    """Each of its photos was seen, or is gone for good."""


class SearchStore(LeadStore, Protocol):
    """The store as one search sees it.

    It always holds what that search and its ancestors learned, so that a restart or a continuation pays
    nothing twice. With `reuse` it holds what every other search learned too. A photo that the search's owner
    or the operator has rejected comes back as REJECTED either way. `between` and `around` give only photos
    that pass the search's filters.
    """

    def lock(self, key: str) -> AbstractAsyncContextManager[None]:
        """Wait until no other search, in any process, is inside the same key.

        Whoever comes second then finds the first one's answer in the store, and does not pay.
        A holder that dies or freezes loses the key.
        """

    async def own_photos(self) -> Sequence[Photo]:
        """Every photo that this search or an ancestor kept or adopted."""

    async def photo_at(self, image_url: str) -> Photo | None: ...

    async def photo_like(self, sha256: str, fingerprint: Fingerprint) -> Photo | None:
        """The photo with these bytes, or of which this is a repost."""

    async def keep(self, photo: Photo) -> Photo:
        """Store what Rekognition said, even after the job has ended, and return it as stored.

        The id is the earlier one if these bytes were stored before. The people are the stored records,
        merged where an id proves it. A photo of someone forgotten comes back WITHHELD.
        """

    async def adopt(self, photo_id: str, image_url: str) -> None:
        """A stored photo turned up in this search, perhaps at a new address."""

    async def complete(self, photo: Photo, listing: Listing) -> Photo:
        """The stored photo, with any facts that it lacked and that this listing of it states."""

    async def set_query(self, photo: Photo, query: str) -> Photo: ...

    async def set_standing(self, photo_id: str, standing: Standing, reason: str) -> None: ...

    async def between(
        self,
        starts: Collection[str],
        ends: Collection[str],
        hops: int,
        threshold: float,
        avoid: Collection[str],
        most: int = 4,
    ) -> Sequence[Photo]:
        """The photos behind the `most` strongest of the shortest sure chains, and any shorter in doubt.

        Empty without `reuse`.
        """

    async def distances(
        self, names: Collection[str], ends: Collection[str], hops: int, threshold: float
    ) -> Mapping[str, tuple[str, int]]:
        """By folded name, the id of each who is near these ends, and their hops. Empty without `reuse`."""

    async def around(self, person_ids: Collection[str], threshold: float, limit: int) -> Sequence[Photo]:
        """Up to `limit` photos that are edges, breadth first from these people. Empty without `reuse`."""

    async def adopt_photos_of(self, person_ids: Collection[str], threshold: float) -> Sequence[Photo]:
        """The best few of these people with each companion, from now on this job's. Empty without `reuse`."""

    async def deciding(self, pairs: Collection[tuple[str, str]], threshold: float) -> Sequence[Photo]:
        """The photos of these pairs, and of a few companions they have in common. Empty without `reuse`."""

    async def odds(self) -> Odds:
        """How each kind of lead has fared in all searches. Without `reuse`, nothing is known."""

    async def count_try(self, kind: LeadKind, *, hit: bool) -> None: ...

    async def failed_among(self, lead_ids: Collection[str]) -> Collection[str]:
        """Those whose pictures lately proved dead or unusable. Empty without `reuse`."""

    async def note_failed(self, lead_id: str) -> None: ...

    async def records_of(self, person: Person) -> Sequence[Person]:
        """Sighted people who have this person's Wikidata or IMDb id, or their name. Empty without `reuse`."""

    async def asked_about(self, person_ids: Collection[str]) -> Sequence[Asked]:
        """The answered queries that name any of these people."""

    async def answer_to(self, query: Query, source: str) -> Asked | None:
        """If it has listings, they are now held for as long as this search runs, too."""

    async def keep_answer(
        self, query: Query, source: str, listings: Sequence[Listing], keep_seconds: float
    ) -> None:
        """The listings last until this search ends, and `keep_seconds` longer."""

    async def mark_examined(self, query: Query, source: str) -> None: ...

    async def in_cooldown(self, source: str) -> bool:
        """Whether this source lately refused any search, with or without `reuse`."""
