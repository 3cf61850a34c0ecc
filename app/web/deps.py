"""What a route can ask for, and the check that a request holds no more than its route asks for."""

from typing import Annotated, get_args, get_origin

from fastapi import Depends, Header, Query, Request, Response, params
from fastapi.dependencies.utils import get_flat_params

from app.common.callers import Caller
from app.common.shapes import invalid_input
from app.photos.gallery import WIDTHS
from app.wiring import Product

Width = Annotated[
    int | None, Query(ge=1, le=WIDTHS[-1], description="At least this wide, but never enlarged.")
]


async def _product(request: Request) -> Product:
    product: Product = request.app.state.product
    return product


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


ProductDep = Annotated[Product, Depends(_product)]
CallerDep = Annotated[Caller, Depends(_caller)]
"""Anyone, the reader of a shared link included. The services check what the caller may do."""
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="A random string. Repeating the request with it gives the first job again, at no cost.",
    ),
]


async def refuse_unused_parameters(request: Request) -> None:
    """A query parameter that the route would ignore is a mistake, and the caller should hear of it.

    Pages are exempt, since other sites add their own parameters to a shared link. So is a name that starts
    with an underscore, which clients use to get past a cache.
    """
    route, given = request.scope["route"], request.query_params
    if not given or not route.path.startswith("/api/"):
        return
    known = {
        field.alias: field.field_info.annotation
        for field in get_flat_params(route.dependant)
        if isinstance(field.field_info, params.Query)
    }
    errors = []
    for name in given:
        if name not in known and not name.startswith("_"):
            message = f"There is no such parameter. This route takes {', '.join(known) or 'none'}"
        elif name in known and len(set(given.getlist(name))) > 1 and not _is_list(known[name]):
            message = "It takes one value, and was given several"
        else:
            continue
        errors.append({"type": "unused", "loc": [name], "msg": message})
    if errors:
        raise invalid_input(errors)


def _is_list(annotation: object) -> bool:
    return any(get_origin(each) in (list, tuple, set) for each in (annotation, *get_args(annotation)))


def jpeg(content: bytes) -> Response:
    # Not for long, so that a withdrawn picture soon leaves browsers too.
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
