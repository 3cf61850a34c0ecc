"""A model's reading of shots: one annotation schema for frames and clips, its price, and running it."""

import asyncio
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from app.annotations.citations import WITHHELD
from app.annotations.engine import MAX_CALLS, Engine
from app.annotations.files import MAX_FILES
from app.annotations.schemas import AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.uploads import Upload
from app.annotations.views import AssetName, NewRun, RunView, SchemaView
from app.common.llm import Asset, LanguageModel, Medium, plain_schema, record
from app.errors import BadInput, BudgetSpent, InvalidAnswer, SameframeError, ServiceError
from app.photos.prepare import MODEL_SIDE, small_jpeg
from app.reels.editor import ModelCalls
from app.reels.footage.decoding import UNREADABLE, Recording, framed, frames_at, to_image
from app.reels.footage.folder import fault
from app.reels.footage.log import ShotReading
from app.reels.phrasing import one_line
from app.reels.views import MAX_READING_CALLS, FootageQuote, NewCut, NewFootageQuote, ReadingCall

if TYPE_CHECKING:
    from app.cli.client import Client
    from app.reels.footage.splitting import Footage

_LONGEST_TEXT = 200
_LONGEST_TRANSCRIPT = 2000
_MAX_SUBJECTS = 6
_CAPITALISED = re.compile(r"[^\W\d_][\w'’-]*")

_API = "/api/annotations"
_WIDE = ("extreme wide", "wide")

_MOMENTS = (0.1, 0.37, 0.63, 0.9)

FOOTAGE = AnnotationSchema(
    name="Footage",
    instructions=(
        "You log footage for a film editor. Each image shows four frames of one shot, in reading order. "
        "Describe people only by what they do or wear, and use no proper names for people or places. "
        "Write down what is said in each clip, word for word, with no speaker names."
    ),
    json_schema=record(
        per_image=plain_schema(ShotReading, by_alias=False),
        per_audio=record(transcript={"type": "string", "description": "Empty if nothing is said."}),
    ),
)


def reading_of(value: Mapping[str, Any]) -> ShotReading:
    """From an image's annotation."""
    texts = {name: _unnamed(value[name]) for name in ("composition", "action", "description")}
    subjects = [_unnamed(subject) for subject in value["subjects"][:_MAX_SUBJECTS]]
    return ShotReading.model_validate({**value, **texts, "subjects": subjects})


def _unnamed(text: str) -> str:
    """A model is told to name nobody. In case it does, capitalised words go, unless one starts a sentence."""
    words = one_line(text, _LONGEST_TEXT).split()
    capital = [
        bool((found := _CAPITALISED.search(word)) and found[0].istitle() and len(found[0]) > 1)
        for word in words
    ]
    kept: list[str] = []
    for index, word in enumerate(words):
        starts = index == 0 or (words[index - 1].endswith((".", "!", "?")) and not capital[index - 1])
        if not capital[index] or (starts and not any(capital[index + 1 : index + 2])):
            kept.append(word)
        elif kept[-1:] != [WITHHELD]:
            kept.append(WITHHELD)
    return " ".join(kept)


def quote(model: LanguageModel | None, calls: list[ReadingCall]) -> FootageQuote:
    """The most that these calls could cost. Blocks."""
    if model is None or not model.sees:
        return FootageQuote(model=None, most_usd=0)
    engine, picture = Engine(FOOTAGE), partial(Medium, "image", b"", "image/jpeg")
    assets = (Asset(media=tuple(picture() for _ in range(call.pictures))) for call in calls if call.pictures)
    usd = sum(model.most_usd(engine.prompt(asset)) for asset in assets)
    return FootageQuote(model=model.name, most_usd=round(usd * MAX_CALLS, 6))


async def transcripts(
    model: LanguageModel | None, calls: ModelCalls, clips: Mapping[str, Medium], notes: list[str]
) -> dict[str, str]:
    """Of a reel's uploaded clips, by their ids, in one call of its job."""
    if not clips:
        return {}
    if (kept := await calls.answers.get("transcripts")) is not None:
        return dict(json.loads(kept))
    if model is None or not model.sees:
        notes.append("Clips have no transcript, because no model that can hear is set.")
        return {}
    engine, asset = await asyncio.to_thread(Engine, FOOTAGE), Asset(media=tuple(clips.values()))
    try:
        annotations = engine.read(await calls.wallet.ask(model, engine.prompt(asset)), asset).annotations
    except (ServiceError, BudgetSpent) as error:
        notes.append(f"Clips have no transcript. {error.message}")
        return {}
    except InvalidAnswer:
        annotations = ()
    said = {each.asset_uuid: one_line(each.value["transcript"], _LONGEST_TRANSCRIPT) for each in annotations}
    heard = {id_: said[clip.uuid] for id_, clip in clips.items() if clip.uuid in said}
    if len(heard) < len(clips):
        notes.append("A clip has no transcript, because the model's answer could not be used.")
    await calls.answers.put("transcripts", json.dumps(heard))
    return heard


