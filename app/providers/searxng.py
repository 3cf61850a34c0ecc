"""A SearXNG instance of the operator's own."""

import httpx

from app.evidence.photos import Listing
from app.providers.failures import MISCONFIGURED_REST_SECONDS, Service
from app.providers.text import MOST_FREE_RESULTS, listings, search_words
from app.providers.wire import Wire, parse, retry_after, send
from app.search.queries import Query

SERVICE = Service("searxng", "SearXNG", "SAMEFRAME_SEARXNG_URL")


class _Result(Wire):
    img_src: str | None = None
    url: str | None = None
    title: str | None = None


class _Reply(Wire):
    results: list[_Result]
    unresponsive_engines: list[object] = []


class Searxng:
    name = SERVICE.name
    usd = 0.0
    # It has no terms of its own, but the engines that it asks have.
    keep_seconds = 0.0

    def __init__(self, client: httpx.AsyncClient, *, url: str) -> None:
        self._client = client
        self._url = f"{url.rstrip('/')}/search"

    async def search(self, query: Query) -> list[Listing]:
        response = await send(
            SERVICE,
            self._client,
            self._url,
            params={"q": search_words(query.text), "categories": "images", "format": "json", "safesearch": 2},
        )
        if response.status_code == 403:
            remedy = "Add `json` to `search.formats` in the instance's settings.yml."
            raise SERVICE.error(
                "disabled", "does not serve JSON", remedy, rest_seconds=MISCONFIGURED_REST_SECONDS
            )
        if not response.is_success:
            raise SERVICE.by_status(response.status_code, retry_after(response))
        reply = parse(SERVICE, _Reply, response.content)
        if not reply.results and reply.unresponsive_engines:
            remedy = "Try again, or see the instance's /stats page for the engines that fail."
            raise SERVICE.error("unavailable", "got no answer from its engines", remedy, retryable=True)
        results = reply.results[: 5 * MOST_FREE_RESULTS]
        return listings(self.name, ((r.img_src, r.url, r.title) for r in results))[:MOST_FREE_RESULTS]
