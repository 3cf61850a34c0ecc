"""Everything that Sameframe keeps, in SQLite or PostgreSQL."""

from app.store.database import DatabaseInUse, DatabaseUnavailable
from app.store.documents import Document
from app.store.events import StoredEvent
from app.store.jobs import Job, QueueFull
from app.store.retention import Retention
from app.store.status import Status
from app.store.store import Store

__all__ = [
    "DatabaseInUse",
    "DatabaseUnavailable",
    "Document",
    "Job",
    "QueueFull",
    "Retention",
    "Status",
    "Store",
    "StoredEvent",
]
