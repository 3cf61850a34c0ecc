"""The `sameframe` command. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

import typer

from app import features
from app.cli.diagnose import doctor, screen
from app.cli.operate import backup, forget, restore, serve, spend, worker
from app.cli.terminal import ExitCode, complain
from app.errors import BadInput, BadSettings, SameframeError

_OBJECTS_A_COLLECTION = 10_000


def make_cli() -> typer.Typer:
    cli = typer.Typer(
        name="sameframe",
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        # Typer's own tracebacks can show local variables, and so keys.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    cli.command()(serve)
    for add_commands in features.load("command", "add_commands"):
        add_commands(cli)
    cli.command()(doctor)
    cli.command()(screen)
    for command in (worker, spend, forget, backup, restore):
        cli.command(rich_help_panel="Operating")(command)
    return cli


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"sameframe {version('sameframe')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Link two public figures by a chain of public photos, and show the proof."""


def main() -> None:
    """Run a command. An error raised on purpose becomes a message and an exit code, with no traceback."""
    # At Python's default, collecting takes much of a busy server's time, and of a command's start and exit.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        # A name outside a pipe's encoding must not lose a paid answer.
        sys.stdout.reconfigure(errors="replace")
    try:
        make_cli()()
    except SameframeError as error:
        complain(error)
        mendable = isinstance(error, BadInput | BadSettings)
        raise SystemExit(ExitCode.BAD_INPUT if mendable else ExitCode.FAILED) from None
