"""The proxy variables as desktops and companies set them, for every client that the product has."""

from contextlib import aclosing

import httpx
import httpx2
import pytest

from app.adapters import open_adapters
from app.common.proxies import Proxies
from app.common.rate_limits import LocalRateLimiter
from app.errors import BadSettings, ServiceError
from app.providers.rekognition import Rekognition
from app.settings import load_settings
from tests.fakes.aws import celebrity, rekognition_endpoint
from tests.fakes.network import fake_proxy, image_host
from tests.product import client_for, demo_settings, finished_search, nowhere, open_app


@pytest.fixture
def proxy_for(monkeypatch):
    def proxy_for(url, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        load_settings()
        return Proxies.from_environment().for_url(httpx.URL(url))

    return proxy_for


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("proxy.corp:8080", "http://proxy.corp:8080"),
        ("HTTP://Proxy.Corp:8080/", "http://proxy.corp:8080/"),
        ("https://[::1]:8443", "https://[::1]:8443"),
        ("socks://127.0.0.1:1080/", "socks5://127.0.0.1:1080/"),
        ("socks5h://proxy.corp", "socks5h://proxy.corp"),
        ("http://CORP\\me:p@s%23s%2F1@proxy.corp:80", "http://CORP%5Cme:p%40s%23s%2F1@proxy.corp"),
        ("me:p%40ss@proxy.corp:3128", "http://me:p%40ss@proxy.corp:3128"),
    ],
)
def test_a_proxy_is_read_as_people_write_it(proxy_for, written, meant):
    proxy = proxy_for("https://a.example/", ALL_PROXY=written)

    assert str(proxy.url) == meant
    httpx2.Client().close()  # as the model hub does


@pytest.mark.parametrize(
    "written",
    [
        "socks4://a:1",
        "ftp://a:1",
        "http://",
        "http://a:port",
        "a:99999",
        "http://wpad/a.pac",
        '"a:1"',
        "me:1#x@a:1",
    ],
)
async def test_an_unusable_proxy_fails_only_the_requests_that_need_it(proxy_for, written):
    assert proxy_for("http://a.example/", ALL_PROXY=written).url is None
    assert "Requests that need the proxy in ALL_PROXY will fail" in load_settings().warnings[0]

    async with open_adapters(demo_settings()) as adapters:
        with pytest.raises(ServiceError, match="proxy"):
            await adapters.wikimedia.index.people(["Q1"])


def test_a_schemes_own_variable_comes_before_all_proxy(proxy_for):
    variables = {"https_proxy": "web:1", "ALL_PROXY": "socks://socks:1", "HTTP_PROXY": ""}

    assert proxy_for("https://a.example/", **variables).url.host == "web"
    assert proxy_for("http://a.example/", **variables).url.host == "socks"


@pytest.mark.parametrize(
    ("entry", "direct", "proxied"),
    [
        ("corp.example", "a.corp.example", "notcorp.example"),
        (".Corp.Example", "corp.example", "corp.example.org"),
        ("127.0.0.0/8", "127.1.2.3:81", "128.0.0.1"),
        ("10.1.2.3/16", "10.1.9.9", "10.2.0.0"),
        ("::1", "[::1]:81", "[::2]"),
        ("localhost:8080", "localhost:8080", "localhost"),
    ],
)
def test_no_proxy_takes_names_addresses_and_networks(proxy_for, entry, direct, proxied):
    variables = {"HTTP_PROXY": "proxy:1", "NO_PROXY": f"first.test, {entry},last.test,"}

    assert proxy_for(f"http://{direct}/", **variables) is None
    assert proxy_for(f"http://{proxied}/", **variables)
    assert load_settings().warnings == ()
    assert proxy_for(f"http://{proxied}/", NO_PROXY="*") is None


