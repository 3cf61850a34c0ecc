"""Prices, starts and runs a batch of annotation runs, and gathers its results."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from app.annotations import views
from app.annotations.corrections import leaves
from app.annotations.engine import MAX_CALLS
from app.annotations.files import File
from app.annotations.service import Annotations
from app.annotations.table import Table, result_row
from app.annotations.uploads import FOR_BATCHES, content_id
from app.annotations.views import AssetRow, AssetRowEvent, BatchRequest, ListedAsset, NewAnnotationBatch
from app.common.callers import Caller
from app.errors import BadInput, Conflict, NotFound
from app.exports.formats import CSV, JSON, JSON_LINES, XLSX, Export, Format
from app.jobs.batching import BatchKind, BatchProgressEvent, Row, missing_row, prepared_batch
from app.jobs.manager import Prepared
from app.jobs.running import Ending, Run
from app.store import Job, Status
from app.wiring import Product

_RUNS_AT_ONCE = 50
_EVERY_BATCH = 1_000_000
_STATUS_BY_ERROR = {"budget_spent": "skipped", "daily_cap": "skipped", "no_vision_model": "unreadable"}


class AnnotationBatches(BatchKind[NewAnnotationBatch, views.AnnotationBatchView]):
    name, plural, path = "annotation_batch", "annotation batches", "/api/annotations/batches"
    request_type = NewAnnotationBatch
    view_type = views.AnnotationBatchView
    summary_type = views.AnnotationBatchSummary
    formats = (CSV, XLSX, JSON, JSON_LINES)
    document_type = views.BatchTable
    event_types = (BatchProgressEvent, AssetRowEvent)
    pool_size = 2
    faults_of_one_row = frozenset(
        {"nothing_to_annotate", "not_found", "too_long", "too_many_pictures", "no_sound", "no_vision_model"}
        | {"blocked", "cut_off", "empty_answer", "invalid_answer"}
    )

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._annotations = product.service(Annotations)
        self.uploads = self._annotations.uploads

    def require_starter(self, caller: Caller) -> None:
        """Anyone may try the demo's samples, which cost nothing."""
        caller.require_entry()
        if self._annotations.has_own_model or not self._jobs.demo:
            super().require_starter(caller)

    async def upload(self, caller: Caller, name: str, files: Sequence[File]) -> ListedAsset:
        self.require_starter(caller)
        upload_id = await asyncio.to_thread(content_id, caller.owner, files)
        self._annotations.require_model(caller, views.AssetName(upload_id=upload_id))
        try:
            upload = await self.uploads.add_asset(caller.owner, upload_id, files)
        except BadInput as error:
            if error.code == "uploads_full":
                raise
            return ListedAsset(name=name, problem=error.message[:1000])
        return ListedAsset(name=name, upload_id=upload_id, notes=upload.notes)

    async def delete_upload(self, caller: Caller, upload_id: str) -> None:
        """Two batches of the same files share their uploads, so the first to end must leave them."""
        caller.require_entry()
        if upload_id in await self._uploads_of(caller.owner, ("queued", "running")):
            raise Conflict("upload_in_use", "A batch that has not ended needs this upload.")
        await self.uploads.delete(caller.owner, upload_id, FOR_BATCHES)

    async def delete(self, caller: Caller, job_id: str) -> None:
        job = await self.controlled(caller, job_id)
        await super().delete(caller, job_id)
        unshared = _upload_ids(job) - await self._uploads_of(job.owner)
        await self._annotations.corrections.delete_about(job.owner, unshared)
        for upload_id in unshared:
            with suppress(NotFound):
                await self.uploads.delete(job.owner, upload_id, FOR_BATCHES)

    async def _uploads_of(self, owner: str, statuses: Sequence[str] = ()) -> set[str]:
        jobs = await self._store.jobs.owned_by(owner, kind=self.name, statuses=statuses, limit=_EVERY_BATCH)
        return set().union(*map(_upload_ids, jobs))

    async def quote(self, caller: Caller, new: NewAnnotationBatch) -> views.BatchQuote:
        """What `start` could cost at most. It spends nothing."""
        self.require_starter(caller)
        request, prices, already_read = await self._priced(caller, new)
        most, without_files = sum(prices) * MAX_CALLS, sum(bool(asset.problem) for asset in new.assets)
        return views.BatchQuote(
            to_read=len(prices),
            already_read=already_read,
            unreadable=without_files + len(request.to_run) - len(prices) - already_read,
            most_usd_for_one_call_each=round(sum(prices), 6),
            most_usd=round(most if new.usd is None else min(most, new.usd), 6),
            demo=not request.real_model,
        )

    async def prepare(self, caller: Caller, new: NewAnnotationBatch, source_id: str | None) -> Prepared:
        request, prices, already_read = await self._priced(caller, new)
        if prices and not already_read and new.usd is not None and new.usd < min(prices):
            message = f"One call may cost ${min(prices):.4f}, which is more than the budget of ${new.usd:g}."
            raise BadInput("budget_too_small", message)
        return prepared_batch(request, new.usd)

    async def run(self, run: Run) -> Ending:
        request = BatchRequest.model_validate(run.job.request)
        to_run, budgets = request.to_run, self._annotations.budgets()
        for number in range(1, len(request.assets) + 1):
            if number not in to_run:
                run.journal.emit(AssetRowEvent(row=_row(run.job, request, number, None)))

        async def describe(job: Job) -> list[AssetRowEvent]:
            return [AssetRowEvent(row=_row(run.job, request, job.batch_row or 0, job))]

        rows = [Row(n, self._annotations.name, _run_request(request, to_run[n]), budgets) for n in to_run]
        failure = await self._run_rows(run, "Annotating", rows, describe)
        return Ending(Status.FAILED if failure else Status.DONE, error=failure)

    async def view(self, caller: Caller, job: Job) -> views.AnnotationBatchView:
        rows = await self._rows(job, BatchRequest.model_validate(job.request))
        return views.AnnotationBatchView(**dict(await self.summary(caller, job)), rows=rows)

    async def summary(self, caller: Caller, job: Job) -> views.AnnotationBatchSummary:
        request = BatchRequest.model_validate(job.request)
        return views.AnnotationBatchSummary(
            **self.common_fields(caller, job, real=request.real_model),
            **dict(request),
            schema_name=request.definition.name,
            usd=job.budgets.usd,
            size=len(request.assets),
        )

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        """The runs are read a few at a time, since each holds its whole document."""
        request = BatchRequest.model_validate(job.request)
        rows, demo = await self._rows(job, request), self._jobs.demo and not request.real_model
        results = [result_row(row, None, (), demo=demo) for row in rows]
        done = [row.number for row in rows if row.status == "done"]
        for start in range(0, len(done), _RUNS_AT_ONCE):
            runs = await self._store.batches.results(job.id, done[start : start + _RUNS_AT_ONCE])
            cells = await self._annotations.corrections.cells_of_each(job.owner, runs)
            for run, own in zip(runs, cells, strict=True):
                place = (run.batch_row or 0) - 1
                results[place] = result_row(rows[place], run, own, demo=demo)
        if format in (JSON, JSON_LINES):
            sections = await asyncio.to_thread(request.definition.sections)
            paths = [".".join((name, *leaf[0])) for name in sections for leaf in leaves(sections[name])]
            whole = views.BatchTable(**dict(request), paths=paths, rows=results)
            return Export(self.name, job.id, document=whole, lines=results)
        table = await asyncio.to_thread(Table, request, results, with_sheets=format is XLSX)
        return Export(self.name, job.id, columns=list(table.rows[0]), rows=table.rows, sheets=table.sheets)

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        return True

    async def _priced(self, caller: Caller, new: NewAnnotationBatch) -> tuple[BatchRequest, list[float], int]:
        """The job's request, the most that each call to be made can cost, and how many answers are stored."""
        model = self._annotations.require_model(caller, None)
        definition, engine = await self._annotations.engine(caller, new)
        request = BatchRequest(**dict(new, definition=definition), real_model=self._annotations.has_own_model)
        prices, already_read = [], 0
        for number, upload_id in request.to_run.items():
            one = _run_request(request, upload_id)
            self._annotations.model_for(caller.owner, one.asset)
            try:
                asset = await self._annotations.outline(caller.owner, one, model)
                if await self._annotations.earlier(caller.owner, one, model, asset):
                    already_read += 1
                else:
                    prices.append(model.most_usd(await asyncio.to_thread(engine.prompt, asset)))
            except NotFound as error:
                raise NotFound(f"{new.assets[number - 1].name!r}: {error.message}") from None
            except BadInput:
                continue  # The schema asks nothing about it, or the model cannot see it. Its row will say so.
        return request, prices, already_read

    async def _rows(self, batch: Job, request: BatchRequest) -> tuple[AssetRow, ...]:
        runs = {run.batch_row: run for run in await self._store.batches.rows(batch.id, results=False)}
        return tuple(_row(batch, request, n, runs.get(n)) for n in range(1, len(request.assets) + 1))


def _upload_ids(batch: Job) -> set[str]:
    return {asset["uploadId"] for asset in batch.request["assets"]} - {None}


def _run_request(batch: BatchRequest, upload_id: str) -> views.RunRequest:
    return views.RunRequest(**dict(batch), asset=views.AssetName(upload_id=upload_id))


def _row(batch: Job, request: BatchRequest, number: int, run: Job | None) -> AssetRow:
    asset = request.assets[number - 1]
    row = partial(AssetRow, number=number, file=asset.name, notes=asset.notes)
    if asset.problem:
        return row(status="unreadable", problem=asset.problem)
    if run is None and request.first and number not in request.to_run:
        return row(status="skipped", problem=f"It is not among the first {request.first}, which were tried.")
    if run is None:
        status, problem = missing_row(batch)
        return row(status=status, problem=problem)
    unpaid = _STATUS_BY_ERROR.get(run.error.code if run.error else "")
    return row(
        status=unpaid or (run.status.value if run.status.ended else "running"),
        problem=run.error and run.error.message,
        run_id=run.id,
        usd=run.spent.usd,
    )


KINDS = (AnnotationBatches,)
