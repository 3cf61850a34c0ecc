"""Cutting a face out of a picture."""

from PIL import Image, ImageDraw

from app.evidence.photos import Box

_HEAD_ROOM = 1.7
"""Rekognition's box runs from brow to chin. A portrait needs the hair and the collar too."""
_SMOOTHING = 4


def face_crop(picture: Image.Image, box: Box, size: int) -> Image.Image:
    """A square portrait, `size` pixels a side, kept inside the picture."""
    width, height = picture.size
    side = min(max(box.width * width * _HEAD_ROOM, box.height * height * _HEAD_ROOM, 1), width, height)
    left = min(max((box.left + box.width / 2) * width - side / 2, 0), width - side)
    top = min(max((box.top + box.height / 2) * height - side / 2, 0), height - side)
    region = (left, top, min(left + side, width), min(top + side, height))
    return picture.resize((size, size), Image.Resampling.LANCZOS, box=region)


def rounded_mask(size: tuple[int, int], radius: int) -> Image.Image:
    """A mask for `Image.paste`. Pillow's shapes have jagged edges, so it is drawn large and scaled down."""
    large = Image.new("L", (size[0] * _SMOOTHING, size[1] * _SMOOTHING))
    ImageDraw.Draw(large).rounded_rectangle((0, 0, *large.size), radius * _SMOOTHING, fill=255)
    return large.resize(size, Image.Resampling.LANCZOS)
