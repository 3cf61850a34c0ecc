"""The sections of a user's schema: their fields, what a model is asked for, and what of its answer fits.

A section is a JSON Schema in which each part is either one kind of value or an `anyOf` of such parts.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from app.annotations.citations import JUSTIFICATION_SCHEMA, JUSTIFICATION_SUFFIX, check_justification
from app.annotations.dialects import (
    MAX_DEPTH,
    MAX_PARTS,
    REMARKS,
    Schema,
    bad_schema,
    fits,
    flattened,
    plain_form,
    types_of,
)
from app.common.llm import UUID_FIELD, Asset, MediumKind

MAX_FIELDS = 200

DOCUMENT = "document"
MEDIA_SECTIONS: Mapping[str, MediumKind] = {"per_image": "image", "per_audio": "audio"}

_FIELD_NAME = re.compile(r"(?!__)[\w$][^.]{0,63}")
_LIKE_A_SECTION = re.compile(r"per[_ -]?(?:image|photo|picture|audio|clip|video)s?", re.IGNORECASE)
_PARTS = ("anyOf", "properties", "additionalProperties", "items")
# Not every model's dialect has the other limits, so it reads them on the last line of the description.
_SENT_KEYWORDS = ("type", "enum", "minimum", "maximum", "minItems", "maxItems")
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_ANYTHING = [{"type": kind} for kind in ("string", "number", "boolean", "null")]


def options_of(schema: Schema) -> list[Schema]:
    return [one for part in schema["anyOf"] for one in options_of(part)] if "anyOf" in schema else [schema]


def members_of(schema: Schema, path: str) -> Iterator[tuple[str, Schema]]:
    """Every field at any depth, with its path. An array adds nothing to that: `per_image.objects.label`."""
    for option in options_of(schema):
        for name, part in option.get("properties", {}).items():
            yield f"{path}.{name}", part
            yield from members_of(part, f"{path}.{name}")
        for keyword in option.keys() & {"items", "additionalProperties"}:
            yield from members_of(option[keyword], path)


def named_fields(schema: Schema) -> dict[str, Schema]:
    """Those of one level, whichever of its options a value takes."""
    found: dict[str, list[Schema]] = {}
    for option in options_of(schema):
        for name, part in option.get("properties", {}).items():
            found.setdefault(name, []).append(part)
    return {name: _one_of(parts) for name, parts in found.items()}


def has_only_named_fields(schema: Schema) -> bool:
    options = [option for option in options_of(schema) if option.get("type") != "null"]
    return bool(options) and all(
        one.get("properties") and "additionalProperties" not in one for one in options
    )


def read_sections(schema: Mapping[str, Any]) -> dict[str, Schema]:
    """The object, or the choice of objects, that each section describes. Raises BadInput with the cause."""
    root = flattened(plain_form(schema)) or {}
    members = root.get("properties", {})
    sections = {name: part for name, part in members.items() if name == DOCUMENT or name in MEDIA_SECTIONS}
    loose = {name: part for name, part in members.items() if name not in sections}
    if not members or (loose and DOCUMENT in sections) or any(map(_LIKE_A_SECTION.fullmatch, loose)):
        cause = "it must hold one or more of document, per_image and per_audio, or the document's own fields"
        raise bad_schema("properties", cause)
    if loose:
        required = [name for name in root.get("required", ()) if name not in sections]
        sections = {DOCUMENT: root | {"properties": loose, "required": required}, **sections}
    simplifier = _Simplifier()
    return {name: simplifier.section(name, section) for name, section in sections.items()}


class _Simplifier:
    """Merges each `allOf`, and makes one `anyOf` of every kind of choice, within the limits on size."""

    def __init__(self) -> None:
        self._fields = self._parts = 0

    def section(self, name: str, schema: Schema) -> Schema:
        # Whether a section is there, and how many entries it has, follows from the asset.
        options = self._options(schema, name, 0)
        if name in MEDIA_SECTIONS:
            options = [entry for option in options for entry in options_of(option.get("items", option))]
        options = [option for option in options if option.get("type") != "null"]
        if not options or any(option.get("type") != "object" for option in options):
            raise bad_schema(name, "a section must describe an object")
        return _one_of(options)

    def _options(self, given: Schema | bool, path: str, depth: int) -> list[Schema]:
        """There are none if no value can fit, as Zod writes `undefined`."""
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise bad_schema(path, f"its references and options expand to more than {MAX_PARTS} parts")
        if (schema := flattened(given)) is None:
            return []
        rest = {key: value for key, value in schema.items() if key not in REMARKS}
        if choices := rest.pop("anyOf", None) or rest.pop("oneOf", None):
            options = [each for one in choices for each in self._options({"allOf": [rest, one]}, path, depth)]
        elif "enum" in schema:
            options = [_enum(rest, path)]
        else:
            options = [self._typed(kind, rest, path, depth) for kind in types_of(rest)]
        if len(options) == 1 and (description := schema.get("description") or schema.get("title")):
            return [options[0] | {"description": description}]
        return options

    def _typed(self, kind: str, schema: Schema, path: str, depth: int) -> Schema:
        limits = {key: value for key, value in schema.items() if key not in (*_PARTS, "type", "required")}
        if kind == "any":
            return limits
        if kind not in ("object", "array"):
            return {"type": kind} | (limits if kind != "null" else {})
        # A section's own list is ours to manage, so it is not one of the user's levels.
        depth += kind == "object" or depth > 0
        if depth > MAX_DEPTH:
            raise bad_schema(path, f"it is deeper than {MAX_DEPTH} levels")
        parts = self._array if kind == "array" else self._object
        return {"type": kind} | limits | parts(schema, path, depth)

    def _array(self, schema: Schema, path: str, depth: int) -> Schema:
        """A tuple is a list of any of its kinds of item, and its `prefixItems` hold each in its place."""
        places = schema.get("prefixItems", [])
        rest = schema.get("items", True) if len(places) < schema.get("maxItems", len(places) + 1) else False
        items = [item for part in (*places, rest) for item in self._options(part, path, depth)]
        if not items:
            return {"items": {"type": "null"}, "maxItems": 0}
        if not places:
            return {"items": _one_of(items) | _remarks(rest, path)}
        after_the_places = {"prefixItems": [True] * len(places), "items": rest}
        return {"items": _one_of(items), "allOf": [*schema.get("allOf", ()), after_the_places]}

    def _object(self, schema: Schema, path: str, depth: int) -> Schema:
        given, required = dict(schema.get("properties", {})), schema.get("required", ())
        others = schema.get("additionalProperties", True)
        for name in required:
            if name not in given and not isinstance(others, Mapping):
                raise bad_schema(path, f"{name[:64]!r} is required but is not among its properties")
            given.setdefault(name, others)
        properties = {}
        for name, member in given.items():
            self._check_field(name, where := f"{path}.{name}")
            if options := self._options(member, where, depth):
                properties[name] = _one_of(options) | _remarks(member, where)
            elif name in required:
                raise bad_schema(where, "it is required, but no value can fit it")
        named = {"properties": properties, "required": [name for name in properties if name in required]}
        # Beside named fields, other keys are kept only if the schema says what they hold.
        if others is False or (others in (True, {}) and (properties or "." not in path)):
            return named
        values = self._options(others, path, depth)
        return named | {"additionalProperties": _one_of(values) | _remarks(others, path)} if values else named

    def _check_field(self, name: str, where: str) -> None:
        self._fields += 1
        if self._fields > MAX_FIELDS:
            raise bad_schema(where, f"it has more than {MAX_FIELDS} fields")
        if _is_ours(name):
            raise bad_schema(where, "the engine adds UUID and justification fields itself")
        if not _FIELD_NAME.fullmatch(name) or not name.isprintable():
            rule = "starts with a letter, a digit, $ or one _, and has up to 64 characters and no dot"
            raise bad_schema(where, f"a field's name {rule}")


def _one_of(options: list[Schema]) -> Schema:
    distinct = [option for index, option in enumerate(options) if option not in options[:index]]
    return {"anyOf": distinct} if len(distinct) > 1 else distinct[0]


def _enum(schema: Schema, path: str) -> Schema:
    if not (choices := [choice for choice in schema["enum"] if fits(choice, schema)]):
        raise bad_schema(path, "none of its choices fits its type and limits")
    kinds = {_JSON_TYPES.get(type(choice)) for choice in choices}
    return {"enum": choices} | ({"type": kinds.pop()} if len(kinds) == 1 and all(kinds) else {})


def _remarks(member: Schema | bool, where: str) -> Schema:
    remarks = {key: value for key, value in (flattened(member) or {}).items() if key in REMARKS and value}
    asks, prompt = remarks.get("include_justification", False), remarks.get("justification_prompt", "")
    if not isinstance(asks, bool) or not isinstance(prompt, str):
        raise bad_schema(where, "include_justification is true or false, and justification_prompt is text")
    return remarks


def _is_ours(name: str) -> bool:
    """Whether a key is one that the engine adds."""
    return name.startswith("_system") or name.endswith(JUSTIFICATION_SUFFIX)


def answer_schema(sections: Mapping[str, Schema], justified: Collection[str]) -> Schema:
    """The JSON Schema that the model is given, with only the keywords that every API takes."""
    asked = {name: _as_sent(section, name, justified) for name, section in sections.items()}
    for name in asked.keys() & MEDIA_SECTIONS.keys():
        for entry in options_of(asked[name]):
            entry["properties"] = {UUID_FIELD: {"type": "string"}, **entry["properties"]}
            entry["required"] = [UUID_FIELD, *entry["required"]]
        asked[name] = {"type": "array", "items": asked[name]}
    definitions = {"$defs": {"justification": JUSTIFICATION_SCHEMA}} if justified else {}
    return {"type": "object", "properties": asked, "required": list(asked), **definitions}


def _as_sent(schema: Schema, path: str, justified: Collection[str]) -> Schema:
    sent = {keyword: value for keyword, value in schema.items() if keyword in _SENT_KEYWORDS}
    if not schema.keys() & {"type", "enum"}:
        sent["anyOf"] = [_as_sent(option, path, justified) for option in schema.get("anyOf", _ANYTHING)]
    if "properties" in schema:
        sent |= {"properties": {}, "required": []}
    for name, part in schema.get("properties", {}).items():
        added = {name: _as_sent(part, f"{path}.{name}", justified)}
        if f"{path}.{name}" in justified:
            added[name + JUSTIFICATION_SUFFIX] = {"$ref": "#/$defs/justification"}
        sent["properties"] |= added
        sent["required"] += added if name in schema["required"] else ()
    for keyword in schema.keys() & {"items", "additionalProperties"}:
        sent[keyword] = _as_sent(schema[keyword], path, justified)
    unsent = {keyword: value for keyword, value in schema.items() if keyword not in (*sent, *REMARKS)}
    lines = (schema.get("description") or schema.get("title"), json.dumps(unsent) if unsent else "")
    return sent | {"description": "\n".join(filter(None, lines))} if any(lines) else sent


class Misfit(Exception):
    """A value does not fit its part of the schema."""


@dataclass(frozen=True)
class Fitter:
    """Keeps what fits of an answer about one asset. The paths in `justified` have their citations checked."""

    asset: Asset
    justified: Collection[str]

    def fit(self, given: Any, schema: Schema, path: str) -> tuple[Any, int]:
        """The value under the option that loses least of it, and how many fields it lost. Raises Misfit."""
        fitting = []
        for option in options_of(schema):
            with suppress(Misfit):
                fitting.append(self._fit_option(given, option, path))
        if not fitting:
            raise Misfit
        return min(fitting, key=lambda fit: (fit[1], fit[0] != given, -len(repr(fit[0]))))

    def _fit_option(self, given: Any, schema: Schema, path: str) -> tuple[Any, int]:
        value, left_out = without_ours(given), 0
        if isinstance(given, dict) and "properties" in schema:
            value, left_out = self._fit_object(given, schema, path)
        elif isinstance(given, list) and "items" in schema:
            items = [self.fit(item, schema["items"], path) for item in given]
            value, left_out = [item for item, _ in items], sum(lost for _, lost in items)
        elif isinstance(given, float) and given.is_integer() and schema.get("type") == "integer":
            value = int(given)
        # Its parts have been checked by now, and a slow pattern must not be tried again at each level.
        if not fits(without_ours(value), {key: schema[key] for key in schema if key not in _PARTS}):
            raise Misfit
        return value, left_out

    def _fit_object(self, given: dict[str, Any], schema: Schema, path: str) -> tuple[Any, int]:
        value, left_out = {}, 0
        for name, part in schema["properties"].items():
            try:
                if name in given:
                    value[name], lost = self.fit(given[name], part, f"{path}.{name}")
                    left_out += lost
            except Misfit:
                # A wrong field costs only that field, unless it is required.
                left_out += given[name] is not None
            why = name + JUSTIFICATION_SUFFIX
            if f"{path}.{name}" in self.justified and given.get(why) is not None:
                value[why] = check_justification(given[why], self.asset)
        for name in given if "additionalProperties" in schema else ():
            if name not in schema["properties"] and not _is_ours(name):
                value[name], lost = self.fit(given[name], schema["additionalProperties"], path)
                left_out += lost
        return value, left_out


def without_ours(value: Any) -> Any:
    """Also keeps a model from passing off an unchecked justification where the schema allows any key."""
    if isinstance(value, dict):
        return {key: without_ours(part) for key, part in value.items() if not _is_ours(key)}
    return [without_ours(part) for part in value] if isinstance(value, list) else value
