"""`sameframe mcp`."""

import typer

from app.errors import BadSettings
from app.mcp import NEEDS_THE_EXTRA, has_the_extra


def add_commands(cli: typer.Typer) -> None:
    cli.command()(mcp)


def mcp() -> None:
    """Serve an AI agent over the Model Context Protocol, on standard input and output."""
    if not has_the_extra():
        raise BadSettings(NEEDS_THE_EXTRA)

    import asyncio

    from app.mcp.stdio import serve

    asyncio.run(serve())
