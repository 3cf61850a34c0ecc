"""A scene as pixels, and where its faces are."""

from dataclasses import replace
from random import Random

from PIL import Image, ImageDraw

from app.demo.album import Scene
from app.demo.art.backdrops import PLACES
from app.demo.art.figures import Gesture, Mood, Pose, draw_figure
from app.demo.art.pen import Pen, mix
from app.demo.art.stamp import draw_stamp
from app.demo.looks import Backdrop
from app.evidence.photos import Box

SIZE = (1440, 960)

# Pillow does not anti-alias shapes, so they are drawn large and scaled down.
_OVERSAMPLING = 2
_MOODS: tuple[Mood, ...] = ("smile", "grin", "grin", "laugh", "wink")
# By the number of people: the distance between heads, and a head's radius.
_SPACING = {1: (0, 15.5), 2: (41, 13.4), 3: (33, 11.4)}


def face_boxes(scene: Scene) -> list[Box]:
    """In the order of the scene's characters."""
    boxes = []
    for pose in _poses(scene):
        reach = pose.size * 1.05
        edges = (pose.x - reach) / 150, (pose.y - reach) / 100, reach / 75, reach / 48
        boxes.append(Box(*(round(edge, 4) for edge in edges)))
    return boxes


def draw_scene(scene: Scene) -> Image.Image:
    dice = Random(scene.number)
    image = _backdrop(scene.backdrop, dice)
    if scene.kind == "side by side":
        left = _backdrop("balloons", dice).crop((0, 0, image.width // 2, image.height))
        image.paste(left)
    pen = _pen(image)
    for index, (character, pose) in enumerate(zip(scene.characters, _poses(scene), strict=True)):
        if scene.kind == "cut-out" and index:
            draw_figure(replace(pen, halo=abs(pen.unit) * 1.2), character.look, pose)
        draw_figure(pen, character.look, pose)
    draw_stamp(pen, scene.number)
    return image.reduce(_OVERSAMPLING)


def _pen(image: Image.Image) -> Pen:
    return Pen(ImageDraw.Draw(image, "RGBA"), unit=image.width / 150)


def _backdrop(backdrop: Backdrop, dice: Random) -> Image.Image:
    place = PLACES[backdrop]
    image = Image.new("RGB", (SIZE[0] * _OVERSAMPLING, SIZE[1] * _OVERSAMPLING))
    for top in range(0, image.height, 16):
        image.paste(mix(*place.sky, top / image.height), (0, top, image.width, top + 16))
    # The camera is hand-held. A perfectly upright edge is what the free screen takes for a seam.
    roll = dice.choice((-1, 1)) * dice.uniform(1.5, 2.2)
    place.draw(_pen(image).at(75, 50, 1.06, roll).at(-75, -50), dice)
    return image


def _poses(scene: Scene) -> list[Pose]:
    dice = Random(f"poses {scene.number}")
    count = len(scene.characters)
    gap, size = _SPACING[count] if scene.kind == "real" else (74, 13)
    middle = 75 + dice.uniform(-3, 3)
    waver = dice.randrange(count + 1)
    poses = []
    for index, mood in enumerate(dice.sample(_MOODS, count)):
        place = index - (count - 1) / 2
        outward = -1 if place < 0 else 1
        gesture: Gesture = "rest" if count > 1 and not place else "wave" if index == waver else "hold"
        lean = -outward * dice.uniform(3, 5.5)
        y = 101 - size * dice.uniform(3.7, 4.15)
        poses.append(Pose(middle + place * gap, y, size, outward, lean, mood, gesture))
    if scene.kind == "cut-out":
        poses[1] = replace(poses[1], x=poses[1].x - 12, y=42, size=16)
    return poses
