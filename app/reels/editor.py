"""Runs the three roles in turn, and once more if the verifier rejects the cut."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from app.reels import picker, planner, verifier
from app.reels.assembly import assemble
from app.reels.brief import Brief
from app.reels.edit import Beat, Edit, Maker, Reel, Report
from app.reels.model_calls import ModelCalls
from app.reels.picker import Pick
from app.reels.ranking import Ranked, Ranker, shortlist
from app.reels.shots import Shot
from app.reels.verifier import LOWEST_QUALITY, rule_checks, soft_shots

_FOOTAGE_SHARE = 0.5
"""Of each hop's time, when the heuristic picks."""


@dataclass(frozen=True)
class _Draft:
    edit: Edit
    report: Report
    planned_by: Maker
    notes: list[str]
    unmet: list[str]


@dataclass(frozen=True)
class Editor:
    brief: Brief
    ranker: Ranker
    model_calls: ModelCalls
    say: Callable[[str], None]
    """Told of each step, in words for the user."""

    async def make(self, notes: Sequence[str] = ()) -> Reel:
        first = final = await self._draft(self.brief.shots, None)
        if not first.report.approved:
            self.say("The verifier rejected the first cut. Revising it.")
            final = await self._revise(first)
        return Reel(
            **dict(final.edit),
            report=final.report,
            first_report=None if final is first else first.report,
            planned_by=final.planned_by,
            ranked_by=self.ranker.by,
            notes=tuple(dict.fromkeys((*notes, *final.notes))),
            unmet=tuple(dict.fromkeys(final.unmet)),
            format=self.brief.asked.format,
        )

    async def _revise(self, first: _Draft) -> _Draft:
        shots = self.brief.shots
        if soft_shots(first.edit):
            # A hop needs its whole photo. Poor footage is left out already, unless the time needs it.
            shots = [s for s in shots if s.quality >= LOWEST_QUALITY or s.type == "GV" or s.file]
        second = await self._draft(shots, first)
        if first.report.by == "model" and second.report.by == "heuristic":
            # The heuristic cannot tell whether a model's objections were met.
            issues = ("No model could review the revision.", *first.report.issues, *second.report.issues)
            return replace(
                second, report=second.report.model_copy(update={"approved": False, "issues": issues})
            )
        return second

    async def _draft(self, shots: Sequence[Shot], rejected: _Draft | None) -> _Draft:
        brief, notes = self.brief, list[str]()
        again = " on the revision" if rejected else ""
        opening = [each.shot for each in brief.named if each.place == "open"]

        self.say("Planning the beats.")
        ranked = await self._rank(brief.subject, shots, planner.MAX_SHOTS)
        revision = (rejected.edit.beats, rejected.report.issues) if rejected else ()
        prompt = planner.plan_prompt(brief, ranked, *revision)
        read = partial(planner.read_plan, brief=brief, notes=notes)
        planned = await self.model_calls.ask(f"planner{again}", prompt, read, notes, keep_back=1)
        beats = planned.beats if planned else planner.heuristic_plan(brief)

        picks: list[Pick] = []
        for beat in beats:
            self.say(f"Picking shots for beat {beat.number} of {len(beats)}.")
            picks += await self._pick(
                f"picker{again}", beat, shots, [*opening, *(pick.shot for pick in picks)], notes
            )
        edit = await asyncio.to_thread(assemble, brief, beats, picks, notes)

        self.say("Reviewing the cut.")
        rules = rule_checks(edit, brief)
        review = partial(verifier.read_review, rules=rules)
        report = await self.model_calls.ask(
            f"verifier{again}", verifier.review_prompt(brief, edit), review, notes
        )
        maker: Maker = "model" if planned else "heuristic"
        unmet = [*brief.unmet(edit, read_by_model=bool(planned)), *(planned.unmet if planned else ())]
        return _Draft(edit, report or verifier.heuristic_review(edit, rules), maker, notes, unmet)

    async def _pick(
        self, role: str, beat: Beat, shots: Sequence[Shot], earlier: Sequence[Shot], notes: list[str]
    ) -> list[Pick]:
        taken = [shot.id for shot in earlier]
        free = [shot for shot in shots if shot.hop in (beat.hop, None) and shot.id not in taken]
        if not free:
            return []
        ranked = await self._rank(picker.beat_text(beat), free, picker.MAX_SHOTS)
        read = partial(picker.read_picks, beat=beat, ranked=ranked, notes=notes)
        picks = await self.model_calls.ask(
            role, picker.pick_prompt(beat, taken, ranked), read, notes, keep_back=1
        )
        return picks or await self._heuristic_picks(beat, free, earlier)

    async def _heuristic_picks(self, beat: Beat, free: Sequence[Shot], earlier: Sequence[Shot]) -> list[Pick]:
        """With no model to turn the brief into requirements, the brief itself ranks the shots."""
        brief, picks = self.brief, []
        seconds = beat.seconds * (1 - brief.clip_seconds / brief.timing.body)
        footage = [shot for shot in free if shot.file and not shot.is_clip]
        if brief.chain:
            filmed = min(seconds * _FOOTAGE_SHARE, sum(shot.seconds for shot in footage))
            photos = [shot for shot in free if not shot.file]
            ranked = await self._rank(f"{brief.subject} {beat.description}", photos, picker.MAX_SHOTS)
            picks = picker.heuristic_picks(beat, ranked, seconds - filmed, brief.shot_seconds)
            earlier, seconds = [*earlier, *(pick.shot for pick in picks)], filmed
        if footage:
            # A working set is sized for a model's context. A long beat needs more shots than that.
            ranked = await self._rank(brief.subject, footage, max(picker.MAX_SHOTS, round(seconds)))
            picks += picker.footage_picks(beat, ranked, earlier, seconds, brief.shot_seconds)
        return picks

    async def _rank(self, text: str, shots: Sequence[Shot], limit: int) -> list[Ranked]:
        return await asyncio.to_thread(shortlist, self.ranker, text, shots, limit)
