"""Resolving names while someone waits: few calls, a bounded wait, and never a silent guess."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import structlog

from app.errors import BadInput, ServiceError, UnresolvedName
from app.evidence.names import fold
from app.evidence.people import Person
from app.names import matching
from app.names.cache import CachedIndex
from app.names.index import Match, NameIndex
from app.names.typed import Article, Item, Name, Typed, read

log = structlog.get_logger()

PATIENCE_SECONDS = 8.0
SHORTEST_SUGGESTED = 2
# Two names' namesakes fit one call for people.
MOST_NAMESAKES = 25
MOST_OTHERS = 10


class NameResolver:
    def __init__(self, index: NameIndex, *, strict: bool = False, patience: float = PATIENCE_SECONDS) -> None:
        """A `strict` resolver gives only people whom the index knows, whatever was asked or has failed."""
        self._index = index
        self._cache = CachedIndex(index)
        self._strict = strict
        self._patience = patience

    async def resolve(self, typed: Sequence[str], *, as_typed: bool = False) -> list[Person]:
        """One person for each name, id or address. Raises UnresolvedName or other BadInput.

        If the index fails, a name goes on as typed, and an id or address raises the ServiceError.
        """
        entries = [read(text) for text in typed]
        deadline = asyncio.get_running_loop().time() + self._patience
        candidates: dict[Typed, list[Person]] = {}
        try:
            async with self._until(deadline):
                await self._look_up(entries, candidates)
        except ServiceError as error:
            unanswered = [entry for entry in entries if entry not in candidates]
            if self._strict or not all(isinstance(entry, Name) for entry in unanswered):
                raise
            log.warning("names go on as typed", service=error.service, code=error.code)
        as_typed = as_typed and not self._strict
        return [await self._decide(entry, candidates.get(entry), as_typed, deadline) for entry in entries]

    async def suggest(self, text: str) -> list[Person]:
        """People whose name begins so. While the index is busy, only those who were seen lately."""
        try:
            entry = read(text)
        except BadInput:
            return []
        if len(entry.text) < SHORTEST_SUGGESTED:
            return []
        if self._index.busy:
            return self._recall(entry)
        async with self._until(asyncio.get_running_loop().time() + self._patience / 2):
            if isinstance(entry, Name):
                matches = (await self._cache.search(entry.base, attempts=1))[:MOST_OTHERS]
                people = await self._cache.people((match.id for match in matches), attempts=1)
                return matching.by_fame(people.values())[: matching.MOST_CHOICES]
            found: dict[Typed, list[Person]] = {}
            await self._look_up([entry], found)
            return found[entry]

    def _recall(self, entry: Typed) -> list[Person]:
        start = fold(entry.text)
        seen = [p for p in self._cache.recent_people() if any(name.startswith(start) for name in p.names)]
        return matching.by_fame(seen)[: matching.MOST_CHOICES]

    @asynccontextmanager
    async def _until(self, deadline: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(deadline):
                yield
        except TimeoutError:
            raise ServiceError(
                self._index.name,
                "timeout",
                f"{self._index.name.capitalize()} did not answer in time.",
                remedy="Try again in a minute. Setting SAMEFRAME_CONTACT allows far more calls to Wikimedia.",
                retryable=True,
            ) from None

    async def _look_up(self, entries: Sequence[Typed], candidates: dict[Typed, list[Person]]) -> None:
        """Fill in `candidates` as answers come, so that a failure keeps what came before it."""
        matches: dict[Typed, Sequence[Match]] = {}
        for entry in sorted(entries, key=self._needs_a_call):
            if isinstance(entry, Article):
                person = await self._cache.by_article(entry.language, entry.title)
                candidates[entry] = [person] if person else []
            elif isinstance(entry, Item):
                matches[entry] = [Match(entry.wikidata_id, "")]
            else:
                matches[entry] = _shortlist(entry, await self._cache.search(entry.base))
            if entry in matches and (known := self._cache.recall(m.id for m in matches[entry])) is not None:
                candidates[entry] = _matched(matches.pop(entry), known)
        people = await self._cache.people(match.id for found in matches.values() for match in found)
        candidates |= {entry: _matched(found, people) for entry, found in matches.items()}

    def _needs_a_call(self, entry: Typed) -> bool:
        if isinstance(entry, Name):
            return not self._cache.has_searched(entry.base)
        return isinstance(entry, Article)

    async def _decide(
        self, entry: Typed, candidates: list[Person] | None, as_typed: bool, deadline: float
    ) -> Person:
        if not isinstance(entry, Name):
            if candidates:
                return candidates[0]
            message = f"“{entry.text}” is not a person whom we know of."
            raise UnresolvedName("unknown_name", message, typed=entry.text)
        if candidates is None:
            return Person(entry.text)
        if person := matching.choose(entry, candidates):
            return person
        if as_typed:
            return Person(entry.text)
        # The index has answered "nobody". A failure now only shortens the list of near matches.
        with suppress(ServiceError):
            async with self._until(deadline):
                candidates = [*candidates, *await self._look_around(entry)]
        # The index may be fussier than we are about punctuation, or letters such as Ø.
        if person := matching.choose(entry, candidates):
            return person
        choices = matching.near_matches(entry, candidates)
        advice = "Did you mean one of these?" if choices else "Check the spelling."
        message = f"Nobody called “{entry.text}” was found. {advice}"
        raise UnresolvedName("unknown_name", message, typed=entry.text, choices=choices)

    async def _look_around(self, name: Name) -> list[Person]:
        scores = {m: matching.likeness(name.base, m.text) for m in await self._cache.search(name.base)}
        for probe in matching.probes(name):
            if scores and (max(scores.values()) >= matching.VERY_NEAR or self._index.busy):
                break
            found = await self._cache.search(probe, attempts=1)
            # An item found by its surname alias is worth a look, however short that alias is.
            scores |= {m: matching.NEAR for m in found[:3] if fold(m.text) == fold(probe)}
            scores |= {m: s for m in found if (s := matching.likeness(name.base, m.text)) >= matching.NEAR}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_OTHERS]
        return _matched(best, await self._cache.people((match.id for match in best), attempts=1))


def _shortlist(name: Name, matches: Sequence[Match]) -> Sequence[Match]:
    """The items worth reading. A well-known person's record is large, so exact matches go alone."""
    exact = [match for match in matches if fold(match.text) in (fold(name.text), fold(name.base))]
    return exact[:MOST_NAMESAKES] or matches[:MOST_OTHERS]


def _matched(matches: Sequence[Match], people: Mapping[str, Person]) -> list[Person]:
    """The matches that are people. One found in another language gains that spelling as an alias."""
    return [
        replace(person, aliases=(*person.aliases, match.text))
        if match.text and not person.answers_to(match.text)
        else person
        for match in matches
        if (person := people.get(match.id))
    ]
