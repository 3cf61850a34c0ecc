"""Downloads an address from a search result, safely. Every such download goes through here."""

import asyncio
import re
import ssl
import string
import zlib
from collections.abc import Callable, Coroutine, Iterable
from contextlib import aclosing, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, TypeVar
from urllib.parse import quote_from_bytes

import httpx

from app.errors import PhotoSkipped, ServiceError
from app.photos.addresses import (
    KNOWN_HOST,
    Address,
    Resolver,
    addresses_of,
    is_public,
    literal_address,
    system_resolver,
)
from app.photos.wikimedia import FindThumbnail, WikimediaLimit, avoid_original, is_wikimedia
from app.proxies import (
    NO_REUSE,
    BrokenProxy,
    Proxies,
    Proxy,
    ProxyTransport,
    TunnelTransport,
    traced,
    trusted_certificates,
)
from app.retries import retry_after_seconds

MAX_BYTES = 20_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 10.0
# A proxy may block some hosts and pass others. One that has passed nothing yet is taken to block all
# downloads after this many failures over this long.
FAILURES_BEFORE_GIVING_UP = 4
SECONDS_BEFORE_GIVING_UP = 5.0

_CONNECT_SECONDS = 4.0
_LOOK_UP_SECONDS = 4.0
_PORTS = {"http": 80, "https": 443}
_PROXYS_OWN_STATUSES = (403, 502, 503, 504)
_COMPRESSIONS = re.compile(r"\b(?:gzip|deflate|br|zstd)\b")

OnStart = Callable[[], object]
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Download:
    content: bytes = field(repr=False)
    content_type: str
    """The header as the host sent it, charset included, or empty. Only a hint: hosts get it wrong."""
    url: str
    """Where the content was, after any redirects."""

    @property
    def may_be_a_page(self) -> bool:
        return not self.content_type or self.content_type.lower().startswith(("text/", "application/xhtml"))


class Downloader(Protocol):
    async def get(
        self, url: str, *, max_bytes: int = MAX_BYTES, source: str = "", on_start: OnStart | None = None
    ) -> Download:
        """Make one attempt to fetch `url`, or raise `PhotoSkipped` with the reason.

        `source` names the image source that listed it. `on_start` is called once, when the download has
        stopped waiting for our own limits and begins to wait for the host.
        Raises ServiceError if a proxy is set through which nothing can be downloaded.
        """


class _ProxyRoute:
    """Sends downloads through the operator's proxy, and tells a fault of the proxy's from one of a host's."""

    def __init__(self, proxy: Proxy, certificates: ssl.SSLContext) -> None:
        self._proxy = proxy
        self._plain = ProxyTransport(proxy, certificates, NO_REUSE)
        self._pinned: httpx.AsyncBaseTransport = self._plain
        if proxy.url and not proxy.is_socks:
            self._pinned = TunnelTransport(proxy.url, certificates)
        self._has_worked = False
        self._failed_at: list[float] = []

    async def send(self, request: httpx.Request) -> httpx.Response:
        """A request with an `sni_hostname` goes to the address in its URL, under that name."""
        transport = self._pinned if "sni_hostname" in request.extensions else self._plain
        try:
            response = await transport.handle_async_request(request)
        except BrokenProxy as error:
            raise self._error(error.problem, error.remedy) from error
        except httpx.TransportError as error:
            if self._has_worked and not isinstance(error, httpx.ProxyError):
                raise
            raise self._failure(_reason(error)) from error
        forwarded = transport is self._plain and self._plain.forwards(request)
        if forwarded and response.status_code in _PROXYS_OWN_STATUSES and not self._has_worked:
            await response.aclose()
            raise self._failure(f"the answer was status {response.status_code}")
        self._has_worked = True
        return response

    async def check_look_ups(self, resolver: Resolver, failure: Exception) -> None:
        """After one name failed our check: raise ServiceError if this machine can check no name at all."""
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                addresses = await addresses_of(KNOWN_HOST, resolver)
            if all(map(is_public, addresses)):
                return
        except OSError:
            if isinstance(failure, PhotoSkipped) or self._has_worked:
                return
        raise self._error(
            "is the only way out, and this machine cannot look up public addresses to check them first",
            "Give this machine a DNS server that gives the real addresses of public names.",
        ) from None

    async def aclose(self) -> None:
        await self._plain.aclose()
        await self._pinned.aclose()

    def _error(self, problem: str, remedy: str) -> ServiceError:
        message = f"Photos cannot be downloaded, because {self._proxy} {problem}."
        return ServiceError("proxy", "proxy_failed", message, remedy=remedy)

    def _failure(self, reason: str) -> PhotoSkipped | ServiceError:
        """The proxy may be at fault, so the failure is temporary, or the proxy's if nothing ever passes."""
        if not self._has_worked:
            self._failed_at.append(now := asyncio.get_running_loop().time())
            failures, seconds = len(self._failed_at), now - self._failed_at[0]
            if failures >= FAILURES_BEFORE_GIVING_UP and seconds >= SECONDS_BEFORE_GIVING_UP:
                self._failed_at.clear()
                remedy = (
                    "Sameframe asks it for hosts by their numeric addresses, which it must allow. "
                    "If it inspects traffic, set SSL_CERT_FILE to a file that holds its certificate."
                )
                return self._error(f"has let none through ({reason})", remedy)
        message = f"The download through {self._proxy} failed: {reason}."
        return PhotoSkipped("unreachable", message, temporary=True)


