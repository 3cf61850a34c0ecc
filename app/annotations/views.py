"""What callers send to annotate something, and what they get back."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, StringConstraints, model_validator

from app.annotations.engine import Reading
from app.annotations.files import LONGEST_TEXT
from app.annotations.schemas import AnnotationSchema, RunOptions
from app.budget import Dollars, Spent
from app.common.llm_media import MediumKind
from app.common.shapes import ADDED, Failure, Shape

NOTICE = (
    "This is a model's reading. It may be wrong, it is not evidence, and it says nothing of who is pictured."
)

Id = Annotated[str, StringConstraints(min_length=1, max_length=1000)]


class SchemaView(AnnotationSchema):
    id: str
    built_in: bool


class AssetName(Shape):
    """Exactly one of `text`, `uploadId` and `searchId`."""

    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, StringConstraints(pattern=r"\S", max_length=LONGEST_TEXT)] | None = None
    upload_id: Id | None = None
    search_id: Id | None = None
    """A found search: its chain's photos and their source pages."""
    hop_id: Id | None = None
    """With `searchId`, only this hop."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if sum(part is not None for part in (self.text, self.upload_id, self.search_id)) != 1:
            raise ValueError("give exactly one of text, uploadId and searchId")
        if self.hop_id and not self.search_id:
            raise ValueError("hopId needs searchId")
        return self


class NewRun(Shape):
    model_config = ConfigDict(extra="forbid")

    schema_id: Id = ""
    """`context`, `provenance`, or the id or name of a saved schema."""
    definition: Annotated[AnnotationSchema | None, ADDED] = None
    """The schema itself, in place of `schemaId`."""
    asset: AssetName
    options: RunOptions = RunOptions()
    usd: Annotated[Dollars | None, ADDED] = None
    """The most dollars to spend. It must cover the quote's `mostUsdPerCall`."""

    @model_validator(mode="after")
    def _names_a_schema(self) -> Self:
        require_one_schema(self.schema_id, self.definition)
        return self


def require_one_schema(schema_id: str, definition: AnnotationSchema | None) -> None:
    if bool(schema_id) == bool(definition):
        raise ValueError("give either schemaId or definition")


class RunRequest(Shape):
    """What the job holds. Changing or deleting the saved schema does not affect it."""

    schema_id: str
    asset: AssetName
    options: RunOptions = RunOptions()
    definition: AnnotationSchema
    photo_ids: tuple[str, ...] = ()
    answer_key: str = ""
    """In a batch: the same for every run that asks the same model the same about the same files."""
    reuse: bool = False
    """Whether an answer with that key will do."""
    real_model: bool = False
    """Whether it is for the user's own model, so that its answer and its price are real in the demo too."""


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
    notice: str = NOTICE


class RunView(Shape):
    id: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    schema_id: str
    """Empty if the request held the schema itself."""
    schema_name: str
    asset: AssetName
    options: RunOptions
    result: RunResult | None
    """Set when the status is `done`. Null in a list of runs."""
    error: Failure | None
    spent: Spent
    demo: bool
    """Whether the demo's scripted model answered, at a pretend price."""
    created_at: datetime
    ended_at: datetime | None
