"""The OpenAPI document."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from app.demo import Demo
from app.jobs.callbacks import CallbackBody
from app.web.problems import MEDIA_TYPE, Problem

PERSON_A, PERSON_B = "Barack Obama", "Angela Merkel"
"""For examples. In demo mode the document has two of the cast in their place."""

_SCHEMAS = "#/components/schemas/"
_MEANINGS = {
    400: "The body is not JSON, or the request holds a NUL character.",
    401: "It needs a token or a sign-in, or the token is wrong.",
    403: "It is not the caller's to do, or it came from another site.",
    404: "There is no such id.",
    409: "It does not fit what has already happened.",
    410: "The picture has changed or gone.",
    413: "The body is too large.",
    415: "The body was not sent as `application/json`.",
    422: "The input is invalid, or a name needs a choice. Nothing was spent.",
    429: "This client is over a limit. See `Retry-After`.",
    502: "An outside service failed.",
    503: "The server is full, the day's cap is reached, or a picture's host is busy. See `Retry-After`.",
}
_CALLBACK = {
    "description": "A job's ending, posted to its `callbackUrl` and signed as Standard Webhooks specifies.",
    "requestBody": {"content": {"application/json": {"schema": {"$ref": f"{_SCHEMAS}CallbackBody"}}}},
    "responses": {"2XX": {"description": "It was received. Any other reply but 410 is tried again."}},
}

_Responses = dict[int | str, dict[str, Any]]
_unseen_shapes: set[type[BaseModel]] = {Problem, CallbackBody}


def problems(*statuses: int) -> _Responses:
    """For a route's `responses`. Those that any route of its kind can give are added for it."""
    content = {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}}
    wait = {"headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}}
    return {
        status: {
            "description": _MEANINGS[status],
            "content": content,
            **(wait if status in (429, 503) else {}),
        }
        for status in statuses
    }


def example(**body: Any) -> dict[str, Any]:
    """For a route's `openapi_extra`: a JSON body that works as it stands. A test sends each one."""
    return {"requestBody": {"content": {"application/json": {"example": body}}}}


def event_stream(events: Mapping[str, type[BaseModel]]) -> _Responses:
    """For the `responses` of a route that streams these events, by name."""
    _unseen_shapes.update(events.values())
    variants = [
        {
            "title": name,
            "type": "object",
            "required": ["event", "data"],
            "properties": {
                "id": {"type": "string"},
                "event": {"const": name},
                "data": {
                    "type": "string",
                    "contentMediaType": "application/json",
                    "contentSchema": {"$ref": _SCHEMAS + shape.__name__},
                },
            },
        }
        for name, shape in events.items()
    ]
    content = {"text/event-stream": {"schema": {"oneOf": variants}}}
    return {200: {"description": "Server-sent events. The schema is that of one event.", "content": content}}


def complete_document(app: FastAPI, *, demo: bool) -> None:
    """Add what FastAPI cannot see: problem replies, events, callbacks and tokens."""
    generate = app.openapi

    def document() -> dict[str, Any]:
        if app.openapi_schema is None:
            _complete(generate())
            if demo:
                _use_the_cast(generate())
        return generate()

    app.openapi = document  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> None:
    shapes = sorted(_unseen_shapes, key=lambda shape: shape.__name__)
    _, ours = models_json_schema([(s, "serialization") for s in shapes], ref_template=_SCHEMAS + "{model}")
    schemas = ours["$defs"] | document["components"]["schemas"]
    for name, schema in schemas.items():
        # Client generators name a class by its title, so `X`, `X-Input` and `X-Output` must not share one.
        schema["title"] = name.replace("-", "")
        _describe_defaults(schema)
    document["components"] = {
        "schemas": {name: schemas[name] for name in sorted(schemas) if "ValidationError" not in name},
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    document["webhooks"] = {"callback": {"post": _CALLBACK}}
    document["security"] = [{"token": []}, {}]
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            statuses = {400, 401, 403, 429} | {
                int(s) for s in responses if s.isdigit() and int(s) in _MEANINGS
            }
            statuses |= {422} if path.startswith("/api/") else set()
            statuses |= {404} if "{" in path else set()
            statuses |= {413, 415} if "requestBody" in operation else set()
            for status, reply in problems(*statuses).items():
                if not _is_described(responses.get(str(status))):
                    responses[str(status)] = reply
            operation["responses"] = dict(sorted(responses.items()))


def _describe_defaults(schema: dict[str, Any]) -> None:
    """`openapi-typescript` makes every field that has a `default` required, so words take its place."""
    for name, field in schema.get("properties", {}).items():
        if name in schema.get("required", ()):
            continue
        default = field.pop("default", None)
        if isinstance(default, bool | int | float | str):
            field["description"] = (
                f"{field.get('description', '')} The default is `{json.dumps(default)}`.".lstrip()
            )


def _use_the_cast(document: dict[str, Any]) -> None:
    paths = json.dumps(document["paths"])
    for real, invented in zip((PERSON_A, PERSON_B), Demo.examples[0], strict=True):
        paths = paths.replace(real, invented)
    document["paths"] = json.loads(paths)


def _is_described(reply: Mapping[str, Any] | None) -> bool:
    return reply is not None and MEDIA_TYPE in reply.get("content", {})


def file_of(media_type: str) -> _Responses:
    """For the `responses` of a route that gives a file."""
    schema = {"type": "string"} | ({} if media_type.startswith("text/") else {"format": "binary"})
    return {200: {"content": {media_type: {"schema": schema}}}}


PICTURE = file_of("image/jpeg") | problems(410, 502, 503)
