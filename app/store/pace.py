"""A provider's pace, kept across every process that shares a PostgreSQL database."""

import asyncio
import json

from sqlalchemy import Connection, bindparam, select, update

from app.store.database import Database
from app.store.locks import DATABASE_TIME
from app.store.sql import Upsert, to_json
from app.store.tables import paces

_CREATE = Upsert(paces)
_THIS = paces.c.name == bindparam("pace")
_LOCK = select(paces.c.starts).where(_THIS).with_for_update()
_NOW = select(DATABASE_TIME)
_BOOK = update(paces).where(_THIS)


class SharedPace:
    """At most `calls` start in any `seconds`."""

    def __init__(self, db: Database, name: str, calls: float, seconds: float) -> None:
        self._db = db
        self._name = name
        self._calls = max(1, int(calls))
        self._seconds = seconds * self._calls / calls
        self._turn = asyncio.Lock()

    async def wait(self) -> None:
        # One booking at a time for each process: workers share fairly, and a cancelled search wastes little.
        async with self._turn:
            await asyncio.sleep(await self._db.write(self._book))

    def _book(self, connection: Connection) -> float:
        """Book the next free start, and return how far off it is."""
        this = {"pace": self._name}
        while (booked := connection.scalar(_LOCK, this)) is None:
            _CREATE.one(connection, name=self._name, starts="[]")
        now: float = connection.execute(_NOW).scalar_one()
        starts: list[float] = [start for start in json.loads(booked) if start > now - self._seconds]
        start = starts[-self._calls] + self._seconds if len(starts) >= self._calls else now
        connection.execute(_BOOK, this | {"starts": to_json([*starts, start][-self._calls :])})
        return start - now
