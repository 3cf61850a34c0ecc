"""A command's input and output. Names, titles and narration come from outside, so they stay plain text."""

import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console
from rich.text import Text

from app.errors import BadInput, SameframeError, ServiceError
from app.evidence.people import Person, UnresolvedName, fold

if TYPE_CHECKING:
    from pydantic import BaseModel

    from app.settings import Settings

T = TypeVar("T")

# Control characters start terminal escapes, and direction overrides reorder what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class ExitCode(IntEnum):
    OK = 0
    NOT_FOUND = 1
    BAD_INPUT = 2
    FAILED = 3
    CANCELLED = 130


def plain(text: str, style: str = "") -> Text:
    """One line that neither Rich nor the terminal will interpret."""
    return Text(_UNSAFE.sub(" ", text), style=style)


def describe(person: Person) -> str:
    return ", ".join(filter(None, (person.name, person.description))) + f" ({person.id})"


def complain(error: SameframeError) -> None:
    for line in error.message.splitlines():
        err.print(plain(line, "red"))
    if isinstance(error, ServiceError) and error.remedy:
        err.print(plain(error.remedy))
    if isinstance(error, UnresolvedName) and error.choices:
        for person in error.choices:
            err.print(plain(f"  {describe(person)}"))
        err.print(f"Give the id in place of the name, such as {error.choices[0].id}.")


def print_json(shape: "BaseModel", *, exclude_none: bool = False) -> None:
    # ASCII alone, so that no terminal acts on it and no pipe's encoding can refuse it.
    print(shape.model_dump_json(indent=2, ensure_ascii=True, exclude_none=exclude_none))


def choosing_names(a: str, b: str, ask: Callable[[str, str], T], *, as_json: bool) -> T:
    """Ask, and ask again each time that someone at the keyboard picks one of the choices for a name."""
    while True:
        try:
            return ask(a, b)
        except UnresolvedName as error:
            if as_json or not (error.choices and sys.stdin.isatty() and err.is_terminal):
                raise
            if fold(a) == fold(error.typed):
                a = _choose(error)
            elif fold(b) == fold(error.typed):
                b = _choose(error)
            else:
                raise


def _choose(error: UnresolvedName) -> str:
    err.print(plain(error.message))
    for number, person in enumerate(error.choices, 1):
        err.print(plain(f"  {number}. {describe(person)}"))
    ids = {str(number): person.id for number, person in enumerate(error.choices, 1)}
    while (answer := _ask("Which one:")) not in ids:
        if answer is None:
            raise error
        err.print(f"Type a number from 1 to {len(ids)}, or press Ctrl-C.")
    return ids[answer]


def confirm(question: str) -> bool:
    """Raises BadInput unless the answer is a yes or a no. The command must have a `--yes` flag."""
    answer = _ask(f"{question} [y/N]")
    if answer not in ("y", "yes", "n", "no", ""):
        message = "The answer was neither yes nor no" if answer else "There was no answer"
        raise BadInput("no_answer", f"{message}, so nothing was done. To go on without asking, add --yes.")
    return answer in ("y", "yes")


def _ask(question: str) -> str | None:
    """The next line of input in lower case, from a keyboard, a pipe or a file. None if there is none."""
    err.print(question, end=" ")
    line = ""
    with suppress(OSError, ValueError):  # It is closed, or it is not text.
        line = sys.stdin.readline() if sys.stdin else ""
    if not (line and sys.stdin.isatty()):
        err.print()
    return line.strip().lower() if line else None


def read_file(path: Path, most_bytes: int, called: str | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput("bad_file", f"{called or path} cannot be read: {error.strerror}.") from None
    if len(data) > most_bytes:
        raise BadInput("bad_file", f"{called or path} is larger than {most_bytes / 10**6:g} MB.")
    return data


def check_output(path: Path, *suffixes: str) -> None:
    """Before any work is paid for. Raises BadInput unless `--out` names a file that can be written."""
    if not path.name.lower().endswith(suffixes):
        raise BadInput("bad_file", f"{path.name} must end in {' or '.join(suffixes)}.")
    file = Path(os.path.realpath(path))
    if not file.parent.is_dir():
        raise BadInput("bad_file", f"{path} cannot be written: its folder does not exist.")
    if file.exists() and not file.is_file():
        raise BadInput("bad_file", f"{path} cannot be written: it is a folder, a pipe or a device.")
    if not os.access(file.parent, os.W_OK) or (file.exists() and not os.access(file, os.W_OK)):
        raise BadInput("bad_file", f"{path} cannot be written: it or its folder is read-only.")


@contextmanager
def writing(path: Path, kept: str) -> Iterator[Path]:
    """A draft to write, which takes the file's place once it is whole.

    `kept` says where the content can still be had, in case this fails.
    """
    from app.common.scratch import replacing

    file = Path(os.path.realpath(path))
    try:
        with replacing(file) as draft:
            yield draft
            if file.exists():
                shutil.copymode(file, draft)
    except OSError as error:
        raise BadInput("bad_file", f"{path} cannot be written: {error.strerror}. {kept}") from None


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """SIGTERM stops a command as Ctrl-C does, so that it cancels its job and removes its temporary files."""
    # SIGINT is set too, since a script's background job starts with it ignored.
    handlers = {
        signal.SIGTERM: lambda *_: signal.raise_signal(signal.SIGINT),
        signal.SIGINT: signal.default_int_handler,
    }
    with ExitStack() as restore:
        with suppress(ValueError):  # Only the main thread can handle signals.
            for number, handler in handlers.items():
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def say_mode(settings: "Settings") -> None:
    err.print(plain(f"{settings.mode.capitalize()} mode, because {settings.mode_reason}.", "yellow"))


def command_settings() -> "Settings":
    """Loads the settings, says what is wrong with them, and keeps the log quiet unless a level is set."""
    from app.common.logs import configure_logs
    from app.settings import load_settings

    settings = load_settings()
    level = settings.log_level if "log_level" in settings.model_fields_set else "error"
    configure_logs(level, settings.log_format or "text", settings.secrets)
    for warning in settings.warnings:
        err.print(plain(warning, "yellow"))
    return settings
