"""Reads a list of people, or of pairs, from a file. The columns are found by what they hold."""

import asyncio
import csv
import io
import re
import zipfile
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice, permutations
from statistics import fmean, median_high
from typing import Any

from app.common.shapes import Shape
from app.common.text import file_text
from app.errors import BadInput
from app.evidence import captions
from app.evidence.people import fold
from app.names.matching import WORDS
from app.names.spotting import names_part_of
from app.search.request import MAX_ROWS

MAX_LIST_BYTES = 1_000_000
MAX_COLUMNS = 200

# Titles and repeated headers are no rows, so the exact count is checked once they are known.
_MAX_LINES = 4 * MAX_ROWS
_MAX_UNPACKED_BYTES = 4_000_000
_LAST_SHEET_ROW = 2**20
_SAVE_AGAIN = "Save it as .xlsx, with no password, or as CSV."
_LAST_HEADER_ROW = 10
_JUDGED_ROWS = 25
_CELLS_LOOKED_UP = 18
# A name may hold a comma, so that comes last.
_DELIMITERS = "\t;|,"
_DELIMITER_LINE = re.compile(r'\A"?sep=(.)"?\s*$', re.IGNORECASE | re.MULTILINE)
# A query's TSV has <addresses> and "labels"@en.
_QUERY_SYNTAX = re.compile(r"^<(?=http)|(?<=\S)>$|@[a-z]{2,3}(?:-\w+)?$")
_ID = re.compile(r"Q[0-9]+|\S*wiki(?:pedia|data)\.org/\S+")
_GIVEN, _FAMILY, _PERSON = WORDS["given_headings"], WORDS["family_headings"], WORDS["person_headings"]

# A column's score is the mean of its cells'. Its heading, and Wikidata, then raise or lower that.
_WHOLE_NAME, _AN_ID, _ONE_WORD = 1.0, 0.9, 0.4
_CONVINCING, _TIE = 0.75, 0.03

Row = Sequence[str]
Columns = tuple[int, ...]
"""Those that spell one name, in its order."""


class NameList(Shape):
    """Either `people` or `pairs`, as `POST /api/batches` takes them."""

    people: tuple[str, ...] = ()
    pairs: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    """What in the file was not read as a name."""
    columns: tuple[str, ...] = ()
    """Each column's heading, or else its first cell."""
    chosen: tuple[Columns, ...] = ()
    """For each person in a row, the columns that spell their name, counted from 1."""


async def read_list(
    data: bytes,
    people_among: Callable[[Sequence[str]], Awaitable[Collection[str]]],
    *,
    pairs: bool,
    columns: str = "",
    guess: bool = False,
) -> NameList:
    """Two names in each row, or else one. Raises BadInput with the cause.

    `columns` says where they are, as in "Given+Family,4". Otherwise `people_among` is asked about a few cells
    if several columns could be meant. With `guess`, a doubt that remains is only a note.
    """
    titles, header, body = await asyncio.to_thread(lambda: _divide(_rows(data, pairs)))
    if not body:
        raise BadInput("no_names", "The file holds no names.")
    labels, doubt = [_spell(header or body[0], (n,))[:40] for n in range(len(body[0]))], None
    if columns:
        chosen = [tuple(_column(text, labels) for text in name.split("+")) for name in columns.split(",")]
    else:
        choice = await asyncio.to_thread(_Choice, header, body[:_JUDGED_ROWS], 1 + pairs)
        chosen, doubt = choice.best(await people_among(cells) if (cells := choice.cells_in_doubt()) else ())
    if len(chosen) > 1 + pairs:
        raise BadInput("bad_columns", "Choose one column with someone to link to (--to), or else two.")
    if len(chosen) < 1 + pairs:
        raise BadInput("bad_columns", "The file has 1 column of names. Say whom to link them to (--to).")
    if doubt and not guess:
        listed = ", ".join(f"{n} “{label}”" for n, label in enumerate(labels, 1) if label)
        raise BadInput("bad_columns", f"{doubt} Choose among its columns (--columns): {listed}.")
    # Notes may have several lines, but a name that does has swallowed the rows after it.
    if cell := next((row[n] for row in body for n in chain(*chosen) if row[n].count("\n") > 1), None):
        raise _not_closed(cell)
    notes = [f"“{', '.join(filter(None, row))[:80]}” was read as a title." for row in titles]
    if header and not any(map(_heading_words, header)):
        notes.append(f"“{', '.join(filter(None, header))[:80]}” was read as the header.")
    unused = (n for n in range(len(labels)) if n not in chain(*chosen) and any(row[n] for row in body))
    notes += [f"Column {n + 1}, “{labels[n]}”, was not used." for n in unused]
    names = [tuple(_spell(row, name) for name in chosen) for row in body]
    return NameList(
        people=() if pairs else tuple(chain(*names)),
        pairs=tuple(names) if pairs else (),
        notes=(doubt, *notes) if doubt else tuple(notes),
        columns=tuple(labels),
        chosen=tuple(tuple(n + 1 for n in name) for name in chosen),
    )


