"""The stored evidence, as people browse and correct it outside a search."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from sqlalchemy import Connection, delete, func, select

from app.errors import BadInput, NotFound
from app.evidence.graph import Chain, Edge, Graph
from app.evidence.identity import Identities, may_be_same
from app.evidence.people import Person, fold
from app.evidence.photos import Photo, Standing
from app.evidence.verdicts import doubts_now, judge, photo_ids
from app.evidence.views import ChainView
from app.leads.odds import Odds
from app.search.request import SearchRequest
from app.store import leads, photos, registry, tables
from app.store.chains import StoredGraph
from app.store.database import Database
from app.store.forgetting import forgotten_people
from app.store.jobs import Job
from app.store.pairs import Walk
from app.store.redaction import Names
from app.store.sql import Upsert, among
from app.store.tables import rejections
from app.store.visibility import Visibility

_REJECT = Upsert(rejections)
_PKS = select(tables.photos.c.pk).where(among(tables.photos.c.id, "ids"))


class Evidence:
    """Where a method takes an `owner`, None means everyone: the operator's view, or the operator's word."""

    def __init__(self, db: Database) -> None:
        self._db = db

    async def photo(self, photo_id: str, owner: str | None = None) -> Photo | None:
        return (await self.photos([photo_id], owner)).get(photo_id)

    async def photos(self, photo_ids: Collection[str], owner: str | None = None) -> dict[str, Photo]:
        return await self._db.read(lambda c: _with_ids(c, photo_ids, owner))

    async def judge(
        self, chains: Sequence[ChainView], owner: str, named: Sequence[Person], *, were_sure: bool
    ) -> list[ChainView]:
        """How a search's chains stand now. `named` are the people whom it was asked about."""

        def judged(connection: Connection) -> list[ChainView]:
            shown = _with_ids(connection, photo_ids(chains), owner)
            beside = Walk(connection, owner).have_companions
            return [judge(c, shown, doubts_now(c, shown, named, beside) if were_sure else {}) for c in chains]

        return await self._db.read(judged) if chains else []

    async def odds(self) -> Odds:
        return await self._db.read(leads.odds)

    async def rejected(self, photo_ids: Collection[str], owner: str | None = None) -> set[str]:
        """Those that this owner or the operator has rejected."""
        return await self._db.read(lambda c: photos.rejected_among(c, photo_ids, owner))

    async def person(self, person_id: str) -> Person | None:
        """By any id that they have had."""
        record = (await self._db.read(lambda c: registry.by_id(c, [person_id]))).get(person_id)
        return record.person if record and not record.forgotten else None

    async def people_named(self, name: str) -> list[Person]:
        """Sighted people with this whole name or alias, the most photographed first."""
        records = await self._db.read(lambda c: registry.named(c, [fold(name)]))
        return [r.person for r in sorted(records, key=lambda r: (-r.photo_count, r.pk)) if r.photo_count]

    async def forgotten(self, persons: Sequence[Person]) -> list[Person]:
        """Those of these people who have been forgotten."""
        held = await self._db.read(lambda c: registry.look_up(c, persons))
        return [person for person in persons if registry.is_forgotten(person, held)]

    async def forgotten_names(self) -> Names:
        return await self._db.read(Names.forgotten)

    async def already_forgotten(self, name_or_id: str) -> Person | None:
        """Enough of them to forget them again."""
        everyone = await self._db.read(forgotten_people)
        found = next(
            (each for each in everyone if each.ids & {name_or_id, registry.name_id(name_or_id)}), None
        )
        if found and (fold(name_or_id) in Names(found.ids).folded or not found.person.name):
            return replace(found.person, name=name_or_id)
        return found.person if found else None

    async def withheld_photo_ids(self) -> list[str]:
        return await self._db.read(photos.withheld_ids)

    async def refuse_forgotten(self, persons: Sequence[Person]) -> None:
        if forgotten := await self.forgotten(persons):
            raise BadInput("person_forgotten", f"{forgotten[0].name} cannot be searched for on this server.")

    async def records_of(self, persons: Sequence[Person]) -> list[Person]:
        """The sighted people who may be any of these."""
        return await self._db.read(lambda connection: registry.records_of(connection, persons))

    async def of_job(self, job: Job, showing: Collection[str] | None, *, reuse: bool) -> list[Photo]:
        """Its own photos as its owner sees them: all, or those that show anyone with one of these ids."""

        def load(connection: Connection) -> list[Photo]:
            pks = None if showing is None else [r.pk for r in registry.by_id(connection, showing).values()]
            return photos.own(connection, Visibility.of(connection, job.id, job.owner, reuse=reuse), pks)

        return await self._db.read(load)

    async def neighbourhood(self, ids: Sequence[str], owner: str | None = None, *, limit: int) -> Graph:
        """Up to `limit` photos that are edges, breadth first from these people, and any of two of them."""

        def load(connection: Connection) -> Graph:
            stored = StoredGraph(connection, owner)
            graph = stored.around(ids, limit)
            pairs = ((one, two) for one in graph.people for two in graph.neighbours(one) if one < two)
            return stored.judge(pair for pair in (*pairs, *combinations(ids, 2)) if not graph.is_sure(*pair))

        return await self._db.read(load)

    async def together(self, a_id: str, b_id: str, owner: str | None) -> Edge | None:
        """On the best few photos of these two people."""
        graph = await self._db.read(lambda c: StoredGraph(c, owner).judge([(a_id, b_id)]))
        return graph.edge(a_id, b_id)

    async def chains(
        self, a: Person, b: Person, request: SearchRequest, owner: str, most: int
    ) -> list[Chain]:
        """The strongest of the shortest sure chains between two of the request's stops, within its rules."""
        shunned = (*request.avoided, *(stop for stop in request.stops if stop not in (a, b)))

        def find(connection: Connection) -> list[Chain]:
            identities, records = Identities((a, b)), registry.records_of(connection, (a, b, *shunned))
            identities.meet(records)
            starts, ends = identities.ids_of(a), identities.ids_of(b)
            avoid = {r.id for r in records if any(may_be_same(each, r) for each in shunned)} - starts - ends
            stored = StoredGraph(connection, owner, request.threshold, request.options.photo_filter)
            paths = stored.sure_paths(starts, ends, request.hop_limit - len(request.via), avoid, most)
            return [stored.graph.chain(path if path[0] in starts else path[::-1]) for path in paths]

        return await self._db.read(find)

    async def reject(self, photo_id: str, owner: str | None) -> None:
        """Take a photo and its reposts out of the evidence. Raises NotFound."""

        def reject(connection: Connection) -> None:
            original = _original(connection, photo_id)
            if owner is None:
                photos.set_rejected(connection, original, rejected=True)
            else:
                _REJECT.one(connection, owner=owner, photo=original, rejected_at=self._db.now())

        await self._db.write(reject)

    async def restore(self, photo_id: str, owner: str | None) -> None:
        """Undo an owner's rejection. For everyone, undo the operator's and dismiss every owner's."""

        def restore(connection: Connection) -> None:
            original = _original(connection, photo_id)
            undo = delete(rejections).where(rejections.c.photo == original)
            if owner is None:
                photos.set_rejected(connection, original, rejected=False)
            connection.execute(undo if owner is None else undo.where(rejections.c.owner == owner))

        await self._db.write(restore)

    async def rejected_of(self, person_ids: Collection[str], owner: str | None) -> list[Photo]:
        """The photos of these people that this owner has rejected, or with None that the operator has."""
        sightings, stored = tables.sightings.c, tables.photos.c
        theirs = select(rejections.c.photo).where(rejections.c.owner == owner)

        def rejected(connection: Connection) -> list[Photo]:
            pks = [record.pk for record in registry.by_id(connection, person_ids).values()]
            query = select(stored.pk).where(
                stored.pk.in_(select(sightings.photo).where(sightings.person.in_(pks))),
                stored.rejected if owner is None else stored.pk.in_(theirs),
                stored.standing != Standing.WITHHELD,
            )
            return list(photos.load(connection, connection.scalars(query).all(), owner))

        return await self._db.read(rejected)

    async def pending_rejections(self, limit: int = 100) -> list[tuple[Photo, int]]:
        """Photos that the operator has not ruled on, with how many have rejected each, the most first."""
        query = (
            select(rejections.c.photo, func.count())
            .join_from(rejections, tables.photos)
            .where(~tables.photos.c.rejected)
            .group_by(rejections.c.photo)
            .order_by(func.count().desc(), rejections.c.photo)
            .limit(limit)
        )

        def pending(connection: Connection) -> list[tuple[Photo, int]]:
            counts = dict(connection.execute(query).all())
            return list(zip(photos.load(connection, list(counts), None), counts.values(), strict=True))

        return await self._db.read(pending)


def _with_ids(connection: Connection, ids: Collection[str], owner: str | None) -> dict[str, Photo]:
    pks = connection.scalars(_PKS, {"ids": ids}).all()
    return {photo.id: photo for photo in photos.load(connection, pks, owner)}


def _original(connection: Connection, photo_id: str) -> int:
    registry.lock_evidence(connection)
    match = photos.with_id(connection, photo_id)
    if match is None or match.standing == Standing.WITHHELD:
        raise NotFound("There is no such photo.")
    return int(match.original)
