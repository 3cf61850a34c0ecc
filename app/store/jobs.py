"""Jobs of every kind, from their creation to their one ending."""

import asyncio
import json
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, or_, select, update

from app.budget import Budgets, Spent
from app.common.shapes import Callback, Failure, Shape
from app.errors import Conflict, QueueFull
from app.store import answers, deliveries, registry
from app.store.database import Database, advisory_lock
from app.store.event_log import events_of
from app.store.notifier import Notifier, pause
from app.store.redaction import Names
from app.store.sql import AnyRow, Json, among, indexable, to_json, to_usd
from app.store.tables import events, jobs


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FOUND = "found"
    NOT_FOUND = "not_found"
    DONE = "done"
    """How a job that is not a search ends well."""
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)


UNFINISHED = or_(jobs.c.status == Status.QUEUED.value, jobs.c.status == Status.RUNNING.value)
NOT_A_ROW = jobs.c.batch_id.is_(None)
"""The rows of a batch are in no queue and no list of jobs."""

# The fence. A worker that wakes after a takeover has an old attempt number, so it can change nothing.
STILL_MINE = (
    (jobs.c.id == bindparam("job"))
    & (jobs.c.attempt == bindparam("my_attempt"))
    & (jobs.c.ended_at.is_(None))
)


SEARCH = "search"

_FORGOTTEN = Failure(
    code="person_forgotten",
    service="sameframe",
    message="Someone whom it had come across was removed from this server while the job ran.",
    remedy="Start it again.",
    retryable=True,
)

_GET = select(jobs).where(jobs.c.id == bindparam("job"))
_STANDING = select(jobs.c.attempt, jobs.c.ended_at).where(jobs.c.id == bindparam("job"))
_BY_KEY = select(jobs).where(jobs.c.owner == bindparam("owner"), jobs.c.idempotency_key == bindparam("key"))
_QUEUED = select(func.count()).where(
    NOT_A_ROW, jobs.c.status == Status.QUEUED.value, jobs.c.kind == bindparam("kind")
)
_LAST_TURN = (
    select(jobs.c.turn)
    .where(NOT_A_ROW, jobs.c.kind == bindparam("kind"))
    .order_by(jobs.c.turn.desc())
    .limit(1)
)
_CURRENT_TURN = _LAST_TURN.where(jobs.c.attempt > 0)
# A job that was cancelled while it waited has not used its turn.
_CLIENTS_TURN = _LAST_TURN.where(
    jobs.c.client == bindparam("client"), (jobs.c.attempt > 0) | jobs.c.ended_at.is_(None)
)
_named = select(jobs.c.id).where(among(jobs.c.id, "ids")).cte(recursive=True)
_DERIVED = ((jobs.c.parent_id == _named.c.id) & (jobs.c.kind != SEARCH)) | (jobs.c.batch_id == _named.c.id)
_WITH_DERIVED = select(_named.union(select(jobs.c.id).where(_DERIVED)))
# Whoever waits for a callback must hear that the job is over, even if it is deleted before its ending.
_AWAITED = (
    select(jobs.c.id)
    .where(among(jobs.c.id, "ids"), UNFINISHED, jobs.c.callback.is_not(None))
    .order_by(jobs.c.id)
)
_OPEN_ROWS = select(jobs.c.id).where(jobs.c.batch_id == bindparam("job"), jobs.c.ended_at.is_(None))
# Whatever locks several jobs takes them in the order of their ids, so that no two wait for each other.
_LOCK_WITH_ROWS = (
    select(jobs.c.id)
    .where((jobs.c.id == bindparam("job")) | (jobs.c.batch_id == bindparam("job")), jobs.c.ended_at.is_(None))
    .order_by(jobs.c.id)
    .with_for_update(key_share=True)
)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    status: Status
    owner: str
    parent_id: str | None
    request: Json
    result: Json | None
    error: Failure | None
    budgets: Budgets
    spent: Spent
    attempt: int
    """How many times it has been started. Only the latest attempt may write."""
    crashes: int
    """How many attempts vanished without handing it back."""
    last_seq: int
    """The number of its last event: once it has ended, of the ending."""
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    client: str | None = None
    """The token or address that asked for it."""
    turn: int = 0
    """Jobs of one kind start in the order of their turns, and a client has one job in each turn."""
    batch_id: str | None = None
    batch_row: int | None = None
    """Its row's number in that batch, from 1. A search that was started for a row later has only this."""
    callback: Callback | None = None

    def edited(self, **shapes: Shape | None) -> Self:
        """With another `request` or `result`. One that means the same is left as it was stored."""
        changed: dict[str, Any] = {
            name: shape.model_dump(mode="json")
            for name, shape in shapes.items()
            if shape and shape != type(shape).model_validate(getattr(self, name))
        }
        return replace(self, **changed)

    @property
    def priority(self) -> int:
        """The highest starts first. An interrupted job has waited once already."""
        return 1 if self.attempt else -self.turn


