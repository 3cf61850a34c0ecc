"""The web search adapters, each against its own contract."""

import json
import traceback
from contextlib import aclosing

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.errors import ServiceError
from app.evidence.people import Person
from app.evidence.photos import Listing
from app.evidence.queries import Query
from app.providers.web_search import Brave, Google, Searxng, Serper
from app.store import Store
from tests.migrated import migrated_sqlite

KEY = "key-that-must-not-leak"
QUERY = Query((Person("Ada Example"), Person("Bo Sample")))
PAGE = "https://news.example/gala"

SOURCES = {
    "google": lambda client, key=KEY: Google(client, key=key, engine_id="engine"),
    "serper": lambda client, key=KEY: Serper(client, key=key),
    "brave": lambda client, key=KEY: Brave(client, key=key),
    "searxng": lambda client: Searxng(client, url="https://searx.example"),
}
NEVER_PICTURES = [
    "https://lookaside.instagram.com/seo/google_widget/crawler/?media_id=1",
    "https://LOOKASIDE.fbsbx.com/lookaside/crawler/media/?media_id=2",
    "x-raw-image:///ab12",
]
PAID = ["google", "serper", "brave"]
every_source = pytest.mark.parametrize("name", SOURCES)


def reply(name, links, title="At the gala", thumbnails=None):
    member, result = {
        "google": ("items", lambda a, b: {"link": a, "image": {"contextLink": PAGE, "thumbnailLink": b}}),
        "serper": ("images", lambda a, b: {"imageUrl": a, "link": PAGE, "thumbnailUrl": b}),
        "brave": ("results", lambda a, b: {"properties": {"url": a}, "url": PAGE, "thumbnail": {"src": b}}),
        "searxng": ("results", lambda a, b: {"img_src": a, "url": PAGE, "thumbnail_src": b}),
    }[name]
    both = zip(links, thumbnails or [None] * len(links), strict=True)
    return {member: [result(link, thumbnail) | {"title": title} for link, thumbnail in both]}


def small_copies(count):
    return [f"https://thumbs.example/{n}" for n in range(count)]


def images(count):
    return [f"https://img.example/{n}.jpg" for n in range(count)]


async def listings_of(source):
    return (await source.search(QUERY)).listings


async def failure(client, name):
    with pytest.raises(ServiceError) as caught:
        await SOURCES[name](client).search(QUERY)
    error = caught.value
    assert error.service == name
    assert name in error.message.lower()
    assert error.remedy
    assert KEY not in "".join(traceback.format_exception(error)) + error.remedy
    return error


@every_source
async def test_a_result_gives_its_image_page_and_title(client, respx_mock, name):
    respx_mock.route().respond(json=reply(name, images(1)))

    assert await listings_of(SOURCES[name](client)) == [Listing(name, images(1)[0], PAGE, "At the gala")]


@pytest.mark.parametrize(
    ("name", "address", "header", "expected"),
    [
        (
            "google",
            "GET https://customsearch.googleapis.com/customsearch/v1",
            "X-Goog-Api-Key",
            {"cx": "engine", "searchType": "image", "num": "5", "safe": "active"},
        ),
        ("serper", "POST https://google.serper.dev/images", "X-API-KEY", {"safe": "active", "num": 100}),
        (
            "brave",
            "GET https://api.search.brave.com/res/v1/images/search",
            "X-Subscription-Token",
            {"count": "100", "safesearch": "strict", "spellcheck": "false"},
        ),
        ("searxng", "GET https://searx.example/search", None, {"format": "json", "safesearch": "2"}),
    ],
)
async def test_safe_search_is_on_and_the_key_is_in_a_header(
    client, respx_mock, name, address, header, expected
):
    method, url = address.split()
    route = respx_mock.route(method=method, url=url).respond(json=reply(name, []))

    await SOURCES[name](client).search(QUERY)

    request = route.calls.last.request
    sent = json.loads(request.content) if request.content else dict(request.url.params)
    assert sent.items() >= (expected | {"q": "Ada Example Bo Sample"}).items()
    assert KEY not in str(request.url)
    assert header is None or request.headers[header] == KEY


