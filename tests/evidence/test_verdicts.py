from dataclasses import replace
from datetime import UTC, datetime

import pytest

from app.common.wording import score
from app.evidence.graph import Graph, cumulative_confidence
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting, Standing
from app.evidence.verdicts import headline, judge, remaining
from app.evidence.views import ChainView

ADA, BO, CY = Person("Ada Example", "Q1"), Person("Bo Sample", "Q2"), Person("Cy Bridge", "Q3")
AGAINST = [Standing.REJECTED, Standing.VETOED, Standing.COMPOSITE, Standing.WITHHELD]


def photo(name, one, other, score, title=""):
    faces = (Sighting(one, 99, Box(0.1, 0.1, 0.2, 0.2)), Sighting(other, score, Box(0.6, 0.1, 0.2, 0.2)))
    listing = Listing("test", f"https://news.example/{name}.jpg", title=title)
    return Photo(name, name, None, 600, 400, listing, "", datetime.now(UTC), faces)


def judged(end=BO, spare_title="", **standings):
    """Ada to Cy has a best and a spare photo, and Cy to Bo has only one."""
    graph = Graph(80)
    graph.put(photo("best", ADA, CY, 96))
    graph.put(photo("spare", ADA, CY, 90, spare_title))
    graph.put(photo("only", CY, BO, 94))
    found = ChainView.of(graph.chains(ADA.id, end.id, 6, wanted=1)[0])
    now = {key: replace(graph.photos[key], standing=each, reason="Why.") for key, each in standings.items()}
    return judge(found, graph.photos | now)


def test_a_chain_whose_photos_all_count_stands_and_its_length_is_only_an_upper_bound():
    chain = judged()

    assert (chain.verdict, chain.warning, remaining(chain)) == ("stands", None, chain)
    assert headline(chain) == "Linked in 2 photos; a shorter chain may exist"
    assert headline(judged(end=CY)) == "Linked in 1 photo"


@pytest.mark.parametrize("standing", AGAINST)
def test_a_hop_with_no_photo_left_breaks_the_chain(standing):
    chain = judged(only=standing)

    assert (chain.verdict, remaining(chain)) == ("broken", None)
    assert chain.hops[1].photo.withdrawn.cause == standing
    assert "Cy Bridge with Bo Sample no longer counts as evidence. Why." in chain.warning
    assert "Linked" not in headline(chain)


@pytest.mark.parametrize("standing", AGAINST)
def test_a_hop_falls_back_on_its_next_photo_and_that_photos_score(standing):
    chain = judged(best=standing)
    left = remaining(chain)

    assert (chain.verdict, chain.hops[0].photo.id, chain.bottleneck_confidence) == ("weakened", "best", 94)
    assert (left.hops[0].photo.id, left.hops[0].photo_count, left.hops[0].other_photos) == ("spare", 1, ())
    assert (left.bottleneck_confidence, left.cumulative_confidence) == (90, 84.6)
    assert chain.warning.endswith("with a score of 90.")


def test_a_withdrawn_photo_corroborates_nothing():
    chain = judged(spare=Standing.VETOED)

    assert (chain.verdict, remaining(chain).hops[0].corroborated) == ("stands", False)
    assert remaining(judged(best=Standing.VETOED, spare_title="Ada Example, Cy Bridge")).hops[0].corroborated


def test_a_scene_check_that_came_later_is_shown():
    assert "scene" not in judged().hops[1].photo.checks
    assert "scene" in judged(only=Standing.PASSED).hops[1].photo.checks


def test_a_photo_that_the_store_no_longer_holds_proves_nothing():
    assert judge(judged(), {}).verdict == "broken"


def test_the_product_of_the_scores_is_never_shown_above_the_weakest():
    assert (score(cumulative_confidence([87.497])), cumulative_confidence([96, 94])) == ("87.4", 90.24)
