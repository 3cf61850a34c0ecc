"""Budgets, and the wallet that charges them before every outside call.

`Wallet.pay` is the one place where a call is charged, retried and measured. A wallet books its charges in
a ledger: the store's for a job and for `doctor`, or a `FreeLedger` for previews and look-ups of names.
"""

import asyncio
import math
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from functools import partial
from typing import Annotated, Protocol, Self, TypeVar

from pydantic import Field

from app.common.llm import LanguageModel, Prompt, Reply
from app.common.metrics import Metrics
from app.common.rate_limits import RateLimiter
from app.common.retries import ATTEMPTS, OnWait, finished_anyway, with_retries
from app.common.shapes import Input, Shape
from app.common.wording import money
from app.errors import BudgetSpent, ServiceError

T = TypeVar("T")

# How long a job that is stopped still waits for an answer that it has paid for.
LAST_ANSWER_SECONDS = 5.0
LAST_MODEL_ANSWER_SECONDS = 12.0
MAX_USD = 1_000_000

Dollars = Annotated[float, Field(ge=0, le=MAX_USD, strict=True, allow_inf_nan=False)]


class Call(StrEnum):
    SEARCH = "search"
    REKOGNITION = "rekognition"
    LLM = "llm"
    FREE = "free"


# Their `send` stores the answer, so it is of use even after the job has stopped.
_STORED_CALLS = (Call.SEARCH, Call.REKOGNITION)


class Budgets(Input):
    """The most calls of each kind that a job may make, and the most it may spend, restarts included."""

    search_calls: int = Field(default=15, ge=0, strict=True)
    """Paid image queries."""
    rekognition_calls: int = Field(default=75, ge=0, strict=True)
    llm_calls: int = Field(default=10, ge=0, strict=True)
    """Plans, scene checks and the summary together."""
    free_calls: int = Field(default=120, ge=0, strict=True)
    """Calls to Wikimedia and other sources that cost nothing."""
    usd: Dollars | None = None
    """Dollars at list prices, for all calls together. Null leaves it to the limits on calls."""

    def of(self, call: Call) -> int:
        return int(getattr(self, f"{call}_calls"))

    @property
    def allows_spending(self) -> bool:
        return self.usd != 0 and any(self.of(call) for call in Call if call is not Call.FREE)

    def within(self, ceilings: "Budgets") -> "Budgets":
        """With no more calls of any kind than `ceilings` allows."""
        calls = {f"{call}_calls": min(self.of(call), ceilings.of(call)) for call in Call}
        return Budgets(**calls, usd=self.usd)


UNLIMITED = Budgets(**{f"{call}_calls": sys.maxsize for call in Call})


class Spent(Shape):
    search_calls: int = 0
    rekognition_calls: int = 0
    llm_calls: int = 0
    free_calls: int = 0
    usd: float = 0
    """At list prices."""

    def of(self, call: Call) -> int:
        return int(getattr(self, f"{call}_calls"))


class Ledger(Protocol):
    """The record of a wallet's calls, which holds them to its budgets."""

    @property
    def budgets(self) -> Budgets: ...

    @property
    def spent(self) -> Spent:
        """As of the last claim, settlement or refund, earlier attempts included."""

    async def claim(self, call: Call, service: str, usd: float) -> int:
        """Commit one call and its price, and return the claim's id.

        Raises BudgetSpent, DailyCapReached or JobOver, with nothing charged.
        """

    async def settle(self, claim: int, usd: float) -> None:
        """The call was answered, at this price."""

    async def refund(self, claim: int) -> None:
        """The service refused the call and will not bill it."""


class FreeLedger:
    """Counts free calls in memory, for work that is not a job. It allows no paid call."""

    def __init__(self, calls: int = UNLIMITED.free_calls) -> None:
        self.budgets = Budgets(search_calls=0, rekognition_calls=0, llm_calls=0, free_calls=calls)
        self.spent = Spent()

    async def claim(self, call: Call, service: str, usd: float) -> int:
        if self.spent.of(call) >= self.budgets.of(call):
            raise BudgetSpent(call.value, self.budgets.of(call))
        self.spent = Spent(free_calls=self.spent.free_calls + 1)
        return self.spent.free_calls

    async def settle(self, claim: int, usd: float) -> None:
        pass

    async def refund(self, claim: int) -> None:
        self.spent = Spent(free_calls=self.spent.free_calls - 1)


class FreeCaller(Protocol):
    """Makes one free call, and counts it against a budget."""

    async def __call__(self, send: Callable[[], Awaitable[T]], /) -> T: ...


_extra_calls: ContextVar[FreeCaller | None] = ContextVar("extra_calls", default=None)


async def extra_call(send: Callable[[], Awaitable[T]]) -> T:
    """For an adapter that needs a free request beyond the one for which it was called.

    Inside `Wallet.charging_extra_calls`, that wallet is charged, and this may raise BudgetSpent.
    """
    call = _extra_calls.get()
    return await (call(send) if call else send())


