"""The operator's page: today's spending, the state of each service, and photos that wait for a decision."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Response

from app.callers import Caller
from app.evidence.views import PhotoView
from app.store import Status
from app.store.service_states import ServiceState
from app.web.deps import CallerDep, ProductDep
from app.web.pages.rendering import PageDep
from app.wiring import Product
from app.wording import count, service_name

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Service:
    title: str
    calls: int
    """Today's, as is `usd`."""
    usd: float
    state: ServiceState | None
    """None if it has never been called."""


@dataclass(frozen=True)
class Review:
    """Photos that the operator is asked about. A PUT to `route` agrees, and a DELETE dismisses."""

    title: str
    explanation: str
    route: str
    """With `{id}` for the photo's."""
    agreed: str
    dismissed: str
    photos: Sequence[tuple[PhotoView, str]]
    """Each with a note on why it is here."""


async def _reported(product: Product, caller: Caller) -> Review:
    pending = await product.photos.pending(caller)
    return Review(
        title="Reported photos",
        explanation=(
            "Someone marked each of these as wrong, which took it out of their own searches. Agree takes it "
            "out of everyone's. Dismiss puts it back for those who reported it."
        ),
        route="/api/photos/{id}/rejection",
        agreed="Agreed. It is out of everyone's evidence.",
        dismissed="Dismissed. It counts as evidence for everyone.",
        photos=[
            (each.photo, f"Reported by {count(each.rejections, 'person', 'people')}") for each in pending
        ],
    )


async def _supplied(product: Product, caller: Caller) -> Review:
    pending = await product.photos.pending_supplied(caller)
    return Review(
        title="Supplied photos",
        explanation=(
            "A token holder supplied each of these, and it passed the checks. It counts only in their own "
            "searches. Agree lets it count in everyone's. Dismiss leaves it as theirs alone."
        ),
        route="/api/photos/{id}/agreement",
        agreed="Agreed. It counts as evidence for everyone.",
        dismissed="Dismissed. It counts only for whoever supplied it.",
        photos=[(each.photo, f"Supplied by {count(each.suppliers, 'token holder')}") for each in pending],
    )


_REVIEWS: Sequence[Callable[[Product, Caller], Awaitable[Review]]] = (_reported, _supplied)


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
        reviews=[await review(product, caller) for review in _REVIEWS],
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
