"""Routes for searches, batches of them and the unverified preview."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Path, Query, Response, UploadFile
from pydantic import AwareDatetime

from app.chains.batches import Batches
from app.chains.exports import as_csv, batch_as_csv, batch_export, search_export
from app.chains.previews import PATH, Preview, Previews
from app.chains.service import Searches
from app.chains.views import (
    BatchSummary,
    BatchView,
    FollowUp,
    History,
    NewBatch,
    NewSearch,
    SearchStatus,
    SearchView,
)
from app.errors import SameframeError
from app.exports.formats import Export
from app.jobs.batching import check_row_count, require_batches
from app.names.lists import MAX_LIST_BYTES, NameList, read_list
from app.search.request import Name
from app.web.deps import CallerDep, IdempotencyKey, ProductDep, Width, jpeg
from app.web.job_routes import add_job_routes, attachment, service_of
from app.web.middleware import body_limit
from app.web.openapi import PERSON_A, PERSON_B, PICTURE, event_stream, example, problems
from app.web.problems import Problem, problem_of, told_to
from app.web.rendering import pack_report
from app.web.streams import STAYS_OPEN, EventStream, frame

searches_router = APIRouter(prefix="/api/searches", tags=["searches"])

SearchId = Annotated[str, Path(description="From the reply that started the search. It cannot be guessed.")]

_STARTED = {
    202: {"headers": {"Location": {"description": "The search's address.", "schema": {"type": "string"}}}},
    **problems(409, 502, 503),
}

batches_router = APIRouter(prefix="/api/batches", tags=["batches"])

BatchesDep = Annotated[Batches, service_of(Batches)]
BatchId = Annotated[str, Path(description="From the reply that started the batch.")]

_EXAMPLE = example(pairs=[["Tom Hanks", "Meryl Streep"], ["Tom Hanks", "Oprah Winfrey"]], usd=0.25)
_list_body_limit = body_limit(MAX_LIST_BYTES + 10_000)

leads_router = APIRouter(tags=["leads"])

_HOLD_SECONDS = 18

Someone = Annotated[Name, Query(description="A real person's name, Wikidata id or Wikipedia address.")]

exports_router = APIRouter(prefix="/api", tags=["exports"], default_response_class=Response)
_GRAPHML, _ZIP = "application/graphml+xml", "application/zip"

RightsHeld = Annotated[
    bool,
    Query(
        alias="rightsHeld",
        description="Include the pictures that have no free licence, since you may republish them.",
    ),
]


@searches_router.post(
    "", status_code=202, responses=_STARTED, openapi_extra=example(personA=PERSON_A, personB=PERSON_B)
)
async def start_search(
    body: NewSearch, product: ProductDep, caller: CallerDep, response: Response, key: IdempotencyKey = None
) -> SearchView:
    """Resolve the two names and start a search. An ambiguous or unknown name gives 422 with `choices`."""
    return _located(await product.service(Searches).start(caller, body, idempotency_key=key), response)


@searches_router.get("")
async def list_searches(
    product: ProductDep,
    caller: CallerDep,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    before: Annotated[AwareDatetime | None, Query(description="The `next` of the page before.")] = None,
    status: Annotated[
        list[SearchStatus] | None, Query(description="Only searches with this status. Repeat it for several.")
    ] = None,
) -> History:
    """The caller's own searches, newest first."""
    return await product.service(Searches).history(caller, limit=limit, before=before, statuses=status or ())


add_job_routes(
    searches_router, "", Searches, on_delete="Its shared link goes too. The evidence that it paid for stays."
)


@searches_router.post(
    "/{search_id}/continue", status_code=202, responses=_STARTED, openapi_extra=example(goal="any")
)
async def continue_search(
    search_id: SearchId,
    product: ProductDep,
    caller: CallerDep,
    response: Response,
    body: FollowUp | None = None,
    key: IdempotencyKey = None,
) -> SearchView:
    """Keep going, supply a photo, or ask for a better chain. It is a new search, with `parentId`."""
    search = await product.service(Searches).follow_up(
        caller, search_id, body or FollowUp(), idempotency_key=key
    )
    return _located(search, response)


