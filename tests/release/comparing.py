"""Lists what would break a program that was written against the old one of two things. Additions never do."""

import re
from dataclasses import dataclass

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
_PROSE = re.compile(
    r"\.(outcome|warning|advice|notice|problem|remedy|unconfirmedReason|withdrawn\.reason)$"
    r"|\.constraints\[\d+]\.label$|\.(error|row|rows\[\d+]|body\[\d+])\.message$"
)
"""Sentences about what was stored, which may be reworded. What a user or a model wrote is not among them."""


def lost_values(old, new, where=""):
    """`new` must hold all of `old`. Only objects may have grown."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from (
                lost_values(value, new[key], f"{where}.{key}") if key in new else [f"{where}.{key} is gone"]
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from lost_values(*pair, f"{where}[{index}]")
    elif old != new and not _is_reworded(new, where) and not _is_doubted(old, new, where):
        yield f"{where} was {old!r:.200} and is {new!r:.200}"


def _is_reworded(new, where):
    return bool(_PROSE.search(where) and isinstance(new, str) and new)


def _is_doubted(old, new, where):
    """Today's rules may doubt a hop that the release was sure of. They may not withdraw its photos."""
    if where.endswith(".verdict"):
        return old == "stands" and bool(new) and new not in ("weakened", "broken")
    return where.endswith(".corroborated") and new in (False, "false", "False")


def lost_fields(old, new, where=""):
    """Like `lost_values` for two runs of one command, whose ids and figures differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from (
                lost_fields(value, new[key], f"{where}.{key}") if key in new else [f"{where}.{key} is gone"]
            )
    elif isinstance(old, list) and isinstance(new, list):
        for pair in zip(old[:1], new, strict=False):
            yield from lost_fields(*pair, f"{where}[0]")
    elif None not in (old, new) and type(old) is not type(new) and {type(old), type(new)} != {int, float}:
        yield f"{where} was {old!r:.200} and is {new!r:.200}"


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


def api_breaks(old, new):
    """Of two OpenAPI documents."""
    for section in ("schemas", "securitySchemes"):
        for name in old["components"][section].keys() - new["components"][section].keys():
            yield f"{name} is gone from the {section}"
    sent, read = Schemas(old, new, sent=True), Schemas(old, new, sent=False)
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            where = f"{method.upper()} {path}"
            if not (after := new["paths"].get(path, {}).get(method)):
                yield f"{where} is gone"
                continue
            yield from lost_values(before["operationId"], after["operationId"], f"{where}: operationId")
            yield from _inputs_break(_inputs(before), _inputs(after), f"{where}:", sent)
            yield from _replies_break(before["responses"], after["responses"], where, read)


def _inputs(operation):
    inputs = {f"{each['in']} {each['name']}": each for each in operation.get("parameters", ())}
    body = operation.get("requestBody", {})
    return inputs | {kind: body | content for kind, content in body.get("content", {}).items()}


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


def command_breaks(old, new, where):
    """Of two commands, as `describe.py` gives them."""

    def inputs(command):
        return command["options"] | {f"argument {n}": each for n, each in enumerate(command["arguments"], 1)}

    olds, news = inputs(old), inputs(new)
    for flag in old["options"].keys() & news.keys():
        schema = news[flag]["schema"]
        # A flag that may now be repeated still takes its one value.
        if "items" in schema and "items" not in olds[flag]["schema"]:
            one = {key: value for key, value in schema["items"].items() if key != "format"}
            news[flag] = news[flag] | {"schema": one | {"default": schema["default"]}}
    yield from _inputs_break(olds, news, where)
    for name, before in old["commands"].items():
        after = new["commands"].get(name)
        yield from command_breaks(before, after, f"{where} {name}") if after else [f"{where} {name} is gone"]


def signature_breaks(old, new, where):
    if old["async"] != new["async"]:
        yield f"{where} has changed between async and plain"
    before, after = ({each["name"]: each for each in call["parameters"]} for call in (old, new))
    in_order, now_in_order = (
        [n for n, p in each.items() if p["kind"] in _POSITIONAL] for each in (before, after)
    )
    if now_in_order[: len(in_order)] != in_order:
        yield f"{where} took {in_order} by position, and takes {now_in_order}"
    for name, parameter in before.items():
        if name not in after or after[name]["kind"] not in (parameter["kind"], "POSITIONAL_OR_KEYWORD"):
            yield f"{where} no longer takes {name} as it did"
    for name, parameter in after.items():
        was_optional = name not in before or "default" in before[name]
        if was_optional and "default" not in parameter and not parameter["kind"].startswith("VAR_"):
            yield f"{where} now requires {name}"


def python_breaks(old, new, where):
    """Of two functions or classes, as `describe.py` gives them."""
    if old["protocol"]:
        # Users implement it, so here it is an addition that breaks them.
        if old["members"] != new["members"]:
            yield f"{where} asked for {old['members']}, and asks for {new['members']}"
        return
    yield from signature_breaks(old["call"], new["call"], where)
    for name, before in old["members"].items():
        if name not in new["members"] or bool(before) != bool(new["members"][name]):
            yield f"{where}.{name} is gone, or has changed between a method and an attribute"
        elif before:
            yield from signature_breaks(before, new["members"][name], f"{where}.{name}")
