"""Pydantic's complaints about input, reworded for whoever sent it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from app.errors import BadInput
from app.shapes import Shape

_MOST_TOLD = 10


class FieldError(Shape):
    field: str
    """Such as `options.hopLimit`."""
    message: str


class InvalidInput(BadInput):
    def __init__(self, errors: Sequence[FieldError]) -> None:
        super().__init__("invalid_input", " ".join(f"{each.field}: {each.message}" for each in errors))
        self.errors = tuple(errors)


def invalid_input(errors: Iterable[Mapping[str, Any]]) -> InvalidInput:
    return InvalidInput([_reworded(error) for error in islice(errors, _MOST_TOLD)])


def _reworded(error: Mapping[str, Any]) -> FieldError:
    message = str(error["msg"]).removeprefix("Value error, ")
    if error["type"] == "string_too_short" and error["ctx"]["min_length"] == 1:
        message = "It must not be empty"
    elif error["type"] == "extra_forbidden":
        message = "There is no such field"
    return FieldError(field=".".join(map(str, error["loc"]))[:100], message=f"{message.rstrip('.')}.")
