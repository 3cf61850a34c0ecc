"""What a message can ask for. The parser gives one of these."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal, Self

from app import features
from app.chains.views import SearchView
from app.chat.constraints import Constraints
from app.chat.mentions import Pair
from app.common.shapes import Shape
from app.search.request import Goal


@dataclass(frozen=True)
class FindChain:
    """Names to link. Only a look-up can tell "Tyler, the Creator" from two people, so every split is kept."""

    pairs: tuple[Pair, ...]
    """The ways to read it as two names, likeliest first."""
    alone: str | None = None
    """The way to read it as one name."""
    stated: Constraints = ()
    """The message's own constraints, here and below. The names in them are not yet checked."""


@dataclass(frozen=True)
class Relationship:
    """A question that photos cannot answer."""

    pair: Pair | None


@dataclass(frozen=True)
class Why:
    name: str | None


@dataclass(frozen=True)
class SearchAgain:
    """Search on from the last answer. The goal `any` means "keep going", or "with these constraints"."""

    goal: Goal
    stated: Constraints = ()


@dataclass(frozen=True)
class ChangeEnd:
    side: Literal["a", "b"]
    name: str
    stated: Constraints = ()
    instead_of: str | None = None
    """The end to replace, if the message names it. Then `side` means nothing."""


@dataclass(frozen=True)
class Swap:
    """Exchange the two ends."""

    stated: Constraints = ()


@dataclass(frozen=True)
class Lift:
    """Remove constraints. None means all of them."""

    which: Constraints | None


@dataclass(frozen=True)
class StartOver:
    pass


@dataclass(frozen=True)
class Verify:
    pass


@dataclass(frozen=True)
class Share:
    """Asks for a link to the result, or for one of its files."""

    suffix: Literal["zip", "graphml", "csv", "json"] | None = None


@dataclass(frozen=True)
class ShowHistory:
    pass


@dataclass(frozen=True)
class Explore:
    """Asks for the stored graph around a person."""

    name: str = ""


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class CorrectPhoto:
    """Take a photo out of the evidence, or put it back."""

    wrong: bool


@dataclass(frozen=True)
class SupplyPhoto:
    """Offers a photo as evidence of two people."""

    address: str | None
    pairs: tuple[Pair, ...] = ()
    """The ways to read whom it shows, likeliest first."""
    of_the_ends: bool = False
    """It says "a photo of them", and names nobody."""
    has_more: bool = False
    """It gives several addresses."""


@dataclass(frozen=True)
class ManyAtOnce:
    """Asks about a list of people, which has a page of its own."""

    people: tuple[str, ...] = ()
    to: str = ""


@dataclass(frozen=True)
class UnreadSteering:
    """Speaks of photos, dates or money in a way that is no constraint, and would be taken for a name."""


@dataclass(frozen=True)
class Help:
    pass


class FeatureIntent(ABC):
    """A follow-up about a found chain, which an optional feature adds."""

    phrase: ClassVar[str]
    """The usual way to ask for it. The help lists it, and a found chain has a button that says it."""
    reply_type: ClassVar[type[Shape]]
    """Fields that every chat reply gains. Each needs a default."""

    @classmethod
    @abstractmethod
    def parse(cls, text: str) -> Self | None: ...

    @abstractmethod
    def answer(self, found: SearchView | None, latest: SearchView) -> tuple[str, Shape]:
        """The reply's text and its fields. `found` is the search whose chain is meant, if there is one."""


@cache
def feature_intents() -> list[type[FeatureIntent]]:
    return features.load("chat", "INTENT")


AboutSearch = Why | SearchAgain | CorrectPhoto | Verify | Share | FeatureIntent
AboutEnds = FindChain | ChangeEnd | Swap
AboutPage = ManyAtOnce | ShowHistory | Explore
Intent = (
    AboutEnds
    | AboutSearch
    | AboutPage
    | SupplyPhoto
    | Lift
    | StartOver
    | Relationship
    | Stop
    | UnreadSteering
    | Help
)
