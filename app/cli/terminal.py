"""Writing to the terminal. Names, titles and narration come from outside, so they stay plain text."""

import re
from enum import IntEnum

from rich.console import Console
from rich.text import Text

from app.errors import SameframeError, ServiceError, UnresolvedName
from app.evidence.people import Person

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
