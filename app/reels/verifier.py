"""The verifier: reviews the cut as a whole, and checks the rules. It cannot search for more shots."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from pydantic import Field

from app.common.llm import Prompt, read_as
from app.common.wording import clipped
from app.evidence.graph import DISCLAIMER, Chain
from app.reels.brief import TOLERANCE, Brief
from app.reels.footage.log import frame_count
from app.reels.phrasing import FOOTAGE_RULES, GROUND_RULES, passing_title, question, remarks
from app.reels.planner import beat_json
from app.reels.shots import Shot
from app.reels.views import Cut, Edit, Report, RuleCheck, Scores

LOWEST_QUALITY = 0.2
LONGEST_STILL_SECONDS = 15

_MAX_TOKENS = 2000
# Every pick must fit Llama's context, however many there are.
_CHARACTERS_FOR_ALL_PICKS = 12_000

_SCORING = """\
Give whole scores from 1 to 10 for narrativeFlow, briefCompliance, technicalQuality and broadcastStandards. \
List strengths, issues and recommendations, each one short sentence. Set approved to false only for an issue \
that a new cut of such shots could mend."""

SYSTEM = f"""\
You review the cut of a short film that tells a chain of public photos. Judge only the plan and the picks \
given; you cannot ask for other shots. An opening card, the credits and a disclaimer are added by code. \
{_SCORING} {GROUND_RULES}"""

FOOTAGE_SYSTEM = f"""\
You review the cut of a short film made from an editor's footage. Judge only the plan and the picks given; \
you cannot ask for other shots. {_SCORING} {FOOTAGE_RULES}"""


class _Review(Scores):
    strengths: list[str]
    issues: list[str]
    recommendations: list[str]
    approved: bool = Field(strict=True)


def review_prompt(brief: Brief, edit: Edit) -> Prompt:
    shown = [cut for cut in edit.cuts if cut.shot_id]
    longest = _CHARACTERS_FOR_ALL_PICKS // (2 * len(shown))
    picks = [
        {
            "beat": cut.beat,
            "id": cut.shot_id,
            "type": cut.type,
            "duration": cut.seconds,
            "quality": cut.quality,
            "onScreen": clipped(cut.text, longest),
            "reason": clipped(cut.reason, longest),
        }
        for cut in shown
    ]
    context = {
        "task": "verify_reel",
        "brief": brief.asked.brief,
        "plan": {"duration": edit.seconds, "beats": list(map(beat_json, edit.beats))},
        "picks": picks,
    }
    return question(SYSTEM if brief.chain else FOOTAGE_SYSTEM, context, _Review, _MAX_TOKENS)


def read_review(text: str, rules: Sequence[RuleCheck]) -> Report:
    """Raises InvalidAnswer. A model cannot approve a cut that breaks a rule."""
    review = read_as(_Review, text)
    return Report(
        by="model",
        approved=review.approved and all(rule.passed for rule in rules),
        scores=Scores(**dict(review)),
        strengths=remarks(review.strengths),
        issues=remarks(review.issues),
        recommendations=remarks(review.recommendations),
        checks=tuple(rules),
    )


def heuristic_review(edit: Edit, rules: Sequence[RuleCheck]) -> Report:
    """Only what can be measured."""
    checks, recommendations = list(rules), []
    issues = [f"This rule is broken: {rule.name}." for rule in rules if not rule.passed]

    def check(name: str, failing: Sequence[str], fault: str, remedy: str) -> None:
        checks.append(RuleCheck(name=name, passed=not failing))
        if failing:
            issues.append(f"These shots {fault}: {', '.join(failing)}.")
            recommendations.append(remedy)

    if edit.people:
        name = f"No picture is enlarged more than {1 / LOWEST_QUALITY:g} times"
        check(name, soft_shots(edit), "will look blurred", "Look for a chain with larger photos.")
        stills = (cut for cut in edit.cuts if not cut.clip_id and not cut.excerpt)
        long = [cut.shot_id for cut in stills if cut.shot_id and cut.seconds > LONGEST_STILL_SECONDS]
        name = f"No picture is held for more than {LONGEST_STILL_SECONDS} seconds"
        check(name, long, "are held for too long", "Ask for a shorter reel: there are too few photos.")
    else:
        name = "No shot is nearly black, blank or blurred"
        check(name, soft_shots(edit), "will look poor", "Ask for a shorter cut, or add footage.")
    return Report(
        by="heuristic", approved=not issues, issues=issues, recommendations=recommendations, checks=checks
    )


def rule_checks(edit: Edit, brief: Brief) -> list[RuleCheck]:
    """The rules that no cut may break. `assembly` keeps them, and this reads its work back."""
    known = {shot.id: shot for shot in (*brief.shots, *(each.shot for each in brief.named))}
    shown = [cut for cut in edit.cuts if cut.shot_id]
    ids = [*(cut.shot_id for cut in shown), *(cut.cover.shot_id for cut in shown if cut.cover)]
    length = sum(cut.seconds for cut in edit.cuts)
    outcomes = {
        "Every shot exists, and none is repeated": set(ids) <= known.keys() and len(set(ids)) == len(ids),
        "The length is within 5% of the target": abs(length - brief.seconds) <= TOLERANCE * brief.seconds,
    }
    if brief.chain:
        outcomes |= _chain_outcomes(edit, brief.chain, known)
    if edit.footage:
        where = "between sentences" if all(file.transcribed_by for file in edit.footage) else "at pauses"
        outcomes[f"Speech is cut only {where}"] = all(
            _spares_speech(cut, known[cut.shot_id]) for cut in shown if cut.shot_id in known
        )
    return [RuleCheck(name=name, passed=passed) for name, passed in outcomes.items()]


def _chain_outcomes(edit: Edit, chain: Chain, known: Mapping[str, Shot]) -> dict[str, bool]:
    shown, last = [cut for cut in edit.cuts if cut.shot_id], edit.cuts[-1]
    hops = list(range(1, len(chain.hops) + 1))
    # A shot that the reel opens or ends on stands outside the hops.
    told = [cut for cut in shown if cut.hop]
    proved = {cut.hop for cut in told if (shot := known.get(cut.shot_id or "")) and shot.proves_hop}
    credited = {None, *(source.photo_id for source in edit.sources if source.credit in edit.credits)}
    return {
        "Every hop appears, in order, with both faces": (
            [hop for hop, _ in groupby(cut.hop for cut in told)] == hops and proved == set(hops)
        ),
        "On-screen titles pass the language rules": all(
            passing_title(cut.heading, chain) == cut.heading for cut in told
        ),
        "It ends with the credits and the disclaimer": (
            (last.type, last.text) == ("CREDITS", DISCLAIMER) and all(c.photo_id in credited for c in shown)
        ),
    }


def _spares_speech(cut: Cut, shot: Shot) -> bool:
    if not (cut.excerpt and shot.file and (logged := shot.logged)) or cut.excerpt.muted:
        return True
    if shot.type != "SOT":
        return not logged.muted
    end = cut.excerpt.start + frame_count(cut.seconds, shot.file.rate)
    # A frame of the cut may be as long as three of the file's.
    pauses = (*logged.pauses, (logged.end - 3, logged.end))
    return cut.excerpt.start == logged.start and any(first <= end <= last for first, last in pauses)


def soft_shots(edit: Edit) -> list[str]:
    """The ids of shots with too few pixels, or too poor a picture."""
    return [
        c.shot_id for c in edit.cuts if c.shot_id and c.quality is not None and c.quality < LOWEST_QUALITY
    ]
