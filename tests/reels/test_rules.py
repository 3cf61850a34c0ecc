"""What code enforces, whatever the model says."""

import asyncio
import math
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import BadInput, ServiceError
from app.evidence.graph import DISCLAIMER, Chain
from app.evidence.photos import Standing
from app.evidence.views import ChainView
from app.reels.brief import Brief
from app.reels.shots import shots_of, standing_chain
from app.reels.verifier import rule_checks
from app.reels.views import NewReel
from tests.reels.samples import PRAISE, REJECTION, PaidAnswers, Roles, beat, chain, clip, make, shown

CLAIM = "They are old friends"
IDS = st.sampled_from([shot.id for shot in shots_of(chain(6), {}, [])] + ["clip1", "nonesuch"])
BEATS = st.builds(
    beat,
    st.integers(-1, 7),
    title=st.sampled_from(["The next link", CLAIM, "<b>Look</b>", ""]),
    description=st.sampled_from(["Fine.", CLAIM]),
    duration=st.floats(0.001, 180),
)
PICKS = st.lists(st.fixed_dictionaries({"id": IDS, "reason": st.sampled_from(["Fine.", CLAIM])}), max_size=40)


@settings(max_examples=40)
@given(st.integers(1, 6), st.lists(BEATS, max_size=9), PICKS, st.sampled_from([0, 0.4, 7]), st.data())
def test_no_answers_can_break_a_rule(hops, beats, picks, clip_seconds, data):
    clips = [clip(1, clip_seconds)] if clip_seconds else []
    shortest = max(5, math.ceil(1.5 * hops + 3 + clip_seconds))
    seconds = data.draw(st.integers(shortest, shortest + 4) | st.just(180))
    model = Roles({"beats": beats}, {"shots": picks}, PRAISE | {"strengths": [CLAIM]})

    reel = asyncio.run(make(model, of=chain(hops), seconds=seconds, footage=clips))

    ids = [cut.shot_id for cut in shown(reel)]
    assert len(set(ids)) == len(ids)
    assert set(ids) <= {shot.id for shot in shots_of(chain(hops), {}, clips)}
    assert [hop for hop, _ in groupby(cut.hop for cut in shown(reel))] == list(range(1, hops + 1))
    assert {cut.hop for cut in reel.cuts if len(cut.labels) == 2} == set(range(1, hops + 1))
    assert sum(cut.seconds for cut in reel.cuts) == pytest.approx(seconds, abs=0.02)
    assert all(cut.seconds >= 1.49 for cut in reel.cuts if not cut.clip_id)
    assert [cut.seconds for cut in reel.cuts if cut.clip_id] == pytest.approx(
        [c.seconds for c in clips], abs=0.02
    )
    assert (reel.cuts[-1].type, reel.cuts[-1].text) == ("CREDITS", DISCLAIMER)
    assert "friends" not in reel.model_dump_json()
    assert "<b>" not in reel.model_dump_json()
    assert all(check.passed for check in reel.report.checks)


@pytest.mark.parametrize(
    ("spoil", "rule"),
    [
        (lambda cuts: [cuts[0], cuts[1].model_copy(update={"shot_id": "nonesuch"}), *cuts[2:]], "exists"),
        (lambda cuts: [*reversed(cuts[:-1]), cuts[-1]], "in order"),
        (lambda cuts: cuts[1:], "within 5%"),
        (lambda cuts: [cuts[0], cuts[1].model_copy(update={"heading": CLAIM}), *cuts[2:]], "language"),
        (lambda cuts: [cuts[-1], *cuts[:-1]], "disclaimer"),
    ],
)
async def test_each_check_fails_on_an_edit_that_breaks_its_rule(spoil, rule):
    reel = await make()
    spoilt = reel.model_copy(update={"cuts": tuple(spoil(reel.cuts))})

    checks = rule_checks(spoilt, Brief(NewReel(seconds=30), chain()))

    (failed,) = (check.name for check in checks if not check.passed)
    assert rule in failed


@pytest.mark.parametrize(
    ("seconds", "hops", "clips", "message"),
    [
        (4, 1, 0, "from 5 to 180 seconds, not 4"),
        (181, 1, 0, "from 5 to 180"),
        (11, 6, 0, "from 12 to 180"),
        (20, 2, 20, "and these clips takes from 26 to 180"),
        (None, 2, 200, "room for 174 seconds"),
    ],
)
def test_an_impossible_length_is_refused_with_the_range_that_would_work(seconds, hops, clips, message):
    with pytest.raises(BadInput, match=message):
        _ = Brief(NewReel(seconds=seconds), chain(hops), [clip(1, clips)] if clips else []).seconds


