"""The three roles on a log of footage, and what code enforces."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import BadInput
from app.reels.brief import Brief
from app.reels.footage.log import ShotReading
from app.reels.reading import reading_of
from app.reels.verifier import rule_checks
from app.reels.views import NewReel
from tests.reels.samples import Roles, beat, chain, logged, make, shown

SEEN = {
    "shot_size": "close-up",
    "camera_movement": "pan",
    "composition": "Centred.",
    "subjects": ["gull"],
    "action": "It lands.",
    "quality": 9,
    "description": "A gull on a post.",
    "face_visible": False,
}
RUSHES = [
    logged("f1", [("SOT", 7), ("SOT", 11), ("SOT", 5), ("SOT", 9)], name="interview.mov"),
    logged(
        "f2", [("GV", 10), ("GV", 8), ("CUTAWAY", 3), ("GV", 6, {"quality": 0.05})], name="harbour/boats.mov"
    ),
    logged("f3", [("CUTAWAY", 9, {"reading": ShotReading(**SEEN)}), ("GV", 12), ("CUTAWAY", 4)]),
]
SHOTS = st.tuples(st.sampled_from(["SOT", "GV", "CUTAWAY"]), st.floats(1, 14))
FILES = st.lists(
    st.tuples(st.lists(SHOTS, min_size=2, max_size=5), st.sampled_from([25, 30000 / 1001, 60])),
    min_size=2,
    max_size=3,
)
IDS = st.sampled_from([f"f{file}s{shot}" for file in range(3) for shot in range(1, 6)] + ["h1p1-whole", "x"])


@settings(max_examples=60, deadline=None)
@given(FILES, st.none() | st.lists(IDS, max_size=12), st.integers(0, 2), st.floats(0, 1))
def test_whatever_is_picked_the_length_holds_nothing_repeats_and_speech_ends_in_a_pause(
    files, ids, hops, share
):
    footage = [logged(f"f{n}", [*shots, ("GV", 1.5)], rate=rate) for n, (shots, rate) in enumerate(files)]
    seconds = int(6 + share * (sum(file.seconds for file in footage) - 7))
    plan = {"beats": [beat(hop) for hop in range(1, max(hops, 1) + 1)]}
    model = None if ids is None else Roles(plan, {"shots": [{"id": id_, "reason": ""} for id_ in ids]})

    reel = asyncio.run(make(model, of=chain(hops) if hops else None, seconds=seconds, footage=footage))

    assert reel.seconds == pytest.approx(seconds, rel=0.05)
    assert len({cut.shot_id for cut in shown(reel)}) == len(shown(reel))
    for cut in (cut for cut in reel.cuts if cut.excerpt):
        file = footage[int(cut.excerpt.file_id[1:])]
        shot = file.shots[int(cut.shot_id.split("s")[1]) - 1]
        start, end = cut.excerpt.start, cut.excerpt.start + round(cut.seconds * file.rate)
        assert shot.start <= start < end <= shot.end
        if shot.type == "SOT" and not cut.excerpt.muted:
            assert start == shot.start
            assert end >= shot.end - 3 or any(first <= end <= last for first, last in shot.pauses)
    assert all(check.passed for check in reel.report.checks if "picture" not in check.name)


async def test_with_no_model_it_sets_the_scene_keeps_speech_in_order_and_leaves_out_a_black_shot():
    reel = await make(of=None, seconds=45, footage=RUSHES)

    said = [cut.excerpt.start for cut in reel.cuts if cut.type == "SOT"]
    assert (reel.seconds, reel.frame_rate, reel.disclaimer, reel.report.approved) == (45, 25, "", True)
    assert (reel.cuts[0].type, reel.cuts[-1].type != "SOT") == ("GV", True)
    assert len(said) > 1
    assert said == sorted(said)
    assert "f2s4" not in {cut.shot_id for cut in reel.cuts}


async def test_the_picker_gets_all_that_is_known_of_a_shot_and_no_role_gets_a_picture():
    model = Roles({"beats": [beat(0, description="Two friends feed a gull.")]})

    reel = await make(model, of=None, seconds=20, footage=RUSHES)

    best = model.asked("pick_shots")[0]["shots"][0]
    assert (
        best.items()
        >= {"id": "f3s1", "shotSize": "close-up", "cameraMovement": "pan", "faceVisible": False}.items()
    )
    assert best.keys() >= {
        "composition",
        "subjects",
        "action",
        "quality",
        "description",
        "transcript",
        "sourceIn",
    }
    assert (reel.planned_by, reel.report.by, reel.cuts[0].shot_id) == ("model", "model", "f3s1")
    assert not any(prompt.media or "chain" in prompt.system for prompt in model.prompts)


async def test_controls_choose_the_first_and_last_shot_what_to_hold_and_what_to_leave_out():
    controls = {"open_on": "the interview", "holds": {"gull": 7}, "end_on": "boats"}

    reel = await make(of=None, seconds=30, footage=RUSHES, **controls)
    silent = await make(of=None, seconds=20, footage=RUSHES, leave_out=["SOT"])

    assert [reel.cuts[at].excerpt.file_id for at in (0, -1)] == ["f1", "f2"]
    assert [cut.seconds for cut in reel.cuts if cut.shot_id == "f3s1"] == [pytest.approx(7, abs=0.25)]
    assert (reel.unmet, silent.unmet) == ((), ())
    assert "SOT" not in {cut.type for cut in silent.cuts}


async def test_with_a_search_footage_joins_every_hop_and_is_never_labelled_or_proof():
    reel = await make(seconds=50, footage=RUSHES)

    filmed = [cut for cut in reel.cuts if cut.excerpt]
    assert {cut.hop for cut in filmed} == {1, 2, 3}
    assert {(cut.labels, cut.photo_id, cut.credit) for cut in filmed} == {
        ((), None, "Added footage, not evidence")
    }
    assert (reel.seconds, reel.cuts[-1].type, reel.report.approved) == (50, "CREDITS", True)


async def test_speech_with_no_pause_plays_silent_and_says_so_when_nothing_else_fits():
    reel = await make(of=None, seconds=5, footage=[logged("f1", [("SOT", 14, {"pauses": ()})])])

    assert (reel.seconds, reel.cuts[0].excerpt.muted) == (pytest.approx(5, rel=0.05), True)
    assert any("no pause" in note for note in reel.notes)


async def test_the_check_fails_on_speech_that_is_cut_in_a_word():
    footage = [logged("f1", [("SOT", 7)])]
    reel = await make(of=None, seconds=7, footage=footage)
    spoilt = reel.model_copy(update={"cuts": (reel.cuts[0].model_copy(update={"seconds": 6.7}),)})

    checks = rule_checks(spoilt, Brief(NewReel(seconds=7), None, footage))

    assert [check.name for check in checks if not check.passed] == ["Speech is cut only at pauses"]


async def test_sound_with_no_picture_is_heard_over_a_spare_shot():
    footage = [logged("f1", [("SOT", 5)], size=None), logged("f2", [("GV", 8)] * 4)]

    reel = await make(of=None, seconds=12, footage=footage)

    (spoken,) = (cut for cut in reel.cuts if cut.type == "SOT")
    assert spoken.cover.shot_id not in {cut.shot_id for cut in reel.cuts}


async def test_more_than_the_footage_has_is_refused_with_the_range():
    with pytest.raises(BadInput, match="from 5 to 84 seconds, not 90"):
        await make(of=None, seconds=90, footage=RUSHES)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Barack Obama waves to Mr. Biden.", "[name withheld] waves to [name withheld]"),
        (
            "A woman, maybe Adele, sings. Crowds watch TV.",
            "A woman, maybe [name withheld] sings. Crowds watch TV.",
        ),
        ("A Barack Obama speech", "A [name withheld] speech"),
    ],
)
def test_a_name_that_the_model_gives_is_withheld(said, kept):
    assert reading_of(SEEN | {"description": said}).description == kept


async def test_a_voice_over_a_photo_of_named_people_is_marked_as_added():
    reel = await make(of=chain(1), seconds=30, footage=[logged("f1", [("SOT", 4)], size=None)])

    (spoken,) = (cut for cut in reel.cuts if cut.excerpt)
    assert len(spoken.labels) == 2
    assert spoken.credit == f"Added sound, not evidence. Photo: {reel.credits[0]}"


async def test_a_hold_that_is_longer_than_its_shot_says_why():
    reel = await make(of=None, seconds=30, footage=RUSHES, holds={"gull": 20})

    (unmet,) = reel.unmet
    assert unmet == "Shot f3s1 has 9.0 seconds, not 20: it lasts no longer."
