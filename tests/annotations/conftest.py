from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
import pytest

from app.settings import load_settings
from app.web.app import create_app
from app.wiring import open_product


@pytest.fixture
def serve(monkeypatch):
    """Opens the demo, with any of its services swapped, and gives a client. `client.product` is behind it."""
    monkeypatch.setenv("SAMEFRAME_DEMO_DELAY", "0")

    @asynccontextmanager
    async def serving(**swapped):
        async with open_product(load_settings(), adapt=lambda ours: replace(ours, **swapped)) as product:
            transport = httpx.ASGITransport(create_app(product=product))
            async with httpx.AsyncClient(transport=transport, base_url="http://localhost/api") as client:
                client.product = product
                yield client

    return serving
