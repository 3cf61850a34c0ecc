"""The tasks that one search has in flight."""

import asyncio
from collections.abc import Coroutine
from types import TracebackType
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Work:
    """Unlike a TaskGroup, leaving it cancels what is left, and an error arrives plain, at `progress`."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._needed: set[asyncio.Task[Any]] = set()
        self._moved = asyncio.Event()
        self._error: BaseException | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def idle(self) -> bool:
        return not self._needed and not self._moved.is_set()

    def start(self, job: Coroutine[Any, Any, T], *, needed: bool = True) -> asyncio.Task[T]:
        """A task that is not `needed` cannot bring evidence, so the search may give up without it."""
        task = asyncio.create_task(job)
        self._tasks.add(task)
        if needed:
            self._needed.add(task)
        task.add_done_callback(self._finished)
        return task

    async def progress(self) -> None:
        """Wait until a task has finished since the last call, and raise the first error that any had."""
        await self._moved.wait()
        self._moved.clear()
        if self._error:
            raise self._error

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._needed.discard(task)
        error = None if task.cancelled() else task.exception()
        self._error = self._error or error
        self._moved.set()
