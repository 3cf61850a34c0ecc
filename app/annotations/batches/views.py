"""What a caller sends to annotate many assets, and what they get back."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from app.annotations.schemas import AnnotationSchema, RunOptions
from app.annotations.views import NOTICE, Id, require_one_schema
from app.budget import Dollars, Spent
from app.common.shapes import Event, Failure, Shape
from app.jobs.batches import BatchStatus
from app.names.lists import MAX_ROWS

MAX_NOTES = 30

Words = Annotated[str, StringConstraints(min_length=1, max_length=1000)]
AssetStatus = Literal[BatchStatus, "unreadable", "skipped", "deleted"]


class ListedAsset(Shape):
    """An asset in a batch. It has either an `uploadId` or a `problem`."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=False)

    name: Words
    """What its row is called: the name of its file or folder."""
    upload_id: Id | None = None
    problem: Words | None = None
    """Why it cannot be read. It still gets a row, which says this."""
    notes: tuple[Words, ...] = Field(default=(), max_length=MAX_NOTES)
    """What was left out of it."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if bool(self.upload_id) == bool(self.problem):
            raise ValueError("give either uploadId or problem")
        return self


class NewAnnotationBatch(Shape):
    model_config = ConfigDict(extra="forbid")

    schema_id: Id = ""
    """A schema's id or name."""
    definition: AnnotationSchema | None = None
    """The schema itself, in place of `schemaId`."""
    assets: tuple[ListedAsset, ...] = Field(min_length=1, max_length=MAX_ROWS)
    """Each as `POST /api/annotations/batches/assets` returned it."""
    options: RunOptions = RunOptions()
    usd: Dollars | None = None
    """The most that all the rows together may spend. Null leaves it to the daily cap."""
    reuse: bool = Field(default=True, strict=True)
    """False asks the model again about an asset that it has read to the same schema and options."""

    @model_validator(mode="after")
    def _names_a_schema(self) -> Self:
        require_one_schema(self.schema_id, self.definition)
        return self


class BatchRequest(Shape):
    """What the batch's job holds."""

    schema_id: str
    definition: AnnotationSchema
    assets: tuple[ListedAsset, ...]
    options: RunOptions
    reuse: bool
    real_model: bool = False
    """As for one run."""


class BatchQuote(Shape):
    to_read: int
    """How many assets the model would be asked about."""
    already_read: int
    """How many have a stored answer, and cost nothing."""
    unreadable: int
    most_usd_for_one_call_each: float
    """An upper bound, at list prices. An asset gets a second call only if the first answer is lost."""
    most_usd: float
    """With those second calls, and within the budget."""
    demo: bool
    """Always false, since only a real model reads the user's files."""


class AssetRow(Shape):
    number: int
    """Its place in the request, from 1."""
    file: str
    status: AssetStatus
    """A run's status, or why there is no run. `skipped` rows were left by the budget or by a stop."""
    problem: str | None = None
    notes: tuple[str, ...] = ()
    run_id: str | None = None
    """`GET /api/annotations/runs/{id}` has the whole result."""
    usd: float = 0


class AssetRowEvent(Event):
    """A row has changed. It takes the place of any earlier row with that number."""

    name = "row"

    row: AssetRow


class AnnotationBatchSummary(Shape):
    id: str
    status: BatchStatus
    """`done` means that every row has had its turn. Each row's own status says how that went."""
    schema_id: str
    schema_name: str
    options: RunOptions
    usd: float | None
    """Its budget."""
    spent: Spent
    error: Failure | None
    demo: bool
    created_at: datetime
    ended_at: datetime | None


class AnnotationBatchView(AnnotationBatchSummary):
    rows: tuple[AssetRow, ...]
    """Without their fields, which are in the exports."""


class MediumResult(Shape):
    file: str
    uuid: str
    """As citations name it."""
    value: dict[str, Any] | None


class ResultRow(AssetRow):
    """A line of the JSONL export. A justified field has `<field>_justification` beside it."""

    document: dict[str, Any] | None = None
    images: tuple[MediumResult, ...] = ()
    audio: tuple[MediumResult, ...] = ()
    thoughts: str | None = None
    notice: str = NOTICE
