"""Whatever a model answers, the search keeps to its evidence, its budgets and its own words."""

import asyncio
import json
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from app.chat.conversations import Story
from app.chat.follow_ups import explain
from app.common.llm import Reply
from app.planner import ModelPlanner
from app.store import Store
from tests.migrated import migrated_sqlite
from tests.search.stage import Stage
from tests.simulation import world
from tests.simulation.web import SimulatedWeb

WEB = SimulatedWeb(world.generate(0, people=400, fields=4, gatherings=900), 0)
PAIRS = WEB.pairs(12)
STRANGER = "Zed Nobody"
MISCHIEF = [
    {},
    {"stop": True},
    {"nextCandidates": [STRANGER]},
    {"searchQueries": [f"{STRANGER} home address"]},
    {"narration": "They are close friends."},
    {"narration": f"Trying {STRANGER} next."},
    {"reason": f"{STRANGER} has the highest count."},
    {"summary": "They are close friends."},
    {
        "verifiedEdges": [{"from": STRANGER, "to": STRANGER, "confidence": 100}],
        "budgets": {"searchCalls": 99},
    },
]


class Unruly:
    name, sees = "model", False

    def __init__(self, script):
        self.script, self.calls = script, 0

    def most_usd(self, prompt):
        return 0.001

    async def complete(self, prompt):
        self.calls += 1
        twist = self.script[self.calls % len(self.script)]
        if isinstance(twist, str):
            return Reply(twist, 0.001)
        task = json.loads(prompt.parts[0])
        picks = [candidate["name"] for candidate in task.get("candidates", [])][-1:]
        plan = {
            "nextCandidates": picks,
            "searchQueries": [f"{name} {task['personB']}" for name in picks],
            "narration": "Trying the next candidate.",
            "stop": False,
            "reason": "Highest count.",
        }
        return Reply(json.dumps(plan | twist), 0.001)


async def run(pair, model, budgets):
    with tempfile.TemporaryDirectory() as folder:
        store = await Store.open(migrated_sqlite(Path(folder, "search.db"), "live"), mode="live")
        try:
            stage = Stage(store, WEB)
            stage.swapped["planner"] = ModelPlanner(model)
            return stage, await stage.search(*pair, budgets=budgets)
        finally:
            await store.aclose()


@settings(max_examples=20)
@given(
    pair=st.sampled_from(PAIRS),
    script=st.lists(st.sampled_from(MISCHIEF) | st.text(max_size=30), min_size=1, max_size=4),
    queries=st.integers(0, 8),
    recognitions=st.integers(0, 30),
    model_calls=st.integers(4, 10),
)
def test_no_answer_makes_an_edge_passes_a_budget_or_reaches_the_user(
    pair, script, queries, recognitions, model_calls
):
    model = Unruly(script)
    budgets = {"search_calls": queries, "rekognition_calls": recognitions, "llm_calls": model_calls}

    stage, answer = asyncio.run(run(pair, model, budgets))

    assert stage.outside.bill["query"] <= queries
    assert stage.outside.bill["recognition"] <= recognitions
    assert model.calls <= stage.job.spent.llm_calls <= model_calls
    proven = [{n for n, score in shot.faces if score >= 80} for shot in stage.outside.shots.values()]
    edges = [{person.name for person in event.people} for event in stage.told("edge")]
    edges += [{hop.from_, hop.to} for hop in (answer.chain.hops if answer.chain else ())]
    assert all(any(edge <= faces for faces in proven) for edge in edges)
    said = " ".join([*(shape.model_dump_json() for shape in (*stage.events, answer)), *stage.outside.queries])
    assert not re.search(f"{STRANGER}|friends|home address", said)


async def test_the_models_top_pick_is_tried_and_narrated(stage):
    stage = Stage(stage.store, WEB)
    stage.swapped["planner"] = ModelPlanner(Unruly([{}]))

    for pair in PAIRS[:4]:
        await stage.search(*pair, reuse=False)

    assert "Trying the next candidate." in stage.narration
    assert any(event.planner_pick for event in stage.told("query"))


async def test_why_gives_the_models_reason_for_its_pick_alone(stage):
    stage = Stage(stage.store, WEB)
    stage.swapped["planner"] = ModelPlanner(Unruly([{}]))
    for pair in PAIRS[:4]:
        await stage.search(*pair, reuse=False)
    query = next(event for event in stage.told("query") if event.planner_pick)
    picked, other = sorted(query.people, key=lambda person: person.id != query.planner_pick.person_id)
    search = SimpleNamespace(person_a=other, person_b=other, avoided=(), via=())
    search.chain, search.chains, search.unconfirmed_chain = None, (), None
    story = Story(search, [], [query])

    assert explain(picked, story).endswith("Why the planner picked them: Highest count.")
    assert "Highest count." not in explain(other, story)
