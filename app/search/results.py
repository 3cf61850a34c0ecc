"""A search's answer, as it is shown, sent and stored."""

from typing import Literal

from app.common.shapes import Shape
from app.evidence.views import ChainView, PersonView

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
