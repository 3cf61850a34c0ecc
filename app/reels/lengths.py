"""Giving every pick its length. Footage cannot stretch, so it comes first, and photos share the rest.

Each shot of footage has the lengths that it may take, and each length has a cost. Speech may end only in a
pause, so that is a knapsack problem, solved exactly over whole frames.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.reels.brief import BOOKEND, SHORTEST_SHOT, TOLERANCE, Brief
from app.reels.picker import Pick
from app.reels.shots import Shot
from app.reels.views import Beat

_LEAST_READING_SHARE = 0.7
_FEWEST_SPARES = 20
_NO_TIME = "Some picks were left out for lack of time."

_SHORTEST_SECONDS = 1.2
_MAX_STEPS = 4000

# Costs. Playing a picture for twice or half as long as was wanted costs about 1.
_SHORTENED_SPEECH = 1.5
_SPARE = 2.0
_LEFT_OUT = 4.0
_GLIMPSE = 15.0
_SILENCED_SPEECH = 60.0
_REQUIRED = 200.0
_PER_HUNDREDTH_MISSED = 0.8
_OUT_OF_TOLERANCE = 1000.0


@dataclass(frozen=True)
class _Candidate:
    shot: Shot
    wanted: float
    """In seconds."""
    picked: bool = True
    """Otherwise it is a spare, used only if the picks cannot fill the time."""
    required: bool = False
    """A control asks for it."""
    plays_on: bool = False
    """The next pick goes on from its last frame, so it is not trimmed."""


@dataclass(frozen=True)
class _Fit:
    frames: int
    """At the cut's rate. With none, the shot is left out."""
    muted: bool = False


def with_lengths(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick], notes: list[str]) -> list[Pick]:
    """The picks that there is time for, in their order, with `seconds` set. Blocks."""
    if not brief.chain:
        return _of_footage(brief, beats, picks, notes)
    timed = [_bookend(pick, brief.rate) for pick in picks if pick.is_bookend]
    inside = [pick for pick in picks if not pick.is_bookend]
    for group, seconds in _groups(brief, inside, brief.timing.body - sum(p.seconds or 0 for p in timed)):
        timed += _of_hops(brief, group, seconds, notes)
    order = [pick.shot.id for pick in picks]
    return sorted(timed, key=lambda pick: order.index(pick.shot.id))


def _bookend(pick: Pick, rate: float) -> Pick:
    logged = pick.shot.logged
    return replace(pick, seconds=int(BOOKEND * rate) / rate, muted=bool(logged and logged.muted))


def _groups(brief: Brief, picks: Sequence[Pick], seconds: float) -> Iterator[tuple[list[Pick], float]]:
    """Each hop that a control holds, with its time, and then all the others with what is left."""
    holds = brief.held_hops
    if len(holds) == brief.hops:
        holds = dict(zip(holds, _share_out(seconds - brief.clip_seconds, list(holds.values())), strict=True))
    for hop, hold in holds.items():
        own = [pick for pick in picks if pick.beat.hop == hop]
        held = hold + sum(pick.shot.seconds for pick in own if pick.shot.is_clip)
        seconds -= held
        yield own, held
    if others := [pick for pick in picks if pick.beat.hop not in holds]:
        yield others, seconds


def _of_hops(brief: Brief, picks: Sequence[Pick], seconds: float, notes: list[str]) -> list[Pick]:
    photos = [pick for pick in picks if not pick.shot.file]
    needed = list({pick.beat.hop: pick for pick in reversed(photos) if pick.shot.proves_hop}.values())
    footage = [replace(pick, seconds=pick.shot.seconds) for pick in picks if pick.shot.is_clip]
    seconds -= sum(pick.shot.seconds for pick in footage)
    if filmed := [pick for pick in picks if pick.shot.file and not pick.shot.is_clip]:
        candidates = [_candidate(brief, pick, picks) for pick in filmed]
        most = seconds - SHORTEST_SHOT * len(needed)
        wanted = min(sum(each.wanted for each in candidates), max(seconds - 2 * len(photos), most / 2))
        fitted = _fitted(brief.rate, filmed, candidates, wanted, most, notes)
        seconds -= sum(pick.seconds or 0 for pick in fitted)
        footage += fitted
    return [*footage, *_legible(_trimmed(photos, needed, seconds, notes), seconds, notes)]


