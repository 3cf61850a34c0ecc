"""What a page or a program needs to know before it asks for anything."""

from typing import Self

from app.budget import Budgets
from app.common.callers import Caller, Role
from app.common.shapes import Shape


class Prices(Shape):
    """List prices in dollars."""

    search_call: float
    """Of the dearest image source in use."""
    rekognition_call: float


class Limits(Shape):
    default_budgets: Budgets
    max_budgets: Budgets
    searches_per_hour: int
    daily_spend_usd: float


class ServerView(Shape):
    version: str
    mode: str
    """`live` or `demo`."""
    demo: bool
    notice: str | None
    """In demo mode, says that all of it is invented."""
    examples: tuple[tuple[str, str], ...]
    """Pairs of names to try."""
    prices: Prices
    limits: Limits
    sign_in_offered: bool
    """Whether the server has any tokens."""


class StatusView(ServerView):
    role: Role
    may_search: bool
    signed_in: bool

    @classmethod
    def of(cls, server: ServerView, caller: Caller) -> Self:
        signed_in = server.sign_in_offered and caller.role in ("operator", "member")
        return cls(**dict(server), role=caller.role, may_search=caller.may_search, signed_in=signed_in)
