"""Only free photos, and only photos from some years."""

from dataclasses import replace

import pytest

from app.search.filtering import UNDATED_IN_A_ROW
from tests.search.stage import ADA, BO, CY, route, shot
from tests.simulation.services import Source

FREE = {"licence": "CC BY 4.0"}
YEARS = {"taken_from": 2005, "taken_to": 2015}
CASES = [
    ({"free_only": True}, {}, FREE),
    ({"free_only": True}, {"licence": "CC BY-NC 2.0"}, FREE),
    (YEARS, {}, {"listed_date": "2005"}),
    (YEARS, {"listed_date": "2016-01-01"}, {"listed_date": "2015-12-31"}),
    (YEARS, {"file_date": "2004-12-31"}, {"file_date": "2010-06-01"}),
]


@pytest.mark.parametrize(("options", "failing", "passing"), CASES)
async def test_a_photo_that_fails_a_filter_is_not_paid_for(stage, options, failing, passing):
    stage.show(shot(ADA, BO, **failing), shot(ADA, CY, **passing), shot(CY, BO, **passing))

    assert route((await stage.search(**options)).chain) == [ADA, CY, BO]
    assert stage.outside.bill["recognition"] == 2
    assert route((await stage.search(goal="shorter", after=await stage.search())).chain) == [ADA, BO]


@pytest.mark.parametrize(("options", "failing", "passing"), CASES)
async def test_the_filters_bind_stored_evidence(stage, options, failing, passing):
    stage.show(shot(ADA, BO, **failing), shot(ADA, CY, **passing), shot(CY, BO, **passing))
    for pair in ((ADA, BO), (ADA, CY), (CY, BO)):
        await stage.search(*pair, hop_limit=1)
    paid = stage.paid

    answer = await stage.search(**options)

    assert (route(answer.chain), answer.alternatives) == ([ADA, CY, BO], ())
    assert stage.paid == paid


async def test_a_date_says_where_it_came_from_and_the_source_s_comes_first(stage):
    stage.show(
        shot(ADA, CY, listed_date="2007", file_date="2019-01-02"), shot(CY, BO, file_date="2010-06-01")
    )

    photos = (await stage.search()).chain.photos

    assert [(p.taken_on, p.taken_on_source) for p in photos] == [("2007", "paid"), ("2010-06-01", "file")]


async def test_a_photo_stored_with_no_date_gains_its_file_s_without_a_second_recognition(stage):
    stage.show(undated := shot(ADA, BO))
    await stage.search()
    await stage.forget_what_files_said()
    object.__setattr__(undated, "file_date", "2010-06-01")

    answer = await stage.search(**YEARS, a=BO, b=ADA)

    assert answer.chain.hops[0].photo.taken_on == "2010-06-01"
    assert stage.outside.bill["recognition"] == 1


async def test_finding_nothing_names_the_filter(stage):
    stage.show(shot(ADA, BO))

    answer = await stage.search(**YEARS)

    assert "Only photos taken from 2005 to 2015 could count, which ruled out 1 photo." in answer.summary


async def test_a_source_that_states_no_licences_is_not_paid_for_free_photos(stage):
    stage.swapped["sources"] = (Source(stage.outside, "paid", states_licences=False),)
    stage.show(shot(ADA, BO))

    answer = await stage.search(free_only=True)

    assert (stage.paid, answer.stop_reason) == (0, "exhausted")
    assert "No image source on this server states licences" in answer.summary


async def test_a_source_whose_pictures_have_no_dates_is_given_up(stage):
    stage.show(*(replace(shot(ADA, BO)) for _ in range(3 * UNDATED_IN_A_ROW)))

    answer = await stage.search(**YEARS)

    assert "in a row had no date" in answer.summary
    assert stage.outside.bill["quick"] < 2 * UNDATED_IN_A_ROW
