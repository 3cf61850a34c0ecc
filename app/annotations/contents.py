"""What a model is given of the user's files. Each reader blocks, and raises BadInput with the cause."""

import email
import email.policy
import io
import mimetypes
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from app.annotations import files
from app.annotations.articles import read_page
from app.annotations.files import File, joined, read_medium, suffix, tidy
from app.common.llm import Asset
from app.common.text import file_text, printable
from app.common.wording import count
from app.errors import BadInput, PhotoSkipped

# Reading takes about 60 times as much memory.
_MAX_XML_BYTES = 5_000_000
# A name grows with each file that it is enclosed in, so this also limits how deep they go.
_LONGEST_NAME = 400
_BETWEEN_CELLS = re.compile(r"(?:</p>)?</t[dh]><t[dh][^>]*>(?:<p>)?")
_MARGIN = re.compile(r"word/(?:header|footer)\d*\.xml")
_MARKUP = re.compile(r"<w:(?:instr|del)Text[^<]*|<[^<>]*>")
_GAP = re.compile(r"</w:p>|<w:tab/>")
_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_asset(given: Sequence[File]) -> Asset:
    """A damaged file makes the whole asset unreadable, so that half of one is never paid for."""
    if problem := files.excess([len(data) for _, data in given]):
        raise BadInput("media_too_large", problem)
    documents, media, left_out = [], [], []
    for name, data in given:
        if suffix(name) in files.DOCUMENT_SUFFIXES:
            documents.append((name, data))
            continue
        try:
            media.append(read_medium(data, name))
        except BadInput as error:
            if suffix(name) in files.MEDIA_SUFFIXES or error.code == "media_too_large":
                raise
            if suffix(name):
                left_out.append(f"{name!r} is not text, HTML, PDF, Word, e-mail, a picture or a recording.")
            else:
                documents.append((name, data))
        files.check_media_size(sum(len(medium.data) for medium in media))
    if not documents and not media:
        raise BadInput("nothing_to_annotate", " ".join(left_out) or "It has no files.")
    notes = tuple(f"{note} It was left out." for note in left_out)
    return with_documents(Asset(media=tuple(media), notes=notes), documents)


def with_documents(asset: Asset, documents: Sequence[File]) -> Asset:
    """Their text and their pictures come after its own. If there are several, each is headed by its name."""
    several = len(documents) + bool(asset.text) > 1
    parts = [(name if several else "", _document(data, name)) for name, data in documents]
    whole = joined([("", asset), *parts])
    files.check_length(len(whole.text), "The text of all its documents")
    sizes = accumulate(len(medium.data) for medium in whole.media)
    room = min(sum(size <= files.MAX_MEDIA_BYTES for size in sizes), files.MAX_PICTURES)
    if not (extra := whole.media[room:]):
        return whole
    note = f"There was no room for {extra[0].name!r}, or for {count(len(extra) - 1, 'file')} after it."
    return replace(whole, media=whole.media[:room], notes=(*whole.notes, note))


def _document(data: bytes, name: str) -> Asset:
    if len(data) > files.MAX_DOCUMENT_BYTES:
        raise BadInput("text_too_long", f"{name!r} is larger than {files.MAX_DOCUMENT_BYTES // 10**6} MB.")
    if (kind := suffix(name)) in files.UNREAD_SUFFIXES:
        raise BadInput("bad_file", f"{name!r} cannot be read. Save it as .docx, .eml, .pdf or text.")
    if kind == ".pdf":
        from app.annotations.pdfs import read_pdf  # Slow to import, as each reader is.

        asset = read_pdf(data, name)
    elif kind == ".docx":
        asset = _word(data, name)
    elif kind == ".eml":
        asset = _mail(data, name)
    elif kind in files.PAGE_SUFFIXES:
        asset = _page(data, name)
    else:
        remedy = "Save it as UTF-8 text or, if it is a PDF, end its name in .pdf."
        asset = Asset(tidy(file_text(data, repr(name), remedy)))
    files.check_length(len(asset.text), repr(name))
    if not asset.text and not asset.media:
        raise BadInput("bad_file", f"{name!r} has no text.")
    return asset


