import pytest
from playwright.async_api import expect

from tests.browser.visiting import PHONE
from tests.chat.talking import APART

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_the_welcome_and_a_running_search_have_no_findings_and_can_keep_still(visit, site):
    window = await visit(viewport=PHONE)
    await window.page.get_by_role("combobox", name="From").fill("juni")
    await expect(window.page.get_by_role("option")).to_have_count(2)
    await window.page.keyboard.press("ArrowDown")
    assert await window.findings() == []

    site.source.hold()
    await window.say("Una Farawaye to Rafi Abracadabadi")
    await expect(window.page.locator(".graph-node.is-end")).to_have_count(2)
    assert await window.findings() == []
    assert await window.page.evaluate("document.getAnimations().length") == 0
    await window.button("Stop").click()
    await window.ending("cancelled")


async def test_the_proof_the_explorer_and_history_have_no_findings(visit):
    window = await visit(viewport=PHONE)
    page = window.page
    await window.say(APART)
    search = await window.ending("found")
    await search.get_by_text("How it searched").click()
    await expect(search.locator(".graph.is-joined")).to_be_visible()
    assert await window.findings() == []

    await search.locator(".enlarge").first.click()
    assert await window.findings() == []
    await window.button("Close").click()

    await search.locator(".strip-name").first.click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Around Marigold Thistlewhip")
    await expect(page.locator("a.graph-node").nth(2)).to_be_visible()
    assert await window.findings() == []

    await page.goto("/history")
    assert await window.findings() == []
