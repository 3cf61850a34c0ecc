"""Admits jobs of every kind: who may start one, and when."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from weakref import WeakValueDictionary

from app.budget import Budgets, Call
from app.common.callers import Caller, ClientRateLimiter
from app.common.metrics import Metrics
from app.common.shapes import Shape
from app.errors import BadInput, Busy, DailyCapReached, ShareSpent, TooMany, TryLater
from app.jobs.callbacks import Callbacks
from app.jobs.running import Attempts, Chore, Handler, LocalRunner, Runner
from app.photos.download import GuardedDownloader
from app.settings import Settings
from app.store import Job, Status, Store
from app.store.retention import DAY
from app.store.spending import CHEAPEST_CALL_USD


@dataclass(frozen=True)
class Prepared:
    """A job that is ready to be queued."""

    request: Shape
    budgets: Budgets
    parent_id: str | None = None
    least_usd: float | None = None
    """What must be left of the day's cap for it to be of any use. None is one call, if it may make any."""
    batch_row: int | None = None
    has_ceilings: bool = True
    """Whether the server's ceilings on calls apply. If not, its dollars alone bind it."""


def budgets_for(llm_calls: int = 0, usd: float | None = None) -> Budgets:
    """For a job that makes no calls, or only a model's."""
    return Budgets(search_calls=0, rekognition_calls=0, free_calls=0, llm_calls=llm_calls, usd=usd)


class JobManager:
    """What all kinds of job share: the limits on starting one, and the runner."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        metrics: Metrics,
        max_budgets: Budgets,
        *,
        worker: bool,
        chores: Sequence[Chore],
        callback_sender: GuardedDownloader | None = None,
    ) -> None:
        self.store = store
        self.callbacks = Callbacks(store.deliveries, callback_sender, settings.webhook_secret)
        self.demo = settings.demo
        self.attempts = Attempts(store, metrics)
        self.runner = make_runner(self.attempts, chores, worker=worker)
        self._slots = settings.concurrent_jobs
        self._metrics = metrics
        self._rate_limit = ClientRateLimiter(
            settings.searches_per_hour, 3600, "searches and other jobs an hour"
        )
        self._most_queued = settings.max_queue
        self._max_budgets = max_budgets
        self._admitting = WeakValueDictionary[str, asyncio.Lock]()
        self.stopping = asyncio.Event()
        """Set when the server stops, which answers everyone who is held in `wait`."""

    def add(self, kind: str, handler: Handler, pool_size: int | None) -> None:
        """Add a kind of job, before the runner starts."""
        self.attempts.handlers[kind] = handler
        self.attempts.slots[kind] = min(self._slots, pool_size or self._slots)

    def allowed(self, budgets: Budgets) -> Budgets:
        """Lower a default that is over this server's ceiling. Raises BadInput if it was asked for."""
        for call in Call:
            ceiling = self._max_budgets.of(call)
            if budgets.of(call) > ceiling and f"{call}_calls" in budgets.model_fields_set:
                raise BadInput("budget_too_large", f"budgets.{call}Calls may be at most {ceiling} here.")
        return self.lowered(budgets)

    def lowered(self, budgets: Budgets) -> Budgets:
        """An earlier job's budgets, under ceilings that may have come down since."""
        return budgets.within(self._max_budgets)

    async def repeated(self, caller: Caller, idempotency_key: str | None, digest: str) -> Job | None:
        """The job that this key started. Raises Conflict if that request had another digest."""
        return (
            await self.store.jobs.by_key(caller.owner, idempotency_key, digest) if idempotency_key else None
        )

    async def check(self, caller: Caller, least_usd: float = 0) -> None:
        """Raise what `submit` would raise for the caller's limit or the day's cap, ahead of costly work."""
        with self._counting_refusals():
            self._rate_limit.check(caller.client)
            try:
                await self.store.spending.check(caller.owner, caller.client, least_usd)
            except DailyCapReached as reached:
                refusal = TooMany if isinstance(reached, ShareSpent) else Busy
                until_midnight = DAY - datetime.now(UTC).timestamp() % DAY
                raise refusal(reached.code, f"{reached.message} {reached.remedy}", until_midnight) from None

    async def submit(
        self,
        caller: Caller,
        kind: str,
        prepared: Prepared,
        idempotency_key: str | None,
        digest: str,
        callback_url: str | None,
    ) -> Job:
        """Admit and queue a job. Raises a Refusal, or BadInput for its budgets or its callback."""
        if callback_url:
            await self.callbacks.check(caller, callback_url)
        one_call = CHEAPEST_CALL_USD if prepared.budgets.allows_spending else 0
        # One at a time for each client, so that racing requests cannot share the last use of a rate limit.
        async with self._admitting.setdefault(caller.client, asyncio.Lock()):
            if job := await self.repeated(caller, idempotency_key, digest):
                return job
            await self.check(caller, one_call if prepared.least_usd is None else prepared.least_usd)
            with self._counting_refusals():
                job, _ = await self.store.jobs.create(
                    kind,
                    caller.owner,
                    prepared.request,
                    self.allowed(prepared.budgets) if prepared.has_ceilings else prepared.budgets,
                    client=caller.client,
                    parent_id=prepared.parent_id,
                    batch_row=prepared.batch_row,
                    idempotency_key=idempotency_key or None,
                    request_digest=digest,
                    most_queued=self._most_queued,
                    callback_url=callback_url,
                )
            self._rate_limit.take(caller.client)
        await self.runner.submit(job)
        return job

    async def delete(self, job_id: str) -> None:
        await self.attempts.cancel(job_id)
        await self.store.jobs.delete(job_id)

    async def measure_queue(self) -> None:
        self._metrics.queue_depth.set(await self.store.jobs.count(Status.QUEUED))

    @contextmanager
    def _counting_refusals(self) -> Iterator[None]:
        try:
            yield
        except TryLater as refusal:
            self._metrics.refusals.labels(refusal.code).inc()
            raise


def make_runner(attempts: Attempts, chores: Sequence[Chore] = (), *, worker: bool = False) -> Runner:
    """On PostgreSQL only a `worker` runs jobs; other processes queue them. On SQLite this process does both.

    `chores` run hourly, after the store's expiry.
    """
    hourly = [attempts.store.expire, *chores]
    if file := attempts.store.db.file:
        return LocalRunner(attempts, hourly, file)

    from app.jobs.postgres import PostgresRunner

    return PostgresRunner(attempts, hourly, worker=worker)
