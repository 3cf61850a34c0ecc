"""What a search's and a batch's files are made from."""

from app.chains.views import BatchRow, BatchView, SearchView, _title, route, spelt_choices, unchecked_photos
from app.common.wording import count
from app.errors import Conflict
from app.evidence.verdicts import remaining, remaining_hop
from app.evidence.views import ChainView, HopView
from app.exports.formats import Export, Part, csv_text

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

_BATCH_COLUMNS = (
    *("row", "person_a", "person_b", "status", "hops", "chain", "verdict"),
    *("bottleneck_confidence", "cumulative_confidence", "unchecked_photos", "photo_pages"),
    *("message", "choices", "typed_a", "typed_b", "person_a_id", "person_b_id", "usd", "search_id"),
    *("disclaimer", "notice", "supplied_photos"),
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


def batch_as_csv(batch: BatchView) -> str:
    """A row for each row of the request, in its order."""
    shared = {"disclaimer": batch.disclaimer, "notice": batch.notice}
    return csv_text(_BATCH_COLUMNS, (_cells(row) | shared for row in batch.rows))


def batch_export(batch: BatchView) -> Export:
    linked = sum(bool(row.chain and remaining(row.chain)) for row in batch.rows)
    parts = []
    for row in batch.rows:
        a, b = (
            end.name if end else typed
            for end, typed in ((row.person_a, row.typed_a), (row.person_b, row.typed_b))
        )
        note = None if row.chain and row.chain.warning else row.message or row.status.capitalize()
        parts.append(Part(f"Row {row.number}: {a} to {b}", row.chain, note))
    return Export(
        kind="batch",
        id=batch.id,
        title=_title(batch.to, len(batch.rows)),
        outcome=f"Linked {linked} of {count(len(batch.rows), 'row')}{'' if batch.ended_at else ' so far'}",
        summary=batch.error.message if batch.error else None,
        verdict=None,
        notice=batch.notice,
        ends=[end for row in batch.rows for end in (row.person_a, row.person_b) if end],
        parts=parts,
        view=batch,
        csv=batch_as_csv(batch),
    )


def _cells(row: BatchRow) -> dict[str, object]:
    cells: dict[str, object] = {
        "row": row.number,
        "person_a": row.person_a.name if row.person_a else row.typed_a,
        "person_b": row.person_b.name if row.person_b else row.typed_b,
        "person_a_id": row.person_a and row.person_a.id,
        "person_b_id": row.person_b and row.person_b.id,
        "choices": "; ".join(spelt_choices(row)),
        "usd": row.spent.usd,
        **row.model_dump(
            include={"status", "hops", "message", "typed_a", "typed_b", "search_id"}, by_alias=False
        ),
    }
    if row.chain:
        cells |= {"chain": route(row.chain), "verdict": row.chain.verdict}
    if proven := row.chain and remaining(row.chain):
        cells |= {
            "bottleneck_confidence": proven.bottleneck_confidence,
            "cumulative_confidence": proven.cumulative_confidence,
            "unchecked_photos": unchecked_photos(proven),
            "supplied_photos": sum(hop.photo.supplied for hop in proven.hops),
            "photo_pages": " ".join(hop.photo.page_url or hop.photo.image_url for hop in proven.hops),
        }
    return cells
