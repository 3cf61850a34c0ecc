"""The interface to running jobs, the runner for SQLite, and the hourly chores that every runner does."""

import asyncio
import contextvars
import heapq
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import structlog

from app.common.metrics import Metrics
from app.errors import DatabaseUnavailable
from app.jobs.attempt import Attempts, Handler
from app.store import Job, Store
from app.store.database import exclusive_use

DEFAULT_CONCURRENCY = 100
FIRST_CHORES_AFTER_SECONDS = 1.0
CHORES_EVERY_SECONDS = 3600.0
_RETRY_SECONDS = 5

Chore = Callable[[], Awaitable[object]]

log = structlog.get_logger()


class Chores:
    """Housekeeping that runs soon after the start, and then hourly."""

    def __init__(self, chores: Sequence[Chore]) -> None:
        self._chores = chores
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._repeat())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _repeat(self) -> None:
        await asyncio.sleep(FIRST_CHORES_AFTER_SECONDS)
        while True:
            for chore in self._chores:
                try:
                    await chore()
                except Exception:
                    log.exception("chore_failed")
            await asyncio.sleep(CHORES_EVERY_SECONDS)


@dataclass(frozen=True)
class Pools:
    """Each kind of job has its own slots, so that a queue of one kind never holds up another."""

    usual: int
    smaller: Mapping[str, int]
    """By kind, for those that take much memory or processor time."""

    def size(self, kind: str) -> int:
        return min(self.usual, self.smaller.get(kind, self.usual))


class Runner(Protocol):
    async def start(self, *, resume: bool = True) -> None:
        """On SQLite, raises DatabaseInUse if another process runs this database's jobs.

        Without `resume`, what an earlier process left unfinished there is left for the next.
        """

    async def submit(self, job: Job) -> None:
        """Run it when its kind has a free slot and its turn has come. Submitting it twice runs it once."""

    async def cancel(self, job_id: str) -> Job | None:
        """End the job at once, and return it. None if it is unknown, or had ended already."""

    async def stop(self) -> None:
        """Leave running jobs to be resumed."""


class LocalRunner:
    """Runs jobs as tasks in this process."""

    def __init__(self, attempts: Attempts, chores: Chores, database: Path, pools: Pools) -> None:
        self._attempts = attempts
        self._chores = chores
        self._database = database
        self._pools = pools
        self._submitted: set[str] = set()
        self._waiting = defaultdict[str, list[tuple[int, int, str]]](list)
        self._arrivals = itertools.count()
        self._running = defaultdict[str, set[asyncio.Task[None]]](set)
        self._started: ExitStack | None = None

    async def start(self, *, resume: bool = True) -> None:
        started = ExitStack()
        started.enter_context(exclusive_use(self._database))
        self._started = started
        self._chores.start()
        if resume:
            for job in await self._attempts.store.jobs.unfinished():
                await self.submit(job)

    async def submit(self, job: Job) -> None:
        if self._started and job.id not in self._submitted:
            self._submitted.add(job.id)
            heapq.heappush(self._waiting[job.kind], (-job.priority, next(self._arrivals), job.id))
            self._fill_slots(job.kind)

    async def cancel(self, job_id: str) -> Job | None:
        return await self._attempts.cancel(job_id)

    async def stop(self) -> None:
        started, self._started = self._started, None
        if started:
            with started:
                tasks = [task for running in self._running.values() for task in running]
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, self._chores.stop(), return_exceptions=True)

    def _fill_slots(self, kind: str) -> None:
        waiting, running = self._waiting[kind], self._running[kind]
        while self._started and waiting and len(running) < self._pools.size(kind):
            *_, job_id = heapq.heappop(waiting)
            # A job outlives the request that began it, so it takes none of that request's log context.
            task = asyncio.create_task(self._run(job_id), context=contextvars.Context())
            running.add(task)
            task.add_done_callback(partial(self._free_slot, kind, job_id))

    def _free_slot(self, kind: str, job_id: str, task: asyncio.Task[None]) -> None:
        self._submitted.remove(job_id)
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


def make_runner(
    store: Store,
    handlers: Mapping[str, Handler],
    *,
    concurrency: int = DEFAULT_CONCURRENCY,
    pool_sizes: Mapping[str, int] | None = None,
    worker: bool = False,
    metrics: Metrics | None = None,
    chores: Sequence[Chore] = (),
) -> Runner:
    """On PostgreSQL only a `worker` runs jobs; other processes queue them. On SQLite this process does both.

    Each kind runs `concurrency` jobs at once, or fewer if `pool_sizes` says so.
    The process that ends a job counts it in its `metrics`. `chores` run hourly, after the store's expiry.
    """
    attempts = Attempts(store, handlers, metrics or Metrics())
    hourly = Chores([store.expire, *chores])
    pools = Pools(concurrency, {} if pool_sizes is None else pool_sizes)
    if store.db.file:
        return LocalRunner(attempts, hourly, store.db.file, pools)

    from app.jobs.postgres import PostgresRunner

    return PostgresRunner(attempts, hourly, pools if worker else None)
