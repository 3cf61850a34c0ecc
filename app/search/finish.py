"""Turns a chain into an answer. The costly checks run here, last, on its hops alone."""

from dataclasses import replace

from app.budget import Call, Wallet
from app.evidence.chains import Chain
from app.evidence.views import ChainView
from app.search.narration import Narrator
from app.search.ports import SearchStore, Services
from app.search.results import Answer
from app.search.scenes import SceneCheck
from app.search.state import MAX_ALTERNATIVES, SearchState
from app.search.tasks import Tasks


class Finisher:
    def __init__(
        self, state: SearchState, services: Services, store: SearchStore, wallet: Wallet, narrator: Narrator
    ) -> None:
        self._state = state
        self._services = services
        self._wallet = wallet
        self._narrator = narrator
        self.scenes = SceneCheck(state, services, store, wallet, narrator)

    async def finish(self) -> Answer | None:
        """Check the best chain. None if that broke it, and the search must go on."""
        await self._wallet.hold()
        if chain := self._state.best_chain():
            self._narrator.chain(chain)
            async with Tasks() as tasks:
                # Written during a vision model's check if calls are plentiful. A veto wastes one.
                is_early = self.scenes.has_vision and self._wallet.left(Call.LLM) > 3
                early = tasks.start(self._summarise(chain)) if is_early else None
                if await self.scenes.passes(chain):
                    return self._answer(chain, await (early or self._summarise(chain)))
        self._wallet.release()
        return None

    async def _summarise(self, chain: Chain) -> str:
        spent = self._wallet.ledger.spent
        # An answer from stored evidence stays free and immediate.
        has_paid = spent.search_calls + spent.rekognition_calls > 0
        is_read = not (self._state.is_on_a_leg or self._state.request.unattended)
        return await self._services.planner.summarise(chain, self._wallet if has_paid and is_read else None)

    def _answer(self, checked: Chain, summary: str) -> Answer:
        graph = self._state.graph
        hops = (
            replace(hop, proofs=tuple(replace(p, photo=graph.photos[p.photo.id]) for p in hop.proofs))
            for hop in checked.hops
        )
        route = [person.id for person in checked.people]
        others = [c for c in self._state.sure_chains() if [p.id for p in c.people] != route]
        return Answer(
            summary=summary,
            chain=ChainView.of(Chain(tuple(hops)), graph.threshold),
            alternatives=tuple(ChainView.of(chain, graph.threshold) for chain in others[:MAX_ALTERNATIVES]),
        )
