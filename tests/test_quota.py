"""Plans leave half of a model's daily quota to the scene check."""

from contextlib import aclosing
from datetime import UTC, datetime

import pytest

from app.adapters import DailyQuota
from app.budget import Wallet
from app.common.llm import Prompt
from app.planner import ModelPlanner
from app.store import Store
from tests.migrated import migrated_sqlite
from tests.planner.fakes import ScriptedModel, task

HOUR = 3600


class Day:
    """A store whose clock starts at noon UTC, and a model that always answers."""

    def __init__(self):
        self.now = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()
        self.model = ScriptedModel({})

    async def check(self, scenes):
        for _ in range(scenes):
            await Wallet(self.store.spending.ledger(None)).ask(self.model, Prompt("", (), {}))

    async def plans_by_the_model(self, plans, assumed=True):
        quota, before = DailyQuota(self.store, self.model.name, 20, assumed), len(self.model.prompts)
        planner = ModelPlanner(self.model, may_ask=quota.allows_a_plan)
        for _ in range(plans):
            await planner.plan(task(), Wallet(self.store.spending.ledger(None)))
        return len(self.model.prompts) - before


@pytest.fixture
async def day(tmp_path):
    day = Day()
    day.store = await Store.open(
        migrated_sqlite(tmp_path / "a.db", "live"), mode="live", clock=lambda: day.now
    )
    async with aclosing(day.store):
        yield day


async def test_plans_stop_at_half_until_the_quotas_day_has_surely_ended(day):
    await day.check(3)

    assert await day.plans_by_the_model(12) == 7
    day.now += 19 * HOUR
    assert await day.plans_by_the_model(1) == 0
    day.now += 2 * HOUR
    assert await day.plans_by_the_model(1) == 1


@pytest.mark.parametrize("assumed", [True, False])
async def test_a_key_that_answers_past_an_assumed_quota_plans_again(day, assumed):
    await day.check(20)
    assert await day.plans_by_the_model(1, assumed) == 0

    await day.check(1)

    assert await day.plans_by_the_model(1, assumed) == assumed
