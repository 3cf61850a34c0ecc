"""Resolves typed names to people, in few calls and a bounded time. It never guesses between people."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import structlog
from cachetools import TTLCache

from app.budget import FreeLedger, Wallet
from app.common.metrics import Metrics
from app.common.rate_limits import with_priority
from app.errors import BadInput, ServiceError
from app.evidence.people import Person, UnresolvedName, fold
from app.leads.ports import BATCH, CLAIMS_BATCH, Directory
from app.names import matching
from app.names.matching import Article, Item, Name, ParsedName, parse_name, respellings, wikidata_id

log = structlog.get_logger()

# This counts only the index's own time, because a wait in our queue is no sign of an outage.
TIMEOUT_SECONDS = 8.0
# Near matches and suggestions are optional, so these limits include the wait in our queue.
NEAR_MATCH_SECONDS = 12.0
SUGGESTION_SECONDS = 5.0
SHORTEST_SUGGESTED = 2
MAX_NAMESAKES = 25
MAX_OTHERS = 10
MAX_PREFIXES_WHEN_BUSY = 3
KEEP_SECONDS = 3600
# Enough to outlast a moment of "search is busy". Someone is waiting, so a longer failure is an outage.
ATTEMPTS = 4

Candidates = dict[ParsedName, list[Person]]


@dataclass(frozen=True)
class Match:
    id: str
    """What `people` takes. It need not be a person's."""
    text: str
    """The label or alias that matched, in whatever language."""


class NameIndex(Directory, Protocol):
    """Wikidata, or the demo's cast. Each call makes one attempt and raises ServiceError."""

    @property
    def busy(self) -> bool:
        """Whether calls are so scarce just now that none should go on a suggestion."""

    async def search(self, text: str) -> Sequence[Match]:
        """Up to 50 items with a label or alias that begins with `text`, best known first."""

    async def with_word(self, word: str, *, fuzzy: bool = False) -> Sequence[str]:
        """The ids of up to 50 people with this word, or with one like it, anywhere in their names."""

    async def by_article(self, language: str, title: str) -> Person | None:
        """The person whom a Wikipedia article is about."""


class CachedIndex:
    """Remembers answers, "nobody" included, but never failures."""

    def __init__(self, index: NameIndex, wallet: Wallet) -> None:
        self._index = index
        self._call = wallet.free_caller(index.name, attempts=ATTEMPTS)
        self._matches: TTLCache[str, Sequence[Match]] = TTLCache(500, KEEP_SECONDS)
        self._people: TTLCache[str, Person | None] = TTLCache(4000, KEEP_SECONDS)
        self._titles: TTLCache[str, str | None] = TTLCache(4000, KEEP_SECONDS)
        self._others: TTLCache[tuple[object, ...], list[Person]] = TTLCache(500, KEEP_SECONDS)

    async def search(self, text: str) -> Sequence[Match]:
        if (matches := self._matches.get(text.casefold())) is None:
            matches = self._matches[text.casefold()] = await self._call(partial(self._index.search, text))
        return matches

    async def people(self, ids: Iterable[str]) -> dict[str, Person]:
        wanted = list(dict.fromkeys(ids))
        known = {id_: self._people.get(id_) for id_ in wanted if id_ in self._people}
        missing = [id_ for id_ in wanted if id_ not in known]
        for start in range(0, len(missing), CLAIMS_BATCH):
            batch = missing[start : start + CLAIMS_BATCH]
            found = await self._call(partial(self._index.people, batch))
            for id_ in batch:
                known[id_] = self._people[id_] = found.get(id_)
        return {id_: person for id_ in wanted if (person := known[id_])}

    async def people_among(self, texts: Sequence[str]) -> list[str]:
        """Of the first 50, those that are a person's id, or their article's title. Two calls at most."""
        texts = texts[:BATCH]
        ids = {text: wikidata_id(text) or self._titles.get(text) for text in texts}
        if missing := [text for text in texts if not ids[text] and text not in self._titles]:
            articles = await self._call(partial(self._index.articles, missing))
            for title in missing:
                ids[title] = self._titles[title] = articles[title].wikidata_id if title in articles else None
        people = await self.people([id_ for id_ in ids.values() if id_][:CLAIMS_BATCH])
        return [text for text, id_ in ids.items() if id_ in people]

    async def with_word(self, word: str, *, fuzzy: bool = False) -> list[Person]:
        key = word.casefold(), fuzzy
        if (people := self._others.get(key)) is None:
            ids = await self._call(partial(self._index.with_word, word, fuzzy=fuzzy))
            found = await self._call(partial(self._index.describe, ids))
            people = self._others[key] = list(found.values())
        return people

    async def by_article(self, language: str, title: str) -> list[Person]:
        if (people := self._others.get((language, title))) is None:
            person = await self._call(partial(self._index.by_article, language, title))
            people = self._others[language, title] = [person] if person else []
        return people

    def needs_a_search(self, entry: ParsedName) -> bool:
        if isinstance(entry, Name):
            return entry.base.casefold() not in self._matches
        return isinstance(entry, Article)

    def cached_people(self, ids: Iterable[str]) -> dict[str, Person] | None:
        """What `people` would give, if that needs no call."""
        try:
            return {id_: person for id_ in ids if (person := self._people[id_])}
        except KeyError:
            return None

    def recent_people(self) -> list[Person]:
        return [person for id_ in list(self._people) if (person := self._people.get(id_))]


