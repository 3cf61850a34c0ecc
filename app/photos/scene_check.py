"""The scene check: a model says whether a photo is one real scene. It may veto, and can never accept."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from typing import Any

import structlog

from app.budget import Wallet
from app.common.llm import (
    UUID_FIELD,
    Asset,
    LanguageModel,
    Medium,
    Prompt,
    Question,
    Reply,
    match_by_uuid,
    parse_json,
    system_message,
    user_message,
)
from app.errors import InvalidAnswer
from app.photos.prepare import shrink

log = structlog.get_logger()

TIMEOUT_SECONDS = 15.0
_TOKENS_PER_PHOTO = 100

_REASONS = {
    "composite": "It is several pictures put together.",
    "poster": "It is a poster, a cover or other artwork, or someone in it is only a picture on one.",
    "screen": "Someone in it is only a picture on a screen.",
    "waxwork": "It shows a waxwork, a statue or a cut-out.",
    "drawing": "It is a drawing or a painting.",
    "generated": "It looks generated or faked.",
}
_OTHER_REASON = "It is not a photo of one real scene."

_TASK = (
    "For each image, decide whether it is one photograph of one real scene, with its main people "
    "physically there together. single_scene is false for a composite (split, collage, inset or "
    "pasted-in person), a poster or cover, a main person who appears only on a screen or in a picture, "
    "a waxwork, statue or cut-out, a drawing, or a plainly generated picture: then give the flaw. "
    "Captions, logos, borders and backdrops do not matter. Give no entry for an image that you cannot see."
)
_FINDING = {
    "type": "object",
    "properties": {
        UUID_FIELD: {"type": "string"},
        "single_scene": {"type": "boolean"},
        "flaw": {"enum": list(_REASONS), "type": "string"},
    },
    "required": [UUID_FIELD, "single_scene"],
}
_SCHEMA = {
    "type": "object",
    "properties": {
        "document": {"type": "object", "properties": {}, "required": []},
        "per_image": {"type": "array", "items": _FINDING},
    },
    "required": ["document", "per_image"],
}


class ModelSceneChecker:
    """Implements `SceneChecker`, on a model that is taken to see."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    @property
    def sees(self) -> bool:
        return self._model.sees

    async def check(self, jpegs: Mapping[str, bytes], wallet: Wallet) -> Mapping[str, str | None]:
        if not jpegs:
            return {}
        question = await asyncio.to_thread(scene_question, jpegs)
        reply = await wallet.ask(self._model, question.prompt)
        try:
            return question.read(reply)
        except InvalidAnswer as error:
            log.warning("model_answer_dropped", model=self._model.name, why=str(error))
            return {}


def scene_question(jpegs: Mapping[str, bytes]) -> Question[dict[str, str | None]]:
    """Blocks while it shrinks the pictures."""
    media = tuple(Medium("image", shrink(jpeg), "image/jpeg", uuid) for uuid, jpeg in jpegs.items())
    asset = Asset(media=media)
    prompt = Prompt(
        system_message(asset),
        tuple(user_message(_TASK, asset)),
        _SCHEMA,
        max_tokens=_TOKENS_PER_PHOTO * (len(media) + 1),
        temperature=0.1,
        timeout_seconds=TIMEOUT_SECONDS,
    )

    def read(reply: Reply) -> dict[str, str | None]:
        skipped = Counter[str]()
        entries = match_by_uuid(parse_json(reply.text).get("per_image"), "image", asset, skipped)
        usable = [uuid for uuid in jpegs if isinstance(entries.get(uuid, {}).get("single_scene"), bool)]
        if skipped := skipped + Counter(invalid=len(entries) - len(usable)):
            log.warning("scene_findings_skipped", **skipped)
        return {uuid: _veto(entries[uuid]) for uuid in usable}

    return Question(prompt, read)


def _veto(entry: Mapping[str, Any]) -> str | None:
    return None if entry["single_scene"] else _REASONS.get(str(entry.get("flaw")), _OTHER_REASON)
