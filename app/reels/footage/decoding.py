"""Pictures and sound from a file, by time. Everything here blocks.

Frames are found by their timestamps and never by counting, so a variable rate does not drift.
"""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from numpy.typing import NDArray
from PIL import Image

from app.common.scratch import scratch_folder
from app.reels.footage.log import FootageFile

Samples = NDArray[np.float32]
"""One row for each channel."""

UNREADABLE = (av.FFmpegError, OSError, ValueError)
"""What a damaged or missing file raises."""

# FFmpeg also reads playlists, and would open the files and addresses that they name.
_FORMATS = "aac,aiff,asf,avi,caf,dv,flac,flv,matroska,mov,mp3,mpeg,mpegts,mxf,ogg,w64,wav"
# A seek in some formats lands after the frame that was asked for, so each try starts earlier.
_SEEK_MARGINS = (0, 2, 12)
_MAX_BAD_PACKETS = 3
_LARGEST_DRIFT_SECONDS = 0.05
_TURNS = {90: ["transpose=cclock"], 180: ["hflip", "vflip"], 270: ["transpose=clock"]}
_UNSPECIFIED_COLOURS = 2
_PQ, _HLG = 16, 18
_BT2020_TO_BT709 = ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187))
_CUBE_SIDE = 33


@dataclass(frozen=True)
class Recording:
    """A file of the log, and where its bytes are."""

    file: FootageFile
    source: Path | bytes = field(repr=False)
    origin: float = 0
    """The timestamp of its first frame, in seconds."""
    tracks: int = 1
    """Of sound."""


def open_media(source: Path | bytes) -> InputContainer:
    name = io.BytesIO(source) if isinstance(source, bytes) else str(source.absolute())
    return av.open(name, "r", container_options={"format_whitelist": _FORMATS}, metadata_errors="ignore")


def video_of(media: InputContainer) -> av.VideoStream | None:
    """Cover art does not count."""
    streams = (s for s in media.streams.video if not s.disposition & s.disposition.attached_pic)
    return next((stream for stream in streams if stream.codec_context), None)


def tracks_of(media: InputContainer) -> list[av.AudioStream]:
    return [stream for stream in media.streams.audio if stream.codec_context]


def _decoded(media: InputContainer, stream: av.VideoStream | av.AudioStream) -> Iterator[Any]:
    """Its frames. A healthy file often starts or ends in the middle of a packet, so a few may be bad."""
    bad = 0
    for packet in media.demux(stream):
        # Theora writes an empty packet for "the same again". The one that ends the stream has no buffer.
        if not packet.size and packet.buffer_ptr:
            continue
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (bad := bad + 1) > _MAX_BAD_PACKETS:
                raise


