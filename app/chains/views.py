"""What a caller sends to start a search or a batch of them, and what they get back."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, computed_field, model_validator

from app.budget import Budgets, Dollars, Spent
from app.common.shapes import Event, Shape
from app.common.wording import count
from app.evidence.graph import DISCLAIMER
from app.evidence.people import Person
from app.evidence.verdicts import headline
from app.evidence.views import ChainView, PersonView, PhotoView, Verdict
from app.jobs.views import Endpoint, JobPage, JobView, NewJob
from app.search.events import Answer
from app.search.request import (
    MAX_AVOIDED,
    MAX_ROWS,
    PHOTO_REFUSED,
    PHOTO_UNUSABLE,
    Between,
    Goal,
    Name,
    Options,
    PhotoUrl,
)

_OUTCOMES = {
    "queued": "Searching",
    "running": "Searching",
    "failed": "The search failed",
    "cancelled": "Stopped",
}
_SOUGHT = {"any": "chain", "shorter": "shorter chain", "stronger": "stronger chain", "another": "other chain"}

SearchStatus = Literal["queued", "running", "found", "not_found", "failed", "cancelled"]

MAX_CELL_LENGTH = 2000
MAX_CHAINS = 100

# Looser than `Name`, so that one bad name is reported in its row and does not refuse the rest.
ListedName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_CELL_LENGTH)]
NameProblem = Literal["unknown", "ambiguous", "invalid"]
RowStatus = Literal[SearchStatus, NameProblem, "skipped", "deleted"]


class NewSearch(NewJob):
    person_a: Name
    """A name, a Wikidata id, or the address of a Wikipedia or Wikidata page."""
    person_b: Name
    options: Options = Options()
    photo_url: PhotoUrl | None = None
    between: Between | None = None


class FollowUp(NewJob):
    """Goes on from a search that has ended, without paying again for what it learned."""

    goal: Goal | None = None
    """`shorter`, `stronger` and `another` need a chain to improve on. Null keeps going as before."""
    budgets: Budgets | None = None
    """Fresh budgets. Null repeats the earlier search's. Its `usd` is repeated too, unless these give one."""
    avoid: tuple[Name, ...] = Field(default=(), max_length=MAX_AVOIDED)
    """People to avoid, besides those that the earlier search avoided."""
    photo_url: PhotoUrl | None = None
    between: Between | None = None


class SupplyView(Shape):
    photo_url: str
    """Untrusted."""
    between: tuple[PersonView, ...]


