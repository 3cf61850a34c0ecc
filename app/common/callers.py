"""Who is asking, what they may do, and how often."""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from cachetools import TTLCache

from app.common.shapes import Failure
from app.errors import SETUP_FAULTS, Forbidden, SignInNeeded, TooMany

VISITOR_PREFIX = "visitor:"
"""Begins the `owner` of every visitor, and of nobody else."""

_MAX_CLIENTS = 50_000
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z`])")
_FOR_THE_OPERATOR = re.compile(
    r"\b(SAMEFRAME|AWS|HTTPS|SSL)_[A-Z]|`(uv|sameframe) (sync|restore)|server's log"
)
_ASK_THE_OPERATOR = "Only whoever runs this server can put that right. Tell them, or try again later."

Role = Literal["operator", "member", "visitor", "reader"]
"""A member holds a token. A visitor is anyone on a public server. A reader can only open shared links."""


@dataclass(frozen=True)
class Caller:
    role: Role
    owner: str
    """Whose history and rejections these are. It is not a secret, and grants nothing."""
    client: str
    """What the per-client limits count against: a token or an address."""

    @property
    def is_operator(self) -> bool:
        return self.role == "operator"

    @property
    def may_search(self) -> bool:
        return self.role != "reader"

    def controls(self, owner: str) -> bool:
        return self.is_operator or (self.may_search and owner == self.owner)

    def require_entry(self) -> None:
        if not self.may_search:
            raise SignInNeeded

    def require_control(self, owner: str) -> None:
        self.require_entry()
        if not self.controls(owner):
            raise Forbidden("Only whoever started it can do that. A shared link is for reading.")

    @property
    def is_trusted(self) -> bool:
        """The operator or a token holder."""
        return self.role in ("operator", "member")

    def require_trust(self, what: str) -> None:
        """`what` reads as in "Batches"."""
        self.require_entry()
        if not self.is_trusted:
            raise Forbidden(f"{what} are for the operator and token holders. Sign in, or send a token.")

    def require_operator(self, action: str = "do that") -> None:
        self.require_entry()
        if not self.is_operator:
            raise Forbidden(f"Only the operator can {action}.")

    def advice(self, text: str) -> str:
        """For someone with no token, the text without its sentences about settings and logs."""
        if self.is_trusted:
            return text
        return " ".join(each for each in _SENTENCE_END.split(text) if not _FOR_THE_OPERATOR.search(each))

    def remedy(self, code: str, remedy: str) -> str:
        """What this caller can do about the `ServiceError` that has this code and remedy."""
        if self.is_trusted or not remedy:
            return remedy
        # A network fault's remedy may end with something that anyone can try instead.
        beyond_them = code in SETUP_FAULTS and code != "unreachable"
        return (not beyond_them and self.advice(remedy)) or _ASK_THE_OPERATOR

    def failure(self, failure: Failure | None) -> Failure | None:
        """A job's failure, as this caller is told of it."""
        if failure is None:
            return None
        message = self.advice(failure.message) or failure.message
        return failure.model_copy(
            update={"message": message, "remedy": self.remedy(failure.code, failure.remedy)}
        )


OPERATOR = Caller(role="operator", owner="operator", client="operator")
"""Whoever runs a command. They share their history with the operator's browser."""
NOBODY = Caller(role="reader", owner="", client="")


class ClientRateLimiter:
    """A sliding window for each client, in this process. `what` reads as in "60 searches an hour"."""

    def __init__(
        self, limit: int, seconds: float, what: str, *, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit = limit
        self._seconds = seconds
        self._what = what
        self._clock = clock
        self._uses = TTLCache[str, deque[float]](_MAX_CLIENTS, ttl=seconds, timer=clock)

    def check(self, client: str) -> None:
        """Raises TooMany if the client has no use left."""
        uses = self._recent(client)
        if len(uses) >= self._limit:
            wait = uses[0] + self._seconds - self._clock()
            message = f"The limit is {self._limit} {self._what}. Try again in {_spell(wait)}."
            raise TooMany("rate_limited", message, wait)

    def take(self, client: str) -> None:
        self.check(client)
        uses = self._recent(client)
        uses.append(self._clock())
        self._uses[client] = uses

    def _recent(self, client: str) -> deque[float]:
        uses = self._uses.get(client) or deque()
        while uses and uses[0] <= self._clock() - self._seconds:
            uses.popleft()
        return uses


def _spell(seconds: float) -> str:
    return f"{seconds / 60:.0f} minutes" if seconds > 90 else f"{max(seconds, 2):.0f} seconds"
