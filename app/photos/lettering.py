"""Spots the headline cards of news and video sites, whose people are mostly cut-outs with no seam."""

from __future__ import annotations

import numpy as np
from PIL import Image

from app.photos.edges import Levels, Mask

_SIZE = 256, 160
_CELL = 4
_WINDOW = 128 // _CELL, 28 // _CELL


def lettering(image: Image.Image) -> float:
    """How densely the fullest headline-sized window is filled with strokes, from 0 to 1.

    A stroke is white or yellow ink with a vivid colour on one side. Black on white does not count,
    since that is what the logo wall behind a red carpet looks like.
    """
    if 2 * image.width < _SIZE[0]:
        return 0.0  # Enlarged that much, any edge is as thick as a stroke.
    small = np.asarray(image.resize(_SIZE, Image.Resampling.BOX))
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
    cells = np.asarray(Image.fromarray(strokes).convert("L").reduce(_CELL)) / 255
    sums = np.pad(cells.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    wide, high = _WINDOW
    totals = sums[high:, wide:] - sums[:-high, wide:] - sums[high:, :-wide] + sums[:-high, :-wide]
    return np.asarray(totals.clip(0) / (wide * high))
