"""Routes for batches of annotation runs."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, File, Form, Path, Query, Response, UploadFile

from app.annotations.batches.assets import MAX_ASSET_BYTES
from app.annotations.batches.service import AnnotationBatches
from app.annotations.batches.table import as_csv, as_jsonl
from app.annotations.batches.views import (
    AnnotationBatchSummary,
    AnnotationBatchView,
    BatchQuote,
    ListedAsset,
    NewAnnotationBatch,
)
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.jobs import add_job_routes, attachment, service_of
from app.web.middleware import body_limit
from app.web.openapi import example, problems

router = APIRouter(prefix="/batches")

Batches = Annotated[AnnotationBatches, service_of(AnnotationBatches)]
BatchId = Annotated[str, Path(alias="annotation_batch_id", description="From the reply that started it.")]

_LONGEST_FILE_NAME = 200
_list_body_limit = body_limit(1_000_000)
_EXAMPLE = example(schemaId="context", assets=[{"name": "scan.pdf", "problem": "It has no text."}], usd=1)


@router.post("/assets")
@body_limit(MAX_ASSET_BYTES + 100_000)
async def upload_batch_asset(
    batches: Batches,
    caller: CallerDep,
    name: Annotated[str, Form(min_length=1, max_length=1000, description="For its row.", examples=["gala"])],
    files: Annotated[
        list[UploadFile] | None, File(description="Text, HTML or PDF, with its images and audio.")
    ] = None,
) -> ListedAsset:
    """Keep one asset's files for 7 days. Put the reply in a batch's `assets`, also if it has a `problem`."""
    async with batches.uploads.receiving:
        named = [(_file_name(file), await file.read()) for file in files or ()]
        return await batches.upload(caller, name.replace("\0", " "), named)


@router.delete("/assets/{upload_id}", status_code=204, responses=problems(409))
async def delete_batch_asset(upload_id: str, batches: Batches, caller: CallerDep) -> None:
    """Its results stay. While a batch still needs it, the reply is 409."""
    await batches.delete_upload(caller, upload_id)


@router.post("/quotes", responses=problems(404), openapi_extra=_EXAMPLE)
@_list_body_limit
async def quote_annotation_batch(body: NewAnnotationBatch, batches: Batches, caller: CallerDep) -> BatchQuote:
    """The most that this batch could cost. It spends nothing."""
    return await batches.quote(caller, body)


@router.post("", status_code=202, responses=problems(404, 409, 503), openapi_extra=_EXAMPLE)
@_list_body_limit
async def start_annotation_batch(
    body: NewAnnotationBatch,
    batches: Batches,
    caller: CallerDep,
    response: Response,
    key: IdempotencyKey = None,
) -> AnnotationBatchView:
    """Annotate many assets to one schema, within one budget. For the operator and token holders."""
    batch = await batches.start(caller, body, idempotency_key=key)
    response.headers["Location"] = f"/api/annotations{router.prefix}/{batch.id}"
    return batch


@router.get("")
async def list_annotation_batches(
    batches: Batches, caller: CallerDep, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> list[AnnotationBatchSummary]:
    """The caller's latest batches, newest first, without their rows."""
    return await batches.recent(caller, limit=limit)


add_job_routes(router, "", AnnotationBatches, on_delete="Its runs and their results go too.")


@router.get(
    "/{annotation_batch_id}/export.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
async def export_annotations_csv(
    batch_id: BatchId, batches: Batches, product: ProductDep, caller: CallerDep
) -> Response:
    """A row for each asset, with its fields and their justifications."""
    table = await asyncio.to_thread(as_csv, *await batches.results(caller, batch_id))
    return attachment(batch_id, product.settings.demo, "csv", "text/csv", f"\ufeff{table}")


@router.get(
    "/{annotation_batch_id}/export.jsonl",
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
async def export_annotations_jsonl(
    batch_id: BatchId, batches: Batches, product: ProductDep, caller: CallerDep
) -> Response:
    """A line of JSON for each asset: its row, with the values of its `document`, `images` and `audio`."""
    _, rows = await batches.results(caller, batch_id)
    return attachment(batch_id, product.settings.demo, "jsonl", "text/plain", as_jsonl(rows))


def _file_name(file: UploadFile) -> str:
    """The end is kept, since the suffix says what kind of file it is."""
    return (file.filename or "file")[-_LONGEST_FILE_NAME:]