def _page(data: bytes, name: str) -> Asset:
    try:
        page = read_page(data)
    except PhotoSkipped as error:
        raise BadInput("text_too_long", f"{name!r} is too large to read. {error.message}") from None
    if page.wall and not page.text:
        raise BadInput("bad_file", f"{name!r} is {page.wall}, not an article.")
    notes = (f"The rest of {name!r} is hidden by {page.wall}.",) if page.wall else ()
    return Asset("\n".join([tidy(page.text), *(f"[{note}]" for note in notes)]), notes=notes)


def _word(data: bytes, name: str) -> Asset:
    """With its headers, notes and comments, and as it reads once its tracked changes are accepted."""
    import mammoth
    from html_text import extract_text

    try:
        package = zipfile.ZipFile(io.BytesIO(data))
        sizes = {entry.filename: entry.file_size for entry in package.infolist()}
        xml = sum(size for part, size in sizes.items() if part.endswith((".xml", ".rels")))
        if xml > _MAX_XML_BYTES or sum(sizes.values()) > 2 * files.MAX_ASSET_BYTES:
            raise BadInput("text_too_long", f"{name!r} is too large to read once it is unpacked.")
        options = {"style_map": "comment-reference => sup", "convert_image": lambda image: []}
        html = mammoth.convert_to_html(io.BytesIO(data), **options).value
        # The library leaves out headers and footers, which often hold a letter's sender and date.
        margins = [package.read(part).decode() for part in sizes if _MARGIN.fullmatch(part)]
        pictures = [(p.rpartition("/")[2], package.read(p)) for p in sizes if re.search("media/.", p)]
    except BadInput:
        raise
    except Exception:  # On a damaged file, the libraries raise anything from KeyError to ExpatError.
        raise BadInput("bad_file", f"{name!r} is damaged, needs a password or is not a Word file.") from None
    parts = [_BETWEEN_CELLS.sub(" | ", html), *(_MARKUP.sub("", _GAP.sub(" ", xml)) for xml in margins)]
    text = "\n\n".join(dict.fromkeys(map(extract_text, parts)))
    has_objects = any(re.match("word/(charts|diagrams|embeddings)/", part) for part in sizes)
    notes = (f"The charts and embedded files in {name!r} were left out.",) if has_objects else ()
    return joined([("", Asset(tidy(text), notes=notes)), *_attached(pictures, name)])


def _mail(data: bytes, name: str) -> Asset:
    """A message that it encloses is read where it stands, with its own heading."""
    from html_text import extract_text

    texts, enclosed = [], []
    try:
        parts: list[Any] = list(email.message_from_bytes(data, policy=email.policy.default).walk())
        # The first of several forms of a text is only for programs that can show no other.
        choices = (part.get_payload() for part in parts if part.get_content_type() == "multipart/alternative")
        unseen = {id(form) for forms in choices for form in forms[:1] if len(forms) > 1}
        for part in (part for part in parts if id(part) not in unseen):
            texts.append("\n".join(f"{header}: {part[header]}" for header in _HEADERS if part[header]))
            kind, content = part.get_content_type(), part.get_payload(decode=True)
            if kind in ("text/plain", "text/html") and not part.get_filename():
                text = file_text(content, repr(name), content_type=part["Content-Type"])
                texts.append(extract_text(text) if kind == "text/html" else text.strip())
            elif content is not None:
                enclosed.append((part.get_filename(f"file{mimetypes.guess_extension(kind) or ''}"), content))
    except (ValueError, IndexError, AttributeError, RecursionError) as error:
        raise BadInput("bad_file", f"{name!r} is damaged.") from error
    if not texts[0]:
        raise BadInput("bad_file", f"{name!r} is not an e-mail.")
    return joined([("", Asset(tidy("\n\n".join(filter(None, texts))))), *_attached(enclosed, name)])


def _attached(enclosed: Sequence[File], parent: str) -> Iterator[tuple[str, Asset]]:
    """What cannot be read of them is noted, since the document itself is still of use."""
    for number, (own_name, data) in enumerate(enclosed):
        name = f"{parent}, {printable(own_name)[-100:]}"
        try:
            if number >= files.MAX_PICTURES or len(name) > _LONGEST_NAME:
                raise BadInput("too_many_files", f"There is no room for {name!r}.")
            is_document = suffix(name) in files.DOCUMENT_SUFFIXES
            yield name, _document(data, name) if is_document else Asset(media=(read_medium(data, name),))
        except BadInput as error:
            yield "", Asset(notes=(f"{error.message} It was left out.",))
