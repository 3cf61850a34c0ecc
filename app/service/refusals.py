"""Why a well-formed request is turned away. Nothing was spent.

Refusal
├── SignInNeeded
├── Forbidden
├── Conflict     it does not fit what has already happened
└── TryLater     carries the wait
    ├── TooMany  this client is over a limit
    └── Busy     the queue is full, or the day's money is spent
"""

import math

from app.errors import SameframeError


class Refusal(SameframeError):
    pass


class SignInNeeded(Refusal):
    def __init__(self, message: str = "Sign in, or send a token as `Authorization: Bearer TOKEN`.") -> None:
        super().__init__("sign_in_needed", message)


class Forbidden(Refusal):
    def __init__(self, message: str, code: str = "forbidden") -> None:
        super().__init__(code, message)


class Conflict(Refusal):
    pass


class TryLater(Refusal):
    def __init__(self, code: str, message: str, retry_after: float) -> None:
        super().__init__(code, message)
        self.retry_after = max(1, math.ceil(retry_after))
        """Whole seconds."""


class TooMany(TryLater):
    pass


class Busy(TryLater):
    pass
