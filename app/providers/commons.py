"""Wikimedia Commons: a free catalogue of photos, with their descriptions, categories and tags."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import unquote

from app.budget import extra_call
from app.errors import ServiceError
from app.evidence.filters import date_taken
from app.evidence.photos import Listing
from app.leads.mentions import Lead
from app.leads.ports import BATCH, Files
from app.providers.base import (
    PhpMap,
    ReplyModel,
    Service,
    clean_text,
    http_url,
    member,
    strip_html,
    strip_operators,
)
from app.providers.wikimedia import ITEM_ID, ApiReply, Statement, Wikimedia, statement_values

SERVICE = Service.named("commons")
DEPICTS = "P180"
# Of the few widths that Wikimedia serves, those that can show faces, best first. A file that is no wider
# than the width asked for comes as its original, which Wikimedia throttles.
THUMBNAIL_WIDTHS = (1280, 960, 500, 330)

# They come in alphabetical order, hidden ones included, and a group photo has one for each person.
MAX_CATEGORIES = 200
# Two lists must fit in a search of 4,096 characters. A name that is cut in two simply matches nothing.
_LONGEST_CATEGORY_LIST = 1900
_FILE_ID = re.compile(r"M[0-9]{1,12}")
_METADATA = "Attribution|Artist|LicenseShortName|LicenseUrl|ImageDescription|Categories|DateTimeOriginal"
_IMAGE_INFO: dict[str, str | int] = {
    "action": "query",
    "formatversion": 2,
    "prop": "imageinfo",
    "iiprop": "url|size|extmetadata",
    "iiextmetadatafilter": _METADATA,
}
# The date is free text. Only a plain one is read: not "circa 1960", "1960s" or "2009 (upload date)".
# Of a range of days, Commons gives only the first, so the date that is read may still not be exact.
_DATE = re.compile(
    r"(?:taken (?:on|in) )?(?:(?P<iso>[0-9]{4}(?:[-:][0-9]{2}){0,2})|(?P<words>[^,]*?[a-z][^:]*? [0-9]{4}))"
    r"(?:(?:,? |T)[0-9]{1,2}:[0-9:]{2,5}Z?)?(?: \(according to exif data\))? ?(?:date QS:.*)?",
    re.IGNORECASE,
)
_DATE_IN_WORDS = ("%d %B %Y", "%B %d, %Y", "%B %Y")
_FILE_AFFIXES = re.compile(r"^File:|\.[A-Za-z]{3,4}$")


class _Page(ReplyModel):
    pageid: int | None = None
    title: str = ""
    index: int = 0
    width: int | None = member("imageinfo", 0, "width")
    url: str | None = member("imageinfo", 0, "url")
    thumburl: str | None = member("imageinfo", 0, "thumburl")
    descriptionurl: str | None = member("imageinfo", 0, "descriptionurl")
    metadata: PhpMap[dict[str, object]] = member("imageinfo", 0, "extmetadata", default={})

    def text(self, key: str) -> str:
        value = self.metadata.get(key, {}).get("value")
        return value if isinstance(value, str) else ""

    def thumbnail(self, width: int) -> str:
        """The address of a thumbnail that was asked for at this width, or "" if Commons gave none."""
        is_original = self.thumburl == self.url or (self.width is not None and self.width <= width)
        return "" if is_original else http_url(self.thumburl)


class _Files(ApiReply):
    batchcomplete: object = None
    pages: list[_Page] = member("query", "pages", default=[])
    next_offset: int | None = member("continue", "gsroffset")


class _MediaInfo(ReplyModel):
    tags: list[Statement] = member("statements", DEPICTS, default=[])


class _Tags(ApiReply):
    entities: PhpMap[_MediaInfo] = {}


class Commons:
    name = SERVICE.name

    def __init__(self, wikimedia: Wikimedia, *, url: str | None = None) -> None:
        self._wikimedia = wikimedia
        self._url = url or SERVICE.url

    async def mentioning(self, names: Sequence[str], offset: int = 0) -> Files:
        # A phrase matches in a file's name, description and categories, "Ada Example in 2016" included.
        return await self._files(" ".join(f'"{strip_operators(name)}"' for name in names), offset)

    async def filed_under(self, some: Sequence[str], others: Sequence[str]) -> Files:
        # A bar means "any of these". `deepcat` reaches subcategories, but of one name, and is often busy.
        sets = ("|".join(map(strip_operators, names))[:_LONGEST_CATEGORY_LIST] for names in (some, others))
        return await self._files(" ".join(f'incategory:"{names}"' for names in sets), 0)

    async def tagged(self, some: Sequence[str], others: Sequence[str] = (), offset: int = 0) -> Files:
        if not some or not all(map(ITEM_ID.fullmatch, (*some, *others))):
            return Files((), None)
        sets = ("|".join(f"{DEPICTS}={id_}" for id_ in ids) for ids in (some, others) if ids)
        return await self._files(" ".join(f"haswbstatement:{ids}" for ids in sets), offset)

    async def depicts(self, file_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
        if not (ids := list(filter(_FILE_ID.fullmatch, file_ids))):
            return {}
        params = {"action": "wbgetentities", "ids": "|".join(ids)}
        reply = await self._wikimedia.get(SERVICE, self._url, _Tags, params)
        tags = {id_: statement_values(file.tags) for id_, file in reply.entities.items()}
        return {id_: tuple(filter(ITEM_ID.fullmatch, tags.get(id_, []))) for id_ in ids}

    async def thumbnails(self, leads: Sequence[Lead]) -> list[Lead]:
        ready = {lead.id: lead for lead in leads if not lead.thumbnail_width}
        for number, width in enumerate(dict.fromkeys(filter(None, (lead.thumbnail_width for lead in leads)))):
            narrow = {lead.id: lead for lead in leads if lead.thumbnail_width == width}
            ask = partial(self._query, {"pageids": "|".join(id_.removeprefix("M") for id_ in narrow)}, width)
            for page in (await (extra_call(ask) if number else ask())).pages:
                if (lead := narrow.get(f"M{page.pageid}")) and (address := page.thumbnail(width)):
                    listing = replace(lead.listing, image_url=address)
                    ready[lead.id] = replace(lead, listing=listing, thumbnail_width=None)
        return [ready[lead.id] for lead in leads if lead.id in ready]

    async def notes_on(self, listing: Listing) -> tuple[str, ...]:
        file_name = unquote(listing.page_url.partition("/File:")[2])
        found = await self.file(file_name) if file_name else None
        return found.notes if found else ()

    async def file(self, file_name: str) -> Listing | None:
        """With its licence and date. None if it has gone, or is too small to have a thumbnail."""
        if "|" in file_name:
            return None  # No file's name holds a bar, and the API would read it as two names.
        reply = await extra_call(partial(self._query, {"titles": f"File:{file_name}", "redirects": 1}))
        leads = list(filter(None, map(_lead, reply.pages)))
        if leads and leads[0].thumbnail_width:
            leads = await extra_call(partial(self.thumbnails, leads))
        return leads[0].listing if leads else None

    async def _query(self, which: Mapping[str, str | int], width: int = THUMBNAIL_WIDTHS[0]) -> _Files:
        get = partial(self._wikimedia.get, SERVICE, self._url, _Files)
        params = {**_IMAGE_INFO, **which}
        try:
            return await get(params | {"iiurlwidth": width})
        except ServiceError as error:
            if error.code != "no_thumbnail":
                raise
        # One file that cannot be scaled fails the whole reply. The others get their thumbnails when wanted.
        return await extra_call(partial(get, params))

    async def _files(self, search: str, offset: int) -> Files:
        page: dict[str, str | int] = {"gsrnamespace": 6, "gsrlimit": BATCH, "gsroffset": offset}
        reply = await self._query({"generator": "search", "gsrsearch": f"{search} filetype:bitmap", **page})
        pages = sorted(reply.pages, key=lambda page: page.index)[:BATCH]
        following = reply.next_offset if (reply.next_offset or 0) > offset else None
        return Files(tuple(filter(None, map(_lead, pages))), following)


def _lead(page: _Page) -> Lead | None:
    thumbnail = page.thumbnail(THUMBNAIL_WIDTHS[0])
    width = None if thumbnail else next((w for w in THUMBNAIL_WIDTHS if w < (page.width or 0)), None)
    image_url = thumbnail or (http_url(page.url) if width else "")
    if not image_url or page.pageid is None:
        return None
    taken_on = _taken_on(strip_html(page.text("DateTimeOriginal")))
    listing = Listing(
        SERVICE.name,
        image_url,
        http_url(page.descriptionurl),
        clean_text(_FILE_AFFIXES.sub("", page.title)),
        # `Attribution` is the credit that the licensor asks for.
        author=strip_html(page.text("Attribution")) or strip_html(page.text("Artist")) or None,
        licence=strip_html(page.text("LicenseShortName")) or None,
        licence_url=http_url(page.text("LicenseUrl")) or None,
        taken_on=taken_on,
        taken_on_source=taken_on and SERVICE.name,
    )
    categories = page.text("Categories").split("|")[:MAX_CATEGORIES]
    notes = filter(None, (strip_html(page.text("ImageDescription")), *map(clean_text, categories)))
    return Lead(replace(listing, notes=tuple(notes)), f"M{page.pageid}", thumbnail_width=width)


def _taken_on(stated: str) -> str | None:
    if not (found := _DATE.fullmatch(stated)):
        return None
    if found["iso"]:
        return date_taken(*map(int, re.split("[-:]", found["iso"])))
    for form in _DATE_IN_WORDS:
        with suppress(ValueError):
            day = datetime.strptime(found["words"], form).replace(tzinfo=UTC)
            return date_taken(day.year, day.month, day.day if "%d" in form else None)
    return None
