import json
import re
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import jsonschema
import pytest

from tests.product import events_in, finished_search, open_demo


@pytest.fixture
async def product():
    """With a model for the user's own text, which the examples of annotations need."""
    async with open_demo(lambda ours: replace(ours, files_model=ours.seeing_model)) as opened:
        yield opened


async def test_every_reference_resolves_and_every_error_is_a_problem(client):
    document = (await client.get("/openapi.json")).json()

    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert referred <= document["components"]["schemas"].keys()
    for path, operations in document["paths"].items():
        for operation in operations.values():
            errors = [reply for status, reply in operation["responses"].items() if status >= "400"]
            assert {kind for reply in errors for kind in reply["content"]} == {"application/problem+json"}, (
                path
            )


async def test_real_events_match_their_documented_types(client):
    document = (await client.get("/openapi.json")).json()
    stream = document["paths"]["/api/searches/{search_id}/events"]["get"]["responses"]["200"]
    variants = stream["content"]["text/event-stream"]["schema"]["oneOf"]
    types = {each["title"]: each["properties"]["data"]["contentSchema"] for each in variants}
    search = await finished_search(client)

    events = events_in((await client.get(f"/api/searches/{search['id']}/events")).text)

    assert len(types) == 11
    for name, data in {event["event"]: event["data"] for event in events}.items():
        jsonschema.Draft202012Validator(types[name] | {"components": document["components"]}).validate(data)


async def test_the_docs_page_loads_only_our_own_files_and_has_no_inline_script(client):
    page = await client.get("/docs")

    addresses = re.findall(r'(?:src|href)="([^"]+)"', page.text)

    assert len(addresses) == 4
    assert all(
        [address.startswith("/static/") and (await client.get(address)).is_success for address in addresses]
    )
    assert "<script>" not in page.text
    assert "unsafe" not in page.headers["content-security-policy"]


async def test_no_two_schemas_share_a_title(client):
    titles = [
        each["title"] for each in (await client.get("/openapi.json")).json()["components"]["schemas"].values()
    ]

    assert len(titles) == len(set(titles))


async def test_every_json_body_has_an_example_that_works_as_it_stands(client, product):
    document = (await client.get("/openapi.json")).json()
    ids = {"search_id": (await finished_search(client))["id"], "number": 1}
    sent = []

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            if not body or operation["operationId"] == "sign_in":  # only the reader knows their token
                continue
            assert "example" in body, f"{method} {path} has no example"
            needed = (p for p in operation.get("parameters", ()) if p["in"] == "query" and p["required"])
            query = {each["name"]: each["schema"]["examples"][0] for each in needed}
            with patch.object(product.jobs.runner, "submit") if path.endswith("/videos") else nullcontext():
                reply = await client.request(method, path.format(**ids), params=query, json=body["example"])
            assert reply.is_success or reply.json()["code"] == "video_unavailable", (path, reply.text)
            if address := reply.headers.get("location"):
                ids.setdefault(f"{operation['operationId'].rpartition('_')[2]}_id", reply.json()["id"])
            if address and reply.status_code == 202 and not path.endswith("/videos"):
                assert (await client.get(address, params={"wait": 60})).json()["status"] in ("found", "done")
            sent.append(operation["operationId"])

    assert {"start_search", "send_message"} <= set(sent)
