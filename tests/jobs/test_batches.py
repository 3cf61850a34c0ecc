"""The batch mechanism, with rows that only pay for calls. Each test runs with a single job slot."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager

import pytest

from app.budget import Budgets, Call
from app.common.callers import OPERATOR, Caller
from app.common.metrics import Metrics
from app.errors import Forbidden, ServiceError, TooMany
from app.jobs.batching import MAX_FAILURES_IN_A_ROW, ROWS_AT_ONCE, BatchKind, Row, prepared_batch
from app.jobs.kinds import JobKind
from app.jobs.manager import JobManager
from app.jobs.running import Ending
from app.jobs.views import JobView, NewJob
from app.store import Status
from tests.product import demo_settings, quick_stop

__all__ = ["quick_stop"]

PRICE = 0.01


class Work(NewJob):
    number: int
    calls: int = 1
    usd: float | None = None


class Payers(JobKind[Work, JobView]):
    name = "payer"
    prepare = None  # Only a batch starts one.

    def __init__(self, jobs, outside):
        super().__init__(jobs)
        self._outside = outside

    async def run(self, run):
        work = Work(**run.job.request)
        for _ in range(work.calls):
            await run.wallet.pay(Call.SEARCH, "shop", PRICE, lambda: self._outside.call(work.number))
        return Ending(Status.DONE, work)

    async def view(self, caller, job):
        return JobView(**self.common_fields(caller, job))


class PayerBatches(BatchKind[Work, JobView]):
    name, plural = "payers", "batches"

    async def start(self, rows, *, calls=1, usd=None, caller=OPERATOR):
        return await self.job((await super().start(caller, Work(number=rows, calls=calls, usd=usd))).id)

    async def prepare(self, caller, new, source_id):
        return prepared_batch(new, new.usd)

    async def run(self, run):
        work = Work(**run.job.request)
        rows = [
            Row(n, "payer", Work(number=n, calls=work.calls), Budgets()) for n in range(1, work.number + 1)
        ]
        failure = await self._run_rows(run, "Paying", rows, lambda _: asyncio.sleep(0, ()))
        return Ending(Status.FAILED if failure else Status.DONE, error=failure)

    view = Payers.view


class Outside:
    """The service that rows call. From row `held_from` on, it does not answer."""

    def __init__(self, held_from=None, error=None):
        self.calls = Counter()
        self.held_from, self.error = held_from, error
        self._held = asyncio.Semaphore(0)

    async def call(self, row):
        self.calls[row] += 1
        if self.error:
            raise self.error
        if self.held_from and row >= self.held_from:
            self._held.release()
            await asyncio.Event().wait()

    async def until_all_are_held(self):
        async with asyncio.timeout(60):
            for _ in range(ROWS_AT_ONCE):
                await self._held.acquire()


@asynccontextmanager
async def running(store, outside, *, resume=True, **settings):
    settings = demo_settings(concurrent_jobs=1, **settings)
    jobs = JobManager(store, settings, Metrics(), Budgets(), worker=True, chores=())
    Payers(jobs, outside)
    batches = PayerBatches(jobs)
    await jobs.runner.start(resume=resume)
    try:
        yield batches
    finally:
        await jobs.runner.stop()


async def ended(store, batch):
    batch = await store.jobs.wait(batch.id, 60)
    return batch, await store.batches.rows(batch.id)


async def test_batches_that_fill_every_slot_still_run_their_rows_once_each(store):
    outside = Outside()
    async with running(store, outside, max_queue=2) as batches:
        first, second = await batches.start(9), await batches.start(3)

        (batch, rows), (other, _) = await ended(store, first), await ended(store, second)

    assert (batch.status, other.status) == (Status.DONE, Status.DONE)
    assert [(row.batch_row, row.result["number"]) for row in rows] == [(n, n) for n in range(1, 10)]
    assert outside.calls.total() == 12
    assert (batch.spent.search_calls, batch.spent.usd, await store.spending.today()) == (9, 0.09, 0.12)
    assert await store.jobs.owned_by("operator", kind="payer") == []


async def test_racing_rows_never_pass_the_batchs_budget(store):
    outside = Outside()
    async with running(store, outside) as batches:
        batch, rows = await ended(store, await batches.start(12, calls=3, usd=0.175))

    assert (batch.status, batch.spent.usd, outside.calls.total()) == (Status.DONE, 0.17, 17)
    assert round(sum(row.spent.usd for row in rows), 6) == 0.17
    assert {row.error.code for row in rows if row.error} == {"budget_spent"}


@pytest.mark.parametrize("resume", [True, False], ids=["by the server", "by asking again"])
async def test_a_batch_goes_on_after_a_restart_within_its_first_budget(connect, quick_stop, resume):
    before, after = Outside(held_from=4), Outside()
    async with running(await connect(), before) as batches:
        started = await batches.start(20, usd=0.12)
        await before.until_all_are_held()

    store = await connect()
    async with running(store, after, resume=resume) as batches:
        assert resume or (await batches.start(20, usd=0.12)).id == started.id
        batch, rows = await ended(store, started)

    assert (batch.status, batch.spent.usd) == (Status.DONE, 0.12)
    assert (before.calls.total(), after.calls.total(), min(after.calls)) == (7, 5, 4)
    assert [row.batch_row for row in rows] == list(range(1, 21))


async def test_stopping_a_batch_ends_its_rows_and_starts_no_more(store, quick_stop):
    outside = Outside(held_from=3)
    async with running(store, outside) as batches:
        started = await batches.start(20)
        await outside.until_all_are_held()

        await batches.cancel(OPERATOR, started.id)
        batch, rows = await ended(store, started)

    assert batch.status is Status.CANCELLED
    assert [row.status for row in rows] == [Status.DONE] * 2 + [Status.CANCELLED] * ROWS_AT_ONCE
    assert outside.calls.total() == 2 + ROWS_AT_ONCE


async def test_stopping_one_row_leaves_the_others(store, quick_stop):
    outside = Outside(held_from=1)
    async with running(store, outside) as batches:
        started = await batches.start(6)
        await outside.until_all_are_held()
        outside.held_from = None

        first, *others = await store.batches.rows(started.id)
        await store.jobs.delete(first.id)
        for row in others:
            await store.jobs.cancel(row.id)
        batch, rows = await ended(store, started)

    assert batch.status is Status.DONE
    assert [row.status for row in rows] == [Status.CANCELLED] * 3 + [Status.DONE] * 2


async def test_a_failure_that_every_row_meets_ends_the_batch_early(store):
    outside = Outside(error=ServiceError("shop", "bad_key", "The key was refused."))
    async with running(store, outside) as batches:
        batch, rows = await ended(store, await batches.start(50))

    assert (batch.status, batch.error.code, batch.spent.usd) == (Status.FAILED, "bad_key", 0)
    assert MAX_FAILURES_IN_A_ROW <= len(rows) < MAX_FAILURES_IN_A_ROW + ROWS_AT_ONCE


async def test_the_daily_cap_ends_the_batch(connect):
    store, outside = await connect(daily_cap_usd=0.055), Outside()
    async with running(store, outside) as batches:
        batch, rows = await ended(store, await batches.start(50))

    assert (batch.status, batch.error.code, outside.calls.total()) == (Status.FAILED, "daily_cap", 5)
    assert len(rows) <= 5 + ROWS_AT_ONCE


async def test_a_batch_counts_once_against_the_hourly_limit_and_is_not_for_visitors(store):
    async with running(store, Outside(), searches_per_hour=1) as batches:
        batch, rows = await ended(store, await batches.start(5))

        assert (batch.status, len(rows)) == (Status.DONE, 5)
        with pytest.raises(TooMany):
            await batches.start(5)
        with pytest.raises(Forbidden, match="token holders"):
            await batches.start(1, caller=Caller("visitor", "someone", "203.0.113.9"))


async def test_rows_stay_for_as_long_as_their_batch(store, clock, quick_stop):
    outside = Outside(held_from=2)
    async with running(store, outside) as batches:
        batch = await batches.start(9)
        await outside.until_all_are_held()
        await batches.cancel(OPERATOR, batch.id)

    clock.advance(days=400)
    await store.expire()
    kept = await store.batches.rows(batch.id)
    await store.jobs.delete(batch.id)

    assert len(kept) == 1 + ROWS_AT_ONCE
    assert await store.batches.rows(batch.id) == []
