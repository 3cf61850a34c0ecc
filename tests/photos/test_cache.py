import os
import time

import pytest

from app.photos.loader import PictureCache


def age(path, seconds):
    then = time.time() - seconds
    os.utime(path, (then, then))


def test_a_picture_is_shared_between_processes_until_deleted(tmp_path):
    ours, theirs = PictureCache(tmp_path / "new"), PictureCache(tmp_path / "new")
    theirs.sweep()  # The folder is not there yet.

    ours.put("a", b"jpeg")
    assert theirs.get("a") == b"jpeg"

    theirs.delete("a")
    ours.delete("a")
    assert ours.get("a") is None


def test_an_expired_picture_is_not_served_and_is_swept(tmp_path):
    cache = PictureCache(tmp_path, max_age_seconds=100)
    cache.put("old", b"jpeg")
    cache.put("new", b"jpeg")
    age(tmp_path / "old.jpg", 101)

    assert cache.get("old") is None
    cache.sweep()
    assert [path.name for path in tmp_path.glob("*.jpg")] == ["new.jpg"]


@pytest.mark.parametrize("restarts", [False, True])
def test_the_oldest_pictures_make_room(tmp_path, restarts):
    cache = PictureCache(tmp_path, max_bytes=1000)
    for number in range(60):
        if restarts:
            cache = PictureCache(tmp_path, max_bytes=1000)
        cache.put(str(number), bytes(40))
        age(tmp_path / f"{number}.jpg", 100 - number)
        assert sum(path.stat().st_size for path in tmp_path.glob("*.jpg")) <= 1000

    assert cache.get("0") is None
    assert all(cache.get(str(number)) for number in range(40, 60))


def test_a_crashed_write_is_swept_but_one_in_progress_is_not(tmp_path):
    for name in ("crashed.part", "writing.part"):
        (tmp_path / name).touch()
    age(tmp_path / "crashed.part", 3600)

    PictureCache(tmp_path).sweep()

    assert [path.name for path in tmp_path.glob("*.part")] == ["writing.part"]


@pytest.mark.parametrize("photo_id", ["../a", "a/b", "", "a\n"])
def test_an_id_cannot_name_another_path(tmp_path, photo_id):
    with pytest.raises(ValueError, match="not a photo id"):
        PictureCache(tmp_path).get(photo_id)
