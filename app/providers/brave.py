"""Brave image search."""

import httpx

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

URL = "https://api.search.brave.com"
SERVICE = Service(
    "brave", "Brave image search", "SAMEFRAME_BRAVE_URL", "Check SAMEFRAME_BRAVE_API_KEY.", cools_down=True
)
MAX_WORDS = 50
MAX_CHARACTERS = 400


class _Image(WebResult):
    image: str | None = member("properties", "url")
    page: str | None = member("url")
    thumbnail: str | None = member("thumbnail", "src")


class _Reply(Envelope):
    query: object = None
    results: list[_Image] = []


class Brave:
    name = SERVICE.name
    states_licences = False
    usd = 0.005
    keep_seconds = 0.0

    def __init__(self, client: httpx.AsyncClient, *, key: str, url: str | None = None) -> None:
        address = f"{url or URL}/res/v1/images/search"
        self._api = Endpoint(SERVICE, client, address, {"X-Subscription-Token": key}, _refusal)

    async def search(self, query: Query) -> Results:
        words = " ".join(strip_operators(query.text).split()[:MAX_WORDS])[:MAX_CHARACTERS]
        # Any count costs the same.
        params = {"q": words, "count": LONG_PAGE, "safesearch": "strict", "spellcheck": "false"}
        reply = await self._api.ask(_Reply, params=params)
        return Results(to_listings(self.name, reply.results), self.usd)


def _refusal(status: int, said: str) -> ServiceError | None:
    if status == 402 or "quota_limited" in said:
        remedy = "Raise the limit in Brave's dashboard, or add another image source."
        return SERVICE.error("out_of_credit", remedy=remedy)
    if "subscription_token_invalid" in said:
        return SERVICE.error("bad_key")
    if "option_not_in_plan" in said:
        return SERVICE.error(
            "not_in_plan", "is not in this key's plan", "Choose a plan that includes images."
        )
    return None
