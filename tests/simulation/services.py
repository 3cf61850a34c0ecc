"""The outside services, answered in memory from a simulated web, with a bill. No pixels are involved."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from app.budget import Call, Wallet
from app.errors import PhotoSkipped, ServiceError
from app.evidence.fingerprint import SIDE, Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting
from app.evidence.queries import Query
from app.leads.mentions import Lead
from app.leads.ports import BATCH, Article, Files
from app.planner import ModelPlanner
from app.search.ports import Picture, Recognition, Results, Services
from tests.simulation.titles import LOOK_LIKE_PEOPLE
from tests.simulation.web import Shot, Web

USD = {"query": 0.002, "recognition": 0.001, "scene": 0.0005}
SECONDS = {"query": 0.8, "quick": 0.3, "dead": 0.3, "slow": 8, "recognition": 0.5, "scene": 1.2, "free": 0.5}
_FACE = Box(0.1, 0.1, 0.2, 0.2)


@dataclass
class Outside:
    """What all the services share."""

    web: Web
    delay: float = 0
    """Scales every service's time."""
    page_size: int = 100
    bill: Counter[str] = field(default_factory=Counter)
    queries: list[str] = field(default_factory=list)
    down: dict[str, ServiceError] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """By Wikidata id."""
    shots: dict[str, Shot] = field(default_factory=dict)
    """By address."""

    async def serve(self, service: str, call: str) -> None:
        if error := self.down.get(service):
            raise error
        self.bill[call] += 1
        await asyncio.sleep(SECONDS[call] * self.delay)

    def person(self, name: str) -> Person:
        wikidata_id = f"Q{int(hashlib.sha256(name.encode()).hexdigest()[:10], 16)}"
        self.names[wikidata_id] = name
        return Person(name, wikidata_id, sitelinks=self.web.sitelinks(name))

    def listing(self, source: str, shot: Shot) -> Listing:
        url = f"https://{source}.example/{id(shot)}"
        self.shots[url] = shot
        dated: dict[str, Any] = {"taken_on": shot.listed_date, "taken_on_source": shot.listed_date and source}
        return Listing(source, url, title=shot.title, licence=shot.licence, **dated)

    def services(self, sources: Sequence[str] = ("paid",)) -> Services:
        """A source named `commons` is the catalogue. The others are paid."""
        catalogue = Catalogue(self)
        return Services(
            sources=tuple(Source(self, name) for name in sources if name != catalogue.name),
            recogniser=Recogniser(self),
            pictures=Pictures(self),
            planner=ModelPlanner(None),
            directory=Directory(self),
            catalogue=catalogue if catalogue.name in sources else None,
            scene_checker=SceneChecker(self),
        )


@dataclass
class Source:
    outside: Outside
    name: str
    usd: float = USD["query"]
    keep_seconds: float = 0
    states_licences: bool = True

    async def search(self, query: Query) -> Results:
        await self.outside.serve(self.name, "query")
        self.outside.queries.append(query.text)
        shots = self.outside.web.results(
            [person.name for person in query.people], query.suffix, self.outside.page_size
        )
        return Results([self.outside.listing(self.name, shot) for shot in shots], self.usd)


@dataclass
class Catalogue:
    outside: Outside
    name: str = "commons"

    async def mentioning(self, names: Sequence[str], offset: int = 0) -> Files:
        def mentions(shot: Shot) -> bool:
            return all(name in " ".join((shot.title, *shot.notes)) for name in names)

        return await self._page(names, mentions, offset)

    async def filed_under(self, some: Sequence[str], others: Sequence[str]) -> Files:
        def is_filed(shot: Shot) -> bool:
            return not any(set(names).isdisjoint(shot.notes) for names in (some, others))

        return await self._page(some, is_filed, 0)

    async def tagged(self, some: Sequence[str], others: Sequence[str] = (), offset: int = 0) -> Files:
        sets = [[self.outside.names[key] for key in ids] for ids in (some, others) if ids]

        def is_tagged(shot: Shot) -> bool:
            return not any(set(names).isdisjoint(shot.tags or ()) for names in sets)

        return await self._page(sets[0], is_tagged, offset)

    async def _page(self, names: Sequence[str], matches: Callable[[Shot], bool], offset: int) -> Files:
        await self.outside.serve(self.name, "free")
        theirs = dict.fromkeys(shot for name in names for shot in self.outside.web.shots_of(name))
        shots = [shot for shot in theirs if shot.tags is not None and matches(shot)]
        page = shots[offset : offset + BATCH]
        listings = (replace(self.outside.listing(self.name, shot), notes=shot.notes) for shot in page)
        leads = tuple(Lead(listing, listing.image_url) for listing in listings)
        return Files(leads, offset + BATCH if len(shots) > offset + BATCH else None)

    async def depicts(self, file_ids: Sequence[str]) -> Mapping[str, tuple[str, ...]]:
        await self.outside.serve(self.name, "free")
        tags = {key: self.outside.shots[key].tags or () for key in file_ids}
        return {key: tuple(self.outside.person(name).id for name in names) for key, names in tags.items()}

    async def notes_on(self, listing: Listing) -> tuple[str, ...]:
        await self.outside.serve(self.name, "free")
        return self.outside.shots[listing.image_url].notes

    async def thumbnails(self, leads: Sequence[Lead]) -> Sequence[Lead]:
        return leads


