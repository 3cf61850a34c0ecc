"""The editor changes a cut in a text file. A script stands in for Whisper."""

import json

import av
import numpy as np
import opentimelineio as otio
import pytest

from app.reels.views import FRAME_SIZES
from tests.cli.test_find import sameframe
from tests.simulation.footage import number_in, write

__all__ = ["sameframe"]

SENTENCES = (
    "We lost three boats in one night.",
    "My father built one of them with his own hands, and I never thought that I would see it on the <rocks>.",
    "The insurance has not paid.",
)
SPEECH = [(0.5, 2.5), (3, 9), (9.5, 11.5)]
OTHERS = ("--also", "cut.otio", "--also", "cut.edl", "--also", "cut.srt", "--also", "cut.json")


@pytest.fixture
def reel(sameframe, tmp_path, monkeypatch):
    def words(whisper, samples):
        for text, (start, end) in zip(SENTENCES, SPEECH, strict=True):
            marks = np.linspace(start, end, len(text.split()) + 1) - 0.2
            yield from zip((f" {word}" for word in text.split()), marks, marks[1:], strict=False)

    monkeypatch.setattr("app.reels.footage.whisper.Whisper.words", words)
    monkeypatch.setitem(FRAME_SIZES, "wide", (320, 180))
    (rushes := tmp_path / "rushes").mkdir()
    write(rushes / "Mrs  Bo.mov", [12], speech=SPEECH, timecode="23:59:55:00")
    write(rushes / "quay é.mov", [4, 4, 4], seed=1)

    def run(*arguments):
        code, out, err = sameframe("reel", "--footage", "rushes", *arguments)
        return code, out + err

    assert run("--transcript", "all.txt")[0] == 0
    monkeypatch.setattr("app.reels.footage.splitting.measure", None)
    return run


