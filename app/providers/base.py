"""What every provider is built on: its errors, one HTTP request, a typed reply, and sanitised text.

An error is always in our own words. A vendor's text is never passed on, because it may echo a key.
"""

import asyncio
import json
import re
import tomllib
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Generic, Self, TypeVar
from urllib.parse import urlsplit

import httpx
import regex
from lxml import etree
from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from app.common.retries import retry_after_seconds
from app.common.wording import clipped
from app.errors import ServiceError

VISION_REMEDY = "Set SAMEFRAME_GEMINI_API_KEY, or name a model with vision in SAMEFRAME_OPENAI_MODEL."
CONNECT_SECONDS = 3.0
REPLY_SECONDS = 12.0

_TABLE = tomllib.loads(Path(__file__).with_name("services.toml").read_text("utf-8"))

T = TypeVar("T")
R = TypeVar("R", bound="ReplyModel")

# MediaWiki, being PHP, writes an empty object as `[]`.
PhpMap = Annotated[dict[str, T], BeforeValidator(lambda value: {} if value == [] else value)]

LONGEST_TEXT = 300
LONGEST_LINK = 2048

# Joiners stay, because they are part of the spelling in Persian and Indic scripts.
_UNPRINTABLE = regex.compile(r"(?![\s\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]")
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = ("br", "p", "div", "li", "td", "th", "dd", "dt")
_OPERATORS = re.compile(r'["“”„\\:*?|~<>]')
# Other unprintable characters are common in file names: macOS puts a narrow space before "PM".
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LONGEST_MARKUP = 20 * LONGEST_TEXT


@dataclass(frozen=True)
class Service:
    """An outside service as services.toml describes it. It words the errors that the service can cause."""

    name: str
    title: str
    address_setting: str
    url: str = ""
    model: str = ""
    prices: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    key_remedy: str = ""
    cools_down: bool = False
    """After a lasting refusal, searches try the others of its kind first."""
    refusals: Sequence[Mapping[str, Any]] = ()

    @classmethod
    def named(cls, name: str) -> Self:
        own = dict(_TABLE[name])
        return cls(name, **_TABLE.get(own.pop("like", None), {}), **own)

    def error(self, code: str, problem: str = "", remedy: str = "", **traits: Any) -> ServiceError:
        """`problem` ends a sentence that begins with the title. The code decides whatever is left out."""
        usual = _TABLE["codes"].get(code, {}) | ({} if self.cools_down else {"cooldown_seconds": 0})
        usual_problem = usual.pop("problem", "")
        usual["remedy"] = remedy or usual.get("remedy", "").format_map(vars(self))
        return ServiceError(self.name, code, f"{self.title} {problem or usual_problem}.", **usual | traits)

    def refusal(self, status: int, said: str) -> ServiceError | None:
        """Names a cause that the status does not tell by itself, from the reply's text."""
        for rule in map(dict, self.refusals):
            statuses, words = rule.pop("status", ".*"), rule.pop("said", "")
            if re.fullmatch(statuses, str(status)) and re.search(words, said, re.IGNORECASE):
                return self.error(remedy=rule.pop("remedy", "").format_map(vars(self)), **rule)
        return None

    def failure(self, response: httpx.Response, wait: float | None = None) -> ServiceError:
        """By the reply's text, or else by its status."""
        status, wait = response.status_code, retry_after(response) if wait is None else wait
        return self.refusal(status, response.text) or self.by_status(status, wait)

    def proxy_failed(self) -> ServiceError:
        remedy = "Check the address and the password in HTTPS_PROXY, and that the proxy allows this service."
        return self.error("unreachable", "could not be reached through the proxy", remedy)

    def not_reached(self, cause: Exception, bundle_setting: str = "SSL_CERT_FILE") -> ServiceError:
        # Each library wraps OpenSSL's words in its own.
        if "CERTIFICATE_VERIFY_FAILED" not in str(cause):
            return self.error("unreachable")
        remedy = (
            f"If a proxy inspects this machine's traffic, set {bundle_setting} to a file that holds its "
            f"certificate. Otherwise check the clock, and {self.address_setting} if it is set."
        )
        problem = "showed a certificate that this machine does not trust"
        return self.error("unreachable", problem, remedy, retryable=False)

    def by_status(self, status: int, retry_after: float | None = None) -> ServiceError:
        """What a status means when the service's own contract says nothing more."""
        if status in (408, 429) or status >= 500:
            return self.error("rate_limited" if status == 429 else "unavailable", retry_after=retry_after)
        if status in (401, 403) and self.key_remedy:
            return self.error("bad_key")
        if status in (402, 410):
            return self.error("out_of_credit" if status == 402 else "gone")
        if status == 407:
            return self.proxy_failed()
        if status in (400, 413, 422):
            remedy = "Its rules may have changed. Update Sameframe, and report this if it goes on."
        else:
            remedy = f"Check {self.address_setting} if it is set, and any proxy or firewall on the way."
        return self.error("refused", f"refused the request (HTTP {status})", remedy)


