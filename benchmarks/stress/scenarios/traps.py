"""A search whose results are an endless download, a drip, two bombs and a redirect loop."""

import json
from collections import Counter

from sqlalchemy import select

from app.store.tables import events
from benchmarks.stress.audits import audit_logs
from benchmarks.stress.readers import Reader
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig

# As docs/search.md states them.
MAX_MEGABYTES = 20
MAX_SECONDS = 10
MAX_REDIRECTS = 5

_IN_SOCKET_BUFFERS_MEGABYTES = 12
_MAX_GROWTH_MEGABYTES = 100


async def run(rig: Rig, report: Report, scale: float) -> None:
    web = await rig.serve()
    await rig.steer(delay=0)
    await Reader((await rig.search(web.url, near=True)).id).follow(web.url)
    before = web.megabytes(peak=True)

    await rig.steer(delay=0, traps=True)
    search = await rig.search(web.url, searchCalls=1)
    await (reader := Reader(search.id)).follow(web.url)
    rows = await rig.rows(select(events.c.data).where(events.c.job_id == search.id, events.c.name == "photo"))
    verdicts = [json.loads(row.data) for row in rows]
    reasons = {v["title"].split()[-1]: v["reason"] for v in verdicts if v["verdict"] == "skipped"}
    bill = await rig.bill()
    calls, visits = {call.service: call for call in bill}, Counter(call.service for call in bill)

    def check(trap: str, cause: str, within: bool = True, measured: str = "") -> None:
        reason = reasons.get(trap, "It was not skipped.")
        report.check(within and cause in reason, f"The {trap} host is refused", f'{measured}"{reason}"')

    sent = calls["endless"].sent_bytes / 1e6
    check("endless", "larger", sent < MAX_MEGABYTES + _IN_SOCKET_BUFFERS_MEGABYTES, f"{sent:.1f} MB sent; ")
    seconds = (calls["drip"].answered or 0) - calls["drip"].began
    check("drip", "seconds", seconds < MAX_SECONDS + 1, f"after {seconds:.1f} s; ")
    followed = visits["redirect-loop"] - 1
    check("redirect-loop", "redirects", followed <= MAX_REDIRECTS, f"{followed} followed; ")
    check("pixel-bomb", "megapixels")
    check("gzip-bomb", "larger")

    growth = web.megabytes(peak=True) - before
    claim = f"Together they cost under {_MAX_GROWTH_MEGABYTES} MB"
    report.check(growth < _MAX_GROWTH_MEGABYTES, claim, f"peak memory rose by {growth:.0f} MB")
    ending = reader.marks[-1][1]
    report.check(ending == "not_found", "The search ends in good order", ending)
    audit_logs(rig, report)
