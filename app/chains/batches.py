"""Many searches at once. The names are turned into people first, before anything is spent."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from app.chains.exports import batch_export
from app.chains.service import Searches, as_earlier, avoiding_others
from app.chains.views import (
    BatchRow,
    BatchSummary,
    BatchView,
    NameProblem,
    NewBatch,
    RowEvent,
    RowSearch,
    SearchView,
    spelt_choices,
    unchecked_photos,
)
from app.common.callers import Caller
from app.common.shapes import Shape
from app.common.wording import count
from app.errors import BadInput, Conflict, NotFound, ServiceError
from app.evidence.people import Person, UnresolvedName
from app.evidence.verdicts import remaining
from app.evidence.views import PersonView
from app.exports.formats import EVIDENCE_FORMATS, Export, Format
from app.jobs.batching import BatchKind, BatchProgressEvent, Row, missing_row, prepared_batch, report_progress
from app.jobs.kinds import digest_of
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending, Run
from app.names.lists import given_name_first
from app.names.lookup import People, require_not_avoided, require_passable, require_two_people
from app.search.request import Options, SearchRequest
from app.store import Job, Status
from app.store.jobs import SEARCH
from app.store.redaction import REMOVED, Traces
from app.wiring import Product

# Wikidata gives the records of this many people in one call, where one at a time would take a call each.
_NAMES_AT_ONCE = 10
_STATUSES: dict[str, NameProblem] = {"unknown_name": "unknown", "ambiguous_name": "ambiguous"}

_HOLDING = ("stands", "weakened")
_NO_CALLS = budgets_for()
_NO_MONEY = "The budget ran out before this row could be searched."


class RowProblem(Shape):
    status: NameProblem
    message: str
    choices: tuple[Person, ...] = ()

    @classmethod
    def of(cls, error: BadInput) -> "RowProblem":
        choices = error.choices if isinstance(error, UnresolvedName) else ()
        return cls(status=_STATUSES.get(error.code, "invalid"), message=error.message, choices=choices)


class PlannedRow(Shape):
    typed_a: str
    typed_b: str
    a: Person | None = None
    b: Person | None = None
    problem: RowProblem | None = None
    search_row: int | None = None
    """The number of the row whose search answers it: its own, unless an earlier row has the same pair."""


class BatchPlan(Shape):
    """What the batch's job holds."""

    rows: tuple[PlannedRow, ...]
    to: Person | None = None
    options: Options
    avoided: tuple[Person, ...] = ()
    via: tuple[Person, ...] = ()
    resolved: bool = False

    def request(self, a: Person, b: Person) -> SearchRequest:
        steering = {"options": self.options, "avoided": self.avoided, "via": self.via}
        return SearchRequest(person_a=a, person_b=b, unattended=True, **steering)


class ListResolver:
    def __init__(self, people: People, caller: Caller, *, as_typed: bool) -> None:
        self._people = people
        self._caller = caller
        self._as_typed = as_typed

    async def person(self, typed: str) -> Person:
        """Raises BadInput, or ServiceError if the name cannot be checked."""
        turned = given_name_first(typed)
        if turned:
            try:
                return await self._checked(turned)
            except UnresolvedName as error:
                if error.code != "unknown_name":
                    raise
                # A few names, such as "Tyler, the Creator", have a comma of their own.
                with suppress(UnresolvedName):
                    return await self._checked(typed)
                if not self._as_typed:
                    raise
        return await self._checked(turned or typed, as_typed=self._as_typed)

    async def resolve(self, plan: BatchPlan, on_progress: Callable[[int, int], None]) -> BatchPlan:
        """Raises ServiceError if the names cannot be checked."""
        known: dict[str, Person | BadInput] = {plan.rows[0].typed_b: plan.to} if plan.to else {}
        typed = (name for row in plan.rows for name in (row.typed_a, row.typed_b) if name not in known)
        known |= await self._resolve_all(typed, on_progress)

        first_rows: dict[tuple[str, str], int] = {}
        rows = []
        for number, row in enumerate(plan.rows, 1):
            planned = _paired(row, (known[row.typed_a], known[row.typed_b]), plan)
            if planned.a and planned.b and not planned.problem:
                search_row = first_rows.setdefault((planned.a.id, planned.b.id), number)
                planned = planned.model_copy(update={"search_row": search_row})
            rows.append(planned)
        return plan.model_copy(update={"rows": tuple(rows), "resolved": True})

    async def everyone(self, typed: Iterable[str]) -> list[Person]:
        """Each person once. Raises BadInput, which tells of every name in doubt, or ServiceError."""
        found = (await self._resolve_all(typed, lambda *_: None)).values()
        errors = [each for each in found if isinstance(each, BadInput)]
        if errors[1:]:
            lines = (f"{p.message} {'; '.join(spelt_choices(p.choices))}" for p in map(RowProblem.of, errors))
            raise BadInput(errors[0].code, "\n".join(map(str.strip, lines)))
        if errors:
            raise errors[0]
        return list({each.id: each for each in found if isinstance(each, Person)}.values())

    async def _resolve_all(
        self, typed: Iterable[str], on_progress: Callable[[int, int], None]
    ) -> dict[str, Person | BadInput]:
        names, found = list(dict.fromkeys(typed)), dict[str, Person | BadInput]()
        for start in range(0, len(names), _NAMES_AT_ONCE):
            on_progress(start, len(names))
            some = names[start : start + _NAMES_AT_ONCE]
            # This only fills the cache, since it stops at the first name that is in doubt.
            with suppress(BadInput, ServiceError):
                await self._people.listed(
                    self._caller, [given_name_first(n) or n for n in some], as_typed=True
                )
            for name in some:
                try:
                    found[name] = await self.person(name)
                except BadInput as error:
                    found[name] = error
        on_progress(len(names), len(names))
        return found

    async def _checked(self, name: str, *, as_typed: bool = False) -> Person:
        (person,) = await self._people.listed(self._caller, [name], as_typed=as_typed)
        # While Wikidata is down a name comes back as typed. One search may risk that, but not hundreds.
        if person.id.startswith("name:") and not as_typed:
            if self._as_typed:
                raise UnresolvedName("unknown_name", "Wikidata is not answering.", typed=name)
            raise ServiceError(
                "wikidata",
                "unavailable",
                "Wikidata is not answering, so the names cannot be checked. Nothing has been spent.",
                remedy="Try again in a few minutes, or search for the names as typed (--as-typed).",
                retryable=True,
            )
        return person


