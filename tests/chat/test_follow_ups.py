from app.common.wording import score
from tests.chat.talking import APART, TOGETHER, between, ends


async def test_why_and_without_take_part_of_a_name(talk):
    first = await talk.search(APART)
    bridge, hop = between(first)[0], first["chain"]["hops"][0]

    why = await talk.say(f"why {bridge.split()[0]}?")
    stranger = await talk.say("why Ada Example?")
    second = (await talk.say(f"without {bridge.split()[0]}"))["search"]

    assert why["reply"].startswith(f"{bridge} is in the chain, recognised with Marigold Thistlewhip")
    assert f"best score {score(hop['confidence'])}" in why["reply"]
    assert why["search"] is None
    assert stranger["reply"] == "Nobody called “Ada Example” came up in this search."
    assert second["parentId"] == first["id"]
    assert second["options"]["avoid"] == [first["chain"]["people"][1]["id"]]


async def test_without_means_the_chain_on_show_though_a_shorter_one_was_sought_since(talk):
    first = await talk.search(APART)
    assert (await talk.search("shorter"))["status"] == "not_found"

    which = await talk.say("without them")
    another = await talk.say(f"another one without {between(first)[0].split()[0]}")

    assert [choice["label"] for choice in which["choices"]] == between(first)
    assert another["search"]["goal"] == "another"
    assert another["search"]["options"]["avoid"] == [first["chain"]["people"][1]["id"]]


async def test_each_follow_up_goes_on_from_the_search_that_it_names(talk):
    first = await talk.search(TOGETHER)

    assert "no chain is shorter" in (await talk.say("shorter"))["reply"]
    assert [choice["label"] for choice in (await talk.say("keep going"))["choices"]][-1] == "Another one"
    reel = (await talk.say("make a calm 20 second reel"))["reel"]
    assert (reel["searchId"], reel["seconds"], reel["brief"]) == (first["id"], 20, "calm")
    assert ends(await talk.search("now to zoe pamplemousse")) == ("Marigold Thistlewhip", "Zoë Pamplemousse")
    another = (await talk.say("another one", searchId=first["id"]))["search"]
    assert (another["goal"], another["parentId"]) == ("another", first["id"])


async def test_a_wrong_photo_is_routed_around_and_can_be_put_back(talk):
    first = await talk.search(TOGETHER)
    photo = first["chain"]["hops"][0]["photo"]["id"]

    answer = await talk.say("this photo is wrong", photoId=photo)
    second = await talk.ending(answer)
    shared = (await talk.client.get(f"/s/{first['id']}")).text
    await talk.take(answer["choices"][0])

    assert "A photo in this chain was marked wrong" in shared
    assert "for your searches" in answer["reply"]
    assert photo not in [hop["photo"]["id"] for hop in second["chain"]["hops"]]
    assert (await talk.client.get(f"/api/searches/{first['id']}")).json()["rejectedPhotoIds"] == []


async def test_a_typed_undo_puts_back_the_photo_that_was_last_taken_out(talk):
    first = await talk.search(TOGETHER)
    await talk.search("this photo is wrong", photoId=first["chain"]["hops"][0]["photo"]["id"])

    assert (await talk.say("undo"))["reply"] == "The photo is back in the evidence."
    assert (await talk.client.get(f"/api/searches/{first['id']}")).json()["rejectedPhotoIds"] == []


async def test_the_reader_of_a_shared_search_cannot_continue_it(talk, stranger):
    search = await talk.search(TOGETHER)

    response = await stranger.client.post("/api/chat", json={"message": "stronger", "searchId": search["id"]})

    assert response.status_code == 403
