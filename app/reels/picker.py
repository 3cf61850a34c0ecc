"""The picker: chooses the shots for one beat. It sees neither the brief nor the other beats."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from app.common.llm import Prompt, read_as
from app.common.shapes import Shape
from app.common.wording import clipped
from app.errors import InvalidAnswer
from app.reels.brief import SHORTEST_SHOT
from app.reels.phrasing import FOOTAGE_RULES, GROUND_RULES, question, remark
from app.reels.planner import beat_json
from app.reels.rankers import Ranked
from app.reels.shots import Shot
from app.reels.views import Beat

MAX_SHOTS = 30
_LONGEST_DESCRIPTION = 200
_LONGEST_TRANSCRIPT = 150
_MAX_TOKENS = 1500
_SOFT = 0.3
_COVERS = 3
"""How many pictures are kept back, to lay over speech and to end on. Sound alone needs more."""

SYSTEM = f"""\
You pick the shots for one beat of a short film about a chain of public photos. Choose only from the shots \
given, by id, in the order they should play, and give a short reason for each. Never repeat a shot or pick \
one that is already taken. Their durations should add up to about the beat's. Include a GV or CUTAWAY that \
shows both people, meet the beat's requirements, and prefer high quality and a free licence. A shot with \
a file is the user's own footage, which code trims to fit. {GROUND_RULES}"""

FOOTAGE_SYSTEM = f"""\
You pick the shots for one beat of a short film, from an editor's footage. Choose only from the shots given, \
by id, in the order they should play, and give a short reason for each. Never repeat a shot or pick one that \
is already taken. A SOT is usually one whole sentence, and code trims any other shot to a few seconds; pick \
enough to fill the beat. Meet the beat's requirements, prefer high quality, vary the shot size, and do not \
put two pictures of one take side by side. Code lays spare pictures over long speech. {FOOTAGE_RULES}"""


@dataclass(frozen=True)
class Pick:
    beat: Beat
    shot: Shot
    reason: str
    place: str | None = None
    """Set to "open" or "end" if a control puts it there."""
    seconds: float | None = None
    """Set once its length is settled."""
    muted: bool = False
    cover: Shot | None = None
    """Footage to lay over the end of its speech, or over all of it."""
    cover_seconds: float | None = None

    @property
    def is_bookend(self) -> bool:
        """Whether a chain's reel opens or ends on it, outside the order of the hops."""
        return bool(self.beat.hop and self.place)


class _Choice(Shape):
    id: str
    reason: str


class _Choices(Shape):
    shots: list[_Choice]


def pick_prompt(beat: Beat, taken: Collection[str], ranked: Sequence[Ranked]) -> Prompt:
    context = {
        "task": "pick_shots",
        "beat": beat_json(beat),
        "alreadyTaken": list(taken),
        "shots": list(map(_metadata, ranked)),
    }
    return question(SYSTEM if beat.hop else FOOTAGE_SYSTEM, context, _Choices, _MAX_TOKENS)


def _metadata(each: Ranked) -> dict[str, Any]:
    shot = each.shot
    return {
        "id": shot.id,
        "type": shot.type,
        "score": each.score,
        "duration": round(shot.seconds, 1),
        "people": shot.people,
        "size": shot.size,
        "quality": shot.quality,
        "freeLicence": shot.is_free,
        "description": clipped(shot.description, _LONGEST_DESCRIPTION),
        "transcript": shot.transcript and clipped(shot.transcript, _LONGEST_TRANSCRIPT),
        **_of_footage(shot),
    }


def _of_footage(shot: Shot) -> dict[str, Any]:
    if not shot.file or not (logged := shot.logged) or shot.is_clip:
        return {}
    measured = {
        "file": clipped(shot.file.name, _LONGEST_TRANSCRIPT),
        "take": logged.take,
        "sourceIn": logged.source_in,
        "sourceOut": logged.source_out,
        "motion": logged.motion,
        "cameraMovement": logged.camera,
    }
    if not (reading := logged.reading):
        return measured
    description = clipped(reading.description, _LONGEST_DESCRIPTION)
    return measured | reading.model_dump(exclude={"quality"}) | {"description": description}


def read_picks(text: str, beat: Beat, ranked: Sequence[Ranked], notes: list[str]) -> list[Pick]:
    """Those of the model's picks that it was offered, once each. Raises InvalidAnswer if there are none."""
    choices = read_as(_Choices, text).shots
    offered = {each.shot.id: each.shot for each in ranked}
    picks = [Pick(beat, offered.pop(c.id), remark(c.reason)) for c in choices if c.id in offered]
    if not picks:
        raise InvalidAnswer("it names no shot that was offered")
    if len(picks) < len(choices):
        notes.append("Picks that were repeats, or were not among the shots offered, were left out.")
    return picks


def heuristic_picks(beat: Beat, ranked: Sequence[Ranked], seconds: float, pace: float) -> list[Pick]:
    """Open on the proof, then close in on whoever is new to the chain, then bring in other photos."""
    left = [each for each in ranked if not each.shot.file]
    wanted = max(1, min(round(seconds / pace), int(seconds / SHORTEST_SHOT)))
    picks: list[Pick] = []
    # A caption must leave a place for the closing shot.
    while left := [each for each in left if _places(each.shot, pace) + each.shot.is_caption <= wanted]:
        shots, last = [pick.shot for pick in picks], wanted == 1
        best = max(left, key=lambda each: _score(each, beat, shots, last=last))
        left.remove(best)
        wanted -= _places(best.shot, pace)
        picks.append(Pick(beat, best.shot, _reason(best.shot)))
    return picks


