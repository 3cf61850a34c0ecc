"""A photo that the operator supplies is examined as any other is, and closes a gap."""

import csv
import io
import json
from dataclasses import replace
from unittest.mock import patch
from zipfile import ZipFile

import networkx
import pytest

from app.demo.world import CAST, SCENES
from app.errors import PhotoSkipped
from app.search.ports import Results
from tests.product import client_for, finished_search, open_app, open_live_app

OPERATOR, MEMBER = "the-operators-own-token", "a-members-own-token"
UNA, BARNABY, CORALIE, OTIS, KAI, ANSEL = (
    CAST[key].person for key in ("una", "barnaby", "coralie", "otis", "kai", "ansel")
)
FERRY, OF_TWO = (scene for scene in SCENES if not scene.listed)
"""The first shows Una, Barnaby and Coralie."""
ONLY_STORED = {"budgets": {"searchCalls": 0}}


def scene_of(kind):
    return next(scene for scene in SCENES if scene.kind == kind)


async def supply(client, listing=FERRY.listing, a=UNA, b=BARNABY, **options):
    body = {"personA": a.id, "personB": b.id, "options": ONLY_STORED | options}
    return await finished_search(client, photoUrl=listing.image_url, **body)


async def stored(client, a=UNA, b=BARNABY):
    return await finished_search(client, personA=a.id, personB=b.id, options=ONLY_STORED)


