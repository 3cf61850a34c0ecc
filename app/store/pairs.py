"""Keeps the `pairs` index true to the sightings.

It only says where to look. Whether a photo is evidence is decided again when it is loaded.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, case, delete, func, insert, or_, select, tuple_

from app.evidence.photos import LOWEST_THRESHOLD, Standing
from app.store.sql import among
from app.store.tables import pairs, photos, sightings

_one, _two = sightings.alias("one"), sightings.alias("two")
_KEY = (_one.c.person, _two.c.person, _one.c.photo)
_TOGETHER = (
    select(*_KEY)
    .join_from(_one, _two, (_one.c.photo == _two.c.photo) & (_one.c.person != _two.c.person))
    .where(among(_one.c.photo, "photos"))
)
_LOWER = case((_one.c.confidence < _two.c.confidence, _one.c.confidence), else_=_two.c.confidence)
_LINK = insert(pairs).from_select(
    list(pairs.c),
    _TOGETHER.add_columns(func.max(_LOWER))
    .join(photos, photos.c.pk == _one.c.photo)
    .where(
        or_(*(photos.c.standing == standing.value for standing in (Standing.UNCHECKED, Standing.PASSED))),
        ~photos.c.rejected,
        photos.c.original.is_(None),
        _LOWER >= LOWEST_THRESHOLD,
    )
    .group_by(*_KEY),
)
_UNLINK = delete(pairs).where(tuple_(pairs.c.person, pairs.c.other, pairs.c.photo).in_(_TOGETHER))


def link(connection: Connection, photo_pks: Collection[int]) -> None:
    connection.execute(_LINK, {"photos": photo_pks})


@contextmanager
def relinking(connection: Connection, photo_pks: Collection[int]) -> Iterator[None]:
    """Wraps any change to these photos' standing or sightings."""
    connection.execute(_UNLINK, {"photos": photo_pks})
    yield
    link(connection, photo_pks)
