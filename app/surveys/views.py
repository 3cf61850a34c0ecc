"""What a caller sends to start a survey, and what they get back."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from app.budget import Dollars, Spent
from app.common.shapes import Event, Shape
from app.evidence.graph import DISCLAIMER, MAX_HOPS
from app.evidence.views import HopView, PersonView
from app.jobs.views import Endpoint, JobView, NewJob
from app.search.request import Name, Options

MAX_PEOPLE = 200
MAX_GROW = 10_000


class SurveyOptions(Options):
    """A search's options, less those that shape a chain or limit calls."""

    # As class variables they are no longer fields, so a request that has one is refused.
    hop_limit: ClassVar[int] = MAX_HOPS  # type: ignore[misc]
    via: ClassVar[tuple[()]] = ()  # type: ignore[misc]
    budgets: ClassVar[None] = None  # type: ignore[misc]

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(**options.model_dump(include=set(cls.model_fields)))


class NewSurvey(NewJob):
    people: tuple[Name, ...] = Field(min_length=1, max_length=MAX_PEOPLE)
    """Names, Wikidata ids or addresses, as for a search. A name may be written "Surname, Given"."""
    usd: Dollars
    """The most that it may spend."""
    grow: Annotated[int, Field(le=MAX_GROW, strict=True)] | None = None
    """How many people it may read about in all, going outwards from the list to the best known."""
    title: Name | None = None
    options: SurveyOptions = SurveyOptions()

    @model_validator(mode="after")
    def _grow_covers_the_list(self) -> Self:
        if self.grow is not None and self.grow < len(self.people):
            raise ValueError(f"`grow` counts the list too, so it must be at least {len(self.people)}")
        return self


class Tally(Shape):
    read: int
    """How many people it has read about."""
    sighted: int
    """How many people its photos show."""
    photos: int


class SurveyProgressEvent(Event):
    name = "progress"

    stage: str
    """What the survey is doing, in a few words for people."""
    tally: Tally
    spent: Spent


class SurveyView(JobView):
    """The status `done` means that its dollars or its leads ran out. More photos may always exist."""

    title: str
    people: tuple[PersonView, ...]
    """The list. It is empty while the names of a long one are being checked."""
    usd: float
    """Its budget."""
    grow: int | None
    options: SurveyOptions
    tally: Tally | None
    """As it stood at the ending. Null unless the status is `done`."""
    disclaimer: str = DISCLAIMER


SURVEYS = Endpoint("/api/surveys", SurveyView)


class Companion(Shape):
    """Someone who is in a photo with someone on the list. They may be on the list too."""

    person: PersonView
    seen_with: tuple[str, ...]
    """The ids of the people on the list with whom they have a sure edge."""
    in_doubt_with: tuple[str, ...]


class Companions(SurveyView):
    companions: tuple[Companion, ...]
    """Those who connect the most of the list come first."""


class SurveyDocument(Companions):
    edges: Iterable[HopView]
    """Those that have a `doubt` come last, and are in no chain."""
