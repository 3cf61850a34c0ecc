from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from app.common.wording import money, origin, score
from app.drawing import SIZE, Card, draw_card, face_crop, font, wrap
from app.evidence.photos import Box


@pytest.mark.parametrize("letter", "ëØłőğễΩЖ→")
def test_the_bundled_font_has_accented_and_other_letters(letter):
    missing = bytes(font(30).getmask("\u0e01"))

    assert bytes(font(30).getmask(letter)) != missing


@given(st.text(max_size=200))
def test_wrapped_text_always_fits(text):
    lines = wrap(text, font(20), 120, most_lines=2)

    assert len(lines) <= 2
    assert all(font(20).getlength(line) <= 120 for line in lines)


def test_a_face_in_a_corner_is_cropped_from_inside_the_picture():
    picture = Image.new("RGB", (300, 200), "white")
    picture.paste("red", (270, 0, 300, 30))

    crop = face_crop(picture, Box(0.9, 0, 0.1, 0.15), 50)

    assert (crop.getpixel((45, 5)), crop.getpixel((2, 47))) == ((255, 0, 0), (255, 255, 255))


def test_long_names_keep_to_the_cards_margins():
    card = Image.open(BytesIO(draw_card(Card(("W" * 200, "M\n" * 100), "Stopped", None, demo=True), {})))

    assert card.size == SIZE
    assert len(card.crop((SIZE[0] - 50, 0, SIZE[0], 170)).getcolors()) == 1


def test_a_score_is_never_rounded_up():
    assert [score(value) for value in (99.99, 96, 80.1)] == ["99.9", "96", "80.1"]


def test_small_prices_are_in_cents():
    assert [money(usd) for usd in (0, 0.011, 1.5)] == ["0¢", "1.1¢", "$1.50"]


def test_a_photo_is_credited_to_the_site_that_published_it():
    assert origin("google", "https://trusted.test@www.news.test/a") == "news.test"
    assert origin("google", "javascript:alert(1)") == "Google"


def test_emoji_are_left_out_rather_than_drawn_as_boxes():
    assert wrap("“Zoë 🎉 at the gala 👩\u200d🎤” · 1", font(20), 900, most_lines=1) == [
        "“Zoë at the gala ” · 1"
    ]
