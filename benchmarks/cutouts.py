"""Cross-validates the cut-out model, on a folder labelled as for `benchmarks.screen`.

uv run python -m benchmarks.cutouts FOLDER [--write]
"""

from __future__ import annotations

import io
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageEnhance, ImageOps

from app.photos.cutouts import PROBE, load_network
from app.photos.prepare import decode
from benchmarks import screen

RIDGE = 0.3


def reposts(image: Image.Image, dice: random.Random) -> Iterator[Image.Image]:
    """The picture as other sites copy it: darker or lighter, smaller, encoded again, and once mirrored."""
    for original in (ImageOps.mirror(image), image):
        copy = ImageEnhance.Brightness(original).enhance(dice.uniform(0.75, 1.15))
        jpeg = io.BytesIO()
        ImageOps.scale(copy, dice.uniform(0.55, 1)).save(jpeg, "JPEG", quality=dice.randint(70, 90))
        yield decode(jpeg.getvalue()).image


def fit(embeddings: np.ndarray, composite: np.ndarray) -> np.ndarray:
    """Ridge regression: a weight for each number of the embedding, then the bar.

    `embeddings` is indexed by picture, then by copy.
    """
    pictures, copies, width = embeddings.shape
    flat = embeddings.reshape(-1, width)
    mean, spread = flat.mean(axis=0), flat.std(axis=0) * width**0.5
    rows = (flat - mean) / spread
    targets = np.repeat(np.where(composite, 1.0, -1.0), copies)
    targets -= targets.mean()
    inverse = np.linalg.inv(rows @ rows.T + RIDGE * copies * np.eye(len(rows)))
    duals = inverse @ targets
    # The fit all but memorises its pictures, so the bar comes from the score that each would get if it and
    # its copies were left out.
    blocks = np.einsum("iaib->iab", inverse.reshape(pictures, copies, pictures, copies))
    errors = np.linalg.solve(blocks, duals.reshape(pictures, copies, 1))
    left_out = (targets - errors.ravel()).reshape(pictures, copies)
    bar = np.quantile(left_out[~composite], 1 - screen.SCENES_LOST)
    weights = rows.T @ duals / spread
    return np.append(weights, bar + mean @ weights)


def main(folder: Path, write: bool = False) -> None:
    network, samples, dice = load_network(), list(screen.read_samples(folder)), random.Random(0)
    rows, views, seconds = [], [], []
    for sample in samples:
        original = decode(sample.path.read_bytes()).image
        images = [original, *reposts(original, dice)]
        started = time.process_time()
        rows.append([network.embed(image) for image in images])
        seconds.append((time.process_time() - started) / len(images))
        views.append([screen.View.of(image) for image in images])
    embeddings, composite = np.array(rows, dtype=float), np.array([sample.composite for sample in samples])

    folds = np.array(screen.folds_of(samples))
    alone, screened = np.zeros((2, *embeddings.shape[:2]), dtype=bool)
    for fold in range(screen.FOLDS):
        held = folds == fold
        probe = fit(embeddings[~held], composite[~held])
        alone[held] = embeddings[held] @ probe[:-1] > probe[-1]
        free = screen.fit([samples[index] for index in np.flatnonzero(~held)])
        screened[held] = [list(map(free.rejects, views[index])) for index in np.flatnonzero(held)]
    both = alone | screened

    kinds = np.array([sample.kind for sample in samples])
    groups = {kind: kinds == kind for kind in sorted(set(kinds[composite]))}
    print(f"{'cross-validated':<16}{'model alone':>18}{'with the screen':>18}{'their reposts':>18}")
    for name, chosen in (groups | {"all composites": composite, "scenes": ~composite}).items():
        columns = alone[chosen, 0], both[chosen, 0], both[chosen, 1:].ravel()
        print(f"{name:<16}" + "".join(f"{screen.share(column.tolist()):>18}" for column in columns))
    print(f"\nModel: median {1000 * statistics.median(seconds):.0f} ms of processor time")
    if write:
        np.save(PROBE, fit(embeddings, composite).astype(np.float32))


if __name__ == "__main__":
    typer.run(main)
