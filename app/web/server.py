"""Runs a server or a worker: decides whether it may listen, says what it is, and stops cleanly."""

import asyncio
import ctypes
import gc
import secrets
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import structlog
import uvicorn

from app.common.logs import configure_logs, wants_json
from app.common.metrics import serve_metrics
from app.common.wording import DEMO_NOTICE
from app.errors import BadSettings
from app.settings import Settings
from app.web.advertising import RunningServer, advertised
from app.web.app import create_app
from app.wiring import Product, open_product

GRACE_SECONDS = 5
# Longer than a proxy's idle timeout, or the proxy could reuse a connection just as we close it.
_KEEP_ALIVE_SECONDS = 75
_MAX_OPEN_FILES = 65_536
_MALLOC_OPTIONS = {-1: 8 << 20, -3: 8 << 20, -8: 2}
"""glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes, and its M_ARENA_MAX."""

log = structlog.get_logger()


async def run_server(settings: Settings, host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl-C. Searches under way are left for the next start to resume."""
    command_token = secrets.token_hex(24)
    configure_logs(settings.log_level, settings.log_format, settings.secrets | {command_token})
    _allow_many_connections()
    _release_large_blocks()
    with _bound(host, port) as listener:
        settings = safe_to_listen(settings, listener.getsockname()[0])
        url = _local_url(listener)
        async with open_product(settings) as product:
            server = _Server(product, command_token)
            # uvicorn raises its signal again once it has stopped, which would skip the product's own stop.
            for stop in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop, server.handle_exit)
            gc.freeze()  # What has been loaded by now stays, and need not lengthen every collection.
            listener.listen()
            with advertised(RunningServer(url, command_token), settings):
                _announce(settings, url)
                await server.serve([listener])
    log.info("stopped")


async def run_worker(settings: Settings, host: str, port: int | None) -> None:
    """Run queued jobs until SIGTERM or Ctrl-C. With a `port`, it serves its metrics there."""
    if settings.database.startswith("sqlite"):
        raise BadSettings(
            "A worker needs a PostgreSQL SAMEFRAME_DATABASE_URL. On SQLite, `sameframe serve` runs the jobs."
        )
    configure_logs(settings.log_level, settings.log_format, settings.secrets)
    for warning in settings.warnings:
        log.warning("setting_ignored", message=warning)
    _release_large_blocks()
    stopping = asyncio.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
    async with open_product(settings, process="worker") as product:
        if port is not None:
            serving = serve_metrics(product.metrics, product.jobs.measure_queue, host, port)
            await product.closing.enter_async_context(serving)
        gc.freeze()
        log.info(
            "worker_started", mode=settings.mode, because=settings.mode_reason, jobs=settings.concurrent_jobs
        )
        await stopping.wait()


def safe_to_listen(settings: Settings, address: str) -> Settings:
    """The settings to serve with. Raises BadSettings if strangers could spend the operator's money."""
    if settings.guarded or ip_address(address).is_loopback:
        return settings
    if settings.demo:
        return settings.model_copy(update={"public": True})
    raise BadSettings(
        f"Live mode will not listen on {address}: anyone who reached it could spend your money. "
        "Set SAMEFRAME_OPERATOR_TOKEN or SAMEFRAME_TOKENS, or open it to all with SAMEFRAME_PUBLIC=true."
    )


class _Server(uvicorn.Server):
    def __init__(self, product: Product, command_token: str) -> None:
        config = uvicorn.Config(
            create_app(product=product, command_token=command_token),
            lifespan="off",
            ws="none",
            http="h11",  # unlike httptools, it bounds the size of headers
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)
        self._product = product

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._product.jobs.stopping.set()
        await super().shutdown(sockets)


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    try:
        choices = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise BadSettings(f"--host {host!r} is not an address of this machine.") from None
    family, kind, protocol, _, address = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
    with socket.socket(family, kind, protocol) as listener:
        if sys.platform != "win32":  # there, it would let two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
        except OSError as error:
            message = f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host."
            raise BadSettings(message) from None
        yield listener


def _local_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _announce(settings: Settings, url: str) -> None:
    live = (
        f"Images from {', '.join(settings.sources)}; planner {settings.planner_in_use}; "
        f"at most ${settings.daily_spend_usd:g} a day."
    )
    lines = [f"{settings.mode.capitalize()} mode, because {settings.mode_reason}."]
    lines.append(DEMO_NOTICE if settings.demo else live)
    if settings.demo_pays_for_files:
        lines.append(
            f"Only your own files go to your model, for at most ${settings.daily_spend_usd:g} a day."
        )
    if wants_json(settings.log_format):
        log.info("started", url=url, mode=settings.mode, message=" ".join(lines))
    else:
        print(*lines, f"Sameframe is at {url} (Ctrl-C stops it).", sep="\n", file=sys.stderr)
    for warning in settings.warnings:
        log.warning("setting_ignored", message=warning)
    if not settings.guarded and (settings.trusted_proxies or settings.allowed_hosts or settings.public_url):
        advice = "Requests from other machines are refused until you set SAMEFRAME_OPERATOR_TOKEN."
        log.warning("unguarded", message=advice)


def _allow_many_connections() -> None:
    """The usual limit of 1,024 open files is below the number of streams that one process can serve."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _release_large_blocks() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB in each thread that ever handled an upload."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            for option, value in _MALLOC_OPTIONS.items():
                ctypes.CDLL(None).mallopt(option, value)
