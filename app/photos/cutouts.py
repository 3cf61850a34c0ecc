"""An optional second screen, for the cut-outs and soft blends that leave no seam."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from app.photos.dinov2 import Dinov2

Screen = Callable[[Image.Image], str | None]
"""Says why a picture looks pasted together, or None."""

PROBE = Path(__file__).with_name("cutouts.txt")
"""A weight for each number of the embedding, then the bar. `python -m benchmarks.cutouts` fits them."""


def load_cutout_screen() -> Screen:
    """Blocks, and may download the model. Raises `BadSettings` if it cannot be had."""
    model, probe = Dinov2.download(), np.loadtxt(PROBE)

    def screen(image: Image.Image) -> str | None:
        pasted = model.embed(image) @ probe[:-1] > probe[-1]
        return "A vision model takes it for several pictures pasted together." if pasted else None

    return screen