@pytest.mark.parametrize("name", PAID)
async def test_none_of_the_five_places_goes_to_a_link_that_is_never_a_picture(client, respx_mock, name):
    links = [*NEVER_PICTURES, "https://img.example/logo.SVG?v=2", None, images(1)[0], *images(7)]
    respx_mock.route().respond(json=reply(name, links, thumbnails=small_copies(len(links))))

    found = await listings_of(SOURCES[name](client))

    assert [(each.image_url, each.thumbnail) for each in found[:5]] == [(url, False) for url in images(5)]


@pytest.mark.parametrize(("name", "most"), [("google", 5), ("serper", 100), ("brave", 100), ("searxng", 100)])
async def test_every_source_but_google_gives_a_long_page(client, respx_mock, name, most):
    respx_mock.route().respond(json=reply(name, images(150)))

    assert len(await listings_of(SOURCES[name](client))) == most


@pytest.mark.parametrize(("billed", "usd"), [({"credits": 1}, 0.001), ({"credits": 2}, 0.002), ({}, 0.002)])
async def test_serper_is_priced_by_the_credits_that_it_billed(client, respx_mock, billed, usd):
    respx_mock.route().respond(json=reply("serper", images(3)) | billed)

    assert (await SOURCES["serper"](client).search(QUERY)).usd == usd


async def test_a_free_serper_account_gets_pages_of_ten_for_a_day(client, respx_mock, tmp_path):
    sizes, now = [], [0]

    def free_account(request):
        sizes.append(json.loads(request.content)["num"])
        if sizes[-1] > 10:
            return httpx.Response(400, json={"message": "Query pattern not allowed for free accounts"})
        return httpx.Response(200, json=reply("serper", images(10)))

    respx_mock.route().mock(side_effect=free_account)
    store = await Store.open(migrated_sqlite(tmp_path / "a.db", "live"), mode="live", clock=lambda: now[0])

    async with aclosing(store):
        for hours in (0, 23, 25):
            now[0] = hours * 3600
            results = await Serper(client, key=KEY, cooldowns=store.service_states).search(QUERY)
            assert (len(results.listings), results.usd) == (10, 0.001)
        assert not await store.service_states.in_cooldown("serper")

    assert sizes == [100, 10, 10, 100, 10]


@every_source
async def test_a_thumbnail_fills_an_empty_place_comes_last_and_is_marked(client, respx_mock, name):
    pictures = ["https://img.example/flag.svg.png", "https://img.example/?from=lookaside.instagram.com"]
    first, second = small_copies(2)
    thumbnails = [first, "data:image/png;base64,AA", second, "https://thumbs.example/unused", None]
    respx_mock.route().respond(json=reply(name, [*NEVER_PICTURES, *pictures], thumbnails=thumbnails))

    assert await listings_of(SOURCES[name](client)) == [
        *(Listing(name, url, PAGE, "At the gala") for url in pictures),
        *(Listing(name, url, PAGE, "At the gala", thumbnail=True) for url in (first, second)),
    ]


@pytest.mark.parametrize(("engines", "sent"), [(None, "google images,bing images"), ("flickr", "flickr")])
async def test_searxng_is_asked_by_engine_and_not_by_category(client, respx_mock, engines, sent):
    route = respx_mock.route().respond(json=reply("searxng", []))

    await Searxng(client, url="https://searx.example", engines=engines).search(QUERY)

    params = route.calls.last.request.url.params
    assert params["engines"].startswith(sent)
    assert "categories" not in params


async def test_searxng_that_falls_back_to_web_pages_has_failed(client, respx_mock):
    page = {"template": "default.html", "url": PAGE, "img_src": "https://news.example/icon.png"}
    respx_mock.route().respond(json={"results": [page]})

    assert "SAMEFRAME_SEARXNG_ENGINES" in (await failure(client, "searxng")).remedy


