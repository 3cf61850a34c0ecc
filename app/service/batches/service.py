"""Starts and runs a batch of searches, and gives each row the result of its search as it stands now."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from app.budget import Budgets
from app.common.callers import Caller
from app.common.shapes import as_asked
from app.evidence.verdicts import remaining
from app.evidence.views import PersonView
from app.jobs import Ending, Run
from app.jobs.batches import BatchProgressEvent, BatchService, Row, missing_row, report_progress
from app.jobs.service import JobManager
from app.search.request import EarlierChain, SearchRequest
from app.service.batches.plan import ListResolver, Plan, PlannedRow
from app.service.batches.views import BatchRow, BatchSummary, BatchView, NewBatch, RowEvent, unchecked_photos
from app.service.people import People, require_not_avoided, require_passable
from app.service.searches import DEMO_NOTICE, Searches, SearchView
from app.store import Job, Status
from app.store.jobs import SEARCH

_NO_CALLS = Budgets(search_calls=0, rekognition_calls=0, llm_calls=0, free_calls=0)
_NO_MONEY = "The budget ran out before this row could be searched."


class Batches(BatchService[BatchView]):
    kind = "batch"
    view_type = BatchView
    event_types = (BatchProgressEvent, RowEvent)

    def __init__(self, jobs: JobManager, searches: Searches, people: People, *, demo: bool) -> None:
        super().__init__(jobs)
        self._searches = searches
        self._people = people
        self._demo = demo

    async def start(self, caller: Caller, new: NewBatch, *, idempotency_key: str | None = None) -> BatchView:
        """Raises BadInput or a Refusal for what concerns every row. Other names are resolved later."""
        asked = f"{self.kind} {as_asked(new)}"
        if job := await self._earlier(caller, asked, idempotency_key, new.usd):
            return await self.view(caller, job)
        options = new.options.model_copy(update={"budgets": self._jobs.allowed(new.options.budgets)})
        resolver = ListResolver(self._people, caller, as_typed=options.as_typed)
        to = await resolver.person(new.to) if new.to else None
        avoided = await self._people.to_avoid(caller, options.avoid, as_typed=options.as_typed)
        require_not_avoided([to] if to else [], avoided)
        via = await self._people.named(caller, options.via, as_typed=options.as_typed)
        require_passable(via, [to] if to else [], avoided)
        pairs = [(name, new.to) for name in new.people] if new.to else new.pairs
        rows = tuple(PlannedRow(typed_a=a, typed_b=b, b=to) for a, b in pairs)
        plan = Plan(rows=rows, to=to, options=options, avoided=tuple(avoided), via=via)
        return await self.view(caller, await self._submit(caller, plan, new.usd, asked, idempotency_key))

    async def recent(self, caller: Caller, *, limit: int = 20) -> list[BatchSummary]:
        """The caller's own, newest first."""
        caller.require_entry()
        jobs = await self._store.jobs.owned_by(caller.owner, kind=self.kind, limit=limit)
        return list(map(summary_of, jobs))

    async def run(self, run: Run) -> Ending:
        batch = run.job
        owner = Caller("member", batch.owner, batch.client or batch.owner)
        plan = Plan.model_validate(batch.request)
        if not plan.resolved:
            resolver = ListResolver(self._people, owner, as_typed=plan.options.as_typed)
            plan = await resolver.resolve(plan, partial(report_progress, run, "Checking the names"))
            await self._store.batches.revise(batch, plan)
        for number, planned in enumerate(plan.rows, 1):
            if planned.problem:
                run.journal.emit(RowEvent(row=await self._row(owner, batch, number, planned, ())))

        async def describe(job: Job) -> list[RowEvent]:
            if job.parent_id and job.status is not Status.FOUND:
                return []
            searches = await self._store.batches.rows(batch.id, number=job.batch_row)
            return [
                RowEvent(row=await self._row(owner, batch, number, planned, searches))
                for number, planned in enumerate(plan.rows, 1)
                if planned.search_row == job.batch_row
            ]

        failure = await self._run_rows(run, "Searching", _searches_of(plan), describe)
        if plan.options.reuse:
            await self._run_rows(
                run, "Looking for shorter chains", await self._last_pass(owner, batch), describe
            )
        return Ending(Status.FAILED if failure else Status.DONE, error=failure)

    async def _last_pass(self, owner: Caller, batch: Job) -> list[Row]:
        """For each row that could do better, a search that may use the stored evidence and nothing else."""
        rows = []
        for job in await self._store.batches.rows(batch.id):
            if job.parent_id or job.batch_row is None or job.status is Status.CANCELLED:
                continue
            request = SearchRequest.model_validate(job.request)
            changes: dict[str, object] = {
                "options": request.options.model_copy(update={"budgets": _NO_CALLS})
            }
            search = await self._searches.view(owner, job)
            if chain := search.chain and remaining(search.chain):
                if len(chain.hops) == len(request.via) + 1:
                    continue
                ids = tuple(person.id for person in chain.people)
                earlier = EarlierChain(person_ids=ids, bottleneck_confidence=chain.bottleneck_confidence)
                changes |= {"goal": "shorter", "earlier": (earlier,)}
            rows.append(Row(job.batch_row, SEARCH, request.model_copy(update=changes), _NO_CALLS, job.id))
        return rows

    async def view(self, caller: Caller, job: Job) -> BatchView:
        plan = Plan.model_validate(job.request)
        searches = defaultdict[int | None, list[Job]](list)
        for search in await self._store.batches.rows(job.id):
            searches[search.batch_row].append(search)
        rows = [
            await self._row(caller, job, number, planned, searches[planned.search_row])
            for number, planned in enumerate(plan.rows, 1)
        ]
        return BatchView(
            id=job.id,
            status=job.status.value,
            to=plan.to and PersonView.of(plan.to),
            rows=tuple(rows),
            usd=job.budgets.usd,
            spent=job.spent,
            options=plan.options,
            error=job.error,
            demo=self._demo,
            notice=DEMO_NOTICE if self._demo else None,
            created_at=job.created_at,
            ended_at=job.ended_at,
        )

    async def _row(
        self, caller: Caller, batch: Job, number: int, planned: PlannedRow, searches: Sequence[Job]
    ) -> BatchRow:
        row = partial(
            BatchRow,
            number=number,
            typed_a=planned.typed_a,
            typed_b=planned.typed_b,
            person_a=planned.a and PersonView.of(planned.a),
            person_b=planned.b and PersonView.of(planned.b),
        )
        if problem := planned.problem:
            choices = tuple(map(PersonView.of, problem.choices))
            return row(status=problem.status, message=problem.message, choices=choices)
        if not searches:
            status, message = missing_row(batch)
            return row(status=status, message=message)

        first = shown = await self._searches.view(caller, searches[0])
        for job in searches[1:]:
            if job.status is Status.FOUND and _improves(
                again := await self._searches.view(caller, job), shown
            ):
                shown = again
        if "usd" in shown.spent_budgets and not shown.spent.usd:
            return row(status="skipped", message=_NO_MONEY, search_id=shown.id)
        return row(
            status="running" if shown.status == "queued" else shown.status,
            chain=shown.chain,
            hops=len(shown.chain.hops) if shown.chain else None,
            message=(shown.chain.warning or shown.outcome) if shown.chain else shown.current_summary,
            from_last_pass=shown is not first,
            search_id=shown.id,
            # A row that repeats an earlier one has spent nothing.
            **({"spent": first.spent} if planned.search_row == number else {}),
        )


def summary_of(batch: Job) -> BatchSummary:
    plan = Plan.model_validate(batch.request)
    return BatchSummary(
        id=batch.id,
        status=batch.status.value,
        to=plan.to and PersonView.of(plan.to),
        row_count=len(plan.rows),
        spent=batch.spent,
        created_at=batch.created_at,
    )


def _searches_of(plan: Plan) -> list[Row]:
    request = partial(
        SearchRequest, options=plan.options, avoided=plan.avoided, via=plan.via, unattended=True
    )
    return [
        Row(number, SEARCH, request(person_a=row.a, person_b=row.b), plan.options.budgets)
        for number, row in enumerate(plan.rows, 1)
        if row.a and row.b and row.search_row == number
    ]


def _improves(later: SearchView, earlier: SearchView) -> bool:
    """The last pass cannot pay for a scene check, so a shorter chain must not be less well checked."""
    new, old = (search.chain and remaining(search.chain) for search in (later, earlier))
    if not (new and old):
        return bool(new)
    return len(new.hops) < len(old.hops) and unchecked_photos(new) <= unchecked_photos(old)
