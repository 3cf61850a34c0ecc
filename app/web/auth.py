"""Works out who is calling, and keeps other sites from acting through a visitor's browser."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass, replace
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.common.callers import NOBODY, OPERATOR, VISITOR_PREFIX, Caller, ClientRateLimiter
from app.errors import DatabaseUnavailable, Forbidden, Refusal, SignInNeeded
from app.settings import Settings
from app.store.coordination import Sessions
from app.web.problems import refusal

SESSION_COOKIE = "sameframe_session"
VISITOR_COOKIE = "sameframe_visitor"
SESSION_SECONDS = 30 * 24 * 3600
VISITOR_SECONDS = 365 * 24 * 3600
WRONG_TOKENS_PER_MINUTE = 10
KNOWN_CALLER = "sameframe.caller"
"""A key of the ASGI scope, which only code in this process can set."""
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# Proxies and tunnels give the client's address in these, and in the `for` of `Forwarded`.
_CLIENT_HEADERS = ("x-forwarded-for", "x-real-ip", "cf-connecting-ip", "true-client-ip")
_FORWARDED_FOR = re.compile(r'\bfor="?([^",;]*)', re.IGNORECASE)
_ONLY_THIS_MACHINE = (
    "This server answers only its own machine, and this request came from outside or through a proxy. "
    "Its operator can set SAMEFRAME_OPERATOR_TOKEN or SAMEFRAME_TOKENS, or open it to all with "
    "SAMEFRAME_PUBLIC=true."
)


@dataclass(frozen=True)
class Identity:
    caller: Caller
    by_token: bool = False
    """It came with a valid bearer token, which no other site can make a browser send."""
    new_visitor: str | None = None
    """The cookie to hand out."""


class Authenticator:
    """Knows a caller by token, by sign-in cookie, or as a visitor.

    A cookie counts while its session is in the store. It is signed with its token, so it also lapses when
    the token is removed.
    """

    def __init__(self, settings: Settings, command_token: str | None = None) -> None:
        """`command_token` is one more operator's token, for commands run beside this server."""
        self._guarded = settings.guarded
        self._public = settings.public
        self._https = (settings.public_url or "").startswith("https:")
        self._path = settings.root_path or "/"
        self._holders: dict[bytes, Caller] = {}
        for token in settings.tokens:
            name = f"token:{_digest(token.get_secret_value())}"
            self._holders[token.get_secret_value().encode()] = Caller("member", owner=name, client=name)
        if settings.operator_token:
            self._holders[settings.operator_token.get_secret_value().encode()] = OPERATOR
        if command_token:
            self._holders[command_token.encode()] = OPERATOR
        self._guesses = ClientRateLimiter(WRONG_TOKENS_PER_MINUTE, 60, "wrong tokens a minute")

    async def identify(self, request: HTTPConnection) -> Identity:
        """Raises SignInNeeded for a wrong token, and TooMany after several."""
        client = _client(request)
        if not self._guarded:
            return Identity(replace(OPERATOR if _is_from_this_machine(request) else NOBODY, client=client))
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return Identity(self._holders[self._match(token, client)], by_token=True)
        if holder := await self._signed_in(request):
            return Identity(holder)
        if not self._public:
            return Identity(replace(NOBODY, client=client))
        return _visitor(request, client)

    async def sign_in(self, token: str, request: HTTPConnection, response: Response) -> Caller:
        held = self._match(token, _client(request))
        cookie = _session_cookie(held, secrets.token_hex(16))
        await self._end_session(request)
        await _sessions(request).begin(cookie, SESSION_SECONDS)
        self.set_cookie(request, response, SESSION_COOKIE, cookie, SESSION_SECONDS)
        return self._holders[held]

    async def sign_out(self, request: HTTPConnection, response: Response) -> None:
        await self._end_session(request)
        response.delete_cookie(SESSION_COOKIE, self._path)

    def set_cookie(
        self, request: HTTPConnection, response: Response, name: str, value: str, seconds: int
    ) -> None:
        secure = self._https or request.scope["scheme"] == "https"
        response.set_cookie(
            name, value, max_age=seconds, path=self._path, httponly=True, samesite="lax", secure=secure
        )

    def _match(self, token: str, client: str) -> bytes:
        self._guesses.check(client)
        offered = token.strip().encode()
        for held in self._holders:
            if hmac.compare_digest(held, offered):
                return held
        self._guesses.take(client)
        raise SignInNeeded("That token is not one of this server's.")

    async def _signed_in(self, request: HTTPConnection) -> Caller | None:
        cookie = request.cookies.get(SESSION_COOKIE, "")
        parts = re.fullmatch(r"([0-9a-f]{32})\.[0-9a-f]{64}", cookie)
        if not parts or _is_same_for_everyone(request):
            return None
        for token, holder in self._holders.items():
            if hmac.compare_digest(_session_cookie(token, parts[1]), cookie):
                return holder if await _sessions(request).is_open(cookie) else None
        return None

    async def _end_session(self, request: HTTPConnection) -> None:
        if await self._signed_in(request):
            await _sessions(request).end(request.cookies[SESSION_COOKIE])


def _sessions(request: HTTPConnection) -> Sessions:
    sessions: Sessions = request.app.state.product.store.sessions
    return sessions


def _session_cookie(token: bytes, nonce: str) -> str:
    return f"{nonce}.{hmac.new(token, f'session {nonce}'.encode(), 'sha256').hexdigest()}"


