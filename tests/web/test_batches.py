import csv
import io
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import pytest

from app.demo.world import CAST
from app.errors import ServiceError
from app.evidence.graph import DISCLAIMER
from app.evidence.photos import Standing
from app.names.resolver import NameResolver
from app.search.ports import Results
from tests.product import HeldSource, client_for, events_in, open_app, quick_stop
from tests.search.stage import shot
from tests.store.samples import CY, new_search_store, photo
from tests.surveys.scripted import open_scripted

__all__ = ["quick_stop"]

MARIGOLD, PIP, ZOE, OTIS, UNA, TENZO = (
    CAST[key].person for key in ("marigold", "pip", "zoe", "otis", "una", "tenzo")
)


async def finished(client, **body):
    started = await client.post("/api/batches", json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 120})).json()


def to_marigold(*people, **more):
    return {"people": people, "to": MARIGOLD.name, **more}


def statuses(batch):
    return [row["status"] for row in batch["rows"]]


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr("app.jobs.batching.ROWS_AT_ONCE", 1)


async def test_each_row_gets_its_chain_or_its_cause_and_a_doubtful_name_stops_no_other(client):
    names = ("Tumbleweather, Pip", "Juniper Fizzlewick", "=Nobody()", "", MARIGOLD.name, OTIS.name, PIP.id)

    batch = await finished(client, **to_marigold(*names, usd=1))

    pip, juniper, *_, otis, again = batch["rows"]
    assert batch["status"] == "done"
    assert statuses(batch) == ["found", "ambiguous", "unknown", "invalid", "invalid", "found", "found"]
    assert (pip["personA"]["name"], pip["hops"], otis["hops"]) == (PIP.name, 1, 2)
    assert [choice["name"] for choice in juniper["choices"]] == ["Juniper Fizzlewick"] * 2
    assert (again["searchId"], again["spent"]["usd"]) == (pip["searchId"], 0)
    assert batch["spent"]["usd"] == pytest.approx(pip["spent"]["usd"] + otis["spent"]["usd"])
    assert (await client.get(f"/api/searches/{otis['searchId']}")).json()["chain"] == otis["chain"]
    assert (await client.get("/api/searches")).json()["searches"] == []
    assert [each["id"] for each in (await client.get("/api/batches")).json()] == [batch["id"]]

    exported = await client.get(f"/api/batches/{batch['id']}/export.csv")
    rows = list(csv.DictReader(io.StringIO(exported.content.decode("utf-8-sig"))))
    assert [row["status"] for row in rows] == statuses(batch)
    assert (rows[5]["person_a"], rows[5]["person_b"], rows[5]["hops"]) == (OTIS.name, MARIGOLD.name, "2")
    assert rows[5]["chain"] == f"{OTIS.name} → {ZOE.name} → {MARIGOLD.name}"
    assert all(choice["id"] in rows[1]["choices"] for choice in juniper["choices"])
    assert (rows[2]["person_a"], rows[0]["disclaimer"]) == ("'=Nobody()", DISCLAIMER)


async def test_the_events_report_bad_names_before_any_spending_and_add_up_to_the_table(client):
    batch = await finished(client, pairs=[[PIP.name, MARIGOLD.name], [PIP.name, "Nobody Real"]])

    *events, ending = events_in((await client.get(f"/api/batches/{batch['id']}/events")).text)

    rows = [event["data"]["row"] for event in events if event["event"] == "row"]
    assert [(row["number"], row["status"]) for row in rows] == [(2, "unknown"), (1, "running"), (1, "found")]
    assert [rows[2], rows[0]] == batch["rows"]
    assert (ending["event"], ending["data"]) == ("done", batch)
    progress = [event["data"] for event in events if event["event"] == "progress"]
    assert {"stage": "Searching", "done": 1, "total": 1, "spent": batch["spent"]} in progress


async def test_once_the_budget_is_spent_a_row_is_skipped_unless_the_evidence_answers_it(
    client, one_at_a_time
):
    await finished(client, **to_marigold(PIP.name))

    batch = await finished(client, **to_marigold(UNA.name, TENZO.name, PIP.name, usd=0.006))

    assert (batch["status"], statuses(batch)) == ("done", ["not_found", "skipped", "found"])
    assert 0 < batch["spent"]["usd"] <= 0.006
    assert "within the budget of 0.6¢ for the whole batch" in batch["rows"][0]["message"]


