import pytest
from playwright.async_api import expect

from tests.browser.visiting import PHONE
from tests.chat.stand_ins import MARKUP

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_the_chat_leads_to_a_form_whose_table_fills_and_opens_the_proof(visit):
    window = await visit(viewport=PHONE)
    page = window.page
    await window.say("I have a list of people")
    await page.get_by_role("link", name="Link many people at once").click()
    await page.get_by_label("People, one on each line").fill(f"Nebulapple, Cosmo\n{MARKUP}")
    await page.get_by_role("combobox", name="To").fill("Juniper Fizzlewick")
    await window.button("Find the chains").click()
    await expect(page.get_by_role("alert")).to_contain_text("More than one person")
    assert await window.findings() == []

    await window.button("astronomer").click()

    await expect(page.locator("[data-stage]")).to_have_text("Done")
    await expect(page.locator("[data-tally]")).to_contain_text("1 of 2 linked")
    await expect(page.locator("tbody th").last).to_have_text(MARKUP)
    assert await window.findings() == []
    await page.get_by_role("link", name="Cosmo Nebulapple → Juniper Fizzlewick").click()
    await expect(page.locator(".search.is-found")).to_be_visible()


async def test_the_chosen_columns_are_shown_and_can_be_changed_before_anything_is_spent(visit):
    page = (window := await visit("/batches", viewport=PHONE)).page
    text = "Name;Vorname;Begleitung\nNebulapple;Cosmo;Juniper\nTumbleweather;Pip;Marigold\n"
    await page.get_by_label("People, one on each line").fill(text)
    await page.get_by_role("combobox", name="To", exact=True).fill("Marigold Thistlewhip")

    await window.button("Find the chains").click()
    sample = page.locator("[data-columns] p")
    await expect(sample).to_contain_text("2 rows: Cosmo Nebulapple; Pip Tumbleweather. Column 3")
    assert (await (await page.request.get("/api/batches")).json()) == []
    assert await window.findings() == []
    await page.get_by_label("People’s column").select_option("3")
    await expect(sample).to_contain_text("Juniper Nebulapple; Marigold Tumbleweather")
    await window.button("Find the chains").click()

    await expect(page.locator("tbody th")).to_have_text(["Juniper Nebulapple", "Marigold Tumbleweather"])


async def test_the_form_works_again_after_back(visit):
    page = (window := await visit("/batches")).page
    await page.get_by_label("Pairs", exact=True).check()
    await page.locator("#names").fill("Xqz Vvw; Pip Tumbleweather")

    for _ in range(2):
        await expect(page.locator("#to")).to_be_hidden()
        await window.button("Find the chains").click()
        await expect(page.locator("[data-stage]")).to_have_text("Done")
        await page.go_back()


async def test_a_file_of_pairs_shows_its_rows_as_they_start_and_can_be_stopped(visit, site, quick_stop):
    page = (window := await visit("/batches")).page
    site.source.hold()
    file = {
        "name": "pairs.csv",
        "mimeType": "text/csv",
        "buffer": b"My list\nUna Farawaye;Noor Riddlewhisk\n",
    }
    await page.get_by_label("Pairs", exact=True).check()
    await page.get_by_label("choose a CSV or Excel file").set_input_files(file)
    await expect(page.locator("[data-columns]")).to_contain_text("1 row: Una Farawaye → Noor Riddlewhisk.")
    await window.button("Find the chains").click()
    await expect(page.locator("tr.is-running")).to_contain_text("Noor Riddlewhisk")
    await expect(page.locator("[data-notes]")).to_contain_text("“My list” was read as a title")

    await window.button("Stop").click()

    await expect(page.locator("tr.is-cancelled")).to_contain_text("Stopped")
    await page.goto("/batches")
    await expect(page.locator(".history")).to_contain_text("1 pair")


async def test_a_row_that_the_batchs_budget_stopped_names_that_budget(visit):
    page = (await visit()).page
    body = {"pairs": [["Una Farawaye", "Basil Bumbershoot"]], "usd": 0.006, "options": {"reuse": False}}

    await page.goto(f"/batches/{(await (await page.request.post('/api/batches', data=body)).json())['id']}")

    await expect(page.locator("tbody")).to_contain_text("within the budget of 0.6¢ for the whole batch")


async def test_a_row_can_have_its_name_chosen_or_be_resumed_on_the_page(visit):
    page = (window := await visit(viewport=PHONE)).page
    pairs = [["Juniper Fizzlewick", "Cosmo Nebulapple"], ["Basil Bumbershoot", "Lulu Lollygaggle"]]
    body = {"pairs": pairs, "usd": 0, "options": {"reuse": False}}
    await page.goto(f"/batches/{(await (await page.request.post('/api/batches', data=body)).json())['id']}")
    await expect(page.locator("[data-row-price]")).to_contain_text("up to")
    assert await window.findings() == []

    await window.button("astronomer").click()
    await expect(page.locator("tr.is-found")).to_contain_text("Juniper Fizzlewick → Cosmo Nebulapple")
    await window.button("Keep going with row 2").click()

    await expect(page.locator("[data-tally]")).to_contain_text("2 of 2 linked")
