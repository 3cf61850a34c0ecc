"""What every job's request and view have. A command that talks to a server needs these, and no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar, get_args

from pydantic import Field

from app.budget import Spent
from app.common.shapes import Callback, Failure, Input, Shape

JobStatus = Literal["queued", "running", "done", "failed", "cancelled"]
_UNFINISHED = ("queued", "running")


class NewJob(Input):
    """What every request that starts a job has."""

    callback_url: str | None = Field(default=None, min_length=1, max_length=2000)
    """Where the job's ending is posted, signed. For the operator and token holders."""


class JobView(Shape):
    """What every job shows."""

    id: str
    status: JobStatus
    error: Failure | None = None
    spent: Spent
    mine: bool
    """Whether the caller may cancel and delete it, and go on from it."""
    demo: bool
    """Whether the demo made it, at a pretend price."""
    notice: str | None
    """In demo mode, says that all of it is invented."""
    created_at: datetime
    ended_at: datetime | None
    callback: Callback | None = None
    """Null without a `callbackUrl`. Its address may hold a secret, so it is also null unless the job is
    `mine`, and in every export."""

    @property
    def ended(self) -> bool:
        return self.status not in _UNFINISHED

    @classmethod
    def statuses(cls) -> tuple[str, ...]:
        return get_args(cls.model_fields["status"].annotation)

    @classmethod
    def endings(cls) -> list[str]:
        return [status for status in cls.statuses() if status not in _UNFINISHED]


V = TypeVar("V", bound=JobView)


@dataclass(frozen=True)
class JobPage:
    views: Sequence[Any]
    """Newest first, each of its kind's `summary_type`."""
    next: datetime | None
    """The `before` of the next page. None on the last."""


@dataclass(frozen=True)
class Endpoint(Generic[V]):
    """All that a client needs of a kind of job, which is far quicker to import than the kind."""

    path: str
    view_type: type[V]
