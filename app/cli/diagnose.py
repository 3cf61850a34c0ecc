"""`sameframe doctor` tests the set-up, and `sameframe screen` tests pictures for paste-ups."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.terminal import ExitCode, out, plain, read_file
from app.errors import BadInput, PhotoSkipped

if TYPE_CHECKING:
    from app.doctor import Check, Finding
    from app.photos.cutouts import Screen
    from app.settings import Settings

_STYLES = {"ok": "green", "note": "yellow", "failed": "bold red"}
_HEALTH_WIDTH, _SUBJECT_WIDTH = 8, 13
_MAX_PICTURE_BYTES = 100_000_000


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


@dataclass(frozen=True)
class _Report:
    file: str
    verdict: Literal["scene", "composite", "unreadable"]
    reason: str
    width: int | None = None
    height: int | None = None


def screen(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="The pictures to screen.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list instead of lines.")] = False,
    cutouts: Annotated[
        bool, typer.Option("--cutouts", help="Also ask the cut-out model, whose 88 MB are fetched once.")
    ] = False,
) -> None:
    """Say whether each picture is one scene or several pasted together. Costs nothing."""
    # Imported here, so that the other commands start without Pillow and NumPy.
    from app.photos.cutouts import load_network, screen_with
    from app.photos.screen import screen_pixels
    from app.settings import load_settings

    if cutouts:
        load_settings()  # For the proxy that the model is fetched through.
    screens = [screen_pixels, screen_with(load_network())] if cutouts else [screen_pixels]
    reports = []
    for file in files:
        reports.append(report := _screened(file, screens))
        if not as_json:
            name = file if file.isprintable() else ascii(file)
            typer.echo(f"{report.verdict:<10}  {name}: {report.reason}")
    if as_json:
        typer.echo(json.dumps([asdict(report) for report in reports], indent=2))


def _screened(file: str, screens: Sequence["Screen"]) -> _Report:
    from app.photos.prepare import decode

    try:
        decoded = decode(read_file(Path(file), _MAX_PICTURE_BYTES, called="It"))
    except (BadInput, PhotoSkipped) as error:
        return _Report(file, "unreadable", error.message)
    for check in screens:
        if reason := check(decoded.image):
            return _Report(file, "composite", reason, *decoded.original_size)
    return _Report(file, "scene", "No seam, gutter or inset was found.", *decoded.original_size)
