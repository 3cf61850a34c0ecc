from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

PHONE = {"width": 360, "height": 740}


class Visit:
    """One window on the site."""

    def __init__(self, page, site):
        self.page = page
        self.faults = []
        self._site = site
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._logged)
        page.on("request", self._requested)

    def _logged(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _requested(self, request):
        if not request.url.startswith(self._site):
            self.faults.append(f"A request left the site: {request.url}")

    @property
    def last_turn(self):
        return self.page.locator(".turn").last

    def button(self, name):
        return self.page.get_by_role("button", name=name).last

    async def say(self, message):
        turns = await self.page.locator(".turn").count()
        await self.page.get_by_label("Message").fill(message)
        await self.page.keyboard.press("Enter")
        await expect(self.page.locator(".turn").nth(turns).locator(".reply-text")).to_be_visible()

    async def ending(self, status):
        """The last search, once it has ended so."""
        search = self.last_turn.locator(".search:not([data-running])")
        await expect(search).to_contain_class(f"is-{status}")
        return search

    async def stored(self, search):
        """What the API holds on a search that is on the page."""
        response = await self.page.request.get(
            f"/api/searches/{await search.get_attribute('data-search-id')}"
        )
        return await response.json()

    async def findings(self):
        """What axe-core finds in either colour scheme, and whether the page scrolls sideways."""
        found = []
        for scheme in ("dark", "light"):
            await self.page.emulate_media(color_scheme=scheme)
            only = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
            results = await Axe().run(
                self.page, options={"resultTypes": ["violations"], "preload": False, **only}
            )
            found += [
                f"{scheme}: {violation['id']}: {node['html'][:120]}"
                for violation in results.response["violations"]
                for node in violation["nodes"]
            ]
        if await self.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append("The page scrolls sideways.")
        return found
