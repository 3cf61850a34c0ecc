"""Browsers that are signed in. Only a digest of each cookie is stored."""

import hashlib

from sqlalchemy import bindparam, delete, select

from app.store.database import Database
from app.store.sql import Upsert
from app.store.tables import sessions

_THIS = sessions.c.digest == bindparam("cookie")
_BEGIN = Upsert(sessions)
_IS_OPEN = select(sessions.c.digest).where(_THIS, sessions.c.until > bindparam("now"))


class Sessions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def begin(self, cookie: str, seconds: float) -> None:
        until = self._db.now() + seconds
        await self._db.write(lambda connection: _BEGIN.one(connection, digest=_digest(cookie), until=until))

    async def is_open(self, cookie: str) -> bool:
        values = {"cookie": _digest(cookie), "now": self._db.now()}
        return await self._db.read(lambda connection: connection.scalar(_IS_OPEN, values)) is not None

    async def end(self, cookie: str) -> None:
        await self._db.write(lambda c: c.execute(delete(sessions).where(_THIS), {"cookie": _digest(cookie)}))


def _digest(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()