class Learning:
    """A source that, when it is asked about Pip, first stores a photo that links Una and Tenzo."""

    def __init__(self, standing):
        self.photo = photo(UNA, TENZO, confidence=99, standing=standing)

    def __call__(self, adapters):
        (self._source,) = adapters.sources
        return replace(adapters, sources=(self,))

    def __getattr__(self, name):
        return getattr(self._source, name)

    async def search(self, query):
        if PIP.name in query.text:
            await self.evidence.keep(self.photo)
            return await self._source.search(query)
        return Results([], self.usd)


@pytest.mark.parametrize(
    ("stored", "standing", "hops"),
    [(False, Standing.PASSED, 1), (True, Standing.PASSED, 1), (True, Standing.UNCHECKED, 2)],
    ids=["found at last", "shortened", "not swapped for one that is less well checked"],
)
async def test_the_last_pass_uses_what_later_rows_learned(one_at_a_time, stored, standing, hops):
    source = Learning(standing)
    async with open_app(source) as app, client_for(app) as client:
        source.evidence = await new_search_store(app.state.product.store)
        for end in (UNA, TENZO) if stored else ():
            await source.evidence.keep(photo(end, CY, confidence=99, standing=Standing.PASSED))

        batch = await finished(client, pairs=[[UNA.name, TENZO.name], [PIP.name, MARIGOLD.name]])

    first, second = batch["rows"]
    assert (first["status"], first["hops"], first["fromLastPass"]) == ("found", hops, hops == 1)
    assert batch["spent"]["usd"] == pytest.approx(first["spent"]["usd"] + second["spent"]["usd"])


async def test_a_stopped_batch_says_which_rows_it_left_and_can_be_deleted(quick_stop, one_at_a_time):
    source = HeldSource()
    async with open_app(source) as app, client_for(app) as client:
        body = to_marigold(PIP.name, ZOE.name)
        address = (await client.post("/api/batches", json=body)).headers["location"]
        await source.asked.wait()

        repeated = await client.post("/api/batches", json=body)
        stopped = (await client.post(f"{address}/cancel")).json()
        await client.delete(address)

        assert (repeated.headers["location"], statuses(repeated.json())) == (address, ["running", "queued"])
        assert (stopped["status"], statuses(stopped)) == ("cancelled", ["cancelled", "skipped"])
        assert (await client.get(f"/api/searches/{stopped['rows'][0]['searchId']}")).status_code == 404


async def test_forgetting_someone_in_a_chain_takes_that_row_and_someone_listed_blanks_theirs(client, product):
    batch = await finished(client, **to_marigold(PIP.name, OTIS.name))
    address = f"/api/batches/{batch['id']}"

    await product.store.forget(ZOE)

    assert statuses((await client.get(address)).json()) == ["found", "deleted"]
    assert ZOE.name not in (await client.get(f"{address}/events")).text
    await product.store.forget(PIP)
    assert statuses((await client.get(address)).json()) == ["invalid", "deleted"]
    for part in ("", "/events", "/export.csv"):
        assert PIP.name not in (await client.get(address + part)).text
    await product.store.forget(MARIGOLD)
    assert (await client.get(address)).status_code == 404


