"""The endings that are still to be posted to their callbacks.

A delivery is written in the transaction that ends its job, and outlives the job. It goes once it has been
delivered or given up, and the job keeps how that went.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from app.common.shapes import Callback
from app.store.database import Database
from app.store.notifier import Notifier, pause
from app.store.sql import AnyRow, to_json
from app.store.tables import deliveries, jobs

TOPIC = "deliveries"
LEASE_SECONDS = 30.0
"""A try that has not reported by then has lost its process, and the next one falls due."""

_NEXT_DUE = select(func.min(deliveries.c.due_at))
_FIRST = (
    select(deliveries.c.job_id)
    .where(deliveries.c.due_at <= bindparam("now"))
    .order_by(deliveries.c.due_at)
    .limit(1)
    .with_for_update(skip_locked=True)
)
# The fence: a process that wakes after its lease has an old number of tries.
_THIS_TRY = (deliveries.c.job_id == bindparam("job")) & (deliveries.c.tries == bindparam("this_try"))


@dataclass(frozen=True)
class Delivery:
    job_id: str
    kind: str
    status: str
    ended_at: float
    url: str
    tries: int
    """Counting this one."""
    due_at: float


def queue_delivery(connection: Connection, ended: AnyRow) -> None:
    """For the row of a job that has a callback."""
    url = Callback.model_validate_json(ended.callback).url
    ending = {"job_id": ended.id, "kind": ended.kind, "status": ended.status, "ended_at": ended.ended_at}
    connection.execute(insert(deliveries).values(**ending, url=url, tries=0, due_at=ended.ended_at))


class Deliveries:
    def __init__(self, db: Database, notifier: Notifier) -> None:
        self._db = db
        self._notifier = notifier

    async def take(self) -> Delivery | None:
        """One that is due. No other process gets it until this try has been reported or has lapsed."""

        def take(connection: Connection) -> Delivery | None:
            now = self._db.now()
            if not (job_id := connection.scalar(_FIRST, {"now": now})):
                return None
            taken = update(deliveries).values(tries=deliveries.c.tries + 1, due_at=now + LEASE_SECONDS)
            row = connection.execute(taken.where(deliveries.c.job_id == job_id).returning(deliveries)).one()
            return Delivery(**row._asdict())

        return await self._db.write(take)

    async def until_due(self) -> None:
        while True:
            signal = self._notifier.next_signal(TOPIC)
            due_at = await self._db.read(lambda connection: connection.scalar(_NEXT_DUE))
            if due_at is not None and due_at <= self._db.now():
                return
            await pause(signal, None if due_at is None else due_at - self._db.now())

    async def report(self, tried: Delivery, error: str | None, retry_seconds: float | None) -> None:
        """With no `retry_seconds`, that was the last try."""
        status = "pending" if retry_seconds is not None else "failed" if error else "delivered"
        shown = Callback(url=tried.url, status=status, tries=tried.tries, error=error)
        again = update(deliveries).values(due_at=self._db.now() + (retry_seconds or 0))
        statement = (again if status == "pending" else delete(deliveries)).where(_THIS_TRY)

        def report(connection: Connection) -> None:
            if connection.execute(statement, {"job": tried.job_id, "this_try": tried.tries}).rowcount:
                connection.execute(
                    update(jobs).where(jobs.c.id == tried.job_id), {"callback": to_json(shown)}
                )

        await self._db.write(report)
        self._notifier.wake([TOPIC])
