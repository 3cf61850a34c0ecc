"""A reel follows its controls and a plain length, and says what it did not follow."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import BadInput
from app.reels.brief import plain_length
from app.reels.shots import shots_of
from tests.reels.samples import Roles, beat, chain, clip, make, shown

EITHER = pytest.mark.parametrize("model", [None, Roles()], ids=["heuristic", "model"])


def seconds_of(reel, hop):
    return sum(cut.seconds for cut in reel.cuts if cut.hop == hop and not cut.clip_id)


@pytest.mark.parametrize(
    ("brief", "seconds"),
    [
        ("30 seconds, playful", 30),
        ("two minute", 120),
        ("a forty-five second piece on the fire", 45),
        ("a 30 second news package", 30),
        ("a film of a minute", 60),
        ("Calm. About 1.5 minutes long", 90),
        ("1,5 min", 90),
        ("a quick one; 15s", 15),
    ],
)
def test_a_plain_length_is_read(brief, seconds):
    assert plain_length(brief)[0] == seconds


@pytest.mark.parametrize(
    "brief",
    [
        "no longer than 15 seconds",
        "10 seconds longer",
        "a 10 second longer cut",
        "hold the last photo for 5 seconds",
        "30 seconds, or 40 seconds, or a minute long reel, 50 seconds",
        "a 1 minute 30 second reel",
        "a hundred and ten second reel",
        "a 10 to 15 second reel",
        "a minute and a half",
    ],
)
@EITHER
async def test_any_other_time_is_not_taken_as_the_length_and_the_reel_says_so(model, brief):
    reel = await make(model, brief=brief, seconds=None)

    assert reel.seconds == 20
    assert "was not taken as the length, which is 20 seconds" in reel.unmet[0]


@pytest.mark.parametrize("brief", ["start at 01:02:10:05", "the answer at 1:30", "9:16", "a second hop"])
def test_a_timecode_is_no_length(brief):
    assert plain_length(brief) == (None, brief)


async def test_a_length_out_of_range_is_refused_and_not_replaced():
    with pytest.raises(BadInput, match="to 180 seconds, not 600"):
        await make(brief="ten minutes", seconds=None)


async def test_with_no_model_the_reel_says_that_its_brief_only_ranked_shots_and_names_the_controls():
    (said,) = (await make(brief="with no music that lingers on the middle hop")).unmet

    assert "only ranked the shots" in said
    assert "each hop's time" in said
    assert (await make(brief="a 30 second reel")).unmet == ()


async def test_a_model_gets_the_whole_brief_and_says_what_it_could_not_follow_but_claims_nothing_by_it():
    model = Roles({"beats": [beat(1)], "unmet": ["jazz music", "They are old friends"]})

    reel = await make(model, of=chain(1), brief="30 seconds, wistful, with jazz music", pace="calm")

    (asked,) = model.asked("plan_reel")
    assert asked["brief"] == "30 seconds, wistful, with jazz music"
    assert asked["constraints"]["controls"]["pace"] == "calm"
    assert reel.unmet == ("The planner could not follow “jazz music”.",)


@EITHER
@pytest.mark.parametrize(("hop", "seconds", "length"), [(2, None, 26), (3, 40, 40)])
async def test_a_hold_times_the_hop_and_not_the_reel(model, hop, seconds, length):
    reel = await make(model, holds={str(hop): 10}, seconds=seconds, footage=[clip(1, 1)] if seconds else [])

    assert (seconds_of(reel, hop), reel.seconds) == pytest.approx((10, length), abs=0.05)
    assert (reel.unmet, reel.report.approved) == ((), True)


async def test_a_hold_that_cannot_fill_the_reel_is_said():
    alone, stretched = [await make(of=chain(1), holds={"1": 6}, seconds=s) for s in (None, 30)]

    assert (seconds_of(alone, 1), alone.unmet) == (pytest.approx(6), ())
    assert stretched.unmet[0].endswith("not 6: the reel must keep its length.")


@EITHER
async def test_it_opens_and_ends_on_whom_it_is_asked_to_and_keeps_the_hops_in_order(model):
    reel = await make(model, open_on="cy", end_on="Ada Example")

    assert [(cut.type, cut.text) for cut in (reel.cuts[0], shown(reel)[-1])] == [
        ("CUTAWAY", "Cy Bridge"),
        ("CUTAWAY", "Ada Example"),
    ]
    assert (reel.seconds, reel.unmet, reel.report.approved) == (30, (), True)


async def test_captions_can_be_left_out():
    usual, without = [await make(of=chain(1, 1), captions=captions) for captions in (True, False)]

    assert [any(cut.type == "SOT" for cut in reel.cuts) for reel in (usual, without)] == [True, False]


@EITHER
async def test_shots_are_left_out_by_id_or_by_their_words(model):
    told = chain(1, 2, title=lambda _, number: ("With a dog", "At sea")[number - 1])

    reel = await make(model, of=told, leave_out=["the dogs", "h1p2-whole"])

    assert {cut.photo_id for cut in shown(reel)} == {"photo-1-2"}
    assert "GV" not in {cut.type for cut in reel.cuts}


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        ({"open_on": "Barnaby"}, "“Barnaby” names no shot to open on"),
        ({"leave_out": ["jazz"]}, "“jazz” names no shot to leave out"),
        ({"leave_out": ["Bo"]}, "would have no shot of both faces"),
        ({"holds": {"5": 4}}, "There is no hop 5"),
        ({"holds": {"Cy": 4}}, "names no shot of footage"),
        ({"holds": {"2": 10}, "seconds": 12}, "with these controls, takes from 16"),
        ({"open_on": "Cy", "seconds": 8}, "with these controls, takes from 10"),
    ],
)
async def test_a_control_that_cannot_be_followed_is_refused_with_the_cause(controls, cause):
    with pytest.raises(BadInput, match=cause):
        await make(**controls)


IDS = st.sampled_from([shot.id for shot in shots_of(chain(2, 1), {}, [])])
CONTROLS = {
    "seconds": st.none() | st.integers(5, 40),
    "open_on": st.none() | IDS,
    "end_on": st.none() | IDS,
    "leave_out": st.lists(IDS, max_size=4),
    "holds": st.dictionaries(st.sampled_from("12"), st.floats(1.5, 12)),
}


@settings(max_examples=100)
@given(st.fixed_dictionaries(CONTROLS))
def test_no_controls_break_a_rule(controls):
    try:
        reel = asyncio.run(make(of=chain(2, 1), **controls))
    except BadInput as error:
        assert error.code in ("bad_duration", "bad_control")  # noqa: PT017
    else:
        assert [check.name for check in reel.report.checks[:5] if not check.passed] == []
        assert not {cut.shot_id for cut in reel.cuts} & set(controls["leave_out"])
        assert controls["open_on"] in (None, reel.cuts[0].shot_id)
