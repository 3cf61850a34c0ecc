"""Rate limits on calls to outside services, and who is waiting for one.

Wikimedia's queue serves requesters fairly, and look-ups of names first. It learns both from context
variables, so the layers between a request and the queue need not pass them along.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from pyrate_limiter import InMemoryBucket, Rate, RateItem


class RateLimiter(Protocol):
    async def wait(self) -> None:
        """Return when one more call may start."""


class LocalRateLimiter:
    """At most `calls` in any `seconds`, first come first served. The window slides, so a burst may pass."""

    def __init__(self, calls: float, seconds: float) -> None:
        self.calls = max(1, int(calls))
        # Half a call a second is one call in two seconds.
        window = seconds / min(1, calls)
        self._window_ms = max(1, round(window * 1000))
        self._bucket = InMemoryBucket([Rate(self.calls, self._window_ms)])
        self._turn = asyncio.Lock()

    @property
    def free(self) -> int:
        """How many calls could start now."""
        self._bucket.leak(self._now())
        return self.calls - self._bucket.count()

    @property
    def seconds_until_free(self) -> float:
        if self.free > 0:
            return 0
        return max(1, self._bucket.items[0].timestamp + self._window_ms - self._now()) / 1000

    def take(self) -> None:
        """Count a call that starts now. One must be free."""
        self._bucket.put(RateItem("call", self._now()))

    async def wait(self) -> None:
        async with self._turn:
            while seconds := self.seconds_until_free:  # noqa: ASYNC110 (it sleeps for a known time)
                await asyncio.sleep(seconds)
            self.take()

    @staticmethod
    def _now() -> int:
        return time.monotonic_ns() // 1_000_000


@dataclass(eq=False)
class Requester:
    """One search, preview or look-up."""

    client: str = ""
    queued_seconds: float = 0
    """How long its requests have waited in our own queue."""


_requester: ContextVar[Requester | None] = ContextVar("requester", default=None)
_priority_timeout: ContextVar[asyncio.Timeout | None] = ContextVar("priority_timeout", default=None)


@contextmanager
def on_behalf_of(requester: Requester) -> Iterator[None]:
    token = _requester.set(requester)
    try:
        yield
    finally:
        _requester.reset(token)


def current_requester() -> Requester:
    return _requester.get() or Requester()


@asynccontextmanager
async def with_priority(seconds: float) -> AsyncIterator[None]:
    """Requests made inside, one after another, go to the front of the queue.

    Raises TimeoutError after `seconds`. The time that they spend in our own queue does not count.
    """
    async with asyncio.timeout(seconds) as timeout:
        token = _priority_timeout.set(timeout)
        try:
            yield
        finally:
            _priority_timeout.reset(token)


def has_priority() -> bool:
    return _priority_timeout.get() is not None


@contextmanager
def waiting_in_queue() -> Iterator[None]:
    """Marks a wait as our own, so that nobody takes it for the service's."""
    clock, timeout = asyncio.get_running_loop().time, _priority_timeout.get()
    requester, began = current_requester(), clock()
    deadline = timeout.when() if timeout else None
    if timeout and not timeout.expired():
        timeout.reschedule(None)
    try:
        yield
    finally:
        waited = clock() - began
        requester.queued_seconds += waited
        if timeout and deadline is not None and not timeout.expired():
            timeout.reschedule(deadline + waited)
