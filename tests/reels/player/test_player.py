"""The reel in the chat, in real Chromium."""

import asyncio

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
    await expect(reel).to_contain_text("What was checked")
    await expect(reel).not_to_contain_text("Approved")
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

    await reel.get_by_label("Seconds", exact=True).fill("30")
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


async def test_the_mp4_downloads_and_says_what_it_left_out(visit):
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
    await reel.get_by_text("Controls", exact=True).click()
    file = {"name": "hello.wav", "mimeType": "audio/wav", "buffer": clip(2, rate=8000)}
    await reel.get_by_label("Audio clips").set_input_files(file)
    await reel.get_by_role("button", name="Cut it again").click()
    await expect(reel).to_contain_text("Clips have no transcript")

    await reel.get_by_role("button", name="Play").click()

    await expect(window.page.locator("body")).to_have_attribute("data-heard", "2")


async def address_of(reel):
    return await reel.get_by_role("link", name="Edit list").get_attribute("href")


async def test_a_new_cut_keeps_its_clips_outlasts_a_reload_and_is_listed_on_the_searchs_page(visit):
    window = await visit()
    page = window.page
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a 2 second reel")
    file = {"name": "hello.wav", "mimeType": "audio/wav", "buffer": clip(3)}
    await reel.get_by_label("Audio clips").set_input_files(file)
    await reel.get_by_label("Seconds", exact=True).fill("5")
    await reel.get_by_role("button", name="Try again").click()
    await expect(reel).to_contain_text("and these clips takes from 8")
    await reel.get_by_label("Seconds", exact=True).fill("9")
    await reel.get_by_role("button", name="Try again").click()
    await reel.get_by_text("Controls", exact=True).click()
    await reel.get_by_label("Seconds", exact=True).fill("12")
    await reel.get_by_label("Brief").fill("with jazz")
    await reel.get_by_role("button", name="Cut it again").click()
    await expect(reel.locator(".reel-unmet")).to_contain_text("only ranked the shots")
    address = await address_of(reel)

    await page.reload()

    assert await address_of(reel) == address
    assert "clip1" in await (await page.request.get(address)).text()
    await page.get_by_role("link", name="Permanent page").click()
    listed = page.get_by_label("Reels of this search")
    await expect(listed.locator(".drawer > summary")).to_contain_text(["12 seconds: with jazz", "9 seconds"])
    await listed.get_by_text("12 seconds: with jazz").click()
    assert await address_of(listed) == address
    assert await window.findings() == []


async def test_after_stop_asking_again_makes_the_reel(visit, monkeypatch):
    window = await visit()
    with monkeypatch.context() as patch:
        patch.setattr("app.reels.editor.Editor.make", lambda *_: asyncio.Event().wait())
        reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a 6 second reel")
        await reel.get_by_role("button", name="Stop").click()
        await expect(reel).to_contain_text("It was stopped.")

    await window.say("make a 6 second reel")

    await expect(reel.locator(".reel-checks")).to_be_visible()


async def test_an_outdated_reel_says_why_and_offers_a_new_cut(visit):
    window = await visit()
    reel = await order(window, "Marigold Thistlewhip to Zoë Pamplemousse", "make a 5 second reel")
    made = await (await window.page.request.get(await address_of(reel))).json()
    rejection = f"/api/photos/{made['reel']['sources'][0]['photoId']}/rejection"
    await window.page.request.put(rejection)

    await window.page.reload()

    await expect(reel).to_contain_text("no longer counts as evidence")
    await window.page.request.delete(rejection)
    await reel.get_by_role("button", name="Cut it again").click()
    await expect(reel.locator(".reel-checks")).to_be_visible()


async def test_the_chat_downloads_the_latest_reel_and_a_second_press_is_not_lost(visit, monkeypatch):
    released = asyncio.Event()

    async def encode(canvas, recordings, on_progress):
        await released.wait()
        return b"film"

    monkeypatch.setattr("app.reels.service.encode", encode)
    window = await visit()
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "I want a 20 second reel")
    address = await address_of(reel)

    await window.say("download the mp4")
    await expect(reel).to_contain_text("Rendering the wide MP4")
    await reel.get_by_role("button", name="MP4").click()
    await expect(reel).to_contain_text("The wide MP4 is still rendering")
    await reel.get_by_role("button", name="Upright").click()
    await reel.get_by_role("button", name="MP4").click()
    async with window.page.expect_download():
        released.set()

    await expect(reel.get_by_role("link", name="Save the")).to_contain_text(["wide MP4", "upright MP4"])
    assert await address_of(reel) == address