@pytest.mark.parametrize(
    ("entry", "host"),
    [
        ("*.corp.example", "a.corp.example"),
        ("192.168.*", "192.168.0.1"),
        ("10.0.0.1:81", "10.0.0.1:81"),
        ("fd00::/8", "[fd12::1]"),
        ("<local>", "intranet"),
        ("a.example;b.example", "a.example"),
    ],
)
def test_an_entry_that_no_proxy_cannot_use_is_named_and_nothing_goes_round_the_proxy(proxy_for, entry, host):
    assert proxy_for(f"http://{host}/", HTTP_PROXY="proxy:1", NO_PROXY=f"localhost, {entry}")
    assert load_settings().warnings[0].startswith(f"NO_PROXY cannot use {entry}. ")


async def test_a_desktops_socks_variables_do_not_stop_a_search(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", nowhere().replace("http", "socks") + "/")
    monkeypatch.setenv("NO_PROXY", "localhost,127.0.0.0/8,::1")

    async with open_app() as app, client_for(app) as client:
        assert (await finished_search(client))["status"] == "found"


async def test_a_missing_certificate_file_is_named(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")

    with pytest.raises(BadSettings, match="SSL_CERT_FILE"):
        await open_adapters(demo_settings()).__aenter__()


ROUTES = pytest.mark.parametrize(
    ("variable", "scheme", "no_proxy", "requests"),
    [
        ("HTTP_PROXY", "http", "", 1),
        ("ALL_PROXY", "http", "10.0.0.0/8", 1),
        ("all_proxy", "socks", "", 1),
        ("HTTP_PROXY", "socks5h", "", 1),
        ("HTTP_PROXY", "http", "127.0.0.0/8", 0),
        ("HTTP_PROXY", "socks4", "127.0.0.0/8", 0),
    ],
)


@ROUTES
async def test_services_and_photos_take_the_same_route(variable, scheme, no_proxy, requests, monkeypatch):
    async with image_host() as host, fake_proxy(host.port) as proxy:
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        load_settings()
        site = f"127.0.0.1:{host.port}"
        settings = demo_settings(wikidata_url=f"http://{site}", trusted_image_hosts=[site])
        async with open_adapters(settings) as adapters:
            download = await adapters.wikimedia.downloader.get(f"http://{site}/a.jpg")
            with pytest.raises(ServiceError, match="could not be read"):
                await adapters.wikimedia.index.people(["Q1"])

    assert download.content == b"pixels"
    assert (len(host.requests), len(proxy.asked)) == (2, 2 * requests)


def rekognition_at(url, monkeypatch):
    for name, value in {
        "ACCESS_KEY_ID": "AKIDEXAMPLE",
        "SECRET_ACCESS_KEY": "a",
        "ENDPOINT_URL": url,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return aclosing(Rekognition(LocalRateLimiter(5, 1)))


@ROUTES
async def test_rekognition_takes_that_route_too(variable, scheme, no_proxy, requests, monkeypatch):
    with rekognition_endpoint() as endpoint:
        endpoint.body = {"CelebrityFaces": [celebrity()], "UnrecognizedFaces": []}
        async with fake_proxy(httpx.URL(endpoint.url).port) as proxy:
            monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.port}")
            monkeypatch.setenv("NO_PROXY", no_proxy)
            load_settings()
            async with rekognition_at(endpoint.url, monkeypatch) as rekognition:
                (sighting,) = (await rekognition.recognise(b"picture")).sightings
                assert len(proxy.asked) == requests
                endpoint.refuse("ThrottlingException")
                with pytest.raises(ServiceError, match="slow down"):
                    await rekognition.recognise(b"picture")

    assert sighting.person.name == "Ada Example"


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
async def test_rekognition_names_a_proxy_that_fails(scheme, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", nowhere().replace("http", scheme))

    async with rekognition_at(nowhere(), monkeypatch) as rekognition:
        with pytest.raises(ServiceError, match="proxy"):
            await rekognition.recognise(b"picture")
