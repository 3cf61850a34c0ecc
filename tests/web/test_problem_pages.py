"""People get pages and words that they can act on. Programs get problem details."""

from dataclasses import replace
from unittest.mock import AsyncMock, patch

import pytest

from app.chains.service import Searches
from app.common.callers import NOBODY, OPERATOR
from app.errors import DailyCapReached, DatabaseUnavailable
from app.providers.base import Service
from tests.product import EXAMPLE, client_for, finished_search, open_app, open_live_app

BROWSER = {"Accept": "text/html,*/*;q=0.8", "Sec-Fetch-Mode": "navigate"}
TOKEN = "the-operators-own-token"


async def test_a_browser_gets_a_page_where_a_program_gets_json(client):
    cases = [
        ("/histroy", 404, "may be mistyped"),
        ("/s/", 404, "may be mistyped"),
        ("/static/nothing.js", 404, "may be mistyped"),
        ("/api/searches/unknown/export.csv", 404, "no such search"),
        ("/api/chat", 405, "cannot be opened as a page"),
        ("/history?before=yesterday", 422, "That address is not right"),
        ("/explore?name=" + "x" * 300, 422, "at most 200"),
        ("/explore?name=%00", 400, "NUL"),
    ]
    for address, status, words in cases:
        page = await client.get(address, headers=BROWSER, follow_redirects=True)
        data = await client.get(address, follow_redirects=True)

        assert (page.status_code, page.headers["content-type"]) == (status, "text/html; charset=utf-8"), (
            address
        )
        assert words in page.text, address
        assert (data.status_code, data.headers["content-type"]) == (status, "application/problem+json"), (
            address
        )


async def test_a_program_that_accepts_html_by_default_still_gets_json_from_the_api(client):
    reply = await client.get("/api/searches/unknown", headers={"Accept": "text/html, image/gif, */*; q=.2"})

    assert reply.json()["code"] == "not_found"


async def test_a_limit_a_wrong_host_and_a_crash_are_pages_too():
    async with open_app(public=True, lookups_per_minute=1) as app, client_for(app, headers=BROWSER) as client:
        _, limited = [await client.get("/explore?name=nobody known") for _ in range(2)]
        misnamed = await client.get("/", headers={"Host": "elsewhere.example"})
        with patch.object(app.state.product.service(Searches), "page", side_effect=KeyError("hunter2")):
            crashed = await client.get("/history")

    assert (limited.status_code, misnamed.status_code, crashed.status_code) == (429, 403, 500)
    assert all(reply.text.lstrip().startswith("<!doctype html>") for reply in (limited, misnamed, crashed))
    assert "Try again in" in limited.text
    assert int(limited.headers["retry-after"]) > 0
    assert "hunter2" not in crashed.text


async def test_a_stranger_is_asked_to_sign_in_and_only_a_program_hears_of_bearer_tokens():
    async with open_app(operator_token=TOKEN) as app, client_for(app) as client:
        page, data = await client.get("/api/searches", headers=BROWSER), await client.get("/api/searches")

    assert (page.status_code, "Access token" in page.text, "Bearer" in page.text) == (401, True, False)
    assert "Bearer" not in data.json()["detail"]
    assert "Bearer" in data.json()["remedy"]


@pytest.mark.parametrize(
    "before",
    ["0001-01-01T00:00:00", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59", "9999-12-31T23:59:59-12:00"],
)
async def test_history_takes_any_date(client, before):
    await finished_search(client)

    page = await client.get("/history", params={"before": before})

    assert (page.status_code, EXAMPLE["personA"] in page.text) == (200, before.startswith("9"))


async def test_head_answers_as_get_does_on_a_shared_link_and_other_pages(client):
    link = f"/s/{(await finished_search(client))['id']}"

    for address in (link, f"{link}/card.png", "/", "/healthz", "/s/unknown"):
        head, get = await client.head(address), await client.get(address)

        assert (head.status_code, head.headers) == (get.status_code, get.headers), address


async def test_a_visitor_is_not_told_to_change_settings_and_the_operator_is(monkeypatch):
    def with_a_bad_key(adapters):
        monkeypatch.setattr(
            adapters.sources[0], "search", AsyncMock(side_effect=Service.named("serper").error("bad_key"))
        )
        return replace(adapters, seeing_model=None, planner_model=None)

    operator = {"Authorization": f"Bearer {TOKEN}"}
    run = {"schemaId": "context", "asset": {"text": "A gala."}}
    async with (
        open_live_app(with_a_bad_key, public=True, operator_token=TOKEN) as app,
        client_for(app) as client,
    ):
        search_id = (await finished_search(client))["id"]
        app.state.product.store.spending.daily_cap_usd = 0
        requests = [
            ("GET", f"/s/{search_id}", None),
            ("GET", f"/api/searches/{search_id}/events", None),
            ("POST", "/api/searches", EXAMPLE),
            ("POST", "/api/chat", {"message": "why", "searchId": search_id}),
            ("POST", "/api/annotations/quotes", run),
        ]
        for method, address, body in requests:
            assert "SAMEFRAME_" not in (await client.request(method, address, json=body)).text, address
            assert (
                "SAMEFRAME_" in (await client.request(method, address, json=body, headers=operator)).text
            ), address
        assert "whoever runs this server" in (await client.get(f"/s/{search_id}")).text


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (DailyCapReached(5), "Try again after midnight UTC."),
        (Service.named("serper").error("unavailable"), "Try again later."),
        (Service.named("serper").error("out_of_credit"), "Only whoever runs this server"),
        (
            Service.named("serper").not_reached(OSError("CERTIFICATE_VERIFY_FAILED")),
            "Only whoever runs this server",
        ),
        (DatabaseUnavailable("disk full"), "Only whoever runs this server"),
    ],
)
def test_a_stranger_gets_only_a_remedy_that_they_can_follow(error, told):
    remedy = NOBODY.remedy(error.code, error.remedy)

    assert (remedy.startswith(told), "SAMEFRAME_" in remedy) == (True, False)
    assert OPERATOR.remedy(error.code, error.remedy) == error.remedy
