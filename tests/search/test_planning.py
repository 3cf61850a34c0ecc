"""The planner picks whom to ask about, and the evidence can change while it thinks."""

from dataclasses import replace

import pytest

from app.evidence.filters import NO_FILTER
from app.evidence.photos import Standing
from app.evidence.queries import Query
from app.planner import ModelPlanner
from app.search.knowledge import Knowledge
from app.search.planning import choose_query
from app.search.ranking import RankedQuery
from app.search.request import SearchRequest
from app.search.sides import Sides
from tests.planner.fakes import ADA, BO, CY, DEE, ScriptedModel, edge, wallet

ANSWER = {
    "nextCandidates": [CY.name],
    "searchQueries": [f"{CY.name} {BO.name}"],
    "narration": "Trying Cy Bridge before Dee Ferry, who appears with Ada Example.",
    "stop": False,
    "reason": "Dee Ferry also appears with Ada Example.",
}


@pytest.mark.parametrize("vetoed", [False, True])
async def test_a_plans_words_are_not_shown_once_a_photo_behind_them_is_vetoed(vetoed):
    known = Knowledge((ADA, BO), 80, NO_FILTER)
    sides = Sides(known, SearchRequest(person_a=ADA, person_b=BO))
    photos = [replace(edge(ADA, person, 99.9).proofs[0].photo, id=person.name) for person in (CY, DEE)]
    known.add_photos(photos)

    class Slow(ScriptedModel):
        async def complete(self, prompt):
            known.add_photos([replace(photos[1], standing=Standing.VETOED)] if vetoed else [])
            return await super().complete(prompt)

    ranked = [RankedQuery(Query((person, BO)), 0.1) for person in (DEE, CY)]
    chosen = await choose_query(sides, ranked, ModelPlanner(Slow(ANSWER)), wallet())

    assert chosen.query.people == (CY, BO)
    assert chosen.narration == (None if vetoed else ANSWER["narration"])
    assert (chosen.pick and chosen.pick.reason) == (None if vetoed else ANSWER["reason"])


@pytest.mark.parametrize(("pair", "is_true"), [((CY, ADA), True), ((CY, DEE), False), ((CY, BO), False)])
async def test_narration_claims_no_photo_that_does_not_exist(pair, is_true):
    known = Knowledge((ADA, BO), 80, NO_FILTER)
    sides = Sides(known, SearchRequest(person_a=ADA, person_b=BO))
    known.add_photos(replace(edge(ADA, person, 99.9).proofs[0].photo, id=person.name) for person in (CY, DEE))
    claim = "{} appears with {}.".format(*(person.name for person in pair))

    ranked = [RankedQuery(Query((person, BO)), 0.1) for person in (DEE, CY)]
    model = ScriptedModel(ANSWER | {"narration": claim})
    chosen = await choose_query(sides, ranked, ModelPlanner(model), wallet())

    assert (chosen.narration == claim) == is_true
