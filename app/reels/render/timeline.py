"""An edit for an editing program: OpenTimelineIO or a CMX 3600 EDL, with the media that it links to.

Footage is linked where it lies. What Sameframe draws is written as stills. It all blocks.
"""

import io
import re
import wave
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Literal
from zipfile import ZipFile

import numpy as np
import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from app.common.scratch import scratch_folder
from app.evidence.people import fold
from app.reels.footage.decoding import to_image
from app.reels.footage.log import FootageFile, frame_at, frame_count, timecode
from app.reels.phrasing import one_line
from app.reels.render import film
from app.reels.render.canvas import Canvas
from app.reels.render.film import SAMPLE_RATE, Recordings
from app.reels.render.stills import drawn
from app.reels.views import Cut, Edit, Excerpt

_RESERVED_REELS = ("AX", "BL", "BLACK", "BARS", "")
_REEL_LENGTH = 8
_STILL_HANDLE_SECONDS = 60


@dataclass(frozen=True)
class _Link:
    """A file that a cut plays on one track."""

    cut: Cut
    track: Literal["V1", "V2", "A1"]
    at: int
    """Its first frame on the timeline."""
    frames: int
    path: Path
    file: FootageFile | None = None
    """Set for footage."""
    start: int = 0
    """In that file's frames."""


class Timeline:
    """Making one writes its stills, photos and uploaded clips into `media`, if it has any."""

    def __init__(self, name: str, canvas: Canvas, recordings: Recordings, media: Path) -> None:
        self._name, self._edit, self._rate = one_line(name), canvas.edit, canvas.edit.frame_rate
        self._links = list(_links(canvas, recordings, media))

    def otio(self, url_of: Callable[[Path], str] = Path.as_uri) -> str:
        """Pictures that cover speech are on a second video track. Each beat has a marker."""
        edit, rate = self._edit, self._rate
        timeline = otio.schema.Timeline(self._name, global_start_time=RationalTime(0, rate))
        timeline.metadata["sameframe"] = {"disclaimer": edit.disclaimer, "credits": list(edit.credits)}
        for name in ("V1", *["V2"] * any(cut.cover for cut in edit.cuts), "A1"):
            track, filled = otio.schema.Track(name, kind="Audio" if name == "A1" else "Video"), 0
            for link in (link for link in self._links if link.track == name):
                if link.at > filled:
                    track.append(otio.schema.Gap(duration=RationalTime(link.at - filled, rate)))
                track.append(self._clip(link, url_of))
                filled = link.at + link.frames
            timeline.tracks.append(track)
        for beat in edit.beats:
            start = frame_count(next(cut.start for cut in edit.cuts if cut.beat == beat.number), rate)
            at = TimeRange(RationalTime(start, rate), RationalTime(0, rate))
            timeline.tracks.markers.append(otio.schema.Marker(beat.title, at, comment=beat.description))
        return str(otio.adapters.write_to_string(timeline, "otio_json"))

    def edl(self, path_of: Callable[[Path], str] = str) -> str:
        """OpenTimelineIO's writer has neither sound channels nor non-drop 29.97, so it is not used."""
        reels = _reel_names(link.path for link in self._links)
        at_rate = (link.file for link in self._links if link.file and link.file.rate == self._rate)
        record_drops = mode = any(file.drop_frame for file in at_rate)
        lines = [f"TITLE: {self._name}", _mode_line(mode)]
        for number, (link, channels) in enumerate(self._events(), 1):
            drops = link.file.drop_frame if link.file and link.file.rate == self._rate else record_drops
            lines += ["", *([_mode_line(drops)] if drops != mode else [])]
            mode = drops
            times = ((self._source_frame(link, drops), drops), (link.at, record_drops))
            codes = " ".join(_range(first, link.frames, self._rate, drop) for first, drop in times)
            lines.append(f"{number:03}  {reels[link.path]:8} {channels:5} C        {codes}")
            lines.append(f"* FROM CLIP NAME:  {one_line(link.path.name)}")
            lines.append(f"* FROM CLIP: {one_line(path_of(link.path), 4096)}")
            lines += [f"* {comment}" for comment in self._comments(link)]
        return "\n".join([*lines, ""])

    def _events(self) -> Iterator[tuple[_Link, str]]:
        """An EDL has one video track, so a cover takes the place of the picture under it."""
        for _, group in groupby(self._links, lambda link: link.cut):
            links = {link.track: link for link in group}
            if "V2" in links and "V1" in links:
                links["V1"] = replace(links["V1"], frames=links["V1"].frames - links["V2"].frames)
            if "A1" in links and links.get("V1") == replace(links["A1"], track="V1"):
                yield links["V1"], "AA/V"
            else:
                yield from ((each, "AA" if on == "A1" else "V") for on, each in links.items() if each.frames)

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

    def _comments(self, link: _Link) -> list[str]:
        cut = link.cut
        comments = [f"COMMENT: {'OVER' if link.track == 'V2' else cut.type} {one_line(cut.text)}"]
        if cut.credit:
            comments.append(f"COMMENT: {one_line(cut.credit)}")
        if (file := link.file) and file.rate != self._rate:
            frames = frame_count(link.frames / self._rate, file.rate)
            own = _range(file.first_frame + link.start, frames, file.rate, file.drop_frame)
            comments.append(f"COMMENT: SOURCE AT {round(file.rate, 3):g} FPS {own}")
        return comments

    def _clip(self, link: _Link, url_of: Callable[[Path], str]) -> Any:
        length = RationalTime(link.frames, self._rate)
        if file := link.file:
            whole = TimeRange(RationalTime(file.first_frame, file.rate), RationalTime(file.frames, file.rate))
        else:
            handle = 0 if link.path.suffix == ".wav" else frame_count(_STILL_HANDLE_SECONDS, self._rate)
            whole = TimeRange(RationalTime(0, self._rate), length + RationalTime(handle, self._rate))
        about = link.cut.model_dump(
            mode="json", include={"type", "shot_id", "beat", "hop", "reason", "text", "credit"}
        )
        return otio.schema.Clip(
            one_line(link.path.name),
            otio.schema.ExternalReference(url_of(link.path), whole),
            TimeRange(whole.start_time + RationalTime(link.start, whole.start_time.rate), length),
            {"sameframe": about},
        )


