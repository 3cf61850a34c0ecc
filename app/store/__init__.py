"""Everything that Sameframe keeps, in SQLite or PostgreSQL."""

import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Self

from sqlalchemy.exc import DatabaseError

from app.common.rate_limits import RateLimiter
from app.errors import BadSettings, DatabaseDamaged, DatabaseUnavailable
from app.evidence.filters import NO_FILTER, PhotoFilter
from app.evidence.people import Person
from app.search.ports import SearchStore
from app.store import coordination
from app.store.batch_rows import BatchStore
from app.store.coordination import Leases, LocalLocks, ServiceStates, Sessions, SharedRateLimiter
from app.store.database import Database, parse_url
from app.store.deliveries import Deliveries
from app.store.documents import Documents
from app.store.event_log import EventLog, JobJournal, StoredEvent
from app.store.evidence import Evidence
from app.store.forgetting import Removal, forget
from app.store.jobs import Job, JobStore, Status
from app.store.notifier import Notifier
from app.store.pictures import StoredPictures
from app.store.retention import Retention, expire
from app.store.schema import prepare
from app.store.search_store import SqlSearchStore
from app.store.spending import Spending

__all__ = ["Job", "Retention", "Status", "Store", "StoredEvent"]


class Store:
    def __init__(self, db: Database, mode: str, spending: Spending, retention: Retention) -> None:
        self.db = db
        self.mode = mode
        self.retention = retention
        self._notifier = Notifier(db)
        self.events = EventLog(db, self._notifier)
        self._locks = Leases(db, coordination.LEASE_SECONDS) if self.shared else LocalLocks()
        self.jobs = JobStore(db, self._notifier)
        self.deliveries = Deliveries(db, self._notifier)
        self.batches = BatchStore(db)
        self.evidence = Evidence(db)
        self.documents = Documents(db)
        self.pictures = StoredPictures(db, retention.picture_bytes)
        self.spending = spending
        self.service_states = ServiceStates(db)
        self.sessions = Sessions(db)

    @classmethod
    async def open(
        cls,
        url: str,
        *,
        mode: str,
        daily_cap_usd: float | None = None,
        capped_services: Collection[str] | None = None,
        visitor_share: float = 1,
        retention: Retention | None = None,
        clock: Callable[[], float] = time.time,
    ) -> Self:
        """Connect and migrate. Raises BadSettings, also if the database holds the other mode's data."""
        db = Database(parse_url(url), clock)
        try:
            await db.write(partial(prepare, mode=str(mode)), retry_seconds=0)
        except BaseException as error:
            await db.aclose()
            if isinstance(error, DatabaseUnavailable | DatabaseError):
                cause = error.cause if isinstance(error, DatabaseUnavailable) else error.orig
                remedy = f". {error.remedy}" if isinstance(error, DatabaseDamaged) else ""
                raise BadSettings(f"The database at {db.place} cannot be opened: {cause}{remedy}") from error
            raise
        spending = Spending(db, daily_cap_usd, capped_services, visitor_share)
        return cls(db, str(mode), spending, retention or Retention())

    @property
    def shared(self) -> bool:
        """Whether several processes may run jobs: true on PostgreSQL."""
        return self.db.file is None

    def for_search(self, job: Job, reuse: bool, photo_filter: PhotoFilter = NO_FILTER) -> SearchStore:
        return SqlSearchStore(self.db, self._locks, self.retention, job, reuse, photo_filter)

    def journal_for(self, job: Job) -> JobJournal:
        return JobJournal(self.events, job.id, job.attempt, job.last_seq)

    def shared_limiter(self, name: str, calls: float, seconds: float) -> RateLimiter | None:
        """A rate limit that holds across workers. None on SQLite, where one in this process is enough."""
        return SharedRateLimiter(self.db, name, calls, seconds) if self.shared else None

    async def expire(self) -> None:
        await expire(self.db, self.jobs, self.retention)

    async def forget(self, person: Person, *, dry_run: bool = False) -> Removal:
        """Remove what is about them, take their name out of the rest, and keep them out."""
        return await forget(self.db, self.jobs, person, dry_run=dry_run)

    async def aclose(self) -> None:
        self.db.stop_waiting()
        await self.events.aclose()
        await self._locks.aclose()
        await self._notifier.aclose()
        await self.db.aclose()