def _reason(error: httpx.TransportError) -> str:
    if isinstance(error, httpx.ProxyError):
        return "it did not open the connection"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "the certificate was not trusted"
    return "the host could not be reached"


class GuardedDownloader:
    """Fetches from public addresses only, within limits on size, redirects and time.

    It drives a transport rather than a client, so there are no cookies or automatic redirects to
    switch off. `trusted_hosts` are `host:port` pairs that may be private. With `find_thumbnail`, an
    original on Wikimedia Commons is replaced by its thumbnail.
    """

    def __init__(
        self,
        trusted_hosts: Iterable[str],
        user_agent: str,
        *,
        proxies: Proxies | None = None,
        find_thumbnail: FindThumbnail | None = None,
        max_seconds: float = MAX_SECONDS,
        resolver: Resolver = system_resolver,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._trusted = {host.strip().lower() for host in trusted_hosts}
        self._max_seconds = max_seconds
        self._resolver = resolver
        self._find_thumbnail = find_thumbnail
        self._wikimedia = WikimediaLimit()
        self._headers = {
            b"User-Agent": user_agent.encode(),
            b"Accept": b"*/*",
            b"Accept-Encoding": b"gzip",
            # The pool knows a connection by its address. Kept open, one whose certificate was
            # checked for one name would be reused for any other name at that address.
            b"Connection": b"close",
        }
        # Loading the certificates takes tens of milliseconds, which a given transport does not need.
        certificates = cache(trusted_certificates)
        self._transport = transport or httpx.AsyncHTTPTransport(certificates(), limits=NO_REUSE)
        self._proxies = proxies or Proxies()
        self._routes: dict[Proxy | None, _ProxyRoute] = {
            proxy: _ProxyRoute(proxy, certificates()) for proxy in set(self._proxies.by_scheme.values())
        }

    async def get(
        self, url: str, *, max_bytes: int = MAX_BYTES, source: str = "", on_start: OnStart | None = None
    ) -> Download:
        if self._find_thumbnail:
            url = await avoid_original(url, self._find_thumbnail)
        try:
            return await self._follow(httpx.URL(url), max_bytes, source, on_start)
        except (TimeoutError, httpx.TimeoutException) as error:
            message = f"The host did not deliver within {self._max_seconds:g} seconds."
            raise PhotoSkipped("too_slow", message, temporary=True) from error
        except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError) as error:
            raise PhotoSkipped("bad_url", "The address is not a valid URL.") from error
        except (httpx.TransportError, OSError) as error:
            raise _unreachable(error) from error

    async def aclose(self) -> None:
        await self._transport.aclose()
        for route in self._routes.values():
            await route.aclose()

    async def _follow(
        self, url: httpx.URL, max_bytes: int, source: str, on_start: OnStart | None
    ) -> Download:
        clock, seconds_left = asyncio.get_running_loop().time, self._max_seconds
        for redirects in range(MAX_REDIRECTS + 1):
            async with self._wikimedia.slot(url, source) if is_wikimedia(url, source) else nullcontext():
                if on_start and not redirects:
                    on_start()
                # Only the host's time counts, not the wait for a slot.
                deadline = clock() + seconds_left
                answer = await _run_to_cleanup(self._request(url, max_bytes, deadline))
            if isinstance(answer, Download):
                return answer
            url, seconds_left = answer, deadline - clock()
        raise PhotoSkipped("too_many_redirects", f"The address redirects more than {MAX_REDIRECTS} times.")

    async def _request(self, url: httpx.URL, max_bytes: int, deadline: float) -> Download | httpx.URL:
        """The content, or the address that it redirects to."""
        async with asyncio.timeout_at(deadline), aclosing(await self._open(url)) as response:
            if response.has_redirect_location:
                return url.join(_location(response))
            if response.status_code not in (httpx.codes.OK, httpx.codes.NON_AUTHORITATIVE_INFORMATION):
                raise _refusal(response)
            content = await _read(response, max_bytes)
            return Download(content, response.headers.get("Content-Type", ""), str(url))

    async def _open(self, url: httpx.URL) -> httpx.Response:
        trusted = _host_and_port(url) in self._trusted
        if route := self._routes.get(self._proxies.for_url(url)):
            # A trusted name has no address to check, and may be one that only the proxy can resolve.
            return await (route.send(self._request_for(url)) if trusted else self._open_through(route, url))
        *others, last = await self._permitted_addresses(url, trusted)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send(self._request_for(url, address))
        return await self._send(self._request_for(url, last))

    async def _open_through(self, route: _ProxyRoute, url: httpx.URL) -> httpx.Response:
        if literal := literal_address(url.raw_host.decode("ascii")):
            await self._permitted_addresses(url)
            return await route.send(self._request_for(url.copy_with(host=str(literal))))
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                addresses = await self._permitted_addresses(url)
        except (OSError, PhotoSkipped) as error:
            await route.check_look_ups(self._resolver, error)
            raise
        try:
            return await route.send(self._request_for(url, addresses[0]))
        except PhotoSkipped:
            if url.scheme != "http" or url.port:
                raise
        # Most proxies open a tunnel to port 443 alone, and most hosts serve the same files there.
        return await route.send(self._request_for(url.copy_with(scheme="https"), addresses[0]))

    async def _permitted_addresses(self, url: httpx.URL, trusted: bool = False) -> list[Address]:
        addresses = await addresses_of(url.raw_host.decode("ascii"), self._resolver)
        if not addresses:
            raise PhotoSkipped("unreachable", "The host's name no longer exists.")
        if not trusted and not all(map(is_public, addresses)):
            raise PhotoSkipped("private_address", "The address is not on the public internet.")
        return addresses

    def _request_for(self, url: httpx.URL, address: Address | None = None) -> httpx.Request:
        """It goes to the very address that was checked, so that a second DNS answer changes nothing."""
        pinned = {"sni_hostname": url.raw_host.decode("ascii").rstrip(".")} if address else {}
        return httpx.Request(
            "GET",
            url.copy_with(host=str(address)) if address else url,
            headers={b"Host": url.netloc, **self._headers},
            extensions={"timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict(), **pinned},
        )

    async def _send(self, request: httpx.Request) -> httpx.Response:
        async with traced(request):
            return await self._transport.handle_async_request(request)


def _host_and_port(url: httpx.URL) -> str:
    """Raises PhotoSkipped unless it is a plain web address."""
    if url.scheme not in _PORTS or not url.raw_host or url.userinfo:
        raise PhotoSkipped("bad_url", "Only http and https addresses without a password are fetched.")
    port = _PORTS[url.scheme] if url.port is None else url.port
    if not 0 < port < 2**16:
        raise PhotoSkipped("bad_url", "The address has an impossible port.")
    host = url.raw_host.decode("ascii")
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _location(response: httpx.Response) -> str:
    """Hosts send file names unescaped, in any encoding, and expect the same bytes back."""
    raw = next(value for name, value in response.headers.raw if name.lower() == b"location")
    return quote_from_bytes(raw, safe=string.punctuation)


async def _run_to_cleanup(request: Coroutine[object, None, _T]) -> _T:
    """Cancel `request` at most once, and wait for it, so that it always gets to close its connection."""
    task = asyncio.create_task(request)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        task.cancel()
        ending = asyncio.gather(task, return_exceptions=True)
        while not ending.done():
            with suppress(asyncio.CancelledError):
                await asyncio.shield(ending)
        raise


def _refusal(response: httpx.Response) -> PhotoSkipped:
    status = response.status_code
    message = f"The host answered with status {status}."
    if status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS) or response.is_server_error:
        wait = retry_after_seconds(response.headers.get("Retry-After", ""))
        return PhotoSkipped("unavailable", message, temporary=True, retry_after=wait)
    return PhotoSkipped("gone" if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE) else "refused", message)


