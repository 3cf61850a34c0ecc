"""Prints an installation's commands, settings and documented benchmarks as JSON.

It runs in that installation's interpreter. It finds the commands through Typer and the settings through
pydantic-settings, so it does not need to know which modules hold them.
"""

import enum
import importlib.metadata
import importlib.util
import json
import runpy
import sys
from contextlib import redirect_stdout, suppress
from functools import partial
from itertools import count
from unittest.mock import patch

import typer
from pydantic import TypeAdapter
from pydantic_settings import BaseSettings

BENCHMARKS = {
    "search": ["--scout", "--warm", "--catalogued", "--page", "--delays", "--world"],
    "store": ["--sightings"],
    "stress": ["--scale"],
    "names": ["--sample", "--transformers", "--study"],
    "plans": ["--plans"],
} | {name: [] for name in ("annotate", "cutouts", "footage", "pictures", "reel", "screen")}
"""With the flags that the docs show."""


def command_run_by(start):
    with patch.object(typer.Typer, "__call__", autospec=True) as call:
        start()
    return typer.main.get_command(call.call_args.args[0])


def describe_commands(command, name):
    """It and each command under it, with the schema of every argument and flag."""
    inputs, places = {}, count(1)
    for parameter in command.params:
        schema = TypeAdapter(parameter.type_descriptor.annotation).json_schema()
        limits = {"minimum": getattr(parameter, "min", None), "maximum": getattr(parameter, "max", None)}
        schema |= {bound: limit for bound, limit in limits.items() if limit is not None}
        default = parameter.default.value if isinstance(parameter.default, enum.Enum) else parameter.default
        facts = {"required": parameter.required, "schema": schema | {"default": default}}
        if parameter.param_type_name == "argument":
            inputs[f"argument {next(places)}"] = facts
        else:
            inputs |= dict.fromkeys((*parameter.opts, *parameter.secondary_opts), facts)
    yield name, inputs
    if hasattr(command, "list_commands"):
        context = typer.Context(command)
        for each in command.list_commands(context):
            yield from describe_commands(command.get_command(context, each), f"{name} {each}")


def describe_benchmarks():
    for name, shown in BENCHMARKS.items():
        if importlib.util.find_spec(module := f"benchmarks.{name}"):
            # One that has no flags is not loaded, since that would run it.
            start = partial(runpy.run_module, module, run_name="__main__")
            inputs = dict(describe_commands(command_run_by(start), name))[name] if shown else {}
            yield f"python -m {module}", {flag: inputs[flag] for flag in shown if flag in inputs}


def describe_settings(main):
    with patch.object(sys, "argv", ["sameframe", "spend"]), redirect_stdout(None), suppress(SystemExit):
        main()  # loads the settings
    for model in BaseSettings.__subclasses__():
        if (prefix := model.model_config["env_prefix"]).startswith("SAMEFRAME_"):
            schema = model.model_json_schema()
            for name, field in schema["properties"].items():
                # These defaults are worked out at the start, or depend on the machine.
                if field.get("default") in (None, []) or name == "data_dir":
                    field.pop("default", None)
                yield prefix + name.upper(), {"schema": field | {"$defs": schema.get("$defs", {})}}


if __name__ == "__main__":
    (script,) = importlib.metadata.entry_points(group="console_scripts", name="sameframe")
    commands = dict(describe_commands(command_run_by(script.load()), "sameframe"))
    settings = dict(describe_settings(script.load()))
    print(json.dumps({**commands, **dict(describe_benchmarks()), "The setting": settings}, default=str))
