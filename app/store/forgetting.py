"""Removes a person, and keeps them out from then on.

One transaction removes their evidence and shuts them out. The rest is then read through without holding up
other writers. Each step finds its work from what is stored, so running it again finishes an interrupted run.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Table, delete, select, tuple_, update

from app.evidence.names import fold
from app.evidence.people import Person
from app.store import people, photos, tables
from app.store.database import Database
from app.store.jobs import SEARCH, JobStore, with_derived
from app.store.redaction import ONE_WORD_NAME, Names, people_in
from app.store.sql import AnyRow, Json, among, to_json
from app.store.tables import answers, documents, events, job_photos, jobs, leads, person_ids, sightings
from app.store.traces import Traces

_PAGE = 500
_BATCH, _CONVERSATION = "batch", "conversation"
_JSON_COLUMNS = ("files", "listings")
_JOB_ID = re.compile(r"\b[0-9a-f]{32}\b")
_MENTION = re.compile(r'"([^"]+) \((Q[0-9]+)\)"')

Edit = Callable[[Connection, AnyRow], Json | None]
"""Gives the columns of a row that must change, which may be none, or None to delete the row."""


@dataclass(frozen=True)
class Removal:
    """What goes, and what stays without them."""

    photo_ids: tuple[str, ...]
    """Their cached pictures are not in the database: whoever holds the cache deletes them."""
    job_ids: tuple[str, ...]
    jobs_by_kind: Counter[str]
    searches: tuple[str, ...]
    """Those among the jobs, each as "A to B"."""
    stopped_jobs: int
    documents: int
    edited_jobs: int
    edited_conversations: int
    edited_photos: int


@dataclass(frozen=True)
class Forgotten:
    """What is left of someone who has been forgotten: enough to forget them again."""

    wikidata_id: str | None
    ids: frozenset[str]

    @property
    def person(self) -> Person:
        """Their names are folded, and the first of them stands for the one that they went by."""
        ids = sorted(self.ids)
        names = tuple(id_.removeprefix("name:") for id_ in ids if id_.startswith("name:"))
        recognition_id = next((id_.removeprefix("rek:") for id_ in ids if id_.startswith("rek:")), None)
        name = min(Names(ids).folded, default="").title()
        return Person(name, self.wikidata_id, recognition_id, aliases=names)


def forgotten_people(connection: Connection) -> list[Forgotten]:
    person = tables.people.c
    query = select(person.pk, person.wikidata_id, person_ids.c.id).join(person_ids).where(person.forgotten)
    groups = groupby(connection.execute(query.order_by(person.pk)), lambda row: row[:2])
    return [Forgotten(key[1], frozenset(row.id for row in rows)) for key, rows in groups]


async def forget(
    db: Database, job_store: JobStore, person: Person, *, ids: Collection[str] = (), dry_run: bool = False
) -> Removal:
    """`ids` are any more that they are known by. With `dry_run`, it only says what would go."""

    def remove_evidence(connection: Connection) -> tuple[Traces, list[str], list[str]]:
        with connection.begin_nested() as savepoint:
            traces, photo_ids, holders = _remove_evidence(connection, person, ids)
            job_store.fail_for_forgetting(connection, holders)
            if dry_run:
                savepoint.rollback()
        return traces, photo_ids, holders

    traces, photo_ids, holders = await db.write(remove_evidence)
    sweep = await db.read(lambda connection: _Sweep(connection, traces))
    removal = await db.read(partial(sweep.summary, photo_ids, holders))
    if dry_run:
        return removal

    # A batch that is running holds its list in memory.
    for batch_id in sweep.running_batches:
        await job_store.cancel(batch_id)
    # Whatever refers to a job goes before the job, or a second run could not find it.
    await _apply(db, sweep.documents)
    await db.write(partial(job_store.remove, job_ids=sweep.job_ids))
    for changes in (sweep.jobs, sweep.photos, *sweep.others):
        await _apply(db, changes)
    await db.scrub()
    return removal


def _remove_evidence(
    connection: Connection, person: Person, also: Collection[str]
) -> tuple[Traces, list[str], list[str]]:
    """Returns their traces, the ids of their photos, and the unfinished jobs that hold one of those."""
    people.lock_evidence(connection)
    # A search takes a record with their name and no Wikidata id to be them, so it goes too.
    unidentified = [r.person.id for r in people.named(connection, person.names) if not r.person.wikidata_id]
    record = people.unite(connection, person, [*unidentified, *(i for i in also if not i.startswith("name"))])
    alone = [
        ONE_WORD_NAME + name for p in (person, record.person) if (name := fold(p.name)) and " " not in name
    ]
    names = map(people.name_id, person.names | record.person.names)
    ids = people.blank(connection, record, {*names, *alone, *also})

    originals = photos.showing(connection, [record.pk])
    running = select(jobs.c.id).join_from(jobs, job_photos).where(jobs.c.ended_at.is_(None))
    holders = connection.scalars(running.where(among(job_photos.c.photo, "pks")), {"pks": originals}).all()
    photo_ids = photos.withhold(connection, originals)

    about = among(answers.c.first_id, "ids") | among(answers.c.last_id, "ids")
    connection.execute(delete(answers).where(about), {"ids": ids})
    for table in (leads, tables.job_lookups):
        connection.execute(delete(table).where(among(table.c.wikidata_id, "ids")), {"ids": ids})
    bare = {id_.removeprefix("rek:") for id_ in ids}
    aliases = frozenset(id_.removeprefix("name:") for id_ in ids if id_.startswith("name:"))
    # Nothing says whose a withheld photo was, so an interrupted run's are found by taking them all.
    traces = Traces(frozenset({*ids, *bare, *photos.withheld_ids(connection)}), Names(ids), aliases)
    return traces, photo_ids, sorted(set(holders))


class _Changes:
    """The rows of one table that `edit` deletes or changes, by their primary keys."""

    def __init__(self, connection: Connection, table: Table, edit: Edit) -> None:
        self._table = table
        self._edit = edit
        self._key = list(table.primary_key)
        self._select = select(*(column for column in table.c if column is not documents.c.content))
        self.deleted: list[tuple[Any, ...]] = []
        self.edited: list[tuple[Any, ...]] = []
        page = first = self._select.order_by(*self._key).limit(_PAGE)
        while rows := connection.execute(page).all():
            for row in rows:
                key = tuple(row._mapping[column] for column in self._key)
                if (changes := edit(connection, row)) != {}:
                    (self.deleted if changes is None else self.edited).append(key)
            page = first.where(tuple_(*self._key) > key)

    def make(self, keys: Sequence[tuple[Any, ...]], connection: Connection) -> None:
        """Each row is read again, since it may have changed."""
        people.lock_evidence(connection)
        for key in keys:
            this = [column == value for column, value in zip(self._key, key, strict=True)]
            if row := connection.execute(self._select.where(*this).with_for_update(key_share=True)).first():
                if (changes := self._edit(connection, row)) is None:
                    connection.execute(delete(self._table).where(*this))
                elif changes:
                    connection.execute(update(self._table).where(*this).values(changes))


async def _apply(db: Database, changes: _Changes) -> None:
    keys = changes.deleted + changes.edited
    for start in range(0, len(keys), _PAGE):
        await db.write(partial(changes.make, keys[start : start + _PAGE]))


class _Sweep:
    """Reads every table, and decides what becomes of each row."""

    def __init__(self, connection: Connection, traces: Traces) -> None:
        self._own_traces = self._traces = traces
        """`_traces` gains the ids of the jobs that go, for whatever else refers to them."""
        self._names = traces.names
        self._namesakes: dict[str, frozenset[str]] = {}
        """By job: the names in it that are someone else's."""
        self._made_from: dict[str, set[str]] = {}
        """By job that is not a search: the jobs that its request names."""
        self._outdated: set[str] = set()
        """Jobs that are edited, and whose files and stored answers may therefore name the person."""
        self.running_batches: list[str] = []

        self.jobs = _Changes(connection, jobs, self._job)
        made = (job_id for job_id, sources in self._made_from.items() if sources & self._outdated)
        deleted = [*made, *(job_id for (job_id,) in self.jobs.deleted)]
        # A batch's second look at a row means nothing without the first.
        second_looks = select(jobs.c.id).where(jobs.c.batch_id.is_not(None), among(jobs.c.parent_id, "ids"))
        deleted += connection.scalars(second_looks, {"ids": deleted}).all()
        self.job_ids = with_derived(connection, deleted)
        gone = set(self.job_ids)
        self.jobs.deleted, self.jobs.edited = [], [key for key in self.jobs.edited if key[0] not in gone]
        self._traces = traces.with_ids(gone)
        self.documents = _Changes(connection, documents, self._document)
        self.photos = _Changes(connection, tables.photos, self._photo)
        # These can be fetched again, so a passing mention is enough.
        fetched = (leads, answers, tables.non_people, tables.job_lookups)
        self.others = [
            _Changes(connection, events, self._event),
            _Changes(connection, tables.people, self._person),
            *(_Changes(connection, table, self._unless_mentioned) for table in fetched),
        ]

    def summary(self, photo_ids: Sequence[str], holders: Collection[str], connection: Connection) -> Removal:
        query = select(jobs.c.kind, jobs.c.request).where(among(jobs.c.id, "ids")).order_by(jobs.c.created_at)
        rows = connection.execute(query, {"ids": self.job_ids}).all()
        requests = (json.loads(row.request) for row in rows if row.kind == SEARCH)
        return Removal(
            photo_ids=tuple(photo_ids),
            job_ids=tuple(self.job_ids),
            jobs_by_kind=Counter(row.kind for row in rows),
            searches=tuple(f"{each['personA']['name']} to {each['personB']['name']}" for each in requests),
            stopped_jobs=len({*holders, *self.running_batches} - set(self.job_ids)),
            documents=len(self.documents.deleted),
            edited_jobs=len(self.jobs.edited),
            edited_conversations=len(self.documents.edited),
            edited_photos=len(self.photos.edited),
        )

    def _job(self, connection: Connection, row: AnyRow) -> Json | None:
        traces = self._own_traces
        before = {
            name: json.loads(text) for name in ("request", "result", "error") if (text := row._mapping[name])
        }
        after: dict[str, Any] = dict(before)
        if row.kind in (SEARCH, _BATCH):
            after["request"] = traces.edit_request(before["request"])
            if "result" in before:
                after["result"] = traces.edit_answer(before["result"])
            if None in after.values():
                return None
        elif traces.holds_an_id(before):
            return None
        else:
            self._made_from[row.id] = {row.parent_id, *_JOB_ID.findall(row.request)} - {None}
            if not self._made_from[row.id]:
                return {}  # It was made from what a user uploaded, and not from a search.

        if others := self._names.overlapping(people_in(after)):
            self._namesakes[row.id] = others
        after = self._names.redact_value(traces.without_queries(after, others), others)
        changes = {name: to_json(value) for name, value in after.items() if value != before[name]}
        if changes and row.kind not in (SEARCH, _BATCH):
            self._outdated.add(row.id)
        if changes and row.kind == _BATCH and row.ended_at is None:
            self.running_batches.append(row.id)
        return changes

    def _event(self, connection: Connection, row: AnyRow) -> Json | None:
        event, others = json.loads(row.data), self._namesakes.get(row.job_id, ())
        if self._traces.is_about(event):
            return None
        edited = self._names.redact_value(self._traces.without_queries(event, others), others)
        return {} if edited == event else {"data": to_json(edited)}

    def _document(self, connection: Connection, row: AnyRow) -> Json | None:
        data = json.loads(row.data)
        if row.kind != _CONVERSATION:
            return None if row.job_id in self._outdated or self._traces.holds_an_id(data) else {}
        others = {name for job_id in _JOB_ID.findall(row.data) for name in self._namesakes.get(job_id, ())}
        others |= {fold(name) for name, id_ in _MENTION.findall(row.data) if id_ not in self._traces.ids}
        if (edited := self._traces.edit_conversation(data, others)) is None:
            return None
        return {} if edited == data else {"data": to_json(edited)}

    def _photo(self, connection: Connection, row: AnyRow) -> Json | None:
        before = {"listing": json.loads(row.listing), "query": row.query, "reason": row.reason}
        if row.id in self._traces.ids or self._names.redact_value(before) == before:
            return {}
        shown = (
            select(tables.people.c.name)
            .join_from(sightings, tables.people)
            .where(sightings.c.photo == row.pk)
        )
        others = set(map(fold, connection.scalars(shown)))
        after = self._names.redact_value(self._traces.without_queries(before, others), others)
        return {} if after == before else after | {"listing": to_json(after["listing"])}

    def _person(self, connection: Connection, row: AnyRow) -> Json | None:
        """Wikidata describes some people as the spouse or the child of another."""
        description = self._names.redact(row.description or "", {fold(row.name)})
        return {} if description == (row.description or "") else {"description": description}

    def _unless_mentioned(self, connection: Connection, row: AnyRow) -> Json | None:
        values = [
            json.loads(value or "null") if name in _JSON_COLUMNS else value
            for name, value in row._asdict().items()
            if name != "job_id"
        ]
        return None if self._traces.is_mentioned(values) else {}
