"""A worker to kill or freeze. Its jobs pay for numbered answers, and it notes each call in a file."""

import asyncio
import sys
from pathlib import Path

from app.budget import Call
from app.evidence.people import Person
from app.evidence.queries import Query
from app.jobs.running import Ending
from app.search.events import NarrationEvent
from app.store import Status, Store, coordination
from tests.jobs.runners import runner_for

CALLS = 8
STALLED_SECONDS = 1.5


async def main(url, folder):
    if url.startswith("postgres"):
        from app.jobs import postgres

        postgres.STALLED_SECONDS = coordination.LEASE_SECONDS = STALLED_SECONDS
    store = await Store.open(url, mode="demo")

    async def send(number):
        with (folder / "calls").open("a") as calls:
            calls.write(f"{number}\n")
        # Halfway through, the answer is held back until the test has done its damage.
        while number == CALLS // 2 and not (folder / "go").exists():  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def search(run):
        memory = store.for_search(run.job, reuse=True)
        for number in range(CALLS):
            query = Query((Person(f"Person {number}"),), "event")
            async with memory.lock(query.key):
                if not await memory.answer_to(query, "google"):
                    await run.wallet.pay(Call.SEARCH, "google", 0.005, lambda n=number: send(n))
                    await memory.keep_answer(query, "google", [], 0)
            run.journal.emit(NarrationEvent(text=f"Attempt {run.job.attempt}"))
        return Ending(Status.FOUND)

    await runner_for(store, {"search": search}, worker=True).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
