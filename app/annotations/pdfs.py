"""A PDF as its reader sees it: the words in reading order, what was filled in, and the pictures."""

import ctypes
import hashlib
import math
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from string import ascii_lowercase
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
import regex

from app.annotations.files import MAX_PICTURES, check_length, joined, tidy
from app.common.llm import Asset, Medium
from app.common.wording import count
from app.errors import BadInput
from app.photos.prepare import MODEL_SIDE, jpeg_of, opaque

MAX_PAGES = 300

# About 135 dots an inch, at which small print can be read.
_PAGE_SIDE = 1600
# A scanner's stamp, a court's heading or a page number has fewer characters than this.
_LONGEST_STAMP = 400
_LEAST_RECOGNISED = 80
# A map or a graph has more strokes than this, and a logo or the rules of a table have fewer.
_LEAST_STROKES = 1500
_BLANK_STROKES = 5
# As a share of the page.
_LEAST_PICTURE_AREA = 0.015
# PDFium cannot be used from two threads at once.
_LOCK = threading.Lock()

# Ligatures, the joined forms of Arabic, and the radicals that stand in for Chinese characters.
_SHAPES = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]+")
_PRIVATE_LETTERS = regex.compile(r"[\p{Co}\ufffd]{2,}")
_LINE_END_HYPHEN = regex.compile(
    r"(?:\ufffe|[\u2010\xad]\r\n)(?=\p{Ll})|(?<=\p{Lu})\u2010(?:\r\n|\ufffe)|\xad"
)
_LAM = "\u0644"
"""It stands to the right of a letter that shares its shape."""
_RTL = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_LTR = r"\p{Bidi_Class=L}"
_PLACED_BY_SHAPE = regex.compile(rf"[{_RTL}\u0900-\u0eff]")
"""Right-to-left scripts, and those of India and Thailand."""
_RTL_STRETCH = regex.compile(rf"\p{{Mn}}*[{_RTL}](?:[^{_LTR}]*[{_RTL}])?")
_LTR_STRETCH = regex.compile(rf"{_LTR}(?:[^{_RTL}]*[{_LTR}\d]%?)?|\d+(?:[.,:/٫٬-]\d+)*%?")


