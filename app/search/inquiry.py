"""Follows one query through the sources to its photos."""

import asyncio
from collections.abc import Sequence
from itertools import combinations

from app.evidence.photos import Listing, Photo
from app.search.census import Census
from app.search.context import Context
from app.search.examiner import Examiner
from app.search.knowledge import Find, pair
from app.search.memory import Asked
from app.search.queries import Query
from app.search.sourcing import Sourcing, Unanswered
from app.search.titles import count_names, sole_subject

# The ranking is better with sitelinks, but not worth a longer wait for them.
CENSUS_WAIT_SECONDS = 1.0


class Inquirer:
    def __init__(self, context: Context, sourcing: Sourcing, examiner: Examiner, census: Census) -> None:
        self._context = context
        self._knowledge = context.knowledge
        self._sourcing = sourcing
        self._examiner = examiner
        self._census = census
        self._counted: set[str] = set()
        self.photos_in_flight = 0

    def note(self, query: Query) -> None:
        if query.key not in self._knowledge.asked:
            self._knowledge.asked[query.key] = query
            self._knowledge.tried.update(person.id for person in query.people)

    def take_up(self, asked: Asked) -> None:
        """Count an answer from the store, and finish it if it was left half examined."""
        sources = self._context.tools.sources
        final = {source.name for source in sources if source.usd} | {sources[-1].name}
        if asked.source not in final or asked.query.key in self._knowledge.asked:
            return
        if asked.examined:
            self.note(asked.query)
            self._defer_portraits(asked.query, asked.listings or ())
        elif asked.listings is not None:
            self.note(asked.query)
            self._context.work.start(self._examine(asked.query, asked.source, asked.listings))

    async def pursue(self, query: Query, reason: str) -> None:
        """Returns once the answer has had its effect on the ranking. Slow downloads go on behind it."""
        for source in self._sourcing.usable():
            before = self._progress(query)
            try:
                listings = await self._sourcing.ask(source, query, reason)
            except Unanswered:
                continue
            await self._examine(query, source.name, listings)
            if source.usd or self._progress(query) > before:
                break
        await self.take_census()

    async def examine_finds(self, finds: Sequence[Find]) -> None:
        await self._examine_together(finds)
        await self.take_census()

    async def take_census(self) -> None:
        update = self._context.work.start(self._census.update(), needed=False)
        await asyncio.wait([update], timeout=CENSUS_WAIT_SECONDS)

    def _progress(self, query: Query) -> int:
        """What the query is after: photos of the pair, or companions of the one person."""
        graph, (first, *others) = self._knowledge.graph, query.people
        if not others:
            return len(graph.neighbours(first.id))
        edge = graph.edge(first.id, others[0].id)
        return len(edge.proofs) if edge else 0

    def _defer_portraits(self, query: Query, listings: Sequence[Listing]) -> list[Find]:
        """Returns the rest, those whose titles name most of the query's people first."""
        held = {photo.listing.image_url for photo in self._knowledge.graph.photos.values()}
        held |= {find.listing.image_url for find in self._knowledge.deferred}
        rest = []
        for listing in listings:
            if not (subject := sole_subject(listing.title, query.people)):
                rest.append(Find(listing, query))
                continue
            self._knowledge.shown[subject.id] += _weight(query)
            if listing.image_url not in held:
                self._knowledge.deferred[Find(listing, query)] = subject
        return sorted(rest, key=lambda f: -sum(p.is_named_in(f.listing.title) for p in query.people))

    async def _examine(self, query: Query, source: str, listings: Sequence[Listing]) -> None:
        finds = self._defer_portraits(query, listings)
        tasks = await self._examine_together(finds)

        async def record() -> None:
            await asyncio.gather(*tasks)
            if self._examiner.unpaid.isdisjoint(finds):
                await self._context.memory.mark_examined(query, source)

        self._context.work.start(record())

    async def _examine_together(self, finds: Sequence[Find]) -> list[asyncio.Task[None]]:
        """Wait until each is done or has proved slow."""
        passed = [asyncio.Event() for _ in finds]
        work = self._context.work
        tasks = [work.start(self._examine_one(*each)) for each in zip(finds, passed, strict=True)]
        for event in passed:
            await event.wait()
        return tasks

    async def _examine_one(self, find: Find, passed: asyncio.Event) -> None:
        self.photos_in_flight += 1
        try:
            self._tally(find, await self._examiner.examine(find, when_slow=passed.set))
        finally:
            self.photos_in_flight -= 1
            passed.set()

    def _tally(self, find: Find, photo: Photo | None) -> None:
        """Note what one result says about the people asked for, whether or not it is evidence."""
        knowledge, title = self._knowledge, find.listing.title
        if find.listing.image_url in self._examiner.composites or (photo and not photo.counts):
            return
        faces = [sighting.person for sighting in photo.sightings] if photo else []
        named = [person for person in find.query.people if person.is_named_in(title)]
        key = photo.id if photo else find.listing.image_url
        fresh = key not in self._counted and (len(faces) > 1 or count_names(title) > len(named))
        self._counted.add(key)
        for person_id in {p.id for p in find.query.people} & {p.id for p in (*faces, *named)}:
            knowledge.shown[person_id] += _weight(find.query)
            knowledge.fresh[person_id] += fresh
        knowledge.hints.update(
            pair(*two) for two in combinations({p.id: p for p in (*faces, *named)}.values(), 2)
        )


def _weight(query: Query) -> float:
    return 1 if query.ending else 0.43
