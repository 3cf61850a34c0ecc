"""An edit as a run of pictures and sound, and as an MP4 in H.264 and AAC. All but `encode` blocks."""

import asyncio
import io
import threading
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import BinaryIO

import av
import numpy as np
import structlog
from PIL import Image

from app.drawing import FILM, WHITE, font
from app.errors import ServiceError
from app.reels.footage.decoding import UNREADABLE, Recording, Samples, framed, frames_at, sound
from app.reels.footage.log import frame_count, uploaded_clip
from app.reels.phrasing import ADDED_FOOTAGE, MADE_WITH
from app.reels.render.canvas import Canvas, Overlay, Planes, tag
from app.reels.render.stills import drawn
from app.reels.views import Cut, Edit, Excerpt

log = structlog.get_logger()

Recordings = Mapping[str, Recording]
"""By the id of the file or the clip."""

SAMPLE_RATE = 48_000

_DISSOLVE_SECONDS = 0.25
_FADE_SECONDS = 0.015
# Root mean square levels. Footage comes from many microphones, so each shot is brought towards one.
_SPEECH_LEVEL, _BACKGROUND_LEVEL = 0.09, 0.025
_MAX_SPEECH_GAIN = 8
_PEAK = 0.9

_STILLS = {"preset": "superfast", "crf": "23", "maxrate": "2M", "bufsize": "4M"}
_FOOTAGE = {"preset": "veryfast", "crf": "20", "maxrate": "8M", "bufsize": "16M"}
_BT709 = {"color_range": "tv", "colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709"}
_AAC_FRAMES_A_SECOND = 47
_INDEX_BYTES_A_FRAME = 48
_REPORTS = 20


def clip_recordings(edit: Edit, load: Callable[[str], bytes]) -> dict[str, Recording]:
    """Of the uploaded clips that it plays. `load` takes a clip's id."""
    played = ((cut.clip_id, cut.seconds) for cut in edit.cuts if cut.clip_id)
    return {id_: Recording(uploaded_clip(id_, seconds), load(id_)) for id_, seconds in played}


def frames_of(cut: Cut, rate: float) -> int:
    return frame_count(cut.start + cut.seconds, rate) - frame_count(cut.start, rate)


def film_of(cut: Cut, recordings: Recordings) -> Excerpt | None:
    """The footage that gives a cut its own picture. Any other cut is drawn."""
    return cut.excerpt if cut.excerpt and recordings[cut.excerpt.file_id].file.size else None


def covered_frames(cut: Cut, rate: float) -> int:
    whole = frames_of(cut, rate) if cut.cover else 0
    return min(frame_count(cut.cover_seconds, rate), whole) if cut.cover_seconds else whole


def heard_in(cut: Cut, recordings: Recordings) -> Recording | None:
    if cut.excerpt and not cut.excerpt.muted and recordings[cut.excerpt.file_id].file.has_sound:
        return recordings[cut.excerpt.file_id]
    return recordings[cut.clip_id] if cut.clip_id else None


def pictures(canvas: Canvas, recordings: Recordings) -> Iterator[Planes]:
    """Every frame. Drawn cuts dissolve into each other, and footage is cut straight."""
    rate, outgoing = canvas.edit.frame_rate, None
    dissolve = frame_count(_DISSOLVE_SECONDS, rate)
    for cut in canvas.edit.cuts:
        covered = covered_frames(cut, rate)
        count, frame = frames_of(cut, rate) - covered, None
        if count and (part := film_of(cut, recordings)):
            yield from _filmed(canvas, recordings[part.file_id], part, count)
        elif count:
            view = drawn(canvas, cut)
            for index in range(count):
                frame = view(index / count)
                if outgoing and index < dissolve:
                    frame = outgoing.dissolved(frame, (index + 1) / (dissolve + 1))
                yield frame
        if covered and cut.cover:
            yield from _filmed(canvas, recordings[cut.cover.file_id], cut.cover, covered)
        outgoing = None if covered else frame


def _filmed(canvas: Canvas, recording: Recording, part: Excerpt, count: int) -> Iterator[Planes]:
    assert recording.file.size
    step = recording.file.rate / canvas.edit.frame_rate
    numbers = (part.start + int(index * step + 1e-6) for index in range(count))
    lettering = Image.new("RGBA", canvas.size)
    if canvas.edit.people:
        # Between photos that are proof, a viewer could take it for more.
        tag(lettering, ADDED_FOOTAGE, (24, canvas.size[1] - 64), font(21, bold=True), FILM, WHITE)
        canvas.mark(lettering)
    overlay = Overlay(lettering)
    for frame in framed(frames_at(recording, numbers), recording.file.size, canvas.size, part.focus):
        planes = Planes([_image_of(plane) for plane in frame.planes]).filling(canvas.size)
        overlay.paste_on(planes)
        yield planes


