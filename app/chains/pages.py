"""A search's permanent page and picture card, the history, and the pages of batches. None starts work."""

import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from jinja2 import Environment

from app.chains import stored
from app.chains.batches import BatchPlan
from app.chains.routes import BatchesDep, From, SearchesDep, To
from app.chains.service import Searches, list_kinds
from app.chains.views import SearchStatus, SearchView
from app.common.callers import Caller
from app.drawing import SIZE, Card
from app.errors import Forbidden, NotFound
from app.evidence.verdicts import remaining
from app.evidence.views import FaceView, HopView, PhotoView
from app.photos.gallery import CACHE_SECONDS
from app.search.request import MAX_ROWS, SearchRequest
from app.web.deps import CallerDep, ProductDep
from app.web.rendering import Page, PageDep, price_of
from app.wiring import Product

router = APIRouter(include_in_schema=False)

_LISTS_IN_HISTORY = 3
# A name tag's limits, in fractions of the picture.
_WIDEST = 0.5
_NARROWEST = 0.3
_LOWEST = 0.82


@router.get("/s/{search_id}")
async def search_page(search_id: str, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    try:
        search = await product.service(Searches).get(caller, search_id)
    except NotFound:
        message = "The link may be incomplete, or the search was deleted or has expired."
        return page.render("problem.html", code=404, heading="There is no such search", message=message)
    return page.render(
        "search.html",
        description=description(search),
        card_size=SIZE,
        **await _values(search, page, product, caller),
    )


@router.get("/s/{search_id}/fragment")
async def search_fragment(search_id: str, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    search = await product.service(Searches).get(caller, search_id)
    return page.render("parts/search.html", **await _values(search, page, product, caller))


@router.get("/s/{search_id}/others")
async def others_fragment(search_id: str, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    """The page asks for it once a result is on screen, so that it never holds a result up."""
    job = await product.service(Searches).job(search_id)
    found = await stored.for_request(product, caller, SearchRequest.model_validate(job.request))
    search = await product.service(Searches).view(caller, job)
    return page.render("parts/other-chains.html", search=search, found=found)


@router.get("/chains")
async def chains_page(a: From, b: To, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    return page.render("chains.html", found=await stored.between(product, caller, a, b))


@router.get("/s/{search_id}/card.png")
async def search_card(search_id: str, product: ProductDep, caller: CallerDep) -> Response:
    search = await product.service(Searches).get(caller, search_id)
    chain = search.chain and remaining(search.chain)
    card = Card((search.person_a.name, search.person_b.name), search.outcome, chain, search.demo)
    png, final = await product.photos.card(card)
    keep = f"private, max-age={CACHE_SECONDS}" if search.ended and final else "no-store"
    return Response(png, media_type="image/png", headers={"Cache-Control": keep})


async def _values(search: SearchView, page: Page, product: Product, caller: Caller) -> dict[str, Any]:
    most_usd = price_of(search.options.budgets, page.status.prices)
    # Putting back a photo that someone else has rejected would dismiss their report.
    photos = (photo for chain in search.chains for photo in chain.photos if caller.is_operator)
    reported = {photo.id for photo in photos if photo.withdrawn and photo.withdrawn.cause == "rejected"}
    if reported:
        reported -= await product.store.evidence.rejected(reported)
    return {
        "search": search,
        "reported": reported,
        "link": f"{page.site}/s/{search.id}",
        "most_usd": most_usd,
    }


@router.get("/history")
async def history_page(
    page: PageDep,
    product: ProductDep,
    searches: SearchesDep,
    caller: CallerDep,
    before: datetime | None = None,
    status: Annotated[list[SearchStatus] | None, Query()] = None,
) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    history = await searches.page(caller, before=before, statuses=status or ())
    kinds = [product.service(kind) for kind in list_kinds() if caller.is_trusted and not (before or status)]
    lists = {kind.plural: (await kind.page(caller, _LISTS_IN_HISTORY)).views for kind in kinds}
    return page.render("history.html", history=history, statuses=status or [], lists=lists)


@router.get("/batches")
async def batches_page(
    page: PageDep, batches: BatchesDep, caller: CallerDep, people: str = "", to: str = ""
) -> Response:
    """The chat fills in `people`, one on each line, and `to`."""
    if not caller.may_search:
        return page.render("sign-in.html")
    if caller.role == "visitor":
        message = "Lists are for whoever runs this server, and for those who have a token from them."
        return page.render("problem.html", code=403, heading="Sign in to link a list", message=message)
    most_usd = price_of(page.status.limits.default_budgets, page.status.prices)
    recent = (await batches.page(caller)).views
    return page.render(
        "batches.html", batches=recent, max_rows=MAX_ROWS, most_usd=most_usd, people=people, to=to
    )


@router.get("/batches/{batch_id}")
async def batch_page(batch_id: str, page: PageDep, batches: BatchesDep, caller: CallerDep) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    try:
        batch = await batches.controlled(caller, batch_id)
    except (NotFound, Forbidden):
        message = "It may have been deleted. Only whoever started a batch can open it."
        return page.render("problem.html", code=404, heading="There is no such batch", message=message)
    most_usd = price_of(BatchPlan.model_validate(batch.request).options.budgets, page.status.prices)
    return page.render("batch.html", batch=await batches.summary(caller, batch), most_usd=most_usd)


def description(search: SearchView) -> str:
    """For a link's preview on other sites."""
    between = search.chain.people[1:-1] if search.chain and search.verdict != "broken" else ()
    through = between and f"It passes through {', '.join(person.name for person in between)}."
    warning = search.chain and search.chain.warning
    parts = (search.notice, f"{search.outcome}.", through, warning, search.disclaimer)
    return " ".join(part for part in parts if part)


def evidence_key(search: SearchView) -> str:
    """Changes whenever later evidence changes what is shown of a search."""
    known = [(photo.withdrawn, photo.checks) for photo in search.photos]
    return f"{zlib.crc32(repr(known).encode()):x}"


@dataclass(frozen=True)
class NameTag:
    """Where a name tag goes on a hop's photo, in fractions of the picture."""

    face: FaceView
    left: float
    top: float
    width: float
    align: Literal["start", "centre", "end"]


def name_tags(photo: PhotoView, hop: HopView) -> list[NameTag]:
    """Left face first. Each tag keeps to its own side of a line between the faces, so they never overlap."""
    faces = sorted(hop.faces_in(photo), key=_centre)
    if not faces:
        return []
    line = min(max(sum(map(_centre, faces)) / len(faces), _NARROWEST), 1 - _NARROWEST)
    return [_name_tag(face, *room) for face, room in zip(faces, ((0, line), (line, 1)), strict=False)]


def _centre(face: FaceView) -> float:
    return face.box.left + face.box.width / 2


def _name_tag(face: FaceView, start: float, end: float) -> NameTag:
    centre = _centre(face)
    top = min(face.box.top + face.box.height, _LOWEST)
    reach = min(centre - start, end - centre)
    if 2 * reach >= _NARROWEST:
        return NameTag(face, centre - reach, top, 2 * reach, "centre")
    width = min(end - start, _WIDEST)
    if centre - start < end - centre:
        return NameTag(face, start, top, width, "start")
    return NameTag(face, end - width, top, width, "end")


def _is_capped_today(search: SearchView) -> bool:
    """The daily cap stopped it, and would stop another try."""
    capped = search.error is not None and search.error.code == "daily_cap"
    return capped and search.ended_at is not None and search.ended_at.date() == datetime.now(UTC).date()


def add_to_templates(templates: Environment) -> None:
    templates.tests.update(capped_today=_is_capped_today, checked={"scene", "cutouts"}.intersection)
    templates.filters.update(evidence_key=evidence_key)
    templates.globals.update(name_tags=name_tags)
