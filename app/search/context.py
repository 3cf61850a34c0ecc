"""What every part of one search or survey works with."""

from dataclasses import dataclass

from app.budget import Wallet
from app.search.knowledge import Knowledge
from app.search.narration import Narrator
from app.search.ports import SearchStore, Services
from app.search.tasks import Tasks


@dataclass(frozen=True)
class Context:
    known: Knowledge
    services: Services
    store: SearchStore
    wallet: Wallet
    narrator: Narrator
    tasks: Tasks


class Part:
    """One job within a search, such as asking the sources or checking scenes."""

    def __init__(self, context: Context) -> None:
        self._known = context.known
        self._services = context.services
        self._timings = context.services.timings
        self._store = context.store
        self._wallet = context.wallet
        self._narrator = context.narrator
        self._tasks = context.tasks
