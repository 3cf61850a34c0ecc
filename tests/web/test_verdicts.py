"""Whatever shows a result follows what is learned of its photos later."""

import csv
import io

from app.evidence.photos import Standing
from tests.results import IN_DOUBT, UNFREE, found_with_two_photos, set_standing, unconfirmed_search


async def rows_of(client, search):
    reply = await client.get(f"/api/searches/{search['id']}/export.csv")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


async def test_a_composite_that_a_later_search_vetoes_breaks_the_first_result(product, client):
    first = await found_with_two_photos(product, client, UNFREE)
    (hop,) = first["chain"]["hops"]
    card = (await client.get(f"/s/{first['id']}/card.png")).content
    assert (first["verdict"], first["outcome"]) == ("stands", "Linked in 1 photo")

    for photo in (hop["photo"], *hop["otherPhotos"]):
        await set_standing(product, photo["id"], Standing.VETOED, "It is several pictures put together.")

    now = (await client.get(f"/api/searches/{first['id']}/export.json")).json()
    assert (now["status"], now["verdict"]) == ("found", "broken")
    assert hop["photo"]["id"] in now["rejectedPhotoIds"]
    for address in (f"/s/{first['id']}", "/history"):
        page = (await client.get(address)).text
        assert "It is several pictures put together." in page
        assert ("Linked in" in page, first["summary"] in page, "Put the photo back" in page) == (False,) * 3
    assert (await client.get(f"/s/{first['id']}/card.png")).content != card
    (row,) = await rows_of(client, first)
    assert (row["status"], row["verdict"], row["withdrawn"]) == ("found", "broken", "vetoed")
    assert row["summary"] == row["warning"] == now["chain"]["warning"]


async def test_a_photo_marked_wrong_weakens_a_hop_that_has_another_until_it_is_put_back(product, client):
    search = await found_with_two_photos(product, client, UNFREE)
    rejection = f"/api/photos/{search['chain']['hops'][0]['photo']['id']}/rejection"

    await client.put(rejection)
    (row,) = await rows_of(client, search)
    assert (row["verdict"], row["withdrawn"]) == ("weakened", "")
    assert "Another photo still proves that hop" in (await client.get(f"/s/{search['id']}")).text

    await client.delete(rejection)
    assert (await client.get(f"/api/searches/{search['id']}")).json() == search


async def test_an_unconfirmed_chain_is_shown_with_its_photos_and_reason_and_never_as_found(product, client):
    search = await unconfirmed_search(product, client)
    reason = search["unconfirmedReason"]

    page = (await client.get(f"/s/{search['id']}")).text
    (row,) = await rows_of(client, search)

    assert (search["status"], search["verdict"]) == ("not_found", None)
    assert all(f"{hop['photo']['id']}/picture" in page for hop in search["unconfirmedChain"]["hops"])
    assert (reason in page, "Confirm with one more search" in page) == (True, True)
    assert ("Linked in" in page, "is-found" in page, 'class="strip"' in page) == (False, False, False)
    assert "one is in doubt" in (await client.get("/history")).text
    assert (row["hop"], row["unconfirmed_chain"], row["unconfirmed_reason"]) == (
        "",
        " → ".join(IN_DOUBT),
        reason,
    )


async def test_one_more_search_confirms_it(product, client):
    search = await unconfirmed_search(product, client)

    started = await client.post(f"/api/searches/{search['id']}/continue", json={"budgets": {}})
    confirmed = (await client.get(started.headers["location"], params={"wait": 60})).json()

    assert tuple(person["name"] for person in confirmed["chain"]["people"]) == IN_DOUBT


async def test_an_unconfirmed_chain_whose_photo_is_wrong_is_no_longer_offered(product, client):
    search = await unconfirmed_search(product, client)

    await client.put(f"/api/photos/{search['unconfirmedChain']['hops'][1]['photo']['id']}/rejection")

    now = (await client.get(f"/api/searches/{search['id']}")).json()
    assert (now["unconfirmedChain"]["verdict"], "in doubt" in now["outcome"]) == ("broken", False)
    assert "Confirm with" not in (await client.get(f"/s/{search['id']}")).text
