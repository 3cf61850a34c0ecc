"""What a model is asked about a shot: one annotation schema, for frames and for speech."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any, get_args

from app.annotations.annotator import MAX_CALLS
from app.annotations.citations import WITHHELD
from app.annotations.engine import Engine
from app.annotations.schemas import AnnotationSchema
from app.common.llm import LanguageModel
from app.common.llm_media import Asset, Medium
from app.errors import BudgetSpent, InvalidAnswer, ServiceError
from app.reels.footage.log import CameraMovement, ShotReading, ShotSize
from app.reels.model_calls import ModelCalls, record
from app.reels.views import FootageQuote, ReadingCall
from app.reels.wording import one_line

_LONGEST_TEXT = 200
_LONGEST_TRANSCRIPT = 2000
_MAX_SUBJECTS = 6
_CAPITALISED = re.compile(r"[^\W\d_][\w'’-]*")


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


FOOTAGE = AnnotationSchema(
    name="Footage",
    instructions=(
        "You log footage for a film editor. Each image shows four frames of one shot, in reading order. "
        "Describe people only by what they do or wear, and use no proper names for people or places. "
        "Write down what is said in each clip, word for word, with no speaker names."
    ),
    json_schema=record(
        per_image=record(
            shot_size={"enum": list(get_args(ShotSize))},
            camera_movement={"enum": list(get_args(CameraMovement))},
            composition=_text("A few words on the framing and the light."),
            subjects={"type": "array", "items": _text("A thing or a kind of person, in lower case.")},
            action=_text("What happens, in a few words."),
            quality={
                "type": "integer",
                "minimum": 1,
                "maximum": 10,
                "description": "Focus, exposure and steadiness. 10 is fit to broadcast.",
            },
            description=_text("One sentence that an editor could search."),
            face_visible={"type": "boolean", "description": "Whether any face can be seen clearly."},
        ),
        per_audio=record(transcript=_text("Empty if nothing is said.")),
    ),
)


def reading_of(value: Mapping[str, Any]) -> ShotReading:
    """From an image's annotation."""
    texts = {name: _unnamed(value[name]) for name in ("composition", "action", "description")}
    subjects = [_unnamed(subject) for subject in value["subjects"][:_MAX_SUBJECTS]]
    return ShotReading.model_validate({**value, **texts, "subjects": subjects})


def transcript_of(value: Mapping[str, Any]) -> str:
    """From a clip's annotation."""
    return one_line(value["transcript"], _LONGEST_TRANSCRIPT)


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
    engine, usd = Engine(FOOTAGE), 0.0
    for call in calls:
        pictures = (Medium("image", b"", "image/jpeg") for _ in range(call.pictures))
        clips = (
            Medium("audio", bytes(round(s * call.BYTES_A_SECOND)), "audio/mpeg", seconds=s)
            for s in call.clips
        )
        if media := (*pictures, *clips):
            usd += model.most_usd(engine.prompt(Asset(media=media)))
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
    said = {each.asset_uuid: transcript_of(each.value) for each in annotations}
    heard = {id_: said[clip.uuid] for id_, clip in clips.items() if clip.uuid in said}
    if len(heard) < len(clips):
        notes.append("A clip has no transcript, because the model's answer could not be used.")
    await calls.answers.put("transcripts", json.dumps(heard))
    return heard
