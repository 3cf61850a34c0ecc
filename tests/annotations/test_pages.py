"""What a model is given of a photo's source page."""

import json

import pytest

from app.annotations.articles import Page, read_page, source_page
from app.errors import PhotoSkipped
from app.evidence.photos import Listing
from app.photos.download import Download
from tests.annotations.samples import ARTICLE, CONSENT, page, picture

PAGE_URL, IMAGE_URL = "https://news.example/2024/regatta", "https://cdn.example/2024/boats.jpg"
IMG = f'<img src="{IMAGE_URL}">'
CAPTION, CREDIT = "Crews at the iron bridge on 4 May 2024.", "Ines Okafor/Riverlight"
RUSSIAN = "Гала прошла в большом зале у моря, и гости долго не расходились."


async def fetch(content, content_type="text/html", url=PAGE_URL):
    class Site:
        async def get(self, _, *, max_bytes):
            return Download(content, content_type, url)

    return await source_page(Site(), Listing("test", IMAGE_URL, PAGE_URL))


@pytest.mark.parametrize(
    ("text", "encoding", "charset", "head"),
    [
        (RUSSIAN, "koi8-r", "; charset=KOI8-R", ""),
        (RUSSIAN, "cp1251", "", ""),
        (RUSSIAN, "utf-16", "", ""),
        (RUSSIAN, "utf-8-sig", "; charset=iso-8859-1", ""),
        (RUSSIAN, "utf-8", "", ""),
        (RUSSIAN, "utf-8", "; charset=none", '<meta charset="utf-8">'),
        (RUSSIAN, "utf-8", "; charset=utf-8", '<meta charset="windows-1251">'),
        ("Sa sœur a payé 30 € l’entrée.", "cp1252", "; charset=ISO-8859-1", ""),
        ("朱镕基出席了开幕式。", "gbk", "", '<meta charset="gb2312">'),
        ("髙橋さんが①番に出席した。", "cp932", "; charset=Shift_JIS", ""),
        ("똠방각하가 개막식에 참석했다.", "cp949", "; charset=ks_c_5601-1987", ""),
    ],
    ids=range(11),
)
async def test_a_page_is_decoded_as_a_browser_would(text, encoding, charset, head):
    html = page(head=head, paragraphs=[text * 8])

    assert text in (await fetch(html.encode(encoding), f"text/html{charset}")).text


async def test_menus_scripts_and_a_stray_byte_are_left_out():
    html = '<?xml version="1.0" encoding="utf-8"?>' + page("<script>evil()</script>\x00")

    assert await fetch(html.encode()) == Page("\n".join(["Regatta opens", *ARTICLE]))


async def test_a_file_that_is_not_a_page_is_skipped():
    with pytest.raises(PhotoSkipped, match="no text"):
        await fetch(picture(), "image/jpeg")


@pytest.mark.parametrize(
    ("head", "top"),
    [
        ("", "<header><h1>Wall mended</h1><p>By Tove Lind</p><time>3 May 2024</time></header>"),
        ("", "<h1>River Post</h1><div><h1>Wall mended</h1><b>Tove Lind</b> <i>3 May 2024</i></div>"),
        ('<meta name="author" content="Tove Lind"><meta name="date" content="2024-05-03">', ""),
        ("", "<section><p>3 May 2024 · Tove Lind</p><h1>Wall mended</h1></section>"),
        ("", "<div><div>Wall mended</div><span>By Tove Lind, 3 May 2024</span></div>"),
        ("", "<h1>Wall mended</h1><aside><ul><li class='byline'>Tove Lind<li>3 May 2024</ul></aside>"),
    ],
    ids=range(6),
)
def test_the_headline_author_and_date_are_read_wherever_they_stand_and_menus_are_not(head, top):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in ARTICLE * 2)
    menu = "<nav>Puzzles</nav><ul><li><a href='/share'>Share this</a></li></ul>"
    html = f"<title>Wall mended</title>{head}<body>{top}{menu}<div class='article-body'>{body}</div>"

    text = read_page(html.encode()).text

    assert ("Wall mended" in text, "Tove Lind" in text) == (True, True)
    assert "3 May 2024" in text or "2024-05-03" in text
    assert ("Puzzles" in text, "Share this" in text) == (False, False)


def linked_data(**fields):
    article = {"@graph": [{"@type": "NewsArticle", "image": {"@type": "ImageObject", **fields}}]}
    return f'<script type="application/ld+json">{json.dumps(article)}</script>'


