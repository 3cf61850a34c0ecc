"""What a message can ask for. The parser gives one of these, and so does a model that reads for it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from typing import ClassVar, Literal, Self

from app import features
from app.chains.views import SearchView
from app.chat.constraints import Constraints, stating
from app.common.shapes import Shape
from app.search.request import Goal


class Command(Enum):
    """A request that needs no more than its name."""

    STOP = auto()
    HELP = auto()
    START_OVER = auto()
    HISTORY = auto()
    VERIFY = auto()
    CONFIRM = auto()
    TAKE_OUT = auto()
    PUT_BACK = auto()


@dataclass(frozen=True)
class AboutPeople:
    names: tuple[str, ...] = ()
    stated: Constraints = ()
    """The message's own constraints, here and below. The names in them are not yet checked."""


class FindChain(AboutPeople):
    """Names both ends, or one."""

    @property
    def message(self) -> str:
        """One that asks for exactly this."""
        return stating(" → ".join(self.names), self.stated)


@dataclass(frozen=True)
class ManyPeople(AboutPeople):
    """Names three people or more, or asks how to."""

    to: str = ""
    """The one whom the others are to be linked to, if the message sets one apart."""


@dataclass(frozen=True)
class Survey(AboutPeople):
    """Asks who has been photographed with these people, or for all that joins them."""

    is_an_order: bool = False
    """It says "survey", the names and any constraints, and nothing else."""

    @property
    def message(self) -> str:
        """One that asks the question again, and starts nothing."""
        return stating(f"who has been photographed with {', '.join(self.names)}", self.stated)


@dataclass(frozen=True)
class Unclear(AboutPeople):
    """It may not be a request to search, or not all of it was understood. It names the likeliest people."""

    limit: str = ""
    """Words that may be a constraint."""
    held_back: bool = False
    """It may say not to search."""


class Relationship(AboutPeople):
    """A question that photos cannot answer."""


@dataclass(frozen=True)
class Why:
    name: str | None = None


@dataclass(frozen=True)
class SearchAgain:
    goal: Goal | None
    """None means "keep going", and `any` that the message only states constraints."""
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
    stated: Constraints = ()


@dataclass(frozen=True)
class Lift:
    """Remove constraints. None means all of them."""

    which: Constraints | None


@dataclass(frozen=True)
class Share:
    """Asks for a link to the result, or for the file with this suffix."""

    suffix: str | None = None


@dataclass(frozen=True)
class Explore:
    name: str = ""


@dataclass(frozen=True)
class SupplyPhoto:
    addresses: tuple[str, ...]
    names: tuple[str, ...] = ()
    """The two people whom it shows."""
    of_the_ends: bool = False
    """It says "a photo of them", and names nobody."""


class FeatureIntent(ABC):
    """A follow-up about a found chain, which an optional feature adds."""

    phrase: ClassVar[str]
    """The usual way to ask for it. The help lists it, and a found chain has a button that says it."""
    reply_type: ClassVar[type[Shape]]
    """Fields that every chat reply gains. Each needs a default."""

    @classmethod
    @abstractmethod
    def parse(cls, text: str) -> Self | None:
        """`text` is the message without the polite words at its start and the punctuation at its end."""

    @abstractmethod
    def answer(self, found: SearchView | None, latest: SearchView) -> tuple[str, Shape]:
        """The reply's text and its fields. `found` is the search whose chain is meant, if there is one."""


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


@cache
def feature_intents() -> list[type[FeatureIntent]]:
    return list(features.load("chat", "INTENT"))


_FollowUp = Why | SearchAgain | ChangeEnd | Swap | Lift | Share | FeatureIntent
Intent = Command | AboutPeople | _FollowUp | Explore | SupplyPhoto

COMMANDS: dict[str, Intent] = {command.name.lower(): command for command in Command} | {
    "shorter": SearchAgain("shorter"),
    "stronger": SearchAgain("stronger"),
    "another": SearchAgain("another"),
    "keep_going": SearchAgain(None),
    "swap": Swap(),
    "share": Share(),
    "many": ManyPeople(),
    "clear": Lift(None),
}
"""Those that name nobody, by their names in `words.toml`."""


def named(command: str, names: Sequence[str], stated: Constraints = ()) -> Intent | None:
    """The intent that has this name. None unless it can take all of the people and the constraints."""
    intent = None if names else COMMANDS.get(command)
    match command, names:
        case "link", [_, *_]:
            intent = ManyPeople(tuple(names)) if names[2:] else FindChain(tuple(names))
        case "survey", [_, *_]:
            intent = Survey(tuple(names))
        case "to" | "from", [name]:
            intent = ChangeEnd("b" if command == "to" else "a", name)
        case ("instead", [new, old]) | ("replace", [old, new]):
            intent = ChangeEnd("b", new, instead_of=old)
        case "steer", [] if stated:
            intent = SearchAgain("any")
        case "why" | "explore", [] | [_]:
            intent = Why(*names) if command == "why" else Explore(*names)
    if isinstance(intent, AboutPeople | ChangeEnd | Swap | SearchAgain):
        return replace(intent, stated=stated)
    return None if stated else intent
