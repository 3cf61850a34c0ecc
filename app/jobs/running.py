"""Runs jobs: one attempt at one, which is the same under every runner, and the runner for SQLite."""

import asyncio
import contextvars
import heapq
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol, cast

import structlog
from sqlalchemy import ColumnElement

from app.budget import Wallet
from app.common.metrics import Metrics
from app.common.shapes import Failure, Journal, Shape
from app.common.tasks import stop_tasks
from app.errors import DatabaseUnavailable, JobOver, SameframeError, ServiceError
from app.store import Job, Status, Store
from app.store.batch_rows import is_latest_attempt
from app.store.database import exclusive_use
from app.store.spending import StoredLedger

MAX_CRASHES = 10
"""A job that has been running at this many crashes may be their cause."""
_KEEPS_CRASHING = Failure(
    code="interrupted",
    service="sameframe",
    message=f"The job was interrupted {MAX_CRASHES} times, and has been given up.",
    remedy="See the server's log for why it keeps stopping.",
    retryable=True,
)
_UNEXPECTED = Failure(
    code="internal_error",
    service="sameframe",
    message="Something went wrong inside Sameframe.",
    remedy="Try again. The server's log has the details, under this job's id.",
    retryable=True,
)

log = structlog.get_logger()
FIRST_CHORES_AFTER_SECONDS = 1.0
CHORES_EVERY_SECONDS = 3600.0
_RETRY_SECONDS = 5

Chore = Callable[[], Awaitable[object]]


@dataclass(frozen=True)
class Run:
    job: Job
    wallet: Wallet
    journal: Journal


@dataclass(frozen=True)
class Ending:
    status: Status
    result: Shape | None = None
    error: Failure | None = None
    verbatim: bool = False
    """The result holds only the user's own words, so forgotten names stay in it."""


Handler = Callable[[Run], Awaitable[Ending]]
"""Does one kind of job. After a crash it is called again, with what is left of the budgets."""


@dataclass(frozen=True)
class Attempts:
    store: Store
    metrics: Metrics
    handlers: dict[str, Handler] = field(default_factory=dict)
    slots: dict[str, int] = field(default_factory=dict)
    """How many of each kind run at once. Each has its own, so that one kind never holds up another."""

    async def run(self, job_id: str, *conditions: ColumnElement[bool], batch: Run | None = None) -> None:
        """Run the job to its ending, if the conditions hold at its start. Cancelling this hands it back.

        `batch` is given for one of its rows. Raises DatabaseUnavailable, which leaves the job unfinished.
        """
        if batch:
            conditions = (*conditions, is_latest_attempt(batch.job))
        beginning = asyncio.create_task(self.store.jobs.begin(job_id, *conditions))
        try:
            if job := await asyncio.shield(beginning):
                with structlog.contextvars.bound_contextvars(**{f"{job.kind}_id": job.id}):
                    await self._attempt(job, batch.wallet if batch else None)
        except asyncio.CancelledError:
            with suppress(DatabaseUnavailable):
                if job := await beginning:
                    await self.store.jobs.hand_back(job)
            raise

    async def cancel(self, job_id: str) -> Job | None:
        """End the job at once, and return it. None if it is unknown, or had ended already."""
        if job := await self.store.jobs.cancel(job_id):
            self._ended(job)
        return job

    async def _attempt(self, job: Job, batch: Wallet | None) -> None:
        log.info("job_started", attempt=job.attempt)
        journal = self.store.journal_for(job)
        ledger = self.store.spending.ledger(job, cast(StoredLedger, batch.ledger) if batch else None)
        work = asyncio.create_task(self._work(Run(job, Wallet(ledger, self.metrics, batch=batch), journal)))
        over = asyncio.create_task(self.store.jobs.until_over(job.id, job.attempt))
        try:
            await asyncio.wait([work, over], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop_tasks(work, over)
            await journal.flush()
        if work.cancelled() and not over.cancelled():
            return over.result()
        ending = Ending(Status.FAILED, error=_UNEXPECTED) if work.cancelled() else work.result()
        if ending and (
            ended := await self.store.jobs.end(
                job, ending.status, result=ending.result, error=ending.error, verbatim=ending.verbatim
            )
        ):
            self._ended(ended)
        return None

    async def _work(self, run: Run) -> Ending | None:
        if run.job.crashes >= MAX_CRASHES:
            return Ending(Status.FAILED, error=_KEEPS_CRASHING)
        try:
            with self.metrics.running.track_inprogress():
                return await self.handlers[run.job.kind](run)
        except Exception as error:
            return _ending_for(error)

    def _ended(self, job: Job) -> None:
        code = job.error.code if job.error else None
        log.info("job_ended", **{f"{job.kind}_id": job.id}, status=job.status, usd=job.spent.usd, error=code)
        self.metrics.endings.labels(job.kind, job.status.value).inc()


def _ending_for(error: Exception) -> Ending | None:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, JobOver):
        return None
    if isinstance(error, DatabaseUnavailable):
        raise error
    if isinstance(error, SameframeError):
        if not isinstance(error, ServiceError):
            error = ServiceError("sameframe", error.code, error.message)
        return Ending(Status.FAILED, error=Failure.of(error))
    log.error("job_crashed", exc_info=error)
    return Ending(Status.FAILED, error=_UNEXPECTED)


