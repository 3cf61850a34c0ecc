"""Requests that stay open: event streams and `?wait`."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import AsyncExitStack, aclosing, contextmanager, nullcontext, suppress
from typing import Annotated

from fastapi import Depends, Header, Query, Request, Response
from sse_starlette import EventSourceResponse, ServerSentEvent
from sse_starlette.sse import SendTimeoutError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.common.callers import Caller
from app.common.metrics import Metrics
from app.errors import Busy, TooMany
from app.store import StoredEvent

LONGEST_WAIT_SECONDS = 300
PING_SECONDS = 15
STALLED_SECONDS = 60
_RETRY_SECONDS = 5
_OPENING_AT_ONCE = 4

LastEventId = Annotated[
    int,
    Header(alias="Last-Event-ID", ge=0, lt=2**31, description="Resume after this event. Browsers send it."),
]


class OpenRequests:
    """Each holds a connection and a little memory, so there is a limit for each client and for all."""

    def __init__(self, most: int, most_per_client: int, metrics: Metrics) -> None:
        self._most = most
        self._most_per_client = most_per_client
        self._by_client = Counter[str]()
        self._total = 0
        metrics.streams.set_function(lambda: self._total)

    @contextmanager
    def place_for(self, caller: Caller) -> Iterator[None]:
        if self._total >= self._most:
            raise Busy("too_many_streams", "The server has too many streams open.", _RETRY_SECONDS)
        if self._by_client[caller.client] >= self._most_per_client and not caller.is_operator:
            message = f"The limit is {self._most_per_client} open streams for each client."
            raise TooMany("too_many_streams", message, _RETRY_SECONDS)
        self._total += 1
        self._by_client[caller.client] += 1
        try:
            yield
        finally:
            self._total -= 1
            self._by_client[caller.client] -= 1
            if not self._by_client[caller.client]:
                del self._by_client[caller.client]


async def _hold_a_place(request: Request) -> AsyncIterator[None]:
    with request.app.state.open_requests.place_for(request.state.caller):
        yield


async def _wait(
    request: Request,
    wait: Annotated[
        float,
        Query(ge=0, le=LONGEST_WAIT_SECONDS, description="Hold until it ends, for up to these seconds."),
    ] = 0,
) -> AsyncIterator[float]:
    with request.app.state.open_requests.place_for(request.state.caller) if wait else nullcontext():
        yield wait


STAYS_OPEN = Depends(_hold_a_place)
"""For the `dependencies` of a route that streams."""
Wait = Annotated[float, Depends(_wait)]


class Turnstile:
    """Opens streams a few at a time, so that other requests get through while a crowd reconnects."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._opening = asyncio.Semaphore(_OPENING_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not scope["path"].endswith("/events"):
            return await self._app(scope, receive, send)
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._opening)

            async def opened(message: Message) -> None:
                await turn.aclose()
                await send(message)

            return await self._app(scope, receive, opened)


class EventStream(EventSourceResponse):
    """Each reader pulls at its own speed, so a slow one delays nobody. One that stops reading is dropped."""

    def __init__(self, events: AsyncIterator[bytes]) -> None:
        super().__init__(events, ping=PING_SECONDS, send_timeout=STALLED_SECONDS, sep="\n")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(SendTimeoutError):
            await super().__call__(scope, receive, send)


def stream_of(events: AsyncGenerator[StoredEvent] | None) -> Response:
    """A job's events. With none left, 204 tells a browser to stop reconnecting."""
    if events is None:
        return Response(status_code=204)

    async def frames() -> AsyncIterator[bytes]:
        # Events that are ready together go in one write, since the write is most of the cost.
        ready: list[bytes] = []
        async with aclosing(events):
            async for event in events:
                ready.append(frame(event.name, event.json, event.seq))
                if not event.more:
                    yield b"".join(ready)
                    ready.clear()
        if ready:
            yield b"".join(ready)

    return EventStream(frames())


def frame(name: str, data: str, seq: int | None = None) -> bytes:
    return ServerSentEvent(data, event=name, id=None if seq is None else str(seq), sep="\n").encode()
