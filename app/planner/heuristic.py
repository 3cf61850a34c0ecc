"""The plan that needs no model."""

import zlib

from app.planner.prompt import MOST_PICKS, MOST_QUERIES
from app.planner.rules import discovery_queries, is_pointless, pair_queries, untried
from app.search.planning import Plan, PlanTask
from app.search.wording import score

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
    fresh = untried(task)
    ranked = sorted(fresh or task.candidates, key=lambda c: (-c.best_confidence, -c.coappear_count))
    picks = tuple(candidate.person for candidate in ranked[:MOST_PICKS])
    # Each pick's best query comes before any pick's second best.
    by_rank = sorted(
        (ranked_query for pick in picks for ranked_query in enumerate(pair_queries(task, pick))),
        key=lambda ranked_query: ranked_query[0],
    )
    queries = discovery_queries(task) + [query for _, query in by_rank]
    if fresh:
        best = ranked[0]
        photos = "1 photo" if best.coappear_count == 1 else f"{best.coappear_count} photos"
        best_score = score(best.best_confidence)
        reason = f"{best.person.name} has the highest confidence, {best_score}, from {photos}."
    else:
        reason = "No untried candidate is left."
    stop = is_pointless(task)
    narration = _narrate(task, picks[0].name if fresh else None)
    return Plan(
        picks=picks,
        queries=tuple(queries[:MOST_QUERIES]),
        narration="The search has reached its limit." if stop else narration,
        stop=stop,
        reason=reason,
        by_model=False,
    )


def _narrate(task: PlanTask, pick: str | None) -> str:
    templates = _TRYING if pick else _DISCOVERING
    # The wording varies from step to step, yet the same task always reads the same.
    step = f"{task.frontier.id} {pick} {len(task.failed)}".encode(errors="replace")
    template = templates[zlib.crc32(step) % len(templates)]
    sentence = template.format(pick=pick, frontier=task.frontier.name, target=task.target.name)
    return f"{sentence.rstrip('.')}."  # A name can end in a full stop of its own.
