import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from PIL import ImageFile

from app.errors import PhotoSkipped
from app.evidence.photos import Listing, Photo, Standing
from app.photos.download import Download
from app.photos.loader import PictureCache, PictureLoader
from tests.photos.drawings import FACES, encoded, opened, scene, side_by_side

LISTING = Listing("commons", "https://news.example/a.jpg")


class Host:
    def __init__(self):
        self.content, self.calls = encoded(scene(1)), 0

    async def get(self, url, **options):
        self.calls += 1
        if isinstance(self.content, Exception):
            raise self.content
        if self.content is None:
            raise PhotoSkipped("refused", "The host answered with status 403.")
        return Download(self.content, "text/plain", url)


@pytest.fixture
def host():
    return Host()


@pytest.fixture
async def loader(host, tmp_path):
    loader = PictureLoader(host, PictureCache(tmp_path / "pictures"))
    yield loader
    await loader.aclose()


@pytest.fixture
async def picture(loader):
    return await loader.fetch(LISTING)


@pytest.fixture
def photo(picture):
    return Photo("a", picture.sha256, picture.fingerprint, 640, 400, LISTING, "query", datetime.now(UTC), ())


async def test_a_composite_is_marked_before_anything_is_paid(loader, host, picture):
    host.content = encoded(side_by_side(1))
    pasted = await loader.fetch(LISTING)

    assert picture.composite is None
    assert await loader.screen_faces(picture, FACES) is None
    assert "seam" in pasted.composite
    assert "between the faces" in await loader.screen_faces(pasted, FACES)


async def test_no_picture_is_opened_on_the_event_loop(loader, monkeypatch):
    threads, real_open = [], ImageFile.ImageFile.__init__

    def watched_open(*args, **options):
        threads.append(threading.current_thread())
        return real_open(*args, **options)

    monkeypatch.setattr(ImageFile.ImageFile, "__init__", watched_open)

    await loader.screen_faces(await loader.fetch(LISTING), FACES)

    assert len(threads) == 2
    assert threading.current_thread() not in threads


async def test_a_kept_picture_is_not_fetched_again(loader, host, picture, photo):
    await loader.keep(photo.id, picture)

    assert await loader.load(photo) == picture.jpeg
    assert host.calls == 1


async def test_a_missing_picture_is_fetched_once_even_if_recompressed(loader, host, photo):
    host.content = encoded(scene(1).resize((480, 300)), "WEBP")

    first, second = await loader.load(photo), await loader.load(photo)

    assert first == second
    assert opened(first).size == (480, 300)
    assert host.calls == 2


@pytest.mark.parametrize(
    ("content", "code"),
    [(encoded(scene(2)), "changed"), (None, "gone"), (b"<html>", "gone")],
    ids=["replaced", "refused", "web page"],
)
async def test_a_lost_picture_is_reported_and_not_asked_for_on_every_view(loader, host, photo, content, code):
    host.content = content

    for _ in range(2):
        with pytest.raises(PhotoSkipped) as caught:
            await loader.load(photo)
        assert caught.value.code == code

    assert host.calls == 2


async def test_a_busy_host_is_not_taken_for_a_lost_picture(loader, host, picture, photo):
    content, host.content = host.content, PhotoSkipped("too_slow", "Slow.", temporary=True, retry_after=7)
    with pytest.raises(PhotoSkipped) as caught:
        await loader.load(photo)
    host.content = content

    assert (caught.value.code, caught.value.temporary, caught.value.retry_after) == ("unavailable", True, 7)
    assert await loader.load(photo) == picture.jpeg


async def test_a_withheld_picture_is_neither_served_nor_fetched(loader, host, picture, photo):
    await loader.keep(photo.id, picture)

    with pytest.raises(PhotoSkipped, match="withdrawn"):
        await loader.load(replace(photo, standing=Standing.WITHHELD))

    assert host.calls == 1


async def test_a_broken_cache_loses_nothing(loader, picture, photo, tmp_path):
    (tmp_path / "pictures").write_text("a file where the folder should be")

    await loader.keep(photo.id, picture)

    assert await loader.load(photo) == picture.jpeg
