"""Measuring each file's cuts, motion and speech, once, and dividing it into shots. It all blocks."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from pydantic import ValidationError
from scenedetect import AdaptiveDetector, FrameTimecode

from app.common.scratch import replacing
from app.errors import BadInput
from app.reels.footage.decoding import UNREADABLE, Recording, open_media, timed_frames
from app.reels.footage.folder import Found, Unusable, fault
from app.reels.footage.log import FootageFile, FootageShot, frame_count
from app.reels.footage.speech import HESITATION, Said, Span, bites, listen, transcribe
from app.reels.footage.whisper import Whisper

OnProgress = Callable[[float], None]

_SMALL = (192, 108)
_SHORTEST_TAKE_SECONDS = 0.4
_SAMPLES_A_SECOND = 6
_CHANGED_LEVELS = 12
_WATCHING_SHARE = 0.3
"""Of the work on a file that is transcribed too."""

# In seconds.
_SHORTEST_SHOT = 1.0
_LONGEST_PICTURE = 12
_SHORTEST_GV = 3

_BUSY_PICTURE = 0.2
_MOVING, _SHAKING = 0.03, 0.12
"""In pictures a second: the camera's speed, and how much that changes between samples."""


@dataclass(frozen=True)
class Sample:
    """One moment of the picture, and how it differs from the moment before."""

    frame: int
    brightness: float
    contrast: float
    sharpness: float
    changed: float
    """The share of the picture."""
    shift: tuple[float, float]
    """How far the whole picture moved, in pictures a second."""


@dataclass
class Measures:
    """Positions are frames at the file's rate."""

    frames: int = 0
    cuts: list[int] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    speech: list[tuple[int, int]] = field(default_factory=list)
    """Each stretch between two pauses."""
    voices: list[tuple[int, int]] = field(default_factory=list)
    said: Said = None
    movement: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each take, where across the picture it changed at each sample."""


class Footage:
    """The recordings of a folder with their shots. Each file's log is kept in `logs`, by its fingerprint."""

    def __init__(self, logs: Path, whisper: Whisper | None = None, *, any_log: bool = False) -> None:
        """With `any_log`, a kept log is used whatever transcribed it."""
        self._logs, self._whisper, self._any_log = logs, whisper, any_log
        self.recordings: dict[str, Recording] = {}

    @property
    def files(self) -> list[FootageFile]:
        return [recording.file for recording in self.recordings.values()]

    def split(self, found: Found, skip: Callable[[str, str], None], on_progress: OnProgress) -> None:
        """`skip` is told each file's name and fault, and `on_progress` the share done. Blocks."""
        total, done = sum(each.file.seconds for each in found.recordings.values()) or 1, 0.0
        for key, recording in found.recordings.items():

            def report(seconds: float, before: float = done) -> None:
                on_progress(min((before + seconds) / total, 1))

            try:
                if not (file := self._logged(recording, self._kept(key, recording.file), report)).shots:
                    lack = "shot of a second or more" if file.size else "speech, and no picture"
                    raise Unusable(f"has no {lack}")
            except (Unusable, *UNREADABLE) as error:
                skip(recording.file.name, fault(error))
            else:
                self.recordings[key] = recording
                self.keep(key, file)
            done += recording.file.seconds

    def _logged(self, recording: Recording, kept: FootageFile | None, on_progress: OnProgress) -> FootageFile:
        """The kept log if it will do. A new one takes over the readings, which were paid for."""
        model, earlier = self._whisper and self._whisper.name, kept.shots if kept else ()
        is_heard = kept and (kept.voices is not None or any(shot.transcript for shot in earlier))
        if kept and (self._any_log or (kept.transcribed_by == model if model else is_heard)):
            return kept
        file, shots = split(recording.file, measure(recording, self._whisper, on_progress)), []
        for shot in file.shots:
            if old := next((o for o in earlier if o.start <= (shot.start + shot.end) / 2 < o.end), None):
                kind = old.type if old.reading and "SOT" not in (old.type, shot.type) else shot.type
                shot = shot.model_copy(update={"reading": old.reading, "type": kind})
            shots.append(shot)
        return file.model_copy(update={"shots": tuple(shots), "transcribed_by": model})

    def _path(self, key: str, file: FootageFile) -> Path:
        return self._logs / f"{key}-{file.rate:.2f}.json"

    def _kept(self, key: str, probed: FootageFile) -> FootageFile | None:
        """A file that was moved or renamed is still known."""
        with suppress(OSError, ValidationError):
            kept = FootageFile.model_validate_json(self._path(key, probed).read_bytes())
            return kept.model_copy(update={"id": probed.id, "name": probed.name})
        return None

    def keep(self, key: str, file: FootageFile) -> None:
        self.recordings[key] = replace(self.recordings[key], file=file)
        path = self._path(key, file)
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(file.model_dump_json().encode())
        except OSError as error:
            raise BadInput("bad_file", f"{path} cannot be written: {error.strerror}.") from None


