"""Validates a model's answer and turns it into a plan.

A bad query or sentence is replaced. A bad pick, or a claim of more than co-presence, drops the whole answer.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

import structlog
from pydantic import ConfigDict, Field, ValidationError

from app.common.llm import parse_json
from app.common.shapes import Shape
from app.common.wording import count, score
from app.errors import InvalidAnswer
from app.evidence.names import fold
from app.evidence.people import Person
from app.evidence.queries import Query
from app.planner.heuristic import best_queries, narrate
from app.planner.language import check_text, refuse_overclaims
from app.planner.plan import MAX_PICKS, MAX_QUERIES, Candidate, Plan, PlanTask
from app.planner.prompt import budgets_json

log = structlog.get_logger()

# The most characters and sentences.
TEXT_LIMITS = {"narration": (180, 1), "reason": (300, 3)}
LONGEST_ANSWER = 20_000

_STOPPING = re.compile(r"\b(?:stop|halt|paus|conclud|ending|pointless|exhaust|giv\w+ up|no further)", re.I)


class _Answer(Shape):
    """The other members are read one by one, since a fault in one of them does not lose the picks."""

    model_config = ConfigDict(extra="allow")

    next_candidates: list[str] = Field(max_length=MAX_PICKS)
    search_queries: list[str] = Field(min_length=1, max_length=MAX_QUERIES)


def read_plan(text: str, task: PlanTask) -> Plan:
    """Raises InvalidAnswer. The plan's people and queries are the task's own, never the model's spelling."""
    if len(text) > LONGEST_ANSWER:
        raise InvalidAnswer("it is too long")
    try:
        answer = _Answer.model_validate(parse_json(text))
    except ValidationError:
        raise InvalidAnswer("it does not fit the schema") from None
    rest = answer.model_extra or {}
    for value in rest.values():
        refuse_overclaims(value if isinstance(value, str) else json.dumps(value), _people(task))
    chosen = _picks(answer.next_candidates, task)
    picks = tuple(candidate.person for candidate in chosen)
    top = picks[0] if picks else None
    stop = rest.get("stop") is True and task.is_exhausted
    return Plan(
        picks=picks,
        queries=_queries(answer.search_queries, task) or best_queries(task, picks),
        narration=_checked_text("narration", rest, task, top) or narrate(task, top),
        stop=stop,
        reason=_checked_text("reason", rest, task, top) or _template_reason(chosen, task),
        by_model=True,
    )


def _picks(names: Sequence[str], task: PlanTask) -> list[Candidate]:
    if task.candidates and not names:
        raise InvalidAnswer("it picks no candidate")
    # Reversed, so that of two namesakes the better ranked is the one meant.
    offered = {fold(candidate.person.name): candidate for candidate in reversed(task.candidates)}
    try:
        return [offered[name] for name in dict.fromkeys(map(fold, names))]
    except KeyError:
        raise InvalidAnswer("it picks someone who is not a candidate") from None


def _queries(texts: Sequence[str], task: PlanTask) -> tuple[Query, ...]:
    """Those that the task allows, with their two names in either order."""
    allowed = {fold(query.text): query for query in task.discovery_queries()}
    for candidate in reversed(task.candidates):
        for query in task.pair_queries(candidate.person):
            swapped = Query((query.people[-1], query.people[0]), query.suffix)
            allowed |= {fold(query.text): query, fold(swapped.text): query}
    return tuple(dict.fromkeys(allowed[key] for key in map(fold, texts) if key in allowed))


def _people(task: PlanTask) -> list[Person]:
    paired = (person for pair in task.verified_pairs for person in pair)
    offered = (candidate.person for candidate in task.candidates)
    return [task.origin, task.target, task.frontier, *offered, *paired, *task.failed]


def _numbers(task: PlanTask) -> list[float]:
    numbers = [task.threshold, task.hops_used, task.hop_limit, len(task.candidates)]
    numbers += budgets_json(task).values()
    numbers += (edge.confidence for edge in task.verified_edges)
    for candidate in task.candidates:
        numbers += (candidate.coappear_count, candidate.best_confidence)
        numbers += map(float, re.findall(r"\b[0-9]+\b", candidate.notes))
    return numbers


def _checked_text(field: str, answer: dict[str, Any], task: PlanTask, top: Person | None) -> str | None:
    """The model's text, or None if a template must take its place."""
    text, (longest, sentences) = answer.get(field), TEXT_LIMITS[field]
    try:
        if not isinstance(text, str):
            raise InvalidAnswer("it is not text")
        if answer.get("stop") and not task.is_exhausted and _STOPPING.search(text):
            raise InvalidAnswer("it speaks of a stop that is ignored")
        return check_text(
            text,
            _people(task),
            numbers=_numbers(task),
            counts=(),
            pairs=task.verified_pairs,
            subject=top,
            roles={"target": task.target, "frontier": task.frontier, "origin": task.origin},
            longest=longest,
            sentences=sentences,
        )
    except InvalidAnswer as error:
        log.info("model_text_replaced", field=field, why=str(error))
        return None


def _template_reason(picks: Sequence[Candidate], task: PlanTask) -> str:
    if not picks:
        return "There is no candidate yet."
    top = picks[0]
    return (
        f"{top.person.name} came first of {count(len(task.candidates), 'candidate')}, with "
        f"{count(top.coappear_count, 'photo')} and a best confidence of {score(top.best_confidence)}."
    )
