"""Claims: each outside call is charged to its job and to the day before it is made.

A visitor's call is also charged to their address, which may spend only a share of the day's cap.
"""

import asyncio
import itertools
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any, Self

from sqlalchemy import BigInteger, Connection, Table, bindparam, delete, func, select, update

from app.budget import UNLIMITED, Call, Spent
from app.common.callers import VISITOR_PREFIX, Caller
from app.errors import BudgetSpent, DailyCapReached, JobOver, ShareSpent
from app.store.database import Database
from app.store.jobs import STILL_MINE, Job
from app.store.sql import Upsert, to_micro, to_usd
from app.store.tables import claims, days, jobs, visitor_days

CHEAPEST_CALL_USD = 0.001

_CLAIM = Upsert(claims)
_THIS_CLAIM = (claims.c.job_id == bindparam("job")) & (claims.c.number == bindparam("claim"))
_GET_CLAIM = select(claims).where(_THIS_CLAIM).with_for_update()
_REPRICE = update(claims).where(_THIS_CLAIM).values(micro_usd=bindparam("micro"))
_DROP = delete(claims).where(_THIS_CLAIM)
_IS_MINE = select(jobs.c.id).where(STILL_MINE)
_ADD_TO_JOB = {
    call: update(jobs).values(
        {
            f"{call}_calls": jobs.c[f"{call}_calls"] + bindparam("calls"),
            "micro_usd": jobs.c.micro_usd + bindparam("micro"),
        }
    )
    for call in Call
}
_CHARGE = {
    call: add.where(STILL_MINE, jobs.c[f"{call}_calls"] < bindparam("budget", type_=BigInteger)).returning(
        jobs.c.micro_usd
    )
    for call, add in _ADD_TO_JOB.items()
}
_CORRECT = {call: add.where(jobs.c.id == bindparam("job")) for call, add in _ADD_TO_JOB.items()}


@dataclass(frozen=True)
class DailySpend:
    """What one service was asked on one UTC day."""

    day: date
    service: str
    call: Call
    calls: int
    usd: float


class _Totals:
    """A table that adds up what is spent in a day."""

    def __init__(self, table: Table, refusal: type[DailyCapReached]) -> None:
        row = [column == bindparam(f"of_{column.name}") for column in table.primary_key]
        total = table.c.micro_usd + bindparam("micro")
        self.refusal = refusal
        self.open = Upsert(table)
        self.get = select(table.c.micro_usd).where(*row)
        self.add = update(table).where(*row, total <= bindparam("limit")).values(micro_usd=total)


_EVERYONE = _Totals(days, DailyCapReached)
_BY_ADDRESS = _Totals(visitor_days, ShareSpent)


@dataclass(frozen=True)
class _DailyLimit:
    """The cap, or one address's share of it."""

    totals: _Totals
    usd: float | None
    key: Mapping[str, str] = field(default_factory=dict)

    def spent(self, connection: Connection, day: str) -> int:
        return int(connection.scalar(self.totals.get, self._row(day)) or 0)

    def check(self, connection: Connection, day: str, micro: int) -> None:
        if self.usd is not None and micro > (left := to_micro(self.usd) - self.spent(connection, day)):
            raise self.totals.refusal(self.usd, to_usd(micro) if to_usd(left) >= CHEAPEST_CALL_USD else None)

    def add(self, connection: Connection, day: str, micro: int, *, enforce: bool) -> None:
        limit = to_micro(self.usd) if enforce and self.usd is not None else 2**62
        values = self._row(day) | {"micro": micro, "limit": limit}
        if connection.execute(self.totals.add, values).rowcount:
            return
        self.totals.open.one(connection, day=day, micro_usd=0, **self.key)
        if not connection.execute(self.totals.add, values).rowcount:
            raise self.totals.refusal(to_usd(limit))

    def _row(self, day: str) -> dict[str, Any]:
        return {f"of_{name}": value for name, value in {"day": day, **self.key}.items()}


@dataclass
class Spending:
    _db: Database
    daily_cap_usd: float | None
    _capped_services: Collection[str] | None
    """If these are given, the calls to any other service are pretend, and no daily limit counts them."""
    _visitor_share: float

    def ledger(
        self, job: Job | None, batch: "StoredLedger | None" = None, *, caller: Caller | None = None
    ) -> "StoredLedger":
        """Without a job there are no budgets, and calls are charged to the day and to `caller`'s share.

        A row of a batch is given the ledger of that batch, which is then charged too.
        """
        owner, client = (payer.owner, payer.client) if (payer := job or caller) else ("", None)
        return StoredLedger(self._db, job, partial(self._limits, owner, client), batch)

    async def check(self, owner: str, client: str, usd: float) -> None:
        """Raises DailyCapReached if a job of theirs could not be charged this much now."""
        day = day_of(self._db.now()).isoformat()

        def check(connection: Connection) -> None:
            for limit in self._limits(owner, client):
                limit.check(connection, day, to_micro(usd))

        if usd and self.daily_cap_usd is not None:
            await self._db.read(check)

    async def today(self) -> float:
        """Dollars spent or reserved since midnight UTC."""
        day = day_of(self._db.now()).isoformat()
        return to_usd(await self._db.read(lambda c: _DailyLimit(_EVERYONE, None).spent(c, day)))

    async def recent(self, last_days: int) -> Sequence[DailySpend]:
        """Today and the days before it, newest first."""
        first = day_of(self._db.now()) - timedelta(days=last_days - 1)
        groups = (claims.c.day, claims.c.service, claims.c.call)
        query = (
            select(*groups, func.count(), func.sum(claims.c.micro_usd))
            .where(claims.c.day >= first.isoformat())
            .group_by(*groups)
            .order_by(claims.c.day.desc(), claims.c.service, claims.c.call)
        )
        return [
            DailySpend(date.fromisoformat(day), service, Call(call), calls, to_usd(micro))
            for day, service, call, calls, micro in await self._db.rows(query)
        ]

    def _limits(self, owner: str, client: str | None, service: str | None = None) -> list[_DailyLimit]:
        if self._capped_services is not None and service not in self._capped_services:
            return []
        cap = self.daily_cap_usd
        limits = [_DailyLimit(_EVERYONE, cap)]
        if cap is not None and client and owner.startswith(VISITOR_PREFIX):
            limits.append(_DailyLimit(_BY_ADDRESS, round(cap * self._visitor_share, 6), {"client": client}))
        return limits


