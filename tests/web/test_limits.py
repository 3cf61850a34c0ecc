import asyncio

import pytest

from app.budget import Call
from app.demo import Demo
from tests.product import EXAMPLE, HeldSource, client_for, finished_search, open_app, open_live_app


async def start(app, address="192.0.2.1", forwarded=None):
    headers = {"X-Forwarded-For": forwarded} if forwarded else {}
    async with client_for(app, address) as client:
        return await client.post("/api/searches", json=EXAMPLE, headers=headers)


async def test_racing_requests_cannot_pass_a_clients_hourly_limit():
    async with open_app(HeldSource(), public=True, searches_per_hour=3) as app:
        replies = await asyncio.gather(*(start(app) for _ in range(10)))
        neighbour = await start(app, "192.0.2.2")

    assert sorted(reply.status_code for reply in replies) == [202] * 3 + [429] * 7
    assert all(3500 < int(r.headers["retry-after"]) <= 3600 for r in replies if r.status_code == 429)
    assert neighbour.status_code == 202


async def test_forwarded_addresses_count_only_from_a_trusted_proxy():
    limits = {"public": True, "searches_per_hour": 1, "trusted_proxies": ["10.0.0.0/8"]}
    async with open_app(HeldSource(), **limits) as app:
        direct = [await start(app, forwarded=f"198.51.100.{n}") for n in (1, 2)]
        proxied = [await start(app, "10.0.0.5", f"198.51.100.{n}") for n in (1, 2)]
        padded = await start(app, "10.0.0.5", "203.0.113.9, 198.51.100.1")
        one_network = [await start(app, f"2001:db8::{n}") for n in (1, 2)]

    assert [r.status_code for r in direct] == [r.status_code for r in one_network] == [202, 429]
    assert [r.status_code for r in (*proxied, padded)] == [202, 202, 429]


@pytest.mark.usefixtures("quick_stop")
async def test_a_full_queue_says_when_to_come_back_and_does_not_count_against_the_rate_limit():
    held = HeldSource()
    async with open_app(held, concurrent_jobs=1, max_queue=1, searches_per_hour=3) as app:
        await start(app)
        await held.asked.wait()
        queued, refused = await start(app), await start(app)
        async with client_for(app) as client:
            assert "sameframe_queue_depth 1.0" in (await client.get("/metrics")).text
            await client.post(f"{queued.headers['location']}/cancel")

        assert (await start(app)).status_code == 202
    assert (refused.status_code, refused.json()["code"]) == (503, "queue_full")
    assert int(refused.headers["retry-after"]) > 0


async def spend_all_but(store, usd):
    left = store.spending.daily_cap_usd - await store.spending.today()
    await store.spending.ledger(None).claim(Call.LLM, "gemini", left - usd)


async def test_a_search_that_meets_the_cap_fails_and_is_not_offered_again_that_day():
    async with open_live_app(daily_spend_usd=0.003) as app, client_for(app) as client:
        search = await finished_search(client)
        page = await client.get(f"/s/{search['id']}")

    assert (search["error"]["code"], search["demo"], search["notice"]) == ("daily_cap", False, None)
    assert 0 < search["spent"]["usd"] <= 0.003
    assert "after midnight UTC" in page.text
    assert 'data-say="keep going"' not in page.text


@pytest.mark.parametrize("left", [0, 0.0015])
async def test_without_money_for_a_query_only_a_stored_chain_is_accepted(left):
    async with open_live_app() as app, client_for(app) as client:
        found = await finished_search(client)
        await spend_all_but(app.state.product.store, left)
        between = found["chain"]["people"][1]["name"]

        again = await finished_search(client)
        refused = [
            await client.post("/api/searches", json=EXAMPLE | {"personB": Demo.examples[1][1]}),
            await client.post("/api/searches", json=EXAMPLE | {"options": {"reuse": False}}),
            await client.post("/api/searches", json=EXAMPLE | {"options": {"hopLimit": 1}}),
            await client.post(f"/api/searches/{found['id']}/continue", json={"goal": "shorter"}),
            await client.post(f"/api/searches/{found['id']}/continue", json={"avoid": [between]}),
        ]

    assert (again["status"], again["spent"]["usd"]) == ("found", 0)
    assert [(reply.status_code, reply.json().get("code")) for reply in refused] == [(503, "daily_cap")] * 5
    assert all(0 < int(reply.headers["retry-after"]) <= 86_400 for reply in refused)


async def test_a_job_that_may_spend_nothing_is_accepted_with_the_cap_spent():
    async with open_live_app(daily_spend_usd=0) as app, client_for(app) as client:
        assert (await finished_search(client, options={"budgets": {"usd": 0}}))["status"] == "not_found"


async def test_a_visitor_who_has_spent_their_share_leaves_the_rest_to_others():
    async with open_live_app(public=True, daily_spend_usd=0.015) as app:
        async with client_for(app, "192.0.2.1") as greedy:
            first = await finished_search(greedy)
        with_a_new_cookie, neighbour = await start(app, "192.0.2.1"), await start(app, "192.0.2.2")

    assert first["error"]["message"] == "Today's limit of $0.003 for your network address has been reached."
    assert (with_a_new_cookie.status_code, with_a_new_cookie.json()["code"]) == (429, "daily_cap")
    assert neighbour.status_code == 202


async def test_a_search_can_be_continued_after_its_budget_was_put_out_of_reach():
    async with open_app() as app, client_for(app) as client:
        search = await finished_search(client, options={"budgets": {"searchCalls": 40}})
    async with open_app(max_search_calls=4) as app, client_for(app) as client:
        address = f"/api/searches/{search['id']}/continue"
        inherited = await client.post(address)
        asked_for = await client.post(address, json={"budgets": {"searchCalls": 40}})

    assert inherited.json()["options"]["budgets"]["searchCalls"] == 4
    assert asked_for.json()["code"] == "budget_too_large"


async def test_a_low_ceiling_lowers_the_default_budget():
    async with open_app(HeldSource(), max_search_calls=4) as app:
        assert (await start(app)).json()["options"]["budgets"]["searchCalls"] == 4


async def test_look_ups_and_unknown_names_are_limited_but_good_searches_are_not_counted():
    async with open_app(HeldSource(), lookups_per_minute=2) as app, client_for(app) as client:
        good = [await client.post("/api/searches", json=EXAMPLE) for _ in range(3)]
        unknown = await client.post("/api/searches", json=EXAMPLE | {"personA": "Nobody Known"})
        typing = [await client.get("/api/people?q=ma") for _ in range(2)]

    assert [reply.status_code for reply in (*good, unknown, *typing)] == [202, 202, 202, 422, 200, 429]
