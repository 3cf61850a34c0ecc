"""What running processes share, and no back-up holds: locks, rate limits, services' states and sign-ins."""

import asyncio
import hashlib
import json
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from weakref import WeakValueDictionary

from sqlalchemy import ColumnElement, Connection, Double, bindparam, delete, extract, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.sql import Executable

from app.common.shapes import Failure
from app.common.tasks import stop_tasks
from app.errors import SETUP_FAULTS, DatabaseUnavailable, ServiceError
from app.store.database import RETRY_SECONDS, Database
from app.store.sql import Upsert, among, to_json
from app.store.tables import leases, rate_limits, service_states, sessions

LEASE_SECONDS = 10.0

# Workers' clocks may disagree, so they all go by the database's.
DATABASE_TIME = extract("epoch", func.clock_timestamp()).cast(Double)

_THIS = sessions.c.digest == bindparam("cookie")
_BEGIN = Upsert(sessions)
_IS_OPEN = select(sessions.c.digest).where(_THIS, sessions.c.until > bindparam("now"))

_REPEAT_SECONDS = 60
_SET = Upsert(service_states, "called_at", "failure", "cooldown_until")


def up_for(seconds: float | ColumnElement[float]) -> ColumnElement[bool]:
    """Whether PostgreSQL has run for this long. Before that, silence may be its own fault."""
    return DATABASE_TIME - extract("epoch", func.pg_postmaster_start_time()).cast(Double) > seconds


_SECONDS: ColumnElement[float] = bindparam("seconds", type_=Double)
_UNTIL = DATABASE_TIME + _SECONDS
_MINE = leases.c.holder == bindparam("me")
_TAKE = (
    insert(leases)
    .values(key=bindparam("wanted"), holder=bindparam("me"), until=_UNTIL)
    .on_conflict_do_update(
        index_elements=[leases.c.key],
        set_={"holder": bindparam("me"), "until": _UNTIL},
        where=((leases.c.until < DATABASE_TIME) & up_for(_SECONDS)) | _MINE,
    )
    .returning(leases.c.key)
)
_RENEW = update(leases).where(among(leases.c.key, "keys"), _MINE).values(until=_UNTIL)
_GIVE_UP = delete(leases).where(leases.c.key == bindparam("wanted"), _MINE)


class LocalLocks:
    """One holder for each key at a time. It is enough on SQLite, where one process runs every job."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def hold(self, key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    async def aclose(self) -> None:
        pass


class Leases:
    """Locks across processes, on PostgreSQL.

    A lease lapses unless it is renewed. An advisory lock would not: a frozen process keeps its connection.
    """

    def __init__(self, db: Database, seconds: float) -> None:
        self._db = db
        self._seconds = seconds
        self._me = {"me": secrets.token_hex(8), "seconds": seconds}
        self._local = LocalLocks()
        self._held: set[str] = set()
        self._renewer: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def hold(self, key: str) -> AsyncIterator[None]:
        values = self._me | {"wanted": key}
        self._renewer = self._renewer or asyncio.create_task(self._keep_renewing())
        async with self._local.hold(key):
            try:
                pause = 0.02
                while await self._db.write(lambda connection: connection.scalar(_TAKE, values)) is None:
                    await asyncio.sleep(pause)
                    pause = min(0.25, pause * 1.5)
                self._held.add(key)
                yield
            finally:
                self._held.discard(key)
                await self._try(_GIVE_UP, values, retry_seconds=0)

    async def aclose(self) -> None:
        await stop_tasks(self._renewer)

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / 4)
            if keys := list(self._held):
                await self._try(_RENEW, self._me | {"keys": keys}, RETRY_SECONDS)

    async def _try(self, statement: Executable, values: Mapping[str, object], retry_seconds: float) -> None:
        with suppress(DatabaseUnavailable):
            await self._db.write(lambda c: c.execute(statement, values), retry_seconds=retry_seconds)


_CREATE_LIMIT = Upsert(rate_limits)
_THIS_LIMIT = rate_limits.c.name == bindparam("limit")
_LOCK_LIMIT = select(rate_limits.c.starts).where(_THIS_LIMIT).with_for_update()
_NOW = select(DATABASE_TIME)
_BOOK = update(rate_limits).where(_THIS_LIMIT)


class SharedRateLimiter:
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
        this = {"limit": self._name}
        while (booked := connection.scalar(_LOCK_LIMIT, this)) is None:
            _CREATE_LIMIT.one(connection, name=self._name, starts="[]")
        now: float = connection.execute(_NOW).scalar_one()
        starts: list[float] = [start for start in json.loads(booked) if start > now - self._seconds]
        start = starts[-self._calls] + self._seconds if len(starts) >= self._calls else now
        connection.execute(_BOOK, this | {"starts": to_json([*starts, start][-self._calls :])})
        return start - now


class Sessions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def begin(self, cookie: str, seconds: float) -> None:
        until = self._db.now() + seconds
        await self._db.write(lambda connection: _BEGIN.one(connection, digest=_digest(cookie), until=until))

    async def is_open(self, cookie: str) -> bool:
        return bool(await self._db.rows(_IS_OPEN, cookie=_digest(cookie), now=self._db.now()))

    async def end(self, cookie: str) -> None:
        await self._db.write(lambda c: c.execute(delete(sessions).where(_THIS), {"cookie": _digest(cookie)}))


def _digest(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()


@dataclass(frozen=True)
class ServiceState:
    called_at: datetime
    """To within a minute."""
    failure: Failure | None
    cooldown_until: datetime | None
    """Set while the cooldown that its failure began lasts. A call that goes otherwise ends it."""


class ServiceStates:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._written: dict[str, tuple[str | None, float]] = {}

    async def note(self, service: str, error: ServiceError | None) -> None:
        """It writes only a change, or else once a minute."""
        # An error about one picture or prompt says nothing of the service.
        if error and not (error.retryable or error.code in SETUP_FAULTS):
            return
        now, code = self._db.now(), error.code if error else None
        last_code, last_time = self._written.get(service, (None, 0))
        if code == last_code and now < last_time + _REPEAT_SECONDS:
            return
        self._written[service] = code, now
        row = {
            "service": service,
            "called_at": now,
            "failure": error and to_json(Failure.of(error)),
            "cooldown_until": now + error.cooldown_seconds if error and error.cooldown_seconds else None,
        }
        with suppress(DatabaseUnavailable):
            await self._db.write(lambda connection: _SET.one(connection, **row), retry_seconds=0)

    async def latest(self) -> dict[str, ServiceState]:
        """By service."""
        states = {}
        for row in await self._db.rows(select(service_states)):
            is_cooling = row.cooldown_until and row.cooldown_until > self._db.now()
            states[row.service] = ServiceState(
                datetime.fromtimestamp(row.called_at, UTC),
                Failure.model_validate_json(row.failure) if row.failure else None,
                datetime.fromtimestamp(row.cooldown_until, UTC) if is_cooling else None,
            )
        return states

    async def in_cooldown(self, service: str) -> bool:
        state = (await self.latest()).get(service)
        return bool(state and state.cooldown_until)
