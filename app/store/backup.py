"""Back-ups. One is a SQLite file, whichever database it came from, and restores into either."""

import asyncio
import sqlite3
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, bindparam, create_engine, func, null, select
from sqlalchemy.exc import DatabaseError

from app.common.scratch import replacing, scratch_folder
from app.errors import BadInput
from app.store import Store, tables
from app.store.database import exclusive_use, is_damage
from app.store.forgetting import Forgotten, forget, forgotten_people
from app.store.schema import prepare, require_mode, revision_of, revisions
from app.store.tables import answers, jobs

_BATCH = 2000
_LIVE_ONLY = (
    *(tables.stamp, tables.holds, tables.leases, tables.rate_limits),
    *(tables.service_states, tables.sessions, tables.visitor_days),
)
# The terms of result lists limit how long they live, and a client may be an address.
# Parents are set once every job is there.
_LEFT_EMPTY = {answers.c.listings, jobs.c.client, jobs.c.parent_id}
_COPIED = [table for table in tables.metadata.sorted_tables if table not in _LIVE_ONLY]


async def back_up(store: Store, file: Path) -> None:
    """Write one moment's state to a new file, while searches go on. Raises BadInput."""
    stop = threading.Event()
    try:
        await asyncio.to_thread(_back_up, store, file, stop)
    finally:
        stop.set()


async def restore(store: Store, file: Path, *, replace: bool = False) -> None:
    """All of it or none. Whoever the database had forgotten stays forgotten.

    Raises BadInput, and DatabaseInUse on SQLite while a server runs.
    """
    database = store.db.file
    with exclusive_use(database) if database else nullcontext():
        if not replace and await store.db.read(_holds_anything):
            message = "The database is not empty. Add --replace to overwrite what it holds."
            raise BadInput("not_empty", message)
        forgotten = await store.db.read(forgotten_people)
        async with _prepared(file, store.mode, forgotten, database) as draft:
            await store.db.write(partial(_replace_rows, draft), retry_seconds=0)


async def replace_damaged(database: Path, file: Path, mode: str) -> tuple[Path, bool]:
    """Put the back-up in a SQLite file's place. Raises what `restore` does, with nothing changed.

    Returns where the old file went, and whether its list of forgotten people could still be read.
    """
    kept = database.with_name(f"{database.name}.damaged-{datetime.now(UTC):%Y%m%d-%H%M%S}")
    with exclusive_use(database):
        forgotten = None
        with suppress(DatabaseError), _read_only(database).connect() as damaged:
            # With this, SQLite reads what is left of a file that was cut short.
            damaged.exec_driver_sql("PRAGMA writable_schema = ON")
            forgotten = forgotten_people(damaged)
        async with _prepared(file, mode, forgotten or (), database) as draft:
            _swap(database, draft, kept)
    return kept, forgotten is not None


