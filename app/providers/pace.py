"""A rate limit for one process."""

import asyncio
import time
from typing import cast

from pyrate_limiter import InMemoryBucket, Rate, RateItem


class LocalPace:
    """At most `calls` in any `seconds`, first come first served. The window slides, so a burst may pass."""

    def __init__(self, calls: float, seconds: float) -> None:
        self.calls = max(1, int(calls))
        # Half a call a second is one call in two seconds.
        window = seconds / min(1, calls)
        self._bucket = InMemoryBucket([Rate(self.calls, max(1, round(window * 1000)))])
        self._turn = asyncio.Lock()

    @property
    def free(self) -> int:
        """How many calls could start now."""
        self._bucket.leak(self._now())
        return self.calls - self._bucket.count()

    async def wait(self) -> None:
        async with self._turn:
            while True:
                item = RateItem("call", self._now())
                self._bucket.leak(item.timestamp)
                if self._bucket.put(item):
                    return
                # Only a bucket with a remote store answers with an awaitable.
                await asyncio.sleep(max(1, cast(int, self._bucket.waiting(item))) / 1000)

    @staticmethod
    def _now() -> int:
        return time.monotonic_ns() // 1_000_000
