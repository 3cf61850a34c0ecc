"""Routes for annotation schemas, uploads and runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, File, Form, Path, Query, Request, Response, UploadFile
from pydantic import AwareDatetime

from app.annotations.batches import AnnotationBatches
from app.annotations.files import MAX_MEDIA_BYTES
from app.annotations.folders import MAX_ASSET_BYTES
from app.annotations.schemas import AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.table import as_csv, as_jsonl
from app.annotations.uploads import Upload, Uploads
from app.annotations.views import (
    AnnotationBatchSummary,
    AnnotationBatchView,
    BatchQuote,
    ListedAsset,
    NewAnnotationBatch,
    NewRun,
    Quote,
    RunView,
    SchemaView,
)
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.job_routes import add_job_routes, attachment, service_of
from app.web.middleware import body_limit
from app.web.openapi import example, problems

router = APIRouter(prefix="/api/annotations", tags=["annotations"])

_TEXT_AND_HEADERS_BYTES = 450_000
upload_body_limit = body_limit(MAX_MEDIA_BYTES + _TEXT_AND_HEADERS_BYTES)

_TEXT = "The Harbour Gala was held at the old customs house on 3 May 2019."
_RUN = example(schemaId="context", asset={"text": _TEXT})
_PLACE = {"type": "object", "properties": {"place": {"type": "string", "description": "Where it was held."}}}
_SCHEMA = example(name="Place", jsonSchema={"type": "object", "properties": {"document": _PLACE}})

AnnotationsDep = Annotated[Annotations, service_of(Annotations)]


Batches = Annotated[AnnotationBatches, service_of(AnnotationBatches)]
BatchId = Annotated[str, Path(alias="annotation_batch_id", description="From the reply that started it.")]

_LONGEST_FILE_NAME = 200
_list_body_limit = body_limit(1_000_000)
_EXAMPLE = example(schemaId="context", assets=[{"name": "scan.pdf", "problem": "It has no text."}], usd=1)


@asynccontextmanager
async def received(uploads: Uploads, files: list[UploadFile]) -> AsyncIterator[list[tuple[str, bytes]]]:
    """Each file's name and bytes. Files wait on disk while other uploads are in memory."""
    async with uploads.receiving:
        yield [(file.filename or "file", await file.read()) for file in files]


@router.get("/schemas")
async def list_schemas(annotations: AnnotationsDep, caller: CallerDep) -> list[SchemaView]:
    """The built-in schemas, then the caller's own."""
    return await annotations.schemas(caller)


@router.post("/schemas", status_code=201, openapi_extra=_SCHEMA)
async def save_schema(
    body: AnnotationSchema, annotations: AnnotationsDep, caller: CallerDep, response: Response
) -> SchemaView:
    """One that is invalid, recursive, remote, deeper than 8 or over 200 fields gives 422 with the cause."""
    saved = await annotations.save_schema(caller, body)
    response.headers["Location"] = f"{router.prefix}/schemas/{saved.id}"
    return saved


@router.get("/schemas/{schema_id}")
async def get_schema(schema_id: str, annotations: AnnotationsDep, caller: CallerDep) -> SchemaView:
    """A built-in schema, or one of the caller's."""
    return await annotations.schema(caller, schema_id)


@router.put("/schemas/{schema_id}", openapi_extra=_SCHEMA)
async def replace_schema(
    schema_id: str, body: AnnotationSchema, annotations: AnnotationsDep, caller: CallerDep
) -> SchemaView:
    """Runs that have already started keep the schema as it was."""
    return await annotations.save_schema(caller, body, schema_id)


@router.delete("/schemas/{schema_id}", status_code=204)
async def delete_schema(schema_id: str, annotations: AnnotationsDep, caller: CallerDep) -> None:
    """Its runs and their results stay."""
    await annotations.delete_schema(caller, schema_id)


