"""`sameframe serve`: the page and the API."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Serve the chat page and the API."""
    import asyncio

    from app.settings import load_settings

    settings = load_settings()

    from app.web.server import run_server

    asyncio.run(run_server(settings, host, port))
