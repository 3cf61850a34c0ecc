"""A saved schema, and how a run decides which of its fields are justified."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StringConstraints

from app.annotations.contract import MOST_FIELDS, Node, read_contract, refusal
from app.annotations.faces import refuse_naming
from app.shapes import Shape

DEFAULT_PROMPT = "Say why, and cite the evidence."

JustificationPrompt = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class FieldJustification(Shape):
    model_config = ConfigDict(extra="forbid")

    enabled: bool = True
    custom_prompt: JustificationPrompt | None = None


class AnnotationSchema(Shape):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    instructions: Annotated[str, StringConstraints(max_length=8000)] = ""
    json_schema: dict[str, Any]
    """An object whose properties are one or more of `document`, `per_image` and `per_audio`."""
    justifications: dict[str, FieldJustification] = Field(default={}, max_length=MOST_FIELDS)
    """By a field's dotted path, such as `per_image.setting`."""

    def contract(self) -> dict[str, Node]:
        """Its sections. Raises BadInput with the cause."""
        contract = read_contract(self.json_schema)
        paths = {member.path for node in contract.values() for member in node.properties()}
        if not paths:
            raise refusal("properties", "it has no fields")
        if unknown := sorted(self.justifications.keys() - paths):
            raise refusal(unknown[0], "justifications names it, but there is no such field")
        if images := contract.get("per_image"):
            refuse_naming(images.properties())
        return contract


class Mode(StrEnum):
    NONE = "NONE"
    SCHEMA_DEFAULT = "SCHEMA_DEFAULT"
    ALL_WITH_GLOBAL_PROMPT = "ALL_WITH_GLOBAL_PROMPT"
    ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT = "ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT"


class RunOptions(Shape):
    model_config = ConfigDict(extra="forbid")

    justification_mode: Mode = Mode.SCHEMA_DEFAULT
    default_prompt: JustificationPrompt | None = None
    """For a justified field that has no prompt of its own."""
    global_prompt: JustificationPrompt | None = None
    """For every field, in `ALL_WITH_GLOBAL_PROMPT`."""
    include_thoughts: bool = False


def justification_prompts(
    schema: AnnotationSchema, contract: Mapping[str, Node], options: RunOptions
) -> dict[str, str]:
    """The prompt for each field that this run justifies, by path."""
    mode, prompts = options.justification_mode, {}
    if mode is Mode.NONE:
        return {}
    for member in (member for node in contract.values() for member in node.properties()):
        own = schema.justifications.get(member.path, FieldJustification(enabled=False))
        # A group is explained by its members, unless the schema asks for more.
        if own.enabled or (mode is not Mode.SCHEMA_DEFAULT and member.is_leaf):
            chosen = options.global_prompt if mode is Mode.ALL_WITH_GLOBAL_PROMPT else own.custom_prompt
            prompts[member.path] = chosen or options.default_prompt or DEFAULT_PROMPT
    return prompts
