"""A survey's loop. It is the search's, with another aim: it reads, ranks leads, and pays for the best.

1. Around the list: each round takes the leads and queries that are worth most for their price.
2. With `grow`, outwards: it reads about the best-known people whom it has sighted, and then proves each
   person's best lead to someone well known and far away, round after round. If those run out before the
   dollars do, the better-known half get a second page, and the rest goes to the list.
"""

from collections.abc import Callable, Iterable, Sequence

from app.evidence.people import Person
from app.evidence.queries import Query, Suffix
from app.leads.mentions import Lead
from app.search.context import Part
from app.search.finder import Finder
from app.surveys.ranking import LEAST_WORTH, Choice, Ranking

RECOGNITIONS_AT_ONCE = 16
QUERIES_AT_ONCE = 4
NEARLY_AS_GOOD = 0.6
"""A round takes only what is worth this share of its best choice."""
PHOTOS_A_CHECK, CHECKS_AT_ONCE = 6, 4
STORED_ANSWERS_A_PERSON = 40
LIST_SHARE = 0.05
"""Of the dollars of a survey that grows, the least that goes to the list itself."""
PEOPLE_AT_ONCE = 8
FIRST_ROUNDS = 2
"""Of a person's leads, so many are tried as soon as they are read about, to find whom to read about next."""


