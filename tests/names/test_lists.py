import asyncio
import zipfile
from datetime import date
from io import BytesIO

import openpyxl
import pytest

from app.errors import BadInput
from app.names import lists
from app.names.lists import given_name_first

PEOPLE = ("Ada Example", "Sample, Bo", "Zoë Brückner")
PAIRS = (("Ada Example", "Sample, Bo"), ("Zoë Brückner", "Cy Bridge"))
THREE = ("Ada Example", "Bo Sample", "Zoë Brückner")
ENTITY = "http://www.wikidata.org/entity/"


def read_list(data, known=(), **options):
    """`known` is whom Wikidata would confirm."""

    async def people_among(cells):
        return [cell for cell in cells if cell in known]

    return asyncio.run(lists.read_list(data, people_among, **options))


def table(header, row, delimiter=","):
    """A row for each of `THREE`, with their {given} and {family} names and a number {n}."""
    rows = (row.format(given=name.split()[0], family=name.split()[1], n=n) for n, name in enumerate(THREE, 1))
    return "\n".join(filter(None, (header, *rows))).replace(",", delimiter).encode()


@pytest.mark.parametrize(
    "text",
    [
        'Ada Example\n"Sample, Bo"\nZoë Brückner',
        "Ada Example\nSample, Bo\nZoë Brückner\n",
        "Name\r\nAda Example\r\nSample, Bo\r\n\r\nZoë Brückner\r\n",
        "Full name\rAda Example\rSample, Bo\rZoë Brückner\r",
        'Gala,,\n,,\nNo.,Person,Role\n1,Ada Example,guest\n2,"Sample, Bo",\n,,\n3,Zoë Brückner,\n',
        "People\n\nName\nAda Example\nSample, Bo\nZoë Brückner\n",
        "Table 1\nName;Country\nAda  Example ;UK\nSample, Bo;US\n;\nZoë\u00a0Brückner;DE\n",
        "sep=;\nName;Notes\nAda Example;\nSample, Bo;\nZoë Brückner;\n",
        "1\tAda Example\n2\tSample, Bo\n3\tZoë Brückner\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_column_is_read_however_it_was_saved(text, encoding):
    assert read_list(text.encode(encoding), pairs=False).people == PEOPLE


@pytest.mark.parametrize(
    ("people", "encoding"),
    [
        (("Ada Example", "Гоне Вевеле", "Zoë Brückner"), "utf-8"),
        (("Иван Примеров", "Анна Образцова"), "cp1251"),
        (("Łucja Przykładowa", "Leszek Świątkowski"), "cp1250"),
        (("山田さくら", "田中太郎"), "cp932"),
    ],
)
def test_names_in_other_alphabets_are_read_as_excel_saves_them(people, encoding):
    assert read_list("\r\n".join(people).encode(encoding), pairs=False).people == people


@pytest.mark.parametrize(
    "text",
    [
        'Ada Example,"Sample, Bo"\nZoë Brückner,Cy Bridge\n',
        'Ada Example, "Sample, Bo"\nZoë Brückner, Cy Bridge\n',
        "Ada Example; Sample, Bo\nZoë Brückner; Cy Bridge\n",
        "Spring list;\n;\nAda Example;Sample, Bo\n;\nZoë Brückner;Cy Bridge\n",
        'List, new\nperson_a,person_b,note\nAda Example,"Sample, Bo",\nZoë Brückner,Cy Bridge,new\n',
        "To\tFrom\nSample, Bo\tAda Example\nTo\tFrom\nCy Bridge\tZoë Brückner\n",
    ],
)
def test_two_columns_are_pairs(text):
    assert read_list(text.encode(), pairs=True).pairs == PAIRS


def test_a_second_column_counts_if_it_holds_people_whatever_its_heading():
    data = b"Start,Host,Guest\n09:00,Ada Example,Bo Sample"

    assert read_list(data, known=THREE, pairs=True).pairs == (THREE[:2],)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Surname;Given name\nExample;Ada\nSample;Bo\n", ("Ada Example", "Bo Sample")),
        ("Name;Vorname\nExample;Ada\nName;Vorname\nSample;Bo\n", ("Ada Example", "Bo Sample")),
        ("Surname, Given\nExample, Ada\nSample, Bo\n", ("Example, Ada", "Sample, Bo")),
        ("First name,Last name\nAda,Example\nCher,\n", ("Ada Example", "Cher")),
        ("Guest, Ada\nSample, Bo\n", ("Guest, Ada", "Sample, Bo")),
    ],
)
def test_a_name_may_be_in_two_parts(text, people):
    assert read_list(text.encode(), pairs=False).people == people


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Name,Vorname", "{family},{given}"),
        ("Nom,Prénom,Ville", "{family},{given},Lyon"),
        ("Nome,Cognome,Partito", "{given},{family},Porto"),
        ("Surname,Seat,Name", "{family},{n},{given}"),
        ("First name,Last name,Home Town", "{given},{family},Little Snoring"),
        ("Name,Surname", "{given} {family},{family}"),
        ("last_name,first_name,full_name,from,to", "{family},{given},{given} {family},2010,2015"),
        ("Start,End,Redner", "0{n}:30,1{n}:00,{given} {family}"),
        ("Party,Talare,Email", "Harbour Party,{given} {family},{given}@site.example"),
        ("Notes,Who", '"Mayor\nChairs the board\nAsk first",{given} {family}'),
        ("", "{given} {family},Guest"),
        ("", "{n},Guest,{given} {family}"),
        ("", "{given},{family}"),
        ("Guest details,,Seating\nName,Town,Seat", "{given} {family},Leeds,{n}"),
        ("Prepared by,Di Span,\nName,Town,Seat", "{given} {family},Little Snoring,{n}"),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_people_are_found_by_what_the_columns_hold(header, row, delimiter):
    assert read_list(table(header, row, delimiter), pairs=False).people == THREE


