"""Routes for searches."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import AwareDatetime

from app.search.events import BudgetEvent, ChainEvent, EdgeEvent, NarrationEvent, PhotoEvent, QueryEvent
from app.service.exports import as_csv
from app.service.views import SEARCH_ENDINGS, FollowUp, History, NewSearch, SearchView
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.openapi import event_stream, problems
from app.web.streams import STAYS_OPEN, LastEventId, Wait, stream_of

router = APIRouter(prefix="/api/searches", tags=["searches"])

SearchId = Annotated[str, Path(description="From the reply that started the search. It cannot be guessed.")]

_PROGRESS = (NarrationEvent, QueryEvent, PhotoEvent, EdgeEvent, ChainEvent, BudgetEvent)
_EVENTS = {event.name: event for event in _PROGRESS} | dict.fromkeys(SEARCH_ENDINGS, SearchView)
_STARTED = {
    202: {"headers": {"Location": {"description": "The search's address.", "schema": {"type": "string"}}}},
    **problems(409, 502, 503),
}


@router.post("", status_code=202, responses=_STARTED)
async def start_search(
    body: NewSearch, product: ProductDep, caller: CallerDep, response: Response, key: IdempotencyKey = None
) -> SearchView:
    """Resolve the two names and start a search. An ambiguous or unknown name gives 422 with `choices`."""
    return _located(await product.searches.start(caller, body, idempotency_key=key), response)


@router.get("")
async def list_searches(
    product: ProductDep,
    caller: CallerDep,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    before: Annotated[AwareDatetime | None, Query(description="The `next` of the page before.")] = None,
) -> History:
    """The caller's own searches, newest first."""
    return await product.searches.history(caller, limit=limit, before=before)


@router.get("/{search_id}", responses=problems(503))
async def get_search(search_id: SearchId, product: ProductDep, caller: CallerDep, wait: Wait) -> SearchView:
    """Anyone who has the id can read the search. Reading never spends."""
    return await product.searches.wait(caller, search_id, wait)


@router.get(
    "/{search_id}/events",
    response_class=Response,
    dependencies=[STAYS_OPEN],
    responses={
        **event_stream(_EVENTS),
        204: {"description": "The ending was already read."},
        **problems(503),
    },
)
async def follow_search(
    search_id: SearchId, product: ProductDep, caller: CallerDep, after: LastEventId = 0
) -> Response:
    """Replay the events, follow new ones, and close after the ending, which carries the whole search."""
    return stream_of(await product.searches.events(caller, search_id, after))


@router.post("/{search_id}/cancel")
async def cancel_search(search_id: SearchId, product: ProductDep, caller: CallerDep) -> SearchView:
    """Stop the search and its spending. One that has already ended is returned as it is."""
    return await product.searches.cancel(caller, search_id)


@router.post("/{search_id}/continue", status_code=202, responses=_STARTED)
async def continue_search(
    search_id: SearchId,
    product: ProductDep,
    caller: CallerDep,
    response: Response,
    body: FollowUp | None = None,
    key: IdempotencyKey = None,
) -> SearchView:
    """Keep going, or ask for a shorter, a stronger or another chain. It is a new search, with `parentId`."""
    search = await product.searches.follow_up(caller, search_id, body or FollowUp(), idempotency_key=key)
    return _located(search, response)


@router.delete("/{search_id}", status_code=204)
async def delete_search(search_id: SearchId, product: ProductDep, caller: CallerDep) -> None:
    """Stop it if need be, and remove it with its shared link. The evidence that it paid for stays."""
    await product.searches.delete(caller, search_id)


@router.get("/{search_id}/export.json", response_model=SearchView)
async def export_json(search_id: SearchId, product: ProductDep, caller: CallerDep) -> Response:
    """The search, as a file."""
    search = await product.searches.get(caller, search_id)
    return _download(search, search.model_dump_json(indent=2), "json", "application/json")


@router.get(
    "/{search_id}/export.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
async def export_csv(search_id: SearchId, product: ProductDep, caller: CallerDep) -> Response:
    """A row for each hop, with the disclaimer. A cell that starts like a formula gains an apostrophe."""
    search = await product.searches.get(caller, search_id)
    # Without a byte order mark, Excel misreads accented names.
    return _download(search, f"\ufeff{as_csv(search)}", "csv", "text/csv")


def _located(search: SearchView, response: Response) -> SearchView:
    response.headers["Location"] = f"{router.prefix}/{search.id}"
    return search


def _download(search: SearchView, content: str, extension: str, media_type: str) -> Response:
    name = f"sameframe-{'demo-' if search.demo else ''}{search.id[:8]}.{extension}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)
