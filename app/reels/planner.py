"""The planner: turns a brief into beats. It sees a summary of the shots, never all of them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field

from app.common.llm import Prompt, read_as
from app.common.shapes import Shape
from app.common.wording import clipped
from app.reels.brief import LONGEST_CUT, SHORTEST_SHOT, Brief
from app.reels.footage.log import ShotType
from app.reels.phrasing import (
    FOOTAGE_RULES,
    GROUND_RULES,
    LONGEST_TITLE,
    one_line,
    passing_title,
    question,
    remark,
    stock_title,
)
from app.reels.rankers import Ranked
from app.reels.shots import SHOT_TYPES
from app.reels.views import Beat, Reel

MAX_SHOTS = 100
MAX_BEATS = 8
_TOP_OF_EACH_TYPE = 5
_LONGEST_TRANSCRIPT = 100
_LONGEST_DESCRIPTION = 100
_MAX_TOKENS = 2000
_CONTROLS = {"format", "pace", "playful", "open_on", "end_on", "holds"}

_SHORTEST_STORY = 20
"""A shorter cut of footage is one beat."""
_stock_beat = partial(Beat, number=0, hop=0, seconds=0, shot_types=("GV", "CUTAWAY"))
_OPENING = _stock_beat(title="Opening", description="Pictures that set the scene.")
STORY = _stock_beat(title="The story", description="Any speech, with pictures.", shot_types=SHOT_TYPES)
_ENDING = _stock_beat(title="Ending", description="Pictures to close on.")

_CLOSING = """\
Under unmet, quote each wish in the brief that you do not understand or that these shots cannot meet, such \
as music. The user's controls are given: they alone set the length, the shape and the first and last shots, \
so quote a wish about those that they do not meet. If there is a revision, mend its issues."""

SYSTEM = f"""\
You plan a short film that tells a chain of public photos, hop by hop. Write its beats; someone else picks \
the shots. A GV is a whole photo, a CUTAWAY is a crop to faces, and a SOT is speech or a quoted caption. \
Each beat belongs to one hop. Cover every hop, in order, with durations that add up to beatSeconds; the \
opening card and the credits are added for you. Follow the brief in emphasis, pace and tone. A title goes \
on screen: a few plain words in sentence case about photos, links and steps, such as "The next link". A shot \
with no hop is the user's own footage, which may go in any beat. {_CLOSING} {GROUND_RULES}"""

FOOTAGE_SYSTEM = f"""\
You plan a short film from an editor's footage. Write its beats; someone else picks the shots. Give it a \
beginning, a middle and an end, with durations that add up to beatSeconds, and 0 for every hop. Build on \
what is said, if anything is, and follow the brief in subject, pace and tone. Describe each beat in words \
that would describe its shots. {_CLOSING} {FOOTAGE_RULES}"""


class _PlannedBeat(Shape):
    hop: int = 0
    title: str
    description: str
    duration: float = Field(gt=0, le=LONGEST_CUT)
    shot_types: list[ShotType]
    requirements: list[str] = Field(default_factory=list)


class _Plan(Shape):
    beats: list[_PlannedBeat] = Field(min_length=1, max_length=MAX_BEATS)
    unmet: list[str] = Field(default_factory=list)


def beat_json(beat: Beat) -> dict[str, Any]:
    """A beat as the models write and read it."""
    return beat.model_dump(exclude={"seconds"}) | {"duration": beat.seconds}


def plan_prompt(brief: Brief, ranked: Sequence[Ranked], rejected: Reel | None) -> Prompt:
    by_type = {kind: [each for each in ranked if each.shot.type == kind] for kind in SHOT_TYPES}
    context = {
        "task": "plan_reel",
        "brief": brief.asked.brief,
        "duration": brief.seconds,
        "constraints": {
            "hops": [
                {"hop": number, "from": hop.start.name, "to": hop.end.name}
                for number, hop in enumerate(brief.chain.hops if brief.chain else (), 1)
            ],
            "controls": brief.asked.model_dump(include=_CONTROLS),
            "beatSeconds": round(brief.timing.body, 1),
            "mostBeats": MAX_BEATS,
            "shortestShot": SHORTEST_SHOT,
            "longestTitle": LONGEST_TITLE,
        },
        "shotCounts": {kind: len(shots) for kind, shots in by_type.items()},
        "topShots": {kind: list(map(_summary, shots[:_TOP_OF_EACH_TYPE])) for kind, shots in by_type.items()},
    }
    if rejected:
        beats = list(map(beat_json, rejected.beats))
        context["revision"] = {"rejectedBeats": beats, "issues": rejected.report.issues}
    return question(SYSTEM if brief.chain else FOOTAGE_SYSTEM, context, _Plan, _MAX_TOKENS)