async def test_while_the_names_cannot_be_checked_nothing_is_spent(client, product):
    down = ServiceError("wikidata", "outage", "Wikidata is down.")
    with (
        patch.object(product.people, "_names", NameResolver(product.adapters.index)),
        patch.object(product.adapters.index, "search", side_effect=down),
    ):
        pairs = [["Tumbleweather, Pip", MARIGOLD.name]]
        batch = await finished(client, pairs=pairs)
        anyway = await finished(client, pairs=pairs, usd=0, options={"asTyped": True})

    assert (batch["status"], batch["error"]["service"], statuses(batch)) == (
        "failed",
        "wikidata",
        ["skipped"],
    )
    assert batch["spent"]["usd"] == 0
    assert (anyway["status"], anyway["rows"][0]["personA"]["name"]) == ("done", PIP.name)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"people": ["Pip"]}, "either people and to, or pairs"),
        ({"pairs": [["Pip", "Kofi"]], "to": "Una"}, "either people and to, or pairs"),
        (to_marigold(*["Pip"] * 501), "at most 500"),
        (to_marigold("Pip", usd=-1), "usd"),
        (to_marigold("Pip", options={"avoid": [MARIGOLD.name]}), "cannot be avoided"),
        ({"people": ["Pip"], "to": "Juniper Fizzlewick"}, "More than one person"),
    ],
)
async def test_what_is_wrong_for_every_row_is_refused_at_once(client, body, said):
    reply = await client.post("/api/batches", json=body)

    assert reply.status_code == 422
    assert said in reply.json()["detail"]


async def test_a_batch_is_for_token_holders_and_is_private():
    tokens = ["the-first-services-token", "the-second-services-token"]
    mine, other = ({"Authorization": f"Bearer {token}"} for token in tokens)
    async with open_app(public=True, tokens=tokens) as app, client_for(app, "203.0.113.7") as client:
        body = to_marigold("Nobody Real")
        address = (await client.post("/api/batches", json=body, headers=mine)).headers["location"]

        assert (await client.post("/api/batches", json=body)).status_code == 403
        assert (await client.post("/api/batches/lists", files={"file": b"Pip"})).status_code == 403
        assert (await client.get(f"{address}/export.csv", headers=other)).status_code == 403
        assert (await client.get(address.removeprefix("/api"), headers=other)).status_code == 404
        assert (await client.get(f"{address}/export.json", headers=mine)).status_code == 200


@pytest.mark.parametrize("order", [1, -1])
async def test_a_row_finds_its_direct_photo_though_earlier_rows_have_stored_a_detour(one_at_a_time, order):
    async with open_scripted() as scripted:
        scripted.outside.page_size = 1
        listed = list(combinations(("Ada Example", "Bo Sample", "Cy Bridge"), 2))[::order]
        scripted.show(*(shot(*pair) for pair in listed))

        batch = await finished(scripted.client, pairs=listed)

    assert [row["hops"] for row in batch["rows"]] == [1, 1, 1]


async def rows_after(client, batch, started):
    assert started.status_code == 202, started.text
    await client.get(f"/api/searches/{started.json()['id']}?wait=60")
    return (await client.get(f"/api/batches/{batch['id']}")).json()["rows"]


async def test_a_row_follows_the_searches_that_go_on_from_it_and_never_loses_a_chain_to_one(client):
    batch = await finished(client, **to_marigold(OTIS.name, options={"budgets": {"rekognitionCalls": 0}}))
    (row,) = batch["rows"]
    seen = [row["status"]]

    for follow_up in ({}, {"budgets": {}}, {"goal": "shorter", "budgets": {"usd": 0}}):
        started = await client.post(f"/api/searches/{row['searchId']}/continue", json=follow_up)
        (row,) = await rows_after(client, batch, started)
        seen.append((row["status"], row["searchId"] == started.json()["id"]))

    assert seen == ["not_found", ("not_found", True), ("found", True), ("found", False)]
    assert OTIS.name + " → " in (await client.get(f"/api/batches/{batch['id']}/export.csv")).text


async def test_a_row_can_be_resumed_or_have_its_name_chosen(client):
    batch = await finished(client, **to_marigold(PIP.name, "Juniper Fizzlewick", PIP.id, usd=0))
    chosen = batch["rows"][1]["choices"][0]["id"]

    async def search(number, **names):
        return await client.post(f"/api/batches/{batch['id']}/rows/{number}/search", json=names)

    refusals = [await search(2), await search(2, personA=MARIGOLD.name), await search(4)]
    await rows_after(client, batch, await search(3))
    rows = await rows_after(client, batch, await search(2, personA=chosen))

    assert statuses(batch) == ["skipped", "ambiguous", "skipped"]
    assert [each.json()["code"] for each in refusals] == ["ambiguous_name", "invalid_input", "not_found"]
    assert [row["status"] for row in rows] == ["found"] * 3
    assert rows[1]["personA"]["id"] == chosen