@dataclass
class Directory:
    outside: Outside
    name: str = "wikidata"

    async def people(self, wikidata_ids: Sequence[str]) -> Mapping[str, Person]:
        await self.outside.serve(self.name, "free")
        names = {key: self.outside.names[key] for key in wikidata_ids}
        return {key: self.outside.person(name) for key, name in names.items() if not name.islower()}

    describe = people

    async def people_titled(self, titles: Sequence[str]) -> Mapping[str, Person]:
        await self.outside.serve(self.name, "free")
        return {title: self.outside.person(title) for title in titles if self.outside.web.shots_of(title)}

    async def articles(self, titles: Sequence[str]) -> Mapping[str, Article]:
        people = await self.people_titled(titles)
        places = set(titles).intersection(LOOK_LIKE_PEOPLE)
        found = {title: Article(self.outside.person(title).id, 80) for title in places}
        return found | {title: Article(person.id, person.sitelinks or 0) for title, person in people.items()}


@dataclass
class Pictures:
    """A picture's bytes are its address."""

    outside: Outside

    async def fetch(self, listing: Listing, on_start: Callable[[], object] | None = None) -> Picture:
        if on_start:
            on_start()
        url = listing.image_url
        shot = self.outside.shots[url]
        host = "quick" if url.startswith("https://commons.") else shot.host
        await self.outside.serve("hosts", host)
        if host == "dead":
            raise PhotoSkipped("http_error", "The host answered 404.")
        cells = hashlib.shake_128(str(id(shot.copy_of or shot)).encode()).digest(SIDE * SIDE)
        sha256 = hashlib.sha256(url.encode()).hexdigest()
        seam = "It has a seam." if shot.kind == "seam" else None
        stated = shot.file_date, shot.source_type
        return Picture(url.encode(), sha256, Fingerprint(640, 400, cells), 640, 400, seam, *stated)

    async def screen_faces(self, picture: Picture, faces: Sequence[Box]) -> str | None:
        return None

    async def keep(self, photo_id: str, picture: Picture) -> None:
        pass

    async def load(self, photo: Photo) -> bytes:
        return photo.listing.image_url.encode()


class Unlimited:
    async def wait(self) -> None:
        pass


@dataclass
class Recogniser:
    outside: Outside
    name: str = "rekognition"
    usd: float = USD["recognition"]
    rate_limiter: Unlimited = field(default_factory=Unlimited)

    async def recognise(self, jpeg: bytes) -> Recognition:
        await self.outside.serve(self.name, "recognition")
        faces = self.outside.shots[jpeg.decode()].faces
        known = [(Person(name, self.outside.person(name).id), score) for name, score in faces if name]
        sightings = tuple(Sighting(person, score, _FACE) for person, score in known)
        return Recognition(sightings, (_FACE,) * (len(faces) - len(known)))


@dataclass
class SceneChecker:
    """Always right, which no model is."""

    outside: Outside
    sees: bool = True

    async def check(self, jpegs: Mapping[str, bytes], wallet: Wallet) -> Mapping[str, str | None]:
        await wallet.pay(
            Call.LLM, "model", USD["scene"] * len(jpegs), lambda: self.outside.serve("model", "scene")
        )
        self.outside.bill["scene"] += len(jpegs) - 1
        kinds = {key: self.outside.shots[jpeg.decode()].kind for key, jpeg in jpegs.items()}
        return {key: None if kind == "scene" else "It is pasted together." for key, kind in kinds.items()}
