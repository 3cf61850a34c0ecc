"""How much of the store one search may see."""

from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection, bindparam, select

from app.store.tables import jobs

_child = select(jobs.c.id, jobs.c.parent_id).where(jobs.c.id == bindparam("job")).cte(recursive=True)
_line = _child.union(select(jobs.c.id, jobs.c.parent_id).join(_child, _child.c.parent_id == jobs.c.id))
_LINEAGE = select(_line.c.id)
_PIN = select(jobs.c.id).where(jobs.c.id == bindparam("job")).with_for_update(read=True, key_share=True)


@dataclass(frozen=True)
class Visibility:
    job_id: str
    owner: str
    reuse: bool
    lineage: tuple[str, ...]
    """The search and its ancestors."""

    @classmethod
    def of(cls, connection: Connection, job_id: str, owner: str, *, reuse: bool) -> Self:
        return cls(job_id, owner, reuse, tuple(connection.scalars(_LINEAGE, {"job": job_id})))

    def values(self, **more: Any) -> dict[str, Any]:
        return {"job": self.job_id, "owner": self.owner, "lineage": self.lineage, **more}

    def job_exists(self, connection: Connection) -> bool:
        """If so, it cannot be deleted before this transaction ends."""
        return connection.scalar(_PIN, {"job": self.job_id}) is not None
