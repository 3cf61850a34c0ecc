"""Errors as RFC 9457 problem details, or as pages for a browser that was opening the address."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from app.common.callers import Caller
from app.common.shapes import FieldError, InvalidInput, Shape, invalid_input
from app.errors import (
    BadInput,
    Busy,
    Conflict,
    DailyCapReached,
    DatabaseUnavailable,
    Forbidden,
    NotFound,
    PhotoSkipped,
    SameframeError,
    ServiceError,
    SignInNeeded,
    TooMany,
    TryLater,
)
from app.evidence.people import UnresolvedName
from app.evidence.views import PersonView

MEDIA_TYPE = "application/problem+json"
_PICTURE_RETRY_SECONDS = 5
_FOR_PROGRAMS = ("/api/", "/healthz", "/metrics", "/openapi.json")

# The first match wins, so a subclass comes before its base.
_STATUSES: tuple[tuple[type[SameframeError], int], ...] = (
    (NotFound, 404),
    (BadInput, 422),
    (SignInNeeded, 401),
    (Forbidden, 403),
    (Conflict, 409),
    (PhotoSkipped, 410),
    (TooMany, 429),
    (Busy, 503),
    (DailyCapReached, 503),
    (DatabaseUnavailable, 503),
    (ServiceError, 502),
)


class Problem(Shape):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    type: str
    title: str
    status: int
    code: str
    """A stable word for programs, such as `ambiguous_name`."""
    detail: str
    """The cause, for people."""
    errors: tuple[FieldError, ...] | None = None
    typed: str | None = None
    """The name that could not be resolved."""
    choices: tuple[PersonView, ...] | None = None
    """Whom it might mean. Send a choice's `wikidataId` in its place."""
    service: str | None = None
    remedy: str | None = None


class HttpProblem(HTTPException):
    """A refusal that only HTTP has. FastAPI lets no other exception out of its body parser."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, detail)
        self.code = code


def problem(status: int, code: str, detail: str, **members: Any) -> Problem:
    title = HTTPStatus(status).phrase
    return Problem(type="about:blank", title=title, status=status, code=code, detail=detail, **members)


def _as_refusal(error: SameframeError) -> SameframeError:
    """A picture whose host is busy has not gone, and a client may cache a 410 for ever."""
    if isinstance(error, PhotoSkipped) and error.temporary:
        return Busy("unavailable", error.message, error.retry_after or _PICTURE_RETRY_SECONDS)
    return error


def problem_of(error: SameframeError) -> Problem:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    members: dict[str, Any] = {}
    if isinstance(error, UnresolvedName):
        members = {"typed": error.typed, "choices": tuple(map(PersonView.of, error.choices))}
    elif isinstance(error, InvalidInput):
        members = {"errors": error.errors}
    elif isinstance(error, ServiceError):
        members = {"service": error.service, "remedy": error.remedy}
    elif isinstance(error, SignInNeeded):
        members = {"remedy": error.remedy}
    return problem(status, error.code, error.message, **members)


def told_to(caller: Caller, body: Problem) -> Problem:
    """Without the advice that only the operator can follow."""
    remedy = body.remedy and caller.remedy(body.code, body.remedy)
    return body.model_copy(update={"detail": caller.advice(body.detail) or body.detail, "remedy": remedy})


class ProblemResponse(Response):
    """It takes its form only when it is sent, since that depends on who asked, and how."""

    def __init__(self, body: Problem, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status_code=body.status)
        self._problem = body
        self._headers_given = {
            **({"WWW-Authenticate": "Bearer"} if body.status == 401 else {}),
            **(headers or {}),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, body = Request(scope), self._problem
        # A request that was turned away before it had a caller may be the operator's own.
        if caller := getattr(request.state, "caller", None):
            body = told_to(caller, body)
        if _wants_a_page(request):
            response = request.app.state.problem_page(request, body)
        else:
            response = Response(body.model_dump_json(exclude_none=True), body.status, media_type=MEDIA_TYPE)
        response.headers.update(self._headers_given)
        await response(scope, receive, send)


def _wants_a_page(request: Request) -> bool:
    if request.scope["path"].startswith(_FOR_PROGRAMS):
        # Some HTTP libraries accept HTML by default. Only a browser that follows a link says this.
        return request.headers.get("sec-fetch-mode") == "navigate"
    return "text/html" in request.headers.get("accept", "")


def refusal(error: SameframeError) -> Response:
    wait = {"Retry-After": str(error.retry_after)} if isinstance(error, TryLater) else {}
    return ProblemResponse(problem_of(error), wait)


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(SameframeError)
    async def ours(request: Request, error: SameframeError) -> Response:
        return refusal(_as_refusal(error))

    @app.exception_handler(HTTPException)
    async def http(request: Request, error: HTTPException) -> Response:
        code = error.code if isinstance(error, HttpProblem) else HTTPStatus(error.status_code).name.lower()
        return ProblemResponse(problem(error.status_code, code, str(error.detail)), error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            detail = "Send the body as JSON, with `Content-Type: application/json`."
            return ProblemResponse(problem(415, "not_json", detail))
        # The first step of a location only says whether it is in the body, the query or a header.
        return refusal(
            invalid_input({**each, "loc": each["loc"][1:] or each["loc"]} for each in error.errors())
        )