def measure(recording: Recording, whisper: Whisper | None, on_progress: OnProgress) -> Measures:
    """`on_progress` gets the seconds done. Raises Unusable, or one of UNREADABLE."""
    file = recording.file
    watching = _WATCHING_SHARE if whisper and file.has_sound else 1
    measures = _watch(recording, lambda at: on_progress(at * watching)) if file.size else Measures()
    speech, measures.voices, seconds = listen(recording)
    if file.size is None:
        measures.frames = int(seconds * file.rate)
    # A header can be out by a little, and Matroska's gives the length of the longest track.
    found = max(measures.frames / file.rate, seconds)
    if found < 0.9 * file.seconds - 0.5:
        raise Unusable(f"is damaged: it stops after {found:.0f} of its {file.seconds:.0f} seconds")
    if found > 2 * file.seconds + 60:
        raise Unusable("is damaged: its timestamps do not fit its length")
    measures.speech = [(start, min(end, measures.frames)) for start, end in speech if start < measures.frames]
    if whisper:
        voiced = replace(recording, file=file.model_copy(update={"voices": measures.voices}))
        measures.said = transcribe(
            voiced, measures.speech, whisper, lambda at: on_progress(at + (file.seconds - at) * watching)
        )
    return measures


def _watch(recording: Recording, on_progress: OnProgress) -> Measures:
    rate, measures = recording.file.rate, Measures()
    detector = AdaptiveDetector(min_scene_len=round(_SHORTEST_TAKE_SECONDS * rate))
    shrinker, earlier = VideoReformatter(), None
    with open_media(recording.source) as media:
        for time, frame in timed_frames(media, rough=True):
            if frame.is_corrupt and measures.frames:
                raise Unusable(f"is damaged at {time - recording.origin:.0f} seconds")
            number = frame_count(time - recording.origin, rate)
            if number < measures.frames:
                continue
            measures.frames = number + 1
            small = shrinker.reformat(frame, *_SMALL, "bgr24", interpolation="AREA", threads=1).to_ndarray()
            measures.cuts += [c.frame_num for c in detector.process_frame(FrameTimecode(number, rate), small)]
            if not earlier or number - earlier[0] >= rate / _SAMPLES_A_SECOND:
                grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
                if earlier:
                    measures.samples.append(_sample(number, grey, earlier[1], (number - earlier[0]) / rate))
                    if len(columns := np.nonzero(cv2.absdiff(grey, earlier[1]) > _CHANGED_LEVELS)[1]):
                        measures.movement[len(measures.cuts)].append(float(np.median(columns)) / _SMALL[0])
                earlier = number, grey
                on_progress(number / rate)
    return measures


