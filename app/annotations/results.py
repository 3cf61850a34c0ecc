"""What a model's answer comes to, once it has been checked."""

from typing import Any, Literal

from app.shapes import Shape


class Thoughts(Shape):
    text: str
    """The model's own summary of its thinking. Nothing in it has been checked."""


class Annotation(Shape):
    asset_uuid: str
    kind: Literal["document", "image", "audio"]
    value: dict[str, Any]
    """Fits its section of the schema. A justified field has `<field>_justification` beside it."""
    thoughts: Thoughts | None = None
    """Only on the document's annotation, and only if they were asked for and returned."""


class Skipped(Shape):
    """How much of the answer was not used, by cause."""

    missing_uuid: int = 0
    unknown_uuid: int = 0
    """It is not a child of this document."""
    wrong_kind: int = 0
    """An image's UUID under `per_audio`, or the reverse."""
    repeated_uuid: int = 0
    """Every entry that shares a UUID is skipped: only position could choose between them."""
    invalid: int = 0
    """Entries that do not fit the schema."""
    invalid_fields: int = 0
    """Optional fields that were left out of an entry because they do not fit."""


class Reading(Shape):
    annotations: tuple[Annotation, ...]
    """The document's first, then the children's, in the asset's order."""
    skipped: Skipped
    unanswered: tuple[str, ...]
    """The UUIDs that the schema asks about and that got no usable entry."""
