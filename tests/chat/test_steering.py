"""Via, filters and budgets, as people say them."""

import pytest

from app.chat.intents import FindChain, SearchAgain
from tests.chat.reading import ADA_AND_BO, read
from tests.chat.talking import APART, between

FREE = ("free", "")
WORDINGS = {
    "via Cy Bridge": [("via", "Cy Bridge")],
    "going through Cy, then Di": [("via", "Cy"), ("via", "Di")],
    "via Cy but not via Di": [("via", "Cy"), ("avoid", "Di")],
    "only free photos": [FREE],
    "using freely licensed pictures only": [FREE],
    "with a Creative Commons licence": [FREE],
    "between 2005 and 2015": [("taken", "2005-2015")],
    "from 2005 to 2015": [("taken", "2005-2015")],
    "only photos taken 2005–2015": [("taken", "2005-2015")],
    "after 2004 but before 2016": [("taken", "2005-2015")],
    "in 2012": [("taken", "2012-2012")],
    "photos from the 1990s": [("taken", "1990-1999")],
    "since 2005": [("taken", "2005-")],
    "from 2005 onwards": [("taken", "2005-")],
    "between 2005 and today": [("taken", "2005-")],
    "no older than 2010": [("taken", "2010-")],
    "raise the budget to 10 cents": [("usd", "0.10")],
    "in 2015 or earlier": [("taken", "-2015")],
    "for at most $0.10": [("usd", "0.10")],
    "under 5 cents": [("usd", "0.05")],
    "with a budget of 2 dollars": [("usd", "2")],
    "on a $.5 budget": [("usd", "0.50")],
    "without spending more than a dollar": [("usd", "1")],
    "only free photos between 2005 and 2015, without Cy, max $1": [
        ("avoid", "Cy"),
        FREE,
        ("taken", "2005-2015"),
        ("usd", "1"),
    ],
}


def stated(intent):
    return [(each.kind, each.value) for each in intent.stated]


def chips(answer):
    return [each["label"] for each in answer["constraints"]]


@pytest.mark.parametrize(("words", "meant"), WORDINGS.items())
async def test_steering_is_understood_alone_and_beside_the_names(words, meant):
    assert isinstance(alone := await read(words), SearchAgain)
    assert stated(alone) == meant
    for message in (f"Ada Example to Bo Sample {words}", f"Connect Ada Example and Bo Sample, {words}."):
        assert await read(message) == FindChain(ADA_AND_BO, alone.stated)


@pytest.mark.parametrize("ending", ["through photos", "via public pictures, please", "in photos?"])
async def test_asking_for_photos_names_nobody_to_go_through(ending):
    assert await read(f"link Ada Example to Bo Sample {ending}") == FindChain(ADA_AND_BO)


async def test_filters_and_a_budget_reach_the_search_and_each_chip_removes_its_own(talk):
    answer = await talk.say(f"{APART}, only free photos between 2005 and 2015, under 50 cents")
    search = await talk.ending(answer)

    options = search["options"]
    assert (options["freeOnly"], options["takenFrom"], options["takenTo"]) == (True, 2005, 2015)
    assert options["budgets"]["usd"] == 0.5
    assert between(search)
    assert all("2005" <= hop["photo"]["takenOn"] < "2016" for hop in search["chain"]["hops"])
    assert chips(answer) == [
        "With only free photos",
        "With photos taken from 2005 to 2015",
        "For at most $0.50",
    ]
    for gone, chip in enumerate(answer["constraints"], 1):
        assert chips(await talk.say(chip["message"])) == chips(answer)[gone:]
    options = (await talk.search("search again"))["options"]
    assert (options["freeOnly"], options["takenFrom"], options["budgets"]["usd"]) == (False, None, None)


async def test_a_budget_stops_the_search_and_a_larger_one_lets_it_go_on(talk):
    poor = await talk.search(f"{APART} for at most $0.002")
    assert (poor["status"], poor["spentBudgets"]) == ("not_found", ["usd"])
    assert poor["spent"]["usd"] <= 0.002

    assert (await talk.search("keep going with a budget of $1"))["status"] == "found"
    assert chips(await talk.say("no budget")) == []


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("between 2015 and 2005", "The first year, 2015, is after the last, 2005."),
        ("before 1066", "A year must be from 1826 to 2100."),
        ("since 2099", "No photo has been taken in 2099 yet."),
        ("using only public domain photos", "which may be a limit"),
        ("with photos from the last 10 years", "which may be a limit"),
        ("between March 2010 and June 2014", "in whole years"),
        ("in the 90s", "in whole years"),
        ("under €2", "in US dollars"),
        ("budget $1,50", "in US dollars"),
        ("budget -$1", "in US dollars"),
    ],
)
async def test_steering_that_cannot_hold_is_refused_and_not_remembered(talk, words, complaint):
    for message in (words, f"{APART} {words}"):
        answer = await talk.say(message)

        assert complaint in answer["reply"]
        assert (answer["search"], answer["constraints"]) == (None, [])


PIP, ZOE, MOMOKO = "Pip Tumbleweather", "Zoë Pamplemousse", "Momoko Sprinkleton"


async def test_via_is_obeyed_replaced_and_turned_round_with_the_ends(talk):
    """Each part is one photo, so the result does not depend on how queries are ranked."""
    assert between(await talk.search(f"Marigold Thistlewhip via {ZOE} to Kofi Butterscotch")) == [ZOE]
    assert (await talk.say("why Zoë?"))["reply"].startswith(f"You asked for a chain via {ZOE}.")

    both = await talk.search(f"via Zoë then {MOMOKO}")
    assert between(both) == [person["name"] for person in both["via"]] == [ZOE, MOMOKO]
    assert (await talk.search("swap"))["via"] == both["via"][::-1]
    last = await talk.search("without Zoë")
    assert (last["via"], [person["name"] for person in last["avoided"]]) == (both["via"][1:], [ZOE])


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("via Kofi Butterscotch", "is one end of it"),
        (f"via {PIP} without {PIP}", "is to be avoided"),
        (f"via {PIP}, Una Farawaye and Kai Driftwobble", "At most 2 people"),
        ("via Juniper Fizzlewick", "Who do you mean?"),
    ],
)
async def test_a_via_that_cannot_hold_starts_nothing(talk, words, complaint):
    answer = await talk.say(f"{APART} {words}")

    assert complaint in answer["reply"]
    assert answer["search"] is None


async def test_more_calls_do_not_lift_a_budget_in_dollars(talk):
    poor = await talk.search(f"{APART} for at most $0.002")

    async def usd_after(budgets):
        started = await talk.client.post(f"/api/searches/{poor['id']}/continue", json={"budgets": budgets})
        return (await talk.ending({"search": started.json()}))["options"]["budgets"]["usd"]

    assert await usd_after({"searchCalls": 30}) == 0.002
    assert await usd_after({"searchCalls": 0, "usd": None}) is None
