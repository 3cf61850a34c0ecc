"""What a search is asked to do."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from app.budget import Budgets
from app.common.shapes import Input, Shape
from app.evidence.filters import FIRST_YEAR, LAST_YEAR, PhotoFilter
from app.evidence.graph import MAX_HOPS
from app.evidence.people import Person
from app.evidence.photos import LOWEST_THRESHOLD

LONGEST_NAME = 200
MAX_ROWS = 500
MAX_AVOIDED = 20
MAX_VIA = 2
LONGEST_ADDRESS = 2048
PHOTO_REFUSED, PHOTO_UNUSABLE = "photo_refused", "photo_unusable"
"""The codes of a search whose supplied photo proves nothing, or could not be looked at."""
# An address is shown to whoever reads the result, so it may hold no password.
_ADDRESS = re.compile(r"https?://[^/?#@\s]+(?:[/?#].*)?|File:.+", re.IGNORECASE)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR, strict=True)]
Goal = Literal["any", "shorter", "stronger", "another"]


class Options(Input):
    hop_limit: int = Field(default=MAX_HOPS, ge=1, le=MAX_HOPS, strict=True)
    confidence_threshold: float = Field(default=LOWEST_THRESHOLD, ge=LOWEST_THRESHOLD, le=100, strict=True)
    avoid: tuple[Name, ...] = Field(default=(), max_length=MAX_AVOIDED)
    """People whom the chain must not pass through, by name or id."""
    reuse: bool = Field(default=True, strict=True)
    """False ignores all that earlier searches learned, but for rejected photos and forgotten people."""
    as_typed: bool = Field(default=False, strict=True)
    """Go on with a name that Wikidata does not know."""
    budgets: Budgets = Budgets()
    via: tuple[Name, ...] = Field(default=(), max_length=MAX_VIA)
    """People whom the chain must pass through, in order from A to B, by name or id."""
    free_only: bool = Field(default=False, strict=True)
    """Use only photos whose source states a free licence."""
    taken_from: Year | None = None
    """Use only photos taken in this year or later. A photo with no date does not pass."""
    taken_to: Year | None = None
    """Use only photos taken in this year or earlier. A photo with no date does not pass."""

    @model_validator(mode="after")
    def _a_photo_can_pass(self) -> Self:
        if fault := self.photo_filter.fault:
            raise ValueError(fault)
        return self

    @model_validator(mode="after")
    def _via_fits_the_hop_limit(self) -> Self:
        if len(self.via) >= self.hop_limit:
            raise ValueError(f"With `via`, this chain needs a hop limit of at least {len(self.via) + 1}")
        return self

    @property
    def photo_filter(self) -> PhotoFilter:
        return PhotoFilter(self.free_only, self.taken_from, self.taken_to)


class EarlierChain(Shape):
    """A chain that the user already has."""

    person_ids: tuple[str, ...]
    bottleneck_confidence: float


def is_an_address(text: str) -> bool:
    return text.isprintable() and _ADDRESS.fullmatch(text) is not None


def _an_address(text: str) -> str:
    if not is_an_address(text):
        raise ValueError("It must be an http or https address with no password, or a name like File:Gala.jpg")
    return text


PhotoUrl = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=LONGEST_ADDRESS),
    AfterValidator(_an_address),
    Field(
        description="A photo to use as evidence: the address of a picture, of a file on Wikimedia Commons or "
        "of an article. Only the operator may give one."
    ),
]
Between = Annotated[
    tuple[Name, ...],
    Field(min_length=2, max_length=2, description="The two people in `photoUrl`. Null means the two ends."),
]


class Supply(Shape):
    """A photo that the operator says shows two people."""

    photo_url: str
    between: tuple[Person, Person]


class SearchRequest(Shape):
    """A search's input, with its names resolved."""

    person_a: Person
    person_b: Person
    options: Options = Options()
    avoided: tuple[Person, ...] = ()
    """The people that `options.avoid` resolved to."""
    via: tuple[Person, ...] = ()
    """The people that `options.via` resolved to."""
    goal: Goal = "any"
    earlier: tuple[EarlierChain, ...] = ()
    """Newest first. `shorter` and `stronger` must beat the first; `another` must differ from them all."""
    supply: Supply | None = None
    unattended: bool = False
    """Nobody is watching it, so it saves money rather than time."""

    @property
    def stops(self) -> tuple[Person, ...]:
        """Everyone whom the chain must hold, in order."""
        return (self.person_a, *self.via, self.person_b)

    @property
    def hop_limit(self) -> int:
        """Asking for a shorter chain only tightens it."""
        if self.earlier and self.goal == "shorter":
            return min(self.options.hop_limit, len(self.earlier[0].person_ids) - 2)
        return self.options.hop_limit

    @property
    def threshold(self) -> float:
        """Asking for a stronger chain only raises it."""
        beaten = self.earlier[0].bottleneck_confidence if self.earlier and self.goal == "stronger" else 0
        return max(self.options.confidence_threshold, math.nextafter(beaten, math.inf))
