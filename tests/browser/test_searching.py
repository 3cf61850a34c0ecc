import asyncio
import json

import pytest
from playwright.async_api import expect

from app.common.wording import score
from app.errors import ServiceError
from app.evidence.graph import DISCLAIMER
from tests.browser.visiting import PHONE
from tests.chat.talking import APART, TOGETHER, between
from tests.product import events_in

pytestmark = pytest.mark.asyncio(loop_scope="package")

# Nothing joins Una to these people, so stored evidence never spares these searches a query.
UNREACHABLE = "Una Farawaye to {}".format


async def test_a_message_that_is_sent_before_the_script_has_loaded_is_answered(visit):
    window = await visit("/history")
    page, sent = window.page, asyncio.Event()

    async def held(route):
        await sent.wait()
        await route.continue_()

    await page.route("**/chat.js", held)
    await page.goto("/", wait_until="commit")
    await page.get_by_label("Message").fill("help")
    await page.keyboard.press("Enter")
    sent.set()

    await expect(window.last_turn).to_contain_text("Name two public figures")
    assert "message=" not in page.url


async def test_a_search_by_keyboard_ends_with_the_proof_of_every_hop(visit):
    window = await visit(reduced_motion="no-preference")
    page = window.page
    await page.get_by_role("combobox", name="From").fill("kof")
    await expect(page.get_by_role("option")).to_contain_text(["Kofi Butterscotch"])
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("Enter")
    await page.keyboard.type("marigold thistlewhip")
    await window.button("Swap").press("Enter")
    await window.button("Find the chain").press("Enter")

    search = await window.ending("found")
    chain = (await window.stored(search))["chain"]
    names = [person["name"] for person in chain["people"]]
    assert (names[0], names[-1]) == ("Marigold Thistlewhip", "Kofi Butterscotch")
    await expect(search.locator("> .strip .strip-name")).to_have_text(names)
    for hop, shown in zip(chain["hops"], await search.locator("> .hops > .hop").all(), strict=True):
        await expect(shown.locator(".enlarge rect")).to_have_count(2)
        await expect(shown.locator(".hop-score")).to_contain_text(score(hop["confidence"]))
        await expect(shown.locator("> .credit").first).to_contain_text(hop["photo"]["licence"] or "")
        await expect(shown.locator("> .checks")).to_contain_text("One real scene")
    await expect(search.locator("> .conclusion")).to_contain_text(score(chain["cumulativeConfidence"]))
    await expect(search.locator("> .conclusion")).to_contain_text(DISCLAIMER)

    await search.get_by_text("How it searched").click()
    await expect(search.locator(".graph-edge.in-chain")).to_have_count(len(chain["hops"]))
    await expect(search.locator(".tile.is-evidence").first).to_be_visible()

    await search.locator(".enlarge").first.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text(chain["hops"][0]["photo"]["sha256"])
    await expect(page.get_by_role("dialog")).to_contain_text("Ask a model")
    await page.keyboard.press("Escape")
    await expect(search.locator(".enlarge").first).to_be_focused()


async def test_a_face_is_boxed_where_it_was_recognised(visit):
    window = await visit(viewport=PHONE)
    await window.say(TOGETHER)
    search = await window.ending("found")
    (hop,) = (await window.stored(search))["chain"]["hops"]
    face = next(f["box"] for f in hop["photo"]["faces"] if f["personId"] in (hop["fromId"], hop["toId"]))

    picture = await search.locator(".enlarge img").first.bounding_box()
    drawn = await search.locator(".enlarge rect").first.bounding_box()

    assert drawn["x"] == pytest.approx(picture["x"] + face["left"] * picture["width"], abs=3)
    assert drawn["y"] == pytest.approx(picture["y"] + face["top"] * picture["height"], abs=3)


