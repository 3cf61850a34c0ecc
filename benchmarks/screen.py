"""Measures the free screen on labelled pictures, and cross-validates its fitted numbers.

    uv run python -m benchmarks.screen FOLDER

FOLDER holds `labels.csv`, with the columns `file`, `label` (scene or composite) and, optionally, `kind`.
"""

from __future__ import annotations

import csv
import io
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from PIL import Image

from app.photos.prepare import decode
from app.photos.screen import MARGIN, lettering, screen_pixels
from app.photos.seams import EdgeMap, SeamFeatures, find_seams

FOLDS = 5
VARIANTS = 6
SCENES_LOST = 0.005
"""The share of training scenes that the seam bar gives up. Unseen ones fare worse, and 2% is the limit."""
LETTERING_MARGIN = 1.5
"""Over the most lettered training scene. Few scenes have banners, so that one says little about the next."""
RIDGE = 4.0


@dataclass(frozen=True)
class View:
    """A picture, or a variant of it, as the screen measures it."""

    seams: np.ndarray
    """A row for each candidate, best covered first: its features, then 1 for the bias."""
    lettering: float

    @classmethod
    def of(cls, image: Image.Image) -> View:
        rows = [[*seam.features, 1] for seam in find_seams(EdgeMap.of(image), margin=MARGIN)]
        return cls(np.array(rows).reshape(-1, len(SeamFeatures._fields) + 1), lettering(image))

    def log_odds(self, weights: np.ndarray) -> float:
        return float((self.seams @ weights).max(initial=-np.inf))


@dataclass(frozen=True)
class Sample:
    path: Path
    kind: str
    rejected: bool
    """By the screen as shipped."""
    milliseconds: float
    views: list[View]
    """The picture itself, then its variants."""

    @property
    def composite(self) -> bool:
        return self.kind != "scene"


@dataclass(frozen=True)
class Fit:
    weights: np.ndarray
    seam_bar: float
    lettering_bar: float

    def rejects(self, view: View) -> bool:
        return view.log_odds(self.weights) > self.seam_bar or view.lettering > self.lettering_bar


def variants(image: Image.Image, composite: bool, dice: random.Random) -> Iterator[Image.Image]:
    """Crops and resizes, which move a scene's door frames to new columns and so find more near misses."""
    width, height = image.size
    for _ in range(VARIANTS):
        if composite:  # A deeper crop could remove a panel, and the label would be wrong.
            trim = int(width * dice.uniform(0, 0.04))
            variant = image.crop((trim, 0, width - trim, height))
        else:
            left, right, bottom = (dice.uniform(0, 0.2) for _ in range(3))
            variant = image.crop((width * left, 0, width * (1 - right), height * (1 - bottom)))
        if dice.random() < 0.6:
            scale = dice.uniform(0.4, 1) if width > 450 else dice.uniform(0.85, 1.3)
            size = round(variant.width * scale), round(variant.height * scale)
            variant = variant.resize(size, Image.Resampling.LANCZOS)
        jpeg = io.BytesIO()
        variant.save(jpeg, "JPEG", quality=85)
        yield decode(jpeg.getvalue()).image


def read_samples(folder: Path) -> Iterator[Sample]:
    dice = random.Random(0)
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as labels:
        for row in csv.DictReader(labels):
            data = (folder / row["file"]).read_bytes()
            started = time.perf_counter()
            image = decode(data).image
            rejected = screen_pixels(image) is not None
            milliseconds = 1000 * (time.perf_counter() - started)
            composite = row["label"] == "composite"
            views = [View.of(each) for each in (image, *variants(image, composite, dice))]
            kind = (row.get("kind") or "composite") if composite else "scene"
            yield Sample(folder / row["file"], kind, rejected, milliseconds, views)


def fit(samples: Sequence[Sample]) -> Fit:
    # A cut-out has no seam to learn from.
    taught = [(v, s.composite) for s in samples if s.kind != "cutout" for v in s.views if len(v.seams)]
    labels = np.array([composite for _, composite in taught])
    weights = np.zeros(len(SeamFeatures._fields) + 1)
    # Labels do not say which candidate is the seam, so alternate between picking it and fitting to it.
    for _ in range(4):
        picked = np.array([view.seams[(view.seams @ weights).argmax()] for view, _ in taught])
        weights = logistic_regression(picked, labels)
    scenes = [view for sample in samples if not sample.composite for view in sample.views]
    seam_bar = np.quantile([view.log_odds(weights) for view in scenes], 1 - SCENES_LOST, method="higher")
    return Fit(weights, float(seam_bar), LETTERING_MARGIN * max(view.lettering for view in scenes))


def logistic_regression(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    ridge = RIDGE * rows.var(axis=0) + 1e-6
    weights = np.zeros(rows.shape[1])
    for _ in range(12):
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chance * (1 - chance)) @ rows + np.diag(ridge)
        weights -= np.linalg.solve(curvature, rows.T @ (chance - labels) + ridge * weights)
    return weights


def folds_of(samples: Sequence[Sample]) -> list[int]:
    return random.Random(0).sample([index % FOLDS for index in range(len(samples))], len(samples))


def cross_validate(samples: Sequence[Sample]) -> list[list[bool]]:
    """The verdict on each view, from numbers fitted without that picture or any of its variants."""
    folds = folds_of(samples)
    fits = [fit([s for s, fold in zip(samples, folds, strict=True) if fold != held]) for held in range(FOLDS)]
    return [[fits[fold].rejects(view) for view in s.views] for s, fold in zip(samples, folds, strict=True)]


def share(verdicts: Sequence[bool]) -> str:
    return f"{sum(verdicts)}/{len(verdicts)} {statistics.mean(verdicts):6.1%}"


def main(folder: Path) -> None:
    samples = list(read_samples(folder))
    held_out = cross_validate(samples)
    kinds = sorted({sample.kind for sample in samples if sample.composite})
    groups = {kind: [kind] for kind in kinds} | {"all composites": kinds, "scenes": ["scene"]}
    print(f"{'rejected':<16}{'as shipped':>18}{'cross-validated':>18}{'their variants':>18}")
    for name, members in groups.items():
        chosen = [index for index, sample in enumerate(samples) if sample.kind in members]
        shipped = share([samples[index].rejected for index in chosen])
        originals = share([held_out[index][0] for index in chosen])
        varied = share([verdict for index in chosen for verdict in held_out[index][1:]])
        print(f"{name:<16}{shipped:>18}{originals:>18}{varied:>18}")
    median, p95 = np.percentile([sample.milliseconds for sample in samples], [50, 95])
    print(f"\nDecode and screen: median {median:.1f} ms, p95 {p95:.1f} ms")
    whole = fit(samples)
    names = (*SeamFeatures._fields, "bias")
    print("Fitted on all:", ", ".join(f"{n}={w:.2f}" for n, w in zip(names, whole.weights, strict=True)))
    print(f"Seam bar {whole.seam_bar:.2f}, lettering bar {whole.lettering_bar:.3f}")


if __name__ == "__main__":
    typer.run(main)
