"""The scripts, when the site is under a path of its host."""

import pytest
from playwright.async_api import expect

from tests.annotations.samples import clip
from tests.browser.visiting import Visit
from tests.chat.stand_ins import stand_ins
from tests.chat.talking import TOGETHER
from tests.product import listening, open_app

pytestmark = pytest.mark.asyncio(loop_scope="package")

ROOT = "/tools/sameframe"
TOKEN = "the-operators-own-token"


async def tour(window, site):
    page = window.page
    await page.goto(f"{site}/sign-in")
    await page.locator("[name=token]").fill(TOKEN)
    await page.keyboard.press("Enter")
    await page.wait_for_url(f"{site}/")

    await window.say("Ada Example to Bo Sample")
    await expect(page.locator(".preview img").first).to_have_js_property("naturalWidth", 600)
    await window.say(TOGETHER)
    await window.ending("found")
    await window.say("make a 7 second reel")
    reel = window.last_turn.locator(".reel")
    await reel.get_by_text("Controls", exact=True).click()
    file = {"name": "hello.wav", "mimeType": "audio/wav", "buffer": clip(2, rate=8000)}
    await reel.get_by_label("Audio clips").set_input_files(file)
    await reel.get_by_role("button", name="Cut it again").click()
    await expect(reel).to_contain_text("Clips have no transcript")
    async with page.expect_response("**/clips/clip1"):
        await reel.get_by_role("button", name="Play").click()
    paths = await page.evaluate("[...document.links].filter((a) => !a.target).map((a) => a.pathname)")
    assert [path for path in paths if not path.startswith(f"{ROOT}/")] == []

    await page.locator(".strip-name").first.click()
    await page.locator(".graph a[href]").last.click()
    await page.get_by_role("link", name="API").click()
    await expect(page.locator(".servers")).to_contain_text(ROOT)
    await page.goto(site + "/history")
    await window.button("Sign out").click()
    await page.wait_for_url(f"{site}/")
    await expect(page.locator("[name=token]")).to_be_visible()


async def test_no_request_or_link_leaves_the_path(browser):
    opening = open_app(stand_ins, operator_token=TOKEN, public_url=f"http://localhost{ROOT}")
    async with opening as app, listening(app) as url, await browser.new_context() as context:
        window = Visit(await context.new_page(), f"{url}{ROOT}/")
        await tour(window, url + ROOT)

    assert window.faults == []
