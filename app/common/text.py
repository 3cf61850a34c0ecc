"""Text from outside, where it enters: files of any encoding, web pages, and what UTF-8 cannot hold."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from w3lib.encoding import html_to_unicode

from app.errors import BadInput

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_SURROGATES = re.compile("[\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f]")


def file_text(
    data: bytes, name: str, remedy: str = "Save it as UTF-8 text.", content_type: str | None = None
) -> str:
    """Decoded as a browser would decode it. Raises BadInput, which begins with `name`, if it is not text."""
    _, text = html_to_unicode(content_type, data)
    if "\0" in text:
        raise BadInput("bad_file", f"{name} is not text in a known encoding. {remedy}")
    return text


def parse_html(data: bytes, content_type: str | None = None, url: str | None = None) -> "HtmlElement | None":
    """The page without its comments, or None if it is empty. Its address hints at its encoding. Blocks."""
    # Slow to import, and most commands never need it.
    from lxml.etree import ParserError
    from lxml.html import HTMLParser, document_fromstring

    _, html = html_to_unicode(content_type, data, url=url)
    # As bytes, since lxml refuses a string that declares an encoding.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    with suppress(ParserError):
        return document_fromstring(printable(html).encode(), parser)
    return None


def without_surrogates(text: str) -> str:
    """A file's name, a command's argument or a JSON escape can hold them, and no database or reply can."""
    return _SURROGATES.sub("\ufffd", text)


def printable(text: str) -> str:
    """With one kind of line end, and without the characters that a store or a prompt cannot hold."""
    return _CONTROLS.sub("", "\n".join(without_surrogates(text).splitlines())).strip()
