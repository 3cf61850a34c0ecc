"""The store as one search uses it. `app.search.ports` says what each method promises."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from sqlalchemy import Connection

from app.evidence.filters import PhotoFilter, completed
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Listing, Photo, Standing
from app.evidence.queries import Query
from app.evidence.vetoes import with_stated_veto
from app.leads.ports import Files
from app.search.ports import Asked
from app.store import answers, leads, people, photos
from app.store.chains import StoredGraph
from app.store.coordination import Leases, LocalLocks
from app.store.database import Database
from app.store.retention import DAY, Retention
from app.store.service_states import ServiceStates
from app.store.visibility import Visibility


class SqlSearchStore:
    def __init__(
        self,
        db: Database,
        locks: LocalLocks | Leases,
        retention: Retention,
        *,
        job_id: str,
        owner: str,
        parent_id: str | None,
        reuse: bool,
        photo_filter: PhotoFilter,
    ) -> None:
        self._db = db
        self._locks = locks
        self._retention = retention
        self._visibility = Visibility(job_id, owner, reuse, lineage=(job_id,))
        self._filter = photo_filter
        self._lineage_known = parent_id is None

    def lock(self, key: str) -> AbstractAsyncContextManager[None]:
        return self._locks.hold(key)

    async def own_photos(self) -> Sequence[Photo]:
        return await self._db.read(lambda c: photos.own(c, self._with_lineage(c)))

    async def photo_at(self, image_url: str) -> Photo | None:
        return await self._db.read(lambda c: photos.at(c, self._with_lineage(c), image_url))

    async def photo_like(self, sha256: str, fingerprint: Fingerprint) -> Photo | None:
        return await self._db.read(
            lambda c: photos.visible(
                c, self._with_lineage(c), photos.alike(c, self._visibility, sha256, fingerprint)
            )
        )

    async def keep(self, photo: Photo) -> Photo:
        return await self._db.write(lambda c: photos.save(c, self._with_lineage(c), photo))

    async def adopt(self, photo_id: str, image_url: str) -> None:
        await self._db.write(lambda c: photos.adopt(c, self._visibility, photo_id, image_url))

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
        *,
        hops: int,
        threshold: float,
        avoid: Collection[str],
    ) -> Sequence[Photo]:
        sought = list(starts), list(ends), hops, list(avoid)
        return await self._stored(threshold, lambda stored: stored.sure_paths(*sought))

    async def around(self, person_ids: Collection[str], *, threshold: float, limit: int) -> Sequence[Photo]:
        ids = list(person_ids)
        return await self._stored(threshold, lambda stored: stored.around(ids, limit))

    async def deciding(self, pairs: Collection[tuple[str, str]], *, threshold: float) -> Sequence[Photo]:
        wanted = list(pairs)
        return await self._stored(threshold, lambda stored: stored.judge(wanted))

    async def _stored(self, threshold: float, load: Callable[[StoredGraph], object]) -> list[Photo]:
        def read(connection: Connection) -> list[Photo]:
            load(stored := StoredGraph(connection, self._visibility.owner, threshold, self._filter))
            return list(stored.graph.photos.values())

        return await self._db.read(read) if self._visibility.reuse else []

    async def records_of(self, person: Person) -> Sequence[Person]:
        def find(connection: Connection) -> list[Person]:
            by_id = people.by_id(connection, people.ids_of(person)).values()
            found = {record.pk: record for record in (*by_id, *people.named(connection, person.names))}
            sighted = [record.person for record in found.values() if record.photo_count]
            if self._visibility.reuse or not sighted:
                return sighted
            own = photos.own(connection, self._with_lineage(connection))
            own_ids = {sighting.person.id for photo in own for sighting in photo.sightings}
            return [record for record in sighted if record.id in own_ids]

        return await self._db.read(find)

    async def learn(self, people: Mapping[str, Person]) -> None:
        if facts := dict(people):
            await self._db.write(lambda c: leads.learn(c, self._visibility, facts, self._db.now()))

    async def asked_about(self, person_ids: Collection[str]) -> Sequence[Asked]:
        ids = list(person_ids)
        return await self._db.read(lambda c: answers.about(c, self._with_lineage(c), ids, self._db.now()))

    async def answer_to(self, query: Query, source: str) -> Asked | None:
        now = self._db.now
        asked = await self._db.read(lambda c: answers.find(c, self._with_lineage(c), query, source, now()))
        if asked is None or asked.listings is None:
            return asked
        return await self._db.write(lambda c: answers.hold(c, self._visibility, query, source, now()))

    async def keep_answer(
        self, query: Query, source: str, listings: Sequence[Listing], keep_seconds: float
    ) -> None:
        await self._db.write(
            lambda c: answers.keep(c, self._visibility, query, source, listings, keep_seconds, self._db.now())
        )

    async def mark_examined(self, query: Query, source: str) -> None:
        await self._db.write(
            lambda c: answers.mark_examined(c, self._with_lineage(c), query, source, self._db.now())
        )

    async def in_cooldown(self, source: str) -> bool:
        return await ServiceStates(self._db).in_cooldown(source)

    async def files(self, keys: Collection[str]) -> Mapping[str, Files]:
        wanted, since = list(keys), self._db.now() - self._retention.leads * DAY
        return await self._db.read(lambda c: leads.files(c, self._with_lineage(c), wanted, since))

    async def keep_files(self, key: str, files: Files) -> None:
        await self._db.write(lambda c: leads.keep_files(c, self._visibility, key, files, self._db.now()))

    async def known_titles(self, titles: Collection[str]) -> Mapping[str, Person | None]:
        wanted, since = list(titles), self._db.now() - self._retention.directory * DAY
        return await self._db.read(lambda c: leads.known_titles(c, self._with_lineage(c), wanted, since))

    async def known(self, wikidata_ids: Collection[str]) -> Mapping[str, Person | None]:
        ids, since = list(wikidata_ids), self._db.now() - self._retention.directory * DAY
        return await self._db.read(lambda c: leads.known(c, self._with_lineage(c), ids, since))

    async def learn_non_people(self, ids_or_titles: Collection[str]) -> None:
        if ids := list(ids_or_titles):
            await self._db.write(lambda c: leads.learn_non_people(c, self._visibility, ids, self._db.now()))

    def _with_lineage(self, connection: Connection) -> Visibility:
        if not self._lineage_known:
            self._visibility = self._visibility.with_ancestors(connection)
            self._lineage_known = True
        return self._visibility
