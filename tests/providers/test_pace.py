import asyncio
import time

import pytest

from app.providers.pace import LocalPace


async def test_a_burst_passes_and_the_next_call_waits():
    pace = LocalPace(3, 3600)

    for _ in range(3):
        await pace.wait()

    assert pace.free == 0
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(pace.wait(), 0.01)


async def test_waiting_calls_start_in_turn_as_the_window_slides():
    pace, order = LocalPace(2, 0.03), []

    async def call(number):
        await pace.wait()
        order.append(number)

    began = time.monotonic()
    await asyncio.gather(*map(call, range(6)))

    assert order == list(range(6))
    assert time.monotonic() - began >= 0.058


async def test_a_fraction_of_a_call_stretches_the_window():
    pace = LocalPace(0.25, 0.01)

    began = time.monotonic()
    await pace.wait()
    await pace.wait()

    assert time.monotonic() - began >= 0.039
