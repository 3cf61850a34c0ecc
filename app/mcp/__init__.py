"""Sameframe for AI agents, over the Model Context Protocol. It needs the `mcp` extra.

`tools` calls the REST API as a command does, and `results` cuts its replies down. `routes` serves the tools
at /mcp, and `stdio` over standard input.
"""

from importlib.util import find_spec

from app.errors import NotFound


def require_the_extra() -> None:
    if find_spec("mcp") is None:
        raise NotFound("MCP needs the `mcp` extra. In Sameframe's folder, run `uv sync --extra mcp`.")
