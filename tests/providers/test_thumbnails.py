"""Commons' originals are never downloaded."""

import httpx
import pytest

from app.budget import FreeLedger, Wallet
from app.errors import BudgetSpent, PhotoSkipped
from app.evidence.people import Person
from app.leads.links import LeadGraph
from app.leads.preview import preview_leads
from app.leads.reader import LeadReader
from app.photos.download import GuardedDownloader
from app.providers.commons import Commons
from app.providers.wikidata import Wikidata
from tests.fakes.wikidata import statement

ORIGINALS = "https://upload.wikimedia.org/wikipedia/commons/a/ab"
ADA, BO = Person("Ada Example", "Q1"), Person("Bo Sample", "Q2")


class Files:
    """Gives a file's original as its thumbnail unless the file is wider than the width asked for."""

    def __init__(self):
        self.widths = {}
        self.tags = {}
        self.deleted = set()
        self.asked_again = []

    def __call__(self, request):
        params = request.url.params
        if "ids" in params:
            tags = {
                f"M{number}": {"statements": {"P180": [statement({"id": tag}) for tag in tags]}}
                for number, tags in self.tags.items()
            }
            return httpx.Response(200, json={"entities": tags})
        numbers, width = list(self.widths), int(params["iiurlwidth"])
        if "pageids" in params:
            self.asked_again.append((params["pageids"], width))
            numbers = [n for n in map(int, params["pageids"].split("|")) if n not in self.deleted]
        elif "titles" in params:
            numbers = [n for n in numbers if params["titles"] == f"File:Gala_é{n}.jpg"]
        pages = [self._page(number, width, params["iiprop"]) for number in numbers]
        return httpx.Response(200, json={"query": {"pages": pages or [{"missing": True}]}})

    def _page(self, number, width, props):
        original = f"{ORIGINALS}/Gala_%C3%A9{number}.jpg"
        thumbnail = f"https://thumb.example/{number}/{width}" if width < self.widths[number] else original
        info = {"url": f"{original}?utm_content=original", "thumburl": thumbnail}
        size = {"width": self.widths[number]} if "size" in props else {}
        licence = {"extmetadata": {"LicenseShortName": {"value": "CC0"}}} if "extmetadata" in props else {}
        return {"pageid": number, "index": number, "imageinfo": [info | size | licence]}


@pytest.fixture
def files(respx_mock):
    files = Files()
    respx_mock.route(name="api").mock(side_effect=files)
    return files


@pytest.fixture
def commons(wikimedia):
    return Commons(wikimedia)


def addresses(listings):
    return [listing.image_url.removeprefix("https://thumb.example/") for listing in listings]


async def test_each_file_is_downloaded_at_the_best_standard_width_below_its_own(commons, files):
    files.widths = {1: 1280, 2: 1281, 3: 960, 4: 1024, 5: 400, 6: 330}

    leads = await commons.thumbnails((await commons.mentioning([ADA.name])).leads)

    assert addresses(lead.listing for lead in leads) == ["1/960", "2/1280", "3/500", "4/960", "5/330"]
    assert files.asked_again == [("1|4", 960), ("3", 500), ("5", 330)]


def reader_of(commons, calls):
    return LeadReader(LeadGraph(), commons, Wikidata(None), Forgetful(), Wallet(FreeLedger(calls)))


class Forgetful:
    async def files(self, keys):
        return {}

    async def keep_files(self, key, files):
        pass


async def test_asking_again_is_charged_to_the_budget_and_waits_until_a_file_is_wanted(commons, files):
    files.widths = {1: 1024}
    leads = (await commons.mentioning([ADA.name])).leads

    with pytest.raises(BudgetSpent):
        await reader_of(commons, calls=0).downloadable(leads)

    assert files.asked_again == []


async def test_a_preview_asks_again_only_for_the_steps_that_it_shows(commons, files):
    files.widths = {1: 640, 2: 640, 3: 640, 4: 4000}
    files.tags = {1: ["Q1", "Q2"], 2: ["Q1", "Q2"], 3: ["Q1", "Q2"], 4: ["Q1"]}
    files.deleted = {1}

    previews = preview_leads(ADA, BO, commons, Wikidata(None), Forgetful(), Wallet(FreeLedger(20)))
    *_, preview = [each async for each in previews]

    assert addresses(step.lead for step in preview.steps) == ["2/500"]
    assert addresses(preview.samples) == ["4/1280"]
    assert files.asked_again == [("1", 500), ("2", 500)]


async def downloaded_from(url, commons):
    async def resolver(host):
        return ["93.184.216.34"]

    transport = httpx.MockTransport(lambda request: httpx.Response(200))
    downloader = GuardedDownloader((), "test", find_file=commons.file, resolver=resolver, transport=transport)
    return (await downloader.get(url)).url


@pytest.mark.parametrize(
    ("listed", "fetched"),
    [
        (f"{ORIGINALS}/Gala_%C3%A91.jpg", "https://thumb.example/1/1280"),
        (f"{ORIGINALS}/Gala_%C3%A92.jpg?utm_content=original", "https://thumb.example/2/500"),
        ("https://upload.wikimedia.org/wikipedia/commons/thumb/a/ab/Gala.jpg/960px-Gala.jpg", None),
        (f"{ORIGINALS}/Speech.ogg", None),
        ("https://news.example/wikipedia/commons/a/ab/Gala.jpg", None),
    ],
)
async def test_an_original_from_anywhere_else_is_swapped_at_its_download(commons, files, listed, fetched):
    files.widths = {1: 4000, 2: 800}

    assert await downloaded_from(listed, commons) == (fetched or listed)


@pytest.mark.parametrize("down", [False, True])
async def test_an_original_with_no_thumbnail_is_gone_unless_commons_is_down(commons, files, respx_mock, down):
    if down:
        respx_mock["api"].mock(side_effect=httpx.ConnectError)

    with pytest.raises(PhotoSkipped) as caught:
        await downloaded_from(f"{ORIGINALS}/Deleted.jpg", commons)

    assert caught.value.temporary is down


async def test_a_file_that_is_asked_for_by_name_comes_as_a_thumbnail_with_its_licence(commons, files):
    files.widths = {1: 800}

    listing = await commons.file("Gala_é1.jpg")

    assert (listing.image_url, listing.licence) == ("https://thumb.example/1/500", "CC0")
    assert await commons.file("Other.jpg") is None