class SearchView(Answer, JobView):
    status: SearchStatus  # type: ignore[assignment]
    person_a: PersonView
    person_b: PersonView
    chain: ChainView | None = None
    """Set if, and only if, the status is `found`. Its `verdict` says whether it still stands."""
    rejected_photo_ids: tuple[str, ...] = ()
    """Photos in these chains that have since been taken out of the evidence, by a person or by a check."""
    summary: str | None = None  # type: ignore[assignment]
    """Written when the search ended. Unless the `verdict` is `stands`, show `chain.warning` instead."""
    disclaimer: str = DISCLAIMER
    advice: str | None = None
    """For the operator alone: a setting that would let this server find more."""
    options: Options
    avoided: tuple[PersonView, ...] = ()
    """The people whom `options.avoid` names."""
    via: tuple[PersonView, ...] = ()
    """The people whom `options.via` names."""
    supplied: SupplyView | None = None
    """The photo that this search was given. If that was not used, the search `failed`, and the error's code
    is `photo_refused` or `photo_unusable`."""
    goal: Goal
    parent_id: str | None
    """The search that this one goes on from. Null for the reader of a shared link."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        """How `chain` stands now, since `status` never changes. Null without a chain."""
        return self.chain.verdict if self.chain else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> str:
        """The status and the verdict in a few words, for people."""
        if self.chain:
            return headline(self.chain)
        if self.in_doubt:
            return f"No {_SOUGHT[self.goal]} confirmed; one is in doubt"
        if self.status == "not_found":
            return f"No {_SOUGHT[self.goal]} found{' yet' if self.stop_reason == 'budget' else ''}"
        return "The supplied photo was not used" if self.photo_failed else _OUTCOMES[self.status]

    @property
    def photo_failed(self) -> bool:
        return self.error is not None and self.error.code in (PHOTO_REFUSED, PHOTO_UNUSABLE)

    @property
    def supplied_note(self) -> str | None:
        """What became of a photo that passed its checks."""
        if not self.supplied or self.status not in ("found", "not_found"):
            return None
        one, other = self.supplied.between
        passed = f"The supplied photo of {one.name} with {other.name} passed the checks"
        if not self.chain:
            return f"{passed}, and is kept as evidence."
        hops = ({hop.from_id, hop.to_id} for hop in self.chain.hops)
        is_used = {one.id, other.id} in hops or any(photo.supplied for photo in self.chain.photos)
        return f"{passed}." if is_used else f"{passed}, but this chain does not need it."

    @property
    def chains(self) -> tuple[ChainView, ...]:
        """The answer, and then its alternatives."""
        return (self.chain, *self.alternatives) if self.chain else ()

    @property
    def photos(self) -> tuple[PhotoView, ...]:
        """Every photo that it shows, those of an unconfirmed chain included."""
        chains = (self.unconfirmed_chain,) if self.unconfirmed_chain else self.chains
        return tuple(photo for chain in chains for photo in chain.photos)

    @property
    def in_doubt(self) -> bool:
        """Whether it has an unconfirmed chain that one more search might confirm."""
        return self.unconfirmed_chain is not None and self.unconfirmed_chain.verdict != "broken"

    @property
    def current_summary(self) -> str | None:
        """What to say of the search now: its failure, a warning about its chain, or its summary."""
        return self.error.message if self.error else (self.chain and self.chain.warning) or self.summary


SEARCHES = Endpoint("/api/searches", SearchView)


class History(Shape):
    searches: tuple[SearchView, ...]
    """Newest first."""
    next: datetime | None
    """Pass it as `before` for the next page. Null on the last."""

    @classmethod
    def of(cls, page: JobPage) -> Self:
        return cls(searches=page.views, next=page.next)


class StoredChains(Shape):
    person_a: PersonView
    person_b: PersonView
    chains: tuple[ChainView, ...]
    """All of one length, the strongest first, on sure edges alone. A shorter chain may exist. No model has
    looked at a photo whose `checks` have neither `scene` nor `cutouts`."""
    total: int
    limit: int = MAX_CHAINS
    truncated: bool
    """The store holds more than `limit` of them."""
    disclaimer: str = DISCLAIMER
    notice: str | None
    """In demo mode, says that all of it is invented."""


class NewBatch(NewJob):
    """Either `people` and `to`, or `pairs`."""

    people: tuple[ListedName, ...] = Field(default=(), max_length=MAX_ROWS)
    """Names, Wikidata ids or addresses, as for a search. A name may be written "Surname, Given"."""
    to: Name | None = None
    pairs: tuple[Annotated[tuple[ListedName, ...], Field(min_length=2, max_length=2)], ...] = Field(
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


class RowSearch(NewJob):
    person_a: Name | None = None
    """In place of the row's own name, such as the id of one of its `choices`."""
    person_b: Name | None = None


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
    """Its own search, or one that went on from that."""
    spent: Spent = Spent()
    """By its first search."""

    @property
    def names(self) -> tuple[str, str]:
        """Of its two ends, as typed until they are resolved."""
        a, b = self.person_a, self.person_b
        return a.name if a else self.typed_a, b.name if b else self.typed_b


class RowEvent(Event):
    """A row has changed. It takes the place of any earlier row with that number."""

    name = "row"

    row: BatchRow


class BatchView(JobView):
    """The status `done` means that every row has had its turn. Each row's own status says how that went."""

    to: PersonView | None
    rows: tuple[BatchRow, ...]
    usd: float | None
    """Its budget."""
    options: Options
    disclaimer: str = DISCLAIMER


class BatchSummary(JobView):
    to: PersonView | None
    row_count: int

    @property
    def title(self) -> str:
        return batch_title(self.to, self.row_count)


def batch_title(to: PersonView | None, rows: int) -> str:
    return f"{count(rows, 'person', 'people')} to {to.name}" if to else count(rows, "pair")


def spelt_route(chain: ChainView) -> str:
    return " → ".join(person.name for person in chain.people)


def spelt_choices(people: Iterable[Person | PersonView]) -> list[str]:
    return [f"{', '.join(filter(None, (each.name, each.description)))} ({each.id})" for each in people]


def unchecked_photos(chain: ChainView) -> int:
    return sum("scene" not in hop.photo.checks for hop in chain.hops)
