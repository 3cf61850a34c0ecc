"""What a survey pays for, in which order, and what it never pays for twice."""

import asyncio
import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import pairwise
from unittest.mock import patch

import httpx
import pytest

from app.demo.world import CAST
from app.errors import ServiceError
from tests.product import COMMAND, serve_process
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, shot
from tests.simulation.services import Recogniser
from tests.surveys.scripted import open_scripted, pairs

GUESTS = [f"Guest {letter}ington" for letter in "ABCDEFGHIJKL"]


def at_a_gala(*names, **more):
    return shot(*names, title=f"{' and '.join(names)} at the gala", **more)


def around_ada():
    return [at_a_gala(ADA, guest) for guest in GUESTS]


async def test_a_direct_pair_comes_before_go_betweens_and_those_before_other_companions(scripted):
    scripted.show(*around_ada(), at_a_gala(ADA, CY), at_a_gala(CY, BO), at_a_gala(ADA, BO))
    shown, recognise = [], Recogniser.recognise

    async def noting(recogniser, jpeg):
        shown.append(set(scripted.outside.shots[jpeg.decode()].present))
        return await recognise(recogniser, jpeg)

    with patch.object(Recogniser, "recognise", noting):
        survey = await scripted.survey(ADA, BO)

    assert shown[0] == {ADA, BO}
    assert all(CY in people for people in shown[1:3])
    assert len(await scripted.edges(survey)) == len(shown) == 15


async def test_it_is_done_when_its_dollars_run_out_and_run_again_it_goes_on(scripted):
    scripted.show(*around_ada())

    first = await scripted.survey(ADA, usd=0.007)
    second = await scripted.survey(ADA)

    assert (first["status"], second["status"]) == ("done", "done")
    assert 0.005 < first["spent"]["usd"] <= 0.007
    assert 0 < len(await scripted.edges(first)) < len(await scripted.edges(second)) == len(GUESTS)
    assert scripted.outside.bill["recognition"] == len(GUESTS)


async def test_with_no_money_it_gathers_what_is_stored(scripted):
    scripted.show(at_a_gala(ADA, CY))
    await scripted.survey(ADA)
    paid = scripted.paid

    assert await scripted.edges(await scripted.survey(CY, usd=0)) == pairs((ADA, CY))
    assert scripted.paid == paid


async def test_the_ceilings_on_a_searchs_calls_do_not_bind_it():
    async with open_scripted(max_rekognition_calls=2, max_search_calls=0) as scripted:
        scripted.show(*around_ada())

        assert len(await scripted.edges(await scripted.survey(ADA))) == len(GUESTS)


async def test_without_reuse_its_edges_and_doubts_rest_on_its_own_recognitions(scripted):
    gossip = shot(ADA, BO, title=f"{ADA} and {BO} spark rumours")
    scripted.show(gossip, *(gone := [at_a_gala(ADA, BO), at_a_gala(ADA, CY)]))
    await scripted.survey(ADA, BO)
    scripted.outside.web.shots = [each for each in scripted.outside.web.shots if each not in gone]

    alone, reusing = await scripted.survey(ADA, reuse=False), await scripted.survey(ADA)

    assert alone["spent"]["rekognitionCalls"] == 1
    assert await scripted.edges(alone) == set()
    assert await scripted.edges(alone, in_doubt=True) == pairs((ADA, BO))
    assert await scripted.edges(reusing) == pairs((ADA, BO), (ADA, CY))


async def test_it_grows_outwards_to_as_many_people_as_it_may_read_about(scripted):
    line = [ADA, BO, CY, DI, ED, FLO, *GUESTS]
    scripted.show(*map(at_a_gala, line, line[1:]))

    grown = await scripted.survey(ADA, grow=4)

    assert grown["tally"]["read"] == 4
    assert await scripted.edges(grown) >= pairs(*pairwise(line[:5]))
    assert frozenset(line[-2:]) not in await scripted.edges(grown)
    paid = scripted.paid
    assert (await scripted.client.get("/api/chains", params={"from": ADA, "to": ED})).json()["total"] == 1
    assert scripted.paid == paid


async def test_it_grows_on_when_everyone_whom_it_has_sighted_has_been_read_about(scripted):
    guests = [CY, DI, ED, FLO, *GUESTS]
    scripted.show(at_a_gala(ADA, BO), *(at_a_gala(BO, guest) for guest in guests))

    assert (await scripted.survey(ADA, grow=50))["tally"]["read"] == 2 + len(guests)


