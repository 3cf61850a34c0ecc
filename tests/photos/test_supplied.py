"""Which picture a supplied address means."""

import io
from contextlib import aclosing

import httpx
import pytest
from PIL import Image

from app.errors import PhotoSkipped
from app.evidence.people import Person
from app.photos.download import Download, GuardedDownloader
from app.photos.loader import PictureCache, PictureLoader
from app.photos.supplied import SuppliedPictureFinder, commons_file, pictures_in

PEOPLE = (Person("Ada Example"), Person("Bo Sample, Jr."))
ARTICLE = "https://news.example/2012/gala"
MAIN = '<meta property="og:image" content="/main.jpg">'


@pytest.mark.parametrize(
    "address",
    [
        "File:Gala, 2012 é.jpg",
        "https://commons.wikimedia.org/wiki/File:Gala,_2012_%C3%A9.jpg?uselang=fr",
        "https://commons.m.wikimedia.org/wiki/File%3AGala,_2012_é.jpg#filehistory",
        "https://commons.wikimedia.org/w/index.php?title=File:Gala,_2012_é.jpg&oldid=1",
        "https://commons.wikimedia.org/wiki/Special:FilePath/Gala,_2012_é.jpg",
        "https://de.wikipedia.org/wiki/Gala#/media/Datei:Gala,_2012_é.jpg",
        "https://upload.wikimedia.org/wikipedia/commons/a/ab/Gala%2C_2012_é.jpg",
        "https://upload.wikimedia.org/wikipedia/commons/thumb/a/ab/Gala,_2012_é.jpg/250px-Gala,_2012_é.jpg",
    ],
)
def test_a_commons_file_is_known_by_any_of_its_addresses(address):
    assert commons_file(address) == "Gala, 2012 é.jpg"


@pytest.mark.parametrize(
    "address", ["https://en.wikipedia.org/wiki/Gala", "https://site.example/wiki/File:A.jpg"]
)
def test_another_address_is_no_commons_file(address):
    assert commons_file(address) is None


@pytest.mark.parametrize(
    ("html", "best"),
    [
        (f'{MAIN}<img src="logo.png"><img src="both.jpg" alt="Ada Example and Bo Sample">', "2012/both.jpg"),
        (
            f'{MAIN}<figure><img src="/both.jpg"><figcaption><b>Sample</b> and Example</figcaption></figure>',
            "both.jpg",
        ),
        (f'{MAIN}<img src="/one.jpg" alt="Ada Example">', "main.jpg"),
        ('<img src="/logo.png"><article><img src="data:," data-src="/lazy.jpg"></article>', "lazy.jpg"),
        ('<img src="/s.jpg" srcset="/w_1,q_2/s.jpg 300w,/w_9,q_2/l.jpg 900w">', "w_9,q_2/l.jpg"),
        ('<base href="/static/"><img src="b.jpg">', "static/b.jpg"),
        ('<img src="a.svg"><img src="javascript:x"><img src="//[x"><img src="/b.jpg">', "b.jpg"),
    ],
)
def test_an_article_gives_the_picture_captioned_with_both_or_else_its_main_one(html, best):
    page = Download(html.encode(), "text/html", ARTICLE)

    assert pictures_in(page, PEOPLE)[0].image_url == f"https://news.example/{best}"


async def test_a_picture_brings_what_its_article_says_so_that_the_usual_vetoes_and_doubts_apply(tmp_path):
    listing, _ = await fetch(tmp_path, '<title>\n A day out </title><img src="/200.png" alt="Two waxworks">')

    assert (listing.title, listing.notes) == ("A day out", ("Two waxworks",))


async def fetch(tmp_path, html, address=ARTICLE):
    """From an invented web, in which only `inside.example` has a private address."""

    async def resolver(host):
        return ["10.0.0.1" if host == "inside.example" else "93.184.216.34"]

    def answer(request):
        assert request.headers["Host"] == "news.example"
        if not request.url.path.endswith(".png"):
            return httpx.Response(
                200, headers={"Content-Type": "text/html"}, stream=httpx.ByteStream(html.encode())
            )
        Image.new("RGB", (int(request.url.path[1:-4]),) * 2).save(png := io.BytesIO(), "PNG")
        return httpx.Response(200, stream=httpx.ByteStream(png.getvalue()))

    downloader = GuardedDownloader((), "test", resolver=resolver, transport=httpx.MockTransport(answer))
    async with aclosing(PictureLoader(downloader, PictureCache(tmp_path))) as loader:
        return await SuppliedPictureFinder(downloader, loader, None).fetch(address, PEOPLE)


async def test_a_page_cannot_give_its_picture_a_licence(tmp_path):
    stated = '<link rel="license" href="https://creativecommons.org/publicdomain/zero/1.0/">'
    html = f'{stated}<figure><img src="/200.png" alt="CC0"><figcaption>Public domain</figcaption></figure>'

    listing, _ = await fetch(tmp_path, html)

    assert (listing.licence, listing.licence_url) == (None, None)


async def test_a_picture_that_is_too_small_gives_way_to_the_next(tmp_path):
    listing, picture = await fetch(tmp_path, '<img src="/1.png"><img src="/200.png">')

    assert (listing.image_url, listing.page_url, picture.width) == (
        "https://news.example/200.png",
        ARTICLE,
        200,
    )


@pytest.mark.parametrize(
    ("html", "address", "code"),
    [
        ("", "https://inside.example/200.png", "private_address"),
        ('<img src="https://inside.example/200.png">', ARTICLE, "private_address"),
        ("<p>Words alone.</p>", ARTICLE, "no_picture"),
        ("", ARTICLE, "no_picture"),
    ],
)
async def test_the_guard_holds_for_the_address_and_for_what_its_page_points_at(tmp_path, html, address, code):
    with pytest.raises(PhotoSkipped) as skipped:
        await fetch(tmp_path, html, address)

    assert skipped.value.code == code
