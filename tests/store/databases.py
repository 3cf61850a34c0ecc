"""Fixtures that run a test once on SQLite and once on PostgreSQL. Import them into a conftest."""

import asyncio
import os
import shutil
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, contextmanager

import pytest
from sqlalchemy import make_url

from app.store import Store

postgres_only = pytest.mark.parametrize("backend", ["postgres"])
sqlite_only = pytest.mark.parametrize("backend", ["sqlite"])


class Clock:
    def __init__(self):
        self.ahead = 0

    def __call__(self):
        return time.time() + self.ahead

    def advance(self, *, days=0, seconds=0):
        self.ahead += days * 24 * 3600 + seconds


def postgres_server():
    if url := os.environ.get("TEST_POSTGRES_URL"):
        return url
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail("CI must set TEST_POSTGRES_URL.")
    pytest.skip("needs PostgreSQL: set TEST_POSTGRES_URL, or use `.ci/postgres run uv run pytest`")


@contextmanager
def postgres_database(template="template0"):
    server, name = postgres_server(), f"sameframe_test_{uuid.uuid4().hex}"
    import psycopg

    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _migrate(url):
    async def migrate():
        await (await Store.open(url, mode="demo")).aclose()

    with ThreadPoolExecutor(1) as thread:  # leaves the test's own event loop alone
        thread.submit(asyncio.run, migrate()).result()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "template.db"
    _migrate(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def postgres_template():
    with postgres_database() as url:
        _migrate(url)
        yield make_url(url).database


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request):
    return request.param


@pytest.fixture
def url(backend, request, tmp_path):
    """A migrated demo database with nothing in it."""
    if backend == "sqlite":
        yield f"sqlite:///{shutil.copy(request.getfixturevalue('sqlite_template'), tmp_path / 'store.db')}"
    else:
        with postgres_database(request.getfixturevalue("postgres_template")) as made:
            yield made


@pytest.fixture
def blank_url(backend, tmp_path):
    """A database that Sameframe has never opened."""
    if backend == "sqlite":
        yield f"sqlite:///{tmp_path / 'new' / 'blank.db'}"
    else:
        with postgres_database() as made:
            yield made


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def connect(url, clock):
    """Opens the database again, as another process would."""
    async with AsyncExitStack() as stack:

        async def open_store(**options):
            opened = await Store.open(url, mode="demo", clock=clock, **options)
            return await stack.enter_async_context(aclosing(opened))

        yield open_store


@pytest.fixture
async def store(connect):
    return await connect()
