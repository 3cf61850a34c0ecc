"""Routes for annotation schemas, uploads and runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Request, Response, UploadFile
from pydantic import AwareDatetime

from app.annotations.batches import routes as batch_routes
from app.annotations.files import MAX_MEDIA_BYTES
from app.annotations.schemas import AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.uploads import Upload, Uploads
from app.annotations.views import NewRun, Quote, RunView, SchemaView
from app.web.deps import CallerDep, IdempotencyKey
from app.web.jobs import add_job_routes, service_of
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
router.include_router(batch_routes.router)
