"""Loads a picture: download, prepare, screen and cache, with all decoding kept off the event loop."""

import asyncio
import os
import re
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import structlog
from cachetools import TTLCache

from app.errors import PhotoSkipped
from app.evidence.filters import is_free
from app.evidence.photos import Box, Listing, Photo, Standing
from app.photos.download import Downloader, OnStart
from app.photos.prepare import decode, prepare
from app.photos.screen import screen_faces
from app.search.ports import Picture
from app.store.pictures import StoredPictures

T = TypeVar("T")

CACHE_BYTES = 500_000_000
CACHE_SECONDS = 7 * 24 * 3600
_PHOTO_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
_FREE_SHARE = 0.1
_ABANDONED_SECONDS = 600
_LOST_SECONDS = 60

LONGEST_WAIT_SECONDS = 0.25
_TURNS_A_REQUEST = 10
_QUICK_SECONDS = 0.004

log = structlog.get_logger()


class PictureCache:
    """One JPEG for each photo id, on disk for a limited time. Its methods block.

    Processes can share a folder without locks: a file appears by an atomic rename, and any file may
    vanish at any moment. Each further process can take the folder a tenth over `max_bytes`.
    """

    def __init__(
        self, folder: Path, *, max_bytes: int = CACHE_BYTES, max_age_seconds: float = CACHE_SECONDS
    ) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._max_age_seconds = max_age_seconds
        self._lock = threading.Lock()
        # The first write sweeps, so that a run of short-lived processes also keeps to the bound.
        self._room = 0.0

    def get(self, photo_id: str) -> bytes | None:
        path = self._path(photo_id)
        try:
            expired = time.time() - path.stat().st_mtime >= self._max_age_seconds
            return None if expired else path.read_bytes() or None
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                log.warning("picture_cache_unreadable", photo_id=photo_id, cause=error.strerror)
            return None

    def put(self, photo_id: str, jpeg: bytes) -> None:
        path = self._path(photo_id)
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(jpeg)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        with self._lock:
            self._room -= len(jpeg)
            if self._room >= 0:
                return
            self._room = self._max_bytes * _FREE_SHARE
        self.sweep()

    def delete(self, photo_id: str) -> None:
        self._path(photo_id).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Remove expired pictures, then the oldest until a tenth is free."""
        now = time.time()
        for path, status in self._files("*.part"):
            if now - status.st_mtime > _ABANDONED_SECONDS:
                path.unlink(missing_ok=True)
        size = 0
        for path, status in sorted(self._files("*.jpg"), key=lambda file: -file[1].st_mtime_ns):
            size += status.st_size
            if size > self._max_bytes * (1 - _FREE_SHARE) or now - status.st_mtime >= self._max_age_seconds:
                path.unlink(missing_ok=True)

    def _files(self, pattern: str) -> list[tuple[Path, os.stat_result]]:
        files = []
        for path in self._folder.glob(pattern):
            with suppress(FileNotFoundError):
                files.append((path, path.stat()))
        return files

    def _path(self, photo_id: str) -> Path:
        if not _PHOTO_ID.fullmatch(photo_id):
            raise ValueError(f"{photo_id!r} is not a photo id.")
        return self._folder / f"{photo_id}.jpg"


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
        kept: StoredPictures | None = None,
    ) -> None:
        self._downloader = downloader
        self._cache = cache
        self._kept = kept
        self._backpressure = backpressure
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="pictures")
        # Otherwise each view of a shared result would fetch a lost picture once more.
        self._lost: TTLCache[str, tuple[str, str]] = TTLCache(maxsize=1024, ttl=_LOST_SECONDS)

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
        cached = await asyncio.to_thread(
            lambda: {p.id: jpeg for p in others if (jpeg := self._cache.get(p.id))}
        )
        for photo in others:
            if photo.id in cached and (kept := self._kept_for(photo)):
                await kept.offer(photo.id, cached[photo.id])
        return held | cached

    def _kept_for(self, photo: Photo) -> StoredPictures | None:
        return self._kept if is_free(photo.listing.licence) else None

    async def aclose(self) -> None:
        """Stop the threads. The downloader is not closed, because the loader does not own it."""
        await asyncio.to_thread(self._pool.shutdown, cancel_futures=True)

    def _screen_again(self, picture: Picture, faces: Sequence[Box]) -> str | None:
        return screen_faces(decode(picture.jpeg).image, faces)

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

    async def _compute(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)