@pytest.mark.parametrize("service", ["paid", "rekognition"])
async def test_an_outage_is_a_failure_and_never_an_empty_answer(scripted, service):
    scripted.show(at_a_gala(ADA, BO))
    scripted.outside.down[service] = ServiceError(service, "unavailable", "It is down.")

    survey = await scripted.survey(ADA)

    assert (survey["status"], survey["error"]["service"]) == ("failed", service)


async def test_it_fails_at_the_daily_cap_and_keeps_what_it_found():
    async with open_scripted(daily_spend_usd=0.008) as scripted:
        scripted.show(*around_ada())

        survey = await scripted.survey(ADA)
        refused = await scripted.client.post("/api/surveys", json={"people": [ADA], "usd": 1})

        assert (survey["status"], survey["error"]["code"]) == ("failed", "daily_cap")
        assert survey["spent"]["usd"] <= 0.008
        assert await scripted.edges(survey)
        assert (refused.status_code, refused.json()["code"]) == (503, "daily_cap")


@pytest.mark.parametrize("reuse", [True, False])
async def test_it_goes_on_after_the_server_stops_and_recognises_no_photo_twice(reuse):
    under_way, sent, recognise = asyncio.Event(), Counter(), Recogniser.recognise

    async def counting(recogniser, jpeg):
        sent[jpeg] += 1
        under_way.set()
        return await recognise(recogniser, jpeg)

    body = {"people": [ADA], "usd": 1, "options": {"reuse": reuse}}
    with patch.object(Recogniser, "recognise", counting):
        async with open_scripted() as before:
            before.show(*around_ada(), *(at_a_gala(ADA, guest, host="slow") for guest in (CY, DI)))
            before.outside.delay = 0.01
            address = (await before.client.post("/api/surveys", json=body)).headers["location"]
            await under_way.wait()
        async with open_scripted(before.outside) as after:
            survey = (await after.client.get(address, params={"wait": 60})).json()

            assert (await after.product.store.jobs.get(survey["id"])).attempt == 2
            assert len(await after.edges(survey)) == len(GUESTS) + 2
    assert set(sent.values()) == {1}


_QUERIES = "SELECT first_id, last_id, suffix FROM answers"
_DIES_ONCE = """
import asyncio, os, signal
from app.demo import DemoRecogniser, DemoSource, identify

def note(line):
    with open("calls", "a") as calls:
        print(line, file=calls)

async def search(source, query, search=DemoSource.search):
    ids = sorted(person.id for person in query.people)
    note(f"{ids[0]} {ids[-1]} {query.suffix}")
    if open("calls").read().count("https://") > 2 and not os.path.exists("killed"):
        os.rename("calls", "killed")
        os.kill(os.getpid(), signal.SIGKILL)
    return await search(source, query)

async def recognise(recogniser, jpeg, recognise=DemoRecogniser.recognise):
    note(identify(jpeg).listing.image_url)
    return await recognise(recogniser, jpeg)

DemoSource.search, DemoRecogniser.recognise = search, recognise
"""


def test_after_a_kill_it_goes_on_and_only_the_calls_in_flight_are_paid_again(tmp_path):
    command = (*COMMAND[:2], _DIES_ONCE + COMMAND[2])
    body = {"people": [CAST["winifred"].person.name, CAST["dexter"].person.name], "usd": 0.1}
    with serve_process(tmp_path, command, demo_delay=0.05) as served:
        first = httpx.post(f"{served.url}/api/surveys", json=body).json()
        served.process.wait(60)
    with closing(sqlite3.connect(next(tmp_path.rglob("sameframe.db")))) as database:
        stored = {
            json.loads(listing)["image_url"] for (listing,) in database.execute("SELECT listing FROM photos")
        }
        stored |= {f"{a} {b} {suffix}" for a, b, suffix in database.execute(_QUERIES)}

    with serve_process(tmp_path, command) as served:
        survey = httpx.get(f"{served.url}/api/surveys/{first['id']}?wait=60", timeout=70).json()

    before, after = (set((tmp_path / name).read_text().splitlines()) for name in ("killed", "calls"))
    assert survey["status"] == "done"
    assert {call.startswith("https://") for call in stored & before} == {True, False}
    assert after
    assert stored.isdisjoint(after)
