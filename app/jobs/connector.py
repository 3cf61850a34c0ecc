"""Procrastinate's connection, made to outlast a restart of PostgreSQL.

Left alone, its worker stops at the first lost connection, and loses the paid calls that are in flight.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, LiteralString, TypeVar

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException

from app.store.database import CONNECTION_OPTIONS

T = TypeVar("T")

_PAUSE_SECONDS = 0.5


class PatientConnector(PsycopgConnector):
    def __init__(self, url: str) -> None:
        super().__init__(
            conninfo=url,
            kwargs=CONNECTION_OPTIONS,
            configure=_autocommit,
            min_size=1,
            max_size=3,
            timeout=2,
            # Giving up early starts the pool's back-off afresh, so it notices the server's return soon.
            reconnect_timeout=2,
        )
        self.patient = True

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            await self._insist(partial(super().execute_query_async, query, **arguments))
        except ConnectorException as error:
            # Its way of saying that a ticket is gone: another worker's sweep took it, which is in order.
            if not isinstance(error.__cause__, psycopg.errors.RaiseException):
                raise

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        return dict(await self._insist(partial(super().execute_query_one_async, query, **arguments)))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        return list(await self._insist(partial(super().execute_query_all_async, query, **arguments)))

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        await self._insist(partial(super().listen_notify, on_notification, list(channels)))

    async def _insist(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await call()
            except ConnectorException as error:
                if not (self.patient and isinstance(error.__cause__, psycopg.OperationalError)):
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)


async def _autocommit(connection: psycopg.AsyncConnection[Any]) -> None:
    """A worker that freezes between a statement and its commit would keep its locks."""
    await connection.set_autocommit(True)
