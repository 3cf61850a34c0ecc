"""Finds the picture that a supplied address means: a picture's own, a Commons file's or an article's."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin

from app.common.text import parse_html
from app.errors import PhotoSkipped
from app.evidence.captions import surname
from app.evidence.people import Person, fold
from app.evidence.photos import Listing
from app.photos.commons_files import FindFile
from app.photos.download import Download, Downloader
from app.photos.loader import PictureLoader
from app.search.ports import Picture
from app.search.request import LONGEST_ADDRESS, is_an_address

if TYPE_CHECKING:
    from lxml.html import HtmlElement

SOURCE = "supplied"
TITLE = "Supplied photo"

_PICTURES_TRIED = 3
_MAX_PAGE_BYTES = 3_000_000
_MAX_PICTURES_READ = 300
_LONGEST_TEXT = 600
_CAPTION = "@alt | @title | ancestor::figure[1]//figcaption//text()"
_WIKI = r"https?://[a-z.-]+\.wiki[mp]edia\.org/"
_COMMONS_FILES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"File:(.+)",
        rf"{_WIKI}[^#]*#/media/[^:]+:([^?#]+)",
        rf"{_WIKI}wiki/(?:File(?::|%3A)|Image:|Special:FilePath/)([^?#]+)",
        rf"{_WIKI}w/index\.php\?(?:.*&)?title=File(?::|%3A)([^&#]+)",
        r"https?://upload\.wikimedia\.org/wikipedia/commons/(?:thumb/)?[0-9a-f]/[0-9a-f]{2}/([^/?#]+)",
    )
]
_MAIN_PICTURE = (
    "//meta[@property='og:image' or @property='og:image:url' or @name='og:image']/@content",
    "//meta[@name='twitter:image' or @property='twitter:image']/@content",
    "//link[@rel='image_src']/@href",
)
# A lazily loaded picture has a placeholder in `src`.
_ADDRESS_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "src")


class SuppliedPictureFinder:
    """Implements `SuppliedPictures`. Only the demo has no `find_file`."""

    def __init__(self, downloader: Downloader, loader: PictureLoader, find_file: FindFile | None) -> None:
        self._downloader = downloader
        self._loader = loader
        self._find_file = find_file

    async def fetch(self, address: str, people: Sequence[Person]) -> tuple[Listing, Picture]:
        listing = await self._on_commons(address) or Listing(SOURCE, address, title=TITLE, supplied=True)
        download = await self._downloader.get(listing.image_url, source=listing.source)
        try:
            return listing, await self._loader.prepare(download.content)
        except PhotoSkipped as error:
            if error.code != "not_a_picture" or not download.may_be_a_page:
                raise
        failure = PhotoSkipped("no_picture", "That page has no picture. Give the picture's own address.")
        for shown in await asyncio.to_thread(pictures_in, download, people):
            try:
                listing = await self._on_commons(shown.image_url) or replace(shown, page_url=address)
                return listing, await self._loader.fetch(listing)
            except PhotoSkipped as error:
                message = f"The picture on that page could not be had. {error.message}"
                failure = PhotoSkipped(error.code, message, temporary=error.temporary)
                if error.temporary:
                    break
        raise failure

    async def _on_commons(self, address: str) -> Listing | None:
        if not self._find_file and address.lower().startswith("file:"):
            raise PhotoSkipped("gone", "The demo has only its own pictures, and none from Wikimedia Commons.")
        if not (self._find_file and (name := commons_file(address))):
            return None
        if not (listing := await self._find_file(name)):
            raise PhotoSkipped("gone", "Wikimedia Commons has no such picture, or it is too small to use.")
        return replace(listing, supplied=True)


def commons_file(address: str) -> str | None:
    """The name of the file on Commons, if it is the address of one."""
    found = next(filter(None, (pattern.match(address) for pattern in _COMMONS_FILES)), None)
    return unquote(found[1]).replace("_", " ") if found else None


def pictures_in(page: Download, people: Sequence[Person]) -> list[Listing]:
    """A page's likeliest few pictures of these people, best first, with what it says of them. Blocks."""
    tree = parse_html(page.content[:_MAX_PAGE_BYTES], page.content_type, page.url)
    if tree is None:
        return []
    shown = list(islice(tree.iter("img", "amp-img"), _MAX_PICTURES_READ))
    whole = partial(_absolute, page.url, next(iter(tree.xpath("//base/@href")), ""))
    captions = {whole(_address(picture)): text for picture in shown if (text := _text(picture, _CAPTION))}
    likeliest = (
        *(address for address, caption in captions.items() if _names(caption, people)),
        *(whole(address) for path in _MAIN_PICTURE for address in tree.xpath(path)),
        *(whole(_address(each)) for each in shown if each.xpath("ancestor::article | ancestor::figure")),
        *(whole(_address(each)) for each in shown),
    )
    title = _text(tree, "(//title)[1]/text()") or TITLE
    return [
        Listing(SOURCE, url, title=title, notes=(captions[url],) if url in captions else (), supplied=True)
        for url in islice(dict.fromkeys(filter(None, likeliest)), _PICTURES_TRIED)
    ]


def _text(element: "HtmlElement", path: str) -> str:
    return " ".join(" ".join(element.xpath(path)).split())[:_LONGEST_TEXT]


def _names(caption: str, people: Sequence[Person]) -> bool:
    """Captions often give only surnames."""
    words = fold(caption).split()
    return all(person.is_named_in(caption) or surname(person.name) in words for person in people)


def _address(picture: "HtmlElement") -> str:
    stated = (picture.get(name, "") for name in _ADDRESS_ATTRIBUTES)
    # Sites list the sizes of a picture from the smallest up.
    largest = re.split(r",\s+|(?<=\d[wx]),", picture.get("data-srcset") or picture.get("srcset", ""))[-1]
    addresses = (*largest.split()[:1], *stated)
    return next((each for each in addresses if each and not each.startswith("data:")), "")


def _absolute(page_url: str, base: str, address: str) -> str:
    """Empty unless it may be a photo's address."""
    with suppress(ValueError):
        whole = urljoin(urljoin(page_url, base), address.strip())
        is_plain = whole.lower().startswith("http") and is_an_address(whole) and len(whole) <= LONGEST_ADDRESS
        if address.strip() and is_plain and not whole.partition("?")[0].lower().endswith(".svg"):
            return whole
    return ""
