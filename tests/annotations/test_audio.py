"""Recordings as phones, browsers and editors write them."""

import io

import av
import numpy as np
import pytest

from app.annotations.files import read_medium
from app.errors import BadInput
from tests.annotations.samples import clip


class Pipe:
    """A file in which the writer cannot go back to fill in the header."""

    def __init__(self):
        self.file = io.BytesIO()
        self.write = self.file.write


def recording(container, codec, *, rate=48_000, film=False, **options):
    """Three seconds of a tone. Without options it is streamed, so its header holds no length."""
    pipe = Pipe()
    with av.open(pipe.file if options else pipe, "w", format=container, options=options) as file:
        pictures = file.add_stream("mpeg4", rate=1, width=16, height=16) if film else None
        sound = codec and file.add_stream(codec, rate=rate, layout="mono", bit_rate=min(rate, 32_000))
        if pictures:
            file.mux([*pictures.encode(av.VideoFrame(16, 16, "yuv420p")), *pictures.encode(None)])
        if sound:
            tone = (np.sin(np.arange(3 * rate) / 9) * 9000).astype("int16").reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(tone, format="s16", layout="mono")
            frame.sample_rate, frame.pts = rate, 0
            file.mux([*sound.encode(frame), *sound.encode(None)])
    return pipe.file.getvalue()


@pytest.mark.parametrize(
    ("container", "codec", "options", "mime_type"),
    [
        ("webm", "libopus", {}, "audio/webm"),
        ("ogg", "libopus", {}, "audio/ogg"),
        ("wav", "pcm_s16le", {}, "audio/wav"),
        ("wav", "pcm_f32le", {"rf64": "always"}, "audio/wav"),
        ("flac", "flac", {}, "audio/flac"),
        ("adts", "aac", {}, "audio/aac"),
        ("mp3", "mp3", {}, "audio/mpeg"),
        ("3gp", "aac", {"brand": "3gp4"}, "audio/m4a"),
        ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}, "audio/m4a"),
    ],
)
def test_a_recording_that_a_model_takes_is_kept_and_has_its_real_length(container, codec, options, mime_type):
    data = recording(container, codec, **options)

    medium = read_medium(data, "memo")

    assert (medium.kind, medium.mime_type, medium.data) == ("audio", mime_type, data)
    assert medium.seconds == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("ipod", "alac", {"brand": "M4A "}),
        ("asf", "wmav2", {}),
        ("caf", "pcm_s16le", {}),
        ("mp4", "aac", {"film": True, "brand": "isom"}),
    ],
)
def test_any_other_recording_and_a_videos_sound_become_mp3(container, codec, options):
    medium = read_medium(recording(container, codec, **options), "memo")

    assert (medium.mime_type, medium.seconds) == ("audio/mpeg", pytest.approx(3, abs=0.1))
    with av.open(io.BytesIO(medium.data)) as mp3:
        assert [stream.type for stream in mp3.streams] == ["audio"]
        heard = np.hstack([frame.to_ndarray() for frame in mp3.decode(audio=0)])
    assert heard.size / 24_000 == pytest.approx(3, abs=0.1)
    assert heard.std() > 0.1


def test_a_recording_that_was_cut_short_has_the_length_that_is_left():
    whole = clip(10)

    assert read_medium(whole[:4044], "memo").seconds == 4


def test_a_silent_video_is_refused():
    with pytest.raises(BadInput, match="has no sound"):
        read_medium(recording("mp4", None, film=True, brand="isom"), "film.mp4")


def test_a_playlist_does_not_open_the_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(clip())

    with pytest.raises(BadInput, match="neither a picture nor a recording"):
        read_medium(b"ffconcat version 1.0\nfile private.wav\n", "list.wav")
