"""Loads a picture: download, prepare, screen and cache, with all decoding kept off the event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import structlog
from cachetools import TTLCache

from app.errors import PhotoSkipped
from app.evidence.licences import is_free
from app.evidence.photos import Box, Listing, Photo, Standing
from app.photos.cache import KeptPictures, PictureCache
from app.photos.decode import decode
from app.photos.download import Downloader, OnStart
from app.photos.prepare import prepare
from app.photos.screen import screen_faces
from app.search.ports import Picture

_T = TypeVar("_T")
_RETRY_SECONDS = 60
LONGEST_WAIT_SECONDS = 0.25

_TURNS_A_REQUEST = 10
_QUICK_SECONDS = 0.004

log = structlog.get_logger()


class Backpressure:
    """Holds back downloads while the event loop is slow, so that photos wait and requests do not."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()

    async def wait(self) -> None:
        """Callers pass one at a time: when a request would be served quickly, or after the longest wait."""
        async with self._queue:
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            while (began := time.monotonic()) < deadline:
                for _ in range(_TURNS_A_REQUEST):
                    await asyncio.sleep(0)
                if time.monotonic() - began < _QUICK_SECONDS:
                    return


class PictureLoader:
    """Implements `Pictures`. `threads` bounds how many pictures are in memory as pixels at once."""

    def __init__(
        self,
        downloader: Downloader,
        cache: PictureCache,
        *,
        threads: int = 2,
        backpressure: Backpressure | None = None,
        kept: KeptPictures | None = None,
    ) -> None:
        self._downloader = downloader
        self._cache = cache
        self._kept = kept
        self._backpressure = backpressure
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="pictures")
        # Otherwise each view of a shared result would fetch a lost picture once more.
        self._lost: TTLCache[str, tuple[str, str]] = TTLCache(maxsize=1024, ttl=_RETRY_SECONDS)

    async def fetch(self, listing: Listing, on_start: OnStart | None = None) -> Picture:
        # This wait comes before `on_start`, or a busy process would take every host for slow.
        if self._backpressure:
            await self._backpressure.wait()
        return await self._download(listing, on_start)

    async def _download(self, listing: Listing, on_start: OnStart | None = None) -> Picture:
        download = await self._downloader.get(listing.image_url, source=listing.source, on_start=on_start)
        return await self.prepare(download.content)

    async def prepare(self, content: bytes) -> Picture:
        return await self._compute(lambda: prepare(content))

    async def screen_faces(self, picture: Picture, faces: Sequence[Box]) -> str | None:
        if len(faces) < 2:
            return None
        return await self._compute(lambda: self._screen_again(picture, faces))

    async def keep(self, photo_id: str, picture: Picture) -> None:
        try:
            await asyncio.to_thread(self._cache.put, photo_id, picture.jpeg)
        except OSError as error:
            # A full disk must not cost a paid search: the picture can be fetched again.
            log.warning("picture_not_cached", photo_id=photo_id, cause=error.strerror)

    async def load(self, photo: Photo) -> bytes:
        if photo.standing is Standing.WITHHELD:
            raise PhotoSkipped("gone", "The picture has been withdrawn.")
        if jpeg := (await self.stored([photo])).get(photo.id):
            return jpeg
        if lost := self._lost.get(photo.id):
            raise PhotoSkipped(*lost)
        try:
            picture = await self._fetch_again(photo)
        except PhotoSkipped as error:
            if not error.temporary:
                self._lost[photo.id] = error.code, error.message
            raise
        await self.keep(photo.id, picture)
        if kept := self._kept_for(photo):
            await kept.offer(photo.id, picture.jpeg)
        return picture.jpeg

    async def stored(self, photos: Sequence[Photo]) -> dict[str, bytes]:
        """The pictures that take no download, by photo id. One that a result holds is kept from then on."""
        held = {p.id: jpeg for p in photos if (kept := self._kept_for(p)) and (jpeg := await kept.get(p.id))}
        if not (others := [photo for photo in photos if photo.id not in held]):
            return held
        cached = await asyncio.to_thread(lambda: {p.id: jpeg for p in others if (jpeg := self._cached(p.id))})
        for photo in others:
            if photo.id in cached and (kept := self._kept_for(photo)):
                await kept.offer(photo.id, cached[photo.id])
        return held | cached

    def _kept_for(self, photo: Photo) -> KeptPictures | None:
        return self._kept if is_free(photo.listing.licence) else None

    async def aclose(self) -> None:
        """Stop the threads. The downloader is not closed, because the loader does not own it."""
        await asyncio.to_thread(self._pool.shutdown, cancel_futures=True)

    def _screen_again(self, picture: Picture, faces: Sequence[Box]) -> str | None:
        return screen_faces(decode(picture.jpeg).image, faces)

    def _cached(self, photo_id: str) -> bytes | None:
        try:
            return self._cache.get(photo_id)
        except OSError as error:
            log.warning("picture_cache_unreadable", photo_id=photo_id, cause=error.strerror)
            return None

    async def _fetch_again(self, photo: Photo) -> Picture:
        try:
            picture = await self._download(photo.listing)
        except PhotoSkipped as error:
            if error.temporary:
                message = f"The picture cannot be fetched just now. {error.message}"
                raise PhotoSkipped(
                    "unavailable", message, temporary=True, retry_after=error.retry_after
                ) from error
            raise PhotoSkipped("gone", f"The picture is no longer at its address. {error.message}") from error
        if picture.sha256 != photo.sha256 and not picture.fingerprint.matches(photo.fingerprint):
            raise PhotoSkipped("changed", "The address now holds a different picture.")
        return picture

    async def _compute(self, work: Callable[[], _T]) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)
