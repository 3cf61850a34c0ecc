"""Connections, and the threads that keep them off the event loop."""

import asyncio
import math
import os
import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, bindparam, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.sql import Executable

from app.errors import BadSettings, DatabaseDamaged, DatabaseInUse, DatabaseUnavailable
from app.store.sql import AnyRow
from app.store.tables import stamp

T = TypeVar("T")

RETRY_SECONDS = 60.0
"""How long a transaction is tried again while PostgreSQL is away."""

LEAST_FREE_BYTES = 8_000_000
"""With less, SQLite's log may not have room for what the jobs that are running will write."""

_SQLITE_READERS = 3
_SQLITE_WRITER = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -16000;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 32000000;
"""
CONNECTION_OPTIONS: dict[str, Any] = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
"""For libpq, which would otherwise wait for hours on a server that has vanished."""
_POSTGRES_CONNECTIONS = 5
# A worker that freezes inside a transaction would otherwise hold its row locks against every other.
_POSTGRES_SESSION = "SET idle_in_transaction_session_timeout = '5s'; SET jit = off"
_PROBE = select(1)
_ADVISORY_LOCK = select(func.pg_advisory_xact_lock(bindparam("lock")))


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise BadSettings("SAMEFRAME_DATABASE_URL is not a URL.") from None
    backend = url.get_backend_name()
    if backend == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(Path(url.database).expanduser().resolve()))
    if backend not in ("postgresql", "postgres"):
        raise BadSettings("SAMEFRAME_DATABASE_URL must be sqlite:///FILE or postgresql://HOST/DATABASE.")
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise BadSettings("PostgreSQL needs the postgres extra: install sameframe[postgres].")
    return url.set(drivername="postgresql+psycopg")


def _make_ready(file: Path) -> None:
    # SQLite would open such a file for reading, and fail only at the first write.
    if os.access(file, os.R_OK) and not os.access(file, os.W_OK):
        raise BadSettings(f"The database at {file} is read-only. Make it writable.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadSettings(f"The folder for {file} cannot be made: {error.strerror}.") from error


def is_damage(error: BaseException | None) -> bool:
    """Whether it is SQLite's complaint that its file is corrupt."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def libpq_url(url: URL) -> str:
    return url.set(drivername="postgresql").render_as_string(hide_password=False)


