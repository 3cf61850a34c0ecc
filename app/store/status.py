"""Where a job stands."""

from enum import StrEnum

from sqlalchemy import bindparam, or_

from app.store.tables import jobs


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

# The fence. A worker that wakes after a takeover has an old attempt number, so it can change nothing.
STILL_MINE = (
    (jobs.c.id == bindparam("job"))
    & (jobs.c.attempt == bindparam("my_attempt"))
    & (jobs.c.ended_at.is_(None))
)
