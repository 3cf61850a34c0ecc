"""The `pairs` index of who is in a photo with whom: keeping it true to the sightings, and walking it.

It only says where to look. Whether a photo is evidence is decided again when it is loaded.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    tuple_,
)

from app.evidence.filters import NO_FILTER, PhotoFilter
from app.evidence.people import Person
from app.evidence.photos import COUNTING, LOWEST_THRESHOLD
from app.evidence.views import MAX_OTHER_PHOTOS
from app.store.sql import among
from app.store.tables import pairs, people, person_ids, person_names, photos, rejections, sightings

_one, _two = sightings.alias("one"), sightings.alias("two")
_KEY = (_one.c.person, _two.c.person, _one.c.photo)
_TOGETHER = (
    select(*_KEY)
    .join_from(_one, _two, (_one.c.photo == _two.c.photo) & (_one.c.person != _two.c.person))
    .where(among(_one.c.photo, "photos"))
)
_LOWER = case((_one.c.confidence < _two.c.confidence, _one.c.confidence), else_=_two.c.confidence)
_INSERT_PAIRS = insert(pairs).from_select(
    list(pairs.c),
    _TOGETHER.add_columns(func.max(_LOWER))
    .join(photos, photos.c.pk == _one.c.photo)
    .where(
        or_(*(photos.c.standing == standing.value for standing in COUNTING)),
        ~photos.c.rejected,
        photos.c.original.is_(None),
        _LOWER >= LOWEST_THRESHOLD,
    )
    .group_by(*_KEY),
)
_DELETE_PAIRS = delete(pairs).where(tuple_(pairs.c.person, pairs.c.other, pairs.c.photo).in_(_TOGETHER))


def index_pairs(connection: Connection, photo_pks: Collection[int]) -> None:
    connection.execute(_INSERT_PAIRS, {"photos": photo_pks})


@contextmanager
def reindexing(connection: Connection, photo_pks: Collection[int]) -> Iterator[None]:
    """Wraps any change to these photos' standing or sightings."""
    connection.execute(_DELETE_PAIRS, {"photos": photo_pks})
    yield
    index_pairs(connection, photo_pks)


PHOTOS_PER_HOP = 1 + MAX_OTHER_PHOTOS
# A famous person has tens of thousands of pairs. Their surroundings are picked from a sample.
_PAIRS_READ_PER_PHOTO = 20
_COMPANIONS_READ = 2
# Distances are not worked out beyond people who are in more photos, so that a large store stays quick.
_MAX_LEVEL_PHOTOS = 5000

_REJECTED = select(rejections.c.photo).where(rejections.c.owner == bindparam("owner"))
_USABLE = (pairs.c.confidence >= bindparam("threshold")) & pairs.c.photo.not_in(_REJECTED)
_FROM = among(pairs.c.person, "people") & _USABLE
_NEIGHBOURS = select(pairs.c.other).where(_FROM).distinct()
_EDGES = select(pairs.c.person, pairs.c.other, func.max(pairs.c.confidence)).group_by(
    pairs.c.person, pairs.c.other
)
_PROBE = _EDGES.where(_FROM, among(pairs.c.other, "others"))
# Adding zero hides the column from the index, so each person's pairs are read once instead of probed.
_SCAN = _EDGES.where(_FROM, among(pairs.c.other + 0, "others"))
_PROOFS = (
    select(pairs.c.photo)
    .where(pairs.c.person == bindparam("one"), pairs.c.other == bindparam("two"), _USABLE)
    .order_by(pairs.c.confidence.desc(), pairs.c.photo)
    .limit(PHOTOS_PER_HOP)
)
_together = select(pairs.c.photo).where(pairs.c.person == bindparam("one"), pairs.c.other == bindparam("two"))
_APART = _USABLE & pairs.c.photo.not_in(_together.correlate(None))
_WITH_OTHERS = select(pairs.c.other, pairs.c.photo).where(pairs.c.person == bindparam("person"), _APART)
_PHOTO_COUNT = select(func.sum(people.c.photo_count)).where(among(people.c.pk, "people"))
_PKS = select(person_ids.c.id, person_ids.c.person).where(among(person_ids.c.id, "ids"))
_NAMED = select(person_names).where(among(person_names.c.folded, "names"))
_PEOPLE = select(people).where(among(people.c.pk, "people"))
_PAIRS_OF = (
    select(pairs.c.other, pairs.c.confidence, pairs.c.photo)
    .where(pairs.c.person == bindparam("one"), _USABLE)
    .limit(bindparam("most"))
)

