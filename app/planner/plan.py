"""The planner's input (`PlanTask`) and output (`Plan`), and the plan and summary that need no model."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from app.budget import Budgets, Call, Spent
from app.common.wording import count, listed, score
from app.evidence.graph import Chain, Edge
from app.evidence.people import Person
from app.evidence.queries import Query
from app.evidence.views import ChainView

MAX_PICKS = 2
MAX_QUERIES = 4

_TRYING = (
    "Looking for photos of {pick} with {target}.",
    "Trying {pick} as a bridge to {target}.",
    "Checking whether {pick} and {target} share a photo.",
    "Following {pick} next, in search of a photo with {target}.",
    "Next up is {pick}, who may lead to {target}.",
    "Testing a route to {target} through {pick}.",
)
_DISCOVERING = (
    "Looking for group photos of {frontier}.",
    "Widening the search to see who else is pictured with {frontier}.",
    "Looking for new faces beside {frontier}.",
)


@dataclass(frozen=True)
class Candidate:
    """Someone sighted with the frontier, or with others on its side."""

    person: Person
    coappear_count: int
    best_confidence: float
    context_urls: tuple[str, ...]
    notes: str
    seen_with: tuple[Person, ...] = ()
    """Those on its side with whom it has a verified photo. The frontier need not be one of them."""


@dataclass(frozen=True)
class PlanTask:
    origin: Person
    """The end that is growing: the planner's `personA`."""
    target: Person
    """The other end: the planner's `personB`."""
    frontier: Person
    hops_used: int
    hop_limit: int
    threshold: float
    budgets: Budgets
    spent: Spent
    verified_edges: tuple[Edge, ...]
    failed: tuple[Person, ...]
    candidates: tuple[Candidate, ...]

    @property
    def verified_pairs(self) -> list[tuple[Person, Person]]:
        """The only people whom the planner may say are in a photo together."""
        seen = [(other, candidate.person) for candidate in self.candidates for other in candidate.seen_with]
        return [*((edge.start, edge.end) for edge in self.verified_edges), *seen]

    @property
    def untried(self) -> list[Candidate]:
        failed = {person.id for person in self.failed}
        return [candidate for candidate in self.candidates if candidate.person.id not in failed]

    @property
    def is_exhausted(self) -> bool:
        """Whether the budgets or the hop limit leave no way to add a hop."""

        def spent(call: Call) -> bool:
            return self.spent.of(call) >= self.budgets.of(call)

        no_queries = spent(Call.SEARCH) and spent(Call.FREE)
        return self.hops_used >= self.hop_limit or spent(Call.REKOGNITION) or no_queries

    def pair_queries(self, candidate: Person) -> list[Query]:
        """The allowed queries that name `candidate`. Those with the target come first: they could finish."""
        pairs = [(candidate, self.target), (self.frontier, candidate)]
        return [query for a, b in pairs if a.id != b.id for query in (Query((a, b)), Query((a, b), "event"))]

    def discovery_queries(self) -> list[Query]:
        """Queries for the frontier alone, which are allowed only when no candidate is left to try."""
        if self.untried:
            return []
        return [Query((self.frontier,), "with celebrities"), Query((self.frontier,), "event")]


@dataclass(frozen=True)
class Plan:
    """Validated: every person is one of the task's, and the text is fit to show."""

    picks: tuple[Person, ...]
    queries: tuple[Query, ...]
    narration: str
    stop: bool
    reason: str
    by_model: bool


def heuristic_plan(task: PlanTask) -> Plan:
    """Pick the highest confidence, then the highest count. An untried candidate comes before a failed one."""
    fresh = task.untried
    ranked = sorted(fresh or task.candidates, key=lambda c: (-c.best_confidence, -c.coappear_count))
    picks = tuple(candidate.person for candidate in ranked[:MAX_PICKS])
    if fresh:
        best = ranked[0]
        best_score, photos = score(best.best_confidence), count(best.coappear_count, "photo")
        reason = f"{best.person.name} has the highest confidence, {best_score}, from {photos}."
    else:
        reason = "No untried candidate is left."
    return Plan(
        picks=picks,
        queries=best_queries(task, picks),
        narration=narrate(task, picks[0] if fresh else None),
        stop=task.is_exhausted,
        reason=reason,
        by_model=False,
    )


def best_queries(task: PlanTask, picks: Sequence[Person]) -> tuple[Query, ...]:
    # Each pick's best query comes before any pick's second best.
    by_rank = sorted(
        (ranked_query for pick in picks for ranked_query in enumerate(task.pair_queries(pick))),
        key=lambda ranked_query: ranked_query[0],
    )
    return (*task.discovery_queries(), *(query for _, query in by_rank))[:MAX_QUERIES]


def narrate(task: PlanTask, top: Person | None) -> str:
    if task.is_exhausted:
        return "The search has reached its limit."
    pick = top.name if top else None
    templates = _TRYING if pick else _DISCOVERING
    # The wording varies from step to step, yet the same task always reads the same.
    step = f"{task.frontier.id} {pick} {len(task.failed)}".encode()
    template = templates[zlib.crc32(step) % len(templates)]
    sentence = template.format(pick=pick, frontier=task.frontier.name, target=task.target.name)
    return f"{sentence.rstrip('.')}."  # A name can end in a full stop of its own.


def template_summary(chain: Chain | ChainView) -> str:
    first, *between, last = (person.name for person in chain.people)
    weakest = score(chain.bottleneck_confidence)
    if not between:
        return (
            f"{first} and {last} appear together in a public photo, "
            f"recognised with a confidence of {weakest}."
        )
    through = listed(between).removesuffix(".")
    return (
        f"A chain of {len(chain.hops)} hops links {first} to {last}, through {through}. "
        f"Each hop is a public photo, and the weakest has a confidence of {weakest}."
    )
