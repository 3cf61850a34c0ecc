"""The places. A picture is 150 units wide and 100 high."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from tools.demo_pictures.pen import Pen, Point, ellipse, mix, shade

_FESTIVE = ("red", "gold", "teal", "pink", "cream", "orange", "blue")


def _scatter(rng: Random, count: int, top: float = 0, bottom: float = 100) -> Iterator[Point]:
    """One point in each of `count` columns, so that nothing clumps."""
    for column in range(count):
        yield (column + rng.random()) * 150 / count, rng.uniform(top, bottom)


def _hills(pen: Pen, rng: Random, colour: str, y: float, height: float, length: float = 22) -> None:
    phase = rng.uniform(0, math.tau)
    pen.shape(
        colour, *((x, y + height * math.sin(phase + x / length)) for x in range(151)), (150, 100), (0, 100)
    )


def _clouds(pen: Pen, rng: Random, colour: str = "#e9f5fb") -> None:
    for x, y in _scatter(rng, 4, 8, 30):
        cloud = pen.at(x, y, rng.uniform(0.7, 1.2), flip=rng.choice((1, -1)))
        cloud.box(colour, -11, -2, 11, 3, 2.5)
        cloud.oval(colour, -3, -2.5, 5)
        cloud.oval(colour, 4, -1.5, 3.6)


def _garland(pen: Pen, rng: Random, colour: str) -> list[Point]:
    left, right = rng.uniform(1, 8), rng.uniform(1, 8)
    string: list[Point] = [
        (x, left + (right - left) * x / 150 + 8 * math.sin(math.pi * x / 150)) for x in range(-2, 154, 3)
    ]
    pen.line(colour, 0.35, *string)
    return string[1::3]


def _bunting(pen: Pen, rng: Random) -> None:
    for index, (x, y) in enumerate(_garland(pen, rng, "cream")):
        pen.at(x, y, turn=(75 - x) / 8).shape(_FESTIVE[index % 7], (-3.4, 0), (3.4, 0), (0, 7))


def _lights(pen: Pen, rng: Random) -> None:
    for x, y in _garland(pen, rng, "ink"):
        pen.oval("#ffe9a833", x, y + 1.5, 3.2)
        pen.oval("#ffe9a8", x, y + 1.5, 1.2, 1.5)


def _tree(pen: Pen, colour: str) -> None:
    for x, y, radius in ((-7, -22, 8), (7, -23, 8.5), (0, -31, 9.5)):
        pen.oval(shade(colour, 0.07) if x < 0 else colour, x, y, radius)
    pen.line("brown", 1.6, (0, 4), (0, -24))
    pen.line("brown", 1, (-4, -21), (0, -15), (5, -22))


def _balloons(pen: Pen, rng: Random) -> None:
    _clouds(pen, rng)
    for index, (x, y) in enumerate(_scatter(rng, 6, 10, 30)):
        craft = pen.at(x, y, rng.uniform(0.85, 1.15) if index in (0, 5) else rng.uniform(0.35, 0.6))
        colour = ("red", "violet", "teal", "gold", "pink", "orange")[index]
        craft.line("brown", 0.3, (-3, 12), (-1.7, 17), (1.7, 17), (3, 12))
        craft.box("bronze", -2.3, 16, 2.3, 19.5, 0.8)
        for width, fill in ((1, colour), (0.66, "cream"), (0.26, colour)):
            craft.shape(fill, *ellipse(0, 0, 10 * width, 10.5, 145, 395), (3 * width, 13), (-3 * width, 13))
    _hills(pen, rng, "#b5dba0", 72, 5)
    _hills(pen, rng, "#84c285", 84, 5, 28)


def _garden(pen: Pen, rng: Random) -> None:
    _clouds(pen, rng)
    _hills(pen, rng, "#bfe0a2", 62, 4)
    for x, y in _scatter(rng, 5, 66, 72):
        _tree(pen.at(x, y, rng.uniform(0.7, 1)), rng.choice(("#7fbf7a", "#f9bfd0", "#5fae78")))
    _hills(pen, rng, "#7cbd78", 77, 3, 17)
    for x, y in _scatter(rng, 34, 78, 98):
        pen.line("green", 0.5, (x, y), (x, y + 6))
        pen.flower(rng.choice(("pink", "white", "red")), x, y, rng.uniform(1.6, 2.8))
    _bunting(pen, rng)


def _market(pen: Pen, rng: Random) -> None:
    for x, y in _scatter(rng, 40, 15, 80):
        pen.at(x, y, turn=rng.uniform(0, 180)).line(rng.choice(_FESTIVE), 0.7, (-0.8, 0), (0.8, 0))
    for x in (rng.uniform(8, 16), rng.uniform(70, 80), rng.uniform(134, 142)):
        cake = pen.at(x, 86, turn=rng.uniform(-4, 4))
        for tier, colour in enumerate(rng.sample(("pink", "bronze", "gold", "plum", "orange"), 4)):
            half, top = 14 - 3 * tier, -10 * (tier + 1)
            cake.box(colour, -half, top, half, top + 10, 1.5)
            for drip in range(1 - half, half, 2):
                cake.line("white", 2.1, (drip, top + 1), (drip, top + rng.uniform(1.5, 4)))
        cake.oval("red", 0, -42, 2)
    _hills(pen, rng, "#fff3df", 85, 1.5, 3)
    for stripe in range(13):
        pen.box("cream" if stripe % 2 else "#f2707a", stripe * 12 - 3, -10, stripe * 12 + 9, 12, 6)


def _stage(pen: Pen, rng: Random) -> None:
    for x in (30, 75, 120):
        foot = x + rng.uniform(-25, 25)
        pen.shape("#ffe2a81f", (x - 3, 0), (x + 3, 0), (foot + 30, 100), (foot - 30, 100))
    for spot in _scatter(rng, 44, 8, 90):
        pen.star(rng.choice(("gold", "pink", "cream")), *spot, rng.uniform(0.7, 1.8), rng.choice((4, 5)))
    for side in pen.at(75, 0).sides():
        for fold in range(4):
            x, colour = 48 + fold * 7, shade("#c9304a", 0.18 * (fold % 2))
            tie = 67 + fold * 2
            side.blob(colour, (x, -30), (x, 35), (tie, 62), (tie, 62), (x + 10, 130), (120, 130), (120, -30))
        side.line("gold", 2, (67, 62), (76, 64))
    for x in range(0, 151, 25):
        pen.oval("gold", x, 0, 15, 9)
        pen.oval("#a82742", x, -1, 14.6, 9)


def _rooftops(pen: Pen, rng: Random) -> None:
    pen.oval("#ffe7b0", rng.uniform(55, 95), 52, 22)
    _clouds(pen, rng, "#f7b3ae")
    for colour, top, count in (("#c2739a", 52, 11), ("#6d4a8a", 68, 8)):
        for x, y in _scatter(rng, count, top - 8, top + 8):
            pen.box(colour, x - 9, y, x + 9, 100)
            pen.shape(colour, (x - 10, y + 0.2), (x, y - 7), (x + 10, y + 0.2))
            pen.box(colour, x + 4, y - 7, x + 6.5, y)
            for window in rng.sample(range(12), 6):
                left, up = x - 6.2 + window % 3 * 5, y + 4 + window // 3 * 7
                pen.box(mix(colour, "#ffe08a", top / 80), left, up, left + 2.4, up + 3.6, 0.6)
    _lights(pen, rng)


def _stars(pen: Pen, rng: Random) -> None:
    for x, y in _scatter(rng, 70, 0, 70):
        pen.star(rng.choice(("cream", "gold", "white")), x, y, rng.uniform(0.4, 1.5), 4)
    sky = pen.at(75, 0, flip=rng.choice((1, -1)))
    for radius, colour in ((15, "#fff3df14"), (11.5, "#fff3df22"), (8.5, "cream")):
        sky.oval(colour, 56, 17, radius)
    for x, y, radius in ((53, 15, 1.8), (59, 20, 1.3), (58, 13, 0.8)):
        sky.oval("#eedcc0", x, y, radius)
    comet = sky.at(-42, rng.uniform(12, 17), turn=18)
    comet.shape("#9fe8ff55", (0, -2), (-30, 0), (0, 2))
    comet.box("#d8f6ff", -2, -2, 2, 2, 0.5)
    _hills(pen, rng, "#3c4a8c", 74, 5)
    sky.shape("#aab2e0", *ellipse(-60, 72, 10, 10, 180, 360), (-50, 88), (-70, 88))
    sky.line("#aab2e0", 3, (-58, 66), (-51, 58))
    sky.box("gold", -62, 73, -58, 84, 2)
    _hills(pen, rng, "#28346b", 85, 3, 30)


def _seaside(pen: Pen, rng: Random) -> None:
    _clouds(pen, rng)
    shore = pen.at(75, 0, flip=rng.choice((1, -1)))
    shore.oval("#ffe08a", -58, 16, 8)
    _hills(pen, rng, "#7fd0dc", 62, 0.9, 2.5)
    shore.oval("#8d93a8", 62, 68, 17, 8)
    for band in range(5):
        low, wide = 63 - band * 7, 6.5 - band * 0.5
        corners = (62 - wide, low), (62.5 - wide, low - 7), (61.5 + wide, low - 7), (62 + wide, low)
        shore.shape("white" if band % 2 else "red", *corners)
    shore.box("gold", 59, 22, 65, 28)
    shore.shape("navy", (57, 22.5), (62, 17), (67, 22.5))
    shore.line("navy", 1, (57, 28), (67, 28))
    boat = shore.at(-61, 64)
    boat.shape("pink", (0, -17), (0, -4), (9, -4))
    boat.line("brown", 0.6, (0, -18), (0, 0))
    boat.shape("white", *ellipse(0, -2, 9, 7, 0, 180))
    _hills(pen, rng, "#49b4cc", 69, 1.2, 3)
    _hills(pen, rng, "white", 83, 2.5, 14)
    _hills(pen, rng, "#f8dfae", 87, 2, 19)
    for x, y in _scatter(rng, 5, 6, 24):
        pen.curve(
            "navy",
            0.4,
            (x - 2.4, y),
            (x - 1, y - 1.2),
            (x, y + 0.5),
            (x, y + 0.5),
            (x + 1, y - 1.2),
            (x + 2.4, y),
        )


def _aquarium(pen: Pen, rng: Random) -> None:
    for x, _ in _scatter(rng, 4):
        pen.shape("#ffffff12", (x, 0), (x + 12, 0), (x - 8, 100), (x - 34, 100))
    for x, y in _scatter(rng, 12, 55, 75):
        pen.curve("#2bb596", 2, *((x + 3 * (-1) ** step, y + step * 9) for step in range(7)))
    for x, y in _scatter(rng, 11, 6, 60):
        fish, colour = (
            pen.at(x, y, rng.uniform(0.6, 1.1), flip=rng.choice((1, -1))),
            rng.choice(_FESTIVE[:6]),
        )
        fish.shape(colour, (-3, 0), (-7, -2.6), (-7, 2.6))
        fish.oval(colour, 0, 0, 4.4, 2.8)
        fish.oval("ink", 2.3, -0.5, 0.45)
    octopus = pen.at(rng.choice((16, 134)), 20)
    for arm in range(-2, 3):
        octopus.curve(
            "pink", 2.2, (arm * 2, 3), (arm * 2.5, 12), (arm * 5.5, 14), (arm * 6, 11 + (arm == 0) * 4)
        )
    octopus.oval("pink", 0, 0, 7.5)
    octopus.curve("ink", 0.5, (-1.3, 3), (0, 4.4), (1.3, 3))
    for side in octopus.sides():
        side.oval("ink", 3, 1.2, 0.9)
    for x, y in _scatter(rng, 24):
        pen.ring("#b6ecf5", 0.25, x, y, rng.uniform(0.5, 1.5))
    _hills(pen, rng, "#ecd6a4", 93, 2.5, 12)


def _autumn(pen: Pen, rng: Random) -> None:
    colours = ("#ee8f3f", "#e2623f", "#f4bb4a")
    _hills(pen, rng, "#f3cf94", 66, 4)
    for x, y in _scatter(rng, 6, 72, 80):
        _tree(pen.at(x, y, rng.uniform(1.1, 1.6)), mix(rng.choice(colours), "cream", 0.2))
    _hills(pen, rng, "#d99a55", 80, 3, 26)
    for x, y in _scatter(rng, 40):
        pen.at(x, y, turn=rng.uniform(0, 180)).oval(rng.choice(colours), 0, 0, 0.8, 1.7)
    for x in (10, 140):
        for book in range(7):
            volume = pen.at(x + rng.uniform(-2, 2), 97 - book * 4)
            volume.box(rng.choice(("teal", "navy", "plum", "red")), -8, -4, 8, 0, 0.8)
            volume.box("cream", -6, -3, 8, -1)


def _snow(pen: Pen, rng: Random) -> None:
    for x, y in _scatter(rng, 5, 18, 38):
        peak = pen.at(x, y)
        peak.shape(mix("#8fa6d9", "#b9c8ee", rng.random()), (0, 0), (48, 64), (-48, 64))
        peak.shape("white", (0, 0), (10.5, 14), (4, 11), (0, 16), (-4, 11), (-10.5, 14))
    _hills(pen, rng, "#e6eefb", 72, 4)
    for x, y in _scatter(rng, 9, 72, 82):
        for tier in range(3):
            pen.at(x, y - tier * 5, 1 - tier * 0.2).shape("#3f8a80", (0, -10), (7, 0), (-7, 0))
    _hills(pen, rng, "white", 86, 4, 30)
    for x, y in _scatter(rng, 70):
        pen.oval("white", x, y, rng.uniform(0.3, 0.8))


@dataclass(frozen=True)
class Place:
    sky: tuple[str, str]
    """The colours at the top and the bottom."""
    draw: Callable[[Pen, Random], None]


PLACES: dict[str, Place] = {
    "aquarium": Place(("#3fb6d3", "#1c5fa0"), _aquarium),
    "autumn": Place(("#fde9c4", "#fbd9b0"), _autumn),
    "balloons": Place(("#8fd0f2", "#fff0d6"), _balloons),
    "garden": Place(("#a8def0", "#f4fbe2"), _garden),
    "market": Place(("#bfe9dc", "#9fd8cb"), _market),
    "rooftops": Place(("#c778b4", "#ffd08a"), _rooftops),
    "seaside": Place(("#9fdcf5", "#f2fbf6"), _seaside),
    "snow": Place(("#a9cdf2", "#fbe3ea"), _snow),
    "stage": Place(("#4a2c73", "#8a4a8f"), _stage),
    "stars": Place(("#283170", "#7a62b0"), _stars),
}