def _trimmed(photos: list[Pick], needed: Sequence[Pick], seconds: float, notes: list[str]) -> list[Pick]:
    """Without the shots that there is no time for. The most crowded beat loses its last one first."""
    for _ in range(len(photos) - max(int(seconds / SHORTEST_SHOT + 1e-6), len(needed))):
        spare = [pick for pick in reversed(photos) if pick not in needed]
        photos.remove(max(spare, key=lambda p: sum(o.beat is p.beat for o in photos) / p.beat.seconds))
        notes.append(_NO_TIME)
    return photos


def _legible(photos: list[Pick], seconds: float, notes: list[str]) -> list[Pick]:
    """Each beat keeps its share of the time, and divides it by its shots' natural lengths.

    A caption that would be gone before it had been read is left out.
    """
    weights = [
        pick.beat.seconds * pick.shot.seconds / sum(p.shot.seconds for p in photos if p.beat is pick.beat)
        for pick in photos
    ]
    shares = _share_out(seconds, weights)
    for pick, share in zip(photos, shares, strict=True):
        if pick.shot.is_caption and share < _LEAST_READING_SHARE * pick.shot.seconds:
            notes.append("A caption was left out, because there was no time to read it.")
            return _legible([other for other in photos if other is not pick], seconds, notes)
    return [replace(pick, seconds=share) for pick, share in zip(photos, shares, strict=True)]


def _of_footage(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick], notes: list[str]) -> list[Pick]:
    taken = {pick.shot.id for pick in picks}
    spares: list[Shot] = []
    for shot in sorted(
        (s for s in brief.shots if s.id not in taken), key=lambda s: (s.is_filler, -round(s.quality, 1))
    ):
        if len(spares) < _FEWEST_SPARES or sum(spare.seconds for spare in spares) < 2 * brief.seconds:
            spares.append(shot)
    candidates = [_candidate(brief, pick, picks) for pick in picks]
    candidates += [_Candidate(s, s.seconds if s.type == "SOT" else brief.shot_seconds, False) for s in spares]
    offered = [*picks, *(Pick(beats[0], spare, "It fills the time.") for spare in spares)]
    fitted = _fitted(brief.rate, offered, candidates, brief.seconds, None, notes)
    cut = [pick for pick in fitted if pick.shot.id in taken]
    for spare in (pick for pick in fitted if pick.shot.id not in taken):
        at = max(range(len(cut) + 1), key=lambda index: _suits(spare.shot, cut, index))
        cut.insert(at, replace(spare, beat=cut[max(at - 1, 0)].beat) if cut else spare)
        notes.append("The picks did not fill the time, so more shots were added.")
    return cut


def _suits(spare: Shot, cut: Sequence[Pick], at: int) -> float:
    """How well a spare would sit at this index: between unlike shots, and in the order it was said."""
    neighbours = [pick.shot for pick in cut[max(at - 1, 0) : at + 1]]
    if any(pick.place == "open" for pick in cut[at:]) or any(pick.place == "end" for pick in cut[:at]):
        return -100
    score = len(neighbours) - 2.0 * sum(other.take == spare.take for other in neighbours)
    score += 5 * sum(spare.follows(other) for other in neighbours[: bool(at)] if spare.type == "SOT")
    score -= 5 * (len(neighbours) == 2 and neighbours[1].follows(neighbours[0]))
    score += 0.5 * sum((other.type == "SOT") != (spare.type == "SOT") for other in neighbours)
    if spare.type == "SOT" and spare.logged:
        for index, other in enumerate(pick.shot for pick in cut):
            if other.origin == spare.origin and other.type == "SOT" and other.logged:
                score -= 5 * ((other.logged.start < spare.logged.start) != (index < at))
    return score


