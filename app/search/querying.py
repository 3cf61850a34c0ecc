"""Asks the image sources, in order, takes the answers that are stored, and knows which sources are down."""

from collections.abc import Collection, Iterator, Sequence

from app.budget import Call
from app.errors import BudgetSpent, DailyCapReached, ServiceError
from app.evidence.photos import Listing
from app.evidence.queries import Query
from app.leads.mentions import Lead
from app.search.context import Context, Part
from app.search.narration import ChosenQuery
from app.search.ports import ImageSource, Results


def call_to(source: ImageSource) -> Call:
    return Call.SEARCH if source.usd else Call.FREE


class ImageSources(Part):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._sources = self._services.sources
        self._catalogue = self._services.catalogue
        self._down: dict[str, ServiceError] = {}
        self._consulted: set[str] = set()
        self._answered: set[tuple[str, str]] = set()
        self._unexamined: dict[tuple[Query, str], list[str]] = {}

    async def put_cooling_sources_last(self) -> None:
        """A paid source that lately refused goes after the others. It is still asked if they fail."""
        cooling = {s.name for s in self._sources if s.usd and await self._store.in_cooldown(s.name)}
        self._sources = tuple(sorted(self._sources, key=lambda source: source.name in cooling))

    @property
    def names(self) -> list[str]:
        """Of the catalogue and the sources that could give a photo that passes the filters."""
        catalogue, is_worth_asking = self._catalogue, self._known.filtering.is_worth_asking
        free = [catalogue.name] if catalogue and is_worth_asking(catalogue.name, states_licences=True) else []
        return free + [
            s.name for s in self._sources if is_worth_asking(s.name, states_licences=s.states_licences)
        ]

    def is_up(self, name: str) -> bool:
        return name not in self._down

    @property
    def queries_left(self) -> int:
        return max((self._wallet.left(call_to(source)) for source in self._usable()), default=0)

    @property
    def failure(self) -> ServiceError | None:
        """Why the sources that have the last word are down. Their silence is not an answer."""
        paid = [source.name for source in self._sources if source.usd and source.name in self.names]
        errors = [self._down.get(name) for name in paid or self.names[-1:]]
        return errors[0] if errors and all(errors) else None

    async def ask(self, chosen: ChosenQuery) -> None:
        """A source that fails, or a free one whose titles name no pair, passes the query to the next."""
        query, known = chosen.query, self._known
        self._narrator.announce(chosen)
        for source in self._usable():
            if (query.key, source.name) in self._answered or (
                listings := await self._answer(source, chosen)
            ) is None:
                continue
            leads = self._take(query, source, listings)
            if source.usd or any(len(known.leads.mentions(lead).likely) > 1 for lead in leads):
                return
        known.note_query(query)

    async def load_stored(self, person_ids: Collection[str], most: int) -> int:
        """Take the newest stored answers about these people. Returns how many had listings."""
        new = set(person_ids) - self._consulted
        self._consulted |= new
        sources = {source.name: source for source in self._sources}
        stored = await self._store.asked_about(new) if new else ()
        answers = [a for a in stored if a.source in sources and (a.query.key, a.source) not in self._answered]
        taken = 0
        for asked in reversed(answers):  # newest first
            if asked.listings is not None and taken < most:
                taken += 1
                self._take(asked.query, sources[asked.source], asked.listings)
            elif asked.listings is None and asked.examined:
                self._take(asked.query, sources[asked.source], ())
            elif asked.listings is None:
                self._known.note_lapsed_query(asked.query)
        return taken

    async def mark_examined(self) -> None:
        """Close each query whose photos have all been seen or are gone, so that no search repeats it."""
        for (query, source), lead_ids in list(self._unexamined.items()):
            if self._known.seen.issuperset(lead_ids):
                del self._unexamined[query, source]
                await self._store.mark_examined(query, source)
            elif not self._known.leads.leads.keys() >= set(lead_ids):  # a survey has dropped some
                del self._unexamined[query, source]

    def give_up_on(self, name: str, error: ServiceError) -> None:
        """Leave a source alone for the rest of this search. Raises its error if it was the last one."""
        if name in self._down:
            return
        self._down[name] = error
        if not (others := [other for other in self.names if other not in self._down]):
            raise error
        self._narrator.source_failed(error, others)

    def _usable(self) -> Iterator[ImageSource]:
        """Lazy, so that a source that fails while a query is under way is passed over."""
        wanted = (source for source in self._sources if source.name in self.names)
        return (s for s in wanted if self.is_up(s.name) and self._wallet.left(call_to(s)) > 0)

    def _take(self, query: Query, source: ImageSource, listings: Sequence[Listing]) -> list[Lead]:
        self._answered.add((query.key, source.name))
        self._known.note_query(query, final=bool(source.usd) or source is self._sources[-1])
        leads = self._known.add_answer(query, listings, paid=bool(source.usd and listings))
        self._unexamined[query, source.name] = [lead.id for lead in leads]
        return leads

    async def _answer(self, source: ImageSource, chosen: ChosenQuery) -> Sequence[Listing] | None:
        """An answer that is stored, or on its way to another search, costs nothing. None if there is none."""
        query, store = chosen.query, self._store

        async def send() -> Results:
            results = await source.search(query)
            await store.keep_answer(query, source.name, results.listings, source.keep_seconds)
            return results

        async with store.lock(f"query:{source.name}:{query.key}"):
            stored = await store.answer_to(query, source.name)
            if stored and (stored.listings is not None or stored.examined):
                return stored.listings or ()
            self._narrator.query(chosen, source.name, paid=source.usd > 0)
            try:
                call = call_to(source)
                results = await self._wallet.pay(
                    call, source.name, source.usd, send, price_of=lambda r: r.usd
                )
                return results.listings
            except BudgetSpent:
                pass
            except DailyCapReached:
                raise
            except ServiceError as error:
                self.give_up_on(source.name, error)
        return None
