"""The demo's sample files, and what its model says of them and of its photos. The script is in demo.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from app.annotations.citations import JUSTIFICATION_SUFFIX
from app.annotations.dialects import Schema, fits
from app.annotations.files import find_assets
from app.annotations.sections import options_of
from app.annotations.uploads import content_id
from app.common.llm import UUID_FIELD, Prompt
from app.demo.world import Scene, identify

Script = Mapping[str, tuple[Any, dict[str, Any]]]
"""By a field's name: its value, and its justification."""

_UNSCRIPTED = "The demo's model has no script for this."
_MEDIA_CITATIONS = {"image_regions", "audio_segments"}
_SAMPLES = Path(__file__).with_name("static") / "samples"


@cache
def samples() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(_SAMPLES.iterdir())}


def is_sample(owner: str, upload_id: str | None) -> bool:
    """Whether the upload is one of the sample folder's assets, unchanged."""
    assets = find_assets({name: len(data) for name, data in samples().items()})
    return upload_id in {content_id(owner, [(name, samples()[name]) for name in a.paths]) for a in assets}


def answer(prompt: Prompt) -> dict[str, Any] | None:
    if not any(isinstance(part, str) and part.startswith("Document UUID:") for part in prompt.parts):
        return None
    sections = prompt.schema["properties"]
    heading, _, text = str(prompt.parts[1]).split("\n", 2)
    script = dict(_read(text, heading.split()[-1], prompt.media[0].uuid if prompt.media else ""))
    filled = {"document": _fill(sections["document"], script)} if "document" in sections else {}
    for medium in prompt.media:
        if (section := f"per_{medium.kind}") in sections:
            scene = identify(medium.data)
            entry = _fill(sections[section]["items"], _look_at(medium.uuid, scene) if scene else script)
            filled.setdefault(section, []).append(entry | {UUID_FIELD: medium.uuid})
    return filled


def _read(text: str, uuid: str, medium_uuid: str) -> Iterator[tuple[str, tuple[Any, dict[str, Any]]]]:
    scripts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for name, said in next(fields for sign, fields in scripts.items() if sign in text).items():
        found = re.search(said["pattern"], text) if "pattern" in said else None
        why = {kind: [said[kind] | {"asset_uuid": medium_uuid}] for kind in said.keys() & _MEDIA_CITATIONS}
        if quote := found[1] if found else said.get("quote"):
            span = {"start": found.start(1), "end": found.end(1)} if found else {}
            why["text_spans"] = [span | {"asset_uuid": uuid, "snippet": quote}]
        reasoning = said.get("reasoning", "The file states it.")
        yield name, (said.get("value", quote), {"reasoning": reasoning, **why})


def _look_at(uuid: str, scene: Scene) -> Script:
    regions = [
        {"asset_uuid": uuid, "box": asdict(box) | {"label": "facing the camera"}} for box in scene.faces
    ]
    real = scene.kind == "real"
    people = f"{len(regions)} people" if len(regions) > 1 else "one person"
    seen = f"A drawing of {people}, set against {scene.setting}."
    return {
        "description": (seen, {"reasoning": "That is what is drawn.", "image_regions": regions}),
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
