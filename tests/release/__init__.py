"""Holds today's code to what each release offered and stored. A folder here is one release, as recorded.

These tests use the commands, HTTP and the Python names that the docs mention, and nothing else of `app`.
A failure means that a promise is broken: mend the code, and never edit a recording.
"""

import json
import lzma
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
RELEASES = sorted(file.parent for file in FOLDER.glob("*/openapi.json"))

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name, scope="module")


def read(file):
    return lzma.decompress(file.with_name(f"{file.name}.xz").read_bytes()).decode()


def read_json(file):
    return json.loads(file.read_text(encoding="utf-8"))