class ReplyModel(BaseModel):
    """Part of a reply. Unknown members are ignored, and a known one of the wrong type is an error."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class Envelope(ReplyModel):
    """A whole reply whose results may be absent. It must have a known member, or it is not this API's."""

    @model_validator(mode="after")
    def _is_recognisable(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("no known member")
        return self


def member(*path: str | int, default: object = None) -> Any:
    """A field of a ReplyModel that the reply has under another name, or deeper down."""
    return Field(default=default, validation_alias=AliasPath(str(path[0]), *path[1:]))


def parse(service: Service, shape: type[R], content: bytes, **json_options: Any) -> R:
    try:
        # Not pydantic's JSON reader, which refuses a whole reply for one title cut off inside an emoji.
        return shape.model_validate(json.loads(content, **json_options))
    except (ValueError, RecursionError):
        raise service.error("bad_reply") from None


def retry_after(response: httpx.Response) -> float | None:
    return retry_after_seconds(response.headers.get("Retry-After", ""))


@asynccontextmanager
async def network_call(service: Service, seconds: float) -> AsyncIterator[None]:
    """Limit the time of a whole call, which httpx's timeouts do not, and raise our errors for httpx's.

    The cause is dropped, since httpx quotes addresses and headers in its errors.
    """
    try:
        async with asyncio.timeout(seconds):
            yield
    except httpx.ProxyError:
        raise service.proxy_failed() from None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
        raise service.not_reached(error) from None
    except (TimeoutError, httpx.TimeoutException):
        raise service.error("timeout") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeEncodeError):
        raise service.error("bad_settings") from None
    except httpx.DecodingError:
        raise service.error("bad_reply") from None
    except httpx.HTTPError:
        raise service.error("dropped") from None


@dataclass(frozen=True)
class Api:
    """One address of a service. Its key goes in `headers`, since httpx logs addresses."""

    service: Service
    client: httpx.AsyncClient
    url: str
    headers: Mapping[str, str] = field(repr=False)

    async def send(self, seconds: float = REPLY_SECONDS, **request: Any) -> httpx.Response:
        """GET with `params`, or POST with `json`. A redirect is not followed: it would carry off the key."""
        async with network_call(self.service, seconds):
            return await self.client.request(
                "POST" if "json" in request else "GET",
                self.url,
                headers={"Accept": "application/json", **self.headers},
                timeout=httpx.Timeout(seconds, connect=CONNECT_SECONDS),
                follow_redirects=False,
                **request,
            )

    async def ask(self, shape: type[R], **request: Any) -> R:
        return self.read(shape, await self.send(**request))

    def read(self, shape: type[R], response: httpx.Response) -> R:
        if not response.is_success:
            raise self.service.failure(response)
        return parse(self.service, shape, response.content)


class Preloaded(Generic[T]):
    """A slow SDK's client, built in the background so that neither the start nor a first call waits."""

    # One thread for all: the SDKs share dependencies, and importing those from two threads can deadlock.
    _builder = ThreadPoolExecutor(1, thread_name_prefix="preload")

    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._future = self._builder.submit(build)

    async def get(self) -> T:
        """Raises what `build` raised. The next call then builds afresh."""
        if self._future.done():
            if self._future.exception() is None:
                return self._future.result()
            self._future = self._builder.submit(self._build)
        # Shielded, because other callers wait for the same build.
        return await asyncio.shield(asyncio.wrap_future(self._future))

    def close(self, close: Callable[[T], object]) -> None:
        """Close the client, now or as soon as it has been built."""
        self._future.add_done_callback(lambda built: built.exception() or close(built.result()))


def clean_text(text: str | None, limit: int = LONGEST_TEXT) -> str:
    """One bounded line, with no control characters or direction overrides."""
    return clipped(" ".join(_UNPRINTABLE.sub("", (text or "")[:_LONGEST_MARKUP]).split()), limit)


def strip_html(markup: str | None) -> str:
    """The text that a reader would see. Commons' templates add more, for programs, in hidden elements."""
    line = clean_text(markup, _LONGEST_MARKUP)
    if "<" not in line and "&" not in line:
        return clean_text(line)
    page = etree.HTML(f"<div>{line}", etree.HTMLParser(remove_comments=True, remove_pis=True))
    shown, walk = [], etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        shown.append(" " if element.tag in _BLOCKS else "")
        is_hidden = "hidden" in element.attrib or _INVISIBLE.search(element.get("style", ""))
        if event == "start" and (is_hidden or element.tag in ("style", "script")):
            walk.skip_subtree()
        else:
            shown.append((element.text if event == "start" else element.tail) or "")
    return clean_text("".join(shown))


def strip_operators(text: str) -> str:
    """`text` without what a search engine reads as a command: quotes, `site:`, `-word`, `!bang`, `OR`."""
    words = (word.lstrip("-+!") for word in _OPERATORS.sub(" ", text).split())
    return " ".join(word.lower() if word in ("AND", "OR", "NOT") else word for word in words if word)


def http_url(link: str | None) -> str:
    """An http(s) address as it was given, or "" for anything else."""
    link = (link or "").strip()
    if link.startswith("//"):
        link = f"https:{link}"
    if len(link) > LONGEST_LINK or _CONTROLS.search(link):
        return ""
    try:
        parts = urlsplit(link)
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.hostname else ""