class _Letter(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float


def read_pdf(data: bytes, name: str) -> Asset:
    """Blocks, and raises BadInput with the cause."""
    reader, pages = _Reader(name), []
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise BadInput("text_too_long", f"{name!r} has more than {MAX_PAGES} pages.")
            if raw.FPDF_GetFormType(document) == raw.FORMTYPE_XFA_FULL:
                raise BadInput("bad_file", f"{name!r} is a form that only Acrobat shows. Print it to PDF.")
            document.init_forms()
            reader.left_out["attached file"] = document.count_attachments()
            for number, page in enumerate(document, 1):
                with closing(page):
                    pages.append(reader.read(page, number))
                check_length(sum(len(each.text) for each in pages), repr(name))
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        cause = "needs a password. Save a copy without one" if locked else "is damaged, or is not a PDF"
        raise BadInput("bad_file", f"{name!r} {cause}.") from None
    notes = (f"{count(n, what)} in {name!r} had to be left out." for what, n in (+reader.left_out).items())
    return joined([("", part) for part in (*pages, Asset(media=tuple(reader.pictures), notes=tuple(notes)))])


class _Reader:
    """It draws at most `MAX_PICTURES` pages, and as many of the pictures on the others."""

    def __init__(self, name: str) -> None:
        self.pictures: list[Medium] = []
        self.left_out = Counter[str]()
        self._name, self._drawn, self._seen = name, 0, set[bytes]()

    def read(self, page: Any, number: int) -> Asset:
        """Its text and, if it holds more than its text and its pictures say, a picture of it all."""
        images, strokes, is_recognised = _survey(page)
        text, is_garbled = _words(page)
        is_covered = sum(map(_share, images)) > 0.5
        if is_covered and is_recognised and len(text) > _LEAST_RECOGNISED:
            images, is_covered = [], False
        is_drawn = is_garbled or strokes > (_LEAST_STROKES if text or images else _BLANK_STROKES)
        if is_scan := len(text) < _LONGEST_STAMP and (is_covered or is_drawn):
            text = f"[Page {number} is a picture.]\n{text}".strip()
        part = Asset(text, pages=((0, len(text), self._name, number),), is_scan=is_scan)
        if not (is_scan or is_drawn):
            for place, image in enumerate(images, 1):
                self._add_picture(image, f"{self._name}, page {number}, picture {place}")
        elif self._drawn == MAX_PICTURES:
            self.left_out["scanned or drawn page"] += 1
        else:
            self._drawn += 1
            whole = page.render(scale=_PAGE_SIDE / max(page.get_size()))
            return replace(part, media=(_medium(whole, f"{self._name}, page {number}"),))
        return part

    def _add_picture(self, image: Any, name: str) -> None:
        """Once, however many pages have it."""
        if (digest := hashlib.sha256(image.get_data()).digest()) in self._seen:
            return
        self._seen.add(digest)
        if (is_small := _share(image) < _LEAST_PICTURE_AREA) or len(self.pictures) == MAX_PICTURES:
            self.left_out["small picture" if is_small else "picture"] += 1
            return
        # It is drawn at its size on the page, with its mask and its turn.
        left, bottom, right, top = image.get_bounds()
        scale = min(MODEL_SIDE, max(image.get_px_size())) / max(right - left, top - bottom)
        image.transform(pdfium.PdfMatrix().scale(scale, scale))
        self.pictures.append(_medium(image.get_bitmap(render=True, scale_to_original=False), name))


def _medium(bitmap: Any, name: str) -> Medium:
    return Medium("image", jpeg_of(opaque(bitmap.to_pil())), "image/jpeg", name=name)


def _survey(page: Any) -> tuple[list[Any], float, bool]:
    """Its images, how much is drawn on it, and whether its text is unseen, as a recognised scan's is."""
    images, strokes, shown, unseen, marks = [], 0.0, 0, 0, set()
    for part in page.get_objects():
        if part.type == raw.FPDF_PAGEOBJ_IMAGE:
            images.append(part)
            if _share(part) > 0.5:
                shown, unseen = 0, unseen + shown
        elif part.type == raw.FPDF_PAGEOBJ_PATH:
            segments = raw.FPDFPath_CountSegments(part)
            strokes += segments if segments > 5 else 0.25
        elif part.type == raw.FPDF_PAGEOBJ_TEXT:
            is_unseen = raw.FPDFTextObj_GetTextRenderMode(part) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            shown, unseen = shown + (not is_unseen), unseen + is_unseen
            # A cluster's letters are stated once for all its shapes, and PDFium may repeat them for each.
            mark = raw.FPDFPageObj_GetMark(part, raw.FPDFPageObj_CountMarks(part) - 1)
            if mark and raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
                raw.FPDFPageObj_SetIsActive(part, (key := ctypes.addressof(mark.contents)) not in marks)
                marks.add(key)
    return images, strokes, unseen > 0 and unseen >= shown


def _share(image: Any) -> float:
    """Of its page's area."""
    bounds, part = image.get_bounds(), image
    while part := part.container:
        bounds = part.get_matrix().on_rect(*bounds)
    return float((bounds[2] - bounds[0]) * (bounds[3] - bounds[1]) / math.prod(image.page.get_size()))


def _words(page: Any) -> tuple[str, bool]:
    """The text, and whether a font hides which letters some of it has. If most does, there is no text."""
    with closing(page.get_textpage()) as layer:
        text = layer.get_text_range()
        unmapped = (n for n in range(layer.count_chars()) if raw.FPDFText_HasUnicodeMapError(layer, n) == 1)
        # PDFium then gives the shape's number, which is a small letter only where it is right, as from TeX.
        unknown = sum(chr(raw.FPDFText_GetUnicode(layer, n)) not in ascii_lowercase for n in unmapped)
        unknown += sum(map(len, _PRIVATE_LETTERS.findall(text)))
        is_garbled = unknown > max(8, len(text) / 50)
        if unknown > len(text) / 2:
            text = ""
        elif _PLACED_BY_SHAPE.search(text) and not raw.FPDFText_GetCharAngle(layer, len(text) // 2):
            is_rtl = _is_mostly_rtl(text)
            text = "\r\n".join(_in_reading_order(line, is_rtl) for line in _lines_as_placed(layer))
        text = "\n".join([_LINE_END_HYPHEN.sub("", text).replace("\ufffe", "-"), *_filled_in(page, layer)])
    return tidy(_SHAPES.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), text)), is_garbled


