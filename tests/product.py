"""The whole product in demo mode, with no delays and no network. Import the fixtures into a conftest."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest
import uvicorn

from app import budget
from app.demo import Demo
from app.demo.world import identify
from app.errors import PhotoSkipped
from app.features import OPTIONAL
from app.photos.loader import PictureLoader
from app.photos.prepare import prepare, shrink
from app.settings import Settings
from app.web.app import create_app
from app.wiring import open_product
from tests.migrated import migrated_sqlite

COMMAND = (sys.executable, "-c", "from app.cli import main; main()")
_SHORT_WAITS = {
    "LAST_ANSWER_SECONDS": 0.05,
    "LAST_MODEL_ANSWER_SECONDS": 0.05,
}
QUICK_STOP_COMMAND = (
    *COMMAND[:2],
    f"import {budget.__name__} as b; vars(b).update({_SHORT_WAITS}); {COMMAND[2]}",
)
"""What the `quick_stop` fixture does, for a child process."""
EXAMPLE = dict(zip(("personA", "personB"), Demo.examples[0], strict=True))


@cache
def _reserved_port():
    reserved = socket.socket()
    reserved.bind(("127.0.0.1", 0))
    port = reserved.getsockname()[1]
    reserved.detach()  # held, and never listened on, until the process ends
    return port


def nowhere():
    """A loopback address that refuses every connection."""
    return f"http://127.0.0.1:{_reserved_port()}"


def demo_settings(**changes):
    offline = {"commons_url": nowhere(), "wikidata_url": nowhere()}
    return Settings(**{"mode": "demo", "demo_delay": 0, **offline, **changes})


def offline_environment(**settings):
    """For a child process. Names are those of `Settings`."""
    chosen = {"demo_delay": 0, "commons_url": nowhere(), "wikidata_url": nowhere(), **settings}
    return os.environ | {f"SAMEFRAME_{name.upper()}": str(value) for name, value in chosen.items()}


class HeldSource:
    """Wraps the demo's source, to keep searches running until `release` is set."""

    def __init__(self):
        self.asked = asyncio.Event()
        self.release = asyncio.Event()

    def __call__(self, adapters):
        (self._source,) = adapters.sources
        return replace(adapters, sources=(self,))

    def __getattr__(self, name):
        return getattr(self._source, name)

    async def search(self, query):
        self.asked.set()
        await self.release.wait()
        return await self._source.search(query)


@contextmanager
def busy_hosts(product):
    """No picture is cached or kept, and every download gets a 429."""
    shutil.rmtree(product.settings.folder / "pictures")
    busy = PhotoSkipped("unavailable", "The host answered with status 429.", temporary=True, retry_after=30)
    with (
        patch.object(product.adapters.downloader, "get", side_effect=busy),
        patch.object(product.store.pictures, "get", return_value=None),
    ):
        yield


def client_for(app, address="127.0.0.1", **options):
    """It reads each reply to its end before returning. For a live stream, use `listening`."""
    transport = httpx.ASGITransport(app, client=(address, 50_000))
    return httpx.AsyncClient(transport=transport, base_url="http://localhost", **options)


def open_demo(adapt=lambda same: same, **changes):
    settings = demo_settings(**changes)
    if not settings.database_url:
        migrated_sqlite(settings.folder / "sameframe.db", settings.mode)
    return open_product(settings, adapt=adapt)


@asynccontextmanager
async def open_app(adapt=lambda same: same, **settings):
    """The app, with its product at `app.state.product`."""
    async with open_demo(adapt, **settings) as opened:
        yield create_app(product=opened)


