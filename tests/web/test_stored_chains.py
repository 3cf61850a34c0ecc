"""Every shortest chain, from the store."""

from itertools import permutations

import pytest

from tests.product import client_for
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, shot
from tests.surveys.scripted import finish, open_scripted


@pytest.fixture
async def scripted():
    """Three go-betweens, one more who is in doubt, and a longer way round."""
    async with open_scripted(public=True, operator_token=(token := "the-operators-own-token")) as opened:
        opened.client.headers["Authorization"] = f"Bearer {token}"
        scores = {CY: 99, DI: 97, ED: 96}
        opened.show(*(shot(end, via, score=score) for end in (ADA, BO) for via, score in scores.items()))
        opened.show(shot(ADA, FLO), shot(FLO, BO, title=f"{FLO} and {BO} spark rumours"))
        await opened.survey(ADA, BO)
        yield opened


async def chains(client, a=ADA, b=BO):
    return (await client.get("/api/chains", params={"from": a, "to": b})).json()


def routes(found):
    return [[person["name"] for person in chain["people"]] for chain in found["chains"]]


async def test_a_visitor_gets_all_the_sure_ones_strongest_first_and_nothing_is_spent(scripted):
    paid = scripted.paid
    async with client_for(scripted.client._transport.app, "127.0.0.2") as visitor:
        for a, b in permutations((ADA, BO)):
            found = await chains(visitor, a, scripted.outside.person(b).id)

            assert routes(found) == [[a, via, b] for via in (CY, DI, ED)]
            assert (found["total"], found["limit"], found["truncated"]) == (3, 100, False)
    assert scripted.paid == paid


async def test_it_says_when_there_are_more_than_its_limit(scripted, monkeypatch):
    monkeypatch.setattr("app.chains.stored.MAX_CHAINS", 2)

    found = await chains(scripted.client)

    assert (len(found["chains"]), found["total"], found["truncated"]) == (2, 2, True)


async def test_a_rejected_photo_takes_its_chain_with_it(scripted):
    photo = (await chains(scripted.client))["chains"][0]["hops"][0]["photo"]

    await scripted.client.put(f"/api/photos/{photo['id']}/rejection")

    assert [route[1] for route in routes(await chains(scripted.client))] == [DI, ED]


async def test_someone_unseen_has_no_chains_and_a_bad_name_is_refused(scripted):
    scripted.show(shot("Gus Unseen"))

    assert (await chains(scripted.client, b="Gus Unseen"))["total"] == 0
    assert (await chains(scripted.client, b="Xqz Vvw"))["code"] == "unknown_name"
    assert (await chains(scripted.client, b=ADA))["code"] == "same_person"


async def test_a_result_counts_the_other_chains_that_its_own_rules_allow(scripted):
    for avoid, words in (([], "2 other chains of this length"), ([DI], "1 other chain of this length")):
        search = await finish(
            scripted.client, "/api/searches", personA=ADA, personB=BO, options={"avoid": avoid}
        )

        assert words in (await scripted.client.get(f"/s/{search['id']}/others")).text


async def test_a_photo_that_no_model_has_checked_is_marked(scripted):
    scripted.show(shot("Gus Outer", CY), shot("Gus Outer", "Hal Beyond"))
    await scripted.survey("Gus Outer", grow=3)

    unchecked, checked = [
        (await scripted.client.get("/chains", params={"from": a, "to": b})).text
        for a, b in (("Hal Beyond", CY), (ADA, BO))
    ]

    assert "Scene not checked in 2 photos" in unchecked
    assert "Scene not checked" not in checked