async def test_follow_ups_explain_and_avoid_a_person(visit):
    window = await visit()
    await window.say(APART)
    bridge = between(await window.stored(await window.ending("found")))[0]

    await window.say(f"why {bridge}?")
    await expect(window.last_turn).to_contain_text(f"{bridge} is in the chain")
    await window.button(f"Without {bridge}").click()

    await expect(window.last_turn).to_contain_text(f"Looking for a chain without {bridge}.")
    await expect((await window.ending("found")).locator("> .strip")).not_to_contain_text(bridge)


async def test_a_shared_name_gets_choices_to_click(visit):
    window = await visit()
    await window.say("juniper fizzlewick to ylva snobollsdotter")
    await window.button("toboggan racer").click()

    await expect(window.last_turn.locator(".said")).to_have_text(
        "You: Juniper Fizzlewick → ylva snobollsdotter"
    )
    assert "toboggan" in (await window.stored(await window.ending("found")))["personA"]["description"]


async def test_a_wrong_photo_is_taken_out_and_put_back(visit):
    window = await visit()
    await window.say(TOGETHER)
    wrong = await (await window.ending("found")).locator(".enlarge img").first.get_attribute("src")
    first = window.page.locator(".search").first

    await window.button("This photo is wrong").click()
    await expect(first.locator(".hop").first).to_contain_text("Taken out of the evidence")
    await expect((await window.ending("found")).locator(f"img[src='{wrong}']")).to_have_count(0)

    await window.button("Undo").click()
    await expect(first).not_to_contain_text("Taken out of the evidence")


async def test_every_earlier_card_that_rests_on_a_wrong_photo_says_so_without_a_reload(visit):
    window = await visit()
    for _ in range(2):
        await window.say(TOGETHER)
        await window.ending("found")
    earlier = window.page.locator(".search").first

    await window.button("This photo is wrong").click()
    await expect(earlier.locator("[data-outcome]")).to_contain_text("marked wrong")
    await window.ending("found")

    await window.say("undo")
    await expect(earlier.locator("[data-outcome]")).to_have_text("Linked in 1 photo")


@pytest.mark.usefixtures("quick_stop")
async def test_stop_ends_the_search_and_offers_to_go_on_at_a_price(visit, site):
    site.source.hold()
    window = await visit()
    await window.say(UNREACHABLE("Kai Driftwobble"))

    await window.button("Stop").click()

    search = await window.ending("cancelled")
    await expect(search).to_contain_text("would cost up to 9¢")
    site.source.open.set()
    await window.button("Keep going").click()
    await expect((await window.ending("not_found")).locator(".reach")).to_contain_text("From Una Farawaye")


@pytest.mark.usefixtures("quick_stop")
async def test_a_route_is_shown_as_unverified_until_a_photo_fails(visit, site):
    events = asyncio.Queue()

    async def stream(request):
        await request.fulfill(content_type="text/event-stream", body=f"retry: 10\n{await events.get()}\n\n")

    def send(number, name, **data):
        events.put_nowait(f"id: {number}\nevent: {name}\ndata: {json.dumps(data)}")

    site.source.hold()
    window = await visit(viewport=PHONE)
    await window.page.route("**/events", stream, times=2)
    await window.say(UNREACHABLE("Velvet Okarina"))
    route = window.page.locator(".route")

    send(1, "route", people=[{"name": name} for name in ("Ada", "<b>Cy</b>", "Bo")])
    await expect(route).to_have_text("Unverified route, being checked:Ada⇢<b>Cy</b>⇢Bo")
    send(2, "photo", verdict="composite", reason="It has a seam.", title="Ada and Cy", pageUrl="", photo=None)
    await expect(route).to_be_empty()
    await window.button("Stop").click()
    await window.ending("cancelled")


async def narration_matches_the_stream(window, search):
    stream = await window.page.request.get(
        f"/api/searches/{await search.get_attribute('data-search-id')}/events"
    )
    told = [
        event["data"]["text"] for event in events_in(await stream.text()) if event["event"] == "narration"
    ]
    await expect(search.locator(".log li:not(.log-query)")).to_have_text(told)