@asynccontextmanager
async def open_live_app(adapt=lambda same: same, **settings):
    """In live mode, and so with a daily cap, but with the demo's stand-ins for the outside services."""
    demo = Demo(0)
    stand_ins = {"recogniser": demo.recogniser, "downloader": demo.downloader, "index": demo.index}
    aws = {
        "AWS_ENDPOINT_URL_REKOGNITION": nowhere(),
        "AWS_ACCESS_KEY_ID": "none",
        "AWS_SECRET_ACCESS_KEY": "none",
    }

    def with_stand_ins(adapters):
        return adapt(replace(adapters, sources=(demo.source,), catalogue=None, **stand_ins))

    with patch.dict(os.environ, aws):
        async with open_app(with_stand_ins, **{"mode": "live", "screen_cutouts": False, **settings}) as app:
            yield app


@asynccontextmanager
async def listening(app):
    """Serves the app on a free port, in this event loop, and gives its address."""
    config = uvicorn.Config(app, port=0, lifespan="off", ws="none", log_config=None, proxy_headers=False)
    server = uvicorn.Server(config)
    config.load()
    server.lifespan = config.lifespan_class(config)
    await server.startup()
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        await server.shutdown()


@dataclass
class Served:
    url: str
    process: subprocess.Popen
    log: Path

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines(keepends=True) if "\n" in line]


@contextmanager
def serve_process(folder, command=COMMAND, **settings):
    """`sameframe serve` as a child process, with its data and its log in `folder`."""
    environment = offline_environment(**{"data_dir": folder / "data", **settings})
    log = folder / "serve.log"
    with log.open("w") as stream:
        process = subprocess.Popen(
            [*command, "serve", "--port", "0"], env=environment, cwd=folder, stderr=stream
        )
    try:
        deadline = time.monotonic() + 90
        while '"started"' not in log.read_text():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.05)
        served = Served("", process, log)
        served.url = next(line["url"] for line in served.lines() if line["event"] == "started")
        yield served
    finally:
        process.kill()
        process.wait()


def copy_without_features(folder):
    """Copies the product, less each feature's folder and line. A process that starts there runs the copy."""
    root = Path(__file__).parents[1]
    for part in ("app", "static", "templates"):
        shutil.copytree(root / part, folder / part)
    listing = folder / "app/features.py"
    lines = listing.read_text(encoding="utf-8").splitlines(keepends=True)
    for feature in OPTIONAL:
        shutil.rmtree(folder / "app" / feature)
        [line] = [line for line in lines if line.strip().startswith(f'"{feature}",')]
        lines.remove(line)
    listing.write_text("".join(lines), encoding="utf-8")


async def finished_search(client, **body):
    """Runs the first example, or what `body` changes it to, and gives the search as JSON."""
    started = await client.post("/api/searches", json=EXAMPLE | body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


def events_in(text):
    """The events of a stream, each as its `id`, `event` and parsed `data`."""
    frames = (
        dict(line.split(": ", 1) for line in frame.split("\n")) for frame in text.split("\n\n") if frame
    )
    return [frame | {"data": json.loads(frame["data"])} for frame in frames if "data" in frame]


def _screened_once(screen_again):
    verdicts = {}

    def remembering(loader, picture, faces):
        key = (picture.jpeg, tuple(faces))
        if key not in verdicts:
            verdicts[key] = screen_again(loader, picture, faces)
        return verdicts[key]

    return remembering


_PIXEL_WORK = {
    "app.photos.loader.prepare": cache(prepare),
    "app.demo.identify": cache(identify),
    "app.photos.loader.PictureLoader._screen_again": _screened_once(PictureLoader._screen_again),
    "app.photos.scene_check.shrink": cache(shrink),
}


@pytest.fixture(autouse=True)
def quick_pictures(monkeypatch):
    """Every test meets the same few pictures, so each is decoded and screened once."""
    for name, remembering in _PIXEL_WORK.items():
        monkeypatch.setattr(name, remembering)


@pytest.fixture
def quick_stop(monkeypatch):
    """For a test that stops a job in mid-call, and never lets the answer come."""
    for name, seconds in _SHORT_WAITS.items():
        monkeypatch.setattr(budget, name, seconds)


@pytest.fixture
async def product():
    async with open_demo() as opened:
        yield opened


@pytest.fixture
async def client(product):
    async with client_for(create_app(product=product)) as opened:
        yield opened
