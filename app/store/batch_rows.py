"""The rows of a batch. Each is a job that has a `batch_id`, and is created when its turn comes."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, exists, insert, null, select, update

from app.budget import Budgets
from app.common.shapes import Shape
from app.errors import JobOver
from app.store.database import Database
from app.store.jobs import NOT_A_ROW, SEARCH, STILL_MINE, UNFINISHED, Job, job_from, new_job
from app.store.sql import to_json
from app.store.tables import jobs

_WITHOUT_RESULT = [null().label(c.name) if c is jobs.c.result else c for c in jobs.c]


def is_latest_attempt(batch: Job) -> ColumnElement[bool]:
    """A worker that has lost a batch must not take one of its rows from the worker that has it now."""
    stored = jobs.alias()
    return exists().where(stored.c.id == batch.id, stored.c.attempt == batch.attempt)


class BatchStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def open_row(
        self, batch: Job, number: int, kind: str, request: Shape, budgets: Budgets, parent_id: str | None
    ) -> Job:
        """The row's job, which an earlier attempt may have created. Raises JobOver."""
        new = insert(jobs).values(new_job(kind, batch.owner, batch.client, request, budgets, self._db.now()))

        def open_row(connection: Connection) -> Job:
            # The lock keeps a row from appearing just after the batch has ended the others.
            mine = select(jobs.c.id).where(STILL_MINE).with_for_update(key_share=True)
            if not connection.scalar(mine, {"job": batch.id, "my_attempt": batch.attempt}):
                raise JobOver
            parent = parent_id and connection.scalar(select(jobs.c.id).where(jobs.c.id == parent_id))
            this = {"batch_id": batch.id, "batch_row": number, "parent_id": parent}
            earlier = connection.execute(select(jobs).filter_by(**this)).first()
            return job_from(earlier or connection.execute(new.values(this).returning(jobs)).one())

        return await self._db.write(open_row)

    async def rows(self, batch_id: str, *, number: int | None = None, results: bool = True) -> list[Job]:
        """By row, and each row's jobs oldest first."""
        query = (
            select(*(jobs.c if results else _WITHOUT_RESULT))
            .where(jobs.c.batch_id == batch_id)
            .order_by(jobs.c.batch_row, jobs.c.created_at)
        )
        if number is not None:
            query = query.where(jobs.c.batch_row == number)
        return list(map(job_from, await self._db.rows(query)))

    async def later_searches(self, batch_id: str) -> list[tuple[int, Job]]:
        """Those that were started for a row, or that go on from one, oldest first, each with its number."""
        is_for_a_row = (jobs.c.batch_id == batch_id) | (jobs.c.parent_id == batch_id)
        line = select(jobs.c.id, jobs.c.batch_row.label("number")).where(is_for_a_row).cte(recursive=True)
        line = line.union(select(jobs.c.id, line.c.number).join(line, line.c.id == jobs.c.parent_id))
        query = select(jobs, line.c.number).join(line, line.c.id == jobs.c.id).order_by(jobs.c.created_at)
        later = query.where(NOT_A_ROW, jobs.c.kind == SEARCH)
        return [(row.number, job_from(row)) for row in await self._db.rows(later)]

    async def results(self, batch_id: str, numbers: Collection[int]) -> list[Job]:
        """The jobs of these rows that have a result."""
        query = select(jobs).where(jobs.c.batch_id == batch_id, jobs.c.batch_row.in_(numbers))
        return [job for job in map(job_from, await self._db.rows(query)) if job.result]

    async def revise(self, batch: Job, request: Shape) -> None:
        """Replace the batch's request with one that holds what this attempt has worked out."""
        statement = update(jobs).where(STILL_MINE).values(request=to_json(request))
        await self._db.write(lambda c: c.execute(statement, {"job": batch.id, "my_attempt": batch.attempt}))

    async def unfinished_like(self, owner: str, request_digest: str) -> Job | None:
        query = select(jobs).where(UNFINISHED, jobs.c.owner == owner, jobs.c.request_digest == request_digest)
        return next(map(job_from, await self._db.rows(query)), None)
