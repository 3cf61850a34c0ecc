"""The ASGI application."""

import mimetypes
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import structlog
from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from app import features
from app.common.logs import configure_logs
from app.common.wording import DEMO_NOTICE
from app.evidence.graph import DISCLAIMER
from app.settings import Settings, load_settings
from app.web import openapi, routes
from app.web.auth import Authenticator, AuthMiddleware
from app.web.deps import refuse_unused_parameters
from app.web.middleware import BoundedRequests, HeadAsGet, OtherOrigins, StandardReplies, serve_under
from app.web.problems import answer_errors_with_problems
from app.web.rendering import STATIC, problem_page
from app.web.streams import OpenRequests, Turnstile
from app.wiring import Product, open_product

_DESCRIPTION = f"""Links two public figures by a chain of public photos, verified by Amazon Rekognition.

{DISCLAIMER}

Errors are RFC 9457 problem details, and each has a stable `code`."""


def create_app(
    settings: Settings | None = None,
    *,
    product: Product | None = None,
    command_token: str | None = None,
    on_demand: bool = False,
) -> FastAPI:
    """The app opens its own product for its lifespan, unless it is given one that is already open.

    `on_demand` is for a command, which imports a feature only once a request has matched no earlier route.
    """
    chosen = product.settings if product else settings or load_settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        if not structlog.is_configured():  # its defaults print local variables, and so keys
            configure_logs(chosen.log_level, chosen.log_format, chosen.secrets)
        async with open_product(chosen) as opened:
            _attach(app, opened)
            yield

    app = FastAPI(
        title="Sameframe (demo)" if chosen.demo else "Sameframe",
        version=version("sameframe"),
        description=f"{_DESCRIPTION}\n\n{DEMO_NOTICE}" if chosen.demo else _DESCRIPTION,
        lifespan=None if product else lifespan,
        dependencies=[Depends(refuse_unused_parameters)],
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.authenticator = Authenticator(chosen, command_token)
    if product:
        _attach(app, product)

    # Routes are tried in order, and /healthz must be quick.
    app.include_router(routes.router)
    if on_demand:
        _include_on_demand(app, features.load("routes", "router"))
    else:
        for router in features.load(("routes", "pages"), "router"):
            app.include_router(router)
    # Windows takes types from its registry, which often calls JavaScript plain text. Browsers then refuse it.
    mimetypes.add_type("text/javascript", ".js")
    for feature, folder in features.static_folders().items():
        app.mount(f"/static/{feature}", StaticFiles(directory=folder))
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.state.problem_page = problem_page
    answer_errors_with_problems(app)
    openapi.complete_document(app, demo=chosen.demo)

    # The last one added sees a request first.
    app.add_middleware(HeadAsGet)
    app.add_middleware(BoundedRequests)
    app.add_middleware(AuthMiddleware, chosen, app.state.authenticator)
    app.add_middleware(Turnstile)
    app.add_middleware(StandardReplies, chosen.mode)
    if chosen.cors_origins:
        app.add_middleware(OtherOrigins, chosen.cors_origins)
    app.add_middleware(ProxyHeadersMiddleware, list(map(str, chosen.trusted_proxies)))
    if chosen.root_path:
        serve_under(chosen.root_path, app)
    return app


def _include_on_demand(app: FastAPI, routers: Iterator[APIRouter]) -> None:
    async def try_the_next(scope: Scope, receive: Receive, send: Send) -> None:
        if (router := next(routers, None)) is None:
            return await app.router.not_found(scope, receive, send)
        app.include_router(router)
        return await app.router(scope, receive, send)

    app.router.default = try_the_next


def _attach(app: FastAPI, product: Product) -> None:
    settings = product.settings
    app.state.product = product
    app.state.open_requests = OpenRequests(settings.max_streams, settings.streams_per_client, product.metrics)
