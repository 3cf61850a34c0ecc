"""Photos: finding them by id, address, bytes or look, and saving what Rekognition and later checks said."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, union, update

from app.evidence.filters import completed, is_free
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import COUNTING, Box, Listing, Photo, Sighting, Standing
from app.evidence.vetoes import with_stated_veto
from app.store import pairs, registry, tables
from app.store.redaction import Names
from app.store.sql import AnyRow, Upsert, among, indexable, storable, to_json
from app.store.tables import addresses, bands, face_marks, job_photos, photos, rejections, sightings
from app.store.visibility import Visibility

REJECTED_REASON = "It was reported as wrong."
WITHHELD_REASON = "It shows someone who was removed from this server."

# Plain pictures crowd into a few bands. Missing a repost among them costs one recognition.
_MAX_IN_BAND = 64

ORIGINAL = func.coalesce(photos.c.original, photos.c.pk)
_REJECTED = (
    photos.c.rejected
    | exists().where(rejections.c.owner == bindparam("owner"), rejections.c.photo == ORIGINAL)
).label("is_rejected")
_PHOTOS = select(photos, _REJECTED).where(among(photos.c.pk, "pks"))
_REJECTED_AMONG = select(photos.c.id).where(
    among(photos.c.id, "ids"), _REJECTED, photos.c.standing != Standing.WITHHELD.value
)
_SIGHTINGS = (
    select(sightings, tables.people)
    .join_from(sightings, tables.people)
    .where(among(sightings.c.photo, "pks"))
    .order_by(sightings.c.photo, sightings.c.face)
)
_MATCH = select(
    photos.c.pk,
    photos.c.id,
    ORIGINAL.label("original"),
    photos.c.sha256,
    photos.c.fingerprint,
    photos.c.standing,
    _REJECTED,
)
_WITH_ID = _MATCH.where(photos.c.id == bindparam("id"))
_AT = _MATCH.join_from(photos, addresses).where(addresses.c.digest == bindparam("digest"))
_in_bands = [
    select(bands.c.photo)
    .where(bands.c.band == bindparam(f"band{position}"))
    .order_by(bands.c.photo.desc())
    .limit(_MAX_IN_BAND)
    .subquery()
    for position in range(4)
]
_LIKE = _MATCH.where(
    photos.c.pk.in_(
        union(
            select(photos.c.pk).where(photos.c.sha256 == bindparam("sha256")).correlate(None),
            *(select(band.c.photo) for band in _in_bands),
        )
    )
).order_by(photos.c.pk)
_OWN = (
    select(photos.c.pk, ORIGINAL)
    .join_from(job_photos, photos)
    .where(among(job_photos.c.job_id, "lineage"))
    .order_by(photos.c.pk)
)
_OWN_COPY = _OWN.where(among(ORIGINAL, "originals"))

_INSERT_PHOTO = insert(photos).returning(photos.c.pk)
_INSERT_SIGHTINGS = insert(sightings)
_INSERT_BANDS = insert(bands)
_SET_ADDRESS = Upsert(addresses, "photo")
_ADD_TO_JOB = Upsert(job_photos)
_COUNT_PHOTO = (
    update(tables.people)
    .where(among(tables.people.c.pk, "pks"))
    .values(photo_count=tables.people.c.photo_count + 1)
)
_RECOUNT = _COUNT_PHOTO.values(
    photo_count=select(func.count()).where(sightings.c.person == tables.people.c.pk).scalar_subquery()
)
_PEOPLE_IN = select(sightings.c.person).where(among(sightings.c.photo, "pks")).distinct()
_SHOWING = select(ORIGINAL).join_from(photos, sightings).where(among(sightings.c.person, "pks"))
_IDS_OF = select(tables.person_ids.c.id).where(among(tables.person_ids.c.person, "pks"))
_MARKS = select(photos.c.id, ORIGINAL.label("original"), face_marks.c.marks).join_from(face_marks, photos)
_COPIES = among(photos.c.pk, "originals") | among(photos.c.original, "originals")
_UPDATE_COPIES = update(photos).where(_COPIES)
_STANDING = select(photos.c.standing, photos.c.reason, photos.c.rejected).where(
    photos.c.pk == bindparam("pk")
)
_LISTING = select(photos.c.listing, photos.c.standing).where(photos.c.id == bindparam("id"))
_NO_LISTING = Listing(source="", image_url="")

Match = AnyRow
"""Enough of a photo to tell whether it is the one sought, and whether a search may see it."""


def address_digest(image_url: str) -> str:
    return hashlib.blake2b(image_url.encode(), digest_size=16).hexdigest()


@lru_cache(maxsize=1024)  # a new picture is looked for, and then kept
def band_keys(fingerprint: Fingerprint) -> tuple[int, ...]:
    return tuple(position << 32 | band for position, band in enumerate(fingerprint.bands()))


def load(connection: Connection, pks: Sequence[int], owner: str | None) -> list[Photo]:
    """In the order given, as this owner sees them."""
    if not pks:
        return []
    faces = _sightings_in(connection, pks)
    rows = {row.pk: row for row in connection.execute(_PHOTOS, {"pks": pks, "owner": owner}).all()}
    return [_photo(rows[pk], faces.get(pk, ())) for pk in dict.fromkeys(pks)]


def _sightings_in(connection: Connection, pks: Sequence[int]) -> dict[int, list[Sighting]]:
    persons: dict[int, Person] = {}
    faces = defaultdict(list)
    for row in connection.execute(_SIGHTINGS, {"pks": pks}).all():
        if row.person not in persons:
            persons[row.person] = registry.record_of(row).person
        box = Box(row.box_left, row.box_top, row.box_width, row.box_height)
        faces[row.photo].append(Sighting(persons[row.person], row.confidence, box))
    return faces


def with_id(connection: Connection, photo_id: str) -> Match | None:
    return connection.execute(_WITH_ID, {"id": photo_id, "owner": None}).first()


def rejected_among(connection: Connection, photo_ids: Collection[str], owner: str | None) -> set[str]:
    return set(connection.scalars(_REJECTED_AMONG, {"ids": photo_ids, "owner": owner}))


def at(connection: Connection, visibility: Visibility, image_url: str) -> Photo | None:
    values = {"digest": address_digest(image_url), "owner": visibility.owner}
    return visible(connection, visibility, connection.execute(_AT, values).all())


def alike(
    connection: Connection, visibility: Visibility, sha256: str, fingerprint: Fingerprint
) -> list[Match]:
    """The photo with these bytes first, then those with this picture, oldest first."""
    values = {f"band{position}": key for position, key in enumerate(band_keys(fingerprint))}
    rows = connection.execute(_LIKE, values | {"sha256": sha256, "owner": visibility.owner}).all()
    matches = [
        row
        for row in rows
        if row.sha256 == sha256 or fingerprint.matches(Fingerprint.from_bytes(row.fingerprint))
    ]
    return sorted(matches, key=lambda row: row.sha256 != sha256)


def visible(connection: Connection, visibility: Visibility, matches: Sequence[Match]) -> Photo | None:
    """The first of these that the search may see. It never sees both a photo and a repost of it."""
    if not matches:
        return None
    own = (
        {} if visibility.reuse else _own_copies(connection, visibility, [match.original for match in matches])
    )
    for match in matches:
        if (
            visibility.reuse
            or match.original in own
            or match.is_rejected
            or match.standing == Standing.WITHHELD
        ):
            return load(connection, [own.get(match.original, match.original)], visibility.owner)[0]
    return None


def own(
    connection: Connection, visibility: Visibility, showing: Collection[int] | None = None
) -> list[Photo]:
    """All of the job's photos, or those that show any of these people."""
    query = _OWN if showing is None else _OWN.where(ORIGINAL.in_(_SHOWING.correlate(None)))
    copies: dict[int, int] = {}
    for pk, original in connection.execute(query, visibility.values(pks=showing)):
        copies.setdefault(original, pk)
    return load(connection, list(copies if visibility.reuse else copies.values()), visibility.owner)


