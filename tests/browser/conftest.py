"""One Chromium and one demo server, in one event loop. Each test signs in as someone new."""

import os
from dataclasses import dataclass

import pytest
import pytest_asyncio
from playwright.async_api import Browser, async_playwright, expect

from tests.browser.visiting import Visit
from tests.chat.stand_ins import Source, stand_ins
from tests.chromium import launch
from tests.product import listening, open_app, quick_pictures, quick_stop

__all__ = ["quick_pictures", "quick_stop"]

PATIENCE_MS = 30_000
TOKENS = [f"browser-test-token-{number}" for number in range(200)]
OPERATOR_TOKEN = "browser-test-operator-token"

shared = pytest_asyncio.fixture(scope="package", loop_scope="package")


@shared
async def browser():
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        launched = await launch(playwright)
        yield launched
        await launched.close()


@dataclass
class Site:
    url: str
    source: Source
    browser: Browser
    unused_tokens: list[str]


@shared
async def site(browser, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SAMEFRAME_")]:
            patch.delenv(name)
        opening = open_app(
            stand_ins, data_dir=tmp_path_factory.mktemp("site"), tokens=TOKENS, operator_token=OPERATOR_TOKEN
        )
        async with opening as app, listening(app) as url:
            yield Site(url, app.state.product.adapters.sources[0], browser, list(TOKENS))


@pytest_asyncio.fixture(loop_scope="package")
async def visit(site):
    """Opens a window. The test fails if any window saw a script error, a CSP violation or another site."""
    visits = []

    async def begin(address="/", *, signed_in=True, **options):
        options = {
            "reduced_motion": "reduce",
            "permissions": ["clipboard-read", "clipboard-write"],
            **options,
        }
        context = await site.browser.new_context(base_url=site.url, **options)
        context.set_default_timeout(PATIENCE_MS)
        if signed_in:
            await context.request.post("/api/session", data={"token": site.unused_tokens.pop()})
        visits.append(Visit(await context.new_page(), site.url))
        await visits[-1].page.goto(address)
        return visits[-1]

    yield begin
    site.source.reset()
    for each in visits:
        await each.page.context.close()
    assert [fault for each in visits for fault in each.faults] == []
