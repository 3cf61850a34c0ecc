"""A schema to annotate to, which of its fields a run justifies, and the schemas that every user has."""

import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator
from pydantic.alias_generators import to_camel, to_snake

from app.annotations.dialects import Schema, bad_schema
from app.annotations.sections import MAX_FIELDS, members_of, read_sections
from app.common.shapes import Input
from app.evidence.people import fold

DEFAULT_PROMPT = "Say why, and cite the evidence."

JustificationPrompt = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]

# Open Politics HQ's names for our fields, and the rest of what its exports hold.
_OTHER_SPELLINGS = {
    "output_contract": "jsonSchema",
    "field_specific_justification_configs": "justifications",
}
_BOOKKEEPING = {
    *("description", "version", "tags", "target_level", "is_active", "annotation_count"),
    *("id", "uuid", "infospace_id", "user_id", "created_at", "updated_at"),
}

# A `per_image` field whose own name plainly asks who is pictured. Rekognition alone says that.
_SOMEONE = r"(?:persons?|people|faces?|subjects?|celebrit(?:y|ies)|man|woman|actors?|individuals?)"
_ASKS_WHO = re.compile(
    rf"who(?: ?is.*)?|identit(?:y|ies)|celebrit(?:y|ies)|(?:full|first|last|sur) ?names?"
    rf"|{_SOMEONE} ?(?:names?|identit(?:y|ies)|identified|recogni[sz]ed)"
    rf"|(?:names? ?of|identified|recogni[sz]ed) ?(?:the )?{_SOMEONE}"
)


class FieldJustification(Input):
    enabled: bool = True
    custom_prompt: JustificationPrompt | None = None


class AnnotationSchema(Input):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    instructions: Annotated[str, StringConstraints(max_length=8000)] = ""
    json_schema: dict[str, Any]
    """An object whose properties are one or more of `document`, `per_image` and `per_audio`.

    Without them, its properties are the document's fields.
    """
    justifications: dict[str, FieldJustification] = Field(default={}, max_length=MAX_FIELDS)
    """By a field's dotted path, such as `per_image.setting`, or by the end of one, such as `setting`."""

    @model_validator(mode="before")
    @classmethod
    def _respelt(cls, given: Any) -> Any:
        """Takes a bare JSON Schema, or a schema from Open Politics HQ."""
        if not isinstance(given, dict):
            return given
        if given.keys() & {"properties", "$ref", "allOf"}:
            name, about = (given.get(key) for key in ("title", "description"))
            return {"name": str(name or "Untitled")[:100], "instructions": about or "", "jsonSchema": given}
        if not (theirs := [key for key in given if to_snake(key) in _OTHER_SPELLINGS]):
            return given
        ours = {key: given[key] for key in given if key not in theirs and to_snake(key) not in _BOOKKEEPING}
        for key in theirs:
            if (name := _OTHER_SPELLINGS[to_snake(key)]) in map(to_camel, ours):
                raise ValueError(f"give {key} or {name}, not both")
            ours[name] = given[key] or {}
        return ours | {"instructions": given.get("instructions") or given.get("description") or ""}

    def sections(self) -> dict[str, Schema]:
        """Raises BadInput with the cause."""
        sections = read_sections(self.json_schema)
        paths = {path for name, section in sections.items() for path, _ in members_of(section, name)}
        if not paths:
            raise bad_schema("properties", "it has no fields")
        if unknown := sorted(self.justifications.keys() - {end for path in paths for end in _endings(path)}):
            raise bad_schema(unknown[0], "justifications names it, but there is no such field")
        for path, _ in members_of(sections.get("per_image", {}), "per_image"):
            if _ASKS_WHO.fullmatch(fold(path.rpartition(".")[2])):
                raise bad_schema(path, "annotations never say who is in a picture")
        return sections

    def justification(self, path: str, field: Schema) -> FieldJustification:
        """The entry that names most of the field's path, or else what the field says of itself."""
        for ending in _endings(path):
            if ending in self.justifications:
                return self.justifications[ending]
        asks, prompt = field.get("include_justification"), field.get("justification_prompt", "")
        return FieldJustification.model_construct(enabled=bool(asks), custom_prompt=prompt.strip())


def _endings(path: str) -> list[str]:
    names = path.split(".")
    return [".".join(names[start:]) for start in range(len(names))]


class Mode(StrEnum):
    NONE = "NONE"
    SCHEMA_DEFAULT = "SCHEMA_DEFAULT"
    ALL_WITH_GLOBAL_PROMPT = "ALL_WITH_GLOBAL_PROMPT"
    ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT = "ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT"


class RunOptions(Input):
    justification_mode: Mode = Mode.SCHEMA_DEFAULT
    default_prompt: JustificationPrompt | None = None
    """For a justified field that has no prompt of its own."""
    global_prompt: JustificationPrompt | None = None
    """For every field, in `ALL_WITH_GLOBAL_PROMPT`."""
    include_thoughts: bool = False


def justification_prompts(
    schema: AnnotationSchema, sections: Mapping[str, Schema], options: RunOptions
) -> dict[str, str]:
    """The prompt for each field that this run justifies, by path."""
    mode, prompts = options.justification_mode, {}
    if mode is Mode.NONE:
        return {}
    for path, field in (member for name, section in sections.items() for member in members_of(section, name)):
        own = schema.justification(path, field)
        # A group is explained by its members, unless the schema asks for more.
        if own.enabled or (mode is not Mode.SCHEMA_DEFAULT and not any(members_of(field, path))):
            chosen = options.global_prompt if mode is Mode.ALL_WITH_GLOBAL_PROMPT else own.custom_prompt
            prompts[path] = chosen or options.default_prompt or DEFAULT_PROMPT
    return prompts


BUILT_IN = {
    file.stem: AnnotationSchema.model_validate_json(file.read_bytes())
    for file in sorted(Path(__file__).with_name("built_in").glob("*.json"))
}
"""By id."""
