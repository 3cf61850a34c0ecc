"""The schemas that every user has."""

from collections.abc import Mapping
from typing import Any

from app.annotations.schemas import AnnotationSchema, FieldJustification


def _fields(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _text(description: str) -> dict[str, Any]:
    return {"type": ["string", "null"], "description": description}


_CONTEXT = AnnotationSchema(
    name="Occasion and setting",
    instructions=(
        "The document is the page that published the images. Report what the page says of the occasion, "
        "and what can be seen in each image. Use null for what the page does not say: never guess."
    ),
    json_schema=_fields(
        document=_fields(
            occasion=_text("The event at which the page says the photo was taken."),
            place=_text("Where the page says it was taken."),
            date=_text("When the page says it was taken, as written."),
        ),
        per_image=_fields(
            description={"type": "string", "description": "One sentence on what is visible, naming nobody."},
            arrangement={
                "enum": ["posed together", "interacting", "same group", "apart", "unclear"],
                "description": "How the main people stand to each other in the frame.",
            },
        ),
    ),
    justifications={
        "document.occasion": FieldJustification(custom_prompt="Quote the words that name the occasion."),
        "document.place": FieldJustification(custom_prompt="Quote the words that name the place."),
        "document.date": FieldJustification(custom_prompt="Quote the date."),
        "per_image.arrangement": FieldJustification(custom_prompt="Mark where each main person is."),
    },
)

_PROVENANCE = AnnotationSchema(
    name="Credit and editing",
    instructions=(
        "The document is the page that published the images. Look for who is credited for them, and for "
        "signs that an image was edited or is not what the page presents it as."
    ),
    json_schema=_fields(
        document=_fields(
            credit=_text("The photographer, agency or publication that the page credits."),
            presented_as={"enum": ["news photo", "file photo", "illustration", "fiction", "not stated"]},
        ),
        per_image=_fields(
            overlaid_text=_text("Any watermark or caption printed over the picture."),
            signs_of_editing={
                "enum": ["none", "slight", "clear"],
                "description": "Seams, or light, scale or edges that do not match.",
            },
        ),
    ),
    justifications={
        "document.credit": FieldJustification(custom_prompt="Quote the credit."),
        "document.presented_as": FieldJustification(custom_prompt="Quote the words that show it."),
        "per_image.signs_of_editing": FieldJustification(custom_prompt="Mark each sign in the picture."),
    },
)

BUILT_IN: Mapping[str, AnnotationSchema] = {"context": _CONTEXT, "provenance": _PROVENANCE}
"""By id."""
