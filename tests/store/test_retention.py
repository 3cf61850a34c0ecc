"""What is kept, and for how long."""

import pytest
from sqlalchemy import func, select

from app.errors import NotFound, ServiceError
from app.evidence.queries import Query
from app.leads.mentions import Lead
from app.leads.ports import Files
from app.search.events import NarrationEvent
from app.search.ports import Asked
from app.store import Status, tables
from tests.store.samples import ADA, BO, CY, between, listing, new_search_store, photo, running_job

PAIR = Query((ADA, BO))
LISTINGS = (listing(), listing())
FILES = Files((Lead(listing(), "M1", tags=(ADA.id, "Q64")),), 50)


async def stored(store, column):
    """Counts what is in the database, whatever a search would be shown."""
    return await store.db.read(lambda connection: connection.scalar(select(func.count(column))))


async def test_a_list_that_may_not_be_kept_goes_when_the_last_search_using_it_ends(store):
    first, second = await running_job(store), await running_job(store)
    await store.for_search(first, True).keep_answer(PAIR, "google", LISTINGS, 0)
    memory = store.for_search(second, True)
    assert (await memory.answer_to(Query((BO, ADA)), "google")).listings == LISTINGS

    await store.jobs.end(first, Status.FOUND)
    assert (await memory.answer_to(PAIR, "google")).listings == LISTINGS
    await memory.mark_examined(PAIR, "google")
    await store.jobs.delete(second.id)

    assert await stored(store, tables.answers.c.listings) == 0
    assert await (await new_search_store(store)).asked_about([BO.id]) == [
        Asked(PAIR, "google", None, examined=True)
    ]


async def test_a_list_that_arrives_after_the_ending_is_not_kept(store):
    job = await running_job(store)
    await store.jobs.cancel(job.id)

    await store.for_search(job, True).keep_answer(PAIR, "google", LISTINGS, 0)

    assert await stored(store, tables.answers.c.listings) == 0


async def test_a_lists_time_runs_from_the_end_of_its_search(store, clock):
    job, reader = await running_job(store), await new_search_store(store)
    await store.for_search(job, True).keep_answer(PAIR, "serper", LISTINGS, 100)
    clock.advance(seconds=1000)
    await store.jobs.end(job, Status.FOUND)

    clock.advance(seconds=50)
    assert [asked.listings for asked in await reader.asked_about([ADA.id])] == [LISTINGS]
    clock.advance(seconds=51)
    assert (await reader.answer_to(PAIR, "serper")).listings is None
    await store.expire()
    assert await stored(store, tables.answers.c.listings) == 0


async def test_an_answer_belongs_to_one_query_and_one_source(store):
    memory = await new_search_store(store)
    await memory.keep_answer(Query((ADA, BO), "event"), "google", [], 0)

    assert (await memory.answer_to(Query((ADA, BO), "event"), "google")).listings == ()
    assert await memory.answer_to(Query((ADA, BO), "event"), "brave") is None
    assert await memory.answer_to(Query((ADA,), "event"), "google") is None
    assert await memory.answer_to(PAIR, "google") is None


async def test_without_reuse_only_the_searchs_own_answers_and_leads_are_seen(store):
    job = await running_job(store)
    learner = store.for_search(job, False)
    await learner.keep_answer(PAIR, "serper", LISTINGS, 100)
    await learner.keep_files(ADA.id, FILES)
    await learner.learn({ADA.id: ADA})
    await learner.learn_non_people(["Q64"])

    async def seen(**options):
        memory = await new_search_store(store, **options)
        return (
            await memory.asked_about([ADA.id]),
            await memory.files([ADA.id, BO.id]),
            await memory.known([ADA.id, BO.id, "Q64"]),
        )

    everything = [Asked(PAIR, "serper", LISTINGS, False)], {ADA.id: FILES}, {ADA.id: ADA, "Q64": None}
    assert await seen(reuse=False) == ([], {}, {})
    assert await seen(reuse=False, parent_id=job.id) == everything
    assert await seen(reuse=True) == everything


async def test_leads_and_the_directorys_facts_expire_but_evidence_does_not(store, clock):
    memory = await new_search_store(store)
    kept = await memory.keep(photo(ADA, BO))
    await memory.keep_files(ADA.id, FILES)
    await memory.learn({ADA.id: ADA, CY.id: CY})
    await memory.learn_non_people(["Q64"])

    clock.advance(days=8)
    assert await memory.files([ADA.id]) == {}
    assert len(await memory.known([ADA.id, "Q64"])) == 2
    clock.advance(days=23)
    assert await memory.known([ADA.id, "Q64"]) == {}
    await store.expire()

    assert (
        await stored(store, tables.leads.c.files) == await stored(store, tables.non_people.c.learned_at) == 0
    )
    assert await store.evidence.person(CY.id) is None
    assert await between(memory, ADA, BO) == {kept.id}


async def test_a_source_cools_down_for_every_search_until_its_time_is_up(store, clock):
    error = ServiceError("brave", "out_of_credit", "No credit.", remedy="Top up.", cooldown_seconds=60)
    await store.service_states.note("brave", error)
    other = await new_search_store(store, "someone else", reuse=False)

    assert await other.in_cooldown("brave")
    assert not await other.in_cooldown("google")
    why = (await store.service_states.latest())["brave"].failure
    assert (why.code, why.message, why.remedy) == ("out_of_credit", "No credit.", "Top up.")
    clock.advance(seconds=61)
    assert not await other.in_cooldown("brave")


async def test_events_expire_then_unsuccessful_searches_and_found_ones_stay(store, clock):
    found, failed, running = [await running_job(store) for _ in range(3)]
    for job in (found, failed, running):
        journal = store.journal_for(job)
        journal.emit(NarrationEvent(text="Looking."))
        await journal.flush()
    await store.jobs.end(found, Status.FOUND)
    await store.jobs.end(failed, Status.FAILED)

    async def after(days):
        clock.advance(days=days)
        await store.expire()
        return [
            [event.name for event in await store.events.stored(job.id)] for job in (found, failed, running)
        ]

    assert await after(6) == [["narration", "found"], ["narration", "failed"], ["narration"]]
    assert await after(2) == [["found"], ["failed"], ["narration"]]
    assert await after(23) == [["found"], [], ["narration"]]
    assert await store.jobs.get(failed.id) is None
    assert [event.seq async for event in store.events.follow(found.id)] == [2]


async def test_a_document_is_its_owners_alone_until_it_expires(store, clock):
    documents = store.documents
    draft = await documents.put("upload", "me", {"n": 1}, content=b"\0clip")
    clip = await documents.put("upload", "me", {"n": 2}, id=draft.id, content=b"\0clip", keep_seconds=60)

    assert await documents.find("upload", "me") == [clip]
    assert await documents.content("upload", clip.id, "me") == b"\0clip"
    assert await documents.usage("upload", "me") == (1, 5)
    assert await documents.get("upload", clip.id, "someone else") is None
    assert not await documents.delete("upload", clip.id, "someone else")
    with pytest.raises(NotFound):
        await documents.put("upload", "someone else", {}, id=clip.id)
    clock.advance(seconds=61)
    assert await documents.get("upload", clip.id, "me") is None
    await store.expire()
    assert await stored(store, tables.documents.c.id) == 0
