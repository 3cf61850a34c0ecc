"""Records a release in a new folder beside this file.

    .ci/postgres run uv run python -m tests.release.record CHECKOUT NAME

CHECKOUT is the release's source, with every extra installed in its `.venv`. First add what it stores to
`stories.py`, and what its docs show to `interface.py`, `describe.py` and `settings.env`. Afterwards add it to
`RELEASES`, delete the last release's `interface.json.xz`, and delete the lines of `breaks.toml` that are
no longer needed.
"""

import json
import lzma
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psycopg
import typer

from tests.release import stories
from tests.release.installation import Installation, ask, offline_demo
from tests.release.interface import observe
from tests.release.services import PHOTOS, draw, running_services
from tests.release.stored import ORIGIN, dump_postgres, dump_sqlite

# An MP4 is too large for a fixture. The release itself deletes it after a day.
_DROP_VIDEO_FILES = "DELETE FROM documents WHERE kind = 'video'"


def write(file, text):
    file.with_name(f"{file.name}.xz").write_bytes(lzma.compress(text.encode()))


def exchanges(client, requests):
    return [{"request": request, "reply": ask(client, request)} for request in requests]


def record_demo(release, folder):
    release.settings = release.settings | {"SAMEFRAME_KEEP_PICTURES_MB": "0"}  # they would take a megabyte
    with release.serving() as client:
        recorded = exchanges(client, stories.in_the_demo(client))
    write(folder / "demo.json", json.dumps({"recordedAt": time.time(), "exchanges": recorded}, indent=1))
    write(folder / "demo.sql", dump_sqlite(release.folder / "data/demo/sameframe.db"))


def record_live(release, folder, postgres_url=None):
    name = "postgresql" if postgres_url else "sqlite"
    file = release.folder / "data/live/sameframe.db"
    with running_services(folder, listing=True) as services:
        release.settings = services.settings() | stories.ACCESS | {"SAMEFRAME_CONCURRENT_JOBS": "1"}
        if postgres_url:
            release.settings["SAMEFRAME_DATABASE_URL"] = postgres_url
        with release.serving() as client:
            ids, requests = stories.in_live_mode(client, release, services)
            with closing(
                psycopg.connect(postgres_url) if postgres_url else sqlite3.connect(file)
            ) as database:
                database.execute(_DROP_VIDEO_FILES)
                database.commit()
            recorded = exchanges(client, requests)
            ids |= stories.leave_unfinished(client, services)

    spend = json.loads(release.run("spend", "--json").stdout)
    facts = {"recordedAt": time.time(), "ids": ids, "spend": spend, "exchanges": recorded}
    if postgres_url:
        dumps = {name: dump_postgres(postgres_url)}
    else:
        assert release.run("backup", "backup.db").returncode == 0
        dumps = {name: dump_sqlite(file), "backup": dump_sqlite(release.folder / "backup.db")}
    for dump_name, text in dumps.items():
        write(folder / f"{dump_name}.sql", text.replace(services.url, ORIGIN))
    write(folder / f"{name}.json", json.dumps(facts, indent=1).replace(services.url, ORIGIN))


def main(checkout: Path, name: str):
    postgres_url = os.environ["TEST_POSTGRES_URL"]
    folder = Path(__file__).with_name(name)
    (folder / "pictures").mkdir(parents=True)
    for number in PHOTOS:
        (folder / f"pictures/{number}.jpg").write_bytes(draw(number))

    with tempfile.TemporaryDirectory() as scratch, offline_demo() as demo:

        def release():
            python = checkout.absolute() / ".venv/bin/python"
            return Installation(Path(tempfile.mkdtemp(dir=scratch)), demo, python, checkout.absolute())

        record_live(release(), folder)
        record_live(release(), folder, postgres_url)
        record_demo(release(), folder)
        write(folder / "interface.json", json.dumps(observe(release()), indent=1))


if __name__ == "__main__":
    typer.run(main)
