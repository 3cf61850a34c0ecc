"""Hair and hats. The head is a circle of radius 1 about the origin, with y downwards."""

from collections.abc import Callable

from tools.demo_pictures.looks import Hair, Hat, Look
from tools.demo_pictures.pen import Pen, ellipse, mix, shade, smooth


def hair_behind(pen: Pen, look: Look) -> None:
    colour = look.hair_colour
    if look.hat == "helmet":
        pen.oval("#cdeeff55", 0, -0.15, 1.58)
    match look.hair:
        case "afro" | "curls":
            start, end, reach = (150, 390, 1.12) if look.hair == "afro" else (128, 412, 1.08)
            pen.oval(colour, 0, -0.25, reach)
            for x, y in ellipse(0, -0.28 if look.hair == "afro" else -0.02, reach, reach, start, end)[::4]:
                pen.oval(colour, x, y, 0.38)
        case "bob":
            pen.blob(colour, (-1.2, -1.25), (1.2, -1.25), (1.4, 1.0), (0.9, 1.05), (-0.9, 1.05), (-1.4, 1.0))
        case "long" | "headscarf":
            low = 2.2 if look.hair == "long" else 1.5
            pen.blob(colour, (-1.15, -1.3), (1.15, -1.3), (1.3, 0.5), (1.65, low), (-1.65, low), (-1.3, 0.5))
        case "bun":
            pen.oval(colour, 0, -1.38, 0.48)
            pen.oval(look.colour, 0, -1.08, 0.4, 0.16)
        case "buns" | "puffs":
            for side in pen.sides():
                side.oval(colour, 0.92, -0.95, 0.42 if look.hair == "buns" else 0.56)
                side.at(0.72, -0.76, turn=45).oval(look.colour, 0, 0, 0.34, 0.2)


def _crown(pen: Pen, colour: str, *hairline: tuple[float, float]) -> None:
    """The top of the head, down to a hairline given from right to left."""
    pen.shape(
        colour, *ellipse(0, -0.05, 1.08, 1.1, 175, 365), *smooth([(1.0, 0.08), *hairline, (-1.0, 0.08)])
    )


def _parted(pen: Pen, look: Look) -> None:
    _crown(pen, look.hair_colour, (0.6, -0.28), (0.1, -0.72), (0.1, -0.72), (-0.5, -0.28))


def _fringe(pen: Pen, look: Look) -> None:
    _crown(pen, look.hair_colour, (0.9, -0.42), (0.4, -0.45), (-0.4, -0.45), (-0.9, -0.42))


def _crop(pen: Pen, look: Look) -> None:
    _crown(pen, look.hair_colour, (0.85, -0.2), (0.75, -0.68), (-0.75, -0.68), (-0.85, -0.2))


def _curls(pen: Pen, look: Look) -> None:
    for x, y in ellipse(0, -0.1, 0.98, 0.8, 198, 342)[::8]:
        pen.oval(look.hair_colour, x, y, 0.3)


def _quiff(pen: Pen, look: Look) -> None:
    _crop(pen, look)
    pen.blob(
        look.hair_colour, (-0.9, -0.7), (-0.5, -1.4), (0.5, -1.35), (1.15, -1.5), (0.95, -0.6), (0, -0.5)
    )


def _tuft(pen: Pen, look: Look) -> None:
    _crown(pen, look.hair_colour, (0.8, -0.5), (0.55, -0.7), (0.55, -0.7), (-0.2, -0.35), (-0.8, -0.45))
    for turn in (-35, 5, 45):
        pen.at(0.15, -0.95, turn=turn).oval(look.hair_colour, 0, -0.22, 0.11, 0.3)


def _sides(pen: Pen, look: Look) -> None:
    for side in pen.sides():
        for x, y in ((1.0, -0.22), (0.92, -0.45), (1.12, -0.42)):
            side.oval(look.hair_colour, x, y, 0.2)


def _plaits(pen: Pen, look: Look) -> None:
    _parted(pen, look)
    for side in pen.sides():
        for link in range(5):
            colour = shade(look.hair_colour, 0.1 * (link % 2))
            side.oval(colour, 1.05 + 0.02 * link, 0.5 + 0.3 * link, 0.22 - 0.012 * link)
        side.oval(look.trim, 1.14, 1.9, 0.16, 0.09)


def _headscarf(pen: Pen, look: Look) -> None:
    pen.line(look.hair_colour, 0.34, *ellipse(0, 0.1, 1.07, 1.07))
    _crown(pen, look.hair_colour, (0.75, -0.65), (-0.75, -0.65))
    pen.blob(shade(look.hair_colour, 0.1), (-1.15, 0.7), (0, 1.3), (1.15, 0.7), (1, 1.7), (-0.6, 1.9))


HAIR_IN_FRONT: dict[Hair, Callable[[Pen, Look], None]] = {
    "afro": _curls,
    "bob": _fringe,
    "bun": _parted,
    "buns": _fringe,
    "crop": _crop,
    "curls": _curls,
    "headscarf": _headscarf,
    "long": _parted,
    "plaits": _plaits,
    "puffs": _crop,
    "quiff": _quiff,
    "sides": _sides,
    "tuft": _tuft,
}


def _dome(pen: Pen, colour: str, y: float, rx: float, ry: float) -> None:
    pen.shape(colour, *ellipse(0, y, rx, ry, 180, 360))


