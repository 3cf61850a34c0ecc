"""Brings what is already paid for into a search."""

from collections.abc import Collection

from app.search.context import Context
from app.search.knowledge import SIDES
from app.search.memory import Asked

# Enough for the ranking to find each side's best-known people. Chains are looked for in the whole store.
PHOTOS_AROUND_AN_END = 150
PHOTOS_AROUND_A_NEWCOMER = 40


class Recall:
    def __init__(self, context: Context) -> None:
        self._memory = context.memory
        self._knowledge = context.knowledge
        self._reuse = context.knowledge.request.options.reuse
        self._explored: set[str] = set()
        self._consulted: set[str] = set()

    async def chains(self) -> None:
        """Load this search's own photos, and the stored chains between its ends."""
        knowledge = self._knowledge
        for end in knowledge.ends.values():
            knowledge.identities.meet(await self._memory.records_of(end) if self._reuse else ())
        knowledge.add(await self._memory.own_photos())
        await self.reconnect()

    async def reconnect(self) -> None:
        """Look in the store again: a new photo may have joined it up, or a veto broken its shortest way."""
        if not self._reuse:
            return
        knowledge = self._knowledge
        starts, ends = (knowledge.identities.ids_of(knowledge.ends[side]) for side in SIDES)
        stored = await self._memory.between(
            starts, ends, hops=knowledge.hop_limit, threshold=knowledge.threshold, avoid=knowledge.avoided_ids
        )
        knowledge.add(stored)

    async def surroundings(self) -> None:
        for end in self._knowledge.ends.values():
            await self._around(self._knowledge.identities.ids_of(end), PHOTOS_AROUND_AN_END)

    async def newcomers(self, person_ids: Collection[str]) -> None:
        if await self._around(person_ids, PHOTOS_AROUND_A_NEWCOMER):
            await self.reconnect()

    async def _around(self, person_ids: Collection[str], limit: int) -> bool:
        """Returns whether the store held anything new."""
        new = set(person_ids) - self._explored
        if not (self._reuse and new):
            return False
        self._explored |= new
        photos = await self._memory.around(new, threshold=self._knowledge.threshold, limit=limit)
        unseen = [photo for photo in photos if photo.id not in self._knowledge.graph.photos]
        self._knowledge.add(unseen)
        return bool(unseen)

    async def queries(self) -> list[Asked]:
        """What has been asked about the people who were reached since the last call."""
        new = {key for side in SIDES for key in self._knowledge.side(side)} - self._consulted
        self._consulted |= new
        return list(await self._memory.asked_about(new)) if new else []
