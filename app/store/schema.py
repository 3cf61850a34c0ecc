"""Bringing a database up to date, and stamping it with the mode whose data it holds."""

from pathlib import Path

from sqlalchemy import Connection, column, insert, inspect, select, table

from app.errors import BadSettings
from app.store.database import advisory_lock
from app.store.tables import stamp

MIGRATIONS = Path(__file__).with_name("migrations")


def prepare(connection: Connection, mode: str) -> None:
    advisory_lock(connection, "schema")
    _migrate(connection)
    stamped = connection.scalar(select(stamp.c.mode))
    if stamped is None:
        connection.execute(insert(stamp).values(mode=mode))
    else:
        require_mode(stamped, mode, holder="This database")


def require_mode(stamped: str, mode: str, *, holder: str) -> None:
    if stamped != mode:
        raise BadSettings(
            f"{holder} holds {stamped} data, and Sameframe is in {mode} mode. The two never mix: "
            f"set SAMEFRAME_MODE={stamped}, or use another database."
        )


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(select(column("version_num")).select_from(table("alembic_version")))


def revisions() -> list[str]:
    """Oldest first. Files are named after them, so an up-to-date database need not import Alembic."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def _migrate(connection: Connection) -> None:
    current = revision_of(connection)
    if current == revisions()[-1]:
        return
    if current and current not in revisions():
        raise BadSettings("This database belongs to a newer Sameframe, or to another program.")

    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
