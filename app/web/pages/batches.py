"""The page that starts a batch of searches, and a batch's own page. Its script fills the table."""

from fastapi import APIRouter, Response

from app.errors import Forbidden, NotFound
from app.names.lists import MAX_ROWS
from app.service.batches.service import summary_of
from app.web.batches import BatchesDep
from app.web.deps import CallerDep
from app.web.pages.rendering import PageDep, price_of

router = APIRouter(prefix="/batches", include_in_schema=False)


@router.get("")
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
    recent = await batches.recent(caller)
    return page.render(
        "batches.html", batches=recent, max_rows=MAX_ROWS, most_usd=most_usd, people=people, to=to
    )


@router.get("/{batch_id}")
async def batch_page(batch_id: str, page: PageDep, batches: BatchesDep, caller: CallerDep) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    try:
        batch = await batches.controlled(caller, batch_id)
    except (NotFound, Forbidden):
        message = "It may have been deleted. Only whoever started a batch can open it."
        return page.render("problem.html", code=404, heading="There is no such batch", message=message)
    return page.render("batch.html", batch=summary_of(batch))