def _own_copies(connection: Connection, visibility: Visibility, originals: Collection[int]) -> dict[int, int]:
    rows = connection.execute(_OWN_COPY, visibility.values(originals=originals)).all()
    return {original: pk for pk, original in reversed(rows)}


def _photo(row: AnyRow, faces: Sequence[Sighting]) -> Photo:
    standing, reason = Standing(row.standing), row.reason
    if standing is Standing.WITHHELD:
        faces = ()
    elif row.is_rejected:
        standing, reason = Standing.REJECTED, REJECTED_REASON
    photo = Photo(
        id=row.id,
        sha256=row.sha256,
        fingerprint=Fingerprint.from_bytes(row.fingerprint),
        width=row.width,
        height=row.height,
        listing=Listing(**json.loads(row.listing)),
        query=row.query,
        found_at=datetime.fromtimestamp(row.found_at, UTC),
        sightings=tuple(faces),
        standing=standing,
        reason=reason,
        all_recognised=row.all_recognised,
    )
    return with_stated_veto(photo)


def save(connection: Connection, visibility: Visibility, photo: Photo) -> Photo:
    registry.lock_evidence(connection)
    photo = Names.forgotten(connection).redact_photo(photo)
    persons = [sighting.person for sighting in photo.sightings]
    held = registry.look_up(connection, persons)
    withheld = any(registry.is_forgotten(person, held) for person in persons)
    if withheld:
        # Their ids are worth keeping: the next photo may give only one of them.
        known = [p for p in persons if any(held[id_].forgotten for id_ in registry.ids_of(p) if id_ in held)]
        withhold_forgotten(connection, registry.register(connection, known, held))
    records = [] if withheld else registry.register(connection, persons, held)
    matches = alike(connection, visibility, photo.sha256, photo.fingerprint)
    earlier = next((m for m in matches if _is_copy(connection, m, photo, records)), None)

    if earlier and earlier.sha256 == photo.sha256:
        pk = earlier.pk
    else:
        pk = _insert_photo(connection, photo, records, earlier.original if earlier else None)
    original = earlier.original if earlier else pk
    if withheld:
        withhold(connection, [original])
    elif earlier and not photo.counts:
        _judge(connection, original, photo.standing, photo.reason)

    if earlier and (seen_before := visible(connection, visibility, [earlier])):
        adopt(connection, visibility, seen_before.id, photo.listing.image_url)
        return seen_before
    _attach(connection, visibility, pk, photo.listing.image_url)
    if withheld:
        return load(connection, [pk], visibility.owner)[0]
    return replace(
        photo,
        id=earlier.id if earlier and earlier.pk == pk else photo.id,
        listing=_storable_listing(photo.listing),
        query=storable(photo.query),
        sightings=tuple(
            replace(sighting, person=record.person)
            for sighting, record in zip(photo.sightings, records, strict=True)
        ),
    )


