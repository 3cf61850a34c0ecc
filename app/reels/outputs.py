"""The files that `sameframe reel` writes. It draws them itself, because only it can open the footage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from app.cli.client import Client
from app.cli.terminal import check_output, writing
from app.reels.edit import Reel
from app.reels.footage.log import require_video_extra
from app.reels.framing import Format
from app.reels.render.canvas import Canvas
from app.reels.render.encode import write_mp4
from app.reels.render.frames import Recordings, clip_recordings
from app.reels.views import ReelView

_TIMELINES = (".otio", ".edl")


def check_outputs(files: Sequence[Path]) -> None:
    for file in files:
        check_output(file, *_TIMELINES, ".json", ".mp4")
        if file.suffix.lower() in _TIMELINES:
            require_video_extra("A timeline")


@dataclass
class Outputs:
    client: Client
    made: ReelView
    reel: Reel
    format: Format
    rights_held: bool
    footage: Recordings

    def write(self, file: Path, on_progress: Callable[[float], None]) -> list[str]:
        """In the format that its extension names. Returns what the user should know of it."""
        with writing(file, f"The reel is kept, as /api/reels/{self.made.id}.") as draft:
            return self._write(file, draft, on_progress)

    def _write(self, file: Path, draft: Path, on_progress: Callable[[float], None]) -> list[str]:
        suffix, remarks = file.suffix.lower(), []
        if suffix == ".json":
            draft.write_bytes(self.made.model_dump_json(indent=2).encode())
            return []
        if suffix == ".mp4":
            with draft.open("wb") as mp4:
                write_mp4(mp4, self._canvas, self._recordings, on_progress)
        else:
            remarks = self._write_timeline(file, draft)
        if count := len(self.reel.unfree(self.rights_held)):
            advice = "If you may republish them, add --i-hold-the-rights."
            remarks.append(f"Photos left out, as they are not freely licensed: {count}. {advice}")
        return remarks

    def _write_timeline(self, file: Path, draft: Path) -> list[str]:
        from app.reels.render.timeline import Timeline

        # Named for the reel, so that a new cut never changes the stills under an earlier timeline.
        media = file.with_name(f"{file.stem}_media_{self.made.id[:8]}")
        timeline = Timeline(file.stem, self._canvas, self._recordings, media)
        is_edl = file.suffix.lower() == ".edl"
        draft.write_bytes((timeline.edl() if is_edl else timeline.otio()).encode())
        remarks = [f"Its stills, photos and clips are in {media}."] if media.is_dir() else []
        used = {part.file_id for cut in self.reel.cuts for part in (cut.excerpt, cut.cover) if part}
        files = [file for file in self.reel.footage if file.id in used]
        if is_edl:
            remarks.append(
                f"An EDL does not state its rate: import it at {round(self.reel.frame_rate, 3):g} fps."
            )
        if is_edl and (others := [each.name for each in files if each.rate != self.reel.frame_rate]):
            remarks.append(
                f"These have another rate, so only an .otio file is exact for them: {', '.join(others)}."
            )
        return remarks

    @cached_property
    def _canvas(self) -> Canvas:
        unfree = self.reel.unfree(self.rights_held)
        ids = (source.photo_id for source in self.reel.sources if source.photo_id not in unfree)
        jpegs = {id_: self.client.download(f"/api/photos/{id_}/picture") for id_ in ids}
        return Canvas(self.reel, self.format, jpegs, self.made.demo and bool(self.reel.people))

    @cached_property
    def _recordings(self) -> Recordings:
        clips = clip_recordings(
            self.reel, lambda id_: self.client.download(f"/api/reels/{self.made.id}/clips/{id_}")
        )
        return {**self.footage, **clips}
