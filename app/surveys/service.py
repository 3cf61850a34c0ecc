"""The survey as a kind of job: checking its list, running it, and writing what it found."""

import asyncio
import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from app.budget import UNLIMITED
from app.chains.batches import ListResolver
from app.chains.exports import HOP_COLUMNS, hop_cells
from app.chains.service import avoiding_others
from app.common.callers import Caller
from app.common.rate_limits import Requester, on_behalf_of
from app.common.shapes import Event
from app.common.wording import count
from app.errors import Conflict
from app.evidence.graph import Chain
from app.evidence.views import ChainView, HopView, PersonView
from app.exports.formats import EVIDENCE_FORMATS, PACK, Export, Format, Network, Part
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared
from app.jobs.running import Ending, Run
from app.names.lookup import require_not_avoided
from app.search.events import NarrationEvent
from app.search.finder import open_finder
from app.search.knowledge import Knowledge
from app.search.narration import Narrator
from app.store import Job, Status
from app.store.redaction import Traces
from app.surveys.findings import Findings, Plan, of_survey
from app.surveys.run import Survey
from app.surveys.views import NewSurvey, SurveyDocument, SurveyProgressEvent, SurveyView, Tally
from app.wiring import Product

NAMES_SECONDS = 20.0
"""A list whose names take longer than this to check is checked by the job, which has no caller waiting."""
MAX_PACKED_EDGES = 1000
_SECONDS_BETWEEN_REPORTS = 1.0


class _Reporter:
    """The narrator's journal. It keeps the narration, and sums up the thousands of other events."""

    def __init__(self, run: Run, known: Knowledge) -> None:
        self._run, self._known = run, known
        self._stage, self._read, self._told_at = "Reading about the list", 0, -math.inf

    @property
    def tally(self) -> Tally:
        graph = self._known.graph
        unseen = sum(not self._known.is_sighted(person) for person in self._known.named)
        return Tally(read=self._read, sighted=len(graph.people) - unseen, photos=len(graph.photos))

    def emit(self, event: Event) -> None:
        if isinstance(event, NarrationEvent):
            self._run.journal.emit(event)
        self.report(self._stage, self._read)

    def report(self, stage: str, read: int) -> None:
        is_due = stage != self._stage or time.monotonic() > self._told_at + _SECONDS_BETWEEN_REPORTS
        self._stage, self._read = stage, read
        if is_due:
            self._told_at, spent = time.monotonic(), self._run.wallet.ledger.spent
            self._run.journal.emit(SurveyProgressEvent(stage=stage, tally=self.tally, spent=spent))