async def test_a_title_in_title_case_is_kept_and_one_that_claims_too_much_is_replaced():
    titles = ["Enter The Frame, Bo Sample", "Cy Bridge met Bo Sample", "A photo of Dolly Parton"]

    reel = await make(Roles({"beats": [beat(hop, title=title) for hop, title in enumerate(titles, 1)]}))

    assert [b.title for b in reel.beats] == ["Enter the frame, Bo Sample", "The next link", "The last link"]
    assert any("language rules" in note for note in reel.notes)


async def test_a_caption_is_quoted_as_it_is_with_its_credit():
    pick = {"shots": [{"id": "h1p1-quote", "reason": ""}]}

    reel = await make(Roles(pick=pick), of=chain(1, title=CLAIM))

    (quote,) = (cut for cut in reel.cuts if cut.type == "SOT")
    assert (quote.text, quote.credit) == (f"“{CLAIM}”", "Caption: Author 11 · CC BY 4.0 · news.example")


async def test_an_approved_cut_is_not_revised_and_keeps_the_models_scores():
    reel = await make(Roles())

    assert (reel.report.approved, reel.first_report, reel.planned_by) == (True, None, "model")
    assert (reel.report.scores.narrative_flow, reel.report.strengths) == (8, ("A clear order.",))


@pytest.mark.parametrize(("second", "approved"), [(PRAISE, True), (REJECTION, False), ("garbled", False)])
async def test_a_rejected_cut_is_revised_once_and_only_a_model_can_overrule_a_model(second, approved):
    reviews = iter([REJECTION, second])
    model = Roles(review=lambda _: next(reviews))

    reel = await make(model)

    assert (len(model.asked("plan_reel")), len(model.asked("verify_reel"))) == (2, 2)
    assert (reel.first_report.approved, reel.report.approved) == (False, approved)


@pytest.mark.parametrize("review", ["not JSON", PRAISE | {"narrativeFlow": 11}, PRAISE | {"approved": "yes"}])
async def test_an_invalid_review_is_dropped_whole(review):
    reel = await make(Roles(review=review))

    assert (reel.report.by, reel.report.scores, reel.report.strengths) == ("heuristic", None, ())
    assert any("stood in for the verifier" in note for note in reel.notes)


async def test_a_failing_model_is_asked_once_and_the_reel_says_so():
    model = Roles(plan=ServiceError("gemini", "bad_key", "The key was refused."))

    reel = await make(model)

    assert (len(model.prompts), reel.planned_by, reel.report.approved) == (1, "heuristic", True)
    assert "The key was refused" in reel.notes[0]


async def test_a_small_budget_keeps_its_last_call_for_the_verifier():
    model = Roles()

    reel = await make(model, calls=3)

    assert (len(model.prompts), len(model.asked("pick_shots")), reel.report.by) == (3, 1, "model")


async def test_a_restarted_job_pays_for_no_answer_twice():
    answers, again = PaidAnswers(), Roles()

    first = await make(Roles(review=REJECTION), answers=answers)

    assert await make(again, answers=answers, calls=0) == first
    assert again.prompts == []


@pytest.mark.parametrize(
    "standing", [Standing.REJECTED, Standing.VETOED, Standing.COMPOSITE, Standing.WITHHELD]
)
def test_only_photos_that_still_count_are_material(standing):
    found = chain(1, 3)
    first, second, _deleted = (proof.photo for proof in found.hops[0].proofs)
    photos = {first.id: replace(first, standing=standing), second.id: second}

    now = standing_chain(ChainView.of(found), photos, 80)

    assert {shot.proof.photo.id for shot in shots_of(now, {}, [])} == {second.id}


async def test_the_chain_card_scores_the_photos_that_are_shown():
    (hop,) = chain(1).hops
    weaker = replace(hop.proofs[1], faces=tuple(replace(face, confidence=83) for face in hop.proofs[1].faces))
    told = Chain((replace(hop, proofs=(hop.proofs[0], weaker)),))

    reel = await make(Roles(pick={"shots": [{"id": "h1p2-whole", "reason": ""}]}), of=told)

    assert reel.cuts[-2].credit.startswith("Confidence 83.")


async def test_a_caption_that_a_model_leaves_no_time_to_read_is_left_out():
    model = Roles(pick=lambda c: {"shots": [{"id": s["id"], "reason": "It fits."} for s in c["shots"]]})

    reel = await make(model, of=chain(1, 1, title="word " * 30), seconds=16)

    assert [cut.type for cut in shown(reel)].count("SOT") == 0
    assert any("no time to read" in note for note in reel.notes)
