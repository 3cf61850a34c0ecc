"""Reads Commons and Wikidata for a search, beside its paid work, and copes when they are slow or down."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from app.budget import Call
from app.errors import BudgetSpent, ServiceError
from app.leads.mentions import Lead
from app.leads.ports import BATCH
from app.leads.reader import LeadReader
from app.leads.routing import Routes
from app.search.context import Context, Part
from app.search.querying import ImageSources

T = TypeVar("T")

# Of the free calls, those that reading leaves for checking names and for thumbnails.
KEPT_BACK_SHARE = 0.1


class FreeReading(Part):
    def __init__(self, context: Context, sources: ImageSources) -> None:
        super().__init__(context)
        self._sources = sources
        catalogue, directory = self._services.catalogue, self._services.directory
        self._catalogue = catalogue.name if catalogue else None
        self._reader = LeadReader(self._known.leads, catalogue, directory, self._store, self._wallet)
        self._reading: asyncio.Task[None] | None = None
        self._checking: asyncio.Task[None] | None = None
        self._looking_up: asyncio.Task[None] | None = None
        self._described: set[str] = set()
        self._directory_is_up = True
        self.fame = self._reader.fame

    @property
    def patience(self) -> float | None:
        return self._timings.wikimedia if self._sources.queries_left else None

    @property
    def is_out_of_budget(self) -> bool:
        kept_back = int(KEPT_BACK_SHARE * self._wallet.ledger.budgets.free_calls)
        return self._catalogue is not None and self._wallet.left(Call.FREE) <= kept_back

    def read_about(self, keys: Sequence[str]) -> asyncio.Task[None] | None:
        """Start on a page for each of these people. With nothing to pay for, two also get one together."""

        async def read() -> None:
            for key in keys:
                await self._read([key])
            if len(keys) == 2 and not self._sources.queries_left and self._reader.may_hide_pair(*keys):
                await self._read(keys)

        return self._start(read()) if self._can_read else None

    def read_on(self, routes: Routes, reroute: Callable[[], Routes]) -> asyncio.Task[None] | None:
        """Start on the most promising page, unless an earlier one is still in Wikimedia's queue."""
        if not self._can_read:
            return None
        if names := self._reader.names_across(routes):
            return self._start(self._from_catalogue(partial(self._reader.read_across, *names)))
        people = self._known.leads.names.people
        wanted = [key for key in self._reader.worth_reading(routes) if self._directory_is_up or key in people]

        async def read() -> None:
            best = wanted
            if wanted[0] not in people:
                await self._ask(partial(self._reader.check, wanted))
                best = self._reader.worth_reading(reroute())
            for key in [key for key in best if key in people][:1]:
                await self._read([key])

        return self._start(read()) if wanted else None

    async def check(self, keys: Iterable[str]) -> bool:
        """Settle who these are. Returns whether that could be done just now."""
        if not self._directory_is_up or _is_running(self._checking):
            return False
        self._checking = self._tasks.start(self._ask(partial(self._reader.check, keys)))
        await self._tasks.wait_for([self._checking], seconds=self.patience)
        return self._checking.done() and self._directory_is_up

    async def look_up(self, keys: Iterable[str]) -> asyncio.Task[None] | None:
        """Start to learn how well known the sighted people are, and the first of these names."""
        if not self._directory_is_up or _is_running(self._looking_up):
            return None
        people = self._known.graph.people.values()
        sighted = [
            p.id for p in people if p.wikidata_id and p.sitelinks is None and p.id not in self._described
        ]
        self._described.update(sighted[:BATCH])
        if not (names := self._reader.names_to_look_up(keys)) and not sighted:
            return None

        async def look_up() -> None:
            await self._reader.look_up(names)
            if facts := await self._reader.describe(sighted) if sighted else {}:
                self._known.learn(facts)

        is_first = self._looking_up is None
        self._looking_up = self._tasks.start(self._ask(look_up))
        if is_first:  # later ones only refine the ranking, so they run beside the next query
            await self._tasks.wait_for([self._looking_up], seconds=self.patience)
        return self._looking_up

    def thumbnails(self, leads: Sequence[Lead]) -> dict[str, asyncio.Task[Lead | None]]:
        """By id, for each lead that needs one: its downloadable form, or None if it has none."""
        if not (narrow := [lead for lead in leads if lead.thumbnail_width]):
            return {}
        fetching = self._tasks.start(self._from_catalogue(partial(self._reader.downloadable, narrow)))

        async def take(lead: Lead) -> Lead | None:
            return next((ready for ready in await fetching or () if ready.id == lead.id), None)

        return {lead.id: self._tasks.start(take(lead)) for lead in narrow}

    @property
    def _can_read(self) -> bool:
        is_up = self._catalogue is not None and self._sources.is_up(self._catalogue)
        return is_up and not _is_running(self._reading) and not self.is_out_of_budget

    def _start(self, reading: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._reading = self._tasks.start(reading)
        return self._reading

    async def _read(self, keys: Sequence[str]) -> None:
        if self._catalogue and self._sources.is_up(self._catalogue):
            self._narrator.reading(self._catalogue, [self._known.leads.names.people[key] for key in keys])
            await self._from_catalogue(partial(self._reader.read, keys))

    async def _from_catalogue(self, read: Callable[[], Awaitable[T]]) -> T | None:
        try:
            with suppress(BudgetSpent):
                return await read()
        except ServiceError as error:
            self._sources.give_up_on(self._catalogue or error.service, error)
        return None

    async def _ask(self, ask: Callable[[], Awaitable[None]]) -> None:
        """The search can do without Wikidata, so after a failure it is simply not asked again."""
        try:
            await ask()
        except (BudgetSpent, ServiceError):
            self._directory_is_up = False


def _is_running(task: asyncio.Task[None] | None) -> bool:
    return task is not None and not task.done()
