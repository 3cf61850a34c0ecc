"""200 racing requests against a daily cap of one dollar."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from app.store.tables import days, jobs
from benchmarks.stress.audits import audit_logs, tally
from benchmarks.stress.processes import Process, until
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig

REQUESTS = 200
CAP_USD = 1.0

_NEARLY_ALL = 0.8


async def on_sqlite(rig: Rig, report: Report, scale: float) -> None:
    """200 racing requests against a cap of one dollar, in one process."""
    web = await rig.serve(daily_spend_usd=CAP_USD * scale, concurrent_jobs=REQUESTS)
    await _race(rig, report, scale, [web])


async def on_postgres(rig: Rig, report: Report, scale: float) -> None:
    """The same race, through two web processes and two workers."""
    await rig.use_postgres()
    settings = {"daily_spend_usd": CAP_USD * scale, "concurrent_jobs": REQUESTS // 2}
    webs = await asyncio.gather(rig.serve(**settings), rig.serve(**settings))
    await asyncio.gather(rig.work(**settings), rig.work(**settings))
    await _race(rig, report, scale, webs)


async def _race(rig: Rig, report: Report, scale: float, webs: Sequence[Process]) -> None:
    cap, count = CAP_USD * scale, max(2, round(REQUESTS * scale))
    await rig.steer(delay=0, hold=True)
    asked = await asyncio.gather(*(rig.ask(webs[n % len(webs)].url) for n in range(count)))
    await rig.steer(delay=1)
    replies = Counter(f"with status {reply.status_code}" for reply, _ in asked)

    async def all_ended() -> bool:
        return not await rig.rows(select(jobs.c.id).where(jobs.c.ended_at.is_(None)).limit(1))

    await until("every search to end", all_ended, 300)
    rows = await rig.rows(select(jobs.c.status, jobs.c.error))
    endings = Counter(json.loads(row.error)["code"] if row.error else row.status for row in rows)
    report.check(
        endings["daily_cap"] > 0
        and endings.keys() <= {"daily_cap", "found", "not_found"}
        and all(reply.status_code in (202, 503) for reply, _ in asked),
        "The cap stops searches, and nothing else does",
        f"replies {tally(replies)}; endings {tally(endings)}",
    )
    billed = round(sum(call.usd for call in await rig.bill()), 6)
    booked = sum(row.micro_usd for row in await rig.rows(select(days))) / 1e6
    report.check(
        cap * _NEARLY_ALL <= billed <= cap and booked <= cap,
        f"The services bill most of ${cap:g}, and no more",
        f"${billed:.4f} billed, ${booked:.4f} booked",
    )
    audit_logs(rig, report)
