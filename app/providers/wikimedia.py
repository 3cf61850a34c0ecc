"""The MediaWiki API client that Commons and Wikidata share, and the queue that rate-limits its requests.

docs/services.md links to Wikimedia's rules, and says where we depart from them.
"""

import asyncio
import math
import re
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from app.common.rate_limits import (
    LocalRateLimiter,
    RateLimiter,
    Requester,
    current_requester,
    has_priority,
    waiting_in_queue,
)
from app.common.retries import LONGEST_WAIT_SECONDS
from app.errors import NoSuchEntity, ServiceError
from app.providers.base import REPLY_SECONDS, Api, Envelope, ReplyModel, Service, member, parse, retry_after

SharedLimiterFactory = Callable[[str, float, float], RateLimiter | None]
"""Makes a rate limit that holds across processes, from a name, a number of calls and their seconds."""

# Requests go one at a time, but one that has had no answer for this long no longer holds up the next.
STALLED_SECONDS = 3.0
# Wikimedia's ceiling. The last of these is kept for names.
MAX_OPEN = 3
PER_SECOND = 4
CALLS_FOR_TWO_NAMES = 3
# Enough to resolve two names and show a first preview.
RESERVED_CALLS = 6
SUGGESTION_CALLS = 2
_MINUTE = 60

ITEM_ID = re.compile(r"Q[1-9][0-9]{0,11}")
SHORTEST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS = 5.0, 600.0
# Short enough that a look-up whose request hangs has time to send it again.
URGENT_REPLY_SECONDS = 5.0

R = TypeVar("R", bound="ApiReply")


@dataclass(eq=False)
class _Request:
    requester: Requester
    urgent: bool
    may_start: asyncio.Event = field(default_factory=asyncio.Event)
    stalls_at: float = math.inf


