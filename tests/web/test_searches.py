import asyncio
import csv
import io
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families
from structlog.testing import capture_logs

from app.errors import ServiceError
from app.evidence.graph import DISCLAIMER
from tests.chat.stand_ins import Wikimedia
from tests.product import EXAMPLE, HeldSource, client_for, finished_search, open_app

NOTHING = {"searchCalls": 0, "rekognitionCalls": 0}


def names(chain):
    return [person["name"] for person in chain["people"]]


async def followed_up(client, search, **body):
    started = await client.post(f"/api/searches/{search['id']}/continue", json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


async def test_a_search_ends_with_a_chain_and_says_that_it_is_a_demo(client):
    search = await finished_search(client)

    assert search["status"] == "found"
    assert (names(search["chain"])[0], names(search["chain"])[-1]) == tuple(EXAMPLE.values())
    assert (search["disclaimer"], search["error"], search["demo"]) == (DISCLAIMER, None, True)
    assert "invented" in search["notice"]
    assert search["spent"]["rekognitionCalls"] > 0


async def test_exports_carry_every_hop_the_disclaimer_and_the_demo_notice(client):
    search = await finished_search(client)

    as_json = await client.get(f"/api/searches/{search['id']}/export.json")
    as_csv = await client.get(f"/api/searches/{search['id']}/export.csv")

    assert as_json.json() == search
    assert as_csv.headers["content-disposition"].startswith('attachment; filename="sameframe-demo-')
    rows = [
        row for row in csv.DictReader(io.StringIO(as_csv.content.decode("utf-8-sig"))) if row["chain"] == "1"
    ]
    assert [row["to"] for row in rows] == names(search["chain"])[1:]
    assert {(row["disclaimer"], row["notice"]) for row in rows} == {(DISCLAIMER, search["notice"])}


async def test_a_failed_service_is_not_the_same_as_no_chain():
    class Down(HeldSource):
        async def search(self, query):
            raise ServiceError("demo", "bad_key", "The key was refused.", remedy="Mend it.")

    async with open_app(Down()) as app, client_for(app) as client:
        search = await finished_search(client)
        metrics = (await client.get("/metrics")).text

    assert (search["status"], search["error"]["remedy"]) == ("failed", "Mend it.")
    assert 'sameframe_provider_errors_total{code="bad_key",provider="demo"}' in metrics
    assert 'sameframe_provider_cost_usd_total{provider="demo"} 0.0' in metrics
    assert 'sameframe_endings_total{kind="search",status="failed"} 1.0' in metrics


async def test_metrics_agree_with_what_a_search_spent(client):
    search = await finished_search(client)

    families = {
        f.name: f.samples for f in text_string_to_metric_families((await client.get("/metrics")).text)
    }

    costs = [s.value for s in families["sameframe_provider_cost_usd"] if s.name.endswith("_total")]
    assert sum(costs) == pytest.approx(search["spent"]["usd"])
    assert families["sameframe_provider_seconds"]
    assert families["sameframe_queue_depth"][0].value == 0


async def test_cancelling_ends_a_search_once_and_wakes_whoever_waits():
    held = HeldSource()
    async with open_app(held) as app, client_for(app) as client:
        address = (await client.post("/api/searches", json=EXAMPLE)).headers["location"]
        waiting = asyncio.create_task(client.get(address, params={"wait": 60}))
        await held.asked.wait()
        assert (await client.get(address, params={"wait": 0.01})).json()["status"] == "running"
        assert (await client.post(f"{address}/continue")).json()["code"] == "still_running"

        first, second = [(await client.post(f"{address}/cancel")).json() for _ in range(2)]

        assert first["status"] == (await waiting).json()["status"] == "cancelled"
        assert second["endedAt"] == first["endedAt"]


@pytest.mark.usefixtures("quick_stop")
async def test_an_idempotency_key_starts_one_search_however_the_repeats_race():
    async with open_app(HeldSource(), searches_per_hour=2) as app, client_for(app) as client:

        def post(body, key="key-1"):
            return client.post("/api/searches", json=body, headers={"Idempotency-Key": key})

        replies = await asyncio.gather(*(post(EXAMPLE) for _ in range(8)))
        changed = await post(EXAMPLE | {"options": {"hopLimit": 2}})
        another = await post(EXAMPLE, "key-2")
        over_the_limit = await post(EXAMPLE)

    assert [reply.status_code for reply in (*replies, over_the_limit)] == [202] * 9
    assert len({reply.json()["id"] for reply in (*replies, over_the_limit)}) == 1
    assert (changed.status_code, changed.json()["code"]) == (409, "idempotency_key_reused")
    assert another.json()["id"] != replies[0].json()["id"]


async def test_a_search_that_ran_out_of_budget_can_keep_going(client):
    poor = await finished_search(client, options={"budgets": {"searchCalls": 1}})
    too_soon = await client.post(f"/api/searches/{poor['id']}/continue", json={"goal": "shorter"})

    richer = await followed_up(client, poor, budgets={"searchCalls": 20})

    assert (poor["status"], poor["stopReason"]) == ("not_found", "budget")
    assert (poor["spentBudgets"], poor["advice"]) == (["searchCalls"], None)
    assert (too_soon.status_code, too_soon.json()["code"]) == (409, "no_chain")
    assert (richer["status"], richer["parentId"]) == ("found", poor["id"])


async def test_a_search_stops_at_its_dollar_budget(client):
    search = await finished_search(client, options={"budgets": {"usd": 0.002}})

    assert (search["status"], search["stopReason"]) == ("not_found", "budget")
    assert search["spentBudgets"] == ["usd"]
    assert "within the budget of 0.2¢" in search["summary"]
    assert 0 < search["spent"]["usd"] <= search["options"]["budgets"]["usd"] == 0.002


async def test_a_key_that_is_repeated_with_another_dollar_budget_is_refused(client):
    def start(**budgets):
        body = EXAMPLE | {"options": {"budgets": budgets}}
        return client.post("/api/searches", json=body, headers={"Idempotency-Key": "once"})

    statuses = [(await reply).status_code for reply in (start(), start(usd=None), start(usd=1))]

    assert statuses == [202, 202, 409]


async def test_with_commons_alone_the_operator_is_told_which_source_to_add():
    def as_commons(adapters):
        return replace(adapters, sources=(), catalogue=Wikimedia())

    token = "operator-token-of-some-length"
    async with open_app(as_commons, operator_token=token) as app, client_for(app) as stranger:
        async with client_for(app, headers={"Authorization": f"Bearer {token}"}) as operator:
            search = await finished_search(operator, options={"budgets": NOTHING})
        shared = (await stranger.get(f"/api/searches/{search['id']}")).json()

    assert "SAMEFRAME_SERPER_API_KEY" in search["advice"]
    assert (shared["status"], shared["advice"]) == ("not_found", None)


async def test_a_follow_up_can_avoid_someone_but_not_an_end(client):
    search = await finished_search(client)
    start, bridge = search["chain"]["people"][:2]

    same = await followed_up(client, search, budgets=NOTHING)
    detour = await followed_up(client, search, avoid=[bridge["name"].upper()], budgets=NOTHING)
    refused = await client.post(f"/api/searches/{search['id']}/continue", json={"avoid": [start["id"]]})

    assert bridge["name"] in names(same["chain"])
    assert detour["status"] == "not_found" or bridge["name"] not in names(detour["chain"])
    assert refused.json()["code"] == "avoids_an_end"


async def test_an_improvement_that_fails_still_remembers_the_chain_to_beat(client):
    search = await finished_search(client)

    shorter = await followed_up(client, search, goal="shorter", budgets=NOTHING)
    again = await followed_up(client, shorter)

    assert [(s["goal"], s["status"]) for s in (shorter, again)] == [("shorter", "not_found")] * 2


async def test_history_pages_newest_first_and_loses_what_is_deleted(client):
    free = {"budgets": {"searchCalls": 0}}
    ids = [(await finished_search(client, options=free))["id"] for _ in range(4)]
    assert (await client.delete(f"/api/searches/{ids[1]}")).status_code == 204

    first = (await client.get("/api/searches", params={"limit": 2})).json()
    second = (await client.get("/api/searches", params={"limit": 2, "before": first["next"]})).json()

    assert [s["id"] for s in first["searches"] + second["searches"]] == [ids[3], ids[2], ids[0]]
    assert second["next"] is None
    assert (await client.get(f"/api/searches/{ids[1]}")).status_code == 404


@pytest.mark.usefixtures("quick_stop")
async def test_a_restart_takes_up_an_unfinished_search():
    held = HeldSource()
    async with open_app(held) as app, client_for(app) as client:
        address = (await client.post("/api/searches", json=EXAMPLE)).headers["location"]
        await held.asked.wait()

    async with open_app() as app, client_for(app) as client:
        assert (await client.get(address, params={"wait": 60})).json()["status"] == "found"


async def test_a_crash_in_a_route_is_a_problem_reply_that_gives_nothing_away():
    class Broken:
        name, busy = "demo", False

        async def search(self, text):
            raise RuntimeError("inner detail")

    async with open_app(lambda a: replace(a, index=Broken())) as app, client_for(app) as client:
        with capture_logs() as lines:
            reply = await client.post("/api/searches", json=EXAMPLE)

    assert (reply.status_code, reply.json()["code"]) == (500, "internal_error")
    assert "inner detail" not in reply.text
    assert lines[0]["event"] == "request_crashed"
