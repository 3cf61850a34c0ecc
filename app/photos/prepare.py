"""Makes a download into the picture that Rekognition is sent and the page shows."""

import hashlib
import io

from PIL import Image

from app.errors import PhotoSkipped
from app.evidence.fingerprint import SIDE, Fingerprint
from app.evidence.vetoes import source_type_in
from app.photos.decode import decode
from app.photos.screen import screen_pixels
from app.search.ports import Picture

MIN_SIDE = 80
"""Rekognition refuses anything smaller."""

# Even pure noise at the largest size stays under Rekognition's 5 MB at this quality.
_QUALITY = 88


def prepare(data: bytes) -> Picture:
    """Decode, screen, fingerprint and encode, or raise `PhotoSkipped`. Blocks, so call it in a thread."""
    decoded = decode(data)
    image = decoded.image
    if min(image.size) < MIN_SIDE:
        raise PhotoSkipped("too_small", f"The picture is under {MIN_SIDE} pixels wide or high.")
    # Always encoded afresh: we serve these bytes, so only the pixels of an untrusted file may survive.
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=_QUALITY)
    return Picture(
        jpeg=jpeg.getvalue(),
        sha256=hashlib.sha256(data).hexdigest(),
        fingerprint=fingerprint_of(image),
        width=image.width,
        height=image.height,
        composite=screen_pixels(image),
        taken_on=decoded.taken_on,
        source_type=source_type_in(data + decoded.xmp),
    )


def fingerprint_of(image: Image.Image) -> Fingerprint:
    cells = image.convert("L").resize((SIDE, SIDE), Image.Resampling.HAMMING)
    return Fingerprint(image.width, image.height, cells.tobytes())
