"""An edit for an editing program: OpenTimelineIO or a CMX 3600 EDL, with the media that it links to.

Footage is linked where it lies. What Sameframe draws is written as stills. It all blocks.
"""

import re
import wave
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from app.evidence.names import fold
from app.reels.footage.decoding import to_image
from app.reels.footage.log import FootageFile, frame_at, frame_count, timecode
from app.reels.phrasing import one_line
from app.reels.render.canvas import Canvas
from app.reels.render.film import (
    SAMPLE_RATE,
    Recordings,
    film_of,
    frames_of,
    heard_in,
    sound_of,
    video_frame,
)
from app.reels.render.stills import drawn
from app.reels.views import Cut, Edit, Excerpt

_RESERVED_REELS = ("AX", "BL", "BLACK", "BARS", "")
_REEL_LENGTH = 8
_STILL_HANDLE_SECONDS = 60


@dataclass(frozen=True)
class _Link:
    """The file that a cut plays on one track, and where in it."""

    path: Path
    file: FootageFile | None = None
    """Set for footage."""
    start: int = 0


@dataclass(frozen=True)
class _Entry:
    cut: Cut
    picture: _Link
    sound: _Link | None


class Timeline:
    """Making one writes its stills, photos and uploaded clips into `media`, if it has any."""

    def __init__(self, name: str, canvas: Canvas, recordings: Recordings, media: Path) -> None:
        self._name, self._edit, self._rate = one_line(name), canvas.edit, canvas.edit.frame_rate
        self._entries = list(_entries(canvas, recordings, media))

    def otio(self, url_of: Callable[[Path], str] = Path.as_uri) -> str:
        """One video track and one audio track, with a marker at each beat."""
        edit, rate = self._edit, self._rate
        timeline = otio.schema.Timeline(self._name, global_start_time=RationalTime(0, rate))
        timeline.metadata["sameframe"] = {"disclaimer": edit.disclaimer, "credits": list(edit.credits)}
        video, audio = otio.schema.Track("V1", kind="Video"), otio.schema.Track("A1", kind="Audio")
        timeline.tracks.extend([video, audio])
        for entry in self._entries:
            video.append(self._clip(entry.cut, entry.picture, url_of))
            silence = otio.schema.Gap(duration=RationalTime(frames_of(entry.cut, rate), rate))
            audio.append(self._clip(entry.cut, entry.sound, url_of) if entry.sound else silence)
        for beat in edit.beats:
            start = frame_count(next(cut.start for cut in edit.cuts if cut.beat == beat.number), rate)
            at = TimeRange(RationalTime(start, rate), RationalTime(0, rate))
            timeline.tracks.markers.append(otio.schema.Marker(beat.title, at, comment=beat.description))
        return str(otio.adapters.write_to_string(timeline, "otio_json"))

    def edl(self, path_of: Callable[[Path], str] = str) -> str:
        """OpenTimelineIO's writer has neither sound channels nor non-drop 29.97, so it is not used."""
        links = [link for entry in self._entries for link in (entry.picture, entry.sound) if link]
        reels = _reel_names(link.path for link in links)
        at_rate = (link.file for link in links if link.file and link.file.rate == self._rate)
        record_drops = mode = any(file.drop_frame for file in at_rate)
        lines = [f"TITLE: {self._name}", _mode_line(mode)]
        for number, (cut, link, channels) in enumerate(self._events(), 1):
            drops = link.file.drop_frame if link.file and link.file.rate == self._rate else record_drops
            lines += ["", *([_mode_line(drops)] if drops != mode else [])]
            mode = drops
            source, record = self._source_frame(link, drops), frame_count(cut.start, self._rate)
            codes = " ".join(
                timecode(frame, self._rate, drop_frame=drop)
                for first, drop in ((source, drops), (record, record_drops))
                for frame in (first, first + frames_of(cut, self._rate))
            )
            lines.append(f"{number:03}  {reels[link.path]:8} {channels:5} C        {codes}")
            lines.append(f"* FROM CLIP NAME:  {_name_of(link.path)}")
            lines.append(f"* FROM CLIP: {one_line(path_of(link.path), 4096)}")
            lines += [f"* {comment}" for comment in self._comments(cut, link)]
        return "\n".join([*lines, ""])

    def _events(self) -> Iterator[tuple[Cut, _Link, str]]:
        for entry in self._entries:
            together = entry.sound == entry.picture
            yield entry.cut, entry.picture, "AA/V" if together else "V"
            if entry.sound and not together:
                yield entry.cut, entry.sound, "AA"

    def _source_frame(self, link: _Link, drops: bool) -> int:
        """An EDL has one rate. Footage at another keeps its hours, minutes and seconds."""
        if not (file := link.file):
            return 0
        if file.rate == self._rate:
            return file.first_frame + link.start
        clock, frames = file.timecode(link.start)[:8], int(file.timecode(link.start)[9:])
        scaled = frames * round(self._rate) // round(file.rate)
        if drops and clock.endswith("00") and clock[4] != "0":
            # Drop-frame timecode has no first frames in such a minute.
            scaled = max(scaled, round(self._rate) // 15)
        return frame_at(f"{clock}{';' if drops else ':'}{scaled:02}", self._rate)

    def _comments(self, cut: Cut, link: _Link) -> list[str]:
        comments = [f"COMMENT: {cut.type} {one_line(cut.text)}"]
        if cut.credit:
            comments.append(f"COMMENT: {one_line(cut.credit)}")
        if (file := link.file) and file.rate != self._rate:
            own = map(file.timecode, (link.start, link.start + frame_count(cut.seconds, file.rate)))
            comments.append(f"COMMENT: SOURCE AT {round(file.rate, 3):g} FPS {' '.join(own)}")
        return comments

    def _clip(self, cut: Cut, link: _Link, url_of: Callable[[Path], str]) -> Any:
        length = RationalTime(frames_of(cut, self._rate), self._rate)
        if file := link.file:
            whole = TimeRange(RationalTime(file.first_frame, file.rate), RationalTime(file.frames, file.rate))
        else:
            handle = 0 if link.path.suffix == ".wav" else frame_count(_STILL_HANDLE_SECONDS, self._rate)
            whole = TimeRange(RationalTime(0, self._rate), length + RationalTime(handle, self._rate))
        about = cut.model_dump(
            mode="json", include={"type", "shot_id", "beat", "hop", "reason", "text", "credit"}
        )
        return otio.schema.Clip(
            _name_of(link.path),
            otio.schema.ExternalReference(url_of(link.path), whole),
            TimeRange(whole.start_time + RationalTime(link.start, whole.start_time.rate), length),
            {"sameframe": about},
        )


def _mode_line(drop_frame: bool) -> str:
    return f"FCM: {'DROP FRAME' if drop_frame else 'NON-DROP FRAME'}"


def _name_of(path: Path) -> str:
    return one_line(path.name)


def _reel_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Up to eight letters and digits, and a different name for each file."""
    names: dict[Path, str] = {}
    for path in dict.fromkeys(paths):
        stem = name = re.sub("[^A-Z0-9]", "", fold(_name_of(path.with_suffix(""))).upper())[:_REEL_LENGTH]
        number = 1
        while name in (*_RESERVED_REELS, *names.values()):
            name, number = f"{stem[: _REEL_LENGTH - 3]}{number:03}", number + 1
        names[path] = name
    return names


def _entries(canvas: Canvas, recordings: Recordings, media: Path) -> Iterator[_Entry]:
    def new(name: str) -> Path:
        media.mkdir(exist_ok=True)
        return media.absolute() / name

    def linked(part: Excerpt) -> _Link:
        recording = recordings[part.file_id]
        assert isinstance(recording.source, Path)
        return _Link(recording.source.absolute(), recording.file, part.start)

    for number, cut in enumerate(canvas.edit.cuts, 1):
        part, sound = film_of(cut, recordings), None
        picture = linked(part) if part else None
        if cut.excerpt and heard_in(cut, recordings):
            sound = linked(cut.excerpt)
        elif cut.clip_id:
            sound = _Link(new(f"{cut.clip_id}.wav"))
            _write_wav(sound.path, cut, recordings)
        if picture is None:
            picture = _Link(new(f"{number:03}_{cut.type.lower()}.png"))
            to_image(video_frame(drawn(canvas, cut)(0.5))).save(picture.path, compress_level=2)
        yield _Entry(cut, picture, sound)
    # The stills have lettering on them, so an editor gets each photo too.
    for number, source in enumerate(canvas.edit.sources, 1):
        if jpeg := canvas.pictures.get(source.photo_id):
            new(f"photo_{number}.jpg").write_bytes(jpeg)
    if canvas.edit.sources:
        new("credits.txt").write_text(_credits(canvas.edit), "utf-8")


def _credits(edit: Edit) -> str:
    rows = (
        one_line(f"photo_{number}.jpg: {source.title} ({source.credit}) {source.page_url}", 4096)
        for number, source in enumerate(edit.sources, 1)
    )
    return "\n".join([*rows, "", edit.disclaimer, ""])


def _write_wav(path: Path, cut: Cut, recordings: Recordings) -> None:
    """An editing program may not take the format in which the clip was uploaded."""
    samples = sound_of(cut, recordings, frame_count(cut.seconds, SAMPLE_RATE))
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(samples.T, -1, 1) * 32767).astype("<i2").tobytes())
