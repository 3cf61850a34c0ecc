"""What every export is made from, and the formats that it can be written in."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from app.common.shapes import Shape
from app.evidence.chains import DISCLAIMER
from app.evidence.verdicts import remaining_hop
from app.evidence.views import ChainView, HopView, PersonView, Verdict

# XML 1.0 cannot hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Part:
    """One chain of a search, or one row of a batch."""

    heading: str
    chain: ChainView | None
    note: str | None = None
    unconfirmed: bool = False


@dataclass(frozen=True)
class Export:
    """A search or a batch, as the evidence pack and GraphML need it."""

    kind: str
    id: str
    title: str
    outcome: str
    summary: str | None
    verdict: Verdict | None
    notice: str | None
    ends: Sequence[PersonView]
    parts: Sequence[Part]
    view: Shape
    csv: str

    @property
    def chains(self) -> list[ChainView]:
        return [part.chain for part in self.parts if part.chain]

    def graphml(self) -> bytes:
        """Only the edges that a photo still proves. It blocks."""

        def hops(*, unconfirmed: bool) -> Iterable[HopView]:
            chains = (part.chain for part in self.parts if part.chain and part.unconfirmed == unconfirmed)
            return filter(None, (remaining_hop(hop) for chain in chains for hop in chain.hops))

        people = [person for chain in self.chains for person in chain.people]
        # A chain may know an end by another id than the one that was asked for.
        named = {person.name for person in people}
        warnings = dict.fromkeys(chain.warning for chain in self.chains if chain.warning)
        return as_graphml(
            [*people, *(end for end in self.ends if end.name not in named)],
            hops(unconfirmed=False),
            unconfirmed=hops(unconfirmed=True),
            notice=self.notice,
            about={
                "name": self.title,
                "outcome": self.outcome,
                "verdict": self.verdict,
                "warning": " ".join(warnings),
            },
        )


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """With a header, and with no cell that a spreadsheet would run."""
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons finds no new cell inside a title.
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return (
        f"'{cell}" if start.startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r", "\n")) else cell
    )


def as_graphml(
    people: Iterable[PersonView],
    edges: Iterable[HopView],
    *,
    unconfirmed: Iterable[HopView] = (),
    notice: str | None,
    about: Mapping[str, object],
) -> bytes:
    """An undirected graph, with one edge for each pair of people. `about` describes the whole. It blocks."""
    import networkx  # slow to import, and few runs need it

    small_print = {"disclaimer": DISCLAIMER, "notice": notice}
    graph: networkx.Graph[str] = networkx.Graph()
    graph.graph.update(_attributes(**about, **small_print))
    for person in people:
        facts = _attributes(label=person.name, wikidata_id=person.wikidata_id, description=person.description)
        graph.add_node(_text(person.id), **facts)
    # Where a pair comes twice, the first stands.
    for confirmed, hops in ((True, sorted(edges, key=lambda hop: -hop.confidence)), (False, unconfirmed)):
        for hop in hops:
            ends = _text(hop.from_id), _text(hop.to_id)
            if not graph.has_edge(*ends):
                # Gephi drops what is said of the whole graph, so each edge has the small print too.
                graph.add_edge(*ends, **_attributes(**_facts(hop), unconfirmed=not confirmed, **small_print))
    written = BytesIO()
    networkx.write_graphml_xml(graph, written)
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
        **photo.model_dump(
            include={
                "title",
                "image_url",
                "page_url",
                "author",
                "licence",
                "sha256",
                "taken_on",
                "taken_on_source",
            },
            by_alias=False,
        ),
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
