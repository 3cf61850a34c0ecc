"""Housekeeping that runs soon after the start, and then hourly."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

import structlog

FIRST_AFTER_SECONDS = 1.0
EVERY_SECONDS = 3600.0

Chore = Callable[[], Awaitable[object]]

log = structlog.get_logger()


class Chores:
    def __init__(self, chores: Sequence[Chore]) -> None:
        self._chores = chores
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._repeat())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _repeat(self) -> None:
        await asyncio.sleep(FIRST_AFTER_SECONDS)
        while True:
            for chore in self._chores:
                try:
                    await chore()
                except Exception:
                    log.exception("chore_failed")
            await asyncio.sleep(EVERY_SECONDS)
