"""What the user asked for: the length and how it is shared out, and the shots that the controls name."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import NamedTuple

from app.common.wording import count
from app.errors import BadInput
from app.evidence.graph import Chain
from app.evidence.people import fold
from app.reels.footage.log import FootageFile, main_rate
from app.reels.shots import Note, Shot, shots_of
from app.reels.views import Edit, ReelOptions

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
_CLOSE_ENOUGH_SECONDS = 0.25
_USE_THE_CONTROLS = (
    "Set the length, shape, pace, playful titles, captions, first and last shots, what to leave out "
    "and each hop's time with the controls."
)

_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {"a": 1, "half a": 0.5} | {word: n for n, word in enumerate(_UNITS, 1)}
_NUMBERS |= {
    f"{ten} {unit}".strip(): 10 * t + u
    for t, ten in enumerate(_TENS, 2)
    for u, unit in enumerate(["", *_UNITS[:9]])
}
_NUMBER = rf"\d{{1,4}}(?:[.,]\d\d?)?|{'|'.join(_NUMBERS).replace(' ', '[ -]')}"
TIME = re.compile(
    rf"(?<![\w.,:])(?!a[ -]?s)(?P<number>{_NUMBER})[ -]?(?:seconds?|secs?|s|(?P<minutes>min(?:ute)?s?))\b",
    re.IGNORECASE | re.ASCII,
)
_FILM = r"(?:reel|video|film|movie|mp4|cut|piece|package)"
_CLAUSE = re.compile(r"(?:[^,;!\n.]|(?<=\d)[.,](?=\d))+")
_LEAD_IN = re.compile(rf"(?:^|\b{_FILM})(?P<words> *(?:of )?(?:about )?)$", re.IGNORECASE)
_BEFORE_THE_FILM = re.compile(rf"(?: (?!longer|shorter)\w+)? {_FILM}\b", re.IGNORECASE)
_PART_OF_A_LENGTH = re.compile(rf"\d|\b(?:and|to|or|hundred|minutes?|{'|'.join(_TENS)})[ -]$", re.IGNORECASE)


def plain_length(text: str) -> tuple[float | None, str]:
    """The length that a text states plainly, and the text without it.

    It is a clause of its own, or stands beside a word for the film: "30 seconds", "a two minute piece on
    the fire". Any other time could mean a part, a limit or a change, so it is left for the user to settle.
    """
    found = []
    for clause in _CLAUSE.finditer(text):
        for time in TIME.finditer(text, *clause.span()):
            before, after = text[clause.start() : time.start()], text[time.end() : clause.end()]
            if (lead := _LEAD_IN.search(before)) and fold(after) in ("", "long"):
                found.append((time, clause.start() + lead.start("words"), clause.end()))
            elif _BEFORE_THE_FILM.match(after) and not _PART_OF_A_LENGTH.search(before):
                found.append((time, *time.span()))
    if len(found) != 1:
        return None, text
    ((time, start, end),) = found
    number = _NUMBERS.get(fold(time["number"])) or float(time["number"].replace(",", "."))
    return number * (60 if time["minutes"] else 1), text[:start] + text[end:]


@dataclass(frozen=True)
class Timing:
    """Seconds for each part. A short reel goes without the title, or the chain card too."""

    title: float
    body: float
    chain: float
    credits: float


class NamedShot(NamedTuple):
    """A shot that a control asks for: to open or end on, or to hold."""

    shot: Shot
    place: str | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Brief:
    """A control that cannot be followed raises BadInput, from `seconds` or from `shots`."""

    asked: ReelOptions
    chain: Chain | None
    """None for a cut of footage alone."""
    footage: Sequence[FootageFile] = ()
    notes: Mapping[str, Note] = field(default_factory=dict)
    """By photo id."""

    @cached_property
    def seconds(self) -> float:
        """The length asked for, or one that suits."""
        if self.asked.cut:
            if (seconds := float(sum(astuple(self.timing)))) > LONGEST_CUT:
                raise BadInput("bad_duration", f"A cut may last {LONGEST_CUT} seconds, not {seconds:.0f}.")
            return seconds
        asked = plain_length(self.asked.brief)[0] if self.asked.seconds is None else self.asked.seconds
        what, shortest, longest, usual = self._chain_range() if self.chain else self._footage_range()
        if asked is None:
            return min(max(usual, shortest), longest)
        if not shortest <= asked <= longest:
            raise BadInput(
                "bad_duration", f"{what} takes from {shortest} to {longest} seconds, not {asked:g}."
            )
        return asked

    @cached_property
    def subject(self) -> str:
        """The words that shots are ranked on."""
        return plain_length(self.asked.brief)[1]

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
        """How long a shot should last, on average. Moving pictures can be held for longer."""
        usual = 2.1 if self.asked.playful else 2.6
        return {"fast": 1.7, "normal": usual, "calm": 4}[self.asked.pace] * (1 if self.chain else 1.4)

    @cached_property
    def timing(self) -> Timing:
        if self.asked.cut:
            card, credits = (_CARD, _SHORTEST_CREDITS) if self.chain else (0, 0)
            return Timing(card, sum(line.seconds for line in self.asked.cut), card, credits)
        if not self.chain:
            return Timing(0, self.seconds, 0, 0)
        hops, spare = self.hops - len(self.held_hops), self.seconds - self._least
        if any(not file.uploaded for file in self.footage):
            spare -= 2 * SHORTEST_SHOT * hops
        # A card gets its turn only when every hop has had some more time too.
        title = _CARD if spare >= _CARD + 0.5 * hops else 0
        chain = _CARD if spare >= 2 * _CARD + 1.5 * hops else 0
        credits = _SHORTEST_CREDITS + min(max(spare - 15, 0) / 5, 3)
        return Timing(title, self.seconds - title - chain - credits, chain, credits)

    @cached_property
    def held_hops(self) -> dict[int, float]:
        holds = {int(key): seconds for key, seconds in self.asked.holds.items() if key.isdecimal()}
        for hop in holds.keys() - range(1, self.hops + 1):
            raise BadInput("bad_control", f"There is no hop {hop}: the reel has {count(self.hops, 'hop')}.")
        return holds

    @cached_property
    def material(self) -> list[Shot]:
        return shots_of(self.chain, self.notes, self.footage)

    @cached_property
    def shots(self) -> list[Shot]:
        """Those that the roles may pick: not left out, and not kept for the start or the end."""
        bookends = [each.shot for each in self.named if each.place]
        shots = [shot for shot in self._allowed if shot not in bookends]
        for hop in set(range(1, self.hops + 1)) - {shot.hop for shot in shots if shot.proves_hop}:
            message = f"Hop {hop} would have no shot of both faces. A reel shows its whole chain."
            raise BadInput("bad_control", message)
        return shots

    @cached_property
    def named(self) -> list[NamedShot]:
        asked, named = self.asked, list[NamedShot]()

        def choose(name: str, shots: Iterable[Shot], what: str) -> Shot:
            free = [shot for shot in shots if all(shot is not other.shot for other in named)]
            return max(_matching(name, free, what), key=lambda shot: _fitness(name, shot))

        ends = [s for s in self._allowed if not self.chain or (s.type != "SOT" and s.seconds >= BOOKEND)]
        for place, name in (("open", asked.open_on), ("end", asked.end_on)):
            if name:
                named.append(NamedShot(choose(name, ends, f"shot to {place} on"), place=place))
        for name, seconds in asked.holds.items():
            if not name.isdecimal():
                filmed = (shot for shot in self._allowed if shot.file)
                named.append(NamedShot(choose(name, filmed, "shot of footage to hold"), seconds=seconds))
        return named

    def unmet(self, edit: Edit, *, read_by_model: bool) -> Iterator[str]:
        """What was asked for and is not in this cut. A model says what it could not follow itself."""
        stated = plain_length(self.asked.brief)[0]
        if stated not in (None, self.seconds):
            yield f"The brief says {stated:g} seconds, but the length was set to {self.seconds:g}."
        elif stated is None and self.asked.seconds is None and (time := TIME.search(self.subject)):
            yield f"“{time[0]}” in the brief was not taken as the length, which is {self.seconds:g} seconds."
        if not read_by_model and fold(re.sub(rf"(?i)\b(?:an?|{_FILM})\b", "", self.subject)):
            yield f"No model read the brief, so its words only ranked the shots. {_USE_THE_CONTROLS}"
        for hop, seconds in self.held_hops.items():
            got = sum(cut.seconds for cut in edit.cuts if cut.hop == hop and not cut.clip_id)
            if abs(got - seconds) > _CLOSE_ENOUGH_SECONDS:
                yield f"Hop {hop} has {got:.1f} seconds, not {seconds:g}: the reel must keep its length."
        for shot, _, held in self.named:
            if not (got := sum(cut.seconds for cut in edit.cuts if cut.shot_id == shot.id)):
                yield f"There was no time for shot {shot.id}."
            elif held and abs(got - held) > _CLOSE_ENOUGH_SECONDS:
                why = "it lasts no longer" if shot.seconds < held else "the reel must keep its length"
                yield f"Shot {shot.id} has {got:.1f} seconds, not {held:g}: {why}."

    @cached_property
    def _allowed(self) -> list[Shot]:
        shots = self.material
        out = {s.id for name in self.asked.leave_out for s in _matching(name, shots, "shot to leave out")}
        out |= {shot.id for shot in shots if shot.retaken}
        shots = [s for s in shots if s.id not in out and (self.asked.captions or not s.is_caption)]
        if not shots:
            raise BadInput("bad_control", "Every shot would be left out.")
        return shots

    @property
    def _least(self) -> float:
        hops = sum(self.held_hops.get(hop, SHORTEST_SHOT) for hop in range(1, self.hops + 1))
        bookends = BOOKEND * (bool(self.asked.open_on) + bool(self.asked.end_on))
        return hops + bookends + self.clip_seconds + _SHORTEST_CREDITS

    def _chain_range(self) -> tuple[str, int, int, float]:
        shortest = max(SHORTEST_REEL, math.ceil(self._least))
        if shortest > LONGEST_REEL:
            room = math.floor(LONGEST_REEL - self.hops * SHORTEST_SHOT - _SHORTEST_CREDITS)
            what = "holds and clips" if self.held_hops else "clips"
            raise BadInput(
                "bad_duration", f"The {what} are too long. This chain leaves room for {room} seconds."
            )
        free = self.hops - len(self.held_hops)
        usual = self._least + 2 * _CARD + 2.5 * free
        if free:
            filmed = sum(file.seconds for file in self.footage if not file.uploaded)
            usual = max(_USUAL_REEL, math.ceil(usual)) + min(round(filmed / 2), _USUAL_REEL)
        controlled = bool(self.held_hops or self.asked.open_on or self.asked.end_on)
        extras = " and these clips" * bool(self.clip_seconds) + ", with these controls," * controlled
        return f"A reel of {count(self.hops, 'hop')}{extras}", shortest, LONGEST_REEL, usual

    def _footage_range(self) -> tuple[str, int, int, float]:
        usable = sum(shot.seconds for shot in self._allowed)
        shortest = max(SHORTEST_REEL, math.ceil(self.clip_seconds))
        longest = min(LONGEST_CUT, math.floor(usable + 0.2))
        if longest < shortest:
            message = f"The footage has {usable:.1f} seconds of usable shots, and a cut needs {shortest}."
            raise BadInput("bad_duration", message)
        return "A cut of this footage", shortest, longest, min(_USUAL_CUT, round(usable / 2))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in fold(text).split()} - {"a", "an", "the"}


def _matching(name: str, shots: Sequence[Shot], what: str) -> list[Shot]:
    """The shot with this id, or all that have every one of these words. An uploaded clip is always played."""
    words, shots = _words(name), [shot for shot in shots if not shot.is_clip]
    found = [shot for shot in shots if shot.id == name] or [
        shot for shot in shots if words and words <= _words(f"{shot.type} {shot.text}")
    ]
    if not found:
        advice = "Give a shot's id, or words that are all in its description, transcript or file name."
        raise BadInput("bad_control", f"“{name}” names no {what}. {advice}")
    return found


def _fitness(name: str, shot: Shot) -> tuple[bool, bool, bool, float]:
    """A person's name means their close-up. A whole photo is better kept for its hop."""
    is_of_them = len(shot.people) == 1 and _words(name) <= _words(shot.people[0])
    return is_of_them, not shot.proves_hop, shot.is_free, shot.quality
