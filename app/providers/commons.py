"""Wikimedia Commons: a free image source, and a catalogue of whom its files depict."""

import re
from collections.abc import Sequence

from pydantic import Field

from app.evidence.leads import Lead
from app.evidence.photos import Listing
from app.providers.failures import Service
from app.providers.text import MOST_FREE_RESULTS, plain, search_words, web_link, without_markup
from app.providers.wikimedia import ITEM_ID, ApiReply, Statement, Wikimedia, values
from app.providers.wire import PhpMap, Wire
from app.search.ports import CATALOGUE_BATCH, LeadPage
from app.search.queries import Query

URL = "https://commons.wikimedia.org"
SERVICE = Service("commons", "Wikimedia Commons", "SAMEFRAME_COMMONS_URL")
DEPICTS = "P180"
# One of the few widths that Wikimedia serves. Originals are often too large for Rekognition.
THUMBNAIL_WIDTH = 1280

_FILE_ID = re.compile(r"M[0-9]{1,12}")
_FILE_AFFIXES = re.compile(r"^File:|\.[A-Za-z]{3,4}$")


class _Metadatum(Wire):
    value: object = None


class _ImageInfo(Wire):
    url: str | None = None
    thumburl: str | None = None
    descriptionurl: str | None = None
    extmetadata: PhpMap[_Metadatum] = {}

    def text(self, key: str) -> str | None:
        found = self.extmetadata.get(key)
        return found.value if found and isinstance(found.value, str) else None


class _Page(Wire):
    pageid: int
    title: str = ""
    index: int = 0
    imageinfo: list[_ImageInfo] = []


class _Pages(Wire):
    pages: list[_Page] = []


class _Continue(Wire):
    gsroffset: int | None = None


class _Files(ApiReply):
    batchcomplete: object = None
    query: _Pages | None = None
    more: _Continue | None = Field(default=None, alias="continue")


class _MediaInfo(Wire):
    statements: PhpMap[list[Statement]] = {}


class _Tags(ApiReply):
    entities: PhpMap[_MediaInfo] = {}


class Commons:
    name = SERVICE.name
    usd = 0.0
    keep_seconds = 7 * 24 * 3600.0

    def __init__(self, wikimedia: Wikimedia, *, url: str | None = None) -> None:
        self._wikimedia = wikimedia
        self._url = url or URL

    async def search(self, query: Query) -> list[Listing]:
        # Commons requires every word, so a query's ending would only hide photos.
        names = " ".join(f'"{search_words(person.name)}"' for person in query.people)
        return [lead.listing for lead in (await self._files(names, MOST_FREE_RESULTS)).leads]

    async def tagged(self, wikidata_ids: Sequence[str], offset: int = 0) -> LeadPage:
        if not wikidata_ids or not all(map(ITEM_ID.fullmatch, wikidata_ids)):
            return LeadPage((), None)
        tags = " ".join(f"haswbstatement:{DEPICTS}={id_}" for id_ in wikidata_ids)
        return await self._files(tags, CATALOGUE_BATCH, offset)

    async def depicts(self, lead_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
        if not (ids := list(filter(_FILE_ID.fullmatch, lead_ids))):
            return {}
        params = {"action": "wbgetentities", "ids": "|".join(ids)}
        reply = await self._wikimedia.get(SERVICE, self._url, _Tags, params)
        tags = {id_: values(file.statements.get(DEPICTS, [])) for id_, file in reply.entities.items()}
        return {id_: tuple(filter(ITEM_ID.fullmatch, tags.get(id_, []))) for id_ in ids}

    async def _files(self, search: str, limit: int, offset: int = 0) -> LeadPage:
        params: dict[str, str | int] = {
            "action": "query",
            "formatversion": 2,
            "generator": "search",
            "gsrnamespace": 6,
            "gsrsearch": f"{search} filetype:bitmap",
            "gsrlimit": limit,
            "gsroffset": offset,
            "prop": "imageinfo",
            "iiprop": "url|extmetadata",
            "iiextmetadatafilter": "Artist|LicenseShortName|LicenseUrl",
            "iiurlwidth": THUMBNAIL_WIDTH,
        }
        reply = await self._wikimedia.get(SERVICE, self._url, _Files, params)
        pages = sorted(reply.query.pages if reply.query else [], key=lambda page: page.index)[:limit]
        following = reply.more.gsroffset if reply.more else None
        return LeadPage(
            tuple(lead for page in pages if (lead := _lead(page))),
            following if following and following > offset else None,
        )


def _lead(page: _Page) -> Lead | None:
    info = page.imageinfo[0] if page.imageinfo else _ImageInfo()
    if not (image_url := web_link(info.thumburl or info.url)):
        return None
    listing = Listing(
        SERVICE.name,
        image_url,
        web_link(info.descriptionurl),
        plain(_FILE_AFFIXES.sub("", page.title)),
        author=without_markup(info.text("Artist")) or None,
        licence=without_markup(info.text("LicenseShortName")) or None,
        licence_url=web_link(info.text("LicenseUrl")) or None,
    )
    return Lead(f"M{page.pageid}", listing)
