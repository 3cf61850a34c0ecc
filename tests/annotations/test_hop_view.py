from dataclasses import replace

import pytest
from playwright.async_api import async_playwright, expect

from app.photos.download import Download
from tests.annotations.samples import UUID, labelled
from tests.chromium import launch
from tests.planner.fakes import ScriptedModel
from tests.product import client_for, finished_search, listening, open_app

MARKUP = "<img src=x onerror=alert(1)>"
ARTICLE = (
    "<html><body><article><p>😀😀 The gala was in the old hall, and went on late.</p></article></body></html>"
)


def reading(prompt):
    (document,), images = labelled(prompt, "Document"), labelled(prompt, "Image")
    spans = [{"asset_uuid": document, "snippet": snippet} for snippet in ("old hall", MARKUP)]
    box = {"left": 0.25, "top": 0.5, "width": 0.5, "height": 0.25, "label": MARKUP}
    regions = [{"asset_uuid": images[0], "box": box | {"left": left}} for left in (0.25, 0.9)]
    why = {"reasoning": MARKUP, "text_spans": spans, "image_regions": regions}
    return {
        "document": {"occasion": MARKUP, "place": "A hall", "place_justification": why, "date": None},
        "per_image": [{UUID: image, "single_scene": True} for image in images],
    }


class OnePage:
    def __init__(self, pictures):
        self.pictures = pictures

    async def get(self, url, **limits):
        return await self.pictures.get(url) if url.endswith(".jpg") else Download(ARTICLE.encode(), "", url)


async def test_the_hop_view_spends_on_a_click_then_shows_citations_and_keeps_model_text_as_text():
    model, problems = ScriptedModel(reading), []

    def adapt(ours):
        return replace(ours, seeing_model=model, downloader=OnePage(ours.downloader))

    async with (
        open_app(adapt) as app,
        client_for(app) as client,
        listening(app) as url,
        async_playwright() as driver,
    ):
        search = await finished_search(client)
        model.prompts.clear()
        browser = await launch(driver)
        page = await browser.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        await page.goto(f"{url}/s/{search['id']}")
        await page.locator("[data-enlarge]").first.click()
        panel = page.locator("dialog[open] .reading")
        await panel.locator("summary").click()
        start = panel.get_by_role("button", name="Read it (free in the demo)")
        await start.wait_for()
        assert model.prompts == []
        await start.click()
        await panel.get_by_role("button", name="Read it again").wait_for()

        await expect(panel.get_by_text("A model's reading")).to_be_visible()
        await expect(panel.locator("mark")).to_have_text(["old hall"])
        await expect(panel.get_by_text("Unsupported")).to_have_count(2)
        await expect(panel.get_by_text("no usable answer for part")).to_be_visible()
        await expect(panel.locator(".answer-value").first).to_have_text(MARKUP)
        await expect(panel.locator("img")).to_have_count(1)
        await panel.locator("img").evaluate("image => image.decode()")
        whole, region = [await panel.locator(part).bounding_box() for part in ("img", ".cited-region")]
        place = panel.locator(".answer").nth(1)
        await place.get_by_role("button", name="Correct").click()
        await page.keyboard.type("The old hall\n")
        await expect(place.get_by_text("The model said: A hall")).to_be_visible()
        await panel.get_by_role("button", name="Read it again").click()
        await panel.get_by_role("button", name="Read it again").click(trial=True)
        await expect(place.locator(".answer-value")).to_have_text("The old hall")
        await browser.close()

    assert (region["x"] - whole["x"]) / whole["width"] == pytest.approx(0.25, abs=0.01)
    assert (region["y"] - whole["y"]) / whole["height"] == pytest.approx(0.5, abs=0.01)
    assert problems == []