def _visitor(request: HTTPConnection, client: str) -> Identity:
    fresh = None
    secret = request.cookies.get(VISITOR_COOKIE, "")
    if not re.fullmatch(r"[0-9a-f]{32}", secret):
        # A program that keeps no cookies must still be the same visitor when it repeats a request.
        key = request.headers.get("idempotency-key")
        secret = fresh = _digest(f"{client} {key}") if key else secrets.token_hex(16)
    return Identity(
        Caller("visitor", owner=VISITOR_PREFIX + _digest(secret), client=client), new_visitor=fresh
    )


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def _is_from_this_machine(request: HTTPConnection) -> bool:
    # `sameframe serve` will not listen further without tokens, but another ASGI server might.
    address = (request.scope.get("server") or [""])[0]
    if _is_address(address) and not _is_loopback(address):
        return False
    headers = request.headers
    clients = [each for name in _CLIENT_HEADERS for line in headers.getlist(name) for each in line.split(",")]
    clients += _FORWARDED_FOR.findall(",".join(headers.getlist("forwarded")))
    if clients:
        return all(_is_loopback(client.strip()) for client in clients)
    # A proxy that names no client still shows in another header, or in the name that it was asked for.
    is_forwarded = any(name in ("forwarded", "via") or name.startswith("x-forwarded-") for name in headers)
    return not is_forwarded and _is_loopback(headers.get("host", "localhost"))


def _is_loopback(authority: str) -> bool:
    """Of a name or an address, with or without a port."""
    name = authority if _is_address(authority) else _hostname(authority)
    if not _is_address(name):
        return name.rpartition(".")[2] == "localhost"
    address = ip_address(name)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True


def _client(request: HTTPConnection) -> str:
    try:
        address = ip_address(request.client.host if request.client else "")
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        # One subscriber holds a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)


class AuthMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings, authenticator: Authenticator) -> None:
        self._app = app
        self._authenticator = authenticator
        self._guarded = settings.guarded
        self._public_site = urlsplit(settings.public_url or "").netloc.lower()
        self._other_origins = settings.cors_origins
        self._hosts = {"localhost", *settings.allowed_hosts, _hostname(self._public_site)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if KNOWN_CALLER in scope:
            request.state.caller = scope[KNOWN_CALLER]
            return await self._app(scope, receive, send)
        try:
            identity = await self._authenticator.identify(request)
            # A load balancer probes under any name, and learns nothing.
            if not identity.by_token and scope["path"] != "/healthz":
                self._check_host(request)
                self._check_site(request)
            if not (self._guarded or identity.caller.is_operator or _is_same_for_everyone(request)):
                raise Forbidden(_ONLY_THIS_MACHINE, "access_not_set")
        except (Refusal, DatabaseUnavailable) as error:
            return await refusal(error)(scope, receive, send)
        request.state.caller = identity.caller
        if identity.new_visitor:
            send = self._with_visitor_cookie(request, identity.new_visitor, send)
        return await self._app(scope, receive, send)

    def _check_host(self, request: HTTPConnection) -> None:
        """DNS rebinding needs a name that the attacker controls, so a bare address is always safe."""
        name = _hostname(request.headers.get("host", "localhost"))
        if name not in self._hosts and not _is_address(name):
            message = "This server does not answer to that name. Its operator can add it to "
            raise Forbidden(f"{message}SAMEFRAME_ALLOWED_HOSTS.", "unknown_host")

    def _check_site(self, request: HTTPConnection) -> None:
        """Browsers say where a request comes from. Other programs send neither header."""
        if request.scope["method"] in _SAFE_METHODS and not _calls_wikimedia(request):
            return
        if request.headers.get("origin") in self._other_origins and request.scope["path"].startswith("/api/"):
            return
        if site := request.headers.get("sec-fetch-site"):
            ours = site in ("same-origin", "none")
        elif origin := request.headers.get("origin"):
            authority = origin.lower().partition("://")[2]
            ours = bool(authority) and authority in (
                request.headers.get("host", "").lower(),
                self._public_site,
            )
        else:
            ours = True
        if not ours:
            message = "Another site cannot make this request on your behalf. The operator can list its origin"
            raise Forbidden(f"{message} in SAMEFRAME_CORS_ORIGINS.", "cross_site")

    def _with_visitor_cookie(self, request: HTTPConnection, secret: str, send: Send) -> Send:
        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A reply that a proxy may keep would hand one visitor's cookie to the next.
                if "max-age" not in headers.get("cache-control", ""):
                    carrier = Response()
                    self._authenticator.set_cookie(request, carrier, VISITOR_COOKIE, secret, VISITOR_SECONDS)
                    headers.append("Set-Cookie", carrier.headers["set-cookie"])
            await send(message)

        return with_cookie


def _is_same_for_everyone(request: HTTPConnection) -> bool:
    """These must work while the database does not, so no session is looked up for them."""
    return bool(request.scope["path"].startswith(("/static/", "/healthz")))


def _calls_wikimedia(request: HTTPConnection) -> bool:
    """These call Wikimedia in the operator's name, though they change nothing."""
    return bool(request.scope["path"].startswith(("/api/leads", "/api/people")))


def _hostname(authority: str) -> str:
    try:
        return (urlsplit(f"//{authority}").hostname or "").removesuffix(".")
    except ValueError:
        return ""
