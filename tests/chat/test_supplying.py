"""Supplying a photo in the chat."""

import pytest

from app.chat.intents import SupplyPhoto
from app.demo import Demo
from tests.chat.reading import read
from tests.chat.talking import Talk, ends
from tests.product import client_for, open_app

PICTURE, PAGE = "https://site.example/a_(1).jpg", "https://news.example/story?id=1"
BOTH = "Ada Example and Bo Sample"
(UNA, BARNABY), FERRY = Demo.supplied_example
STUCK = f"{UNA} to Otis Puddlejump"


@pytest.fixture
async def operator():
    async with open_app() as app, client_for(app) as client:
        yield Talk(client)


@pytest.mark.parametrize(
    ("message", "address"),
    [
        (f"Here is a photo of {BOTH}: {PICTURE}", PICTURE),
        (f"OK, here’s a picture of Ada Example with Bo Sample {PAGE}. Thanks!", PAGE),
        (f"Here is a photo of {BOTH} at the 2012 gala ({PAGE})", PAGE),
        (f"Here is a photo: {PAGE}. It shows {BOTH}.", PAGE),
        (f"I found an article about {BOTH}\nnews.example/story?id=1", PAGE),
        (f"{PAGE} shows {BOTH}", PAGE),
        (f"{BOTH} are in this photo <{PAGE}>", PAGE),
        (f"{BOTH}: {PICTURE}", PICTURE),
        (f"use this photo of {BOTH}: File:Ada and Bo, 2012.jpg", "File:Ada and Bo, 2012.jpg"),
        (
            f"Here is a photo of {BOTH} https://en.wikipedia.org/wiki/Gala",
            "https://en.wikipedia.org/wiki/Gala",
        ),
        (f"I have a photo of {BOTH}", None),
    ],
)
async def test_an_offer_is_read_in_its_usual_wordings(message, address):
    intent = await read(message)

    assert intent == SupplyPhoto((address,) if address else (), ("Ada Example", "Bo Sample"))


@pytest.mark.parametrize(
    "message",
    [
        f"find a photo of {BOTH}",
        "find a photo of https://en.wikipedia.org/wiki/Ada and https://en.wikipedia.org/wiki/Bo",
        "this photo is wrong",
        "Add Link Wray",
    ],
)
async def test_another_message_is_no_offer(message):
    assert not isinstance(await read(message), SupplyPhoto)


async def test_a_photo_closes_the_gap_of_the_last_search(operator):
    stuck = await operator.search(STUCK)
    [example] = (await operator.say("I have a photo"))["choices"]

    found = await operator.ending(await operator.take(example))

    assert (found["parentId"], found["status"]) == (stuck["id"], "found")
    assert "in a supplied photo" in (await operator.say("why?"))["reply"]


async def test_with_no_search_it_links_the_two_and_the_address_may_follow(operator):
    asked = await operator.say(f"Here is a photo of {UNA} and {BARNABY}")

    found = await operator.search(FERRY)

    assert asked["search"] is None
    assert (found["status"], ends(found)) == ("found", (UNA, BARNABY))


async def test_it_asks_whom_the_photo_shows_and_takes_part_of_a_name_that_has_come_up(operator):
    await operator.search(f"{UNA} to {BARNABY}")

    unnamed = await operator.say(f"who is in this photo? {FERRY}")
    unknown = await operator.say(f"Here is a photo of {UNA} and Nobody Atall: {FERRY}")
    misspelt = await operator.say(f"Here is a photo of {UNA} and Coralie Bubbleswort: {FERRY}")
    found = await operator.search(f"Here is a photo of Farawaye and {BARNABY}: {FERRY}")

    assert [each["search"] for each in (unnamed, unknown, misspelt)] == [None] * 3
    assert [each["label"] for each in unnamed["choices"]] == [f"{UNA} and {BARNABY}"]
    assert "Nobody Atall" in unknown["reply"]
    assert [each["label"] for each in misspelt["choices"]] == ["Coralie Bubblesworth"]
    assert found["status"] == "found"


async def test_it_obeys_the_chips_as_they_are_now(operator):
    await operator.search(f"{UNA} to {BARNABY}, only free photos")
    filtered = await operator.search(f"Here is a photo of them: {FERRY}")
    await operator.say("any licence")

    found = await operator.search(f"Here is a photo of them: {FERRY}")

    assert "no free licence" in filtered["error"]["message"]
    assert found["status"] == "found"


async def test_a_visitor_is_told_whom_it_is_for(talk):
    answer = await talk.say(f"Here is a photo of {UNA} and {BARNABY}: {FERRY}")

    assert answer["search"] is None
    assert "Only the operator can supply a photo" in answer["reply"]
