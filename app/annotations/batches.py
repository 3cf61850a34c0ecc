"""Prices, starts and runs a batch of annotation runs, and gathers its results."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from app.annotations.annotator import MAX_CALLS
from app.annotations.folders import File, store_asset
from app.annotations.service import Annotations
from app.annotations.table import result_row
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
    ResultRow,
    RunRequest,
    RunResult,
)
from app.common.callers import Caller
from app.common.shapes import as_asked
from app.errors import BadInput, Conflict, NotFound
from app.jobs.batching import BatchProgressEvent, BatchService, Row, missing_row, require_batches
from app.jobs.manager import digest_of
from app.jobs.running import Ending, Run
from app.store import Job, Status
from app.wiring import Product


class AnnotationBatches(BatchService[AnnotationBatchView]):
    kind = "annotation_batch"
    view_type = AnnotationBatchView
    event_types = (BatchProgressEvent, AssetRowEvent)
    pool_size = 2
    faults_of_one_row = frozenset(
        {"nothing_to_annotate", "not_found", "too_long", "too_many_pictures", "no_sound"}
        | {"blocked", "cut_off", "empty_answer", "invalid_answer"}
    )

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._annotations = product.service(Annotations)
        self._demo = product.settings.demo
        self.uploads = self._annotations.uploads

    async def upload(self, caller: Caller, name: str, files: Sequence[File]) -> ListedAsset:
        require_batches(caller)
        self._annotations.require_model(caller)
        return await store_asset(self.uploads, caller.owner, name, files)

    async def delete_upload(self, caller: Caller, upload_id: str) -> None:
        """Two batches of the same files share their uploads, so the first to end must leave them."""
        caller.require_entry()
        if await self._store.batches.unfinished_mentions(caller.owner, self.kind, upload_id):
            raise Conflict("upload_in_use", "A batch that has not ended needs this upload.")
        await self.uploads.delete(caller, upload_id, FOR_BATCHES)

    async def quote(self, caller: Caller, new: NewAnnotationBatch) -> BatchQuote:
        """What `start` could cost at most. It spends nothing."""
        require_batches(caller)
        _, prices, already_read = await self._prepare(caller, new)
        most = sum(prices) * MAX_CALLS
        return BatchQuote(
            to_read=len(prices),
            already_read=already_read,
            unreadable=len(new.assets) - len(prices) - already_read,
            most_usd_for_one_call_each=round(sum(prices), 6),
            most_usd=round(most if new.usd is None else min(most, new.usd), 6),
            demo=False,
        )

    async def start(
        self, caller: Caller, new: NewAnnotationBatch, *, idempotency_key: str | None = None
    ) -> AnnotationBatchView:
        asked = f"{self.kind} {as_asked(new)}"
        if not (job := await self._earlier(caller, asked, idempotency_key, new.usd)):
            request, prices, already_read = await self._prepare(caller, new)
            if prices and not already_read and new.usd is not None and new.usd < min(prices):
                message = (
                    f"One call may cost ${min(prices):.4f}, which is more than the budget of ${new.usd:g}."
                )
                raise BadInput("budget_too_small", message)
            job = await self._submit(caller, request, new.usd, asked, idempotency_key)
        return await self.view(caller, job)

    async def recent(self, caller: Caller, *, limit: int) -> list[AnnotationBatchSummary]:
        """The caller's own, newest first."""
        caller.require_entry()
        jobs = await self._store.jobs.owned_by(caller.owner, kind=self.kind, limit=limit)
        return [self._summary(job, BatchRequest.model_validate(job.request)) for job in jobs]

    async def run(self, run: Run) -> Ending:
        request = BatchRequest.model_validate(run.job.request)
        rows = []
        for number, asset in enumerate(request.assets, 1):
            if asset.upload_id:
                one = self._run_request(request, asset.upload_id)
                rows.append(Row(number, self._annotations.kind, one, self._annotations.budgets()))
            else:
                run.journal.emit(AssetRowEvent(row=_row(run.job, number, asset, None)))

        async def describe(job: Job) -> list[AssetRowEvent]:
            number = job.batch_row or 0
            return [AssetRowEvent(row=_row(run.job, number, request.assets[number - 1], job))]

        failure = await self._run_rows(run, "Annotating", rows, describe)
        return Ending(Status.FAILED if failure else Status.DONE, error=failure)

    async def view(self, caller: Caller, job: Job) -> AnnotationBatchView:
        request = BatchRequest.model_validate(job.request)
        return AnnotationBatchView(**dict(self._summary(job, request)), rows=await self._rows(job, request))

    async def results(self, caller: Caller, batch_id: str) -> tuple[BatchRequest, list[ResultRow]]:
        """The runs are read one at a time, since each holds its whole document."""
        batch = await self.controlled(caller, batch_id)
        request, results = BatchRequest.model_validate(batch.request), []
        for row in await self._rows(batch, request):
            run = await self._store.jobs.get(row.run_id) if row.run_id and row.status == "done" else None
            result = RunResult.model_validate(run.result) if run else None
            results.append(result_row(row, result, demo=self._demo and not request.real_model))
        return request, results

    async def _prepare(
        self, caller: Caller, new: NewAnnotationBatch
    ) -> tuple[BatchRequest, list[float], int]:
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
            if await self._annotations.annotator.earlier(caller.owner, self._run_request(request, upload.id)):
                already_read += 1
                continue
            # If the schema asks nothing about this asset, its row will say so.
            with suppress(BadInput):
                prices.append(model.most_usd(await asyncio.to_thread(engine.prompt, upload.asset())))
        return request, prices, already_read

    def _run_request(self, batch: BatchRequest, upload_id: str) -> RunRequest:
        question = (
            self._annotations.annotator.model_for(None).name,
            as_asked(batch.definition),
            as_asked(batch.options),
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

    def _summary(self, job: Job, request: BatchRequest) -> AnnotationBatchSummary:
        return AnnotationBatchSummary(
            id=job.id,
            status=job.status.value,
            schema_id=request.schema_id,
            schema_name=request.definition.name,
            options=request.options,
            usd=job.budgets.usd,
            spent=job.spent,
            error=job.error,
            demo=self._demo and not request.real_model,
            created_at=job.created_at,
            ended_at=job.ended_at,
        )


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
