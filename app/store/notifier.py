"""Wakes whoever waits on a job, in any process. A signal carries no news: the waiter reads the database."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from contextvars import Context
from weakref import WeakValueDictionary

import structlog
from sqlalchemy import Connection, text

from app.common.tasks import stop_tasks
from app.store.database import CONNECTION_OPTIONS, Database, libpq_url

POLL_SECONDS = 10.0
"""A signal can be missed, so a waiter looks for itself this often."""

_CHANNEL = "sameframe"
_NOTIFY = text("SELECT pg_notify(:channel, topic) FROM unnest(CAST(:topics AS text[])) AS topic")

log = structlog.get_logger()


async def pause(signal: asyncio.Event, most_seconds: float | None = None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(POLL_SECONDS if most_seconds is None else min(most_seconds, POLL_SECONDS)):
            await signal.wait()


class Notifier:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._signals = WeakValueDictionary[str, asyncio.Event]()
        self._listener: asyncio.Task[None] | None = None

    def next_signal(self, topic: str) -> asyncio.Event:
        """Take it before reading, and wait for it after, so that no signal falls in between."""
        if not self._db.file and not self._listener:
            self._listener = asyncio.create_task(self._listen(), context=Context())
        return self._signals.setdefault(topic, asyncio.Event())

    def wake(self, topics: Collection[str]) -> None:
        """Signal this process, after the commit."""
        for topic in topics:
            if signal := self._signals.pop(topic, None):
                signal.set()

    def announce(self, connection: Connection, topics: Collection[str]) -> None:
        """Signal other processes, when this transaction commits."""
        if topics and not self._db.file:
            connection.execute(_NOTIFY, {"channel": _CHANNEL, "topics": list(topics)})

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
                    self.wake(list(self._signals))
                    async for notice in connection.notifies():
                        self.wake([notice.payload])
            except psycopg.Error as error:
                log.warning("listener_lost", cause=type(error).__name__)
            await asyncio.sleep(1)
