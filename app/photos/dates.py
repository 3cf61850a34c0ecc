"""When a picture's own file says that it was taken."""

import re
from contextlib import suppress
from functools import partial

from lxml import etree
from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from app.evidence.filters import date_taken

_IPTC_DATE_CREATED = (2, 55)
_XMP_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}
# XMP may also give a year or a month alone.
_DATE = re.compile(r"([0-9]{4})(?:[:/-]?([0-9]{2})[:/-]?([0-9]{2})|(?:-[0-9]{2})?$)")


def date_in_file(image: Image.Image) -> str | None:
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


def _from_iptc(image: Image.Image) -> object:
    if not isinstance(image, ImageFile.ImageFile):
        return None
    return (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_DATE_CREATED)


def _from_xmp(name: str, image: Image.Image) -> object:
    """A property is an attribute or an element. Deeper ones describe other files that went into this one."""
    packet = etree.fromstring(image.info["xmp"], etree.XMLParser(recover=True, resolve_entities=False))
    own = "//rdf:RDF/rdf:Description"
    return packet.xpath(f"string({own}/@{name} | {own}/{name})", namespaces=_XMP_NAMESPACES)
