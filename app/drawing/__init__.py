"""The card that other sites show for a link, and the colours, text and crops that reels use too.

All of it blocks, so call it in a thread.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from app.common.wording import origin, score, taken
from app.evidence.graph import DISCLAIMER
from app.evidence.photos import Box
from app.evidence.views import ChainView, HopView, PhotoView

# The page's film-strip colours, as in static/css/tokens.css.
FILM = "#17151c"
FRAME = "#2b2833"
WHITE = "#f7f5f0"
GREY = "#b3aebd"
AMBER = "#ffc53d"
SIDE_A = "#ff8a66"
SIDE_B = "#7fb2ff"

# Inter is bundled, so Latin, Greek and Cyrillic names look the same on every machine.
_FONTS = Path(__file__).parent / "fonts"
_LONGEST_TEXT = 600
"""No picture has room for more, and measuring a page of untrusted text takes time."""
_NO_CHARACTER = "\U0010ffff"

Font = ImageFont.FreeTypeFont

_HEAD_ROOM = 1.7
"""Rekognition's box runs from brow to chin. A portrait needs the hair and the collar too."""
_SMOOTHING = 4

WIDTH = 1200
SIZE = WIDTH, 630
_MARGIN = 56
_LINE = WIDTH - 2 * _MARGIN
_STRIP_TOP, _STRIP_BOTTOM = 176, 486
_LARGEST_FACE = 176
_LEAST_GAP = 64


@lru_cache(maxsize=64)
def font(size: int, *, bold: bool = False) -> Font:
    return ImageFont.truetype(_FONTS / f"inter-{'bold' if bold else 'regular'}.woff", size)


@lru_cache(maxsize=4096)
def _has(character: str) -> bool:
    face = font(16)
    return bytes(face.getmask(character)) != bytes(face.getmask(_NO_CHARACTER))


def drawable(text: str) -> str:
    """Without the emoji and other ornaments that the font lacks, which would show as boxes."""
    return "".join(c for c in text if c.isalnum() or c.isspace() or _has(c))


def can_draw(text: str) -> bool:
    """Whether the font has all of its letters."""
    return all(_has(c) for c in text[:_LONGEST_TEXT] if c.isalnum())


def _one_line(text: str) -> str:
    return " ".join(drawable(text[:_LONGEST_TEXT]).split())


