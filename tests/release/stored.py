"""Databases as text, and today's code at work on one that a release wrote."""

import json
import re
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

from tests.postgres import postgres_database
from tests.release import FOLDER, read
from tests.release.comparing import lost_values
from tests.release.installation import ask
from tests.release.services import running_services
from tests.release.stories import ACCESS

ORIGIN = "http://services.invalid"
"""In a recording, this takes the place of the stand-in services' address, whose port changes."""


def dump_sqlite(file):
    with closing(sqlite3.connect(file)) as database:
        return "\n".join(database.iterdump()) + "\n"


def load_sqlite(text, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(text)


def dump_postgres(url):
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    text = subprocess.check_output(command, encoding="utf-8")
    return re.sub(r"(?m)^(--.*|\\.*|)\n", "", text)  # comments, psql's own commands and blank lines


def load_postgres(text, url):
    import psycopg

    with psycopg.connect(url) as database:
        database.execute(text)
        # Workers go by the database's clock, which a test cannot set. The release's worker is long dead.
        database.execute("UPDATE public.procrastinate_workers SET last_heartbeat = now() - interval '1 day'")


def fill(today, text, source):
    """Loads a dump where today's code will look for it."""
    if source == "postgresql":
        load_postgres(text, today.settings["SAMEFRAME_DATABASE_URL"])
    elif source == "sqlite":
        load_sqlite(text, today.folder / "data/live/sameframe.db")
    else:
        backup = today.folder / "monday.db"
        load_sqlite(text, backup)
        before = backup.read_bytes()
        restored = today.run("restore", backup.name)
        assert restored.returncode == 0, restored.stderr
        assert backup.read_bytes() == before


def differences(client, exchanges):
    return [
        line
        for each in exchanges
        for line in lost_values(each["reply"], ask(client, each["request"]), each["request"]["url"])
    ]


@contextmanager
def opening(install, release, source, backend):
    with ExitStack() as stack:
        services = stack.enter_context(running_services(FOLDER / release, listing=False))
        settings = services.settings() | ACCESS
        if backend == "postgresql":
            settings["SAMEFRAME_DATABASE_URL"] = stack.enter_context(postgres_database())

        def recorded(name):
            return read(release, name).replace(ORIGIN, services.url)

        recording = json.loads(recorded("postgresql.json" if source == "postgresql" else "sqlite.json"))
        today = install(settings, now=recording["recordedAt"] + 60)
        fill(today, recorded(f"{source}.sql"), source)
        retries = [each for each in recording["exchanges"] if "Idempotency-Key" in each["request"]["headers"]]
        # Sign-ins have a test of their own, since a back-up holds none.
        others = [
            each
            for each in recording["exchanges"]
            if each not in retries and "sameframe_session" not in each["request"]["headers"].get("Cookie", "")
        ]

        # What must be unchanged is read before any test adds to it.
        spend = json.loads(today.run("spend", "--json").stdout)
        client = stack.enter_context(today.serving())
        yield SimpleNamespace(
            recording=recording,
            ids=recording["ids"],
            restored=source == "backup",
            spend=spend,
            differences=differences(client, others),
            retries=retries,
            today=today,
            client=client,
            services=services,
        )
