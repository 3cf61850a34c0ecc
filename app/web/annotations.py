"""Routes for annotation schemas, uploads and runs."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Response, UploadFile

from app.annotations.media import MOST_MEDIA_BYTES
from app.annotations.schemas import AnnotationSchema
from app.service.annotations.views import NewRun, Quote, RunView, SchemaView
from app.store.annotations import Upload
from app.web.bodies import body_limit
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.openapi import problems
from app.web.streams import Wait

router = APIRouter(prefix="/api/annotations", tags=["annotations"])

_TEXT_AND_HEADERS_BYTES = 450_000


@router.get("/schemas")
async def list_schemas(product: ProductDep, caller: CallerDep) -> list[SchemaView]:
    """The built-in schemas, then the caller's own."""
    return await product.annotations.schemas(caller)


@router.post("/schemas", status_code=201)
async def save_schema(
    body: AnnotationSchema, product: ProductDep, caller: CallerDep, response: Response
) -> SchemaView:
    """One that is invalid, recursive, remote, deeper than 8 or over 200 fields gives 422 with the cause."""
    saved = await product.annotations.save_schema(caller, body)
    response.headers["Location"] = f"{router.prefix}/schemas/{saved.id}"
    return saved


@router.get("/schemas/{schema_id}")
async def get_schema(schema_id: str, product: ProductDep, caller: CallerDep) -> SchemaView:
    """A built-in schema, or one of the caller's."""
    return await product.annotations.schema(caller, schema_id)


@router.put("/schemas/{schema_id}")
async def replace_schema(
    schema_id: str, body: AnnotationSchema, product: ProductDep, caller: CallerDep
) -> SchemaView:
    """Runs that have already started keep the schema as it was."""
    return await product.annotations.save_schema(caller, body, schema_id)


@router.delete("/schemas/{schema_id}", status_code=204)
async def delete_schema(schema_id: str, product: ProductDep, caller: CallerDep) -> None:
    """Its runs and their results stay."""
    await product.annotations.delete_schema(caller, schema_id)


@router.post("/uploads", status_code=201)
@body_limit(MOST_MEDIA_BYTES + _TEXT_AND_HEADERS_BYTES)
async def upload_asset(
    product: ProductDep,
    caller: CallerDep,
    text: Annotated[str, Form(description="The parent document.")] = "",
    files: Annotated[
        list[UploadFile] | None, File(description="Images and audio clips: 20 MB in all.")
    ] = None,
) -> Upload:
    """Keep a document and its media for 7 days, to be named in runs. None of it ever goes to Rekognition."""
    named = [(file.filename or "file", await file.read()) for file in files or ()]
    return await product.annotations.upload(caller, text, named)


@router.delete("/uploads/{upload_id}", status_code=204)
async def delete_upload(upload_id: str, product: ProductDep, caller: CallerDep) -> None:
    """A finished run keeps its own copy of the text."""
    await product.annotations.delete_upload(caller, upload_id)


@router.post("/quotes", responses=problems(404, 409))
async def quote_run(body: NewRun, product: ProductDep, caller: CallerDep) -> Quote:
    """The most that this run could cost. It spends nothing."""
    return await product.annotations.quote(caller, body)


@router.post("/runs", status_code=202, responses=problems(404, 409, 503))
async def start_run(
    body: NewRun, product: ProductDep, caller: CallerDep, response: Response, key: IdempotencyKey = None
) -> RunView:
    """Annotate some text, an upload, or a stored hop or chain. With no vision model it gives 422."""
    run = await product.annotations.start(caller, body, idempotency_key=key)
    response.headers["Location"] = f"{router.prefix}/runs/{run.id}"
    return run


@router.get("/runs")
async def list_runs(
    product: ProductDep,
    caller: CallerDep,
    search_id: Annotated[str | None, Query(alias="searchId", description="Only runs on this search.")] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 50,
) -> list[RunView]:
    """The caller's own runs, newest first, without their results."""
    return await product.annotations.runs(caller, search_id=search_id, limit=limit)


@router.get("/runs/{run_id}", responses=problems(403, 503))
async def get_run(run_id: str, product: ProductDep, caller: CallerDep, wait: Wait) -> RunView:
    """The run and its result. Unlike a search, it is not shared by its id."""
    return await product.annotations.wait(caller, run_id, wait)


@router.post("/runs/{run_id}/cancel")
async def cancel_run(run_id: str, product: ProductDep, caller: CallerDep) -> RunView:
    """One that has already ended is returned as it is."""
    return await product.annotations.cancel(caller, run_id)


@router.delete("/runs/{run_id}", status_code=204)
async def delete_run(run_id: str, product: ProductDep, caller: CallerDep) -> None:
    """Stop it if need be, and remove it with its result."""
    await product.annotations.delete(caller, run_id)
