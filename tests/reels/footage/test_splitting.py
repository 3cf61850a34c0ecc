"""From files to shots, with the real decoder, cut detector and voice detector."""

import os
import shutil
from fractions import Fraction

import av
import pytest

from app.errors import BadInput
from app.reels.footage.decoding import framed, frames_at
from app.reels.footage.folder import find
from app.reels.footage.log import FootageFile, FootageShot, ShotReading
from app.reels.footage.splitting import Footage, Measures, split
from tests.annotations.samples import clip
from tests.reels.footage.test_cutting import SEEN
from tests.simulation.footage import number_in, sound_track, write

NTSC = Fraction(30000, 1001)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rushes").mkdir()
    return tmp_path / "rushes"


def log(folder):
    """Its footage, and the fault of each file that was skipped."""
    skipped, footage = {}, Footage(folder.parent / "logs")
    footage.split(find(folder, skipped.__setitem__), skipped.__setitem__, lambda _: None)
    return footage, skipped


@pytest.mark.parametrize(
    ("options", "rate", "timecodes"),
    [
        ({"timecode": "10:00:00:00"}, 25, ["10:00:00:00", "10:00:02:00", "10:00:05:00"]),
        ({"rate": NTSC, "timecode": "00:00:58;00"}, 29.97, ["00:00:58;00", "00:01:00;02", "00:01:03;02"]),
        ({"rate": NTSC, "timecode": "00:00:58:00"}, 29.97, ["00:00:58:00", "00:01:00:00", "00:01:03:00"]),
        ({"rate": 30, "dropped": 0.3}, 30, ["00:00:00:00", "00:00:02:00", "00:00:05:00"]),
    ],
    ids=["25", "drop-frame", "non-drop", "variable"],
)
def test_shots_start_on_the_frame_of_each_cut_in_the_files_own_timecode(folder, options, rate, timecodes):
    write(folder / "a.mov", [2, 3, 2], **options)

    (file,) = log(folder)[0].files

    assert (round(file.rate, 2), file.variable_rate) == (rate, "dropped" in options)
    assert [shot.source_in for shot in file.shots] == timecodes


def test_speech_becomes_a_sot_that_starts_and_may_end_only_in_silence(folder):
    speech = [(3, 5), (5.6, 7.5)]
    write(folder / "a.mp4", [2, 7, 2], speech=speech)

    (file,) = log(folder)[0].files

    (bite,) = (shot for shot in file.shots if shot.type == "SOT")
    ends = [bite.start, bite.end, *(frame for pause in bite.pauses for frame in pause)]
    assert bite.start < 3 * 25 < 7.5 * 25 < bite.end
    assert not any(start < frame / 25 < end for frame in ends for start, end in speech)
    assert any(5 <= first / 25 <= 5.6 for first, _ in bite.pauses)


def shots_from(speech, cuts=(), seconds=60):
    file = FootageFile(id="f1", name="a", rate=25, frames=25 * seconds, size=(1280, 720))
    spans = [(round(start * 25), round(end * 25)) for start, end in speech]
    return split(file, Measures(25 * seconds, [25 * cut for cut in cuts], [], spans)).shots


def test_a_long_answer_is_divided_at_its_longest_pause():
    shots = shots_from([(1, 6), (6.3, 11), (11.9, 16), (16.3, 22)], seconds=23)

    assert [(shot.type, shot.start // 25, shot.end // 25) for shot in shots] == [
        ("SOT", 0, 11),
        ("SOT", 11, 22),
    ]


def test_a_picture_cut_ends_a_sot_in_a_pause_but_not_in_a_word():
    shots = shots_from([(1, 4.9), (5.2, 9)], cuts=[3, 5], seconds=10)

    assert [(shot.start, shot.end) for shot in shots] == [(19, 125), (125, 237)]


def test_speech_that_never_pauses_gives_silent_pictures():
    assert {(shot.type != "SOT", shot.muted) for shot in shots_from([(0, 60)])} == {(True, True)}


def test_a_phones_upright_video_is_turned(folder):
    write(folder / "a.mp4", [2], rotation=90)
    (recording,) = log(folder)[0].recordings.values()

    (frame,) = framed(frames_at(recording, [37]), recording.file.size, (144, 256))

    turned_back = av.VideoFrame.from_image(frame.to_image().rotate(-90, expand=True))
    assert (recording.file.size, number_in(turned_back)) == ((144, 256), 37)


def test_each_file_that_cannot_be_used_is_named_with_its_fault(folder):
    whole = write(folder / "good.mp4", [6]).read_bytes()
    (folder / "cut short.mp4").write_bytes(whole[: len(whole) // 2])
    (folder / "holed.mp4").write_bytes(
        whole[:20_000] + bytes(len(whole) // 2) + whole[20_000 + len(whole) // 2 :]
    )
    (folder / "empty.mov").touch()
    (folder / "playlist.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    (folder / "silence.wav").write_bytes(clip(3))
    (folder / "._good.mp4").write_bytes(b"resource fork")
    shutil.copy(folder / "good.mp4", folder / "good2.mp4")
    os.mkfifo(folder / "pipe.mp4")

    footage, skipped = log(folder)

    assert [file.name for file in footage.files] == ["good.mp4"]
    faults = dict.fromkeys(("cut short.mp4", "holed.mp4", "empty.mov", "playlist.mp4"), "is damaged")
    faults |= {
        "silence.wav": "has no speech",
        "good2.mp4": "is a copy of good.mp4",
        "pipe.mp4": "is a broken",
    }
    assert {name: fault[: len(faults[name])] for name, fault in skipped.items()} == faults


def test_a_file_is_split_once_even_if_it_is_renamed(folder, monkeypatch):
    write(folder / "a.mp4", [2, 2])
    (first,) = log(folder)[0].files
    (folder / "a.mp4").rename(folder / "b.mp4")
    monkeypatch.setattr("app.reels.footage.splitting.measure", None)

    assert log(folder)[0].files == [first.model_copy(update={"name": "b.mp4"})]


def test_a_log_from_before_every_track_was_heard_is_made_again_and_keeps_its_paid_readings(folder):
    write(folder / "a.mov", [3, 5], tracks=[sound_track(8, [])[None], sound_track(8, [(4, 7)])[None]])
    footage, _ = log(folder)
    ((key, recording),) = footage.recordings.items()
    read = [
        FootageShot(type="GV", start=a, end=b, reading=ShotReading(**SEEN)) for a, b in ((0, 75), (75, 200))
    ]
    footage.keep(key, recording.file.model_copy(update={"voices": None, "shots": tuple(read)}))

    (file,) = log(folder)[0].files

    assert [(shot.type, shot.reading) for shot in file.shots] == [
        ("GV", read[0].reading),
        ("SOT", read[1].reading),
    ]


def test_footage_past_a_limit_is_refused_from_its_headers(folder):
    for seed in range(3):
        write(folder / f"{seed}.mp4", [2700], rate=Fraction(1, 100), seed=seed)
    with pytest.raises(BadInput, match="more than 2 hours"):
        find(folder, print)

    for number in range(200):
        (folder / f"take {number}.mov").touch()
    with pytest.raises(BadInput, match="more than 200"):
        find(folder, print)
