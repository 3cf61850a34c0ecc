import pytest

from app.errors import BadInput
from app.names.lists import given_name_first, read_list

PEOPLE = ("Ada Example", "Sample, Bo", "Zoë Brückner")
PAIRS = (("Ada Example", "Sample, Bo"), ("Zoë Brückner", "Cy Bridge"))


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


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Surname;Given name\nExample;Ada\nSample;Bo\n", ("Ada Example", "Bo Sample")),
        ("Surname, Given\nExample, Ada\nSample, Bo\n", ("Ada Example", "Bo Sample")),
        ("First name,Last name\nAda,Example\nCher,\n", ("Ada Example", "Cher")),
        ("Guest, Ada\nSample, Bo\n", ("Guest, Ada", "Sample, Bo")),
    ],
)
def test_a_name_may_be_in_two_parts(text, people):
    assert read_list(text.encode(), pairs=False).people == people


def test_empty_cells_as_far_as_a_spreadsheet_reaches_are_no_columns():
    text = "".join(f'"{name}"{"," * 16_383}\r\n' for name in ("Name", *PEOPLE))

    assert read_list(text.encode(), pairs=False).people == PEOPLE


def test_what_is_left_out_is_named_and_half_a_pair_keeps_its_row():
    read = read_list(b"Spring list\nFrom,To,Notes\nAda Example,,urgent\nBo Sample,Cy Bridge,\n", pairs=True)

    assert read.pairs == (("Ada Example", ""), ("Bo Sample", "Cy Bridge"))
    assert read.notes == ("Line 1, “Spring list”, was read as a title.", "The column “Notes” was not used.")


@pytest.mark.parametrize(
    ("data", "pairs", "cause"),
    [
        (b"", False, "no names"),
        (b"Name\n\n", False, "no names"),
        (b"Ada Example\nBo Sample\n", True, "1 column of names. Say whom"),
        (b"Example, Ada\nSample, Bo\n", True, "1 column of names. Say whom"),
        (b"Ada Example,Bo Sample\n", False, "2 columns of names. For pairs"),
        (b"Ada Example, Bo Sample\n", False, "2 columns of names. For pairs"),
        (b"Ada Example,Bo Sample,Cy Bridge\n", True, "3 columns"),
        (b"Name,Country\nAda Example,Georgia\n", True, "“Country” holds people"),
        (b'Ada Example\n"Bo Sample\nCy Bridge\nDi Span\n', False, "Line 2 .* not closed"),
        (b"PK\x03\x04\x14\0\0\0", False, "export it as CSV"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", False, "not text"),
        pytest.param(b"Name" + b",x" * 16_383 + b"\nAda Example\n", False, "16,384 columns", id="wide"),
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