async def test_a_change_keeps_the_rest_of_the_order_and_one_reel_plays_at_a_time(visit):
    window = await visit()
    await order(window, "Cosmo Nebulapple to Velvet Okarina", "make an upright 20 second reel")
    await expect(window.button("Play")).to_be_visible()

    await window.last_turn.get_by_text("Controls", exact=True).click()
    await window.page.get_by_label("Playful titles").check()
    await window.button("Cut it again").click()
    await expect(window.last_turn).to_contain_text("Look who is here!")

    await window.say("make it 40 seconds")

    first, second = (window.page.locator(".reel").nth(index) for index in (0, 1))
    await expect(second).to_contain_text("Look who is here!")
    await expect(second.locator(".reel-clock")).to_have_text("0:00 / 0:40")
    await expect(second.locator(".reel-screen")).to_have_attribute("data-format", "upright")
    for reel in (first, second):
        await reel.get_by_role("button", name="Play", exact=True).click()
    await expect(window.page.get_by_role("button", name="Pause")).to_have_count(1)
    await expect(second.get_by_role("button", name="Pause")).to_be_visible()


async def test_later_messages_keep_the_shape_and_can_lengthen_the_reel_or_save_its_timeline(
    visit, video_extra
):
    window = await visit()
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a 6 second reel")
    await reel.get_by_role("button", name="Upright").click()

    await window.say("9 seconds")
    await expect(reel.locator(".reel-clock")).to_have_text("0:00 / 0:09")
    async with window.page.expect_download() as download:
        await window.say("download the timeline")

    assert f"{await address_of(reel)}/timeline.zip?format=upright" in (await download.value).url


async def test_a_download_is_of_the_reel_on_screen_with_its_rights_box(visit, monkeypatch):
    async def encode(canvas, recordings, on_progress):
        return f"{canvas.edit.seconds:g} seconds, {len(canvas.pictures)} photo".encode()

    monkeypatch.setattr("app.reels.service.encode", encode)
    window = await visit()
    reel = await order(window, "Ansel Puffinwick to Una Farawaye", "make an 8 second reel")
    await expect(reel.locator(".reel-clock")).to_have_text("0:00 / 0:08")
    for message, clock in (("12 seconds", "0:00 / 0:12"), ("8 seconds", "0:00 / 0:08")):
        await window.say(message)
        await expect(reel.locator(".reel-clock")).to_have_text(clock)
    await window.page.reload()
    await reel.get_by_label("I hold the rights").check()

    async with window.page.expect_download() as download:
        await window.say("download the mp4")

    assert (await (await download.value).path()).read_bytes() == b"8 seconds, 1 photo"


async def test_the_controls_work_by_keyboard_on_a_phone_and_outlast_a_reload(visit):
    window = await visit(viewport=PHONE)
    keyboard = window.page.keyboard
    reel = await order(window, "Cosmo Nebulapple to Velvet Okarina", "make a reel")
    await reel.get_by_role("button", name="Wide").press("Enter")
    await reel.get_by_text("Controls", exact=True).press("Enter")

    # Seconds, pace, playful titles, captions, first shot, last shot, the hop's time, a shot to leave out.
    for typed in ("", "C", " ", " ", "Close on V", "", "9", " "):
        await keyboard.press("Tab")
        await keyboard.type(typed)
    await reel.get_by_role("button", name="Cut it again").press("Enter")
    await expect(reel).to_contain_text("Look who is here!")
    await window.page.reload()

    await reel.get_by_text("Controls", exact=True).press("Enter")
    await expect(reel.get_by_label("Pace")).to_have_value("calm")
    await expect(reel.get_by_label("Quote captions")).not_to_be_checked()
    await expect(reel.get_by_label("First shot")).to_have_value("h1p1-to")
    await expect(reel.get_by_label("Hop 1:")).to_have_value("9")
    await expect(reel.get_by_role("group", name="Leave out").get_by_role("checkbox").first).to_be_checked()
    await expect(reel.locator(".reel-screen")).to_have_attribute("data-format", "wide")
    await expect(reel.locator(".is-shown .reel-text")).to_have_text("Velvet Okarina")
    assert await window.findings() == []


SMALLEST_TEXT = """screen => Math.min(...[...screen.querySelectorAll("p, b, li, .reel-mark")]
    .filter((each) => each.textContent && getComputedStyle(each).display !== "none")
    .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""


async def test_on_a_phone_all_lettering_can_be_read_in_either_shape(visit):
    window = await visit(viewport=PHONE)
    reel = await order(window, "Marigold Thistlewhip to Zoë Pamplemousse", "make a 20 second reel")

    for shape in ("Upright", "Wide"):
        await reel.get_by_role("button", name=shape).click()

        assert await reel.locator(".reel-screen").evaluate(SMALLEST_TEXT) >= 10
