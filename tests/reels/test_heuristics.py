"""A reel with no model at all."""

from dataclasses import replace

import pytest

from app.evidence.graph import Chain
from tests.reels.samples import chain, clip, make, shown


@pytest.mark.parametrize("playful", [False, True])
@pytest.mark.parametrize("hops", range(1, 7))
async def test_it_passes_its_own_checks_and_invents_no_scores(hops, playful):
    report = (await make(of=chain(hops), playful=playful)).report

    assert (report.by, report.approved, report.scores, report.strengths) == ("heuristic", True, None, ())
    assert len(report.checks) == 7


async def test_a_fast_pace_gives_more_shots_than_a_calm_one():
    assert len(shown(await make(pace="fast"))) > len(shown(await make(pace="calm")))


async def test_the_brief_favours_a_photo_whose_annotation_matches():
    reel = await make(of=chain(1, 3), seconds=5, brief="fireworks", notes={"photo-1-3": "Under fireworks."})

    assert [cut.photo_id for cut in shown(reel)] == ["photo-1-3"]


async def test_a_free_photo_is_preferred():
    (unfree,), (free,) = chain(1, licence=None).hops, chain(1).hops
    mixed = Chain((replace(free, proofs=(unfree.proofs[0], free.proofs[1])),))

    assert [source.free for source in (await make(of=mixed, seconds=5)).sources] == [True]


async def test_the_revision_drops_blurred_close_ups():
    reel = await make(of=chain(1, 1, size=(330, 220)))

    assert "blurred" in reel.first_report.issues[0]
    assert reel.report.approved
    assert "CUTAWAY" not in {cut.type for cut in reel.cuts}


async def test_too_few_photos_for_the_length_is_not_approved():
    report = (await make(of=chain(1, 1), seconds=180)).report

    assert not report.approved
    assert "shorter reel" in report.recommendations[0]


async def test_each_clip_is_heard_whole_with_its_transcript_credited_or_over_the_photo():
    clips = [clip(1, 4, "What a day"), clip(2, 2.5)]

    spoken, silent = (cut for cut in (await make(footage=clips)).cuts if cut.clip_id)

    assert (spoken.seconds, spoken.text) == (4, "“What a day”")
    assert "transcribed by a model" in spoken.credit
    assert (silent.seconds, len(silent.labels)) == (2.5, 2)


@pytest.mark.parametrize("pace", ["normal", "fast", "calm"])
@pytest.mark.parametrize("seconds", [15, 20, 30, 45])
async def test_a_long_caption_is_picked_only_with_the_time_to_read_it(pace, seconds):
    reel = await make(of=chain(1, 1, title="word " * 30), pace=pace, seconds=seconds)

    assert [cut.seconds for cut in reel.cuts if cut.type == "SOT" and cut.seconds < 6] == []
    assert reel.notes == ()


async def test_a_caption_in_a_script_that_the_font_lacks_is_not_quoted():
    titles = ("На пристани 🎉", "港での写真")
    reel = await make(of=chain(1, 2, title=lambda _, number: titles[number - 1]), seconds=60)

    assert [cut.photo_id for cut in reel.cuts if cut.type == "SOT"] == ["photo-1-1"]


async def test_a_chain_of_one_hop_gives_its_score_once():
    (card,) = (cut for cut in (await make(of=chain(1))).cuts if cut.type == "CHAIN")

    assert card.credit.count("91") == 1


async def test_a_long_annotation_does_not_cost_the_strongest_photo_its_place():
    (hop,) = chain(1).hops
    strong, other = hop.proofs
    weak = replace(other, faces=(other.faces[0], replace(other.faces[1], confidence=88)))
    note = "A drawing of two people, set against a flower garden hung with bunting, posed together."

    reel = await make(of=Chain((replace(hop, proofs=(strong, weak)),)), seconds=5, notes={"photo-1-1": note})

    assert [cut.photo_id for cut in shown(reel)] == ["photo-1-1"]
