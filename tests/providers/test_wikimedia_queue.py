"""Whose request goes to Wikimedia next."""

import asyncio
import contextlib
import time
from types import SimpleNamespace

import pytest

from app.common import rate_limits
from app.common.rate_limits import Requester, on_behalf_of, with_priority
from app.providers import wikimedia
from app.providers.wikimedia import STALLED_SECONDS, WikimediaQueue


class Rig:
    """Requests that stay open until they are answered, on a clock that moves only when told to."""

    def __init__(self):
        self.now = time.monotonic()
        self.started = []
        self.tasks = {}

    def open(self, per_minute=60_000, shared_limiter=lambda *_: None):
        self.queue = WikimediaQueue(per_minute, shared_limiter)

    async def ask(self, label, requester=None, *, name=False, hang=True):
        async def request():
            with on_behalf_of(requester or Requester(label)):
                async with with_priority(3600) if name else contextlib.nullcontext(), self.queue.turn():
                    self.started.append(label)
                    if hang:
                        await asyncio.Event().wait()

        self.tasks[label] = asyncio.create_task(request())
        await self.settle()

    async def end(self, label):
        self.tasks[label].cancel()
        await self.settle()

    async def pass_time(self, seconds):
        self.now += seconds
        await self.settle()

    async def settle(self):
        for _ in range(30):
            await asyncio.sleep(0)


@pytest.fixture
async def rig(monkeypatch):
    rig = Rig()
    clock = SimpleNamespace(monotonic=lambda: rig.now, monotonic_ns=lambda: round(rig.now * 1e9))
    for module in (rate_limits, wikimedia):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(asyncio.get_running_loop(), "time", clock.monotonic)
    rig.open()
    yield rig
    for task in rig.tasks.values():
        task.cancel()
    await asyncio.gather(*rig.tasks.values(), return_exceptions=True)


async def test_requests_go_one_at_a_time_and_names_go_first(rig):
    for label in ("first", "second"):
        await rig.ask(label)
    await rig.ask("name", name=True)
    assert rig.started == ["first"]

    await rig.end("first")

    assert rig.started == ["first", "name"]


async def test_a_client_with_many_searches_gets_no_more_turns_than_one_with_one(rig):
    await rig.ask("gate")
    lone = Requester("bo")
    for number in range(4):
        await rig.ask(f"ada {number}", Requester("ada"), hang=False)
    for number in range(2):
        await rig.ask(f"bo {number}", lone, hang=False)

    await rig.end("gate")

    assert rig.started[1:] == ["ada 0", "bo 0", "ada 1", "bo 1", "ada 2", "ada 3"]


async def test_a_clients_new_search_goes_before_its_long_one_until_a_minute_has_passed(rig):
    long = Requester("ada")
    await rig.ask("earlier", long, hang=False)
    for round_ in ("now", "later"):
        await rig.ask(f"gate {round_}")
        await rig.ask(f"long {round_}", long, hang=False)
        await rig.ask(f"new {round_}", Requester("ada"), hang=False)
        await rig.end(f"gate {round_}")
        await rig.pass_time(61)

    assert rig.started[1:] == ["gate now", "new now", "long now", "gate later", "long later", "new later"]


async def test_hung_requests_hold_nobody_for_long_and_the_last_place_is_kept_for_names(rig):
    for label in ("hung", "also hung", "third"):
        await rig.ask(label)

    await rig.pass_time(STALLED_SECONDS + 0.1)
    await rig.pass_time(STALLED_SECONDS + 0.1)
    assert rig.started == ["hung", "also hung"]

    await rig.ask("name", name=True)
    await rig.ask("another name", name=True)
    await rig.pass_time(STALLED_SECONDS + 0.1)
    assert rig.started == ["hung", "also hung", "name"]


async def test_a_request_that_gives_up_waiting_loses_nobody_a_turn(rig):
    for label in ("first", "impatient", "last"):
        await rig.ask(label)

    await rig.end("impatient")
    await rig.end("first")

    assert rig.started == ["first", "last"]


@pytest.mark.parametrize(("per_minute", "others"), [(10, 7), (200, 180)])
async def test_a_crowd_leaves_part_of_the_minute_for_names_and_never_passes_a_limit(rig, per_minute, others):
    rig.open(per_minute)
    for number in range(per_minute):
        await rig.ask(f"page {number}", hang=False)
    assert len(rig.started) == 3
    for _ in range(59):
        await rig.pass_time(1.005)
    assert len(rig.started) == others

    await rig.ask("name", name=True, hang=False)
    await rig.ask("fifth in a second", name=True, hang=False)

    assert rig.started[others] == "name"
    assert len(rig.started) == others + (1 if per_minute == 200 else 2)


async def test_names_wait_for_the_minutes_limit_too(rig):
    rig.open(2)
    for label in ("one", "two", "three"):
        await rig.ask(label, name=True, hang=False)

    await rig.pass_time(59)
    assert rig.started == ["one", "two"]
    await rig.pass_time(1.1)
    assert rig.started == ["one", "two", "three"]


async def test_across_processes_the_others_keep_to_a_lower_limit_than_names(rig):
    booked = []

    def shared_limiter(name, calls, seconds):
        async def wait():
            booked.append(calls)

        return SimpleNamespace(wait=wait)

    rig.open(200, shared_limiter)
    await rig.ask("page", hang=False)
    await rig.ask("name", name=True, hang=False)

    assert booked == [180, 200, 200]


async def test_patience_runs_only_outside_the_queue(rig):
    async def look_up():
        async with with_priority(1), rig.queue.turn():
            await asyncio.Event().wait()

    await rig.ask("ahead")
    name = rig.tasks["name"] = asyncio.create_task(look_up())
    await rig.settle()
    await rig.pass_time(2)
    await rig.end("ahead")
    await rig.pass_time(0.9)
    assert not name.done()

    await rig.pass_time(0.2)
    assert isinstance(name.exception(), TimeoutError)
