"""A failure that may pass is waited out, is never an answer, and is never remembered."""

import asyncio
from itertools import pairwise
from types import SimpleNamespace

import pytest

from app.common.retries import BILLED_ATTEMPTS, with_retries
from app.errors import JobOver, PhotoSkipped, ServiceError
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, route, shot

BUSY = PhotoSkipped("refused", "The host answered with status 503.", temporary=True)
FORBIDDEN = PhotoSkipped("refused", "The host answered with status 403.")
BLOCK_PAGE = PhotoSkipped("not_a_picture", "The file is a web page or other markup, not a picture.")


class BusyHosts:
    """Refuses the downloads that `is_busy` picks."""

    def __init__(self, stage, is_busy, error=BUSY):
        self._error = error
        self._stage, self._pictures, self.is_busy = stage, stage.outside.services().pictures, is_busy
        stage.swapped["pictures"] = self

    def __getattr__(self, name):
        return getattr(self._pictures, name)

    async def fetch(self, listing, *args, **kwargs):
        if self.is_busy(listing.image_url):
            raise self._error
        return await self._pictures.fetch(listing, *args, **kwargs)


def throttled(service, **more):
    return ServiceError(service, "rate_limited", f"{service} asked us to slow down.", retryable=True, **more)


@pytest.mark.parametrize("photos", [1, 5])
async def test_downloads_that_fail_all_round_fail_the_search_and_are_tried_again_later(stage, photos):
    stage.show(*(shot(ADA, BO) for _ in range(photos)))
    hosts = BusyHosts(stage, lambda url: True)

    with pytest.raises(ServiceError, match="cannot be downloaded just now") as raised:
        await stage.search()
    hosts.is_busy = lambda url: False

    assert raised.value.retryable
    assert route((await stage.search()).chain) == [ADA, BO]


async def test_no_more_queries_are_bought_while_downloads_fail_all_round(stage):
    stage.show(*(shot(ADA, BO) for _ in range(5)))
    BusyHosts(stage, lambda url: True)

    with pytest.raises(ServiceError):
        await stage.search()

    assert stage.outside.bill["query"] == 1


def crowd(stage, **more):
    """Ada and Bo each have many companions, and one photo shows the two."""
    guests = [f"Guest {first}{last}" for first in "ABCDEF" for last in ("ton", "by", "son", "ley")]
    shots = [shot((ADA, BO)[n % 2], guest, f"Other {guest[6:]}", **more) for n, guest in enumerate(guests)]
    stage.show(*shots, shot(ADA, BO, **more))


@pytest.mark.parametrize("error", [FORBIDDEN, BLOCK_PAGE, BUSY], ids=["403", "block page", "503"])
@pytest.mark.parametrize(("sources", "page"), [(("commons", "paid"), 100), (("paid",), 5)])
async def test_an_outage_of_downloads_names_its_cause_early_and_is_not_remembered(
    stage, error, sources, page
):
    crowd(stage, tags=())
    stage.sources, stage.outside.page_size = sources, page
    hosts = BusyHosts(stage, lambda url: True, error)

    with pytest.raises(ServiceError, match="cannot be downloaded") as raised:
        await stage.search()
    hosts.is_busy = lambda url: False

    assert error.message in raised.value.message
    assert stage.outside.bill["query"] <= 3
    assert route((await stage.search()).chain) == [ADA, BO]


async def test_downloads_that_are_blocked_halfway_through_are_an_outage_too(stage):
    crowd(stage)
    stage.web.shots.pop()
    allowed = iter([False] * 2)
    BusyHosts(stage, lambda url: next(allowed, True), FORBIDDEN)

    with pytest.raises(ServiceError, match="status 403"):
        await stage.search()


@pytest.mark.parametrize("in_a_row", [1, 4, 9])
async def test_dead_links_in_a_row_are_no_outage(stage, in_a_row):
    stage.show(*(shot(ADA, BO) for _ in range(30)))
    dead = iter([True] * in_a_row)
    BusyHosts(stage, lambda url: next(dead, False), FORBIDDEN)

    assert route((await stage.search()).chain) == [ADA, BO]
    assert "cannot be downloaded" not in stage.narration


async def test_a_few_links_that_are_all_dead_are_still_an_answer(stage):
    stage.show(shot(ADA, BO), shot(ADA, CY))
    BusyHosts(stage, lambda url: True, FORBIDDEN)

    assert (await stage.search()).stop_reason == "exhausted"


async def test_busy_hosts_are_waited_for_once_and_not_for_each_source(stage, monkeypatch):
    crowd(stage, tags=())
    stage.sources = ("commons", "paid")
    tries = []
    BusyHosts(stage, lambda url: not tries.append(url))
    # Each download takes a second.
    monkeypatch.setattr("app.search.downloads.time", SimpleNamespace(monotonic=lambda: len(tries)))

    with pytest.raises(ServiceError, match="status 503"):
        await stage.search()

    assert len(tries) < 60


