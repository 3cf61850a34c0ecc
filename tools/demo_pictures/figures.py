"""One person, from the waist up. The head is a circle of radius 1 about the origin."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from tools.demo_pictures.hair import HAIR_IN_FRONT, HATS, hair_behind
from tools.demo_pictures.looks import Look
from tools.demo_pictures.pen import Pen, ellipse, mix, shade
from tools.demo_pictures.props import PROPS

Mood = Literal["smile", "grin", "laugh", "wink"]
Gesture = Literal["rest", "wave", "hold"]


@dataclass(frozen=True)
class Pose:
    x: float
    y: float
    size: float
    """The head's radius."""
    outward: int
    """The side of the free arm: 1 for right, -1 for left. They look the other way."""
    lean: float
    """Degrees clockwise, of the body. The head tilts half as far again."""
    mood: Mood
    gesture: Gesture


def draw_figure(pen: Pen, look: Look, pose: Pose) -> None:
    body = pen.at(pose.x, pose.y, pose.size, pose.lean)
    # The head turns about the neck.
    head = body.at(0, 0.9, turn=pose.lean / 2).at(0, -0.9)
    hair_behind(head, look)
    _body(body, look, pose)
    _head(head, look, pose)
    _free_arm(body.at(0, 0, flip=pose.outward), look, pose.gesture)


def _body(pen: Pen, look: Look, pose: Pose) -> None:
    for side in (-1, 1):
        if side != pose.outward or pose.gesture == "rest":
            arm = pen.at(0, 0, flip=side)
            arm.curve(shade(look.colour, 0.1), 0.62, (0.8, 1.7), (1.35, 2.1), (1.45, 4.4))
            arm.oval(look.skin, 1.45, 4.75, 0.28)
    pen.box(look.colour, -1.12, 1.22, 1.12, 7, 0.72)
    _pattern(pen, look)
    pen.box(shade(look.skin, 0.14), -0.3, 0.7, 0.3, 1.52, 0.28)
    _neckwear(pen, look)


def _pattern(pen: Pen, look: Look) -> None:
    match look.clothes:
        case "stripes":
            for row in range(10):
                pen.box(look.trim, -1.12, 1.85 + row * 0.46, 1.12, 2.05 + row * 0.46)
        case "dots":
            for row in range(9):
                for x in (-0.56, 0, 0.56) if row % 2 else (-0.84, -0.28, 0.28, 0.84):
                    pen.oval(look.trim, x, 1.85 + row * 0.45, 0.1)
        case "dungarees":
            pen.box(look.trim, -0.72, 2.25, 0.72, 4, 0.12)
            pen.box(look.trim, -1.12, 3.5, 1.12, 7)
            pen.box(shade(look.trim), -0.34, 2.75, 0.34, 3.25, 0.12)
            for side in pen.sides():
                side.line(look.trim, 0.22, (0.66, 1.38), (0.54, 2.4))
                side.oval("cream", 0.53, 2.45, 0.09)
        case "buttons":
            for x, row in product((-0.36, 0.36), range(6)):
                pen.oval(look.trim, x, 2.2 + row * 0.6, 0.1)
        case "bow tie":
            pen.shape(shade(look.colour), (-0.5, 1.24), (-0.8, 1.9), (0, 3.3), (0.8, 1.9), (0.5, 1.24))
            pen.shape("white", (-0.48, 1.22), (0, 2.9), (0.48, 1.22))
            for y in (3.55, 4.05):
                pen.oval(shade(look.colour, 0.4), 0, y, 0.08)


def _neckwear(pen: Pen, look: Look) -> None:
    match look.clothes:
        case "bow tie":
            for side in pen.sides():
                side.blob(look.trim, (0, 1.55), (0, 1.55), (0.56, 1.2), (0.56, 1.9))
            pen.oval(shade(look.trim), 0, 1.55, 0.11)
        case "scarf":
            tail = pen.at(0.38, 1.4, turn=-6)
            tail.box(shade(look.trim, 0.1), -0.22, 0, 0.22, 1.6, 0.06)
            for y in (1.1, 1.32):
                tail.box(look.colour, -0.22, y, 0.22, y + 0.09)
            pen.curve(look.trim, 0.44, (-0.58, 1.2), (0, 1.48), (0.58, 1.2))
        case "pearls":
            pen.shape(look.skin, *ellipse(0, 1.23, 0.56, 0.55, 0, 180))
            for x, y in ellipse(0, 1.25, 0.62, 0.78, 5, 175)[::6]:
                pen.oval(look.trim, x, y, 0.1)
        case "buttons" | "dots":
            for side in pen.sides():
                side.at(0.32, 1.48, turn=-25).oval(look.trim, 0, 0, 0.36, 0.19)


