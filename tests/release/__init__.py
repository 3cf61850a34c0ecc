"""Holds today's code to what each release stored, and to the interface that the latest one documents.

These tests use HTTP and the commands, and no internal module. Each folder here was recorded from a release,
and is never edited. When a test fails, mend the code, or declare the break in `breaks.toml`.
"""

import lzma
from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = ("e69cfe3", "efe84fe")
"""Oldest first."""


def read(release, name):
    """Recordings are compressed to a tenth of their size. `xzless` and `xzgrep` read them too."""
    return lzma.decompress((FOLDER / release / f"{name}.xz").read_bytes()).decode()