class Survey(Part):
    def __init__(self, finder: Finder, grow: int | None, report: Callable[[str, int], None]) -> None:
        """`report` hears what it is doing, and about how many people it has read."""
        super().__init__(finder.context)
        self._finder = finder
        self._grow = grow or 0
        self._report = report
        self._ranking = Ranking(self._known, finder.reading.fame)
        self._read: list[str] = []

    async def run(self) -> None:
        """Until the dollars or the leads run out. Raises ServiceError if a service that it needs fails."""
        listed, grows = self._known.named, self._grow > len(self._known.named)
        await self._finder.stored.load_own()
        await self._finder.prepare_to_pay()
        await self._read_about(listed)
        if grows:
            share = max(LIST_SHARE, len(listed) / self._grow)
            await self._around_list(until=(1 - share) * (self._wallet.ledger.budgets.usd or 0), check=False)
            await self._outwards()
        await self._around_list(until=0, check=not grows)
        while await self._tasks.wait_for_any():
            pass
        if failure := self._finder.failure:
            raise failure

    async def _read_about(self, people: Sequence[Person]) -> None:
        """Take all that is free: their stored photos and answers, and a page of the catalogue."""
        for person in people:
            ids = self._known.stored_ids(person)
            await self._finder.stored.adopt_photos_of(ids)
            await self._finder.sources.load_stored(ids, STORED_ANSWERS_A_PERSON)
            if reading := self._finder.reading.read_about([person.id]):
                await self._tasks.wait_for([reading], seconds=self._finder.reading.patience)
            self._read.append(person.id)

    async def _around_list(self, *, until: float, check: bool) -> None:
        finder, ranking = self._finder, self._ranking
        while finder.recognitions_left > 0 and self._wallet.usd_left > until:
            self._report("Looking around the list", len(self._read))
            await self._settle(person.id for person in self._known.named)
            known = [p for p in self._known.named if not finder.recognitions.seems_unknown(p)]
            queries = ranking.queries_around_list(known, QUERIES_AT_ONCE) if finder.queries_left else ()
            chosen = _best([*ranking.leads_around_list(RECOGNITIONS_AT_ONCE), *queries])
            if not (chosen or await self._tasks.wait_for_any()):
                break
            await self._take(chosen)
            if check:
                await self._check_scenes(at_least=PHOTOS_A_CHECK)
        if check:
            await self._check_scenes(at_least=1)

    async def _take(self, chosen: Sequence[Choice]) -> None:
        finder = self._finder
        queries = [choice.what for choice in chosen if isinstance(choice.what, Query)][: finder.queries_left]
        # A query for two people on the list is after their photo, and says little of either one's pages.
        asked = [q.people[0].id for q in queries if not any(p in self._known.named for p in q.people[1:])]
        await self._tasks.wait_for(finder.recognise([c.what for c in chosen if isinstance(c.what, Lead)]))
        before = {key: self._ranking.promise(key) for key in asked}
        await self._tasks.wait_for([finder.ask(query) for query in queries])
        await self._settle(asked)
        for key, promise in before.items():
            self._ranking.note_yield(key, self._ranking.promise(key) - promise)

    async def _check_scenes(self, *, at_least: int) -> None:
        graph, scenes = self._known.graph, self._finder.scenes
        edges = (graph.edge(p.id, other) for p in self._known.named for other in graph.neighbours(p.id))
        shown = {edge.proofs[0].photo.id: edge.proofs[0].photo for edge in edges if edge}
        due = [photo for photo in shown.values() if scenes.is_due(photo)]
        batches = [due[start : start + PHOTOS_A_CHECK] for start in range(0, len(due), PHOTOS_A_CHECK)]
        full = [batch for batch in batches if len(batch) >= at_least]
        for start in range(0, len(full), CHECKS_AT_ONCE):
            await self._tasks.wait_for(
                [self._tasks.start(scenes.check(b)) for b in full[start:][:CHECKS_AT_ONCE]]
            )

    async def _outwards(self) -> None:
        while len(self._read) < self._grow and self._finder.recognitions_left > 0:
            self._report("Reading outwards", len(self._read))
            unread = self._known.graph.people.keys() - self._read - self._known.avoided_ids
            best = sorted(unread, key=lambda key: (-self._ranking.renown(key), key))
            if keys := best[: min(PEOPLE_AT_ONCE, self._grow - len(self._read))]:
                await self._read_about([self._known.graph.people[key] for key in keys])
                await self._ask_about(keys, "event")
            elif not await self._join(self._read):  # their other leads may bring someone new
                break
        self._report("Joining up the map", len(self._read))
        best = sorted(self._read, key=self._ranking.renown, reverse=True)
        # The better known someone is, the more searches pass through them, and the more rounds they get.
        while any([await self._join(best[: len(best) // share]) for share in (4, 2, 2, 1)]):
            pass
        for start in range(0, len(best) // 2, PEOPLE_AT_ONCE):
            await self._ask_about(best[start : start + PEOPLE_AT_ONCE], "with celebrities")

    async def _ask_about(self, keys: Sequence[str], suffix: Suffix) -> None:
        queries = (Query((self._known.graph.people[key],), suffix) for key in keys)
        new = [q for q in queries if not (self._known.has_asked(q) or self._known.is_lapsed(q))]
        await self._tasks.wait_for([self._finder.ask(query) for query in new[: self._finder.queries_left]])
        for _ in range(FIRST_ROUNDS):
            await self._join(keys)

    async def _join(self, keys: Sequence[str]) -> bool:
        """Try the best lead of each of these people. Returns whether any had one."""
        tried = False
        for start in range(0, len(keys), RECOGNITIONS_AT_ONCE):
            if self._finder.recognitions_left <= 0:
                break
            some = keys[start : start + RECOGNITIONS_AT_ONCE]
            await self._settle(some)
            choices = [choice for key in some if (choice := self._ranking.lead_on_the_map(key))]
            started = self._finder.recognise([c.what for c in _distinct(choices) if isinstance(c.what, Lead)])
            await self._tasks.wait_for(started)
            tried |= bool(started)
        return tried

    async def _settle(self, keys: Iterable[str]) -> None:
        """Keep the books, and learn which of the names around these people are anyone's."""
        self._known.leads.drop_if_alone(self._ranking.note_leads(await self._finder.settle()))
        names = [other for key in keys for other in self._known.leads.hops(key)]
        while looking := await self._finder.reading.look_up(names):
            await self._tasks.wait_for([looking], seconds=self._finder.reading.patience)
            if not looking.done():
                break


def _best(choices: Iterable[Choice]) -> list[Choice]:
    ranked = sorted((choice for choice in choices if choice.worth >= LEAST_WORTH), key=lambda c: -c.worth)
    good = _distinct([choice for choice in ranked if choice.worth >= NEARLY_AS_GOOD * ranked[0].worth])
    leads = [choice for choice in good if isinstance(choice.what, Lead)]
    queries = [choice for choice in good if isinstance(choice.what, Query)]
    return [*leads[:RECOGNITIONS_AT_ONCE], *queries[:QUERIES_AT_ONCE]]


def _distinct(choices: Iterable[Choice]) -> list[Choice]:
    """One round does not pay twice to prove the same pair."""
    distinct, sought = [], set[frozenset[str]]()
    for choice in choices:
        if sought.isdisjoint(choice.pairs):
            sought |= choice.pairs
            distinct.append(choice)
    return distinct