def _paired(row: PlannedRow, ends: Iterable[Person | BadInput], plan: BatchPlan) -> PlannedRow:
    a, b = (RowProblem.of(end) if isinstance(end, BadInput) else end for end in ends)
    problem = next((end for end in (a, b) if isinstance(end, RowProblem)), None)
    if isinstance(a, RowProblem) and isinstance(b, RowProblem) and a != b:
        problem = RowProblem(
            status=a.status, message=f"{a.message} {b.message}", choices=(*a.choices, *b.choices)
        )
    if isinstance(a, Person) and isinstance(b, Person):
        try:
            require_two_people(a, b)
            require_not_avoided((a, b), plan.avoided)
            require_passable(plan.via, (a, b), plan.avoided)
        except BadInput as error:
            problem = RowProblem.of(error)
    first, second = (end if isinstance(end, Person) else None for end in (a, b))
    return row.model_copy(update={"a": first, "b": second, "problem": problem})


class Batches(BatchKind[NewBatch, BatchView]):
    name, plural, path = "batch", "batches", "/api/batches"
    request_type = NewBatch
    view_type = BatchView
    summary_type = BatchSummary
    event_types = (BatchProgressEvent, RowEvent)
    formats = EVIDENCE_FORMATS

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._searches = product.service(Searches)
        self._people = product.people

    async def prepare(self, caller: Caller, new: NewBatch, source_id: str | None) -> Prepared:
        """Raises BadInput for what concerns every row. Other names are resolved later."""
        options = new.options.model_copy(update={"budgets": self._jobs.allowed(new.options.budgets)})
        resolver = ListResolver(self._people, caller, as_typed=options.as_typed)
        to = await resolver.person(new.to) if new.to else None
        avoided, via = await self._searches.steering(caller, options, [to] if to else [])
        pairs = [(name, new.to) for name in new.people] if new.to else new.pairs
        rows = tuple(PlannedRow(typed_a=a, typed_b=b, b=to) for a, b in pairs)
        return prepared_batch(BatchPlan(rows=rows, to=to, options=options, avoided=avoided, via=via), new.usd)

    async def run(self, run: Run) -> Ending:
        batch = run.job
        owner = Caller("member", batch.owner, batch.client or batch.owner)
        plan = BatchPlan.model_validate(batch.request)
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
                changes |= {"goal": "shorter", "earlier": (as_earlier(chain),)}
            rows.append(Row(job.batch_row, SEARCH, request.model_copy(update=changes), _NO_CALLS, job.id))
        return rows

    async def view(self, caller: Caller, job: Job) -> BatchView:
        plan = BatchPlan.model_validate(job.request)
        searches = defaultdict[int | None, list[Job]](list)
        for search in await self._store.batches.rows(job.id):
            searches[search.batch_row].append(search)
        for number, search in await self._store.batches.later_searches(job.id):
            searches[number].append(search)
        rows = [
            await self._row(caller, job, number, planned, searches[planned.search_row or number])
            for number, planned in enumerate(plan.rows, 1)
        ]
        return BatchView(
            **self.common_fields(caller, job),
            to=plan.to and PersonView.of(plan.to),
            rows=tuple(rows),
            usd=job.budgets.usd,
            options=plan.options,
        )

    async def search_row(
        self, caller: Caller, batch_id: str, number: int, names: RowSearch, idempotency_key: str | None
    ) -> SearchView:
        batch = await self.controlled(caller, batch_id)
        digest = digest_of(f"{batch_id} {number} {names.model_dump_json()}")
        if job := await self._jobs.repeated(caller, idempotency_key, digest):
            return await self._searches.view(caller, job)
        plan, view = BatchPlan.model_validate(batch.request), await self.view(caller, batch)
        if not 0 < number <= len(view.rows):
            raise NotFound(f"This batch has {count(len(view.rows), 'row')}.")
        if (row := view.rows[number - 1]).status == "running" or not view.ended:
            raise Conflict("still_running", "It is still running. Wait for it, or stop it.")
        resolver = ListResolver(self._people, caller, as_typed=plan.options.as_typed)
        ends = (names.person_a, row.person_a, row.typed_a), (names.person_b, row.person_b, row.typed_b)
        a, b = [
            await resolver.person(given or (known.id if known and known.wikidata_id else typed))
            for given, known, typed in ends
        ]
        if problem := _paired(plan.rows[number - 1], (a, b), plan).problem:
            raise BadInput("invalid_input", problem.message)
        budgets, number = self._jobs.lowered(plan.options.budgets), plan.rows[number - 1].search_row or number
        prepared = Prepared(plan.request(a, b), budgets, row.search_id or batch.id, batch_row=number)
        job = await self._jobs.submit(caller, SEARCH, prepared, idempotency_key, digest, names.callback_url)
        return await self._searches.view(caller, job)

    async def summary(self, caller: Caller, job: Job) -> BatchSummary:
        plan = BatchPlan.model_validate(job.request)
        to = plan.to and PersonView.of(plan.to)
        return BatchSummary(**self.common_fields(caller, job), to=to, row_count=len(plan.rows))

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        return batch_export(await self.view(caller, job))

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job | None:
        plan = BatchPlan.model_validate(job.request)
        if traces.is_about([plan.to, plan.via]):
            return None
        rows = tuple(_row_without(row, traces) for row in plan.rows)
        changes = avoiding_others(plan.options, plan.avoided, traces) | {"rows": rows}
        return job.edited(request=plan.model_copy(update=changes))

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
        if (problem := planned.problem) and not searches:
            choices = tuple(map(PersonView.of, problem.choices))
            return row(status=problem.status, message=problem.message, choices=choices)
        if not searches:
            status, message = missing_row(batch)
            return row(status=status, message=message)

        first = shown = await self._searches.view(caller, searches[0])
        is_last_pass = False
        for job in searches[1:]:
            if job.status is Status.FOUND or not job.batch_id:
                again = await self._searches.view(caller, job)
                if (_improves if job.batch_id else _supersedes)(again, shown):
                    shown, is_last_pass = again, bool(job.batch_id)
        if "usd" in shown.spent_budgets and not shown.spent.usd:
            return row(status="skipped", message=_NO_MONEY, search_id=shown.id)
        return row(
            status="running" if shown.status == "queued" else shown.status,
            person_a=shown.person_a,
            person_b=shown.person_b,
            chain=shown.chain,
            hops=len(shown.chain.hops) if shown.chain else None,
            message=(shown.chain.warning or shown.outcome) if shown.chain else shown.current_summary,
            from_last_pass=is_last_pass,
            search_id=shown.id,
            # A row that repeats an earlier one has spent nothing.
            **({"spent": first.spent} if planned.search_row in (number, None) else {}),
        )


