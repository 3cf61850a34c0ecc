"""The guard is tested with a fake resolver and transport, so a failure here reaches nobody."""

import asyncio
import gzip
import socket
import tracemalloc

import httpx
import pytest

from app.errors import PhotoSkipped
from app.photos.download import KNOWN_HOST, MAX_REDIRECTS, GuardedDownloader
from app.providers.base import http_url

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "93.184.216.35"


class Web:
    def __init__(self, answer=lambda request: httpx.Response(200, content=b"pixels"), names=None):
        self.answer, self.names, self.requests = answer, names or {}, []

    async def resolve(self, host):
        if isinstance(answer := self.names.get(host, [PUBLIC]), Exception):
            raise answer
        return answer

    def handle(self, request):
        self.requests.append(request)
        return self.answer(request)

    async def get(self, url, *, trusted=(), seconds=5, **options):
        transport = httpx.MockTransport(self.handle)
        downloader = GuardedDownloader(
            trusted, "Sameframe/test", resolver=self.resolve, transport=transport, max_seconds=seconds
        )
        return await downloader.get(url, **options)

    async def failure(self, url="https://news.example/a.jpg", **options):
        with pytest.raises(PhotoSkipped) as caught:
            await self.get(url, **options)
        return caught.value

    async def refusal(self, *url, **options):
        """The code of a permanent failure."""
        error = await self.failure(*url, **options)
        assert not error.temporary
        return error.code


def redirect(to, **headers):
    return httpx.Response(302, headers={"Location": to, **headers})


async def test_connects_to_the_checked_address_under_the_original_name():
    web = Web(lambda request: httpx.Response(200, content=b"pixels", headers={"Content-Type": "image/png"}))

    download = await web.get("https://news.example:8443/a%20b.jpg?w=1")

    [request] = web.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/a%20b.jpg?w=1"
    assert request.headers["Host"] == "news.example:8443"
    assert request.extensions["sni_hostname"] == "news.example"
    assert request.headers["User-Agent"] == "Sameframe/test"
    assert (download.content, download.content_type) == (b"pixels", "image/png")
    assert download.url == "https://news.example:8443/a%20b.jpg?w=1"


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "10.0.0.8", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "192.0.0.100", "2130706433", "0x7f.1", "127.1", "017700000001"),
        *("[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[fec0::1]", "[ff0e::1]", "[::10.0.0.8]"),
        *("[::ffff:10.0.0.8]", "[64:ff9b::a00:8]", "[64:ff9b:1::1]", "[2002:a00:8::]", "[2001::a00:8]"),
    ],
)
async def test_a_private_address_is_refused_however_it_is_spelled(host):
    web = Web()

    assert await web.refusal(f"http://{host}/a.jpg") == "private_address"
    assert web.requests == []


@pytest.mark.parametrize("address", ["2606:2800:220:1::1", "64:ff9b::5db8:d822"])
async def test_public_ipv6_is_fetched_also_through_nat64(address):
    web = Web(names={"six.example": [address]})

    await web.get("http://six.example/")

    assert web.requests[0].url.host == address


async def test_one_private_answer_among_public_ones_refuses_the_name():
    assert await Web(names={"news.example": [PUBLIC, "10.0.0.8"]}).refusal() == "private_address"


async def test_a_name_that_turns_private_is_caught_at_the_redirect():
    def answer(request):
        web.names["news.example"] = ["10.0.0.8"]
        return redirect("/b.jpg")

    web = Web(answer)

    assert await web.refusal() == "private_address"
    assert len(web.requests) == 1


@pytest.mark.parametrize(
    "url",
    [
        *("", "a.jpg", "file:///a.jpg", "ftp://news.example/a", "data:image/png;base64,AA==", "http://"),
        *("http://user:word@news.example/", "http://news.example:99999/", "http://news.example:0/"),
        *(
            "http://[::1/",
            "http://news.example/a\r\nX: y",
            "http://news.example/\ud800",
            "http://0177.0.0.1/",
        ),
    ],
    ids=ascii,
)
async def test_anything_but_a_plain_web_address_is_refused(url):
    web = Web()

    assert await web.refusal(url) == "bad_url"
    assert web.requests == []


async def test_a_redirect_cannot_leave_the_web():
    assert await Web(lambda request: redirect("file:///a.jpg")).refusal() == "bad_url"


async def test_trust_covers_one_host_and_port():
    web = Web(names={"images.internal": ["10.0.0.8"]})
    trusted = ["Images.Internal:80"]

    assert (await web.get("http://images.internal/", trusted=trusted)).content == b"pixels"
    assert await web.refusal("http://images.internal:81/", trusted=trusted) == "private_address"
    assert await web.refusal("http://10.0.0.8/", trusted=trusted) == "private_address"


async def test_a_relative_redirect_is_followed_without_its_cookie():
    def answer(request):
        moved = request.url.path == "/a.jpg"
        return redirect("b.jpg", **{"Set-Cookie": "seen=1"}) if moved else httpx.Response(200)

    web = Web(answer)

    assert (await web.get("https://news.example/a.jpg")).url == "https://news.example/b.jpg"
    assert "Cookie" not in web.requests[1].headers


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("Screenshot at 9.41\u202fPM.jpg", "Screenshot%20at%209.41%E2%80%AFPM.jpg"),
        ("no\xa0break\u3000soft\xad.jpg", "no%C2%A0break%E3%80%80soft%C2%AD.jpg"),
        ("\u200fא\u200d\ufeff.jpg", "%E2%80%8F%D7%90%E2%80%8D%EF%BB%BF.jpg"),
        ("Zoë [1] 100%.jpg", "Zo%C3%AB%20[1]%20100%.jpg"),
        ("a%2Fb+c.JPG?w=1&t=a b#top", "a%2Fb+c.JPG?w=1&t=a%20b"),
    ],
    ids=ascii,
)
async def test_an_odd_file_name_is_fetched_from_a_listing_or_a_redirect(name, sent):
    def answer(request):
        moved = httpx.Response(302, headers={b"Location": f"/{name}".encode(), b"X-Other": b"\xff"})
        return moved if request.url.path == "/moved" else httpx.Response(200)

    web = Web(answer)

    await web.get(http_url(f"https://news.example/{name}"))
    await web.get("https://news.example/moved")

    assert [request.url.raw_path.decode() for request in web.requests] == [f"/{sent}", "/moved", f"/{sent}"]


