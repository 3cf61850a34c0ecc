"""The routes that every kind of job has: start, list, get or wait, follow, cancel, delete and export."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from pydantic import AwareDatetime

from app.exports.formats import JSON, Export, Format
from app.jobs.kinds import JobKind
from app.jobs.views import NewJob
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.middleware import MAX_BODY_BYTES, body_limit
from app.web.openapi import event_stream, example, file_of, problems
from app.web.rendering import pack_report
from app.web.streams import STAYS_OPEN, LastEventId, Wait, stream_of
from app.wiring import Product

MAX_PAGE_SIZE = 100

_Kind = type[JobKind[Any, Any]]
_LOCATION = {"Location": {"description": "The job's address.", "schema": {"type": "string"}}}
_LINK = {"Link": {"description": "The next page, unless this is the last.", "schema": {"type": "string"}}}


def service_of(build: Callable[..., object]) -> Any:
    """For a route's parameter: `Annotated[Reels, service_of(Reels)]`."""

    async def service(product: ProductDep) -> object:
        return product.service(build)

    return Depends(service)


def add_start_route(
    router: APIRouter,
    kind: _Kind,
    description: str,
    body_example: dict[str, Any],
    *,
    path: str = "",
    name: str = "",
    body_type: type[NewJob] | None = None,
    max_bytes: int = MAX_BODY_BYTES,
) -> None:
    """At the kind's own path, or at a `path` that holds the id of a job to make it from.

    The second needs no body.
    """
    new: Any = body_type or kind.request_type
    source = re.search(r"{(\w+)}", path)
    Jobs: TypeAlias = Annotated[JobKind[Any, Any], service_of(kind)]
    SourceId: TypeAlias = Annotated[str | None, Depends(_id_in_path(source[1]) if source else _nothing)]
    Body: Any = new | None if source else new
    no_body: Any = None if source else ...

    @router.post(
        path or kind.path,
        name=name or f"start_{kind.name}",
        description=description + " For the operator and token holders." * kind.trusted_only,
        status_code=202,
        response_model=kind.view_type,
        responses={202: {"headers": _LOCATION}, **problems(404, 409, 502, 503)},
        openapi_extra=example(**body_example),
    )
    @body_limit(max_bytes)
    async def start(
        jobs: Jobs,
        source_id: SourceId,
        caller: CallerDep,
        response: Response,
        body: Body = no_body,
        key: IdempotencyKey = None,
    ) -> Any:
        view = await jobs.start(caller, body or new(), source_id, idempotency_key=key)
        response.headers["Location"] = f"{kind.path}/{view.id}"
        return view


def add_job_routes(router: APIRouter, kind: _Kind, *, on_delete: str) -> None:
    """All the routes of one job. `on_delete` says what else goes, or stays."""
    one, view, noun = f"{kind.path}/{{{kind.name}_id}}", kind.view_type, kind.name.replace("_", " ")
    Jobs: TypeAlias = Annotated[JobKind[Any, Any], service_of(kind)]
    JobId: TypeAlias = Annotated[str, Depends(_id_in_path(f"{kind.name}_id"))]
    readers = "Only its owner and the operator" if kind.private else "Anyone who has the id"
    events = {event.name: event for event in kind.event_types} | dict.fromkeys(kind.view_type.endings(), view)

    @router.get(
        one,
        name=f"get_{kind.name}",
        description=f"{readers} can read the {noun}. Reading never spends.",
        response_model=view,
        responses=problems(503),
    )
    async def get(job_id: JobId, jobs: Jobs, caller: CallerDep, wait: Wait) -> Any:
        return await jobs.wait(caller, job_id, wait)

    @router.get(
        f"{one}/events",
        name=f"follow_{kind.name}",
        description=f"Replay the events and follow new ones. The last is the ending, with the {noun}.",
        response_class=Response,
        dependencies=[STAYS_OPEN],
        responses={**event_stream(events), 204: {"description": "The ending was read."}, **problems(503)},
    )
    async def follow(job_id: JobId, jobs: Jobs, caller: CallerDep, after: LastEventId = 0) -> Response:
        return stream_of(await jobs.events(caller, job_id, after))

    @router.post(
        f"{one}/cancel",
        name=f"cancel_{kind.name}",
        description=f"Stop the {noun} and its spending. One that has already ended is returned as it is.",
        response_model=view,
    )
    async def cancel(job_id: JobId, jobs: Jobs, caller: CallerDep) -> Any:
        return await jobs.cancel(caller, job_id)

    @router.delete(
        one,
        name=f"delete_{kind.name}",
        description=f"Stop the {noun} if need be, and remove it. {on_delete}",
        status_code=204,
    )
    async def delete(job_id: JobId, jobs: Jobs, caller: CallerDep) -> None:
        await jobs.delete(caller, job_id)

    for format in kind.formats:
        _add_export_route(router, kind, format)


