"""How each outside service's last call went, in whichever process it was made, and its cooldown."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import select

from app.common.shapes import Failure
from app.errors import SETUP_FAULTS, DatabaseUnavailable, ServiceError
from app.store.database import Database
from app.store.sql import Upsert, to_json
from app.store.tables import service_states

_REPEAT_SECONDS = 60
_SET = Upsert(service_states, "called_at", "failure", "cooldown_until")


@dataclass(frozen=True)
class ServiceState:
    called_at: datetime
    """To within a minute."""
    failure: Failure | None
    cooldown_until: datetime | None
    """Set while the cooldown that its failure began lasts. A call that goes otherwise ends it."""


class ServiceStates:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._written: dict[str, tuple[str | None, float]] = {}

    async def note(self, service: str, error: ServiceError | None) -> None:
        """It writes only a change, or else once a minute."""
        # An error about one picture or prompt says nothing of the service.
        if error and not (error.retryable or error.code in SETUP_FAULTS):
            return
        now, code = self._db.now(), error.code if error else None
        last_code, last_time = self._written.get(service, (None, 0))
        if code == last_code and now < last_time + _REPEAT_SECONDS:
            return
        self._written[service] = code, now
        row = {
            "service": service,
            "called_at": now,
            "failure": error and to_json(Failure.of(error)),
            "cooldown_until": now + error.cooldown_seconds if error and error.cooldown_seconds else None,
        }
        with suppress(DatabaseUnavailable):
            await self._db.write(lambda connection: _SET.one(connection, **row), retry_seconds=0)

    async def latest(self) -> dict[str, ServiceState]:
        """By service."""
        rows = await self._db.read(lambda connection: connection.execute(select(service_states)).all())
        states = {}
        for row in rows:
            is_cooling = row.cooldown_until and row.cooldown_until > self._db.now()
            states[row.service] = ServiceState(
                datetime.fromtimestamp(row.called_at, UTC),
                Failure.model_validate_json(row.failure) if row.failure else None,
                datetime.fromtimestamp(row.cooldown_until, UTC) if is_cooling else None,
            )
        return states

    async def in_cooldown(self, service: str) -> bool:
        state = (await self.latest()).get(service)
        return bool(state and state.cooldown_until)
