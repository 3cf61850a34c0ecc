"""Prints each check as it is made, and remembers whether any failed."""

from dataclasses import dataclass, field


@dataclass
class Report:
    failed: list[str] = field(default_factory=list)

    def check(self, passed: bool, claim: str, measured: str) -> None:
        print(f"  {'ok  ' if passed else 'FAIL'}  {claim}: {measured}", flush=True)
        if not passed:
            self.failed.append(claim)

    def note(self, text: str) -> None:
        print(f"        {text}", flush=True)
