"""The routes that every kind of job has: get or wait, follow, cancel and delete."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, cast

from fastapi import APIRouter, Depends, Path, Response

from app.jobs.kinds import JobService
from app.web.deps import CallerDep, ProductDep
from app.web.openapi import event_stream, problems
from app.web.streams import STAYS_OPEN, LastEventId, Wait, stream_of
from app.wiring import Product


def service_of(service_type: Callable[[Product], object]) -> Any:
    """For a route's parameter: `Annotated[Reels, service_of(Reels)]`."""

    async def service(product: ProductDep) -> object:
        return product.service(service_type)

    return Depends(service)


def attachment(job_id: str, demo: bool, extension: str, media_type: str, content: str | bytes) -> Response:
    """A job's export, as a file to save."""
    name = f"sameframe-{'demo-' if demo else ''}{job_id[:8]}.{extension}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)


def add_job_routes(
    router: APIRouter, path: str, kind: type[JobService[Any]], *, noun: str = "", on_delete: str
) -> None:
    """Under `path`/{NOUN_id}, named `get_NOUN` and so on. `on_delete` says what else goes, or stays."""
    noun = noun or kind.kind
    one, view = f"{path}/{{{noun}_id}}", kind.view_type
    Service: TypeAlias = Annotated[JobService[Any], service_of(cast(Any, kind))]
    JobId: TypeAlias = Annotated[
        str, Path(alias=f"{noun}_id", description="From the reply that started it. It cannot be guessed.")
    ]
    readers = "Only its owner and the operator" if kind.private else "Anyone who has the id"
    events = {event.name: event for event in kind.event_types} | dict.fromkeys(kind.endings(), view)

    @router.get(
        one,
        name=f"get_{noun}",
        description=f"{readers} can read the {noun}. Reading never spends.",
        response_model=view,
        responses=problems(503),
    )
    async def get(job_id: JobId, jobs: Service, caller: CallerDep, wait: Wait) -> Any:
        return await jobs.wait(caller, job_id, wait)

    @router.get(
        f"{one}/events",
        name=f"follow_{noun}",
        description=f"Replay the events and follow new ones. The last is the ending, with the {noun}.",
        response_class=Response,
        dependencies=[STAYS_OPEN],
        responses={
            **event_stream(events),
            204: {"description": "The ending was already read."},
            **problems(503),
        },
    )
    async def follow(
        job_id: JobId,
        jobs: Service,
        caller: CallerDep,
        after: LastEventId = 0,
    ) -> Response:
        return stream_of(await jobs.events(caller, job_id, after))

    @router.post(
        f"{one}/cancel",
        name=f"cancel_{noun}",
        description=f"Stop the {noun} and its spending. One that has already ended is returned as it is.",
        response_model=view,
    )
    async def cancel(job_id: JobId, jobs: Service, caller: CallerDep) -> Any:
        return await jobs.cancel(caller, job_id)

    @router.delete(
        one,
        name=f"delete_{noun}",
        description=f"Stop the {noun} if need be, and remove it. {on_delete}",
        status_code=204,
    )
    async def delete(job_id: JobId, jobs: Service, caller: CallerDep) -> None:
        await jobs.delete(caller, job_id)
