from itertools import combinations, pairwise

import pytest
from playwright.async_api import expect

from tests.browser.visiting import PHONE
from tests.chat.talking import APART

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def explorer(visit, **options):
    window = await visit(**options)
    await window.say(APART)
    await (await window.ending("found")).locator(".strip-name").first.click()
    await expect(window.page.locator("a.graph-node").nth(2)).to_be_visible()
    return window


async def test_an_edge_opens_its_photo_which_can_be_marked_wrong(visit):
    window = await explorer(visit)
    page, dialog = window.page, window.page.locator("dialog")

    await page.locator(".graph-hit").first.dispatch_event("click")
    await expect(dialog.locator(".exhibit").first.locator(".marks rect")).to_have_count(2)
    await expect(dialog).to_contain_text("Marigold Thistlewhip and ")
    await expect(dialog.locator(".credit").first).to_contain_text(".example")
    picture = await dialog.locator("img").first.get_attribute("src")
    photo_id = picture.split("/")[3]
    assert photo_id in await page.locator(".is-network").get_attribute("data-graph")

    for label in ("This photo is wrong", "Put the photo back", "This photo is wrong"):
        await expect(dialog.locator("[data-reject]").first).to_have_text(label)
        await dialog.locator("[data-reject]").first.click()
    await expect(dialog.locator(".is-withdrawn")).to_have_count(1)
    async with page.expect_event("load"):
        await window.button("Close").click()

    assert photo_id not in await page.locator(".is-network").get_attribute("data-graph")
    assert await window.findings() == []
    async with page.expect_event("load"):
        await page.locator(".taken-out").get_by_role("button", name="Put the photo back").click()

    assert photo_id in await page.locator(".is-network").get_attribute("data-graph")
    await expect(page.locator(".taken-out")).to_have_count(0)


DRAW = """async (network) => {
    const element = Object.assign(document.createElement("div"), { className: "graph is-network" });
    document.querySelector("main").append(element);
    (await import("/static/js/network.js")).drawNetwork(element, network);
}"""
BOXES = """(nodes) => nodes.map((node) => [...node.children].map((part) => part.getBoundingClientRect()))"""
SHAPES = {
    "sixteen near and the rest beyond": ([(0 if n < 17 else n % 5 + 1, n) for n in range(1, 36)], [0]),
    "everyone next to one": ([(0, n) for n in range(1, 36)], [0]),
    "a survey of three, with rings and strays": ([(n % 29, (n * 7 + 1) % 31) for n in range(60)], [0, 1, 2]),
}


@pytest.mark.parametrize("viewport", [PHONE, {"width": 760, "height": 900}, {"width": 1280, "height": 800}])
async def test_any_network_of_36_shows_every_name_clear_of_the_others(visit, viewport):
    page = (await visit("/explore", viewport=viewport)).page
    people = [{"id": f"Q{n}", "name": f"Philippa Snapdragonne {n}"} for n in range(36)]

    for shape, (pairs, roots) in SHAPES.items():
        await page.reload()
        edges = [{"fromId": f"Q{a}", "toId": f"Q{b}"} for a, b in pairs if a != b]
        await page.evaluate(
            DRAW, {"people": people, "edges": edges, "roots": [f"Q{n}" for n in roots], "faces": {}}
        )
        await expect(page.locator(".graph-name").filter(visible=True)).to_have_count(36)
        nodes = await page.locator(".graph-node").evaluate_all(BOXES)
        frame = await page.locator(".is-network").evaluate("(element) => element.getBoundingClientRect()")

        boxes = [box for node in nodes for box in node]
        assert not any(overlap(a, b) for a, b in combinations(boxes, 2)), shape
        assert all(frame["left"] <= b["left"] and b["right"] <= frame["right"] for b in boxes), shape
        assert all(frame["top"] <= b["top"] and b["bottom"] <= frame["bottom"] for b in boxes), shape


def overlap(a, b):
    return (
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    )


async def test_on_a_phone_everyone_is_named_and_the_keyboard_opens_an_edge(visit):
    window = await explorer(visit, viewport=PHONE)
    page = window.page

    assert await page.locator(".graph-node:not(.side-a, .in-chain)").count() > 0
    boxes = []
    for name in await page.locator(".graph-name").all():
        await expect(name).to_be_visible()
        boxes.append(await name.bounding_box())
    assert all(above["y"] + above["height"] <= below["y"] for above, below in pairwise(boxes))
    assert all(box["x"] + box["width"] <= PHONE["width"] for box in boxes)

    await page.locator(".graph-dot").last.press("Enter")
    await expect(page.locator("dialog .exhibit").first).to_be_visible()
    assert await window.findings() == []
