"""Turns untrusted bytes into upright sRGB pixels of a bounded size, and those into the JPEGs we send."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO

import numpy as np
from lxml import etree
from PIL import ExifTags, Image, ImageCms, ImageOps, IptcImagePlugin, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from app.errors import PhotoSkipped, SameframeError
from app.evidence.filters import date_taken
from app.evidence.fingerprint import SIDE, Fingerprint
from app.evidence.vetoes import source_type_in
from app.photos.screen import screen_pixels
from app.search.ports import Picture

MIN_SIDE = 80
"""Rekognition refuses anything smaller."""

# Even pure noise at the largest size stays under Rekognition's 5 MB at this quality.
_QUALITY = 88
# Models scale larger pictures down anyway, so more pixels would only be slower to send.
MODEL_SIDE = 1024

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

_IPTC_DATE_CREATED = (2, 55)
_XMP_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}
# XMP may also give a year or a month alone.
_DATE = re.compile(r"([0-9]{4})(?:[:/-]?([0-9]{2})[:/-]?([0-9]{2})|(?:-[0-9]{2})?$)")


def prepare(data: bytes) -> Picture:
    """Decode, screen, fingerprint and encode, or raise `PhotoSkipped`. Blocks, so call it in a thread."""
    decoded = decode(data)
    image = decoded.image
    if min(image.size) < MIN_SIDE:
        raise PhotoSkipped("too_small", f"The picture is under {MIN_SIDE} pixels wide or high.")
    return Picture(
        # Always encoded afresh: we serve these bytes, so only the pixels of an untrusted file may survive.
        jpeg=jpeg_of(image),
        sha256=hashlib.sha256(data).hexdigest(),
        fingerprint=fingerprint_of(image),
        width=image.width,
        height=image.height,
        composite=screen_pixels(image),
        taken_on=decoded.taken_on,
        source_type=source_type_in(data + decoded.xmp),
    )


def jpeg_of(image: Image.Image, quality: int = _QUALITY) -> bytes:
    jpeg = BytesIO()
    image.save(jpeg, "JPEG", quality=quality)
    return jpeg.getvalue()


def shrink(jpeg: bytes) -> bytes:
    """One of our own pictures, whole, at the size that a model is sent. Blocks."""
    with Image.open(BytesIO(jpeg)) as image:
        return jpeg if max(image.size) <= MODEL_SIDE else small_jpeg(image)


def small_jpeg(image: Image.Image) -> bytes:
    image.thumbnail((MODEL_SIDE, MODEL_SIDE))
    return jpeg_of(image)


def fingerprint_of(image: Image.Image) -> Fingerprint:
    cells = image.convert("L").resize((SIDE, SIDE), Image.Resampling.HAMMING)
    return Fingerprint(image.width, image.height, cells.tobytes())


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
        raise _too_many_pixels(MAX_OTHER_PIXELS) from error
    except Exception as error:
        # On damaged files, Pillow's decoders raise anything from SyntaxError to struct.error.
        raise PhotoSkipped("unreadable", "The picture is damaged or cut short.") from error


def _decode(data: bytes) -> Decoded:
    source, (width, height) = _load_jpeg(data) if data.startswith(_JPEG_START) else _load_other(data)
    taken_on, stored_size = _date_in_file(source), source.size
    xmp = source.info.get("xmp") or b""
    # Browsers show a picture with broken EXIF data as it is stored.
    with suppress(Exception):
        ImageOps.exif_transpose(source, in_place=True)
    if source.size != stored_size:
        width, height = height, width
    image = opaque(_eight_bit(source))
    if (fitted := _fitted(image.size, MAX_SIDE)) != image.size:
        image = image.resize(fitted, Image.Resampling.BICUBIC)
    image = _srgb(image, source.info.get("icc_profile"))
    image.info = {}
    return Decoded(image, (width, height), taken_on, xmp)


@cache
def _formats() -> tuple[str, ...]:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return _FORMATS
    register_heif_opener()
    return (*_FORMATS, "HEIF")


def _load_jpeg(data: bytes) -> tuple[ImageFile, tuple[int, int]]:
    """The pixels, which may be shrunk already, and the size that they were stored at."""

    def load(file: JpegImageFile) -> ImageFile:
        file.draft(None, _fitted(size, _DRAFT_SIDE))
        file.load()
        return file

    # Not Image.open, whose limit on pixels takes no account of shrinking.
    file = JpegImageFile(stream := BytesIO(data))
    size, first_scan = file.size, stream.tell()  # where its data begins, past any thumbnail
    _check_cost(file, data, first_scan)
    try:
        return load(file), size
    except OSError:
        if file.info.get("progressive") and not _has_fine_detail(file, data, first_scan):
            raise
    # Given an end marker, the decoder draws what there is, and leaves the rest grey.
    image = load(JpegImageFile(BytesIO(data + _JPEG_END)))
    _check_mostly_there(image, blank=(127, 128))
    return image, size


def _check_cost(file: JpegImageFile, data: bytes, first_scan: int) -> None:
    """Refuse from the headers, before any memory is spent on pixels."""
    if (pixels := file.width * file.height) > MAX_JPEG_PIXELS:
        raise _too_many_pixels(MAX_JPEG_PIXELS)
    header_for_every_component = 8 + 2 * len(file.layer)
    if data.startswith(_SCAN, first_scan - header_for_every_component) and not file.info.get("progressive"):
        return  # It is one scan.
    shares = [across * down for _, across, down, _ in file.layer]
    if pixels > (limit := _MAX_HELD_SAMPLES * max(shares) // sum(shares)):
        raise _too_many_pixels(limit, "progressive JPEG")
    if data.count(_SCAN, first_scan) * pixels > _MAX_SCANNED_PIXELS:
        raise PhotoSkipped("too_many_pixels", "The JPEG has too many scans for its size.")


def _has_fine_detail(file: JpegImageFile, data: bytes, first_scan: int) -> bool:
    """For a progressive file that ends early, which is blurred without it."""
    brightness = file.layer[0][0]
    return any(
        # Either a later scan shows that this one is whole, or it is the final scan of those coefficients.
        data.find(_SCAN, scan.end()) >= 0 or not scan["bits"][0] & 0x0F
        for scan in _DETAIL_SCAN.finditer(data, first_scan)
        if scan["component"][0] == brightness
    )


def _load_other(data: bytes) -> tuple[ImageFile, tuple[int, int]]:
    image = Image.open(BytesIO(data), formats=_formats())
    if image.width * image.height > MAX_OTHER_PIXELS:
        raise _too_many_pixels(MAX_OTHER_PIXELS)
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


def _too_many_pixels(limit: int, what: str = "picture") -> PhotoSkipped:
    return PhotoSkipped("too_many_pixels", f"The {what} has more than {limit // 10**6} megapixels.")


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


def opaque(image: Image.Image) -> Image.Image:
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
            stated = ImageCms.ImageCmsProfile(BytesIO(profile))
            if not ImageCms.getProfileDescription(stated).startswith("sRGB"):
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, stated, srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")


def _date_in_file(image: ImageFile) -> str | None:
    """The camera's date, or else the one that a picture agency writes. Never the date of an edit."""
    # Photo editors keep both in XMP, and may leave out the EXIF and the IPTC record.
    camera = _from_exif, partial(_from_xmp, "exif:DateTimeOriginal")
    agency = _from_iptc, partial(_from_xmp, "photoshop:DateCreated")
    for read in (*camera, *agency):
        # Broken metadata makes Pillow raise anything, and the picture is usable all the same.
        with suppress(Exception):
            stated = read(image)
            found = _DATE.match((stated.decode() if isinstance(stated, bytes) else str(stated)).strip())
            if found and (taken := date_taken(*map(int, filter(None, found.groups())))):
                return taken
    return None


def _from_exif(image: Image.Image) -> object:
    return image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)


def _from_iptc(image: ImageFile) -> object:
    return (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_DATE_CREATED)


def _from_xmp(name: str, image: Image.Image) -> object:
    """A property is an attribute or an element. Deeper ones describe other files that went into this one."""
    packet = etree.fromstring(image.info["xmp"], etree.XMLParser(recover=True, resolve_entities=False))
    own = "//rdf:RDF/rdf:Description"
    return packet.xpath(f"string({own}/@{name} | {own}/{name})", namespaces=_XMP_NAMESPACES)
