import os

import pytest

from app.reels.rankers import RankerLoader, WordRanker, shortlist
from app.reels.shots import shots_of
from tests.reels.samples import chain

TITLES = {1: "A banquet with cakes and wine", 2: "Aboard a yacht in the harbour", 3: "Skiing down a glacier"}
SHOTS = shots_of(chain(3, 1, title=lambda hop, _: TITLES[hop]), {}, [])


def test_a_working_set_adds_neighbours_of_the_same_photo_then_of_the_same_hop():
    class Fixed:
        def scores(self, query, texts):
            return [wanted.get(shot.id, 0.5 if shot.hop == 1 else 0) for shot in shots]

    shots = shots_of(chain(2, 5), {}, [])
    wanted = {shot.id: 1 for shot in shots if shot.hop == 2 and shot.id[3] in "1234" and shot.type != "SOT"}
    wanted |= {"h2p1-quote": 1}

    chosen = {each.shot.id for each in shortlist(Fixed(), "any", shots, 24)}

    assert len(chosen) == 24
    assert chosen >= {*wanted, "h2p2-quote", "h2p3-quote", "h2p4-quote"}
    assert all(shot_id.startswith("h2") for shot_id in chosen)


def test_words_match_whatever_their_case_accents_or_plural():
    assert shortlist(WordRanker(), "CÁKE", SHOTS, 5)[0].shot.hop == 1


async def test_without_the_extra_shots_are_ranked_by_words_and_that_is_said(monkeypatch, tmp_path):
    monkeypatch.setattr("app.reels.rankers.find_spec", lambda name: None)

    ranker, why = await RankerLoader(tmp_path).best()

    assert ranker.by == "words"
    assert "`semantic` extra" in why


async def test_a_model_that_cannot_be_loaded_falls_back_to_words(semantic_extra, tmp_path):
    ranker, why = await RankerLoader(tmp_path, download=False).best()

    assert (ranker.by, why) == ("words", "Shots were ranked by words: MiniLM could not be loaded.")


@pytest.mark.huggingface
async def test_the_real_minilm_finds_shots_that_share_no_word_with_the_text(
    semantic_extra, pytestconfig, monkeypatch
):
    """The one test that may download: 87 MB, once, into pytest's cache."""
    monkeypatch.setattr("app.reels.rankers.PATIENCE_SECONDS", 600)
    ranker, why = await RankerLoader(pytestconfig.cache.mkdir("minilm")).best()
    if why and os.environ.get("CI") != "true":
        pytest.skip(why)

    assert ranker.by == "meaning", why
    for text, hop in (("dessert feast", 1), ("sailing boats", 2), ("winter sports", 3)):
        assert max(WordRanker().scores(text, [shot.text for shot in SHOTS])) == 0
        assert shortlist(ranker, text, SHOTS, 5)[0].shot.hop == hop
