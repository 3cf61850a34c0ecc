"""What every reply gets: security headers, a line in the log, and a problem in place of a crash."""

import time

import structlog
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.settings import Mode
from app.web.problems import problem, reply_with

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    # A result's address is its key, so it must not travel to the sites that the result links to.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_ROUTINE = ("/healthz", "/metrics", "/static/")

log = structlog.get_logger()


class StandardReplies:
    def __init__(self, app: ASGIApp, mode: Mode) -> None:
        self._app = app
        self._headers = _HEADERS | {"Sameframe-Mode": mode}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = time.perf_counter()
        started = False

        async def finish(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/api/"):
                    headers.setdefault("Cache-Control", "no-store")
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                _log_request(scope, message["status"], time.perf_counter() - began)
            await send(message)

        try:
            await self._app(scope, receive, finish)
        except Exception:
            if started:
                raise
            log.exception("request_crashed", path=scope["path"])
            detail = "Something went wrong on the server. Its log has the cause."
            await reply_with(problem(500, "internal_error", detail))(scope, receive, finish)
        return None


def _log_request(scope: Scope, status: int, seconds: float) -> None:
    write = log.debug if status < 400 and scope["path"].startswith(_ROUTINE) else log.info
    search_id = scope.get("path_params", {}).get("search_id")
    write(
        "request",
        method=scope["method"],
        path=scope["path"][:200],
        status=status,
        ms=round(1000 * seconds),
        client=(scope.get("client") or [None])[0],
        **({"search_id": search_id[:64]} if search_id else {}),
    )