def _image_of(plane: av.video.plane.VideoPlane) -> Image.Image:
    return Image.frombytes("L", (plane.width, plane.height), bytes(plane), "raw", "L", plane.line_size)


def video_frame(planes: Planes) -> av.VideoFrame:
    rows = np.frombuffer(planes.tobytes(), np.uint8).reshape(-1, planes.planes[0].width)
    return av.VideoFrame.from_ndarray(rows, "yuv420p")


def sound_of(cut: Cut, recordings: Recordings, count: int) -> Samples:
    """`count` samples in stereo."""
    if not (recording := heard_in(cut, recordings)) or not count:
        return np.zeros((2, count), np.float32)
    start = cut.excerpt.start / recording.file.rate if cut.excerpt else 0
    samples = sound(recording, start, count, SAMPLE_RATE)
    if cut.excerpt:
        level, peak = float(np.sqrt(np.mean(samples**2))) + 1e-9, float(np.abs(samples).max()) + 1e-9
        gain = (
            min(_SPEECH_LEVEL / level, _MAX_SPEECH_GAIN)
            if cut.type == "SOT"
            else min(_BACKGROUND_LEVEL / level, 1)
        )
        samples *= min(gain, _PEAK / peak)
    # A cut in the middle of a wave clicks.
    fade = np.linspace(0, 1, min(round(_FADE_SECONDS * SAMPLE_RATE), count), dtype=np.float32)
    samples[:, : len(fade)] *= fade
    samples[:, -len(fade) :] *= fade[::-1]
    return samples


async def encode(canvas: Canvas, recordings: Recordings, on_progress: Callable[[float], None]) -> bytes:
    """`on_progress` gets the share done, on the event loop. Cancelling stops it. Raises ServiceError."""
    loop, stop = asyncio.get_running_loop(), threading.Event()

    def report(share: float) -> None:
        if stop.is_set():
            raise asyncio.CancelledError
        loop.call_soon_threadsafe(on_progress, share)

    try:
        await asyncio.to_thread(write_mp4, mp4 := io.BytesIO(), canvas, recordings, report)
    finally:
        stop.set()
    return mp4.getvalue()


def write_mp4(
    file: BinaryIO, canvas: Canvas, recordings: Recordings, report: Callable[[float], None]
) -> None:
    """`report` gets the share done. Blocks, and raises ServiceError."""
    try:
        _write(file, canvas, recordings, report)
    except UNREADABLE as error:
        log.warning("encoding_failed", cause=str(error))
        message = f"The video could not be encoded: {getattr(error, 'strerror', None) or error}."
        remedy = "Check that each clip plays, and that the disk has room."
        raise ServiceError("ffmpeg", "encoding_failed", message, remedy=remedy) from None


def _write(file: BinaryIO, canvas: Canvas, recordings: Recordings, report: Callable[[float], None]) -> None:
    edit, rate = canvas.edit, canvas.edit.frame_rate
    total = sum(frames_of(cut, rate) for cut in edit.cuts)
    # Room for the index at the front, so that it plays while it downloads and needs no second pass.
    index_bytes = 8192 + round(_INDEX_BYTES_A_FRAME * (total + edit.seconds * _AAC_FRAMES_A_SECOND))
    with av.open(file, "w", format="mp4", container_options={"moov_size": str(index_bytes)}) as mp4:
        mp4.metadata["comment"] = MADE_WITH
        options = (_FOOTAGE if edit.footage else _STILLS) | _BT709 | {"threads": "2"}
        video = mp4.add_stream("h264", Fraction(rate).limit_denominator(1001), options)
        video.width, video.height = canvas.size
        video.thread_type = "FRAME"
        # Some sites refuse a video with no sound track, so there is always one, silent if need be.
        audio = mp4.add_stream("aac", SAMPLE_RATE, layout="stereo")
        frames, done, heard = pictures(canvas, recordings), 0, 0
        every = min(max(total // _REPORTS, 1), 2 * round(rate))
        for cut in edit.cuts:
            for planes in islice(frames, frames_of(cut, rate)):
                frame = video_frame(planes)
                frame.pts = done
                mp4.mux(video.encode(frame))
                if done % every == 0:
                    report(done / total)
                done += 1
            if count := frame_count(done / rate, SAMPLE_RATE) - heard:
                samples = av.AudioFrame.from_ndarray(sound_of(cut, recordings, count), "fltp", "stereo")
                samples.sample_rate, samples.pts = SAMPLE_RATE, heard
                mp4.mux(audio.encode(samples))
                heard += count
        mp4.mux([*video.encode(None), *audio.encode(None)])
