"""What a model should read of a web page: its article and captions, and never a wall in their place.

An article extractor throws the captions away with the pictures, and takes a consent page for an article.
"""

import asyncio
import json
import re
import tomllib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from rapidfuzz import fuzz

from app.common.text import parse_html, printable
from app.errors import PhotoSkipped
from app.evidence.photos import Listing
from app.photos.download import Downloader

if TYPE_CHECKING:
    from lxml.html import HtmlElement

# Extraction holds a thread for seconds on the largest pages, and articles are far smaller.
_MAX_PAGE_BYTES = 3_000_000
# Finding the article takes about 2 KB of memory for each element, and tens of bytes for each character.
_MAX_ELEMENTS = 100_000
_MAX_CHARACTERS = 2_000_000

# A page with this much text that is not a wall's has its article, whatever banner lies over it.
_SHORTEST_WHOLE_ARTICLE = 700
_WALL_ADDRESS = re.compile(
    r"/(?:(?:cookie|privacy)[-_]?)?(?:consent|log-?in|sign-?in|subscribe|paywall|captcha|wall|gate|404)(?:[/.]|$)",
    re.I,
)
_OUTSIDE_MENUS = "//text()[not(ancestor::script or ancestor::nav or ancestor::header or ancestor::footer)]"
_MENUS = "ancestor-or-self::*[self::nav or self::footer[not(ancestor::article or ancestor::figure)]]"
_IN_THE_TITLE = "//body//*[text()[string-length(normalize-space()) > 9][contains($title, normalize-space())]]"
_NO_FURNITURE = (
    "[not(ancestor::script or ancestor::style or ancestor::nav or ancestor::aside or ancestor::footer or "
    "ancestor::figure or ancestor::button or ancestor::li[not(.//time or .//a[@rel='author'])])]"
)
_BEFORE_HEADLINE = f"preceding-sibling::*[1][not(parent::body)]//text()[not(ancestor::a)]{_NO_FURNITURE}"
_AFTER_HEADLINE = f"following::text()[normalize-space()][position() <= 20]{_NO_FURNITURE}"
_BYLINE = "self::address or self::time or @rel='author' or contains(@class, 'byline')"
# A list that holds a byline holds the date too.
_BYLINES = f"following::*[{_BYLINE} or self::ul[li[{_BYLINE}]]][not({_MENUS})][position() <= 2]"

_LONGEST_CAPTION = 800
_MAX_CAPTIONS = 12
_MAX_PICTURES = 300

_CAPTION_CLASS = re.compile(
    r"caption|credit|cutline|attribution|photographer|copyright|legend|bildunterschrift|didascalia", re.I
)
_CREDIT = re.compile(
    r"\(?(?:©|(?:photo(?:graph)?|foto|image|picture|bild|cr[eé]dit)s?(?: credits?)?(?: ?:| by | courtesy))",
    re.I,
)
_CAPTION_ATTRIBUTE = re.compile(r"alt|title|data-.*(?:caption|credit|copyright|photographer).*")
_ADDRESS_ATTRIBUTE = re.compile(r".*(?:src|srcset|original|file|url)")
# What sites add to a file's name when they scale it.
_SIZE_IN_NAME = re.compile(r"^\d+px-|[-_@](?:\d+x\d*|scaled)$")
_IMAGE_OBJECT_FIELDS = ("caption", "description", "creditText", "author", "creator", "copyrightHolder")
_WHOLE_PAGE = {"html", "body", "main", "article"}


@dataclass(frozen=True)
class Page:
    text: str
    wall: str | None = None
    """What hides all or part of the article, such as "a sign-in page"."""


async def source_page(downloader: Downloader, listing: Listing) -> Page:
    """The page that published a photo. Raises PhotoSkipped with the reason."""
    download = await downloader.get(listing.page_url, max_bytes=_MAX_PAGE_BYTES)
    page = Page("")
    if download.may_be_a_page:
        page = await asyncio.to_thread(
            read_page, download.content, download.content_type, download.url, listing.image_url
        )
    if not page.wall and _redirected_away(listing.page_url, download.url):
        return Page("", "a redirect to another page")
    if not page.text and not page.wall:
        raise PhotoSkipped("no_text", "The page has no text that could be read.")
    return page


