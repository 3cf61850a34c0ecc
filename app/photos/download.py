"""Downloads an address from a search result, from public addresses only. This is the guard against SSRF."""

import asyncio
import re
import socket
import ssl
import string
import zlib
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Protocol
from urllib.parse import quote_from_bytes

import httpx

from app.common.proxies import NO_REUSE, Proxies, Proxy, ProxyRoute, traced, trusted_certificates
from app.common.retries import finished_anyway, retry_after_seconds
from app.errors import PhotoSkipped
from app.photos.commons_files import FindFile, WikimediaLimit, avoid_original, is_wikimedia

MAX_BYTES = 20_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 10.0

_CONNECT_SECONDS = 4.0
_LOOK_UP_SECONDS = 4.0
_PORTS = {"http": 80, "https": 443}
_COMPRESSIONS = re.compile(r"\b(?:gzip|deflate|br|zstd)\b")

OnStart = Callable[[], object]

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives the addresses of a host name, or raises `OSError`."""

KNOWN_HOST = "commons.wikimedia.org"
"""If this name does not resolve, the fault is in our own look-ups."""

_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# `is_global` passes some of these, depending on the Python release.
_SPECIAL = tuple(
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's host agent
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "2001::/23",  # protocol assignments, Teredo among them
        "2002::/16",  # 6to4, which can wrap any IPv4 address
        "3fff::/20",  # documentation
    )
)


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


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    special = any(address in network for network in _SPECIAL)
    return address.is_global and not address.is_multicast and not special


async def addresses_of(host: str, resolver: Resolver) -> list[Address]:
    """The addresses that `host` spells or resolves to, IPv4 first, since IPv6 is often not routed.

    There are none if the name does not exist. Raises `OSError` if that could not be found out.
    """
    if literal := literal_address(host):
        return [literal]
    try:
        answers = await resolver(host)
    except socket.gaierror as error:
        if error.errno not in _NO_SUCH_NAME:
            raise
        # With no network, macOS and Windows say of every name that it does not exist.
        await resolver(KNOWN_HOST)
        return []
    return sorted(dict.fromkeys(map(ip_address, answers)), key=lambda address: address.version)


async def system_resolver(host: str) -> list[str]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


def literal_address(host: str) -> Address | None:
    try:
        # inet_aton also reads the old spellings, such as 2130706433, 0x7f.1 and 127.1.
        return IPv6Address(host) if ":" in host else IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


class GuardedDownloader:
    """Fetches from public addresses only, within limits on size, redirects and time.

    It drives a transport rather than a client, so there are no cookies or automatic redirects to
    switch off. `trusted_hosts` are `host:port` pairs that may be private. With `find_file`, an
    original on Wikimedia Commons is replaced by its thumbnail.
    """

    def __init__(
        self,
        trusted_hosts: Iterable[str],
        user_agent: str,
        *,
        proxies: Proxies | None = None,
        find_file: FindFile | None = None,
        max_seconds: float = MAX_SECONDS,
        resolver: Resolver = system_resolver,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._trusted = {host.strip().lower() for host in trusted_hosts}
        self._max_seconds = max_seconds
        self._resolver = resolver
        self._find_file = find_file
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
        self._routes: dict[Proxy | None, ProxyRoute] = {
            proxy: ProxyRoute(proxy, certificates()) for proxy in set(self._proxies.by_scheme.values())
        }

    async def get(
        self, url: str, *, max_bytes: int = MAX_BYTES, source: str = "", on_start: OnStart | None = None
    ) -> Download:
        if self._find_file:
            url = await avoid_original(url, self._find_file)
        with self._explaining_failures():
            return await self._follow(httpx.URL(url), max_bytes, source, on_start)

    async def post(self, url: str, content: bytes, headers: Mapping[str, str]) -> int:
        """The reply's status. It reads no body, follows no redirect, and raises as `get` does."""
        with self._explaining_failures():
            async with asyncio.timeout(self._max_seconds):
                request = httpx.Request("POST", url, content=content, headers=headers)
                async with aclosing(await self._open(request)) as response:
                    return response.status_code

    async def check(self, url: str) -> None:
        """Raises PhotoSkipped if the guard would refuse this address now. It connects to nothing."""
        with self._explaining_failures():
            if _host_and_port(parsed := httpx.URL(url)) not in self._trusted:
                async with asyncio.timeout(_LOOK_UP_SECONDS):
                    await self._permitted_addresses(parsed)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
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
                # Cancelled at most once, so that it always gets to close its connection.
                answer = await finished_anyway(self._request(url, max_bytes, deadline), 0)
            if isinstance(answer, Download):
                return answer
            url, seconds_left = answer, deadline - clock()
        raise PhotoSkipped("too_many_redirects", f"The address redirects more than {MAX_REDIRECTS} times.")

    async def _request(self, url: httpx.URL, max_bytes: int, deadline: float) -> Download | httpx.URL:
        """The content, or the address that it redirects to."""
        request = httpx.Request("GET", url)
        async with asyncio.timeout_at(deadline), aclosing(await self._open(request)) as response:
            if response.has_redirect_location:
                return url.join(_location(response))
            if response.status_code not in (httpx.codes.OK, httpx.codes.NON_AUTHORITATIVE_INFORMATION):
                raise _refusal(response)
            content = await _read(response, max_bytes)
            return Download(content, response.headers.get("Content-Type", ""), str(url))

    async def _open(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        trusted = _host_and_port(url) in self._trusted
        if route := self._routes.get(self._proxies.for_url(url)):
            # A trusted name has no address to check, and may be one that only the proxy can resolve.
            return await (
                route.send(self._aimed(request, url)) if trusted else self._open_through(route, request)
            )
        *others, last = await self._permitted_addresses(url, trusted)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send(self._aimed(request, url, address))
        return await self._send(self._aimed(request, url, last))

    async def _open_through(self, route: ProxyRoute, request: httpx.Request) -> httpx.Response:
        url = request.url
        if literal := literal_address(url.raw_host.decode("ascii")):
            await self._permitted_addresses(url)
            return await route.send(self._aimed(request, url.copy_with(host=str(literal))))
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                addresses = await self._permitted_addresses(url)
        except (OSError, PhotoSkipped) as error:
            await self._check_look_ups(route, error)
            raise
        try:
            return await route.send(self._aimed(request, url, addresses[0]))
        except PhotoSkipped:
            if url.scheme != "http" or url.port:
                raise
        # Most proxies open a tunnel to port 443 alone, and most hosts serve the same files there.
        return await route.send(self._aimed(request, url.copy_with(scheme="https"), addresses[0]))

    async def _check_look_ups(self, route: ProxyRoute, failure: Exception) -> None:
        """After one name failed our check: raise ServiceError if this machine can check no name at all."""
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                addresses = await addresses_of(KNOWN_HOST, self._resolver)
            if all(map(is_public, addresses)):
                return
        except OSError:
            if isinstance(failure, PhotoSkipped) or route.has_worked:
                return
        raise route.error(
            "is the only way out, and this machine cannot look up public addresses to check them first",
            "Give this machine a DNS server that gives the real addresses of public names.",
        ) from None

    async def _permitted_addresses(self, url: httpx.URL, trusted: bool = False) -> list[Address]:
        addresses = await addresses_of(url.raw_host.decode("ascii"), self._resolver)
        if not addresses:
            raise PhotoSkipped("unreachable", "The host's name no longer exists.")
        if not trusted and not all(map(is_public, addresses)):
            raise PhotoSkipped("private_address", "The address is not on the public internet.")
        return addresses

    def _aimed(self, request: httpx.Request, url: httpx.URL, address: Address | None = None) -> httpx.Request:
        """It goes to the very address that was checked, so that a second DNS answer changes nothing."""
        pinned = {"sni_hostname": url.raw_host.decode("ascii").rstrip(".")} if address else {}
        return httpx.Request(
            request.method,
            url.copy_with(host=str(address)) if address else url,
            content=request.content,
            headers={**dict(request.headers.raw), b"Host": url.netloc, **self._headers},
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