class _Question(NamedTuple):
    """Shots of one file that a model has yet to see. The sentences of one take share a question."""

    fingerprint: str
    shots: list[int]


@dataclass
class Reader:
    """Has a model read footage, as annotation runs, within what is left of the command's budgets."""

    client: "Client"
    footage: "Footage"
    say: Callable[[str], None]
    calls_left: int | None
    usd_left: float | None
    spent_usd: float = 0

    def unread(self) -> list[list[_Question]]:
        """In groups, one for each call."""
        every = []
        for key, recording in self.footage.recordings.items():
            views = defaultdict(list)
            for index, shot in enumerate(recording.file.shots):
                if recording.file.size and shot.reading is None:
                    views[shot.take, None if shot.type == "SOT" else index].append(index)
            every += [_Question(key, shots) for shots in views.values()]
        return [every[start : start + MAX_FILES] for start in range(0, len(every), MAX_FILES)]

    def planned(self) -> list[list[_Question]]:
        """The calls to make now. Each is a job, and a client may start only so many in an hour."""
        return self.unread()[: min(MAX_READING_CALLS, self.calls_left or MAX_READING_CALLS)]

    def quote(self, cut: NewCut) -> FootageQuote:
        calls = [ReadingCall(pictures=len(questions)) for questions in self.planned()]
        return self.client.send(
            "/api/reels/footage-quotes", NewFootageQuote(cut=cut, calls=calls), FootageQuote
        )

    def price(self, quote: FootageQuote) -> str:
        return (
            f"Frames will leave this machine: four from each of {sum(map(len, self.planned()))} shots go to"
            f" {quote.model}, for at most ${quote.most_usd:.4f}, which is paid once. Editing then takes a few"
            " calls with text, transcripts included. With --llm-calls 0, nothing is sent."
        )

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

    def _read(self, schema_id: str, questions: Sequence[_Question]) -> None:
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
            self._learn(by_uuid[annotation.asset_uuid], annotation.value)
        self.client.delete(f"{_API}/runs/{ended.id}")
        if ended.error:
            raise ended.error.as_error()

    def _run(self, schema_id: str, questions: Sequence[_Question]) -> tuple[RunView, dict[str, _Question]]:
        try:
            files = [("image", _sheet(self.footage.recordings[key], shots[0])) for key, shots in questions]
        except UNREADABLE as error:
            raise BadInput("bad_media", f"A file {fault(error)}.") from None
        upload = self.client.upload(f"{_API}/uploads", files, Upload)
        try:
            new = NewRun(schema_id=schema_id, asset=AssetName(upload_id=upload.id), usd=self.usd_left)
            ended = self.client.follow(Annotations, self.client.start(Annotations, new).id)
        finally:
            self.client.delete(f"{_API}/uploads/{upload.id}")
        return ended, {file.uuid: each for file, each in zip(upload.files, questions, strict=True)}

    def _learn(self, question: _Question, value: dict[str, Any]) -> None:
        """Take a model's annotation into the log."""
        file, reading = self.footage.recordings[question.fingerprint].file, reading_of(value)
        shots, kind = list(file.shots), "GV" if reading.shot_size in _WIDE else "CUTAWAY"
        for index in question.shots:
            changes = {"reading": reading, "type": "SOT" if shots[index].type == "SOT" else kind}
            shots[index] = shots[index].model_copy(update=changes)
        self.footage.keep(question.fingerprint, file.model_copy(update={"shots": tuple(shots)}))


def _sheet(recording: Recording, number: int) -> bytes:
    """Four small frames of a shot, as one JPEG."""
    shape, shot = recording.file.size, recording.file.shots[number]
    assert shape
    width, height = (2 * math.ceil(side * MODEL_SIDE / 4 / max(shape)) for side in shape)
    numbers = [shot.start + int((shot.end - shot.start) * moment) for moment in _MOMENTS]
    whole = Image.new("RGB", (2 * width, 2 * height))
    for index, frame in enumerate(framed(frames_at(recording, numbers), shape, (width, height))):
        whole.paste(to_image(frame), (index % 2 * width, index // 2 * height))
    return small_jpeg(whole)