class NameResolver:
    def __init__(
        self,
        index: NameIndex,
        *,
        strict: bool = False,
        timeout: float = TIMEOUT_SECONDS,
        metrics: Metrics | None = None,
    ) -> None:
        """A `strict` resolver never falls back on a name as typed, even if the index fails."""
        self._index = index
        self._cache = CachedIndex(index, Wallet(FreeLedger(), metrics))
        self._strict = strict
        self._timeout = timeout

    async def resolve(self, typed: Sequence[str], *, as_typed: bool = False) -> list[Person]:
        """One person for each name, id or address. Raises UnresolvedName or other BadInput.

        If the index fails, a name goes on as typed, and an id or address raises the ServiceError.
        """
        entries = [parse_name(text) for text in typed]
        candidates: Candidates = {}
        meant: dict[ParsedName, ParsedName] = {}
        try:
            async with self._time_limit(self._timeout):
                await self._look_up(entries, candidates)
                for entry in entries:
                    meant[entry] = await self._respell(entry, candidates)
        except ServiceError as error:
            meant |= {e: e for e in candidates if e not in meant and not _other_spellings(e, candidates)}
            if self._strict or not all(entry in meant or isinstance(entry, Name) for entry in entries):
                raise
            log.warning("names go on as typed", service=error.service, code=error.code)
        as_typed = as_typed and not self._strict
        return [
            await self._decide(entry, meant[entry], candidates[meant[entry]], as_typed)
            if entry in meant
            else Person(entry.text)
            for entry in entries
        ]

    async def people_among(self, texts: Sequence[str]) -> list[str]:
        async with self._time_limit(self._timeout):
            return await self._cache.people_among(texts)

    async def beginning_with(self, text: str) -> list[str]:
        """The labels and aliases that do. It is no extra call for a name that will be resolved anyway."""
        async with self._time_limit(self._timeout):
            return [match.text for match in await self._cache.search(text)]

    async def suggest(self, text: str) -> list[Person]:
        """People whose name begins with `text`. While the index is busy, they come from the cache."""
        try:
            entry = parse_name(text)
        except BadInput:
            return []
        if len(entry.text) < SHORTEST_SUGGESTED:
            return []
        if not self._index.busy:
            with suppress(TimeoutError):
                async with asyncio.timeout(SUGGESTION_SECONDS), self._time_limit(self._timeout / 2):
                    return await self._suggest(entry)
        start = fold(entry.text)
        seen = [p for p in self._cache.recent_people() if any(name.startswith(start) for name in p.names)]
        return matching.by_fame(seen)[: matching.MAX_CHOICES]

    async def _suggest(self, entry: ParsedName) -> list[Person]:
        if not isinstance(entry, Name):
            found: Candidates = {}
            await self._look_up([entry], found)
            return found[entry]
        matches = await self._cache.search(entry.base)
        if not matches and (others := respellings(entry)):
            matches = await self._cache.search(others[0].base)
        people = await self._cache.people(match.id for match in matches[:MAX_OTHERS])
        return matching.by_fame(people.values())[: matching.MAX_CHOICES]

    @asynccontextmanager
    async def _time_limit(self, seconds: float) -> AsyncIterator[None]:
        try:
            async with with_priority(seconds):
                yield
        except TimeoutError:
            raise ServiceError(
                self._index.name,
                "timeout",
                f"{self._index.name.capitalize()} did not answer in time.",
                remedy="Try again in a minute.",
                retryable=True,
            ) from None

    async def _look_up(self, entries: Sequence[ParsedName], candidates: Candidates) -> None:
        """Fill in `candidates` as answers come, so that a failure keeps what came before it."""
        matches: dict[ParsedName, Sequence[Match]] = {}
        for entry in sorted(entries, key=self._cache.needs_a_search):
            if isinstance(entry, Article):
                candidates[entry] = await self._cache.by_article(entry.language, entry.title)
            elif isinstance(entry, Item):
                matches[entry] = [Match(entry.wikidata_id, "")]
            else:
                matches[entry] = _shortlist(entry, await self._cache.search(entry.base))
            known = self._cache.cached_people(match.id for match in matches.get(entry, ()))
            if entry in matches and known is not None:
                candidates[entry] = _matched(matches.pop(entry), known)
        people = await self._cache.people(match.id for found in matches.values() for match in found)
        candidates |= {entry: _matched(found, people) for entry, found in matches.items()}

    async def _respell(self, entry: ParsedName, candidates: Candidates) -> ParsedName:
        """The first spelling that is somebody's whole name, or else the one that was typed."""
        for spelling in _other_spellings(entry, candidates):
            await self._look_up([spelling], candidates)
            if _matches_exactly(spelling, candidates[spelling]):
                return spelling
        return entry

    async def _decide(
        self, entry: ParsedName, meant: ParsedName, candidates: list[Person], as_typed: bool
    ) -> Person:
        if not (isinstance(entry, Name) and isinstance(meant, Name)):
            if candidates:
                return candidates[0]
            message = f"“{entry.text}” is not a person whom we know of."
            raise UnresolvedName("unknown_name", message, typed=entry.text)
        if matching.may_be_a_surname(meant, candidates):
            rivals: list[Person] = []
            async with self._best_effort():
                rivals += await self._cache.with_word(meant.base)
            matching.require_no_rival(meant, candidates, rivals)
        if person := matching.choose(meant, candidates):
            return person
        if as_typed:
            return Person(entry.text)
        bare = matching.without_titles(entry)[-1]
        near = [*candidates, *await self._find_similar(entry, bare)]
        # The index may be fussier than we are about punctuation, or letters such as Ø.
        spellings = [entry, *respellings(entry)]
        for spelling in spellings:
            if not matching.may_be_a_surname(spelling, near) and (person := matching.choose(spelling, near)):
                return person
        near += [p for p in self._cache.recent_people() if matching.has_surname(p, bare.words[-1])]
        choices = matching.near_matches([*spellings, bare], near)
        advice = "Did you mean one of these?" if choices else "Check the spelling."
        message = f"Nobody called “{entry.text}” was found. {advice}"
        raise UnresolvedName("unknown_name", message, typed=entry.text, choices=choices)

    @asynccontextmanager
    async def _best_effort(self) -> AsyncIterator[None]:
        """The index has already answered for the whole name. A failure now only shortens the choices."""
        with suppress(ServiceError, TimeoutError):
            async with asyncio.timeout(NEAR_MATCH_SECONDS), self._time_limit(self._timeout):
                yield

    async def _find_similar(self, entry: Name, bare: Name) -> list[Person]:
        """People whose names are like this one: by its last word, and then by its beginnings."""
        found: list[Person] = []
        async with self._best_effort():
            # Full-text search has fewer workers than prefix search, and may fail alone.
            with suppress(ServiceError):
                # When calls are scarce, the beginning of a longer name is the better way round a typo.
                for fuzzy in (False,) if self._index.busy and len(bare.words) > 1 else (False, True):
                    found += await self._cache.with_word(bare.words[-1], fuzzy=fuzzy)
                    if any(matching.closeness(bare, person) >= matching.VERY_NEAR for person in found):
                        return found
            found += await self._search_prefixes(entry if len(bare.words) == 1 else bare)
        return found

    async def _search_prefixes(self, name: Name) -> list[Person]:
        scores = {m: matching.similarity(name.base, m.text) for m in await self._cache.search(name.base)}
        for tried, prefix in enumerate(matching.prefixes(name)):
            if max(scores.values(), default=0) >= matching.VERY_NEAR:
                break
            if self._index.busy and (scores or tried >= MAX_PREFIXES_WHEN_BUSY):
                break
            found = await self._cache.search(prefix)
            # An item found by its surname alias is worth a look, however short that alias is.
            scores |= {m: matching.NEAR for m in found[:3] if fold(m.text) == fold(prefix)}
            scores |= {m: s for m in found if (s := matching.similarity(name.base, m.text)) >= matching.NEAR}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:MAX_OTHERS]
        return _matched(best, await self._cache.people(match.id for match in best))


def _matches_exactly(name: Name, candidates: Sequence[Person]) -> bool:
    return any(person.answers_to(name.base) or person.answers_to(name.text) for person in candidates)


def _other_spellings(entry: ParsedName, candidates: Candidates) -> list[Name]:
    """Empty if somebody has the name exactly as typed, so that Queen Latifah keeps her first word."""
    if not isinstance(entry, Name) or _matches_exactly(entry, candidates[entry]):
        return []
    return respellings(entry)


def _shortlist(name: Name, matches: Sequence[Match]) -> Sequence[Match]:
    """The items worth reading. A well-known person's record is large, so exact matches go alone."""
    exact = [match for match in matches if fold(match.text) in (fold(name.text), fold(name.base))]
    return exact[:MAX_NAMESAKES] or matches[:MAX_OTHERS]


def _matched(matches: Sequence[Match], people: Mapping[str, Person]) -> list[Person]:
    """The matches that are people. One found in another language gains that spelling as an alias."""
    return [
        replace(person, aliases=(*person.aliases, match.text))
        if match.text and not person.answers_to(match.text)
        else person
        for match in matches
        if (person := people.get(match.id))
    ]
