"""Flat shapes in a movable frame of reference, and the palette."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import ImageColor, ImageDraw

Point = tuple[float, float]

PALETTE = {
    "ivory": "#fde3cf", "peach": "#f9cdab", "rose": "#f4b9a0", "sand": "#efc498",
    "olive": "#d9a574", "bronze": "#c08552", "cocoa": "#9a6240", "ebony": "#7a4a32",
    "black": "#2b2233", "ink": "#35304a", "brown": "#6f4530", "ginger": "#d9642c",
    "blond": "#f0c25e", "silver": "#c3c4d2", "white": "#fbf9f6", "cream": "#fff3df",
    "red": "#e2483f", "orange": "#f4853f", "gold": "#f9bf3b", "green": "#4c9a62",
    "mint": "#8fdcc0", "teal": "#1f9c9a", "blue": "#4585d6", "navy": "#2a3f73",
    "violet": "#6c49b8", "plum": "#8c3f7d", "pink": "#f78fb0",
}  # fmt: skip


def _rgba(colour: str) -> tuple[int, ...]:
    return tuple(ImageColor.getrgb(PALETTE.get(colour, colour)))


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved `share` of the way to `other`."""
    channels = zip(_rgba(colour)[:3], _rgba(other)[:3], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in channels)


def shade(colour: str, share: float = 0.16) -> str:
    return mix(colour, "#3a1638", share)


def ellipse(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> list[Point]:
    """Points along an ellipse. Angles are degrees, clockwise from the right."""
    angles = (math.radians(start + (end - start) * step / 48) for step in range(49))
    return [(x + rx * math.cos(angle), y + ry * math.sin(angle)) for angle in angles]


def smooth(points: Sequence[Point], *, closed: bool = False) -> list[Point]:
    """Cut the corners until they are curves (Chaikin). A point given twice stays sharp."""
    path = np.array([*points, points[0]] if closed else points, dtype=float)
    for _ in range(4):
        near, far = 0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]
        cut = np.stack([near, far], axis=1).reshape(-1, 2)
        path = np.vstack([cut, cut[:1]] if closed else [path[:1], cut, path[-1:]])
    return [(x, y) for x, y in path.tolist()]


@dataclass(frozen=True)
class Pen:
    """Draws in its own units. A colour is a palette name, `#rrggbb` or `#rrggbbaa`."""

    draw: ImageDraw.ImageDraw
    origin: complex = 0
    unit: complex = 1
    """Scale and rotation, as one complex factor."""
    flip: int = 1
    halo: float = 0
    """When set, every shape is drawn white and this many pixels fatter, as scissors would leave it."""

    def at(self, x: float, y: float, scale: float = 1, turn: float = 0, flip: int = 1) -> Self:
        angle = math.radians(turn * self.flip)
        unit = self.unit * scale * complex(math.cos(angle), math.sin(angle))
        return replace(self, origin=complex(*self.place(x, y)), unit=unit, flip=self.flip * flip)

    def sides(self) -> tuple[Self, Self]:
        """Itself and its mirror image, for whatever comes in pairs."""
        return self, self.at(0, 0, flip=-1)

    def place(self, x: float, y: float) -> Point:
        pixel = self.origin + self.unit * complex(x * self.flip, y)
        return pixel.real, pixel.imag

    def shape(self, colour: str, *points: Point) -> None:
        pixels = [self.place(x, y) for x, y in points]
        self.draw.polygon(pixels, "white" if self.halo else _rgba(colour))
        if self.halo:
            self.line("white", 0, *points, points[0])

    def blob(self, colour: str, *points: Point) -> None:
        self.shape(colour, *smooth(points, closed=True))

    def oval(self, colour: str, x: float, y: float, rx: float, ry: float | None = None) -> None:
        self.shape(colour, *ellipse(x, y, rx, ry or rx))

    def box(
        self, colour: str, left: float, top: float, right: float, bottom: float, corner: float = 0
    ) -> None:
        corners = [
            (right - corner, bottom - corner),
            (left + corner, bottom - corner),
            (left + corner, top + corner),
            (right - corner, top + corner),
        ]
        arcs = (ellipse(x, y, corner, corner, 90 * i, 90 * i + 90)[::4] for i, (x, y) in enumerate(corners))
        self.shape(colour, *(point for arc in arcs for point in arc))

    def line(self, colour: str, width: float, *points: Point) -> None:
        """With round ends and joints, so the colour must be opaque."""
        pixels = [self.place(x, y) for x, y in points]
        radius = width * abs(self.unit) / 2 + self.halo
        fill = "white" if self.halo else _rgba(colour)
        self.draw.line(pixels, fill, max(1, round(2 * radius)))
        for x, y in pixels:
            self.draw.circle((x, y), max(radius - 0.5, 0), fill)

    def curve(self, colour: str, width: float, *points: Point) -> None:
        self.line(colour, width, *smooth(points))

    def ring(self, colour: str, width: float, x: float, y: float, radius: float) -> None:
        self.line(colour, width, *ellipse(x, y, radius, radius))

    def star(self, colour: str, x: float, y: float, radius: float, points: int = 5) -> None:
        reaches = (radius, radius * (0.48 if points > 4 else 0.3)) * points
        turns = ((reach, math.pi * step / points) for step, reach in enumerate(reaches))
        self.shape(colour, *((x + reach * math.sin(a), y - reach * math.cos(a)) for reach, a in turns))

    def flower(self, colour: str, x: float, y: float, radius: float, heart: str = "gold") -> None:
        for petal in range(6):
            self.at(x, y, radius, petal * 60).oval(colour, 0, 0.58, 0.34, 0.42)
        self.oval(heart, x, y, radius * 0.32)
