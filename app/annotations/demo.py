"""What the demo's model answers when it annotates. It has a script for the built-in schemas only."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from app.annotations.citations import JUSTIFICATION_SUFFIX
from app.annotations.dialects import Schema, fits
from app.annotations.sections import options_of
from app.common.llm import UUID_FIELD, Medium, Prompt
from app.demo.world import Scene, identify

Script = Mapping[str, tuple[Any, dict[str, Any]]]
"""By a field's name: its value, and its justification."""

_UNSCRIPTED = "The demo's model has no script for this."
_QUOTES = {
    "occasion": (r" at ([^.\n]+)", "The headline names the occasion."),
    "place": (r"The setting is ([^.\n]+)", "The article describes the setting."),
    "credit": (r"comes from ([^,\n]+)", "The article names its publication."),
    "presented_as": (r"(all invented)", "The article says that none of it is real."),
}


def answer(prompt: Prompt) -> dict[str, Any] | None:
    if not any(isinstance(part, str) and part.startswith("Document UUID:") for part in prompt.parts):
        return None
    sections = prompt.schema["properties"]
    heading, _, text = str(prompt.parts[1]).split("\n", 2)
    filled: dict[str, Any] = {}
    if "document" in sections:
        filled["document"] = _fill(sections["document"], _read_page(heading.split()[-1], text))
    for label, medium in pairwise(prompt.parts) if "per_image" in sections else ():
        if isinstance(label, str) and isinstance(medium, Medium):
            uuid, scene = label.split()[-1], identify(medium.data)
            entry = _fill(sections["per_image"]["items"], _look_at(uuid, scene) if scene else {})
            filled.setdefault("per_image", []).append(entry | {UUID_FIELD: uuid})
    return filled


def _read_page(uuid: str, text: str) -> Script:
    script: dict[str, tuple[Any, dict[str, Any]]] = {"date": (None, {"reasoning": "The page gives no date."})}
    for name, (pattern, reasoning) in _QUOTES.items():
        if found := re.search(pattern, text):
            span = {"asset_uuid": uuid, "start": found.start(1), "end": found.end(1), "snippet": found[1]}
            value = "fiction" if name == "presented_as" else found[1]
            script[name] = value, {"reasoning": reasoning, "text_spans": [span]}
    return script


def _look_at(uuid: str, scene: Scene) -> Script:
    regions = [
        {"asset_uuid": uuid, "box": asdict(box) | {"label": "facing the camera"}} for box in scene.faces
    ]
    real = scene.kind == "real"
    people = f"{len(regions)} people" if len(regions) > 1 else "one person"
    seen = f"A drawing of {people}, set against {scene.setting}."
    return {
        "description": (seen, {"reasoning": "That is what is drawn."}),
        "arrangement": (
            "posed together" if real else "apart",
            {"reasoning": "They stand side by side, looking ahead.", "image_regions": regions},
        ),
        "overlaid_text": (None, {"reasoning": "No caption covers the picture."}),
        "signs_of_editing": (
            "none" if real else "clear",
            {"reasoning": "One backdrop runs behind everyone." if real else "The people were pasted in."},
        ),
    }


def _fill(schema: Schema, script: Script) -> Any:
    """The script's value for each field that it knows and that it fits, and a placeholder for the rest."""
    schema = options_of(schema)[0]
    entry = _placeholder(schema)
    for name, (value, why) in script.items():
        if name in entry and fits(value, schema["properties"][name]):
            entry[name] = value
            if name + JUSTIFICATION_SUFFIX in entry:
                entry[name + JUSTIFICATION_SUFFIX] = why
    return entry


def _placeholder(schema: Schema) -> Any:
    """The emptiest value of the right kind. The engine leaves it out if it misses a pattern or the like."""
    options = options_of(schema)
    match next((option for option in options if option.get("type") == "null"), options[0]):
        case {"$ref": _}:  # Only a justification is a reference.
            return {"reasoning": _UNSCRIPTED}
        case {"enum": choices}:
            return choices[-1]
        case {"properties": members}:
            return {name: _placeholder(member) for name, member in members.items()}
        case {"items": item} as array:
            return [_placeholder(item)] * min(int(array.get("minItems", 0)), 3)
        case {"type": "integer" | "number"} as number:
            return number.get("minimum", min(number.get("maximum", 0), 0))
        case other:
            return {"string": _UNSCRIPTED, "boolean": False}.get(other["type"])
