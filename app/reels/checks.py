"""What code can tell about a finished edit."""

from collections.abc import Sequence
from itertools import groupby

from app.evidence.chains import DISCLAIMER
from app.reels.brief import Brief
from app.reels.edit import Edit, RuleCheck
from app.reels.shots import Shot
from app.reels.timing import TOLERANCE
from app.reels.wording import passing_title

LOWEST_QUALITY = 0.2
LONGEST_STILL_SECONDS = 15


def rule_checks(edit: Edit, brief: Brief, shots: Sequence[Shot]) -> list[RuleCheck]:
    """The rules that no cut may break. `cutting` keeps them, and this reads its work back."""
    known = {shot.id: shot for shot in shots}
    shown = [cut for cut in edit.cuts if cut.shot_id]
    ids = [cut.shot_id for cut in shown]
    hops = list(range(1, brief.hops + 1))
    proved = {cut.hop for cut in shown if (shot := known.get(cut.shot_id or "")) and shot.proves_hop}
    length, last = sum(cut.seconds for cut in edit.cuts), edit.cuts[-1]
    credited = {source.photo_id for source in edit.sources if source.credit in edit.credits}
    outcomes = {
        "Every shot exists, and none is repeated": set(ids) <= known.keys() and len(set(ids)) == len(ids),
        "Every hop appears, in order, with both faces": (
            [hop for hop, _ in groupby(cut.hop for cut in shown)] == hops and proved == set(hops)
        ),
        "The length is within 5% of the target": abs(length - brief.seconds) <= TOLERANCE * brief.seconds,
        "On-screen titles pass the language rules": all(
            passing_title(cut.heading, brief.chain) == cut.heading for cut in shown
        ),
        "It ends with the credits and the disclaimer": (
            (last.type, last.text) == ("CREDITS", DISCLAIMER) and all(c.photo_id in credited for c in shown)
        ),
    }
    return [RuleCheck(name=name, passed=passed) for name, passed in outcomes.items()]


def soft_shots(edit: Edit) -> list[str]:
    """The ids of shots with too few pixels."""
    return [
        c.shot_id for c in edit.cuts if c.shot_id and c.quality is not None and c.quality < LOWEST_QUALITY
    ]


def long_shots(edit: Edit) -> list[str]:
    return [c.shot_id for c in edit.cuts if c.shot_id and not c.clip_id and c.seconds > LONGEST_STILL_SECONDS]