@router.post("/uploads", status_code=201)
@upload_body_limit
async def upload_asset(
    annotations: AnnotationsDep,
    caller: CallerDep,
    text: Annotated[str, Form(description="The parent document.", examples=[_TEXT])] = "",
    files: Annotated[
        list[UploadFile] | None, File(description="Images and audio clips: 20 MB in all.")
    ] = None,
) -> Upload:
    """Keep a document and its media for 7 days, to be named in runs. None of it ever goes to Rekognition."""
    async with received(annotations.uploads, files or []) as named:
        return await annotations.upload(caller, text, named)


@router.delete("/uploads/{upload_id}", status_code=204)
async def delete_upload(upload_id: str, annotations: AnnotationsDep, caller: CallerDep) -> None:
    """A finished run keeps its own copy of the text."""
    await annotations.uploads.delete(caller, upload_id)


@router.post("/quotes", responses=problems(404, 409), openapi_extra=_RUN)
async def quote_run(body: NewRun, annotations: AnnotationsDep, caller: CallerDep) -> Quote:
    """The most that this run could cost. It spends nothing."""
    return await annotations.quote(caller, body)


@router.post("/runs", status_code=202, responses=problems(404, 409, 503), openapi_extra=_RUN)
async def start_run(
    body: NewRun,
    annotations: AnnotationsDep,
    caller: CallerDep,
    response: Response,
    key: IdempotencyKey = None,
) -> RunView:
    """Annotate some text, an upload, or a stored hop or chain. With no vision model it gives 422."""
    run = await annotations.start(caller, body, idempotency_key=key)
    response.headers["Location"] = f"{router.prefix}/runs/{run.id}"
    return run


@router.get("/runs")
async def list_runs(
    annotations: AnnotationsDep,
    caller: CallerDep,
    request: Request,
    response: Response,
    search_id: Annotated[str | None, Query(alias="searchId", description="Only runs on this search.")] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 50,
    before: Annotated[
        AwareDatetime | None, Query(description="The `createdAt` of the last run on the page before.")
    ] = None,
) -> list[RunView]:
    """The caller's own runs, newest first, without their results. A `Link` header gives the next page."""
    runs = await annotations.runs(caller, search_id=search_id, before=before, limit=limit + 1)
    if len(runs) > limit:
        following = request.url.include_query_params(before=runs[limit - 1].created_at.isoformat())
        response.headers["Link"] = f'<?{following.query}>; rel="next"'
    return runs[:limit]


add_job_routes(router, "/runs", Annotations, noun="run", on_delete="Its result goes too.")


@router.post("/batches/assets")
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


@router.delete("/batches/assets/{upload_id}", status_code=204, responses=problems(409))
async def delete_batch_asset(upload_id: str, batches: Batches, caller: CallerDep) -> None:
    """Its results stay. While a batch still needs it, the reply is 409."""
    await batches.delete_upload(caller, upload_id)


@router.post("/batches/quotes", responses=problems(404), openapi_extra=_EXAMPLE)
@_list_body_limit
async def quote_annotation_batch(body: NewAnnotationBatch, batches: Batches, caller: CallerDep) -> BatchQuote:
    """The most that this batch could cost. It spends nothing."""
    return await batches.quote(caller, body)


@router.post("/batches", status_code=202, responses=problems(404, 409, 503), openapi_extra=_EXAMPLE)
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
    response.headers["Location"] = f"{router.prefix}/batches/{batch.id}"
    return batch


@router.get("/batches")
async def list_annotation_batches(
    batches: Batches, caller: CallerDep, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> list[AnnotationBatchSummary]:
    """The caller's latest batches, newest first, without their rows."""
    return await batches.recent(caller, limit=limit)


add_job_routes(router, "/batches", AnnotationBatches, on_delete="Its runs and their results go too.")


@router.get(
    "/batches/{annotation_batch_id}/export.csv",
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
    "/batches/{annotation_batch_id}/export.jsonl",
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
