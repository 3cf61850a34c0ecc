"""What a model is given of a PDF."""

import io

import pytest
from PIL import Image

from app.annotations.citations import check_justification
from app.annotations.contents import read_asset
from tests.annotations.samples import ARTICLE, pdf, pictured, typed

LINES = [ARTICLE[0][:80], ARTICLE[1][:80]]
STAMP = typed("Scanned with PocketScan", top=30)
STROKES = "".join(f"{n % 500} {n % 700} m {n % 490} {n % 690} l S " for n in range(7000))


def read(*pages, **more):
    return read_asset([("a.PDF", pdf(*pages, **more))])


def names(asset):
    return [medium.name for medium in asset.media]


def test_a_quotation_is_given_its_page_also_after_a_blank_one_and_in_a_second_file():
    files = [("a.txt", b"Notes."), ("b.pdf", pdf(typed("Jördis spoke."), "", typed("It cost 4 €.")))]
    asset = read_asset(files)
    spans = [{"asset_uuid": asset.uuid, "snippet": snippet} for snippet in ("Notes", "Jördis", "It cost")]

    checked = check_justification({"text_spans": spans}, asset)["text_spans"]

    assert asset.text == "[a.txt]\nNotes.\n\n[b.pdf]\nJördis spoke.\n\nIt cost 4 €."
    assert [(span.get("file"), span.get("page")) for span in checked] == [
        (None, None),
        ("b.pdf", 1),
        ("b.pdf", 3),
    ]


def test_a_word_that_a_line_breaks_arrives_whole():
    assert read(typed("The refur-", "bishment of Nord-", "Ost.")).text == "The refurbishment of Nord-Ost."
    assert read(typed("AUTHOR=", "ITY", font="Mapped"), letters={"=": "\u2010"}).text == "AUTHORITY"


@pytest.mark.parametrize(
    ("as_placed", "letters", "meant"),
    [
        (".dc 250 ba", "אבגד", "אב 250 גד."),
        ("dc XY Z 12.5% ba", "אבגד", "אב XY Z 12.5% גד"),
        ("WE SAW dc ba TWICE", "אבגד", "WE SAW אב גד TWICE"),
        ("2024 dc ba", ["ﻓ", "ﻲ", "ﻋ", "ﺎ"], "في عا 2024"),
        ("XY Z ba\ndc dc ba", "אבגד", "אב XY Z\nאב גד גד"),
    ],
    ids=range(5),
)
def test_a_right_to_left_line_arrives_in_reading_order(as_placed, letters, meant):
    drawn = typed(*as_placed.splitlines(), font="Mapped")

    assert read(drawn, letters=dict(zip("abcd", letters, strict=True))).text == meant


def test_what_was_typed_ticked_chosen_or_noted_stands_beside_its_words():
    box = "/Subtype/Widget/FT/Btn/AP<</N<</Yes 3 0 R/Off 3 0 R>>>>"
    fields = [
        "/Subtype/Widget/FT/Tx/T(t1)/V(Ilse)/Rect[200 680 300 700]",
        f"{box}/T(c1)/V/Yes/AS/Yes/Rect[30 668 42 682]",
        f"{box}/T(c2)/V/Off/AS/Off/Rect[30 654 42 668]",
        "/Subtype/Widget/FT/Ch/Ff 131072/T(w)/TU(Ward)/V(N)/Opt[[(N)(North)][(S)(South)]]/Rect[0 0 90 20]",
        "/Subtype/FreeText/Contents(Seen by the clerk)/Rect[0 90 90 110]",
    ]

    lines = read(typed("Member:", "Kept", "Returned"), fields=fields).text.splitlines()

    assert lines[3:] == [
        "Member: [t1: Ilse]",
        "[c1: Yes, ticked] Kept",
        "[c2: not ticked] Returned",
        "[Ward: North]",
        "[Comment: Seen by the clerk]",
    ]


