"""Measures what preparing a picture costs and, given a folder of JPEGs, how well reposts are matched.

uv run python -m benchmarks.pictures [FOLDER]
"""

from __future__ import annotations

import asyncio
import io
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer
from PIL import Image

from app.evidence.photos import Listing
from app.photos.download import Download
from app.photos.loader import PictureCache, PictureLoader
from app.photos.prepare import decode, fingerprint_of


@dataclass(frozen=True)
class OneFile:
    content: bytes

    async def get(self, url: str, **options: object) -> Download:
        return Download(self.content, "image/jpeg", url)


def encoded(image: Image.Image, form: str, quality: int) -> bytes:
    data = io.BytesIO()
    image.save(data, form, quality=quality)
    return data.getvalue()


async def measure_cost(size: tuple[int, int], rounds: int) -> None:
    coarse = size[0] // 8, size[1] // 8
    texture = Image.frombytes("RGB", coarse, random.Random(0).randbytes(3 * coarse[0] * coarse[1]))
    source = OneFile(encoded(texture.resize(size), "JPEG", 90))
    durations, stall = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        loader = PictureLoader(source, PictureCache(Path(folder)))
        await loader.fetch(Listing("", "warm-up"))
        for _ in range(rounds):
            started = time.perf_counter()
            fetch = asyncio.create_task(loader.fetch(Listing("", "picture")))
            while not fetch.done():
                tick = time.perf_counter()
                await asyncio.wait([fetch], timeout=0.001)
                stall = max(stall, time.perf_counter() - tick)
            fetch.result()
            durations.append(time.perf_counter() - started)
        await loader.aclose()
    print(
        f"{size[0]} x {size[1]} JPEG: median {1000 * statistics.median(durations):.0f} ms, "
        f"longest gap between event-loop turns {1000 * stall:.0f} ms"
    )


def with_another_face(image: Image.Image, donor: Image.Image, dice: random.Random) -> Image.Image:
    """Swap a patch the size of a small face, as in a second photo from the same tripod."""
    wide = image.width // 20
    left, top = dice.randrange(image.width // 5, image.width * 3 // 4), image.height // 5
    changed = image.copy()
    changed.paste(donor.resize(image.size).crop((left, top, left + wide, top + wide * 4 // 3)), (left, top))
    return changed


def measure_matching(images: Sequence[Image.Image]) -> None:
    prints = [fingerprint_of(image) for image in images]
    for scale, form, quality in ((1, "JPEG", 60), (0.75, "JPEG", 80), (0.5, "JPEG", 70), (0.5, "WEBP", 75)):
        found = 0
        for image, original in zip(images, prints, strict=True):
            smaller = image.resize((round(image.width * scale), round(image.height * scale)))
            repost = fingerprint_of(decode(encoded(smaller, form, quality)).image)
            indexed = any(a == b for a, b in zip(original.bands(), repost.bands(), strict=True))
            found += indexed and original.matches(repost)
        print(f"Reposts at {scale:.0%}, {form} quality {quality}: {found} of {len(images)} found")
    dice = random.Random(0)
    merged = sum(
        prints[index].matches(fingerprint_of(with_another_face(image, images[index - 1], dice)))
        for index, image in enumerate(images)
    )
    print(f"A patch 5% of the width swapped: {merged} of {len(images)} merged")
    pairs = list(combinations(prints, 2))
    print(f"Different pictures: {sum(a.matches(b) for a, b in pairs)} of {len(pairs)} pairs merged")


def main(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    asyncio.run(measure_cost((640, 400), rounds=100))
    asyncio.run(measure_cost((4000, 3000), rounds=10))
    if folder:
        measure_matching([decode(path.read_bytes()).image for path in sorted(folder.rglob("*.jpg"))])


if __name__ == "__main__":
    typer.run(main)
