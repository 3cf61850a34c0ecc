"""A conversation remembers its ends, its constraints and its last chain."""

import pytest

from app.budget import Budgets
from app.chat.constraints import KINDS, Kind
from tests.chat.talking import APART, TOGETHER, between, ends

KAI, PIP = "Kai Driftwobble", "Pip Tumbleweather"


def chips(answer):
    return [each["label"] for each in answer["constraints"]]


def avoided(answer):
    return [person["name"] for person in answer["search"]["avoided"]]


@pytest.fixture
def source(app):
    return app.state.product.adapters.sources[0]


@pytest.fixture
def barren(source):
    """Searches end at once, having found nothing."""
    source.barren = True


@pytest.mark.usefixtures("barren")
@pytest.mark.parametrize(
    ("messages", "pair"),
    [
        ([APART, f"find a chain without {KAI}", f"now to {PIP}"], ("Marigold Thistlewhip", PIP)),
        ([f"{APART} without {KAI}", f"{PIP} instead of Marigold"], (PIP, "Kofi Butterscotch")),
        ([f"{APART} without {KAI}", "swap"], ("Kofi Butterscotch", "Marigold Thistlewhip")),
        ([f"Una Farawaye without {KAI}", PIP], ("Una Farawaye", PIP)),
        (["Una Farawaye", f"without {KAI}", "help", f"link her to {PIP}"], ("Una Farawaye", PIP)),
        ([APART, f"Una Farawaye without {KAI}", f"with {PIP}"], ("Una Farawaye", PIP)),
        ([f"Una Farawaye without {KAI}", f"from {PIP}"], (PIP, "Una Farawaye")),
        ([f"without {KAI}", f"Una Farawaye to {PIP}"], ("Una Farawaye", PIP)),
        ([f"Una Farawaye to Xqz without {KAI}", PIP], ("Una Farawaye", PIP)),
    ],
    ids=range(9),
)
async def test_a_constraint_holds_while_the_ends_are_completed_or_changed(talk, messages, pair):
    for message in messages:
        if (answer := await talk.say(message))["search"]:
            await talk.ending(answer)

    assert (ends(answer["search"]), avoided(answer), chips(answer)) == (pair, [KAI], [f"Without {KAI}"])
    assert f"without {KAI}" in answer["reply"]


@pytest.mark.usefixtures("barren")
async def test_a_constraint_holds_through_questions_about_the_names(talk):
    await talk.search(f"{APART} without {KAI}")

    namesakes = await talk.say("now to juniper fizzlewick without pip tumblewether")
    spellings = await talk.take(namesakes["choices"][0])
    answer = await talk.take(spellings["choices"][0])

    assert (ends(answer["search"])[1], avoided(answer)) == ("Juniper Fizzlewick", [KAI, PIP])


@pytest.mark.usefixtures("barren")
@pytest.mark.parametrize("message", [TOGETHER, f"now to {KAI}"])
async def test_a_new_pair_or_an_end_who_was_avoided_drops_the_constraint_and_says_so(talk, message):
    await talk.search(f"{APART} without {KAI}")

    answer = await talk.say(message)

    assert (avoided(answer), chips(answer)) == ([], [])
    assert answer["reply"].endswith(f"I have dropped “without {KAI}”.")


@pytest.mark.usefixtures("barren")
async def test_a_chip_removes_its_constraint_and_spends_nothing_until_asked(talk):
    first = await talk.say(f"{APART} without {KAI} or {PIP}")
    await talk.ending(first)

    dropped = await talk.say(first["constraints"][0]["message"])
    stored = (await talk.client.get(f"/api/chat/{talk.id}")).json()
    again = await talk.take(dropped["choices"][0])

    assert dropped["search"] is None
    assert chips(dropped) == chips(stored) == [f"Without {PIP}"]
    assert avoided(again) == [PIP]
    assert "not one of the constraints" in (await talk.say("allow Kai"))["reply"]
    assert chips(await talk.say("that is fine")) == [f"Without {PIP}"]
    assert chips(await talk.say("allow pip again")) == []


async def test_a_button_on_an_earlier_card_obeys_the_chips_of_its_pair(talk):
    first = await talk.search(APART)
    await talk.search(f"without {KAI}")
    same_pair = await talk.say("another one", searchId=first["id"])
    await talk.ending(same_pair)
    await talk.search(f"{TOGETHER} without Una Farawaye")

    other_pair = await talk.say("stronger", searchId=first["id"])

    assert (avoided(same_pair), avoided(other_pair), chips(other_pair)) == ([KAI], [], [])


async def test_a_button_on_another_pairs_card_keeps_the_chips_and_says_what_it_drops(talk):
    first = await talk.search(APART)
    await talk.search(f"{TOGETHER} without {KAI}, only free photos, for at most $0.50")

    why = await talk.say(f"why {between(first)[0]}?", searchId=first["id"])
    another = await talk.say("another one", searchId=first["id"])

    assert why["reply"].startswith(f"{between(first)[0]} is in the chain")
    assert chips(why) == [f"Without {KAI}", "With only free photos", "For at most $0.50"]
    assert (chips(another), another["search"]["options"]["budgets"]["usd"]) == (chips(why)[1:], 0.5)
    assert another["reply"].endswith(f"I have dropped “without {KAI}”.")


@pytest.mark.usefixtures("barren")
async def test_a_button_on_a_card_from_before_a_swap_keeps_that_cards_order_of_vias(talk):
    first = await talk.search(f"{APART} via {KAI} then {PIP}")
    await talk.search("swap")

    again = await talk.search("keep going", searchId=first["id"])

    assert (ends(again), again["via"]) == (ends(first), first["via"])


