"""The operator's commands: `serve`, `worker`, `spend`, `backup` and `restore`."""

import asyncio
import gc
import json
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack, aclosing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from app.cli.terminal import command_settings, err, out, plain
from app.common.wording import count
from app.errors import BadInput, BadSettings

if TYPE_CHECKING:
    from app.settings import Settings
    from app.store import Store

T = TypeVar("T")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 8 << 20


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Serve the chat page and the API."""
    from app.settings import load_settings

    settings = load_settings()

    from app.web.server import run_server

    _release_large_blocks()
    asyncio.run(run_server(settings, host, port))


def worker(
    host: Annotated[str, typer.Option(help="The address to serve metrics on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve metrics on this port.")] = None,
) -> None:
    """Run queued jobs until stopped. Needs PostgreSQL."""
    import structlog

    from app.common.logs import configure_logs
    from app.settings import load_settings
    from app.wiring import open_product

    settings = load_settings()
    if settings.database.startswith("sqlite"):
        raise BadSettings(
            "A worker needs a PostgreSQL SAMEFRAME_DATABASE_URL. On SQLite, `sameframe serve` runs the jobs."
        )
    configure_logs(settings.log_level, settings.log_format, settings.secrets)
    for warning in settings.warnings:
        structlog.get_logger().warning("setting_ignored", message=warning)

    async def work() -> None:
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with AsyncExitStack() as stack:
            product = await stack.enter_async_context(open_product(settings, process="worker"))
            if port is not None:
                from app.common.metrics import serve_metrics

                await stack.enter_async_context(
                    serve_metrics(product.metrics, product.jobs.measure_queue, host, port)
                )
            gc.freeze()  # As a server does.
            structlog.get_logger().info(
                "worker_started",
                mode=settings.mode,
                because=settings.mode_reason,
                jobs=settings.concurrent_jobs,
            )
            await stopping.wait()

    _release_large_blocks()
    asyncio.run(work())


def _release_large_blocks() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB in each thread that ever handled an upload."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # another C library
            for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
                ctypes.CDLL(None).mallopt(option, _LARGE_BLOCK_BYTES)


def spend(
    days: Annotated[int, typer.Option(min=1, max=400, help="How many days, counting today (UTC).")] = 7,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show calls and dollars by day and service, at list prices."""
    from rich.table import Column, Table

    async def report(settings: "Settings", store: "Store") -> None:
        spends, today = await store.spending.recent(days), await store.spending.today()
        total, cap = round(sum(each.usd for each in spends), 6), store.spending.daily_cap_usd
        if as_json:
            rows = [vars(each) | {"day": each.day.isoformat()} for each in spends]
            summary = {"mode": settings.mode, "todayUsd": today, "dailyCapUsd": cap, "totalUsd": total}
            typer.echo(json.dumps(summary | {"spending": rows}, indent=2))
            return
        if spends:
            numbers = (Column(heading, justify="right") for heading in ("Calls", "USD"))
            table = Table("Day (UTC)", "Service", "Kind", *numbers, box=None, pad_edge=False)
            for each in spends:
                amounts = f"{each.calls:,}", f"{each.usd:.4f}"
                table.add_row(each.day.isoformat(), plain(each.service), each.call.value, *amounts)
            out.print(table)
        of_cap = "" if cap is None else f" of the ${cap:,.2f} cap"
        out.print(f"Today: ${today:,.4f}{of_cap}. Last {count(days, 'day')}: ${total:,.4f}.")
        if settings.demo:
            out.print("The demo's money is pretend, except where gemini or openai read your own files.")

    with_store(report)


def backup(file: Annotated[Path, typer.Argument(help="A new file to write.")]) -> None:
    """Copy the database to one file. The server may keep running."""
    from app.store.backup import back_up

    async def write(settings: "Settings", store: "Store") -> None:
        await back_up(store, file)
        out.print(plain(f"Backed up the {settings.mode} data to {file}."))

    with_store(write)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `sameframe backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite what the database holds.")] = False,
) -> None:
    """Fill the database from a back-up. Stop the server and any workers first."""
    from app.store import backup
    from app.store.database import parse_url

    settings = command_settings()
    url = parse_url(settings.database)
    database = Path(url.database or "")

    async def read(settings: "Settings", store: "Store") -> None:
        await backup.restore(store, file, replace=replace)

    # A damaged database may not open at all, so it is looked at first.
    if url.get_backend_name() == "sqlite" and (damage := backup.damage_in(database)):
        if not replace:
            message = f"The database at {database} is damaged ({damage}). Add --replace to replace it."
            raise BadInput("not_empty", message)
        kept, still_forgotten = _run(backup.replace_damaged(database, file, settings.mode))
        out.print(
            plain(f"The database was damaged, and is now {kept}. Delete that when you no longer need it.")
        )
        if not still_forgotten:
            advice = "Run `sameframe forget` again for anyone who was forgotten since the back-up."
            err.print(plain(f"Its list of forgotten people could not be read. {advice}", "yellow"))
    else:
        with_store(read, settings)
    out.print(plain(f"Restored the {settings.mode} data from {file}."))


def with_store(
    command: Callable[["Settings", "Store"], Awaitable[None]], settings: "Settings | None" = None
) -> None:
    """These commands run no job, so they work beside a server that holds the SQLite file."""
    from app.wiring import open_store

    chosen = settings or command_settings()

    async def run() -> None:
        async with aclosing(await open_store(chosen)) as store:
            await command(chosen, store)

    _run(run())


def _run(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM stops it as Ctrl-C does, so that it removes its temporary files."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread can handle signals.
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, before)
        return asyncio.run(work)
