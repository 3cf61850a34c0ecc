"""Footage as cameras and phones record it, through to the MP4."""

import json

import av
import numpy as np
import pytest

from app.reels.footage.decoding import to_image
from app.reels.views import FRAME_SIZES
from tests.cli.test_find import sameframe
from tests.simulation.footage import sound_track, write, write_frames

__all__ = ["sameframe"]

VOICE = sound_track(6, [(1.5, 4)])
SILENCE = np.zeros_like(VOICE)
ROAR = np.random.default_rng(0).normal(0, 0.25, len(VOICE))


@pytest.fixture
def film(sameframe, monkeypatch):
    monkeypatch.setitem(FRAME_SIZES, "wide", (320, 180))

    def run(*arguments):
        outputs = ("--out", "cut.mp4", "--also", "cut.json")
        code, _, err = sameframe(
            "reel", "--footage", ".", "--no-transcribe", "--seconds", "5", *outputs, *arguments
        )
        assert code == 0, err
        return av.open("cut.mp4")

    return run


@pytest.mark.parametrize(
    "tracks",
    [
        [[SILENCE], [VOICE]],
        [[VOICE, -VOICE]],
        [[VOICE], [-VOICE]],
        [[ROAR, VOICE / 8]],
        [[SILENCE] * 3 + [VOICE] + [SILENCE] * 4],
    ],
    ids=["second-track", "opposite-channels", "opposite-tracks", "beside-a-roar", "fourth-of-eight"],
)
def test_speech_on_any_track_or_channel_is_found_and_is_heard_in_both_ears(film, tmp_path, tracks):
    write(tmp_path / "a.mov", [6], tracks=[np.stack(channels) for channels in tracks])

    with film() as mp4:
        heard = np.hstack([frame.to_ndarray() for frame in mp4.decode(audio=0)])

    cuts = json.loads((tmp_path / "cut.json").read_bytes())["reel"]["cuts"]
    (bite,) = (cut for cut in cuts if cut["type"] == "SOT")
    shift = bite["start"] - bite["excerpt"]["start"] / 25
    during, after = (
        heard[:, round((shift + a) * 48_000) : round((shift + b) * 48_000)]
        for a, b in ((1.6, 3.9), (4.1, 4.2))
    )
    assert during.mean(axis=0).std() > 0.05 > 5 * after.std()


@pytest.mark.parametrize(
    ("transfer", "signals"),
    [
        # ITU-R BT.2408's levels for white and 18% grey, and BT.2111's for BT.709's red.
        ("arib-std-b67", [(0.75,) * 3, (0.38,) * 3, (0.708, 0.267, 0.13)]),
        ("smpte2084", [(0.58,) * 3, (0.38,) * 3, (0.533, 0.327, 0.22)]),
    ],
)
def test_hdr_comes_out_with_a_bright_white_and_full_colours(film, tmp_path, transfer, signals):
    pixels = np.array([signals] * 2).repeat(72, 0).repeat(86, 1)[:, :256] * 65535
    frame = av.VideoFrame.from_ndarray(pixels.astype(np.uint16), "rgb48le")
    tags = {"color_trc": transfer, "color_primaries": "bt2020", "colorspace": "bt2020nc"}
    write_frames(
        tmp_path / "a.mov", [frame.reformat(format="yuv420p10le", dst_colorspace="BT2020")] * 130, tags
    )

    with film() as mp4:
        white, grey, red = np.array(to_image(next(mp4.decode(video=0))))[90, [50, 160, 270]].tolist()

    assert (min(white) > 220, grey) == (True, pytest.approx([108] * 3, abs=12))
    assert red[0] > 210 > 60 > max(red[1:])


def test_an_upright_film_is_filled_around_whoever_moves(film, tmp_path):
    def frames():
        room = np.random.default_rng(0).integers(60, 160, (18, 32, 1), np.uint8).repeat(8, 0).repeat(8, 1)
        for number in range(130):
            pixels, left = room.repeat(3, 2), 25 + number % 10
            pixels[40:, left : left + 30] = (230, 30, 30)
            yield av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p")

    write_frames(tmp_path / "a.mov", list(frames()))

    with film("--upright") as mp4:
        picture = np.array(to_image(next(mp4.decode(video=0))))

    assert (picture.shape, picture.max(axis=2).min() > 40) == ((1280, 720, 3), True)
    assert picture[900, 360].tolist() == pytest.approx([230, 30, 30], abs=25)


def test_a_phones_upright_picture_has_no_black_bars_in_a_wide_film(film, tmp_path):
    write(tmp_path / "a.mp4", [6], rotation=90)

    with film() as mp4:
        picture = np.array(to_image(next(mp4.decode(video=0))))

    assert picture[:, -75:].max(axis=2).min() > 25