async def test_a_reel_of_an_earlier_card_stays_the_one_that_is_meant(talk):
    first = await talk.search(APART)
    await talk.search(TOGETHER)
    await talk.say("make a reel", searchId=first["id"])

    assert (await talk.say("make it upright"))["reel"]["searchId"] == first["id"]


@pytest.mark.parametrize("message", ["keep going for at most $0.05", "for at most $0.05"])
async def test_a_new_budget_does_not_turn_a_search_for_a_shorter_chain_into_a_success(talk, message):
    await talk.search(APART)
    await talk.search("shorter")

    again = await talk.search(message)

    assert (again["goal"], again["chain"], again["options"]["budgets"]["usd"]) == ("shorter", None, 0.05)


async def test_a_constraint_that_is_typed_during_a_search_holds_for_the_next(talk, source):
    source.hold()
    began = await talk.say(APART)

    noted = await talk.say(f"without {KAI}")
    await talk.take(noted["choices"][0])

    assert "still running" in noted["reply"]
    assert ((await talk.ending(began))["status"], chips(noted)) == ("cancelled", [f"Without {KAI}"])
    assert avoided(await talk.say("keep going")) == [KAI]


async def test_the_last_chain_is_remembered_after_a_follow_up_finds_nothing(talk, source):
    first = await talk.search(APART)
    bridge = between(first)[0]
    source.barren = True
    failed = await talk.search(f"what about without {bridge}")
    while failed["chain"]:
        first, bridge = failed, between(failed)[0]
        failed = await talk.search(f"without {bridge}")

    why = await talk.say(f"why {bridge.split()[0]}?")
    card = (await talk.client.get(f"/s/{failed['id']}/fragment")).text
    verified = await talk.say("verify it")
    another = (await talk.say("another one"))["search"]

    assert why["reply"].startswith(f"{bridge} is in the chain")
    assert "left them out, as you asked" in why["reply"]
    assert f"Without {bridge}" in card
    assert verified["reply"].startswith("It is verified already")
    assert (another["goal"], another["parentId"], another["avoided"]) == (
        "another",
        first["id"],
        failed["avoided"],
    )


async def test_why_says_once_that_someone_was_left_out_of_both_searches(talk):
    await talk.search(f"{APART} without Velvet Okarina")
    assert (await talk.search("shorter"))["status"] == "not_found"

    assert (await talk.say("why Velvet?"))["reply"].count("as you asked") == 1


async def test_each_undo_puts_back_one_photo_and_then_there_is_nothing_to_undo(talk):
    first = await talk.search(APART)
    photos = [hop["photo"]["id"] for hop in first["chain"]["hops"][:2]]
    for photo in photos:
        marked = await talk.say("this photo is wrong", searchId=first["id"], photoId=photo)
        await talk.ending(marked)

    for still_out in (photos[:1], []):
        assert (await talk.say("undo"))["reply"] == "The photo is back in the evidence."
        assert (await talk.client.get(f"/api/searches/{first['id']}")).json()["rejectedPhotoIds"] == still_out
    assert "nothing to undo" in (await talk.say("undo"))["reply"]
    assert "nothing to undo" in (await talk.take(marked["choices"][0]))["reply"]


async def test_a_preview_can_be_swapped_and_says_how_to_verify_it(talk):
    first = await talk.say("Ada Example to Bo Sample without Cy Bridge")

    assert "I have dropped “without Cy Bridge”" in first["reply"]
    assert (await talk.say("swap"))["preview"] == {"a": "Q2", "b": "Q1"}
    assert "AWS_ACCESS_KEY_ID" in (await talk.say("verify it"))["reply"]


@pytest.mark.usefixtures("barren")
async def test_the_ends_outlive_a_deleted_search_but_not_starting_over(talk):
    first = await talk.search(APART)
    await talk.client.delete(f"/api/searches/{first['id']}")

    assert ends(await talk.search(f"without {KAI}")) == ends(first)
    assert chips(await talk.say("start over")) == []
    assert "no search to follow up" in (await talk.say("swap"))["reply"]


class Cents(Kind):
    words = r"for (?P<value>\d+) cents"

    def phrase(self, value):
        return f"for {value} cents"

    def apply(self, options, values):
        usd = int(values[0]) / 100 if values else None
        return options.model_copy(update={"budgets": Budgets(usd=usd)})

    def held_by(self, search):
        return [f"{usd * 100:.0f}"] if (usd := search.options.budgets.usd) else []


@pytest.mark.usefixtures("barren")
async def test_a_new_kind_of_constraint_needs_only_its_class(talk, monkeypatch):
    monkeypatch.delitem(KINDS, "usd")
    monkeypatch.setitem(KINDS, "cents", Cents())

    async def budget_after(message):
        return (await talk.search(message))["options"]["budgets"]["usd"]

    assert await budget_after(f"{APART} without {KAI} and for 5 cents") == 0.05
    assert await budget_after("what about for 7 cents?") == 0.07
    assert await budget_after(TOGETHER) == 0.07
    (chip,) = (await talk.say("help"))["constraints"]
    assert chip["label"] == "For 7 cents"
    await talk.say(chip["message"])
    assert await budget_after("search again") is None


async def test_a_conversation_that_begins_on_a_searchs_page_takes_over_its_budget(talk):
    first = await talk.search(f"{APART} for at most $0.002")
    talk.id = None

    again = await talk.say("keep going", searchId=first["id"])

    assert (again["search"]["options"]["budgets"]["usd"], chips(again)) == (0.002, ["For at most $0.002"])
