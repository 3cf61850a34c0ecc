import asyncio

import pytest

from app.errors import Conflict, QueueFull
from app.search.events import Answer, NarrationEvent
from app.store import Status
from tests.store.databases import postgres_only
from tests.store.samples import new_job, running_job


@pytest.fixture(autouse=True)
def _no_polling(monkeypatch):
    """A waiter that is not woken now hangs, instead of passing late."""
    monkeypatch.setattr("app.store.notifier.POLL_SECONDS", 3600)


async def say(journal, *texts):
    for text in texts:
        journal.emit(NarrationEvent(text=text))
    await journal.flush()


async def read_to_the_end(store, job, after=0):
    async with asyncio.timeout(30):
        return [(event.seq, event.name) async for event in store.events.follow(job.id, after)]


async def test_racing_requests_with_one_idempotency_key_make_one_job(store):
    jobs = await asyncio.gather(*(new_job(store, idempotency_key="k", request_digest="d") for _ in range(8)))

    assert len({job.id for job in jobs}) == 1
    assert (await new_job(store, "someone else", idempotency_key="k")).id != jobs[0].id
    with pytest.raises(Conflict, match="different request"):
        await new_job(store, idempotency_key="k", request_digest="another")


async def test_racing_requests_never_overfill_the_queue(store):
    outcomes = await asyncio.gather(
        *(new_job(store, most_queued=3) for _ in range(8)), return_exceptions=True
    )

    assert sum(isinstance(outcome, QueueFull) for outcome in outcomes) == 5
    assert await store.jobs.count(Status.QUEUED) == 3


async def test_history_pages_through_one_owners_jobs(store):
    mine = [await new_job(store) for _ in range(3)]
    await new_job(store, "someone else")
    await new_job(store, kind="reel")

    first = await store.jobs.owned_by("me", kind="search", limit=2)
    rest = await store.jobs.owned_by("me", kind="search", before=first[-1].created_at)

    assert first + rest == mine[::-1]


async def test_a_job_ends_once_however_many_try(store):
    job = await running_job(store)

    outcomes = await asyncio.gather(
        *(store.jobs.end(job, Status.FOUND, result=Answer(summary="Done.")) for _ in range(3)),
        *(store.jobs.cancel(job.id) for _ in range(3)),
    )

    [ended] = filter(None, outcomes)
    assert await store.jobs.get(job.id) == ended
    assert [event.name for event in await store.events.stored(job.id)] == [ended.status]
    assert await store.jobs.begin(job.id) is None


async def test_an_attempt_that_was_taken_over_can_change_nothing(store):
    old = await running_job(store)
    zombie = store.journal_for(old)
    await say(zombie, "one")
    new = await store.jobs.begin(old.id)

    await say(zombie, "late")
    await say(store.journal_for(new), "two")
    await store.jobs.hand_back(old)

    assert await store.jobs.end(old, Status.FOUND) is None
    assert (await store.jobs.get(old.id)).status is Status.RUNNING
    assert [(e.seq, e.data["text"]) for e in await store.events.stored(old.id)] == [(1, "one"), (2, "two")]


async def test_nothing_follows_the_ending(store):
    job = await running_job(store)
    await store.jobs.cancel(job.id)

    await say(store.journal_for(job), "late")

    assert await read_to_the_end(store, job) == [(1, "cancelled")]
    assert await read_to_the_end(store, job, after=1) == []
    assert await read_to_the_end(store, job, after=10**30) == []


async def test_every_stream_gets_every_event_once_and_in_order(store):
    job = await running_job(store)
    journal = store.journal_for(job)
    stalled = store.events.follow(job.id)
    streams = []
    for burst in range(10):
        streams += [asyncio.create_task(read_to_the_end(store, job, after=burst)) for _ in range(5)]
        await say(journal, *["text"] * 45)
    await anext(stalled)
    await store.jobs.end(job, Status.FOUND)

    expected = [*((seq, "narration") for seq in range(1, 451)), (451, "found")]
    assert await asyncio.gather(*streams) == [expected[burst:] for burst in range(10) for _ in range(5)]
    await stalled.aclose()


async def test_events_are_written_without_being_asked_for(store):
    job = await running_job(store)
    stream = store.events.follow(job.id)

    store.journal_for(job).emit(NarrationEvent(text="Looking."))

    assert (await asyncio.wait_for(anext(stream), 30)).data == {"text": "Looking."}
    await stream.aclose()


@postgres_only
async def test_any_process_serves_any_stream(store, connect):
    job = await running_job(store)
    stream = (await connect()).events.follow(job.id)

    for text in ("one", "two", "three"):
        waiting = asyncio.create_task(asyncio.wait_for(anext(stream), 30))
        await asyncio.sleep(0.05)
        await say(store.journal_for(await store.jobs.get(job.id)), text)
        assert (await waiting).data == {"text": text}
    await stream.aclose()


async def test_waiting_gives_the_ended_job_or_the_job_as_it_stands(store):
    job = await running_job(store)
    waiting = asyncio.create_task(store.jobs.wait(job.id, 30))

    assert (await store.jobs.wait(job.id, 0.01)).status is Status.RUNNING
    await store.jobs.cancel(job.id)
    assert (await waiting).status is Status.CANCELLED


async def test_deleting_a_search_takes_what_was_made_from_it_but_not_its_follow_ups(store):
    search = await running_job(store)
    follow_up = await new_job(store, parent_id=search.id)
    reel = await new_job(store, kind="reel", parent_id=search.id)
    video = await new_job(store, kind="video", parent_id=reel.id)
    film = await store.documents.put("film", "me", {}, content=b"mp4", job_id=video.id)
    stream = asyncio.create_task(read_to_the_end(store, search))

    assert await store.jobs.delete(search.id)

    assert await stream == []
    assert [await store.jobs.get(job.id) for job in (search, reel, video)] == [None] * 3
    assert await store.documents.get("film", film.id, "me") is None
    assert (await store.jobs.get(follow_up.id)).parent_id is None
    assert not await store.jobs.delete(search.id)
