import asyncio

import pytest

from app.chains import previews, routes
from app.common.callers import OPERATOR
from app.evidence.people import Person
from tests.product import EXAMPLE, client_for, events_in, nowhere, open_app
from tests.web.commons import fake_wikimedia

PAIR = {"a": "ada example", "b": "Bo Sample"}


@pytest.fixture
def wikimedia():
    with fake_wikimedia() as route:
        yield route


@pytest.fixture
async def app():
    settings = {"trusted_image_hosts": [nowhere().removeprefix("http://")], "wikimedia_per_minute": 6000}
    async with open_app(**settings) as opened:
        yield opened


@pytest.fixture
async def client(app):
    async with client_for(app) as opened:
        yield opened


async def test_real_names_get_a_credited_preview_that_is_never_a_search(wikimedia, client):
    reply = await client.get("/api/leads", params=PAIR)
    preview = reply.json()

    assert [person["name"] for person in preview["people"]] == ["Ada Example", "Cy Bridge", "Bo Sample"]
    assert (preview["verified"], preview["complete"], preview["demo"]) == (False, True, True)
    assert {(s["lead"]["author"], s["lead"]["licence"]) for s in preview["steps"]} == {
        ("Cy Lens", "CC BY 4.0")
    }
    assert "AWS_ACCESS_KEY_ID" in preview["advice"][0]
    assert "SAMEFRAME_CONTACT" in preview["advice"][1]
    assert not [word for word in ('"chain"', '"found"', "confidence", '"box"') if word in reply.text]
    assert (await client.get("/api/searches")).json()["searches"] == []


async def test_the_stream_gives_a_first_result_and_asking_again_calls_nobody(wikimedia, client):
    first = events_in((await client.get("/api/leads/events", params=PAIR)).text)
    calls = wikimedia.call_count
    again = events_in((await client.get("/api/leads/events", params=PAIR)).text)

    assert [event["event"] for event in first] == ["preview", "done"]
    assert first[0]["data"]["samples"]
    assert (again, wikimedia.call_count) == (first[-1:], calls)


async def test_every_call_of_a_preview_and_of_its_names_is_in_the_metrics(wikimedia, client):
    await client.get("/api/leads", params=PAIR)

    lines = (await client.get("/metrics")).text.splitlines()
    counts = [float(line.split()[-1]) for line in lines if line.startswith("sameframe_provider_calls_total")]
    assert sum(counts) == wikimedia.call_count > 0


async def test_when_time_runs_out_the_reply_is_what_has_been_read_so_far(wikimedia, client, monkeypatch):
    answer = wikimedia.side_effect

    async def slow_to_finish(request):
        if request.url.params.get("titles") == "Cy Bridge":
            await asyncio.Event().wait()
        return answer(request)

    wikimedia.side_effect = slow_to_finish
    monkeypatch.setattr(routes, "_HOLD_SECONDS", 1.5)

    preview = (await client.get("/api/leads", params=PAIR)).json()

    assert (preview["done"], preview["complete"], len(preview["samples"])) == (False, False, 2)


@pytest.fixture
async def held_queue(wikimedia, app, monkeypatch):
    """Starts a request that stays at the head of our own queue."""
    monkeypatch.setattr("app.providers.wikimedia.STALLED_SECONDS", 3600)
    answer, reached, requests = wikimedia.side_effect, asyncio.Event(), []

    async def hang_on_files(request):
        if "gsrsearch" in request.url.params:
            reached.set()
            await asyncio.Event().wait()
        return answer(request)

    async def hold():
        requests.append(asyncio.create_task(app.state.product.adapters.wikimedia.catalogue.tagged(["Q4"])))
        await reached.wait()

    wikimedia.side_effect = hang_on_files
    monkeypatch.setattr(routes, "_HOLD_SECONDS", 0.6)
    monkeypatch.setattr(previews, "_COMMONS_SECONDS", 0.2)
    yield hold
    for request in requests:
        request.cancel()
    await asyncio.gather(*requests, return_exceptions=True)


async def test_commons_is_blamed_for_its_own_silence_but_not_for_our_queue(held_queue, app, client):
    await app.state.product.service(previews.Previews).resolve(OPERATOR, list(PAIR.values()))
    silent = await client.get("/api/leads", params=PAIR)
    await held_queue()
    queued = await client.get("/api/leads", params=PAIR)

    assert (silent.status_code, silent.json()["code"]) == (502, "timeout")
    assert (queued.status_code, queued.json()["done"]) == (200, False)
    assert "this server's queue" in queued.json()["advice"][-1]


async def test_names_that_our_queue_holds_too_long_are_refused_as_that(held_queue, client):
    await held_queue()

    reply = await client.get("/api/leads", params=PAIR)

    assert (reply.status_code, reply.json()["code"]) == (503, "queue_full")
    assert reply.headers["Retry-After"]


async def test_only_the_pictures_of_a_preview_are_served(wikimedia, client):
    address = (await client.get("/api/leads", params=PAIR)).json()["steps"][0]["lead"]["pictureUrl"]

    assert (await client.get(address)).headers["content-type"] == "image/jpeg"
    assert (await client.get(address.replace("1.jpg", "7.jpg"))).status_code == 404


async def test_an_ambiguous_name_gets_choices_in_the_stream_too(wikimedia, client):
    (event,) = events_in((await client.get("/api/leads/events", params=PAIR | {"a": "Jo Twin"})).text)

    assert (event["event"], event["data"]["code"]) == ("problem", "ambiguous_name")
    assert {choice["description"] for choice in event["data"]["choices"]} == {"actor", "boxer"}


async def test_someone_forgotten_is_neither_an_end_nor_a_step(wikimedia, app, client):
    assert "Cy Bridge" in (await client.get("/api/leads", params=PAIR)).text
    await app.state.product.store.forget(Person("Cy Bridge", "Q3"))

    through = await client.get("/api/leads", params=PAIR)
    as_an_end = await client.get("/api/leads", params=PAIR | {"b": "Cy Bridge"})

    assert through.json()["complete"] is False
    assert "Cy Bridge" not in through.text
    assert as_an_end.json()["code"] == "person_forgotten"


async def test_with_no_network_it_says_so_and_offers_the_cast(client):
    reply = await client.get("/api/leads", params=PAIR)

    assert (reply.status_code, reply.json()["code"]) == (502, "unreachable")
    assert EXAMPLE["personA"] in reply.json()["remedy"]
