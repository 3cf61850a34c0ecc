"""A SearXNG instance of the operator's own."""

import httpx

from app.errors import ServiceError
from app.evidence.queries import Query
from app.providers.base import Endpoint, ReplyModel, Service, WebResult, member, strip_operators, to_listings
from app.search.ports import Results

SERVICE = Service("searxng", "SearXNG", "SAMEFRAME_SEARXNG_URL")
# The `images` category would add stock photos, museums and icons. An instance skips a name that it lacks.
DEFAULT_ENGINES = "google images,bing images,duckduckgo images,brave.images"


class _Image(WebResult):
    template: str = "images.html"
    image: str | None = member("img_src")
    page: str | None = member("url")
    thumbnail: str | None = member("thumbnail_src")


class _Reply(ReplyModel):
    results: list[_Image]
    unresponsive_engines: list[object] = []


class Searxng:
    name = SERVICE.name
    states_licences = False
    usd = 0.0
    # It has no terms of its own, but the engines that it asks have.
    keep_seconds = 0.0

    def __init__(self, client: httpx.AsyncClient, *, url: str, engines: str | None = None) -> None:
        self._api = Endpoint(SERVICE, client, f"{url}/search", {}, _refusal)
        self._params = {"engines": engines or DEFAULT_ENGINES, "format": "json", "safesearch": "2"}

    async def search(self, query: Query) -> Results:
        reply = await self._api.ask(_Reply, params=self._params | {"q": strip_operators(query.text)})
        if not reply.results and reply.unresponsive_engines:
            remedy = "Try again, or see the instance's /stats page for the engines that fail."
            raise SERVICE.error("unavailable", "got no answer from its engines", remedy)
        images = [image for image in reply.results if image.template == "images.html"]
        # An instance that knows none of the engines searches for web pages instead.
        if reply.results and not images:
            remedy = "Set SAMEFRAME_SEARXNG_ENGINES to image engines that the instance's /preferences lists."
            raise SERVICE.error("disabled", "has none of our image engines", remedy)
        return Results(to_listings(self.name, images), self.usd)


def _refusal(status: int, said: str) -> ServiceError | None:
    if status == 403:
        remedy = "Add `json` to `search.formats` in the instance's settings.yml."
        return SERVICE.error("disabled", "does not serve JSON", remedy)
    if status == 429:
        remedy = "Its limiter allows 4 API calls an hour. Set `server.limiter` to false in its settings.yml."
        return SERVICE.error("rate_limited", remedy=remedy)
    return None
