"""Which queries were asked, and their result lists for as long as each source's terms allow."""

import json
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any, cast

from sqlalchemy import Connection, bindparam, case, delete, exists, insert, select, update

from app.evidence.people import Person
from app.evidence.photos import Listing
from app.evidence.queries import Query
from app.search.ports import Asked
from app.store import registry
from app.store.sql import AnyRow, Upsert, among, to_json
from app.store.tables import answers, holds, jobs
from app.store.visibility import Visibility

_HELD = exists().where(holds.c.answer == answers.c.pk, jobs.c.id == holds.c.job_id, jobs.c.ended_at.is_(None))
_LAPSED = (answers.c.keep_until <= bindparam("now")) & ~_HELD
_ANSWERS = select(
    answers.c.pk,
    answers.c.job_id,
    answers.c.people,
    answers.c.suffix,
    answers.c.source,
    answers.c.examined,
    case((_LAPSED, None), else_=answers.c.listings).label("listings"),
).order_by(answers.c.pk)
_ABOUT = _ANSWERS.where(among(answers.c.first_id, "ids") | among(answers.c.last_id, "ids"))
_TO_QUERY = _ANSWERS.where(
    (among(answers.c.first_id, "one") & among(answers.c.last_id, "two"))
    | (among(answers.c.first_id, "two") & among(answers.c.last_id, "one")),
    answers.c.suffix == bindparam("suffix"),
    answers.c.source == bindparam("source"),
)
_INSERT = insert(answers).returning(answers.c.pk)
_REPLACE = delete(answers).where(among(answers.c.pk, "pks"))
_HOLD = Upsert(holds)
_EXAMINED = update(answers).where(among(answers.c.pk, "pks")).values(examined=True)
_START_CLOCK = (
    update(answers)
    .where(
        among(answers.c.job_id, "jobs"),
        exists().where(holds.c.answer == answers.c.pk, holds.c.job_id == answers.c.job_id),
    )
    .values(keep_until=answers.c.keep_seconds + bindparam("now"))
)
_LET_GO = delete(holds).where(among(holds.c.job_id, "jobs")).returning(holds.c.answer)
_DROP = update(answers).where(answers.c.listings.is_not(None), _LAPSED).values(listings=None)
_DROP_THESE = _DROP.where(among(answers.c.pk, "pks"))


def about(connection: Connection, visibility: Visibility, ids: Collection[str], now: float) -> list[Asked]:
    every_id = set().union(*registry.all_ids(connection, ids).values())
    rows = _visible(visibility, connection.execute(_ABOUT, {"ids": every_id, "now": now}).all())
    asked = [[_person(facts) for facts in json.loads(row.people)] for row in rows]
    records = registry.by_id(connection, {person.id for persons in asked for person in persons})
    current = {id_: record.person for id_, record in records.items() if record.person.id != id_}
    groups: dict[tuple[str, str], tuple[Query, list[AnyRow]]] = {}
    for row, persons in zip(rows, asked, strict=True):
        query = Query(cast(Any, tuple(current.get(person.id, person) for person in persons)), row.suffix)
        groups.setdefault((query.key, row.source), (query, []))[1].append(row)
    return [_asked(query, same) for query, same in groups.values()]


def find(
    connection: Connection, visibility: Visibility, query: Query, source: str, now: float
) -> Asked | None:
    rows = _rows(connection, visibility, query, source, now)
    return _asked(query, rows) if rows else None


def hold(
    connection: Connection, visibility: Visibility, query: Query, source: str, now: float
) -> Asked | None:
    """`find`, and keep the listings for as long as this search runs."""
    rows = _rows(connection, visibility, query, source, now)
    listed = [row.pk for row in rows if row.listings is not None]
    if listed and visibility.job_exists(connection):
        _HOLD.one(connection, job_id=visibility.job_id, answer=listed[-1])
    return _asked(query, rows) if rows else None


def keep(
    connection: Connection,
    visibility: Visibility,
    query: Query,
    source: str,
    listings: Sequence[Listing],
    keep_seconds: float,
    now: float,
) -> None:
    if registry.forgotten_among(connection, [person.id for person in query.people]):
        return
    if own := [
        r.pk for r in _rows(connection, visibility, query, source, now) if r.job_id == visibility.job_id
    ]:
        connection.execute(_REPLACE, {"pks": own})
    row = {
        "job_id": visibility.job_id,
        "first_id": query.people[0].id,
        "last_id": query.people[-1].id,
        "suffix": query.suffix,
        "source": source,
        "asked_at": now,
        "keep_seconds": keep_seconds,
        "keep_until": now + keep_seconds,
        "people": to_json([{f.name: getattr(p, f.name) for f in fields(p)} for p in query.people]),
        "listings": to_json([vars(listing) for listing in listings]),
    }
    pk = connection.execute(_INSERT, row).scalar_one()
    if visibility.job_exists(connection):
        _HOLD.one(connection, job_id=visibility.job_id, answer=pk)
    # The answer may have arrived after the search was cancelled.
    connection.execute(_DROP_THESE, {"pks": [pk], "now": now})


def mark_examined(
    connection: Connection, visibility: Visibility, query: Query, source: str, now: float
) -> None:
    connection.execute(
        _EXAMINED, {"pks": [row.pk for row in _rows(connection, visibility, query, source, now)]}
    )


def release(connection: Connection, job_ids: Collection[str], now: float) -> None:
    """These jobs are over: drop the lists that were kept for their sake alone."""
    connection.execute(_START_CLOCK, {"jobs": job_ids, "now": now})
    if pks := connection.scalars(_LET_GO, {"jobs": job_ids}).all():
        connection.execute(_DROP_THESE, {"pks": pks, "now": now})


def drop_lapsed(connection: Connection, now: float) -> None:
    connection.execute(_DROP, {"now": now})


def _rows(
    connection: Connection, visibility: Visibility, query: Query, source: str, now: float
) -> list[AnyRow]:
    ids = registry.all_ids(connection, [person.id for person in query.people])
    one, two = ids[query.people[0].id], ids[query.people[-1].id]
    values = {"one": one, "two": two, "suffix": query.suffix, "source": source, "now": now}
    return _visible(visibility, connection.execute(_TO_QUERY, values).all())


def _visible(visibility: Visibility, rows: Sequence[AnyRow]) -> list[AnyRow]:
    return [row for row in rows if visibility.reuse or row.job_id in visibility.lineage]


def _asked(query: Query, rows: Sequence[AnyRow]) -> Asked:
    newest = next((row.listings for row in reversed(rows) if row.listings is not None), None)
    listings = None if newest is None else tuple(Listing(**listing) for listing in json.loads(newest))
    return Asked(query, rows[0].source, listings, examined=any(row.examined for row in rows))


def _person(facts: dict[str, Any]) -> Person:
    return Person(aliases=tuple(facts.pop("aliases")), **facts)
