"""What a model should read of a web page: its article and captions, and never a wall in their place."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from app.annotations.captions import caption_lines
from app.annotations.walls import PAYWALL, find_wall
from app.errors import PhotoSkipped
from app.text import parse_html, printable

if TYPE_CHECKING:
    from lxml.html import HtmlElement

# Finding the article takes about 2 KB of memory for each element, and tens of bytes for each character.
_MAX_ELEMENTS = 100_000
_MAX_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Page:
    text: str
    wall: str | None = None
    """What hides all or part of the article, such as "a sign-in page"."""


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
    captions = caption_lines(tree, image_url)
    if not (wall := find_wall(tree, lines)):
        return Page(printable("\n".join(captions + lines)))
    # A paywall lets the start of the article through. The words around any other wall are its own.
    start = [line for line in lines if not wall.words.search(line)] if wall is PAYWALL else []
    return Page(printable("\n".join(captions + start)), wall.name)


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