def _summary(each: Ranked) -> dict[str, Any]:
    shot = each.shot
    return {
        "hop": shot.hop,
        "score": each.score,
        "description": clipped(shot.description, _LONGEST_DESCRIPTION),
        "transcript": shot.transcript and clipped(shot.transcript, _LONGEST_TRANSCRIPT),
    }


def read_plan(text: str, brief: Brief, notes: list[str]) -> tuple[list[Beat], list[str]]:
    """The model's beats, made to cover every hop in order, and what it left unmet. Raises InvalidAnswer."""
    plan = read_as(_Plan, text)
    if brief.chain:
        beats = []
        for stock in heuristic_plan(brief):
            beats += [
                _checked(beat, stock, brief, notes) for beat in plan.beats if beat.hop == stock.hop
            ] or [stock]
        if [beat.hop for beat in beats] != [beat.hop for beat in plan.beats]:
            notes.append("The planner's beats were mended so that every hop appears, in order.")
    else:
        beats = [_checked(beat, STORY, brief, notes) for beat in plan.beats]
    scale = brief.timing.body / sum(beat.seconds for beat in beats)
    scaled = [
        beat.model_copy(update={"number": number, "seconds": max(round(beat.seconds * scale, 1), 0.1)})
        for number, beat in enumerate(beats, 1)
    ]
    # Only the user's own words are repeated, so the model can claim nothing here.
    quoted = (one_line(wish).strip("“”\"'.") for wish in plan.unmet[:MAX_BEATS])
    said = (wish if wish.casefold() in brief.asked.brief.casefold() else remark(wish) for wish in quoted)
    return scaled, [f"The planner could not follow “{wish}”." for wish in said if wish]


def _checked(planned: _PlannedBeat, stock: Beat, brief: Brief, notes: list[str]) -> Beat:
    """`stock` gives what the model's beat lacks, or may not say."""
    # The language rules guard what is said of a chain's people, and footage alone has none.
    line = remark if brief.chain else one_line
    title = (
        passing_title(planned.title, brief.chain) if brief.chain else one_line(planned.title, LONGEST_TITLE)
    )
    if title is None:
        notes.append("A title broke the language rules, so a plain one took its place.")
    return Beat(
        number=0,
        hop=stock.hop,
        title=title or stock.title,
        description=line(planned.description) or stock.description,
        seconds=planned.duration,
        shot_types=tuple(dict.fromkeys(planned.shot_types)) or stock.shot_types,
        requirements=tuple(filter(None, map(line, planned.requirements[:3]))),
    )


def heuristic_plan(brief: Brief) -> list[Beat]:
    """One beat for each hop, and the same time for each that is not held."""
    if not brief.chain:
        return _story(brief.seconds)
    held = brief.held_hops
    each = (brief.timing.body - sum(held.values())) / (brief.hops - len(held) or 1)
    weights = [held.get(hop, each) for hop in range(1, brief.hops + 1)]
    return [
        Beat(
            number=number,
            hop=number,
            title=stock_title(number, brief.hops, playful=brief.asked.playful),
            description=f"{hop.start.name} and {hop.end.name}, in one photo.",
            seconds=round(brief.timing.body * weight / sum(weights), 1),
            shot_types=SHOT_TYPES,
            requirements=("Show both faces in one shot.",),
        )
        for number, (hop, weight) in enumerate(zip(brief.chain.hops, weights, strict=True), 1)
    ]


def _story(seconds: float) -> list[Beat]:
    """Set the scene, let people speak, and close on a picture."""
    shares = [(_OPENING, 0.1), (STORY, 0.8), (_ENDING, 0.1)] if seconds >= _SHORTEST_STORY else [(STORY, 1)]
    return [
        beat.model_copy(update={"number": number, "seconds": round(seconds * share, 1)})
        for number, (beat, share) in enumerate(shares, 1)
    ]
