"""The "demo" stamp on every picture. Its row of dots spells the scene's number, so no table need be kept."""

from PIL import Image, ImageFont

from app.demo.art.pen import Pen

_DOTS = [(133.3 + 1.7 * bit, 95.6) for bit in range(8)]


def draw_stamp(pen: Pen, number: int) -> None:
    pen.box("ink", 131, 89, 147.5, 97.5, 2)
    font = ImageFont.load_default(4.6 * abs(pen.unit))
    pen.draw.text(pen.place(139.25, 93.7), "demo", "white", font, anchor="ms", stroke_width=1)
    for bit, (x, y) in enumerate(_DOTS):
        pen.oval("gold" if number >> bit & 1 else "#565070", x, y, 0.6)


def read_stamp(image: Image.Image) -> int:
    """The number that the dots spell. Any picture gives some number, so the caller must check it."""
    grey = image.convert("L").tobytes()
    pixels = (int(y * image.height / 100) * image.width + int(x * image.width / 150) for x, y in _DOTS)
    return sum((grey[pixel] > 135) << bit for bit, pixel in enumerate(pixels))
