"""/mcp, over Streamable HTTP. It keeps no session, so any server behind a load balancer can answer."""

import asyncio
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING, cast

from fastapi import APIRouter, Request, Response
from starlette.types import Message, Receive, Scope, Send

from app.cli.client import Api
from app.mcp import require_the_extra
from app.web.deps import CallerDep
from app.web.in_process import in_process_client

if TYPE_CHECKING:
    from app.mcp.tools import Server

router = APIRouter(include_in_schema=False)


@router.post("/mcp")
async def answer_agent(request: Request, caller: CallerDep) -> Response:
    caller.require_entry()
    require_the_extra()
    # The SDK takes most of a second to import, which neither the start nor other requests should wait for.
    server = await asyncio.to_thread(_server)
    request.state.api = Api(in_process_client(request.app, caller))
    return _Answer(server, await request.body())


@cache
def _server() -> "Server":
    from app.mcp.tools import Server

    return Server(lambda call, _: nullcontext(cast(Request, call.request_context.request).state.api))


class _Answer(Response):
    """Hands the SDK a request whose body has been read, so that the usual limits on a body have applied."""

    def __init__(self, server: "Server", asked: bytes) -> None:
        super().__init__()
        self._server = server
        self._unread: list[Message] = [{"type": "http.request", "body": asked}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        async def receive_again() -> Message:
            return self._unread.pop() if self._unread else await receive()

        # Our own middleware has checked the host and the origin.
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = self._server.streamable_http_app(stateless_http=True, transport_security=unchecked)
        async with app.router.lifespan_context(app):
            await app.router(dict(scope), receive_again, send)
