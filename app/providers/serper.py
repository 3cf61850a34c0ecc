"""Serper: Google's image results, resold."""

from typing import Protocol

import httpx
from pydantic import NonNegativeFloat

from app.errors import ServiceError
from app.evidence.queries import Query
from app.providers.base import (
    LONG_PAGE,
    Endpoint,
    Envelope,
    Service,
    WebResult,
    member,
    strip_operators,
    to_listings,
)
from app.search.ports import Results

URL = "https://google.serper.dev"
SERVICE = Service(
    "serper", "Serper", "SAMEFRAME_SERPER_URL", "Check SAMEFRAME_SERPER_API_KEY.", cools_down=True
)
LONG_PAGES = "serper_long_pages"
"""A free account may be refused these and still get short ones, so they have a cooldown of their own."""

CREDIT_USD = 0.001
SHORT_PAGE = 10
_CREDITS = {SHORT_PAGE: 1, LONG_PAGE: 2}
_DAY = 24 * 3600.0


class Cooldowns(Protocol):
    async def in_cooldown(self, service: str) -> bool: ...

    async def note(self, service: str, error: ServiceError | None) -> None: ...


class _Image(WebResult):
    image: str | None = member("imageUrl")
    page: str | None = member("link")
    thumbnail: str | None = member("thumbnailUrl")


class _Reply(Envelope):
    searchParameters: object = None
    images: list[_Image] = []
    credits: NonNegativeFloat | None = None


class Serper:
    name = SERVICE.name
    states_licences = False
    usd = _CREDITS[LONG_PAGE] * CREDIT_USD
    keep_seconds = _DAY

    def __init__(
        self,
        client: httpx.AsyncClient,
        *,
        key: str,
        url: str | None = None,
        cooldowns: Cooldowns | None = None,
    ) -> None:
        self._api = Endpoint(SERVICE, client, f"{url or URL}/images", {"X-API-KEY": key}, _refusal)
        self._cooldowns = cooldowns

    async def search(self, query: Query) -> Results:
        """A long page that is refused costs nothing, so asking for a short one is the same attempt."""
        if self._cooldowns and await self._cooldowns.in_cooldown(LONG_PAGES):
            return await self._page(query, SHORT_PAGE)
        try:
            return await self._page(query, LONG_PAGE)
        except ServiceError as error:
            if error.code != "not_in_plan":
                raise
        results = await self._page(query, SHORT_PAGE)
        if self._cooldowns:
            problem = "gives this free account ten results a query in place of 100, so fewer chains are found"
            remedy = "Buy credits at serper.dev, and run `sameframe doctor` to go back to 100 at once."
            limit = SERVICE.error("not_in_plan", problem, remedy, cooldown_seconds=_DAY)
            await self._cooldowns.note(LONG_PAGES, limit)
        return results

    async def _page(self, query: Query, size: int) -> Results:
        words = strip_operators(query.text)
        body = {"q": words, "num": size, "hl": "en", "autocorrect": False, "safe": "active"}
        reply = await self._api.ask(_Reply, json=body)
        credits = _CREDITS[size] if reply.credits is None else reply.credits
        return Results(to_listings(self.name, reply.images), credits * CREDIT_USD)


def _refusal(status: int, said: str) -> ServiceError | None:
    remedy = "Buy credits at serper.dev, or add another image source."
    if "free account" in said:
        return SERVICE.error("not_in_plan", "does not allow this query on a free account", remedy)
    if status in (400, 402) and "credits" in said:
        return SERVICE.error("out_of_credit", remedy=remedy)
    return None
