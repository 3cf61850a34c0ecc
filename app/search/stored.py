"""Brings the photos that are already paid for into a search."""

from collections.abc import Collection, Sequence
from itertools import product

from app.evidence.chains import Edge
from app.evidence.photos import Photo
from app.search.ports import SearchStore
from app.search.state import SIDES, SearchState

# Enough for the ranking to find each side's best-known people. Chains are looked for in the whole store.
PHOTOS_AROUND_AN_END = 150
PHOTOS_AROUND_A_NEWCOMER = 40


class StoredEvidence:
    def __init__(self, state: SearchState, store: SearchStore) -> None:
        self._state = state
        self._store = store
        self._reuse = state.request.options.reuse
        self._explored: set[str] = set()

    async def load_chains(self) -> None:
        """Load this search's own photos, and the stored chains between its ends."""
        for end in self._state.ends.values() if self._reuse else ():
            self._state.add_records(await self._store.records_of(end))
        self._state.add_photos(await self._store.own_photos())
        await self.reconnect()

    async def reconnect(self) -> None:
        """Look in the store again: a new photo may have joined it up, or a veto broken its shortest way."""
        state = self._state
        if self._reuse:
            starts, ends = map(state.ids_of, SIDES)
            state.add_photos(
                await self._store.between(
                    starts, ends, hops=state.hop_limit, threshold=state.threshold, avoid=state.avoided_ids
                )
            )

    async def load_deciding(self, hop: Edge) -> bool:
        """Load what the store holds that may make a hop sure. Returns whether that was anything new."""
        ones, twos = (self._state.stored_ids(person) for person in (hop.start, hop.end))
        return self._add(await self._store.deciding([*product(ones, twos)], threshold=self._state.threshold))

    async def load_around_ends(self) -> None:
        for side in SIDES:
            await self._load_around(self._state.ids_of(side), PHOTOS_AROUND_AN_END)

    async def load_around_newcomers(self, person_ids: Collection[str]) -> None:
        if await self._load_around(person_ids, PHOTOS_AROUND_A_NEWCOMER):
            await self.reconnect()

    async def _load_around(self, person_ids: Collection[str], limit: int) -> bool:
        """Returns whether the store held anything new."""
        new = set(person_ids) - self._explored
        if not (self._reuse and new):
            return False
        self._explored |= new
        return self._add(await self._store.around(new, threshold=self._state.threshold, limit=limit))

    def _add(self, photos: Sequence[Photo]) -> bool:
        unseen = [photo for photo in photos if photo.id not in self._state.graph.photos]
        self._state.add_photos(unseen)
        return bool(unseen)
