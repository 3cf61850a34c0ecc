"""The checks that several scenarios make once their searches are over."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import select

from app.budget import Budgets
from app.store.tables import events, jobs
from benchmarks.stress.bill import Fault, repeated
from benchmarks.stress.readers import SEARCH_ENDINGS, Mark, Reader, mark
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig, Search

_BUDGETED = {"serper": "search_calls", "rekognition": "rekognition_calls", "gemini": "llm_calls"}


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common()) or "none"


async def audit_streams(rig: Rig, report: Report, readers: Sequence[Reader]) -> None:
    stored: dict[str, list[Mark]] = defaultdict(list)
    for row in await rig.rows(select(events).order_by(events.c.job_id, events.c.seq)):
        stored[row.job_id].append(mark(row.seq, row.name, row.data.encode()))
    wrong = sum(not is_whole(reader.marks, stored[reader.search_id]) for reader in readers)
    read = sum(len(reader.marks) for reader in readers)
    measured = f"{read:,} events read; {wrong} of {len(readers):,} streams differ from the database"
    report.check(read > 0 and not wrong, "No event is lost or repeated", measured)


def is_whole(read: Sequence[Mark], stored: Sequence[Mark]) -> bool:
    """Whether a reader got what is stored: numbered from 1 with no gap, and with one ending, the last."""
    numbers = [seq for seq, _, _ in read]
    endings = [seq for seq, name, _ in read if name in SEARCH_ENDINGS]
    return read == stored and numbers == list(range(1, len(read) + 1)) and endings == [len(read)]


async def audit_endings(rig: Rig, report: Report, searches: Sequence[Search]) -> None:
    statuses = Counter(row.status for row in await rig.rows(select(jobs.c.status)))
    endings = await rig.rows(select(events.c.job_id).where(events.c.name.in_(SEARCH_ENDINGS)))
    logged = Counter(line["search_id"] for process in rig.product for line in process.said("job_ended"))
    once = sorted(row.job_id for row in endings) == sorted(search.id for search in searches)
    sound = statuses["found"] > 0 and statuses.keys() <= {"found", "not_found"}
    report.check(
        once and sound and max(logged.values()) == 1,
        "Every search ends exactly once, and none fails",
        f"{len(endings):,} endings for {len(searches):,} searches ({tally(statuses)})",
    )


async def audit_budgets(rig: Rig, report: Report, searches: Sequence[Search]) -> None:
    billed = Counter((call.copy, call.service) for call in await rig.bill())
    rows = {row.id: row for row in await rig.rows(select(jobs))}
    passed, reached = set(), set()
    for search in searches:
        row = rows[search.id]
        budgets = Budgets.model_validate_json(row.budgets)
        for service, kind in _BUDGETED.items():
            if not billed[search.copy, service] <= getattr(row, kind) <= getattr(budgets, kind):
                passed.add(search)
            if getattr(row, kind) == getattr(budgets, kind):
                reached.add(search)
    measured = f"{len(passed)} searches passed one or hid a call; {len(reached)} used one up"
    report.check(not passed, "No budget is passed, by the services' own count", measured)


async def audit_repeats(rig: Rig, report: Report, faults: Sequence[Fault]) -> None:
    bill = await rig.bill()
    answered, caught = repeated(bill, faults)
    report.check(
        bool(bill) and not answered,
        "No answered call is paid again",
        f"{len(answered)} of {len(bill):,} calls; {len(caught)} more were in flight at a fault, and repeated",
    )
    for call in answered[:5]:
        report.note(f"{call.caller} asked {call.service} about {call.subjects[0][:60]} in copy {call.copy}")


def audit_logs(rig: Rig, report: Report) -> None:
    lines = (line for process in rig.product for line in process.lines())
    errors = Counter(line["event"][:80] for line in lines if line["level"] in ("error", "critical"))
    report.check(not errors, "No error is logged", tally(errors))
