"""The obvious search: walk from A to whoever is seen with them most, and ask about B at every step."""

from collections import Counter

from app.budget import Budgets
from app.evidence.graph import MAX_HOPS
from app.evidence.photos import LOWEST_THRESHOLD
from app.evidence.queries import IMAGES_PER_PAID_QUERY
from tests.simulation.services import SECONDS
from tests.simulation.web import Shot, Web

Hop = tuple[str, str, Shot]


class Greedy:
    """One call at a time. It reuses its proof and gets the free screen and the scene check, as we do."""

    def __init__(self, web: Web, budgets: Budgets) -> None:
        self._web = web
        self._budgets = budgets
        self._seen: dict[Shot, list[str]] = {}
        self.bill: Counter[str] = Counter()

    @property
    def seconds(self) -> float:
        return sum(SECONDS[call] * count for call, count in self.bill.items())

    def run(self, start: str, end: str) -> list[Hop]:
        chain: list[Hop] = []
        here = start
        while len(chain) < MAX_HOPS:
            self._ask([here, end], "")
            if proof := self._proof(here, end):
                return [*chain, (here, end, proof)]
            self._ask([here], "with celebrities")
            walked = {start, *(there for _, there, _ in chain)}
            met = Counter(
                n for names in self._seen.values() if here in names for n in names if n not in walked
            )
            if proof := self._proof(here, end):
                return [*chain, (here, end, proof)]
            steps = (
                (here, there, shot) for there, _ in met.most_common() if (shot := self._proof(here, there))
            )
            if not (step := next(steps, None)):
                break
            chain.append(step)
            here = step[1]
        return []

    def _ask(self, names: list[str], suffix: str) -> None:
        if self.bill["query"] >= self._budgets.search_calls:
            return
        self.bill["query"] += 1
        for shot in self._web.results(names, suffix, IMAGES_PER_PAID_QUERY):
            if shot in self._seen or self.bill["recognition"] >= self._budgets.rekognition_calls:
                continue
            self.bill[shot.host] += 1
            if shot.host != "dead" and shot.kind != "seam":
                self.bill["recognition"] += 1
                self._seen[shot] = [name for name, score in shot.faces if name and score >= LOWEST_THRESHOLD]

    def _proof(self, one: str, other: str) -> Shot | None:
        for shot, names in self._seen.items():
            if one in names and other in names:
                self.bill["scene"] += 1
                if shot.kind == "scene":
                    return shot
                names.clear()
        return None
