"""Footage is cut by what is said in it."""

import json
import os
import shutil

import numpy as np
import pytest

from app.reels.footage.log import FootageFile, Word
from app.reels.footage.splitting import Measures, split
from app.reels.shots import shots_of
from tests.cli.test_find import sameframe
from tests.reels.samples import Roles, logged, make, spoken
from tests.simulation.footage import SAMPLE_RATE, read_aloud, write

__all__ = ["sameframe"]

FLUFF, SORRY = "The harbour reopened this mor...", "Sorry, let me do that again."
RETAKE = "The harbour reopened this morning, three weeks after the storm."
ANSWERS = (
    "We lost three boats in a single night.",
    "My father built one of them with his own hands.",
    "The insurance has not paid us a penny.",
)
STORY = (
    *ANSWERS,
    "Nobody from the council has come to see us.",
    "The sea wall was last mended forty years ago.",
    "Fishing is all that this town has ever known.",
)
RUSHES = [
    spoken("f1", FLUFF, SORRY, RETAKE),
    spoken("f2", "What did the storm do to your business?", *ANSWERS, "Okay."),
    *(logged(f"f{n}", [("GV", 9)], name=name) for n, name in enumerate(("quay", "gulls", "boats", "sea"), 3)),
]


def said(reel):
    return [cut.said for cut in reel.cuts if cut.said]


def sentences(*stretches):
    """Each stretch of speech is its start, its end and its words."""
    speech = [(round(start * 25), round(end * 25)) for start, end, _ in stretches]
    words = [
        [Word(f" {w}", *span) for w in text.split()]
        for span, (*_, text) in zip(speech, stretches, strict=True)
    ]
    file = FootageFile(id="f1", name="a", rate=25, frames=1000)
    return split(file, Measures(1000, speech=speech, said=words)).shots


def test_speech_is_divided_between_sentences_and_never_at_a_pause_within_one():
    first, second = sentences((1, 3, "We lost"), (4.5, 6, "everything."), (6.4, 8, "Then it rained."))

    assert (first.transcript, second.transcript) == ("We lost everything.", "Then it rained.")
    assert first.end == second.start
    assert all(start >= 6 * 25 for start, _ in first.pauses)


def test_a_fresh_start_is_a_new_sentence_even_with_no_full_stop():
    shots = sentences((1, 2, "The harbour has been"), (2.5, 5, "the harbour has reopened."))

    assert len(shots) == 2


@pytest.mark.parametrize(
    ("files", "dropped"),
    [
        ([[FLUFF, SORRY, RETAKE]], [FLUFF, SORRY]),
        ([[FLUFF, SORRY], [RETAKE]], [FLUFF, SORRY]),
        (
            [["It cost two million pounds.", *ANSWERS, "It cost three million pounds."]],
            ["It cost two million pounds."],
        ),
        ([[RETAKE, "The harbour reo..."]], []),
        ([["I think that we lost.", "I think that the council should pay for it."]], []),
        ([["Three boats sank on Monday.", "Five boats sank on Tuesday."]], []),
        ([[RETAKE, *STORY, RETAKE]], []),
        ([[RETAKE, *STORY], [RETAKE]], []),
        ([STORY, STORY], list(STORY)),
    ],
)
def test_the_later_of_two_takes_wins_and_other_sentences_stay(files, dropped):
    shots = shots_of(None, {}, [spoken(f"f{number}", *lines) for number, lines in enumerate(files)])

    assert [shot.transcript for shot in shots if shot.retaken] == dropped


def test_a_sentence_that_is_said_again_an_hour_later_is_no_retake():
    files = [spoken("f1", RETAKE), spoken("f2", RETAKE).model_copy(update={"first_frame": 3600 * 25})]

    assert not any(shot.retaken for shot in shots_of(None, {}, files))


def test_timecodes_say_which_take_is_later_where_names_do_not():
    files = [
        spoken(id_, RETAKE).model_copy(update={"first_frame": at}) for id_, at in (("f1", 900), ("f2", 50))
    ]

    assert [shot.origin for shot in shots_of(None, {}, files) if shot.retaken] == ["f2"]


