"""Wikidata: who bears a name, and what else they are called."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial

from app.budget import extra_call
from app.errors import NoSuchEntity, ServiceError
from app.evidence.people import Person
from app.leads.ports import Article
from app.names.resolver import Match
from app.providers.base import PhpMap, ReplyModel, Service, clean_text, member, strip_operators
from app.providers.wikimedia import ITEM_ID, ApiReply, Statement, Wikimedia, statement_values

SERVICE = Service.named("wikidata")
HUMAN = "Q5"
# Many people have no English label, only the default for all languages.
LANGUAGES = ("en", "mul")
MAX_MATCHES = 50
MAX_FULL_TEXT_MATCHES = 30
MAX_ALIASES = 40
MAX_UNKNOWN_IDS = 3

_PROPS = "labels|aliases|descriptions|sitelinks"
_PROPS_WITH_CLAIMS = f"{_PROPS}|claims"
_IMDB_PERSON = re.compile(r"nm[0-9]{1,12}")
_IRREGULAR_SITES = {"be-tarask": "be_x_old", "nb": "no", "yue": "zh_yue", "nan": "zh_min_nan"}
# By the first word of a letter's Unicode name. Kana comes before CJK, since Japanese mixes the two.
_SCRIPT_LANGUAGES = {
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "GREEK": "el",
    "ARABIC": "ar",
    "HEBREW": "he",
    "DEVANAGARI": "hi",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "THAI": "th",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
}


class _Hit(ReplyModel):
    id: str
    label: str = ""
    matched: str | None = member("match", "text")


class _Hits(ApiReply):
    success: object = None
    search: list[_Hit] = []


class _Page(ReplyModel):
    title: str = ""


class _FullText(ApiReply):
    pages: list[_Page] = member("query", "search", default=[])


class _Term(ReplyModel):
    value: str


class _Entity(ReplyModel):
    id: str | None = None
    merged_from: str | None = member("redirects", "from")
    merged_into: str | None = member("redirects", "to")
    labels: PhpMap[_Term] = {}
    aliases: PhpMap[list[_Term]] = {}
    description: str | None = member("descriptions", "en", "value")
    instance_of: list[Statement] = member("claims", "P31", default=[])
    imdb_ids: list[Statement] = member("claims", "P345", default=[])
    sitelinks: PhpMap[_Page] = {}


class _Entities(ApiReply):
    entities: PhpMap[_Entity] = {}


class Wikidata:
    name = SERVICE.name

    def __init__(self, wikimedia: Wikimedia, *, url: str | None = None) -> None:
        self._wikimedia = wikimedia
        self._url = url or SERVICE.url

    @property
    def busy(self) -> bool:
        return self._wikimedia.busy

    async def search(self, text: str) -> list[Match]:
        params: dict[str, str | int] = {
            "action": "wbsearchentities",
            "type": "item",
            "search": text,
            "language": _language_of(text),
            "uselang": "en",
            "limit": MAX_MATCHES,
        }
        reply = await self._wikimedia.get(SERVICE, self._url, _Hits, params)
        return [
            Match(hit.id, clean_text(hit.matched or hit.label))
            for hit in reply.search[:MAX_MATCHES]
            if ITEM_ID.fullmatch(hit.id)
        ]

    async def with_word(self, word: str, *, fuzzy: bool = False) -> list[str]:
        params: dict[str, str | int] = {
            "action": "query",
            "list": "search",
            "srsearch": f"{strip_operators(word)}{'~' if fuzzy else ''} haswbstatement:P31={HUMAN}",
            "srnamespace": 0,
            "srlimit": MAX_FULL_TEXT_MATCHES,
            "srprop": "",
        }
        reply = await self._wikimedia.get(SERVICE, self._url, _FullText, params)
        return [page.title for page in reply.pages[:MAX_FULL_TEXT_MATCHES] if ITEM_ID.fullmatch(page.title)]

    async def people(self, wikidata_ids: Sequence[str]) -> dict[str, Person]:
        return await self._by_ids(wikidata_ids, claims=True)

    async def describe(self, wikidata_ids: Sequence[str]) -> dict[str, Person]:
        return await self._by_ids(wikidata_ids, claims=False)

    async def people_titled(self, titles: Sequence[str]) -> dict[str, Person]:
        entities = await self._by_titles(titles, _PROPS_WITH_CLAIMS)
        people = {title: _person("", entity) for title, entity in entities.items() if _is_human(entity)}
        return {title: person for title, person in people.items() if person}

    async def articles(self, titles: Sequence[str]) -> dict[str, Article]:
        entities = await self._by_titles(titles, "sitelinks")
        return {title: Article(entity.id or "", len(entity.sitelinks)) for title, entity in entities.items()}

    async def by_article(self, language: str, title: str) -> Person | None:
        site = _IRREGULAR_SITES.get(language, language).replace("-", "_")
        try:
            # `normalize` follows Wikipedia's redirects.
            found = await self._read({"sites": f"{site}wiki", "titles": title, "normalize": "1"}, claims=True)
        except NoSuchEntity:
            return None
        return next(filter(None, found.values()), None)

    async def _by_titles(self, titles: Sequence[str], props: str) -> dict[str, _Entity]:
        """Titles must be exact, since Wikidata follows redirects only when it is given a single one."""
        asked = {title[0].upper() + title[1:]: title for title in titles}
        entities = await self._entities({"sites": "enwiki", "titles": "|".join(asked)}, props)
        # A title with no article is listed as missing, so a short reply is one that was cut.
        if len(entities) < len(asked):
            raise _cut_short()
        articles = {e.sitelinks["enwiki"].title: e for e in entities.values() if "enwiki" in e.sitelinks}
        return {title: articles[exact] for exact, title in asked.items() if exact in articles}

    async def _by_ids(self, wikidata_ids: Sequence[str], *, claims: bool) -> dict[str, Person]:
        """An id that a reply omits is asked for again, since Wikidata cuts a long one with only a warning."""
        ids = list(dict.fromkeys(filter(ITEM_ID.fullmatch, wikidata_ids)))
        answered: dict[str, Person | None] = {}
        unknown = 0
        while left := [id_ for id_ in ids if id_ not in answered]:
            read = partial(self._read, {"ids": "|".join(left)}, claims=claims)
            try:
                answered |= await (extra_call(read) if answered else read())
            except NoSuchEntity as error:
                culprit = left[0] if len(left) == 1 else error.entity_id
                unknown += 1
                if culprit is None or culprit not in left or unknown > MAX_UNKNOWN_IDS:
                    raise
                answered[culprit] = None
            if answered.keys().isdisjoint(left):
                raise _cut_short()
        return {id_: person for id_ in ids if (person := answered[id_])}

    async def _read(self, which: Mapping[str, str], *, claims: bool) -> dict[str, Person | None]:
        """By the id asked for, and by the one that it was merged into. None marks what is no person."""
        items: dict[str, Person | None] = {}
        for key, entity in (await self._entities(which, _PROPS_WITH_CLAIMS if claims else _PROPS)).items():
            person = _person(key, entity) if not claims or _is_human(entity) else None
            items |= dict.fromkeys(filter(None, (key, entity.merged_from, entity.merged_into)), person)
        return items

    async def _entities(self, which: Mapping[str, str], props: str) -> dict[str, _Entity]:
        params = {"action": "wbgetentities", "props": props, "languages": "|".join(LANGUAGES), **which}
        return (await self._wikimedia.get(SERVICE, self._url, _Entities, params)).entities


def _cut_short() -> ServiceError:
    return SERVICE.error("incomplete_reply", "left records out of its reply", "Try again.", retryable=True)


def _is_human(entity: _Entity) -> bool:
    return HUMAN in statement_values(entity.instance_of)


def _person(key: str, entity: _Entity) -> Person | None:
    wikidata_id = entity.merged_into or entity.id or key
    if not ITEM_ID.fullmatch(wikidata_id) or not (names := _names(entity)):
        return None
    return Person(
        names[0],
        wikidata_id=wikidata_id,
        imdb_id=next(filter(_IMDB_PERSON.fullmatch, statement_values(entity.imdb_ids)), None),
        aliases=tuple(names[1 : MAX_ALIASES + 1]),
        description=clean_text(entity.description) or None,
        sitelinks=len(entity.sitelinks),
    )


def _names(entity: _Entity) -> list[str]:
    """The best first. The English article's title tells namesakes apart: "Tom Watt (actor)"."""
    labels = [entity.labels[language].value for language in LANGUAGES if language in entity.labels]
    aliases = [term.value for language in LANGUAGES for term in entity.aliases.get(language, [])]
    article = [entity.sitelinks["enwiki"].title] if "enwiki" in entity.sitelinks else []
    if not labels:
        titles = article or [link.title for site, link in entity.sitelinks.items() if site != "commonswiki"]
        labels = [title.partition(" (")[0] for title in titles[:1]]
    return list(dict.fromkeys(filter(None, map(clean_text, (*labels, *article, *aliases)))))


def _language_of(text: str) -> str:
    scripts = {unicodedata.name(character, "").partition(" ")[0] for character in text}
    return next((language for script, language in _SCRIPT_LANGUAGES.items() if script in scripts), "en")
