"""Prices, starts and runs a batch of annotation runs, and gathers its results."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from app.annotations.engine import MAX_CALLS
from app.annotations.files import File
from app.annotations.service import Annotations
from app.annotations.table import result_row, table_of
from app.annotations.uploads import FOR_BATCHES
from app.annotations.views import (
    AnnotationBatchSummary,
    AnnotationBatchView,
    AssetName,
    AssetRow,
    AssetRowEvent,
    BatchQuote,
    BatchRequest,
    ListedAsset,
    NewAnnotationBatch,
    RunRequest,
    RunResult,
)
from app.common.callers import Caller
from app.errors import BadInput, Conflict, NotFound
from app.exports.formats import CSV, JSON_LINES, Export, Format
from app.jobs.batching import BatchKind, BatchProgressEvent, Row, missing_row, prepared_batch
from app.jobs.kinds import digest_of
from app.jobs.manager import Prepared
from app.jobs.running import Ending, Run
from app.store import Job, Status
from app.wiring import Product


class AnnotationBatches(BatchKind[NewAnnotationBatch, AnnotationBatchView]):
    name, plural, path = "annotation_batch", "annotation batches", "/api/annotations/batches"
    request_type = NewAnnotationBatch
    view_type = AnnotationBatchView
    summary_type = AnnotationBatchSummary
    formats = (CSV, JSON_LINES)
    event_types = (BatchProgressEvent, AssetRowEvent)
    pool_size = 2
    faults_of_one_row = frozenset(
        {"nothing_to_annotate", "not_found", "too_long", "too_many_pictures", "no_sound"}
        | {"blocked", "cut_off", "empty_answer", "invalid_answer"}
    )

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._annotations = product.service(Annotations)
        self.uploads = self._annotations.uploads

    async def upload(self, caller: Caller, name: str, files: Sequence[File]) -> ListedAsset:
        self.require_starter(caller)
        self._annotations.require_model(caller)
        try:
            upload = await self.uploads.add_asset(caller.owner, files)
        except BadInput as error:
            if error.code == "uploads_full":
                raise
            return ListedAsset(name=name, problem=error.message[:1000])
        return ListedAsset(name=name, upload_id=upload.id, notes=upload.notes)

    async def delete_upload(self, caller: Caller, upload_id: str) -> None:
        """Two batches of the same files share their uploads, so the first to end must leave them."""
        caller.require_entry()
        if await self._store.batches.unfinished_mentions(caller.owner, self.name, upload_id):
            raise Conflict("upload_in_use", "A batch that has not ended needs this upload.")
        await self.uploads.delete(caller, upload_id, FOR_BATCHES)

    async def quote(self, caller: Caller, new: NewAnnotationBatch) -> BatchQuote:
        """What `start` could cost at most. It spends nothing."""
        self.require_starter(caller)
        _, prices, already_read = await self._priced(caller, new)
        most = sum(prices) * MAX_CALLS
        return BatchQuote(
            to_read=len(prices),
            already_read=already_read,
            unreadable=len(new.assets) - len(prices) - already_read,
            most_usd_for_one_call_each=round(sum(prices), 6),
            most_usd=round(most if new.usd is None else min(most, new.usd), 6),
            demo=False,
        )

    async def prepare(self, caller: Caller, new: NewAnnotationBatch, source_id: str | None) -> Prepared:
        request, prices, already_read = await self._priced(caller, new)
        if prices and not already_read and new.usd is not None and new.usd < min(prices):
            message = f"One call may cost ${min(prices):.4f}, which is more than the budget of ${new.usd:g}."
            raise BadInput("budget_too_small", message)
        return prepared_batch(request, new.usd)

    async def run(self, run: Run) -> Ending:
        request = BatchRequest.model_validate(run.job.request)
        rows = []
        for number, asset in enumerate(request.assets, 1):
            if asset.upload_id:
                one = self._run_request(request, asset.upload_id)
                rows.append(Row(number, self._annotations.name, one, self._annotations.budgets()))
            else:
                run.journal.emit(AssetRowEvent(row=_row(run.job, number, asset, None)))

        async def describe(job: Job) -> list[AssetRowEvent]:
            number = job.batch_row or 0
            return [AssetRowEvent(row=_row(run.job, number, request.assets[number - 1], job))]

        failure = await self._run_rows(run, "Annotating", rows, describe)
        return Ending(Status.FAILED if failure else Status.DONE, error=failure)

    async def view(self, caller: Caller, job: Job) -> AnnotationBatchView:
        rows = await self._rows(job, BatchRequest.model_validate(job.request))
        return AnnotationBatchView(**dict(await self.summary(caller, job)), rows=rows)

    async def summary(self, caller: Caller, job: Job) -> AnnotationBatchSummary:
        request = BatchRequest.model_validate(job.request)
        return AnnotationBatchSummary(
            **self.common_fields(caller, job, real=request.real_model),
            schema_id=request.schema_id,
            schema_name=request.definition.name,
            options=request.options,
            usd=job.budgets.usd,
        )

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        """The runs are read one at a time, since each holds its whole document."""
        request, results = BatchRequest.model_validate(job.request), []
        for row in await self._rows(job, request):
            run = await self._store.jobs.get(row.run_id) if row.run_id and row.status == "done" else None
            result = RunResult.model_validate(run.result) if run else None
            results.append(result_row(row, result, demo=self._jobs.demo and not request.real_model))
        if format is JSON_LINES:
            return Export(self.name, job.id, lines=results)
        table = await asyncio.to_thread(table_of, request, results)
        return Export(self.name, job.id, columns=list(table[0]), rows=table)

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        return True

    async def _priced(self, caller: Caller, new: NewAnnotationBatch) -> tuple[BatchRequest, list[float], int]:
        """The job's request, the most that each call to be made can cost, and how many answers are stored."""
        model = self._annotations.require_model(caller)
        definition, engine = await self._annotations.engine(
            caller, new.schema_id, new.definition, new.options
        )
        request = BatchRequest(
            schema_id=new.schema_id,
            definition=definition,
            assets=new.assets,
            options=new.options,
            reuse=new.reuse,
            real_model=True,
        )
        prices, already_read = [], 0
        for asset in new.assets:
            if not asset.upload_id:
                continue
            try:
                upload = await self.uploads.describe(caller.owner, asset.upload_id)
            except NotFound as error:
                raise NotFound(f"{asset.name!r}: {error.message}") from None
            if await self._annotations.earlier(caller.owner, self._run_request(request, upload.id)):
                already_read += 1
                continue
            # If the schema asks nothing about this asset, its row will say so.
            with suppress(BadInput):
                prices.append(model.most_usd(await asyncio.to_thread(engine.prompt, upload.asset())))
        return request, prices, already_read

    def _run_request(self, batch: BatchRequest, upload_id: str) -> RunRequest:
        # Paid answers are stored under this key, so its text must never change.
        question = (
            self._annotations.model_for(None).name,
            batch.definition.model_dump_json(),
            batch.options.model_dump_json(),
        )
        return RunRequest(
            schema_id=batch.schema_id,
            asset=AssetName(upload_id=upload_id),
            options=batch.options,
            definition=batch.definition,
            answer_key=digest_of(" ".join((upload_id, *question))),
            reuse=batch.reuse,
            real_model=True,
        )

    async def _rows(self, batch: Job, request: BatchRequest) -> tuple[AssetRow, ...]:
        runs = {run.batch_row: run for run in await self._store.batches.rows(batch.id, results=False)}
        return tuple(_row(batch, n, asset, runs.get(n)) for n, asset in enumerate(request.assets, 1))


def _row(batch: Job, number: int, asset: ListedAsset, run: Job | None) -> AssetRow:
    row = partial(AssetRow, number=number, file=asset.name, notes=asset.notes)
    if asset.problem:
        return row(status="unreadable", problem=asset.problem)
    if run is None:
        status, problem = missing_row(batch)
        return row(status=status, problem=problem)
    unpaid = run.error is not None and run.error.code in ("budget_spent", "daily_cap")
    return row(
        status="skipped" if unpaid else run.status.value if run.status.ended else "running",
        problem=run.error and run.error.message,
        run_id=run.id,
        usd=run.spent.usd,
    )


KINDS = (AnnotationBatches,)
