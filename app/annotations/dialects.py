"""Restating JSON Schema, as Pydantic, Zod, OpenAPI and Open Politics HQ write it, in one plain form.

The plain form is draft 2020-12 with every `$ref` replaced by what it names. `jsonschema` checks values
against it, in a time that no user's pattern can stretch.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import regex
from pydantic_core import SchemaError, SchemaValidator, core_schema
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from app.errors import BadInput

MAX_DEPTH = 8
MAX_BYTES = 50_000
MAX_PATTERNS = 30
# References multiply: a small schema can stand for a huge one without adding a single field.
MAX_PARTS = 1000
_MAX_NESTING = 40
LONGEST_PATTERN = 1000
_MATCH_SECONDS = 0.1
# The backtracking engine writes out each counted repeat when it compiles.
_MAX_REPEATS = 20_000

_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
_ONE_SCHEMA = {"items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
_LIST_OF_SCHEMAS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_NAMED_SCHEMAS = {"properties", "dependentSchemas"}
_IGNORED = {
    *("$schema", "$id", "id", "$comment", "$defs", "definitions", "$anchor", "discriminator"),
    *("default", "deprecated", "readOnly", "writeOnly", "propertyOrdering", "contentSchema"),
}
_UNSUPPORTED = {"$dynamicRef", "$recursiveRef", "dependencies"}
_KNOWN = {
    *(*_ONE_SCHEMA, *_LIST_OF_SCHEMAS, *_NAMED_SCHEMAS, *_IGNORED),
    *("$ref", "type", "required", "enum", "const", "title", "description", "example", "examples", "format"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern", "uniqueItems"),
    *(end + size for end in ("min", "max") for size in ("Length", "Items", "Properties", "Contains")),
    *("dependentRequired", "include_justification", "justification_prompt"),
}
REMARKS = ("title", "description", "include_justification", "justification_prompt")
"""These are about a field, whichever of its options the value takes."""
_RENAMED = {"unevaluatedProperties": "additionalProperties", "unevaluatedItems": "items"}

Schema = dict[str, Any]


def bad_schema(where: str, cause: str) -> BadInput:
    return BadInput("bad_schema", f"The schema is refused at {ascii(where)[:200]}: {cause}.")


def plain_form(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Raises BadInput with the cause."""
    _check_size(schema)
    if "properties" not in schema and schema.keys() & {"document", "per_image", "per_audio"}:
        sections = {name: part for name, part in schema.items() if name not in _KNOWN}
        schema = {key: schema[key] for key in schema.keys() & _KNOWN} | _from_shorthand(sections)
    plain: dict[str, Any] = _Restater(schema).restate(schema, "#", ())
    _check_validity(plain)
    return plain


def _from_shorthand(part: Any) -> Any:
    """Open Politics HQ's guides write `{"topic": "string", "tags": ["string"]}`."""
    if isinstance(part, str):
        return {"type": part}
    if isinstance(part, list) and len(part) == 1:
        return {"type": "array", "items": _from_shorthand(part[0])}
    if not isinstance(part, Mapping):
        return part
    only_names_types = len(part) > 1 and all(value in _TYPES for value in part.values())
    if part.keys() & {"type", "properties", "enum", "anyOf", "$ref"} and not only_names_types:
        return part
    return {"type": "object", "properties": {name: _from_shorthand(each) for name, each in part.items()}}


def _check_size(schema: Mapping[str, Any]) -> None:
    level: list[Any] = [schema]
    for _ in range(_MAX_NESTING):
        values = (part.values() if isinstance(part, Mapping) else part for part in level)
        level = [value for group in values for value in group if isinstance(value, Mapping | list)]
    if level:
        raise bad_schema("#", f"it is deeper than {MAX_DEPTH} levels")
    try:
        size = len(json.dumps(schema, ensure_ascii=False, allow_nan=False).encode())
    except ValueError:
        raise bad_schema("#", "it holds a number or a character that JSON cannot") from None
    if size > MAX_BYTES:
        raise bad_schema("#", f"it is larger than {MAX_BYTES:,} bytes")


