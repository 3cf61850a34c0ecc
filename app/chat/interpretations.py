"""Choosing among the ways to split a message into names, by looking them up."""

from collections.abc import Awaitable, Callable
from enum import IntEnum

from app.chat.intents import FindChain
from app.chat.mentions import reference
from app.errors import BadInput
from app.evidence.people import UnresolvedName

MAX_LOOK_UPS = 6

Interpretation = tuple[str, ...]
"""One way to understand a message: as one name or as two."""


class Known(IntEnum):
    """How well a name resolves: to nobody, to near matches, to several people or to one."""

    NO = 0
    NEARLY = 1
    SEVERAL = 2
    YES = 3


async def choose_interpretation(
    intent: FindChain, resolve: Callable[[str], Awaitable[object]]
) -> Interpretation:
    """The likeliest interpretation whose names are all known, or else the one that comes closest."""
    options: list[Interpretation] = [*intent.pairs, *([(intent.alone,)] if intent.alone else [])]
    if len(options) == 1:
        return options[0]
    known: dict[str, Known] = {}
    for names in options:
        for name in names:
            if name not in known and len(known) < MAX_LOOK_UPS:
                known[name] = await look_up(name, resolve)
        if all(known.get(name) is Known.YES for name in names):
            return names

    def closeness(names: Interpretation) -> tuple[int, int]:
        results = [known.get(name, Known.NO) for name in names]
        # A whole phrase is often a near match for one of the names in it. That does not make it one name.
        if len(names) == 1 and results[0] < Known.SEVERAL:
            return -1, 0
        return sum(results), min(results)

    return max(options, key=closeness)


async def look_up(name: str, resolve: Callable[[str], Awaitable[object]]) -> Known:
    try:
        await resolve(reference(name))
    except UnresolvedName as error:
        if error.code == "ambiguous_name":
            return Known.SEVERAL
        return Known.NEARLY if error.choices else Known.NO
    except BadInput:
        return Known.NO
    return Known.YES
