"""Routes about the server and the caller's place on it, with the sign-in page and the operator's page."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from app.common.shapes import Input, Shape
from app.errors import Busy
from app.leads.odds import ASSUMED, ASSUMED_TRIES
from app.settings import Mode
from app.store import Status
from app.web.deps import CallerDep, ProductDep
from app.web.middleware import CONTENT_SECURITY_POLICY
from app.web.openapi import example, file_of, problems
from app.web.rendering import PageDep
from app.wiring import StatusView

router = APIRouter(tags=["server"])


# A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks before it does.
_OUR_ADDRESS = re.compile(r"/(?![/\\])[^\x00-\x20]*")


class Health(Shape):
    status: Literal["ready"] = "ready"
    mode: Mode


class SignIn(Input):
    token: str = Field(max_length=1024)


@router.get("/healthz", responses=problems(503))
async def check_health(product: ProductDep) -> Health:
    """Ready while the database answers and can be written to. It calls no outside service."""
    if fault := await product.store.db.fault():
        raise Busy("not_ready", fault, retry_after=10)
    return Health(mode=product.settings.mode)


@router.get("/api/status")
async def get_status(product: ProductDep, caller: CallerDep) -> StatusView:
    """The mode, examples, prices and limits, and what the caller may do."""
    return product.status(caller)


@router.post("/api/session", openapi_extra=example(token="PASTE-YOUR-TOKEN-HERE"))
async def sign_in(body: SignIn, product: ProductDep, request: Request, response: Response) -> StatusView:
    """Trade a token for a cookie, for browsers. Programs send the token with each request instead."""
    return product.status(await request.app.state.authenticator.sign_in(body.token, request, response))


@router.delete("/api/session", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    """End the session, so that no copy of its cookie works either."""
    await request.app.state.authenticator.sign_out(request, response)


@router.get(
    "/metrics",
    tags=["operator"],
    response_class=Response,
    responses=file_of("text/plain"),
)
async def get_metrics(product: ProductDep, caller: CallerDep) -> Response:
    """This process's Prometheus metrics."""
    caller.require_operator()
    await product.jobs.measure_queue()
    return Response(generate_latest(product.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/operator", include_in_schema=False)
async def operator_page(page: PageDep, product: ProductDep, caller: CallerDep) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    if not caller.is_operator:
        message = "This page is for whoever runs this server, and needs their token."
        return page.render("problem.html", code=403, message=message)
    store, settings, adapters = product.store, product.settings, product.adapters
    models = (adapters.planner_model, adapters.seeing_model)
    in_use = (adapters.catalogue, *adapters.sources, adapters.recogniser, *models, adapters.index)
    cap = store.spending.daily_cap_usd
    return page.render(
        "operator.html",
        spent_usd=await store.spending.today(),
        cap_usd=cap,
        share_usd=cap * settings.visitor_share if cap and settings.public else None,
        running=await store.jobs.count(Status.RUNNING),
        queued=await store.jobs.count(Status.QUEUED),
        services=[service.name for service in in_use if service],
        spends=await store.spending.recent(1),
        states=await store.service_states.latest(),
        odds=await store.evidence.odds(),
        assumed=ASSUMED,
        assumed_tries=ASSUMED_TRIES,
        reports=await product.photos.pending(caller),
    )


@router.get("/sign-in", include_in_schema=False)
async def sign_in_page(page: PageDep, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    then = then if _OUR_ADDRESS.fullmatch(then) and not then.startswith("/sign-in") else "/"
    return page.render("sign-in.html", then=then) if page.status.sign_in_offered else RedirectResponse(then)


@router.get("/docs", include_in_schema=False)
async def api_page(page: PageDep) -> Response:
    response = page.render("api.html")
    # Swagger UI's stylesheet draws its icons from data: addresses.
    response.headers["Content-Security-Policy"] = f"{CONTENT_SECURITY_POLICY}; img-src 'self' data:"
    return response