def _check_validity(schema: Schema | bool) -> None:
    # With no format checker, so that Python's own `re` never sees a user's pattern.
    validator = _validator_type()(_validator_type().META_SCHEMA)
    if error := next(validator.iter_errors(schema), None):
        where = "/".join(map(str, error.absolute_path)) or "#"
        raise bad_schema(where, f"it is not valid JSON Schema ({error.message[:200]})")


class _Restater:
    """It leaves anything misshapen as it is, for the check of validity to name."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._resolver = Registry[Any]().resolver_with_root(Resource.opaque(root))
        self._parts = 0
        self._patterns: set[str] = set()

    def restate(self, schema: Any, path: str, above: tuple[Any, ...]) -> Any:
        if not isinstance(schema, Mapping):
            return schema
        if any(schema is each for each in above):
            raise bad_schema(path, "it is recursive")
        if len(above := (*above, schema)) > _MAX_NESTING:
            raise bad_schema(path, "its references and options are nested too deeply")
        self._parts += 1
        if self._parts > 2 * MAX_PARTS:
            raise bad_schema(path, f"it is too large: it expands to more than {2 * MAX_PARTS} parts")
        plain = {
            keyword: self._restate_within(keyword, value, path, above)
            for keyword, value in _modern(schema).items()
            if _is_kept(keyword, path)
        }
        if isinstance(plain.get("pattern"), str):
            self._check_pattern(plain["pattern"], path)
        if "$ref" in plain and isinstance(others := plain.get("allOf", []), list):
            target = self._target(plain.pop("$ref"), path)
            plain["allOf"] = [self.restate(target, path, above), *others]
        if schema.get("nullable") is True:
            remarks = {key: plain.pop(key) for key in list(plain) if key in REMARKS}
            return remarks | {"anyOf": [plain, {"type": "null"}]}
        return plain

    def _restate_within(self, keyword: str, value: Any, path: str, above: tuple[Any, ...]) -> Any:
        if keyword in _NAMED_SCHEMAS and isinstance(value, Mapping):
            prefix = "" if path == "#" else f"{path}."
            return {name: self.restate(part, prefix + name, above) for name, part in value.items()}
        if keyword in _LIST_OF_SCHEMAS and isinstance(value, list):
            return [self.restate(part, path, above) for part in value]
        return self.restate(value, path, above) if keyword in _ONE_SCHEMA else value

    def _target(self, reference: Any, path: str) -> Any:
        if not str(reference).startswith("#"):
            raise bad_schema(path, "its $ref is remote, and nothing is fetched")
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, TypeError, ValueError):
            cause = "its $ref must name an entry of $defs, or another part of the schema"
            raise bad_schema(path, cause) from None

    def _check_pattern(self, pattern: str, path: str) -> None:
        self._patterns.add(pattern)
        if len(self._patterns) > MAX_PATTERNS:
            raise bad_schema(path, f"it may have {MAX_PATTERNS} patterns")
        try:
            _compile_pattern(pattern)
        except ValueError as error:
            raise bad_schema(path, str(error)) from None


def _is_kept(keyword: str, path: str) -> bool:
    """A keyword of the author's own is kept for the model to read, unless it looks like a slip."""
    if keyword in _UNSUPPORTED:
        raise bad_schema(path, f"the keyword {keyword!r} is not supported")
    if keyword not in _KNOWN and (meant := get_close_matches(keyword[:64], _KNOWN, 1, 0.85)):
        raise bad_schema(path, f"{keyword[:64]!r} is not a keyword, but {meant[0]!r} is")
    return keyword not in _IGNORED


def _modern(schema: Mapping[str, Any]) -> dict[str, Any]:
    """One level of a schema, with the keywords of earlier drafts and of OpenAPI replaced."""
    modern = {key: value for key, value in schema.items() if key != "nullable" and not key.startswith("x-")}
    if isinstance(modern.get("items"), list):
        modern["prefixItems"] = modern.pop("items")
        modern["items"] = modern.get("additionalItems", True)
    modern.pop("additionalItems", None)
    for old, new in _RENAMED.items():
        if old in modern:
            modern.setdefault(new, modern.pop(old))
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(modern.get(exclusive), bool) and modern.pop(exclusive) and bound in modern:
            modern[exclusive] = modern.pop(bound)
    if "const" in modern:
        modern["enum"] = [modern.pop("const")]
    # As a rule for the names and one for the values, so that patterns are only ever matched in one way.
    if isinstance(by_pattern := modern.pop("patternProperties", None), Mapping) and by_pattern:
        modern["additionalProperties"] = {"anyOf": list(by_pattern.values())}
        if not modern.get("properties"):
            modern["propertyNames"] = {"anyOf": [{"pattern": pattern} for pattern in by_pattern]}
    return modern