def _candidate(brief: Brief, pick: Pick, picks: Sequence[Pick]) -> _Candidate:
    """Speech wants to be heard whole. The pictures of a beat share what its speech leaves."""
    shot, pace = pick.shot, brief.shot_seconds
    others = [other.shot for other in picks if other.beat is pick.beat]
    speech = [other.seconds for other in others if other.type == "SOT"]
    share = (pick.beat.seconds - sum(speech)) / max(len(others) - len(speech), 1)
    wanted = shot.seconds if shot.type == "SOT" else min(max(share, 0.7 * pace), 1.5 * pace)
    if named := next((each for each in brief.named if each.shot is shot), None):
        return _Candidate(shot, min(named.seconds or wanted, shot.seconds), required=True)
    return _Candidate(shot, min(wanted, shot.seconds), plays_on=any(o.shot.follows(shot) for o in picks))


def _fitted(
    rate: float,
    picks: Sequence[Pick],
    candidates: Sequence[_Candidate],
    seconds: float,
    most: float | None,
    notes: list[str],
) -> list[Pick]:
    fitted = []
    for pick, candidate, found in zip(picks, candidates, _fit(candidates, rate, seconds, most), strict=True):
        if found.frames:
            fitted.append(replace(pick, seconds=found.frames / rate, muted=found.muted))
        elif candidate.picked:
            notes.append(_NO_TIME)
        if found.muted and pick.shot.type == "SOT":
            notes.append("Some speech had no pause where the length needed one, so it plays without sound.")
    return fitted


def _share_out(total: float, weights: Sequence[float]) -> list[float]:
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


def _fit(
    candidates: Sequence[_Candidate], rate: float, seconds: float, most: float | None = None
) -> list[_Fit]:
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


def _options(candidate: _Candidate, rate: float, step: int) -> Iterator[tuple[_Fit, float]]:
    shot, file, logged = candidate.shot, candidate.shot.file, candidate.shot.logged
    assert file
    assert logged
    scale = rate / file.rate
    if file.uploaded:
        yield _Fit(0), 100 * _OUT_OF_TOLERANCE
        yield _Fit(math.ceil(file.frames * scale - 1e-6)), 0
        return
    whole = math.floor((logged.end - logged.start) * scale + 1e-6)
    left_out = _LEFT_OUT * candidate.picked * (2 if logged.words else 1)
    yield _Fit(0), _REQUIRED if candidate.required else left_out
    poorness = 3 * (1 - shot.quality) + 20 * (shot.quality < 0.2) + 8 * shot.is_filler
    base = 0 if candidate.picked else _SPARE + poorness
    wanted = min(max(candidate.wanted * rate, 1), max(whole, 1))

    def lengths(shortest: int, longest: int) -> Iterator[tuple[int, float]]:
        for frames in range(longest, max(shortest, 1) - 1, -step):
            off = abs(math.log(frames / wanted))
            yield frames, base + (60 * off if candidate.required else 2 * off**2)

    if shot.type == "SOT":
        yield from ((_Fit(frames), cost) for frames, cost in lengths(whole, whole))
        for start, end in () if candidate.plays_on and logged.words else logged.pauses:
            first, last = math.ceil((start - logged.start) * scale), math.floor((end - logged.start) * scale)
            # A long pause is likelier to end a sentence.
            early = _SHORTENED_SPEECH + max(0.0, 1 - 2 * (end - start) / file.rate) if end < logged.end else 0
            within = lengths(max(first, round(_SHORTEST_SECONDS * rate)), min(last, whole))
            yield from ((_Fit(frames), cost + early) for frames, cost in within)
    if file.size:
        silenced = shot.type == "SOT"
        for frames, cost in lengths(min(round(_SHORTEST_SECONDS * rate / 3), whole), whole):
            cost += _SILENCED_SPEECH * silenced + _GLIMPSE * (frames < min(_SHORTEST_SECONDS * rate, whole))
            yield _Fit(frames, silenced or logged.muted), cost
