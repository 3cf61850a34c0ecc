"""What is on screen is what holds: no silent change, no figure worked out twice, and no dead end."""

import csv
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import expect

from app.common.wording import score
from tests.browser.visiting import PHONE, Visit
from tests.chat.talking import APART, TOGETHER
from tests.product import client_for, listening, open_app
from tests.results import FREE, IN_DOUBT, found_with_two_photos, unconfirmed_search

pytestmark = pytest.mark.asyncio(loop_scope="package")

KAI, PIP = "Kai Driftwobble", "Pip Tumbleweather"


def chips(window):
    return window.page.locator("#constraints button")


@asynccontextmanager
async def page_of(browser, make_search):
    """The page of a search on a server of its own, whose store holds nothing else."""
    async with open_app() as app, listening(app) as url, client_for(app) as client:
        search = await make_search(app.state.product, client)
        async with await browser.new_context(base_url=url, reduced_motion="reduce") as context:
            window = Visit(await context.new_page(), url)
            await window.page.goto(f"/s/{search['id']}")
            yield window, search
    assert window.faults == []


async def test_why_on_an_earlier_pairs_card_leaves_the_chips(visit):
    window = await visit()
    await window.say(APART)
    first = (await window.ending("found")).page.locator(".search").first
    await window.say(f"{TOGETHER}, only free photos, for at most $0.50")
    await window.ending("found")

    await first.get_by_role("button", name="Why ").click()

    await expect(window.last_turn).to_contain_text("is in the chain")
    await expect(chips(window)).to_have_text(["With only free photos", "For at most $0.50"])


async def test_a_card_from_before_a_swap_keeps_its_order_of_vias_and_its_budgets_price(visit):
    window = await visit()
    await window.say(f"{APART} via {KAI} then {PIP} for at most $0.001")
    await expect(await window.ending("not_found")).to_contain_text("up to 0.1¢ more")
    await window.say("swap")
    await window.ending("not_found")

    await window.page.get_by_role("button", name="Keep going").first.click()

    await expect(window.last_turn.locator(".constraints li")).to_have_text(
        [f"Via {KAI}", f"Via {PIP}", "For at most $0.001"]
    )


async def test_going_on_with_a_budget_still_looks_for_a_shorter_chain(visit):
    window = await visit()
    await window.say(APART)
    await window.ending("found")
    await window.say("shorter")
    await window.ending("not_found")

    await window.say("keep going for at most $0.05")

    await expect(await window.ending("not_found")).to_contain_text("No shorter chain")


async def test_a_constraint_that_is_typed_during_a_search_becomes_a_chip(visit, site, quick_stop):
    window = await visit()
    site.source.hold()
    await window.say("Una Farawaye to Noor Riddlewhisk")

    await window.say("only free photos")
    await expect(chips(window)).to_have_text(["With only free photos"])
    await window.last_turn.get_by_role("button", name="Stop").click()

    await expect(window.page.locator(".search.is-cancelled")).to_be_visible()


async def test_the_photo_that_takes_over_is_on_the_hops_card_and_in_the_csv(browser):
    async with page_of(browser, lambda *both: found_with_two_photos(*both, FREE)) as (window, search):
        [hop] = search["chain"]["hops"]
        wrong, spare = hop["photo"], hop["otherPhotos"][0]
        left = min(face["confidence"] for face in spare["faces"] if face["name"] in FREE)
        card = window.page.locator(".search").first

        await card.get_by_role("button", name="This photo is wrong").click()
        await expect(card).to_contain_class("is-weakened")
        async with window.page.expect_download() as download:
            await card.get_by_role("link", name="CSV").click()
        file = await download.value
        row = next(csv.DictReader(Path(await file.path()).read_text("utf-8-sig").splitlines()))  # noqa: ASYNC240

        assert spare["id"] in await card.locator(".enlarge img").first.get_attribute("src")
        await expect(card.locator(".hop-score").first).to_have_text(f"Score {score(left)}")
        await expect(card.locator(".scores").first.locator("dd")).to_have_text([score(left)] * 2)
        assert (float(row["confidence"]), float(row["bottleneck_confidence"])) == (left, left)
        assert row["sha256"] == spare["sha256"] != wrong["sha256"]
        assert file.suggested_filename == f"sameframe-demo-{search['id'][:8]}.csv"
        await card.get_by_role("button", name="1 photo taken out").click()
        await card.get_by_role("button", name="Put the photo back").click()
        await expect(card).to_contain_class("is-stands")


async def test_an_unconfirmed_chain_is_explained_and_confirmed_in_words(browser):
    async with page_of(browser, unconfirmed_search) as (window, search):
        await window.say("is it verified?")
        await expect(window.last_turn).to_contain_text(search["unconfirmedReason"])
        await window.say(f"why {IN_DOUBT[1]}?")
        await expect(window.last_turn).to_contain_text("is in the unconfirmed chain")

        await window.say("confirm it")

        await expect(window.last_turn.locator(".search")).to_be_visible()


async def test_a_download_that_is_refused_says_why_and_signing_out_stays_in_reach(visit):
    window = await visit()
    await window.say(TOGETHER)
    search = await window.ending("found")
    await window.page.request.delete(f"/api/searches/{await search.get_attribute('data-search-id')}")

    await search.get_by_role("link", name="Evidence pack").click()

    await expect(window.page.locator(".toast")).to_contain_text("Nothing was downloaded. There is no such")
    await window.button("Sign out").click()
    await expect(window.page.locator("[name=token]")).to_be_visible()


async def test_on_a_phone_the_chips_never_cover_what_has_the_focus(visit):
    window = await visit(viewport=PHONE)
    await window.say(f"{TOGETHER} without {KAI}, only free photos since 1990, for at most $0.50")
    search = await window.ending("found")
    await expect(chips(window)).to_have_count(4)
    clearance = """() => document.querySelector("#constraints").getBoundingClientRect().top
        - document.activeElement.getBoundingClientRect().bottom"""

    await search.focus()
    for _ in range(12):
        await window.page.keyboard.press("Tab")
        assert await window.page.evaluate(clearance) >= 0
