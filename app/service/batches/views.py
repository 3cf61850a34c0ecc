"""What a caller sends to start many searches, and what they get back, as JSON and as a spreadsheet."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from app.budget import Dollars, Spent
from app.common.shapes import Event, Failure, Shape
from app.common.wording import count
from app.evidence.chains import DISCLAIMER
from app.evidence.verdicts import remaining
from app.evidence.views import ChainView, PersonView
from app.jobs.batches import BatchStatus
from app.names.lists import MAX_ROWS
from app.search.request import Name, Options
from app.service.exports import Export, Part, csv_text
from app.service.searches import SearchStatus

MAX_CELL_LENGTH = 2000

# Looser than `Name`, so that one bad name is reported in its row and does not refuse the rest.
Listed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_CELL_LENGTH)]
NameProblem = Literal["unknown", "ambiguous", "invalid"]
RowStatus = Literal[SearchStatus, NameProblem, "skipped", "deleted"]

_COLUMNS = (
    *("row", "person_a", "person_b", "status", "hops", "chain", "verdict"),
    *("bottleneck_confidence", "cumulative_confidence", "unchecked_photos", "photo_pages"),
    *("message", "choices", "typed_a", "typed_b", "person_a_id", "person_b_id", "usd", "search_id"),
    *("disclaimer", "notice", "supplied_photos"),
)


class NewBatch(Shape):
    """Either `people` and `to`, or `pairs`."""

    model_config = ConfigDict(extra="forbid")

    people: tuple[Listed, ...] = Field(default=(), max_length=MAX_ROWS)
    """Names, Wikidata ids or addresses, as for a search. A name may be written "Surname, Given"."""
    to: Name | None = None
    pairs: tuple[Annotated[tuple[Listed, ...], Field(min_length=2, max_length=2)], ...] = Field(
        default=(), max_length=MAX_ROWS
    )
    usd: Dollars | None = None
    """The most that all the rows together may spend. Null leaves it to their budgets and the daily cap."""
    options: Options = Options()
    """For each row's search."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if bool(self.people) == bool(self.pairs) or bool(self.people) != bool(self.to):
            raise ValueError("give either people and to, or pairs")
        return self


class BatchRow(Shape):
    number: int
    """Its place in the request, from 1."""
    status: RowStatus
    """A search's status, or why there is no search. `skipped` rows were left by the budget or by a stop."""
    typed_a: str
    typed_b: str
    person_a: PersonView | None = None
    """Null until the name is resolved, and if it could not be."""
    person_b: PersonView | None = None
    chain: ChainView | None = None
    hops: int | None = None
    """The chain's length. A shorter chain may exist."""
    message: str | None = None
    """How the chain stands, or why there is none."""
    choices: tuple[PersonView, ...] = ()
    """For an `unknown` or `ambiguous` name. Give one's id in its place."""
    from_last_pass: bool = False
    """The chain was found, or shortened, from what later rows learned."""
    search_id: str | None = None
    spent: Spent = Spent()


class RowEvent(Event):
    """A row has changed. It takes the place of any earlier row with that number."""

    name = "row"

    row: BatchRow


class BatchView(Shape):
    id: str
    status: BatchStatus
    """`done` means that every row has had its turn. Each row's own status says how that went."""
    to: PersonView | None
    rows: tuple[BatchRow, ...]
    usd: float | None
    """Its budget."""
    spent: Spent
    options: Options
    error: Failure | None
    disclaimer: str = DISCLAIMER
    demo: bool
    notice: str | None
    """In demo mode, says that all of it is invented."""
    created_at: datetime
    ended_at: datetime | None


class BatchSummary(Shape):
    id: str
    status: BatchStatus
    to: PersonView | None
    row_count: int
    spent: Spent
    created_at: datetime

    @property
    def title(self) -> str:
        return _title(self.to, self.row_count)


def batch_as_csv(batch: BatchView) -> str:
    """A row for each row of the request, in its order."""
    shared = {"disclaimer": batch.disclaimer, "notice": batch.notice}
    return csv_text(_COLUMNS, (_cells(row) | shared for row in batch.rows))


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


def _title(to: PersonView | None, rows: int) -> str:
    return f"{count(rows, 'person', 'people')} to {to.name}" if to else count(rows, "pair")


def route(chain: ChainView) -> str:
    return " → ".join(person.name for person in chain.people)


def spelt_choices(row: BatchRow) -> list[str]:
    return [f"{', '.join(filter(None, (each.name, each.description)))} ({each.id})" for each in row.choices]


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


def unchecked_photos(chain: ChainView) -> int:
    return sum("scene" not in hop.photo.checks for hop in chain.hops)
