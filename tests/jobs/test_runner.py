import asyncio

import pytest

from app.budget import Budgets, Call
from app.errors import DatabaseInUse, JobOver, ServiceError
from app.jobs import running
from app.jobs.running import Ending
from app.search.events import Answer, NarrationEvent
from app.store import Status
from tests.jobs.runners import runner_for
from tests.store.databases import postgres_only, sqlite_only
from tests.store.samples import new_job


@pytest.fixture
async def start(store):
    started = []

    async def start_runner(handler, on=store, *, resume=True, worker=True, **options):
        runner = runner_for(on, {"search": handler, "video": handler}, worker=worker, **options)
        started.append(runner)
        await runner.start(resume=resume)
        return runner

    yield start_runner
    for runner in started:
        await runner.stop()


class Held:
    """A handler that pays for one call, says so, and waits to be let go."""

    def __init__(self):
        self.runs = asyncio.Queue()
        self.stopped = asyncio.Event()
        self.go = asyncio.Event()

    async def __call__(self, run):
        await run.wallet.pay(Call.SEARCH, "google", 0.005, lambda: asyncio.sleep(0))
        run.journal.emit(NarrationEvent(text="Looking."))
        self.runs.put_nowait(run)
        try:
            await self.go.wait()
        finally:
            self.stopped.set()
        return Ending(Status.FOUND, Answer(summary="Found."))

    async def running(self):
        return await asyncio.wait_for(self.runs.get(), 30)


async def submit(store, runner, **options):
    job = await new_job(store, **options)
    await runner.submit(job)
    return job.id


async def names(store, job_id):
    return [event.name for event in await store.events.stored(job_id)]


async def test_a_job_runs_once_and_its_events_come_before_its_ending(store, start):
    handler = Held()
    runner = await start(handler)
    job_id = await submit(store, runner)
    await handler.running()

    await runner.submit(await store.jobs.get(job_id))
    handler.go.set()

    job = await store.jobs.wait(job_id, 30)
    assert (job.status, job.result["summary"], job.attempt) == (Status.FOUND, "Found.", 1)
    assert await names(store, job_id) == ["narration", "found"]


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (ServiceError("google", "bad_key", "The key was refused."), "bad_key"),
        (ExceptionGroup("tasks", [ServiceError("google", "bad_key", "The key was refused.")]), "bad_key"),
        (KeyError("hunter2"), "internal_error"),
        (asyncio.CancelledError(), "internal_error"),
    ],
)
async def test_an_error_fails_the_job_and_gives_nothing_away(store, start, error, code):
    async def fail(run):
        raise error

    job = await store.jobs.wait(await submit(store, await start(fail)), 30)

    assert (job.status, job.error.code) == (Status.FAILED, code)
    assert "hunter2" not in job.error.model_dump_json()


async def test_cancelling_ends_the_job_at_once_and_then_stops_it(store, start):
    handler = Held()
    runner = await start(handler)
    job_id = await submit(store, runner)
    run = await handler.running()

    assert (await runner.cancel(job_id)).status is Status.CANCELLED

    with pytest.raises(JobOver):
        await run.wallet.ledger.claim(Call.SEARCH, "google", 0.005)
    await asyncio.wait_for(handler.stopped.wait(), 30)
    assert await runner.cancel(job_id) is None
    assert (await names(store, job_id)).count("cancelled") == 1


async def test_jobs_wait_for_a_slot_and_one_cancelled_meanwhile_never_starts(store, start):
    handler = Held()
    runner = await start(handler, concurrency=1)
    _, cancelled, last = [await submit(store, runner) for _ in range(3)]
    await handler.running()
    assert await store.jobs.count(Status.QUEUED) == 2

    await runner.cancel(cancelled)
    handler.go.set()

    assert (await store.jobs.wait(last, 30)).status is Status.FOUND
    assert (await store.jobs.get(cancelled)).attempt == 0


async def test_a_queue_of_heavy_jobs_keeps_to_its_own_slots(store, start):
    handler = Held()
    runner = await start(handler, concurrency=2, slots={"video": 1})
    for _ in range(4):
        await submit(store, runner, kind="video")
    await handler.running()

    searches = {await submit(store, runner) for _ in range(2)}

    assert {(await handler.running()).job.id for _ in searches} == searches
    assert await store.jobs.count(Status.QUEUED) == 3


async def test_clients_take_turns_however_many_owners_one_of_them_is(store, start):
    handler = Held()
    runner = await start(handler, concurrency=1)
    await submit(store, runner, client="a")
    await handler.running()
    for number, client in enumerate("aaabbc"):
        await submit(store, runner, owner=f"visitor:{number}", client=client)

    handler.go.set()

    assert "".join([(await handler.running()).job.client for _ in range(6)]) == "bcabaa"


async def test_clients_who_keep_coming_back_do_not_starve_one_who_asked_for_much(store):
    for client in "aaabcd":
        await new_job(store, client=client)
    served = ""

    for _ in range(12):
        job, *_ = await store.jobs.unfinished()
        await store.jobs.end(await store.jobs.begin(job.id), Status.FOUND)
        served += job.client
        if job.client != "a":
            await new_job(store, client=job.client)

    assert served == "abcd" * 3


