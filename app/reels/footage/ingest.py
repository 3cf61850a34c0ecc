"""The command's work on a folder of footage: split each file once, and have a model read each shot once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from app.annotations.annotator import MAX_CALLS
from app.annotations.uploads import MAX_FILES, Upload
from app.annotations.views import AssetName, NewRun, RunView, SchemaView
from app.cli.client import Client
from app.common.scratch import replacing
from app.errors import BadInput, SameframeError, ServiceError
from app.reels.footage import samples
from app.reels.footage.decoding import UNREADABLE, Recording
from app.reels.footage.files import Found, Unusable, fault
from app.reels.footage.log import FootageFile, FootageShot
from app.reels.footage.measuring import measure
from app.reels.footage.reading import FOOTAGE, reading_of, transcript_of
from app.reels.footage.splitting import split
from app.reels.views import MAX_READING_CALLS, FootageQuote, NewCut, NewFootageQuote, ReadingCall

_API = "/api/annotations"
_WIDE = ("extreme wide", "wide")


@dataclass(frozen=True)
class Question:
    """One picture or clip that a model has yet to read."""

    fingerprint: str
    shot: int
    kind: Literal["image", "audio"]


class Footage:
    """The recordings of a folder with their shots. Each file's log is kept in `logs`, by its fingerprint."""

    def __init__(self, logs: Path) -> None:
        self._logs = logs
        self.recordings: dict[str, Recording] = {}

    @property
    def files(self) -> list[FootageFile]:
        return [recording.file for recording in self.recordings.values()]

    def split(
        self, found: Found, skip: Callable[[str, str], None], on_progress: Callable[[float], None]
    ) -> None:
        """`skip` is told each file's name and fault, and `on_progress` the share done. Blocks."""
        total, done = sum(each.file.seconds for each in found.recordings.values()) or 1, 0.0
        for key, recording in found.recordings.items():

            def report(seconds: float, before: float = done) -> None:
                on_progress(min((before + seconds) / total, 1))

            try:
                file = self._kept(key, recording.file) or split(recording.file, measure(recording, report))
                if not file.shots:
                    raise Unusable(
                        "has no shot of a second or more" if file.size else "has no speech, and no picture"
                    )
            except (Unusable, *UNREADABLE) as error:
                skip(recording.file.name, fault(error))
            else:
                self.recordings[key] = replace(recording, file=file)
                self._keep(key)
            done += recording.file.seconds

    def unread(self) -> list[list[Question]]:
        """In groups, one for each call."""

        def questions() -> Iterator[Question]:
            for key, recording in self.recordings.items():
                for index, shot in enumerate(recording.file.shots):
                    if recording.file.size and shot.reading is None:
                        yield Question(key, index, "image")
                    if shot.type == "SOT" and shot.transcript is None:
                        yield Question(key, index, "audio")

        every = list(questions())
        return [every[start : start + MAX_FILES] for start in range(0, len(every), MAX_FILES)]

    def call_for(self, questions: Sequence[Question]) -> ReadingCall:
        heard = [(self.recordings[q.fingerprint].file, self._shot(q)) for q in questions if q.kind == "audio"]
        clips = [round(file.seconds_of(shot), 2) for file, shot in heard]
        return ReadingCall(pictures=len(questions) - len(clips), clips=clips)

    def sample(self, question: Question) -> bytes:
        make = samples.sheet if question.kind == "image" else samples.speech
        return make(self.recordings[question.fingerprint], self._shot(question))

    def learn(self, question: Question, value: dict[str, Any]) -> None:
        """Take a model's annotation into the log."""
        shot, changes = self._shot(question), dict[str, Any]()
        if question.kind == "audio":
            changes["transcript"] = transcript_of(value)
        else:
            changes["reading"] = reading = reading_of(value)
            if shot.type != "SOT":
                changes["type"] = "GV" if reading.shot_size in _WIDE else "CUTAWAY"
        recording = self.recordings[question.fingerprint]
        shots = list(recording.file.shots)
        shots[question.shot] = shot.model_copy(update=changes)
        file = recording.file.model_copy(update={"shots": tuple(shots)})
        self.recordings[question.fingerprint] = replace(recording, file=file)
        self._keep(question.fingerprint)

    def _shot(self, question: Question) -> FootageShot:
        return self.recordings[question.fingerprint].file.shots[question.shot]

    def _path(self, key: str, file: FootageFile) -> Path:
        return self._logs / f"{key}-{file.rate:.2f}.json"

    def _kept(self, key: str, probed: FootageFile) -> FootageFile | None:
        """A file that was moved or renamed is still known."""
        with suppress(OSError, ValidationError):
            kept = FootageFile.model_validate_json(self._path(key, probed).read_bytes())
            return kept.model_copy(update={"id": probed.id, "name": probed.name})
        return None

    def _keep(self, key: str) -> None:
        file = self.recordings[key].file
        path = self._path(key, file)
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(file.model_dump_json().encode())
        except OSError as error:
            raise BadInput("bad_file", f"{path} cannot be written: {error.strerror}.") from None


