import asyncio
import threading
from contextlib import aclosing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, select, text

from app.errors import BadSettings, ServiceError
from app.evidence.people import Person
from app.evidence.photos import Listing, Standing
from app.evidence.queries import Query
from app.leads.mentions import Lead
from app.leads.ports import Files
from app.search.events import Answer, NarrationEvent
from app.store import Status, Store, tables
from tests.store.samples import ADA, new_job, photo, running_job


async def test_the_migration_makes_exactly_the_declared_tables(blank_url):
    async with aclosing(await Store.open(blank_url, mode="live")) as store:
        differences = await store.db.read(
            lambda connection: compare_metadata(MigrationContext.configure(connection), tables.metadata)
        )

    assert differences == []


async def test_processes_that_start_together_migrate_once(blank_url):
    stores = await asyncio.gather(*(Store.open(blank_url, mode="live") for _ in range(3)))

    job = await new_job(stores[0])
    assert [await store.jobs.get(job.id) for store in stores] == [job] * 3
    for store in stores:
        await store.aclose()


async def test_live_mode_refuses_a_demo_database(url):
    with pytest.raises(BadSettings, match="holds demo data, and Sameframe is in live mode"):
        await Store.open(url, mode="live")


async def test_a_database_from_a_newer_version_is_left_alone(store, url):
    await store.db.write(lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9999'")))

    with pytest.raises(BadSettings, match="newer Sameframe"):
        await Store.open(url, mode="demo")


@pytest.mark.parametrize("bad", ["mysql://host/db", "sqlite://", "sqlite:///:memory:", "nonsense"])
async def test_an_unusable_url_names_the_setting(bad):
    with pytest.raises(BadSettings, match="SAMEFRAME_DATABASE_URL"):
        await Store.open(bad, mode="demo")


async def test_a_file_that_is_not_a_database_is_named_and_unharmed(tmp_path):
    file = tmp_path / "notes.db"
    file.write_text("my notes " * 100)

    with pytest.raises(BadSettings, match=r"notes\.db cannot be opened: file is not a database"):
        await Store.open(f"sqlite:///{file}", mode="demo")
    assert file.read_text() == "my notes " * 100


async def test_a_cancelled_writer_finishes_its_transaction_first(store):
    started, go_on = threading.Event(), threading.Event()

    def two_rows(connection):
        connection.execute(insert(tables.days).values(day="one", micro_usd=1))
        started.set()
        go_on.wait()
        connection.execute(insert(tables.days).values(day="two", micro_usd=1))

    writing = asyncio.create_task(store.db.write(two_rows))
    await asyncio.to_thread(started.wait)
    writing.cancel()
    go_on.set()

    with pytest.raises(asyncio.CancelledError):
        await writing
    assert len(await store.db.read(lambda c: c.execute(select(tables.days)).all())) == 2


@pytest.mark.parametrize("odd", ["nul \0 here", "'; DROP TABLE jobs; -- %s :x", "ﷺ" * 3000], ids=range(3))
async def test_any_text_from_outside_can_be_stored_and_found(store, odd):
    person = Person(odd, recognition_id=odd, aliases=(f"{odd} junior",), description=odd)
    listing = Listing("google", f"https://img.example/{odd}", odd, odd, author=odd)
    query = Query((ADA, Person(odd)))
    job = await running_job(store, odd, ends=(ADA, person), idempotency_key=odd, request_digest=odd)
    memory, journal = store.for_search(job, True), store.journal_for(job)

    kept = await memory.keep(photo(ADA, person, listing=listing, query=odd))
    await memory.set_standing(kept.id, Standing.PASSED, odd)
    await memory.keep_answer(query, "google", [listing], 60)
    await memory.keep_files(ADA.id, Files((Lead(listing, "M1"),), None))
    await store.service_states.note("google", ServiceError("google", "gone", odd, cooldown_seconds=60))
    document = await store.documents.put("note", odd, {odd: odd}, id=odd, name=odd)
    journal.emit(NarrationEvent(text=odd))
    await journal.flush()
    await store.jobs.end(job, Status.NOT_FOUND, result=Answer(summary=odd))

    assert (await memory.photo_at(listing.image_url)).id == kept.id
    assert len(await memory.records_of(person)) == 1
    assert len((await memory.answer_to(query, "google")).listings) == 1
    assert len(await memory.asked_about([query.people[1].id])) == 1
    assert (await store.jobs.by_key(odd, odd, odd)).result["summary"][:3] == odd[:3]
    assert [event.name for event in await store.events.stored(job.id)] == ["narration", "not_found"]
    assert await store.documents.get("note", odd, odd) == document
    assert await store.jobs.get(odd) is None
    assert await store.evidence.photo(odd) is None
    assert kept.listing.title.encode()
