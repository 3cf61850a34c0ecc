"""What the user asked for: a length, and how it is shared between the cards and the hops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from app.common.wording import count
from app.errors import BadInput
from app.evidence.chains import Chain
from app.evidence.names import fold
from app.reels.footage.log import FootageFile, main_rate
from app.reels.wishes import ORDINALS, SMALL_NUMBERS, Direction, Wishes, key_words, read_wishes

SHORTEST_REEL, LONGEST_REEL = 5, 180
LONGEST_CUT = 600
"""Of footage alone."""
SHORTEST_SHOT = 1.5
BOOKEND = 2.0
"""The seconds for the shot that a chain's reel is asked to open or end on."""
TOLERANCE = 0.05

_SHORTEST_CREDITS = 3.0
_CARD = 2.5
_USUAL_REEL, _USUAL_CUT = 20, 60


@dataclass(frozen=True)
class Timing:
    """Seconds for each part. A short reel goes without the title, or the chain card too."""

    title: float
    body: float
    chain: float
    credits: float


@dataclass(frozen=True)
class Brief:
    text: str
    asked_seconds: float | None
    """Given apart from the text, which it overrules."""
    chain: Chain | None
    """None for a cut of footage alone."""
    footage: Sequence[FootageFile] = ()

    @cached_property
    def wishes(self) -> Wishes:
        return read_wishes(self.text)

    @cached_property
    def seconds(self) -> float:
        """The length asked for, or one that suits. Raises BadInput with the range that would work."""
        asked = self.wishes.seconds if self.asked_seconds is None else self.asked_seconds
        what, shortest, longest, usual = self._chain_range() if self.chain else self._footage_range()
        if asked is None:
            return min(max(usual, shortest), longest)
        if not shortest <= asked <= longest:
            raise BadInput(
                "bad_duration", f"{what} takes from {shortest} to {longest} seconds, not {asked:g}."
            )
        return asked

    @property
    def hops(self) -> int:
        return len(self.chain.hops) if self.chain else 0

    @cached_property
    def rate(self) -> float:
        return main_rate(self.footage)

    @property
    def clip_seconds(self) -> float:
        """Of the uploaded clips, which are played in full."""
        return sum(file.seconds for file in self.footage if file.uploaded)

    @property
    def shot_seconds(self) -> float:
        """The pace: how long a shot should last, on average. Moving pictures can be held for longer."""
        usual = 2.1 if self.wishes.playful else 2.6
        return {"quick": 1.7, "slow": 4, None: usual}[self.wishes.pace] * (1 if self.chain else 1.4)

    @cached_property
    def timing(self) -> Timing:
        if not self.chain:
            return Timing(0, self.seconds, 0, 0)
        hops, spare = self.hops - len(self.holds), self.seconds - self._least - self.bookend_seconds
        if any(not file.uploaded for file in self.footage):
            spare -= 2 * SHORTEST_SHOT * hops
        # A card gets its turn only when every hop has had some more time too.
        title = _CARD if spare >= _CARD + 0.5 * hops else 0
        chain = _CARD if spare >= 2 * _CARD + 1.5 * hops else 0
        credits = _SHORTEST_CREDITS + min(max(spare - 15, 0) / 5, 3)
        return Timing(title, self.seconds - title - chain - credits, chain, credits)

    @property
    def bookend_seconds(self) -> float:
        """For the shots to open and end on. None if there is no time for them."""
        return self._bookends_wished if self._least + self._bookends_wished <= self.seconds else 0

    @cached_property
    def lingers_on(self) -> frozenset[int]:
        lingering = (each for each in self.wishes.directions if each.kind == "linger")
        return frozenset(hop for each in lingering for hop in self.hops_meant(each))

    @cached_property
    def holds(self) -> dict[int, float]:
        """The seconds asked for single hops. Someone who is in two hops shares their time between them."""
        holds: dict[int, float] = {}
        for each in self.wishes.directions:
            if each.kind == "linger" and each.seconds and (hops := self.hops_meant(each)):
                holds |= dict.fromkeys(hops, max(self.total_of(each) / len(hops), SHORTEST_SHOT))
        return holds

    def total_of(self, hold: Direction) -> float:
        """The seconds that it asks for, over all of its hops."""
        by_name = set(key_words(hold.target)) & {w for hop in self.hops_meant(hold) for w in self._names(hop)}
        return (hold.seconds or 0) * (1 if by_name else len(self.hops_meant(hold)))

    def hops_meant(self, direction: Direction) -> list[int]:
        """By place, by number, by someone in them, or else by the title of a photo."""
        hops, words = range(1, self.hops + 1), f" {fold(direction.target)} "
        keys = set(key_words(direction.target))
        if placed := [hop for hop in hops if any(f" {cue} " in words for cue in self._places(hop))]:
            return placed
        # Two names mean the hop that has both.
        most = max((len(keys & self._names(hop)) for hop in hops), default=0)
        if most:
            return [hop for hop in hops if len(keys & self._names(hop)) == most]
        return [hop for hop in hops if keys and any(keys <= title for title in self._titles(hop))]

    def _places(self, hop: int) -> list[str]:
        cues = [*ORDINALS[hop - 1].split(), f"hop {hop}", f"hop {SMALL_NUMBERS[hop - 1]}"]
        cues += ["each hop", "every hop", "per hop", "all hops", *(["the hop"] if self.hops == 1 else [])]
        if hop == 1:
            cues += ["start", "beginning", "opening"]
        if hop == self.hops:
            cues += ["last", "final", "end", "ending"]
        if abs(hop - (self.hops + 1) / 2) <= 0.5:
            cues += ["middle"]
        return cues

    def _names(self, hop: int) -> set[str]:
        assert self.chain
        edge = self.chain.hops[hop - 1]
        return {word for word in key_words(f"{edge.start.name} {edge.end.name}") if len(word) > 1}

    def _titles(self, hop: int) -> list[set[str]]:
        assert self.chain
        return [set(key_words(proof.photo.listing.title)) for proof in self.chain.hops[hop - 1].proofs]

    @property
    def _bookends_wished(self) -> float:
        return BOOKEND * len({each.kind for each in self.wishes.directions} - {"linger"})

    @property
    def _least(self) -> float:
        hops = sum(self.holds.get(hop, SHORTEST_SHOT) for hop in range(1, self.hops + 1))
        return hops + self.clip_seconds + _SHORTEST_CREDITS

    def _chain_range(self) -> tuple[str, int, int, float]:
        shortest = max(SHORTEST_REEL, math.ceil(self._least))
        if shortest > LONGEST_REEL:
            room = math.floor(LONGEST_REEL - self.hops * SHORTEST_SHOT - _SHORTEST_CREDITS)
            what = "holds and clips" if self.holds else "clips"
            raise BadInput(
                "bad_duration", f"The {what} are too long. This chain leaves room for {room} seconds."
            )
        held, free = sum(self.holds.values()), self.hops - len(self.holds)
        usual = self._least + self._bookends_wished + 2 * _CARD + 2.5 * free
        if free:
            filmed = sum(file.seconds for file in self.footage if not file.uploaded)
            usual = max(_USUAL_REEL, math.ceil(usual)) + min(round(filmed / 2), _USUAL_REEL)
        extras = " and these clips" * bool(self.clip_seconds) + f", holding {held:g} seconds," * bool(held)
        return f"A reel of {count(self.hops, 'hop')}{extras}", shortest, LONGEST_REEL, usual

    def _footage_range(self) -> tuple[str, int, int, float]:
        usable = sum(file.seconds_of(shot) for file in self.footage for shot in file.shots)
        shortest = max(SHORTEST_REEL, math.ceil(self.clip_seconds))
        longest = min(LONGEST_CUT, math.floor(usable + 0.2))
        if longest < shortest:
            message = f"The footage has {usable:.1f} seconds of usable shots, and a cut needs {shortest}."
            raise BadInput("bad_duration", message)
        return "A cut of this footage", shortest, longest, min(_USUAL_CUT, round(usable / 2))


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
