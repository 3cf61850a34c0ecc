"""Small things that belong to one owner: conversations, annotation schemas, assets, uploads, reels."""

import json
import uuid
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from app.common.shapes import Shape
from app.errors import NotFound
from app.store.database import Database, advisory_lock
from app.store.sql import AnyRow, Json, indexable, to_json
from app.store.tables import documents, jobs

_FIELDS = [column for column in documents.c if column is not documents.c.content]


class Document(Shape):
    kind: str
    id: str
    owner: str
    name: str
    data: Json
    job_id: str | None
    created_at: datetime
    updated_at: datetime


class Documents:
    """`forget` deletes a document whose data holds the id of the person, or of a photo or job of theirs.

    Where a method takes an `owner`, another owner's document does not exist. None sees everyone's.
    """

    def __init__(self, db: Database) -> None:
        self._db = db

    async def put(
        self,
        kind: str,
        owner: str,
        data: BaseModel | Mapping[str, Any],
        *,
        id: str | None = None,
        name: str = "",
        content: bytes | None = None,
        job_id: str | None = None,
        keep_seconds: float | None = None,
    ) -> Document:
        """Create or replace. Without an id it gets a UUID. With a `job_id`, it is deleted with that job.

        Raises NotFound if the id is another owner's, or the job is gone.
        """
        now, document_id = self._db.now(), id or str(uuid.uuid4())
        this = (documents.c.kind == kind) & (documents.c.id == document_id)
        row = {
            "name": name,
            "data": to_json(data),
            "content": content,
            "job_id": job_id,
            "updated_at": now,
            "expires_at": None if keep_seconds is None else now + keep_seconds,
        }

        def put(connection: Connection) -> Document:
            advisory_lock(connection, f"document/{kind}/{indexable(document_id)}")
            if job_id and not connection.scalar(select(jobs.c.id).where(jobs.c.id == job_id)):
                raise NotFound("There is no such job.")
            holder = connection.scalar(select(documents.c.owner).where(this))
            if holder is None:
                new = insert(documents).values(kind=kind, id=document_id, owner=owner, created_at=now)
                return _document(connection.execute(new.returning(*_FIELDS), row).one())
            if holder != indexable(owner):
                raise NotFound(f"There is no such {kind}.")
            return _document(connection.execute(update(documents).where(this).returning(*_FIELDS), row).one())

        return await self._db.write(put)

    async def get(self, kind: str, id: str, owner: str | None) -> Document | None:
        query = select(*_FIELDS).where(self._live(kind, owner), documents.c.id == id)
        return next(map(_document, await self._db.rows(query)), None)

    async def content(self, kind: str, id: str, owner: str | None) -> bytes | None:
        query = select(documents.c.content).where(self._live(kind, owner), documents.c.id == id)
        return next((row.content for row in await self._db.rows(query)), None)

    async def find(
        self, kind: str, owner: str | None, names: Collection[str] | None = None, *, limit: int = 100
    ) -> list[Document]:
        """The last changed first."""
        query = select(*_FIELDS).where(self._live(kind, owner)).order_by(documents.c.updated_at.desc())
        if names is not None:
            query = query.where(documents.c.name.in_(names))
        return list(map(_document, await self._db.rows(query.limit(limit))))

    async def usage(self, kind: str, owner: str | None) -> tuple[int, int]:
        """How many there are, and the bytes of their content."""
        size = func.coalesce(func.sum(func.length(documents.c.content)), 0)
        query = select(func.count(), size).where(self._live(kind, owner))
        count, total = await self._db.read(lambda connection: connection.execute(query).one())
        return count, int(total)

    async def keep_longer(self, kind: str, id: str, keep_seconds: float) -> None:
        """From now."""
        statement = update(documents).where(self._live(kind, None), documents.c.id == id)
        await self._db.write(lambda c: c.execute(statement, {"expires_at": self._db.now() + keep_seconds}))

    async def delete(self, kind: str, id: str, owner: str | None) -> bool:
        statement = delete(documents).where(self._live(kind, owner), documents.c.id == id)
        return await self._db.write(lambda connection: connection.execute(statement).rowcount > 0)

    async def delete_soonest(self, kind: str, owner: str, within_seconds: float) -> bool:
        """The one that would expire first, if it would do so within that time."""
        due = self._live(kind, owner) & (documents.c.expires_at < self._db.now() + within_seconds)
        first = select(documents.c.id).where(due).order_by(documents.c.expires_at).limit(1)
        id_ = await self._db.read(lambda connection: connection.scalar(first))
        return id_ is not None and await self.delete(kind, id_, owner)

    def _live(self, kind: str, owner: str | None) -> ColumnElement[bool]:
        unexpired = documents.c.expires_at.is_(None) | (documents.c.expires_at > self._db.now())
        live = (documents.c.kind == kind) & unexpired
        return live if owner is None else live & (documents.c.owner == owner)


def _document(row: AnyRow) -> Document:
    return Document(**row._asdict() | {"data": json.loads(row.data)})
