"""`sameframe screen`: runs the free screen on files."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.errors import PhotoSkipped

if TYPE_CHECKING:
    from app.photos.cutouts import Screen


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
        reports.append(report := _examine(file, screens))
        if not as_json:
            name = file if file.isprintable() else ascii(file)
            typer.echo(f"{report.verdict:<10}  {name}: {report.reason}")
    if as_json:
        typer.echo(json.dumps([asdict(report) for report in reports], indent=2))


def _examine(file: str, screens: Sequence["Screen"]) -> _Report:
    from app.photos.decode import decode

    try:
        decoded = decode(_read(Path(file)))
    except PhotoSkipped as error:
        return _Report(file, "unreadable", error.message)
    except OSError as error:
        return _Report(file, "unreadable", f"{error.strerror}.")
    for check in screens:
        if reason := check(decoded.image):
            return _Report(file, "composite", reason, *decoded.original_size)
    return _Report(file, "scene", "No seam, gutter or inset was found.", *decoded.original_size)


def _read(path: Path) -> bytes:
    limit = 100_000_000
    with path.open("rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise PhotoSkipped("too_large", f"The file is larger than {limit // 10**6} MB.")
    return data
