"""Routes for annotation schemas, uploads, runs, corrections and batches, and the pages that use them."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Query, Request, Response, UploadFile
from pydantic import NonNegativeInt

from app.annotations import demo, views
from app.annotations.batches import AnnotationBatches
from app.annotations.files import MAX_ASSET_BYTES, MAX_MEDIA_BYTES, FolderAsset, find_assets
from app.annotations.schemas import AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.uploads import Upload, Uploads
from app.annotations.views import BatchQuote, Cell, ListedAsset, NewAnnotationBatch, NewCorrection, SchemaView
from app.common.llm import new_uuid
from app.errors import BadInput, NotFound
from app.store import Job
from app.web.deps import CallerDep
from app.web.job_routes import add_job_routes, add_list_route, add_start_route, service_of
from app.web.middleware import body_limit
from app.web.openapi import example, file_of, problems
from app.web.rendering import PageDep

router = APIRouter(tags=["annotations"])

MAX_UPLOAD_BYTES = MAX_MEDIA_BYTES + 450_000
"""With its text and its headers."""

_TEXT = "The Harbour Gala was held at the old customs house on 3 May 2019."
_RUN = {"schemaId": "context", "asset": {"text": _TEXT}}
_PLACE = {"type": "object", "properties": {"place": {"type": "string", "description": "Where it was held."}}}
_SCHEMA = example(name="Place", jsonSchema={"type": "object", "properties": {"document": _PLACE}})

AnnotationsDep = Annotated[Annotations, service_of(Annotations)]
Batches = Annotated[AnnotationBatches, service_of(AnnotationBatches)]
Files = list[UploadFile] | None

_A_RUN = "/api/annotations/runs/{annotation_id}"
_PART = {206: {"description": "The `Range` that was asked for."}}
Column = Annotated[str, Query(description="As the table heads it.", examples=["document.place"])]
_LONGEST_FILE_NAME = 200
_MAX_LIST_BYTES = 1_000_000
_SIZES = example(**{"gala.txt": 900, "gala.jpg": 70_000})
_BATCH = {"schemaId": "context", "assets": [{"name": "scan.pdf", "problem": "It has no text."}], "usd": 1}


@asynccontextmanager
async def received(uploads: Uploads, files: list[UploadFile]) -> AsyncIterator[list[tuple[str, bytes]]]:
    """Each file's name and bytes. Files wait on disk while other uploads are in memory."""
    async with uploads.receiving:
        # A name's end is kept, since the suffix says what kind of file it is.
        yield [((file.filename or "file")[-_LONGEST_FILE_NAME:], await file.read()) for file in files]


@router.get("/api/annotations/schemas")
async def list_schemas(annotations: AnnotationsDep, caller: CallerDep) -> list[SchemaView]:
    """The built-in schemas, then the caller's own."""
    return await annotations.schemas(caller)


@router.post("/api/annotations/schemas", status_code=201, openapi_extra=_SCHEMA)
async def save_schema(
    body: AnnotationSchema, annotations: AnnotationsDep, caller: CallerDep, response: Response
) -> SchemaView:
    """One that is invalid, recursive, remote, deeper than 8 or over 200 fields gives 422 with the cause."""
    saved = await annotations.save_schema(caller, body)
    response.headers["Location"] = f"/api/annotations/schemas/{saved.id}"
    return saved


@router.get("/api/annotations/schemas/{schema_id}")
async def get_schema(schema_id: str, annotations: AnnotationsDep, caller: CallerDep) -> SchemaView:
    """A built-in schema, or one of the caller's, by its id or its name."""
    return await annotations.schema(caller, schema_id)


@router.put("/api/annotations/schemas/{schema_id}", openapi_extra=_SCHEMA)
async def replace_schema(
    schema_id: str, body: AnnotationSchema, annotations: AnnotationsDep, caller: CallerDep
) -> SchemaView:
    """Runs that have already started keep the schema as it was."""
    return await annotations.save_schema(caller, body, schema_id)


@router.delete("/api/annotations/schemas/{schema_id}", status_code=204)
async def delete_schema(schema_id: str, annotations: AnnotationsDep, caller: CallerDep) -> None:
    """Its runs and their results stay."""
    await annotations.delete_schema(caller, schema_id)


@router.post("/api/annotations/uploads", status_code=201)
@body_limit(MAX_UPLOAD_BYTES)
async def upload_asset(
    annotations: AnnotationsDep,
    caller: CallerDep,
    text: Annotated[str, Form(description="The parent document.", examples=[_TEXT])] = "",
    files: Annotated[Files, File(description="Images and audio clips: 20 MB in all.")] = None,
    documents: Annotated[Files, File(description="Text, HTML, PDF, Word or e-mail.")] = None,
) -> Upload:
    """Keep a document and its media for 7 days, to be named in runs. None of it ever goes to Rekognition."""
    annotations.require_model(caller, views.AssetName(upload_id=new_uuid()))
    if not text.strip() and not files and not documents:
        raise BadInput("nothing_to_annotate", "Give some text, or at least one file.")
    async with received(annotations.uploads, [*(files or ()), *(documents or ())]) as named:
        media, read = named[: len(files or ())], named[len(files or ()) :]
        return await annotations.uploads.add(caller, text, media, documents=read)


@router.delete("/api/annotations/uploads/{upload_id}", status_code=204)
async def delete_upload(upload_id: str, annotations: AnnotationsDep, caller: CallerDep) -> None:
    """A finished run keeps its own copy of the text."""
    caller.require_entry()
    await annotations.uploads.delete(caller.owner, upload_id)