async def test_a_redirect_in_another_encoding_is_followed_byte_for_byte():
    moved = httpx.Response(301, headers={b"Location": b"/caf\xe9.jpg"})
    web = Web(lambda request: moved if request.url.path == "/a.jpg" else httpx.Response(203))

    assert (await web.get("https://news.example/a.jpg")).url == "https://news.example/caf%E9.jpg"


async def test_a_redirect_loop_ends():
    web = Web(lambda request: redirect("/a.jpg"))

    assert await web.refusal() == "too_many_redirects"
    assert len(web.requests) == MAX_REDIRECTS + 1


async def test_the_next_address_is_tried_when_one_is_down():
    def answer(request):
        if request.url.host == PUBLIC:
            raise httpx.ConnectError("down")
        return httpx.Response(200, content=b"second")

    web = Web(answer, names={"news.example": [PUBLIC, OTHER_PUBLIC], "down.example": [PUBLIC]})

    assert (await web.get("https://news.example/")).content == b"second"
    assert (await web.failure("https://down.example/")).code == "unreachable"


@pytest.mark.parametrize(("status", "code"), [(403, "refused"), (404, "gone"), (206, "refused")])
async def test_only_a_whole_answer_counts(status, code):
    assert await Web(lambda request: httpx.Response(status)).refusal() == code


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504, 522])
async def test_a_busy_host_is_a_temporary_failure_and_is_asked_once(status):
    web = Web(lambda request: httpx.Response(status))

    error = await web.failure()

    assert (error.code, error.temporary, error.retry_after) == ("unavailable", True, None)
    assert len(web.requests) == 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("600", 600), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None), ("-1", None), ("inf", None)],
)
async def test_the_wait_that_a_host_asks_for_is_passed_on(header, seconds):
    web = Web(lambda request: httpx.Response(429, headers={"Retry-After": header}))

    assert (await web.failure()).retry_after == seconds


@pytest.mark.parametrize(
    "fault", [httpx.ConnectError, httpx.ConnectTimeout, httpx.ReadError, httpx.RemoteProtocolError]
)
async def test_a_connection_that_fails_is_a_temporary_failure(fault):
    def answer(request):
        raise fault("lost")

    assert (await Web(answer).failure()).temporary


async def test_a_name_is_only_taken_for_missing_while_other_names_resolve():
    missing, busy = socket.gaierror(socket.EAI_NONAME, ""), socket.gaierror(socket.EAI_AGAIN, "")

    assert await Web(names={"news.example": missing}).refusal() == "unreachable"
    assert (await Web(names={"news.example": busy}).failure()).temporary
    assert (await Web(names={"news.example": missing, KNOWN_HOST: missing}).failure()).temporary


async def test_an_endless_body_is_dropped_at_the_cap():
    sent = []

    async def endless():
        while True:
            sent.append(1000)
            yield bytes(1000)

    web = Web(lambda request: httpx.Response(200, content=endless()))

    assert await web.refusal(max_bytes=5000) == "too_large"
    assert sum(sent) == 6000


async def test_the_time_limit_covers_the_whole_download():
    async def drip():
        while True:
            await asyncio.sleep(0.005)
            yield b"x"

    error = await Web(lambda request: httpx.Response(200, content=drip())).failure(seconds=0.05)

    assert (error.code, error.temporary) == ("too_slow", True)


def compressed(body, encoding):
    return Web(
        lambda _: httpx.Response(200, stream=httpx.ByteStream(body), headers={"Content-Encoding": encoding})
    )


@pytest.mark.parametrize("encoding", ["gzip", "X-GZIP", "gzip, identity"])
async def test_a_compressed_file_is_inflated_and_a_damaged_one_is_named(encoding):
    content = b"pixels" * 100_000
    web = compressed(gzip.compress(content), encoding)

    assert (await web.get("https://news.example/", max_bytes=len(content))).content == content
    assert await compressed(b"\xff not compressed", encoding).refusal() == "unreadable"


@pytest.mark.parametrize("encoding", ["deflate", "br", "zstd", "gzip, gzip"])
async def test_any_other_compression_is_named(encoding):
    assert "only gzip was asked for" in (await compressed(b"pixels", encoding).failure()).message


@pytest.mark.parametrize("encoding", ["identity", "UTF-8", "aws-chunked", "binary"])
async def test_a_content_encoding_that_is_no_compression_is_ignored(encoding):
    assert (await compressed(b"pixels", encoding).get("https://news.example/")).content == b"pixels"


async def test_a_compression_bomb_is_never_inflated_in_full():
    web = compressed(gzip.compress(bytes(30_000_000)), "gzip")
    tracemalloc.start()
    try:
        code = await web.refusal(max_bytes=100_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert code == "too_large"
    assert peak < 5_000_000
