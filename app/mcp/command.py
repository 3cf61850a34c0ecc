"""`sameframe mcp`."""

import asyncio

import typer

from app.cli.terminal import stopped_by_signals
from app.mcp import require_the_extra


def add_commands(cli: typer.Typer) -> None:
    cli.command()(mcp)


def mcp() -> None:
    """Serve an AI agent over the Model Context Protocol, on standard input and output."""
    require_the_extra()
    from app.mcp.stdio import serve

    with stopped_by_signals():
        asyncio.run(serve())
