"""Lists what would break a program that was written against the old one of two things. Additions never do."""

import re
import tomllib
from dataclasses import dataclass

from tests.release import FOLDER

DECLARED = tomllib.loads((FOLDER / "breaks.toml").read_text(encoding="utf-8"))

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_PROSE = re.compile(
    r"\.(outcome|warning|advice|notice|problem|remedy|unconfirmedReason|withdrawn\.reason)$"
    r"|\.constraints\[\d+]\.label$|\.(error|row|rows\[\d+]|body\[\d+])\.message$"
)
"""Sentences about what was stored, which may be reworded. What a user or a model wrote is not among them."""


def is_declared_by(pattern, line):
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), line)


def undeclared(lines):
    return [line for line in lines if not any(is_declared_by(pattern, line) for pattern in DECLARED)]


def interface_breaks(old, new):
    """Of two results of `observe`."""
    yield from _api_breaks(old["openapi"], new["openapi"])
    for name, inputs in old["inputs"].items():
        after = new["inputs"].get(name)
        yield from [f"{name} is gone"] if after is None else _inputs_break(inputs, after, name)
    yield from lost_values(old["values"], new["values"])
    yield from lost_values(old["examples"], new["examples"], exact=False)


def lost_values(old, new, where="", *, exact=True):
    """`new` must hold all of `old`, and only objects may have grown.

    If not `exact`, they come from two runs whose ids and figures differ, so only fields and types count.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            place = f"{where}.{key}" if where else key
            if key in new:
                yield from lost_values(value, new[key], place, exact=exact)
            else:
                yield f"{place} is gone"
    elif isinstance(old, list) and isinstance(new, list) and (len(old) == len(new) or not exact):
        for index, pair in enumerate(zip(old if exact else old[:1], new, strict=False)):
            yield from lost_values(*pair, f"{where}[{index}]", exact=exact)
    elif old != new and not _may_differ(old, new, where):
        types = {float if type(each) is int else type(each) for each in (old, new) if each is not None}
        if exact or len(types) > 1:
            yield f"{where} was {old!r:.200} and is {new!r:.200}"


def _may_differ(old, new, where):
    match where.rpartition(".")[2]:
        case "videoAvailable" | "timelineAvailable":  # They say whether the `video` extra is installed.
            return True
        # Today's rules may doubt a hop that the release was sure of. They may not withdraw its photos.
        case "verdict":
            return old == "stands" and new not in (None, "", "weakened", "broken")
        case "checks":  # A later search may have had the photo checked.
            return isinstance(new, list) and set(old) <= set(new)
        case "corroborated":
            return str(new).lower() in ("false", "no")
    return bool(_PROSE.search(where) and isinstance(new, str) and new)


@dataclass
class Schemas:
    """Compares JSON Schemas. Each root is the document that its `$ref`s point into."""

    old_root: dict
    new_root: dict
    sent: bool
    """True for what a program sends, which must stay valid. False for what it reads."""

    def breaks(self, old, new, where, seen=()):
        if (old, new) in seen:
            return
        seen = (*seen, (old, new))
        if self.sent and "default" in old:
            yield from lost_values(old["default"], new.get("default", old["default"]), f"{where}'s default")
        olds, news = _choices(old, self.old_root), _choices(new, self.new_root)
        for choice in olds:
            faults = [
                list(self._choice_breaks(choice, each, where, seen)) for each in news if _fits(choice, each)
            ]
            if faults:
                yield from min(faults, key=len)
            elif self.sent or choice.get("type") != "null":
                yield f"{where} can no longer be {_describe(choice)}"
        if not self.sent and all("type" in choice for choice in olds):
            kinds = {choice["type"] for choice in olds}
            for kind in {choice.get("type") for choice in news} - kinds:
                yield f"{where} may now be {kind or 'anything'}"

    def _choice_breaks(self, old, new, where, seen):
        if self.sent:
            yield from _tightened(old, new, where)
        else:
            for name in set(old.get("required", ())) - set(new.get("required", ())):
                yield f"{where}.{name} may now be left out"
            if old.get("format") not in (None, new.get("format")):
                yield f"{where} is no longer a {old['format']}"
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.breaks(field, new["properties"][name], f"{where}.{name}", seen)
            else:
                yield f"{where}.{name} is gone"
        for keyword in ("items", "additionalProperties", "propertyNames", "contentSchema"):
            if isinstance(old.get(keyword), dict):
                inner = new[keyword] if isinstance(new.get(keyword), dict) else {}
                yield from self.breaks(old[keyword], inner, f"{where}[]", seen)
        for index, item in enumerate(old.get("prefixItems", ())):
            inner = (
                new["prefixItems"][index] if index < len(new.get("prefixItems", ())) else new.get("items", {})
            )
            yield from self.breaks(item, inner, f"{where}[{index}]", seen)


def _choices(schema, root):
    """The schema as alternatives, each with no `$ref` at its top and at most one allowed value."""
    rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", "oneOf", "enum")}
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _choices(target | rest, root)
    if options := schema.get("anyOf", schema.get("oneOf")):
        return [choice for option in options for choice in _choices(rest | option, root)]
    return [rest | {"const": value} for value in schema["enum"]] if "enum" in schema else [rest]


def _tag(choice):
    """An allowed value, or the name of an event."""
    return choice.get("const", choice.get("properties", {}).get("event", {}).get("const"))


def _fits(old, new):
    same_type = new.get("type") in (None, old.get("type")) or (old.get("type"), new["type"]) == (
        "integer",
        "number",
    )
    return same_type and _tag(new) in (None, _tag(old))


def _describe(choice):
    return choice.get("type", "anything") if _tag(choice) is None else repr(_tag(choice))


def _tightened(old, new, where):
    for name in set(new.get("required", ())) - set(old.get("required", ())):
        yield f"{where}.{name} is now required"
    for bound in _LOWER_BOUNDS:
        if bound in new and (bound not in old or new[bound] > old[bound]):
            yield f"{where} has a higher {bound}"
    for bound in _UPPER_BOUNDS:
        if bound in new and (bound not in old or new[bound] < old[bound]):
            yield f"{where} has a lower {bound}"
    for rule in ("pattern", "format", "multipleOf", "uniqueItems"):
        if new.get(rule) not in (None, old.get(rule)):
            yield f"{where} has another {rule}"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{where} now refuses other fields"


def _api_breaks(old, new):
    sent, read, news = Schemas(old, new, sent=True), Schemas(old, new, sent=False), dict(_operations(new))
    for where, before in _operations(old):
        if after := news.get(where):
            yield from _inputs_break(_inputs(before), _inputs(after), f"{where}:", sent)
            yield from _replies_break(before["responses"], after["responses"], where, read)
        else:
            yield f"{where} is gone"


def _operations(document):
    """A program never sees the names in a path, nor those of operations and schemas."""
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {re.sub(r'{[^}]*}', '{id}', path)}", operation


def _inputs(operation):
    parameters = [each for each in operation.get("parameters", ()) if each["in"] != "path"]
    body = operation.get("requestBody", {})
    bodies = {kind: body | content for kind, content in body.get("content", {}).items()}
    return {f"{each['in']} {each['name']}": each for each in parameters} | bodies


def _inputs_break(old, new, where, schemas=None):
    """Each input has a `schema`, and may be `required`."""
    for name, after in new.items():
        if after.get("required") and not old.get(name, {}).get("required"):
            yield f"{where} {name} is now required"
    for name, before in old.items():
        if name not in new:
            yield f"{where} {name} is gone"
            continue
        pair = before["schema"], new[name]["schema"]
        if not schemas and "items" in pair[1] and "items" not in pair[0]:
            pair = pair[0], pair[1]["items"]  # A flag that may now be repeated still takes one value.
        yield from (schemas or Schemas(*pair, sent=True)).breaks(*pair, f"{where} {name}")


def _replies_break(old, new, where, schemas):
    for status, before in old.items():
        if status not in new:
            yield from [f"{where} no longer answers {status}"] * status.startswith("2")
            continue
        for header in before.get("headers", {}).keys() - new[status].get("headers", {}).keys():
            yield f"{where}: {status} has lost {header}"
        for kind, content in before.get("content", {}).items():
            if (after := new[status].get("content", {}).get(kind)) is None:
                yield f"{where}: {status} is no longer {kind}"
            else:
                yield from schemas.breaks(
                    content.get("schema", {}), after.get("schema", {}), f"{where}: {status}"
                )