def zipped(canvas: Canvas, recordings: Recordings) -> bytes:
    """Both timelines and their media."""
    with scratch_folder() as folder, ZipFile(file := io.BytesIO(), "w") as archive:

        def inside(path: Path) -> str:
            return path.relative_to(folder).as_posix()

        timeline = Timeline("reel", canvas, recordings, media := folder / "media")
        archive.writestr("reel.otio", timeline.otio(inside))
        archive.writestr("reel.edl", timeline.edl(inside))
        for path in sorted(media.iterdir()):
            archive.write(path, inside(path))
    return file.getvalue()


def _range(first: int, count: int, rate: float, drop_frame: bool) -> str:
    """An end after midnight is in hour 24, since a reader finds the length by subtracting."""
    start, end = (timecode(frame, rate, drop_frame=drop_frame) for frame in (first, first + count))
    return f"{start} {end if end >= start else f'24{end[2:]}'}"


def _mode_line(drop_frame: bool) -> str:
    return f"FCM: {'DROP FRAME' if drop_frame else 'NON-DROP FRAME'}"


def _reel_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Up to eight letters and digits, and a different name for each file."""
    names: dict[Path, str] = {}
    for path in dict.fromkeys(paths):
        stem = name = re.sub("[^A-Z0-9]", "", fold(one_line(path.stem)).upper())[:_REEL_LENGTH]
        number = 1
        while name in (*_RESERVED_REELS, *names.values()):
            name, number = f"{stem[: _REEL_LENGTH - 3]}{number:03}", number + 1
        names[path] = name
    return names


def _links(canvas: Canvas, recordings: Recordings, media: Path) -> Iterator[_Link]:
    def new(name: str) -> Path:
        media.mkdir(exist_ok=True)
        return media.absolute() / name

    def linked(part: Excerpt) -> tuple[Path, FootageFile, int]:
        recording = recordings[part.file_id]
        assert isinstance(recording.source, Path)
        return recording.source.absolute(), recording.file, part.start

    rate = canvas.edit.frame_rate
    for number, cut in enumerate(canvas.edit.cuts, 1):
        at = frame_count(cut.start, rate)
        frames, covered = film.frames_of(cut, rate), film.covered_frames(cut, rate)
        if part := film.film_of(cut, recordings):
            yield _Link(cut, "V1", at, frames, *linked(part))
        elif covered < frames:
            still = new(f"{number:03}_{cut.type.lower()}.png")
            to_image(film.video_frame(drawn(canvas, cut)(0.5))).save(still, compress_level=2)
            yield _Link(cut, "V1", at, frames, still)
        if cut.cover:
            yield _Link(cut, "V2", at + frames - covered, covered, *linked(cut.cover))
        if cut.excerpt and film.heard_in(cut, recordings):
            yield _Link(cut, "A1", at, frames, *linked(cut.excerpt))
        elif cut.clip_id:
            _write_wav(wav := new(f"{cut.clip_id}.wav"), cut, recordings)
            yield _Link(cut, "A1", at, frames, wav)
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
    samples = film.sound_of(cut, recordings, frame_count(cut.seconds, SAMPLE_RATE))
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(samples.T, -1, 1) * 32767).astype("<i2").tobytes())
