"""The examples in docs/api.md, run as they are written."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from app.evidence.graph import DISCLAIMER
from tests.chromium import launch
from tests.product import listening, open_app

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text()


@pytest.fixture
async def url():
    async with open_app() as app, listening(app) as address:
        yield address


def example(language, url):
    """The page's first in that language."""
    code = re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]
    return code.replace("http://127.0.0.1:8000", url)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


async def output_of(*command):
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    out, _ = await process.communicate()
    assert process.returncode == 0
    return out.decode()


async def test_the_curl_example_streams_and_prints_a_chain(url):
    for needed in ("curl", "jq"):
        program(needed)

    out = await output_of(program("sh"), "-ec", example("sh", url))

    assert "event: found\n" in out
    assert out.endswith(f"Barnaby Barnaclebeard\n{DISCLAIMER}\n")


async def test_the_python_example_prints_a_chain(url):
    out = await output_of(sys.executable, "-c", example("python", url))

    assert out.startswith("Marigold Thistlewhip and ")
    assert out.endswith(f"{DISCLAIMER}\n")


async def test_the_docs_page_renders_under_its_policy_and_the_event_source_example_runs_in_it(url):
    async with (
        async_playwright() as driver,
        await launch(driver) as browser,
    ):
        page = await browser.new_page()
        said = []
        page.on("console", lambda message: said.append(message))
        await page.goto(f"{url}/docs")
        await page.get_by_text("Follow Search").click()
        await page.get_by_text("text/event-stream").first.wait_for(state="attached")

        async with page.expect_console_message(lambda message: message.text.startswith("found ")):
            await page.evaluate(f"async () => {{ {example('js', url)} }}")

    assert [message.text for message in said if message.type == "error"] == []
    assert said[-1].text.endswith(DISCLAIMER)
    assert len(said) > 2