_JOB = TypeAdapter(Job)
_JSON_COLUMNS = ("request", "result", "error", "budgets", "callback")


class JobStore:
    def __init__(self, db: Database, notifier: Notifier) -> None:
        self._db = db
        self._notifier = notifier

    async def create(
        self,
        kind: str,
        owner: str,
        request: Shape,
        budgets: Budgets,
        *,
        client: str | None = None,
        parent_id: str | None = None,
        batch_row: int | None = None,
        idempotency_key: str | None = None,
        request_digest: str | None = None,
        most_queued: int | None = None,
        callback_url: str | None = None,
    ) -> tuple[Job, bool]:
        """The job, and whether it is new: a repeated idempotency key gives the first one's job.

        `client` defaults to the owner. Raises QueueFull if `most_queued` jobs of this kind are waiting,
        or what `by_key` raises.
        """
        client = client or owner
        row = new_job(kind, owner, client, request, budgets, self._db.now())
        job_id = row["id"]
        row |= {
            "batch_row": batch_row,
            "idempotency_key": idempotency_key,
            "request_digest": request_digest,
            "callback": callback_url and to_json(Callback(url=callback_url)),
        }

        def create(connection: Connection) -> Job:
            advisory_lock(connection, "create")
            earlier = _get(connection, job_id) or _by_key(connection, owner, idempotency_key, request_digest)
            if earlier:
                return earlier
            if most_queued is not None and (connection.scalar(_QUEUED, {"kind": kind}) or 0) >= most_queued:
                raise QueueFull(most_queued)
            parent = parent_id and connection.scalar(select(jobs.c.id).where(jobs.c.id == parent_id))
            place = {"parent_id": parent, "turn": _next_turn(connection, kind, client)}
            return job_from(connection.execute(insert(jobs).returning(jobs), row | place).one())

        job = await self._db.write(create)
        return job, job.id == job_id

    async def get(self, job_id: str) -> Job | None:
        return await self._db.read(lambda connection: _get(connection, job_id))

    async def by_key(self, owner: str, idempotency_key: str, request_digest: str | None = None) -> Job | None:
        """Raises Conflict unless the digest begins with the one that is stored with the key."""
        return await self._db.read(lambda c: _by_key(c, owner, idempotency_key, request_digest))

    async def owned_by(
        self,
        owner: str,
        *,
        kind: str | None = None,
        parent_id: str | None = None,
        statuses: Collection[str] = (),
        before: datetime | None = None,
        limit: int = 50,
    ) -> list[Job]:
        """Newest first. No `statuses` means any."""
        query = select(jobs).where(jobs.c.owner == owner, NOT_A_ROW)
        if kind:
            query = query.where(jobs.c.kind == kind)
        if parent_id:
            query = query.where(jobs.c.parent_id == parent_id)
        if statuses:
            query = query.where(jobs.c.status.in_(statuses))
        if before:
            # A datetime is rounded to the microsecond, and the job that it came from must be left out.
            moment = before.replace(tzinfo=before.tzinfo or UTC).timestamp() - 1e-6
            query = query.where(jobs.c.created_at < moment)
        return list(map(job_from, await self._db.rows(query.order_by(jobs.c.created_at.desc()).limit(limit))))

    async def count(self, status: Status) -> int:
        query = select(func.count()).where(jobs.c.status == status.value, NOT_A_ROW)
        return await self._db.read(lambda connection: connection.execute(query).scalar_one())

    async def unfinished(self, *conditions: ColumnElement[bool]) -> list[Job]:
        """In the order in which they should start."""
        query = select(jobs).where(UNFINISHED, NOT_A_ROW, *conditions).order_by(jobs.c.created_at)
        return sorted(map(job_from, await self._db.rows(query)), key=lambda job: -job.priority)

    async def wait(self, job_id: str, seconds: float | None = None) -> Job | None:
        """The job once it has ended, or as it stands after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.until_over(job_id)
        return await self.get(job_id)

    async def until_over(self, job_id: str, attempt: int | None = None) -> None:
        """Return when the job has ended, is deleted, or has moved on from this attempt."""
        while True:
            signal = self._notifier.next_signal(_end_of(job_id))
            rows = await self._db.rows(_STANDING, job=job_id)
            if not rows or rows[0].ended_at is not None or attempt not in (None, rows[0].attempt):
                return
            await pause(signal)

    async def begin(self, job_id: str, *conditions: ColumnElement[bool]) -> Job | None:
        """Start a new attempt, which shuts out every earlier one.

        None if the job is over, or if a condition does not hold at that moment.
        """
        crashed = (jobs.c.status == Status.RUNNING.value).cast(jobs.c.crashes.type)
        statement = (
            update(jobs)
            .where(jobs.c.id == job_id, jobs.c.ended_at.is_(None), *conditions)
            .values(
                status=Status.RUNNING.value,
                attempt=jobs.c.attempt + 1,
                crashes=jobs.c.crashes + crashed,
                started_at=func.coalesce(jobs.c.started_at, self._db.now()),
            )
            .returning(jobs)
        )

        def begin(connection: Connection) -> Job | None:
            row = connection.execute(statement).first()
            if row and row.attempt > 1:
                self._notifier.announce(connection, [_end_of(job_id)])
            return job_from(row) if row else None

        return await self._db.write(begin)

    async def hand_back(self, job: Job) -> None:
        """Leave the job for the next worker, without counting a crash."""
        statement = update(jobs).where(STILL_MINE).values(status=Status.QUEUED.value)
        await self._db.write(lambda c: c.execute(statement, {"job": job.id, "my_attempt": job.attempt}))

    async def end(
        self,
        job: Job,
        status: Status,
        *,
        result: Shape | None = None,
        error: Failure | None = None,
        verbatim: bool = False,
    ) -> Job | None:
        """End this attempt's job. None if it has ended already, or was taken over.

        Unless it is `verbatim`, the titles in the result lose the names of forgotten people.
        """
        text = to_json(result) if result else None
        mine = (jobs.c.id == job.id) & (jobs.c.attempt == job.attempt)

        def end(connection: Connection) -> Job | None:
            if text and registry.any_forgotten_in(connection, text):
                return self._end(connection, mine, Status.FAILED, None, _FORGOTTEN)
            stored = Names.forgotten(connection).redact_titles(text) if text and not verbatim else text
            return self._end(connection, mine, status, stored, error)

        return await self._closing(job.id, end)

    async def cancel(self, job_id: str) -> Job | None:
        """End the job now, so that it can claim nothing more. None if it is unknown or had ended."""
        which = jobs.c.id == job_id
        return await self._closing(job_id, lambda c: self._end(c, which, Status.CANCELLED, None, None))

    def cancel_all(self, connection: Connection) -> None:
        for job_id in connection.scalars(select(jobs.c.id).where(UNFINISHED)).all():
            self._end(connection, jobs.c.id == job_id, Status.CANCELLED, None, None)

    def fail_for_forgetting(self, connection: Connection, job_ids: Collection[str]) -> None:
        """These hold a forgotten person in memory, and would go on asking about them."""
        for job_id in sorted(job_ids):
            self._end(connection, jobs.c.id == job_id, Status.FAILED, None, _FORGOTTEN)

    async def delete(self, job_id: str) -> bool:
        """With its events, documents and rows, and the jobs that were made from it. Its evidence stays."""
        deleted = await self._db.write(lambda connection: self.remove(connection, [job_id]))
        self._notifier.wake(_topics(deleted))
        return job_id in deleted

    def remove(self, connection: Connection, job_ids: Collection[str]) -> list[str]:
        """`delete`, inside a larger transaction. Returns the id of every job that went."""
        found = with_derived(connection, job_ids)
        for job_id in connection.scalars(_AWAITED, {"ids": found}).all():
            self._end(connection, jobs.c.id == job_id, Status.CANCELLED, None, None)
        answers.release(connection, found, self._db.now())
        connection.execute(delete(jobs).where(among(jobs.c.id, "ids")), {"ids": found})
        self._notifier.announce(connection, _topics(found))
        return found

    async def _closing(self, job_id: str, end: Callable[[Connection], Job | None]) -> Job | None:
        """A batch's unfinished rows are cancelled with its ending, since nothing else would run them."""
        closed = [job_id]

        def close(connection: Connection) -> Job | None:
            connection.execute(_LOCK_WITH_ROWS, {"job": job_id})
            if job := end(connection):
                for row_id in connection.scalars(_OPEN_ROWS, {"job": job_id}).all():
                    self._end(connection, jobs.c.id == row_id, Status.CANCELLED, None, None)
                    closed.append(row_id)
            return job

        try:
            return await self._db.write(close)
        finally:
            self._notifier.wake(_topics(closed))

    def _end(
        self,
        connection: Connection,
        which: ColumnElement[bool],
        status: Status,
        result: str | None,
        error: Failure | None,
    ) -> Job | None:
        now = self._db.now()
        ending = update(jobs).values(
            status=status.value,
            result=result,
            error=to_json(error) if error else None,
            ended_at=now,
            last_seq=jobs.c.last_seq + 1,
        )
        row = connection.execute(ending.where(which, jobs.c.ended_at.is_(None)).returning(jobs)).first()
        if row is None:
            return None
        event = {"job_id": row.id, "seq": row.last_seq, "name": status.value, "data": "{}"}
        connection.execute(insert(events), event)
        if row.callback:
            deliveries.queue_delivery(connection, row)
        answers.release(connection, [row.id], now)
        self._notifier.announce(connection, _topics([row.id]))
        return job_from(row)


