"""The free screen: finds pictures that were pasted together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image

from app.evidence.photos import Box


def screen_pixels(image: Image.Image) -> str | None:
    """Why the picture looks pasted together, or None."""
    return "A straight seam divides the picture." if _seams(image, 0.9) else None


def screen_faces(image: Image.Image, faces: Sequence[Box]) -> str | None:
    """Why it looks pasted together, given where its faces are, or None."""
    middles = [face.left + face.width / 2 for face in faces]
    if middles and any(min(middles) < seam < max(middles) for seam in _seams(image, 0.85)):
        return "A straight seam runs between the faces."
    return None


def _seams(image: Image.Image, cover: float) -> list[float]:
    grey = np.asarray(image.convert("L"), dtype=np.int16)[::2]
    steps = (np.abs(grey[:, 2:] - grey[:, :-2]) > 16).mean(axis=0)
    places = (np.flatnonzero(steps > cover) + 1) / image.width
    return [float(place) for place in places if 0.25 < place < 0.75]