class Wallet:
    """Makes outside calls. Each attempt is claimed first, so no retry or crash passes a budget."""

    def __init__(self, ledger: Ledger, metrics: Metrics | None = None, *, batch: Self | None = None) -> None:
        """A row of a batch is given the wallet of that batch, whose dollars it shares with the other rows."""
        self.ledger = ledger
        self._payers: tuple[Wallet, ...] = (self, batch) if batch else (self,)
        self._metrics = metrics
        self.on_wait: OnWait | None = None
        self._open = asyncio.Event()
        self._open.set()
        self._in_flight: set[asyncio.Event] = set()
        self.prices: dict[Call, float] = {}
        """The lowest price of one call of each kind. With these, `left` allows for the dollar budget."""
        self._estimates: dict[asyncio.Event, float] = {}
        self._claiming: asyncio.Lock = batch._claiming if batch else asyncio.Lock()

    @property
    def usd_left(self) -> float:
        """Infinite with no dollar budget. It includes what is reserved for calls that may cost less."""
        return min(round(each._unreserved_usd + sum(each._estimates.values()), 6) for each in self._payers)

    @property
    def usd_limit(self) -> str:
        """In words, the budget in dollars that has the least left: this job's own, or its batch's."""
        payer = min(self._payers, key=lambda each: each._unreserved_usd)
        return f"{money(payer.ledger.budgets.usd or 0)}{'' if payer is self else ' for the whole batch'}"

    @property
    def _unreserved_usd(self) -> float:
        budget = self.ledger.budgets.usd
        return math.inf if budget is None else round(budget - self.ledger.spent.usd, 6)

    def left(self, call: Call) -> int:
        """How many more such calls the budgets allow, if nothing else is bought."""
        calls, price = self._calls_left(call), self.prices.get(call)
        return int(min(calls, round(self.usd_left / price, 6))) if price else calls

    def spent_budgets(self, calls: Iterable[Call]) -> tuple[str, ...]:
        """For kinds of call that have run out, the budgets to blame, by their names in `options.budgets`."""
        names = (f"{c}Calls" if self.left(c) == self._calls_left(c) else "usd" for c in calls)
        return tuple(dict.fromkeys(names))

    def _calls_left(self, call: Call) -> int:
        return self.ledger.budgets.of(call) - self.ledger.spent.of(call)

    async def pay(
        self,
        call: Call,
        service: str,
        usd: float,
        send: Callable[[], Awaitable[T]],
        *,
        pace: RateLimiter | None = None,
        attempts: int = ATTEMPTS,
        price_of: Callable[[T], float] | None = None,
        keep: Callable[[T], Awaitable[object]] | None = None,
    ) -> T:
        """Run `send`, retrying temporary failures. `usd` is reserved, and `price_of` may lower it.

        `keep` stores the answer. A job that is stopped in the middle of such a call waits for it.
        """

        async def answer(claim: int) -> T:
            # A call whose outcome is unknown stays charged at what was reserved.
            price, failure, began = usd, None, time.perf_counter()
            try:
                reply = await send()
                price = price_of(reply) if price_of else usd
            except ServiceError as error:
                failure = error.code
                if not error.billed:
                    price = 0
                    await self.ledger.refund(claim)
                if self._metrics:
                    await self._metrics.record_outcome(service, error)
                raise
            finally:
                if self._metrics:
                    self._metrics.record_call(service, time.perf_counter() - began, price, failure)
            try:
                if keep:
                    await keep(reply)
            finally:
                await self.ledger.settle(claim, price)
            if self._metrics:
                await self._metrics.record_outcome(service, None)
            return reply

        async def attempt() -> T:
            async with (
                self._turn(call, pace),
                self._claim(call, service, usd, estimate=price_of is not None) as claim,
            ):
                if keep or call in _STORED_CALLS:
                    patience = LAST_MODEL_ANSWER_SECONDS if call is Call.LLM else LAST_ANSWER_SECONDS
                    # The caller keeps its locks until the answer is stored.
                    return await finished_anyway(answer(claim), patience)
                return await answer(claim)

        return await with_retries(attempt, attempts=attempts, on_wait=self.on_wait)

    async def ask(
        self,
        model: LanguageModel,
        prompt: Prompt,
        *,
        attempts: int = 2,
        keep: Callable[[Reply], Awaitable[object]] | None = None,
    ) -> Reply:
        return await self.pay(
            Call.LLM,
            model.name,
            model.most_usd(prompt),
            lambda: model.complete(prompt),
            attempts=attempts,
            price_of=lambda reply: reply.usd,
            keep=keep,
        )

    def free_caller(self, service: str, *, attempts: int = ATTEMPTS) -> FreeCaller:
        return partial(self.pay, Call.FREE, service, 0, attempts=attempts)

    @contextmanager
    def charging_extra_calls(self) -> Iterator[None]:
        """Each `extra_call` made inside is charged to this wallet. The call around it does the retrying."""
        token = _extra_calls.set(self.free_caller("wikimedia", attempts=1))
        try:
            yield
        finally:
            _extra_calls.reset(token)

    async def hold(self, seconds: float) -> None:
        """Start no more queries or recognitions, and wait for the answers that are already paid for."""
        self._open.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for landed in list(self._in_flight):
                    await landed.wait()

    def release(self) -> None:
        self._open.set()

    @asynccontextmanager
    async def _claim(self, call: Call, service: str, usd: float, *, estimate: bool) -> AsyncIterator[int]:
        """A model's call reserves far more than it costs, so a claim that does not fit waits for those."""
        if not usd or math.isinf(self.usd_left):
            yield await self.ledger.claim(call, service, usd)
            return
        settled = asyncio.Event()
        async with self._claiming:
            for payer in self._payers:
                while payer._estimates and usd > payer._unreserved_usd:
                    await next(iter(payer._estimates)).wait()
            claim = await self.ledger.claim(call, service, usd)
        for payer in self._payers if estimate else ():
            payer._estimates[settled] = usd
        try:
            yield claim
        finally:
            for payer in self._payers:
                payer._estimates.pop(settled, None)
            settled.set()

    @asynccontextmanager
    async def _turn(self, call: Call, limiter: RateLimiter | None) -> AsyncIterator[None]:
        holdable = call in _STORED_CALLS
        while True:
            if limiter:
                await limiter.wait()
            if self._open.is_set() or not holdable:
                break
            await self._open.wait()
        landed = asyncio.Event()
        if holdable:
            self._in_flight.add(landed)
        try:
            yield
        finally:
            self._in_flight.discard(landed)
            landed.set()
