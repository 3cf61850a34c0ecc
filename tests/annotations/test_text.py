"""Documents as people really save them."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from app.annotations.files import document_text
from app.errors import BadInput
from tests.annotations.samples import ARTICLE, CONSENT, page, picture

GERMAN = "Bürgermeisterin Jördis Märklin eröffnete das Fest.\nEs kostete 4 000 € – „viel zu viel“."
RUSSIAN = "Гала прошла в большом зале у моря.\nГости долго не расходились."


def names(**entries):
    named = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def pdf(*pages, password=None):
    writer, file = PdfWriter(), io.BytesIO()
    font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        sheet, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(b"BT /F 12 Tf 50 700 Td (%s) Tj ET" % text.encode("cp1252"))
        sheet[NameObject("/Resources")] = names(Font=names(F=font))
        sheet.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding", "mark"),
    [
        (GERMAN, "utf-8", ""),
        (GERMAN, "utf-8", "\ufeff"),
        (GERMAN, "utf-16-le", "\ufeff"),
        (GERMAN, "utf-16-be", "\ufeff"),
        (GERMAN, "cp1252", ""),
        (RUSSIAN, "cp1251", ""),
        ("山田さんが開会式に出席した。\n港には多くの人が集まった。", "cp932", ""),
    ],
    ids=range(7),
)
def test_text_as_windows_saves_it_reads_like_the_clean_text(text, encoding, mark):
    saved = f"{mark}{text}\n".replace("\n", "\r\n").encode(encoding)

    assert document_text(saved, "article.txt") == text


def test_a_saved_page_gives_its_captions_and_article():
    html = page("<figure><img src='files/a.jpg'><figcaption>Foto: Jördis Märklin</figcaption></figure>")

    text = document_text(html.encode("utf-16"), "saved.HTM")

    assert text.startswith("A caption on the page: Foto: Jördis Märklin\n")
    assert text.endswith(ARTICLE[-1])


def test_an_accent_that_is_stored_apart_is_joined_to_its_letter():
    assert document_text("Jo\u0308rdis".encode(), "notes.txt") == "J\u00f6rdis"


def test_markup_in_plain_text_is_kept():
    assert document_text(b"<b>Bold</b> is a tag.", "notes.md") == "<b>Bold</b> is a tag."


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_gives_each_page_and_says_which_has_no_text(password):
    text = document_text(pdf("Jördis Märklin spoke.", "", "It cost 4 €.", password=password), "a.PDF")

    assert text == "Jördis Märklin spoke.\n\n[Page 2 has no text.]\n\nIt cost 4 €."


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b" \r\n", "a.txt", "has no text"),
        (b"", "a.html", "has no text"),
        (picture(), "download", "not text.* end its name in .pdf"),
        (GERMAN.encode("utf-32"), "a.txt", "Save it as UTF-8"),
        (rb"{\rtf1\ansi Hello}", "a.rtf", "not text, HTML or PDF"),
        (b"a" * 100_001, "a.txt", "longer than 100,000 characters"),
        (CONSENT.encode(), "a.html", "is a consent page, not an article"),
        (pdf("", ""), "a.pdf", "If it is a scan"),
        (pdf("Secret", password="word"), "a.pdf", "needs a password"),
        (pdf("Words")[:200], "a.pdf", "damaged"),
        (CONSENT.encode(), "a.pdf", "is not a PDF"),
        (pdf(*[""] * 301), "a.pdf", "more than 300 pages"),
        (pdf(*["a" * 60_000] * 2), "a.pdf", "longer than 100,000 characters"),
        (b"<table>" + b"<tr><td>1<td>2" * 40_000, "a.html", "more than 100,000 tags"),
        (b"<table>" + b"<tr><td colspan=99 rowspan=99>1" * 20, "a.html", "more than 100,000 table cells"),
        (b"<table><tr>" + b"<td>1" * 400 + b"<tr><td>1" * 400, "a.html", "more than 100,000 table cells"),
        (b"<p>" + b"word " * 500_000, "a.html", "more than 2,000,000 characters"),
    ],
    ids=range(17),
)
def test_a_document_that_cannot_be_read_is_refused_with_its_name_and_the_cause(data, name, cause):
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        document_text(data, name)
