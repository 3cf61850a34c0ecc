"""Counts how many of a model's plans a search would keep. It asks the planner's model in your settings.

    uv run python -m benchmarks.plans [--plans 30]

Each plan is a real call, which a hosted model bills. They do not count towards the daily cap.
"""

import asyncio
import random
import statistics
import time
from collections import Counter

import typer

from app.adapters import open_adapters
from app.budget import Budgets, Spent
from app.common.llm import LanguageModel, parse_json
from app.common.logs import configure_logs
from app.errors import InvalidAnswer, ServiceError
from app.evidence.people import Person
from app.planner.plan import Candidate, PlanTask
from app.planner.questions import plan_question
from app.settings import Settings, load_settings

NAMES = (
    *("Angela Merkel", "Barack Obama", "Beyoncé", "Cate Blanchett", "David Attenborough", "Emmanuel Macron"),
    *("Jacinda Ardern", "Lionel Messi", "Meryl Streep", "Penélope Cruz", "Serena Williams", "Tom Hanks"),
)


def random_task(dice: random.Random) -> PlanTask:
    """A search's first expansion, with two to four candidates."""
    origin, target, *others = map(Person, dice.sample(NAMES, dice.randint(4, 6)))
    candidates = tuple(
        Candidate(other, dice.randint(1, 3), dice.randint(85, 99), (), f"Seen with {origin.name}", (origin,))
        for other in others
    )
    spent = Spent(search_calls=dice.randint(1, 6), rekognition_calls=dice.randint(5, 25))
    return PlanTask(origin, target, origin, 0, 6, 80, Budgets(), spent, (), (), candidates)


async def outcome(model: LanguageModel, task: PlanTask) -> str:
    question = plan_question(task)
    try:
        reply = await model.complete(question.prompt)
        plan = question.read(reply)
    except InvalidAnswer as error:
        return f"dropped, because {error}"
    except ServiceError as error:
        return f"no answer: {error.message}"
    own_words = plan.narration == str(parse_json(reply.text).get("narration")).strip()
    return f"kept, with {'its own' if own_words else 'a template for its'} narration"


async def measure(settings: Settings, plans: int) -> None:
    outcomes, seconds, dice = Counter[str](), [], random.Random(0)
    async with open_adapters(settings) as adapters:
        if adapters.planner_model is None:
            raise typer.BadParameter("No model plans. Set one, and SAMEFRAME_MODE=live.")
        for _ in range(plans):
            started = time.perf_counter()
            outcomes[await outcome(adapters.planner_model, random_task(dice))] += 1
            seconds.append(time.perf_counter() - started)
    for text, times in outcomes.most_common():
        print(f"{times:>4}  {text}")
    print(f"\nA plan took a median of {statistics.median(seconds):.1f} s.")


def main(plans: int = typer.Option(30, min=1)) -> None:
    settings = load_settings()
    configure_logs("error", settings.log_format, settings.secrets)
    asyncio.run(measure(settings, plans))


if __name__ == "__main__":
    typer.run(main)