def flattened(schema: Schema | bool) -> Schema | None:
    """With the parts of its `allOf` merged into it, or None if nothing can fit."""
    if isinstance(schema, bool):
        return {} if schema else None
    if schema.get("not") in ({}, True):
        return None
    merged = {key: value for key, value in schema.items() if key != "allOf"}
    for part in map(flattened, schema.get("allOf", ())):
        if part is None:
            return None
        for keyword, value in part.items():
            _merge(merged, keyword, value)
    return merged


def _merge(merged: dict[str, Any], keyword: str, value: Any) -> None:
    known = merged.setdefault(keyword, value)
    if known == value or keyword in REMARKS:
        return
    match keyword:
        case "properties":
            both = {name: {"allOf": [known[name], value[name]]} for name in known.keys() & value.keys()}
            merged[keyword] = known | value | both
        case "required":
            merged[keyword] = list(dict.fromkeys([*known, *value]))
        case "items" | "additionalProperties":
            merged[keyword] = {"allOf": [known, value]}
        case "type":
            ours, theirs = types_of({"type": known}), types_of({"type": value})
            shared = [kind for kind in ours if kind in theirs]
            merged[keyword] = shared or (["integer"] if {"integer", "number"} <= {*ours, *theirs} else [])
        case "allOf":
            merged[keyword] = [*known, *value]
        case _:  # Such as a second pattern.
            merged["allOf"] = [*merged.get("allOf", ()), {keyword: value}]


def types_of(schema: Mapping[str, Any]) -> list[str]:
    if schema.keys() & {"properties", "additionalProperties"}:
        implied = "object"
    else:
        implied = "array" if schema.keys() & {"items", "prefixItems"} else "any"
    stated = schema.get("type", implied)
    return [stated] if isinstance(stated, str) else list(stated)


def fits(value: Any, schema: Schema) -> bool:
    return bool(_validator_type()(schema).is_valid(value))


@lru_cache(maxsize=32)
def _compile_pattern(pattern: str) -> Callable[[str], bool]:
    """Whether a text holds a match. Raises ValueError with the cause."""
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a pattern may have {LONGEST_PATTERN:,} characters")
    try:
        # Rust's engine matches in linear time, but has no look-around or back-references.
        linear = SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:
        return _with_time_limit(pattern)
    return linear.isinstance_python


def _with_time_limit(pattern: str) -> Callable[[str], bool]:
    counts = re.findall(r"\{(\d+)", pattern)
    if math.prod(max(int(count), 1) for count in counts) > _MAX_REPEATS:
        raise ValueError("its pattern is too large")
    # In verbose mode, a comment could split a count and hide it from the test above.
    if re.search(r"\(\?\w*x", pattern):
        raise ValueError("its pattern is invalid, or is both verbose and uses look-around")
    try:
        compiled = regex.compile(pattern, cache_pattern=False)
    except (regex.error, ValueError, RecursionError):
        raise ValueError("its pattern is not a valid regular expression") from None

    def matches(text: str) -> bool:
        try:
            return bool(compiled.search(text, concurrent=True, timeout=_MATCH_SECONDS))
        except TimeoutError:
            return False

    return matches


@cache
def _validator_type() -> Any:
    import jsonschema  # Slow to import, and most commands never need it.

    def pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[Exception]:
        if isinstance(value, str) and not _compile_pattern(pattern)(value):
            yield jsonschema.ValidationError("It does not match the pattern.")

    def multiple_of(validator: Any, step: float, value: Any, _: Any) -> Iterator[Exception]:
        # As decimals, since in floating point 0.3 is no multiple of 0.1.
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield jsonschema.ValidationError("It is not a multiple.")

    keywords = {"pattern": pattern, "multipleOf": multiple_of}
    return jsonschema.validators.extend(jsonschema.Draft202012Validator, keywords)  # type: ignore[no-untyped-call]