async def go_on(client, search, **body):
    started = await client.post(f"/api/searches/{search['id']}/continue", json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


def photo_in(search):
    return search["chain"]["hops"][0]["photo"]


def names_in(photo):
    return {face["name"] for face in photo["faces"]}


def listing_everything(product):
    """The demo's source also lists the photos that it usually does not."""
    [source] = product.adapters.sources
    return patch.object(source, "search", return_value=Results([FERRY.repost], usd=0))


@pytest.mark.parametrize("address", [FERRY.listing.image_url, FERRY.listing.page_url])
async def test_a_picture_or_its_article_closes_a_gap(client, address):
    stuck = await finished_search(client, personA=UNA.name, personB=OTIS.name)

    found = await go_on(client, stuck, photoUrl=address, between=[BARNABY.name, UNA.name])

    photo = photo_in(found)
    assert (stuck["status"], found["status"]) == ("not_found", "found")
    assert found["chain"]["people"][1]["id"] in (BARNABY.id, CORALIE.id)
    assert (photo["supplied"], photo["imageUrl"]) == (True, FERRY.listing.image_url)
    assert photo["checks"] == ["screen", "recognition", "scene"]
    assert found["supplied"]["photoUrl"] == address


async def test_a_photo_that_proves_nothing_fails_the_search_with_the_cause(client, product):
    await product.store.forget(CAST["amara"].person)
    paste_up, cut_out = scene_of("side by side"), scene_of("cut-out")
    attempts = {
        f"did not recognise {OTIS.name} in it": (OF_TWO, ANSEL, OTIS, {}),
        f"{UNA.name} or {BARNABY.name} in it at 100": (FERRY, UNA, BARNABY, {"confidenceThreshold": 100}),
        "someone who was removed": (SCENES[2], CAST["marigold"].person, CAST["pip"].person, {}),
        "seam or gutter": (paste_up, *(each.person for each in paste_up.characters), {}),
        "one real scene": (cut_out, *(each.person for each in cut_out.characters), {}),
    }

    for cause, (scene, a, b, options) in attempts.items():
        search = await supply(client, scene.listing, a, b, **options, budgets={})

        assert (search["error"]["code"], search["spent"]["searchCalls"]) == ("photo_refused", 0)
        assert cause in search["error"]["message"]


async def test_a_picture_is_paid_for_once_and_proves_everyone_in_it(client, product):
    searches = [await supply(client), await supply(client, FERRY.repost)]
    with listing_everything(product):
        searches.append(await finished_search(client, personA=UNA.id, personB=CORALIE.id))

    assert [search["spent"]["rekognitionCalls"] for search in searches] == [1, 0, 0]
    assert {search["chain"]["hops"][0]["photoCount"] for search in searches} == {1}
    assert names_in(photo_in(searches[-1])) == {UNA.name, BARNABY.name, CORALIE.name}


async def test_a_wrong_name_puts_the_other_faces_in_doubt_until_it_is_supplied_with_the_right_one(client):
    await supply(client, b=OTIS)
    doubted = await stored(client)

    corrected = await supply(client)

    assert (doubted["status"], "lookalike" in doubted["unconfirmedReason"]) == ("not_found", True)
    assert (corrected["status"], corrected["spent"]["rekognitionCalls"]) == ("found", 0)
    assert (await stored(client))["status"] == "found"


async def test_only_a_larger_copy_of_a_picture_that_failed_is_recognised_again(client):
    attempts = [await supply(client, each, b=OTIS) for each in (FERRY.repost, FERRY.listing, FERRY.repost)]

    assert [search["spent"]["rekognitionCalls"] for search in attempts] == [1, 1, 0]


async def test_marking_it_wrong_holds_when_a_search_finds_the_same_picture(client, product):
    await client.put(f"/api/photos/{photo_in(await supply(client))['id']}/rejection")

    with listing_everything(product):
        later = await finished_search(client, personA=UNA.id, personB=BARNABY.id)

    assert later["status"] == "not_found"
    assert (await supply(client))["error"]["code"] == "photo_refused"


async def test_a_picture_that_a_search_found_is_ordinary_evidence_and_keeps_its_verdict(client):
    a, b = UNA, ANSEL
    first = photo_in(await finished_search(client, personA=a.id, personB=b.id))
    [scene] = [s for s in SCENES if first["imageUrl"] in (s.listing.image_url, s.repost.image_url)]

    known = await supply(client, scene.repost, a, b)
    await client.put(f"/api/photos/{first['id']}/rejection")
    rejected = await supply(client, scene.repost, a, b, reuse=False)

    assert (known["spent"]["rekognitionCalls"], photo_in(known)["supplied"]) == (0, False)
    assert rejected["error"]["code"] == "photo_refused"


@pytest.mark.parametrize("person", [CORALIE, BARNABY], ids=["unnamed", "named"])
async def test_forgetting_anyone_in_it_later_voids_it(client, product, person):
    photo_id = photo_in(await supply(client))["id"]
    await product.store.forget(KAI)
    unharmed = await stored(client)

    removal = await product.store.forget(person)

    assert (unharmed["status"], removal.photo_ids) == ("found", (photo_id,))
    assert (await client.get(f"/api/photos/{photo_id}/picture")).status_code == 410
    assert (await client.get(f"/api/searches/{unharmed['id']}")).status_code == 404
    if person is CORALIE:
        assert (await supply(client))["error"]["code"] == "photo_refused"
        assert (await stored(client))["status"] == "not_found"


async def test_only_the_operator_may_supply_one_and_it_counts_for_everyone():
    async with (
        open_app(public=True, operator_token=OPERATOR, tokens=[MEMBER]) as app,
        client_for(app, headers={"Authorization": f"Bearer {OPERATOR}"}) as operator,
        client_for(app, headers={"Authorization": f"Bearer {MEMBER}"}) as member,
        client_for(app) as visitor,
    ):
        body = {"photoUrl": FERRY.listing.image_url}
        for client in (member, visitor):
            stuck = await stored(client)
            refusals = [
                await client.post(f"/api/searches/{stuck['id']}/continue", json=body),
                await client.post("/api/searches", json=body | {"personA": UNA.id, "personB": BARNABY.id}),
            ]
            assert [each.status_code for each in refusals] == [403, 403]
            assert "Supply a photo" not in (await client.get(f"/s/{stuck['id']}")).text

        await supply(operator)

        assert photo_in(await stored(visitor))["supplied"]


async def test_it_is_charged_to_the_budget_and_the_cap():
    async with open_live_app(daily_spend_usd=0.001) as app, client_for(app) as client:
        unaffordable = [
            await supply(client, b=OTIS, budgets=budgets) for budgets in ({"rekognitionCalls": 0}, {"usd": 0})
        ]
        found = await supply(client, OF_TWO.listing, ANSEL, KAI)
        capped = await client.post(
            f"/api/searches/{found['id']}/continue", json={"photoUrl": OF_TWO.repost.image_url}
        )

        assert await app.state.product.store.spending.today() == found["spent"]["usd"] == 0.001
    for search in unaffordable:
        assert (search["error"]["code"], search["spent"]["usd"]) == ("photo_unusable", 0)
        assert "budget" in search["error"]["message"]
    assert capped.json()["code"] == "daily_cap"


async def test_a_fault_that_is_not_about_faces_is_named_and_costs_nothing(client):
    gone = await supply(client, FERRY.dead_link)
    unfree = await supply(client, b=OTIS, freeOnly=True)
    undated = await supply(client, b=OTIS, takenFrom=2000)

    for search, cause in ((gone, "404"), (unfree, "no free licence"), (undated, "when it was taken")):
        assert (search["error"]["code"], search["spent"]["usd"]) == ("photo_unusable", 0)
        assert cause in search["error"]["message"]
    assert (await supply(client))["status"] == "found"


async def test_going_on_tries_the_photo_again_only_if_it_was_not_at_fault(client, product):
    busy = PhotoSkipped("unavailable", "The host answered with status 429.", temporary=True)
    with patch.object(product.adapters.downloader, "get", side_effect=busy):
        interrupted = await supply(client)
    refused = await supply(client, OF_TWO.listing, ANSEL, OTIS)

    assert interrupted["error"]["retryable"]
    assert (await go_on(client, interrupted))["status"] == "found"
    assert (await go_on(client, refused))["supplied"] is None


async def test_what_its_source_says_vetoes_it_before_anything_is_paid():
    async def find_file(name):
        return replace(FERRY.listing, source="commons", notes=(f"Wax figures of {UNA.name}",))

    async with open_app(lambda same: replace(same, find_file=find_file)) as app, client_for(app) as client:
        search = await supply(client, replace(FERRY.listing, image_url="File:Ferry launch.jpg"))

    assert (search["error"]["code"], search["spent"]["usd"]) == ("photo_refused", 0)
    assert "wax" in search["error"]["message"]


async def test_a_commons_file_brings_its_licence_and_date():
    async def find_file(name):
        listing = replace(
            FERRY.listing, source="commons", licence="CC0", taken_on="2012", taken_on_source="commons"
        )
        return listing if name == "Ferry launch.jpg" else None

    async with open_app(lambda same: replace(same, find_file=find_file)) as app, client_for(app) as client:
        found, missing = [
            await supply(client, replace(FERRY.listing, image_url=address), freeOnly=True, takenTo=2012)
            for address in ("https://commons.wikimedia.org/wiki/File:Ferry_launch.jpg", "File:Other.jpg")
        ]

    photo = photo_in(found)
    assert (photo["licence"], photo["takenOn"], photo["title"]) == ("CC0", "2012", FERRY.title)
    assert "no such picture" in missing["error"]["message"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"photoUrl": "ftp://site.example/a.jpg"}, "http or https"),
        ({"photoUrl": "https://me:secret@site.example/a.jpg"}, "no password"),
        ({"photoUrl": ""}, "http or https"),
        ({"between": [UNA.name, KAI.name]}, "needs `photoUrl`"),
        ({"photoUrl": "https://site.example/a.jpg", "between": [UNA.name]}, "at least 2"),
        ({"photoUrl": "https://site.example/a.jpg", "between": [UNA.name, UNA.id]}, "two different people"),
        ({"photoUrl": "https://site.example/a.jpg", "between": [UNA.name, "Juniper Fizzlewick"]}, "Juniper"),
        (
            {"photoUrl": "https://site.example/a.jpg", "between": [UNA.id, KAI.id], "avoid": [KAI.id]},
            "avoids",
        ),
    ],
)
async def test_bad_input_is_refused_before_anything_starts(client, body, words):
    reply = await client.post(f"/api/searches/{(await stored(client))['id']}/continue", json=body)

    assert reply.status_code == 422
    assert words in reply.json()["detail"]


async def test_it_is_marked_as_supplied_wherever_it_goes(client):
    search = await supply(client)
    batch = await client.post("/api/batches", json={"pairs": [[UNA.id, BARNABY.id]], "usd": 0.01})
    await client.get(batch.headers["location"], params={"wait": 60})

    pack = ZipFile(io.BytesIO((await client.get(f"/api/searches/{search['id']}/export.zip")).content))
    [row] = csv.DictReader(io.StringIO(pack.read("search.csv").decode("utf-8-sig")))
    [(*_, edge)] = networkx.read_graphml(pack.open("search.graphml")).edges(data=True)
    [batch_row] = csv.DictReader(
        io.StringIO((await client.get(f"{batch.headers['location']}/export.csv")).text)
    )
    assert (row["supplied"], edge["supplied"], batch_row["supplied_photos"]) == ("yes", True, "1")
    assert json.loads(pack.read("manifest.json"))["photos"][0]["supplied"]
    assert "<dt>Supplied</dt>" in pack.read("report.html").decode()
    for page in (f"/s/{search['id']}", f"/explore?name={UNA.id}"):
        assert "Supplied by a user" in (await client.get(page)).text