def _free_arm(pen: Pen, look: Look, gesture: Gesture) -> None:
    sleeve = shade(look.colour, 0.1)
    if gesture == "wave":
        pen.curve(sleeve, 0.58, (1.0, 1.85), (1.95, 2.5), (2.05, 1.1))
        hand = pen.at(2.08, 0.62, turn=12)
        hand.oval(look.skin, 0, 0, 0.29)
        for turn in (-80, -28, -4, 20, 44):
            hand.at(0, 0, turn=turn).line(look.skin, 0.14, (0, 0), (0, -0.38 if turn < -45 else -0.48))
    elif gesture == "hold":
        pen.curve(sleeve, 0.58, (1.0, 1.85), (1.55, 3.5), (1.95, 2.4))
        PROPS[look.prop](pen.at(2.05, 1.98, turn=8))
        pen.oval(look.skin, 2.05, 2.02, 0.28)


def _head(pen: Pen, look: Look, pose: Pose) -> None:
    for side in pen.sides():
        side.oval(shade(look.skin, 0.07), 1.0, 0.18, 0.19)
        if "earrings" in look.extras:
            side.ring("gold", 0.055, 1.04, 0.5, 0.14)
    pen.box(look.skin, -1, -1, 1, 1.05, 0.92)
    face = pen.at(-0.06 * pose.outward, 0)
    for side in face.sides():
        side.oval(mix(look.skin, "#f4566a", 0.36), 0.6, 0.4, 0.19, 0.14)
        if "freckles" in look.extras:
            for x, y in ((0.48, 0.33), (0.62, 0.38), (0.72, 0.3)):
                side.oval(shade(look.skin, 0.4), x, y, 0.022)
    if "beard" in look.extras:
        _beard(pen, look)
    _eyes(face, look, pose.mood)
    _mouth(face, pose.mood)
    if look.extras & {"moustache", "beard"}:
        for side in face.sides():
            side.blob(
                look.hair_colour, (-0.04, 0.3), (0.3, 0.28), (0.45, 0.46), (0.68, 0.3), (0.5, 0.62), (0, 0.5)
            )
    face.oval(mix(shade(look.skin, 0.14), "red", 0.14), 0, 0.26, 0.12, 0.095)
    HAIR_IN_FRONT[look.hair](pen, look)
    _eyewear(face, look)
    if look.hat:
        HATS[look.hat](pen, look)


def _beard(pen: Pen, look: Look) -> None:
    colour = shade(look.hair_colour, 0.05)
    pen.shape(colour, *ellipse(0, 0.2, 1.02, 1.1, 0, 180), *ellipse(0, 0.2, 0.92, 0.36, 180, 0))
    for x, y in ellipse(0, 0.3, 0.86, 0.92, 18, 162)[::6]:
        pen.oval(colour, x, y, 0.22)


def _eyes(pen: Pen, look: Look, mood: Mood) -> None:
    for x in (-0.39, 0.39):
        if mood == "laugh" or (mood == "wink" and x > 0):
            pen.curve("black", 0.065, (x - 0.13, 0.08), (x, -0.12), (x + 0.13, 0.08))
        else:
            if look.skin in ("cocoa", "ebony"):
                pen.oval("cream", x, 0.035, 0.14, 0.145)
            pen.oval("black", x, 0.02, 0.11, 0.135)
            pen.oval("white", x + 0.03, -0.03, 0.036)
        pen.curve(shade(look.hair_colour, 0.25), 0.06, (x - 0.13, -0.27), (x, -0.36), (x + 0.13, -0.27))


def _mouth(pen: Pen, mood: Mood) -> None:
    if mood in ("smile", "wink"):
        pen.curve("#5e1f2e", 0.06, (-0.24, 0.55), (0, 0.8), (0.24, 0.55))
        return
    pen.shape("#5e1f2e", *ellipse(0, 0.5, 0.29, 0.33, 0, 180))
    pen.oval("#f4777f", 0, 0.745, 0.15, 0.075)
    pen.box("white", -0.22, 0.5, 0.22, 0.59, 0.04)


def _eyewear(pen: Pen, look: Look) -> None:
    if "monocle" in look.extras:
        pen.oval("#ffffff44", 0.39, 0.02, 0.27)
        pen.ring("gold", 0.055, 0.39, 0.02, 0.27)
        pen.curve("gold", 0.025, (0.64, 0.12), (0.95, 0.7), (0.7, 1.4))
    if look.extras & {"glasses", "sunglasses"}:
        pen.curve("ink", 0.05, (-0.1, 0), (0, -0.07), (0.1, 0))
        for side in pen.sides():
            side.oval("ink" if "sunglasses" in look.extras else "#ffffff38", 0.39, 0.02, 0.29)
            side.ring("ink", 0.055, 0.39, 0.02, 0.29)
            side.line("ink", 0.05, (0.68, -0.02), (0.94, -0.08))