def _storable_listing(listing: Listing) -> Listing:
    fields: dict[str, Any] = {k: storable(v) if isinstance(v, str) else v for k, v in vars(listing).items()}
    return replace(Listing(**fields), notes=tuple(map(storable, listing.notes)))


def _listing_columns(listing: Listing) -> dict[str, object]:
    return {
        "listing": to_json(vars(listing)),
        "free": is_free(listing.licence),
        "taken_year": listing.taken_year,
    }


def complete(connection: Connection, photo_id: str, other: Listing) -> Listing:
    """Add what another listing of the photo states, and return the listing as it is now stored."""
    registry.lock_evidence(connection)
    row = connection.execute(_LISTING, {"id": photo_id}).one()
    listing = Listing(**json.loads(row.listing))
    if row.standing != Standing.WITHHELD:
        other = Listing(**Names.forgotten(connection).redact_value(vars(other)))
        listing = completed(listing, _storable_listing(other))
        connection.execute(update(photos).where(photos.c.id == photo_id).values(_listing_columns(listing)))
    return listing


def adopt(connection: Connection, visibility: Visibility, photo_id: str, image_url: str) -> None:
    if match := with_id(connection, photo_id):
        _attach(connection, visibility, match.pk, image_url)


def set_query(connection: Connection, photo_id: str, query: str) -> None:
    this = (photos.c.id == photo_id) & (photos.c.standing != Standing.WITHHELD.value)
    connection.execute(update(photos).where(this).values(query=query))


def set_standing(connection: Connection, photo_id: str, standing: Standing, reason: str) -> None:
    registry.lock_evidence(connection)
    if match := with_id(connection, photo_id):
        _judge(connection, match.original, standing, reason)


def set_rejected(connection: Connection, original: int, *, rejected: bool) -> None:
    with pairs.reindexing(connection, [original]):
        connection.execute(_UPDATE_COPIES, {"originals": [original], "rejected": rejected})


def showing(connection: Connection, person_pks: Collection[int]) -> set[int]:
    """The originals of the photos in which these people were sighted."""
    ids = connection.scalars(_IDS_OF, {"pks": person_pks}).all()
    unnamed = {
        row.original
        for row in connection.execute(_MARKS)
        if any(_mark(row.id, person_id) in row.marks for person_id in ids)
    }
    return {*connection.scalars(_SHOWING, {"pks": person_pks}), *unnamed}


def _mark(photo_id: str, person_id: str) -> str:
    return hashlib.blake2b(f"{photo_id} {indexable(person_id)}".encode(), digest_size=8).hexdigest()


def withheld_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(photos.c.id).where(photos.c.standing == Standing.WITHHELD.value)))


def withhold_forgotten(connection: Connection, records: Collection[registry.Record]) -> None:
    """A merge may have shown that someone sighted earlier is someone forgotten."""
    if forgotten := [record.pk for record in records if record.forgotten]:
        withhold(connection, showing(connection, forgotten))


