"""Finds a face that sits in a rectangle of its own: a picture within the picture."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from app.evidence.photos import Box
from app.photos.edges import EdgeMap, Edges

_LEAST_COVER = 0.75
_REACH = 2.5
"""How far a side of the rectangle may be from the face, in faces."""
_LINES_TRIED = 3

_Span = tuple[float, float]


def has_inset(edge_map: EdgeMap, faces: Sequence[Box]) -> bool:
    """Whether straight edges, with the picture's border for at most two sides, part a face from another."""
    return any(_is_boxed_in(edge_map, face, faces) for face in faces)


def _is_boxed_in(edge_map: EdgeMap, face: Box, faces: Sequence[Box]) -> bool:
    wide, high = (face.left, face.left + face.width), (face.top, face.top + face.height)
    for columns, rows in product(_sides(edge_map.down, wide, high), _sides(edge_map.across, high, wide)):
        sides = [(edge_map.down, x, rows) for x in columns if 0 < x < 1]
        sides += [(edge_map.across, y, columns) for y in rows if 0 < y < 1]
        # A band from border to border is a seam's business: it may be a caption strip, or side bars.
        if (0, 1) in (columns, rows) or all(_holds(columns, rows, other) for other in faces):
            continue
        if all(_cover(edges, span)[_column(edges, place)] >= _LEAST_COVER for edges, place, span in sides):
            return True
    return False


def _sides(edges: Edges, between: _Span, along: _Span) -> list[_Span]:
    """Pairs of lines, or borders, that pass the face on either side."""
    low, high = between
    reach = _REACH * (high - low)
    cover = _cover(edges, along)
    columns = np.flatnonzero(cover >= _LEAST_COVER)
    places = [edges.place(int(column)) for column in columns[np.argsort(-cover[columns], kind="stable")]]
    before = [place for place in places if low - reach < place < low][:_LINES_TRIED]
    after = [place for place in places if high < place < high + reach][:_LINES_TRIED]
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
