"""Downloads through a proxy on loopback. A fake resolves names, and the proxy reaches only our host."""

import socket
from contextlib import aclosing
from dataclasses import replace

import httpx
import pytest

from app.common.proxies import FAILURES_BEFORE_GIVING_UP, Proxies, Proxy
from app.demo.world import SCENES
from app.errors import PhotoSkipped, ServiceError
from app.photos.download import KNOWN_HOST, GuardedDownloader
from tests.fakes.network import fake_proxy, image_host, listening, trusted_certificate
from tests.product import client_for, finished_search, nowhere, open_app

PUBLIC, BLOCKED = "93.184.216.34", "93.184.216.35"
NAMES = {"good.test": PUBLIC, "other.test": PUBLIC, "blocked.test": BLOCKED, "inside.test": "10.0.0.8"}
DEMO_HOSTS = {httpx.URL(each.image_url).host for scene in SCENES for each in (scene.listing, scene.repost)}
URL = "https://good.test/a.jpg"
each_kind = pytest.mark.parametrize("scheme", ["http", "socks5"])


@pytest.fixture
def tls(tmp_path, monkeypatch):
    return trusted_certificate(tmp_path, monkeypatch)


@pytest.fixture
async def host(tls):
    async with image_host(tls) as host:
        yield host


@pytest.fixture
async def proxy(host):
    async with fake_proxy(host.port) as proxy:
        yield proxy


def through(address, names=NAMES | {KNOWN_HOST: PUBLIC}, trusted=(), **timings):
    async def resolve(name):
        if name not in names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [names[name]]

    proxies = Proxies(dict.fromkeys(("http", "https"), replace(Proxy.parse("ALL_PROXY", address), **timings)))
    return aclosing(GuardedDownloader(trusted, "Sameframe/test", proxies=proxies, resolver=resolve))


async def failure(kind, downloader, url=URL):
    with pytest.raises(kind) as caught:
        await downloader.get(url)
    return caught.value


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
async def test_the_proxy_is_asked_for_the_checked_address_and_the_host_for_its_name(scheme, host, tls):
    async with (
        fake_proxy(host.port, tls if scheme == "https" else None, login="me:p@ss#1") as proxy,
        through(f"{scheme}://me:p@ss%231@127.0.0.1:{proxy.port}/") as downloader,
    ):
        download = await downloader.get(URL)
        wrong_name = await failure(PhotoSkipped, downloader, "https://other.test/")

    assert download.content == b"pixels"
    assert proxy.asked == [f"{PUBLIC}:443"] * 2
    assert "Host: good.test\r\n" in host.requests[0]
    assert "Proxy-Authorization" not in host.requests[0]
    assert (wrong_name.message, wrong_name.temporary) == ("The host's certificate is not valid.", False)


@each_kind
@pytest.mark.parametrize("target", ["https://inside.test/", "http://10.0.0.8/", "http://0x7f.1/"])
async def test_a_private_address_never_reaches_the_proxy(scheme, target, host, proxy):
    host.redirect = target
    async with through(f"{scheme}://127.0.0.1:{proxy.port}", NAMES) as downloader:
        errors = [await failure(PhotoSkipped, downloader, url) for url in (target, URL)]

    assert [error.code for error in errors] == ["private_address"] * 2
    assert proxy.asked == [f"{PUBLIC}:443"]


async def test_plain_http_is_tunnelled_unless_there_is_no_name_to_check():
    urls = ["http://good.test/a", f"http://{PUBLIC}/a", "http://only-the-proxy-knows.test/a"]
    async with (
        image_host() as host,
        fake_proxy(host.port) as proxy,
        through(f"127.0.0.1:{proxy.port}", trusted=["only-the-proxy-knows.test:80"]) as downloader,
    ):
        assert [(await downloader.get(url)).content for url in urls] == [b"pixels"] * 3

    assert proxy.asked == [f"{PUBLIC}:80", *urls[1:]]


async def test_https_is_tried_when_the_proxy_tunnels_to_no_other_port(proxy):
    proxy.allows = lambda target: target.endswith(":443")
    async with through(f"127.0.0.1:{proxy.port}") as downloader:
        assert (await downloader.get("http://good.test/a")).content == b"pixels"


@each_kind
async def test_one_blocked_or_missing_host_does_not_fail_the_rest(scheme, proxy):
    proxy.allows = lambda target: BLOCKED not in target
    async with through(f"{scheme}://127.0.0.1:{proxy.port}", patience_seconds=0) as downloader:
        missing = await failure(PhotoSkipped, downloader, "https://missing.test/")
        for _ in range(FAILURES_BEFORE_GIVING_UP + 1):
            blocked = await failure(PhotoSkipped, downloader, "https://blocked.test/")
            await downloader.get(URL)

    assert (blocked.temporary, missing.temporary) == (True, False)
    assert f"the proxy 127.0.0.1:{proxy.port} in ALL_PROXY" in blocked.message


@pytest.mark.parametrize(
    ("url", "allowed", "reason"),
    [
        (URL, False, "did not open"),
        (f"http://{PUBLIC}/", False, "403"),
        ("https://other.test/", True, "certif"),
    ],
)
async def test_a_proxy_that_lets_nothing_through_is_named(url, allowed, reason, proxy):
    proxy.allows = lambda target: allowed
    async with through(f"127.0.0.1:{proxy.port}", patience_seconds=0) as downloader:
        for _ in range(FAILURES_BEFORE_GIVING_UP - 1):
            assert (await failure(PhotoSkipped, downloader, url)).temporary
        error = await failure(ServiceError, downloader, url)

    assert (error.code, error.retryable) == ("proxy_failed", False)
    assert f"127.0.0.1:{proxy.port}" in error.message
    assert reason in error.message


@pytest.mark.parametrize("names", [{}, dict.fromkeys((*DEMO_HOSTS, KNOWN_HOST), "198.18.0.5")])
async def test_where_names_cannot_be_checked_a_search_fails_and_names_the_proxy(names, proxy):
    async with (
        through(f"127.0.0.1:{proxy.port}", names) as downloader,
        open_app(lambda ours: replace(ours, downloader=downloader)) as app,
        client_for(app) as client,
    ):
        search = await finished_search(client)

    assert (search["status"], search["error"]["code"]) == ("failed", "proxy_failed")
    assert f"the proxy 127.0.0.1:{proxy.port} in ALL_PROXY" in search["error"]["message"]
    assert "DNS" in search["error"]["remedy"]
    assert proxy.asked == []


@each_kind
@pytest.mark.parametrize("url", [URL, f"http://{PUBLIC}/", f"https://{PUBLIC}/"])
async def test_a_proxy_that_is_down_or_wants_another_password_is_named(scheme, url, proxy):
    proxy.login = "me:right"
    problems = {
        nowhere().replace("http", scheme): "cannot be reached",
        f"{scheme}://me:wrong-one@127.0.0.1:{proxy.port}": "password",
        f"{scheme}://127.0.0.1:{proxy.port}": "password",
        f"socks4://127.0.0.1:{proxy.port}": "not of a kind",
    }
    for address, problem in problems.items():
        async with through(address) as downloader:
            error = await failure(ServiceError, downloader, url)

        assert "ALL_PROXY" in error.message
        assert problem in error.message
        assert "wrong-one" not in error.message + error.remedy


async def test_a_web_proxy_that_is_set_as_a_socks_proxy_is_named():
    async def refuse(reader, writer):
        await reader.read(1)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    async with listening(refuse) as port, through(f"socks5://127.0.0.1:{port}") as downloader:
        assert "SOCKS 5" in (await failure(ServiceError, downloader)).message