def with_derived(connection: Connection, job_ids: Collection[str]) -> list[str]:
    """Those of these jobs that exist, and all that would be deleted with them."""
    return list(connection.scalars(_WITH_DERIVED, {"ids": job_ids}))


def _end_of(job_id: str) -> str:
    return f"end/{job_id}"


def _topics(job_ids: Collection[str]) -> list[str]:
    return [deliveries.TOPIC, *(topic(job_id) for job_id in job_ids for topic in (events_of, _end_of))]


def _next_turn(connection: Connection, kind: str, client: str) -> int:
    """The turn that is being served, unless the client has a job in that one or a later one."""
    current = connection.scalar(_CURRENT_TURN, {"kind": kind}) or 0
    own = connection.scalar(_CLIENTS_TURN, {"kind": kind, "client": client})
    return int(current if own is None else max(current, own + 1))


def _get(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(_GET, {"job": job_id}).first()
    return job_from(row) if row else None


def _by_key(connection: Connection, owner: str, key: str | None, digest: str | None) -> Job | None:
    row = connection.execute(_BY_KEY, {"owner": owner, "key": key}).first() if key else None
    if row and digest and not indexable(digest).startswith(row.request_digest):
        raise Conflict("idempotency_key_reused", "This Idempotency-Key was used for a different request.")
    return job_from(row) if row else None


def new_job(kind: str, owner: str, client: str | None, request: Shape, budgets: Budgets, now: float) -> Json:
    """The columns that every job starts with."""
    whose = {"id": secrets.token_hex(16), "kind": kind, "owner": owner, "client": client, "created_at": now}
    return whose | {"status": Status.QUEUED.value, "request": to_json(request), "budgets": to_json(budgets)}


def job_from(row: AnyRow) -> Job:
    columns = row._asdict()
    parsed = {name: json.loads(columns[name] or "null") for name in _JSON_COLUMNS}
    return _JOB.validate_python(columns | parsed | {"spent": columns | {"usd": to_usd(row.micro_usd)}})
