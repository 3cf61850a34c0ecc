"""Tells a repost of a picture from another photo of the same event."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass, field
from operator import mul
from typing import Self

SIDE = 16
"""A fingerprint holds the picture's brightness on a grid of this many cells each way."""

_LAYOUT = struct.Struct(f">HH{SIDE * SIDE}s")
_SHAPE_TOLERANCE = 0.02
_CELL_TOLERANCE = 4
_BANDS, _BAND_BITS = 4, 18

_COSINES = [[math.cos(math.pi * (i + 0.5) * wave / SIDE) for i in range(SIDE)] for wave in range(SIDE)]
# The slowest waves survive recompression best. Those that run along one axis alone are left out,
# because most photos agree on them: a light top, a subject in the middle.
_WAVES = sorted(
    ((down, across) for down in range(1, SIDE) for across in range(1, SIDE)),
    key=lambda wave: (math.hypot(*wave), wave),
)[: _BANDS * _BAND_BITS]


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """What is left of a picture when its size and encoding are set aside."""

    width: int
    height: int
    cells: bytes = field(repr=False)
    """The brightness of each cell, row by row."""

    def __post_init__(self) -> None:
        if len(self.cells) != SIDE * SIDE or min(self.width, self.height) < 1:
            raise ValueError(f"A fingerprint needs a size and {SIDE * SIDE} cells.")

    def matches(self, other: Fingerprint) -> bool:
        """Whether the two are one picture, resized or recompressed.

        Every cell must agree, not merely most of them: two photos of one podium differ only where the
        people are, and a wrong match would give one the faces of the other. A cropped, mirrored or
        captioned copy therefore counts as a new picture.
        """
        stretch = (self.width * other.height) / (self.height * other.width)
        if abs(math.log(stretch)) > _SHAPE_TOLERANCE:
            return False
        # In a dim or washed-out picture, a few levels are all that tells two people apart.
        contrast = min(max(cells) - min(cells) for cells in (self.cells, other.cells))
        tolerance = min(_CELL_TOLERANCE, contrast // 20)
        return all(
            abs(ours - theirs) <= tolerance for ours, theirs in zip(self.cells, other.cells, strict=True)
        )

    def bands(self) -> tuple[int, ...]:
        """Four keys for an index. A repost nearly always shares one, at the same position."""
        rows = [self.cells[start : start + SIDE] for start in range(0, SIDE * SIDE, SIDE)]
        columns = {
            across: [sum(map(mul, row, _COSINES[across])) for row in rows]
            for across in {across for _, across in _WAVES}
        }
        # Rounded, so that a wave which is absent has the same sign on every platform.
        signs = [round(sum(map(mul, columns[across], _COSINES[down])), 6) > 0 for down, across in _WAVES]
        return tuple(
            sum(sign << bit for bit, sign in enumerate(signs[start : start + _BAND_BITS]))
            for start in range(0, len(signs), _BAND_BITS)
        )

    def to_bytes(self) -> bytes:
        return _LAYOUT.pack(self.width, self.height, self.cells)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) != _LAYOUT.size:
            raise ValueError(f"A fingerprint is {_LAYOUT.size} bytes long, not {len(data)}.")
        return cls(*_LAYOUT.unpack(data))
