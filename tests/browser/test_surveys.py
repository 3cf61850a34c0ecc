import pytest
from playwright.async_api import expect

from tests.browser.visiting import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="package")

WINIFRED, DEXTER = "Winifred Wafflewright", "Dexter Doodlesprocket"


async def test_a_survey_shows_its_progress_and_then_a_stranger_can_check_it_on_a_phone(visit, site):
    page = (window := await visit("/surveys", viewport=PHONE)).page
    site.source.hold()
    await page.get_by_label("People, one on each line").fill(f"{WINIFRED}\n{DEXTER}\nJuniper Fizzlewick")
    await page.get_by_label("Title").fill("The waffle affair")
    await page.get_by_label("Budget").fill("0.1")
    await window.button("Start the survey").click()
    await window.button("astronomer").click()
    await expect(page.locator("[data-log]")).to_contain_text("Looking for")
    assert await window.findings() == []
    site.source.reset()
    await expect(page.locator("[data-network]")).to_be_visible()

    page = (stranger := await visit(page.url, signed_in=False, viewport=PHONE)).page
    sure = page.locator("[data-companions] > ul > li:visible h3")
    await expect(page.locator("h1")).to_have_text("The waffle affair")
    await expect(page.locator(".go-betweens > li")).to_have_count(4)
    await expect(page.locator(".graph-name", has_text="Lulu Lollygaggle")).to_be_visible()
    await expect(page.locator("[data-companions] .unconfirmed li h3")).to_have_text(["Hattie Hullabalooza"])
    assert await stranger.findings() == []
    await page.get_by_label("Sort by").select_option("Newest")
    await expect(sure).to_contain_text(["Ferris", "Yasmin", "Basil", "Lulu"])
    await page.get_by_label("Filter").fill("2015")
    await expect(sure).to_have_text(["Basil Bumbershoot", "Lulu Lollygaggle"])
    await page.get_by_label("Seen with").first.select_option(DEXTER)
    await expect(sure).to_contain_text(["Ferris", "Lulu", "Yasmin"])
    await stranger.button(f"The photo of {DEXTER} with Ferris Wobblecog").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Exhibition of Needless Machines")


async def test_a_result_offers_the_other_stored_chains_of_its_length(visit):
    page = (window := await visit()).page
    started = await page.request.post("/api/surveys", data={"people": [WINIFRED, DEXTER], "usd": 0.1})
    await page.request.get(f"{started.headers['location']}?wait=60")

    await window.say(f"{WINIFRED} to {DEXTER}")
    await page.get_by_text("3 other chains of this length").click()
    assert await window.findings() == []
    await page.locator(".chain-lines button").first.click()

    await expect(page.get_by_role("dialog")).to_contain_text(WINIFRED)
