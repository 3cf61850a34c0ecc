from itertools import combinations

import pytest
from PIL import ImageOps

from app.evidence.fingerprint import Fingerprint
from app.evidence.photos import Box
from app.photos.prepare import fingerprint_of, prepare
from tests.photos.drawings import draw_person, encoded, scene


def share_a_band(a, b):
    return any(ours == theirs for ours, theirs in zip(a.bands(), b.bands(), strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("size", "form"), [((640, 400), "JPEG"), ((300, 188), "JPEG"), ((960, 600), "WEBP")])
def test_a_repost_matches_and_can_be_looked_up(seed, size, form):
    original = fingerprint_of(scene(seed))
    repost = prepare(encoded(scene(seed).resize(size), form, quality=65, method=0)).fingerprint

    assert original.matches(repost)
    assert repost.matches(original)
    assert share_a_band(original, repost)


@pytest.mark.parametrize("brightness", [1, 0.15])
def test_another_small_person_before_the_same_backdrop_is_another_photo(brightness):
    def with_guest(guest):
        image = scene(1)
        draw_person(image, Box(0.45, 0.4, 0.04, 0.08), guest)
        return fingerprint_of(image.point(lambda level: level * brightness))

    assert not with_guest(1).matches(with_guest(2))


def test_a_copy_whose_faces_have_moved_is_another_photo():
    image = scene(1)
    copies = [image.crop((20, 12, 640, 400)), ImageOps.mirror(image), image.resize((400, 400))]

    assert not any(fingerprint_of(image).matches(fingerprint_of(copy)) for copy in copies)


def test_unrelated_photos_share_no_band():
    prints = [fingerprint_of(scene(seed, (160, 100), faces=())) for seed in range(20)]

    assert not any(share_a_band(a, b) for a, b in combinations(prints, 2))
    assert all(0 <= band < 2**31 for each in prints for band in each.bands())


def test_it_survives_storage_and_a_damaged_record_is_refused():
    fingerprint = fingerprint_of(scene(1))

    assert Fingerprint.from_bytes(fingerprint.to_bytes()) == fingerprint
    with pytest.raises(ValueError, match="260 bytes long, not 259"):
        Fingerprint.from_bytes(fingerprint.to_bytes()[1:])
