"""Turns untrusted bytes into upright sRGB pixels of a bounded size."""

import functools
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from app.errors import PhotoSkipped, SameframeError
from app.photos.dates import date_in_file

_JPEG_START = b"\xff\xd8\xff"
_JPEG_END = b"\xff\xd9"

MAX_JPEG_PIXELS = 250_000_000
"""High, because a JPEG is shrunk while it is decoded."""
# A file of several scans is held whole in memory, at two bytes a sample, however small it is drawn.
_MAX_HELD_SAMPLES = 200_000_000
# Each scan is a pass over the whole picture, and can be a few bytes long.
_MAX_SCANNED_PIXELS = 2_000_000_000

_SCAN = b"\xff\xda"
# A scan of one component that reaches the last of the 64 coefficients, and the bits that it leaves out.
_DETAIL_SCAN = re.compile(rb"\xff\xda\x00\x08\x01(?P<component>.).[^\x00]\x3f(?P<bits>.)", re.DOTALL)

MAX_OTHER_PIXELS = 25_000_000
"""Lower than for a JPEG, which alone can be shrunk while it is decoded."""
MAX_SIDE = 2048
LEAST_SHARE_OF_ROWS = 0.8
"""A truncated file is used only if it has at least this share of its rows."""

# Pillow knows dozens more, some through outside programs. Photos do not come in them.
_FORMATS = ("PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
_DRAFT_SIDE = 1600
# A narrow panorama stays longer than MAX_SIDE, to keep this height, up to the most that Rekognition takes.
_PANORAMA_SHORT_SIDE, _PANORAMA_LONG_SIDE = 256, 10_000


@dataclass(frozen=True)
class _Jpeg:
    """What a JPEG's headers say about the cost of decoding it, and about how much of it is there."""

    data: bytes
    image: JpegImageFile
    first_scan: int
    """Where its data begins, past any thumbnail."""

    @classmethod
    def open(cls, data: bytes) -> "_Jpeg":
        # Not Image.open, whose limit on pixels takes no account of shrinking.
        image = JpegImageFile(stream := BytesIO(data))
        return cls(data, image, stream.tell())

    def check_cost(self) -> None:
        """Refuse from the headers, before any memory is spent on pixels."""
        pixels = self.image.width * self.image.height
        if pixels > MAX_JPEG_PIXELS:
            raise PhotoSkipped(
                "too_many_pixels", f"The picture has more than {MAX_JPEG_PIXELS // 10**6} megapixels."
            )
        if self._is_one_scan():
            return
        shares = [across * down for _, across, down, _ in self.image.layer]
        limit = _MAX_HELD_SAMPLES * max(shares) // sum(shares)
        if pixels > limit:
            raise PhotoSkipped(
                "too_many_pixels", f"The progressive JPEG has more than {limit // 10**6} megapixels."
            )
        if self.data.count(_SCAN, self.first_scan) * pixels > _MAX_SCANNED_PIXELS:
            raise PhotoSkipped("too_many_pixels", "The JPEG has too many scans for its size.")

    def is_blurred_by_a_cut(self) -> bool:
        """For a file that ends early: whether it is progressive, and lacks its fine detail."""
        if not self.image.info.get("progressive"):
            return False
        brightness = self.image.layer[0][0]
        return not any(
            # Either a later scan shows that this one is whole, or it is the final scan of those coefficients.
            self.data.find(_SCAN, scan.end()) >= 0 or not scan["bits"][0] & 0x0F
            for scan in _DETAIL_SCAN.finditer(self.data, self.first_scan)
            if scan["component"][0] == brightness
        )

    def _is_one_scan(self) -> bool:
        header_for_every_component = 8 + 2 * len(self.image.layer)
        interleaved = self.data.startswith(_SCAN, self.first_scan - header_for_every_component)
        return interleaved and not self.image.info.get("progressive")


@dataclass(frozen=True, slots=True)
class Decoded:
    image: Image.Image
    """RGB with no metadata, and with no side over `MAX_SIDE` unless it is a narrow panorama."""
    original_size: tuple[int, int]
    """Upright, before any shrinking."""
    taken_on: str | None = None
    xmp: bytes = b""
    """A PNG may hold it compressed."""


def decode(data: bytes) -> Decoded:
    """Decode the first frame, whatever the file claims to be, or raise `PhotoSkipped`."""
    try:
        return _decode(data)
    except SameframeError:
        raise
    except UnidentifiedImageError as error:
        raise _unidentified(data) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_many_pixels() from error
    except Exception as error:
        # On damaged files, Pillow's decoders raise anything from SyntaxError to struct.error.
        raise PhotoSkipped("unreadable", "The picture is damaged or cut short.") from error


def _decode(data: bytes) -> Decoded:
    source, (width, height) = _load_jpeg(data) if data.startswith(_JPEG_START) else _load_other(data)
    taken_on, stored_size = date_in_file(source), source.size
    xmp = source.info.get("xmp") or b""
    # Browsers show a picture with broken EXIF data as it is stored.
    with suppress(Exception):
        ImageOps.exif_transpose(source, in_place=True)
    if source.size != stored_size:
        width, height = height, width
    image = _opaque(_eight_bit(source))
    if (fitted := _fitted(image.size, MAX_SIDE)) != image.size:
        image = image.resize(fitted, Image.Resampling.BICUBIC)
    image = _srgb(image, source.info.get("icc_profile"))
    image.info = {}
    return Decoded(image, (width, height), taken_on, xmp)


@functools.cache
def _formats() -> tuple[str, ...]:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return _FORMATS
    register_heif_opener()
    return (*_FORMATS, "HEIF")


def _load_jpeg(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """The pixels, which may be shrunk already, and the size that they were stored at."""

    def load(file: _Jpeg) -> Image.Image:
        file.image.draft(None, _fitted(size, _DRAFT_SIDE))
        file.image.load()
        return file.image

    file = _Jpeg.open(data)
    file.check_cost()
    size = file.image.size
    try:
        return load(file), size
    except OSError:
        if file.is_blurred_by_a_cut():
            raise
    # Given an end marker, the decoder draws what there is, and leaves the rest grey.
    image = load(_Jpeg.open(data + _JPEG_END))
    _check_mostly_there(image, blank=(127, 128))
    return image, size


def _load_other(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    image = Image.open(io.BytesIO(data), formats=_formats())
    if image.width * image.height > MAX_OTHER_PIXELS:
        raise _too_many_pixels()
    size = image.size
    try:
        image.load()
    except OSError:
        if image.format != "PNG" or image.info.get("interlace"):
            raise
        image.tile = []  # Keeps the rows that were read. The others are zero.
        _check_mostly_there(image, blank=(0,))
    return image, size


def _check_mostly_there(image: Image.Image, blank: tuple[int, ...]) -> None:
    """For a file that ends early. `blank` holds the levels of a row that the decoder never reached."""
    first_missing = int(image.height * LEAST_SHARE_OF_ROWS)
    rest = np.asarray(image.crop((0, first_missing, image.width, image.height)))
    if np.isin(rest, blank).all():
        raise PhotoSkipped("unreadable", "The picture is cut short.")


def _too_many_pixels() -> PhotoSkipped:
    return PhotoSkipped(
        "too_many_pixels", f"The picture has more than {MAX_OTHER_PIXELS // 10**6} megapixels."
    )


def _unidentified(data: bytes) -> PhotoSkipped:
    if not data:
        return PhotoSkipped("not_a_picture", "The file is empty.")
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS and "HEIF" not in _formats():
        return PhotoSkipped("unreadable", "HEIC pictures need the `heic` extra, which is not installed.")
    if data[:256].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return PhotoSkipped("not_a_picture", "The file is a web page or other markup, not a picture.")
    return PhotoSkipped("not_a_picture", "The file is not a picture in a known format.")


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1, max(side / max(size), _PANORAMA_SHORT_SIDE / min(size)), _PANORAMA_LONG_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep greys down. Pillow's own conversion clips them, leaving a white picture."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
    # Only 16-bit greys have an agreed white. For the others, the brightest pixel stands in.
    white = 65535.0 if image.mode.startswith("I;16") else max(float(levels.max()), 1.0)
    levels.clip(0, white, out=levels)
    levels *= 255 / white
    return Image.fromarray(levels.round(out=levels).astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """Lay the picture on white, as a web page would. The result is RGB, grey or CMYK."""
    if not image.has_transparency_data:
        return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")
    layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    page = Image.new(layer.mode.removesuffix("A"), layer.size, "white")
    page.paste(layer, mask=layer)
    return page


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # A broken profile, or one for another mode, is ignored.
        with suppress(ImageCms.PyCMSError, OSError, ValueError, TypeError):
            stated = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not ImageCms.getProfileDescription(stated).startswith("sRGB"):
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, stated, srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