def _lines_as_placed(layer: Any) -> Iterator[str]:
    """Each from left to right. PDFium's own order turns Arabic words round, and swaps Latin ones."""
    lines: list[list[_Letter]] = []
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    for index in range(layer.count_chars()):
        if (letter := chr(raw.FPDFText_GetUnicode(layer, index))).isspace():
            continue
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        raw.FPDFText_GetMatrix(layer, index, matrix)
        size = raw.FPDFText_GetFontSize(layer, index) * abs(matrix.a)
        if not lines or abs(y.value - lines[-1][0].baseline) > 0.7 * size:
            lines.append([])
        lines[-1].append(_Letter(letter, x.value, layer.get_charbox(index, loose=True)[2], y.value, size))
    for line in lines:
        text, end = "", math.inf
        if any(_RTL_STRETCH.match(each.text) for each in line):
            line.sort(key=lambda each: (each.left, each.text == _LAM))
        for each in line:
            text += " " * (each.left - end > each.size * 0.19) + each.text
            end = max(end, each.right) if len(text) > 1 else each.right
        yield text.replace("\x02", "\u2010")  # PDFium's mark for a hyphen that ends a line.


def _is_mostly_rtl(text: str) -> bool:
    return len(regex.findall(f"[{_RTL}]", text)) > len(regex.findall(_LTR, text))


def _in_reading_order(line: str, page_is_rtl: bool) -> str:
    def turned(stretch: str) -> str:
        text = str(_LTR_STRETCH.sub(lambda found: found[0][::-1], stretch))[::-1]
        # A bracket is mirrored in such a line, and programs differ in whether they say so.
        return text.translate(str.maketrans("()[]", ")(][")) if regex.match(r"[^(]*\).*\(", text) else text

    if _is_mostly_rtl(line) or (page_is_rtl and _RTL_STRETCH.search(line)):
        return turned(line)
    return str(_RTL_STRETCH.sub(lambda found: turned(found[0]), line))


def _filled_in(page: Any, layer: Any) -> Iterator[str]:
    """Each field of a form and each comment, between the words that are beside it."""
    form, box = page.formenv, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(note)
        if subtype == raw.FPDF_ANNOT_WIDGET and form:
            label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
            label, value = label or _string(raw.FPDFAnnot_GetFormFieldName, form, note), _value(form, note)
        else:
            label, value = "Comment", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        raw.FPDFAnnot_GetRect(note, box)
        raw.FPDFPage_CloseAnnot(note)
        if value and subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            middle = (box.top + box.bottom) / 2
            before = layer.get_text_bounded(right=box.left, bottom=middle - 4, top=middle + 4)
            after = layer.get_text_bounded(left=box.right, bottom=middle - 4, top=middle + 4)
            yield " ".join(f"{before} [{label}: {value}] {after}".split())


def _value(form: Any, widget: Any) -> str:
    # Only a tick box or a radio button has one.
    if choice := _string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget):
        return f"{choice}, ticked" if raw.FPDFAnnot_IsChecked(form, widget) else "not ticked"
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n)]
    labels = "; ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(get: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a string's length first, and then fills a buffer."""
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