def _sample(number: int, grey: NDArray[np.float32], before: NDArray[np.float32], seconds: float) -> Sample:
    (across, down), certainty = cv2.phaseCorrelate(before, grey)
    speed = (certainty > 0.1) / seconds
    return Sample(
        frame=number,
        brightness=float(grey.mean()) / 255,
        contrast=float(grey.std()) / 255,
        sharpness=float(np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean()) / (float(grey.std()) + 1),
        changed=float((cv2.absdiff(grey, before) > _CHANGED_LEVELS).mean()),
        shift=(across / _SMALL[0] * speed, down / _SMALL[1] * speed),
    )


def split(file: FootageFile, measures: Measures) -> FootageFile:
    """The file with its shots, in order. They never overlap."""
    file = file.model_copy(update={"frames": measures.frames, "voices": tuple(measures.voices)})
    spoken = dict(bites(file.rate, measures.speech, measures.said, measures.cuts, measures.frames))
    spans = [*spoken, *(_pictures(file.rate, measures, list(spoken)) if file.size else ())]
    shots = (_shot(file, measures, span, **spoken.get(span, {})) for span in sorted(spans))
    return file.model_copy(update={"shots": tuple(shots)})


def _pictures(rate: float, measures: Measures, spoken: Sequence[Span]) -> Iterator[Span]:
    """What lies between the bites, divided at each picture cut, and into lengths that can be described."""
    starts, ends, cuts = {s for s, _ in spoken}, {e for _, e in spoken}, set(measures.cuts)
    for start, end in zip([0, *sorted(ends)], [*sorted(starts), measures.frames], strict=True):
        for a, b in pairwise([start, *sorted(cut for cut in cuts if start < cut < end), end]):
            hesitation = a in ends - cuts and b in starts - cuts and b - a < HESITATION * rate
            if b - a >= _SHORTEST_SHOT * rate and not hesitation:
                parts = math.ceil((b - a) / (_LONGEST_PICTURE * rate))
                yield from pairwise(a + (b - a) * part // parts for part in range(parts + 1))


def _shot(file: FootageFile, measures: Measures, span: Span, **speech: Any) -> FootageShot:
    start, end = span
    first, last = (bisect_left(measures.samples, at, key=lambda sample: sample.frame) for at in span)
    # The first sample is compared with the shot before.
    look = _look(measures.samples[first + 1 : last], file.size) if file.size else {}
    # A wide view changes little. Something close to the camera, or glimpsed, is a cutaway.
    general = look.get("motion", 0) < _BUSY_PICTURE and end - start >= _SHORTEST_GV * file.rate
    # With the camera still, what moves is the subject. One take has one centre, so that it does not jump.
    moving = measures.movement[take := bisect_right(measures.cuts, start)]
    return FootageShot(
        type="SOT" if speech else "GV" if general else "CUTAWAY",
        start=start,
        end=end,
        source_in=file.timecode(start),
        source_out=file.timecode(end),
        take=take,
        focus=round(float(np.median(moving)), 2) if moving and look.get("camera") == "steady" else 0.5,
        muted=not speech and any(a < end - 3 and start + 3 < b for a, b in measures.speech),
        **look,
        **speech,
    )


def _look(samples: Sequence[Sample], size: tuple[int, int]) -> dict[str, Any]:
    """A shot's `motion`, `camera` and `quality`."""
    resolution = min(1, 0.5 + min(size) / 1440)
    if len(samples) < 2:
        return {"quality": round(resolution / 2, 2)}
    shifts = np.array([sample.shift for sample in samples])
    speed = float(np.median(np.hypot(*shifts.T)))
    shake = float(np.median(np.hypot(*np.diff(shifts, axis=0).T)))
    brightness, contrast, sharpness, changed = np.median(
        [(s.brightness, s.contrast, s.sharpness, s.changed) for s in samples], axis=0
    ).tolist()
    exposure = min(1, brightness / 0.12, (1 - brightness) / 0.08, contrast / 0.05)
    quality = resolution * exposure * min(1, 0.4 + sharpness * 4) * max(0.5, 1 - shake)
    camera = "shaky" if shake > _SHAKING else "moving" if speed > _MOVING else "steady"
    return {"motion": round(changed, 2), "camera": camera, "quality": round(quality, 2)}
