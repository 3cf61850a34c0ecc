"""Brings what is already paid for into a search, within limits, so that a large store does not slow it."""

from collections.abc import Collection, Sequence
from itertools import product

from app.evidence.graph import Edge
from app.evidence.people import fold
from app.evidence.photos import Photo
from app.leads.mentions import Lead
from app.leads.routing import Routes
from app.search.context import Context, Part
from app.search.sides import MAX_ALTERNATIVES, Sides

WAYS_AT_ONCE = 3


class StoredEvidence(Part):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._explored: set[str] = set()
        self._followed: set[tuple[str, str]] = set()

    async def load_own(self) -> None:
        """Load this job's own photos, and who the people that it was asked about are in the store."""
        for person in self._known.named:
            self._known.add_records(await self._store.records_of(person))
        self._known.add_photos(await self._store.own_photos())

    async def load_chains(self, sides: Sides) -> None:
        """A new photo may have joined the store up, or a veto broken its shortest way."""
        starts, ends = map(self._known.stored_ids, sides.ends.values())
        most = 1 + MAX_ALTERNATIVES + len(sides.request.earlier)
        limits = sides.hop_limit, self._known.threshold, sides.excluded
        self._known.add_photos(await self._store.between(starts, ends, *limits, most))

    async def load_ways_on(self, sides: Sides, routes: Routes) -> bool:
        """A lead from one end may name someone whom the store joins to the other. Returns whether one did."""
        names, threshold, loaded = self._known.leads.names, self._known.threshold, []
        for reached, end in zip(routes.sides, reversed([*sides.ends.values()]), strict=True):
            ends = self._known.stored_ids(end)
            by_name = {fold(names.person(key).name): route for key, route in reached.items()}
            near = await self._store.distances(by_name.keys(), ends, sides.hop_limit - 1, threshold)
            ways = sorted(
                (by_name[name].cost + hops, id_, sides.hop_limit - by_name[name].hops)
                for name, (id_, hops) in near.items()
                if 0 < hops <= sides.hop_limit - by_name[name].hops and (id_, end.id) not in self._followed
            )
            for _, id_, hops in ways[:WAYS_AT_ONCE]:
                self._followed.add((id_, end.id))
                loaded += self._add(
                    await self._store.between([id_], ends, hops, threshold, sides.excluded, 1)
                )
        return bool(loaded)

    async def load_deciding(self, hop: Edge) -> bool:
        """Load what may make a hop sure. Returns whether that was anything new."""
        pairs = product(self._known.stored_ids(hop.start), self._known.stored_ids(hop.end))
        return bool(self._add(await self._store.deciding([*pairs], self._known.threshold)))

    async def load_around(self, person_ids: Collection[str], limit: int) -> list[Photo]:
        """Returns the photos that are new to this job."""
        new = set(person_ids) - self._explored
        self._explored |= new
        found = await self._store.around(new, self._known.threshold, limit) if new and limit > 0 else ()
        return self._add(found)

    async def adopt_photos_of(self, person_ids: Collection[str]) -> None:
        """Make the best stored photos of these people with each of their companions this job's own."""
        self._add(await self._store.adopt_photos_of(person_ids, self._known.threshold))

    async def skip_failed(self, new: Sequence[Lead]) -> None:
        """Put aside those of these leads that an earlier search found dead or unusable."""
        failed = set(await self._store.failed_among([lead.id for lead in new]) if new else ())
        self._known.seen |= failed
        for lead in (lead for lead in new if lead.id in failed):
            self._known.leads.use(lead)

    def _add(self, photos: Sequence[Photo]) -> list[Photo]:
        unseen = [photo for photo in photos if photo.id not in self._known.graph.photos]
        self._known.add_photos(unseen)
        return unseen