@pytest.mark.parametrize(
    ("name", "outcome", "advice"),
    [
        ("serper", httpx.Response(400), "Update Sameframe"),
        ("serper", httpx.Response(402), "credit"),
        ("serper", httpx.Response(404), "SAMEFRAME_SERPER_URL"),
        ("serper", httpx.Response(407), "password in HTTPS_PROXY"),
        ("serper", httpx.ProxyError("403 Forbidden"), "password in HTTPS_PROXY"),
        ("serper", httpx.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED] self-signed"), "SSL_CERT_FILE"),
        ("searxng", httpx.Response(429), "server.limiter"),
        ("google", httpx.Response(410), "2027-01-01 as the end"),
        ("google", httpx.Response(403, text="API_KEY_IP_ADDRESS_BLOCKED"), "let this key call"),
        ("google", httpx.Response(403, text="This project does not have the access"), "SERPER_API_KEY"),
    ],
)
async def test_the_advice_fits_the_cause(client, respx_mock, name, outcome, advice):
    respx_mock.route().mock(side_effect=[outcome])

    assert advice in (await failure(client, name)).remedy


async def test_searxng_completes_a_link_with_no_scheme(client, respx_mock):
    respx_mock.route().respond(json=reply("searxng", ["http://[bad", "//img.example/a.jpg", *images(30)]))

    found = await listings_of(SOURCES["searxng"](client))

    assert [listing.image_url for listing in found] == ["https://img.example/a.jpg", *images(30)]


@every_source
async def test_a_title_is_plain_and_short(client, respx_mock, name):
    title = "<b>Ada</b> &amp;\n\u202eBo\x00\ud83d " + "x" * 5000
    respx_mock.route().respond(content=json.dumps(reply(name, images(1), title)))

    [listing] = await listings_of(SOURCES[name](client))

    assert listing.title.startswith("Ada & Bo xxx")
    assert len(listing.title) == 300


async def test_a_name_is_never_a_search_command(client, respx_mock):
    route = respx_mock.route().respond(json=reply("searxng", []))
    query = Query((Person('!bing :fr <3 -Ada OR "site:x"'), Person("P!a-Li O'Neill")))

    await SOURCES["searxng"](client).search(query)

    assert route.calls.last.request.url.params["q"] == "bing fr 3 Ada or site x P!a-Li O'Neill"


async def test_brave_is_sent_no_more_than_it_takes(client, respx_mock):
    route = respx_mock.route().respond(json=reply("brave", []))

    await SOURCES["brave"](client).search(Query((Person("a " * 99), Person("b" * 200))))

    assert len(route.calls.last.request.url.params["q"].split()) == 50


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("google", {"kind": "customsearch#search"}),
        ("serper", {"images": []}),
        ("serper", {"searchParameters": {}}),
        ("brave", {"type": "images", "results": []}),
        ("searxng", {"results": [], "unresponsive_engines": []}),
    ],
)
async def test_no_photos_is_an_empty_list(client, respx_mock, name, body):
    respx_mock.route().respond(json=body)

    assert await listings_of(SOURCES[name](client)) == []


@every_source
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<html>Sign in</html>",
        b"null",
        b"[]",
        b'{"error": "oops"}',
        b'{"items": "x", "images": {}, "results": null}',
        b'{"items": [{"link": 7}], "images": [7], "results": [{"title": []}]}',
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
async def test_a_malformed_reply_is_not_an_empty_one(client, respx_mock, name, body):
    respx_mock.route().respond(content=body)

    error = await failure(client, name)

    assert (error.code, error.billed) == ("bad_reply", True)


MEMBERS = "items images results link image contextLink imageUrl url img_src title properties"
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just(PAGE),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(MEMBERS.split()), inner),
    max_leaves=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(body=JSON)
async def test_any_reply_gives_web_links_or_a_service_error(client, respx_mock, body):
    respx_mock.route().respond(content=json.dumps(body))

    for build in SOURCES.values():
        try:
            found = await listings_of(build(client))
        except ServiceError:
            continue
        assert all(listing.image_url == PAGE for listing in found)


