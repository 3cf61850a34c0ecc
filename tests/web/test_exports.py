"""The evidence pack and GraphML."""

import asyncio
import hashlib
import io
import json
import re
from dataclasses import replace
from unittest.mock import patch
from zipfile import ZipFile

import networkx
import pytest

from app.demo.world import Scene
from app.evidence.filters import is_free
from app.evidence.graph import DISCLAIMER
from app.evidence.photos import Standing
from tests.product import EXAMPLE, HeldSource, busy_hosts, client_for, finished_search, open_app, quick_stop
from tests.results import FREE, UNFREE, found_with_two_photos, set_standing, unconfirmed_search

__all__ = ["quick_stop"]

HOSTILE = "</data><script>alert(1)</script> & \x0b\uffff 中"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


async def pack_of(client, job, kind="searches", **params):
    reply = await client.get(f"/api/{kind}/{job['id']}/export.zip", params=params)
    assert reply.headers["content-type"] == "application/zip", reply.text
    archive = ZipFile(io.BytesIO(reply.content))
    files = {name: archive.read(name) for name in archive.namelist()}
    return files, json.loads(files["manifest.json"])


async def graph_at(client, address):
    reply = await client.get(address)
    assert reply.is_success, reply.text
    return networkx.read_graphml(io.BytesIO(reply.content))


def causes(manifest):
    return [photo["leftOut"] and photo["leftOut"]["cause"] for photo in manifest["photos"]]


@pytest.mark.parametrize("names", [FREE, UNFREE])
async def test_every_hash_in_a_pack_matches_a_file_in_it_or_at_its_source(product, client, names):
    files, manifest = await pack_of(client, await found_with_two_photos(product, client, names))

    sources = [await product.adapters.downloader.get(photo["imageUrl"]) for photo in manifest["photos"]]
    checkable = {sha256(data) for data in (*files.values(), *(source.content for source in sources))}
    stated = {digest.decode() for data in files.values() for digest in re.findall(rb"[0-9a-f]{64}", data)}
    assert stated == checkable - {sha256(files["SHA256SUMS"])}
    sums = dict(reversed(line.split("  ")) for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: sha256(data) for name, data in files.items()}
    assert {each["path"]: each["sha256"] for each in manifest["files"]}.items() <= sums.items()


async def test_free_pictures_are_packed_and_shown_in_the_report(product, client):
    search = await found_with_two_photos(product, client, FREE)

    files, manifest = await pack_of(client, search)

    report, best = files["report.html"].decode(), manifest["photos"][0]
    assert re.findall(r'<img src="([^"]+)"', report) == [photo["file"] for photo in manifest["photos"]]
    assert sha256(files[best["file"]]) == search["chain"]["hops"][0]["photo"]["pictureSha256"]
    for text in (DISCLAIMER, "This is a demo", best["author"], best["licence"], best["pageUrl"]):
        assert text in report


async def test_other_pictures_are_packed_only_if_the_owner_claims_the_rights():
    async with (
        open_app(public=True, operator_token="the-operators-own-token") as app,
        client_for(app) as owner,
        client_for(app) as reader,
    ):
        search = await found_with_two_photos(app.state.product, owner, UNFREE)

        files, manifest = await pack_of(reader, search)
        refused = await reader.get(f"/api/searches/{search['id']}/export.zip?rightsHeld=true")
        claimed_files, claimed = await pack_of(owner, search, rightsHeld=True)
        offers = ["rightsHeld" in (await each.get(f"/s/{search['id']}")).text for each in (owner, reader)]

    assert (causes(manifest), [name for name in files if name.endswith(".jpg")]) == (["licence"] * 2, [])
    assert (refused.status_code, offers) == (403, [True, False])
    assert [photo["includedBecause"] for photo in claimed["photos"]] == ["rights_held"] * 2
    assert all(photo["file"] in claimed_files for photo in claimed["photos"])


