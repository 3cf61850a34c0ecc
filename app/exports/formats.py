"""What every export is made from, and the table of formats that it can be written in."""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from app.common.shapes import Shape
from app.common.wording import score
from app.evidence.graph import DISCLAIMER
from app.evidence.views import ChainView, HopView, PersonView, Verdict

PHOTO_FACTS = {"title", "page_url", "image_url", "author", "licence", "sha256", "taken_on", "taken_on_source"}
"""The fields of a photo that every export of a hop has."""
_LONGEST_CELL = 32_000
# XML 1.0 cannot hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Part:
    """A section of the evidence pack's report, such as one chain of a search or one row of a batch."""

    heading: str
    chain: ChainView | None
    note: str | None = None
    unconfirmed: bool = False


@dataclass(frozen=True)
class Network:
    people: Sequence[PersonView] = ()
    edges: Iterable[HopView] = ()
    """The first of any pair stands."""
    unconfirmed: Iterable[HopView] = ()
    """Edges that only an unconfirmed chain has."""
    about: Mapping[str, object] = field(default_factory=dict)
    """What to say of the whole."""

    def links(self) -> Iterator[tuple[HopView, bool]]:
        """One edge for each pair of people, and whether it is unconfirmed."""
        seen = set()
        for unconfirmed, hops in ((False, self.edges), (True, self.unconfirmed)):
            for hop in hops:
                if (pair := frozenset((hop.from_id, hop.to_id))) not in seen:
                    seen.add(pair)
                    yield hop, unconfirmed


@dataclass(frozen=True)
class Export:
    """It needs only the fields that its formats read. The evidence pack reads all but `lines`.

    An iterable is read once.
    """

    kind: str
    id: str
    notice: str | None = None
    document: Shape = field(default_factory=Shape)
    """For JSON."""
    lines: Sequence[Shape] = ()
    """For JSON Lines."""
    columns: Sequence[str] = ()
    rows: Iterable[Mapping[str, object]] = ()
    """For CSV, and for a workbook's first sheet."""
    sheets: Mapping[str, Sequence[Mapping[str, object]]] = field(default_factory=dict)
    """The rows of a workbook's other sheets, by name."""
    network: Network = field(default_factory=Network)
    """For the `NETWORK_FORMATS`."""
    title: str = ""
    outcome: str = ""
    summary: str | None = None
    verdict: Verdict | None = None
    parts: Sequence[Part] = ()


def as_json(export: Export) -> bytes:
    return to_json(export.document, indent=2)


def as_json_lines(export: Export) -> bytes:
    # ASCII alone, since some readers also break lines at Unicode's own separators.
    return "".join(f"{line.model_dump_json(ensure_ascii=True)}\n" for line in export.lines).encode()


def as_csv(export: Export) -> bytes:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons finds no new cell inside a title.
    writer = csv.DictWriter(text, export.columns, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in export.rows)
    # Without a byte order mark, Excel misreads accented names.
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    is_run = start.startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r", "\n"))
    return f"'{cell}" if is_run else cell


def as_workbook(export: Export) -> bytes:
    from openpyxl import Workbook, utils  # slow to import, and few runs need it

    book = Workbook(write_only=True)
    for name, rows in {"table": list(export.rows), **export.sheets}.items():
        if not rows:
            continue
        # Excel limits a sheet's name, and openpyxl numbers those that are then the same.
        sheet, columns = book.create_sheet(re.sub(r"[^\w .$-]", "_", name)[-29:]), list(rows[0])
        sheet.freeze_panes = "B2"
        for number, column in enumerate(columns, 1):
            sheet.column_dimensions[utils.get_column_letter(number)].width = max(len(column) + 2, 18)
        for values in (columns, *(map(row.get, columns) for row in rows)):
            sheet.append([_workbook_cell(sheet, value) for value in values])
    book.save(written := io.BytesIO())
    return written.getvalue()


def _workbook_cell(sheet: Any, value: Any) -> object:
    """Text stays text, whatever it looks like. So does a number with more digits than Excel keeps."""
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str) and not (isinstance(value, int) and abs(value) >= 10**15):
        return value
    # Excel would read `_x0041_` as a letter.
    text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", _text(str(value)))
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]} [The rest is in the CSV.]"
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell


def as_graphml(export: Export) -> bytes:
    """An undirected graph, with one edge for each pair of people."""
    import networkx  # slow to import, and few runs need it

    network, small_print = export.network, {"disclaimer": DISCLAIMER, "notice": export.notice}
    graph: networkx.Graph[str] = networkx.Graph()
    graph.graph.update(_attributes(name=export.title, **network.about, **small_print))
    for person in network.people:
        facts = _attributes(label=person.name, wikidata_id=person.wikidata_id, description=person.description)
        graph.add_node(_text(person.id), **facts)
    for hop, unconfirmed in network.links():
        # Gephi drops what is said of the whole graph, so each edge has the small print too.
        facts = _attributes(**_facts(hop), unconfirmed=unconfirmed, **small_print)
        graph.add_edge(_text(hop.from_id), _text(hop.to_id), **facts)
    written = io.BytesIO()
    networkx.write_graphml_lxml(graph, written)
    return written.getvalue()


