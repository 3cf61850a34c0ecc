"""A batch: one job that runs many others, its rows, within one budget in dollars.

Each row is an ordinary job, but it never joins a queue. The batch runs it in the batch's own slot, so a batch
cannot wait for a slot that it holds itself. Every call of a row is charged to the batch too.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from app.budget import Budgets, Spent
from app.common.shapes import Event, Failure, Shape
from app.errors import BadInput, JobOver
from app.jobs.kinds import JobKind, N
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Run
from app.jobs.views import V
from app.search.request import MAX_ROWS
from app.store import Job
from app.store.spending import CHEAPEST_CALL_USD

ROWS_AT_ONCE = 4
MAX_FAILURES_IN_A_ROW = 5
"""After this many rows fail in the same way, the rest would too."""
Describe = Callable[[Job], Awaitable[Sequence[Event]]]
"""Gives the batch's events for a row's job that is starting or has ended."""


@dataclass(frozen=True)
class Row:
    """A job for the batch to run."""

    number: int
    kind: str
    request: Shape
    budgets: Budgets
    parent_id: str | None = None
    """An earlier job of the same row, which this one goes on from."""


class BatchProgressEvent(Event):
    name = "progress"

    stage: str
    """What the batch is doing, in a few words for people."""
    done: int
    total: int
    """Of this stage."""
    spent: Spent


class BatchKind(JobKind[N, V]):
    """A kind of batch ends its `prepare` with `prepared_batch`, and its `run` calls `_run_rows`."""

    trusted_only = True
    private = True
    rejoins = True
    pool_size = 4
    faults_of_one_row: ClassVar[frozenset[str]] = frozenset()
    """Codes of failures that say nothing about how the next row will go."""

    async def _run_rows(
        self, run: Run, stage: str, rows: Sequence[Row], describe: Describe
    ) -> Failure | None:
        """Run each row to its end, unless an earlier attempt did. Returns the failure that stopped the rest.

        Rows still run once the budget is spent, since some need no money.
        """
        tally = _Tally(self.faults_of_one_row)

        async def work(waiting: Iterator[Row]) -> None:
            while not tally.fatal and (row := next(waiting, None)):
                tally.add((await self._run_row(run, row, describe)).error)
                report_progress(run, stage, tally.done, len(rows))

        report_progress(run, stage, 0, len(rows))
        waiting = iter(rows)
        async with asyncio.TaskGroup() as workers:
            for _ in range(ROWS_AT_ONCE):
                workers.create_task(work(waiting))
        return tally.fatal

    async def _run_row(self, run: Run, row: Row, describe: Describe) -> Job:
        job = await self._store.batches.open_row(
            run.job, row.number, row.kind, row.request, row.budgets, row.parent_id
        )
        if not job.status.ended:
            _emit(run, await describe(job))
            await self._jobs.attempts.run(job.id, batch=run)
            if not (ended := await self._store.jobs.get(job.id)):
                return job  # It was deleted, and the other rows go on.
            if not (job := ended).status.ended:
                raise JobOver
        _emit(run, await describe(job))
        return job


class _Tally:
    """Counts the rows that have ended, and notices when it is pointless to start more."""

    def __init__(self, faults_of_one_row: frozenset[str]) -> None:
        self._harmless = faults_of_one_row | {"budget_spent"}
        self._alike: list[Failure] = []
        self.done = 0
        self.fatal: Failure | None = None

    def add(self, error: Failure | None) -> None:
        self.done += 1
        if not error or error.code in self._harmless:
            self._alike = []
            return
        self._alike = [e for e in (*self._alike, error) if (e.service, e.code) == (error.service, error.code)]
        if error.code == "daily_cap" or len(self._alike) >= MAX_FAILURES_IN_A_ROW:
            self.fatal = self.fatal or error


def _emit(run: Run, events: Sequence[Event]) -> None:
    for event in events:
        run.journal.emit(event)


def prepared_batch(request: Shape, usd: float | None) -> Prepared:
    # The batch makes no calls of its own, and each row has its own limits on calls.
    return Prepared(request, budgets_for(usd=usd), least_usd=0 if usd == 0 else CHEAPEST_CALL_USD)


def report_progress(run: Run, stage: str, done: int, total: int) -> None:
    run.journal.emit(BatchProgressEvent(stage=stage, done=done, total=total, spent=run.wallet.ledger.spent))


def check_row_count(rows: int, noun: str = "rows") -> None:
    if rows > MAX_ROWS:
        message = f"There are {rows:,} {noun}, and a batch may have at most {MAX_ROWS}. Split them up."
        raise BadInput("too_many_rows", message)


def missing_row(batch: Job) -> tuple[Literal["queued", "skipped", "deleted"], str | None]:
    """The status of a row that has no job, and what to say of it."""
    if not batch.status.ended:
        return "queued", None
    if batch.status == "done":
        return "deleted", "Its result has been deleted."
    return "skipped", "The batch stopped before this row had a result."