def withhold(connection: Connection, originals: Collection[int]) -> list[str]:
    """Strip these photos and their reposts to what stops them being paid for again. Returns their ids."""
    values = {"originals": originals}
    copies = dict(connection.execute(select(photos.c.pk, photos.c.id).where(_COPIES), values).all())
    shown = connection.scalars(_PEOPLE_IN, {"pks": copies}).all()
    blank = {
        "standing": Standing.WITHHELD.value,
        "reason": WITHHELD_REASON,
        "query": "",
        **_listing_columns(_NO_LISTING),
    }
    with pairs.reindexing(connection, copies):
        connection.execute(_UPDATE_COPIES, values | blank)
        for table in (sightings, rejections, face_marks):
            connection.execute(delete(table).where(among(table.c.photo, "pks")), {"pks": copies})
    for table in (tables.job_pictures, tables.pictures):
        connection.execute(delete(table).where(among(table.c.photo_id, "ids")), {"ids": [*copies.values()]})
    connection.execute(_RECOUNT, {"pks": shown})
    return list(copies.values())


def _is_copy(connection: Connection, match: Match, photo: Photo, records: Sequence[registry.Record]) -> bool:
    """A picture that looks the same but shows new people is a new photo, unless it could repeat an edge."""
    if match.sha256 == photo.sha256 or match.standing == Standing.WITHHELD:
        return True
    now = {record.pk for record in records}
    before = set(connection.scalars(_PEOPLE_IN, {"pks": [match.original]}))
    return now <= before or len(now & before) > 1


def _judge(connection: Connection, original: int, standing: Standing, reason: str) -> None:
    """A finding against a photo is final, and a pass is never replaced by that of a lesser check."""
    current = Standing(connection.execute(_STANDING, {"pk": original}).one().standing)
    if current not in COUNTING or standing in COUNTING[: COUNTING.index(current) + 1]:
        return
    with pairs.reindexing(connection, [original]):
        connection.execute(
            _UPDATE_COPIES, {"originals": [original], "standing": standing.value, "reason": reason}
        )


def _insert_photo(
    connection: Connection, photo: Photo, records: Sequence[registry.Record], original: int | None
) -> int:
    row = {
        "id": photo.id,
        "sha256": photo.sha256,
        "original": original,
        "standing": photo.standing.value,
        "reason": photo.reason,
        "rejected": False,
        "all_recognised": photo.all_recognised,
        "width": photo.width,
        "height": photo.height,
        "found_at": photo.found_at.timestamp(),
        "fingerprint": photo.fingerprint.to_bytes(),
        "query": photo.query,
        **_listing_columns(photo.listing),
    }
    if original:
        row |= connection.execute(_STANDING, {"pk": original}).one()._asdict()
    if row["standing"] == Standing.WITHHELD:
        row |= {"query": "", **_listing_columns(_NO_LISTING)}
        records = ()
    pk: int = connection.execute(_INSERT_PHOTO, row).scalar_one()
    connection.execute(_INSERT_BANDS, [{"band": band, "photo": pk} for band in band_keys(photo.fingerprint)])
    if records:
        faces = enumerate(zip(photo.sightings, records, strict=True))
        connection.execute(_INSERT_SIGHTINGS, [_face(pk, face, s, r.pk) for face, (s, r) in faces])
        connection.execute(_COUNT_PHOTO, {"pks": [record.pk for record in records]})
    if len(records) > 1:
        pairs.index_pairs(connection, [pk])
    return pk


def _face(photo: int, face: int, sighting: Sighting, person: int) -> dict[str, float]:
    box = {f"box_{side}": fraction for side, fraction in vars(sighting.box).items()}
    return {"photo": photo, "face": face, "person": person, "confidence": sighting.confidence, **box}


def _attach(connection: Connection, visibility: Visibility, pk: int, image_url: str) -> None:
    _SET_ADDRESS.one(connection, digest=address_digest(image_url), photo=pk)
    if visibility.job_exists(connection):
        _ADD_TO_JOB.one(connection, job_id=visibility.job_id, photo=pk)


def add_to_job(connection: Connection, visibility: Visibility, photo_ids: Collection[str]) -> None:
    if visibility.job_exists(connection):
        pks = connection.scalars(select(photos.c.pk).where(among(photos.c.id, "ids")), {"ids": photo_ids})
        _ADD_TO_JOB.many(connection, [{"job_id": visibility.job_id, "photo": pk} for pk in sorted(pks)])
