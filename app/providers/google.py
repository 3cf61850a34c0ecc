"""Google's Custom Search API, for those whom it still serves."""

import httpx

from app.errors import ServiceError
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.providers.base import Endpoint, Envelope, Service, WebResult, member, strip_operators, to_listings
from app.search.ports import Results

URL = "https://customsearch.googleapis.com"
SERVICE = Service(
    "google",
    "Google image search",
    "SAMEFRAME_GOOGLE_URL",
    "Check SAMEFRAME_GOOGLE_API_KEY and SAMEFRAME_GOOGLE_ENGINE_ID, and that the engine has image search on.",
    cools_down=True,
)
ENDED = "Google set 2027-01-01 as the end of this API."
USE_SERPER = "Serper has the same results. Set SAMEFRAME_SERPER_API_KEY, and remove Google's settings."


class _Item(WebResult):
    image: str | None = member("link")
    page: str | None = member("image", "contextLink")
    thumbnail: str | None = member("image", "thumbnailLink")


class _Reply(Envelope):
    kind: str = ""
    searchInformation: object = None
    items: list[_Item] = []


class Google:
    name = SERVICE.name
    states_licences = False
    usd = 0.005
    keep_seconds = 0.0

    def __init__(
        self, client: httpx.AsyncClient, *, key: str, engine_id: str, url: str | None = None
    ) -> None:
        address = f"{url or URL}/customsearch/v1"
        self._api = Endpoint(SERVICE, client, address, {"X-Goog-Api-Key": key}, _refusal)
        self._params = {
            "cx": engine_id,
            "searchType": "image",
            "num": IMAGES_PER_PAID_QUERY,
            "safe": "active",
        }

    async def search(self, query: Query) -> Results:
        reply = await self._api.ask(_Reply, params=self._params | {"q": strip_operators(query.text)})
        return Results(to_listings(self.name, reply.items)[:IMAGES_PER_PAID_QUERY], self.usd)


def _refusal(status: int, said: str) -> ServiceError | None:
    if status in (403, 429) and ("per day" in said or "dailylimitexceeded" in said):
        remedy = "Wait until midnight Pacific time, raise the quota, or add another image source."
        return SERVICE.error("out_of_credit", remedy=remedy)
    if status == 403 and ("api_key_" in said or "are blocked" in said):
        remedy = "In Google Cloud, let this key call the Custom Search API from this machine."
        return SERVICE.error("bad_key", "refused a key that is restricted", remedy)
    if status in (403, 404, 410):
        return SERVICE.error("gone", "has ended, and no longer answers this key", f"{ENDED} {USE_SERPER}")
    return SERVICE.error("bad_key") if status == 400 else None
