"""The way in for every kind of job: who may start one and when, and who may read, stop or delete it."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, TypeVar, cast, get_args
from weakref import WeakValueDictionary

from app.budget import Budgets, Call
from app.common.callers import Caller, ClientRateLimiter
from app.common.metrics import Metrics
from app.common.shapes import Event, Shape, as_asked
from app.errors import BadInput, Busy, Conflict, DailyCapReached, NotFound, ShareSpent, TooMany, TryLater
from app.jobs.attempt import Attempts, Ending, Handler, Run
from app.jobs.runner import Chore, make_runner
from app.settings import Settings
from app.store import Job, Status, Store, StoredEvent
from app.store.retention import DAY
from app.store.spending import CHEAPEST_CALL_USD

_RETRY_SECONDS = 10

V = TypeVar("V", bound=Shape)
S = TypeVar("S", bound="JobService[Any]")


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
    ) -> None:
        self.store = store
        self.services: dict[str, JobService[Any]] = {}
        self._handlers: dict[str, Handler] = {}
        self._pool_sizes: dict[str, int] = {}
        self.runner = make_runner(
            store,
            self._handlers,
            concurrency=settings.concurrent_jobs,
            pool_sizes=self._pool_sizes,
            worker=worker,
            metrics=metrics,
            chores=chores,
        )
        self.attempts = Attempts(store, self._handlers, metrics)
        """For a batch, which runs its rows itself."""
        self._metrics = metrics
        self._rate_limit = ClientRateLimiter(
            settings.searches_per_hour, 3600, "searches and other jobs an hour"
        )
        self._most_queued = settings.max_queue
        self._max_budgets = max_budgets
        self._admitting = WeakValueDictionary[str, asyncio.Lock]()
        self.stopping = asyncio.Event()

    def add(self, service: "JobService[Any]") -> None:
        """Add a kind of job, before the runner starts."""
        self.services[service.kind] = service
        self._handlers[service.kind] = service.run
        if service.pool_size:
            self._pool_sizes[service.kind] = service.pool_size

    def service(self, service_type: type[S]) -> S:
        return cast(S, self.services[service_type.kind])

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

    async def repeated(self, caller: Caller, idempotency_key: str | None, asked: str) -> Job | None:
        """The job that this key started. Raises Conflict if something else was `asked` that time."""
        caller.require_entry()
        if not idempotency_key:
            return None
        with self._refusals():
            return await self.store.jobs.by_key(caller.owner, idempotency_key, digest_of(asked))

    async def check(self, caller: Caller, least_usd: float = CHEAPEST_CALL_USD) -> None:
        """Raise what `submit` would raise for the caller's limit or the day's cap, ahead of costly work."""
        caller.require_entry()
        with self._refusals():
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
        request: Shape,
        budgets: Budgets,
        *,
        parent_id: str | None = None,
        idempotency_key: str | None = None,
        asked: str | None = None,
        least_usd: float = CHEAPEST_CALL_USD,
    ) -> Job:
        """Admit and queue a job. Raises a Refusal, or BadInput for budgets over the ceiling.

        `asked` is what a repeat of the idempotency key must match, if that is not `request` itself.
        `least_usd` is what must be left of the day's cap for the job to be of any use.
        """
        asked = asked or f"{kind} {parent_id} {as_asked(request)}"
        # One at a time for each client, so that racing requests cannot share the last use of a rate limit.
        async with self._admitting.setdefault(caller.client, asyncio.Lock()):
            if job := await self.repeated(caller, idempotency_key, asked):
                return job
            await self.check(caller, least_usd if budgets.allows_spending else 0)
            with self._refusals():
                job, _ = await self.store.jobs.create(
                    kind,
                    caller.owner,
                    request,
                    self.allowed(budgets),
                    client=caller.client,
                    parent_id=parent_id,
                    idempotency_key=idempotency_key or None,
                    request_digest=digest_of(asked),
                    most_queued=self._most_queued,
                )
            self._rate_limit.take(caller.client)
        await self.runner.submit(job)
        return job

    async def require_ready(self) -> None:
        if fault := await self.store.fault():
            raise Busy("not_ready", fault, _RETRY_SECONDS)

    async def measure_queue(self) -> None:
        self._metrics.queue_depth.set(await self.store.jobs.count(Status.QUEUED))

    def stop_waiting(self) -> None:
        """The server is stopping, so answer everyone who is held in `wait`."""
        self.stopping.set()

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except TryLater as refusal:
            self._metrics.refusals.labels(refusal.code).inc()
            raise
        except BadInput as error:
            if error.code == "idempotency_key_reused":
                raise Conflict(error.code, error.message) from None
            raise


class JobService(ABC, Generic[V]):
    """What a caller may do with one kind of job.

    A kind gives its handler (`run`), its `view`, and a method that starts one through `JobManager.submit`.
    `add_job_routes` in `app.web.jobs` then gives it its routes.
    """

    kind: ClassVar[str]
    """As it is stored."""
    view_type: ClassVar[type[Shape]]
    """Its `status` field is a `Literal` of the statuses that this kind can have."""
    event_types: ClassVar[tuple[type[Event], ...]] = ()
    """What its handler emits. The routes and the page take their event names from here."""
    private: ClassVar[bool] = False
    """Whether only its owner and the operator may read it. Otherwise anyone who has the id may."""
    pool_size: ClassVar[int | None] = None
    """How many run at once in a process, for a kind that is too heavy for SAMEFRAME_CONCURRENT_JOBS."""

    def __init__(self, jobs: JobManager) -> None:
        self._jobs = jobs
        self._store = jobs.store

    @abstractmethod
    async def run(self, run: Run) -> Ending:
        """Do the job. After a crash it is called again, with what is left of the budgets."""

    @abstractmethod
    async def view(self, caller: Caller, job: Job) -> V: ...

    @classmethod
    def endings(cls) -> list[str]:
        statuses = get_args(cls.view_type.model_fields["status"].annotation)
        return [status for status in statuses if Status(status).ended]

    async def job(self, job_id: str) -> Job:
        """The stored job, whoever asks."""
        job = await self._store.jobs.get(job_id)
        if job is None or job.kind != self.kind:
            raise NotFound(f"There is no such {self.kind}. It may have been deleted, or have expired.")
        return job

    async def controlled(self, caller: Caller, job_id: str) -> Job:
        """The stored job, if the caller started it or is the operator."""
        caller.require_entry()
        job = await self.job(job_id)
        caller.require_control(job.owner)
        return job

    async def get(self, caller: Caller, job_id: str) -> V:
        return await self.view(caller, await self._readable(caller, job_id))

    async def wait(self, caller: Caller, job_id: str, seconds: float | None = None) -> V:
        """The job once it has ended, or as it stands after `seconds` or when the server stops."""
        job = await self._readable(caller, job_id)
        if job.status.ended or seconds == 0:
            return await self.view(caller, job)
        waits = (self._store.jobs.until_over(job_id), self._jobs.stopping.wait())
        tasks = [asyncio.create_task(each) for each in waits]
        try:
            await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        return await self.get(caller, job_id)

    async def events(self, caller: Caller, job_id: str, after: int = 0) -> AsyncGenerator[StoredEvent] | None:
        """Replay and follow up to the ending, which carries the view. None if the ending has been read."""
        job, endings = await self._readable(caller, job_id), self.endings()
        if job.status.ended and after >= job.last_seq:
            return None

        async def follow() -> AsyncGenerator[StoredEvent]:
            # An id from the future must not make the reader miss the ending.
            async with aclosing(self._store.jobs.follow(job_id, min(after, job.last_seq))) as events:
                async for event in events:
                    if event.name not in endings:
                        yield event
                    elif ended := await self._store.jobs.get(job_id):
                        yield replace(event, json=(await self.view(caller, ended)).model_dump_json())

        return follow()

    async def cancel(self, caller: Caller, job_id: str) -> V:
        await self.controlled(caller, job_id)
        return await self.view(caller, await self._jobs.runner.cancel(job_id) or await self.job(job_id))

    async def delete(self, caller: Caller, job_id: str) -> None:
        await self.controlled(caller, job_id)
        await self._jobs.runner.cancel(job_id)
        await self._store.jobs.delete(job_id)

    async def _readable(self, caller: Caller, job_id: str) -> Job:
        return await (self.controlled(caller, job_id) if self.private else self.job(job_id))


def digest_of(asked: str) -> str:
    return hashlib.sha256(asked.encode()).hexdigest()
