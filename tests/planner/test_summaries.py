import json

import pytest

from app.errors import ServiceError
from app.evidence.graph import DISCLAIMER, Chain
from app.evidence.people import Person
from app.planner import ModelPlanner
from tests.planner.fakes import ADA, BO, CY, DEE, ScriptedModel, edge, wallet

CHAIN = Chain((edge(ADA, CY, 96), edge(CY, BO, 94)))
TEMPLATE = (
    "A chain of 2 hops links Ada Example to Bo Sample, through Cy Bridge. "
    "Each hop is a public photo, and the weakest has a confidence of 94."
)
GOOD = "Ada Example appears with Cy Bridge, who appears with Bo Sample. The cumulative confidence is 90.24%."


async def test_a_valid_summary_is_used_but_never_the_models_disclaimer():
    model = ScriptedModel({"summary": f"{GOOD} {DISCLAIMER}", "disclaimer": "They are close friends."})

    assert await ModelPlanner(model).summarise(CHAIN, wallet()) == GOOD
    assert json.loads(model.prompts[0].parts[0])["hops"][1] == {
        "from": "Cy Bridge",
        "to": "Bo Sample",
        "confidence": 94,
    }


@pytest.mark.parametrize(
    "summary",
    [
        "Ada Example appears with Cy Bridge and Cy Bridge appears with Bo Sample.",
        "Ada Example appears in a photo with Cy Bridge, and Cy Bridge appears in a photo with Bo Sample.",
        "Ada Example is linked to Bo Sample through Cy Bridge. The weakest hop has a confidence of 94.",
        "A chain of two photos connects Ada Example and Bo Sample.",
        "One photo shows Ada Example and Cy Bridge, and another shows Cy Bridge and Bo Sample.",
        "Ada Example was photographed with Cy Bridge, who in turn was photographed with Bo Sample.",
        "Ada Example is pictured with Cy Bridge (96%), and Cy Bridge with Bo Sample (94%).",
        "Cy Bridge appears with Ada Example in one photo and with Bo Sample in another.",
    ],
)
async def test_a_true_summary_is_used_however_it_is_worded(summary):
    assert await ModelPlanner(ScriptedModel({"summary": summary})).summarise(CHAIN, wallet()) == summary


@pytest.mark.parametrize(
    "answer",
    [
        {"summary": "Ada Example and Bo Sample are connected because of Cy Bridge."},
        {"summary": "Ada Example appears with Bo Sample."},
        {"summary": "Ada Example appears with Dee Ferry."},
        {"summary": "The weakest hop scores 99."},
        {"summary": 7},
        "Ada knows Bo",
        ServiceError("scripted", "down", "It is down."),
        None,
    ],
    ids=str,
)
async def test_an_invalid_failed_or_late_summary_gives_the_template(answer):
    planner = ModelPlanner(ScriptedModel(answer), summary_seconds=0.01)

    assert await planner.summarise(CHAIN, wallet()) == TEMPLATE


async def test_with_no_calls_left_the_model_is_not_asked():
    model = ScriptedModel({"summary": GOOD})

    assert await ModelPlanner(model).summarise(CHAIN, wallet(0)) == TEMPLATE
    assert model.prompts == []


async def test_the_template_reads_well_for_short_and_long_chains():
    planner = ModelPlanner(None)
    long = Chain((edge(ADA, CY, 96), edge(CY, DEE, 94), edge(DEE, BO, 99)))
    junior = Person("Cy Bridge Jr.")

    assert "Jr. Each" in await planner.summarise(Chain((edge(ADA, junior, 96), edge(junior, BO, 94))), None)
    assert "through Cy Bridge and Dee Ferry." in await planner.summarise(long, None)
    assert await planner.summarise(Chain((edge(ADA, BO, 99.99),)), None) == (
        "Ada Example and Bo Sample appear together in a public photo, recognised with a confidence of 99.9."
    )
