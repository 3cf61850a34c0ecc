"""The operator's page, sessions, and the pages that say what went wrong."""

import pytest
from playwright.async_api import expect

from app.demo.world import CAST, SCENES
from tests.browser.conftest import OPERATOR_TOKEN
from tests.browser.visiting import PHONE
from tests.chat.talking import TOGETHER

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def sign_in(window, token):
    await window.page.wait_for_load_state()  # the form shows before its script has run
    await window.page.get_by_label("Access token").fill(token)
    await window.page.keyboard.press("Enter")
    await expect(window.button("Sign out")).to_be_visible()
    await window.page.wait_for_load_state()


async def test_the_operator_goes_from_a_reported_photo_to_agreeing_or_dismissing(visit):
    async def rejected_for_everyone():
        return (await (await reporter.page.request.put(rejection)).json())["forEveryone"]

    reporter = await visit()
    await reporter.say(TOGETHER)
    search = await reporter.stored(await reporter.ending("found"))
    photo_id = search["chain"]["hops"][0]["photo"]["id"]
    rejection = f"/api/photos/{photo_id}/rejection"
    assert not await rejected_for_everyone()

    window = await visit(f"/s/{search['id']}", signed_in=False, viewport=PHONE)
    page = window.page
    await page.get_by_role("link", name="Sign in").click()
    await sign_in(window, OPERATOR_TOKEN)
    await expect(window.button("Put the photo back")).to_have_count(0)
    await page.get_by_role("link", name="agree or dismiss").first.click()
    report = page.locator(f"#photo-{photo_id}")
    await expect(report).to_contain_text("Pip Tumbleweather")
    await expect(report.locator(".photo img")).not_to_have_js_property("naturalWidth", 0)
    await page.wait_for_load_state()
    assert await window.findings() == []

    await report.get_by_role("button", name="Agree").click()
    await expect(report.get_by_role("status")).to_contain_text("out of everyone's evidence")
    assert await rejected_for_everyone()

    await report.get_by_role("button", name="Dismiss").click()
    await expect(report.get_by_role("status")).to_contain_text("Dismissed")
    after = await (await reporter.page.request.get(f"/api/searches/{search['id']}")).json()
    assert after["rejectedPhotoIds"] == []


async def test_after_signing_out_neither_back_nor_another_tab_shows_the_history(visit):
    window = await visit()
    page = window.page
    await window.say(TOGETHER)
    await window.ending("found")
    other_tab = await page.context.new_page()
    for each in (other_tab, page):
        await each.goto("/history")
        await expect(each.locator(".history li")).to_have_count(1)

    await window.button("Sign out").click()
    await expect(page.get_by_label("Access token")).to_be_visible()
    await page.go_back()

    for each in (page, other_tab):
        await expect(each.get_by_label("Access token")).to_be_visible()
        assert each.url.endswith("/history")


async def test_signing_in_returns_to_the_page_that_asked(visit, site):
    window = await visit("/explore?name=nobody", signed_in=False)

    await window.page.get_by_role("link", name="Sign in").click()
    await sign_in(window, site.unused_tokens.pop())

    await expect(window.page).to_have_url("/explore?name=nobody")


async def test_a_mistyped_address_gets_a_page_whose_navigation_fits_a_phone_with_large_text(visit):
    window = await visit(signed_in=False, viewport=PHONE)
    page = window.page
    await sign_in(window, OPERATOR_TOKEN)

    for address, heading in (
        ("/s/", "There is nothing here"),
        ("/operator", "Operator"),
        ("/history", "History"),
    ):
        await page.goto(address)
        await page.evaluate("document.documentElement.style.fontSize = '200%'")

        await expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        for link in await page.get_by_role("navigation", name="Sameframe").get_by_role("link").all():
            await expect(link).to_be_in_viewport(ratio=0.99)
        assert await window.findings() == []


async def test_the_operator_supplies_a_photo_that_closes_a_gap(visit):
    supplier = await visit("/sign-in", signed_in=False)
    await sign_in(supplier, OPERATOR_TOKEN)
    await supplier.say("Ansel Puffinwick to Kai Driftwobble for at most $0")
    await supplier.ending("not_found")
    await supplier.button("Supply a photo").click()
    await expect(supplier.last_turn).to_contain_text("Here is a photo of X and Y")
    await supplier.say("no budget")
    await supplier.say(f"Here is a photo of them: {SCENES[0].dead_link.image_url}")
    await expect(await supplier.ending("failed")).to_contain_text("The supplied photo was not used")
    [unlisted] = [s for s in SCENES if not s.listed and s.shows(CAST["ansel"].person.id)]
    await supplier.say(f"Here is a photo of them: {unlisted.listing.page_url}")
    found = await supplier.ending("found")
    await expect(found.locator(".credit").first).to_contain_text("Supplied by a user")
    # The site is shared, and other tests rely on nothing joining Ansel to Kai.
    photo_id = (await supplier.stored(found))["chain"]["hops"][0]["photo"]["id"]
    await supplier.page.request.put(f"/api/photos/{photo_id}/rejection")