async def test_a_short_outage_of_the_hosts_is_waited_out(stage):
    stage.show(shot(ADA, BO))
    refusals = iter([True] * 6)
    BusyHosts(stage, lambda url: next(refusals, False))

    assert route((await stage.search()).chain) == [ADA, BO]
    assert "I will keep trying" in stage.narration


async def test_one_busy_host_is_reported_and_its_query_is_not_closed(stage):
    wanted = shot(ADA, BO)
    stage.show(wanted, shot(ADA, CY), shot(ADA, DI), shot(BO, ED), shot(BO, FLO))
    hosts = BusyHosts(stage, lambda url: stage.outside.shots[url] is wanted)

    first = await stage.search()
    hosts.is_busy = lambda url: False

    assert "1 picture could not be downloaded just now" in first.summary
    assert "nothing is left to try" not in first.summary
    assert route((await stage.search()).chain) == [ADA, BO]


async def test_another_source_takes_over_when_the_pictures_of_one_cannot_be_had(stage):
    stage.show(*(shot(ADA, BO, tags=(ADA, BO)) for _ in range(5)))
    stage.sources = ("commons", "paid")
    BusyHosts(stage, lambda url: url.startswith("https://commons."))

    assert (await stage.search()).chain.hops[0].photo.source == "paid"


@pytest.mark.parametrize("retry_after", [None, 1, 5])
async def test_throttling_is_waited_out_for_twenty_seconds(retry_after):
    waits = []

    async def call():
        raise throttled("serper", retry_after=retry_after)

    with pytest.raises(ServiceError):
        await with_retries(call, on_wait=lambda error, seconds: waits.append(seconds))

    assert 20 <= sum(waits) <= 40
    assert min(waits) >= (retry_after or 0)


async def test_a_failure_that_may_be_billed_is_repeated_only_a_few_times():
    calls = []

    async def call():
        calls.append(1)
        raise throttled("serper", billed=True)

    with pytest.raises(ServiceError):
        await with_retries(call)

    assert len(calls) == BILLED_ATTEMPTS


@pytest.mark.parametrize("service", ["paid", "rekognition"])
async def test_a_throttled_search_says_once_that_it_waits_and_goes_on(stage, service):
    class ForAWhile(dict):
        refusals = iter([throttled(service)] * 8)

        def get(self, name):
            return next(self.refusals, None) if name == service else None

    stage.show(shot(ADA, BO))
    stage.outside.down = ForAWhile()

    assert (await stage.search()).chain
    assert stage.narration.count(f"{service} asked us to slow down. I will keep trying") == 1
    assert (stage.job.spent.search_calls, stage.job.spent.rekognition_calls) == (1, 1)


@pytest.mark.parametrize("sources", [("paid",), ("commons", "paid")])
async def test_a_source_whose_key_was_mended_is_called_again(stage, sources):
    stage.show(shot(ADA, BO))
    stage.sources = sources
    stage.outside.down["paid"] = ServiceError("paid", "bad_key", "It refused the key.", cooldown_seconds=600)
    with pytest.raises(ServiceError):
        await stage.search()
    stage.outside.down.clear()

    assert (await stage.search()).chain
    assert not await stage.store.service_states.in_cooldown("paid")


async def test_answers_in_flight_at_a_stop_are_kept(stage):
    stage.show(shot(ADA, CY), shot(CY, BO))
    stage.outside.delay = 0.1
    job = await stage.submit()
    running = asyncio.create_task(stage.attempt(job))
    while stage.outside.bill["recognition"] < 2:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    await stage.store.jobs.cancel(job)
    running.cancel()
    with pytest.raises((asyncio.CancelledError, JobOver)):
        await running
    before = stage.paid

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert stage.paid == before


@pytest.mark.parametrize(
    ("sources", "budgets", "names", "words"),
    [
        (("paid",), {"search_calls": 1}, ("searchCalls",), "budget of 1 paid query"),
        (("paid",), {"rekognition_calls": 1}, ("rekognitionCalls",), "budget of 1 recognition"),
        (("commons",), {"free_calls": 2}, ("freeCalls",), "budget of 2 free calls"),
    ],
)
async def test_not_found_names_the_budget_that_ran_out(stage, sources, budgets, names, words):
    way = [ADA, CY, DI, ED, FLO, BO]
    stage.show(*(shot(*pair, tags=pair) for pair in pairwise(way)))
    stage.sources = sources

    answer = await stage.search(budgets=budgets)

    assert (answer.stop_reason, answer.spent_budgets) == ("budget", names)
    assert words in answer.summary
