"""Prometheus metrics, for this process."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from app.errors import ServiceError
from app.retries import ATTEMPTS
from app.search.budget import Call, Ledger, Pace, Wallet

T = TypeVar("T")

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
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

    @contextmanager
    def call_to(self, provider: str) -> Iterator[None]:
        self.calls.labels(provider).inc()
        began = time.perf_counter()
        try:
            yield
        except ServiceError as error:
            self.errors.labels(provider, error.code).inc()
            raise
        finally:
            self.delay.labels(provider).observe(time.perf_counter() - began)


class MeteredWallet(Wallet):
    """Every job pays through a wallet, so this one place sees every attempt at every provider."""

    def __init__(self, ledger: Ledger, metrics: Metrics) -> None:
        super().__init__(ledger)
        self._metrics = metrics

    async def pay(
        self,
        call: Call,
        service: str,
        usd: float,
        send: Callable[[], Awaitable[T]],
        *,
        pace: Pace | None = None,
        attempts: int = ATTEMPTS,
        price_of: Callable[[T], float] | None = None,
    ) -> T:
        async def metered() -> T:
            cost = usd  # a call whose outcome is unknown stays charged
            try:
                with self._metrics.call_to(service):
                    answer = await send()
                cost = price_of(answer) if price_of else usd
                return answer
            except ServiceError as error:
                cost = usd if error.billed else 0
                raise
            finally:
                self._metrics.cost.labels(service).inc(cost)

        return await super().pay(call, service, usd, metered, pace=pace, attempts=attempts, price_of=price_of)
