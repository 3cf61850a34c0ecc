"""Removes a person, and keeps them out from then on.

One transaction removes their evidence and shuts them out. The rest is then read through without holding up
other writers. Each step finds its work from what is stored, so running it again finishes an interrupted run.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Table, delete, select, tuple_, update

from app import features
from app.evidence.people import Person, fold
from app.store import photos, registry, tables
from app.store.database import Database
from app.store.jobs import Job, JobStore, job_from, with_derived
from app.store.redaction import ONE_WORD_NAME, Names, Traces, people_in
from app.store.sql import AnyRow, Json, among, to_json
from app.store.tables import answers, documents, events, job_photos, jobs, leads, person_ids, sightings

_PAGE = 500
_JSON_COLUMNS = ("files", "listings")
_JOB_ID = re.compile(r"\b[0-9a-f]{32}\b")

RowEdit = Callable[[Connection, AnyRow], Json | None]
"""Gives the columns of a row that must change, which may be none, or None to delete the row."""


class Forgetting:
    """How one kind of job forgets a person. These defaults leave nothing of theirs in any shape of job."""

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job | None:
        """The job without what is about them, or None to delete it.

        Their name is then taken out of its text. If it is still about them after that, it is deleted.
        """
        return job

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        """Whether it holds only what a user gave it. Its text is then theirs, and is never changed."""
        return False

    @classmethod
    def title(cls, job: Job) -> str | None:
        """What to call it, in the list of what goes."""
        return None


@dataclass(frozen=True)
class Removal:
    """What goes, and what stays without them."""

    photo_ids: tuple[str, ...]
    """Their cached pictures are not in the database: whoever holds the cache deletes them."""
    job_ids: tuple[str, ...]
    jobs_by_kind: Counter[str]
    titles: tuple[str, ...]
    """Of those jobs that have one."""
    stopped_jobs: int
    documents: int
    edited_jobs: int
    edited_documents: int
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

    # An unfinished job may hold its request in memory.
    for job_id in sweep.unfinished:
        await job_store.cancel(job_id)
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
    registry.lock_evidence(connection)
    # A search takes a record with their name and no Wikidata id to be them, so it goes too.
    unidentified = [r.person.id for r in registry.named(connection, person.names) if not r.person.wikidata_id]
    record = registry.unite(
        connection, person, [*unidentified, *(i for i in also if not i.startswith("name"))]
    )
    alone = [
        ONE_WORD_NAME + name for p in (person, record.person) if (name := fold(p.name)) and " " not in name
    ]
    names = map(registry.name_id, person.names | record.person.names)
    ids = registry.blank(connection, record, {*names, *alone, *also})

    originals = photos.showing(connection, [record.pk])
    running = select(jobs.c.id).join_from(jobs, job_photos).where(jobs.c.ended_at.is_(None))
    holders = connection.scalars(running.where(among(job_photos.c.photo, "pks")), {"pks": originals}).all()
    photo_ids = photos.withhold(connection, originals)

    about = among(answers.c.first_id, "ids") | among(answers.c.last_id, "ids")
    connection.execute(delete(answers).where(about), {"ids": ids})
    for table in (leads, tables.job_lookups):
        connection.execute(delete(table).where(among(table.c.subject, "ids")), {"ids": ids})
    bare = {id_.removeprefix("rek:") for id_ in ids}
    aliases = frozenset(id_.removeprefix("name:") for id_ in ids if id_.startswith("name:"))
    # Nothing says whose a withheld photo was, so an interrupted run's are found by taking them all.
    traces = Traces(frozenset({*ids, *bare, *photos.withheld_ids(connection)}), Names(ids), aliases)
    return traces, photo_ids, sorted(set(holders))


class _Changes:
    """The rows of one table that `edit` deletes or changes, by their primary keys."""

    def __init__(self, connection: Connection, table: Table, edit: RowEdit) -> None:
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
        registry.lock_evidence(connection)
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
        """By job: those that its request names, other than its parent."""
        self._kinds: dict[str, type[Forgetting]] = {kind.name: kind for kind in features.kinds()}
        self._document_edits = dict(features.load(("conversations", "corrections"), "FORGET_IN_DOCUMENT"))
        self.unfinished: list[str] = []

        self.jobs = _Changes(connection, jobs, self._job)
        # The files and stored answers of these, and what was made from them, may name the person.
        self._outdated = {job_id for (job_id,) in self.jobs.edited + self.jobs.deleted}
        made = (job_id for job_id, sources in self._made_from.items() if sources & self._outdated)
        deleted = [*made, *(job_id for (job_id,) in self.jobs.deleted)]
        # A batch's second look at a row means nothing without the first.
        second_looks = select(jobs.c.id).where(jobs.c.batch_id.is_not(None), among(jobs.c.parent_id, "ids"))
        deleted += connection.scalars(second_looks, {"ids": deleted}).all()
        self.job_ids = with_derived(connection, deleted)
        gone = set(self.job_ids)
        self.jobs.deleted, self.jobs.edited = [], [key for key in self.jobs.edited if key[0] not in gone]
        self._traces = replace(traces, ids=traces.ids | gone)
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
        query = select(jobs).where(among(jobs.c.id, "ids")).order_by(jobs.c.created_at)
        gone = list(map(job_from, connection.execute(query, {"ids": self.job_ids})))
        return Removal(
            photo_ids=tuple(photo_ids),
            job_ids=tuple(self.job_ids),
            jobs_by_kind=Counter(job.kind for job in gone),
            titles=tuple(filter(None, (self._kinds.get(job.kind, Forgetting).title(job) for job in gone))),
            stopped_jobs=len({*holders, *self.unfinished} - set(self.job_ids)),
            documents=len(self.documents.deleted),
            edited_jobs=len(self.jobs.edited),
            edited_documents=len(self.documents.edited),
            edited_photos=len(self.photos.edited),
        )

    def _job(self, connection: Connection, row: AnyRow) -> Json | None:
        traces, kind = self._own_traces, self._kinds.get(row.kind, Forgetting)
        job = job_from(row)
        before = _stored_json(job)
        if sources := set(_JOB_ID.findall(row.request)) - {job.parent_id}:
            self._made_from[job.id] = sources
        if kind.is_from_uploads(job):
            return None if traces.holds_an_id(before) else {}
        if not traces.is_mentioned(before):
            return {}
        if not (kept := kind.forget(job, traces)):
            return None
        after = _stored_json(kept)
        if others := self._names.overlapping(people_in(after)):
            self._namesakes[job.id] = others
        if traces.is_about(after := self._names.redact_value(after, others)):
            return None
        if after != before and not job.status.ended:
            self.unfinished.append(job.id)
        return {name: to_json(value) for name, value in after.items() if value != before[name]}

    def _event(self, connection: Connection, row: AnyRow) -> Json | None:
        event = json.loads(row.data)
        if self._traces.is_about(event):
            return None
        edited = self._names.redact_value(event, self._namesakes.get(row.job_id, ()))
        return {} if edited == event else {"data": to_json(edited)}

    def _document(self, connection: Connection, row: AnyRow) -> Json | None:
        data = json.loads(row.data)
        if not (edit := self._document_edits.get(row.kind)):
            return None if row.job_id in self._outdated or self._traces.holds_an_id(data) else {}
        others = {name for job_id in _JOB_ID.findall(row.data) for name in self._namesakes.get(job_id, ())}
        if (edited := edit(data, self._traces, others)) is None:
            return None
        return {} if edited == data else {"data": to_json(edited)}

    def _photo(self, connection: Connection, row: AnyRow) -> Json | None:
        before = {"listing": json.loads(row.listing), "query": row.query, "reason": row.reason}
        if row.id in self._traces.ids or self._names.redact_value(before) == before:
            return {}
        shown = select(tables.people.c.name).join_from(sightings, tables.people)
        others = set(map(fold, connection.scalars(shown.where(sightings.c.photo == row.pk))))
        query = "" if self._names.are_in(row.query, others) else row.query
        after = self._names.redact_value(before | {"query": query}, others)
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


def _stored_json(job: Job) -> Json:
    return {"request": job.request, "result": job.result, "error": job.error and job.error.model_dump()}
