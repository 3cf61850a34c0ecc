"""A kind of job is declared once, and has all that a caller may do with one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar, get_args

from app.common.callers import Caller
from app.common.shapes import Event, Shape
from app.errors import NotFound
from app.jobs.manager import JobManager
from app.jobs.running import Ending, Run
from app.store import Job, Status, StoredEvent

V = TypeVar("V", bound=Shape)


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
        jobs.add(self.kind, self.run, self.pool_size)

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
