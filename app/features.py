"""The features. Each is a folder in `app/`, and its line below is all that joins it to the product.

The product looks in each folder for these, and every one is optional:

service.py        `KINDS` are its kinds of job; also in batches.py
routes.py         `router` has its routes, and `add_to_templates(templates)` its filters; also in pages.py
command.py        `add_commands(cli)` adds its commands; `--help` loads it, so it must be quick to import
chat.py           `INTENT` is a follow-up that the chat understands (`FeatureIntent`)
demo.py           `answer(prompt)` is what the demo's model says, or None if the prompt is not this feature's
conversations.py  `FORGET_IN_DOCUMENT` is a kind of document, and how to take a forgotten person out of one;
                  also in corrections.py
static/           is served at /static/NAME/, and its page.js is loaded by static/js/features.js
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_ALWAYS = ["chains", "explore", "surveys", "chat", "mcp"]
OPTIONAL: list[str] = [
    "annotations",
    "reels",  # It needs annotations, for uploads, transcripts and what they say of each photo.
]


def load(modules: str | tuple[str, ...], name: str) -> Iterator[Any]:
    """`name` from each feature that has it in one of those modules. Each is imported when its turn comes."""
    modules = (modules,) if isinstance(modules, str) else modules
    paths = (f"app.{feature}.{module}" for feature in (*_ALWAYS, *OPTIONAL) for module in modules)
    found = (import_module(path) for path in paths if find_spec(path))
    return (getattr(module, name) for module in found if hasattr(module, name))


@cache
def kinds() -> list[Any]:
    """The class of every kind of job."""
    return [kind for some in load(("service", "batches"), "KINDS") for kind in some]


def static_folders() -> dict[str, Path]:
    """By the feature's name."""
    folders = {feature: Path(__file__).with_name(feature) / "static" for feature in OPTIONAL}
    return {feature: folder for feature, folder in folders.items() if folder.is_dir()}