class WikimediaQueue:
    """Decides whose request goes next, and when.

    Name look-ups go first. Then comes the client with the fewest calls this minute, and among that client's
    requests, the one whose requester has made the fewest.
    """

    def __init__(self, per_minute: int, shared_limiter: SharedLimiterFactory) -> None:
        others = per_minute - max(per_minute // 10, min(CALLS_FOR_TWO_NAMES, per_minute // 3))
        self._minute = LocalRateLimiter(per_minute, _MINUTE)
        # A limit above Wikimedia's 200 a minute is for a mirror or a higher tier, and scales the second's.
        self._limits = (self._minute, LocalRateLimiter(max(PER_SECOND, PER_SECOND * per_minute / 200), 1))
        # These spread the other calls over the minute, or a crowd would use it up and leave a long silence.
        self._limits_of_others = (
            *self._limits,
            LocalRateLimiter(others, _MINUTE),
            LocalRateLimiter(max(PER_SECOND - 1, others / _MINUTE), 1),
        )
        self._shared = shared_limiter("wikimedia", per_minute, _MINUTE)
        self._shared_by_others = shared_limiter("wikimedia, but for names", others, _MINUTE)
        self._waiting: list[_Request] = []
        self._open: list[_Request] = []
        self._started: deque[tuple[float, Requester]] = deque()
        self._calls: Counter[Requester | str] = Counter()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        """Whether a suggestion would eat into the calls that are kept for searches."""
        promised = SUGGESTION_CALLS * sum(request.urgent for request in (*self._waiting, *self._open))
        spare = self._minute.free - promised - max(RESERVED_CALLS, self._minute.calls // 2)
        return spare < SUGGESTION_CALLS

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until one request may be sent, and send it inside."""
        request = _Request(current_requester(), has_priority())
        try:
            with waiting_in_queue():
                if self._shared_by_others and not request.urgent:
                    await self._shared_by_others.wait()
                self._waiting.append(request)
                self._advance()
                await request.may_start.wait()
                if self._shared:
                    await self._shared.wait()
            request.stalls_at = time.monotonic() + STALLED_SECONDS
            self._advance()
            yield
        finally:
            for requests in (self._waiting, self._open):
                if request in requests:
                    requests.remove(request)
            self._advance()

    def _advance(self) -> None:
        """Start the next request if it may go, or else come back when it may."""
        if self._timer:
            self._timer.cancel()
        if not self._waiting:
            return
        self._forget_old_calls()
        request = min(self._waiting, key=self._place)
        limits = self._limits if request.urgent else self._limits_of_others
        if len(self._open) >= (MAX_OPEN if request.urgent else MAX_OPEN - 1):
            return
        now = time.monotonic()
        waits = [limit.seconds_until_free for limit in limits] + [r.stalls_at - now for r in self._open]
        if (wait := max(waits)) > 0:
            if wait < math.inf:
                self._timer = asyncio.get_running_loop().call_later(wait, self._advance)
            return
        for limit in limits:
            limit.take()
        self._started.append((now, request.requester))
        self._calls.update((request.requester, request.requester.client))
        self._waiting.remove(request)
        self._open.append(request)
        request.may_start.set()

    def _place(self, request: _Request) -> tuple[bool, int, int]:
        return not request.urgent, self._calls[request.requester.client], self._calls[request.requester]

    def _forget_old_calls(self) -> None:
        while self._started and self._started[0][0] < time.monotonic() - _MINUTE:
            _, requester = self._started.popleft()
            self._calls -= Counter((requester, requester.client))


def user_agent(contact: str | None) -> str:
    """Wikimedia's required form. Downloads from its image hosts need it too."""
    about = quote(contact, safe=" @:/+,;=?&%#") if contact else "no contact given"
    return f"Sameframe/{version('sameframe')} ({about})"


class ApiReply(Envelope):
    error_code: str | None = member("error", "code")
    error_id: str | None = member("error", "id")


class Statement(ReplyModel):
    value: object = member("mainsnak", "datavalue", "value")
    rank: str = "normal"


def statement_values(statements: Sequence[Statement]) -> list[str]:
    """The item ids or strings that are stated, leaving out deprecated and unknown values."""
    stated = (statement.value for statement in statements if statement.rank != "deprecated")
    found = (value.get("id") if isinstance(value, dict) else value for value in stated)
    return list(dict.fromkeys(value for value in found if isinstance(value, str)))


def _without_sources(part: dict[str, Any]) -> dict[str, Any]:
    """Drops most of a record's weight. Without a hook, `json` would also hold the GIL until it had done."""
    part.pop("references", None)
    part.pop("qualifiers", None)
    return part


class Wikimedia:
    def __init__(
        self,
        client: httpx.AsyncClient,
        *,
        contact: str | None,
        per_minute: int,
        shared_limiter: SharedLimiterFactory = lambda *_: None,
    ) -> None:
        """`shared_limiter` makes the limits that this process has in common with others."""
        self._client = client
        self._headers = {"User-Agent": user_agent(contact)}
        self._queue = WikimediaQueue(per_minute, shared_limiter)
        self._quiet_until = 0.0

    @property
    def busy(self) -> bool:
        """Whether calls are too scarce just now to spend on a suggestion."""
        return self._queue.busy or time.monotonic() < self._quiet_until

    async def get(self, service: Service, url: str, shape: type[R], params: Mapping[str, str | int]) -> R:
        while True:
            if (quiet := self._quiet_until - time.monotonic()) > LONGEST_WAIT_SECONDS:
                raise service.error("rate_limited", retry_after=quiet)
            if quiet > 0:
                await asyncio.sleep(quiet)
            async with self._queue.turn():
                # Wikimedia may have asked for quiet while this request was in the queue.
                if time.monotonic() >= self._quiet_until:
                    return await self._send(service, url, shape, params)

    async def _send(self, service: Service, url: str, shape: type[R], params: Mapping[str, str | int]) -> R:
        api = Api(service, self._client, f"{url}/w/api.php", self._headers)
        seconds = URGENT_REPLY_SECONDS if has_priority() else REPLY_SECONDS
        response = await api.send(seconds, params={**params, "format": "json"})
        if response.status_code == 429:
            raise self._back_off(service, response)
        if not response.is_success:
            raise service.failure(response)
        # Twenty famous people's records are megabytes of JSON.
        reply = await asyncio.to_thread(parse, service, shape, response.content, object_hook=_without_sources)
        if reply.error_code in ("maxlag", "ratelimited"):
            raise self._back_off(service, response)
        if reply.error_code == "no-such-entity":
            message = f"{service.title} does not know an id that we sent."
            raise NoSuchEntity(service.name, message, reply.error_id)
        if reply.error_code:
            remedy = "Update Sameframe, and report this if it goes on."
            raise service.refusal(200, reply.error_code) or service.error(
                "refused", "refused the request", remedy
            )
        return reply

    def _back_off(self, service: Service, response: httpx.Response) -> ServiceError:
        """Pause every caller, not only the one that Wikimedia told to wait."""
        seconds = retry_after(response)
        seconds = SHORTEST_BACKOFF_SECONDS if seconds is None else seconds
        self._quiet_until = time.monotonic() + min(seconds, LONGEST_BACKOFF_SECONDS)
        return service.error("rate_limited", retry_after=seconds)