def timed_frames(media: InputContainer, *, rough: bool = False) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame after its timestamp in seconds. `rough` is quicker, and good enough for measuring."""
    video = video_of(media)
    assert video, "Only a file with a picture is asked for its frames."
    if not video.codec_context.is_open:
        video.thread_type = "AUTO"
        video.codec_context.options = {"skip_loop_filter": "all"} if rough else {}
    time = 0.0
    for frame in _decoded(media, video):
        # The last frames of an AVI have no timestamp.
        if (stamp := frame.best_effort_timestamp) is None:
            time += 1 / (video.guessed_rate or 25)
        else:
            time = float(stamp * (video.time_base or 0))
        yield time, frame


def frames_at(recording: Recording, numbers: Iterable[int]) -> Iterator[av.VideoFrame]:
    """The frame that is on screen in the middle of each of these frame numbers, which must not fall."""
    times = [recording.origin + (number + 0.5) / recording.file.rate for number in numbers]
    for margin in (*_SEEK_MARGINS, None):
        with open_media(recording.source) as media:
            from_start = margin is None or times[0] - margin < recording.origin + 1
            if margin is not None and not from_start:
                # Only the first frame names the encoder whose bugs to allow for, or old files turn green.
                next(timed_frames(media), None)
                media.seek(round((times[0] - margin) * av.time_base))
            frames = timed_frames(media)
            coming = next(frames, None)
            if coming is None or (coming[0] > times[0] and not from_start):
                continue
            shown = coming[1]
            for time in times:
                while coming and coming[0] <= time:
                    shown, coming = coming[1], next(frames, None)
                yield shown
            return
    raise ValueError("it has no frames")


def framed(
    frames: Iterator[av.VideoFrame], shape: tuple[int, int], size: tuple[int, int], focus: float = 0.5
) -> Iterator[av.VideoFrame]:
    """The right way up, in BT.709, and as large as fits in `size`. `shape` is the size as shown.

    An upright frame is filled, by cutting off the sides of the picture around `focus`.
    """
    first = next(frames)
    kept = min(size[0] / size[1] * shape[1] / shape[0], 1) if size[0] < size[1] else 1
    scale = min(size[0] / shape[0] / kept, size[1] / shape[1])
    width, height = (max(2, 2 * round(side * scale / 2)) for side in (shape[0] * kept, shape[1]))
    untagged_hd = first.colorspace == _UNSPECIFIED_COLOURS and min(first.width, first.height) >= 720
    steps = [
        *(["field=top"] if first.interlaced_frame else []),
        *_TURNS.get(round(first.rotation) % 360, []),
        f"crop=iw*{kept}:ih:iw*{min(max(focus - kept / 2, 0), 1 - kept):f}:0",
        f"scale={width}:{height}:in_color_matrix={'bt709' if untagged_hd else 'auto'}",
    ]
    graph = Graph()
    source = graph.add_buffer(
        width=first.width, height=first.height, format=first.format, time_base=first.time_base
    )
    filters = [graph.add(*step.split("=", 1)) for step in steps]
    if first.color_trc in (_PQ, _HLG):
        with scratch_folder() as folder:
            (cube := folder / "hdr.cube").write_text(_cube(first.color_trc))
            filters += [graph.add("format", "gbrp10le"), graph.add("lut3d", file=str(cube))]
    filters += [graph.add("scale", "out_color_matrix=bt709:out_range=tv"), graph.add("format", "yuv420p")]
    graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
    for frame in chain([first], frames):
        graph.vpush(frame)
        yield graph.vpull()


@cache
def _cube(transfer: int) -> str:
    """A table from BT.2100's HDR to BT.709. FFmpeg's own takes seconds to make, and would for every shot."""
    signal = np.indices((_CUBE_SIDE,) * 3).reshape(3, -1)[::-1].T / (_CUBE_SIDE - 1)
    if transfer == _HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991) / 0.17883) + 0.28467) / 12)
        nits = 1000 * scene * (scene @ (0.2627, 0.678, 0.0593))[:, None] ** 0.2
    else:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593018)
    # White is 203 nits. What is brighter than 0.6 of that is squeezed, with its hue kept, into what is left.
    light = np.maximum(nits / 203 @ np.transpose(_BT2020_TO_BT709), 0)
    over = np.maximum(light.max(axis=1, keepdims=True) - 0.6, 0)
    light *= (0.6 + 0.4 * over / (over + 0.4)) / (0.6 + over)
    return f"LUT_3D_SIZE {_CUBE_SIDE}\n" + "".join(f"{r:f} {g:f} {b:f}\n" for r, g, b in light ** (1 / 2.4))


def to_image(frame: av.VideoFrame) -> Image.Image:
    """Of a frame in BT.709."""
    return Image.fromarray(frame.reformat(format="rgb24", src_colorspace="ITU709").to_ndarray())


def sound_from(
    recording: Recording, track: int, start: float, rate: int, layout: str | None = None
) -> Iterator[Samples]:
    """One track from `start` seconds after the first frame. Gaps in the timestamps become silence."""
    with open_media(recording.source) as media:
        audio = tracks_of(media)[track]
        if start > _SEEK_MARGINS[1]:
            media.seek(round((recording.origin + start - _SEEK_MARGINS[1]) * av.time_base))
        resampler, position = av.AudioResampler("flt", layout, rate), None
        frames = chain(_decoded(media, audio), [None])
        for frame in (resampled for decoded in frames for resampled in resampler.resample(decoded)):
            samples = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1).T
            # An uploaded clip's length was counted from its packets, so its timestamps are ignored.
            time = None if recording.file.uploaded else frame.time
            due = None if time is None else round((time - recording.origin - start) * rate)
            if position is None or (due is not None and due - position > _LARGEST_DRIFT_SECONDS * rate):
                gap, position = (due or 0) - max(position or 0, 0), due or 0
                if gap > recording.file.seconds * rate:
                    return
                if gap > 0:
                    yield np.zeros((len(samples), gap), np.float32)
            if position + samples.shape[1] > 0:
                yield samples[:, max(-position, 0) :]
            position += samples.shape[1]


def sound(recording: Recording, start: float, count: int, rate: int) -> Samples:
    """Exactly `count` samples in stereo. A file with speech gives the mix of the channels that have it."""

    def track(number: int, channels: list[int], layout: str | None = None) -> Samples:
        whole, filled = np.zeros((len(channels), count), np.float32), 0
        for samples in sound_from(recording, number, start, rate, layout):
            taken = min(samples.shape[1], count - filled)
            whole[:, filled : filled + taken] = samples[channels, :taken]
            if (filled := filled + taken) == count:
                break
        return whole

    if not (voices := recording.file.voices):
        return np.asarray(np.sum([track(n, [0, 1], "stereo") for n in range(recording.tracks)], axis=0))
    rows = np.vstack([track(n, [c for t, c in voices if t == n]) for n in {t for t, _ in voices}])
    # A microphone may be on two channels in opposite phase, which would cancel out.
    signs = np.where(rows @ rows[np.argmax(rows.std(axis=1))] < 0, -1, 1).astype(np.float32)
    return np.tile(signs @ rows / len(rows), (2, 1))
