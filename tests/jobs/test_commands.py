"""The operator's commands, run beside a product that is serving."""

import asyncio
import json
import signal
import subprocess
from unittest.mock import AsyncMock

import pytest

from app.errors import DatabaseUnavailable
from app.evidence.people import Person
from tests.commands import run_command
from tests.product import COMMAND, client_for, finished_search, offline_environment, open_app, quick_pictures
from tests.store.databases import postgres_only, sqlite_only
from tests.store.samples import ADA, BO, new_search_store, photo

__all__ = ["quick_pictures"]


async def sameframe(*arguments, typed="", **settings):
    environment = offline_environment(**settings)
    return await asyncio.to_thread(run_command, *arguments, environment=environment, typed=typed)


async def as_a_process(*arguments, typed, **settings):
    return await asyncio.to_thread(
        subprocess.run,
        [*COMMAND, *map(str, arguments)],
        env=offline_environment(**settings),
        input=typed,
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.fixture
async def client():
    async with open_app() as app, client_for(app) as opened:
        yield opened


async def test_forget_takes_a_person_off_a_running_server_and_spend_still_counts_the_cost(client, tmp_path):
    search = await finished_search(client)
    photo_id = search["chain"]["hops"][0]["photo"]["id"]
    name = search["personA"]["name"]
    assert list(tmp_path.rglob(f"{photo_id}.jpg"))

    forgot = await as_a_process("forget", name.lower(), typed="y\n")

    assert f"Forgot {name}" in forgot.stdout
    assert (await client.get(f"/api/searches/{search['id']}")).status_code == 404
    assert (await client.get(f"/api/photos/{photo_id}/picture")).status_code == 410
    assert not list(tmp_path.rglob(f"{photo_id}.jpg"))
    again = await client.post("/api/searches", json={"personA": name, "personB": search["personB"]["name"]})
    assert again.json()["code"] == "person_forgotten"
    spent = json.loads((await sameframe("spend", "--json")).stdout)
    assert spent["totalUsd"] == search["spent"]["usd"] > 0


async def test_forget_says_what_will_go_and_changes_nothing_without_a_yes(client):
    search = await finished_search(client)
    a, b = search["personA"]["name"], search["personB"]["name"]

    declined = [await sameframe("forget", a, typed=answer) for answer in ("n\n", " No\r\n", "\n")]
    unanswered = [await sameframe("forget", a, typed=answer) for answer in ("", "Yolanda Example\n")]
    dry = await sameframe("forget", a, "--dry-run")

    assert declined[0].stderr.index(f"  {a} to {b}") < declined[0].stderr.index("Go on?")
    assert {ran.returncode for ran in declined} == {1}
    assert {(ran.returncode, "--yes" in ran.stderr) for ran in unanswered} == {(2, True)}
    assert "1 job (1 search)" in dry.stdout
    assert (await client.get(f"/api/searches/{search['id']}")).json() == search


@sqlite_only
@pytest.mark.parametrize(
    ("arguments", "person"),
    [
        (["Sample, Bo"], BO),
        (["Cy, the Bridge"], Person("Cy, the Bridge", "Q77")),
        (["Thistlewhip, Marigold"], Person("Marigold Thistlewhip")),
        (["Unknown, Una", "--as-typed"], Person("Una Unknown")),
    ],
)
async def test_forget_takes_a_name_with_its_surname_first(store, url, arguments, person):
    await (await new_search_store(store)).keep(photo(ADA, BO, Person("Cy, the Bridge", "Q77")))

    forgot = await sameframe("forget", *arguments, "--yes", database_url=url)

    assert f"Forgot {person.name}" in forgot.stdout
    assert await store.evidence.forgotten([ADA, person]) == [person]


async def test_forget_run_again_deletes_the_pictures_that_an_interruption_left(client, tmp_path, monkeypatch):
    search = await finished_search(client)
    photo_id, name = search["chain"]["hops"][0]["photo"]["id"], search["personA"]["name"]
    with monkeypatch.context() as patch:
        patch.setattr(
            "app.store.forgetting._apply", AsyncMock(side_effect=DatabaseUnavailable("interrupted"))
        )
        assert (await sameframe("forget", name, "--yes")).returncode != 0
    assert list(tmp_path.rglob(f"{photo_id}.jpg"))
    monkeypatch.setattr("app.names.resolver.NameResolver.resolve", AsyncMock(side_effect=AssertionError))

    assert (await sameframe("forget", name, "--yes")).returncode == 0

    assert not list(tmp_path.rglob(f"{photo_id}.jpg"))
    assert (await client.get(f"/api/searches/{search['id']}")).status_code == 404


@sqlite_only
async def test_forget_never_guesses_between_namesakes(store, url):
    memory = await new_search_store(store)
    await memory.keep(photo(ADA, BO, Person(BO.name, "Q77")))

    refused = await sameframe("forget", BO.name, database_url=url)

    assert refused.returncode == 2
    assert BO.id in refused.stderr
    assert "Q77" in refused.stderr
    assert await store.evidence.forgotten([BO]) == []


async def test_a_backup_of_a_running_server_serves_its_searches_elsewhere(client, tmp_path):
    search = await finished_search(client)
    file, elsewhere = tmp_path / "backup.db", tmp_path / "elsewhere"

    assert (await sameframe("backup", file)).returncode == 0
    assert (await sameframe("restore", file, data_dir=elsewhere)).returncode == 0

    async with open_app(data_dir=elsewhere) as app, client_for(app) as restored:
        assert (await restored.get(f"/api/searches/{search['id']}")).json() == search
        again = await finished_search(restored)

    # A photo that was recognised after the first chain closed may now lead, and need its scene check.
    assert again["status"] == "found"
    assert (again["spent"]["searchCalls"], again["spent"]["rekognitionCalls"]) == (0, 0)


@pytest.mark.parametrize("damage", ["its header", "its pages", "cut short"])
async def test_a_backup_replaces_a_damaged_database_and_is_not_blamed_for_it(tmp_path, damage):
    file, bad_file, database = (
        tmp_path / "backup.db",
        tmp_path / "bad.db",
        tmp_path / "data/demo/sameframe.db",
    )
    async with open_app() as app, client_for(app) as client:
        search = await finished_search(client)
        await sameframe("backup", file)
    whole = database.read_bytes()
    half = len(whole) // 8192 * 4096
    damaged = {"its header": b"x" * 100 + whole[100:], "its pages": whole[:half].ljust(len(whole), b"x")}
    database.write_bytes(damaged := damaged.get(damage, whole[:half]))
    bad_file.write_bytes(b"notes " * 99)

    unasked, from_bad = await sameframe("restore", file), await sameframe("restore", bad_file, "--replace")
    assert database.read_bytes() == damaged
    restored = await sameframe("restore", file, "--replace")

    assert [ran.returncode for ran in (unasked, from_bad, restored)] == [2, 2, 0]
    assert ("--replace" in unasked.stderr, "backup.db" in unasked.stderr) == (True, False)
    assert "bad.db is damaged" in from_bad.stderr
    assert "Run `sameframe forget` again" in restored.stderr or damage != "its header"
    assert damaged in [kept.read_bytes() for kept in database.parent.glob("*.damaged-*")]
    async with open_app() as app, client_for(app) as client:
        assert (await client.get(f"/api/searches/{search['id']}")).json() == search


_HELD_BACKUP = """
import app.store.backup as backup
copy = backup._copy
def held(source, target, stop):
    print(flush=True)
    stop.wait()
    copy(source, target, stop)
backup._copy = held
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
async def test_a_stopped_backup_cleans_up_and_the_next_cleans_up_after_a_killed_one(client, tmp_path, stop):
    await finished_search(client)
    (folder := tmp_path / "backups").mkdir()
    command = (*COMMAND[:2], _HELD_BACKUP + COMMAND[2], "backup", folder / "stopped.db")
    process = await asyncio.create_subprocess_exec(
        *command, env=offline_environment(), stdout=subprocess.PIPE
    )
    try:
        await asyncio.wait_for(process.stdout.readline(), 90)
        await sameframe("backup", folder / "meanwhile.db")
        assert list(folder.glob("*/draft"))
    finally:
        process.send_signal(stop)
        await process.wait()

    if stop == signal.SIGKILL:
        (folder / "meanwhile.db").unlink()
        await sameframe("backup", folder / "meanwhile.db")
    assert [file.name for file in folder.iterdir()] == ["meanwhile.db"]


async def test_a_server_removes_the_temporary_files_of_a_killed_one(tmp_path, monkeypatch):
    monkeypatch.setattr("app.jobs.running.FIRST_CHORES_AFTER_SECONDS", 0)
    monkeypatch.setattr("tempfile.tempdir", str(temporary := tmp_path / "tmp"))
    (temporary / "someone-elses").mkdir(parents=True)
    dies = "import os, app.common.scratch as s\n"
    dies += "with s.scratch_folder() as f: (f / 'reel.mp4').touch(); os._exit(1)"
    killed = await asyncio.create_subprocess_exec(
        *COMMAND[:2], dies, env=offline_environment() | {"TMPDIR": str(temporary)}
    )
    await killed.wait()
    assert list(temporary.glob("*/reel.mp4"))

    async with open_app(), asyncio.timeout(30):
        while len(list(temporary.iterdir())) > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    assert [file.name for file in temporary.iterdir()] == ["someone-elses"]


async def test_a_misspelt_setting_is_pointed_out_since_it_may_mean_the_wrong_database():
    spent = await sameframe("spend", databse_url="sqlite:///other.db")

    assert "Did you mean SAMEFRAME_DATABASE_URL?" in spent.stderr


async def test_a_worker_on_sqlite_says_what_it_needs():
    refused = await sameframe("worker")

    assert refused.returncode == 2
    assert "PostgreSQL" in refused.stderr


@postgres_only
async def test_a_worker_runs_the_search_that_a_server_queued_and_stops_cleanly(url):
    worker = await asyncio.create_subprocess_exec(
        *COMMAND, "worker", env=offline_environment(database_url=url, daily_spend=1), stderr=subprocess.PIPE
    )
    try:
        async with open_app(database_url=url) as app, client_for(app) as client:
            search = await finished_search(client)
    finally:
        worker.send_signal(signal.SIGTERM)
        _, log = await worker.communicate()

    assert (search["status"], worker.returncode) == ("found", 0)
    lines = [json.loads(line) for line in log.splitlines()]
    assert search["id"] in {line.get("search_id") for line in lines}
    [warning] = [line for line in lines if line["level"] != "info"]
    assert "Did you mean SAMEFRAME_DAILY_SPEND_USD?" in warning["message"]
