"""Wikimedia's rules for downloads: thumbnails only, two at once, and none while it has asked us to wait."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from urllib.parse import unquote

import httpx
from cachetools import LRUCache

from app.errors import BudgetSpent, PhotoSkipped, ServiceError
from app.evidence.photos import Listing

COMMONS = "commons"
"""The source whose pictures are Wikimedia's at any address, since a mirror may serve them."""

AT_ONCE = 2
LONGEST_PAUSE_SECONDS = 10.0
"""A download sits out a pause up to this long. It fails at once if there is longer to go."""
LONGEST_QUEUE_SECONDS = 60.0

# Wikimedia refuses a file's original for ten minutes while it goes on serving thumbnails. So a wait
# longer than this holds in full for one address only. Several in a row may mean that we are shut out, so
# similar downloads then pause too, twice as long after each further refusal.
_GENERAL_WAIT_SECONDS = 60.0
_REFUSALS_IN_A_ROW = 3
_FIRST_PAUSE_SECONDS = 2.0

LOOK_UP_SECONDS = 15.0

# A thumbnail's address has `/thumb/` in it, and a width before a second copy of the name.
_ORIGINAL = re.compile(
    r"https?://upload\.wikimedia\.org/wikipedia/commons/[0-9a-f]/[0-9a-f]{2}/"
    r"([^/?#]+\.(?:jpe?g|png|gif|webp|tiff?))(?:[?#].*)?",
    re.IGNORECASE,
)

FindFile = Callable[[str], Awaitable[Listing | None]]
"""Asks Commons for a file, by its name. Its listing has the address of a thumbnail."""


def is_wikimedia(url: httpx.URL, source: str) -> bool:
    return source == COMMONS or url.raw_host.rstrip(b".").endswith(b".wikimedia.org")


def is_commons_original(url: str) -> bool:
    return _ORIGINAL.fullmatch(url) is not None


async def avoid_original(url: str, find_file: FindFile) -> str:
    """The thumbnail's address if `url` is a Commons original, as web searches often list. Otherwise `url`."""
    if not (original := _ORIGINAL.fullmatch(url)):
        return url
    try:
        async with asyncio.timeout(LOOK_UP_SECONDS):
            listing = await find_file(unquote(original[1]))
    except (TimeoutError, BudgetSpent, ServiceError) as error:
        message = "Wikimedia Commons could not be asked for the picture's thumbnail just now."
        raise PhotoSkipped("unavailable", message, temporary=True) from error
    if not listing:
        raise PhotoSkipped("gone", "Wikimedia Commons no longer has the picture, or it is too small to use.")
    return listing.image_url


class WikimediaLimit:
    """One for the process. Downloads take their slots in the order in which they asked."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._paused_until: LRUCache[Hashable, float] = LRUCache(4096)
        """By address, by group, or for everything under the key None."""
        self._refusals: LRUCache[Hashable, int] = LRUCache(64)

    @asynccontextmanager
    async def slot(self, url: httpx.URL, source: str) -> AsyncIterator[None]:
        """Held around one request, until its connection is closed. Raises a temporary PhotoSkipped."""
        # Commons lists thumbnails, and web searches often list originals, so each group is paused alone.
        group = url.raw_host, source == COMMONS
        await self._acquire((None, group, url))
        try:
            yield
        except PhotoSkipped as error:
            if error.retry_after:
                self._obey(url, group, error.retry_after)
            raise
        else:
            self._refusals[group] = 0
        finally:
            self._slots.release()

    async def _acquire(self, keys: tuple[Hashable, ...]) -> None:
        try:
            async with asyncio.timeout(LONGEST_QUEUE_SECONDS):
                while True:
                    await self._sit_out_pause(keys)
                    await self._slots.acquire()
                    # The download that gave up this slot may have been told to wait.
                    if self._seconds_left(keys) <= 0:
                        return
                    self._slots.release()
        except TimeoutError:
            message = "Too many pictures are waiting to be downloaded from Wikimedia."
            raise PhotoSkipped("unavailable", message, temporary=True) from None

    async def _sit_out_pause(self, keys: tuple[Hashable, ...]) -> None:
        seconds = self._seconds_left(keys)
        if seconds > LONGEST_PAUSE_SECONDS:
            message = f"Wikimedia has asked us to wait {seconds:.0f} more seconds."
            raise PhotoSkipped("unavailable", message, temporary=True, retry_after=seconds)
        if seconds > 0:
            await asyncio.sleep(seconds)

    def _seconds_left(self, keys: tuple[Hashable, ...]) -> float:
        now = asyncio.get_running_loop().time()
        return max(self._paused_until.get(key, now) for key in keys) - now

    def _obey(self, url: httpx.URL, group: Hashable, seconds: float) -> None:
        if seconds <= _GENERAL_WAIT_SECONDS:
            self._pause(None, seconds)
            return
        self._pause(url, seconds)
        refusals = self._refusals[group] = self._refusals.get(group, 0) + 1
        if (doublings := refusals - _REFUSALS_IN_A_ROW) >= 0:
            self._pause(group, min(seconds, _FIRST_PAUSE_SECONDS * 2 ** min(doublings, 16)))

    def _pause(self, key: Hashable, seconds: float) -> None:
        until = asyncio.get_running_loop().time() + seconds
        self._paused_until[key] = max(until, self._paused_until.get(key, until))
