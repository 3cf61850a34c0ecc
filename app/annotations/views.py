"""What callers send to annotate something, and what they get back."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from app.annotations.engine import Reading
from app.annotations.files import LONGEST_TEXT
from app.annotations.schemas import AnnotationSchema, RunOptions
from app.budget import Dollars
from app.common.llm import MediumKind
from app.common.shapes import Event, Input, Shape
from app.jobs.views import JobStatus, JobView, NewJob
from app.search.request import MAX_ROWS

NOTICE = (
    "This is a model's reading. It may be wrong, it is not evidence, and it says nothing of who is pictured."
)

Words = Annotated[str, StringConstraints(min_length=1, max_length=1000)]
AssetStatus = Literal[JobStatus, "unreadable", "skipped", "deleted"]


class SchemaView(AnnotationSchema):
    id: str
    built_in: bool


class AssetName(Input):
    """Exactly one of `text`, `uploadId` and `searchId`."""

    text: Annotated[str, StringConstraints(pattern=r"\S", max_length=LONGEST_TEXT)] | None = None
    upload_id: Words | None = None
    search_id: Words | None = None
    """A found search: its chain's photos and their source pages."""
    hop_id: Words | None = None
    """With `searchId`, only this hop."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if sum(part is not None for part in (self.text, self.upload_id, self.search_id)) != 1:
            raise ValueError("give exactly one of text, uploadId and searchId")
        if self.hop_id and not self.search_id:
            raise ValueError("hopId needs searchId")
        return self


class WithSchema(NewJob):
    schema_id: Words = ""
    """`context`, `overview`, `provenance`, or the id or name of a saved schema."""
    definition: AnnotationSchema | None = None
    """The schema itself, in place of `schemaId`."""
    options: RunOptions = RunOptions()

    @model_validator(mode="after")
    def _names_a_schema(self) -> Self:
        if bool(self.schema_id) == bool(self.definition):
            raise ValueError("give either schemaId or definition")
        return self


class NewRun(WithSchema):
    asset: AssetName
    usd: Dollars | None = None
    """The most dollars to spend. It must cover the quote's `mostUsdPerCall`."""


class _Stored(Shape):
    """What a job holds. Changing or deleting the saved schema does not affect it."""

    schema_id: str
    definition: AnnotationSchema
    options: RunOptions = RunOptions()
    reuse: bool = False
    """Whether an earlier answer of the same model to the same question will do."""
    real_model: bool = False
    """Whether it is for the user's own model, so that its answer and its price are real in the demo too."""


class RunRequest(_Stored):
    asset: AssetName
    photo_ids: tuple[str, ...] = ()


class Quote(Shape):
    most_usd_per_call: float
    """An upper bound, at list prices. A run makes one call, and a second only if the first answer is lost."""
    most_usd: float
    demo: bool


class MediumView(Shape):
    uuid: str
    kind: MediumKind
    name: str
    """The file's name, or the photo's title."""
    photo_id: str | None = None
    seconds: float | None = None


class RunResult(Reading):
    document_uuid: str
    text: str
    """The document as the model read it. A span's offsets count its Unicode code points."""
    media: tuple[MediumView, ...]
    notes: tuple[str, ...]
    """What was left out of the asset, and why."""
    model: str
    """The service, such as `gemini`."""
    model_id: str = ""
    """Which of its models answered, if that was recorded."""
    notice: str = NOTICE


class RunView(JobView):
    schema_id: str
    """Empty if the request held the schema itself."""
    schema_name: str
    asset: AssetName
    options: RunOptions
    result: RunResult | None
    """Set when the status is `done`. Null in a list of runs."""


class CellValue(Shape):
    column: str
    """As the table heads it, such as `image_2.setting`."""
    file: str | None
    """The picture or clip that it is about."""
    status: Literal["unchecked", "accepted", "corrected"] = "unchecked"
    value: Any
    """A person's, if they have corrected it."""
    model_value: Any
    unsupported: bool
    """Whether something that the model cites for it is not there."""


class Cell(CellValue):
    """One field of a result, with its evidence."""

    keys: tuple[str, ...]
    """Those that lead to it in its annotation's value."""
    asset_uuid: str
    json_schema: dict[str, Any]
    """What a correction must fit, unless it is null."""
    justifications: list[dict[str, Any]]
    """Of the model's value: its own, its groups' and its items'."""


class NewCorrection(Input):
    value: Any
    """To accept the model's value, give that."""


class ListedAsset(Input):
    """An asset in a batch. It has either an `uploadId` or a `problem`."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    name: Words
    """What its row is called: the name of its file or folder."""
    upload_id: Words | None = None
    problem: Words | None = None
    """Why it cannot be read. It still gets a row, which says this."""
    notes: tuple[str, ...] = ()
    """What was left out of it."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if bool(self.upload_id) == bool(self.problem):
            raise ValueError("give either uploadId or problem")
        return self


class NewAnnotationBatch(WithSchema):
    assets: tuple[ListedAsset, ...] = Field(min_length=1, max_length=MAX_ROWS)
    """Each as `POST /api/annotations/batches/assets` returned it."""
    usd: Dollars | None = None
    """The most that all the rows together may spend. Null leaves it to the daily cap."""
    reuse: bool = Field(default=True, strict=True)
    """False asks the model again about an asset that it has read to the same schema and options."""
    first: int | None = Field(default=None, ge=1, le=MAX_ROWS)
    """To try a schema: annotate only this many of the assets, and skip the rest."""


class BatchRequest(_Stored):
    assets: tuple[ListedAsset, ...]
    first: int | None = None

    @property
    def to_run(self) -> dict[int, str]:
        """The id of each upload that gets a run, by its row's number."""
        readable = [(number, each.upload_id) for number, each in enumerate(self.assets, 1) if each.upload_id]
        return dict(readable[: self.first])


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
    """Whether the demo's model would answer, at a pretend price."""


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


class AnnotationBatchSummary(JobView):
    """The status `done` means that every row has had its turn. Each row's own status says how that went."""

    schema_id: str
    schema_name: str
    options: RunOptions
    usd: float | None
    """Its budget."""
    size: int
    """How many rows it has."""
    first: int | None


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
    model: str | None = None
    """It gave every value that is not corrected."""
    cells: Sequence[CellValue] = ()
    """Each value above, which is as corrected, beside the model's own."""


class BatchTable(BatchRequest):
    """The JSON export. It has all that is needed to start another batch on the same assets."""

    paths: list[str]
    """Of the schema's fields."""
    rows: list[ResultRow]
