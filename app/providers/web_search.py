"""Image search on the web: Serper, Brave, SearXNG and Google. Each is one request and one list of results."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import httpx
from pydantic import NonNegativeFloat

from app.errors import ServiceError
from app.evidence.photos import Listing
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.providers.base import (
    Api,
    Envelope,
    ReplyModel,
    Service,
    http_url,
    member,
    strip_html,
    strip_operators,
)
from app.search.ports import Results
from app.store.coordination import ServiceStates

LONG_PAGE = 100
"""The most results that are read of one answer."""
SHORT_PAGE = 10
_DAY = 24 * 3600.0
# Instagram and Facebook give a picture to search engines' crawlers, and a web page to everyone else.
_CRAWLER_HOSTS = ("lookaside.instagram.com", "lookaside.fbsbx.com", "lookaside.facebook.com")


class _Result(ReplyModel):
    """One result, unchecked. Each source says where its reply has these."""

    image: str | None = None
    page: str | None = None
    title: str | None = None
    thumbnail: str | None = None


class _WebSearch:
    name: str
    states_licences = False
    keep_seconds = 0.0
    """Google's and Brave's terms allow no longer. SearXNG has none, but the engines that it asks have."""

    def __init__(self, client: httpx.AsyncClient, url: str | None, path: str, key: Mapping[str, str]) -> None:
        """`key` is the header that holds it."""
        self._service = Service.named(self.name)
        self._api = Api(self._service, client, f"{url or self._service.url}{path}", key)

    def _listings(self, results: Sequence[_Result]) -> list[Listing]:
        """Each picture once.

        A link that is never a picture takes no place. The engine's thumbnail of it is too small for all but
        large faces, so it comes last.
        """
        found: dict[str, Listing] = {}
        for result in results[:LONG_PAGE]:
            link = http_url(result.image)
            address = urlsplit(link)
            if address.path.lower().endswith(".svg"):  # a drawing, and so is its thumbnail
                continue
            use_thumbnail = not link or address.hostname in _CRAWLER_HOSTS
            if url := http_url(result.thumbnail) if use_thumbnail else link:
                page, title = http_url(result.page), strip_html(result.title)
                found.setdefault(url, Listing(self.name, url, page, title, thumbnail=use_thumbnail))
        return sorted(found.values(), key=lambda listing: listing.thumbnail)


class _SerperResult(_Result):
    image: str | None = member("imageUrl")
    page: str | None = member("link")
    thumbnail: str | None = member("thumbnailUrl")


class _SerperReply(Envelope):
    searchParameters: object = None
    images: list[_SerperResult] = []
    credits: NonNegativeFloat | None = None


class Serper(_WebSearch):
    """Google's image results, resold."""

    LONG_PAGES = "serper_long_pages"
    """A free account may be refused these and still get short ones, so they have a cooldown of their own."""
    _CREDIT_USD = 0.001
    _CREDITS = {SHORT_PAGE: 1, LONG_PAGE: 2}

    name = "serper"
    usd = _CREDITS[LONG_PAGE] * _CREDIT_USD
    keep_seconds = _DAY

    def __init__(
        self,
        client: httpx.AsyncClient,
        *,
        key: str,
        url: str | None = None,
        cooldowns: ServiceStates | None = None,
    ) -> None:
        super().__init__(client, url, "/images", {"X-API-KEY": key})
        self._cooldowns = cooldowns

    async def search(self, query: Query) -> Results:
        """A long page that is refused costs nothing, so asking for a short one is the same attempt."""
        if self._cooldowns and await self._cooldowns.in_cooldown(self.LONG_PAGES):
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
            limit = self._service.error("not_in_plan", problem, remedy, cooldown_seconds=_DAY)
            await self._cooldowns.note(self.LONG_PAGES, limit)
        return results

    async def _page(self, query: Query, size: int) -> Results:
        words = strip_operators(query.text)
        body = {"q": words, "num": size, "hl": "en", "autocorrect": False, "safe": "active"}
        reply = await self._api.ask(_SerperReply, json=body)
        credits = self._CREDITS[size] if reply.credits is None else reply.credits
        return Results(self._listings(reply.images), credits * self._CREDIT_USD)


