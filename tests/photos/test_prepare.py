import hashlib
import random
import re
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from app.errors import PhotoSkipped
from app.photos.prepare import MAX_SIDE, decode, prepare
from tests.photos.drawings import encoded, opened, scene

SMALL = scene(1, (160, 100))
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP"]


def difference(a, b):
    return np.abs(np.asarray(a, dtype=int) - np.asarray(b, dtype=int)).mean()


def refusal(data):
    with pytest.raises(PhotoSkipped) as caught:
        prepare(data)
    return caught.value


def colour_of(data):
    return opened(prepare(data).jpeg).getpixel((50, 50))


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_becomes_the_same_rgb_jpeg(form):
    data = encoded(SMALL, form)

    picture = prepare(data)

    result = opened(picture.jpeg)
    assert (result.format, result.mode, result.size) == ("JPEG", "RGB", (picture.width, picture.height))
    assert difference(result, SMALL) < 8
    assert picture.sha256 == hashlib.sha256(data).hexdigest()


def test_heic_is_read_with_the_extra():
    pillow_heif = pytest.importorskip("pillow_heif")
    pillow_heif.register_heif_opener()

    assert difference(decode(encoded(SMALL, "HEIF", quality=90)).image, SMALL) < 8


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_upright(form, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(opened(encoded(SMALL, "PNG", exif=exif)))

    decoded = decode(encoded(SMALL, form, exif=exif))

    assert decoded.original_size == upright.size
    assert difference(decoded.image, upright) < 8


@pytest.mark.parametrize(
    ("mode", "value", "form", "expected"),
    [
        ("I;16", 0x8000, "PNG", (128, 128, 128)),
        ("I;16B", 0x4040, "TIFF", (64, 64, 64)),
        ("F", 0.5, "TIFF", (128, 128, 128)),
        ("L", 70, "JPEG", (70, 70, 70)),
        ("1", 1, "PNG", (255, 255, 255)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("RGBA", (255, 0, 0, 128), "PNG", (255, 127, 127)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
    ],
)
def test_tones_survive(mode, value, form, expected):
    assert colour_of(encoded(Image.new(mode, (100, 100), value), form)) == pytest.approx(expected, abs=3)


def test_a_transparent_palette_entry_becomes_white():
    assert colour_of(encoded(Image.new("P", (100, 100)), "PNG", transparency=0)) == (255, 255, 255)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renamed = srgb.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    red_for_blue = renamed.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    red = Image.new("RGB", (100, 100), "red")

    assert colour_of(encoded(red, icc_profile=red_for_blue)) == pytest.approx((0, 0, 255), abs=6)
    assert colour_of(encoded(red, icc_profile=b"broken")) == pytest.approx((255, 0, 0), abs=3)


def test_nothing_but_pixels_survives():
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "SECRET"

    assert (
        b"SECRET" not in prepare(encoded(SMALL, exif=exif, comment="SECRET", xmp=b"SECRET") + b"SECRET").jpeg
    )


def test_a_large_picture_is_shrunk_and_its_size_remembered():
    decoded = decode(encoded(Image.new("RGB", (3000, 1500))))

    assert (decoded.image.size, decoded.original_size) == ((MAX_SIDE, MAX_SIDE // 2), (3000, 1500))


def claiming(data, size):
    """The JPEG with another size in its header. What its data does not cover is drawn grey."""
    at = re.search(b"\xff[\xc0\xc2]\x00\x11", data).start() + 5
    return data[:at] + struct.pack(">HH", size[1], size[0]) + data[at + 4 :]


@pytest.mark.parametrize(
    ("size", "progressive", "shrunk"),
    [
        ((16320, 12240), False, (2040, 1530)),
        ((10800, 5400), True, (2048, 1024)),
        ((30000, 1000), False, (7500, 250)),
        ((400, 60000), False, (67, 10000)),
    ],
)
def test_a_phones_largest_photo_and_a_panorama_are_read(size, progressive, shrunk):
    decoded = decode(claiming(encoded(SMALL, progressive=progressive), size))

    assert decoded.original_size == size
    assert decoded.image.size == pytest.approx(shrunk, rel=0.03)


def test_a_narrow_panorama_is_not_shrunk_until_it_is_too_small():
    picture = prepare(encoded(scene(1, (9000, 300), faces=())))

    assert (picture.width, picture.height, picture.composite) == (7680, 256, None)


@pytest.mark.parametrize(("side", "progressive"), [(16_000, False), (65_000, False), (12_000, True)])
def test_a_jpeg_that_would_cost_too_much_is_refused_from_its_header(side, progressive):
    assert refusal(claiming(encoded(SMALL, progressive=progressive), (side, side))).code == "too_many_pixels"


CUT_KINDS = {
    "baseline": lambda image: encoded(image),
    "restart markers": lambda image: encoded(image, restart_marker_rows=1),
    "progressive": lambda image: encoded(image, progressive=True),
    "grey": lambda image: encoded(image.convert("L")),
    "CMYK": lambda image: encoded(image.convert("CMYK")),
    "PNG": lambda image: encoded(image, "PNG"),
}


@pytest.mark.parametrize("kind", CUT_KINDS)
def test_a_file_that_lacks_its_end_is_used_and_one_that_lacks_most_is_not(kind):
    data = CUT_KINDS[kind](scene(1))
    whole, top = opened(prepare(data).jpeg), (0, 0, 640, 320)

    for lost in (1, 2, 12, 17, 300, len(data) // 12):
        picture = prepare(data[:-lost])
        assert (picture.width, picture.height, picture.composite) == (640, 400, None)
        assert difference(opened(picture.jpeg).crop(top), whole.crop(top)) < 2
    for kept in (100, len(data) // 10, len(data) // 3):
        assert "cut short" in refusal(data[:kept]).message


def test_the_least_compressible_picture_fits_rekognitions_limit():
    noise = Image.frombytes("RGB", (MAX_SIDE, MAX_SIDE), random.Random(0).randbytes(3 * MAX_SIDE**2))

    assert len(prepare(encoded(noise.point(lambda level: 255 * (level & 1)), "BMP")).jpeg) <= 5 * 2**20


@pytest.mark.parametrize("side", [6000, 10_000, 60_000])
def test_a_pixel_bomb_is_refused_from_its_header(side):
    data = bytearray(encoded(SMALL, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))

    assert refusal(bytes(data)).code == "too_many_pixels"


def test_a_jpeg_of_endless_scans_is_refused():
    data = encoded(Image.new("L", (2000, 2000)), progressive=True)
    last_scan = data[data.rindex(b"\xff\xda") : -2]

    assert "scans" in refusal(data[:-2] + last_scan * 1000 + data[-2:]).message


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (b"", "not_a_picture", "empty"),
        (b"\n<!doctype html><title>Sign in</title>", "not_a_picture", "web page"),
        (encoded(SMALL, "PPM"), "not_a_picture", "known format"),
        (encoded(SMALL)[:1500], "unreadable", "cut short"),
        (encoded(SMALL.resize((160, 79))), "too_small", "80 pixels"),
    ],
    ids=["empty", "page", "obscure format", "truncated", "tiny"],
)
def test_an_unusable_file_is_skipped_with_its_cause(data, code, cause):
    error = refusal(data)

    assert error.code == code
    assert cause in error.message


@given(
    st.sampled_from([encoded(SMALL, form) for form in FORMATS]),
    st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=6),
)
def test_a_damaged_file_is_prepared_or_skipped_but_never_crashes(data, damage):
    try:
        picture = prepare(bytes(damage.get(index, byte) for index, byte in enumerate(data)))
    except PhotoSkipped as error:
        assert error.code in {"not_a_picture", "unreadable", "too_many_pixels", "too_small"}  # noqa: PT017
    else:
        assert opened(picture.jpeg).size == (picture.width, picture.height)