def _unreachable(error: BaseException) -> PhotoSkipped:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return PhotoSkipped("unreachable", "The host's certificate is not valid.")
        cause = cause.__cause__ or cause.__context__
    return PhotoSkipped("unreachable", "The host could not be reached, or hung up.", temporary=True)


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    too_large = PhotoSkipped("too_large", f"The file is larger than {max_bytes:,} bytes.")
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise too_large
    body = bytearray()
    # The raw stream, because httpx would inflate each chunk with no limit.
    assert isinstance(response.stream, httpx.AsyncByteStream)
    async for chunk in response.stream:
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    # Hosts also put charsets and the like in the header, which browsers ignore.
    encodings = _COMPRESSIONS.findall(response.headers.get("Content-Encoding", "").lower())
    if encodings not in ([], ["gzip"]):
        message = f"The host sent the file as {' and '.join(encodings[:2])}, though only gzip was asked for."
        raise PhotoSkipped("unreadable", message)
    content = await asyncio.to_thread(_gunzip, body, max_bytes + 1) if encodings else bytes(body)
    if len(content) > max_bytes:
        raise too_large
    return content


def _gunzip(body: bytearray, limit: int) -> bytes:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, limit)
    except zlib.error as error:
        raise PhotoSkipped("unreadable", "The host sent a damaged compressed file.") from error