async def test_a_picture_that_cannot_be_packed_is_named_with_the_cause(product, client, monkeypatch):
    search = await found_with_two_photos(product, client, FREE)
    files, whole = await pack_of(client, search)

    with patch("app.exports.pack.MAX_PICTURE_BYTES", max(len(files[p["file"]]) for p in whole["photos"])):
        assert set(causes((await pack_of(client, search))[1])) == {None, "too_large"}
    with busy_hosts(product):
        assert causes((await pack_of(client, search))[1]) == ["unavailable"] * 2
    monkeypatch.setattr("app.exports.pack.LONGEST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(product.photos, "picture", lambda _: asyncio.Event().wait())
    files, late = await pack_of(client, search)
    assert (causes(late), "in time" in files["report.html"].decode()) == (["unavailable"] * 2, True)


async def test_both_formats_follow_the_verdict(product, client):
    search = await found_with_two_photos(product, client, FREE)
    (hop,) = search["chain"]["hops"]
    address, spare = f"/api/searches/{search['id']}/export.graphml", hop["otherPhotos"][0]

    await client.put(f"/api/photos/{hop['photo']['id']}/rejection")
    graph, (_, manifest) = await graph_at(client, address), await pack_of(client, search)
    assert graph.edges[hop["fromId"], hop["toId"]]["photo_id"] == spare["id"]
    assert (manifest["verdict"], causes(manifest)[0]) == ("weakened", "withdrawn")

    await set_standing(product, spare["id"], Standing.VETOED, "It is a drawing or a painting.")
    graph, (files, _) = await graph_at(client, address), await pack_of(client, search)
    assert (graph.graph["verdict"], graph.has_edge(hop["fromId"], hop["toId"])) == ("broken", False)
    report = files["report.html"].decode()
    assert ("It is a drawing or a painting." in report, "Linked in" in report) == (True, False)


async def test_an_unconfirmed_chain_is_marked_in_both_formats(product, client):
    search = await unconfirmed_search(product, client)

    files, manifest = await pack_of(client, search)

    graph, report = networkx.read_graphml(io.BytesIO(files["search.graphml"])), files["report.html"].decode()
    assert list(networkx.get_edge_attributes(graph, "unconfirmed").values()) == [True, True]
    assert (search["unconfirmedReason"] in report, "Linked in" in report) == (True, False)
    assert (manifest["verdict"], set(causes(manifest))) == (None, {None})


async def test_graphml_has_each_edges_photo_source_and_score(client):
    search = await finished_search(client)

    graph = await graph_at(client, f"/api/searches/{search['id']}/export.graphml")

    for hop in search["chain"]["hops"]:
        edge, photo = graph.edges[hop["toId"], hop["fromId"]], hop["photo"]
        assert (edge["score"], edge["photo_id"], edge["photo_source"]) == (
            hop["confidence"],
            photo["id"],
            "demo",
        )
        assert (edge["image_url"], edge["page_url"]) == (photo["imageUrl"], photo["pageUrl"])
        assert graph.nodes[hop["toId"]]["label"] == hop["to"]
    assert (graph.graph["disclaimer"], graph.graph["outcome"]) == (DISCLAIMER, search["outcome"])


async def test_the_graph_around_a_person_is_exported_by_name_up_to_its_limit(client):
    centre = (await finished_search(client))["personA"]
    shown = (await client.get(f"/api/people/{centre['id']}/graph")).json()

    whole = await graph_at(client, f"/api/people/{centre['name']}/export.graphml")
    cut = await graph_at(client, f"/api/people/{centre['id']}/export.graphml?limit=2")

    assert set(map(frozenset, whole.edges)) == {frozenset((e["fromId"], e["toId"])) for e in shown["edges"]}
    assert (len(cut), cut.graph["truncated"], cut.graph["centre"]) == (2, True, centre["id"])


async def test_a_batch_is_one_graph_and_one_pack(client):
    body = {"people": [FREE[1], "Otis Puddlejump, Jr.", "Nobody Known"], "to": FREE[0]}
    started = await client.post("/api/batches", json=body)
    batch = (await client.get(started.headers["location"], params={"wait": 120})).json()

    graph = await graph_at(client, f"/api/batches/{batch['id']}/export.graphml")
    files, manifest = await pack_of(client, batch, "batches")
    claimed_files, _ = await pack_of(client, batch, "batches", rightsHeld=True)

    hops = [hop for row in batch["rows"][:2] for hop in row["chain"]["hops"]]
    assert set(map(frozenset, graph.edges)) == {frozenset((hop["fromId"], hop["toId"])) for hop in hops}
    # The search may prove a hop with a free photo or with one that has no licence.
    for photo in (hop["photo"] for hop in hops):
        path = f"pictures/{photo['id']}.jpg"
        assert (path in files, path in claimed_files) == (is_free(photo["licence"]), True)
    assert (manifest["outcome"], b"Row 3: Nobody Known" in files["report.html"]) == (
        "Linked 2 of 3 rows",
        True,
    )


async def test_text_from_the_web_stays_text(product, client, monkeypatch):
    listing, script = Scene.listing.fget, "javascript:alert(1)"
    hostile = property(lambda scene: replace(listing(scene), title=HOSTILE, author=HOSTILE, page_url=script))
    monkeypatch.setattr(Scene, "listing", hostile)

    files, _ = await pack_of(client, await found_with_two_photos(product, client, FREE))

    assert not re.search(r"<script|href=\"javascript", files["report.html"].decode())
    titles = networkx.get_edge_attributes(networkx.read_graphml(io.BytesIO(files["search.graphml"])), "title")
    assert set(titles.values()) == {"</data><script>alert(1)</script> & \ufffd\ufffd 中"}


@pytest.mark.usefixtures("quick_stop")
async def test_a_search_is_exported_once_it_has_ended_even_with_no_chain():
    async with open_app(HeldSource()) as app, client_for(app) as client:
        search = (await client.post("/api/searches", json=EXAMPLE)).json()
        address = f"/api/searches/{search['id']}"
        early = [(await client.get(f"{address}/export.{end}")).json()["code"] for end in ("zip", "graphml")]
        await client.post(f"{address}/cancel")

        graph, (_, manifest) = (
            await graph_at(client, f"{address}/export.graphml"),
            await pack_of(client, search),
        )

    assert early == ["still_running"] * 2
    assert (len(graph), len(graph.edges), manifest["outcome"]) == (2, 0, "Stopped")
