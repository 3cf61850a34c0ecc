"""An analyst's whole job, in the browser."""

import asyncio
import csv
import shutil
from dataclasses import replace

import pytest
from playwright.async_api import expect

from tests.annotations.samples import SAMPLE_FOLDER, labelled
from tests.browser.visiting import PHONE, Visit
from tests.planner.fakes import ScriptedModel
from tests.product import listening, open_app

pytestmark = pytest.mark.asyncio(loop_scope="package")

MARKUP = "<img src=x onerror=alert(1)>"


def cell(page, row, column):
    return page.locator(f'[data-row="{row}"][data-column="{column}"]')


async def test_a_mixed_folder_is_tried_run_checked_corrected_and_exported(visit):
    window = await visit()
    page, panel = window.page, window.page.get_by_role("dialog")
    await page.get_by_role("link", name="Annotate").click()
    await page.get_by_label("Choose files").set_input_files(
        {"name": "mine.txt", "mimeType": "text/plain", "buffer": b"Mine."}
    )
    await expect(page.get_by_role("alert").first).to_contain_text("reads only its own")
    await page.get_by_label("Choose a folder").set_input_files(SAMPLE_FOLDER)
    await expect(page.get_by_role("list", name="Rows").get_by_role("listitem")).to_have_count(6)
    await expect(window.button("Try the first three (free in the demo)")).to_be_enabled()
    assert await window.findings() == []

    await window.button("Try the first three").click()
    await expect(page.locator("tr.is-skipped")).to_have_count(3)
    await expect(window.button("Run the rest")).to_be_visible()
    accepting = asyncio.get_running_loop().create_future()
    await page.route("**/correction?*", lambda route: accepting.set_result(route), times=1)
    await cell(page, 1, "document.title").focus()
    for key in ("a", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        await page.keyboard.press(key)
    await expect(panel.get_by_role("button", name="Accept")).to_be_focused()
    await expect(panel.get_by_text("The snippet is not in the text.")).to_be_visible()
    # The earlier answer is accepted only now, which must leave this panel and its focus alone.
    await (await accepting).continue_()
    await expect(cell(page, 1, "document.title")).to_contain_text("Accepted")
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await page.keyboard.type("The bus shelter\n")
    await expect(panel.get_by_text("The model said: The town hall")).to_be_visible()
    assert await window.findings() == []
    await page.keyboard.press("Escape")
    await expect(cell(page, 2, "document.place")).to_be_focused()

    await window.button("Run the rest").click()
    await expect(cell(page, 6, "document.place")).to_have_text("Comet Hill")
    await expect(cell(page, 2, "document.place")).to_contain_text("The bus shelter")
    await cell(page, 3, "document.place").click()
    await expect(panel.locator("mark")).to_have_text("The meeting was held in the old apple loft")
    await expect(panel.get_by_text("Page 2 of council-minutes.pdf")).to_be_visible()
    await cell(page, 6, "document.people").click()
    await expect(panel.locator(".cited-region")).to_be_visible()
    await panel.locator("img").evaluate("image => image.decode()")
    await panel.get_by_role("button", name="Correct").click()
    await panel.get_by_role("button", name="Add an item").click()
    await page.keyboard.type("Bo Sample\n")
    await expect(cell(page, 6, "document.people")).to_contain_text("Bo Sample")
    await page.get_by_label("Recordings").check()
    await cell(page, 5, "audio_1.gist").click()
    await panel.get_by_role("button", name="Play 0:02.1 to 0:05.1").click()
    assert await panel.locator("audio").evaluate("player => player.currentTime") >= 2.1

    async with page.expect_download() as download:
        await page.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader((await (await download.value).path()).read_text("utf-8-sig").splitlines()))
    assert [row["status"] for row in rows] == ["done"] * 6
    assert (rows[0]["accepted"], rows[1]["corrected"]) == ("document.title", "document.place")
    assert (rows[1]["document.place"], rows[1]["model"]) == ("The bus shelter", "demo model")


async def test_on_a_phone_own_questions_are_asked_and_a_running_job_is_stopped_and_taken_up(
    browser, tmp_path
):
    go = asyncio.Event()

    class Model(ScriptedModel):
        async def complete(self, prompt):
            if "Slow" in prompt.text:
                await go.wait()
            return await super().complete(prompt)

    def answer(prompt):
        why = {"text_spans": [{"asset_uuid": labelled(prompt, "Document")[0], "snippet": "gala"}]}
        return {"document": {"mood": "warm", "mood_justification": why | {"reasoning": MARKUP}}}

    model = Model(answer)
    (folder := tmp_path / "archive").mkdir()
    shutil.copy(SAMPLE_FOLDER / "flower-show.eml", folder)
    for name, words in {"a.txt": "The gala.", "b.txt": "Slow news.", "torn.pdf": "%PDF"}.items():
        (folder / name).write_text(words)
    async with (
        open_app(lambda ours: replace(ours, files_model=model), data_dir=tmp_path / "data") as app,
        listening(app) as url,
        await browser.new_context(viewport=PHONE, reduced_motion="reduce") as context,
    ):
        window = Visit(page := await context.new_page(), url)
        await page.goto(f"{url}/annotations")
        await page.get_by_label("Choose a folder").set_input_files(folder)
        await expect(page.get_by_text("is damaged, or is not a PDF")).to_be_visible()
        await page.locator("[name=schema]").select_option(label="New schema")
        await page.get_by_role("textbox", name="Field", exact=True).fill("mood")
        await page.get_by_role("combobox", name="Answer").select_option(label="One of")
        await page.get_by_label("Choices, between commas").fill("warm, cold")
        await page.get_by_label("JSON", exact=True).check()
        assert '"cold"' in await page.locator("[name=json]").input_value()
        await page.get_by_label("Fields").check()
        await window.button("Save the schema").click()
        await expect(page.locator("[name=schema] option:checked")).to_have_text("My questions")
        await expect(window.button("Annotate all 3 (at most 6¢)")).to_be_enabled()
        assert (await window.findings(), model.prompts) == ([], [])

        await window.button("Annotate all").click()
        await expect(page.locator("[data-column]")).to_have_count(2)
        await window.button("Stop").click()
        await expect(page.locator("tr.is-cancelled")).to_contain_text("b.txt")
        assert await window.findings() == []
        go.set()
        await window.button("Run the rest").click()
        await expect(page.locator("[data-column]")).to_have_count(3)
        await cell(page, 1, "document.mood").click()
        await expect(page.get_by_role("dialog").get_by_text(MARKUP)).to_be_visible()
        await window.button("Correct").click()
        await page.get_by_label("The right answer").select_option(label="cold")
        assert await window.findings() == []
        await window.button("Save").click()
        await expect(cell(page, 1, "document.mood")).to_contain_text("cold")
        await window.button("Close").click()

        await page.get_by_role("link", name="Change the questions").click()
        await expect(page.get_by_text("0 to annotate, 3 done already, 1 unreadable.")).to_be_visible()
        assert window.faults == []
