"""What the demo's model answers when it annotates. It has a script for the built-in schemas only."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from app.annotations.constraints import checker
from app.annotations.placeholders import UNSCRIPTED, placeholders, with_limits
from app.annotations.schema_tree import JUSTIFICATION_SUFFIX
from app.demo.world import Scene, identify
from app.llm import Media, Prompt
from app.llm_media import UUID_FIELD

Script = Mapping[str, tuple[Any, dict[str, Any]]]
"""By a field's name: its value, and its justification."""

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
    for label, medium in pairwise(prompt.parts):
        if isinstance(label, str) and isinstance(medium, Media):
            section, uuid = f"per_{label.split()[0].lower()}", label.split()[-1]
            if section in sections:
                scene = identify(medium.data) if section == "per_image" else None
                # It cannot hear, and an invented transcript would be shown as someone's words.
                script = _look_at(uuid, scene) if scene else {"transcript": ("", {"reasoning": UNSCRIPTED})}
                filled.setdefault(section, []).append(
                    _fill(sections[section]["items"], script) | {UUID_FIELD: uuid}
                )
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


def _fill(schema: Mapping[str, Any], script: Script) -> Any:
    """The script's value for each field that it knows and that it fits, and a placeholder for the rest."""
    whole = with_limits(schema)
    entry: dict[str, Any] = next(placeholders(whole), {})
    fits = checker(whole)
    for name, (value, why) in script.items():
        if name in entry and fits(entry | {name: value}):
            entry[name] = value
            if name + JUSTIFICATION_SUFFIX in entry:
                entry[name + JUSTIFICATION_SUFFIX] = why
    return entry
