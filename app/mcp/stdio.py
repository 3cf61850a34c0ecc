"""Serves the tools over standard input, for as long as a desktop agent stays open."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, cast

from app.cli.client import Api, api_of, open_here
from app.cli.terminal import ExitCode, command_settings, say_mode
from app.common.tasks import stop_tasks
from app.mcp.tools import Call, Server
from app.settings import Settings
from app.web.advertising import running_server

if TYPE_CHECKING:
    from app.jobs.running import LocalRunner
    from app.wiring import Product

_IDLE_CHECK_SECONDS = 0.05
_GRACE_SECONDS = 1


async def serve() -> None:
    """Until the input ends. Cancelling it ends the process."""
    say_mode(settings := command_settings())
    async with AsyncExitStack() as stack:
        serving = asyncio.create_task(Server(_Connections(settings, stack).open).run_stdio_async())
        with suppress(asyncio.CancelledError):
            return await asyncio.shield(serving)
        serving.cancel()
        await asyncio.wait([serving], timeout=_GRACE_SECONDS)
    # The SDK reads in a thread that nothing can interrupt, and an orderly exit would wait for it.
    os._exit(ExitCode.CANCELLED)


class _Connections:
    """Each call goes through the server if one is running then, and otherwise runs here.

    This process holds a SQLite file only while it runs a job, so a server or a command can start beside it.
    """

    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._here: tuple[Product, Api] | None = None
        self._changing = asyncio.Lock()
        self._holding: asyncio.Task[None] | None = None
        self._starting = 0

    @asynccontextmanager
    async def open(self, call: Call, starts_a_job: bool) -> AsyncIterator[Api]:
        if server := running_server(self._settings):
            async with api_of(server) as api:
                yield api
            return
        on_sqlite = self._settings.database.startswith("sqlite")
        async with self._changing:
            if not self._here:
                opening = open_here(self._settings, "reader" if on_sqlite else "command")
                self._here = await self._stack.enter_async_context(opening)
                self._stack.push_async_callback(lambda: stop_tasks(self._holding))
            product, api = self._here
            if starts_a_job and on_sqlite and not self._holding:
                await product.jobs.runner.start(resume=False)
                self._holding = asyncio.create_task(self._hold_until_idle(product))
            self._starting += starts_a_job
        try:
            yield api
        finally:
            self._starting -= starts_a_job

    async def _hold_until_idle(self, product: "Product") -> None:
        runner = cast("LocalRunner", product.jobs.runner)
        try:
            while True:
                await asyncio.sleep(_IDLE_CHECK_SECONDS)
                async with self._changing:
                    if not (self._starting or runner.submitted):
                        self._holding = None
                        return await runner.stop()
        except asyncio.CancelledError:
            # The agent has gone. Otherwise the next server to start would go on with its jobs, and spend.
            await asyncio.gather(*map(product.jobs.attempts.cancel, runner.submitted))
            await runner.stop()
            raise
