"""What the server renders, as a crawler or a browser with no JavaScript gets it."""

import re
from dataclasses import replace
from html import unescape
from io import BytesIO

import pytest
from PIL import Image

from app.evidence.graph import DISCLAIMER
from tests.chat.stand_ins import RecogniserWithoutLinks
from tests.chat.talking import TOGETHER, Talk
from tests.product import client_for, open_app


async def test_a_permanent_page_holds_the_proof_and_a_card_and_spends_nothing(app, talk, stranger):
    search = await talk.search(TOGETHER)
    source = app.state.product.adapters.sources[0]
    queries = source.queries

    page = (await stranger.client.get(f"/s/{search['id']}")).text
    card = await stranger.client.get(f"/s/{search['id']}/card.png")

    assert '<meta property="og:title" content="Demo: Marigold Thistlewhip → Pip Tumbleweather">' in page
    assert f'<meta property="og:image" content="http://localhost/s/{search["id"]}/card.png">' in page
    assert DISCLAIMER in page
    assert search["chain"]["hops"][0]["photo"]["sha256"] in page
    assert Image.open(BytesIO(card.content)).size == (1200, 630)
    assert source.queries == queries


async def test_an_end_who_was_matched_by_name_has_a_face_and_can_be_explored():
    def without_links(adapters):
        return replace(adapters, recogniser=RecogniserWithoutLinks(adapters.recogniser))

    async with open_app(without_links) as app, client_for(app) as client:
        search = await Talk(client).search(TOGETHER)
        page = (await client.get(f"/s/{search['id']}")).text
        faces = [await client.get(unescape(src)) for src in re.findall(r'class="face" src="(.+?)"', page)[:2]]
        explored = await client.get(re.findall(r'href="(/explore\?.+?)"', page)[0])

    assert [face.status_code for face in faces] == [200, 200]
    assert faces[0].content != faces[1].content
    assert "Around Marigold Thistlewhip" in explored.text


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/s/unknown", 404, "There is no such search"),
        ("/history", 200, "Your searches will be listed here"),
        ("/explore", 200, "The graph grows with every search"),
        ("/explore?name=pip tumbleweather", 200, "No search has seen that person"),
        ("/explore?name=Ada Example", 200, "I know of nobody called"),
        ("/explore?name=pip", 200, "the chat gives an unverified preview. Or did you mean"),
        ("/explore?name=juniper fizzlewick", 200, "More than one person"),
    ],
)
async def test_a_page_with_nothing_to_show_says_why_and_says_demo(talk, address, status, words):
    response = await talk.client.get(address)

    assert response.status_code == status
    assert words in response.text
    assert "This is a demo" in response.text
