"""Which proxy a request goes through, read from the usual variables, and the httpx transports that use it."""

import asyncio
import os
import re
import ssl
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Self

import httpcore
import httpx
from socksio import ProtocolError as SocksError

from app.errors import BadSettings, PhotoSkipped, ServiceError

_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE")
HOW_TO_WRITE_ONE = (
    "Write a proxy as http://, https:// or socks5:// followed by [user:password@]host:port, "
    "with no quotation marks, and with any / # or ? in the password percent-encoded."
)
_HOW_TO_WRITE_EXCEPTIONS = (
    "List names such as .corp.example, addresses without a port, and IPv4 networks, with commas between them."
)
# What works in NO_PROXY: a name or an IPv4 address, a name with a port, an IPv4 network, an IPv6 address.
_EXCEPTION = re.compile(r"[\w.-]*|[\w.-]*[a-z]:\d+|(\d+\.){3}\d+/\d+|[\da-f:]+", re.IGNORECASE)

# httpcore raises the same errors for a proxy and for the host behind it. Only its trace tells them apart.
_REACHING_THE_PROXY = ("connection.connect_tcp", "connection.start_tls", "socks.connect_tcp")
_WRONG_PASSWORD = ("407", "Invalid username", "Requested ")
_TIMEOUTS = ("connect", "read")

# A proxy may block some hosts and pass others. One that has passed nothing yet is taken to block all
# downloads after this many failures, spread over its `patience_seconds`.
FAILURES_BEFORE_GIVING_UP = 4
_PROXYS_OWN_STATUSES = (403, 502, 503, 504)

NO_REUSE = httpx.Limits(max_connections=None, max_keepalive_connections=0)


@dataclass(frozen=True)
class Proxy:
    variable: str
    url: httpx.URL | None = field(repr=False)
    """With any password. None if the variable holds nothing that we can use."""
    patience_seconds: float = 5

    @classmethod
    def parse(cls, variable: str, text: str) -> Self:
        with suppress(ValueError, httpx.InvalidURL):
            url = httpx.URL(text if "://" in text else f"http://{text}")
            httpx.Proxy(url)
            # An address with a path is that of a PAC file, or has a password with a bare / or # in it.
            if url.host and url.raw_path == b"/" and not url.fragment and (url.port or 0) < 2**16:
                return cls(variable, url)
        return cls(variable, None)

    @property
    def is_socks(self) -> bool:
        return self.url is not None and self.url.scheme.startswith("socks")

    def __str__(self) -> str:
        """Names it in a message, without the password."""
        return f"the proxy {self.url.netloc.decode() + ' ' if self.url else ''}in {self.variable}"


@dataclass(frozen=True)
class Proxies:
    by_scheme: dict[str, Proxy] = field(default_factory=dict)

    @classmethod
    def from_environment(cls) -> Self:
        """With no variable set, these are the settings of macOS or Windows."""
        found, from_variables = urllib.request.getproxies(), urllib.request.getproxies_environment()
        by_scheme = {}
        for scheme in ("http", "https"):
            if (key := scheme if scheme in found else "all") in found:
                variable = f"{key.upper()}_PROXY" if from_variables else "the system's settings"
                by_scheme[scheme] = Proxy.parse(variable, found[key])
        return cls(by_scheme)

    def for_url(self, url: httpx.URL) -> Proxy | None:
        if not (proxy := self.by_scheme.get(url.scheme)):
            return None
        # Unlike httpx and urllib, it knows a network such as 127.0.0.0/8, which desktops put in NO_PROXY.
        from requests.utils import should_bypass_proxies

        return None if should_bypass_proxies(f"{url.scheme}://{url.netloc.decode()}", None) else proxy

    @property
    def warnings(self) -> tuple[str, ...]:
        unusable = dict.fromkeys(proxy for proxy in self.by_scheme.values() if proxy.url is None)
        warnings = [f"Requests that need {proxy} will fail. {HOW_TO_WRITE_ONE}" for proxy in unusable]
        exceptions = urllib.request.getproxies_environment().get("no", "")
        unread = [entry for entry in exceptions.split(",") if not _EXCEPTION.fullmatch(entry.strip())]
        if self.by_scheme and unread and exceptions != "*":
            warnings.append(f"NO_PROXY cannot use {','.join(unread).strip()}. {_HOW_TO_WRITE_EXCEPTIONS}")
        return tuple(warnings)


