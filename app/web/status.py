"""Routes about the server and the caller's place on it."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ConfigDict, Field

from app.common.shapes import Shape
from app.service.status import StatusView
from app.settings import Mode
from app.web.deps import CallerDep, ProductDep
from app.web.openapi import example, problems

router = APIRouter(tags=["server"])


class Health(Shape):
    status: Literal["ready"] = "ready"
    mode: Mode


class SignIn(Shape):
    model_config = ConfigDict(extra="forbid")

    token: str = Field(max_length=1024)


@router.get("/healthz", responses=problems(503))
async def check_health(product: ProductDep) -> Health:
    """Ready while the database answers and can be written to. It calls no outside service."""
    await product.jobs.require_ready()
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
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
async def get_metrics(product: ProductDep, caller: CallerDep) -> Response:
    """This process's Prometheus metrics."""
    caller.require_operator()
    await product.jobs.measure_queue()
    return Response(generate_latest(product.metrics.registry), media_type=CONTENT_TYPE_LATEST)
