"""Routes for searches, batches of them and the unverified preview."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Response, UploadFile

from app.chains import stored
from app.chains.batches import Batches
from app.chains.previews import PATH, Preview, Previews
from app.chains.service import Searches
from app.chains.views import FollowUp, History, RowSearch, SearchView, StoredChains
from app.errors import SameframeError
from app.jobs.batching import check_row_count
from app.names.lists import MAX_LIST_BYTES, NameList, read_list
from app.search.request import Name
from app.web.deps import CallerDep, IdempotencyKey, ProductDep, Width, jpeg
from app.web.job_routes import add_job_routes, add_list_route, add_start_route, service_of
from app.web.middleware import body_limit
from app.web.openapi import PERSON_A, PERSON_B, PICTURE, event_stream, example, problems
from app.web.problems import Problem, problem_of, told_to
from app.web.streams import STAYS_OPEN, EventStream, frame

_searches, _batches, _leads = (APIRouter(tags=[tag]) for tag in ("searches", "batches", "leads"))

SearchesDep = Annotated[Searches, service_of(Searches)]
BatchesDep = Annotated[Batches, service_of(Batches)]
PreviewsDep = Annotated[Previews, service_of(Previews)]
Someone = Annotated[Name, Query(description="A real person's name, Wikidata id or Wikipedia address.")]
From = Annotated[Name, Query(alias="from", description="A name or an id, as for a search.")]
To = Annotated[Name, Query(alias="to", description="The other person.")]

_MAX_LIST_BODY_BYTES = MAX_LIST_BYTES + 10_000
_HOLD_SECONDS = 18

add_start_route(
    _searches,
    Searches,
    "Resolve the two names and start a search. An ambiguous or unknown name gives 422 with `choices`.",
    {"personA": PERSON_A, "personB": PERSON_B},
)
add_start_route(
    _searches,
    Searches,
    "Keep going, supply a photo, or ask for a better chain. It is a new search, with `parentId`.",
    {"goal": "any"},
    path="/api/searches/{search_id}/continue",
    name="continue_search",
    body_type=FollowUp,
)
add_list_route(_searches, Searches, envelope=History)
add_job_routes(
    _searches, Searches, on_delete="Its shared link goes too. The evidence that it paid for stays."
)


@_searches.get("/api/chains", responses=problems(502, 503))
async def list_stored_chains(a: From, b: To, product: ProductDep, caller: CallerDep) -> StoredChains:
    """Every shortest chain that earlier searches and surveys have proved, up to 100. It never spends."""
    return await stored.between(product, caller, a, b)


add_start_route(
    _batches,
    Batches,
    "Search for many pairs within one budget. A name in doubt is reported in its row, but `to` gives 422.",
    {"pairs": [[PERSON_A, PERSON_B]], "usd": 0.25},
    max_bytes=_MAX_LIST_BODY_BYTES,
)
add_list_route(_batches, Batches)
add_job_routes(_batches, Batches, on_delete="Its searches go too. The evidence that they paid for stays.")


@_batches.post(
    "/api/batches/{batch_id}/rows/{number}/search",
    status_code=202,
    responses=problems(409, 502, 503),
    openapi_extra=example(personB=PERSON_B),
)
async def search_row(
    batch_id: str,
    number: int,
    body: RowSearch,
    batches: BatchesDep,
    caller: CallerDep,
    key: IdempotencyKey = None,
) -> SearchView:
    """Go on with a row of a batch that has ended, or choose its names. The row then shows this search.

    It has the batch's options, and a budget of its own.
    """
    return await batches.search_row(caller, batch_id, number, body, key)


@_batches.post("/api/batches/lists")
@body_limit(_MAX_LIST_BODY_BYTES)
async def read_name_list(
    batches: BatchesDep,
    product: ProductDep,
    caller: CallerDep,
    file: Annotated[UploadFile, File(description="CSV, TSV or .xlsx.")],
    pairs: Annotated[bool, Form(description="Whether each row has two people.")] = False,
    columns: Annotated[str, Form(description="Headings or numbers, such as `Given+Family,4`.")] = "",
    guess: Annotated[bool, Form(description="Take the likeliest columns, even if in doubt.")] = False,
) -> NameList:
    """The names in a file, to be sent on as `people` or `pairs`. It stores and spends nothing."""
    batches.require_starter(caller)
    people_among = partial(product.people.among, caller)
    names = await read_list(await file.read(), people_among, pairs=pairs, columns=columns, guess=guess)
    check_row_count(len(names.people or names.pairs))
    return names


@_leads.get("/api/leads", dependencies=[STAYS_OPEN], responses=problems(502, 503))
async def get_leads(a: Someone, b: Someone, previews: PreviewsDep, caller: CallerDep) -> Preview:
    """What Commons' captions suggest, with no face checked. It is free, and real in demo mode too.

    It answers within 20 seconds, with `done` false if there was more to read. The stream waits longer.
    """
    growing = await previews.growing(caller, a, b, seconds=_HOLD_SECONDS)
    return [preview async for preview in growing][-1]


@_leads.get(
    "/api/leads/events",
    response_class=Response,
    dependencies=[STAYS_OPEN],
    responses={**event_stream({"preview": Preview, "done": Preview, "problem": Problem}), **problems(503)},
)
async def follow_leads(a: Someone, b: Someone, previews: PreviewsDep, caller: CallerDep) -> Response:
    """Each `preview` as it grows, then `done` or `problem`. Close an `EventSource` at either."""
    caller.require_entry()

    async def frames() -> AsyncIterator[bytes]:
        # An EventSource cannot read an error reply, so a bad name is an event too.
        try:
            async with aclosing(await previews.growing(caller, a, b)) as growing:
                async for preview in growing:
                    if not preview.done:
                        yield frame("preview", preview.model_dump_json())
            yield frame("done", preview.model_dump_json())
        except SameframeError as error:
            yield frame("problem", told_to(caller, problem_of(error)).model_dump_json(exclude_none=True))

    return EventStream(frames())


@_leads.get(PATH, response_class=Response, responses={**PICTURE, **problems(404)})
async def get_lead_picture(
    source: str, signature: str, previews: PreviewsDep, width: Width = None
) -> Response:
    """Use a lead's `pictureUrl` as it is given. No other address is fetched."""
    return jpeg(await previews.pictures.picture(source, signature, width))


router = APIRouter()
for part in (_searches, _batches, _leads):
    router.include_router(part)