def footage_picks(
    beat: Beat, ranked: Sequence[Ranked], earlier: Sequence[Shot], seconds: float, pace: float
) -> list[Pick]:
    """The sentences that best match, in the order in which they were said, and pictures for the time left."""
    # What does not suit is left as a spare, for when the others cannot be stretched to fill the time.
    best = max((each.score for each in ranked), default=0) or 1
    left = [Ranked(e.shot, e.score / best) for e in ranked if e.shot.type in beat.shot_types]
    left = [e for e in left if (e.shot.quality >= _SOFT or e.shot.transcript) and not e.shot.is_filler]
    speech, shots = [each for each in left if each.shot.type == "SOT"], list[Shot]()
    # A chain's photos can give way to speech. Footage alone needs some time for pictures.
    room = seconds * (1.3 if beat.hop else 0.9)
    heard = {shot.origin: shot for shot in earlier if shot.type == "SOT"}
    while speech := [each for each in speech if each.shot.seconds <= room]:
        speech.remove(chosen := max(speech, key=lambda e: _speech_score(e, heard.get(e.shot.origin))))
        shots.append(chosen.shot)
        heard[chosen.shot.origin] = chosen.shot
        seconds, room = seconds - chosen.shot.seconds, room - chosen.shot.seconds
    shots.sort(key=lambda shot: (shot.file and shot.file.name, shot.logged and shot.logged.start))
    # A picture goes first if the film has none yet, then between speakers, and then at the end.
    joins = [shot for before, shot in pairwise(shots) if shot.origin != before.origin]
    places = [*shots[: not earlier], *joins]
    pictures = [each for each in left if each.shot.type != "SOT"]
    sounds = [each.shot for each in ranked if each.shot.type == "SOT"]
    kept_back = _COVERS * bool(sounds) + sum(not shot.size for shot in sounds)
    while len(pictures) > kept_back * bool(shots) and seconds >= pace / 2 * bool(shots):
        at = shots.index(places.pop(0)) if places else len(shots)
        chosen = max(pictures, key=lambda each: _picture_score(each, [*earlier, *shots[:at]]))
        pictures.remove(chosen)
        shots.insert(at, chosen.shot)
        seconds -= min(chosen.shot.seconds, pace)
    reasons = {each.shot.id: "It matches the brief." for each in left if each.score > 0.5}
    return [Pick(beat, shot, reasons.get(shot.id, f"Its quality is {shot.quality:g}.")) for shot in shots]


def _speech_score(each: Ranked, last_of_its_file: Shot | None) -> float:
    """Every speaker gets a turn, and goes on to their next sentence."""
    turn = 0.8 * each.shot.follows(last_of_its_file) if last_of_its_file else 1.5
    return 4 * each.score + each.shot.quality + turn


def _picture_score(each: Ranked, earlier: Sequence[Shot]) -> float:
    shot = each.shot
    score = 2 * each.score + 2 * shot.quality - 0.3 * (shot.seconds < SHORTEST_SHOT)
    if not earlier:
        return score + (shot.type == "GV")
    score -= 3 * (shot.take == earlier[-1].take) + 0.5 * (shot.origin == earlier[-1].origin)
    return score - 0.8 * sum(other.take == shot.take for other in earlier)


def _places(shot: Shot, pace: float) -> int:
    """A picture can be cut to the pace. A caption takes as long as it takes to read."""
    return math.ceil(shot.seconds / pace) if shot.is_caption else 1


def _is_of_newcomer(shot: Shot) -> bool:
    return shot.proof is not None and shot.people == (shot.proof.faces[1].person.name,)


def _score(each: Ranked, beat: Beat, earlier: Sequence[Shot], *, last: bool) -> float:
    shot = each.shot
    score = each.score / 2 + shot.quality / 2 + shot.is_free + (shot.type in beat.shot_types)
    score -= 3 * (shot.quality < _SOFT)
    if not earlier:
        strength = shot.proof.confidence / 100 if shot.proof else 0
        # Strength outweighs a chance match of words, and a free licence outweighs strength.
        return score + 8 * shot.proves_hop + 2 * (shot.type == "GV") + 10 * strength + 2 * shot.is_free
    if _is_of_newcomer(shot):
        # The next hop opens on this person, so their close-up is the hand-over.
        return score + (2 if last else -2)
    new_photo = all(shot.proof != other.proof for other in earlier)
    score += 1.5 * (new_photo and shot.type == "GV") + 0.5 * (shot.type != earlier[-1].type)
    return score - 0.7 * sum((other.type, other.people) == (shot.type, shot.people) for other in earlier)


def _reason(shot: Shot) -> str:
    if shot.type == "SOT":
        return "The source's own words about the photo."
    if shot.type == "GV":
        return "The whole photo, which is the proof."
    if not shot.people:
        return "A detail that an annotation marked."
    return "Both verified faces, closer." if shot.proves_hop else f"A closer look at {shot.people[0]}."
