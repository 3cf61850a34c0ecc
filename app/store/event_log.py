"""Each job's numbered events: written in batches, and followed without polling."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial

import structlog
from sqlalchemy import BigInteger, Connection, bindparam, select, update

from app.common.shapes import Event
from app.common.tasks import SharedWork, stop_tasks
from app.errors import DatabaseUnavailable
from app.store.database import Database
from app.store.notifier import Notifier, pause
from app.store.redaction import Names
from app.store.sql import Json, Upsert, among, to_json
from app.store.tables import events, jobs

FLUSH_SECONDS = 0.02
_PAGE = 200

_AFTER = (
    select(events.c.seq, events.c.name, events.c.data)
    .where(events.c.job_id == bindparam("job"), events.c.seq > bindparam("after", type_=BigInteger))
    .order_by(events.c.seq)
)
_PAGE_AFTER = _AFTER.limit(_PAGE)
_PROGRESS = select(jobs.c.last_seq, jobs.c.ended_at).where(jobs.c.id == bindparam("job"))
_OPEN_ATTEMPTS = (
    select(jobs.c.id, jobs.c.attempt)
    .where(among(jobs.c.id, "ids"), jobs.c.ended_at.is_(None))
    .order_by(jobs.c.id)
    .with_for_update(key_share=True)
)
_ADVANCE = update(jobs).where(jobs.c.id == bindparam("job")).values(last_seq=bindparam("seq"))
_APPEND = Upsert(events)
_LARGEST_SEQ = 2**31

log = structlog.get_logger()


def events_of(job_id: str) -> str:
    return f"events/{job_id}"


@dataclass(frozen=True, slots=True)
class StoredEvent:
    """The ending is named after the job's status, and its data is empty."""

    seq: int
    name: str
    json: str
    more: bool = field(default=False, compare=False)
    """For a follower: the next event is already at hand."""

    @property
    def data(self) -> Json:
        return dict(json.loads(self.json))


@dataclass(eq=False)
class JobJournal:
    """One attempt's events. It numbers them itself, so a batch that is written twice is stored once."""

    event_log: "EventLog"
    job_id: str
    attempt: int
    last_seq: int

    def emit(self, event: Event) -> None:
        text = to_json(event)
        self.last_seq += 1
        self.event_log.queue(self, StoredEvent(self.last_seq, event.name, text))

    async def flush(self) -> None:
        await self.event_log.flush()


class EventLog:
    def __init__(self, db: Database, notifier: Notifier) -> None:
        self._db = db
        self._notifier = notifier
        self._queued: dict[JobJournal, list[StoredEvent]] = {}
        self._writing = asyncio.Lock()
        self._flusher: asyncio.Task[None] | None = None
        self._reads = SharedWork()

    def queue(self, journal: JobJournal, event: StoredEvent) -> None:
        self._queued.setdefault(journal, []).append(event)
        if not self._flusher or self._flusher.done():
            self._flusher = asyncio.create_task(self._keep_flushing(), context=Context())

    async def flush(self) -> None:
        """Write every job's queued events in one transaction."""
        async with self._writing:
            batch, self._queued = self._queued, {}
            if not batch:
                return
            try:
                await self._db.write(partial(self._append, batch))
            except (DatabaseUnavailable, asyncio.CancelledError):
                for journal, unsure in batch.items():
                    self._queued[journal] = unsure + self._queued.get(journal, [])
                raise
            self._notifier.wake([events_of(journal.job_id) for journal in batch])

    async def stored(self, job_id: str, after: int = 0) -> Sequence[StoredEvent]:
        values = {"job": job_id, "after": min(after, _LARGEST_SEQ)}
        return await self._db.read(lambda c: [StoredEvent(*row) for row in c.execute(_AFTER, values)])

    async def follow(self, job_id: str, after: int = 0) -> AsyncGenerator[StoredEvent, None]:
        """Replay, then follow. It stops after the ending, or when the job is deleted."""
        after = min(after, _LARGEST_SEQ)
        while True:
            signal = self._notifier.next_signal(events_of(job_id))
            # Streams that one signal woke at the same place share one read.
            read = partial(self._db.read, partial(_page, job_id, after))
            page, last = await self._reads.run((signal, after), read)
            for event in page:
                after = event.seq
                yield event
            if last:
                return
            if len(page) < _PAGE:
                await pause(signal)

    async def aclose(self) -> None:
        await stop_tasks(*self._reads.under_way.values(), self._flusher)
        with suppress(DatabaseUnavailable):
            await self.flush()

    async def _keep_flushing(self) -> None:
        while self._queued:
            await asyncio.sleep(FLUSH_SECONDS)
            try:
                await self.flush()
            except DatabaseUnavailable as error:
                log.warning("events_delayed", cause=error.cause)
                await asyncio.sleep(1)

    def _append(self, batch: Mapping[JobJournal, Sequence[StoredEvent]], connection: Connection) -> None:
        attempts = dict(connection.execute(_OPEN_ATTEMPTS, {"ids": [j.job_id for j in batch]}).all())
        allowed = {j.job_id: queued for j, queued in batch.items() if attempts.get(j.job_id) == j.attempt}
        if not allowed:
            return
        connection.execute(_ADVANCE, [{"job": job, "seq": queued[-1].seq} for job, queued in allowed.items()])
        redact = Names.forgotten(connection).redact_titles
        rows = [
            {"job_id": job, "seq": event.seq, "name": event.name, "data": redact(event.json)}
            for job, queued in allowed.items()
            for event in queued
        ]
        _APPEND.many(connection, rows)
        self._notifier.announce(connection, list(map(events_of, allowed)))


def _page(job_id: str, after: int, connection: Connection) -> tuple[list[StoredEvent], bool]:
    """Some events, and whether they are the last there will ever be."""
    rows = connection.execute(_PAGE_AFTER, {"job": job_id, "after": after}).all()
    page = [StoredEvent(row.seq, row.name, row.data, more=row is not rows[-1]) for row in rows]
    job = connection.execute(_PROGRESS, {"job": job_id}).first()
    reached = page[-1].seq if page else after
    return page, job is None or (job.ended_at is not None and reached >= job.last_seq)
