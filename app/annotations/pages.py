"""The text of a photo's source page."""

import asyncio
import re
import warnings
from contextlib import suppress

from app.errors import PhotoSkipped
from app.photos.download import Download, Downloader

# Extraction holds a thread for seconds on the largest pages, and articles are far smaller.
MOST_PAGE_BYTES = 3_000_000

_CHARSET = re.compile(r'charset="?((?:utf|iso|windows|euc|shift|gb|big|koi)[\w-]*)', re.IGNORECASE)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


async def page_text(downloader: Downloader, url: str) -> str:
    """The article without its menus and comments. Raises PhotoSkipped with the reason."""
    download = await downloader.get(url, max_bytes=MOST_PAGE_BYTES)
    text = await asyncio.to_thread(_extract, download)
    if not text:
        raise PhotoSkipped("no_text", "The page has no text that could be read.")
    return text


def _extract(download: Download) -> str:
    # It probes for a proxy library on behalf of its own downloader, which we never use.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura  # Slow to import, and only a run on stored evidence needs it.

    if not download.content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return ""
    html: str | bytes = download.content
    # Where the header's charset is absent or wrong, trafilatura guesses one.
    if charset := _CHARSET.search(download.content_type):
        with suppress(LookupError, ValueError):
            html = download.content.decode(charset[1])
    return _CONTROLS.sub("", trafilatura.extract(html, include_comments=False, fast=True) or "").strip()