def _beanie(pen: Pen, look: Look) -> None:
    pen.oval("cream", 0, -1.62, 0.26)
    _dome(pen, look.trim, -0.6, 1.04, 0.88)
    pen.box(shade(look.trim), -1.1, -0.86, 1.1, -0.48, 0.16)
    for rib in range(-4, 5):
        pen.line(look.trim, 0.04, (rib * 0.22, -0.77), (rib * 0.22, -0.57))


def _beret(pen: Pen, look: Look) -> None:
    tilted = pen.at(0.15, -0.98, turn=12)
    tilted.line(look.trim, 0.12, (0, 0), (0.05, -0.58))
    tilted.oval(shade(look.trim), 0, 0.18, 0.95, 0.24)
    tilted.oval(look.trim, 0.05, -0.06, 1.18, 0.38)


def _bowler(pen: Pen, look: Look) -> None:
    _dome(pen, "ink", -0.72, 0.85, 0.92)
    pen.box(look.colour, -0.84, -0.92, 0.84, -0.7)
    pen.curve("ink", 0.17, (-1.2, -0.8), (-1, -0.64), (1, -0.64), (1.2, -0.8))


def _cap(pen: Pen, look: Look) -> None:
    _dome(pen, look.trim, -0.58, 1.03, 0.75)
    pen.oval(shade(look.trim), 0, -1.33, 0.12, 0.08)
    pen.line(shade(look.trim), 0.18, (-0.95, -0.58), (1.5, -0.58))
    pen.star("cream", 0, -0.97, 0.2)


def _captain(pen: Pen, look: Look) -> None:
    pen.blob("white", (-0.9, -0.7), (-1.45, -1.25), (0, -1.7), (1.45, -1.25), (0.9, -0.7))
    pen.box(look.trim, -0.95, -0.92, 0.95, -0.6, 0.08)
    pen.shape("ink", *ellipse(0, -0.64, 0.98, 0.22, 0, 180))
    pen.line("gold", 0.05, (-0.88, -0.68), (0.88, -0.68))
    pen.star("gold", 0, -1.17, 0.21)


def _tiara(pen: Pen, look: Look) -> None:
    tips = [(-0.68, -1.5), (0, -1.68), (0.68, -1.5)]
    pen.shape(
        "orange", (-0.55, -0.92), tips[0], (-0.28, -1.25), tips[1], (0.28, -1.25), tips[2], (0.55, -0.92)
    )
    for x, y in tips:
        pen.oval("cream", x, y, 0.09)
    pen.oval("teal", 0, -1.12, 0.1)


def _flowers(pen: Pen, look: Look) -> None:
    places = ellipse(0, -0.1, 1.02, 0.92, 215, 325)[::12]
    for (x, y), colour in zip(places, ("pink", "cream", look.colour, "cream", "pink"), strict=True):
        pen.flower(colour, x, y, 0.28)


def _goggles(pen: Pen, look: Look) -> None:
    pen.curve("brown", 0.18, (-1.05, -0.55), (0, -0.98), (1.05, -0.55))
    for side in pen.sides():
        side.oval(look.trim, 0.36, -0.86, 0.33)
        side.oval("#a9e4f2", 0.36, -0.86, 0.23)
    for x in (-0.44, 0.28):
        pen.line("white", 0.06, (x, -0.86), (x + 0.1, -0.97))


def _helmet(pen: Pen, look: Look) -> None:
    pen.ring("#e4f4ff", 0.07, 0, -0.15, 1.58)
    pen.line("white", 0.1, *ellipse(0, -0.15, 1.36, 1.36, 205, 240))
    pen.box(look.trim, -0.85, 1.2, 0.85, 1.52, 0.15)


def _straw(pen: Pen, look: Look) -> None:
    straw = mix("blond", "cream", 0.35)
    pen.oval(shade(straw, 0.1), 0, -0.72, 1.62, 0.24)
    pen.box(straw, -0.8, -1.5, 0.8, -0.72, 0.28)
    pen.box(look.trim, -0.8, -1.0, 0.8, -0.74, 0.04)


def _top_hat(pen: Pen, look: Look) -> None:
    pen.shape("ink", (-0.68, -0.75), (-0.8, -1.95), (0.8, -1.95), (0.68, -0.75))
    pen.box(look.trim, -0.7, -1.08, 0.7, -0.8)
    pen.curve("ink", 0.18, (-1.2, -0.85), (-1, -0.72), (1, -0.72), (1.2, -0.85))


def _toque(pen: Pen, look: Look) -> None:
    for x, y, radius in ((-0.66, -1.42, 0.46), (0.66, -1.42, 0.46), (0, -1.62, 0.56)):
        pen.oval("white", x, y, radius)
    pen.box("white", -0.78, -1.4, 0.78, -0.72, 0.1)
    pen.line(look.colour, 0.07, (-0.73, -0.92), (0.73, -0.92))
    for x in (-0.36, 0.36):
        pen.line("#e6dfe0", 0.04, (x, -1.1), (x * 1.15, -1.45))


HATS: dict[Hat, Callable[[Pen, Look], None]] = {
    "beanie": _beanie,
    "beret": _beret,
    "bowler": _bowler,
    "cap": _cap,
    "captain": _captain,
    "crown": _tiara,
    "flowers": _flowers,
    "goggles": _goggles,
    "helmet": _helmet,
    "straw": _straw,
    "top hat": _top_hat,
    "toque": _toque,
}
