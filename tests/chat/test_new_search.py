from dataclasses import replace

import pytest

from app.chat.parser import LONGEST_MESSAGE
from app.demo import Demo
from tests.chat.stand_ins import DownIndex
from tests.chat.talking import TOGETHER, Talk, ends
from tests.product import client_for, open_app


@pytest.fixture(autouse=True)
def _searches_only_begin(app):
    app.state.product.adapters.sources[0].hold()


async def test_names_that_hold_a_joint_are_told_apart_by_looking_them_up(talk):
    answer = await talk.say("connect hither and yon malarkey and zoe pamplemousse")

    assert ends(answer["search"]) == ("Hither and Yon Malarkey", "Zoë Pamplemousse")
    assert "Hither and Yon Malarkey (travel writer, often lost)" in answer["reply"]


async def test_one_name_gets_a_question_and_the_next_completes_the_pair(talk):
    question = await talk.say("otis puddlejump, jr.")
    answer = await talk.say("to Pip Tumbleweather")

    assert (question["search"], question["reply"]) == (None, "Who should I link Otis Puddlejump, Jr. to?")
    assert ends(answer["search"]) == ("Otis Puddlejump, Jr.", "Pip Tumbleweather")


async def test_a_shared_name_and_then_a_misspelt_one_each_get_choices(talk):
    namesakes = await talk.say("juniper fizzlewick vs pip tumblewether")
    spellings = await talk.take(namesakes["choices"][1])
    search = (await talk.take(spellings["choices"][0]))["search"]

    assert (namesakes["search"], spellings["search"]) == (None, None)
    assert search["personA"]["description"] == namesakes["choices"][1]["description"]
    assert ends(search) == ("Juniper Fizzlewick", "Pip Tumbleweather")


async def test_someone_can_be_avoided_from_the_start(talk):
    answer = await talk.say(f"{TOGETHER} without Kai Driftwobble")

    assert [person["name"] for person in answer["search"]["avoided"]] == ["Kai Driftwobble"]


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("what is the weather like?", "Name two public figures"),
        ("blorp", "nobody called “blorp”"),
        ("shorter", "no search to follow up"),
        ("stop", "No search is running"),
        ("Pip Tumbleweather to pip tumbleweather", "two different people"),
        ("Pip Tumbleweather to Ada Example", "invented people are in no real photos"),
        ("are Pip Tumbleweather and Kai Driftwobble friends?", "Photos cannot tell me that"),
        (f"{'x' * 201} → Pip Tumbleweather", "200 characters"),
    ],
)
async def test_these_are_answered_in_words_and_start_nothing(talk, message, words):
    answer = await talk.say(message)

    assert words in answer["reply"]
    assert (answer["search"], answer["preview"]) == (None, None)


async def test_real_names_get_a_preview_in_the_demo_and_never_a_search(talk):
    answer = await talk.say("ada example, bo sample")

    assert (answer["search"], answer["preview"]) == (None, {"a": "Q1", "b": "Q2"})
    assert "None of it is verified" in answer["reply"]


@pytest.mark.usefixtures("quick_stop")
async def test_real_names_can_come_one_at_a_time_and_follow_ups_are_about_their_preview(talk):
    await talk.say(TOGETHER)
    question = await talk.say("Ada Example")
    first = await talk.say("Bo Sample")
    shorter = await talk.say("shorter")
    moved = await talk.say("now to Cy Bridge")

    assert question["reply"].endswith("who should I link them to?")
    assert first["preview"] == {"a": "Q1", "b": "Q2"}
    assert "only a preview" in shorter["reply"]
    assert moved["preview"] == {"a": "Q1", "b": "Q3"}


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("shoter", "shorter"),
        ("keep goin", "keep going"),
    ],
)
async def test_a_slip_is_offered_back_mended_and_starts_nothing(talk, message, meant):
    answer = await talk.say(message)

    assert [choice["message"] for choice in answer["choices"]] == [meant]
    assert answer["search"] is None


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (f"Don't link {TOGETHER} for at most $0.05", "I have started nothing."),
        (f"{TOGETHER} for 3 quid, or for at most $0.05", "did not understand “3”"),
        (f"Sing me a song of {TOGETHER} for at most $0.05", "not sure that you are asking"),
    ],
)
async def test_in_doubt_it_asks_and_one_press_starts_the_search_that_was_understood(talk, message, words):
    question = await talk.say(message)
    search = (await talk.take(question["choices"][0]))["search"]

    assert (question["search"], words in question["reply"]) == (None, True)
    assert (" to ".join(ends(search)), search["options"]["budgets"]["usd"]) == (TOGETHER, 0.05)