Way = tuple[float, tuple[int, ...]]
"""Its weakest edge's confidence, and its people."""


@dataclass
class _Side:
    levels: list[set[int]]
    seen: set[int]
    weight: int
    """How many photos the last level's people are in: the cost of reading their pairs."""


@dataclass
class Walk:
    """The graph as one owner sees it, at one threshold and through one filter."""

    connection: Connection
    owner: str | None
    threshold: float = LOWEST_THRESHOLD
    photo_filter: PhotoFilter = NO_FILTER
    left_out: set[tuple[int, int]] = field(default_factory=set)
    """The edges that `paths` does not cross, each in both directions."""

    def proofs(self, one: int, two: int) -> list[int]:
        return [photo for (photo,) in self._rows(_PROOFS, one=one, two=two)]

    def beside(self, one: int, two: int) -> list[int]:
        """A photo of each with a few companions whom they have in common, apart from their own photos."""
        ones, twos = (dict(self._rows(_WITH_OTHERS, person=pk, one=one, two=two)) for pk in (one, two))
        shared = sorted(ones.keys() & twos.keys())[:_COMPANIONS_READ]
        return [photos_with[third] for third in shared for photos_with in (ones, twos)]

    def have_companions(self, one_id: str, two_id: str) -> bool:
        pks = self.pks_by_id([one_id, two_id])
        return len(pks) == 2 and bool(self.beside(*pks.values()))

    def pks_by_id(self, ids: Collection[str]) -> dict[str, int]:
        return dict(self.connection.execute(_PKS, {"ids": ids}).all())

    def ids_of(self, pks: Collection[int]) -> dict[int, str]:
        rows = self.connection.execute(_PEOPLE, {"people": pks}) if pks else ()
        return {row.pk: Person(row.name, row.wikidata_id, row.recognition_id).id for row in rows}

    def paths(
        self, starts: Collection[str], ends: Collection[str], hops: int, avoid: Collection[str], most: int
    ) -> list[Way]:
        """The strongest of the shortest ways, at most `most`.

        Only the side that is cheaper to read grows, and the last hop is probed for instead of read.
        So a chain through famous people seldom reads all of their pairs.
        """
        first, last = self._pks(starts), self._pks(ends)
        first, last = first - last, last - first
        if not (first and last):
            return []
        blocked = self._pks(avoid) if avoid else set()
        near, far = (self._side(level, blocked) for level in (first, last))
        for length in range(1, hops + 1):
            near, far = sorted((near, far), key=lambda side: side.weight)
            if crossings := self._edges(near.levels[-1], far.levels[-1], near.weight):
                return self._strongest(near, far, crossings, most)
            if length == hops or not self._grow(near):
                break
        return []

    def distances(
        self, names: Collection[str], ends: Collection[str], hops: int
    ) -> dict[str, tuple[str, int]]:
        """By folded name, the id of each who is near these ends, and how many hops away."""
        side = self._side(self._pks(ends), set())
        while len(side.levels) <= hops and side.weight <= _MAX_LEVEL_PHOTOS and self._grow(side):
            pass
        away = {pk: depth for depth, level in enumerate(side.levels) for pk in level}
        near = [(name, pk) for name, pk in self.connection.execute(_NAMED, {"names": names}) if pk in away]
        ids = self.ids_of({pk for _, pk in near})
        return {name: (ids[pk], away[pk]) for name, pk in near}

    def photos_around(self, ids: Collection[str], limit: int) -> list[int]:
        """Breadth first, and one photo for every edge before a second for any."""
        queue = sorted(self._pks(ids))
        seen, starts = set(queue), len(queue)
        done: set[int] = set()
        best: dict[int, None] = {}
        spare: dict[int, None] = {}
        for person in queue:
            if len(best) >= limit:
                break
            # Starting people share the limit, so that a famous one does not crowd out the rest.
            share = max(1, (limit - len(best)) // max(1, starts - len(done)))
            done.add(person)
            for other, (first, *rest) in self.companions(person, share, done):
                best[first] = None
                spare.update(dict.fromkeys(rest))
                if other not in seen:
                    seen.add(other)
                    queue.append(other)
        return list(best | spare)[:limit]

    def companions(
        self, person: int, most: int, without: Collection[int] = ()
    ) -> list[tuple[int, list[int]]]:
        """Whom they are seen with most often, each with their best photos together."""
        rows = self._rows(_PAIRS_OF, one=person, most=_PAIRS_READ_PER_PHOTO * (most + len(without)))
        together = defaultdict(list)
        for other, _, photo in sorted(rows, key=lambda row: -row.confidence):
            if other not in without:
                together[other].append(photo)
        closest = sorted(together.items(), key=lambda item: -len(item[1]))[:most]
        return [(other, photos[:PHOTOS_PER_HOP]) for other, photos in closest]

    def _rows(self, query: Select[*tuple[Any, ...]], **values: Any) -> Sequence[Any]:
        query = query.where(*passing) if (passing := _passing(self.photo_filter)) else query
        view = {"owner": self.owner, "threshold": self.threshold}
        return self.connection.execute(query, view | values).all()

    def _pks(self, ids: Collection[str]) -> set[int]:
        return set(self.pks_by_id(ids).values())

    def _weight(self, level: Collection[int]) -> int:
        return int(self.connection.scalar(_PHOTO_COUNT, {"people": level}) or 0)

    def _side(self, level: set[int], blocked: set[int]) -> _Side:
        return _Side([level], level | blocked, self._weight(level))

    def _grow(self, side: _Side) -> bool:
        last = side.levels[-1]
        hindered = last & {one for one, _ in self.left_out}
        level = {other for (other,) in self._rows(_NEIGHBOURS, people=last - hindered)}
        edges = self._rows(_EDGES.where(_FROM), people=hindered) if hindered else ()
        level.update(two for one, two, _ in edges if (one, two) not in self.left_out)
        level -= side.seen
        side.levels.append(level)
        side.seen |= level
        side.weight = self._weight(level)
        return bool(level)

    def _edges(self, these: Collection[int], those: Collection[int], weight: int) -> Sequence[Any]:
        query = _PROBE if len(these) * len(those) < weight else _SCAN
        return [row for row in self._rows(query, people=these, others=those) if row[:2] not in self.left_out]

    def _strongest(self, near: _Side, far: _Side, crossings: Sequence[Any], most: int) -> list[Way]:
        back = self._paths_to({one for one, _, _ in crossings}, near.levels[:-1], most)
        on = self._paths_to({two for _, two, _ in crossings}, far.levels[:-1], most)
        joined = (
            (min(before, confidence, after), head + tail[::-1])
            for one, two, confidence in crossings
            for before, head in back[one]
            for after, tail in on[two]
        )
        return heapq.nlargest(most, joined)

    def _paths_to(self, targets: set[int], levels: Sequence[set[int]], most: int) -> Mapping[int, list[Way]]:
        """The strongest paths from a side's start, through these levels, to each target."""
        if not levels:
            return {target: [(100.0, (target,))] for target in targets}
        edges = self._edges(targets, levels[-1], self._weight(targets))
        earlier = self._paths_to({previous for _, previous, _ in edges}, levels[:-1], most)
        paths: dict[int, list[Way]] = defaultdict(list)
        for target, previous, confidence in edges:
            paths[target] += [(min(c, confidence), (*path, target)) for c, path in earlier[previous]]
        return defaultdict(list, {target: heapq.nlargest(most, found) for target, found in paths.items()})


def _passing(photo_filter: PhotoFilter) -> list[ColumnElement[bool]]:
    years = photo_filter.years
    tests: list[ColumnElement[bool]] = [photos.c.free] if photo_filter.free_only else []
    tests += [photos.c.taken_year.between(years[0], years[-1])] if photo_filter.needs_date else []
    return [exists().where(photos.c.pk == pairs.c.photo, *tests)] if tests else []