def export_proxies(in_file: dict[str, str]) -> None:
    """Put the variables that `.env` sets into the environment, where each library reads them."""
    for name in _VARIABLES:
        if name in in_file and not (os.environ.get(name) or os.environ.get(name.lower())):
            os.environ[name] = in_file[name]
    # GNOME and KDE write `socks://` for a SOCKS 5 proxy. httpx refuses that, here and in the model hub.
    for name, value in os.environ.items():
        if name.upper() in _VARIABLES and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5", 1)


class BrokenProxy(httpx.ProxyError):
    """The proxy itself is at fault, so no request will get through it."""

    def __init__(self, problem: str, remedy: str = "Check its address, and that it is running.") -> None:
        super().__init__(problem)
        self.problem = problem
        """Ends a sentence that begins with the proxy's name."""
        self.remedy = remedy


def trusted_certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise BadSettings(f"SSL_CERT_FILE must name a file of PEM certificates: {error.strerror}.") from None


class RoutingTransport(httpx.AsyncBaseTransport):
    """Replaces httpx's own reading of the variables, which crashes on `socks://` and knows no networks."""

    def __init__(self, proxies: Proxies, limits: httpx.Limits) -> None:
        self._proxies = proxies
        certificates = trusted_certificates()
        self._transports: dict[Proxy | None, httpx.AsyncBaseTransport] = {
            proxy: _ProxyTransport(proxy, certificates, limits) for proxy in set(proxies.by_scheme.values())
        }
        self._transports[None] = httpx.AsyncHTTPTransport(verify=certificates, limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self._transports[self._proxies.for_url(request.url)].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


class _ProxyTransport(httpx.AsyncBaseTransport):
    """Sends everything through one proxy, and raises BrokenProxy for the failures that are its own."""

    def __init__(self, proxy: Proxy, certificates: ssl.SSLContext, limits: httpx.Limits) -> None:
        self._is_socks = proxy.is_socks
        self._transport = None
        if proxy.url:
            through = httpx.Proxy(
                proxy.url, ssl_context=certificates if proxy.url.scheme == "https" else None
            )
            self._transport = httpx.AsyncHTTPTransport(proxy=through, verify=certificates, limits=limits)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if self._transport is None:
            raise BrokenProxy("is not of a kind that Sameframe can use", HOW_TO_WRITE_ONE)
        async with traced(request) as steps:
            try:
                response = await self._transport.handle_async_request(request)
            except SocksError as error:
                raise BrokenProxy("does not answer as a SOCKS 5 proxy") from error
            except httpx.TransportError as error:
                if isinstance(error, httpx.ProxyError) and str(error).startswith(_WRONG_PASSWORD):
                    raise _wrong_password() from error
                if any(f"{step}.failed" in steps for step in _REACHING_THE_PROXY):
                    raise BrokenProxy("cannot be reached") from error
                raise
        if response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED and self.forwards(request):
            await response.aclose()
            raise _wrong_password()
        return response

    def forwards(self, request: httpx.Request) -> bool:
        """Whether the proxy reads this request, and so may have written the reply."""
        return request.url.scheme == "http" and not self._is_socks

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()


class _TunnelTransport(httpx.AsyncHTTPTransport):
    """Reaches each request's address through a CONNECT tunnel, and then acts as if connected directly.

    httpx's own tunnel ignores `sni_hostname`, and for plain HTTP a proxy replaces the `Host` header.
    Either way, a request to a numeric address would lose the name that it is meant for.
    """

    def __init__(self, proxy_url: httpx.URL, certificates: ssl.SSLContext) -> None:
        # httpx has no argument for a network backend.
        self._pool = httpcore.AsyncConnectionPool(
            certificates,
            max_connections=None,
            max_keepalive_connections=0,
            network_backend=_Tunnels(proxy_url, certificates),
        )


class _Tunnels(httpcore.AsyncNetworkBackend):
    def __init__(self, proxy_url: httpx.URL, certificates: ssl.SSLContext) -> None:
        self._url = httpx.Proxy(proxy_url).url
        self._credentials = httpx.Proxy(proxy_url).raw_auth
        self._certificates = certificates

    async def connect_tcp(  # type: ignore[override]
        self, host: str, port: int, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        proxy = httpcore.Proxy(str(self._url), auth=self._credentials)
        request = httpcore.Request(
            "CONNECT",
            proxy.url,
            headers=[(b"Host", target.encode()), *proxy.headers],
            extensions={"target": target.encode(), "timeout": dict.fromkeys(_TIMEOUTS, options["timeout"])},
        )
        connection = httpcore.AsyncHTTPConnection(proxy.url.origin, self._certificates)
        async with traced(request):
            try:
                response = await connection.handle_async_request(request)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                raise BrokenProxy("cannot be reached") from error
            if response.status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
                raise _wrong_password()
            if not httpx.codes.is_success(response.status):
                raise httpx.ProxyError(f"{response.status}")
        stream: httpcore.AsyncNetworkStream = response.extensions["network_stream"]
        return stream


class ProxyRoute:
    """Sends downloads through the operator's proxy, and tells a fault of the proxy's from one of a host's."""

    def __init__(self, proxy: Proxy, certificates: ssl.SSLContext) -> None:
        self._proxy = proxy
        self._plain = _ProxyTransport(proxy, certificates, NO_REUSE)
        self._pinned: httpx.AsyncBaseTransport = self._plain
        if proxy.url and not proxy.is_socks:
            self._pinned = _TunnelTransport(proxy.url, certificates)
        self.has_worked = False
        self._failed_at: list[float] = []

    async def send(self, request: httpx.Request) -> httpx.Response:
        """A request with an `sni_hostname` goes to the address in its URL, under that name."""
        transport = self._pinned if "sni_hostname" in request.extensions else self._plain
        try:
            response = await transport.handle_async_request(request)
        except BrokenProxy as error:
            raise self.error(error.problem, error.remedy) from error
        except httpx.TransportError as error:
            if self.has_worked and not isinstance(error, httpx.ProxyError):
                raise
            raise self._failure(_reason(error)) from error
        forwarded = transport is self._plain and self._plain.forwards(request)
        if forwarded and response.status_code in _PROXYS_OWN_STATUSES and not self.has_worked:
            await response.aclose()
            raise self._failure(f"the answer was status {response.status_code}")
        self.has_worked = True
        return response

    async def aclose(self) -> None:
        await self._plain.aclose()
        await self._pinned.aclose()

    def error(self, problem: str, remedy: str) -> ServiceError:
        message = f"Photos cannot be downloaded, because {self._proxy} {problem}."
        return ServiceError("proxy", "proxy_failed", message, remedy=remedy)

    def _failure(self, reason: str) -> PhotoSkipped | ServiceError:
        """The proxy may be at fault, so the failure is temporary, or the proxy's if nothing ever passes."""
        if not self.has_worked:
            self._failed_at.append(now := asyncio.get_running_loop().time())
            failures, seconds = len(self._failed_at), now - self._failed_at[0]
            if failures >= FAILURES_BEFORE_GIVING_UP and seconds >= self._proxy.patience_seconds:
                self._failed_at.clear()
                remedy = (
                    "Sameframe asks it for hosts by their numeric addresses, which it must allow. "
                    "If it inspects traffic, set SSL_CERT_FILE to a file that holds its certificate."
                )
                return self.error(f"has let none through ({reason})", remedy)
        message = f"The download through {self._proxy} failed: {reason}."
        return PhotoSkipped("unreachable", message, temporary=True)


def _reason(error: httpx.TransportError) -> str:
    if isinstance(error, httpx.ProxyError):
        return "it did not open the connection"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "the certificate was not trusted"
    return "the host could not be reached"


@asynccontextmanager
async def traced(request: httpx.Request | httpcore.Request) -> AsyncIterator[dict[str, Any]]:
    """Gives the steps that httpcore takes for `request`, and closes its connection if the block fails.

    httpcore leaves it open when a TLS handshake is cancelled, or a SOCKS handshake does not succeed.
    """
    steps: dict[str, Any] = {}

    async def note(step: str, details: dict[str, Any]) -> None:
        steps[step] = details.get("return_value")

    request.extensions = {**request.extensions, "trace": note}
    try:
        yield steps
    except BaseException:
        for step, stream in steps.items():
            if step.endswith("connect_tcp.complete"):
                await stream.aclose()
        raise


def _wrong_password() -> BrokenProxy:
    remedy = "Put the right ones in its address, as in http://user:password@host:port."
    return BrokenProxy("wants another user name or password", remedy)
