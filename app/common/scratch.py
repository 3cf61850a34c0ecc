"""Temporary folders that are removed even if their process is killed.

Each has a lock beside it, which the system releases when its holder dies. So whoever comes later can tell
an abandoned folder from one that another process is still using.
"""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "sameframe-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder that only its owner can read, by default in the system's temporary folder. Blocks."""
    parent = parent or Path(tempfile.gettempdir())
    parent.stat()  # The lock would create a missing parent.
    remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{uuid.uuid4().hex}"
    with _removed_afterwards(folder):
        folder.mkdir(0o700)
        yield folder


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write, which takes the place of `file` only once it is whole. Blocks."""
    with scratch_folder(file.parent) as folder:
        draft = folder / "draft"
        yield draft
        draft.replace(file)


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the scratch folders in `parent` whose processes have died. Blocks."""
    for folder in (parent or Path(tempfile.gettempdir())).glob(_PREFIX + "[0-9a-f]" * 32):
        # It is in use, or another user's.
        with suppress(OSError), _removed_afterwards(folder):
            pass


@contextmanager
def _removed_afterwards(folder: Path) -> Iterator[None]:
    """Raises TimeoutError if someone else holds the folder."""
    lock = FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
