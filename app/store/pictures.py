"""The pictures that results keep. A picture is stored once, however many results hold it."""

from collections.abc import Collection

import structlog
from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select

from app.evidence.photos import Standing
from app.store import registry
from app.store.database import Database
from app.store.sql import Upsert, among
from app.store.tables import job_pictures, jobs, photos, pictures

_THIS_PICTURE = pictures.c.photo_id == bindparam("id")
_HELD = exists().where(job_pictures.c.photo_id == pictures.c.photo_id)
_GET = select(pictures.c.jpeg).where(_THIS_PICTURE, _HELD)
_WANTED = select(exists().where(job_pictures.c.photo_id == bindparam("id")) & ~exists().where(_THIS_PICTURE))
_SIZE = select(func.coalesce(func.sum(pictures.c.size), 0)).where(_HELD)
_SHOWABLE = select(photos.c.id).where(among(photos.c.id, "ids"), photos.c.standing != Standing.WITHHELD.value)
_PIN_JOB = select(jobs.c.id).where(jobs.c.id == bindparam("job")).with_for_update(read=True, key_share=True)
_HOLD = Upsert(job_pictures)
DELETE_UNHELD = delete(pictures).where(~_HELD)

log = structlog.get_logger()


class StoredPictures:
    def __init__(self, db: Database, max_bytes: int) -> None:
        self._db = db
        self._max_bytes = max_bytes

    async def hold(self, job_id: str, photo_ids: Collection[str]) -> None:
        """Until the job is deleted, keep any picture of these photos that is offered."""

        def hold(connection: Connection) -> None:
            registry.lock_evidence(connection)
            if connection.scalar(_PIN_JOB, {"job": job_id}):
                showable = connection.scalars(_SHOWABLE, {"ids": photo_ids})
                _HOLD.many(connection, [{"job_id": job_id, "photo_id": photo_id} for photo_id in showable])

        await self._db.write(hold)

    async def get(self, photo_id: str) -> bytes | None:
        jpeg: bytes | None = await self._db.read(lambda c: c.scalar(_GET, {"id": photo_id}))
        return jpeg

    async def offer(self, photo_id: str, jpeg: bytes) -> None:
        def takes(connection: Connection) -> bool:
            if not connection.scalar(_WANTED, {"id": photo_id}):
                return False
            # No picture makes way for a newer one: the older a result, the likelier its source has gone.
            fits: bool = connection.execute(_SIZE).scalar_one() + len(jpeg) <= self._max_bytes
            if self._max_bytes and not fits:
                log.warning(
                    "picture_not_kept", photo_id=photo_id, cause="SAMEFRAME_KEEP_PICTURES_MB is used up"
                )
            return fits

        def store(connection: Connection) -> None:
            registry.lock_evidence(connection)
            connection.execute(DELETE_UNHELD)
            if takes(connection):
                connection.execute(insert(pictures), {"photo_id": photo_id, "size": len(jpeg), "jpeg": jpeg})

        # Most offers are declined, and those need not queue for the writer.
        if await self._db.read(takes):
            await self._db.write(store)