async def do_chores(chores: Sequence[Chore]) -> None:
    """Housekeeping: soon after the start, and then hourly until this is cancelled."""
    await asyncio.sleep(FIRST_CHORES_AFTER_SECONDS)
    while True:
        for chore in chores:
            try:
                await chore()
            except Exception:
                log.exception("chore_failed")
        await asyncio.sleep(CHORES_EVERY_SECONDS)


class Runner(Protocol):
    async def start(self, *, resume: bool = True) -> None:
        """On SQLite, raises DatabaseInUse if another process runs this database's jobs.

        Without `resume`, what an earlier process left unfinished there is left for the next.
        """

    async def submit(self, job: Job) -> None:
        """Run it when its kind has a free slot and its turn has come. Submitting it twice runs it once."""

    async def stop(self) -> None:
        """Leave running jobs to be resumed."""


class LocalRunner:
    """Runs jobs as tasks in this process."""

    def __init__(self, attempts: Attempts, chores: Sequence[Chore], database: Path) -> None:
        self._attempts = attempts
        self._chores = chores
        self._database = database
        self.submitted: set[str] = set()
        self._waiting = defaultdict[str, list[tuple[int, int, str]]](list)
        self._arrivals = itertools.count()
        self._running = defaultdict[str, set[asyncio.Task[None]]](set)
        self._loops: list[asyncio.Task[None]] = []
        self._started: ExitStack | None = None

    async def start(self, *, resume: bool = True) -> None:
        started = ExitStack()
        started.enter_context(exclusive_use(self._database))
        self._started = started
        self._loops = [asyncio.create_task(do_chores(self._chores))]
        if resume:
            for job in await self._attempts.store.jobs.unfinished():
                await self.submit(job)

    async def submit(self, job: Job) -> None:
        if self._started and job.id not in self.submitted:
            self.submitted.add(job.id)
            heapq.heappush(self._waiting[job.kind], (-job.priority, next(self._arrivals), job.id))
            self._fill_slots(job.kind)

    async def stop(self) -> None:
        started, self._started = self._started, None
        if started:
            with started:
                await stop_tasks(*self._loops, *itertools.chain(*self._running.values()))

    def _fill_slots(self, kind: str) -> None:
        waiting, running = self._waiting[kind], self._running[kind]
        while self._started and waiting and len(running) < self._attempts.slots[kind]:
            *_, job_id = heapq.heappop(waiting)
            # A job outlives the request that began it, so it takes none of that request's log context.
            task = asyncio.create_task(self._run(job_id), context=contextvars.Context())
            running.add(task)
            task.add_done_callback(partial(self._free_slot, kind, job_id))

    def _free_slot(self, kind: str, job_id: str, task: asyncio.Task[None]) -> None:
        self.submitted.remove(job_id)
        self._running[kind].remove(task)
        self._fill_slots(kind)

    async def _run(self, job_id: str) -> None:
        while self._started:
            try:
                return await self._attempts.run(job_id)
            except DatabaseUnavailable as error:
                log.warning("job_interrupted", job_id=job_id, cause=error.cause)
            except Exception:
                log.exception("job_interrupted", job_id=job_id)
            await asyncio.sleep(_RETRY_SECONDS)
        return None
