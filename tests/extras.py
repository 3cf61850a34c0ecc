"""For a test that needs a package which `uv run pytest` does not install."""

import os
from importlib.util import find_spec

import pytest


def require_package(name, how_to_install):
    """It skips the test, or the whole module if it is called there. In CI it fails instead."""
    if find_spec(name) is None:
        message = f"needs {name}: {how_to_install}"
        if os.environ.get("CI", "").lower() == "true":
            pytest.fail(message)
        pytest.skip(message, allow_module_level=True)