@dataclass
class Reader:
    """Has a model read footage, as annotation runs, within what is left of the command's budgets."""

    client: Client
    footage: Footage
    say: Callable[[str], None]
    calls_left: int | None
    usd_left: float | None
    spent_usd: float = 0
    _hears: bool = True

    def planned(self) -> list[list[Question]]:
        """The calls to make now. Each is a job, and a client may start only so many in an hour."""
        return self.footage.unread()[: min(MAX_READING_CALLS, self.calls_left or MAX_READING_CALLS)]

    def quote(self, cut: NewCut) -> FootageQuote:
        calls = NewFootageQuote(cut=cut, calls=list(map(self.footage.call_for, self.planned())))
        return self.client.send("/api/reels/footage-quotes", calls, FootageQuote)

    def read(self) -> None:
        """A failure ends the reading and is told. What has been read is kept."""
        planned = self.planned()
        schema = self.client.send(f"{_API}/schemas", FOOTAGE, SchemaView)
        try:
            for number, questions in enumerate(planned, 1):
                self.say(f"Reading the shots: call {number} of {len(planned)}.")
                self._read(schema.id, questions)
        except SameframeError as error:
            remedy = error.remedy if isinstance(error, ServiceError) else ""
            self.say(f"The reading stopped. {error.message} {remedy}".strip())
        finally:
            self.client.delete(f"{_API}/schemas/{schema.id}")

    def _read(self, schema_id: str, questions: Sequence[Question]) -> None:
        if not (questions := [each for each in questions if self._hears or each.kind == "image"]):
            return
        if self.calls_left is not None and self.calls_left < MAX_CALLS:
            raise BadInput(
                "budget_spent", f"A reading may take {MAX_CALLS} calls, and --llm-calls leaves fewer."
            )
        ended, by_uuid = self._run(schema_id, questions)
        self.spent_usd += ended.spent.usd
        if self.calls_left is not None:
            self.calls_left -= ended.spent.llm_calls
        if self.usd_left is not None:
            self.usd_left = max(round(self.usd_left - ended.spent.usd, 6), 0.0)
        for annotation in ended.result.annotations if ended.result else ():
            self.footage.learn(by_uuid[annotation.asset_uuid], annotation.value)
        self.client.delete(f"{_API}/runs/{ended.id}")
        if ended.error and ended.error.code == "no_sound" and self._hears:
            self.say("The model takes no sound, so speech has no transcript.")
            self._hears = False
            self._read(schema_id, questions)
        elif ended.error:
            raise ended.error.as_error()

    def _run(self, schema_id: str, questions: Sequence[Question]) -> tuple[RunView, dict[str, Question]]:
        try:
            files = [(each.kind, self.footage.sample(each)) for each in questions]
        except UNREADABLE as error:
            raise BadInput("bad_media", f"A file {fault(error)}.") from None
        upload = self.client.upload(f"{_API}/uploads", files, Upload)
        try:
            new = NewRun(schema_id=schema_id, asset=AssetName(upload_id=upload.id), usd=self.usd_left)
            started = self.client.send(f"{_API}/runs", new, RunView)
            ended = self.client.follow(f"{_API}/runs/{started.id}", RunView)
        finally:
            self.client.delete(f"{_API}/uploads/{upload.id}")
        return ended, {file.uuid: each for file, each in zip(upload.files, questions, strict=True)}
