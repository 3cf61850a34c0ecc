"""The client that commands and MCP share. It speaks the REST API, to this process or to a running server.

One process at a time may run a SQLite file's jobs, so a command goes through the server that holds it.
"""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import httpx
from httpx_sse import EventSource, ServerSentEvent
from pydantic import TypeAdapter, ValidationError

from app.cli.terminal import command_settings, err, plain, print_json, stopped_by_signals
from app.common.callers import OPERATOR
from app.common.shapes import Shape, invalid_input
from app.common.text import without_surrogates
from app.errors import BadInput, NotFound, SameframeError, ServiceError
from app.evidence.people import Person, UnresolvedName
from app.jobs.views import Endpoint, V
from app.settings import Settings
from app.web.advertising import RunningServer, running_server

if TYPE_CHECKING:
    from app.jobs.kinds import JobKind
    from app.wiring import ProcessKind, Product

    Kind: TypeAlias = type[JobKind[Any, V]] | Endpoint[V]

T = TypeVar("T")
OnEvent = Callable[[str, str], None]
"""Takes an event's name and its JSON."""

_TIMEOUT_SECONDS = 60
_BAD_INPUT_STATUSES = (400, 404, 413, 414, 422)


class Api:
    """Each method raises the error that a problem reply describes."""

    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def fetch(self, path: str, method: str = "GET", **sent: Any) -> bytes:
        async with self._request(method, path, **sent) as reply:
            return await reply.aread()

    async def read(self, path: str, view: type[T], method: str = "GET", **sent: Any) -> T:
        return TypeAdapter(view).validate_json(await self.fetch(path, method, **sent))

    async def events(self, path: str) -> AsyncGenerator[ServerSentEvent]:
        async with self._request("GET", path) as reply:
            async for event in EventSource(reply).aiter_sse():
                if event.event == "problem":
                    raise _error_of(event.data)
                if event.data:  # A keep-alive has none.
                    yield event

    async def follow(
        self, kind: "Kind[V]", job_id: str, on_progress: Callable[[ServerSentEvent], Awaitable[None]]
    ) -> V:
        """The job once it has ended."""
        ended, endings = None, kind.view_type.endings()
        async with aclosing(self.events(f"{kind.path}/{job_id}/events")) as events:
            async for event in events:
                if event.event in endings:
                    ended = kind.view_type.model_validate_json(event.data)
                else:
                    await on_progress(event)
        if not ended:
            raise lost_server()
        return cast(V, ended)

    async def cancel(self, kind: "Kind[V]", job_id: str) -> V:
        return cast(V, await self.read(f"{kind.path}/{job_id}/cancel", kind.view_type, "POST"))

    @asynccontextmanager
    async def _request(self, method: str, path: str, **sent: Any) -> AsyncIterator[httpx.Response]:
        try:
            async with self._http.stream(method, path, **sent) as reply:
                if not reply.is_success:
                    raise _error_of(await reply.aread())
                yield reply
        except httpx.TransportError:
            raise lost_server() from None


class Client:
    """The API for a command. Each method blocks until its reply is complete.

    Between calls the event loop stands still, so a command can wait for the keyboard.
    """

    def __init__(self, settings: Settings, api: Api, runner: asyncio.Runner) -> None:
        self.settings = settings
        self._api = api
        self._run = runner.run

    def get(self, path: str, view: type[T]) -> T:
        return self._run(self._api.read(path, view))

    def send(self, path: str, body: Shape | None, view: type[T], method: str = "POST") -> T:
        given = body.model_dump(mode="json", exclude_unset=True) if body else None
        return self._run(self._api.read(path, view, method, json=given))

    def upload(
        self,
        path: str,
        files: Sequence[tuple[str, bytes]],
        view: type[T],
        part: str = "files",
        **fields: str | Sequence[tuple[str, bytes]],
    ) -> T:
        """Each of the `fields` is text, or more files."""
        parts: list[Any] = []
        for field, given in (fields | {part: files}).items():
            if isinstance(given, str):
                parts.append((field, (None, without_surrogates(given))))
            else:
                parts += [(field, (without_surrogates(name), content)) for name, content in given]
        return self._run(self._api.read(path, view, "POST", files=parts))

    def download(self, path: str) -> bytes:
        return self._run(self._api.fetch(path))

    def delete(self, path: str) -> None:
        self._run(self._api.fetch(path, "DELETE"))

    def stream(self, path: str, on_event: OnEvent) -> None:
        async def read() -> None:
            async with aclosing(self._api.events(path)) as events:
                async for event in events:
                    on_event(event.event, event.data)

        self._run(read())

    def start(self, kind: "Kind[V]", new: Shape, path: str = "") -> V:
        return cast(V, self.send(path or kind.path, new, kind.view_type))

    def follow(self, kind: "Kind[V]", job_id: str, on_progress: OnEvent = lambda *_: None) -> V:
        """The job once it has ended. Ctrl-C cancels it, and is then raised again."""

        async def show(event: ServerSentEvent) -> None:
            on_progress(event.event, event.data)

        try:
            return self._run(self._api.follow(kind, job_id, show))
        except KeyboardInterrupt:
            # Otherwise this server, or the next to start, would go on with it and spend.
            self.cancel(kind, job_id)
            raise

    def cancel(self, kind: "Kind[V]", job_id: str) -> V:
        return self._run(self._api.cancel(kind, job_id))


