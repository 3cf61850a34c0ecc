"""Things that people hold. The hand is at the origin, and a head's radius is 1."""

from collections.abc import Callable

from tools.demo_pictures.looks import Prop
from tools.demo_pictures.pen import Pen, ellipse, shade


def _balloon(pen: Pen) -> None:
    pen.curve("cream", 0.035, (0, 0.3), (-0.1, -0.8), (0.3, -1.6), (0.25, -2.4))
    pen.shape(shade("red"), (0.25, -2.55), (0.13, -2.32), (0.37, -2.32))
    pen.oval("red", 0.25, -3.15, 0.56, 0.68)
    pen.at(0.02, -3.4, turn=30).oval("#ffffff88", 0, 0, 0.09, 0.2)


def _book(pen: Pen) -> None:
    pen.box("cream", -0.42, -1.12, 0.56, 0.05, 0.06)
    pen.box("violet", -0.5, -1.18, 0.46, 0.08, 0.07)
    pen.star("gold", 0, -0.75, 0.24)
    pen.line("gold", 0.05, (-0.22, -0.38), (0.22, -0.38))


def _cone(pen: Pen) -> None:
    pen.shape("olive", (-0.32, -0.6), (0.32, -0.6), (0, 0.5))
    pen.oval("pink", 0, -0.75, 0.37, 0.32)
    pen.oval("cream", 0, -1.15, 0.31, 0.28)
    pen.oval("red", 0.05, -1.48, 0.1)


def _cupcake(pen: Pen) -> None:
    pen.shape("teal", (-0.44, -0.62), (0.44, -0.62), (0.32, -0.1), (-0.32, -0.1))
    for y, radius, colour in ((-0.68, 0.52, "cream"), (-0.9, 0.38, "pink"), (-1.08, 0.23, "cream")):
        pen.oval(colour, 0, y, radius, 0.17)
    pen.oval("red", 0, -1.3, 0.12)


def _flag(pen: Pen) -> None:
    pen.line("brown", 0.07, (0, 0.3), (0, -1.9))
    pen.shape("red", (0.03, -1.88), (1.05, -1.52), (0.03, -1.15))
    pen.star("cream", 0.34, -1.51, 0.17)


def _flower(pen: Pen) -> None:
    pen.curve("green", 0.07, (0, 0.4), (-0.05, -0.6), (0.1, -1.2))
    pen.at(0, -0.45, turn=50).oval("green", 0, -0.22, 0.1, 0.24)
    pen.flower("white", 0.1, -1.25, 0.5)


def _microphone(pen: Pen) -> None:
    pen.line("ink", 0.18, (0, 0.4), (0, -0.6))
    pen.oval("silver", 0, -0.78, 0.27)
    pen.line("gold", 0.09, (-0.16, -0.54), (0.16, -0.54))


def _teacup(pen: Pen) -> None:
    pen.ring("white", 0.08, 0.45, -0.56, 0.16)
    pen.shape("white", *ellipse(0, -0.8, 0.45, 0.56, 0, 180))
    pen.oval("white", 0, -0.24, 0.56, 0.08)
    pen.flower("pink", 0, -0.55, 0.16)
    for x in (-0.14, 0.14):
        pen.curve("white", 0.05, (x, -0.95), (x - 0.12, -1.12), (x + 0.12, -1.28), (x, -1.45))


def _trophy(pen: Pen) -> None:
    for side in pen.sides():
        side.ring("orange", 0.08, 0.44, -0.95, 0.2)
    pen.line("gold", 0.16, (0, -0.6), (0, 0.3))
    pen.shape("gold", *ellipse(0, -1.25, 0.46, 0.78, 0, 180))
    pen.box("brown", -0.32, 0.26, 0.32, 0.48, 0.05)
    pen.star("cream", 0, -0.93, 0.2)


def _umbrella(pen: Pen) -> None:
    pen.curve("ink", 0.07, (0, -2.5), (0, 0.2), (0, 0.65), (-0.3, 0.6), (-0.3, 0.4))
    for radius, colour in ((0.85, "teal"), (0.52, "cream"), (0.18, "teal")):
        pen.shape(colour, *ellipse(0, -1.7, radius, 0.7, 180, 360))


def _wand(pen: Pen) -> None:
    pen.line("cream", 0.08, (0, 0.3), (0.1, -1.2))
    pen.star("gold", 0.11, -1.35, 0.36)
    pen.star("white", 0.6, -1.75, 0.16, 4)
    pen.star("white", -0.3, -1.85, 0.11, 4)


PROPS: dict[Prop, Callable[[Pen], None]] = {
    "balloon": _balloon,
    "book": _book,
    "cone": _cone,
    "cupcake": _cupcake,
    "flag": _flag,
    "flower": _flower,
    "microphone": _microphone,
    "teacup": _teacup,
    "trophy": _trophy,
    "umbrella": _umbrella,
    "wand": _wand,
}
