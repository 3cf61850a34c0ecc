"""Wakes whoever waits on a job. A signal carries no news: the waiter reads the database."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

import structlog
from sqlalchemy import Connection, text

from app.store.database import CONNECTION_OPTIONS, Database, libpq_url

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


async def pause(signal: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(POLL_SECONDS):
            await signal.wait()


class Signals:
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
        if self._listener:
            self._listener.cancel()
            await asyncio.wait([self._listener])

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