@asynccontextmanager
async def _prepared(
    file: Path, mode: str, forgotten: Sequence[Forgotten], database: Path | None
) -> AsyncIterator[Path]:
    """A copy of the back-up, in today's format and without the forgotten. The file itself never changes."""
    try:
        _check(file, mode, database)
        with scratch_folder(database.parent if database else None) as folder:
            draft = folder / "draft"
            with _read_only(file).connect() as source:
                source.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            async with aclosing(await Store.open(f"sqlite:///{draft}", mode=mode)) as store:
                # What they spent after the back-up is not in it, so resuming them could pass their budgets.
                await store.db.write(store.jobs.cancel_all)
                done = await store.db.read(forgotten_people)
                for each in forgotten:
                    if each not in done:
                        await forget(store.db, store.jobs, each.person, ids=each.ids)
            yield draft
    except (OSError, DatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        message = f"Restoring {file} failed, so nothing was changed: {cause}."
        raise BadInput("restore_failed", message) from error


def _check(file: Path, mode: str, database: Path | None) -> None:
    if not file.is_file():
        raise BadInput("bad_backup", f"There is no file {file}.")
    if database and file.samefile(database):
        raise BadInput("bad_backup", f"{file} is the database itself.")
    if damage := damage_in(file):
        raise BadInput("bad_backup", f"{file} is damaged, or is not a back-up: {damage}.")
    with _read_only(file).connect() as source:
        revision = revision_of(source)
        if revision is None:
            raise BadInput("bad_backup", f"{file} is not a Sameframe back-up.")
        if revision not in revisions():
            raise BadInput("bad_backup", f"{file} was made by a newer version. Restore it with that one.")
        require_mode(source.execute(select(tables.stamp.c.mode)).scalar_one(), mode, holder=str(file))


def _holds_anything(connection: Connection) -> bool:
    return any(connection.execute(select(table).limit(1)).first() for table in _COPIED)


def _replace_rows(draft: Path, target: Connection) -> None:
    is_postgres = target.dialect.name == "postgresql"
    if is_postgres:
        target.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    for table in reversed(_COPIED):
        target.execute(table.delete())
    with _snapshot(_sqlite(draft)) as source:
        _copy(source, target)
    for table in _COPIED:
        if is_postgres and "pk" in table.c:
            following = select(func.coalesce(func.max(table.c.pk), 0) + 1).scalar_subquery()
            sequence = func.pg_get_serial_sequence(table.name, "pk")
            target.execute(select(func.setval(sequence, following, False)))


def _swap(database: Path, draft: Path, kept: Path) -> None:
    # The old log goes first, since SQLite would apply it to whichever file it found beside it.
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").replace(f"{kept}{suffix}")
    draft.replace(database)


def damage_in(file: Path) -> str | None:
    """SQLite's first complaint about a file, if it is damaged. Blocks while it reads all of it."""
    if not file.is_file():
        return None
    try:
        with _read_only(file).connect() as connection:
            finding = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
    except DatabaseError as error:
        return str(error.orig) if is_damage(error.orig) else None
    return None if finding == "ok" else str(finding).splitlines()[-1]


def _back_up(store: Store, file: Path, stop: threading.Event) -> None:
    if file.exists():
        raise BadInput("file_exists", f"{file} exists already. Choose a new name.")
    try:
        # Readable by its owner alone, and under its final name only once it is whole.
        with replacing(file) as draft:
            draft.touch(0o600)
            with _snapshot(store.db.url) as source, _snapshot(_sqlite(draft)) as target:
                prepare(target, store.mode)
                _copy(source, target, stop)
    except OSError as error:
        raise BadInput("cannot_write", f"{file} cannot be written: {error.strerror}.") from error
    except DatabaseError as error:
        raise BadInput("cannot_write", f"The back-up failed: {error.orig}.") from error


def _read_only(file: Path) -> Engine:
    address = f"{file.absolute().as_uri()}?mode=ro"
    return create_engine("sqlite://", creator=partial(sqlite3.connect, address, uri=True), poolclass=NullPool)


def _sqlite(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


@contextmanager
def _snapshot(url: URL) -> Iterator[Connection]:
    """A transaction that sees no later change."""
    engine = create_engine(url, poolclass=NullPool, hide_parameters=True)
    with engine.begin() as connection:
        is_sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        yield connection


def _copy(source: Connection, target: Connection, stop: threading.Event | None = None) -> None:
    for table in _COPIED:
        columns = [null().label(c.name) if c in _LEFT_EMPTY else c for c in table.c]
        batch = 5 if table in (tables.documents, tables.pictures) else _BATCH  # a row may hold megabytes
        # A photo may be the repost of a later one, which it must follow.
        order = [table.c.original.is_not(None), table.c.pk] if table is tables.photos else table.primary_key
        rows = source.execute(select(*columns).order_by(*order).execution_options(yield_per=batch))
        for some in rows.mappings().partitions():
            if stop and stop.is_set():
                raise InterruptedError
            target.execute(table.insert(), list(map(dict, some)))
    children = select(jobs.c.id.label("child"), jobs.c.parent_id).where(jobs.c.parent_id.is_not(None))
    if links := list(map(dict, source.execute(children).mappings())):
        target.execute(jobs.update().where(jobs.c.id == bindparam("child")), links)
