import pytest

from app.annotations.files import read_medium
from app.errors import BadInput
from tests.annotations.samples import clip, picture


def test_a_file_is_judged_by_its_bytes_not_its_name():
    image, sound = read_medium(picture(kind="PNG"), "a.wav"), read_medium(clip(3), "a.png")

    assert (image.kind, image.mime_type, image.data[:2]) == ("image", "image/jpeg", b"\xff\xd8")
    assert (sound.kind, sound.mime_type, sound.seconds) == ("audio", "audio/wav", 3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "neither a picture nor"),
        (clip()[:20], "damaged"),
        (clip(0), "damaged or empty"),
        (clip(1801), "longer than 30 minutes"),
        (bytes(20_000_001), "more than 20 MB"),
    ],
    ids=range(6),
)
def test_an_unusable_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_medium(data, "upload")
