"""Sameframe for AI agents, over the Model Context Protocol. It needs the `mcp` extra.

`tools` calls the REST API as a command does, and `results` cuts its replies down. `routes` serves the tools
at /mcp, and `stdio` over standard input.
"""

from importlib.util import find_spec

NEEDS_THE_EXTRA = "MCP needs the mcp extra. In Sameframe's folder, run `uv sync --extra mcp`."


def has_the_extra() -> bool:
    return find_spec("mcp") is not None
