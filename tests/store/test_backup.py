import asyncio
from contextlib import aclosing
from dataclasses import replace

import pytest

from app.budget import Call
from app.errors import BadInput, BadSettings, DatabaseInUse
from app.evidence.people import Person
from app.evidence.queries import Query
from app.store import Status, Store
from app.store.backup import back_up, damage_in, replace_damaged, restore
from tests.jobs.runners import runner_for
from tests.postgres import postgres_database
from tests.store.databases import sqlite_only
from tests.store.samples import (
    ADA,
    BO,
    CY,
    DI,
    ED,
    between,
    listing,
    new_job,
    new_search_store,
    photo,
    running_job,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.db"


@pytest.fixture(params=["into sqlite", "into postgres"])
def target_url(request, tmp_path):
    if request.param == "into sqlite":
        yield f"sqlite:///{tmp_path / 'target.db'}"
    else:
        with postgres_database() as made:
            yield made


async def test_a_backup_restores_into_either_database_and_work_goes_on(target_url, store, file):
    job = await running_job(store)
    memory = store.for_search(job, True)
    kept, wrong = await memory.keep(photo(ADA, BO)), await memory.keep(photo(ADA, DI))
    await memory.keep_answer(Query((ADA, BO)), "serper", [listing("Not to be kept")], 100)
    await store.spending.ledger(job).claim(Call.SEARCH, "serper", 0.001)
    found = await store.jobs.end(job, Status.FOUND)
    unfinished = await new_job(store, parent_id=job.id)
    clip = await store.documents.put("upload", "me", {"seconds": 3}, content=b"\0clip", job_id=job.id)
    await store.evidence.reject(wrong.id, "me")
    await store.forget(CY)

    await back_up(store, file)

    assert b"Not to be kept" not in file.read_bytes()
    assert file.stat().st_mode & 0o077 == 0
    async with aclosing(await Store.open(target_url, mode="demo")) as restored:
        await restore(restored, file)
        memory = await new_search_store(restored)
        assert await restored.jobs.get(job.id) == replace(found, client=None)
        assert await restored.events.stored(job.id) == await store.events.stored(job.id)
        stopped = await restored.jobs.get(unfinished.id)
        assert (stopped.status, stopped.parent_id) == (Status.CANCELLED, job.id)
        assert await restored.documents.content("upload", clip.id, "me") == b"\0clip"
        assert await restored.spending.today() == 0.001
        assert await restored.evidence.forgotten([CY]) == [CY]
        assert await memory.photo_like("other bytes", kept.fingerprint) == kept
        assert await between(memory, ADA, DI) == set()
        new = await memory.keep(photo(BO, ED))
        assert await between(memory, ADA, ED) == {kept.id, new.id}


async def test_a_backup_taken_while_searches_write_is_of_one_moment(store, file):
    memory = await new_search_store(store)
    await memory.keep(photo(ADA, BO))
    backing_up = asyncio.create_task(back_up(store, file))
    while not backing_up.done():
        await memory.keep(photo(ADA, BO))
    await backing_up

    await restore(store, file, replace=True)

    assert {len(kept.sightings) for kept in await memory.own_photos()} == {2}


async def test_nothing_is_overwritten_unasked(store, file):
    await back_up(store, file)
    job = await new_job(store)

    with pytest.raises(BadInput, match="exists already"):
        await back_up(store, file)
    with pytest.raises(BadInput, match="--replace"):
        await restore(store, file)
    assert await store.jobs.get(job.id) == job
    await restore(store, file, replace=True)
    assert await store.jobs.get(job.id) is None


async def test_whoever_the_replaced_database_had_forgotten_stays_forgotten(store, file):
    sting, never_seen = Person("Sting", recognition_id="sting"), Person("Una Unknown")
    namesake = Person(CY.name, "Q77")
    memory = await new_search_store(store)
    for person in (CY, sting, namesake):
        await memory.keep(photo(ADA, person))
    titled = await memory.keep(photo(ADA, BO, listing=listing("For Sting and Cy Bridge")))
    search = await new_job(store, ends=(ADA, CY))
    await back_up(store, file)
    before = file.read_bytes()
    for person in (CY, sting, never_seen):
        await store.forget(person)

    await restore(store, file, replace=True)

    everyone = [ADA, CY, sting, never_seen, namesake]
    assert await store.evidence.forgotten(everyone) == [CY, sting, never_seen]
    assert len(await store.evidence.withheld_photo_ids()) == 2
    assert (await store.evidence.photo(titled.id)).listing.title == "For [name removed] and [name removed]"
    assert await store.jobs.get(search.id) is None
    assert file.read_bytes() == before


async def test_they_stay_forgotten_when_a_damaged_database_is_replaced(tmp_path, file):
    database = tmp_path / "damaged.db"
    async with aclosing(await Store.open(f"sqlite:///{database}", mode="demo")) as store:
        await (await new_search_store(store)).keep(photo(ADA, CY))
        await back_up(store, file)
        await store.forget(CY)
        await store.documents.put("upload", "me", {}, content=bytes(500_000))
    database.write_bytes(database.read_bytes()[:-400_000])
    assert damage_in(database)

    _, was_read = await replace_damaged(database, file, "demo")

    async with aclosing(await Store.open(f"sqlite:///{database}", mode="demo")) as store:
        assert (was_read, await store.evidence.forgotten([ADA, CY])) == (True, [CY])


@pytest.mark.parametrize("damage", ["missing", "empty", "text", "cut short", "overwritten"])
async def test_a_bad_backup_changes_nothing(store, file, damage):
    job = await new_job(store)
    await back_up(store, file)
    whole = file.read_bytes()
    half = whole[: len(whole) // 2]
    file.write_bytes({"text": b"notes " * 99, "cut short": half, "overwritten": half * 2}.get(damage, b""))
    if damage == "missing":
        file.unlink()

    with pytest.raises(BadInput, match=r"backup\.db"):
        await restore(store, file, replace=True)
    assert await store.jobs.get(job.id) == job


async def test_a_demo_backup_does_not_restore_into_live_data(store, blank_url, file):
    await back_up(store, file)

    async with aclosing(await Store.open(blank_url, mode="live")) as live:
        with pytest.raises(BadSettings, match="holds demo data"):
            await restore(live, file)


@sqlite_only
async def test_a_running_server_allows_a_backup_but_no_restore(store, connect, file):
    server = runner_for(await connect(), {})
    await server.start()

    await back_up(store, file)

    with pytest.raises(DatabaseInUse):
        await restore(store, file, replace=True)
    await server.stop()