@contextmanager
def open_client(*, as_json: bool = False, process: "ProcessKind" = "command") -> Iterator[Client]:
    """With `as_json`, an error also goes to standard output, as the API's problem reply."""
    with stopped_by_signals(), _reporting_errors(as_json), asyncio.Runner() as runner:
        settings, stack = command_settings(), AsyncExitStack()
        try:
            yield Client(settings, runner.run(_connect(settings, process, stack)), runner)
        except ValidationError as error:
            raise invalid_input(error.errors()) from None
        finally:
            runner.run(stack.aclose())


async def _connect(settings: Settings, process: "ProcessKind", stack: AsyncExitStack) -> Api:
    if not (server := running_server(settings)):
        return (await stack.enter_async_context(open_here(settings, process)))[1]
    if process != "reader":
        err.print(plain(f"Going through the server at {server.url}.", "dim"))
    return await stack.enter_async_context(api_of(server))


@asynccontextmanager
async def open_here(settings: Settings, process: "ProcessKind") -> AsyncIterator[tuple["Product", Api]]:
    # These take most of a command's start-up, and one that goes through a server needs none of them.
    from app.web.app import create_app
    from app.web.in_process import in_process_client
    from app.wiring import open_product

    async with open_product(settings, process=process) as product:
        yield product, Api(in_process_client(create_app(product=product, on_demand=True), OPERATOR))


@asynccontextmanager
async def api_of(server: RunningServer) -> AsyncIterator[Api]:
    async with httpx.AsyncClient(
        base_url=server.url,
        headers={"Authorization": f"Bearer {server.token}"},
        timeout=_TIMEOUT_SECONDS,
        trust_env=False,
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # It speaks plain HTTP, and certificates load slowly.
    ) as http:
        yield Api(http)


@contextmanager
def _reporting_errors(as_json: bool) -> Iterator[None]:
    try:
        yield
    except SameframeError as error:
        if as_json:
            from app.web.problems import problem_of

            print_json(error.problem or problem_of(error), exclude_none=True)
        raise


def in_path(typed_id: str) -> str:
    """A typed id as one segment of a path. One that no id could be still gets the route's own 404."""
    return typed_id if re.fullmatch(r"[\w-]{1,100}", typed_id, re.ASCII) else "-"


def lost_server() -> ServiceError:
    remedy = "A search that was under way goes on when `sameframe serve` starts again."
    return ServiceError("sameframe", "server_lost", "The server stopped answering.", remedy=remedy)


def _error_of(problem_json: str | bytes) -> SameframeError:
    from app.web.problems import Problem

    try:
        problem = Problem.model_validate_json(problem_json)
    except ValueError:
        return lost_server()
    code, detail = problem.code, problem.detail
    error: SameframeError
    if problem.typed is not None:
        choices = [Person(c.name, c.wikidata_id, description=c.description) for c in problem.choices or ()]
        error = UnresolvedName(code, detail, typed=problem.typed, choices=choices)
    elif code == "not_found":
        error = NotFound(detail)
    elif problem.status in _BAD_INPUT_STATUSES:
        error = BadInput(code, detail)
    else:
        error = ServiceError(problem.service or "sameframe", code, detail, remedy=problem.remedy or "")
    error.problem = problem
    return error
