import pytest

from app.store import Store
from tests.search.stage import Stage


@pytest.fixture
async def stage(tmp_path):
    store = await Store.open(f"sqlite:///{tmp_path}/search.db", mode="live")
    yield Stage(store)
    await store.aclose()
