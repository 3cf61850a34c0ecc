"""What a search says while it runs, and its answer. The ending is added by whoever runs the job."""

from typing import Literal

from app.budget import Budgets, Spent
from app.common.shapes import Event, Shape
from app.evidence.views import ChainView, PersonView, PhotoView

Side = Literal["a", "b"]


class Reach(Shape):
    """How far the search got from one end."""

    side: Side
    people: int
    """Not counting the end itself."""
    hops: int
    best_known: tuple[PersonView, ...]


StopReason = Literal["budget", "exhausted", "unrecognised"]


class Answer(Shape):
    """What a search that ran to its end has to say. With no `chain` it is `not_found`."""

    summary: str
    chain: ChainView | None = None
    alternatives: tuple[ChainView, ...] = ()
    unconfirmed_chain: ChainView | None = None
    """With `not_found`: a chain that Rekognition verified, and that is still in doubt."""
    unconfirmed_reason: str | None = None
    reach: tuple[Reach, ...] = ()
    stop_reason: StopReason | None = None
    """Why no chain was found. Only after `budget` can more budget help."""
    spent_budgets: tuple[str, ...] = ()
    """The budgets that ran out, by their names in `options.budgets`, such as `freeCalls`."""


class NarrationEvent(Event):
    name = "narration"

    text: str


class PlannerPick(Shape):
    person_id: str
    reason: str
    """The model's own words if they passed the text rules, and otherwise a template."""


class QueryEvent(Event):
    name = "query"

    text: str
    source: str
    paid: bool
    people: tuple[PersonView, ...]
    reason: str
    """Why it was chosen, from counts and scores alone."""
    planner_pick: PlannerPick | None = None
    """Set if the query tries the person whom a model picked first."""


PhotoOutcome = Literal["evidence", "no_pair", "composite", "vetoed", "skipped"]


class PhotoEvent(Event):
    """What became of a photo. A second event can follow: `vetoed` takes back `evidence`."""

    name = "photo"

    verdict: PhotoOutcome
    reason: str
    title: str
    page_url: str
    photo: PhotoView | None
    """Null unless it was recognised. Only then is there a picture to show."""
    reused: bool = False
    """It was recognised before, so it cost nothing."""


class EdgeEvent(Event):
    name = "edge"

    people: tuple[PersonView, PersonView]
    confidence: float
    photo_id: str
    side: Side | None
    """The end that it hangs from. Null if it touches neither yet."""
    withdrawn: bool = False
    """Its last photo was vetoed, so it no longer stands."""


class RouteEvent(Event):
    """Titles, captions or tags suggest this way from A to B, and its photos are about to be checked."""

    name = "route"

    people: tuple[PersonView, ...]
    verified: Literal[False] = False
    """Rekognition has not seen these photos yet. Most routes fail, so never show one as a chain."""


class ChainEvent(Event):
    """The sides touch. The chain is provisional until the ending: the scene check may still break it."""

    name = "chain"

    chain: ChainView


class BudgetEvent(Event):
    name = "budget"

    spent: Spent
    budgets: Budgets


SearchEvent = NarrationEvent | QueryEvent | PhotoEvent | EdgeEvent | RouteEvent | ChainEvent | BudgetEvent
"""The routes and the page take their event names from this union."""
