"""What Commons and Wikidata share: the User-Agent, the pace, one request at a time, and statements."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import quote

import httpx

from app.errors import ServiceError
from app.providers.failures import MISCONFIGURED_REST_SECONDS, Service
from app.providers.pace import LocalPace
from app.providers.wire import Envelope, Wire, parse, retry_after, send
from app.retries import LONGEST_WAIT_SECONDS
from app.search.budget import Pace

ITEM_ID = re.compile(r"Q[1-9][0-9]{0,11}")
SHORTEST_BACKOFF_SECONDS = 5.0
# Enough to resolve two names and show a first preview.
RESERVED_CALLS = 6
SUGGESTION_CALLS = 2

R = TypeVar("R", bound="ApiReply")


def user_agent(contact: str | None) -> str:
    """Wikimedia's required form. Downloads from its image hosts need it too."""
    about = quote(contact, safe=" @:/+,;=?&%#") if contact else "no contact given"
    return f"Sameframe/{version('sameframe')} ({about})"


class ApiError(Wire):
    code: str
    id: str | None = None


class ApiReply(Envelope):
    error: ApiError | None = None


class NoSuchEntity(ServiceError):
    """One unknown id made the API refuse a whole batch."""

    def __init__(self, service: Service, entity_id: str | None) -> None:
        super().__init__(service.name, "no_such_entity", f"{service.title} does not know an id that we sent.")
        self.entity_id = entity_id


class _Value(Wire):
    value: object


class _Snak(Wire):
    datavalue: _Value | None = None


class Statement(Wire):
    mainsnak: _Snak
    rank: str = "normal"


def values(statements: Sequence[Statement]) -> list[str]:
    """The item ids or strings that are stated, leaving out deprecated and unknown values."""
    stated = [
        s.mainsnak.datavalue.value for s in statements if s.mainsnak.datavalue and s.rank != "deprecated"
    ]
    found = (value.get("id") if isinstance(value, dict) else value for value in stated)
    return list(dict.fromkeys(value for value in found if isinstance(value, str)))


class Wikimedia:
    def __init__(
        self,
        client: httpx.AsyncClient,
        *,
        contact: str | None,
        per_minute: float,
        shared_pace: Pace | None = None,
    ) -> None:
        """`shared_pace` is the limit that this process has in common with others."""
        self._client = client
        self._headers = {"User-Agent": user_agent(contact)}
        self._pace = LocalPace(per_minute, 60)
        self._shared_pace = shared_pace
        self._turn = asyncio.Lock()
        self._queued = 0
        self._quiet_until = 0.0

    @property
    def busy(self) -> bool:
        """Whether a suggestion would have to wait, or would eat into the calls kept for searches."""
        spare = self._pace.free - self._queued * SUGGESTION_CALLS - max(RESERVED_CALLS, self._pace.calls // 2)
        return spare < SUGGESTION_CALLS or time.monotonic() < self._quiet_until

    async def get(self, service: Service, url: str, shape: type[R], params: Mapping[str, str | int]) -> R:
        self._queued += 1
        try:
            async with self._turn:
                await self._wait(service)
                response = await send(
                    service,
                    self._client,
                    f"{url.rstrip('/')}/w/api.php",
                    params={**params, "format": "json"},
                    headers=self._headers,
                )
                if not response.is_success:
                    raise self._http_failure(service, response)
                reply = parse(service, shape, response.content)
                if reply.error:
                    raise self._api_failure(service, reply.error, response)
                return reply
        finally:
            self._queued -= 1

    async def _wait(self, service: Service) -> None:
        quiet = self._quiet_until - time.monotonic()
        if quiet > LONGEST_WAIT_SECONDS:
            raise service.rate_limited(quiet)
        if quiet > 0:
            await asyncio.sleep(quiet)
        await self._pace.wait()
        if self._shared_pace:
            await self._shared_pace.wait()

    def _http_failure(self, service: Service, response: httpx.Response) -> ServiceError:
        if response.status_code == 429:
            return self._back_off(service, response)
        if response.status_code == 403:
            remedy = "Set SAMEFRAME_CONTACT to your email address or web page, as Wikimedia's policy asks."
            return service.error(
                "refused", "refused this client", remedy, rest_seconds=MISCONFIGURED_REST_SECONDS
            )
        return service.by_status(response.status_code, retry_after(response))

    def _api_failure(self, service: Service, error: ApiError, response: httpx.Response) -> ServiceError:
        if error.code in ("maxlag", "ratelimited"):
            return self._back_off(service, response)
        if error.code == "no-such-entity":
            return NoSuchEntity(service, error.id)
        return service.error("refused", "refused the request", "Try again later.")

    def _back_off(self, service: Service, response: httpx.Response) -> ServiceError:
        """Keep every caller quiet, not only the one that was told to be."""
        seconds = retry_after(response)
        seconds = SHORTEST_BACKOFF_SECONDS if seconds is None else seconds
        self._quiet_until = time.monotonic() + min(seconds, MISCONFIGURED_REST_SECONDS)
        return service.rate_limited(seconds)
