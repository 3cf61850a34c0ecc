"""Jobs on Procrastinate workers, for PostgreSQL.

Our `jobs` table is the truth. Procrastinate's job is a disposable ticket that brings a worker to one.
The sweep throws away the tickets of dead workers, and writes one for every unfinished job that has none.
Each kind of job has its own queue, and its own Procrastinate worker in each of our worker processes.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, LiteralString, TypeVar

import procrastinate
import psycopg
import structlog
from procrastinate import PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status as TicketStatus
from procrastinate.schema import SchemaManager
from procrastinate.worker import Worker
from sqlalchemy import Connection, column, exists, inspect, select, table, text

from app.common.tasks import stop_tasks
from app.errors import DatabaseUnavailable
from app.jobs.running import Attempts, Chore, do_chores
from app.store import Job
from app.store.coordination import up_for
from app.store.database import CONNECTION_OPTIONS, advisory_lock, libpq_url
from app.store.jobs import SEARCH
from app.store.tables import jobs

STALLED_SECONDS = 10.0
"""A worker that is silent for this long loses its jobs. It beats, and sweeps, five times as often."""

T = TypeVar("T")

_PAUSE_SECONDS = 0.5
_SUBMIT_SECONDS = 3
_TICKETS = table("procrastinate_jobs", column("id"), column("lock"))
_TICKETLESS = ~exists().where(
    _TICKETS.c.lock == jobs.c.id, text("procrastinate_jobs.status IN ('todo', 'doing')")
)
_TAKEN_BY = text("SELECT id FROM procrastinate_jobs WHERE status = 'doing' AND worker_id = ANY(:workers)")

log = structlog.get_logger()


class PostgresRunner:
    def __init__(self, attempts: Attempts, chores: Sequence[Chore], *, worker: bool) -> None:
        """Unless it is a `worker`, it only queues jobs."""
        self._attempts = attempts
        self._db = attempts.store.db
        self._chores = chores
        self._is_worker = worker
        self._connector = _RetryingConnector(libpq_url(self._db.url))
        self._app = procrastinate.App(connector=self._connector)
        self._task = self._app.task(name="sameframe.run", pass_context=True)(self._run)
        self._workers: list[Worker] = []
        self._loops: list[asyncio.Task[None]] = []
        self._running: set[int | None] = set()
        self._unaccounted: set[int] = set()

    async def start(self, *, resume: bool = True) -> None:
        await self._db.write(_apply_schema)
        await self._app.open_async()
        if self._is_worker:
            self._workers = [self._worker(kind, slots) for kind, slots in self._attempts.slots.items()]
            await self._sweep()
            loops = (*map(self._work, self._workers), self._keep_sweeping(), do_chores(self._chores))
            self._loops = list(map(asyncio.create_task, loops))

    async def submit(self, job: Job) -> None:
        ticket = self._task.configure(
            lock=job.id, queueing_lock=job.id, queue=job.kind, priority=job.priority
        )
        # The job is stored already, so if this fails the sweep finds it.
        with suppress(AlreadyEnqueued, ConnectorException, TimeoutError):
            async with asyncio.timeout(_SUBMIT_SECONDS):
                await ticket.defer_async(job_id=job.id)

    async def stop(self) -> None:
        self._connector.retrying = False
        self._db.stop_waiting()
        await stop_tasks(*self._loops)
        await self._app.close_async()

    def _worker(self, kind: str, slots: int) -> Worker:
        return Worker(
            self._app,
            queues=[kind],
            concurrency=slots,
            delete_jobs="always",
            install_signal_handlers=False,
            shutdown_graceful_timeout=0,
            # Listening takes a connection, and only a search is quick enough for a second's wait to show.
            listen_notify=kind == SEARCH,
            fetch_job_polling_interval=1,
            update_heartbeat_interval=STALLED_SECONDS / 5,
            stalled_worker_timeout=3600,  # only when a dead worker's row is tidied away
        )

    async def _run(self, context: procrastinate.JobContext, job_id: str) -> None:
        self._running.add(context.job.id)
        try:
            # A worker that froze just here has lost its ticket, and must not shut out its successor.
            await self._attempts.run(job_id, exists().where(_TICKETS.c.id == context.job.id))
        except DatabaseUnavailable as error:
            log.warning("job_interrupted", job_id=job_id, cause=error.cause)
        finally:
            self._running.discard(context.job.id)

    async def _work(self, worker: Worker) -> None:
        while self._connector.retrying:
            try:
                await worker.run()  # type: ignore[no-untyped-call]
            except Exception:
                if not self._connector.retrying:
                    return
                log.exception("worker_restarting")
            await asyncio.sleep(1)

    async def _keep_sweeping(self) -> None:
        while self._connector.retrying:
            try:
                await self._sweep()
            except DatabaseUnavailable as error:
                log.warning("sweep_delayed", cause=error.cause)
            except Exception:
                log.exception("sweep_failed")
            await asyncio.sleep(STALLED_SECONDS / 5)

    async def _sweep(self) -> None:
        """Not a periodic task, because that would need a free slot, and a live worker to have taken it."""
        manager = self._app.job_manager
        stalled = await manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)
        # Nobody could beat while the server was down, so after a restart everyone gets time to do so.
        settled = await self._db.read(lambda connection: connection.scalar(select(up_for(STALLED_SECONDS))))
        dead = {ticket.id for ticket in stalled if settled and ticket.id and ticket.id not in self._running}
        for ticket in dead | await self._lost_tickets():
            await manager.finish_job_by_id_async(ticket, TicketStatus.FAILED, delete_job=True)
        for job in await self._attempts.store.jobs.unfinished(_TICKETLESS):
            await self.submit(job)

    async def _lost_tickets(self) -> set[int]:
        """Those given to this worker in a reply that never came: not running at two sweeps in a row."""
        taken = await self._db.read(partial(_taken_by, [w.worker_id for w in self._workers if w.worker_id]))
        before, self._unaccounted = self._unaccounted, taken - self._running
        return before & self._unaccounted


def _taken_by(worker_ids: list[int], connection: Connection) -> set[int]:
    return set(connection.scalars(_TAKEN_BY, {"workers": worker_ids}))


def _apply_schema(connection: Connection) -> None:
    advisory_lock(connection, "schema")
    if not inspect(connection).has_table("procrastinate_jobs"):
        connection.exec_driver_sql(SchemaManager.get_schema(), execution_options={"no_parameters": True})


class _RetryingConnector(PsycopgConnector):
    """Outlasts a restart of PostgreSQL.

    Left alone, Procrastinate's worker stops at the first lost connection, and loses the paid calls in flight.
    """

    def __init__(self, url: str) -> None:
        super().__init__(
            conninfo=url,
            kwargs=CONNECTION_OPTIONS,
            configure=_autocommit,
            min_size=1,
            max_size=3,
            timeout=2,
            # Giving up early starts the pool's back-off afresh, so it notices the server's return soon.
            reconnect_timeout=2,
        )
        self.retrying = True

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            await self._retry(partial(super().execute_query_async, query, **arguments))
        except ConnectorException as error:
            # Its way of saying that a ticket is gone: another worker's sweep took it, which is in order.
            if not isinstance(error.__cause__, psycopg.errors.RaiseException):
                raise

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        return dict(await self._retry(partial(super().execute_query_one_async, query, **arguments)))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        return list(await self._retry(partial(super().execute_query_all_async, query, **arguments)))

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        await self._retry(partial(super().listen_notify, on_notification, list(channels)))

    async def _retry(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await call()
            except ConnectorException as error:
                if not (self.retrying and isinstance(error.__cause__, psycopg.OperationalError)):
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)


async def _autocommit(connection: psycopg.AsyncConnection[Any]) -> None:
    """A worker that freezes between a statement and its commit would keep its locks."""
    await connection.set_autocommit(True)
