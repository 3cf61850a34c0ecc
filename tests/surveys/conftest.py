import pytest

from tests.product import client, product, quick_pictures, quick_stop
from tests.surveys.scripted import open_scripted

__all__ = ["client", "product", "quick_pictures", "quick_stop"]


@pytest.fixture
async def scripted():
    async with open_scripted() as opened:
        yield opened
