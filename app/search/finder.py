"""The parts that find and check photos, put together. A search and a survey each drive one."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from app.budget import Call, Wallet
from app.errors import ServiceError
from app.evidence.queries import Query
from app.leads.mentions import Lead
from app.search.context import Context, Part
from app.search.free_reading import FreeReading
from app.search.knowledge import Knowledge
from app.search.narration import ChosenQuery, Narrator
from app.search.ports import SearchStore, Services
from app.search.querying import ImageSources
from app.search.recognition import Recognitions
from app.search.scenes import SceneCheck
from app.search.stored import StoredEvidence
from app.search.tasks import Tasks

Started = list[asyncio.Future[Any]]


class Finder(Part):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.context = context
        self.stored = StoredEvidence(context)
        self.sources = ImageSources(context)
        self.reading = FreeReading(context, self.sources)
        self.recognitions = Recognitions(context, self.sources.give_up_on)
        self.scenes = SceneCheck(context)

    async def prepare_to_pay(self) -> None:
        """Learn how sources and leads have fared lately. An answer from the store needs neither."""
        await self.sources.put_cooling_sources_last()
        self._known.leads.odds = await self._store.odds()

    @property
    def recognitions_left(self) -> int:
        return self._wallet.left(Call.REKOGNITION)

    @property
    def queries_left(self) -> int:
        return self.sources.queries_left if self.recognitions_left > 0 else 0

    @property
    def failure(self) -> ServiceError | None:
        """Set if so much has failed that finding nothing would be no answer."""
        return self.sources.failure or self.recognitions.downloads.failure

    def recognise(self, leads: Sequence[Lead]) -> Started:
        leads = self._known.allowed(leads, self.recognitions_left)
        ready = self.reading.thumbnails(leads)
        return [self.recognitions.start(lead, ready.get(lead.id)) for lead in leads]

    def ask(self, query: Query) -> asyncio.Future[None]:
        return self._tasks.start(self.sources.ask(ChosenQuery(query)))

    async def settle(self) -> list[Lead]:
        """Between rounds: keep the books, and wait while downloads fail all round. Returns the new leads."""
        self._narrator.budget()
        await self.stored.skip_failed(new := self._known.leads.take_new())
        await self.sources.mark_examined()
        # Another query would only bring more pictures that cannot be had.
        while self.recognitions.downloads.are_failing and await self._tasks.wait_for_any():
            pass
        return new


@asynccontextmanager
async def open_finder(
    known: Knowledge, services: Services, store: SearchStore, wallet: Wallet, narrator: Narrator
) -> AsyncIterator[Finder]:
    """Leaving it cancels whatever is still in flight."""
    wallet.on_wait = narrator.waiting
    wallet.prices = {
        Call.SEARCH: min((source.usd for source in services.sources if source.usd), default=0),
        Call.REKOGNITION: services.recogniser.usd,
    }
    # After a crash, the stored answers bring their five pictures each again.
    known.count_paid_pictures(wallet.ledger.spent.rekognition_calls)
    try:
        async with Tasks() as tasks:
            yield Finder(Context(known, services, store, wallet, narrator, tasks))
    finally:
        narrator.budget()