def read_page(
    data: bytes, content_type: str | None = None, url: str | None = None, image_url: str = ""
) -> Page:
    """The captions come before the article, so that a cut never loses them.

    Blocks, and raises PhotoSkipped if the page is too large.
    """
    # It probes for a proxy library on behalf of its own downloader, which we never use.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura  # Slow to import, and most commands never need it.

    # Before it is parsed, since even the tree of such a page is large.
    _check_size(data.count(b"<") - data.count(b"</"), _MAX_ELEMENTS, "tags")
    tree = parse_html(data, content_type, url)
    if tree is None:
        return Page("")
    _check_size(sum(map(_cells_in, tree.iter("table"))), _MAX_ELEMENTS, "table cells")
    code = sum(len(each.text or "") for each in tree.iter("script", "style"))
    _check_size(len(tree.text_content()) - code, _MAX_CHARACTERS, "characters of text")
    lines = (trafilatura.extract(tree, include_comments=False, fast=True) or "").splitlines()
    if wall := _find_wall(tree, lines):
        # A paywall lets the start of the article through. The words around any other wall are its own.
        lines = [line for line in lines if not _PAYWALL_WORDS.search(line)] if wall == _PAYWALL else []
    heading = _heading_lines(tree, lines) if lines else []
    return Page(printable("\n".join([*_caption_lines(tree, image_url), *heading, *lines])), wall)


def _heading_lines(tree: "HtmlElement", article: Sequence[str]) -> list[str]:
    """The headline, the author and the date, which an extractor leaves out unless they are in the article."""
    from trafilatura.metadata import extract_metadata

    # A thorough search would guess a date from a copyright line.
    stated = extract_metadata(tree, extensive=False)
    author = stated.author or tree.xpath("string(//meta[@name='author']/@content)")
    facts = {"Headline": "", "Title": stated.title, "Author": author, "Date in its metadata": stated.date}
    headlines = tree.xpath("//h1[normalize-space()][not(ancestor::nav)]")
    if headlines := headlines or tree.xpath(_IN_THE_TITLE, title=stated.title or ""):
        shown = max(headlines, key=lambda each: fuzz.ratio(_text(each), stated.title or ""))
        body = " ".join(article)
        # Between a headline and its article stand the standfirst and the byline, in any language.
        after = (" ".join(each.split()) for each in shown.xpath(_AFTER_HEADLINE))
        between = takewhile(lambda words: len(words) < 60 or words not in body, after)
        facts |= {
            "Headline": _text(shown),
            "Above it": " ".join(" ".join(shown.xpath(_BEFORE_HEADLINE)).split()),
            "Below it": " ".join(words for words in between if words not in body),
            "Further down the page": " ".join(_distinct(map(_text, shown.xpath(_BYLINES)))),
        }
    lines: list[str] = []
    for label, fact in facts.items():
        if fact and not any(fact in line for line in (*lines, *article[:3])):
            lines.append(f"{label}: {fact[:_LONGEST_CAPTION]}")
    return lines


def _cells_in(table: "HtmlElement") -> int:
    """Once merged cells are split, and short rows are filled up."""

    def span(cell: "HtmlElement", name: str) -> int:
        # trafilatura reads no span as larger than 100.
        stated = cell.get(name, "")[:9]
        return min(max(int(stated), 1), 100) if stated.isdecimal() else 1

    rows = [row.xpath("td | th") for row in table.xpath("tr | */tr")]
    width = max((sum(span(cell, "colspan") for cell in row) for row in rows), default=0)
    merged = sum(span(cell, "colspan") * span(cell, "rowspan") for row in rows for cell in row)
    return max(merged, len(rows) * width)


def _check_size(size: int, most: int, parts: str) -> None:
    if size > most:
        raise PhotoSkipped("too_large", f"It has more than {most:,} {parts}.")


_WALLS = {
    name: {part: re.compile("|".join(patterns), re.IGNORECASE) for part, patterns in wording.items()}
    for name, wording in tomllib.loads(Path(__file__).with_name("walls.toml").read_text("utf-8")).items()
}
_PAYWALL = "a paywall"
_PAYWALL_WORDS = _WALLS[_PAYWALL]["words"]


def _find_wall(tree: "HtmlElement", lines: Sequence[str]) -> str | None:
    """`lines` are what was extracted as the page's article."""
    headings = [" ".join(each.text_content().split()) for each in tree.xpath("//head/title | (//h1)[1]")]
    # A title also names its site: "Sign in | Harbour News".
    headings = [
        part.strip(".…!? ") for heading in headings for part in re.split(r" [-|–—·•] ", heading[:300])
    ]
    length = sum(map(len, lines))
    for wall, wording in _WALLS.items():
        its_own = sum(len(line) for line in lines if wording["words"].search(line))
        titled = any(map(wording["headings"].fullmatch, headings))
        if titled and its_own > length / 4:
            return wall
        if its_own > length / 2 and length - its_own < _SHORTEST_WHOLE_ARTICLE:
            return wall
        if titled and length < _SHORTEST_WHOLE_ARTICLE / 2:
            return wall
    # The extractor may drop a paywall's box, and leave the start of the article looking whole.
    shown = " ".join(tree.xpath(_OUTSIDE_MENUS))
    return _PAYWALL if length < 2 * _SHORTEST_WHOLE_ARTICLE and _PAYWALL_WORDS.search(shown) else None


