"""The one retry rule for outside services."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import stamina

from app.errors import ServiceError

T = TypeVar("T")

ATTEMPTS = 4
# A service that asks for a longer wait is treated as down: someone is watching the search.
LONGEST_WAIT_SECONDS = 30.0


def _backoff(error: BaseException) -> bool | float:
    if not isinstance(error, ServiceError) or not error.retryable:
        return False
    if not error.retry_after:
        return True
    return error.retry_after if error.retry_after <= LONGEST_WAIT_SECONDS else False


async def with_retries(call: Callable[[], Awaitable[T]], *, attempts: int = ATTEMPTS) -> T:
    """Repeat `call` while it raises a retryable ServiceError, and raise the last one."""
    retrying = stamina.AsyncRetryingCaller(
        attempts=attempts, timeout=None, wait_initial=0.2, wait_max=4, wait_jitter=0.2
    )
    return await retrying(_backoff, call)