class _BraveResult(_Result):
    image: str | None = member("properties", "url")
    page: str | None = member("url")
    thumbnail: str | None = member("thumbnail", "src")


class _BraveReply(Envelope):
    query: object = None
    results: list[_BraveResult] = []


class Brave(_WebSearch):
    _MAX_WORDS, _MAX_CHARACTERS = 50, 400

    name = "brave"
    usd = 0.005

    def __init__(self, client: httpx.AsyncClient, *, key: str, url: str | None = None) -> None:
        super().__init__(client, url, "/res/v1/images/search", {"X-Subscription-Token": key})

    async def search(self, query: Query) -> Results:
        words = " ".join(strip_operators(query.text).split()[: self._MAX_WORDS])[: self._MAX_CHARACTERS]
        # Any count costs the same.
        params = {"q": words, "count": LONG_PAGE, "safesearch": "strict", "spellcheck": "false"}
        reply = await self._api.ask(_BraveReply, params=params)
        return Results(self._listings(reply.results), self.usd)


class _SearxngResult(_Result):
    template: str = "images.html"
    image: str | None = member("img_src")
    page: str | None = member("url")
    thumbnail: str | None = member("thumbnail_src")


class _SearxngReply(ReplyModel):
    results: list[_SearxngResult]
    unresponsive_engines: list[object] = []


class Searxng(_WebSearch):
    """An instance of the operator's own."""

    # The `images` category would add stock photos, museums and icons. An instance skips a name that it lacks.
    _ENGINES = "google images,bing images,duckduckgo images,brave.images"

    name = "searxng"
    usd = 0.0

    def __init__(self, client: httpx.AsyncClient, *, url: str, engines: str | None = None) -> None:
        super().__init__(client, url, "/search", {})
        self._params = {"engines": engines or self._ENGINES, "format": "json", "safesearch": "2"}

    async def search(self, query: Query) -> Results:
        reply = await self._api.ask(_SearxngReply, params=self._params | {"q": strip_operators(query.text)})
        if not reply.results and reply.unresponsive_engines:
            remedy = "Try again, or see the instance's /stats page for the engines that fail."
            raise self._service.error("unavailable", "got no answer from its engines", remedy)
        images = [image for image in reply.results if image.template == "images.html"]
        # An instance that knows none of the engines searches for web pages instead.
        if reply.results and not images:
            remedy = "Set SAMEFRAME_SEARXNG_ENGINES to image engines that the instance's /preferences lists."
            raise self._service.error("disabled", "has none of our image engines", remedy)
        return Results(self._listings(images), self.usd)


class _GoogleResult(_Result):
    image: str | None = member("link")
    page: str | None = member("image", "contextLink")
    thumbnail: str | None = member("image", "thumbnailLink")


class _GoogleReply(Envelope):
    kind: str = ""
    searchInformation: object = None
    items: list[_GoogleResult] = []


class Google(_WebSearch):
    """The Custom Search API, for those whom it still serves."""

    name = "google"
    usd = 0.005

    def __init__(
        self, client: httpx.AsyncClient, *, key: str, engine_id: str, url: str | None = None
    ) -> None:
        super().__init__(client, url, "/customsearch/v1", {"X-Goog-Api-Key": key})
        self._params = {
            "cx": engine_id,
            "searchType": "image",
            "num": IMAGES_PER_PAID_QUERY,
            "safe": "active",
        }

    async def search(self, query: Query) -> Results:
        reply = await self._api.ask(_GoogleReply, params=self._params | {"q": strip_operators(query.text)})
        return Results(self._listings(reply.items)[:IMAGES_PER_PAID_QUERY], self.usd)
