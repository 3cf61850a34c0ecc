"""How long things are kept, and deleting what has outlived that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, Executable, delete, exists, or_, select, update

from app.store import answers, registry, tables
from app.store.database import Database
from app.store.jobs import NOT_A_ROW, JobStore, Status
from app.store.pictures import DELETE_UNHELD
from app.store.spending import day_of
from app.store.sql import among
from app.store.tables import events, job_lookups, jobs

DAY = 24 * 3600
_BATCH = 50
_UNSUCCESSFUL = (Status.NOT_FOUND, Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True)
class Retention:
    """In days. Evidence, and jobs that ended well, stay until someone deletes them."""

    unsuccessful_jobs: float = 30
    events: float = 7
    """From a job's ending, which itself stays."""
    leads: float = 7
    directory: float = 30
    """What Wikidata said of an id is trusted for this long."""
    queries: float = 90
    """After this, a query may be paid for again: the web has moved on."""
    claims: float = 400
    picture_bytes: int = 1_000_000_000
    """Not in days: the most that the pictures kept with results may take up."""


async def expire(db: Database, job_store: JobStore, retention: Retention) -> None:
    """It works in short transactions, so that searches are not held up."""
    now = db.now()
    rows = jobs.alias()
    unsuccessful = select(jobs.c.id).where(
        # A row goes with its batch, and a batch that was stopped keeps the results that it has.
        NOT_A_ROW,
        ~exists().where(
            rows.c.batch_id == jobs.c.id, rows.c.status.in_((Status.FOUND.value, Status.DONE.value))
        ),
        or_(*(jobs.c.status == status.value for status in _UNSUCCESSFUL)),
        jobs.c.ended_at <= now - retention.unsuccessful_jobs * DAY,
    )
    for batch in _batches(await db.read(lambda connection: connection.scalars(unsuccessful).all())):
        await db.write(partial(job_store.remove, job_ids=batch))

    finished = select(jobs.c.id).where(
        jobs.c.ended_at <= now - retention.events * DAY,
        exists().where(events.c.job_id == jobs.c.id, events.c.seq < jobs.c.last_seq)
        | exists().where(job_lookups.c.job_id == jobs.c.id),
    )
    for batch in _batches(await db.read(lambda connection: connection.scalars(finished).all())):
        await db.write(partial(_trim, batch))

    await db.write(partial(answers.drop_lapsed, now=now))
    for statement in _statements(retention, now):
        await db.write(partial(_execute, statement))


def _batches(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]


def _trim(job_ids: Sequence[str], connection: Connection) -> None:
    ending = select(jobs.c.last_seq).where(jobs.c.id == events.c.job_id).scalar_subquery()
    ids = {"ids": job_ids}
    connection.execute(delete(events).where(among(events.c.job_id, "ids"), events.c.seq < ending), ids)
    connection.execute(delete(job_lookups).where(among(job_lookups.c.job_id, "ids")), ids)


def _execute(statement: Executable, connection: Connection) -> None:
    registry.lock_evidence(connection)
    connection.execute(statement)


def _statements(retention: Retention, now: float) -> list[Executable]:
    directory = now - retention.directory * DAY
    first_day = day_of(now - retention.claims * DAY).isoformat()
    return [
        delete(tables.answers).where(tables.answers.c.asked_at <= now - retention.queries * DAY),
        delete(tables.failed_leads).where(tables.failed_leads.c.failed_at <= now - retention.leads * DAY),
        delete(tables.leads).where(tables.leads.c.read_at <= now - retention.leads * DAY),
        delete(tables.non_people).where(tables.non_people.c.learned_at <= directory),
        delete(tables.people).where(
            tables.people.c.learned_at <= directory,
            ~tables.people.c.forgotten,
            ~exists().where(tables.sightings.c.person == tables.people.c.pk),
        ),
        delete(tables.documents).where(tables.documents.c.expires_at <= now),
        DELETE_UNHELD,
        delete(tables.claims).where(tables.claims.c.day < first_day),
        delete(tables.days).where(tables.days.c.day < first_day),
        delete(tables.visitor_days).where(tables.visitor_days.c.day < day_of(now).isoformat()),
        update(jobs).where(jobs.c.client.is_not(None), jobs.c.ended_at <= now - DAY).values(client=None),
        delete(tables.sessions).where(tables.sessions.c.until <= now),
        delete(tables.leases).where(tables.leases.c.until <= now - DAY),
    ]
