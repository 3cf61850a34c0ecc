"""Calls the API of an app in this process, with no socket."""

import asyncio
from collections.abc import AsyncIterator

import httpx
from starlette.types import ASGIApp, Message

from app.common.callers import Caller
from app.common.tasks import stop_tasks
from app.web.auth import KNOWN_CALLER


def in_process_client(app: ASGIApp, caller: Caller) -> httpx.AsyncClient:
    """Its requests are the caller's own, with their rights and limits. It holds nothing to close."""
    return httpx.AsyncClient(base_url="http://127.0.0.1", transport=_Transport(app, caller), trust_env=False)


class _Transport(httpx.AsyncBaseTransport):
    """httpx's own waits for a whole reply, so it cannot stream."""

    def __init__(self, app: ASGIApp, caller: Caller) -> None:
        self._app = app
        self._caller = caller

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        exchange = _Exchange(self._app, self._caller, request, await request.aread())
        try:
            start = await exchange.next_message()
        except BaseException:
            await exchange.aclose()
            raise
        assert start, "An ASGI app answers or raises."
        return httpx.Response(start["status"], headers=start["headers"], stream=exchange)


class _Exchange(httpx.AsyncByteStream):
    """One request, running as a task. Iterating gives the reply's body as the app sends it."""

    def __init__(self, app: ASGIApp, caller: Caller, request: httpx.Request, body: bytes) -> None:
        scope = {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": request.url.scheme,
            "path": request.url.path,
            "query_string": request.url.query,
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
            "client": (request.url.host, 0),
            KNOWN_CALLER: caller,
        }
        received = asyncio.Queue[Message]()
        received.put_nowait({"type": "http.request", "body": body})
        self._sent = asyncio.Queue[Message | None]()
        self._task = asyncio.ensure_future(app(scope, received.get, self._sent.put))
        self._task.add_done_callback(lambda _: self._sent.put_nowait(None))

    async def next_message(self) -> Message | None:
        """None once the app has returned. Raises what the app raised."""
        if (message := await self._sent.get()) is None:
            await self._task
        return message

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while message := await self.next_message():
            yield message.get("body", b"")

    async def aclose(self) -> None:
        await stop_tasks(self._task)
