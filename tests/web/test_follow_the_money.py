"""The FollowTheMoney export, judged by that project's own library."""

import json
import warnings
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest

from app.evidence.graph import DISCLAIMER
from app.evidence.photos import Standing
from tests.extras import require_package
from tests.product import EXAMPLE, finished_search
from tests.results import FREE, found_with_two_photos, set_standing, store_photos_of, unconfirmed_search

HOSTILE = 'A "title" with\nbreaks & 中'


@pytest.fixture
def entities_at(client):
    require_package("followthemoney", "`uv pip install followthemoney`, which compiles PyICU")
    with warnings.catch_warnings(action="ignore"):
        from followthemoney import model

    async def entities_at(address):
        """By schema. Each is valid, keeps every value when it is loaded, and refers only to what is there."""
        reply = await client.get(f"{address}/export.ftm.jsonl")
        assert reply.is_success, reply.text
        written = [json.loads(line) for line in reply.text.splitlines()]
        by_id = {each["id"]: model.get_proxy(each, cleaned=False) for each in written}
        assert len(by_id) == len(written)
        by_schema = {"Person": [], "Image": [], "UnknownLink": []}
        for each in written:
            entity = by_id[each["id"]]
            entity.schema.validate(each)
            assert entity.properties == each["properties"]
            for prop, value in entity.itervalues():
                assert not prop.range or by_id[value].schema.is_a(prop.range)
            by_schema[each["schema"]].append(entity)
        return by_schema

    return entities_at


async def test_a_chain_is_people_photos_and_links_that_claim_no_relationship(client, entities_at):
    search = await finished_search(client)

    found = await entities_at(f"/api/searches/{search['id']}")

    links = {frozenset((e.first("subject"), e.first("object"))): e for e in found["UnknownLink"]}
    images = {image.id: image for image in found["Image"]}
    assert {p["name"] for p in search["chain"]["people"]} <= {p.first("name") for p in found["Person"]}
    for hop in search["chain"]["hops"]:
        link = links[frozenset((hop["fromId"], hop["toId"]))]
        image = images[link.first("proof")]
        assert link.first("role") == "is in a photo with"
        assert DISCLAIMER in link.first("description")
        assert search["notice"] in link.first("description")
        assert {hop["fromId"], hop["toId"]} <= set(image.get("pictured"))
        assert image.get("sourceUrl") == [hop["photo"]["pageUrl"]]


async def test_an_edge_in_doubt_says_so_in_its_role(product, client, entities_at):
    search = await unconfirmed_search(product, client)

    found = await entities_at(f"/api/searches/{search['id']}")

    assert [link.first("role").split(":")[0] for link in found["UnknownLink"]] == ["unconfirmed"] * 2


async def test_a_withdrawn_photo_proves_nothing(product, client, entities_at):
    search = await found_with_two_photos(product, client, FREE)
    [hop] = search["chain"]["hops"]
    await set_standing(product, hop["photo"]["id"], Standing.VETOED)

    found = await entities_at(f"/api/searches/{search['id']}")

    assert [image.first("fileName") for image in found["Image"]] == [f"{hop['otherPhotos'][0]['id']}.jpg"]


async def test_a_batch_and_a_persons_graph_have_it_too_with_the_same_ids(client, entities_at):
    started = await client.post("/api/batches", json={"pairs": [list(EXAMPLE.values())]})
    batch = (await client.get(started.headers["location"], params={"wait": 60})).json()

    of_batch = await entities_at(started.headers["location"])
    around = await entities_at(f"/api/people/{batch['rows'][0]['personA']['id']}")

    assert {link.id for link in of_batch["UnknownLink"]} & {link.id for link in around["UnknownLink"]}


async def test_a_survey_has_every_edge_of_its_json_and_its_page_and_pack_have_the_file(client, entities_at):
    started = await client.post("/api/surveys", json={"people": list(EXAMPLE.values()), "usd": 0.02})
    address = started.headers["location"]
    survey = (await client.get(address, params={"wait": 60})).json()

    links = (await entities_at(address))["UnknownLink"]

    assert len(links) == len((await client.get(f"{address}/export.json")).json()["edges"]) > 0
    assert f"{address}/export.ftm.jsonl" in (await client.get(f"/surveys/{survey['id']}")).text
    pack = ZipFile(BytesIO((await client.get(f"{address}/export.zip")).content))
    packed = json.loads(pack.read("survey.json"))["edges"]
    assert pack.read("survey.ftm.jsonl").count(b'"UnknownLink"') == len(packed) > 0


async def test_someone_with_no_wikidata_id_and_a_title_with_line_breaks_still_load(product, entities_at):
    def oddly(photo):
        anonymous = [
            replace(s, person=replace(s.person, wikidata_id=None, recognition_id="3a/b"))
            if s.person.name == FREE[1]
            else s
            for s in photo.sightings
        ]
        return replace(photo, sightings=tuple(anonymous), listing=replace(photo.listing, title=HOSTILE))

    await store_photos_of(product, FREE, oddly, most=1)

    found = await entities_at(f"/api/people/{FREE[0]}")

    assert [person.id[:7] for person in found["Person"] if not person.has("wikidataId")] == ["person-"]
    assert found["Image"][0].get("title") == [HOSTILE]
