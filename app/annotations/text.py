"""A document's text, from a file of plain text, HTML or PDF. Its name's suffix says which."""

import io
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from app.annotations.pages import read_page
from app.errors import BadInput, PhotoSkipped
from app.text import file_text, printable

LONGEST_TEXT = 100_000
MAX_DOCUMENT_BYTES = 20_000_000
MAX_PDF_PAGES = 300

_HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
DOCUMENT_SUFFIXES = frozenset({".txt", ".text", ".md", ".markdown", ".pdf", *_HTML_SUFFIXES})
"""The names that mark a file as a document, rather than a picture or a clip."""
UNREAD_SUFFIXES = frozenset(
    {".doc", ".docx", ".odt", ".rtf", ".pages", ".epub", ".mht", ".mhtml", ".webarchive"}
)
"""Documents of the kinds that cannot be read."""

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def document_text(data: bytes, name: str) -> str:
    """The text that a model should read. Blocks, and raises BadInput with the cause."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadInput("text_too_long", f"{name!r} is larger than {MAX_DOCUMENT_BYTES // 10**6} MB.")
    suffix = PurePath(name).suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        raise BadInput("bad_file", f"{name!r} is not text, HTML or PDF. Save it as one of those.")
    if suffix == ".pdf":
        text = _pdf_text(data, name)
    elif suffix in _HTML_SUFFIXES:
        text = _html_text(data, name)
    else:
        text = file_text(data, repr(name), "Save it as UTF-8 text or, if it is a PDF, end its name in .pdf.")
    _check_length(len(text), name)
    # A model quotes "é" as one character, and its citation must be found in the text.
    if not (text := unicodedata.normalize("NFC", printable(text))):
        raise BadInput("bad_file", f"{name!r} has no text.")
    return text


def joined_text(documents: Sequence[tuple[str, bytes]]) -> str:
    """One text from files, given as names and bytes. If there are several, each is headed by its name."""
    if len(documents) == 1:
        return document_text(documents[0][1], documents[0][0])
    text = "\n\n".join(f"[{name}]\n{document_text(data, name)}" for name, data in documents)
    if len(text) > LONGEST_TEXT:
        raise BadInput("text_too_long", f"The documents come to more than {LONGEST_TEXT:,} characters.")
    return text


def _html_text(data: bytes, name: str) -> str:
    try:
        page = read_page(data)
    except PhotoSkipped as error:
        raise BadInput("text_too_long", f"{name!r} is too large to read. {error.message}") from None
    if page.wall and not page.text:
        raise BadInput("bad_file", f"{name!r} is {page.wall}, not an article.")
    return f"{page.text}\n[The rest of the page is hidden by {page.wall}.]" if page.wall else page.text


def _pdf_text(data: bytes, name: str) -> str:
    from pypdf import PdfReader, errors  # Slow to import, and few runs need it.

    texts: list[str] = []
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PDF_PAGES:
            raise BadInput("text_too_long", f"{name!r} has more than {MAX_PDF_PAGES} pages.")
        for page in pages:
            texts.append(page.extract_text().translate(_LIGATURES).strip())
            _check_length(sum(map(len, texts)), name)
    except BadInput:
        raise
    except errors.FileNotDecryptedError:
        raise BadInput("bad_file", f"{name!r} needs a password. Save a copy without one.") from None
    except Exception as error:
        # On a damaged file, pypdf raises anything from KeyError to RecursionError.
        raise BadInput("bad_file", f"{name!r} is damaged, or is not a PDF.") from error
    if not any(texts):
        raise BadInput(
            "bad_file", f"{name!r} has no text. If it is a scan, run text recognition on it first."
        )
    return "\n\n".join(text or f"[Page {number} has no text.]" for number, text in enumerate(texts, 1))


def _check_length(characters: int, name: str) -> None:
    if characters > LONGEST_TEXT:
        raise BadInput("text_too_long", f"{name!r} is longer than {LONGEST_TEXT:,} characters.")
