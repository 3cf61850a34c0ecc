"""How a command reaches the server that holds its SQLite file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class RunningServer:
    url: str
    token: str = field(repr=False)
    """Makes its holder the operator until the server stops. They can read the database anyway."""


@contextmanager
def advertised(server: RunningServer, file: Path) -> Iterator[None]:
    file.unlink(missing_ok=True)  # an older file would keep its permissions
    with open(file, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        json.dump(asdict(server), stream)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def running_server(file: Path) -> RunningServer | None:
    try:
        return RunningServer(**json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None
