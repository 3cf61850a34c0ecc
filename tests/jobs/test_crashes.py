"""Real processes are killed and frozen in the middle of a paid call."""

import asyncio
import signal
import subprocess
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path

import pytest

from app.store import Status, Store
from tests.jobs.worker_process import CALLS, STALLED_SECONDS
from tests.postgres import postgres_server
from tests.store.databases import postgres_only
from tests.store.samples import new_job

ROOT = Path(__file__).parents[2]
HELD = CALLS // 2


class Workers:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self, url):
        command = [sys.executable, "-m", "tests.jobs.worker_process", url, self.folder]
        self.processes.append(subprocess.Popen(command, cwd=ROOT))
        return self.processes[-1]

    def calls(self):
        file = self.folder / "calls"
        return sorted(map(int, file.read_text().split())) if file.exists() else []

    async def until_held(self, times=1):
        async with asyncio.timeout(90):
            while self.calls().count(HELD) < times:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    def let_go(self):
        (self.folder / "go").touch()


@pytest.fixture
def workers(tmp_path):
    made = Workers(tmp_path)
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


async def ended_once(store, job_id):
    async with asyncio.timeout(90):
        events = [event async for event in store.events.follow(job_id)]
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    assert [event.name for event in events] == ["narration"] * (len(events) - 1) + ["found"]
    attempts = [event.data["text"] for event in events[:-1]]
    assert attempts == sorted(attempts)
    return await store.jobs.get(job_id)


@pytest.fixture(autouse=True)
def _look_often(monkeypatch):
    """On SQLite, nothing wakes a reader in another process."""
    monkeypatch.setattr("app.store.notifier.POLL_SECONDS", 0.1)


async def test_after_kill_9_only_the_call_in_flight_is_paid_again(store, url, workers):
    job = await new_job(store)
    doomed = workers.start(url)
    await workers.until_held()

    doomed.kill()
    doomed.wait()
    workers.let_go()
    workers.start(url)

    job = await ended_once(store, job.id)
    assert workers.calls() == sorted([*range(CALLS), HELD])
    assert (job.spent.search_calls, job.crashes) == (CALLS + 1, 1)


@postgres_only
async def test_a_worker_that_wakes_after_the_takeover_does_no_more(store, url, workers):
    job = await new_job(store)
    frozen = workers.start(url)
    await workers.until_held()
    frozen.send_signal(signal.SIGSTOP)
    successor = workers.start(url)
    await workers.until_held(times=2)

    frozen.send_signal(signal.SIGCONT)
    workers.let_go()

    job = await ended_once(store, job.id)
    assert workers.calls() == sorted([*range(CALLS), HELD])
    assert (job.spent.search_calls, job.attempt) == (CALLS + 1, 2)
    successor.kill()
    assert (await ended_once(store, (await new_job(store)).id)).status is Status.FOUND


@pytest.fixture
def own_cluster():
    """One that can be crashed without disturbing other tests. Gives its URL, and the way to crash it."""
    postgres_server()
    script = ROOT / ".ci" / "postgres"
    with tempfile.TemporaryDirectory() as folder:
        started = subprocess.run([script, "start", folder], capture_output=True, text=True, check=False)
        if "not installed" in started.stderr:
            pytest.skip("needs PostgreSQL's server on this machine, to restart it")
        assert started.returncode == 0, started.stderr
        yield started.stdout.strip(), [script, "restart", folder, str(STALLED_SECONDS + 0.5)]
        subprocess.run([script, "stop", folder], check=True)


async def test_a_restart_of_postgresql_loses_nothing_and_pays_nothing_again(own_cluster, workers):
    url, restart = own_cluster
    async with aclosing(await Store.open(url, mode="demo")) as store:
        job = await new_job(store)
        workers.start(url)
        await workers.until_held()
        stream = asyncio.create_task(ended_once(store, job.id))

        restarting = await asyncio.create_subprocess_exec(*restart)
        await asyncio.sleep(0.5)
        workers.let_go()
        assert await restarting.wait() == 0

        job = await stream
        assert workers.calls() == list(range(CALLS))
        assert (job.spent.search_calls, job.attempt) == (CALLS, 1)
        assert (await ended_once(store, (await new_job(store)).id)).status is Status.FOUND