def lines(path):
    return [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def made(tmp_path):
    return json.loads((tmp_path / "cut.json").read_bytes())


def test_an_unchanged_cut_gives_the_same_timeline_and_the_same_command_can_be_run_again(reel, tmp_path):
    command = ("--seconds", "16", "--out", "cut.txt", *OTHERS)
    reel(*command)
    before = [(tmp_path / name).read_bytes() for name in ("cut.txt", "cut.edl", "cut.srt")]

    code, said = reel(*command, "--cut", "cut.txt")

    assert (code, "this was not used: seconds" in said) == (0, True)
    assert [(tmp_path / name).read_bytes() for name in ("cut.txt", "cut.edl", "cut.srt")] == before
    assert any(line.startswith("OVER") for line in lines(tmp_path / "cut.txt"))


def test_moved_and_added_lines_give_the_film_the_timelines_and_the_subtitles(reel, tmp_path):
    boats, father, insurance, view, *_ = lines(tmp_path / "all.txt")
    over = "over quay e\u0301.mov 00:00:05:00 00:00:07:00"
    text = "\r\n".join([insurance.replace("paid", "paid up"), "", father, over, view])
    (tmp_path / "mine.txt").write_text(text, "utf-16")

    code, said = reel("--cut", "mine.txt", "--out", "cut.mp4", *OTHERS)

    assert code == 0, said
    cuts = made(tmp_path)["reel"]["cuts"]
    assert (made(tmp_path)["llmCalls"], [cut["type"] for cut in cuts[:2]]) == (0, ["SOT", "SOT"])
    speech, covers = otio.adapters.read_from_file("cut.otio").video_tracks()
    (cover,) = covers.find_clips()
    assert cover.range_in_parent().end_time_exclusive() == speech[1].range_in_parent().end_time_exclusive()
    edl = otio.adapters.read_from_file("cut.edl", rate=25)
    with av.open("cut.mp4") as mp4:
        seen = [number_in(frame) for frame in mp4.decode(video=0)]
    covered = round(cover.range_in_parent().start_time.value)
    assert (seen[0], seen[covered : covered + 50]) == (cuts[0]["excerpt"]["start"], list(range(125, 175)))
    # The second line runs across midnight.
    assert edl.duration().value == speech.duration().value == len(seen)
    first, second, third = [
        cue.split("\n") for cue in (tmp_path / "cut.srt").read_text("utf-8").strip().split("\n\n")
    ]
    assert first[2:] == ["The insurance has not paid up."]
    assert " ".join(second[2:] + third[2:]) == SENTENCES[1].replace("<rocks>", "‹rocks›")
    begins = cuts[1]["start"] + SPEECH[1][0] - cuts[1]["excerpt"]["start"] / 25
    assert float(second[1][6:12].replace(",", ".")) == pytest.approx(begins, abs=0.15)
    assert boats not in text


@pytest.mark.parametrize(
    ("end", "written", "frames"), [("00:00:01:00", "24:00:01:00", 75), ("00:00:00:00", "24:00:00:00", 50)]
)
def test_an_edl_gives_the_length_of_a_shot_that_ends_at_or_after_midnight(
    reel, tmp_path, end, written, frames
):
    (tmp_path / "mine.txt").write_text(f"GV Mrs Bo.mov 23:59:58:00 {end}")

    reel("--cut", "mine.txt", "--out", "cut.edl")

    assert f"23:59:58:00 {written} " in (tmp_path / "cut.edl").read_text("utf-8")
    (clip,) = otio.adapters.read_from_file("cut.edl", rate=25).video_tracks()[0].find_clips()
    assert (clip.source_range.start_time.to_timecode(), clip.duration().value) == ("23:59:58:00", frames)


def test_a_line_that_is_trimmed_within_a_sentence_is_played_with_the_words_left_and_reported(reel, tmp_path):
    (tmp_path / "mine.txt").write_text(f"SOT Mrs Bo.mov 23:59:55:05 23:59:56:10 {SENTENCES[0]}")

    code, said = reel("--cut", "mine.txt", "--out", "cut.json")

    assert (code, "Failed: Speech is cut only between sentences" in said) == (0, True)
    assert made(tmp_path)["reel"]["cuts"][0]["said"] == "We lost three"


def test_a_cover_whose_speech_was_deleted_plays_as_a_view_and_a_long_one_is_trimmed(reel, tmp_path):
    over = "OVER quay é.mov 00:00:00:00 00:00:09:00"
    (tmp_path / "mine.txt").write_text("\n".join([over, lines(tmp_path / "all.txt")[0], over]), "utf-8")

    reel("--cut", "mine.txt", "--out", "cut.json")

    view, speech = made(tmp_path)["reel"]["cuts"]
    assert (view["type"], view["seconds"], speech["coverSeconds"]) == ("GV", 9, speech["seconds"])


def test_a_line_that_cannot_be_used_is_named_and_an_edited_file_is_never_replaced(reel, tmp_path):
    view = "GV quay é.mov 00:00:01:00 00:00:03:00"
    for line, cause in [
        ("and then the boats", "it should be like"),
        ("GV nonesuch.mov 00:00:01:00 00:00:03:00", "no usable file called “nonesuch.mov”"),
        ("GV quay é.mov 00:00:11:00 00:00:13:00", "from 00:00:00:00 to 00:00:12:00"),
        ("GV quay é.mov 00:00:01:40 00:00:03:00", "00:00:01:40"),
    ]:
        (tmp_path / "mine.txt").write_text(f"{view}\n{line}", "utf-8")

        code, said = reel("--cut", "mine.txt", "--out", "cut.json")

        assert (code, "Line 2 of mine.txt" in said, cause in said) == (2, True, True), said
    (tmp_path / "all.txt").write_text(
        edited := (tmp_path / "all.txt").read_text("utf-8").replace("We", "I"), "utf-8"
    )
    assert reel("--transcript", "all.txt")[0] == reel("--out", "mine.txt")[0] == 2
    assert (tmp_path / "all.txt").read_text("utf-8") == edited


def test_a_chains_cut_can_be_changed_but_must_still_prove_every_hop(reel, sameframe, tmp_path):
    search = json.loads(sameframe("find", "Marigold Thistlewhip", "Zoë Pamplemousse", "--json")[1])["id"]
    reel(search, "--out", "first.txt")
    photo = next(line for line in lines(tmp_path / "first.txt") if "-whole" in line)
    speech = lines(tmp_path / "all.txt")[0]
    (tmp_path / "good.txt").write_text(f"{speech}\n{photo}", "utf-8")
    (tmp_path / "bad.txt").write_text(speech, "utf-8")

    (good, _), (bad, said) = (
        reel(search, "--cut", name, "--out", "cut.json") for name in ("good.txt", "bad.txt")
    )

    assert (good, bad, "both faces" in said) == (0, 2, True)
    assert [cut["type"] for cut in made(tmp_path)["reel"]["cuts"]] == [
        "TITLE",
        "SOT",
        "GV",
        "CHAIN",
        "CREDITS",
    ]