async def test_a_job_cancelled_while_it_waited_does_not_cost_its_client_a_turn(store):
    for _ in range(3):
        await store.jobs.cancel((await new_job(store, client="a")).id)

    for client in "bba":
        await new_job(store, client=client)

    assert [job.client for job in await store.jobs.unfinished()] == ["b", "a", "b"]


async def test_a_clean_stop_leaves_the_job_to_resume_within_its_first_budget(store, start):
    handler = Held()
    runner = await start(handler)
    job_id = await submit(store, runner, budgets=Budgets(search_calls=3))
    await handler.running()

    await runner.stop()

    assert (await store.jobs.get(job_id)).status is Status.QUEUED
    await start(handler)
    assert (await handler.running()).wallet.left(Call.SEARCH) == 1
    handler.go.set()
    assert (await store.jobs.wait(job_id, 30)).crashes == 0
    assert await names(store, job_id) == ["narration", "narration", "found"]


async def test_an_interrupted_job_goes_before_those_that_were_waiting(store, start):
    handler = Held()
    runner = await start(handler, concurrency=1)
    interrupted = await submit(store, runner)
    await handler.running()
    await submit(store, runner)
    await runner.stop()

    await start(handler, concurrency=1)

    assert (await handler.running()).job.id == interrupted


async def test_a_clean_stop_waits_for_the_answer_in_flight_and_starts_no_other_call(store, start):
    sent, answers = asyncio.Event(), []

    async def send():
        sent.set()
        await asyncio.sleep(0.3)
        answers.append("stored")

    async def keep_paying(run):
        while True:
            await run.wallet.pay(Call.SEARCH, "google", 0.005, send)

    runner = await start(keep_paying)
    job_id = await submit(store, runner)
    await asyncio.wait_for(sent.wait(), 30)

    await runner.stop()

    assert 0 < len(answers) == (await store.jobs.get(job_id)).spent.search_calls


async def test_a_job_that_keeps_crashing_its_worker_is_given_up(store, start):
    job = await new_job(store)
    for _ in range(running.MAX_CRASHES):
        await store.jobs.begin(job.id)

    await start(Held())

    job = await store.jobs.wait(job.id, 30)
    assert (job.status, job.error.code, job.spent.usd) == (Status.FAILED, "interrupted", 0)


async def test_chores_run_by_themselves_and_one_failure_stops_no_other(start, monkeypatch):
    monkeypatch.setattr("app.jobs.running.FIRST_CHORES_AFTER_SECONDS", 0)
    done = asyncio.Event()

    async def broken():
        raise OSError

    async def sweep():
        done.set()

    await start(Held(), chores=[broken, sweep])

    assert await asyncio.wait_for(done.wait(), 30)


@sqlite_only
async def test_sqlite_refuses_a_second_runner_until_the_first_has_stopped(connect, start):
    first, other = await start(Held()), await connect()

    with pytest.raises(DatabaseInUse, match="Another Sameframe process"):
        await start(Held(), other)
    await first.stop()
    await start(Held(), other)


@sqlite_only
async def test_a_command_leaves_earlier_jobs_to_the_server(store, start):
    earlier, handler = await new_job(store), Held()
    handler.go.set()

    await store.jobs.wait(await submit(store, await start(handler, resume=False)), 30)

    assert (await store.jobs.get(earlier.id)).attempt == 0


@postgres_only
async def test_a_web_process_queues_and_cancels_what_a_worker_runs(store, connect, start):
    on_web, on_worker = Held(), Held()
    web = await start(on_web, worker=False)
    job_id = await submit(store, web)
    await start(on_worker, await connect())
    await on_worker.running()

    await web.cancel(job_id)

    await asyncio.wait_for(on_worker.stopped.wait(), 30)
    assert on_web.runs.empty()


@postgres_only
async def test_a_worker_that_froze_before_it_began_does_not_take_the_job_back(store, connect, start):
    frozen, wake, begun = asyncio.Event(), asyncio.Event(), asyncio.Queue()
    late = await connect()
    begin = late.jobs.begin

    async def begin_late(*arguments):
        frozen.set()
        await wake.wait()
        begun.put_nowait(job := await begin(*arguments))
        return job

    late.jobs.begin = begin_late
    job_id = await submit(store, await start(Held(), late, concurrency=1))
    await asyncio.wait_for(frozen.wait(), 30)
    # As the sweep does to a silent worker's ticket.
    await store.db.write(lambda connection: connection.exec_driver_sql("DELETE FROM procrastinate_jobs"))
    successor = Held()
    await start(successor)
    await successor.running()

    wake.set()

    assert await asyncio.wait_for(begun.get(), 30) is None
    successor.go.set()
    job = await store.jobs.wait(job_id, 30)
    assert (job.status, job.attempt, job.spent.search_calls) == (Status.FOUND, 1, 1)
