"""Finds the abrupt edges that run exactly down or across a picture, as pasted ones do."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Levels = NDArray[np.int16]
Mask = NDArray[np.bool_]

_LONGEST_SIDE = 900
_ROWS = 128
_REACH = 4


class Edges:
    """The edges in one direction. Column `x` is the gap between pixels `x` and `x + 1`.

    Each row averages a few rows of the picture. That keeps an edge which is exactly upright, smears
    one which leans, and is cheaper.
    """

    def __init__(self, colours: Levels) -> None:
        self.colours = colours
        """Indexed by channel, row and pixel."""
        self.steps: Levels = np.abs(np.diff(colours)).max(axis=0)
        self.rows: int = self.steps.shape[0]
        self.columns: int = self.steps.shape[1]
        padded = np.pad(self.steps, ((0, 0), (_REACH, _REACH)))
        triples = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
        # The sum of the steps two to four pixels away. Of the two sides, the calmer one is used,
        # because the other may hold a gutter's far edge.
        self._texture = np.minimum(triples[:, : self.columns], triples[:, -self.columns :])
        before, after = padded[:, _REACH - 1 : -_REACH - 1], padded[:, _REACH + 1 : -_REACH + 1]
        self._peaks = (self.steps >= before) & (self.steps >= after)
        self.sharp: Mask = self._peaks & (self.steps > self._texture + 3)
        """Where a step is three times the texture beside it, and more than JPEG noise."""
        self.cover: NDArray[np.float64] = self.sharp.sum(axis=0, dtype=np.int16) / self.rows
        """The share of each column that is sharp."""

    @cached_property
    def loose(self) -> Mask:
        """Like `sharp`, but an edge may stray by one pixel."""
        loose = self.sharp.copy()
        loose[:, 1:] |= self.sharp[:, :-1]
        return loose

    def faint(self, column: int) -> Mask:
        """The rows where a column stands out at all, at half the bar for `sharp`."""
        faint: Mask = self._peaks[:, column] & (2 * self.steps[:, column] > self._texture[:, column] + 3)
        return faint

    def place(self, column: int) -> float:
        """A column as a fraction of the picture."""
        return (column + 1) / (self.columns + 1)


@dataclass(frozen=True)
class EdgeMap:
    down: Edges
    across: Edges
    """Transposed, so its columns are the picture's rows."""

    @classmethod
    def of(cls, image: Image.Image) -> EdgeMap:
        if max(image.size) > _LONGEST_SIDE:
            image = image.reduce(math.ceil(max(image.size) / _LONGEST_SIDE))
        squat = np.asarray(image.reduce((1, max(1, round(image.height / _ROWS)))))
        narrow = np.asarray(image.reduce((max(1, round(image.width / _ROWS)), 1)))
        return cls(
            Edges(squat.transpose(2, 0, 1).astype(np.int16, order="C")),
            Edges(narrow.transpose(2, 1, 0).astype(np.int16, order="C")),
        )

    def turned(self) -> EdgeMap:
        return EdgeMap(self.across, self.down)
