"""Develops the album's pictures on demand, and knows one when it sees it again."""

import io
from functools import lru_cache

from app.demo.album import ALBUM, Scene
from app.demo.art.pictures import draw_scene
from app.demo.art.stamp import read_stamp
from app.errors import PhotoSkipped
from app.evidence.fingerprint import Fingerprint
from app.photos.decode import decode
from app.photos.prepare import fingerprint_of


@lru_cache(maxsize=len(ALBUM))
def _develop(number: int) -> tuple[bytes, Fingerprint]:
    image, jpeg = draw_scene(ALBUM[number]), io.BytesIO()
    image.save(jpeg, "JPEG", quality=92, subsampling=0)
    return jpeg.getvalue(), fingerprint_of(image)


def original(scene: Scene) -> bytes:
    """Its JPEG. This and the other functions here block, so call them in a thread."""
    return _develop(scene.number)[0]


def repost(scene: Scene) -> bytes:
    """The same picture in other bytes: smaller, and compressed again."""
    jpeg = io.BytesIO()
    decode(original(scene)).image.resize((1200, 800)).save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()


def identify(picture: bytes) -> Scene | None:
    """The stamp says which scene it might be, and the fingerprint decides."""
    try:
        image = decode(picture).image
    except PhotoSkipped:
        return None
    number = read_stamp(image)
    if number < len(ALBUM) and fingerprint_of(image).matches(_develop(number)[1]):
        return ALBUM[number]
    return None