@searches_router.get("/{search_id}/export.json", response_model=SearchView)
async def export_json(search_id: SearchId, product: ProductDep, caller: CallerDep) -> Response:
    """The search, as a file."""
    search = await product.service(Searches).get(caller, search_id)
    return attachment(search.id, search.demo, "json", "application/json", search.model_dump_json(indent=2))


@searches_router.get(
    "/{search_id}/export.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
async def export_csv(search_id: SearchId, product: ProductDep, caller: CallerDep) -> Response:
    """A row for each hop, with the disclaimer. A cell that starts like a formula gains an apostrophe."""
    search = await product.service(Searches).get(caller, search_id)
    # Without a byte order mark, Excel misreads accented names.
    return attachment(search.id, search.demo, "csv", "text/csv", f"\ufeff{as_csv(search)}")


def _located(search: SearchView, response: Response) -> SearchView:
    response.headers["Location"] = f"{searches_router.prefix}/{search.id}"
    return search


@batches_router.post("", status_code=202, responses=problems(409, 502, 503), openapi_extra=_EXAMPLE)
@_list_body_limit
async def start_batch(
    body: NewBatch, batches: BatchesDep, caller: CallerDep, response: Response, key: IdempotencyKey = None
) -> BatchView:
    """Search for many pairs within one budget. For the operator and token holders.

    If `to` is ambiguous or unknown, the reply is 422. Any other such name is reported in its row.
    """
    batch = await batches.start(caller, body, idempotency_key=key)
    response.headers["Location"] = f"{batches_router.prefix}/{batch.id}"
    return batch


@batches_router.get("")
async def list_batches(
    batches: BatchesDep, caller: CallerDep, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> list[BatchSummary]:
    """The caller's latest batches, newest first, without their rows."""
    return await batches.recent(caller, limit=limit)


@batches_router.post("/lists")
@_list_body_limit
async def read_name_list(
    caller: CallerDep,
    file: Annotated[UploadFile, File(description="CSV, as a spreadsheet saves it.")],
    pairs: Annotated[bool, Form(description="Whether each row has two people.")] = False,
) -> NameList:
    """The names in a file, to be sent on as `people` or `pairs`. It stores and spends nothing."""
    require_batches(caller)
    names = await asyncio.to_thread(read_list, await file.read(), pairs=pairs)
    check_row_count(len(names.people or names.pairs))
    return names


add_job_routes(
    batches_router, "", Batches, on_delete="Its searches go too. The evidence that they paid for stays."
)


@batches_router.get("/{batch_id}/export.json", response_model=BatchView)
async def export_batch_json(batch_id: BatchId, batches: BatchesDep, caller: CallerDep) -> Response:
    """The batch, as a file."""
    batch = await batches.get(caller, batch_id)
    return attachment(batch.id, batch.demo, "json", "application/json", batch.model_dump_json(indent=2))


@batches_router.get(
    "/{batch_id}/export.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
async def export_batch_csv(batch_id: BatchId, batches: BatchesDep, caller: CallerDep) -> Response:
    """A row for each row of the request. A cell that starts like a formula gains an apostrophe."""
    batch = await batches.get(caller, batch_id)
    return attachment(batch.id, batch.demo, "csv", "text/csv", f"\ufeff{batch_as_csv(batch)}")


@leads_router.get("/api/leads", dependencies=[STAYS_OPEN], responses=problems(502, 503))
async def get_leads(a: Someone, b: Someone, product: ProductDep, caller: CallerDep) -> Preview:
    """What Commons' captions suggest, with no face checked. It is free, and real in demo mode too.

    It answers within 20 seconds, with `done` false if there was more to read. The stream waits longer.
    """
    previews = await product.service(Previews).previews(caller, a, b, seconds=_HOLD_SECONDS)
    return [preview async for preview in previews][-1]


@leads_router.get(
    "/api/leads/events",
    response_class=Response,
    dependencies=[STAYS_OPEN],
    responses={**event_stream({"preview": Preview, "done": Preview, "problem": Problem}), **problems(503)},
)
async def follow_leads(a: Someone, b: Someone, product: ProductDep, caller: CallerDep) -> Response:
    """Each `preview` as it grows, then `done` or `problem`. Close an `EventSource` at either."""
    caller.require_entry()

    async def frames() -> AsyncIterator[bytes]:
        # An EventSource cannot read an error reply, so a bad name is an event too.
        try:
            async with aclosing(await product.service(Previews).previews(caller, a, b)) as previews:
                async for preview in previews:
                    if not preview.done:
                        yield frame("preview", preview.model_dump_json())
            yield frame("done", preview.model_dump_json())
        except SameframeError as error:
            yield frame("problem", told_to(caller, problem_of(error)).model_dump_json(exclude_none=True))

    return EventStream(frames())


@leads_router.get(PATH, response_class=Response, responses={**PICTURE, **problems(404)})
async def get_lead_picture(source: str, signature: str, product: ProductDep, width: Width = None) -> Response:
    """Use a lead's `pictureUrl` as it is given. No other address is fetched."""
    return jpeg(await product.service(Previews).pictures.picture(source, signature, width))


def _file_of(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


@exports_router.get("/searches/{search_id}/export.zip", responses=_file_of(_ZIP) | problems(409))
async def export_pack(
    search_id: SearchId, product: ProductDep, caller: CallerDep, rights_held: RightsHeld = False
) -> Response:
    """The evidence pack of a search that has ended: a report, a manifest and the pictures that may be shared.

    Only whoever started the search, and the operator, may claim the rights to the other pictures.
    """
    if rights_held:
        await product.service(Searches).controlled(caller, search_id)
    export = search_export(await product.service(Searches).get(caller, search_id))
    pack = await product.packs.make(caller, export, pack_report, rights_held=rights_held)
    return attachment(export.id, product.settings.demo, "zip", _ZIP, pack)


@exports_router.get("/searches/{search_id}/export.graphml", responses=_file_of(_GRAPHML) | problems(409))
async def export_graphml(search_id: SearchId, product: ProductDep, caller: CallerDep) -> Response:
    """The people and edges of an ended search's chains. An edge that no photo proves any more is left out."""
    return await _graphml(search_export(await product.service(Searches).get(caller, search_id)))


@exports_router.get("/batches/{batch_id}/export.zip", responses=_file_of(_ZIP))
async def export_batch_pack(
    batch_id: BatchId,
    batches: BatchesDep,
    product: ProductDep,
    caller: CallerDep,
    rights_held: RightsHeld = False,
) -> Response:
    """One evidence pack for the results so far."""
    export = batch_export(await batches.get(caller, batch_id))
    pack = await product.packs.make(caller, export, pack_report, rights_held=rights_held)
    return attachment(export.id, product.settings.demo, "zip", _ZIP, pack)


@exports_router.get("/batches/{batch_id}/export.graphml", responses=_file_of(_GRAPHML))
async def export_batch_graphml(batch_id: BatchId, batches: BatchesDep, caller: CallerDep) -> Response:
    """The rows' chains so far, as one graph."""
    return await _graphml(batch_export(await batches.get(caller, batch_id)))


async def _graphml(export: Export) -> Response:
    graphml = await asyncio.to_thread(export.graphml)
    return attachment(export.id, export.notice is not None, "graphml", _GRAPHML, graphml)


router = APIRouter()
for part in (searches_router, batches_router, leads_router, exports_router):
    router.include_router(part)
