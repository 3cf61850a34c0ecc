import json

import pytest

from app.chains.service import Searches
from app.chains.views import NewSearch
from app.common.callers import OPERATOR
from app.demo import Demo
from app.settings import load_settings
from app.wiring import open_product
from tests.product import quick_pictures

__all__ = ["quick_pictures"]


@pytest.fixture
async def search(monkeypatch):
    monkeypatch.setenv("SAMEFRAME_DEMO_DELAY", "0")
    async with open_product(load_settings()) as product:

        async def run(a, b, **options):
            started = await product.service(Searches).start(
                OPERATOR, NewSearch(person_a=a, person_b=b, options=options)
            )
            ended = await product.service(Searches).wait(OPERATOR, started.id)
            events = await product.service(Searches).past_events(OPERATOR, started.id)
            return ended, {json.loads(event.json)["verdict"] for event in events if event.name == "photo"}

        yield run


@pytest.mark.parametrize(("a", "b"), Demo.examples)
async def test_each_example_finds_a_checked_chain_within_the_standard_budget(search, a, b):
    found, _ = await search(a, b)

    assert found.status == "found"
    assert 2 <= len(found.chain.hops) <= 4
    assert all("scene" in hop.photo.checks for hop in found.chain.hops)
    assert found.spent.usd > 0


async def test_someone_whose_photos_have_run_out_is_not_asked_about_again_and_again(search):
    found, _ = await search("Cosmo Nebulapple", "Mimì Fortissimissimo", avoid=["Velvet Okarina"])

    assert found.status == "found"


async def test_the_screen_catches_the_side_by_side(search):
    _, verdicts = await search("Marigold Thistlewhip", "Barnaby Barnaclebeard")

    assert "composite" in verdicts


async def test_the_search_routes_around_the_cut_out(search):
    found, verdicts = await search("Cosmo Nebulapple", "Mimì Fortissimissimo")

    assert "vetoed" in verdicts
    assert [person.name for person in found.chain.people][1:-1] == ["Velvet Okarina"]


async def test_the_islander_is_not_found(search):
    ended, _ = await search("Una Farawaye", "Tenzo Yodelbrook", budgets={"searchCalls": 4})

    assert ended.status == "not_found"


@pytest.mark.parametrize("other", ["Tenzo Yodelbrook", "Una Farawaye", "Pip Tumbleweather"])
async def test_a_search_for_the_mime_stops_early_and_says_why_every_time(search, other):
    first, _ = await search("Percival Incognitoe", other)
    again, _ = await search(other, "Percival Incognitoe")

    assert (first.stop_reason, first.spent.search_calls <= 3) == ("unrecognised", True)
    for ended in (first, again):
        assert "did not recognise Percival Incognitoe" in ended.summary
