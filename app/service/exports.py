"""A result as files: what every export of a search or a batch is made from, and a search's spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from app.common.shapes import Shape
from app.errors import Conflict
from app.evidence.verdicts import remaining_hop
from app.evidence.views import ChainView, HopView, PersonView, Verdict
from app.service.graphml import as_graphml
from app.service.searches import SearchView

_COLUMNS = (
    *(
        "search_id",
        "status",
        "person_a",
        "person_b",
        "chain",
        "bottleneck_confidence",
        "cumulative_confidence",
    ),
    *("hop", "from", "from_id", "to", "to_id", "confidence", "corroborated"),
    *(
        "title",
        "page_url",
        "image_url",
        "source",
        "author",
        "licence",
        "sha256",
        "checks",
        "query",
        "found_at",
    ),
    *("summary", "disclaimer", "notice"),
    *("verdict", "warning", "withdrawn"),
    *("outcome", "unconfirmed_chain", "unconfirmed_reason"),
    *("taken_on", "taken_on_source", "supplied", "doubt"),
)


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


def search_export(search: SearchView) -> Export:
    """Raises Conflict while the search runs."""
    if not search.ended:
        raise Conflict("still_running", "The search is still running. Export it once it has ended.")
    headings = ["The chain", *(f"Alternative {number}" for number in range(1, len(search.chains)))]
    parts = list(map(Part, headings, search.chains))
    if doubtful := search.unconfirmed_chain:
        parts.append(Part("An unconfirmed chain", doubtful, search.unconfirmed_reason, unconfirmed=True))
    return Export(
        kind="search",
        id=search.id,
        title=f"{search.person_a.name} to {search.person_b.name}",
        outcome=search.outcome,
        summary=None if search.chain and search.chain.warning else search.current_summary,
        verdict=search.verdict,
        notice=search.notice,
        ends=(search.person_a, search.person_b),
        parts=parts,
        # A pack is made to be passed on, and an id is a shared link.
        view=search.model_copy(update={"parent_id": None, "advice": None}),
        csv=as_csv(search),
    )


def as_csv(search: SearchView) -> str:
    """A row for each hop. Chain 1 is the answer and the rest are alternatives. No chain gives one row."""
    hops = [
        {"chain": rank, "hop": number, **_hop_cells(chain, hop)}
        for rank, chain in enumerate(search.chains, 1)
        for number, hop in enumerate(chain.hops, 1)
    ]
    shared = {
        "search_id": search.id,
        "status": search.status,
        "person_a": search.person_a.name,
        "person_b": search.person_b.name,
        "summary": search.current_summary,
        "disclaimer": search.disclaimer,
        "notice": search.notice,
        "outcome": search.outcome,
    }
    # In cells of its own, since whoever reads a row for each hop would take it for a chain.
    if search.unconfirmed_chain and search.in_doubt:
        shared["unconfirmed_chain"] = " → ".join(person.name for person in search.unconfirmed_chain.people)
        shared["unconfirmed_reason"] = search.unconfirmed_reason
    return csv_text(_COLUMNS, (shared | hop for hop in hops or [{}]))


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """With a header, and with no cell that a spreadsheet would run."""
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons finds no new cell inside a title.
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _hop_cells(chain: ChainView, hop: HopView) -> dict[str, object]:
    described = {"title", "page_url", "image_url", "source", "author", "licence", "sha256", "query"}
    described |= {"taken_on", "taken_on_source"}
    return {
        "bottleneck_confidence": chain.bottleneck_confidence,
        "cumulative_confidence": chain.cumulative_confidence,
        "verdict": chain.verdict,
        "warning": chain.warning,
        "withdrawn": hop.photo.withdrawn and hop.photo.withdrawn.cause,
        "from": hop.from_,
        "from_id": hop.from_id,
        "to": hop.to,
        "to_id": hop.to_id,
        "confidence": hop.confidence,
        "corroborated": "yes" if (left := remaining_hop(hop)) and left.corroborated else "no",
        "doubt": hop.doubt,
        "supplied": "yes" if hop.photo.supplied else "no",
        "checks": " ".join(hop.photo.checks),
        "found_at": hop.photo.found_at.isoformat(),
        **hop.photo.model_dump(include=described, by_alias=False),
    }


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return (
        f"'{cell}" if start.startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r", "\n")) else cell
    )