@every_source
@pytest.mark.parametrize(
    ("raised", "code", "billed"),
    [
        (httpx.ConnectError, "unreachable", False),
        (httpx.ConnectTimeout, "unreachable", False),
        (httpx.ReadTimeout, "timeout", True),
        (httpx.RemoteProtocolError, "dropped", True),
    ],
)
async def test_a_network_failure_is_billed_only_if_the_request_may_have_arrived(
    client, respx_mock, name, raised, code, billed
):
    route = respx_mock.route().mock(side_effect=raised(f"while sending {KEY}"))

    error = await failure(client, name)

    assert (error.code, error.billed, error.retryable) == (code, billed, True)
    assert route.call_count == 1


@pytest.mark.parametrize(
    ("name", "status", "said", "code", "retryable", "cools_down"),
    [
        ("google", 429, "Quota exceeded for 'Queries per day'", "out_of_credit", False, True),
        ("google", 429, "Quota exceeded for 'Queries per minute'", "rate_limited", True, False),
        ("google", 403, "dailyLimitExceeded", "out_of_credit", False, True),
        ("google", 403, "This project does not have the access", "gone", False, True),
        ("google", 403, "The API has not been used in project 1 or it is disabled", "gone", False, True),
        ("google", 404, "", "gone", False, True),
        ("google", 410, "", "gone", False, True),
        ("google", 400, "API key not valid", "bad_key", False, True),
        ("serper", 400, "Not enough credits", "out_of_credit", False, True),
        ("serper", 400, "Query pattern not allowed for free accounts", "not_in_plan", False, True),
        ("serper", 400, "Missing query", "refused", False, False),
        ("serper", 403, "Unauthorized", "bad_key", False, True),
        ("serper", 429, "", "rate_limited", True, False),
        ("brave", 422, "SUBSCRIPTION_TOKEN_INVALID", "bad_key", False, True),
        ("brave", 422, "VALIDATION", "refused", False, False),
        ("brave", 400, "OPTION_NOT_IN_PLAN", "not_in_plan", False, True),
        ("brave", 402, "USAGE_LIMIT_EXCEEDED", "out_of_credit", False, True),
        ("brave", 429, "RATE_LIMITED", "rate_limited", True, False),
        ("searxng", 403, "Forbidden", "disabled", False, False),
        *((name, 503, "", "unavailable", True, False) for name in SOURCES),
    ],
)
async def test_a_refusal_says_whether_to_retry_or_cool_down(
    client, respx_mock, name, status, said, code, retryable, cools_down
):
    respx_mock.route().respond(status, json={"error": {"message": f"{said} ({KEY})"}})

    error = await failure(client, name)

    assert (error.code, error.retryable, error.cooldown_seconds > 0) == (code, retryable, cools_down)
    assert not error.billed


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "nan"}, None),
        ({"Retry-After": "-3"}, None),
    ],
)
async def test_the_wait_that_was_asked_for_is_passed_on(client, respx_mock, headers, seconds):
    respx_mock.route().respond(429, headers=headers)

    assert (await failure(client, "brave")).retry_after == seconds


async def test_searxng_with_no_working_engine_has_failed(client, respx_mock):
    respx_mock.route().respond(json={"results": [], "unresponsive_engines": [["bing images", "timeout"]]})

    assert (await failure(client, "searxng")).retryable


async def test_a_redirect_does_not_carry_the_key_elsewhere(client, respx_mock):
    client.follow_redirects = True
    route = respx_mock.route().respond(302, headers={"Location": "https://elsewhere.example/"})

    assert (await failure(client, "serper")).code == "refused"
    assert route.call_count == 1


async def test_a_key_that_cannot_be_sent_is_a_matter_of_settings(client):
    with pytest.raises(ServiceError, match="could not be called with these settings"):
        await SOURCES["serper"](client, "“quoted”").search(QUERY)