def test_a_role_further_down_is_no_header():
    text = "Ada Example,Host\nBo Sample,Guest\nZoë Brückner,Speaker\n"

    assert read_list(text.encode(), pairs=False).people == THREE


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Cyfenw,Enw,Oed", "{family},{given},4{n}"),
        ("Sedd,Aelod", "{family}ton Magna,{given} {family}"),
        ("", "{given}ville,{family},{given}"),
    ],
)
def test_wikidata_settles_what_no_heading_does(header, row):
    assert read_list(table(header, row), THREE, pairs=False).people == THREE


@pytest.mark.parametrize(
    ("header", "row", "delimiter"),
    [
        ("item,itemLabel", ENTITY + "Q{n},{given} {family}", ","),
        ("?item,?itemLabel", f"<{ENTITY}Q{{n}}>," + '"{given} {family}"@en', "\t"),
        (
            "seat,seatLabel,mp,mpLabel,start",
            f"{ENTITY}Q9{{n}},{{family}}ton Magna,{ENTITY}Q{{n}},{{given}} {{family}},2010-05-06T00:00:00Z",
            ",",
        ),
    ],
)
def test_a_querys_ids_are_taken_in_place_of_their_labels(header, row, delimiter):
    ids = tuple(f"{ENTITY}Q{n}" for n in (1, 2, 3))

    assert read_list(table(header, row, delimiter), ids, pairs=False).people == ids


def test_a_query_for_pairs_has_two_couples_of_columns_and_needs_no_look_up():
    data = table("x,xLabel,y,yLabel", f"{ENTITY}Q{{n}},{{given}} {{family}},{ENTITY}Q9,Cy Bridge")

    assert read_list(data, pairs=True).pairs == tuple((name, "Cy Bridge") for name in THREE)


def test_the_columns_can_be_chosen_by_number_or_heading_and_a_guess_says_that_it_is_one():
    data = table("Eins,Zwei,Drei,Vier", "{family},{given},Eve {family}son,Di {family}ez")

    guessed = read_list(data, pairs=False, guess=True)

    assert (guessed.columns, guessed.chosen) == (("Eins", "Zwei", "Drei", "Vier"), ((3,),))
    assert guessed.notes[0].startswith("It is not clear")
    assert read_list(data, pairs=False, columns="zwei + 1").people == THREE
    assert read_list(data, pairs=True, columns="Vier,2+1").pairs[0] == ("Di Exampleez", "Ada Example")
    with pytest.raises(BadInput, match="no column “5”"):
        read_list(data, pairs=False, columns="5")


