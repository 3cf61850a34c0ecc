"""Prometheus metrics, for this process."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)

from app.errors import BadSettings, DatabaseUnavailable, ServiceError

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_QUEUE_SECONDS = 5

OnOutcome = Callable[[str, ServiceError | None], Awaitable[None]]
"""Is told how each call to a service went."""


class Metrics:
    def __init__(self, on_outcome: OnOutcome | None = None) -> None:
        self._on_outcome = on_outcome
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"sameframe_{name}", meaning, labels, registry=registry)

        self.calls = counter("provider_calls", "Calls to outside services, retries included.", "provider")
        self.cost = counter("provider_cost_usd", "What they cost, at list prices.", "provider")
        self.errors = counter("provider_errors", "Those that failed.", "provider", "code")
        self.delay = Histogram(
            "sameframe_provider_seconds",
            "How long they took.",
            ["provider"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.endings = counter("endings", "Jobs that ended.", "kind", "status")
        self.refusals = counter("refusals", "Jobs that a limit turned away.", "code")
        self.queue_depth = Gauge("sameframe_queue_depth", "Jobs waiting, on all workers.", registry=registry)
        self.running = Gauge("sameframe_running_jobs", "Jobs running in this process.", registry=registry)
        self.streams = Gauge("sameframe_open_streams", "Event streams and held requests.", registry=registry)

    def record_call(self, provider: str, seconds: float, usd: float, error_code: str | None) -> None:
        self.calls.labels(provider).inc()
        self.delay.labels(provider).observe(seconds)
        self.cost.labels(provider).inc(usd)
        if error_code:
            self.errors.labels(provider, error_code).inc()

    async def record_outcome(self, provider: str, error: ServiceError | None) -> None:
        if self._on_outcome:
            await self._on_outcome(provider, error)


@asynccontextmanager
async def serve_metrics(
    metrics: Metrics, measure_queue: Callable[[], Awaitable[None]], host: str, port: int
) -> AsyncIterator[int]:
    """For a worker, which has no web server of its own. Gives the port.

    It asks for no token, so `host` should be private.
    """
    try:
        server, _ = start_http_server(port, host, metrics.registry)
    except OSError as error:
        raise BadSettings(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from None
    measuring = asyncio.create_task(_keep_measuring(measure_queue))
    try:
        yield server.server_port
    finally:
        measuring.cancel()
        await asyncio.gather(measuring, asyncio.to_thread(server.shutdown), return_exceptions=True)
        server.server_close()


async def _keep_measuring(measure_queue: Callable[[], Awaitable[None]]) -> None:
    while True:
        with suppress(DatabaseUnavailable):
            await measure_queue()
        await asyncio.sleep(_QUEUE_SECONDS)
