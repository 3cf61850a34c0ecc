"""The planner proposes a search's next step and words its narration and summary.

A language model does this if one is set. Its answer is validated, and a heuristic replaces an invalid one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog

from app.budget import Wallet
from app.common.llm import LanguageModel, Question
from app.errors import BudgetSpent, InvalidAnswer, ServiceError
from app.evidence.graph import Chain
from app.planner.plan import Plan, PlanTask, heuristic_plan, template_summary
from app.planner.questions import PLAN_SECONDS, SUMMARY_SECONDS, plan_question, summary_question

T = TypeVar("T")

log = structlog.get_logger()


class ModelPlanner:
    """Never fails: with no model or wallet, or no valid answer in time, the heuristic answers.

    Only JobOver and cancellation pass through.
    """

    def __init__(
        self,
        model: LanguageModel | None,
        *,
        plan_seconds: float = PLAN_SECONDS,
        summary_seconds: float = SUMMARY_SECONDS,
        least_seconds: float = 0,
        may_ask: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        """`may_ask` says before each call whether the model's quota has one to spare."""
        self._model = model
        self.has_model = model is not None
        self._may_ask = may_ask
        self._plan_seconds = max(plan_seconds, least_seconds)
        self._summary_seconds = max(summary_seconds, least_seconds)

    async def plan(self, task: PlanTask, wallet: Wallet | None) -> Plan:
        return await self.ask(plan_question(task, self._plan_seconds), wallet) or heuristic_plan(task)

    async def summarise(self, chain: Chain, wallet: Wallet | None) -> str:
        summary = await self.ask(summary_question(chain, self._summary_seconds), wallet)
        return summary or template_summary(chain)

    async def ask(self, question: Question[T], wallet: Wallet | None) -> T | None:
        """None if there is no model, quota, money or valid answer in time."""
        if self._model is None or wallet is None or (self._may_ask and not await self._may_ask()):
            return None
        try:
            async with asyncio.timeout(question.prompt.timeout_seconds):
                reply = await wallet.ask(self._model, question.prompt, attempts=1)
            return question.read(reply)
        except InvalidAnswer as error:
            log.info("model_answer_dropped", model=self._model.name, why=str(error))
        except TimeoutError:
            log.info("model_answer_dropped", model=self._model.name, why="it is late")
        except ServiceError as error:
            log.warning("model_failed", model=self._model.name, code=error.code, why=error.message)
        except BudgetSpent:
            pass
        return None