def _facts(hop: HopView) -> dict[str, object]:
    photo = hop.photo
    return {
        "score": float(hop.confidence),
        "photo_count": hop.photo_count,
        "corroborated": hop.corroborated,
        "doubt": hop.doubt,
        "photo_id": photo.id,
        # Not `source`, which in an edge list is the person that an edge starts from.
        "photo_source": photo.source,
        "supplied": photo.supplied,
        "checks": " ".join(photo.checks),
        **photo.model_dump(include=PHOTO_FACTS, by_alias=False),
    }


def _attributes(**values: object) -> dict[str, Any]:
    """GraphML has no null."""
    return {
        name: _text(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value not in (None, "")
    }


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def as_follow_the_money(export: Export) -> bytes:
    """Ids depend only on what they stand for, so several files merge when they are loaded together."""
    entities: dict[str, tuple[str, dict[str, list[str]]]] = {}

    def add(schema: str, id_: str, **values: str | None) -> str:
        _, properties = entities.setdefault(id_, (schema, {}))
        for name, value in values.items():
            if value and value not in properties.setdefault(name, []):
                properties[name].append(value)
        return id_

    for each in export.network.people:
        facts = {"wikidataId": each.wikidata_id, "description": each.description, "notes": export.notice}
        add("Person", _person_id(each.id), name=each.name, **facts)
    for hop, unconfirmed in export.network.links():
        photo, image = hop.photo, f"image-{hop.photo.sha256}"
        credit = ", ".join(filter(None, (photo.author, photo.licence)))
        source = {"sourceUrl": photo.page_url or photo.image_url, "date": photo.taken_on}
        add("Image", image, fileName=f"{photo.id}.jpg", title=photo.title, credit=credit, **source)
        ends = sorted((_person_id(hop.from_id), _person_id(hop.to_id)))
        for end in ends:
            add("Image", image, pictured=end, notes=export.notice)
        role = "unconfirmed: may be in a photo with" if hop.doubt or unconfirmed else "is in a photo with"
        about = (f"Rekognition's score is {score(hop.confidence)}.", hop.doubt, DISCLAIMER, export.notice)
        # Not an `Associate`, which would claim a relationship.
        link = add("UnknownLink", f"link-{'-'.join(ends)}", subject=ends[0], object=ends[1], role=role)
        add("UnknownLink", link, proof=image, description=" ".join(filter(None, about)), **source)
    lines = ({"id": id_, "schema": schema, "properties": held} for id_, (schema, held) in entities.items())
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def _person_id(id_: str) -> str:
    """A Wikidata id stays, as in other FollowTheMoney data. Our other ids have characters that it forbids."""
    return id_ if re.fullmatch(r"Q\d+", id_) else f"person-{hashlib.sha256(id_.encode()).hexdigest()[:32]}"


@dataclass(frozen=True)
class Format:
    extension: str
    media_type: str
    write: Callable[[Export], bytes] | None
    """It blocks. None for the pack, which `Packs` makes, since its pictures have to be fetched."""
    label: str
    """For a link to it."""
    description: str


JSON = Format("json", "application/json", as_json, "JSON", "It holds the result as the API gives it.")
JSON_LINES = Format("jsonl", "text/plain", as_json_lines, "JSON Lines", "It has a line of JSON for each row.")
CSV = Format(
    "csv",
    "text/csv",
    as_csv,
    "CSV",
    "It is for a spreadsheet. A cell that starts like a formula gains an apostrophe.",
)
XLSX = Format(
    "xlsx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    as_workbook,
    "Excel",
    "It is a workbook with a sheet for each list of objects.",
)
GRAPHML = Format(
    "graphml",
    "application/graphml+xml",
    as_graphml,
    "GraphML",
    "It is for Gephi or NetworkX. It has the people, and each edge that a photo still proves.",
)
FOLLOW_THE_MONEY = Format(
    "ftm.jsonl",
    "text/plain",
    as_follow_the_money,
    "FollowTheMoney",
    "It is for OpenAleph. It has the people, their photos, and each edge that a photo still proves.",
)
PACK = Format(
    "zip",
    "application/zip",
    None,
    "Evidence pack",
    "It has a report, the hashes and the pictures that may be shared.",
)

NETWORK_FORMATS = (GRAPHML, FOLLOW_THE_MONEY)
"""Each is offered wherever people and edges are, and is in the evidence pack."""
EVIDENCE_FORMATS = (PACK, *NETWORK_FORMATS, CSV, JSON)
