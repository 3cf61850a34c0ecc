"""What a search's and a batch's files are made from."""

from collections.abc import Iterable, Sequence

from app.chains.views import (
    BatchRow,
    BatchView,
    SearchView,
    batch_title,
    spelt_choices,
    spelt_route,
    unchecked_photos,
)
from app.common.wording import count
from app.evidence.verdicts import as_it_stands, remaining, remaining_hop
from app.evidence.views import HopView, PersonView
from app.exports.formats import PHOTO_FACTS, Export, Network, Part

_SEARCH_COLUMNS = (
    *("search_id", "status", "person_a", "person_b"),
    *("chain", "bottleneck_confidence", "cumulative_confidence"),
    *("hop", "from", "from_id", "to", "to_id", "confidence", "corroborated"),
    *("title", "page_url", "image_url", "source", "author", "licence"),
    *("sha256", "checks", "query", "found_at", "summary", "disclaimer", "notice"),
    *("verdict", "warning", "withdrawn", "outcome", "unconfirmed_chain", "unconfirmed_reason"),
    *("taken_on", "taken_on_source", "supplied", "doubt"),
)
HOP_COLUMNS = (
    *("from", "from_id", "to", "to_id", "doubt", "confidence", "photo_count", "corroborated"),
    *("taken_on", "taken_on_source", "title", "page_url", "image_url", "source", "author", "licence"),
    *("sha256", "checks", "query", "found_at", "supplied"),
)
_BATCH_COLUMNS = (
    *("row", "person_a", "person_b", "status", "hops", "chain", "verdict"),
    *("bottleneck_confidence", "cumulative_confidence", "unchecked_photos", "photo_pages"),
    *("message", "choices", "typed_a", "typed_b", "person_a_id", "person_b_id", "usd", "search_id"),
    *("disclaimer", "notice", "supplied_photos"),
)


def search_export(search: SearchView) -> Export:
    headings = ["The chain", *(f"Alternative {number}" for number in range(1, len(search.chains)))]
    parts = list(map(Part, headings, search.chains))
    if doubtful := search.unconfirmed_chain:
        parts.append(Part("An unconfirmed chain", doubtful, search.unconfirmed_reason, unconfirmed=True))
    return Export(
        kind="search",
        id=search.id,
        notice=search.notice,
        document=search,
        columns=_SEARCH_COLUMNS,
        rows=_search_rows(search),
        network=_network(parts, (search.person_a, search.person_b), search.outcome, search.verdict),
        title=f"{search.person_a.name} to {search.person_b.name}",
        outcome=search.outcome,
        summary=None if search.chain and search.chain.warning else search.current_summary,
        verdict=search.verdict,
        parts=parts,
    )


def batch_export(batch: BatchView) -> Export:
    linked = sum(row.chain.verdict in ("stands", "weakened") for row in batch.rows if row.chain)
    outcome = f"Linked {linked} of {count(len(batch.rows), 'row')}{'' if batch.ended else ' so far'}"
    parts = []
    for row in batch.rows:
        note = None if row.chain and row.chain.warning else row.message or row.status.capitalize()
        parts.append(Part(f"Row {row.number}: {' to '.join(row.names)}", row.chain, note))
    ends = (end for row in batch.rows for end in (row.person_a, row.person_b) if end)
    return Export(
        kind="batch",
        id=batch.id,
        notice=batch.notice,
        document=batch,
        columns=_BATCH_COLUMNS,
        rows=[
            _row_cells(row) | {"disclaimer": batch.disclaimer, "notice": batch.notice} for row in batch.rows
        ],
        network=_network(parts, ends, outcome),
        title=batch_title(batch.to, len(batch.rows)),
        outcome=outcome,
        summary=batch.error.message if batch.error else None,
        parts=parts,
    )


