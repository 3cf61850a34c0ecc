"""Settles which reading of a message is meant, by looking its names up."""

from collections.abc import Awaitable, Callable
from enum import IntEnum

from app.chat.intents import Ask
from app.chat.mentions import reference
from app.errors import BadInput, UnresolvedName

MOST_LOOK_UPS = 6

Reading = tuple[str, ...]
"""One name or two."""


class Known(IntEnum):
    NO = 0
    NEARLY = 1
    SEVERAL = 2
    YES = 3


async def settle(ask: Ask, resolve: Callable[[str], Awaitable[object]]) -> Reading:
    """The likeliest reading whose names are all known, or else the one that comes closest."""
    readings: list[Reading] = [*ask.pairs, *([(ask.alone,)] if ask.alone else [])]
    if len(readings) == 1:
        return readings[0]
    known: dict[str, Known] = {}
    for reading in readings:
        for name in reading:
            if name not in known and len(known) < MOST_LOOK_UPS:
                known[name] = await look_up(name, resolve)
        if all(known.get(name) is Known.YES for name in reading):
            return reading

    def closeness(reading: Reading) -> tuple[int, int]:
        marks = [known.get(name, Known.NO) for name in reading]
        # A whole phrase is often a near match for one of the names in it. That does not make it one name.
        if len(reading) == 1 and marks[0] < Known.SEVERAL:
            return -1, 0
        return sum(marks), min(marks)

    return max(readings, key=closeness)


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
