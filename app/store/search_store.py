"""The store as one search uses it. `app.search.ports` says what each method promises."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from app.evidence.filters import PhotoFilter, completed
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Listing, Photo, Standing
from app.evidence.queries import Query
from app.evidence.vetoes import with_stated_veto
from app.leads.odds import LeadKind, Odds
from app.leads.ports import Files
from app.search.ports import Asked
from app.store import answers, leads, photos, registry
from app.store.chains import StoredGraph
from app.store.coordination import Leases, LocalLocks, ServiceStates
from app.store.database import Database
from app.store.jobs import Job
from app.store.retention import DAY, Retention
from app.store.visibility import Visibility

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Connection, Visibility, P], T]


@dataclass
class SqlSearchStore:
    _db: Database
    _locks: LocalLocks | Leases
    _retention: Retention
    _job: Job
    _reuse: bool
    _filter: PhotoFilter

    def __post_init__(self) -> None:
        self._visibility: Visibility | None = None
        self._in_doubt: set[tuple[int, int]] = set()
        """The search has been given these edges, so its later walks look for other ways."""

    def lock(self, key: str) -> AbstractAsyncContextManager[None]:
        return self._locks.hold(key)

    async def own_photos(self) -> Sequence[Photo]:
        return await self._read(photos.own)

    async def photo_at(self, image_url: str) -> Photo | None:
        return await self._read(photos.at, image_url)

    async def photo_like(self, sha256: str, fingerprint: Fingerprint) -> Photo | None:
        return await self._read(lambda c, v: photos.visible(c, v, photos.alike(c, v, sha256, fingerprint)))

    async def keep(self, photo: Photo) -> Photo:
        return await self._write(photos.save, photo)

    async def adopt(self, photo_id: str, image_url: str) -> None:
        await self._write(photos.adopt, photo_id, image_url)

    async def complete(self, photo: Photo, listing: Listing) -> Photo:
        if not photo.counts or completed(photo.listing, listing) == photo.listing:
            return photo
        stored = await self._db.write(lambda c: photos.complete(c, photo.id, listing))
        return with_stated_veto(replace(photo, listing=stored))

    async def set_query(self, photo: Photo, query: str) -> Photo:
        await self._db.write(lambda c: photos.set_query(c, photo.id, query))
        return replace(photo, query=query)

    async def set_standing(self, photo_id: str, standing: Standing, reason: str) -> None:
        await self._db.write(lambda c: photos.set_standing(c, photo_id, standing, reason))

    async def between(
        self,
        starts: Collection[str],
        ends: Collection[str],
        hops: int,
        threshold: float,
        avoid: Collection[str],
        most: int = 4,
    ) -> Sequence[Photo]:
        return await self._stored(
            threshold, lambda stored: stored.sure_paths(starts, ends, hops, avoid, most)
        )

    async def distances(
        self, names: Collection[str], ends: Collection[str], hops: int, threshold: float
    ) -> Mapping[str, tuple[str, int]]:
        return await self._reused(lambda c: self._graph(c, threshold).distances(names, ends, hops), {})

    async def around(self, person_ids: Collection[str], threshold: float, limit: int) -> Sequence[Photo]:
        return await self._stored(threshold, lambda stored: stored.around(person_ids, limit))

    async def adopt_photos_of(self, person_ids: Collection[str], threshold: float) -> Sequence[Photo]:
        if found := await self._stored(threshold, lambda stored: stored.with_companions(person_ids)):
            await self._write(photos.add_to_job, [photo.id for photo in found])
        return found

    async def deciding(self, pairs: Collection[tuple[str, str]], threshold: float) -> Sequence[Photo]:
        return await self._stored(threshold, lambda stored: stored.judge(pairs))

    async def _stored(self, threshold: float, load: Callable[[StoredGraph], object]) -> list[Photo]:
        def read(connection: Connection) -> list[Photo]:
            load(stored := self._graph(connection, threshold))
            return list(stored.graph.photos.values())

        return await self._reused(read, [])

    def _graph(self, connection: Connection, threshold: float) -> StoredGraph:
        return StoredGraph(connection, self._job.owner, threshold, self._filter, self._in_doubt)

    async def odds(self) -> Odds:
        return await self._reused(leads.odds, Odds())

    async def count_try(self, kind: LeadKind, *, hit: bool) -> None:
        await self._db.write(lambda c: leads.count_try(c, kind, hit=hit))

    async def failed_among(self, lead_ids: Collection[str]) -> Collection[str]:
        return await self._reused(lambda c: leads.failed(c, lead_ids, self._since(self._retention.leads)), [])

    async def note_failed(self, lead_id: str) -> None:
        await self._db.write(lambda c: leads.note_failed(c, lead_id, self._db.now()))

    async def records_of(self, person: Person) -> Sequence[Person]:
        return await self._reused(lambda c: registry.records_of(c, [person]), [])

    async def asked_about(self, person_ids: Collection[str]) -> Sequence[Asked]:
        return await self._read(answers.about, person_ids, self._db.now())

    async def answer_to(self, query: Query, source: str) -> Asked | None:
        asked = await self._read(answers.find, query, source, self._db.now())
        if asked is None or asked.listings is None:
            return asked
        return await self._write(answers.hold, query, source, self._db.now())

    async def keep_answer(
        self, query: Query, source: str, listings: Sequence[Listing], keep_seconds: float
    ) -> None:
        await self._write(answers.keep, query, source, listings, keep_seconds, self._db.now())

    async def mark_examined(self, query: Query, source: str) -> None:
        await self._write(answers.mark_examined, query, source, self._db.now())

    async def in_cooldown(self, source: str) -> bool:
        return await ServiceStates(self._db).in_cooldown(source)

    async def files(self, keys: Collection[str]) -> Mapping[str, Files]:
        return await self._read(leads.files, keys, self._since(self._retention.leads))

    async def keep_files(self, key: str, files: Files) -> None:
        await self._write(leads.keep_files, key, files, self._db.now())

    async def known_titles(self, titles: Collection[str]) -> Mapping[str, Person | None]:
        return await self._read(leads.known_titles, titles, self._since(self._retention.directory))

    async def known(self, wikidata_ids: Collection[str]) -> Mapping[str, Person | None]:
        return await self._read(leads.known, wikidata_ids, self._since(self._retention.directory))

    async def learn(self, people: Mapping[str, Person]) -> None:
        if people:
            await self._write(leads.learn, people, self._db.now())

    async def learn_non_people(self, ids_or_titles: Collection[str]) -> None:
        if ids_or_titles:
            await self._write(leads.learn_non_people, ids_or_titles, self._db.now())

    def _since(self, days: float) -> float:
        return self._db.now() - days * DAY

    async def _reused(self, read: Callable[[Connection], T], otherwise: T) -> T:
        return await self._db.read(read) if self._reuse else otherwise

    async def _read(self, work: Work[P, T], *args: P.args, **named: P.kwargs) -> T:
        return await self._db.read(lambda c: work(c, self._with_lineage(c), *args, **named))

    async def _write(self, work: Work[P, T], *args: P.args, **named: P.kwargs) -> T:
        return await self._db.write(lambda c: work(c, self._with_lineage(c), *args, **named))

    def _with_lineage(self, connection: Connection) -> Visibility:
        if self._visibility is None:
            self._visibility = Visibility.of(connection, self._job.id, self._job.owner, reuse=self._reuse)
        return self._visibility
