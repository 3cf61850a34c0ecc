"""`sameframe doctor`: is everything set up, and if not, what to do."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.terminal import ExitCode, out, plain

if TYPE_CHECKING:
    from app.doctor import Finding
    from app.doctor.checks import Check
    from app.settings import Settings

_STYLES = {"ok": "green", "note": "yellow", "failed": "bold red"}
_HEALTH_WIDTH, _SUBJECT_WIDTH = 8, 13


def doctor(
    free: Annotated[bool, typer.Option("--free", help="Skip the tests that cost money.")] = False,
) -> None:
    """Test each configured service, and say how to mend what fails. It says first what that costs."""
    import asyncio

    from app.common.logs import configure_logs
    from app.settings import load_settings
    from app.wiring import make_data_folder

    settings = load_settings()
    make_data_folder(settings)
    configure_logs("error", settings.log_format, settings.secrets)
    if failed := asyncio.run(_examine(settings, paid=not free)):
        out.print(plain(f"To mend: {', '.join(dict.fromkeys(failed))}.", "bold red"))
        raise typer.Exit(ExitCode.FAILED)
    out.print(plain("Nothing failed.", "green"))


async def _examine(settings: "Settings", *, paid: bool) -> list[str]:
    from app.doctor import Health, examine

    def announce(checks: Sequence["Check"]) -> None:
        out.print(plain(_cost(checks if paid else ())))
        out.print(plain(f"{settings.mode.capitalize()} mode, because {settings.mode_reason}."), end="\n\n")

    failed = []
    findings = examine(settings, paid=paid, announce=announce, say=lambda text: out.print(plain(text)))
    async for finding in findings:
        _show(finding)
        if finding.health is Health.FAILED:
            failed.append(finding.subject)
    out.print()
    return failed


def _cost(checks: Sequence["Check"]) -> str:
    if not (paid := [check for check in checks if check.most_usd]):
        return "This test costs nothing."
    usd = math.ceil(round(sum(check.most_usd for check in paid) * 1000, 6)) / 1000
    calls = ", ".join(f"{n} to {name}" for name, n in Counter(check.service for check in paid).items())
    return f"This test costs at most ${usd:.3f}, for these calls: {calls}. Use --free to skip those."


def _show(finding: "Finding") -> None:
    health = plain(finding.health.ljust(_HEALTH_WIDTH), _STYLES[finding.health])
    out.print(health, plain(finding.subject.ljust(_SUBJECT_WIDTH), "bold"), plain(finding.message), sep="")
    for line in finding.remedy.splitlines():
        out.print(plain(" " * (_HEALTH_WIDTH + _SUBJECT_WIDTH) + line))