@pytest.mark.parametrize(
    "markup",
    [
        f"<figure>{IMG}<figcaption>{CAPTION}<span>{CREDIT}</span></figcaption></figure>",
        f"<figure><figcaption>{CAPTION}</figcaption>{IMG}<footer><small>{CREDIT}</small></footer></figure>",
        f'<div class="wp-caption"><img src="/boats-640x480.jpg"><p>{CAPTION} {CREDIT}</p></div>',
        f'<div><div><img src="data:," data-src="{IMAGE_URL}"><noscript>{IMG}</noscript></div>'
        f'<div class="x1">{CAPTION}</div><div class="x2">{CREDIT}</div></div>',
        f'<figure><picture><source srcset="/a.webp 1x, {IMAGE_URL} 2x"><img src="/b.jpg"></picture>'
        f"<figcaption>{CAPTION} {CREDIT}</figcaption></figure>",
        f'<figure><a href="{IMAGE_URL}"><img src="/t/7.jpg"></a>'
        f"<figcaption>{CAPTION} {CREDIT}</figcaption></figure>",
        f'{IMG}<p class="caption">{CAPTION}</p><small>Photo: {CREDIT}</small>',
        f'<img src="/thumb/320px-boats.jpg" alt="{CAPTION}" data-credit="{CREDIT}">',
        f'<figure><amp-img src="{IMAGE_URL}"></amp-img><figcaption>{CAPTION} {CREDIT}</figcaption></figure>',
        f"<table><tr><td>{IMG}</td></tr><tr><td>{CAPTION} {CREDIT}</td></tr></table>",
        linked_data(url=IMAGE_URL, caption=CAPTION, creator={"@type": "Person", "name": CREDIT}),
    ],
    ids=range(11),
)
def test_the_photos_caption_and_credit_come_first_and_apart_from_anothers(markup):
    other = '<figure><img src="/band.jpg"><figcaption>The band. Photo: Someone Else</figcaption></figure>'

    lines = read_page(page(other + markup).encode(), image_url=IMAGE_URL).text.splitlines()

    own = " ".join(line for line in lines if line.startswith("Caption of the photo: "))
    assert lines[0].startswith("Caption of the photo: ")
    assert (CAPTION in own, CREDIT in own, "Someone Else" in own) == (True, True, False)
    assert lines[-1] == ARTICLE[-1]


def test_captions_are_kept_but_not_called_the_photos_when_it_is_not_found():
    figure = f'<figure><img src="/i/93f1"><figcaption>{CAPTION}</figcaption></figure>'
    html = page(figure, end='<footer><p class="copyright">© River Post</p></footer>')

    text = read_page(html.encode(), image_url=IMAGE_URL).text

    assert text.startswith(f"A caption on the page: {CAPTION}\nRegatta opens")
    assert "©" not in text


def wall(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{title}</title></head><body><main>{body}</main></body></html>"


@pytest.mark.parametrize(
    ("html", "name"),
    [
        (CONSENT, "a consent page"),
        (
            wall("Flusspost", "Wir und unsere 87 Partner verwenden Cookies, um Werbung zu zeigen."),
            "a consent page",
        ),
        (
            wall("Privacy settings", *(f"We use cookies for purpose {n} of the list." for n in range(90))),
            "a consent page",
        ),
        (
            wall("Just a moment...", "news.example", "Enable JavaScript and cookies to continue"),
            "a check for robots",
        ),
        (
            wall("River Post", "Please confirm that you are not a robot before you go on."),
            "a check for robots",
        ),
        (
            wall("Log in | River Post", "Welcome back. River Post has been read in Cork since 1921."),
            "a sign-in page",
        ),
        (
            wall("River Post", "You need to enable JavaScript to run this app."),
            "a page that needs scripts or adverts",
        ),
        (
            wall("River Post", "Our website is currently unavailable in your country."),
            "an age or country check",
        ),
        (
            wall("Page not found - River Post", "Try the search box, or read today's top stories."),
            "an error page",
        ),
        (wall("River Post", "Subscribe for 1 euro a week to continue reading."), "a paywall"),
    ],
    ids=range(10),
)
def test_a_wall_is_named_and_none_of_it_is_read(html, name):
    assert read_page(html.encode()) == Page("", name)


@pytest.mark.parametrize("box", ["<p>{}</p>", '<div class="paywall"><p>{}</p></div>'])
def test_a_paywall_leaves_the_start_of_the_article(box):
    html = page(paragraphs=ARTICLE[:2]).replace("</article>", box.format("Already a subscriber? Sign in."))

    assert read_page(html.encode()) == Page("\n".join(["Regatta opens", *ARTICLE[:2]]), "a paywall")


@pytest.mark.parametrize(
    "html",
    [
        page(end='<div id="notice"><p>We use cookies. Select Accept all to agree.</p></div>'),
        page(end="<div><a href='/s'>Subscribe now</a> <a href='/in'>Log in to your account</a></div>"),
        page(
            "<p>The club's site asks rowers to accept all cookies, which the regulator has fined it for.</p>"
        ),
        page().replace("Regatta opens", "Just a moment of calm before the regatta"),
        page().replace("Regatta opens", "Access denied"),
    ],
    ids=range(5),
)
def test_an_article_with_a_banner_or_about_walls_is_read(html):
    read = read_page(html.encode())

    assert (read.wall, ARTICLE[-1] in read.text) == (None, True)


@pytest.mark.parametrize(
    ("reached", "read"),
    [
        ("https://news.example/", False),
        ("https://consent.news.example/v2?return=regatta", False),
        ("https://news.example/account/login?next=/2024/regatta", False),
        ("https://www.news.example/sport/regatta-opens/", True),
    ],
)
async def test_a_redirect_to_a_wall_or_the_front_page_is_not_read_as_the_article(reached, read):
    fetched = await fetch(page().encode(), url=reached)

    assert (bool(fetched.text), fetched.wall) == (read, None if read else "a redirect to another page")
