"""The loop: after every answer, decide again what is most worth paying for."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

from app.evidence.people import Person
from app.search import accounts
from app.search.adviser import Adviser
from app.search.budget import Call, Wallet
from app.search.census import Census
from app.search.closing import SURE, Closer, confirmation, credible_chains
from app.search.context import Context
from app.search.doubt import chain_trust
from app.search.events import Journal
from app.search.examiner import Examiner
from app.search.inquiry import Inquirer
from app.search.knowledge import Find, Knowledge
from app.search.memory import Memory
from app.search.narrator import Narrator
from app.search.queries import Query
from app.search.ranking import Move, rank
from app.search.recall import Recall
from app.search.request import SearchRequest
from app.search.results import Answer, StopReason
from app.search.scout import Scout
from app.search.sourcing import Sourcing
from app.search.tools import Tools
from app.search.work import Work

QUERIES_AT_ONCE = 2
# When image hosts are slow all round, more queries would only be chosen blind.
MOST_PHOTOS_IN_FLIGHT = 8
# Unrecognised faces in this many photos titled with a name, and no sighting: Rekognition does not know them.
MISSES_BEFORE_GIVING_UP = 5
SMALL_SIDE = 5
WORTH_BESIDE = 0.0


async def run_search(
    request: SearchRequest, tools: Tools, memory: Memory, wallet: Wallet, journal: Journal
) -> Answer:
    """Run a search to its end, or take it up again after a crash.

    Raises ServiceError if a service that it cannot do without fails, and JobOver if the job is taken away.
    """
    knowledge = Knowledge(request)
    narrator = Narrator(journal, knowledge, wallet.ledger)
    try:
        async with Work() as work:
            return await _Search(Context(tools, memory, wallet, knowledge, narrator, work)).run()
    finally:
        narrator.budget()


class _Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._knowledge = context.knowledge
        self._recall = Recall(context)
        self._sourcing = Sourcing(context)
        self._examiner = Examiner(context, self._recall)
        census, catalogue = Census(context), context.tools.catalogue
        self._inquirer = Inquirer(context, self._sourcing, self._examiner, census)
        self._scout = catalogue and Scout(context, catalogue, self._sourcing, self._inquirer, census)
        self._adviser = Adviser(context)
        self._closer = Closer(context)
        self._steps: dict[asyncio.Task[None], set[str]] = {}
        """The steps under way, each with the people that it asks about."""

    async def run(self) -> Answer:
        context, (a, b) = self._context, self._knowledge.ends.values()
        resumed = context.wallet.ledger.spent.usd > 0
        context.narrator.say(
            "Picking up where I left off." if resumed else f"Looking for a chain from {a.name} to {b.name}."
        )
        await self._recall.chains()
        if self._is_sure() and (answer := await self._close()):
            return answer
        await self._recall.surroundings()
        await self._sourcing.skip_resting()
        while True:
            context.narrator.budget()
            self._steps = {task: people for task, people in self._steps.items() if not task.done()}
            for asked in await self._recall.queries():
                self._inquirer.take_up(asked)
            if self._ready_to_close():
                if answer := await self._close():
                    return answer
                continue
            if unknown := self._unknown_end():
                return self._give_up("unrecognised", unknown)
            await self._advance()
            if context.work.idle:
                return self._give_up("exhausted" if self._can_ask() else "budget")
            await context.work.progress()

    async def _close(self) -> Answer | None:
        answer = await self._closer.close()
        if not answer:
            await self._recall.reconnect()
        return answer

    def _is_sure(self) -> bool:
        chains = credible_chains(self._knowledge)
        return bool(chains) and chain_trust(chains[0]) >= SURE

    def _ready_to_close(self) -> bool:
        """A doubtful chain first waits for the answers on their way, and for a query to confirm it."""
        if not credible_chains(self._knowledge):
            return False
        return self._is_sure() or not (self._steps or (self._can_ask() and confirmation(self._knowledge)))

    def _can_ask(self) -> bool:
        return self._context.wallet.left(Call.REKOGNITION) > 0 and any(self._sourcing.usable())

    def _unknown_end(self) -> Person | None:
        for end in self._knowledge.ends.values():
            if self._examiner.misses[end.id] >= MISSES_BEFORE_GIVING_UP and not self._knowledge.is_sighted(
                end
            ):
                return end
        return None

    def _give_up(self, stop: StopReason, unknown: Person | None = None) -> Answer:
        if not unknown and (failure := self._sourcing.failure):
            raise failure
        return accounts.not_found(
            self._knowledge, stop, unknown=unknown, unusable=len(self._examiner.unusable)
        )

    async def _advance(self) -> None:
        """Start whatever is most worth starting, if there is room."""
        knowledge = self._knowledge
        if knowledge.hop_limit < 1:
            return
        if self._can_ask() and (doubt := confirmation(knowledge)):
            if not self._steps:
                names = " and ".join(person.name for person in doubt.people)
                self._ask(doubt, f"One hop is doubtful, so I am looking for more of {names}.")
            return
        if credible_chains(knowledge):
            return
        if self._scout and self._steps:
            return
        if self._scout and (step := self._scout.next_step()):
            self._begin(step, ())
            return
        direct = Query((knowledge.ends["a"], knowledge.ends["b"]), "event")
        if self._can_ask() and direct.key not in knowledge.asked and not knowledge.request.earlier:
            self._ask(direct)
        while self._has_room() and (self._take_deferred(urgent=True) or await self._take_move()):
            pass
        if not self._steps:
            self._take_deferred(urgent=False)

    def _has_room(self) -> bool:
        return len(self._steps) < QUERIES_AT_ONCE and self._inquirer.photos_in_flight < MOST_PHOTOS_IN_FLIGHT

    def _open_moves(self) -> list[Move]:
        """The best queries about nobody whose answer is still on its way."""
        busy = set().union(*self._steps.values())
        moves = rank(self._knowledge) if self._can_ask() else []
        least = moves[0].value * WORTH_BESIDE if moves and busy else 0
        return [m for m in moves if m.value >= least and busy.isdisjoint(p.id for p in m.query.people)]

    async def _take_move(self) -> bool:
        if not (moves := self._open_moves()) or self._awaits_direct_answer():
            return False
        move, narration = await self._adviser.choose(moves)
        self._ask(move.query, narration)
        self._adviser.think_ahead(self._open_moves())
        return True

    def _awaits_direct_answer(self) -> bool:
        return {end.id for end in self._knowledge.ends.values()} in self._steps.values()

    def _ask(self, query: Query, narration: str | None = None) -> None:
        reason = accounts.explain(self._knowledge, query)
        self._context.narrator.say(narration or accounts.announce(query))
        self._inquirer.note(query)
        self._begin(self._inquirer.pursue(query, reason), query.people)

    def _take_deferred(self, *, urgent: bool) -> bool:
        """Recognise likely portraits: at once for a side that is stuck, and the rest when all else is done."""
        knowledge = self._knowledge
        if self._context.wallet.left(Call.REKOGNITION) <= 0:
            return False
        due: dict[Find, Person] = {}
        for find, person in knowledge.deferred.items():
            side = knowledge.side_of(person.id)
            if side and (not urgent or (not self._steps and len(knowledge.side(side)) < SMALL_SIDE)):
                due[find] = person
        if not due:
            return False
        finds = list(due)[:5]
        for find in finds:
            del knowledge.deferred[find]
        self._begin(self._inquirer.examine_finds(finds), (due[find] for find in finds))
        return True

    def _begin(self, step: Coroutine[Any, Any, None], people: Iterable[Person]) -> None:
        self._steps[self._context.work.start(step)] = {person.id for person in people}
