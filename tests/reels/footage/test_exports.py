"""`sameframe reel --footage`, with its timelines read back by the library and its MP4 read frame by frame."""

import json
from fractions import Fraction
from pathlib import Path
from urllib.parse import unquote, urlsplit

import av
import numpy as np
import opentimelineio as otio
import pytest
from opentimelineio.opentime import from_timecode

from app.evidence.graph import DISCLAIMER
from tests.cli.test_find import sameframe
from tests.simulation.footage import number_in, write

__all__ = ["sameframe"]

NTSC = Fraction(30000, 1001)
NAMES = ("A001C003_230412_R1AB.MOV", "A001C003 (café) #2 100%.mov", "Day 2/港.mov", "BL.mov")
ALL = ("--out", "cut.otio", "--also", "cut.edl", "--also", "cut.json")


@pytest.fixture
def rushes(tmp_path):
    (tmp_path / "rushes" / "Day 2").mkdir(parents=True)
    return tmp_path / "rushes"


def cut(sameframe, tmp_path, *arguments):
    code, out, err = sameframe("reel", "--footage", "rushes/../rushes", "--no-transcribe", *ALL, *arguments)
    assert code == 0, err
    return json.loads((tmp_path / "cut.json").read_bytes())["reel"], out + err


def read_back(tmp_path, rate):
    edl = otio.adapters.read_from_string(
        (tmp_path / "cut.edl").read_text("utf-8"), "cmx_3600", rate=float(rate)
    )
    return otio.adapters.read_from_file(str(tmp_path / "cut.otio")), edl


def path_of(clip):
    return Path(unquote(urlsplit(clip.media_reference.target_url).path))


@pytest.mark.parametrize(
    ("rate", "start", "dropped"),
    [(25, "10:00:00:00", 0), (NTSC, "00:59:58;00", 0), (NTSC, "00:59:58:00", 0), (30, None, 0.3)],
    ids=["25", "drop-frame", "non-drop", "variable"],
)
def test_both_timelines_read_back_as_the_cut_and_link_to_the_files(
    sameframe, tmp_path, rushes, rate, start, dropped
):
    for seed, name in enumerate(NAMES):
        speech = [(0.5, 2)] if seed == 0 else None
        write(rushes / name, [2.5], rate=rate, timecode=start, dropped=dropped, seed=seed, speech=speech)

    reel, said = cut(sameframe, tmp_path, "--seconds", "9")

    first = from_timecode(start or "00:00:00:00", float(rate)).value
    names = {file["id"]: file["name"] for file in reel["footage"]}
    played = [
        (rushes / names[c["excerpt"]["fileId"]], first + c["excerpt"]["start"], round(c["seconds"] * rate))
        for c in reel["cuts"]
    ]
    timeline, edl = read_back(tmp_path, rate)
    for each, path in ((timeline, path_of), (edl, lambda clip: Path(clip.media_reference.target_url))):
        clips = each.video_tracks()[0].find_clips()
        assert [(path(c), c.source_range.start_time.value, c.duration().value) for c in clips] == played
        assert [clip.name for clip in each.audio_tracks()[0].find_clips()] == [NAMES[0]]
    assert all(clip.available_range().start_time.value == first for clip in timeline.find_clips())
    assert len({clip.metadata["cmx_3600"]["reel"] for clip in edl.find_clips()}) == len(NAMES)
    text = (tmp_path / "cut.edl").read_text("utf-8")
    assert ("FCM: DROP FRAME" in text) == (";" in (start or ""))
    assert all(f"{c['excerpt']['sourceIn']} {c['excerpt']['sourceOut']}" in text for c in reel["cuts"])
    assert "judged by speech and motion" in said


def test_with_mixed_rates_the_mp4_shows_the_frames_and_sound_that_the_timeline_names(
    sameframe, tmp_path, rushes
):
    write(rushes / "a.mov", [2, 4], rate=NTSC, timecode="01:00:59;00", speech=[(3, 5)])
    write(rushes / "b.mov", [1.5], rate=25, timecode="09:01:00:00", seed=1)
    write(rushes / "c.mp4", [1.5], rate=60, dropped=0.3, seed=2)

    reel, said = cut(sameframe, tmp_path, "--seconds", "7", "--also", "cut.mp4")

    timeline, edl = read_back(tmp_path, NTSC)
    with av.open(str(tmp_path / "cut.mp4")) as mp4:
        seen = [number_in(frame) for frame in mp4.decode(video=0)]
        assert mp4.streams.video[0].average_rate == NTSC
    for clip in timeline.video_tracks()[0]:
        source, at = clip.source_range.start_time - clip.available_range().start_time, clip.range_in_parent()
        meant = [int(source.value + n * source.rate / NTSC + 1e-6) for n in range(round(at.duration.value))]
        shown = seen[round(at.start_time.value) :][: len(meant)]
        # Where the phone dropped a frame, the one before is held.
        assert all(0 <= m - s <= 6 * (clip.name == "c.mp4") for m, s in zip(meant, shown, strict=True))
    with av.open(str(tmp_path / "cut.mp4")) as mp4:
        loud = [frame.time for frame in mp4.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.04]
    (bite,) = (each for each in reel["cuts"] if each["type"] == "SOT")
    offset = bite["start"] - bite["excerpt"]["start"] / NTSC
    assert (loud[0], loud[-1]) == pytest.approx((offset + 3, offset + 5), abs=0.06)
    assert edl.video_tracks()[0].duration().value == timeline.duration().value == len(seen)
    assert "only an .otio file is exact for them: b.mov, c.mp4" in said


def test_with_a_search_the_photos_are_stills_beside_the_footage(sameframe, tmp_path, rushes):
    write(rushes / "a.mov", [3])
    search = json.loads(sameframe("find", "Marigold Thistlewhip", "Zoë Pamplemousse", "--json")[1])

    _, said = cut(sameframe, tmp_path, search["id"], "--seconds", "8", "--upright")

    paths = [path_of(clip) for clip in read_back(tmp_path, 25)[0].find_clips()]
    assert {path.suffix for path in paths if path.is_file()} == {".png", ".mov"}
    assert all(path.is_file() for path in paths)
    with av.open(str(paths[0])) as still:
        assert still.streams.video[0].height == 1280
    assert said.count("Its stills, photos and clips are in") == 1
    assert DISCLAIMER in (paths[0].parent / "credits.txt").read_text("utf-8")


def test_footage_is_never_overwritten_and_an_earlier_cut_is_not_footage(sameframe, rushes):
    original = write(rushes / "a.mp4", [3, 3]).read_bytes()
    arguments = ("reel", "--footage", "rushes", "--seconds", "5", "--out")

    refused, *runs = (sameframe(*arguments, f"rushes/{name}") for name in ("a.mp4", "cut.mp4", "cut.mp4"))

    assert (refused[0], "would be overwritten" in refused[2], (rushes / "a.mp4").read_bytes()) == (
        2,
        True,
        original,
    )
    assert [code for code, _, _ in runs] == [0, 0]
    assert "Skipped cut.mp4: it is an earlier cut." in runs[1][2]
