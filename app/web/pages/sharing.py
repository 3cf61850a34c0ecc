"""A search's permanent page and its picture card. Neither ever starts work."""

from typing import Any

from fastapi import APIRouter, Response

from app.common.callers import Caller
from app.drawing.card import SIZE, Card
from app.errors import NotFound
from app.evidence.verdicts import remaining
from app.service.imagecache import CACHE_SECONDS
from app.service.searches import SearchView
from app.web.deps import CallerDep, ProductDep
from app.web.pages.rendering import Page, PageDep, description, price_of
from app.wiring import Product

router = APIRouter(prefix="/s/{search_id}", include_in_schema=False)


@router.get("")
async def search_page(search_id: str, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    try:
        search = await product.searches.get(caller, search_id)
    except NotFound:
        message = "The link may be incomplete, or the search was deleted or has expired."
        return page.render("problem.html", code=404, heading="There is no such search", message=message)
    return page.render(
        "search.html",
        description=description(search),
        card_size=SIZE,
        **await _values(search, page, product, caller),
    )


@router.get("/fragment")
async def search_fragment(search_id: str, page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    search = await product.searches.get(caller, search_id)
    return page.render("parts/search.html", **await _values(search, page, product, caller))


@router.get("/card.png")
async def search_card(search_id: str, product: ProductDep, caller: CallerDep) -> Response:
    search = await product.searches.get(caller, search_id)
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
