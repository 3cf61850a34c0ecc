import asyncio
from types import SimpleNamespace

import pytest

from app.photos import loader
from app.photos.loader import LONGEST_WAIT_SECONDS, Backpressure


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(loader, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


async def turn(clock, times, seconds):
    for _ in range(times):
        clock.now += seconds
        await asyncio.sleep(0)


async def test_callers_wait_while_the_loop_is_slow_and_then_pass_in_order(clock):
    gate, passed = Backpressure(), []

    async def enter(number):
        await gate.wait()
        passed.append(number)

    entering = asyncio.gather(*map(enter, range(3)))
    await turn(clock, 100, LONGEST_WAIT_SECONDS / 200)
    assert passed == []

    await entering
    assert passed == [0, 1, 2]


async def test_a_loop_that_stays_slow_still_lets_one_caller_through_at_a_time(clock):
    gate = Backpressure()
    first, second = asyncio.create_task(gate.wait()), asyncio.create_task(gate.wait())

    await turn(clock, 150, LONGEST_WAIT_SECONDS / 100)

    assert (first.done(), second.done()) == (True, False)
    await second
