"""Building a slow SDK client in the background, so that neither the start nor a first call waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")

# One thread for all: the SDKs share dependencies, and importing those from two threads can deadlock.
_builder = ThreadPoolExecutor(1, thread_name_prefix="preload")


class Preloaded(Generic[T]):
    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._future = _builder.submit(build)

    async def get(self) -> T:
        """Raises what `build` raised. The next call then builds afresh."""
        if self._future.done():
            if self._future.exception() is None:
                return self._future.result()
            self._future = _builder.submit(self._build)
        # Shielded, because other callers wait for the same build.
        return await asyncio.shield(asyncio.wrap_future(self._future))

    def close(self, close: Callable[[T], object]) -> None:
        """Close the client, now or as soon as it has been built."""
        self._future.add_done_callback(lambda built: built.exception() or close(built.result()))