@router.post("/api/annotations/quotes", responses=problems(404, 409), openapi_extra=example(**_RUN))
async def quote_run(body: views.NewRun, annotations: AnnotationsDep, caller: CallerDep) -> views.Quote:
    """The most that this run could cost. It spends nothing."""
    return await annotations.quote(caller, body)


async def _search_id(
    search_id: Annotated[str | None, Query(alias="searchId", description="Only runs on this search.")] = None,
) -> str | None:
    return search_id


add_start_route(router, Annotations, "Annotate text, an upload, a hop or a chain.", _RUN)
add_list_route(router, Annotations, parent=_search_id)
add_job_routes(router, Annotations, on_delete="Its result goes too.")


async def _own_run(annotation_id: str, annotations: AnnotationsDep, caller: CallerDep) -> Job:
    return await annotations.controlled(caller, annotation_id)


OwnRun = Annotated[Job, Depends(_own_run)]


@router.get(f"{_A_RUN}/cells", responses=problems(409))
async def list_cells(run: OwnRun, annotations: AnnotationsDep) -> list[Cell]:
    """Each field of the result, with its justifications and with any correction."""
    return await annotations.corrections.cells(run)


@router.put(f"{_A_RUN}/correction", responses=problems(409), openapi_extra=example(value="The customs house"))
async def correct(
    run: OwnRun, column: Column, body: NewCorrection, annotations: AnnotationsDep
) -> list[Cell]:
    """Accept or correct a cell. That holds for later runs on the same files or hop, too."""
    return await annotations.corrections.change(run, column, body)


@router.delete(f"{_A_RUN}/correction", responses=problems(409))
async def withdraw_correction(run: OwnRun, column: Column, annotations: AnnotationsDep) -> list[Cell]:
    """The cell has the model's value again, unchecked."""
    return await annotations.corrections.change(run, column, None)


@router.get(f"{_A_RUN}/media/{{index}}", response_class=Response, responses=file_of("*/*") | _PART)
async def get_medium(run: OwnRun, index: int, annotations: AnnotationsDep, request: Request) -> Response:
    """An uploaded picture or clip, by its place in the result's `media` from 0, while its upload is kept."""
    asset = await annotations.uploads.get(run.owner, run.request["asset"]["uploadId"] or "")
    if not 0 <= index < len(asset.media):
        raise NotFound("The run has no such picture or clip.")
    medium = asset.media[index]
    data, headers = medium.data, {"Accept-Ranges": "bytes", "Cache-Control": "private, no-cache"}
    # Without ranges, a browser cannot start a clip in the middle.
    wanted = re.fullmatch(r"bytes=(\d{1,9})-(\d{0,9})", request.headers.get("Range", ""))
    if wanted and (part := data[(start := int(wanted[1])) : int(wanted[2] or len(data)) + 1]):
        headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        return Response(part, 206, headers, medium.mime_type)
    return Response(data, 200, headers, medium.mime_type)


@router.post("/api/annotations/batches/folders", openapi_extra=_SIZES)
@body_limit(_MAX_LIST_BYTES)
def group_files(body: dict[str, NonNegativeInt], batches: Batches, caller: CallerDep) -> list[FolderAsset]:
    """Which files make which assets, from each file's size in bytes by its path in the folder."""
    batches.require_starter(caller)
    return find_assets(body)


@router.post("/api/annotations/batches/assets")
@body_limit(MAX_ASSET_BYTES + 100_000)
async def upload_batch_asset(
    batches: Batches,
    caller: CallerDep,
    name: Annotated[str, Form(min_length=1, max_length=1000, description="For its row.", examples=["gala"])],
    files: Annotated[Files, File(description="Its documents, images and audio.")] = None,
) -> ListedAsset:
    """Keep one asset's files for 30 days. Put the reply in a batch's `assets`, also if it has a `problem`."""
    async with received(batches.uploads, files or []) as named:
        return await batches.upload(caller, name.replace("\0", " "), named)


@router.delete("/api/annotations/batches/assets/{upload_id}", status_code=204, responses=problems(409))
async def delete_batch_asset(upload_id: str, batches: Batches, caller: CallerDep) -> None:
    """Its results stay. While a batch still needs it, the reply is 409."""
    await batches.delete_upload(caller, upload_id)


@router.post("/api/annotations/batches/quotes", responses=problems(404), openapi_extra=example(**_BATCH))
@body_limit(_MAX_LIST_BYTES)
async def quote_annotation_batch(body: NewAnnotationBatch, batches: Batches, caller: CallerDep) -> BatchQuote:
    """The most that this batch could cost. It spends nothing."""
    return await batches.quote(caller, body)


add_start_route(router, AnnotationBatches, "Annotate many assets at once.", _BATCH, max_bytes=_MAX_LIST_BYTES)
add_list_route(router, AnnotationBatches)
add_job_routes(router, AnnotationBatches, on_delete="Its runs, and its own files and corrections, go too.")


@router.get("/annotations", include_in_schema=False)
async def start_page(page: PageDep, batches: Batches, runs: AnnotationsDep, caller: CallerDep) -> Response:
    batches.require_starter(caller)
    earlier, own = (await batches.page(caller)).views, runs.has_own_model
    return page.render("annotations/start.html", earlier=earlier, has_model=own, samples=list(demo.samples()))


@router.get("/annotations/{batch_id}", include_in_schema=False)
async def table_page(batch_id: str, page: PageDep, batches: Batches, caller: CallerDep) -> Response:
    batch = await batches.summary(caller, await batches.controlled(caller, batch_id))
    return page.render("annotations/table.html", batch=batch)
