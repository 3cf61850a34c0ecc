"""What a model is sent of a shot: four small frames on one sheet, and its speech. It all blocks."""

import io
import math

import av
from PIL import Image

from app.common.llm_media import LONGEST_SIDE, small_jpeg
from app.reels.footage.decoding import Recording, framed, frames_at, sound, to_image
from app.reels.footage.log import FootageShot
from app.reels.views import ReadingCall

_SAMPLE_RATE = 16_000
_MOMENTS = (0.1, 0.37, 0.63, 0.9)


def sheet(recording: Recording, shot: FootageShot) -> bytes:
    """A JPEG."""
    shape = recording.file.size
    assert shape
    width, height = (2 * math.ceil(side * LONGEST_SIDE / 4 / max(shape)) for side in shape)
    numbers = [shot.start + int((shot.end - shot.start) * moment) for moment in _MOMENTS]
    whole = Image.new("RGB", (2 * width, 2 * height))
    for index, frame in enumerate(framed(frames_at(recording, numbers), shape, (width, height))):
        whole.paste(to_image(frame), (index % 2 * width, index // 2 * height))
    return small_jpeg(whole)


def speech(recording: Recording, shot: FootageShot) -> bytes:
    """An MP3, which every model that hears will take."""
    start, seconds = shot.start / recording.file.rate, recording.file.seconds_of(shot)
    samples = sound(recording, start, round(seconds * _SAMPLE_RATE), _SAMPLE_RATE, "mono")
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    frame.sample_rate = _SAMPLE_RATE
    with av.open(file := io.BytesIO(), "w", format="mp3") as mp3:
        stream = mp3.add_stream("mp3", rate=_SAMPLE_RATE, layout="mono", bit_rate=ReadingCall.BIT_RATE)
        mp3.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
