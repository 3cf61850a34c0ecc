"""The operator's page: today's spending, the state of each service, and photos that wait for a decision."""

from collections import Counter
from dataclasses import dataclass

from fastapi import APIRouter, Response

from app.common.wording import service_name
from app.store import Status
from app.store.service_states import ServiceState
from app.web.deps import CallerDep, ProductDep
from app.web.pages.rendering import PageDep
from app.wiring import Product

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Service:
    title: str
    calls: int
    """Today's, as is `usd`."""
    usd: float
    state: ServiceState | None
    """None if it has never been called."""


@router.get("/operator")
async def operator_page(page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    if not caller.is_operator:
        message = "This page is for whoever runs this server, and needs their token."
        return page.render("problem.html", code=403, heading="That is not open to you", message=message)
    store, settings = product.store, product.settings
    cap = store.spending.daily_cap_usd
    return page.render(
        "operator.html",
        spent_usd=await store.spending.today(),
        cap_usd=cap,
        share_usd=cap * settings.visitor_share if cap and settings.public else None,
        running=await store.jobs.count(Status.RUNNING),
        queued=await store.jobs.count(Status.QUEUED),
        services=await _services(product),
        reports=await product.photos.pending(caller),
    )


async def _services(product: Product) -> list[Service]:
    """Those in use, and any other that was charged for today."""
    store, adapters = product.store, product.adapters
    calls, usd = Counter[str](), dict[str, float]()
    for spend in await store.spending.recent(1):
        calls[spend.service] += spend.calls
        usd[spend.service] = usd.get(spend.service, 0) + spend.usd
    in_use = (
        adapters.catalogue,
        *adapters.sources,
        adapters.recogniser,
        adapters.planner_model,
        adapters.seeing_model,
        adapters.index,
    )
    states = await store.service_states.latest()
    return [
        Service(service_name(name), calls[name], usd.get(name, 0), states.get(name))
        for name in dict.fromkeys([*(service.name for service in in_use if service), *calls])
    ]