class StoredLedger:
    """One attempt's claims. A claim that is never settled or refunded stays charged."""

    def __init__(
        self, db: Database, job: Job | None, limits: Callable[[str], list[_DailyLimit]], batch: Self | None
    ) -> None:
        """`limits` gives the daily limits that count a service's calls."""
        self._db = db
        self._job = job
        self._limits = limits
        self._batch = batch
        # In the order in which they must be locked.
        self._payers = sorted(filter(None, (job, batch._job if batch else None)), key=lambda payer: payer.id)
        self._id = job.id if job else secrets.token_hex(16)
        self.budgets = job.budgets if job else UNLIMITED
        self.spent = job.spent if job else Spent()
        # Numbered here, and apart from other attempts', so that a repeated transaction finds its own row.
        self._numbers = itertools.count(job.attempt << 32 if job else 0)
        self._open: dict[int, tuple[Call, int]] = {}

    async def claim(self, call: Call, service: str, usd: float) -> int:
        number, micro = next(self._numbers), to_micro(usd)
        try:
            await self._db.write(partial(self._claim, number, call, service, micro))
        except asyncio.CancelledError:
            # The caller never learns of the claim, so it cannot make the call.
            await self._db.write(partial(self._correct, number, None))
            raise
        self._open[number] = (call, micro)
        self._count(call, 1, micro)
        return number

    async def settle(self, claim: int, usd: float) -> None:
        await self._close(claim, to_micro(usd))

    async def refund(self, claim: int) -> None:
        await self._close(claim, None)

    async def _close(self, claim: int, micro: int | None) -> None:
        call, reserved = self._open.pop(claim, (None, 0))
        if call and micro != reserved:
            await self._db.write(partial(self._correct, claim, micro))
            self._count(call, -1 if micro is None else 0, (micro or 0) - reserved)

    def _count(self, call: Call, calls: int, micro: int) -> None:
        usd = to_usd(to_micro(self.spent.usd) + micro)
        self.spent = self.spent.model_copy(update={f"{call}_calls": self.spent.of(call) + calls, "usd": usd})
        if self._batch:
            self._batch._count(call, calls, micro)

    def _claim(self, number: int, call: Call, service: str, micro: int, connection: Connection) -> None:
        day = day_of(self._db.now()).isoformat()
        row = {"day": day, "call": call.value, "service": service, "micro_usd": micro}
        if not _CLAIM.one(connection, job_id=self._id, number=number, **row):
            return
        for payer in self._payers:
            budgets = self.budgets if payer is self._job else UNLIMITED
            _charge(connection, payer, call, budgets.of(call), micro)
        for limit in self._limits(service) if micro else ():
            limit.add(connection, day, micro, enforce=True)

    def _correct(self, number: int, micro: int | None, connection: Connection) -> None:
        """Set a claim's price, or with None take the claim back. It works after the job has ended, too."""
        this = {"job": self._id, "claim": number}
        claim = connection.execute(_GET_CLAIM, this).first()
        if claim is None:
            return
        if micro is None:
            connection.execute(_DROP, this)
        else:
            connection.execute(_REPRICE, this | {"micro": micro})
        change = (micro or 0) - claim.micro_usd
        calls = -1 if micro is None else 0
        for payer in self._payers:
            connection.execute(_CORRECT[Call(claim.call)], {"job": payer.id, "calls": calls, "micro": change})
        for limit in self._limits(claim.service) if change else ():
            limit.add(connection, claim.day, change, enforce=False)


def _charge(connection: Connection, job: Job, call: Call, most_calls: int, micro: int) -> None:
    """Raising takes the charge back, with the rest of the transaction."""
    mine = {"job": job.id, "my_attempt": job.attempt}
    charge = mine | {"calls": 1, "micro": micro, "budget": most_calls}
    if (total := connection.scalar(_CHARGE[call], charge)) is None:
        raise BudgetSpent(call.value, most_calls) if connection.scalar(_IS_MINE, mine) else JobOver()
    if micro and job.budgets.usd is not None and to_usd(total) > job.budgets.usd:
        raise BudgetSpent("usd", job.budgets.usd)


def day_of(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()
