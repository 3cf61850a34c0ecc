"""The free screen: decides whether a picture was pasted together.

`python -m benchmarks.screen` fits and cross-validates the weights, `SEAM_BAR` and `LETTERING_BAR`.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence

from PIL import Image

from app.evidence.photos import Box
from app.photos.edges import EdgeMap
from app.photos.insets import has_inset
from app.photos.lettering import lettering
from app.photos.seams import Seam, Signals, find_seams

WEIGHTS = Signals(
    cover=2.88,
    faint_cover=3.38,
    foot=2.72,
    wobble=-19.43,
    contrast=5.46,
    clutter=-18.58,
    centred=2.39,
    room=4.25,
    resolution=2.19,
    ruled=3.99,
)
BIAS = -0.87
SEAM_BAR = 1.08
"""In log odds, as are the other bars for seams."""
LETTERING_BAR = 0.069
MARGIN = 0.15
"""A line nearer to the side than this leaves no room for a second picture."""

_BETWEEN_FACES_BAR = SEAM_BAR - 0.5
# Horizons, stages and caption strips are level, and stacked composites are rare.
_LEVEL_SEAM_BAR = 3.0
_LEVEL_MARGIN = 0.35
_SMALLEST_SIDE = 64
# The screen is many small NumPy calls. Two threads of them starve the event loop of the GIL.
_ONE_AT_A_TIME = threading.Lock()


def screen_pixels(image: Image.Image) -> str | None:
    """Why an RGB picture looks pasted together, or None."""
    if min(image.size) < _SMALLEST_SIDE:
        return None
    with _ONE_AT_A_TIME:
        edge_map = EdgeMap.of(image)
        if seams := _likely(find_seams(edge_map, margin=MARGIN), SEAM_BAR):
            return _describe(max(seams, key=_log_odds))
        if _level_seams(edge_map, _LEVEL_MARGIN):
            return "A straight seam divides the picture into an upper and a lower panel."
        if lettering(image) > LETTERING_BAR:
            return "Large lettering marks it as a headline graphic."
    return None


def screen_faces(image: Image.Image, faces: Sequence[Box]) -> str | None:
    """Why a picture that passed `screen_pixels` looks pasted together, given its faces, or None."""
    if len(faces) < 2 or min(image.size) < _SMALLEST_SIDE:
        return None
    with _ONE_AT_A_TIME:
        edge_map = EdgeMap.of(image)
        upright = _likely(find_seams(edge_map, margin=MARGIN), _BETWEEN_FACES_BAR)
        if any(_parts(seam, faces) for seam in upright):
            return "A straight seam runs between the faces."
        turned = [Box(face.top, face.left, face.height, face.width) for face in faces]
        if any(_parts(seam, turned) for seam in _level_seams(edge_map, MARGIN)):
            return "A straight seam runs between the faces."
        if has_inset(edge_map, faces):
            return "One face is in an inset, apart from the rest."
    return None


def _log_odds(seam: Seam) -> float:
    return BIAS + sum(weight * signal for weight, signal in zip(WEIGHTS, seam.signals, strict=True))


def _likely(seams: list[Seam], bar: float) -> list[Seam]:
    return [seam for seam in seams if _log_odds(seam) > bar]


def _level_seams(edge_map: EdgeMap, margin: float) -> list[Seam]:
    """Leaves out watermarks, which are boxes across part of the width or bands that can be seen through."""
    seams = _likely(find_seams(edge_map.turned(), margin=margin), _LEVEL_SEAM_BAR)
    return [seam for seam in seams if seam.end - seam.start > 0.8 and not seam.see_through]


def _parts(seam: Seam, faces: Sequence[Box]) -> bool:
    """Whether an upright seam has faces beside it on both sides, and cuts through none."""
    beside = [face for face in faces if seam.start <= face.top + face.height / 2 <= seam.end]
    # A face's box takes in a little of what is around it.
    before = sum(face.left + 0.85 * face.width < seam.place for face in beside)
    after = sum(face.left + 0.15 * face.width > seam.place for face in beside)
    return before > 0 and after > 0 and before + after == len(beside)


def _describe(seam: Seam) -> str:
    where = f"{seam.place:.0%} of the way across"
    if seam.end - seam.start > 0.9:
        return f"A straight seam or gutter divides the picture {where}."
    return f"The straight edge of a panel or inset stands {where}."
