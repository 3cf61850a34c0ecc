import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from app.evidence.photos import Box
from app.photos.screen import screen_faces, screen_pixels
from tests.photos.drawings import FACES, draw_person, encoded, opened, scene, side_by_side

pytestmark = pytest.mark.parametrize("seed", range(3))


def published(image):
    return opened(encoded(image, quality=82)).convert("RGB")


def verdict(image, faces=FACES):
    image = published(image)
    return screen_pixels(image) or screen_faces(image, faces)


def lettered(seed, ink, paper):
    image = scene(seed)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 300, 640, 400), fill=paper)
    pen.text((20, 300), "THEY MEET AT LAST, AND\nNOBODY BELIEVES IT", fill=ink, font_size=42, stroke_width=1)
    return image


@pytest.mark.parametrize("size", [(640, 400), (320, 200), (1600, 1000)])
def test_one_scene_passes_and_two_do_not_at_any_size(seed, size):
    assert verdict(scene(seed).resize(size)) is None
    assert "seam" in verdict(side_by_side(seed).resize(size))


@pytest.mark.parametrize("gutter", [0, 1, 6, 30])
def test_an_uneven_split_is_caught_with_or_without_a_gutter(seed, gutter):
    assert "seam or gutter" in screen_pixels(published(side_by_side(seed, at=270, gutter=gutter)))


def test_a_split_above_a_caption_is_caught(seed):
    image = side_by_side(seed)
    image.paste("navy", (0, 260, 640, 400))

    assert "50% of the way across" in verdict(image)


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_stacks_and_grids_are_caught(seed, columns):
    image = Image.new("RGB", (400 * columns, 500))
    for cell in range(2 * columns):
        image.paste(scene(10 * seed + cell, (400, 250)), (400 * (cell // 2), 250 * (cell % 2)))

    assert screen_pixels(published(image))


def test_a_large_inset_is_caught_from_pixels(seed):
    image = scene(seed)
    image.paste(ImageOps.expand(scene(seed + 50, (220, 230)), 3, "white"), (380, 40))

    assert "inset" in screen_pixels(published(image))


def test_a_small_inset_counts_only_if_it_holds_a_face(seed):
    image = scene(seed)
    portrait = scene(seed + 50, (90, 110), [Box(0.25, 0.15, 0.5, 0.5)])
    image.paste(ImageOps.expand(portrait, 2, "white"), (536, 276))

    assert verdict(image) is None
    assert "inset" in verdict(image, [*FACES, Box(0.875, 0.735, 0.07, 0.14)])


def test_a_seam_near_the_top_counts_only_if_it_parts_the_faces(seed):
    image = Image.new("RGB", (640, 560))
    image.paste(scene(seed + 50, (640, 160)))
    image.paste(scene(seed), (0, 160))
    below = [Box(0.18, 0.43, 0.12, 0.17), Box(0.66, 0.43, 0.12, 0.17)]

    assert verdict(image, below) is None
    assert "between the faces" in verdict(image, [*below, Box(0.18, 0.06, 0.12, 0.07)])


def test_a_headline_card_is_caught_but_black_print_is_not(seed):
    assert "headline" in verdict(lettered(seed, "white", "firebrick"))
    assert verdict(lettered(seed, "black", "white")) is None


@pytest.mark.parametrize("bars", [(200, 0), (0, 200), (150, 150), (200, 0, 0, 0)])
def test_plain_bars_are_not_panels(seed, bars):
    assert verdict(ImageOps.expand(scene(seed), bars), faces=()) is None


def test_blurred_side_bars_are_not_panels(seed):
    video = scene(seed, (300, 400))
    image = video.resize((700, 400)).filter(ImageFilter.GaussianBlur(12))
    image.paste(video, (200, 0))

    assert verdict(image, faces=()) is None


@pytest.mark.parametrize("area", [(384, 240, 640, 290), (0, 185, 640, 215)], ids=["box", "band"])
def test_a_watermark_is_not_a_seam(seed, area):
    image = scene(seed)
    ImageDraw.Draw(image, "RGBA").rectangle(area, fill=(255, 255, 255, 90))

    assert verdict(image) is None


def test_a_door_frame_that_someone_stands_before_is_not_a_seam(seed):
    image = scene(seed, faces=())
    ImageDraw.Draw(image).polygon([(270, 0), (290, 0), (292, 400), (272, 400)], fill="white")
    image = image.filter(ImageFilter.GaussianBlur(0.8))
    faces = [Box(0.34, 0.25, 0.12, 0.24), FACES[1]]
    for face in faces:
        draw_person(image, face, seed)

    assert verdict(image, faces) is None


SHARES = st.floats(0, 1)
BOXES = st.builds(lambda x, y, w, h: Box(x, y, w * (1 - x), h * (1 - y)), SHARES, SHARES, SHARES, SHARES)
SIDES = st.sampled_from([1, 63, 64, 65, 80, 200, 2048])


@given(width=SIDES, height=st.sampled_from([1, 64, 80, 300]), turn=st.booleans(), faces=st.lists(BOXES))
def test_any_shape_and_any_boxes_get_an_answer(seed, width, height, turn, faces):
    blocks = Image.frombytes("RGB", (5, 5), random.Random(seed).randbytes(75))
    image = blocks.resize((height, width) if turn else (width, height), Image.Resampling.NEAREST)

    for reason in (screen_pixels(image), screen_faces(image, faces)):
        assert reason is None or reason.endswith(".")