def _redirected_away(asked: str, reached: str) -> bool:
    """Whether a redirect led to a front page, or to an address that marks a wall in any language."""
    before, after = urlsplit(asked), urlsplit(reached)
    if not after.path.strip("/") and not after.query:
        return bool(before.path.strip("/"))
    was_wall, is_wall = (_WALL_ADDRESS.search(f"/{url.hostname}{url.path}") for url in (before, after))
    return bool(is_wall and not was_wall)


def _caption_lines(tree: "HtmlElement", image_url: str) -> list[str]:
    """What the page says beside the picture at `image_url`, then its other captions, each with a label."""
    pictures = list(islice(tree.iter("img", "amp-img"), _MAX_PICTURES))
    described = list(_image_objects(tree))
    own: list[str] = []
    # The very address, or failing that the same file at another size.
    for key in (_path, _stem) if image_url else ():
        if shown := [each for each in pictures if key(image_url) in map(key, _addresses(each))]:
            own = [text for picture in shown[:3] for text in _beside(picture)]
            break
    own += (text for url, text in described if image_url and _stem(url) == _stem(image_url))
    own = _distinct(own)
    others = (
        *(_text(element) for element in tree.iter() if _is_caption(element) and not element.xpath(_MENUS)),
        *(text for _, text in described),
        *tree.xpath("//meta[@property='og:image:alt' or @name='twitter:image:alt']/@content"),
    )
    label = "Caption of another picture, or of the page" if own else "A caption on the page"
    return [
        *(f"Caption of the photo: {text}" for text in own),
        *(f"{label}: {text}" for text in _distinct(others, own)),
    ]


def _beside(picture: "HtmlElement") -> Iterator[str]:
    """The text of the frame that holds only this picture, of the captions after it, and of its attributes."""
    frames = [picture, *takewhile(lambda each: _frames_only(each, picture), picture.iterancestors())]
    yield _text(frames[-1])
    yield from map(_text, takewhile(_is_caption, frames[-1].itersiblings()))
    for frame in frames:
        for name, value in frame.items():
            if _CAPTION_ATTRIBUTE.fullmatch(name):
                yield re.sub(r"<[^<>]*>", " ", value)


def _frames_only(element: "HtmlElement", picture: "HtmlElement") -> bool:
    if element.tag in _WHOLE_PAGE:
        return False
    # A lazily loaded picture has a twin for browsers that run no scripts.
    others = (each for each in element.iter("img") if each is not picture)
    alone = all("noscript" in (each.getparent().tag, picture.getparent().tag) for each in others)
    return element.tag == "figure" or (alone and len(_text(element)) <= _LONGEST_CAPTION)


def _is_caption(element: "HtmlElement") -> bool:
    if element.tag in _WHOLE_PAGE or element.tag in ("script", "style"):
        return False
    marks = " ".join(element.get(name, "") for name in ("class", "id", "itemprop", "data-testid"))
    named = element.tag == "figcaption" or _CAPTION_CLASS.search(marks)
    return bool(named or _CREDIT.match((element.text or "").strip()))


def _text(element: "HtmlElement") -> str:
    return " ".join(" ".join(element.xpath(".//text()[not(ancestor::script or ancestor::style)]")).split())


def _addresses(picture: "HtmlElement") -> Iterator[str]:
    for element in (picture, *picture.xpath("ancestor::picture//source")):
        for name, value in element.items():
            if _ADDRESS_ATTRIBUTE.fullmatch(name):
                yield from (word.rstrip(",") for word in value.split())
    yield from picture.xpath("ancestor::a/@href")


def _path(url: str) -> str:
    return unquote(re.sub(r"^(?:https?:)?//[^/]*", "", url))


def _stem(url: str) -> str:
    return _SIZE_IN_NAME.sub("", _path(url).split("?")[0].rsplit("/")[-1].split(".")[0]) or url


def _image_objects(tree: "HtmlElement") -> list[tuple[str, str]]:
    """The address and the words of each schema.org ImageObject."""
    found = []

    def note(entry: dict[str, Any]) -> dict[str, Any]:
        if entry.get("@type") == "ImageObject":
            url = str(entry.get("contentUrl") or entry.get("url") or "")
            for field in _IMAGE_OBJECT_FIELDS:
                value = entry.get(field)
                for each in value if isinstance(value, list) else [value]:
                    if isinstance(words := each.get("name") if isinstance(each, dict) else each, str):
                        found.append((url, words if field == "caption" else f"{field}: {words}"))
        return entry

    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            json.loads(script, object_hook=note, strict=False)
    return found


def _distinct(texts: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Without those that another already holds, as a figure holds its caption."""
    kept: list[str] = []
    for text in (" ".join(text.split()) for text in texts):
        # A credit comes last, so a long caption loses its middle.
        if len(text) > _LONGEST_CAPTION:
            text = f"{text[: _LONGEST_CAPTION // 2]} … {text[-_LONGEST_CAPTION // 2 :]}"
        if text and not any(text in other for other in (*known, *kept)):
            kept.append(text)
        if len(kept) == _MAX_CAPTIONS:
            break
    return kept
