"""Schemathesis at length, and the test suite's fuzzes, each against the clock."""

import sys

from benchmarks.stress.processes import ROOT
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig

EXAMPLES = 50
"""For each OpenAPI operation."""

_HANG_SECONDS = 120
_FUZZES = {
    "Schemathesis finds no 5xx or undocumented reply": ("web/test_fuzz.py", "no_request", 900),
    "The chat parser survives its fuzz": ("chat/test_parser.py", "any_message", _HANG_SECONDS),
    "The plan validator survives its fuzz": ("planner/test_plans.py", "no_answer_leaves", _HANG_SECONDS),
    "The schema builder survives its fuzz": ("annotations/test_schemas.py", "any_schema", _HANG_SECONDS),
}


async def run(rig: Rig, report: Report, scale: float) -> None:
    env = {"FUZZ_EXAMPLES": str(max(3, round(EXAMPLES * scale)))}
    for claim, (file, test, seconds) in _FUZZES.items():
        command = [sys.executable, "-m", "pytest", "-q", str(ROOT / "tests" / file), "-k", test]
        pytest = rig.spawn(test, command, env)
        code = await pytest.exit_code(seconds)
        outcome = f"still running after {seconds} s" if code is None else pytest.lines()[-1]["event"]
        report.check(code == 0, claim, outcome)
