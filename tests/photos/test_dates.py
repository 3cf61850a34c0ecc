from io import BytesIO

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from app.photos.prepare import prepare


def jpeg(taken=None, edited=None):
    exif, file = Image.Exif(), BytesIO()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if edited:
        exif[ExifTags.Base.DateTime] = edited
    Image.linear_gradient("L").convert("RGB").save(file, "JPEG", exif=exif)
    return file.getvalue()


@pytest.mark.parametrize(
    ("dates", "taken_on"),
    [
        ({"taken": "2012:05:03 14:02:11", "edited": "2020:01:02 00:00:00"}, "2012-05-03"),
        ({"edited": "2020:01:02 00:00:00"}, None),
        ({"taken": "0000:00:00 00:00:00"}, None),
        ({"taken": "2000:01:01 00:00:07"}, None),
        ({"taken": "2999:05:03 14:02:11"}, None),
        ({"taken": "last summer"}, None),
    ],
)
def test_a_picture_has_the_date_that_its_camera_wrote(dates, taken_on):
    assert prepare(jpeg(**dates)).taken_on == taken_on


def test_an_agency_s_date_is_read_where_the_camera_s_was_stripped():
    record = b"\x1c\x02\x37\x00\x0820120503\x00"
    segment = b"Photoshop 3.0\x008BIM\x04\x04\x00\x00" + (len(record) - 1).to_bytes(4) + record
    plain = jpeg()

    tagged = plain[:2] + b"\xff\xed" + (len(segment) + 2).to_bytes(2) + segment + plain[2:]

    assert prepare(tagged).taken_on == "2012-05-03"


def with_xmp(properties, file_format):
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:ps="http://ns.adobe.com/photoshop/1.0/" '
        'xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
        f'xmlns:exif="http://ns.adobe.com/exif/1.0/" {properties}</rdf:Description></rdf:RDF></x:xmpmeta>\0'
    )
    text, file = PngImagePlugin.PngInfo(), BytesIO()
    text.add_itxt("XML:com.adobe.xmp", xmp)
    Image.linear_gradient("L").convert("RGB").save(file, file_format, xmp=xmp.encode(), pnginfo=text)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file_format", "properties", "taken_on"),
    [
        ("JPEG", 'xmp:ModifyDate="2020-01-02" ps:DateCreated="2014-09-08T23:30:00-05:00">', "2014-09-08"),
        ("PNG", "><ps:DateCreated> 2014-09-08 </ps:DateCreated>", "2014-09-08"),
        ("WEBP", 'ps:DateCreated="2015-01-01" exif:DateTimeOriginal="2014-09-08T10:00">', "2014-09-08"),
        ("JPEG", 'ps:DateCreated="1974-06">', "1974"),
        ("JPEG", 'ps:DateCreated="1970s">', None),
        ("JPEG", 'exif:DateTimeOriginal="2000-01-01T00:00:07">', None),
        ("JPEG", 'xmp:ModifyDate="2020-01-02" xmp:CreateDate="2020-01-02">', None),
        ("JPEG", '><xmp:Part><rdf:Description ps:DateCreated="2014-09-08"/></xmp:Part>', None),
    ],
)
def test_the_date_is_read_from_xmp_where_an_editor_left_it_only_there(file_format, properties, taken_on):
    assert prepare(with_xmp(properties, file_format)).taken_on == taken_on
