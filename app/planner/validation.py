"""Turning a model's answer into a plan, or refusing all of it."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import Field, StrictBool, ValidationError

from app.evidence.names import fold
from app.planner.answers import InvalidAnswer, parse_json
from app.planner.language import check_text
from app.planner.prompt import MOST_PICKS, MOST_QUERIES, budgets_json
from app.planner.rules import discovery_queries, is_pointless, pair_queries
from app.search.planning import Plan, PlanTask
from app.shapes import Shape

T = TypeVar("T")

LONGEST_NARRATION = 180
LONGEST_REASON = 300
LONGEST_ANSWER = 20_000


class _Answer(Shape):
    next_candidates: list[str] = Field(max_length=MOST_PICKS)
    search_queries: list[str] = Field(min_length=1, max_length=MOST_QUERIES)
    narration: str
    stop: StrictBool
    reason: str


def read_plan(text: str, task: PlanTask) -> Plan:
    """Raises InvalidAnswer. The plan's people and queries are the task's own, never the model's spelling."""
    if len(text) > LONGEST_ANSWER:
        raise InvalidAnswer("it is too long")
    try:
        answer = _Answer.model_validate(parse_json(text))
    except ValidationError:
        raise InvalidAnswer("it does not fit the schema") from None
    if answer.stop and not is_pointless(task):
        raise InvalidAnswer("it stops while the search can go on")
    if task.candidates and not answer.next_candidates:
        raise InvalidAnswer("it picks no candidate")

    # Reversed, so that of two namesakes the better ranked is the one meant.
    offered = [candidate.person for candidate in reversed(task.candidates)]
    allowed = [query for person in offered for query in pair_queries(task, person)] + discovery_queries(task)
    return Plan(
        picks=_look_up(answer.next_candidates, {fold(p.name): p for p in offered}, "a candidate"),
        queries=_look_up(answer.search_queries, {fold(q.text): q for q in allowed}, "a query"),
        narration=_checked(answer.narration, task, LONGEST_NARRATION, sentences=1),
        stop=answer.stop,
        reason=_checked(answer.reason, task, LONGEST_REASON, sentences=3),
        by_model=True,
    )


def _look_up(texts: Sequence[str], allowed: Mapping[str, T], what: str) -> tuple[T, ...]:
    try:
        return tuple(allowed[key] for key in dict.fromkeys(map(fold, texts)))
    except KeyError:
        raise InvalidAnswer(f"it proposes {what} that the task does not allow") from None


def _checked(text: str, task: PlanTask, longest: int, *, sentences: int) -> str:
    pairs = [(edge.start, edge.end) for edge in task.verified_edges]
    pairs += [(task.frontier, candidate.person) for candidate in task.candidates]
    people = [task.origin, task.target, task.frontier, *(p for pair in pairs for p in pair), *task.failed]
    numbers = [
        task.threshold,
        len(task.candidates),
        *budgets_json(task).values(),
        *(edge.confidence for edge in task.verified_edges),
        *(n for candidate in task.candidates for n in (candidate.coappear_count, candidate.best_confidence)),
    ]
    return check_text(text, people, numbers=numbers, pairs=pairs, longest=longest, sentences=sentences)