@contextmanager
def exclusive_use(file: Path) -> Iterator[None]:
    """Be the one process that runs this SQLite database's jobs. The lock goes when its holder dies."""
    lock = FileLock(file.with_name(f"{file.name}.lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DatabaseInUse(file) from None
    except OSError as error:
        raise BadSettings(f"The file {lock.lock_file} cannot be written to: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def advisory_lock(connection: Connection, name: str) -> None:
    """Hold this lock until the transaction ends. On SQLite, writers take turns already."""
    if connection.dialect.name == "postgresql":
        connection.execute(_ADVISORY_LOCK, {"lock": zlib.crc32(name.encode())})


class Database:
    """Runs one whole transaction per hop to a thread, so a cancelled task never leaves half of one."""

    def __init__(self, url: URL, clock: Callable[[], float] = time.time) -> None:
        self.url = url
        self.now = clock
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        """None on PostgreSQL."""
        self._stopping = threading.Event()
        self._damaged = self._write_failed = False
        if self.file:
            _make_ready(self.file)
            writers, readers, connect = 1, _SQLITE_READERS, _sqlite
        else:
            writers, readers, connect = _POSTGRES_CONNECTIONS, _POSTGRES_CONNECTIONS, _postgres
        self._writer = connect(url, writers, writes=True)
        self._reader = connect(url, readers + 1, writes=False)
        self._write_threads = ThreadPoolExecutor(writers, "store-write")
        self._read_threads = ThreadPoolExecutor(readers, "store-read")
        self._probe_thread = ThreadPoolExecutor(1, "store-probe")

    @property
    def place(self) -> str:
        """Where it is, without a password."""
        return str(self.file or f"{self.url.host or 'localhost'}:{self.url.port or 5432}/{self.url.database}")

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Each statement of `work` sees all that was committed before it."""
        return await self._start(self._read_threads, self._reader, work, RETRY_SECONDS)

    async def rows(self, query: Executable, **values: object) -> Sequence[AnyRow]:
        return await self.read(lambda connection: connection.execute(query, values).all())

    async def write(self, work: Callable[[Connection], T], *, retry_seconds: float = RETRY_SECONDS) -> T:
        """Run `work` in a transaction. If the caller is cancelled, it still runs to its end first.

        A connection lost during the commit leaves the outcome unknown, and `work` is run again.
        So running it twice must do no harm.
        """
        outcome = self._start(self._write_threads, self._writer, work, retry_seconds)
        try:
            await asyncio.wait([outcome])
        except asyncio.CancelledError:
            outcome.add_done_callback(asyncio.Future.exception)  # nobody is left to hear of a failure
            await asyncio.wait([outcome])
            raise
        return outcome.result()

    async def fault(self) -> str | None:
        """What keeps it from storing things, in words that anyone may see. None if it is ready.

        It reads on a thread of its own, so that a busy server does not look like a dead one.
        It tries a write only after one has failed, until it succeeds.
        """
        fault = "The database does not answer."
        try:
            async with asyncio.timeout(2):
                free = await self._start(self._probe_thread, self._reader, self._free_bytes, retry_seconds=0)
                if free < LEAST_FREE_BYTES:
                    return "The database's disk is full."
                if self._write_failed:
                    fault = "The database cannot be written to. Its disk may be full."
                    await self._start(self._write_threads, self._writer, _rewrite_stamp, retry_seconds=0)
                    self._write_failed = False
        except (DatabaseUnavailable, OSError):
            return "The database is damaged." if self._damaged else fault
        return "The database is damaged." if self._damaged else None

    def _free_bytes(self, connection: Connection) -> float:
        """PostgreSQL's disk cannot be seen from here."""
        connection.execute(_PROBE)
        return shutil.disk_usage(self.file.parent).free if self.file else math.inf

    async def scrub(self) -> None:
        """Overwrite SQLite's write-ahead log, which still holds what was just deleted."""

        def checkpoint() -> None:
            with closing(self._writer.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

        if self.file:
            await asyncio.get_running_loop().run_in_executor(self._write_threads, checkpoint)

    def stop_waiting(self) -> None:
        """From now on, fail at once if the database is away: the process is stopping."""
        self._stopping.set()

    async def aclose(self) -> None:
        self.stop_waiting()
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        for threads in (self._probe_thread, self._read_threads, self._write_threads):
            threads.shutdown()
        self._reader.dispose()
        self._writer.dispose()

    def _start(
        self,
        threads: ThreadPoolExecutor,
        engine: Engine,
        work: Callable[[Connection], T],
        retry_seconds: float,
    ) -> asyncio.Future[T]:
        deadline = time.monotonic() + retry_seconds
        return asyncio.get_running_loop().run_in_executor(threads, self._run, engine, work, deadline)

    def _run(self, engine: Engine, work: Callable[[Connection], T], deadline: float) -> T:
        pause = 0.0  # The first failure may be a stale connection to a server that is back already.
        while True:
            try:
                with engine.begin() as connection:
                    return work(connection)
            except DBAPIError as error:
                if is_damage(error.orig):
                    self._damaged = True
                    raise DatabaseDamaged(str(error.orig)) from error
                if not (error.connection_invalidated or isinstance(error, OperationalError)):
                    raise
                self._write_failed |= engine is self._writer
                if self.file or (pause and (time.monotonic() > deadline or self._stopping.wait(pause))):
                    raise DatabaseUnavailable(str(error.orig).strip().partition("\n")[0]) from error
                pause = min(1.0, pause * 2 + 0.05)


_engine = partial(create_engine, max_overflow=0, hide_parameters=True)


def _sqlite(url: URL, size: int, *, writes: bool) -> Engine:
    engine = _engine(url, pool_size=size, connect_args={"timeout": RETRY_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript(_SQLITE_WRITER if writes else "PRAGMA query_only = ON")

    if writes:
        # A plain BEGIN that reads and then writes fails at once if another process wrote in between.
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


def _postgres(url: URL, size: int, *, writes: bool) -> Engine:
    level = "READ COMMITTED" if writes else "AUTOCOMMIT"
    options = CONNECTION_OPTIONS | {"client_encoding": "utf8"}
    engine = _engine(url, pool_size=size, isolation_level=level, connect_args=options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(_POSTGRES_SESSION)
        connection.commit()

    return engine


def _rewrite_stamp(connection: Connection) -> None:
    """A write that changes nothing. SQLite would skip an UPDATE to the same value."""
    advisory_lock(connection, "schema")
    mode = connection.scalar(stamp.delete().returning(stamp.c.mode))
    connection.execute(stamp.insert().values(mode=mode))
