"""How a reel's length is shared out, and which lengths are possible."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import BadInput

SHORTEST_REEL, LONGEST_REEL = 5, 180
SHORTEST_SHOT = 1.5
TOLERANCE = 0.05

_SHORTEST_CREDITS = 3.0
_CARD = 2.5
_USUAL_REEL = 20


@dataclass(frozen=True)
class Timing:
    """Seconds for each part. A short reel goes without the title, or the chain card too."""

    title: float
    body: float
    chain: float
    credits: float

    @classmethod
    def of(cls, seconds: float, hops: int, clip_seconds: float) -> "Timing":
        spare = seconds - _least(hops, clip_seconds)
        # A card gets its turn only when every hop has had some more time too.
        title = _CARD if spare >= _CARD + 0.5 * hops else 0
        chain = _CARD if spare >= 2 * _CARD + 1.5 * hops else 0
        credits = _SHORTEST_CREDITS + min(max(spare - 15, 0) / 5, 3)
        return cls(title, seconds - title - chain - credits, chain, credits)


def _least(hops: int, clip_seconds: float) -> float:
    return hops * SHORTEST_SHOT + clip_seconds + _SHORTEST_CREDITS


def settle_length(seconds: float | None, hops: int, clip_seconds: float) -> float:
    """The length asked for, or one that suits the chain. Raises BadInput with the range that would work."""
    shortest = max(SHORTEST_REEL, math.ceil(_least(hops, clip_seconds)))
    if shortest > LONGEST_REEL:
        room = math.floor(LONGEST_REEL - _least(hops, 0))
        raise BadInput("bad_duration", f"The clips are too long. This chain leaves room for {room} seconds.")
    if seconds is None:
        return min(LONGEST_REEL, max(_USUAL_REEL, math.ceil(8 + 4 * hops + clip_seconds)))
    if not shortest <= seconds <= LONGEST_REEL:
        what = f"{hops} hop{'s' * (hops > 1)}{' and these clips' * bool(clip_seconds)}"
        message = f"A reel of {what} takes from {shortest} to {LONGEST_REEL} seconds, not {seconds:g}."
        raise BadInput("bad_duration", message)
    return seconds


def share_out(total: float, weights: Sequence[float]) -> list[float]:
    """In proportion to the weights, but none under the shortest shot."""
    floored: set[int] = set()
    while len(floored) < len(weights):
        free = {index: weight for index, weight in enumerate(weights) if index not in floored}
        rate = (total - SHORTEST_SHOT * len(floored)) / sum(free.values())
        if short := {index for index, weight in free.items() if weight * rate < SHORTEST_SHOT}:
            floored |= short
        else:
            return [free[index] * rate if index in free else SHORTEST_SHOT for index in range(len(weights))]
    return [SHORTEST_SHOT] * len(weights)