@pytest.mark.parametrize(
    "drawn",
    [
        pictured(),
        pictured() + STAMP,
        STAMP + pictured(),
        STROKES + STAMP,
        typed("\0$\0%\0&" * 9, font="Shapes"),
    ],
    ids=["scan", "stamped", "stamped beneath", "outlines", "shapes without letters"],
)
def test_a_page_whose_words_are_not_text_goes_as_a_picture(drawn):
    asset = read(drawn)

    assert (asset.is_scan, names(asset), "$" in asset.text) == (True, ["a.PDF, page 1"], False)
    assert Image.open(io.BytesIO(asset.media[0].data)).size == (1200, 1600)


@pytest.mark.parametrize(
    "drawn",
    [
        pictured() + typed(*LINES, unseen=True),
        typed(*LINES) + pictured(),
        typed("Thank you.") + "0 0 m 9 9 l S",
    ],
    ids=["recognised", "recognised beneath", "short"],
)
def test_a_recognised_scan_or_a_short_page_is_plain_text(drawn):
    asset = read(drawn)

    assert (asset.is_scan, asset.media, asset.notes) == (False, (), ())


def test_pictures_and_drawings_come_with_the_text_and_what_is_left_out_is_noted():
    illustrated = typed(*LINES) + pictured(300, 200) + pictured(20, 20, "Logo")

    asset = read(illustrated, illustrated, typed(*LINES * 4) + STROKES)

    assert (asset.is_scan, names(asset)) == (False, ["a.PDF, page 3", "a.PDF, page 1, picture 1"])
    assert Image.open(io.BytesIO(asset.media[1].data)).getpixel((9, 9)) == pytest.approx((0, 128, 128), abs=4)
    assert asset.notes == ("1 small picture in 'a.PDF' had to be left out.",)


def test_scanned_pages_past_the_limit_are_noted(monkeypatch):
    monkeypatch.setattr("app.annotations.pdfs.MAX_PICTURES", 2)

    asset = read(*[pictured()] * 5)

    assert (len(asset.media), asset.notes) == (
        2,
        ("3 scanned or drawn pages in 'a.PDF' had to be left out.",),
    )


@pytest.mark.parametrize(
    ("text", "snippet", "held"),
    [
        ("She said “we didn’t” twice.", '"we didn\'t"', "“we didn’t”"),
        ("Il a dit « non » hier.", 'dit "non" hier', "dit « non » hier"),
        ("Ten – twelve — or so…", "Ten-twelve--or so...", "Ten – twelve — or so…"),
        ("The ﬁnal oﬃce\u00a0re\u00adport", "the final office report", "The ﬁnal oﬃce\u00a0re\u00adport"),
        ("A refur-\nbished hall", "refurbished hall", "refur-\nbished hall"),
        ("A well-\nknown firm", "well-known firm", "well-\nknown firm"),
        ("A wellknown firm", "well-known firm", "wellknown firm"),
        ("港の図書\n館は開いた", "図書館は", "図書\n館は"),
        ("于 2024 年开放", "于2024年", "于 2024 年"),
        ("ﻓﻲ ﻋـﺎﻡ", "في عام", "ﻓﻲ ﻋـﺎﻡ"),
        ("We didn’t borrow.", "We did borrow", None),
        ("They will re-sign.", "will resign", None),
        ("It is now here.", "is nowhere", None),
        ("From 10-15 May", "1015 May", None),
        ("It was 5 degrees", "was -5 degrees", None),
        ("At the café", "the cafe", None),
    ],
    ids=range(16),
)
def test_a_quotation_holds_if_it_differs_only_in_typography(text, snippet, held):
    asset = read_asset([("a.txt", text.encode())])

    (span,) = check_justification({"text_spans": [{"asset_uuid": asset.uuid, "snippet": snippet}]}, asset)[
        "text_spans"
    ]

    assert (span["snippet"] if span["supported"] else None) == held
