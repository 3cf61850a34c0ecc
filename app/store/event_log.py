"""Each job's numbered events: written in batches, and followed without polling."""

import asyncio
import json
from collections.abc import AsyncGenerator, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial

import structlog
from sqlalchemy import BigInteger, Connection, bindparam, select, text, update

from app.common.shapes import Event
from app.common.tasks import stop_tasks
from app.errors import DatabaseUnavailable
from app.store.database import CONNECTION_OPTIONS, Database, libpq_url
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

POLL_SECONDS = 10.0
"""A signal can be missed, so a waiter looks for itself this often."""

_CHANNEL = "sameframe"
_NOTIFY = text("SELECT pg_notify(:channel, topic) FROM unnest(CAST(:topics AS text[])) AS topic")

log = structlog.get_logger()


def events_of(job_id: str) -> str:
    return f"events/{job_id}"


def end_of(job_id: str) -> str:
    return f"end/{job_id}"


class Topic:
    def __init__(self) -> None:
        self.watchers = 0
        self.next = asyncio.Event()
        """Take it before reading, and wait for it after, so that no signal falls in between."""

    def wake(self) -> None:
        self.next.set()
        self.next = asyncio.Event()


async def pause(signal: asyncio.Event, most_seconds: float | None = None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(POLL_SECONDS if most_seconds is None else min(most_seconds, POLL_SECONDS)):
            await signal.wait()


class Notifier:
    """Wakes whoever waits on a job. A signal carries no news: the waiter reads the database."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._topics: dict[str, Topic] = {}
        self._listener: asyncio.Task[None] | None = None

    @contextmanager
    def watch(self, name: str) -> Iterator[Topic]:
        if not self._db.file and not self._listener:
            self._listener = asyncio.create_task(self._listen(), context=Context())
        topic = self._topics.setdefault(name, Topic())
        topic.watchers += 1
        try:
            yield topic
        finally:
            topic.watchers -= 1
            if not topic.watchers:
                del self._topics[name]

    def wake(self, names: Collection[str]) -> None:
        """Signal this process, after the commit."""
        for name in names:
            if topic := self._topics.get(name):
                topic.wake()

    def announce(self, connection: Connection, names: Collection[str]) -> None:
        """Signal other processes, when this transaction commits."""
        if names and not self._db.file:
            connection.execute(_NOTIFY, {"channel": _CHANNEL, "topics": list(names)})

    async def aclose(self) -> None:
        await stop_tasks(self._listener)

    async def _listen(self) -> None:
        import psycopg

        while True:
            try:
                async with await psycopg.AsyncConnection.connect(
                    libpq_url(self._db.url), autocommit=True, **CONNECTION_OPTIONS
                ) as connection:
                    await connection.execute(f"LISTEN {_CHANNEL}")
                    self.wake(list(self._topics))
                    async for notice in connection.notifies():
                        self.wake([notice.payload])
            except psycopg.Error as error:
                log.warning("listener_lost", cause=type(error).__name__)
            await asyncio.sleep(1)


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


Page = tuple[Sequence[StoredEvent], bool]
"""Some events, and whether they are the last there will ever be."""


class JobJournal:
    """One attempt's events. It numbers them itself, so a batch that is written twice is stored once."""

    def __init__(self, event_log: "EventLog", job_id: str, attempt: int, last_seq: int) -> None:
        self._log = event_log
        self.job_id = job_id
        self.attempt = attempt
        self._seq = last_seq

    def emit(self, event: Event) -> None:
        text = to_json(event)
        self._seq += 1
        self._log.queue(self, StoredEvent(self._seq, event.name, text))

    async def flush(self) -> None:
        await self._log.flush()


class EventLog:
    def __init__(self, db: Database, notifier: Notifier) -> None:
        self._db = db
        self._notifier = notifier
        self._queued: dict[JobJournal, list[StoredEvent]] = {}
        self._writing = asyncio.Lock()
        self._flusher: asyncio.Task[None] | None = None
        self._reads: dict[tuple[asyncio.Event, int], asyncio.Task[Page]] = {}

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
        with self._notifier.watch(events_of(job_id)) as topic:
            while True:
                signal = topic.next
                page, last = await self._shared_read(signal, job_id, after)
                for event in page:
                    after = event.seq
                    yield event
                if last:
                    return
                if len(page) < _PAGE:
                    await pause(signal)

    async def aclose(self) -> None:
        await stop_tasks(*self._reads.values(), self._flusher)
        with suppress(DatabaseUnavailable):
            await self.flush()

    async def _shared_read(self, signal: asyncio.Event, job_id: str, after: int) -> Page:
        """Streams that one signal woke at the same place share one read."""
        key = (signal, after)
        if key not in self._reads:
            self._reads[key] = asyncio.create_task(self._db.read(partial(_page, job_id, after)))
            self._reads[key].add_done_callback(lambda _: self._reads.pop(key))
        return await asyncio.shield(self._reads[key])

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
        forgotten = Names.forgotten(connection)
        _APPEND.many(
            connection,
            [
                {
                    "job_id": job,
                    "seq": event.seq,
                    "name": event.name,
                    "data": forgotten.redact_titles(event.json),
                }
                for job, queued in allowed.items()
                for event in queued
            ],
        )
        self._notifier.announce(connection, list(map(events_of, allowed)))


def _page(job_id: str, after: int, connection: Connection) -> Page:
    rows = connection.execute(_PAGE_AFTER, {"job": job_id, "after": after}).all()
    page = [StoredEvent(row.seq, row.name, row.data, more=row is not rows[-1]) for row in rows]
    job = connection.execute(_PROGRESS, {"job": job_id}).first()
    reached = page[-1].seq if page else after
    return page, job is None or (job.ended_at is not None and reached >= job.last_seq)
