"""Documents as people really save them."""

import pytest

from app.annotations.contents import read_asset
from app.errors import BadInput
from tests.annotations.samples import (
    ARTICLE,
    CONSENT,
    SAMPLE_FOLDER,
    clip,
    mail,
    page,
    pdf,
    picture,
    typed,
    word,
)

GERMAN = "Bürgermeisterin Jördis Märklin eröffnete das Fest.\nEs kostete 4 000 € – „viel zu viel“."
RUSSIAN = "Гала прошла в большом зале у моря.\nГости долго не расходились."
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


def document_text(data, name):
    return read_asset([(name, data)]).text


def run(words):
    return f"<w:r><w:t>{words}</w:t></w:r>"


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


def test_a_word_file_gives_its_tables_notes_and_accepted_changes():
    changed = f"<w:del><w:r><w:delText>Monday</w:delText></w:r></w:del><w:ins>{run('Friday')}</w:ins>"
    cells = "".join(f"<w:tc><w:p>{run(words)}</w:p></w:tc>" for words in ("Soup", "4 €"))
    changed += '<w:r><w:footnoteReference w:id="1"/></w:r>'
    body = f"<w:p>{run('On ')}{changed}</w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    note = f'<w:footnote w:id="1"><w:p>{run("By Jördis")}</w:p></w:footnote>'

    text = document_text(word(body, header=f"<w:p>{run('Dra')}{run('ft')}</w:p>", footnotes=note), "a.DOCX")

    assert text.split("\n\n") == ["On Friday [1]", "Soup | 4 €", "By Jördis ↑", "Draft"]


def test_a_word_file_gives_its_pictures():
    asset = read_asset([("cakes.docx", (SAMPLE_FOLDER / "cake-festival.docx").read_bytes())])

    assert ([medium.name for medium in asset.media], asset.notes) == (["cakes.docx, image1.jpg"], ())


@pytest.mark.parametrize(
    "form",
    [
        {"body": RUSSIAN, "charset": "koi8-r", "cte": "base64"},
        {"body": RUSSIAN, "cte": "quoted-printable"},
        {"body": f"<style>p {{}}</style><div>{RUSSIAN.replace(chr(10), '<br>')}</div>", "subtype": "html"},
    ],
    ids=range(3),
)
def test_an_e_mail_gives_its_heading_and_its_words(form):
    text = document_text(bytes(mail(**form)), "a.eml")

    assert text == f"From: Jördis Märklin <jm@example.org>\nSubject: Gala\n\n{RUSSIAN}"


def test_an_e_mail_is_read_once_in_the_form_that_is_shown_and_also_after_an_inline_picture():
    message = mail("See the other form.")
    message.add_alternative("<p>Before.</p>", subtype="html")
    message.add_attachment(picture(), "image", "jpeg", disposition="inline")
    message.add_attachment("After.", disposition="inline")

    asset = read_asset([("a.eml", bytes(message))])

    assert (asset.text.split("\n\n")[1:], len(asset.media)) == (["Before.", "After."], 1)


def test_an_e_mails_attachments_are_read_or_named_in_its_notes():
    forwarded = mail("Bring a hat.", ("hat.png", picture(kind="PNG")), subject="Hats")
    attached = [
        ("menu.pdf", pdf(typed("Soup."))),
        ("toast.wav", clip()),
        ("sums.xls", b"?"),
        ("torn.pdf", b"%"),
    ]

    asset = read_asset([("a.eml", bytes(mail("See these.", *attached, ("old.eml", forwarded))))])

    assert "Subject: Hats\n\nBring a hat." in asset.text
    assert asset.text.endswith("[a.eml, menu.pdf]\nSoup.")
    assert [medium.name for medium in asset.media] == ["a.eml, toast.wav", "a.eml, hat.png"]
    assert [note.split("'")[1] for note in asset.notes] == ["a.eml, sums.xls", "a.eml, torn.pdf"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b" \r\n", "a.txt", "has no text"),
        (b"", "a.html", "has no text"),
        (b"%PDF\0", "download", "not text.* end its name in .pdf"),
        (GERMAN.encode("utf-32"), "a.txt", "Save it as UTF-8"),
        (rb"{\rtf1\ansi Hello}", "a.rtf", "Save it as .docx"),
        (b"a" * 100_001, "a.txt", "longer than 100,000 characters"),
        (CONSENT.encode(), "a.html", "is a consent page, not an article"),
        (pdf("", ""), "a.pdf", "has no text"),
        (pdf(typed("Secret"), trailer=LOCK), "a.pdf", "needs a password"),
        (pdf(typed("Words"))[:200], "a.pdf", "damaged"),
        (CONSENT.encode(), "a.pdf", "is not a PDF"),
        (pdf(*[""] * 301), "a.pdf", "more than 300 pages"),
        (pdf(*[typed(*["abcde " * 500] * 20)] * 2), "a.pdf", "longer than 100,000 characters"),
        (b"PK", "a.docx", "damaged"),
        (word("<w:p>"), "a.docx", "damaged"),
        (word(" " * 6_000_000), "a.docx", "too large to read once it is unpacked"),
        (b"Only words.", "a.eml", "not an e-mail"),
        (b"<table>" + b"<tr><td>1<td>2" * 40_000, "a.html", "more than 100,000 tags"),
        (b"<table>" + b"<tr><td colspan=99 rowspan=99>1" * 20, "a.html", "more than 100,000 table cells"),
        (b"<table><tr>" + b"<td>1" * 400 + b"<tr><td>1" * 400, "a.html", "more than 100,000 table cells"),
        (b"<p>" + b"word " * 500_000, "a.html", "more than 2,000,000 characters"),
    ],
    ids=range(21),
)
def test_a_document_that_cannot_be_read_is_refused_with_its_name_and_the_cause(data, name, cause):
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        document_text(data, name)
