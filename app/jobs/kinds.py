"""A kind of job is declared once, and then has all that a caller may do with a job."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

from app.common.callers import Caller
from app.common.shapes import Event, Shape
from app.common.tasks import stop_tasks
from app.common.wording import DEMO_NOTICE
from app.errors import NotFound
from app.exports.formats import Export, Format
from app.jobs.manager import JobManager, Prepared
from app.jobs.running import Ending, Run
from app.jobs.views import JobPage, JobView, NewJob, V
from app.store import Job, StoredEvent
from app.store.forgetting import Forgetting

N = TypeVar("N", bound=NewJob)


class JobKind(Forgetting, ABC, Generic[N, V]):
    """A kind gives these class variables, `prepare`, `run` and `view`, and perhaps `export` and `forget`.

    It is built from the `Product` alone, once its feature lists it in `KINDS`.
    """

    name: ClassVar[str]
    """As it is stored."""
    plural: ClassVar[str]
    path: ClassVar[str]
    """Of its routes."""
    request_type: ClassVar[type[NewJob]]
    view_type: ClassVar[type[JobView]]
    summary_type: ClassVar[type[JobView] | None] = None
    """What a list shows of each job, if that is not its view."""
    document_type: ClassVar[type[Shape] | None] = None
    """What its JSON export holds, if that is not its view."""
    event_types: ClassVar[tuple[type[Event], ...]] = ()
    """What `run` emits. The routes and the page take their event names from here."""
    formats: ClassVar[tuple[Format, ...]] = ()
    trusted_only: ClassVar[bool] = False
    """Whether only the operator and token holders may start one."""
    private: ClassVar[bool] = False
    """Whether only its owner and the operator may read it. Otherwise anyone who has the id may."""
    rejoins: ClassVar[bool] = False
    """Whether a request with no key joins an unfinished job that was asked for in the same words.

    A command that was killed therefore goes on with its job, and with what is left of its budget."""
    page_size: ClassVar[int] = 20
    pool_size: ClassVar[int | None] = None
    """How many run at once in a process, for a kind that is too heavy for SAMEFRAME_CONCURRENT_JOBS."""
    exports_at_once: ClassVar[int] = 16

    def __init__(self, jobs: JobManager) -> None:
        self._jobs = jobs
        self._store = jobs.store
        self.export_slots = asyncio.Semaphore(self.exports_at_once)
        jobs.add(self.name, self._handle, self.pool_size)

    @abstractmethod
    async def prepare(self, caller: Caller, new: N, source_id: str | None) -> Prepared | Job:
        """Check a request, and spend nothing. With no callback, it may give an earlier job that will do.

        `source_id` is the job to make it from, if it was started under that job's address.
        """

    @abstractmethod
    async def run(self, run: Run) -> Ending:
        """Do the job. After a crash it is called again, with what is left of the budgets."""

    @abstractmethod
    async def view(self, caller: Caller, job: Job) -> V:
        """It takes the fields of `JobView` from `common_fields`."""

    async def summary(self, caller: Caller, job: Job) -> JobView:
        """For a list."""
        return await self.view(caller, job)

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        """What a file in one of its `formats` is written from."""
        return Export(self.name, job.id, document=await self.view(caller, job))

    def common_fields(self, caller: Caller, job: Job, *, real: bool = False) -> dict[str, Any]:
        """`real` is for a job that used the user's own model, even in the demo."""
        demo = self._jobs.demo and not real
        return {
            "id": job.id,
            "status": job.status.value,
            "error": caller.failure(job.error),
            "spent": job.spent,
            "mine": caller.controls(job.owner),
            "demo": demo,
            "notice": DEMO_NOTICE if demo else None,
            "created_at": job.created_at,
            "ended_at": job.ended_at,
            "callback": job.callback if caller.controls(job.owner) else None,
        }

    def require_starter(self, caller: Caller) -> None:
        caller.require_entry()
        if self.trusted_only:
            caller.require_trust(self.plural.capitalize())

    async def start(
        self, caller: Caller, new: N, source_id: str | None = None, *, idempotency_key: str | None = None
    ) -> V:
        """Raises BadInput or a Refusal before anything is spent."""
        self.require_starter(caller)
        # Without the defaults, so that a field that is added later leaves a stored digest as it is.
        asked = f"{source_id} {new.model_dump_json(exclude_defaults=True)}"
        digest = f"{self.name} {digest_of(asked)}"
        job = await self._earlier(caller, idempotency_key, digest)
        if job is None:
            if source_id is None:  # Preparing such a one may look names up, so the limit is checked first.
                await self._jobs.check(caller)
            prepared = await self.prepare(caller, new, source_id)
            if isinstance(prepared, Job):
                return await self.view(caller, prepared)
            job = await self._jobs.submit(
                caller, self.name, prepared, idempotency_key, digest, new.callback_url
            )
        return await self.view(caller, job)

    async def job(self, job_id: str) -> Job:
        """The stored job, whoever asks."""
        job = await self._store.jobs.get(job_id)
        if job is None or job.kind != self.name:
            noun = self.name.replace("_", " ")
            raise NotFound(f"There is no such {noun}. It may have been deleted, or have expired.")
        return job

    async def controlled(self, caller: Caller, job_id: str) -> Job:
        """The stored job, if the caller started it or is the operator."""
        caller.require_entry()
        job = await self.job(job_id)
        caller.require_control(job.owner)
        return job

    async def readable(self, caller: Caller, job_id: str) -> Job:
        return await (self.controlled(caller, job_id) if self.private else self.job(job_id))

    async def get(self, caller: Caller, job_id: str) -> V:
        return await self.view(caller, await self.readable(caller, job_id))

    async def page(
        self,
        caller: Caller,
        limit: int | None = None,
        before: datetime | None = None,
        statuses: Sequence[str] = (),
        parent_id: str | None = None,
    ) -> JobPage:
        """The caller's own jobs."""
        caller.require_entry()
        limit = limit or self.page_size
        jobs = await self._store.jobs.owned_by(
            caller.owner,
            kind=self.name,
            parent_id=parent_id,
            statuses=statuses,
            before=before,
            limit=limit + 1,
        )
        views = [await self.summary(caller, job) for job in jobs[:limit]]
        return JobPage(views, views[-1].created_at if len(jobs) > limit else None)

    async def wait(self, caller: Caller, job_id: str, seconds: float | None = None) -> V:
        """The job once it has ended, or as it stands after `seconds` or when the server stops."""
        job = await self.readable(caller, job_id)
        if job.status.ended or seconds == 0:
            return await self.view(caller, job)
        waits = (self._store.jobs.wait(job_id, seconds), self._jobs.stopping.wait())
        tasks = [asyncio.create_task(each) for each in waits]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop_tasks(*tasks)
        return await self.get(caller, job_id)

    async def events(self, caller: Caller, job_id: str, after: int = 0) -> AsyncGenerator[StoredEvent] | None:
        """Replay and follow up to the ending, which carries the view. None if the ending has been read."""
        job, endings = await self.readable(caller, job_id), self.view_type.endings()
        if job.status.ended and after >= job.last_seq:
            return None

        async def follow() -> AsyncGenerator[StoredEvent]:
            # An id from the future must not make the reader miss the ending.
            async with aclosing(self._store.events.follow(job_id, min(after, job.last_seq))) as events:
                async for event in events:
                    if event.name not in endings:
                        yield event
                    elif ended := await self._store.jobs.get(job_id):
                        yield replace(event, json=(await self.view(caller, ended)).model_dump_json())

        return follow()

    async def cancel(self, caller: Caller, job_id: str) -> V:
        await self.controlled(caller, job_id)
        return await self.view(caller, await self._jobs.attempts.cancel(job_id) or await self.job(job_id))

    async def delete(self, caller: Caller, job_id: str) -> None:
        await self.controlled(caller, job_id)
        await self._jobs.delete(job_id)

    async def _earlier(self, caller: Caller, idempotency_key: str | None, digest: str) -> Job | None:
        """The job that this request has started already."""
        job = await self._jobs.repeated(caller, idempotency_key, digest)
        if self.rejoins and not idempotency_key:
            job = await self._store.batches.unfinished_like(caller.owner, digest)
        if self.rejoins and job and not job.status.ended:
            await self._jobs.runner.submit(job)
        return job

    async def _handle(self, run: Run) -> Ending:
        return replace(await self.run(run), verbatim=self.is_from_uploads(run.job))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
