"""Finding the recordings in a folder, and reading each one's rate, timecode and length. It all blocks."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import av
from av.container import InputContainer

from app.common.text import without_surrogates
from app.errors import BadInput
from app.reels.footage.decoding import UNREADABLE, Recording, open_media, timed_frames, tracks_of, video_of
from app.reels.footage.log import (
    DROP_FRAME_RATES,
    MAX_FILES,
    MAX_SECONDS,
    STILLS_RATE,
    TIMECODE_RATES,
    FootageFile,
    frame_at,
    frame_count,
    main_rate,
)
from app.reels.phrasing import MADE_WITH

_EXTENSIONS = frozenset(
    """3gp aac aif aifc aiff avi bwf caf dv flac flv m2t m2ts m4a m4v mka mkv mod mov mp3 mp4 mpeg mpg mts mxf
    oga ogg ogv opus qt ts vob w64 wav webm wma wmv""".split()  # noqa: SIM905
)
_MAX_PIXELS = 8192 * 4320
_SAMPLE_BYTES = 1 << 20
_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


class Unusable(Exception):
    """Its message follows the file's name."""


class _EarlierCut(Unusable):
    pass


@dataclass
class Found:
    recordings: dict[str, Recording] = field(default_factory=dict)
    """By fingerprint, in the order of their names. They have no shots yet."""
    others: list[str] = field(default_factory=list)
    """The names of files that are neither video nor sound."""


def find(folder: Path, skip: Callable[[str, str], None], outputs: Sequence[Path] = ()) -> Found:
    """`skip` is told each file's name and fault.

    Raises BadInput as soon as a limit is passed, or if one of `outputs` would be written over footage.
    """
    found, paths = Found(), list[tuple[Path, str]]()
    for path, name in _walk(folder, skip):
        if path.suffix[1:].lower() not in _EXTENSIONS:
            found.others.append(name)
        elif len(paths) == MAX_FILES:
            raise BadInput("too_much_footage", f"{folder} has more than {MAX_FILES} video and sound files.")
        else:
            paths.append((path, name))
    for number, (path, name) in enumerate(paths, 1):
        try:
            if twin := found.recordings.get(key := fingerprint(path)):
                raise Unusable(f"is a copy of {twin.file.name}")
            found.recordings[key] = probe(path, f"f{number}", name)
        except (Unusable, *UNREADABLE) as error:
            skip(name, fault(error))
            is_footage = not isinstance(error, _EarlierCut)
        else:
            is_footage = True
        if is_footage and any(each.exists() and each.samefile(path) for each in outputs):
            raise BadInput("bad_file", f"{path} is part of the footage, and would be overwritten.")
        if sum(each.file.seconds for each in found.recordings.values()) > MAX_SECONDS:
            raise _too_long()
    # Sound has no frames of its own, so it is counted at the rate of the cut.
    rate = main_rate(each.file for each in found.recordings.values())
    for key, each in found.recordings.items():
        if not each.file.size and isinstance(each.source, Path):
            found.recordings[key] = probe(each.source, each.file.id, each.file.name, rate)
    return found


def fault(error: Exception) -> str:
    if isinstance(error, Unusable):
        return str(error)
    cause = getattr(error, "strerror", None) or str(error)
    return f"is damaged or cannot be read ({cause.rstrip('.')})"


