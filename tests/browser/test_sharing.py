import pytest
from playwright.async_api import expect

from app.evidence.graph import DISCLAIMER
from tests.chat.stand_ins import HOSTILE_NAME, MARKUP
from tests.chat.talking import TOGETHER

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_a_copied_link_is_read_only_and_spends_nothing(visit, site):
    owner = await visit()
    await owner.say(TOGETHER)
    await (await owner.ending("found")).get_by_role("link", name="Copy link").click()
    await expect(owner.page.locator(".toast")).to_contain_text("Link copied")
    link = await owner.page.evaluate("navigator.clipboard.readText()")
    queries = site.source.queries

    page = (await visit(link, signed_in=False, java_script_enabled=False)).page

    await expect(page.locator(".search > .strip")).to_contain_text("Pip Tumbleweather")
    await expect(page.locator(".enlarge img").first).not_to_have_js_property("naturalWidth", 0)
    await expect(page.locator("main")).to_contain_text(DISCLAIMER)
    await expect(page.locator("[data-say], [data-stop], #composer")).to_have_count(0)
    assert site.source.queries == queries


async def test_history_leads_to_a_search_that_can_be_exported_continued_and_deleted(visit):
    window = await visit()
    page = window.page
    await window.say(TOGETHER)
    await window.ending("found")

    await page.goto("/history")
    await page.get_by_role("link", name="Pip Tumbleweather").click()
    async with page.expect_download() as download:
        await page.get_by_role("link", name="CSV").click()
    assert DISCLAIMER in (await (await download.value).path()).read_text(encoding="utf-8")
    await window.say("why")
    await expect(window.last_turn).to_contain_text("Marigold Thistlewhip and Pip Tumbleweather")

    await page.goto("/history")
    page.once("dialog", lambda confirmation: confirmation.accept())
    await window.button("Delete").click()
    await expect(page.locator(".history li")).to_have_count(0)


async def test_a_picture_that_is_gone_is_explained(visit):
    window = await visit()
    gone = {"detail": "The picture has changed at its source."}
    await window.page.route("**/picture?*", lambda route: route.fulfill(status=410, json=gone))
    await window.say(TOGETHER)

    await expect((await window.ending("found")).locator(".enlarge").first).to_contain_text(gone["detail"])


async def test_signing_in_and_out(visit, site):
    window = await visit(signed_in=False)
    token = window.page.get_by_label("Access token")

    await token.fill("not-one-of-the-tokens")
    await token.press("Enter")
    await expect(window.page.get_by_role("alert")).to_contain_text("not one of this server's")
    assert await window.findings() == []

    await token.fill(site.unused_tokens.pop())
    await token.press("Enter")
    await expect(window.button("Find the chain")).to_be_visible()
    await window.page.wait_for_load_state()  # the button shows before its script has run
    await window.button("Sign out").click()
    await expect(token).to_be_visible()


async def test_markup_stays_text_and_a_script_address_is_never_a_link(visit):
    async def is_inert():
        await expect(page.locator("img[src=x], a[href^='javascript:' i]")).to_have_count(0)
        assert await page.evaluate("window.hacked") is None

    window = await visit()
    page = window.page
    await page.get_by_role("combobox", name="From").fill("ansel")
    await expect(page.get_by_role("option")).to_contain_text([HOSTILE_NAME])
    await window.say(MARKUP)
    await expect(window.last_turn.locator(".said")).to_contain_text(MARKUP)

    await window.say("Ansel Puffinwick to Una Farawaye")
    search = await window.ending("found")
    await search.get_by_text("How it searched").click()
    for part in ("h2", ".strip", ".hop > .source", ".hop > .credit", ".log", ".tile-title", ".graph"):
        await expect(search.locator(part).filter(has_text=MARKUP).first).to_be_attached()
    await is_inert()

    for link, address in (
        ("Permanent page", "**/s/*"),
        (HOSTILE_NAME, "**/explore?*"),
        ("History", "**/history"),
    ):
        await page.get_by_role("link", name=link).first.click()
        await page.wait_for_url(address)
        await expect(page.locator("main")).to_contain_text(HOSTILE_NAME)
        await is_inert()