def shorten(text: str, face: Font, width: float) -> str:
    """One line that fits `width`, with an ellipsis where it was cut."""
    line = _one_line(text)
    if face.getlength(line) <= width:
        return line
    while line and face.getlength(f"{line}…") > width:
        line = line[: -max(1, len(line) // 20)].rstrip()
    return f"{line}…"


def wrap(text: str, face: Font, width: float, *, most_lines: int) -> list[str]:
    """Lines that each fit `width`. The last is shortened if the text needs more."""
    lines: list[str] = []
    for word in _one_line(text).split():
        if lines and (len(lines) == most_lines or face.getlength(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [shorten(line, face, width) for line in lines]


def largest_font(text: str, width: float, *, most: int, least: int, bold: bool = False) -> Font:
    """The largest size at which `text` fits on one line, or else the smallest allowed."""
    length = font(most, bold=bold).getlength(_one_line(text))
    size = most if length <= width else int(most * width / length)
    return font(max(size, least), bold=bold)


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


@dataclass(frozen=True)
class Card:
    names: tuple[str, str]
    outcome: str
    chain: ChainView | None
    demo: bool


def draw_card(card: Card, jpegs: Mapping[str, bytes]) -> bytes:
    """A PNG. `jpegs` is by photo id; a person whose picture is missing gets an empty frame."""
    canvas = Image.new("RGB", SIZE, FILM)
    pen = ImageDraw.Draw(canvas)
    _heading(pen, card)
    _film(pen)
    if card.chain:
        _chain(canvas, card.chain, jpegs)
    else:
        pen.text((WIDTH / 2, (_STRIP_TOP + _STRIP_BOTTOM) / 2), card.outcome, WHITE, font(44), "mm")
    _small_print(pen, card)
    png = BytesIO()
    canvas.save(png, "PNG")
    return png.getvalue()


def _heading(pen: ImageDraw.ImageDraw, card: Card) -> None:
    pen.text((_MARGIN, 58), "Sameframe", AMBER, font(28, bold=True), "lm")
    if card.demo:
        pen.rounded_rectangle((226, 42, 316, 74), 16, AMBER)
        pen.text((271, 58), "DEMO", FILM, font(19, bold=True), "mm")
    if card.chain:
        figures = f"{card.outcome} · weakest score {score(card.chain.bottleneck_confidence)}"
        lettering = largest_font(figures, WIDTH - _MARGIN - 340, most=24, least=16)
        pen.text((WIDTH - _MARGIN, 58), figures, GREY, lettering, "rm")
    face = largest_font("  →  ".join(card.names), _LINE, most=56, least=32, bold=True)
    room = _LINE - face.getlength(" → ")
    second = shorten(card.names[1], face, room - face.getlength(shorten(card.names[0], face, room / 2)))
    first = shorten(card.names[0], face, room - face.getlength(second))
    pen.text((_MARGIN, 122), f"{first} → {second}", WHITE, face, "lm")


def _film(pen: ImageDraw.ImageDraw) -> None:
    pen.rectangle((0, _STRIP_TOP, WIDTH, _STRIP_BOTTOM), FRAME)
    for left in range(10, WIDTH, 40):
        for top in (_STRIP_TOP + 9, _STRIP_BOTTOM - 21):
            pen.rounded_rectangle((left, top, left + 20, top + 12), 3, FILM)


def _chain(canvas: Image.Image, chain: ChainView, jpegs: Mapping[str, bytes]) -> None:
    pen = ImageDraw.Draw(canvas)
    pitch = min((_LINE + _LEAST_GAP) // len(chain.people), 300)
    size = min(pitch - _LEAST_GAP, _LARGEST_FACE)
    middle = _STRIP_TOP + 130
    centres = [(WIDTH - pitch * len(chain.hops)) // 2 + pitch * step for step in range(len(chain.people))]
    pen.line((centres[0], middle, centres[-1], middle), AMBER, 4)

    for centre, hop in zip(centres, chain.hops, strict=False):
        x = centre + pitch / 2
        pen.rounded_rectangle((x - 27, middle - 14, x + 27, middle + 14), 14, AMBER)
        pen.text((x, middle), score(hop.confidence), FILM, font(17, bold=True), "mm")
        if hop.photo.supplied:
            pen.multiline_text((x, middle + 20), "supplied\nphoto", WHITE, font(14), "ma", align="center")

    lettering = font(22 if pitch > 200 else 18, bold=True)
    inks = [SIDE_A, *[WHITE] * (len(chain.people) - 2), SIDE_B]
    for person, hop, centre, ink in zip(
        chain.people, (chain.hops[0], *chain.hops), centres, inks, strict=True
    ):
        portrait = _portrait(hop, person.id, jpegs.get(hop.photo.id), size)
        canvas.paste(portrait, (centre - size // 2, middle - size // 2), rounded_mask(portrait.size, 16))
        for row, line in enumerate(wrap(person.name, lettering, pitch - 12, most_lines=2)):
            pen.text((centre, middle + size / 2 + 22 + 25 * row), line, ink, lettering, "mm")


def _portrait(hop: HopView, person_id: str, jpeg: bytes | None, size: int) -> Image.Image:
    box = next((face.box for face in hop.photo.faces if face.person_id == person_id), None)
    if jpeg is None or box is None:
        return Image.new("RGB", (size, size), FILM)
    with Image.open(BytesIO(jpeg)) as picture:
        return face_crop(picture, box, size)


def _small_print(pen: ImageDraw.ImageDraw, card: Card) -> None:
    pen.text((_MARGIN, _STRIP_BOTTOM + 36), DISCLAIMER, WHITE, font(20), "lm")
    if card.demo:
        credits = ["A demo: the people, photos and scores are invented."]
    else:
        hops = card.chain.hops if card.chain else ()
        credits = [f"Photo {number}, cropped: {_credit(hop.photo)}" for number, hop in enumerate(hops, 1)]
    # Each credit has a place of its own, so that a long one cannot crowd out the rest.
    for index, credit in enumerate(credits):
        column, row = divmod(index, 3)
        room = _LINE if len(credits) <= 3 else _LINE / 2 - 16
        place = (_MARGIN + column * _LINE / 2, _STRIP_BOTTOM + 70 + 22 * row)
        pen.text(place, shorten(credit, font(15), room), GREY, font(15), "lm")


def _credit(photo: PhotoView) -> str:
    site = origin(photo.source, photo.page_url or photo.image_url)
    credit = ", ".join(filter(None, (photo.licence, photo.author, site)))
    # The date comes last, so that a long line loses it before anything that the licence requires.
    return f"{credit}. Taken {when}" if (when := taken(photo.taken_on, photo.taken_on_source)) else credit
