"""How a server tells the commands beside it where it is, since they cannot share its SQLite file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

from filelock import FileLock, Timeout

from app.settings import Settings


@dataclass(frozen=True)
class RunningServer:
    url: str
    token: str = field(repr=False)
    """Makes its holder the operator until the server stops. They can read the database anyway."""


@contextmanager
def advertised(server: RunningServer, settings: Settings) -> Iterator[None]:
    if not settings.database.startswith("sqlite"):
        yield
        return
    file = settings.server_file
    with _lock(settings):
        file.unlink(missing_ok=True)  # an older file would keep its permissions
        with open(file, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            json.dump(asdict(server), out)
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


def running_server(settings: Settings) -> RunningServer | None:
    """A server that was killed leaves its file but not its lock, and its port may now be another's."""
    with suppress(OSError, ValueError):
        server = RunningServer(**json.loads(settings.server_file.read_bytes()))
        try:
            with _lock(settings).acquire(blocking=False):
                settings.server_file.unlink()
        except Timeout:
            return server
    return None


def _lock(settings: Settings) -> FileLock:
    return FileLock(settings.server_file.with_suffix(".lock"))
