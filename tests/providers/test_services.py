"""The table of services is data, so a slip in it would otherwise show only when that service fails."""

import re
import tomllib
from importlib.resources import files

import pytest

from app.providers.base import Service

TABLE = tomllib.loads(files("app.providers").joinpath("services.toml").read_text("utf-8"))


@pytest.mark.parametrize("name", [name for name, entry in TABLE.items() if "title" in entry])
def test_each_refusal_has_valid_patterns_and_makes_a_whole_message(name):
    service = Service.named(name)

    for rule in map(dict, service.refusals):
        for pattern in ("status", "said"):
            re.compile(rule.pop(pattern, ""))
        error = Service(**vars(service) | {"refusals": [rule]}).refusal(400, "")

        assert re.fullmatch(rf"{service.title} \w[^{{}}]+\.", error.message)
        assert "{" not in error.remedy
