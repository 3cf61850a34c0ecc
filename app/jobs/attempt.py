"""One attempt at one job, the same whichever runner started it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import structlog
from sqlalchemy import ColumnElement

from app.budget import Wallet
from app.common.metrics import Metrics
from app.common.shapes import Failure, Journal, Shape
from app.errors import DatabaseUnavailable, JobOver, SameframeError, ServiceError
from app.store import Job, Status, Store
from app.store.batches import is_latest_attempt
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


Handler = Callable[[Run], Awaitable[Ending]]
"""Does one kind of job. After a crash it is called again, with what is left of the budgets."""


@dataclass(frozen=True)
class Attempts:
    store: Store
    handlers: Mapping[str, Handler]
    metrics: Metrics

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
            work.cancel()
            over.cancel()
            await asyncio.gather(work, over, return_exceptions=True)
            await journal.flush()
        if work.cancelled() and not over.cancelled():
            return over.result()
        ending = Ending(Status.FAILED, error=_UNEXPECTED) if work.cancelled() else work.result()
        if ending and (
            ended := await self.store.jobs.end(job, ending.status, result=ending.result, error=ending.error)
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
