"""Reading photos: by id, by address, by their bytes or by their look."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from sqlalchemy import Connection, bindparam, exists, func, select, union

from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting, Standing
from app.store.people import record_of
from app.store.scope import Scope
from app.store.sql import AnyRow, among
from app.store.tables import addresses, bands, job_photos, people, photos, rejections, sightings

REJECTED_REASON = "It was reported as wrong."
WITHHELD_REASON = "It shows someone who was removed from this server."

# Plain pictures crowd into a few bands. Missing a repost among them costs one recognition.
_MOST_IN_BAND = 64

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
    select(sightings, people)
    .join_from(sightings, people)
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
    .limit(_MOST_IN_BAND)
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

Match = AnyRow
"""Enough of a photo to tell whether it is the one sought, and whether a search may see it."""


def address_digest(image_url: str) -> str:
    return hashlib.blake2b(image_url.encode(errors="surrogatepass"), digest_size=16).hexdigest()


@lru_cache(maxsize=1024)  # a new picture is looked for, and then kept
def band_keys(fingerprint: Fingerprint) -> tuple[int, ...]:
    return tuple(position << 32 | band for position, band in enumerate(fingerprint.bands()))


def load(connection: Connection, pks: Sequence[int], owner: str | None) -> list[Photo]:
    """In the order given, as this owner sees them."""
    if not pks:
        return []
    persons: dict[int, Person] = {}
    faces = defaultdict(list)
    for row in connection.execute(_SIGHTINGS, {"pks": pks}).all():
        if row.person not in persons:
            persons[row.person] = record_of(row).person
        box = Box(row.box_left, row.box_top, row.box_width, row.box_height)
        faces[row.photo].append(Sighting(persons[row.person], row.confidence, box))
    rows = {row.pk: row for row in connection.execute(_PHOTOS, {"pks": pks, "owner": owner}).all()}
    return [_photo(rows[pk], faces[pk]) for pk in dict.fromkeys(pks)]


def with_id(connection: Connection, photo_id: str) -> Match | None:
    return connection.execute(_WITH_ID, {"id": photo_id, "owner": None}).first()


def rejected_among(connection: Connection, photo_ids: Collection[str], owner: str | None) -> set[str]:
    return set(connection.scalars(_REJECTED_AMONG, {"ids": photo_ids, "owner": owner}))


def at(connection: Connection, scope: Scope, image_url: str) -> Photo | None:
    values = {"digest": address_digest(image_url), "owner": scope.owner}
    return visible(connection, scope, connection.execute(_AT, values).all())


def alike(connection: Connection, scope: Scope, sha256: str, fingerprint: Fingerprint) -> list[Match]:
    """The photo with these bytes first, then those with this picture, oldest first."""
    values = {f"band{position}": key for position, key in enumerate(band_keys(fingerprint))}
    rows = connection.execute(_LIKE, values | {"sha256": sha256, "owner": scope.owner}).all()
    matches = [
        row
        for row in rows
        if row.sha256 == sha256 or fingerprint.matches(Fingerprint.from_bytes(row.fingerprint))
    ]
    return sorted(matches, key=lambda row: row.sha256 != sha256)


def visible(connection: Connection, scope: Scope, matches: Sequence[Match]) -> Photo | None:
    """The first of these that the search may see. It never sees both a photo and a repost of it."""
    if not matches:
        return None
    own = {} if scope.reuse else _own_copies(connection, scope, [match.original for match in matches])
    for match in matches:
        if scope.reuse or match.original in own or match.is_rejected or match.standing == Standing.WITHHELD:
            return load(connection, [own.get(match.original, match.original)], scope.owner)[0]
    return None


def own(connection: Connection, scope: Scope) -> list[Photo]:
    copies: dict[int, int] = {}
    for pk, original in connection.execute(_OWN, scope.values()):
        copies.setdefault(original, pk)
    return load(connection, list(copies if scope.reuse else copies.values()), scope.owner)


def _own_copies(connection: Connection, scope: Scope, originals: Collection[int]) -> dict[int, int]:
    rows = connection.execute(_OWN_COPY, scope.values(originals=originals)).all()
    return {original: pk for pk, original in reversed(rows)}


def _photo(row: AnyRow, faces: Sequence[Sighting]) -> Photo:
    standing, reason = Standing(row.standing), row.reason
    if standing is Standing.WITHHELD:
        faces = ()
    elif row.is_rejected:
        standing, reason = Standing.REJECTED, REJECTED_REASON
    return Photo(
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
    )