def fingerprint(path: Path) -> str:
    """From its size, start, middle and end. Hashing all of a camera card would take minutes."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for offset in (0, size // 2, max(size - _SAMPLE_BYTES, 0)):
            file.seek(offset)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def probe(path: Path, id_: str, name: str, sound_rate: float = STILLS_RATE) -> Recording:
    """Raises Unusable, or one of UNREADABLE."""
    with open_media(path) as media:
        video, tracks = video_of(media), tracks_of(media)
        if not (stream := video or next(iter(tracks), None)):
            raise Unusable("has no picture or sound that can be decoded")
        if media.metadata.get("comment") == MADE_WITH:
            raise _EarlierCut("is an earlier cut")
        if (seconds := _seconds(path, media, stream)) > MAX_SECONDS:
            raise _too_long()
        origin = float((stream.start_time or 0) * (stream.time_base or 0))
        rate, variable, size = sound_rate, False, None
        if video:
            if video.width * video.height > _MAX_PIXELS:
                raise Unusable("is larger than 8K")
            if not (first := next(timed_frames(media), None)):
                raise Unusable("is damaged: it has no frames")
            origin, size = first[0], _shown_size(video, first[1])
            rate, variable = _rate(video)
        first_frame, drop_frame = _start_timecode(media, rate)
    file = FootageFile(
        id=id_,
        name=name,
        rate=rate,
        variable_rate=variable,
        frames=frame_count(seconds, rate),
        first_frame=first_frame,
        drop_frame=drop_frame,
        size=size,
        has_sound=bool(tracks),
    )
    return Recording(file, path, origin, len(tracks))


def _too_long() -> BadInput:
    message = f"There are more than {MAX_SECONDS // 3600} hours of footage. Give a folder with less."
    return BadInput("too_much_footage", message)


def _walk(folder: Path, skip: Callable[[str, str], None]) -> Iterator[tuple[Path, str]]:
    """Each file and its name within the folder, but for hidden ones such as macOS's `._` files."""

    def name_of(path: Path) -> str:
        return without_surrogates(path.relative_to(folder).as_posix())

    def unreadable(error: OSError) -> None:
        skip(name_of(Path(error.filename)), fault(error))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in (path for name in folders if (path := Path(parent, name)).is_symlink()):
            skip(name_of(link), "is a link to a folder")
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.is_file():
                yield path, name_of(path)
            else:
                skip(name_of(path), "is a broken link, or not an ordinary file")


def _seconds(path: Path, media: InputContainer, stream: av.VideoStream | av.AudioStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if media.duration:
        return media.duration / av.time_base
    # A browser's recording does not state its length.
    with open_media(path) as again:
        packets = again.demux(again.streams[stream.index])
        return float(max(((p.pts + (p.duration or 0)) * p.time_base for p in packets if p.pts), default=0))


def _shown_size(video: av.VideoStream, frame: av.VideoFrame) -> tuple[int, int]:
    width = round(frame.width * (video.sample_aspect_ratio or 1))
    return (frame.height, width) if round(frame.rotation) % 180 == 90 else (width, frame.height)


def _rate(video: av.VideoStream) -> tuple[float, bool]:
    """The timecode rate that suits it, and whether its frames come at any other pace."""
    nominal = float(video.guessed_rate or video.average_rate or STILLS_RATE)
    average = float(video.average_rate or nominal)
    # A phone slows down in poor light, and its jitter can make FFmpeg guess a multiple of its setting.
    meant = nominal if nominal < max(31, 1.6 * average) else average

    def misfit(rate: float) -> float:
        """Nothing for the same rate, and little for a whole multiple or fraction of it."""
        ratio = max(rate / meant, meant / rate)
        return abs(ratio / round(ratio) - 1) + 0.03 * (round(ratio) > 1) + 1e-5 * ratio

    rate = min(TIMECODE_RATES, key=misfit)
    return rate, abs(average / rate - 1) > 0.0005


def _start_timecode(media: InputContainer, rate: float) -> tuple[int, bool]:
    """In frames, and whether it is drop-frame. A file with none starts at zero."""
    tags = [media.metadata, *(stream.metadata for stream in media.streams)]
    if found := next(filter(None, (_TIMECODE.fullmatch(each.get("timecode", "")) for each in tags)), None):
        hours, minutes, seconds, mark, frames = found.groups()
        drop = mark != ":" and rate in DROP_FRAME_RATES
        # Slow motion counts more frames in a second than any timecode rate has.
        frame = min(int(frames), round(rate) - 1)
        return frame_at(f"{hours}:{minutes}:{seconds}{';' if drop else ':'}{frame:02}", rate), drop
    # A sound recorder gives the time of day in samples.
    if (samples := media.metadata.get("time_reference", "")).isdigit() and (tracks := tracks_of(media)):
        return frame_count(int(samples) / tracks[0].rate % 86_400, rate), False
    return 0, False
