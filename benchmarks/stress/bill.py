"""What the stand-ins were really asked, and what follows from it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

STORING_SECONDS = 0.5
"""An answer sent less than this before a fault was still on its way into the database."""


@dataclass
class Call:
    service: str
    caller: str
    """Each process is given its own name as its key."""
    copy: int
    subjects: list[str]
    """What was asked. To ask about a subject again is to pay twice."""
    usd: float
    began: float
    answered: float | None = None
    sent_bytes: int = 0


@dataclass(frozen=True)
class Fault:
    victim: str
    at: float

    def caught(self, call: Call) -> bool:
        unstored = call.answered is None or call.answered > self.at - STORING_SECONDS
        return call.caller == self.victim and call.began < self.at + STORING_SECONDS and unstored


def repeated(bill: Iterable[Call], faults: Sequence[Fault]) -> tuple[list[Call], list[Call]]:
    """The paid calls that were made again: those that had been answered, and those that a fault caught."""
    latest: dict[tuple[str, int, str], Call] = {}
    earlier: dict[int, Call] = {}
    for call in sorted((call for call in bill if call.usd), key=lambda call: call.began):
        for subject in call.subjects:
            key = call.service, call.copy, subject
            if key in latest:
                earlier[id(latest[key])] = latest[key]
            latest[key] = call
    caught = [call for call in earlier.values() if any(fault.caught(call) for fault in faults)]
    return [call for call in earlier.values() if call not in caught], caught


def busiest(calls: Iterable[Call], seconds: float) -> Sequence[Call]:
    """The most calls that began within any `seconds`."""
    ordered = sorted(calls, key=lambda call: call.began)
    starts = [call.began for call in ordered]
    windows = (ordered[first : bisect_left(starts, start + seconds)] for first, start in enumerate(starts))
    return max(windows, key=len, default=[])
