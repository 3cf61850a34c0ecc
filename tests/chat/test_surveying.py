"""The questions that a survey answers."""

import pytest

from app.chat.intents import Survey
from app.evidence.graph import DISCLAIMER
from tests.chat.reading import ADA_AND_BO, read
from tests.chat.talking import Talk
from tests.product import HeldSource, client_for, open_app

PEOPLE = (*ADA_AND_BO, "Cy Third", "Martin Vale")
WINIFRED, DEXTER, RAFI = "Winifred Wafflewright", "Dexter Doodlesprocket", "Rafi Abracadabadi"
TOKEN = "a-services-own-token"


@pytest.mark.parametrize(
    "wording",
    [
        "Who has been photographed with {}?",
        "who has {} been pictured with",
        "Who else is in photos with {}",
        "show me everyone seen with {}",
        "List {}'s companions",
        "Who has been photographed with both {} and {}?",
        "all the ways from {} to {}",
        "Show me every route between {} and {}, please",
        "who do {} and {} have in common?",
        "How are {}, {}, {} and {} connected?",
        "what links {}, {} and {}",
        "Could you list the people {} has been pictured with?",
        "Which public figures have posed with {}?",
        "Find all the people connected to {}, please",
        "Map {}'s circle",
        "In how many different ways are {} and {} connected?",
        "I want every possible connection from {} to {}",
        "Could you map the connections among {}, {}, {} and {}?",
        "I'm curious how {}, {} and {} all know each other",
        "Are {}, {} and {} linked to one another?",
    ],
)
async def test_a_question_about_everyone_around_some_people_is_a_survey_and_no_order(wording):
    names = PEOPLE[: wording.count("{}")]

    assert await read(wording.format(*names)) == Survey(names)
    assert repr(await read(wording.format(*names).lower())).lower() == repr(Survey(names)).lower()


@pytest.mark.parametrize(
    "wording",
    ["don't survey {} for at most $1", "How are {}, {} and {} connected to {}?", "who connects {} and {}"],
)
async def test_what_only_looks_like_one_is_not(wording):
    assert not isinstance(await read(wording.format(*PEOPLE)), Survey)


@pytest.fixture
async def member_and_visitor():
    async with (
        open_app(public=True, tokens=[TOKEN]) as app,
        client_for(app, headers={"Authorization": f"Bearer {TOKEN}"}) as member,
        client_for(app, "127.0.0.2") as visitor,
    ):
        yield Talk(member), Talk(visitor)


async def surveys_of(talk):
    return (await talk.client.get("/api/surveys")).json()


async def test_it_asks_before_it_spends_and_then_a_visitor_has_the_answers_for_nothing(member_and_visitor):
    member, visitor = member_and_visitor

    offer = await member.say(f"all the ways from {WINIFRED} to {DEXTER} for at most $0.10")
    assert (offer["choices"][0]["description"], await surveys_of(member)) == ("for at most $0.10", [])
    assert offer["reply"].endswith("Shall I look for more, for at most $0.10?")
    started = await member.take(offer["choices"][0])
    survey = (await member.client.get(f"/api{started['link']['path']}?wait=60")).json()
    assert (survey["status"], survey["usd"], len(survey["people"])) == ("done", 0.1, 2)

    questions = {
        f"Who has been photographed with {WINIFRED}?": "\nLulu Lollygaggle\n",
        f"all the ways from {WINIFRED} to {DEXTER}": "4 shortest chains",
        f"all the ways from {WINIFRED} to {DEXTER} without Lulu Lollygaggle": "3 shortest chains",
        f"how are {WINIFRED}, {DEXTER} and {RAFI} connected?": f"Basil Bumbershoot with {WINIFRED} and",
        f"survey {DEXTER} for at most $1": "Only a token holder",
    }
    for question, words in questions.items():
        answer = await visitor.say(question)
        assert all(each in answer["reply"] for each in (words, DISCLAIMER)), question
        assert (answer["search"], answer["choices"], "Hattie" in answer["reply"]) == (None, [], False)
        assert (await visitor.client.get(answer["link"]["path"])).status_code == 200


async def test_a_namesake_is_chosen_first_and_the_survey_obeys_the_constraints(member_and_visitor):
    member, _ = member_and_visitor

    which = await member.say(f"survey Juniper Fizzlewick and {RAFI} with only free photos for at most $0.01")
    offer = await member.take(which["choices"][0])
    assert await surveys_of(member) == []
    await member.take(offer["choices"][0])

    [survey] = await surveys_of(member)
    assert (survey["usd"], survey["options"]["freeOnly"], len(survey["people"])) == (0.01, True, 2)


async def test_stop_stops_a_survey_that_the_conversation_started(quick_stop):
    async with open_app(HeldSource()) as app, client_for(app) as client:
        talk = Talk(client)
        await talk.say(f"survey {RAFI} for at most $0.10")

        assert (await talk.say("stop"))["reply"].startswith("Stopped.")
        assert [survey["status"] for survey in await surveys_of(talk)] == ["cancelled"]
