"""The one retry rule for outside services, and how a call to one is let go."""

import asyncio
import math
import random
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import stamina

from app.errors import ServiceError

T = TypeVar("T")
OnWait = Callable[[ServiceError, float], None]
"""Hears of each failure that will be retried, and of the seconds until then."""

# The waits between ten attempts add up to 23 seconds or more, which outlasts most throttling.
ATTEMPTS = 10
# A failure that may have been billed is charged, so fewer of those are repeated.
BILLED_ATTEMPTS = 4
# A service that needs longer than this is treated as down: someone is watching the search.
LONGEST_WAIT_SECONDS = 30.0
_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS = 0.25, 4.0


def retry_after_seconds(header: str) -> float | None:
    """Reads a `Retry-After` header, which holds a date or a number of seconds."""
    with suppress(ValueError, TypeError, OverflowError):
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    with suppress(ValueError):
        return seconds if 0 <= (seconds := float(header)) < math.inf else None
    return None


async def with_retries(
    call: Callable[[], Awaitable[T]], *, attempts: int = ATTEMPTS, on_wait: OnWait | None = None
) -> T:
    """Repeat `call` while it raises a retryable ServiceError, and raise the last one."""
    waits: list[float] = []
    billed = 0

    def next_wait(error: BaseException) -> bool | float:
        nonlocal billed
        if not isinstance(error, ServiceError) or not error.retryable or len(waits) + 1 >= attempts:
            return False
        billed += error.billed
        backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** len(waits), _LONGEST_BACKOFF_SECONDS)
        wait = max(error.retry_after or 0, backoff * random.uniform(1, 1.2))
        if billed >= BILLED_ATTEMPTS or max(wait, sum(waits)) > LONGEST_WAIT_SECONDS:
            return False
        waits.append(wait)
        if on_wait:
            on_wait(error, wait)
        return wait

    return await stamina.AsyncRetryingCaller(attempts=attempts, timeout=None)(next_wait, call)


async def finished_anyway(call: Coroutine[Any, Any, T], seconds: float) -> T:
    """A caller that is cancelled waits for `call` to end, and cancels it once after `seconds`."""
    task = asyncio.create_task(call)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        deadline = asyncio.get_running_loop().call_later(seconds, task.cancel)
        # A job that is cancelled and whose process then stops is cancelled twice.
        while not task.done():
            with suppress(asyncio.CancelledError, Exception):
                await asyncio.shield(task)
        deadline.cancel()
        raise
