"""The reel in the chat, in real Chromium."""

import pytest
from playwright.async_api import expect

from tests.annotations.samples import clip
from tests.browser.visiting import PHONE
from tests.chat.stand_ins import MARKUP

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def order(window, pair, message):
    await window.say(pair)
    await window.ending("found")
    await window.say(message)
    return window.last_turn.locator(".reel")


async def test_a_reel_plays_by_keyboard_and_a_reload_shows_the_same_one(visit):
    window = await visit(reduced_motion="no-preference")
    page = window.page
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a 20 second reel")
    await expect(reel.locator(".reel-verdict")).to_have_text("Approved")
    address = await reel.get_by_role("link", name="Edit list").get_attribute("href")

    await reel.get_by_role("button", name="1. In the same frame").press("Enter")
    await expect(reel.locator(".is-shown .reel-text")).to_have_text("Cosmo Nebulapple and Velvet Okarina")
    photo = reel.locator(".reel-photo").first
    before = await photo.get_attribute("style")
    await reel.get_by_role("button", name="Play").press("Space")
    await expect(photo).not_to_have_attribute("style", before)
    await reel.get_by_label("Position").press("End")
    await expect(reel.locator(".is-shown")).to_contain_text("not necessarily a personal relationship")
    await expect(reel.get_by_role("button", name="Play")).to_be_visible()

    await page.reload()
    await expect(page.get_by_role("link", name="Edit list")).to_have_attribute("href", address)


async def test_a_refused_length_can_be_mended_and_hostile_text_stays_text_on_a_phone(visit):
    window = await visit(viewport=PHONE)
    reel = await order(window, "Ansel Puffinwick to Una Farawaye", "make a 2 second reel")
    await expect(reel).to_contain_text("from 5 to 180 seconds")

    await reel.get_by_label("Seconds").fill("30")
    await reel.get_by_role("button", name="Try again").click()

    await expect(reel.locator(".is-credits")).to_contain_text(MARKUP[:30])
    await reel.get_by_text("Shots and sources").click()
    assert await reel.locator("img[src=x], a[href^=javascript]").count() == 0
    assert await window.page.evaluate("window.hacked") is None
    assert await window.findings() == []
    stills = set()
    for position in ("3", "4"):
        await reel.get_by_label("Position").fill(position)
        stills.add(await reel.locator(".reel-photo").first.get_attribute("style"))
    assert len(stills) == 1


async def test_the_mp4_downloads_and_says_what_it_left_out(visit, video_extra):
    window = await visit()
    reel = await order(window, "Ansel Puffinwick to Una Farawaye", "make a 5 second reel")
    await expect(reel.get_by_label("I hold the rights")).not_to_be_checked()

    async with window.page.expect_download() as download:
        await reel.get_by_role("button", name="MP4").click()

    assert (await (await download.value).path()).read_bytes()[4:8] == b"ftyp"
    await expect(reel).to_contain_text("It leaves out 1 photo.")


async def test_a_clip_added_to_a_new_cut_is_played(visit):
    window = await visit()
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a 7 second reel")
    await window.page.evaluate(
        "() => { AudioBufferSourceNode.prototype.connect = function () {"
        " document.body.dataset.heard = Math.round(this.buffer.duration); }; }"
    )
    await reel.get_by_text("Cut it again").click()
    file = {"name": "hello.wav", "mimeType": "audio/wav", "buffer": clip(2, rate=8000)}
    await reel.get_by_label("Audio clips").set_input_files(file)
    await reel.get_by_role("button", name="Make the reel").click()
    await expect(reel).to_contain_text("Clips have no transcript")

    await reel.get_by_role("button", name="Play").click()

    await expect(window.page.locator("body")).to_have_attribute("data-heard", "2")
