"""What annotations lend to shots: words to rank them on, and details to cut to."""

from collections.abc import Iterator, Sequence
from typing import Any

from app.annotations.contract import JUSTIFICATION_SUFFIX
from app.evidence.photos import Box
from app.reels.shots import Note


def note_of(values: Sequence[dict[str, Any]]) -> Note:
    """From the annotations of one photo. Only regions that passed their check are used."""
    texts, regions = [], dict[str, Box]()
    for name, value in (leaf for each in values for leaf in _leaves("", each)):
        if isinstance(value, str):
            texts.append(value)
        elif name.endswith(JUSTIFICATION_SUFFIX):
            for box in (region["box"] for region in value["image_regions"] if region["supported"]):
                regions.setdefault(box["label"], Box(box["left"], box["top"], box["width"], box["height"]))
    return Note(" ".join(dict.fromkeys(texts)), regions)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif isinstance(value, dict) and not name.endswith(JUSTIFICATION_SUFFIX):
        for member in value.items():
            yield from _leaves(*member)
    else:
        yield name, value