def workbook(*rows):
    book, saved = openpyxl.Workbook(), BytesIO()
    book.active.append(["Read me first"])
    book.active = book.create_sheet("Guests")
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def with_sheet(data, change):
    edited = BytesIO()
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet2.xml") else old.read(name))
    return edited.getvalue()


def test_a_workbooks_open_sheet_is_read_whatever_size_it_claims():
    rows = ([n, date(2020, 1, n), *name.split()[::-1]] for n, name in enumerate(THREE, 1))
    data = workbook(["Spring gala"], [], ["No.", "Start", "Name", "Vorname"], *rows)

    for saved in (data, with_sheet(data, lambda xml: xml.replace(b'ref="A1:D6"', b'ref="A1"'))):
        assert read_list(saved, pairs=False).people == THREE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml + b" " * 5_000_000, "too large"),
        (lambda xml: xml.replace(b"</sheetData>", b"<row><c><v>1</v></c></row>" * 9000), "at most 500"),
        (lambda xml: xml.replace(b'r="A1"', b'r="GS1"'), "over 200 columns"),
        (lambda xml: xml[:-40], "cannot be read"),
    ],
)
def test_a_bomb_a_huge_sheet_and_a_damaged_one_are_refused(change, cause):
    with pytest.raises(BadInput, match=cause):
        read_list(with_sheet(workbook(["Ada Example"]), change), pairs=False)


def test_empty_cells_as_far_as_a_spreadsheet_reaches_are_no_columns():
    text = "".join(f'"{name}"{"," * 16_383}\r\n' for name in ("Name", *PEOPLE))

    assert read_list(text.encode(), pairs=False).people == PEOPLE


def test_what_is_left_out_is_named_and_half_a_pair_keeps_its_row():
    read = read_list(b"Spring list\nFrom,To,Notes\nAda Example,,urgent\nBo Sample,Cy Bridge,\n", pairs=True)

    assert read.pairs == (("Ada Example", ""), ("Bo Sample", "Cy Bridge"))
    assert read.notes == ("“Spring list” was read as a title.", "Column 3, “Notes”, was not used.")


@pytest.mark.parametrize(
    ("data", "pairs", "cause"),
    [
        (b"", False, "no names"),
        (b"Name,Town,Born\n", False, "no names"),
        (b"Name\n\n", False, "no names"),
        (b"Ada Example\nBo Sample\n", True, "1 column of names. Say whom"),
        (b"Example, Ada\nSample, Bo\n", True, "1 column of names. Say whom"),
        (b"Ada Example,Bo Sample\n", False, "not clear which .* 2 “Bo Sample”"),
        (b"Ada Example, Bo Sample\n", False, "not clear which .* 2 “Bo Sample”"),
        (b"Ada Example,Bo Sample,Cy Bridge\n", True, "not clear which"),
        (b"Name,Country\nAda Example,Georgia\n", True, "not clear that the file holds pairs"),
        (b'Ada Example\n"Bo Sample\nCy Bridge\nDi Span\n', False, "before “Bo Sample” is not closed"),
        (b"PK\x03\x04\x14\0\0\0", False, "Save it as .xlsx"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", False, "not text"),
        pytest.param(b"Name" + b",x" * 16_383 + b"\nAda Example\n", False, "over 200 columns", id="wide"),
        pytest.param(b"Name" + b"," * 16_383 + b"\nAda Example" * 75_000, False, "at most 500", id="long"),
    ],
)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_the_cause(data, pairs, cause):
    with pytest.raises(BadInput, match=cause):
        read_list(data, pairs=pairs)


@pytest.mark.parametrize(
    ("typed", "turned"),
    [
        ("Example, Ada", "Ada Example"),
        ("van der Sample,Bo, Jr. (actor, singer)", "Bo van der Sample Jr. (actor, singer)"),
        ("Ada Example (actor, singer)", None),
        ("https://en.wikipedia.org/wiki/Ada,_the_Example", None),
    ],
)
def test_a_surname_that_comes_first_is_put_last(typed, turned):
    assert given_name_first(typed) == turned