async def test_a_question_about_one_person_does_not_complete_a_pair(talk):
    await talk.say("Una Farawaye")

    assert (await talk.say("who has been photographed with Pip Tumbleweather?"))["search"] is None


@pytest.fixture
async def without_wikidata():
    def with_wikidata_down(adapters):
        demo = Demo(0)
        return replace(
            adapters,
            index=DownIndex(demo.index),
            sources=(demo.source,),
            catalogue=None,
            recogniser=demo.recogniser,
        )

    async with open_app(with_wikidata_down, mode="live") as app, client_for(app) as client:
        yield Talk(client)


@pytest.mark.parametrize(
    "messages",
    [["Ada Exmaple → Bo Sample"], ["Ada Exmaple, Bo Sample without Cy"], ["Ada Exmaple", "Bo Sample"]],
)
async def test_while_names_cannot_be_checked_the_chat_asks_before_it_spends(without_wikidata, messages):
    talk = without_wikidata
    for message in messages:
        question = await talk.say(message)
    again = await talk.take(question["choices"][0])

    assert "cannot check the names" in question["reply"]
    assert again["choices"] == question["choices"]
    assert (await talk.client.get("/api/searches")).json()["searches"] == []
    assert ends((await talk.take(question["choices"][1]))["search"]) == ("Ada Exmaple", "Bo Sample")


async def test_it_asks_about_someone_to_avoid_who_cannot_be_checked_too(without_wikidata):
    talk = without_wikidata
    await talk.search("Ada Exmaple (as typed) → Bo Sample (as typed)")

    question = await talk.say("drop Cy Bridge")

    assert question["search"] is None
    assert (await talk.take(question["choices"][1]))["search"]["options"]["avoid"] == ["Cy Bridge"]


async def test_with_no_network_real_names_are_offered_the_cast(tmp_path):
    async with open_app(data_dir=tmp_path / "offline") as app, client_for(app) as client:
        answer = await Talk(client).say("Ada Example to Bo Sample")

    assert "Check the network" in answer["reply"]
    assert "cast needs no network" in answer["reply"]
    assert answer["preview"] is None
    assert answer["choices"]


@pytest.mark.parametrize("message", ["  ", "x" * (LONGEST_MESSAGE + 1)])
async def test_an_empty_or_overlong_message_is_refused(talk, message):
    response = await talk.client.post("/api/chat", json={"message": message})

    assert response.status_code == 422
    assert response.json()["errors"][0]["field"] == "message"


async def test_messages_are_limited_for_each_client(tmp_path):
    async with open_app(data_dir=tmp_path / "strict", lookups_per_minute=2) as app, client_for(app) as client:
        replies = [await client.post("/api/chat", json={"message": "help"}) for _ in range(3)]

    assert [reply.status_code for reply in replies] == [200, 200, 429]


async def test_an_unknown_name_can_be_searched_for_as_typed_outside_the_demo():
    def with_the_cast(adapters):
        demo = Demo(0)
        return replace(
            adapters, index=demo.index, sources=(demo.source,), catalogue=None, recogniser=demo.recogniser
        )

    async with open_app(with_the_cast, mode="live") as app, client_for(app) as client:
        talk = Talk(client)
        first = await talk.say("Xqz Vvw to pip tumblewether")
        second = await talk.take(first["choices"][-1])
        search = (await talk.take(second["choices"][0]))["search"]

    assert second["search"] is None, "leave for one unknown name is not leave for the other"
    assert ends(search) == ("Xqz Vvw", "Pip Tumbleweather")


async def test_a_conversation_is_kept_for_its_owner_alone(talk, stranger):
    search = (await talk.say(TOGETHER))["search"]
    await talk.say("help")

    turns = (await talk.client.get(f"/api/chat/{talk.id}")).json()["turns"]
    assert [(turn["message"], turn["searchId"]) for turn in turns] == [
        (TOGETHER, search["id"]),
        ("help", None),
    ]
    assert (await stranger.client.get(f"/api/chat/{talk.id}")).status_code == 404
    assert (await stranger.say("stop", conversationId=talk.id))["conversationId"] != talk.id


async def test_stop_ends_a_running_search_which_cannot_be_followed_up_before(talk):
    began = await talk.say(TOGETHER)

    assert "still running" in (await talk.say("another one"))["reply"]
    assert (await talk.say("stop"))["reply"].startswith("Stopped")
    assert (await talk.ending(began))["status"] == "cancelled"