def _add_export_route(router: APIRouter, kind: _Kind, format: Format) -> None:
    Jobs: TypeAlias = Annotated[JobKind[Any, Any], service_of(kind)]
    JobId: TypeAlias = Annotated[str, Depends(_id_in_path(f"{kind.name}_id"))]
    Rights: TypeAlias = Annotated[bool | None, Depends(_nothing if format.write else _rights_held)]
    reply: Any = {200: {"model": kind.document_type or kind.view_type}}

    @router.get(
        f"{kind.path}/{{{kind.name}_id}}/export.{format.extension}",
        name=f"export_{kind.name}_{format.extension}".replace(".", "_"),
        description=f"{format.label}. {format.description}",
        response_class=Response,
        responses={**(reply if format is JSON else file_of(format.media_type)), **problems(409)},
    )
    async def download(
        job_id: JobId, jobs: Jobs, product: ProductDep, caller: CallerDep, rights_held: Rights
    ) -> Response:
        job = await (jobs.controlled if rights_held else jobs.readable)(caller, job_id)
        async with jobs.export_slots:
            # A file is made to be passed on, and a callback's address may hold a secret.
            export = await jobs.export(caller, replace(job, callback=None), format)
            if format.write:
                return await exported(product, export, format)
        pack = await product.packs.make(caller, export, pack_report, rights_held=bool(rights_held))
        return attachment(product, job_id, format.extension, format.media_type, pack)


async def _rights_held(
    rights_held: Annotated[
        bool,
        Query(
            alias="rightsHeld",
            description="Include the pictures that have no free licence, since you may republish them. "
            "Only whoever started the job, and the operator, may say so.",
        ),
    ] = False,
) -> bool:
    return rights_held


async def exported(product: Product, export: Export, format: Format) -> Response:
    assert format.write, "Only a job has a pack."
    content = await asyncio.to_thread(format.write, export)
    return attachment(product, export.id, format.extension, format.media_type, content)


def attachment(product: Product, job_id: str, extension: str, media_type: str, content: bytes) -> Response:
    """A file to save."""
    name = f"sameframe-{'demo-' if product.settings.demo else ''}{job_id[:8]}.{extension}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)


async def _nothing() -> None:
    """Stands for a parameter that a route does not have."""


def _id_in_path(name: str) -> Callable[..., Any]:
    async def job_id(
        job_id: Annotated[str, Path(alias=name, description="From the reply that started it.")],
    ) -> str:
        return job_id

    return job_id


def add_list_route(
    router: APIRouter,
    kind: _Kind,
    *,
    path: str = "",
    parent: Callable[..., Any] = _nothing,
    envelope: Any = None,
) -> None:
    """`parent` is a dependency that gives the id of a job, to list only those that were made from it.

    The reply is an array, unless an `envelope` is given: a shape whose `of` takes the `JobPage`.
    """
    Jobs: TypeAlias = Annotated[JobKind[Any, Any], service_of(kind)]
    Status: Any = Literal[kind.view_type.statuses()]
    Summary: Any = kind.summary_type or kind.view_type

    @router.get(
        path or kind.path,
        name=f"list_{kind.plural.replace(' ', '_')}",
        description=f"The caller's own {kind.plural}, newest first. The `Link` header gives the next page.",
        response_model=envelope or list[Summary],
        responses={200: {"headers": _LINK}},
    )
    async def list_jobs(
        jobs: Jobs,
        caller: CallerDep,
        request: Request,
        response: Response,
        parent_id: Annotated[str | None, Depends(parent)],
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = kind.page_size,
        before: Annotated[
            AwareDatetime | None, Query(description="The `createdAt` of the last one on the page before.")
        ] = None,
        status: Annotated[
            list[Status] | None, Query(description="Only those with this status. Repeat it for several.")
        ] = None,
    ) -> Any:
        page = await jobs.page(caller, limit, before, status or (), parent_id)
        if page.next:
            following = request.url.include_query_params(before=page.next.isoformat())
            response.headers["Link"] = f'<?{following.query}>; rel="next"'
        return envelope.of(page) if envelope else page.views