class Surveys(JobKind[NewSurvey, SurveyView]):
    name, plural, path = "survey", "surveys", "/api/surveys"
    request_type = NewSurvey
    view_type = SurveyView
    document_type = SurveyDocument
    event_types = (NarrationEvent, SurveyProgressEvent)
    formats = EVIDENCE_FORMATS
    trusted_only = True
    rejoins = True
    pool_size = 2
    exports_at_once = 1

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._services = product.search_services
        self._people = product.people
        self._lookups = product.lookups

    async def prepare(self, caller: Caller, new: NewSurvey, source_id: str | None) -> Prepared:
        avoided = await self._people.to_avoid(caller, new.options.avoid, as_typed=new.options.as_typed)
        plan = Plan(typed=new.people, grow=new.grow, title=new.title, options=new.options, avoided=avoided)
        with suppress(TimeoutError):
            async with asyncio.timeout(NAMES_SECONDS):
                plan = await self._checked(caller, plan)
        return Prepared(plan, UNLIMITED.model_copy(update={"usd": new.usd}), has_ceilings=False)

    async def _checked(self, caller: Caller, plan: Plan) -> Plan:
        people = await ListResolver(self._people, caller, as_typed=plan.options.as_typed).everyone(plan.typed)
        require_not_avoided(people, plan.avoided, "on the list")
        return plan.model_copy(update={"people": tuple(people), "typed": ()})

    async def run(self, run: Run) -> Ending:
        job, plan = run.job, Plan.model_validate(run.job.request)
        if plan.typed:
            run.journal.emit(NarrationEvent(text="Checking the names. Nothing is spent until that is done."))
            plan = await self._checked(Caller("member", job.owner, job.client or job.owner), plan)
            await self._store.batches.revise(job, plan)
        known = plan.new_knowledge()
        reporter = _Reporter(run, known)
        narrator = Narrator(reporter, known, run.wallet.ledger)
        store = self._store.for_search(job, plan.options.reuse, plan.options.photo_filter)
        with _freeing_memory(plan), on_behalf_of(Requester(job.owner)), run.wallet.charging_extra_calls():
            async with open_finder(known, self._services, store, run.wallet, narrator) as finder:
                await Survey(finder, plan.grow, reporter.report).run()
        return Ending(Status.DONE, reporter.tally)

    async def view(self, caller: Caller, job: Job) -> SurveyView:
        plan = Plan.model_validate(job.request)
        return SurveyView(
            **self.common_fields(caller, job),
            title=plan.heading,
            people=tuple(map(PersonView.of, plan.people)),
            usd=job.budgets.usd,
            grow=plan.grow,
            options=plan.options,
            tally=job.result,
        )

    async def findings(self, caller: Caller, job: Job, *around: str, whole: bool = False) -> Findings:
        """The edges of the people with these ids, which by default are those on the list."""
        if not job.status.ended:
            raise Conflict("still_running", "The survey is still running. Wait for it, or stop it.")
        self._lookups.take(caller.client)
        plan = Plan.model_validate(job.request)
        if not whole:
            return await of_survey(self._store, job, around or [person.id for person in plan.people])
        with _freeing_memory(plan):
            return await of_survey(self._store, job, None)

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        findings = await self.findings(caller, job, whole=format is not PACK)
        return await asyncio.to_thread(_export, await self.view(caller, job), findings, format)

    @classmethod
    def title(cls, job: Job) -> str:
        return Plan.model_validate(job.request).heading

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job | None:
        plan = Plan.model_validate(job.request)
        people, typed = traces.without(plan.people), [n for n in plan.typed if not traces.is_mentioned(n)]
        changes = avoiding_others(plan.options, plan.avoided, traces) | {"people": people, "typed": (*typed,)}
        return job.edited(request=plan.model_copy(update=changes)) if people or typed else None


@contextmanager
def _freeing_memory(plan: Plan) -> Iterator[None]:
    """A grown survey's graph is hundreds of megabytes in cycles, which Python may leave for a long time."""
    try:
        yield
    finally:
        if plan.grow:
            asyncio.get_running_loop().call_later(1, gc.collect)


def _export(survey: SurveyView, findings: Findings, format: Format) -> Export:
    edges, threshold = findings.edges, survey.options.confidence_threshold
    summary, parts = None, []
    if format is PACK:
        edges = sorted(edges, key=lambda edge: bool(edge.doubt))[:MAX_PACKED_EDGES]
        summary = (
            f"This pack holds {len(edges)} of the {len(findings.edges)} edges of the people on the list."
        )
        for edge in edges:
            doubt = f"In doubt. {edge.doubt.reason}" if edge.doubt else None
            heading = f"{edge.start.name} and {edge.end.name}"
            parts.append(
                Part(heading, ChainView.of(Chain((edge,)), threshold), doubt, unconfirmed=bool(doubt))
            )

    def hops(*, in_doubt: bool) -> Iterator[HopView]:
        """One at a time, since a grown survey's would not fit in memory beside its photos."""
        return (HopView.of(edge, threshold) for edge in edges if bool(edge.doubt) == in_doubt)

    ends = {end.id: end for edge in edges for end in (edge.start, edge.end)}
    people = [*survey.people, *map(PersonView.of, ends.values())]
    doubted = sum(bool(edge.doubt) for edge in edges)
    small_print = {"disclaimer": survey.disclaimer, "notice": survey.notice}
    documented, tabled = (chain(hops(in_doubt=False), hops(in_doubt=True)) for _ in range(2))
    return Export(
        kind="survey",
        id=survey.id,
        notice=survey.notice,
        document=SurveyDocument(**dict(survey), companions=findings.companions, edges=documented),
        columns=(*HOP_COLUMNS, *small_print),
        rows=(hop_cells(hop) | small_print for hop in tabled),
        network=Network(people, hops(in_doubt=False), hops(in_doubt=True)),
        title=survey.title,
        outcome=f"{count(len(edges) - doubted, 'sure edge')}, and {doubted} in doubt",
        summary=summary,
        parts=parts,
    )


KINDS = (Surveys,)
