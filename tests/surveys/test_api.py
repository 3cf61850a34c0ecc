"""A survey's routes, exports and pages, in the demo."""

import csv
import io
import json
from zipfile import ZipFile

import networkx
import pytest

from app.demo.world import CAST
from app.evidence.graph import DISCLAIMER
from tests.product import HeldSource, client_for, events_in, open_app
from tests.surveys.scripted import exported, finish

WINIFRED, DEXTER, HATTIE, LULU = (CAST[key].person for key in ("winifred", "dexter", "hattie", "lulu"))
GO_BETWEENS = {CAST[key].person.name for key in ("lulu", "basil", "yasmin", "ferris")}
BOTH = {"people": [WINIFRED.name, DEXTER.name], "usd": 0.1}
MARKUP = "<img src=x onerror=alert(1)>"


async def finished(client, **changes):
    return await finish(client, "/api/surveys", **BOTH | changes)


async def go_betweens(client, survey):
    companions = (await client.get(f"/api/surveys/{survey['id']}/companions")).json()["companions"]
    return {each["person"]["name"] for each in companions if len(each["seenWith"]) == 2}


async def test_it_finds_every_go_between_and_every_format_keeps_the_edge_in_doubt_apart(client):
    survey = await finished(client, people=["Wafflewright, Winifred", DEXTER.id, DEXTER.name])
    document = await exported(client, survey)
    rows = list(csv.DictReader(io.StringIO((await exported(client, survey, "csv")).decode("utf-8-sig"))))
    graph = networkx.read_graphml(io.BytesIO(await exported(client, survey, "graphml")))
    pack = ZipFile(io.BytesIO(await exported(client, survey, "zip")))

    assert (survey["status"], survey["title"]) == ("done", f"Around {WINIFRED.name} and {DEXTER.name}")
    assert await go_betweens(client, survey) == GO_BETWEENS
    assert [edge["to"] for edge in document["edges"] if edge["doubt"]] == [HATTIE.name]
    assert [(row["to"], row["disclaimer"]) for row in rows if row["doubt"]] == [(HATTIE.name, DISCLAIMER)]
    assert len(rows) == len(document["edges"]) == graph.number_of_edges()
    assert [{a, b} for a, b, apart in graph.edges(data="unconfirmed") if apart] == [{WINIFRED.id, HATTIE.id}]
    assert (
        f'<h2>{WINIFRED.name} and {HATTIE.name}</h2>\n<p class="note">In doubt.'
        in pack.read("report.html").decode()
    )
    assert any(photo["file"] in pack.namelist() for photo in json.loads(pack.read("manifest.json"))["photos"])


async def test_its_stream_has_narration_and_progress_and_no_event_for_each_photo(client):
    survey = await finished(client)

    events = events_in((await client.get(f"/api/surveys/{survey['id']}/events")).text)

    assert {event["event"] for event in events[:-1]} == {"narration", "progress"}
    assert events[-1]["data"] == survey


async def test_a_rejected_photo_and_a_forgotten_person_leave_it(client, product):
    survey = await finished(client)
    edges = (await exported(client, survey))["edges"]
    photo = next(edge["photo"] for edge in edges if {edge["from"], edge["to"]} == {DEXTER.name, LULU.name})

    await client.put(f"/api/photos/{photo['id']}/rejection")
    assert await go_betweens(client, survey) == GO_BETWEENS - {LULU.name}

    await product.store.forget(DEXTER)
    assert "Doodlesprocket" not in json.dumps(await exported(client, survey))
    await product.store.forget(WINIFRED)
    assert (await client.get(f"/api/surveys/{survey['id']}")).status_code == 404


async def test_it_obeys_its_filters_and_avoids_people(client):
    await finished(client)

    survey = await finished(client, options={"avoid": [LULU.name], "takenTo": 2020})

    edges = (await exported(client, survey))["edges"]
    assert {edge["photo"]["takenOn"] for edge in edges} == {"2015-04-11"}
    assert LULU.name not in {edge[end] for edge in edges for end in ("from", "to")}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"people": [LULU.name, "Juniper Fizzlewick"]}, "More than one person"),
        ({"people": ["Xqz Vvw", "Juniper Fizzlewick"]}, "tea-tray toboggan racer (Q0130)"),
        ({"people": [LULU.name] * 201}, "at most 200"),
        ({"people": []}, "at least 1"),
        ({"grow": 1}, "at least 2"),
        ({"usd": None}, "usd"),
        ({"options": {"avoid": [DEXTER.name]}}, "is on the list, so cannot be avoided"),
        ({"options": {"via": [LULU.name]}}, "options.via: There is no such field"),
        ({"options": {"budgets": {"searchCalls": 1}}}, "options.budgets: There is no such field"),
    ],
)
async def test_bad_input_is_refused_with_its_cause_before_anything_starts(client, changes, cause):
    refused = await client.post("/api/surveys", json=BOTH | changes)

    assert (refused.status_code, (await client.get("/api/surveys")).json()) == (422, [])
    assert cause in refused.json()["detail"]


async def test_a_list_that_is_slow_to_check_is_checked_by_the_job_before_it_spends(client, monkeypatch):
    monkeypatch.setattr("app.surveys.service.NAMES_SECONDS", 0)

    good, bad = await finished(client), await finished(client, people=[LULU.name, "Xqz Vvw", "Zzq Wwv"])

    assert [person["id"] for person in good["people"]] == [WINIFRED.id, DEXTER.id]
    assert (good["status"], bad["status"], bad["spent"]["usd"]) == ("done", "failed", 0)
    assert all(name in bad["error"]["message"] for name in ("Xqz Vvw", "Zzq Wwv"))
    assert "Zzq Wwv" in (await client.get(f"/surveys/{bad['id']}")).text


async def test_asked_for_again_while_it_runs_it_is_the_same_survey_and_it_can_be_stopped(quick_stop):
    async with open_app(source := HeldSource()) as app, client_for(app) as client:
        address, again = [(await client.post("/api/surveys", json=BOTH)).headers["location"] for _ in "12"]
        await source.asked.wait()
        early = await client.get(f"{address}/export.csv")

        assert (again, early.status_code) == (address, 409)
        assert (await client.post(f"{address}/cancel")).json()["status"] == "cancelled"
        assert (await client.get(f"{address}/export.csv")).status_code == 200


@pytest.mark.parametrize("public", [False, True])
async def test_only_a_token_starts_one_and_anyone_with_the_link_can_check_it(public):
    token = "a-services-own-token"
    async with (
        open_app(public=public, tokens=[token]) as app,
        client_for(app, headers={"Authorization": f"Bearer {token}"}) as member,
        client_for(app, "127.0.0.2") as stranger,
    ):
        survey = await finished(member, title=MARKUP)
        page = f"/surveys/{survey['id']}"
        shown = (await stranger.get(page)).text
        edge = (await stranger.get(f"{page}/edge", params={"a": HATTIE.id, "b": WINIFRED.id})).text

        assert (await stranger.post("/api/surveys", json=BOTH)).status_code == (403 if public else 401)
        assert (await stranger.delete(f"/api{page}")).status_code == (403 if public else 401)
        assert all(words in shown for words in (*GO_BETWEENS, "In doubt.", DISCLAIMER, "&lt;img src=x"))
        assert not any(words in shown for words in (MARKUP, "data-remove", "rightsHeld"))
        assert ("In doubt." in edge, "This photo is wrong" in edge) == (True, False)
        assert await exported(stranger, survey, "zip")
        assert page in (await member.get("/history")).text
