"""Each try of a lead is a measurement, and later searches learn from it."""

import pytest

from app.leads.odds import ASSUMED, LeadKind, Odds, Tally
from tests.search.stage import ADA, BO, CY, shot
from tests.store.samples import new_search_store

HEADLINE = f"Why {ADA} will never forgive {BO}"


async def tallies(stage, **options):
    return (await (await new_search_store(stage.store, **options)).odds()).tallies


async def test_tries_and_hits_are_counted_for_each_kind_of_lead(stage):
    stage.show(
        shot(ADA, BO, title=HEADLINE, kind="seam"),
        shot(ADA, BO, host="dead"),
        shot(ADA, BO, faces=((ADA, 99), (None, 0))),
    )

    for _ in range(2):  # the second search tries nothing again
        await stage.search(budgets={"search_calls": 1})
    stage.show(shot(ADA, CY))
    await stage.search(ADA, CY)

    assert await tallies(stage) == {LeadKind.ASKED_HEADLINE: (1, 0), LeadKind.CAPTION: (3, 1)}
    assert await tallies(stage, reuse=False) == {}


def test_the_counts_take_over_from_the_assumed_chance_as_they_grow():
    chances = [
        Odds({"caption": Tally(tries, tries // 10)}).chance(LeadKind.CAPTION) for tries in (0, 50, 50_000)
    ]

    assert chances == pytest.approx([ASSUMED[LeadKind.CAPTION], 0.315, 0.1], abs=0.001)


@pytest.mark.parametrize("reuse", [True, False])
async def test_the_kind_of_lead_that_has_worked_is_tried_first(stage, reuse):
    stage.show(
        shot(ADA, BO, title="Ada Example and Bo Sample at the gala"), shot(ADA, BO, CY, title=HEADLINE)
    )
    store = await new_search_store(stage.store)
    for _ in range(60):
        await store.count_try(LeadKind.CAPTION, hit=False)
        await store.count_try(LeadKind.ASKED_HEADLINE, hit=True)

    answer = await stage.search(reuse=reuse)

    assert (answer.chain.hops[0].photo.title == HEADLINE) == reuse


@pytest.mark.parametrize(("reuse", "downloads"), [(True, 1), (False, 2)])
async def test_a_dead_link_is_not_tried_again(stage, reuse, downloads):
    stage.show(shot(ADA, CY), shot(ADA, BO, host="dead"))

    await stage.search()
    await stage.search(reuse=reuse)

    assert stage.outside.bill["dead"] == downloads