def _network(
    parts: Sequence[Part], ends: Iterable[PersonView], outcome: str, verdict: str | None = None
) -> Network:
    """Only the edges that a photo still proves."""

    def hops(*, unconfirmed: bool) -> list[HopView]:
        chains = (part.chain for part in parts if part.chain and part.unconfirmed == unconfirmed)
        return list(filter(None, (remaining_hop(hop) for chain in chains for hop in chain.hops)))

    chains = [part.chain for part in parts if part.chain]
    people = [person for chain in chains for person in chain.people]
    # A chain may know an end by another id than the one that was asked for.
    named = {person.name for person in people}
    people += (end for end in ends if end.name not in named)
    warning = " ".join(dict.fromkeys(chain.warning for chain in chains if chain.warning))
    about = {"outcome": outcome, "verdict": verdict, "warning": warning}
    best_first = sorted(hops(unconfirmed=False), key=lambda hop: -hop.confidence)
    return Network(people, best_first, hops(unconfirmed=True), about)


def _search_rows(search: SearchView) -> list[dict[str, object]]:
    """A row for each hop. Chain 1 is the answer and the rest are alternatives. No chain gives one row."""
    of_chain = {"bottleneck_confidence", "cumulative_confidence", "verdict", "warning"}
    hops = [
        {"chain": rank, "hop": number, **chain.model_dump(include=of_chain, by_alias=False), **hop_cells(hop)}
        for rank, chain in enumerate(map(as_it_stands, search.chains), 1)
        for number, hop in enumerate(chain.hops, 1)
    ]
    shared: dict[str, object] = {
        "search_id": search.id,
        "person_a": search.person_a.name,
        "person_b": search.person_b.name,
        "summary": search.current_summary,
        **search.model_dump(include={"status", "disclaimer", "notice", "outcome"}),
    }
    # In cells of its own, since whoever reads a row for each hop would take it for a chain.
    if search.unconfirmed_chain and search.in_doubt:
        shared["unconfirmed_chain"] = spelt_route(search.unconfirmed_chain)
        shared["unconfirmed_reason"] = search.unconfirmed_reason
    return [shared | hop for hop in hops or [{}]]


def hop_cells(hop: HopView) -> dict[str, object]:
    return {
        **hop.model_dump(include={"from_id", "to", "to_id", "confidence", "doubt"}, by_alias=False),
        **hop.photo.model_dump(include=PHOTO_FACTS | {"source", "query"}, by_alias=False),
        "from": hop.from_,
        "photo_count": hop.photo_count,
        "withdrawn": hop.photo.withdrawn and hop.photo.withdrawn.cause,
        "corroborated": "yes" if hop.corroborated and not hop.photo.withdrawn else "no",
        "supplied": "yes" if hop.photo.supplied else "no",
        "checks": " ".join(hop.photo.checks),
        "found_at": hop.photo.found_at.isoformat(),
    }


def _row_cells(row: BatchRow) -> dict[str, object]:
    as_shown = {"status", "hops", "message", "typed_a", "typed_b", "search_id"}
    cells: dict[str, object] = {
        **row.model_dump(include=as_shown, by_alias=False),
        "row": row.number,
        "person_a": row.names[0],
        "person_b": row.names[1],
        "person_a_id": row.person_a and row.person_a.id,
        "person_b_id": row.person_b and row.person_b.id,
        "choices": "; ".join(spelt_choices(row.choices)),
        "usd": row.spent.usd,
    }
    if row.chain:
        cells |= {"chain": spelt_route(row.chain), "verdict": row.chain.verdict}
    if proven := row.chain and remaining(row.chain):
        cells |= {
            "bottleneck_confidence": proven.bottleneck_confidence,
            "cumulative_confidence": proven.cumulative_confidence,
            "unchecked_photos": unchecked_photos(proven),
            "supplied_photos": sum(hop.photo.supplied for hop in proven.hops),
            "photo_pages": " ".join(hop.photo.page_url or hop.photo.image_url for hop in proven.hops),
        }
    return cells
