"""The base of everything that is sent or stored as JSON, and the shapes that every kind of job shares."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar, Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from app.errors import BadInput, ServiceError

_MAX_FIELD_ERRORS = 10


class Shape(BaseModel):
    """Immutable, snake_case in Python and camelCase in JSON."""

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Input(Shape):
    """What a caller sends. An unknown field is refused, since it may be a misspelt one."""

    model_config = ConfigDict(extra="forbid")


class Failure(Shape):
    code: str
    service: str
    message: str
    remedy: str
    retryable: bool

    @classmethod
    def of(cls, error: ServiceError) -> Self:
        return cls.model_validate(error, from_attributes=True)

    def as_error(self) -> ServiceError:
        return ServiceError(self.service, self.code, self.message, remedy=self.remedy)


class Callback(Shape):
    """Where a job's ending is posted, and how that has gone."""

    url: str
    status: Literal["pending", "delivered", "failed"] = "pending"
    """`failed` means that it will not be tried again."""
    tries: int = 0
    error: str | None = None
    """Why the last try failed."""


class Event(Shape):
    name: ClassVar[str]


class Journal(Protocol):
    def emit(self, event: Event) -> None:
        """Queue an event without waiting. Events are stored in order, and all before the ending."""


class FieldError(Shape):
    field: str
    """Such as `options.hopLimit`."""
    message: str


class InvalidInput(BadInput):
    def __init__(self, errors: Sequence[FieldError]) -> None:
        super().__init__("invalid_input", " ".join(f"{each.field}: {each.message}" for each in errors))
        self.errors = tuple(errors)


def invalid_input(errors: Iterable[Mapping[str, Any]]) -> InvalidInput:
    """Pydantic's complaints about input, reworded for whoever sent it."""
    return InvalidInput([_reworded(error) for error in islice(errors, _MAX_FIELD_ERRORS)])


def _reworded(error: Mapping[str, Any]) -> FieldError:
    message = str(error["msg"]).removeprefix("Value error, ")
    if error["type"] == "string_too_short" and error["ctx"]["min_length"] == 1:
        message = "It must not be empty"
    elif error["type"] in ("too_short", "too_long"):
        message = "It " + message.partition(" ")[2].replace(" after validation", "")
    elif error["type"] == "extra_forbidden":
        message = "There is no such field"
    return FieldError(field=".".join(map(str, error["loc"]))[:100], message=f"{message.rstrip('.')}.")
