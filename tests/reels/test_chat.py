"""Asking for a reel in the chat."""

import pytest

from app.chat.parser import misspelt_command
from app.reels.chat import MakeReel
from tests.chat.reading import read
from tests.chat.talking import Talk
from tests.product import EXAMPLE, HeldSource, client_for, finished_search, open_app


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("make a 20 second reel", MakeReel(20)),
        ("Make a reel of this", MakeReel()),
        ("make a playful 1-minute video, slow at the end", MakeReel(60, "playful, slow at the end")),
        ("I want a 20 second reel", MakeReel(20)),
        ("I’d like a two minute film, please", MakeReel(120)),
        ("can I have a thirty-second reel?", MakeReel(30)),
        ("Thirty second reel", MakeReel(30)),
        ("make a 7.5 second reel", MakeReel(7.5)),
        ("make a reel of half a minute", MakeReel(30)),
        ("make it a 30 second reel", MakeReel(30)),
        ("make an upright 40 second reel", MakeReel(40, None, "upright")),
        ("make a reel, 15 seconds, wide", MakeReel(15, None, "wide")),
        ("make a reel, not upright", MakeReel(None, "not upright")),
        ("make a reel no longer than 15 seconds", MakeReel(None, "no longer than 15 seconds")),
        (
            "make a reel with no music that lingers on the middle hop",
            MakeReel(None, "with no music that lingers on the middle hop"),
        ),
        ("make it 40 seconds", MakeReel(40, amends=True)),
        ("make the reel 40 seconds long", MakeReel(40, amends=True)),
        ("Thirty seconds", MakeReel(30, amends=True)),
        ("make it upright", MakeReel(format="upright", amends=True)),
        ("wide, please", MakeReel(format="wide", amends=True)),
        ("show me the reel", MakeReel(amends=True)),
        ("download the mp4", MakeReel(amends=True, download=True)),
        ("Save it as an upright MP4.", MakeReel(format="upright", amends=True, download=True)),
        ("make a 10 second mp4", MakeReel(10, amends=True, download=True)),
        ("download the timeline", MakeReel(amends=True, timeline=True)),
    ],
)
async def test_what_is_asked_for_is_read(message, intent):
    assert await read(message) == intent


@pytest.mark.parametrize(
    "message",
    [
        "make it shorter",
        "make it 10 seconds longer",
        "10 seconds longer",
        "no longer than 15 seconds",
        "make the reel shorter",
        "make it twice as long",
        "a bit faster",
        "no captions",
        "open on Barnaby",
        "hold hop 2 for 10s",
        "cancel the reel",
    ],
)
async def test_any_other_change_is_left_to_the_controls(message):
    assert await read(message, has_made=True) == MakeReel(unclear=True)


@pytest.mark.parametrize(
    "message",
    [
        "Ada Film",
        "I want to link Ada Film to Bo",
        "Holden Ford",
        "show me Ada Film",
        "Reel Big Fish to Bo",
        "shorter",
        "make it shorter",
        "make it much shorter",
        "make it without Cy",
        "make it Fast Eddie",
        "Thirty Seconds to Mars",
        "50 Cent",
        "hold on",
    ],
)
async def test_other_messages_are_left_alone(message):
    assert not isinstance(await read(message), MakeReel)


def test_a_misspelling_is_recognised():
    assert misspelt_command("make a rele") == "make a reel"


async def test_asked_for_too_early_or_with_no_chain_it_says_what_to_do():
    async def ask(search):
        return (
            await client.post("/api/chat", json={"message": "make a reel", "searchId": search["id"]})
        ).json()

    async with open_app(HeldSource()) as app, client_for(app) as client:
        running = await ask((await client.post("/api/searches", json=EXAMPLE)).json())
        empty = await ask(
            await finished_search(client, options={"budgets": {"searchCalls": 0}, "reuse": False})
        )

    assert (running["reel"], empty["reel"]) == (None, None)
    assert "still running" in running["reply"]
    assert "Say “keep going”" in empty["reply"]


async def test_make_it_shorter_is_about_the_reel_if_there_is_one_and_otherwise_about_the_chain():
    async with open_app() as app, client_for(app) as client:
        search, with_a_reel, without = await finished_search(client), Talk(client), Talk(client)
        await with_a_reel.say("make a reel", searchId=search["id"])
        await without.say("make it slower", searchId=search["id"])

        of_the_reel = await with_a_reel.say("make it shorter")
        of_the_chain = await without.say("make it shorter")

    assert (of_the_reel["reel"], of_the_reel["search"]) == (None, None)
    assert "“Controls”" in of_the_reel["reply"]
    assert of_the_chain["search"]["goal"] == "shorter"
