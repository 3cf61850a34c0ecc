import asyncio
import io
import shutil
from dataclasses import replace
from unittest.mock import patch

import pytest
from PIL import Image

from app.demo import DemoSource
from app.drawing import draw_card
from app.store import tables
from tests.product import busy_hosts, client_for, finished_search, open_app
from tests.results import FREE, found_with_two_photos

OPERATOR = {"Authorization": "Bearer the-operators-own-token"}


def size_of(reply):
    assert reply.headers["content-type"] == "image/jpeg"
    return Image.open(io.BytesIO(reply.content)).size


def photo_ids(search):
    hops = search["chain"]["hops"] if search["chain"] else []
    return {photo["id"] for hop in hops for photo in (hop["photo"], *hop["otherPhotos"])}


async def test_pictures_come_whole_smaller_or_as_one_face(client):
    hop = (await finished_search(client))["chain"]["hops"][0]
    address = f"/api/photos/{hop['photo']['id']}"

    assert size_of(await client.get(f"{address}/picture")) == (hop["photo"]["width"], hop["photo"]["height"])
    assert size_of(await client.get(f"{address}/picture?width=300"))[0] == 320
    faces = [await client.get(f"{address}/faces/{hop[end]}") for end in ("fromId", "toId")]
    assert [size_of(face) for face in faces] == [(256, 256)] * 2
    assert faces[0].content != faces[1].content
    assert (await client.get(f"{address}/faces/Q1")).status_code == 404


@pytest.mark.parametrize("thumbnail", [True, False])
async def test_a_search_engines_thumbnail_is_marked_in_the_api_and_on_the_page(
    client, monkeypatch, thumbnail
):
    async def search(self, query, original=DemoSource.search):
        results = await original(self, query)
        return replace(results, listings=[replace(each, thumbnail=thumbnail) for each in results.listings])

    monkeypatch.setattr(DemoSource, "search", search)

    for found in (await finished_search(client), await finished_search(client)):  # new, then from the store
        assert {hop["photo"]["thumbnail"] for hop in found["chain"]["hops"]} == {thumbnail}
        assert ("Search engine’s thumbnail" in (await client.get(f"/s/{found['id']}")).text) == thumbnail


async def test_a_face_is_found_by_its_box_as_by_its_person(client):
    photo = (await finished_search(client))["chain"]["hops"][0]["photo"]
    address = f"/api/photos/{photo['id']}"

    assert len(photo["faces"]) >= 2
    for face in photo["faces"]:
        corner = {side: face["box"][side] for side in ("left", "top")}
        by_box = await client.get(f"{address}/face", params=corner)
        assert size_of(by_box) == (256, 256)
        assert by_box.content == (await client.get(f"{address}/faces/{face['personId']}")).content


async def test_a_picture_whose_host_is_busy_is_unavailable_until_it_recovers(product, client):
    search = await finished_search(client)
    picture, card = (
        f"/api/photos/{search['chain']['hops'][0]['photo']['id']}/picture",
        f"/s/{search['id']}/card.png",
    )
    with busy_hosts(product):
        busy, bare_card = await client.get(picture), await client.get(card)

    assert (busy.status_code, busy.json()["code"], busy.headers["Retry-After"]) == (503, "unavailable", "30")
    assert bare_card.headers["Cache-Control"] == "no-store"
    assert (await client.get(picture)).status_code == 200
    assert (await client.get(card)).content != bare_card.content


async def test_a_visitors_rejection_is_their_own_until_the_operator_agrees():
    async with (
        open_app(public=True, operator_token="the-operators-own-token") as app,
        client_for(app) as visitor,
        client_for(app) as other,
    ):
        search = await finished_search(visitor)
        wrong = search["chain"]["hops"][0]["photo"]["id"]
        rejection = f"/api/photos/{wrong}/rejection"

        assert (await visitor.put(rejection)).json() == {
            "photoId": wrong,
            "rejected": True,
            "forEveryone": False,
        }
        assert (await visitor.get(f"/api/searches/{search['id']}")).json()["rejectedPhotoIds"] == [wrong]
        assert wrong not in photo_ids(await finished_search(visitor))
        assert wrong in photo_ids(await finished_search(other))

        (pending,) = (await other.get("/api/rejections", headers=OPERATOR)).json()
        assert (pending["photo"]["id"], pending["rejections"]) == (wrong, 1)
        await other.put(rejection, headers=OPERATOR)
        assert wrong not in photo_ids(await finished_search(other))
        assert (await visitor.delete(rejection)).json()["rejected"] is True

        await other.delete(rejection, headers=OPERATOR)
        assert wrong in photo_ids(await finished_search(visitor))


async def test_the_graph_around_a_person_is_bounded_and_all_joined_to_them(client):
    centre = (await finished_search(client))["personA"]["id"]

    whole = (await client.get(f"/api/people/{centre}/graph")).json()
    cut = (await client.get(f"/api/people/{centre}/graph?limit=3")).json()

    assert (len(whole["people"]) > 3, whole["truncated"]) == (True, False)
    assert (len(cut["people"]), cut["truncated"], cut["people"][0]["id"]) == (3, True, centre)
    for graph in (whole, cut):
        on_edges = {edge[end] for edge in graph["edges"] for end in ("fromId", "toId")}
        assert on_edges == {person["id"] for person in graph["people"]}
    assert (await client.get("/api/people/Q1/graph")).status_code == 404


async def test_an_edge_gives_the_photos_that_still_prove_it(product, client):
    (hop,) = (await found_with_two_photos(product, client, FREE))["chain"]["hops"]
    address = f"/api/people/{hop['fromId']}/edges/{FREE[1].lower()}"

    for photo, left in ((hop["photo"], 2), (hop["otherPhotos"][0], 1)):
        edge = (await client.get(address)).json()
        assert (edge["to"], edge["photo"]["id"], edge["photoCount"]) == (FREE[1], photo["id"], left)
        await client.put(f"/api/photos/{photo['id']}/rejection")

    assert (await client.get(address)).status_code == 404


async def test_a_crowd_that_asks_for_one_card_or_picture_has_it_fetched_and_drawn_once(client, product):
    search = await finished_search(client)
    hops = search["chain"]["hops"]
    shutil.rmtree(product.settings.folder / "pictures")
    await product.store.db.write(lambda connection: connection.execute(tables.pictures.delete()))
    addresses = [f"/s/{search['id']}/card.png", f"/api/photos/{hops[0]['photo']['id']}/picture?width=320"]
    downloader = product.adapters.downloader

    with (
        patch("app.photos.gallery.draw_card", wraps=draw_card) as drawing,
        patch.object(downloader, "get", wraps=downloader.get) as downloading,
    ):
        replies = await asyncio.gather(*map(client.get, addresses * 15))
        replies.append(await client.get(addresses[0]))

    assert {reply.status_code for reply in replies} == {200}
    assert (drawing.call_count, downloading.call_count) == (1, len(hops))
