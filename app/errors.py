"""Every error that Sameframe raises on purpose.

SameframeError
├── BadInput                the caller can mend it; nothing was spent
│   ├── InvalidInput        names each field that is wrong; in `common.shapes`
│   ├── NotFound
│   └── UnresolvedName      carries choices; in `evidence.people`
├── Refusal                 a well-formed request is turned away; nothing was spent
│   ├── SignInNeeded
│   ├── Forbidden
│   ├── Conflict            it does not fit what has already happened
│   └── TryLater            carries the wait
│       ├── TooMany         this client is over a rate limit
│       └── Busy            the server cannot take it now
│           └── QueueFull
├── BadSettings             the operator can mend it; stops the start
│   └── DatabaseInUse
├── ServiceError            an outside service failed
│   ├── DailyCapReached
│   │   └── ShareSpent      one address's part of the cap, on a public server
│   ├── DatabaseUnavailable
│   │   └── DatabaseDamaged
│   ├── NoSuchEntity        Wikimedia does not know an id
│   └── PictureUnavailable  a job needs a picture whose host is busy
├── PhotoSkipped            one picture is unusable; the work goes on
├── InvalidAnswer           a model's answer cannot be used; also a ValueError
├── BudgetSpent             one of a job's budgets cannot pay for a call
└── JobOver                 the job ended, or another worker took it over

Two more have to derive from a library's class to pass through that library, so they are defined where
it is used: `HttpProblem` (FastAPI) and `BrokenProxy` (httpx).
"""

import math
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel


SETUP_FAULTS = frozenset(
    {
        *("access_denied", "bad_key", "bad_reply", "bad_settings", "disabled", "gone", "no_credentials"),
        *("not_in_plan", "out_of_credit", "proxy_failed", "refused", "unreachable", "unserved_location"),
    }
)
"""The codes of a `ServiceError` that comes from the operator's keys, accounts or network."""


class SameframeError(Exception):
    """`code` is a stable snake_case word for programs. `message` is for people, and never holds a key."""

    problem: "BaseModel | None" = None
    """The API's reply, if a client made this error from one."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class BadInput(SameframeError):
    pass


class NotFound(BadInput):
    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class Refusal(SameframeError):
    pass


class SignInNeeded(Refusal):
    remedy = "A program sends its token as `Authorization: Bearer TOKEN`."

    def __init__(self, message: str = "You need to sign in to do that.") -> None:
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


class QueueFull(Busy):
    def __init__(self, most: int) -> None:
        super().__init__("queue_full", f"{most} jobs are waiting already. Try again shortly.", retry_after=10)


class BadSettings(SameframeError):
    def __init__(self, message: str) -> None:
        super().__init__("bad_settings", message)


class DatabaseInUse(BadSettings):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"Another Sameframe process is running the jobs in {file}. Use that one, stop it, or set "
            "another SAMEFRAME_DATA_DIR. Several processes need a PostgreSQL SAMEFRAME_DATABASE_URL."
        )
        self.code = "database_in_use"


@dataclass(eq=False)
class ServiceError(SameframeError):
    service: str
    code: str
    message: str
    _: KW_ONLY
    remedy: str = ""
    retryable: bool = False
    retry_after: float | None = None
    """The wait that the service asked for, in seconds."""
    billed: bool = False
    """The call was or may have been billed (a timeout, a cut-off answer), so its claim stands."""
    cooldown_seconds: float = 0
    """How long searches should try the other sources first: this one is out of credit, or gone."""

    def __str__(self) -> str:
        return self.message


class DailyCapReached(ServiceError):
    _LIMIT = "today's spending cap of ${:g}"
    _SETTING = "SAMEFRAME_DAILY_SPEND_USD"

    def __init__(self, cap_usd: float, needed_usd: float | None = None) -> None:
        """Give `needed_usd` if some of the cap is left, but less than that."""
        limit = self._LIMIT.format(cap_usd)
        message = f"{limit.capitalize()} has been reached."
        if needed_usd:
            message = f"This needs at least ${needed_usd:.3f}, which is more than is left of {limit}."
        remedy = f"Try again after midnight UTC. To allow more, raise {self._SETTING}."
        super().__init__("sameframe", "daily_cap", message, remedy=remedy)


class ShareSpent(DailyCapReached):
    _LIMIT = "today's limit of ${:g} for your network address"
    _SETTING = "SAMEFRAME_VISITOR_SHARE"


class DatabaseUnavailable(ServiceError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "database",
            "database_unavailable",
            "The database cannot be reached.",
            remedy="Check that it is running and has room, and that SAMEFRAME_DATABASE_URL is right.",
        )
        self.cause = cause
        """In the driver's words, which may name a host: for the operator alone."""


class DatabaseDamaged(DatabaseUnavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.message = "The database is damaged."
        self.remedy = "Stop the server, and put a back-up in its place: `sameframe restore FILE --replace`."


class NoSuchEntity(ServiceError):
    """One unknown id made Wikimedia's API refuse a whole batch."""

    def __init__(self, service: str, message: str, entity_id: str | None) -> None:
        super().__init__(service, "no_such_entity", message)
        self.entity_id = entity_id


class PictureUnavailable(ServiceError):
    def __init__(self, message: str) -> None:
        remedy = "Try again in a few minutes."
        super().__init__("sameframe", "picture_unavailable", message, remedy=remedy, retryable=True)


class PhotoSkipped(SameframeError):
    def __init__(
        self, code: str, message: str, *, temporary: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(code, message)
        self.temporary = temporary
        """The host was busy, slow or out of reach, so nothing is known about the picture itself."""
        self.retry_after = retry_after
        """The wait that the host asked for, in seconds."""


class InvalidAnswer(SameframeError, ValueError):
    """The message is ours and quotes none of the answer, so it is safe to log."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid_answer", message)


class BudgetSpent(SameframeError):
    """`kind` is a kind of call, or `usd`."""

    def __init__(self, kind: str, limit: float) -> None:
        message = f"The budget of {limit} {kind} calls is spent."
        if kind == "usd":
            message = f"What is left of the budget of ${limit:g} does not cover the next call."
        super().__init__("budget_spent", message)
        self.kind = kind


class JobOver(SameframeError):
    def __init__(self) -> None:
        super().__init__("job_over", "The job has ended, or another worker has taken it over.")
