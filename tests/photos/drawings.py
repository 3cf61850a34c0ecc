"""Stand-ins for photos: a textured backdrop with two figures, different for each seed."""

import io
import random

from PIL import Image, ImageDraw

from app.evidence.photos import Box

FACES = (Box(0.18, 0.2, 0.12, 0.24), Box(0.66, 0.2, 0.12, 0.24))


def scene(seed, size=(640, 400), faces=FACES):
    dice = random.Random(seed)
    coarse = Image.frombytes("RGB", (6, 4), dice.randbytes(6 * 4 * 3)).resize(size)
    fine = Image.frombytes("L", (96, 60), dice.randbytes(96 * 60)).resize(size).convert("RGB")
    image = Image.blend(coarse, fine, 0.15)
    for face in faces:
        draw_person(image, face, dice.random())
    return image


def draw_person(image, face, seed):
    dice, pen = random.Random(seed), ImageDraw.Draw(image)
    x, y = face.left * image.width, face.top * image.height
    wide, high = face.width * image.width, face.height * image.height
    pen.ellipse((x - wide / 2, y + high, x + 1.5 * wide, y + 4 * high), fill=tuple(dice.randbytes(3)))
    tone = dice.randint(110, 240)
    pen.ellipse((x, y, x + wide, y + high), fill=(tone, tone - 40, tone - 70))


def side_by_side(seed, at=320, gutter=0):
    image = scene(seed)
    image.paste(scene(seed + 1000).crop((at, 0, 640, 400)), (at, 0))
    if gutter:
        image.paste("white", (at - gutter // 2, 0, at - gutter // 2 + gutter, 400))
    return image


def encoded(image, form="JPEG", **options):
    data = io.BytesIO()
    image.save(data, form, **options)
    return data.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))
