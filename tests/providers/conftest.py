import httpx
import pytest

from app.providers.wikimedia import Wikimedia


@pytest.fixture
async def client(respx_mock):
    """Every request goes to respx, which refuses one that no test has routed."""
    async with httpx.AsyncClient(verify=False, trust_env=False) as client:
        yield client


@pytest.fixture
def wikimedia(client):
    return Wikimedia(client, contact="ops@example.org", per_minute=1000)
