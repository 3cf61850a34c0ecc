"""SIGTERM with searches under way and streams open, and then a fresh start."""

import asyncio
import time

from benchmarks.stress.audits import audit_budgets, audit_endings, audit_logs, audit_repeats, audit_streams
from benchmarks.stress.bill import Fault
from benchmarks.stress.processes import until
from benchmarks.stress.readers import Reader
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig

SEARCHES = 20
STREAMS_EACH = 10
LONGEST_STOP_SECONDS = 10
"""What `docker stop` allows."""


async def run(rig: Rig, report: Report, scale: float) -> None:
    web = await rig.serve()
    await rig.steer(delay=0, hold=True)
    count = max(3, round(SEARCHES * scale))
    searches = await asyncio.gather(*(rig.search(web.url) for _ in range(count)))
    readers = [Reader(search.id) for search in searches for _ in range(STREAMS_EACH)]
    reading = asyncio.gather(*(reader.read(web.url) for reader in readers))
    await rig.steer()

    async def well_under_way() -> bool:
        return sum(bool(call.answered) for call in await rig.bill()) > 6 * count

    await until("the searches to get going", well_under_way)
    web.child.terminate()
    fault = Fault(web.name, time.time())
    code = await web.exit_code(LONGEST_STOP_SECONDS)
    measured = f"exit code {code} after {time.time() - fault.at:.1f} s"
    report.check(code == 0, f"The server stops within {LONGEST_STOP_SECONDS} s", measured)
    web.kill()
    broken, cut_short = (await reading).count(False), sum(not reader.ended for reader in readers)
    measured = f"{cut_short} were open, and {broken} broke off"
    report.check(cut_short > 0 and not broken, "Its streams are closed in good order", measured)

    web = await rig.serve()
    await asyncio.gather(*(reader.follow(web.url) for reader in readers))
    await audit_streams(rig, report, readers)
    await audit_endings(rig, report, searches)
    await audit_budgets(rig, report, searches)
    await audit_repeats(rig, report, [fault])
    audit_logs(rig, report)
