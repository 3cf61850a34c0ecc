"""Reads a list of people, or of pairs, from a CSV file as a spreadsheet saves it or a person types it."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.common.shapes import Shape
from app.common.text import file_text
from app.common.wording import count
from app.errors import BadInput
from app.evidence.names import fold

MAX_LIST_BYTES = 1_000_000
MAX_COLUMNS = 200
MAX_ROWS = 500

# A name may hold a comma, so that comes last.
_DELIMITERS = "\t;|,"
_DELIMITER_LINE = re.compile(r'\A"?sep=(.)"?\s*$', re.IGNORECASE | re.MULTILINE)
_LAST_HEADER_ROW = 10
# Titles and repeated headers are no rows, so the exact count is checked once they are known.
_MAX_LINES = 4 * MAX_ROWS
_ONE_WORD = re.compile(r"(?!Q\d)[^\s/]+")

_GIVEN = {"given", "first", "forename", "firstname", "vorname", "prenom"}
_FAMILY = {"surname", "last", "family", "lastname", "nachname"}
_PERSON = {
    *("name", "names", "fullname", "person", "persons", "people", "persona", "personb", "who", "guest"),
    *("guests", "celebrity", "celebrities", "figure", "from", "to", "start", "end", "target", "a", "b"),
    *("nom", "nombre", "nome", "naam", "namn", "navn", "personne"),
}
_SECOND = {"b", "personb", "to", "end", "target"}
_FILLERS = {"full", "public", "of", "the", "and", "second", "other", "one", "two", "1", "2"}
_PARTS = ((_GIVEN, _FAMILY), (_FAMILY, _GIVEN))


class NameList(Shape):
    """Either `people` or `pairs`, as `POST /api/batches` takes them."""

    people: tuple[str, ...] = ()
    pairs: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    """What in the file was not read as a name."""


@dataclass(frozen=True)
class _Line:
    number: int
    cells: tuple[str, ...]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return f"Line {self.number}, “{', '.join(self.filled)[:80]}”,"


def read_list(data: bytes, *, pairs: bool) -> NameList:
    """Two names in each row, or else one. Raises BadInput with the cause."""
    lines = _lines(_text(data), pairs)
    start = _header_index(lines)
    header = None if start is None else lines[start]
    if start is None:
        # With no header to go by, a title shows only in a file of pairs, as a first line with one cell.
        start = next((n for n, line in enumerate(lines) if len(line.filled) > 1), 0) if pairs else 0
    titles, body = lines[:start], lines[start + bool(header) :]
    if not body:
        raise BadInput("no_names", "The file holds no names.")
    columns = _named_columns(header, body, pairs) if header else _plain_columns(body, pairs)
    notes = [f"{line} was read as a title." for line in titles]
    used = {index for column in columns for index in column}
    if header:
        # The header again, as on each page of a report.
        body = [line for line in body if line.cells != header.cells]
        left_out = [header.cells[n] or f"number {n + 1}" for n in _filled_columns(body) if n not in used]
        notes += [f"The column “{name}” was not used." for name in left_out]
    names = [tuple(" ".join(filter(None, (line.cells[n] for n in c))) for c in columns) for line in body]
    if pairs:
        return NameList(pairs=tuple(names), notes=tuple(notes))
    return NameList(people=tuple(name for (name,) in names), notes=tuple(notes))


def given_name_first(name: str) -> str | None:
    """Gives "Example, Ada" as "Ada Example", and "Sample, Bo, Jr. (actor)" as "Bo Sample Jr. (actor)"."""
    base, bracket, qualifier = name.partition("(")
    surname, *rest = (part.strip() for part in base.split(","))
    if not rest or "/" in base:
        return None
    return " ".join(filter(None, (rest[0], surname, *rest[1:], bracket + qualifier)))


def _text(data: bytes) -> str:
    if len(data) > MAX_LIST_BYTES:
        raise BadInput("bad_file", f"The list is larger than {MAX_LIST_BYTES // 10**6} MB.")
    return file_text(data, "The file", "If it is a workbook, export it as CSV. Choose “CSV UTF-8”.")


def _lines(text: str, pairs: bool) -> list[_Line]:
    """Those that hold a letter or a digit, all equally wide."""
    delimiters = _DELIMITERS
    if stated := _DELIMITER_LINE.match(text):
        delimiters, text = stated[1], text[stated.end() :]
    for delimiter in delimiters:
        lines = _split(text, delimiter)
        if 2 * sum(len(line.cells) > 1 for line in lines) >= len(lines) > 0:
            break
    if delimiter == "," and _is_surnames_first(text, lines, pairs):
        lines = [_Line(line.number, (", ".join(line.filled),)) for line in lines]
    # Spreadsheets save empty cells as far as the last one that was ever formatted.
    width = max((n for line in lines for n, cell in enumerate(line.cells, 1) if cell), default=0)
    if width > MAX_COLUMNS:
        message = f"The file has {width:,} columns, and a list may have {MAX_COLUMNS}. Keep those with names."
        raise BadInput("bad_columns", message)
    return [_Line(line.number, (line.cells + ("",) * width)[:width]) for line in lines]


def _split(text: str, delimiter: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines: list[_Line] = []
    number = 1
    try:
        for cells in reader:
            if any(cell.count("\n") > 1 for cell in cells) and not cells[0].isspace():
                raise csv.Error("a quotation mark is not closed")
            if any(map(fold, cells)):
                lines.append(_Line(number, tuple(" ".join(cell.split()) for cell in cells)))
            if len(lines) > _MAX_LINES:
                message = f"There are over {_MAX_LINES:,} rows, and a batch may have at most {MAX_ROWS}."
                raise BadInput("too_many_rows", f"{message} Split them up.")
            number = reader.line_num + 1
    except csv.Error as error:
        raise BadInput("bad_file", f"Line {number} cannot be read: {error}.") from None
    return lines


def _is_surnames_first(text: str, lines: Sequence[_Line], pairs: bool) -> bool:
    """Whether the commas are those of "Example, Ada".

    A spreadsheet puts no space after a comma between cells. Where it separates cells with semicolons, it
    saves a single column with nothing around such a name.
    """
    if re.search(r',\S|,$|^"', text.replace("\r", ""), re.MULTILINE):
        return False
    split = [line for line in lines if len(line.cells) > 1]
    if pairs:
        return bool(split) and all(_ONE_WORD.fullmatch(line.cells[0]) for line in split)
    header = _header_index(lines)
    if header is not None and len(lines[header].cells) > 1 and lines[header].cells[0].lower() != "guest":
        return False
    return not split or any(_ONE_WORD.fullmatch(cell) for line in split for cell in line.cells[:2])


def _words(heading: str) -> set[str]:
    """Empty unless the heading is one that a column of names has."""
    words = set(re.findall(r"[^\W\d_]+|\d+", fold(heading)))
    return words - _FILLERS if words <= _PERSON | _GIVEN | _FAMILY | _FILLERS else set()


def _header_index(lines: Sequence[_Line]) -> int | None:
    """The first of the widest lines that have a heading. Above a lone heading, a title may look like one."""
    found = [n for n, line in enumerate(lines[:_LAST_HEADER_ROW]) if any(map(_words, line.cells))]
    if found[1:] and found[1] == found[0] + 1 and len(lines[found[0]].filled) == 1:
        del found[0]
    return max(found, key=lambda n: len(lines[n].filled), default=None)


def _filled_columns(body: Sequence[_Line]) -> list[int]:
    return [n for n in range(len(body[0].cells)) if any(line.cells[n] for line in body)] if body else []


def _named_columns(header: _Line, body: Sequence[_Line], pairs: bool) -> list[tuple[int, ...]]:
    """For each name in a row, the columns that spell it."""
    filled = _filled_columns(body)
    words = {n: _words(header.cells[n]) for n in filled}
    given, family = (
        [n for n in filled if words[n] & kind and not words[n] & other] for kind, other in _PARTS
    )
    columns: list[tuple[int, ...]] = [(n,) for n in filled if words[n]]
    if given and len(given) == len(family):
        columns = sorted(
            [*zip(given, family, strict=True), *(c for c in columns if c[0] not in given + family)]
        )
    columns.sort(key=lambda column: bool(words[column[0]] & _SECOND))
    if pairs and len(columns) == 1 and len(filled) == 2 == len(columns[0]) + 1:
        other = next(header.cells[n] for n in filled if (n,) not in columns)
        raise BadInput(
            "bad_columns",
            f"It is not clear whether the column “{other}” holds people. For pairs, head the two columns "
            "“Person A” and “Person B”. Otherwise, say whom to link everyone to (--to).",
        )
    return _checked(columns, pairs)


def _plain_columns(body: Sequence[_Line], pairs: bool) -> list[tuple[int, ...]]:
    return _checked([(n,) for n in _filled_columns(body) if not _is_numbering(body, n)], pairs)


def _is_numbering(body: Sequence[_Line], column: int) -> bool:
    return not any(character.isalpha() for line in body for character in line.cells[column])


def _checked(columns: list[tuple[int, ...]], pairs: bool) -> list[tuple[int, ...]]:
    if len(columns) == 1 + pairs:
        return columns
    advice = "Keep one or two, or add a header that has “Name”, or “Person A” and “Person B”."
    if len(columns) == 1:
        advice = "Say whom to link everyone to (--to), or add a second column."
    elif len(columns) == 2:
        advice = "For pairs, name nobody to link them to. Otherwise, head the one with the people “Name”."
    raise BadInput("bad_columns", f"The file has {count(len(columns), 'column')} of names. {advice}")
