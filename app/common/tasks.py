"""Stopping background tasks, and sharing one among those who want the same thing."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


async def stop_tasks(*tasks: asyncio.Future[Any] | None) -> None:
    """Cancel them, and wait until they have stopped. What they raise is dropped."""
    started = [task for task in tasks if task]
    for task in started:
        task.cancel()
    await asyncio.gather(*started, return_exceptions=True)


class SharedWork:
    def __init__(self) -> None:
        self.under_way: dict[Hashable, asyncio.Task[Any]] = {}

    async def run(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Whoever asks while `work` runs gets the same result or error. One who leaves does not stop it."""
        if key not in self.under_way:
            self.under_way[key] = task = asyncio.create_task(work())
            task.add_done_callback(lambda _: self.under_way.pop(key))
            # Otherwise asyncio would log its error, if everyone has left.
            task.add_done_callback(lambda _: task.cancelled() or task.exception())
        result: T = await asyncio.shield(self.under_way[key])
        return result
