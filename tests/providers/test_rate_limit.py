import asyncio
import time

import pytest

from app.common.rate_limits import LocalRateLimiter


async def test_a_burst_passes_and_the_next_call_waits():
    limiter = LocalRateLimiter(3, 3600)

    for _ in range(3):
        await limiter.wait()

    assert limiter.free == 0
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(limiter.wait(), 0.01)


async def test_waiting_calls_start_in_turn_as_the_window_slides():
    limiter, order = LocalRateLimiter(2, 0.03), []

    async def call(number):
        await limiter.wait()
        order.append(number)

    began = time.monotonic()
    await asyncio.gather(*map(call, range(6)))

    assert order == list(range(6))
    assert time.monotonic() - began >= 0.058


async def test_a_fraction_of_a_call_stretches_the_window():
    limiter = LocalRateLimiter(0.25, 0.01)

    began = time.monotonic()
    await limiter.wait()
    await limiter.wait()

    assert time.monotonic() - began >= 0.039
