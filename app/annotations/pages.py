"""What a model should read of a web page: its article and captions, and never a wall in their place."""

import warnings
from dataclasses import dataclass

from app.annotations.captions import caption_lines
from app.annotations.walls import PAYWALL, find_wall
from app.text import parse_html, printable


@dataclass(frozen=True)
class Page:
    text: str
    wall: str | None = None
    """What hides all or part of the article, such as "a sign-in page"."""


def read_page(
    data: bytes, content_type: str | None = None, url: str | None = None, image_url: str = ""
) -> Page:
    """The captions come before the article, so that a cut never loses them. Blocks."""
    # It probes for a proxy library on behalf of its own downloader, which we never use.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura  # Slow to import, and most commands never need it.

    tree = parse_html(data, content_type, url)
    if tree is None:
        return Page("")
    lines = (trafilatura.extract(tree, include_comments=False, fast=True) or "").splitlines()
    captions = caption_lines(tree, image_url)
    if not (wall := find_wall(tree, lines)):
        return Page(printable("\n".join(captions + lines)))
    # A paywall lets the start of the article through. The words around any other wall are its own.
    start = [line for line in lines if not wall.words.search(line)] if wall is PAYWALL else []
    return Page(printable("\n".join(captions + start)), wall.name)
