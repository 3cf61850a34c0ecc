"""Finds the picture that a user means by an address: a picture's own, a Commons file's or an article's."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin

from app.errors import PhotoSkipped
from app.evidence.people import Person
from app.evidence.photos import Listing
from app.photos.download import Download, Downloader
from app.photos.loader import PictureLoader
from app.search.ports import Picture
from app.text import parse_html

if TYPE_CHECKING:
    from lxml.html import HtmlElement

SOURCE = "supplied"
TITLE = "Supplied photo"
"""In place of its own, which may name other people."""

_PICTURES_TRIED = 3
_MAX_PAGE_BYTES = 3_000_000
_MAX_PICTURES_READ = 300
_LONGEST_ADDRESS = 2048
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

FindFile = Callable[[str], Awaitable[Listing | None]]
"""Asks Commons for a file, by its name."""


class SuppliedPictureFinder:
    """Implements `SuppliedPictures`. Only the demo has no `find_file`."""

    def __init__(self, downloader: Downloader, loader: PictureLoader, find_file: FindFile | None) -> None:
        self._downloader = downloader
        self._loader = loader
        self._find_file = find_file

    async def fetch(self, address: str, people: Sequence[Person]) -> tuple[Listing, Picture]:
        listing = await self._listing(address)
        download = await self._downloader.get(listing.image_url, source=listing.source)
        try:
            return listing, await self._loader.prepare(download.content)
        except PhotoSkipped as error:
            if error.code != "not_a_picture" or not download.may_be_a_page:
                raise
        failure = PhotoSkipped("no_picture", "That page has no picture. Give the picture's own address.")
        for picture_address in await asyncio.to_thread(pictures_in, download, people):
            try:
                listing = await self._listing(picture_address, page_url=address)
                return listing, await self._loader.fetch(listing)
            except PhotoSkipped as error:
                message = f"The picture on that page could not be had. {error.message}"
                failure = PhotoSkipped(error.code, message, temporary=error.temporary)
                # Only a picture that will never do gives way, or a second try might be of another one.
                if error.temporary:
                    break
        raise failure

    async def _listing(self, address: str, page_url: str = "") -> Listing:
        if not self._find_file and address.lower().startswith("file:"):
            raise PhotoSkipped("gone", "The demo has only its own pictures, and none from Wikimedia Commons.")
        if not (self._find_file and (name := commons_file(address))):
            return Listing(SOURCE, address, page_url, TITLE, supplied=True)
        # No file's name holds a bar, and the API would read it as two names.
        if "|" in name or not (listing := await self._find_file(name)):
            raise PhotoSkipped("gone", "Wikimedia Commons has no such picture, or it is too small to use.")
        return replace(listing, title=TITLE, supplied=True)


def commons_file(address: str) -> str | None:
    """The name of the file on Commons, if it is the address of one."""
    found = next(filter(None, (pattern.match(address) for pattern in _COMMONS_FILES)), None)
    return unquote(found[1]).replace("_", " ") if found else None


def pictures_in(page: Download, people: Sequence[Person]) -> list[str]:
    """The addresses of a page's likeliest few pictures of these people, best first. Blocks."""
    tree = parse_html(page.content[:_MAX_PAGE_BYTES], page.content_type, page.url)
    if tree is None:
        return []
    shown = list(islice(tree.iter("img", "amp-img"), _MAX_PICTURES_READ))
    likeliest = (
        *(_address(picture) for picture in shown if _is_captioned_with(picture, people)),
        *(str(address) for path in _MAIN_PICTURE for address in tree.xpath(path)),
        *(_address(each) for each in shown if each.xpath("ancestor::article | ancestor::figure")),
        *map(_address, shown),
    )
    addresses = _absolute(likeliest, page.url, next(iter(tree.xpath("//base/@href")), ""))
    return list(dict.fromkeys(addresses))[:_PICTURES_TRIED]


def _is_captioned_with(picture: "HtmlElement", people: Sequence[Person]) -> bool:
    """Captions often give only surnames."""
    captions = picture.xpath("@alt | @title | ancestor::figure[1]//figcaption//text()")
    text = " ".join(captions)[:2000]
    return all(
        person.is_named_in(text) or Person(person.name.split(",")[0].rpartition(" ")[2]).is_named_in(text)
        for person in people
    )


def _address(picture: "HtmlElement") -> str:
    stated = (picture.get(name, "") for name in _ADDRESS_ATTRIBUTES)
    # Sites list the sizes of a picture from the smallest up.
    largest = re.split(r",\s+|(?<=\d[wx]),", picture.get("data-srcset") or picture.get("srcset", ""))[-1]
    addresses = (*largest.split()[:1], *stated)
    return next((each for each in addresses if each and not each.startswith("data:")), "")


def _absolute(addresses: Sequence[str], page_url: str, base: str) -> Iterator[str]:
    for address in filter(None, map(str.strip, addresses)):
        with suppress(ValueError):
            whole = urljoin(urljoin(page_url, base), address)
            is_plain = whole.isprintable() and len(whole) <= _LONGEST_ADDRESS
            is_drawing = whole.partition("?")[0].lower().endswith(".svg")
            if whole.lower().startswith(("http://", "https://")) and is_plain and not is_drawing:
                yield whole
