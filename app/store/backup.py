"""Back-ups. One is a SQLite file, whichever database it came from, and restores into either."""

import asyncio
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import (
    URL,
    Connection,
    NullPool,
    Table,
    bindparam,
    create_engine,
    func,
    insert,
    null,
    select,
    update,
)
from sqlalchemy.exc import DatabaseError

from app.errors import BadInput
from app.scratch import replacing, scratch_folder
from app.store import Store, schema, tables
from app.store.database import exclusive_use, is_damage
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
    """All of it or none. Raises BadInput, and DatabaseInUse on SQLite while a server runs."""
    with ExitStack() as stack:
        if store.db.file:
            stack.enter_context(exclusive_use(store.db.file))
        await store.db.write(lambda target: _restore(store, file, target, replace=replace), retry_seconds=0)


async def replace_damaged(database: Path, file: Path, mode: str) -> Path:
    """Restore into a new SQLite file, and put that in the database's place. Returns where the old one went.

    Raises what `restore` does, with nothing changed.
    """
    kept = database.with_name(f"{database.name}.damaged-{datetime.now(UTC):%Y%m%d-%H%M%S}")
    with exclusive_use(database), scratch_folder(database.parent) as folder:
        draft = folder / database.name
        async with aclosing(await Store.open(f"sqlite:///{draft}", mode=mode)) as store:
            await restore(store, file)
        _swap(database, draft, kept)
    return kept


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
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error) if is_damage(error) else None
    return None if finding == "ok" else str(finding).splitlines()[-1]


def _back_up(store: Store, file: Path, stop: threading.Event) -> None:
    if file.exists():
        raise BadInput("file_exists", f"{file} exists already. Choose a new name.")
    try:
        # Readable by its owner alone, and under its final name only once it is whole.
        with replacing(file) as draft:
            draft.touch(0o600)
            with _snapshot(store.db.url) as source, _snapshot(_sqlite(draft)) as target:
                schema.prepare(target, store.mode)
                _copy(source, target, stop)
    except OSError as error:
        raise BadInput("cannot_write", f"{file} cannot be written: {error.strerror}.") from error
    except DatabaseError as error:
        raise BadInput("cannot_write", f"The back-up failed: {error.orig}.") from error


def _restore(store: Store, file: Path, target: Connection, *, replace: bool) -> None:
    if not file.is_file():
        raise BadInput("bad_backup", f"There is no file {file}.")
    if store.db.file and file.samefile(store.db.file):
        raise BadInput("bad_backup", f"{file} is the database itself.")
    if damage := damage_in(file):
        raise BadInput("bad_backup", f"{file} is damaged, or is not a back-up: {damage}.")
    if not replace and any(target.execute(select(table).limit(1)).first() for table in _COPIED):
        raise BadInput("not_empty", "The database is not empty. Add --replace to overwrite what it holds.")
    if not store.db.file:
        target.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    try:
        with _up_to_date(file, store.mode) as source:
            for table in reversed(_COPIED):
                target.execute(table.delete())
            _copy(source, target)
    except DatabaseError as error:
        message = f"Copying {file} into {store.db.place} failed, so nothing was changed: {error.orig}."
        raise BadInput("restore_failed", message) from error
    if not store.db.file:
        _resume_numbering(target)
    # What they spent after the back-up is not in it, so resuming them could pass their budgets.
    store.jobs.cancel_all(target)


@contextmanager
def _up_to_date(file: Path, mode: str) -> Iterator[Connection]:
    """The back-up in today's format. An older one is migrated in a copy, so the file never changes."""
    with _snapshot(_sqlite(file)) as source:
        revision = schema.revision_of(source)
        if revision is None:
            raise BadInput("bad_backup", f"{file} is not a Sameframe back-up.")
        if revision not in schema.revisions():
            raise BadInput("bad_backup", f"{file} was made by a newer version. Restore it with that one.")
        schema.require_mode(source.execute(select(tables.stamp.c.mode)).scalar_one(), mode, holder=str(file))
        if revision == schema.revisions()[-1]:
            yield source
            return
    with scratch_folder() as folder:
        copy = shutil.copyfile(file, folder / "backup")
        with _snapshot(_sqlite(copy)) as source:
            schema.prepare(source, mode)
            yield source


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
        # A supplied photo may have become the repost of a later one, which it must follow.
        order = [table.c.supplied, table.c.pk] if table is tables.photos else table.primary_key
        rows = source.execute(select(*columns).order_by(*order).execution_options(yield_per=batch))
        for some in rows.mappings().partitions():
            if stop and stop.is_set():
                raise InterruptedError
            target.execute(insert(table), list(map(dict, some)))
    children = select(jobs.c.id.label("child"), jobs.c.parent_id).where(jobs.c.parent_id.is_not(None))
    if links := list(map(dict, source.execute(children).mappings())):
        target.execute(update(jobs).where(jobs.c.id == bindparam("child")), links)


def _resume_numbering(target: Connection) -> None:
    numbered: list[Table] = [table for table in _COPIED if "pk" in table.c]
    for table in numbered:
        following = select(func.coalesce(func.max(table.c.pk), 0) + 1).scalar_subquery()
        target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "pk"), following, False)))
