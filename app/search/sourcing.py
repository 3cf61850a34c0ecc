"""Asks the image sources, in order, and keeps track of which are down."""

from collections.abc import Iterator, Sequence

from app.errors import BudgetSpent, DailyCapReached, ServiceError
from app.evidence.photos import Listing
from app.search.budget import Call
from app.search.context import Context
from app.search.ports import ImageSource
from app.search.queries import IMAGES_PER_PAID_QUERY, Query
from app.search.wording import service_name


def call_to(source: ImageSource) -> Call:
    return Call.SEARCH if source.usd else Call.FREE


class Sourcing:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._sources = context.tools.sources
        self._down: dict[str, ServiceError] = {}

    async def skip_resting(self) -> None:
        for source in self._sources:
            if error := await self._context.memory.resting(source.name):
                await self.give_up_on(source.name, error, rest=False)

    def usable(self) -> Iterator[ImageSource]:
        """Lazy, so that a source that fails while a query is under way is passed over."""
        wallet = self._context.wallet
        return (s for s in self._sources if s.name not in self._down and wallet.left(call_to(s)) > 0)

    def is_down(self, name: str) -> bool:
        return name in self._down

    @property
    def failure(self) -> ServiceError | None:
        """The error of the last source in line. With nobody to take over, its silence is not an answer."""
        return self._down.get(self._sources[-1].name)

    async def ask(self, source: ImageSource, query: Query, reason: str) -> Sequence[Listing] | None:
        """None if the source cannot answer. An answer that is stored, or on its way to another search, is free."""
        context = self._context

        async def send() -> Sequence[Listing]:
            listings = (await source.search(query))[: IMAGES_PER_PAID_QUERY if source.usd else None]
            await context.memory.keep_answer(query, source.name, listings, source.keep_seconds)
            return listings

        async with context.memory.alone(f"query:{source.name}:{query.key}"):
            known = await context.memory.answer_to(query, source.name)
            if known and (known.listings is not None or known.examined):
                return known.listings or ()
            context.narrator.query(query, source.name, reason, paid=source.usd > 0)
            try:
                return await context.wallet.pay(call_to(source), source.name, source.usd, send)
            except BudgetSpent:
                return None
            except DailyCapReached:
                raise
            except ServiceError as error:
                await self.give_up_on(source.name, error)
                return None

    async def give_up_on(self, name: str, error: ServiceError, *, rest: bool = True) -> None:
        """Leave a source alone for the rest of this search. Raises its error if it was the last one."""
        if name in self._down:
            return
        self._down[name] = error
        if rest and error.rest_seconds:
            await self._context.memory.rest(error)
        others = [source.name for source in self._sources if source.name not in self._down]
        if not others:
            raise error
        instead = " and ".join(map(service_name, others))
        self._context.narrator.say(f"{service_name(name)} is not answering, so I am going on with {instead}.")
