"""What the terminal shows of a route, a chain's length and an unconfirmed chain."""

import io

import pytest
from rich.console import Console

from app.chains.printing import Progress, show_answer
from app.chains.views import SearchView
from app.evidence.graph import DISCLAIMER
from app.search.events import ChainEvent, PhotoEvent, RouteEvent
from tests.product import client_for, finished_search, open_app
from tests.results import FREE, IN_DOUBT, found_with_two_photos, unconfirmed_search


@pytest.fixture
async def client():
    async with open_app() as app, client_for(app) as opened:
        opened.product = app.state.product
        yield opened


def answer(search, capsys):
    capsys.readouterr()
    show_answer(SearchView.model_validate(search))
    return capsys.readouterr().out


async def test_a_shorter_chain_is_offered_unless_one_photo_links_them(client, capsys):
    direct = answer(await found_with_two_photos(client.product, client, FREE), capsys)
    search = await finished_search(client)

    assert "photos; a shorter chain may exist." in answer(search, capsys)
    assert f"--continue {search['id']} --goal shorter" in answer(search, capsys)
    assert "shorter" not in direct


async def test_an_unconfirmed_chain_comes_with_its_reason_and_the_command_that_confirms_it(client, capsys):
    search = await unconfirmed_search(client.product, client)

    text = answer(search, capsys)

    assert f"Unconfirmed: {' → '.join(IN_DOUBT)}\n{search['unconfirmedReason']}" in text
    assert search["unconfirmedChain"]["hops"][1]["photo"]["pageUrl"] in text
    assert f"To confirm it with one more search: sameframe find --continue {search['id']}\n" in text
    assert ("Linked" in text, text.endswith(f"{DISCLAIMER}\n")) == (False, True)


async def test_a_route_stays_above_the_meter_until_a_photo_fails_or_a_chain_comes(client):
    search = SearchView.model_validate(await finished_search(client))
    progress = Progress(search)

    def shows_route_after(event):
        progress.show(event.name, event.model_dump_json())
        console = Console(file=io.StringIO(), width=200)
        console.print(progress._live.renderable)
        return "Unverified route" in console.file.getvalue()

    route, chain = RouteEvent(people=search.chain.people), ChainEvent(chain=search.chain)
    failed = PhotoEvent(verdict="no_pair", reason="", title="", page_url="", photo=None)
    proven = failed.model_copy(update={"verdict": "evidence"})
    events = (route, proven, failed, route, chain)

    assert list(map(shows_route_after, events)) == [True, True, False, True, False]
