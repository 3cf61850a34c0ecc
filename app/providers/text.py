"""Sanitises the words of a query on their way to a search engine, and the titles and links that return."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

import regex
from lxml import etree

from app.evidence.photos import Listing
from app.providers.base import ReplyModel

LONGEST_TEXT = 300
LONGEST_LINK = 2048
LONG_PAGE = 100
"""The most results that are read of one answer."""

# Joiners stay, because they are part of the spelling in Persian and Indic scripts.
_UNPRINTABLE = regex.compile(r"(?![\s\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]")
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = ("br", "p", "div", "li", "td", "th", "dd", "dt")
_OPERATORS = re.compile(r'["“”„\\:*?|~<>]')
# Other unprintable characters are common in file names: macOS puts a narrow space before "PM".
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LONGEST_MARKUP = 20 * LONGEST_TEXT
# Instagram and Facebook give a picture to search engines' crawlers, and a web page to everyone else.
_CRAWLER_HOSTS = ("lookaside.instagram.com", "lookaside.fbsbx.com", "lookaside.facebook.com")


def clean_text(text: str | None, limit: int = LONGEST_TEXT) -> str:
    """One bounded line, with no control characters or direction overrides."""
    line = " ".join(_UNPRINTABLE.sub("", (text or "")[:_LONGEST_MARKUP]).split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def strip_html(markup: str | None) -> str:
    """The text that a reader would see. Commons' templates add more, for programs, in hidden elements."""
    line = clean_text(markup, _LONGEST_MARKUP)
    if "<" not in line and "&" not in line:
        return clean_text(line)
    page = etree.HTML(f"<div>{line}", etree.HTMLParser(remove_comments=True, remove_pis=True))
    shown, walk = [], etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        shown.append(" " if element.tag in _BLOCKS else "")
        is_hidden = "hidden" in element.attrib or _INVISIBLE.search(element.get("style", ""))
        if event == "start" and (is_hidden or element.tag in ("style", "script")):
            walk.skip_subtree()
        else:
            shown.append((element.text if event == "start" else element.tail) or "")
    return clean_text("".join(shown))


def strip_operators(text: str) -> str:
    """`text` without what a search engine reads as a command: quotes, `site:`, `-word`, `!bang`, `OR`."""
    words = (word.lstrip("-+!") for word in _OPERATORS.sub(" ", text).split())
    return " ".join(word.lower() if word in ("AND", "OR", "NOT") else word for word in words if word)


def http_url(link: str | None) -> str:
    """An http(s) address as it was given, or "" for anything else."""
    link = (link or "").strip()
    if link.startswith("//"):
        link = f"https:{link}"
    if len(link) > LONGEST_LINK or _CONTROLS.search(link):
        return ""
    try:
        parts = urlsplit(link)
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.hostname else ""


class WebResult(ReplyModel):
    """One result of a web search, unchecked. Each source says where its reply has these."""

    image: str | None = None
    page: str | None = None
    title: str | None = None
    thumbnail: str | None = None


def to_listings(source: str, results: Sequence[WebResult]) -> list[Listing]:
    """Each picture once.

    A link that is never a picture takes no place. The engine's thumbnail of it is too small for all but large
    faces, so it comes last.
    """
    found: dict[str, Listing] = {}
    for result in results[:LONG_PAGE]:
        link = http_url(result.image)
        address = urlsplit(link)
        if address.path.lower().endswith(".svg"):  # a drawing, and so is its thumbnail
            continue
        use_thumbnail = not link or address.hostname in _CRAWLER_HOSTS
        if url := http_url(result.thumbnail) if use_thumbnail else link:
            page, title = http_url(result.page), strip_html(result.title)
            found.setdefault(url, Listing(source, url, page, title, thumbnail=use_thumbnail))
    return sorted(found.values(), key=lambda listing: listing.thumbnail)
