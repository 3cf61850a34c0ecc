import io

import pytest
from PIL import Image

from app.demo import Demo
from app.demo.world import SCENES, identify
from app.errors import PhotoSkipped
from app.photos.prepare import prepare
from app.photos.screen import screen_faces
from tests.photos.drawings import encoded
from tools.demo_pictures.__main__ import draw_scene, face_boxes

demo = Demo(delay=0)


async def fetch(listing):
    return prepare((await demo.downloader.get(listing.image_url)).content)


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: str(scene.number))
async def test_each_picture_is_recognised_and_only_side_by_sides_fail_the_screen(scene):
    picture = await fetch(scene.listing)
    seen = await demo.recogniser.recognise(picture.jpeg)
    boxes = [*(sighting.box for sighting in seen.sightings), *seen.other_faces]

    assert identify(picture.jpeg) is scene
    assert [s.person.id for s in seen.sightings] == [c.person.id for c in scene.characters if c.recognised]
    assert len(boxes) == len(scene.characters)
    if scene.kind == "side by side":
        assert picture.composite
    else:
        assert not picture.composite
        assert not screen_faces(Image.open(io.BytesIO(picture.jpeg)), boxes)


async def test_a_repost_has_other_bytes_and_the_same_fingerprint():
    original, repost = await fetch(SCENES[0].listing), await fetch(SCENES[0].repost)

    assert original.sha256 != repost.sha256
    assert original.fingerprint.matches(repost.fingerprint)
    assert await demo.recogniser.recognise(repost.jpeg) == await demo.recogniser.recognise(original.jpeg)


@pytest.mark.parametrize("url", [SCENES[0].dead_link.image_url, "https://example.org/real.jpg"])
async def test_any_other_address_is_gone(url):
    with pytest.raises(PhotoSkipped, match="404"):
        await demo.downloader.get(url)


async def test_nobody_is_recognised_in_a_picture_from_outside_the_demo():
    """Not even under a copy of a real stamp."""
    picture = Image.open(io.BytesIO((await fetch(SCENES[5].listing)).jpeg))
    picture.paste("grey", (0, 0, picture.width, picture.height * 3 // 4))
    picture.save(forged := io.BytesIO(), "JPEG")

    assert (await demo.recogniser.recognise(forged.getvalue())).sightings == ()


@pytest.mark.parametrize("scene", [SCENES[0], SCENES[-1]], ids=["first", "last"])
def test_the_tool_draws_the_picture_that_is_shipped(scene):
    assert identify(encoded(draw_scene(scene))) is scene
    assert face_boxes(scene) == scene.faces
