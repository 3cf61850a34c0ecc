"""What the server renders, as a crawler or a browser with no JavaScript gets it."""

from io import BytesIO

import pytest
from PIL import Image

from app.evidence.chains import DISCLAIMER
from tests.chat.talking import TOGETHER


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


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/s/unknown", 404, "There is no such search"),
        ("/history", 200, "Your searches will be listed here"),
        ("/explore", 200, "The graph grows with every search"),
        ("/explore?name=pip tumbleweather", 200, "No search has seen that person"),
        ("/explore?name=juniper fizzlewick", 200, "More than one person"),
    ],
)
async def test_a_page_with_nothing_to_show_says_why_and_says_demo(talk, address, status, words):
    response = await talk.client.get(address)

    assert response.status_code == status
    assert words in response.text
    assert "This is a demo" in response.text
