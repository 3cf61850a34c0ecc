"""The screen: a free, local test for composites. It looks for seams, insets and headline lettering.

`python -m benchmarks.screen` fits and cross-validates the weights, `SEAM_BAR` and `LETTERING_BAR`.
"""

import threading
from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image

from app.evidence.photos import Box
from app.photos.seams import EdgeMap, Edges, Levels, Mask, Seam, SeamFeatures, find_seams

WEIGHTS = SeamFeatures(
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

_INSET_COVER = 0.75
_INSET_REACH = 2.5
"""How far a side of the rectangle may be from the face, in faces."""
_INSET_LINES_TRIED = 3

_Span = tuple[float, float]

_LETTERING_SIZE = 256, 160
_LETTERING_CELL = 4
_LETTERING_WINDOW = 128 // _LETTERING_CELL, 28 // _LETTERING_CELL


def screen_pixels(image: Image.Image) -> str | None:
    """Why an RGB picture looks pasted together, or None."""
    if min(image.size) < _SMALLEST_SIDE:
        return None
    with _ONE_AT_A_TIME:
        edge_map = EdgeMap.of(image)
        if seams := _above(find_seams(edge_map, margin=MARGIN), SEAM_BAR):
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
        upright = _above(find_seams(edge_map, margin=MARGIN), _BETWEEN_FACES_BAR)
        if any(_separates(seam, faces) for seam in upright):
            return "A straight seam runs between the faces."
        turned = [Box(face.top, face.left, face.height, face.width) for face in faces]
        if any(_separates(seam, turned) for seam in _level_seams(edge_map, MARGIN)):
            return "A straight seam runs between the faces."
        if any(_is_boxed_in(edge_map, face, faces) for face in faces):
            return "One face is in an inset, apart from the rest."
    return None


def _log_odds(seam: Seam) -> float:
    return BIAS + sum(weight * feature for weight, feature in zip(WEIGHTS, seam.features, strict=True))


def _above(seams: list[Seam], bar: float) -> list[Seam]:
    return [seam for seam in seams if _log_odds(seam) > bar]


def _level_seams(edge_map: EdgeMap, margin: float) -> list[Seam]:
    """Leaves out watermarks, which are boxes across part of the width or bands that can be seen through."""
    seams = _above(find_seams(edge_map.turned(), margin=margin), _LEVEL_SEAM_BAR)
    return [seam for seam in seams if seam.end - seam.start > 0.8 and not seam.see_through]


def _separates(seam: Seam, faces: Sequence[Box]) -> bool:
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


def _is_boxed_in(edge_map: EdgeMap, face: Box, faces: Sequence[Box]) -> bool:
    """Whether a face is in a rectangle of its own. The picture's border may be two of the sides."""
    wide, high = (face.left, face.left + face.width), (face.top, face.top + face.height)
    for columns, rows in product(_sides(edge_map.down, wide, high), _sides(edge_map.across, high, wide)):
        sides = [(edge_map.down, x, rows) for x in columns if 0 < x < 1]
        sides += [(edge_map.across, y, columns) for y in rows if 0 < y < 1]
        # A band from border to border is left to the test for seams: it may be a caption strip, or side bars.
        if (0, 1) in (columns, rows) or all(_holds(columns, rows, other) for other in faces):
            continue
        if all(_cover(edges, span)[_column(edges, place)] >= _INSET_COVER for edges, place, span in sides):
            return True
    return False


def _sides(edges: Edges, between: _Span, along: _Span) -> list[_Span]:
    """Pairs of lines, or borders, that pass the face on either side."""
    low, high = between
    reach = _INSET_REACH * (high - low)
    cover = _cover(edges, along)
    columns = np.flatnonzero(cover >= _INSET_COVER)
    places = [edges.place(int(column)) for column in columns[np.argsort(-cover[columns], kind="stable")]]
    before = [place for place in places if low - reach < place < low][:_INSET_LINES_TRIED]
    after = [place for place in places if high < place < high + reach][:_INSET_LINES_TRIED]
    if low - reach < 0:
        before.append(0)
    if high + reach > 1:
        after.append(1)
    return list(product(before, after))


def _cover(edges: Edges, span: _Span) -> np.ndarray:
    rows = edges.sharp[round(span[0] * edges.rows) : round(span[1] * edges.rows)]
    # Beside a tiny face, any short edge would pass for a line.
    return np.asarray(rows.sum(axis=0) / max(len(rows), 0.08 * edges.rows))


def _column(edges: Edges, place: float) -> int:
    return round(place * (edges.columns + 1)) - 1


def _holds(columns: _Span, rows: _Span, face: Box) -> bool:
    x, y = face.left + face.width / 2, face.top + face.height / 2
    return columns[0] <= x <= columns[1] and rows[0] <= y <= rows[1]


def lettering(image: Image.Image) -> float:
    """How densely the fullest headline-sized window is filled with strokes, from 0 to 1.

    It spots the headline cards of news and video sites, whose people are mostly cut-outs with no seam.
    A stroke is white or yellow ink with a vivid colour on one side. Black on white does not count,
    since that is what the logo wall behind a red carpet looks like.
    """
    if 2 * image.width < _LETTERING_SIZE[0]:
        return 0.0  # Enlarged that much, any edge is as thick as a stroke.
    small = np.asarray(image.resize(_LETTERING_SIZE, Image.Resampling.BOX))
    colours = small.transpose(2, 0, 1).astype(np.int16, order="C")
    ink = colours[:2].min(axis=0)
    vivid = colours.max(axis=0) - colours.min(axis=0) > 90
    # Letters have strokes in both directions; the stripes of a flag mostly have one.
    density = _density(_strokes(ink, vivid)) * _density(_strokes(ink.T, vivid.T).T)
    return float(np.sqrt(density.max()))


def _strokes(ink: Levels, vivid: Mask) -> Mask:
    above, below = ink[:-2], ink[2:]
    strokes = np.zeros_like(vivid)
    strokes[1:-1] = (
        (np.abs(above - below) > 140) & (np.maximum(above, below) > 215) & (vivid[:-2] | vivid[2:])
    )
    return strokes


def _density(strokes: Mask) -> np.ndarray:
    cells = np.asarray(Image.fromarray(strokes).convert("L").reduce(_LETTERING_CELL)) / 255
    sums = np.pad(cells.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    wide, high = _LETTERING_WINDOW
    totals = sums[high:, wide:] - sums[:-high, wide:] - sums[high:, :-wide] + sums[:-high, :-wide]
    return np.asarray(totals.clip(0) / (wide * high))
