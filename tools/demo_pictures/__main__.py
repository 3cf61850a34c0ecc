"""Draws each of the demo's scenes into app/demo/pictures, and writes the index of their faces."""

import json
from dataclasses import astuple, replace
from random import Random

from PIL import Image, ImageDraw, ImageFont

from app.demo.world import INDEX, PICTURES, SCENES, Scene
from app.evidence.photos import Box
from app.photos.prepare import fingerprint_of
from tools.demo_pictures.backdrops import PLACES
from tools.demo_pictures.figures import Gesture, Mood, Pose, draw_figure
from tools.demo_pictures.looks import Look
from tools.demo_pictures.pen import Pen, mix

SIZE = (1440, 960)

# Pillow does not anti-alias shapes, so they are drawn large and scaled down.
_OVERSAMPLING = 2
_MOODS: tuple[Mood, ...] = ("smile", "grin", "grin", "laugh", "wink")
# By the number of people: the distance between heads, and a head's radius.
_SPACING = {1: (0, 15.5), 2: (41, 13.4), 3: (33, 11.4)}

_DOTS = [(133.3 + 1.7 * bit, 95.6) for bit in range(8)]


def main() -> None:
    """Stored demo data knows a picture by its fingerprint, so a scene that was released must not change."""
    lines = []
    for scene in SCENES:
        image = draw_scene(scene)
        image.save(PICTURES / f"{scene.number}.webp", quality=75, method=6)
        faces, fingerprint = list(map(astuple, face_boxes(scene))), fingerprint_of(image).to_bytes().hex()
        lines.append(f"{json.dumps({'faces': faces, 'fingerprint': fingerprint})}\n")
    INDEX.write_text("".join(lines), encoding="utf-8", newline="\n")
    print(f"Drew {len(lines)} pictures in {PICTURES}.")


def face_boxes(scene: Scene) -> list[Box]:
    """In the order of the scene's characters."""
    boxes = []
    for pose in _poses(scene):
        reach = pose.size * 1.05
        edges = (pose.x - reach) / 150, (pose.y - reach) / 100, reach / 75, reach / 48
        boxes.append(Box(*(round(edge, 4) for edge in edges)))
    return boxes


def draw_scene(scene: Scene) -> Image.Image:
    rng = Random(scene.number)
    image = _backdrop(scene.backdrop, rng)
    if scene.kind == "side by side":
        left = _backdrop("balloons", rng).crop((0, 0, image.width // 2, image.height))
        image.paste(left)
    pen = _pen(image)
    for index, (character, pose) in enumerate(zip(scene.characters, _poses(scene), strict=True)):
        look = Look(**character.look)
        if scene.kind == "cut-out" and index:
            draw_figure(replace(pen, halo=abs(pen.unit) * 1.2), look, pose)
        draw_figure(pen, look, pose)
    _draw_stamp(pen, scene.number)
    return image.reduce(_OVERSAMPLING)


def _pen(image: Image.Image) -> Pen:
    return Pen(ImageDraw.Draw(image, "RGBA"), unit=image.width / 150)


def _backdrop(backdrop: str, rng: Random) -> Image.Image:
    place = PLACES[backdrop]
    image = Image.new("RGB", (SIZE[0] * _OVERSAMPLING, SIZE[1] * _OVERSAMPLING))
    for top in range(0, image.height, 16):
        image.paste(mix(*place.sky, top / image.height), (0, top, image.width, top + 16))
    # The camera is hand-held. A perfectly upright edge is what the free screen takes for a seam.
    roll = rng.choice((-1, 1)) * rng.uniform(1.5, 2.2)
    place.draw(_pen(image).at(75, 50, 1.06, roll).at(-75, -50), rng)
    return image


def _poses(scene: Scene) -> list[Pose]:
    rng = Random(f"poses {scene.number}")
    count = len(scene.characters)
    gap, size = _SPACING[count] if scene.kind == "real" else (74, 13)
    middle = 75 + rng.uniform(-3, 3)
    waver = rng.randrange(count + 1)
    poses = []
    for index, mood in enumerate(rng.sample(_MOODS, count)):
        place = index - (count - 1) / 2
        outward = -1 if place < 0 else 1
        gesture: Gesture = "rest" if count > 1 and not place else "wave" if index == waver else "hold"
        lean = -outward * rng.uniform(3, 5.5)
        y = 101 - size * rng.uniform(3.7, 4.15)
        poses.append(Pose(middle + place * gap, y, size, outward, lean, mood, gesture))
    if scene.kind == "cut-out":
        poses[1] = replace(poses[1], x=poses[1].x - 12, y=42, size=16)
    return poses


def _draw_stamp(pen: Pen, number: int) -> None:
    """The "demo" stamp on every picture. Its row of dots gives the scene's number in binary."""
    pen.box("ink", 131, 89, 147.5, 97.5, 2)
    font = ImageFont.load_default(4.6 * abs(pen.unit))
    pen.draw.text(pen.place(139.25, 93.7), "demo", "white", font, anchor="ms", stroke_width=1)
    for bit, (x, y) in enumerate(_DOTS):
        pen.oval("gold" if number >> bit & 1 else "#565070", x, y, 0.6)


if __name__ == "__main__":
    main()
