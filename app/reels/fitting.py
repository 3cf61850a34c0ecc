"""Choosing how long each shot of footage plays, so that together they fill their time.

Each shot has the lengths that it may take, and each length has a cost. Speech may end only in a pause, so
this is a knapsack problem, solved exactly over whole frames.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.reels.brief import TOLERANCE
from app.reels.shots import Shot

_SHORTEST_SECONDS = 1.2
_MAX_STEPS = 4000

# Costs. Playing a picture for twice or half as long as was wanted costs about 1.
_SHORTENED_SPEECH = 1.5
_SPARE = 2.0
_LEFT_OUT = 4.0
_SILENCED_SPEECH = 60.0
_REQUIRED = 200.0
_PER_HUNDREDTH_MISSED = 0.8
_OUT_OF_TOLERANCE = 1000.0


@dataclass(frozen=True)
class Candidate:
    shot: Shot
    wanted: float
    """In seconds."""
    picked: bool = True
    """Otherwise it is a spare, used only if the picks cannot fill the time."""
    required: bool = False
    """A control asks for it."""


@dataclass(frozen=True)
class Fit:
    frames: int
    """At the cut's rate. With none, the shot is left out."""
    muted: bool = False


def fit(candidates: Sequence[Candidate], rate: float, seconds: float, most: float | None = None) -> list[Fit]:
    """A length for each, adding up to about `seconds`. Blocks.

    With `most`, photos take up any slack, so the total may be anything up to that.
    """
    target = max(round(seconds * rate), 1)
    limit = math.floor((seconds * (1 + 2 * TOLERANCE) if most is None else max(most, 0)) * rate + 1e-6)
    least, choices = np.full(limit + 1, np.inf), []
    least[0] = 0
    options = [list(_options(each, rate, 1 + limit // _MAX_STEPS)) for each in candidates]
    for own in options:
        best, choice = np.full(limit + 1, np.inf), np.zeros(limit + 1, np.int16)
        for index, (option, cost) in enumerate(own):
            if (frames := option.frames) <= limit:
                reached = least[: limit + 1 - frames] + cost
                better = reached < best[frames:]
                np.copyto(best[frames:], reached, where=better)
                np.copyto(choice[frames:], index, where=better)
        least = best
        choices.append(choice)

    missed = np.abs(np.arange(limit + 1) - target) / target
    if most is None:
        least += 100 * _PER_HUNDREDTH_MISSED * missed + _OUT_OF_TOLERANCE * (missed > TOLERANCE - 1 / target)
    else:
        least += _LEFT_OUT * missed
    total, fits = int(np.argmin(least)), []
    for own, choice in zip(reversed(options), reversed(choices), strict=True):
        fits.append(own[choice[total]][0])
        total -= fits[-1].frames
    return fits[::-1]


def _options(candidate: Candidate, rate: float, step: int) -> Iterator[tuple[Fit, float]]:
    shot, file, logged = candidate.shot, candidate.shot.file, candidate.shot.logged
    assert file
    assert logged
    scale = rate / file.rate
    if file.uploaded:
        yield Fit(0), 100 * _OUT_OF_TOLERANCE
        yield Fit(math.ceil(file.frames * scale - 1e-6)), 0
        return
    whole = math.floor((logged.end - logged.start) * scale + 1e-6)
    yield Fit(0), _REQUIRED if candidate.required else _LEFT_OUT * candidate.picked
    base = 0 if candidate.picked else _SPARE + 3 * (1 - shot.quality) + 20 * (shot.quality < 0.2)
    wanted = min(max(candidate.wanted * rate, 1), max(whole, 1))

    def lengths(shortest: int, longest: int) -> Iterator[tuple[int, float]]:
        for frames in range(longest, max(shortest, 1) - 1, -step):
            off = abs(math.log(frames / wanted))
            yield frames, base + (60 * off if candidate.required else 2 * off**2)

    if shot.type == "SOT":
        yield from ((Fit(frames), cost) for frames, cost in lengths(whole, whole))
        for start, end in logged.pauses:
            first, last = math.ceil((start - logged.start) * scale), math.floor((end - logged.start) * scale)
            # A long pause is likelier to end a sentence.
            early = _SHORTENED_SPEECH + max(0.0, 1 - 2 * (end - start) / file.rate) if end < logged.end else 0
            within = lengths(max(first, round(_SHORTEST_SECONDS * rate)), min(last, whole))
            yield from ((Fit(frames), cost + early) for frames, cost in within)
    if file.size:
        silenced = shot.type == "SOT"
        for frames, cost in lengths(min(round(_SHORTEST_SECONDS * rate), whole), whole):
            yield Fit(frames, silenced or logged.muted), cost + _SILENCED_SPEECH * silenced
