"""The preview image that other sites show when a search's link is shared."""

from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO

from PIL import Image, ImageDraw

from app.common.wording import origin, score, taken
from app.drawing.primitives import (
    AMBER,
    FILM,
    FRAME,
    GREY,
    SIDE_A,
    SIDE_B,
    WHITE,
    face_crop,
    font,
    largest_font,
    rounded_mask,
    shorten,
    wrap,
)
from app.evidence.chains import DISCLAIMER
from app.evidence.views import ChainView, HopView, PhotoView

WIDTH = 1200
SIZE = WIDTH, 630
_MARGIN = 56
_LINE = WIDTH - 2 * _MARGIN
_STRIP_TOP, _STRIP_BOTTOM = 176, 486
_LARGEST_FACE = 176
_LEAST_GAP = 64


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