async def test_with_no_model_the_cut_has_the_retake_and_the_answers_in_order_and_no_question():
    reel = await make(of=None, seconds=25, footage=RUSHES)

    assert said(reel) == [RETAKE, *ANSWERS]
    assert "their take was done again: 2" in reel.notes[-1]
    assert all(check.passed for check in reel.report.checks)


async def test_a_model_is_offered_no_take_that_was_done_again():
    await make(
        model := Roles({"beats": [{"title": "A", "description": "", "duration": 5, "shotTypes": []}]}),
        of=None,
        seconds=20,
        footage=RUSHES,
    )

    offered = {shot["transcript"] for shot in model.asked("pick_shots")[0]["shots"]}
    assert (RETAKE in offered, FLUFF in offered) == (True, False)


@pytest.mark.parametrize(("brief", "answer"), [("the insurance", ANSWERS[2]), ("her father", ANSWERS[1])])
async def test_the_brief_finds_a_sentence_by_its_words(brief, answer):
    assert said(await make(of=None, seconds=6, footage=RUSHES, brief=brief)) == [answer]


async def test_long_speech_is_seen_first_and_then_covered_by_a_spare_view():
    reel = await make(of=None, seconds=25, footage=RUSHES)

    first, *others = (cut for cut in reel.cuts if cut.said in ANSWERS)
    covers = [cut.cover for cut in others if cut.cover]
    assert (first.cover, bool(covers)) == (None, True)
    assert not {cover.shot_id for cover in covers} & {cut.shot_id for cut in reel.cuts}


def test_a_model_that_cannot_be_had_stops_the_command_and_says_what_to_do(sameframe, tmp_path):
    for name in ("rushes", "empty"):
        (tmp_path / name).mkdir()
    write(tmp_path / "rushes" / "a.mp4", [6], speech=[(1, 4)])

    code, _, err = sameframe("reel", "--footage", "rushes", "--whisper", "empty", "--out", "cut.json")

    assert (code, "could not be fetched or loaded" in err, "--no-transcribe" in err) == (3, True, True)
    assert not (tmp_path / "cut.json").exists()


@pytest.mark.huggingface
def test_the_default_model_hears_a_fluff_and_its_retake_and_the_retake_is_cut(sameframe, tmp_path):
    """On real weights: 967 MB, once, into the Hugging Face cache."""
    in_ci = os.environ.get("CI") == "true"
    if not shutil.which("espeak-ng"):
        (pytest.fail if in_ci else pytest.skip)("needs espeak-ng")
    lines = (
        "The new bridge will open to",
        "The new bridge will open to traffic on Monday.",
        "It is very long.",
    )
    pause = np.zeros(round(1.5 * SAMPLE_RATE))
    track = np.concatenate([part for line in lines for part in (pause, read_aloud(line))] + [pause])
    (tmp_path / "rushes").mkdir()
    write(tmp_path / "rushes" / "a.mp4", [len(track) / SAMPLE_RATE], tracks=[track[None]])
    write(tmp_path / "rushes" / "b.mp4", [6], seed=1)

    code, _, err = sameframe("reel", "--footage", "rushes", "--seconds", "6", "--out", "cut.json")

    if code == 3 and not in_ci:
        pytest.skip(err)
    assert code == 0, err
    reel = json.loads((tmp_path / "cut.json").read_bytes())["reel"]
    fluff, retake, last = (shot for shot in reel["footage"][0]["shots"] if shot["type"] == "SOT")
    assert ("bridge" in fluff["transcript"], retake["transcript"], last["transcript"]) == (True, *lines[1:])
    assert [cut["said"] for cut in reel["cuts"] if cut["said"]] == [lines[1]]
    assert last["words"][0][1] / 25 == pytest.approx(
        (len(track) - len(read_aloud(lines[2]))) / SAMPLE_RATE - 1.5, abs=0.3
    )