def given_name_first(name: str) -> str | None:
    """Gives "Example, Ada" as "Ada Example", and "Sample, Bo, Jr. (actor)" as "Bo Sample Jr. (actor)"."""
    base, bracket, qualifier = name.partition("(")
    surname, *rest = (part.strip() for part in base.split(","))
    if not rest or "/" in base:
        return None
    return " ".join(filter(None, (rest[0], surname, *rest[1:], bracket + qualifier)))


def _divide(rows: list[Row]) -> tuple[list[Row], Row, list[Row]]:
    """The titles, the header, which may be empty, and the rows of names."""
    widths = [sum(map(bool, row)) for row in rows]
    start = next(n for n, width in enumerate(widths) if width >= min(2, median_high(widths)))
    # A title may look like a header, so the last one counts. What is above it is narrower, or else no name.
    for n in reversed(range(min(len(rows), _LAST_HEADER_ROW))):
        is_top = all(widths[m] < widths[n] or max(map(_cell_score, rows[m])) < _AN_ID for m in range(n))
        is_new = is_top and rows[n] not in rows[:n]
        if is_new and _is_header(rows[n], rows[n + 1 : _JUDGED_ROWS], is_first=n == start):
            # It may come again, as on each page of a report.
            return rows[:n], rows[n], [row for row in rows[n + 1 :] if row != rows[n]]
    return rows[:start], (), rows[start:]


def _is_header(row: Row, below: Sequence[Row], *, is_first: bool) -> bool:
    columns = [(top, cells) for n, top in enumerate(row) if top and (cells := [r[n] for r in below if r[n]])]
    has_people = {top: fmean(map(_cell_score, cells)) >= _CONVINCING for top, cells in columns}
    headed = [top for top in row if _heading_words(top)]
    if len(headed) > 1 or any(has_people.get(top, is_first and not below) for top in headed):
        return True
    # "Guest" beside a name is that person's role.
    has_data = any(_cell_score(top) >= _AN_ID or _kind(top) != "words" or top in c for top, c in columns)
    has_figures = any("words" not in map(_kind, cells) for _, cells in columns)
    is_unlike = headed or has_figures or (len(columns) > 1 and any(has_people.values()))
    return is_first and not has_data and bool(is_unlike)