def _row_without(row: PlannedRow, traces: Traces) -> PlannedRow:
    """A forgotten person's row keeps its place, since the batch's searches are numbered by it."""
    changes: dict[str, object] = {}
    if row.problem:
        changes["problem"] = row.problem.model_copy(update={"choices": traces.without(row.problem.choices)})
    for end, person, typed in (("a", row.a, row.typed_a), ("b", row.b, row.typed_b)):
        if traces.is_about(person) if person else traces.is_mentioned([typed, given_name_first(typed)]):
            problem = RowProblem(
                status="invalid", message="Someone in this row has been removed from this server."
            )
            changes |= {end: None, f"typed_{end}": REMOVED, "search_row": None, "problem": problem}
    return row.model_copy(update=changes)


def _searches_of(plan: BatchPlan) -> list[Row]:
    return [
        Row(number, SEARCH, plan.request(row.a, row.b), plan.options.budgets)
        for number, row in enumerate(plan.rows, 1)
        if row.a and row.b and row.search_row == number
    ]


def _improves(later: SearchView, earlier: SearchView) -> bool:
    """The last pass cannot pay for a scene check, so a shorter chain must not be less well checked."""
    new, old = (search.chain and remaining(search.chain) for search in (later, earlier))
    if not (new and old):
        return bool(new)
    return len(new.hops) < len(old.hops) and unchecked_photos(new) <= unchecked_photos(old)


def _supersedes(later: SearchView, earlier: SearchView) -> bool:
    """A search that someone went on with takes the row, unless that would lose it a chain."""
    return later.verdict in _HOLDING or earlier.verdict not in _HOLDING


KINDS = (Batches,)
