"""Messages that are answered with a link to a page or a file."""

import re
from html import unescape

import pytest

from tests.chat.stand_ins import stand_ins
from tests.chat.talking import TOGETHER, Talk
from tests.product import client_for, open_app


@pytest.mark.parametrize(
    ("message", "media_type"),
    [
        ("download the evidence pack", "application/zip"),
        ("export to Gephi", "application/graphml+xml"),
        ("export to OpenAleph", "text/plain"),
        ("save as CSV", "text/csv"),
        ("export as JSON", "application/json"),
    ],
)
async def test_a_file_that_is_asked_for_is_linked(talk, message, media_type):
    await talk.search(TOGETHER)

    file = await talk.client.get((await talk.say(message))["link"]["path"])

    assert file.status_code == 200
    assert file.headers["content-type"].startswith(media_type)


@pytest.mark.parametrize(
    ("message", "words"),
    [("my history", "Pip Tumbleweather"), ("explore Pip Tumbleweather", "Around Pip Tumbleweather")],
)
async def test_a_page_that_is_asked_for_is_linked(talk, message, words):
    await talk.search(TOGETHER)

    page = await talk.client.get((await talk.say(message))["link"]["path"])

    assert words in page.text


@pytest.mark.parametrize(
    ("message", "to"),
    [
        (
            "Pip Tumbleweather, Kofi Butterscotch and Bo Sample to Marigold Thistlewhip",
            "Marigold Thistlewhip",
        ),
        (
            "Marigold Thistlewhip to Pip Tumbleweather, Kofi Butterscotch and Bo Sample",
            "Marigold Thistlewhip",
        ),
        ("Pip Tumbleweather\nKofi Butterscotch\nBo Sample", ""),
        ("9. Pip Tumbleweather\n10. Kofi Butterscotch\n11. Bo Sample\nto Cy Bridge", "Cy Bridge"),
    ],
)
async def test_a_list_of_names_fills_in_the_form_for_a_batch_and_starts_nothing(message, to):
    async with open_app(stand_ins) as app, client_for(app) as client:
        answer = await Talk(client).say(message)
        page = (await client.get(answer["link"]["path"])).text

    names = unescape(re.search(r">([^<]*)</textarea>", page)[1])
    assert answer["search"] is None
    assert names.splitlines() == ["Pip Tumbleweather", "Kofi Butterscotch", "Bo Sample"]
    assert f'name="to" value="{to}"' in page