class _Choice:
    """Of the columns for one person in each row, or for two."""

    def __init__(self, header: Row, rows: Sequence[Row], wanted: int) -> None:
        self._wanted = wanted
        singles: list[Columns] = [(n,) for n in range(len(rows[0]))]
        self._cells = {name: [_spell(row, name) for row in rows] for name in singles}
        of_names = [n for (n,), cells in self._cells.items() if any(map(_cell_score, cells))]
        self._hints = {n: _heading_words(header[n]) if header else set() for n in of_names}
        for halves in permutations(of_names, 2):
            if self._may_be_halves(*halves):
                self._cells[halves] = [_spell(row, halves) for row in rows]
        self._scores = {name: self._score(name) for name in self._cells if name[0] in of_names}

    def cells_in_doubt(self) -> list[str]:
        """A few from each column that could be meant, unless only the convincing ones are wanted."""
        rivals = sorted(self._scores, key=lambda name: -self._scores[name])[: _CELLS_LOOKED_UP // 2]
        is_clear = len(rivals) <= self._wanted and all(self._scores[n] >= _CONVINCING for n in rivals[1:])
        rows = () if is_clear else zip(*(self._cells[name] for name in rivals), strict=True)
        return [given_name_first(cell) or cell for cell in chain(*rows) if cell][:_CELLS_LOOKED_UP]

    def best(self, known: Collection[str]) -> tuple[list[Columns], str | None]:
        """With any cause to doubt it. `known` are the cells that were looked up and are people."""
        scores = dict(self._scores)
        for name in scores if known else ():
            hits = [cell for cell in self._cells[name] if (given_name_first(cell) or cell) in known]
            # An id can mean nobody else, so it is better than the label beside it.
            scores[name] *= 0.5 if not hits else 5 if _kind(hits[0]) == "id" else 4
        people: list[Columns] = []
        for name in sorted(scores, key=lambda name: -scores[name]):
            if len(people) <= self._wanted and not any(self._are_one_person(name, p) for p in people):
                people.append(name)
        if not people:
            raise BadInput("no_names", "The file holds no names.")
        chosen, others = people[: self._wanted], people[self._wanted :]
        last, doubt = scores[chosen[-1]], None
        if others and scores[others[0]] > last * (1 - _TIE):
            doubt = "It is not clear which of the file's columns hold the people."
        elif self._wanted > 1 and last < _CONVINCING:
            doubt = "It is not clear that the file holds pairs. For one column, say whom to link to (--to)."
        is_second = {name: bool(self._hints[name[0]] & WORDS["second_headings"]) for name in chosen}
        return sorted(chosen, key=lambda name: (is_second[name], name)), doubt

    def _may_be_halves(self, given: int, family: int) -> bool:
        cells = [*self._cells[given,], *self._cells[family,]] if abs(given - family) == 1 else []
        are_short = cells and "id" not in map(_kind, cells) and fmean(" " in cell for cell in cells) < 0.4
        could_be = self._are_headed_as_halves(given, family) or bool(are_short)
        return could_be and not self._are_one_person((given,), (family,))

    def _are_headed_as_halves(self, given: int, family: int) -> bool:
        """In many languages, the word for a name heads one half if the other half has its own word."""
        one, other = self._hints[given], self._hints[family]
        is_reversed = one & _FAMILY or other & _GIVEN
        return bool(one and other and (one & _GIVEN or other & _FAMILY) and not is_reversed)

    def _score(self, name: Columns) -> float:
        cells = list(filter(None, self._cells[name]))
        # Parties, roles and places come again and again.
        score = fmean(map(_cell_score, cells)) * (3 + len(set(cells)) / len(self._cells[name])) / 4
        is_headed = self._are_headed_as_halves(*name) if name[1:] else self._hints[name[0]] & _PERSON
        if any(self._hints.values()):
            score *= 1.3 if is_headed else 0.7
        return score if is_headed or not name[1:] else score * (0.6 if name[0] < name[1] else 0.55)

    def _are_one_person(self, one: Columns, other: Columns) -> bool:
        """As a name and its parts are, or a name and the id beside it."""
        has_ids = ["id" in map(_kind, self._cells[name]) for name in (one, other)]
        if has_ids[0] != has_ids[1] and not (self._hints[one[0]] and self._hints[other[0]]):
            return min(abs(m - n) for m in one for n in other) == 1
        cells = zip(self._cells[one], self._cells[other], strict=True)
        within = [names_part_of(a, b) or names_part_of(b, a) or given_name_first(a) == b for a, b in cells]
        return fmean(within) > 0.5 or not set(one).isdisjoint(other)


def _column(text: str, labels: Row) -> int:
    """By its number or its heading."""
    if text.strip().isdecimal() and 0 < int(text) <= len(labels):
        return int(text) - 1
    if fold(text) and fold(text) in (headings := list(map(fold, labels))):
        return headings.index(fold(text))
    raise BadInput("bad_columns", f"The file has no column “{text.strip()}”.")


def _spell(row: Row, name: Columns) -> str:
    return " ".join(word for n in name for word in row[n].split())


def _kind(cell: str) -> str:
    if _ID.fullmatch(cell):
        return "id"
    # "50 Cent" is a name, but a date, a time or an address is not.
    letters = sum(map(str.isalpha, cell))
    return "words" if letters > sum(map(str.isdigit, cell)) and not re.search("[@/:]", cell) else "other"


@lru_cache(MAX_COLUMNS * _JUDGED_ROWS)
def _cell_score(cell: str) -> float:
    if (kind := _kind(cell)) != "words":
        return _AN_ID if kind == "id" else 0
    name = (given_name_first(cell) or cell).partition(" (")[0]
    text = captions.parse(name.title() if name.islower() else name, may_name_site=False)
    is_whole = any(guess.end == len(text.words) and guess.start < 2 for guess in text.guesses)
    # Some scripts have neither capitals nor spaces.
    is_whole |= name.lower() == name.upper()
    return _WHOLE_NAME if is_whole and not _heading_words(cell) else _ONE_WORD


def _heading_words(cell: str) -> set[str]:
    """Empty unless it is a heading that a column of names has."""
    words = set(re.findall(r"[^\W\d_]+|\d+", fold(cell))) - WORDS["other_heading_words"]
    return words if words <= _PERSON | _GIVEN | _FAMILY else set()


def _rows(data: bytes, pairs: bool) -> list[Row]:
    """Those that hold a letter or a digit, all equally wide."""
    if len(data) > MAX_LIST_BYTES:
        raise BadInput("bad_file", f"The list is larger than {MAX_LIST_BYTES // 10**6} MB.")
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            rows = _sheet_rows(data)
        else:
            rows = _csv_rows(file_text(data, "The file", _SAVE_AGAIN), pairs)
    except BadInput:
        raise
    except Exception:  # openpyxl passes on whatever a damaged part makes its parsers raise.
        raise BadInput("bad_file", f"The file cannot be read as a list. {_SAVE_AGAIN}") from None
    # Spreadsheets save empty cells as far as the last one that was ever formatted.
    if not (width := max((n for row in rows for n, cell in enumerate(row, 1) if cell), default=0)):
        raise BadInput("no_names", "The file holds no names.")
    if width > MAX_COLUMNS:
        raise BadInput("bad_columns", f"The file has over {MAX_COLUMNS} columns. Keep those with names.")
    return [[*row, *[""] * width][:width] for row in rows]


def _sheet_rows(data: bytes) -> list[Row]:
    """Of the sheet that was open when the workbook was saved."""
    import openpyxl  # slow to import, and few runs need it

    # Nothing is unpacked beyond the size that it declares.
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNPACKED_BYTES:
        raise BadInput("bad_file", "The workbook is too large. Save the list in a workbook of its own.")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheet: Any = book.active
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = islice(sheet.iter_rows(max_col=MAX_COLUMNS + 1, values_only=True), _LAST_SHEET_ROW)
    return _filled(["" if cell is None else str(cell) for cell in row] for row in rows if any(row))


def _csv_rows(text: str, pairs: bool) -> list[Row]:
    delimiters = _DELIMITERS
    if stated := _DELIMITER_LINE.match(text):
        delimiters, text = stated[1], text[stated.end() :]
    for delimiter in delimiters:
        # A last line of our own shows whether every quotation mark was closed.
        lines = io.StringIO(f"{text}\nend", newline=None)
        *rows, last = _filled(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        if 2 * sum(len(row) > 1 for row in rows) >= len(rows) > 0:
            break
    if last != ["end"]:
        raise _not_closed(last[-1])
    # A spreadsheet puts no space after a comma between cells, so these may be the commas of "Example, Ada".
    if delimiter == "," and rows and not re.search(r',\S|,$|^"', text.replace("\r", ""), re.MULTILINE):
        surnames = [_kind(row[0]) == "words" and " " not in row[0] for row in rows if len(row) > 1]
        if 2 * sum(surnames) > len(surnames) or (len(rows[0]) == 1 and not pairs):
            return [[", ".join(row)] for row in rows]
    return rows


def _filled(rows: Iterable[Row]) -> list[Row]:
    filled = list(islice((row for row in rows if fold("".join(row))), _MAX_LINES + 1))
    if len(filled) > _MAX_LINES:
        message = f"There are over {_MAX_LINES:,} rows, and a batch may have at most {MAX_ROWS}."
        raise BadInput("too_many_rows", f"{message} Split them up.")
    return [[cell and _QUERY_SYNTAX.sub("", cell.strip()) for cell in row] for row in filled]


def _not_closed(cell: str) -> BadInput:
    return BadInput("bad_file", f"The quotation mark before “{cell.splitlines()[0][:40]}” is not closed.")