async def test_a_reload_in_mid_search_picks_up_where_it_was(visit, site):
    site.source.hold()
    window = await visit()
    await window.say(UNREACHABLE("Cosmo Nebulapple"))
    await expect(window.page.locator(".log")).to_contain_text("Looking for")
    search_id = await window.page.locator(".search").get_attribute("data-search-id")

    await window.page.reload()
    await expect(window.page.locator(f"[data-search-id='{search_id}'] .log")).to_contain_text("Looking for")
    site.source.open.set()

    await narration_matches_the_stream(window, await window.ending("not_found"))
    assert len((await (await window.page.request.get("/api/searches")).json())["searches"]) == 1


async def test_a_dropped_stream_and_an_error_reply_lose_and_repeat_nothing(visit, site):
    async def trouble(route):
        if (attempt := attempts.pop(0)) == "cut":
            whole = await (await route.fetch()).text()
            first_three = "\n\n".join(whole.split("\n\n")[:3])
            await route.fulfill(content_type="text/event-stream", body=f"{first_three}\n\nretry: 10\n\n")
        else:
            await route.fulfill(status=attempt)

    attempts = ["cut", 503]
    window = await visit()
    site.source.hold()
    await window.page.route("**/events", trouble, times=2)
    await window.say(UNREACHABLE("Odile Inkblossom"))
    await expect(window.button("Stop")).to_be_visible()
    site.source.open.set()

    await narration_matches_the_stream(window, await window.ending("not_found"))
    assert attempts == []


async def test_a_failure_says_what_to_mend(visit, site):
    site.source.failure = ServiceError("demo", "bad_key", "The key was refused.", remedy="Set a new key.")
    window = await visit(viewport=PHONE)
    await window.say(UNREACHABLE("Mimì Fortissimissimo"))

    search = await window.ending("failed")

    await expect(search).to_contain_text("The key was refused. Set a new key.")
    await expect(window.button("Try again")).to_be_visible()
    assert await window.findings() == []


async def test_a_message_that_could_not_be_sent_is_not_lost(visit):
    window = await visit()
    await window.page.route("**/api/chat", lambda route: route.abort(), times=1)
    await window.page.get_by_label("Message").fill(TOGETHER)
    await window.button("Send").click()

    await expect(window.last_turn).to_contain_text("cannot be reached")
    await window.button("Send it again").click()
    await window.ending("found")


async def test_real_names_get_a_credited_preview_with_no_scores_or_boxes(visit):
    window = await visit()
    await window.say("Ada Example to Bo Sample")

    preview = window.page.locator(".preview:not([aria-busy])")
    await expect(preview.locator(".tag")).to_have_text("Not verified")
    await expect(preview.locator(".credit")).to_have_text(["Dot Lens · CC BY 4.0"] * 2)
    await expect(preview).to_contain_text("To verify it")
    await expect(preview.locator("img").first).to_have_js_property("naturalWidth", 600)
    await expect(preview.locator("rect, .strip, .scores")).to_have_count(0)
    assert await window.findings() == []


async def test_an_earlier_preview_can_be_shown_again_after_a_reload(visit):
    window = await visit()
    await window.say("Ada Example to Bo Sample")
    await window.say("help")

    await window.page.reload()
    await window.button("Show the preview again").click()

    await expect(window.page.locator(".preview")).to_contain_text("link the two, through Cy Bridge.")


async def test_two_pasted_lines_stay_two_names(visit):
    window = await visit(permissions=["clipboard-read", "clipboard-write"])
    await window.say("help")
    await window.page.evaluate("navigator.clipboard.writeText('Pip Tumbleweather\\r\\nKai Driftwobble\\n')")
    field = window.page.get_by_label("Message")

    await field.press("ControlOrMeta+v")
    await expect(field).to_have_value("Pip Tumbleweather ↵ Kai Driftwobble")
    await field.press("Enter")

    await expect(window.last_turn.locator(".reply-text")).to_contain_text("link Pip Tumbleweather")
