"""The API, its events and its metrics, on a demo server whose database the release wrote."""

import json

import pytest
from jsonschema import Draft202012Validator

from tests.release import each_release, read, read_json, stories
from tests.release.comparing import api_breaks, lost_values
from tests.release.dumps import load_sqlite
from tests.release.installation import ask, metrics_in

pytestmark = each_release


@pytest.fixture(scope="module")
def served(release, install):
    """Everything is asked here, in one order, because the last questions use up the rate limit."""
    recording = json.loads(read(release / "demo.json"))
    today = install(stories.FEW_SEARCHES, now=recording["recordedAt"] + 60)
    load_sqlite(read(release / "demo.sql"), today.folder / "data/demo/sameframe.db")
    with today.serving() as client:
        return {
            "openapi": client.get("/openapi.json").json(),
            "replies": [(each, ask(client, each["request"])) for each in recording["exchanges"]],
            "events": stories.move_every_metric(client),
            "metrics": metrics_in(client.get("/metrics").text),
        }


def test_every_path_parameter_field_value_and_schema_name_is_still_offered(release, served):
    assert list(api_breaks(read_json(release / "openapi.json"), served["openapi"])) == []


def test_a_stored_demo_search_the_pages_and_the_refusals_are_answered_as_before(served):
    lost = [lost_values(old["reply"], new, old["request"]["url"]) for old, new in served["replies"]]

    assert [line for lines in lost for line in lines] == []


def test_a_new_search_sends_the_same_kinds_of_event_with_the_same_required_fields(release, served):
    document = read_json(release / "openapi.json")
    stream = document["paths"]["/api/searches/{search_id}/events"]["get"]["responses"]["200"]
    kinds = stream["content"]["text/event-stream"]["schema"]["oneOf"]
    schemas = {kind["title"]: kind["properties"]["data"]["contentSchema"] for kind in kinds}
    components = json.loads(json.dumps(document["components"]), object_hook=_open_to_additions)

    assert {event["event"] for event in served["events"]} >= {
        *read_json(release / "monitoring.json")["events"]
    }
    assert [event["id"] for event in served["events"]] == [str(n + 1) for n in range(len(served["events"]))]
    for event in served["events"]:
        if schema := schemas.get(event["event"]):
            Draft202012Validator(schema | {"components": components}).validate(event["data"])


def _open_to_additions(schema):
    return {key: value for key, value in schema.items() if key not in ("additionalProperties", "enum")}


def test_every_metric_keeps_its_name_type_and_labels(release, served):
    for name, old in read_json(release / "monitoring.json")["metrics"].items():
        assert served["metrics"][name]["type"] == old["type"]
        assert set(served["metrics"][name]["labels"]) >= set(old["labels"]), name
