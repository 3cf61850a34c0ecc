"""The comparisons themselves: each kind of break is noticed, and no addition is taken for one."""

import json

import pytest

from tests.release import read
from tests.release.comparing import interface_breaks, is_declared_by, lost_values

OLD = json.loads(read("efe84fe", "interface.json"))
OLD["openapi"]["paths"] = {  # a few are enough, and are compared sooner
    path: OLD["openapi"]["paths"][path]
    for path in ("/api/people", "/api/searches", "/api/searches/{search_id}/events")
}
GONE = object()
SCHEMAS, PATHS, FIND = "openapi|components|schemas", "openapi|paths", "inputs|sameframe find"
OPTIONS, SEARCH = f"{SCHEMAS}|Options-Input", f"{SCHEMAS}|SearchView"
STREAM = f"{PATHS}|/api/searches/{{search_id}}/events|get|responses|200|content|text/event-stream|schema"


def changed(document, path, value):
    """A copy in which the place at `path` is `GONE` or holds `value`."""
    document = json.loads(json.dumps(document))
    *steps, last = (int(step) if step.isdecimal() and len(step) < 3 else step for step in path.split("|"))
    parent = document
    for step in steps:
        parent = parent[step]
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    return document


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        (f"{PATHS}|/api/people", GONE, "GET /api/people is gone"),
        (f"{PATHS}|/api/searches|get|parameters|0", GONE, "query limit is gone"),
        (f"{PATHS}|/api/searches|get|parameters|0|required", True, "limit is now required"),
        (f"{PATHS}|/api/searches|post|responses|202", GONE, "no longer answers 202"),
        (f"{OPTIONS}|properties|reuse", GONE, "options.reuse is gone"),
        (f"{OPTIONS}|properties|reuse|default", False, "reuse's default"),
        (f"{OPTIONS}|properties|hopLimit|maximum", 5, "lower maximum"),
        (f"{OPTIONS}|properties|avoid|items|pattern", "^Q", "another pattern"),
        (f"{OPTIONS}|properties|takenTo|anyOf|1", GONE, "takenTo can no longer be null"),
        (f"{OPTIONS}|required", ["reuse"], "reuse is now required"),
        (f"{SEARCH}|properties|status|enum|0", GONE, "status can no longer be 'queued'"),
        (f"{SEARCH}|properties|id", {"anyOf": [{"type": "string"}, {"type": "null"}]}, "id may now be null"),
        (f"{SEARCH}|required|0", GONE, "id may now be left out"),
        (f"{STREAM}|oneOf|0", GONE, "can no longer be 'narration'"),
        (f"{SCHEMAS}|NarrationEvent|properties|text", GONE, "text is gone"),
        ("inputs|sameframe annotate save", GONE, "annotate save is gone"),
        (f"{FIND}|--no-reuse", GONE, "find --no-reuse is gone"),
        (f"{FIND}|--goal|schema|enum|0", GONE, "can no longer be 'shorter'"),
        (f"{FIND}|argument 1|required", True, "argument 1 is now required"),
        ("inputs|The setting|SAMEFRAME_MAX_QUEUE|schema|default", 20, "MAX_QUEUE's default"),
        ("values|sameframe worker: the exit code", 1, "the exit code was 2 and is 1"),
        ("values|The metric sameframe_endings|labels|kind", GONE, "labels.kind is gone"),
        ("examples|The event found|chain|hops|0|to", GONE, "to is gone"),
        ("examples|The event found|spent|usd", "0.01", "usd was"),
        (f"{PATHS}|/api/people|get|operationId", "other", None),
        (f"{OPTIONS}|properties|colour", {"type": "string"}, None),
        (f"{OPTIONS}|properties|hopLimit|maximum", 7, None),
        (f"{SEARCH}|properties|summary", {"type": "string"}, None),
        (f"{FIND}|--photo|schema", {"type": "array", "items": {"type": "string"}}, None),
        ("examples|The event found|spent|usd", 7, None),
    ],
)
def test_a_change_to_the_interface(path, value, complaint):
    assert_complaint(interface_breaks(OLD, changed(OLD, path, value)), complaint)


def test_schemas_and_the_parameters_in_a_path_may_be_renamed():
    renamed = json.loads(json.dumps(OLD).replace("SearchView", "Search").replace("search_id", "job_id"))

    assert list(interface_breaks(OLD, renamed)) == []


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("hops|0|confidence", 95, "confidence was 96 and is 95"),
        ("hops|0", GONE, "hops was"),
        ("verdict", "broken", "verdict was"),
        ("outcome", None, "outcome was"),
        ("summary", "Other words.", "summary was"),
        ("outcome", "Other words.", None),
        ("verdict", "doubted", None),
        ("hops|0|doubt", "It has one photo.", None),
    ],
)
def test_a_change_to_a_stored_result(path, value, complaint):
    old = {"hops": [{"confidence": 96}], "verdict": "stands", "outcome": "Linked.", "summary": "A chain."}

    assert_complaint(lost_values(old, changed(old, path, value), "body"), complaint)


def test_a_declared_break_covers_only_what_it_names():
    assert is_declared_by("* /api/photos/{id}/agreement is gone", "PUT /api/photos/{id}/agreement is gone")
    assert not is_declared_by("GET /api/people", "GET /api/people/{id}/graph is gone")


def assert_complaint(complaints, expected):
    complaints = list(complaints)
    assert any(expected in each for each in complaints) if expected else not complaints, complaints
