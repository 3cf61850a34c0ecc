"""Makes a plan without a model: the fallback for a missing, late or invalid answer."""

import zlib
from collections.abc import Sequence

from app.common.wording import score
from app.evidence.people import Person
from app.evidence.queries import Query
from app.planner.plan import MAX_PICKS, MAX_QUERIES, Plan, PlanTask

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


def heuristic_plan(task: PlanTask) -> Plan:
    """Pick the highest confidence, then the highest count. An untried candidate comes before a failed one."""
    fresh = task.untried
    ranked = sorted(fresh or task.candidates, key=lambda c: (-c.best_confidence, -c.coappear_count))
    picks = tuple(candidate.person for candidate in ranked[:MAX_PICKS])
    if fresh:
        best = ranked[0]
        photos = "1 photo" if best.coappear_count == 1 else f"{best.coappear_count} photos"
        best_score = score(best.best_confidence)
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
