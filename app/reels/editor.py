"""Runs the three roles in turn, and again if the verifier rejects the cut. Each answer is paid for once."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from app.budget import Call, Wallet
from app.common.llm import LanguageModel, Prompt
from app.errors import BudgetSpent, InvalidAnswer, ServiceError
from app.reels import picker, planner, verifier
from app.reels.assembly import assemble
from app.reels.brief import Brief
from app.reels.picker import Pick
from app.reels.rankers import Ranked, Ranker, shortlist
from app.reels.shots import Shot
from app.reels.verifier import LOWEST_QUALITY, rule_checks, soft_shots
from app.reels.views import Beat, Reel
from app.store import Job
from app.store.documents import Documents
from app.store.retention import DAY

T = TypeVar("T")

_ANSWER = "reel_answer"
_FOOTAGE_SHARE = 0.5
"""Of each hop's time, when the heuristic picks."""


@dataclass(frozen=True)
class PaidAnswers:
    """The answers that one job has paid for. They go when it does."""

    documents: Documents
    job: Job

    async def get(self, key: str) -> str | None:
        found = await self.documents.content(_ANSWER, f"{self.job.id}/{key}", self.job.owner)
        return None if found is None else found.decode()

    async def put(self, key: str, answer: str) -> None:
        job, content = self.job, answer.encode()
        await self.documents.put(
            _ANSWER, job.owner, {}, id=f"{job.id}/{key}", content=content, job_id=job.id, keep_seconds=7 * DAY
        )


@dataclass
class ModelCalls:
    """One job's calls. Each is made at most once, however often the job restarts."""

    model: LanguageModel | None
    wallet: Wallet
    answers: PaidAnswers
    _failure: str | None = None

    async def ask(
        self, role: str, prompt: Prompt, read: Callable[[str], T], notes: list[str], *, keep_back: int = 0
    ) -> T | None:
        """The answer as `read` takes it, or None if the role's heuristic must stand in.

        `keep_back` is how many calls to leave for later roles.
        """
        if self.model is None:
            return None
        key = hashlib.sha256(repr((role, prompt.parts)).encode()).hexdigest()
        why = self._failure or "the budget of model calls ran out"
        try:
            answer = await self.answers.get(key)
            if answer is None and not self._failure and self.wallet.left(Call.LLM) > keep_back:
                answer = (await self.wallet.ask(self.model, prompt)).text
                await self.answers.put(key, answer)
            if answer is not None:
                return await asyncio.to_thread(read, answer)
        except InvalidAnswer as error:
            why = f"the model's answer was dropped, because {error}"
        except BudgetSpent:
            pass
        except ServiceError as error:
            # Each further call would keep the user waiting for the same error.
            why = self._failure = f"the model failed ({error.message.rstrip('.')})"
        notes.append(f"The heuristic stood in for the {role}: {why}.")
        return None


@dataclass(frozen=True)
class Editor:
    brief: Brief
    ranker: Ranker
    model_calls: ModelCalls
    say: Callable[[str], None]
    """Told of each step, in words for the user."""

    async def make(self, notes: Sequence[str] = ()) -> Reel:
        shots = self.brief.shots
        first = await self._draft(shots, list(notes))
        if first.report.approved:
            return first
        self.say("The verifier rejected the first cut. Revising it.")
        if soft_shots(first):
            # A hop needs its whole photo. Poor footage is left out already, unless the time needs it.
            shots = [s for s in shots if s.quality >= LOWEST_QUALITY or s.type == "GV" or s.file]
        second = await self._draft(shots, list(notes), first)
        report = second.report
        if first.report.by == "model" and report.by == "heuristic":
            # The heuristic cannot tell whether a model's objections were met.
            issues = ("No model could review the revision.", *first.report.issues, *report.issues)
            report = report.model_copy(update={"approved": False, "issues": issues})
        return second.model_copy(update={"report": report, "first_report": first.report})

    async def _draft(self, shots: Sequence[Shot], notes: list[str], rejected: Reel | None = None) -> Reel:
        brief = self.brief
        again = " on the revision" if rejected else ""
        opening = [each.shot for each in brief.named if each.place == "open"]

        self.say("Planning the beats.")
        ranked = await self._rank(brief.subject, shots, planner.MAX_SHOTS)
        prompt = planner.plan_prompt(brief, ranked, rejected)
        read = partial(planner.read_plan, brief=brief, notes=notes)
        planned = await self.model_calls.ask(f"planner{again}", prompt, read, notes, keep_back=1)
        beats, unmet = planned or (planner.heuristic_plan(brief), [])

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
        return Reel(
            **dict(edit),
            report=report or verifier.heuristic_review(edit, rules),
            planned_by="model" if planned else "heuristic",
            ranked_by=self.ranker.by,
            notes=tuple(dict.fromkeys(notes)),
            unmet=(*brief.unmet(edit, read_by_model=bool(planned)), *unmet),
            format=brief.asked.format,
        )

    async def _pick(
        self, role: str, beat: Beat, shots: Sequence[Shot], earlier: Sequence[Shot], notes: list[str]
    ) -> list[Pick]:
        taken = [shot.id for shot in earlier]
        free = [shot for shot in shots if shot.hop in (beat.hop, None) and shot.id not in taken]
        if not free:
            return []
        ranked = await self._rank(
            " ".join((beat.title, beat.description, *beat.requirements)), free, picker.MAX_SHOTS
        )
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
            # A working set is sized for a model's context. The heuristic can weigh every shot.
            ranked = await self._rank(brief.subject, footage, len(footage))
            picks += picker.footage_picks(beat, ranked, earlier, seconds, brief.shot_seconds)
        return picks

    async def _rank(self, text: str, shots: Sequence[Shot], limit: int) -> list[Ranked]:
        return await asyncio.to_thread(shortlist, self.ranker, text, shots, limit)
