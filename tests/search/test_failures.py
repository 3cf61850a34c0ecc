import asyncio

import pytest

from app.errors import DailyCapReached, ServiceError
from app.search.ports import Timings
from tests.search.stage import ADA, BO, CY, DI, route, shot
from tests.simulation.services import Pictures, Source


def outage(service, **more):
    return ServiceError(service, "refused", f"{service} refused.", **more)


@pytest.mark.parametrize("service", ["paid", "rekognition"])
async def test_an_outage_is_not_an_answer(stage, service):
    stage.show(shot(ADA, BO))
    stage.outside.down[service] = outage(service)

    with pytest.raises(ServiceError) as raised:
        await stage.search()

    assert raised.value.service == service


async def test_the_next_source_takes_over_and_the_narration_says_so(stage):
    stage.show(shot(ADA, BO))
    stage.sources = ("google", "serper")
    stage.outside.down["google"] = outage("google")

    assert (await stage.search()).chain.hops[0].photo.source == "serper"
    assert "google refused. I am going on with Serper." in stage.narration
    assert stage.job.spent.search_calls == 1


async def test_a_source_that_is_out_of_credit_cools_down_for_later_searches(stage):
    stage.show(shot(ADA, BO), shot(CY, DI))
    stage.sources = ("google", "serper")
    stage.outside.down["google"] = outage("google", cooldown_seconds=3600)
    await stage.search()
    stage.outside.down.clear()

    assert (await stage.search(CY, DI)).chain.hops[0].photo.source == "serper"


async def test_finding_nothing_while_the_last_source_is_down_is_a_failure(stage):
    stage.sources = ("commons", "paid")
    stage.outside.down["paid"] = outage("paid")

    with pytest.raises(ServiceError, match="paid refused"):
        await stage.search()


@pytest.mark.parametrize(("billed", "charged"), [(False, 1), (True, 2)])
async def test_a_retry_is_charged_only_if_the_failure_may_have_been_billed(stage, billed, charged):
    errors = [outage("paid", retryable=True, billed=billed)]

    class Flaky(Source):
        async def search(self, query):
            if errors:
                raise errors.pop()
            return await super().search(query)

    stage.show(shot(ADA, BO))
    stage.swapped["sources"] = (Flaky(stage.outside, "paid"),)

    assert (await stage.search()).chain
    assert stage.job.spent.search_calls == charged


@pytest.mark.parametrize("service", ["model", "wikidata"])
async def test_the_search_goes_on_without_its_advisers(stage, service):
    stage.show(shot(ADA, CY), shot(CY, DI), shot(DI, BO))
    stage.outside.down[service] = outage(service)

    assert route((await stage.search()).chain) == [ADA, CY, DI, BO]


async def test_a_picture_that_rekognition_refuses_is_skipped(stage):
    stage.show(shot(ADA, BO))
    stage.outside.down["rekognition"] = ServiceError("rekognition", "bad_image", "It is too small.")

    assert (await stage.search()).chain is None
    assert [(event.verdict, event.reason) for event in stage.told("photo")] == [
        ("skipped", "It is too small.")
    ]


async def test_the_daily_cap_ends_the_search_and_is_not_blamed_on_a_source(stage):
    stage.show(shot(ADA, BO))
    stage.store.spending.daily_cap_usd = 0.001

    with pytest.raises(DailyCapReached):
        await stage.search()

    assert stage.paid == 0


async def test_a_host_that_never_answers_holds_up_nothing(stage):
    class Stuck(Pictures):
        async def fetch(self, listing, on_start=None):
            if self.outside.shots[listing.image_url].host == "slow":
                on_start()
                await asyncio.Event().wait()
            return await super().fetch(listing, on_start)

    stage.swapped["timings"] = Timings(slow_download=0.01)
    stage.show(shot(ADA, BO, host="slow"), shot(ADA, CY), shot(CY, DI), shot(DI, BO))
    stage.swapped["pictures"] = Stuck(stage.outside)

    assert route((await stage.search()).chain) == [ADA, CY, DI, BO]


async def test_a_paid_query_takes_five_images(stage):
    stage.show(*(shot(ADA, f"Guest Number{n}") for n in range(9)))

    await stage.search(budgets={"search_calls": 1})

    assert stage.outside.bill["recognition"] == 5
