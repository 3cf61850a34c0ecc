"""Amazon Rekognition's RecognizeCelebrities: the only judge of who is in a photo."""

import asyncio
import json
import os
import re
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from io import BytesIO
from typing import TYPE_CHECKING, Any

import httpx
from pydantic import Field
from socksio import ProtocolError as SocksError

from app.common.proxies import Proxies, Proxy
from app.common.rate_limits import RateLimiter
from app.errors import ServiceError
from app.evidence.people import Person
from app.evidence.photos import Box, Sighting
from app.providers.base import (
    CONNECT_SECONDS,
    REPLY_SECONDS,
    Preloaded,
    ReplyModel,
    Service,
    clean_text,
    member,
    parse,
)
from app.search.ports import Recognition

if TYPE_CHECKING:
    from botocore.awsrequest import AWSResponse
    from botocore.exceptions import BotoCoreError, ClientError
    from mypy_boto3_rekognition import RekognitionClient

SERVICE = Service.named("rekognition")
ACTION = "rekognition:RecognizeCelebrities"
IAM_POLICY = json.dumps(
    {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ACTION, "Resource": "*"}]}, indent=2
)
DEFAULT_REGION = "us-east-1"
MAX_BYTES = 5 * 1024 * 1024
THREADS = 32

_SSO_LOGIN = "Run `aws sso login`, with `--profile` and the name in AWS_PROFILE if that is set."
# It holds the account's number, and visitors see a search's error.
_ARN = re.compile(r"arn:aws\S+")
_WIKIDATA_URL = re.compile(r"(?:https?://)?(?:www\.)?wikidata\.org/wiki/(Q[1-9][0-9]{0,11})/?")
_IMDB_URL = re.compile(r"(?:https?://)?(?:www\.)?imdb\.com/name/(nm[0-9]{1,12})/?")


class _Box(ReplyModel):
    Left: float = 0
    Top: float = 0
    Width: float = 0
    Height: float = 0


class _Face(ReplyModel):
    BoundingBox: _Box | None = None


class _Celebrity(ReplyModel):
    Name: str | None = None
    Id: str | None = Field(default=None, max_length=64, pattern=r"^[\w-]*$")
    MatchConfidence: float | None = Field(default=None, ge=0, le=100)
    Urls: list[str] | None = None
    BoundingBox: _Box | None = member("Face", "BoundingBox")


class _Reply(ReplyModel):
    CelebrityFaces: list[_Celebrity] = []
    UnrecognizedFaces: list[_Face] = []


class Rekognition:
    name = SERVICE.name
    usd = 0.001

    def __init__(self, rate_limiter: RateLimiter) -> None:
        """The credentials and the region come from AWS's standard chain."""
        self.rate_limiter = rate_limiter
        self._client = Preloaded(_connect)
        # boto3 blocks. In a pool of its own, slow calls cannot hold up the decoding of pictures.
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="rekognition")

    async def recognise(self, jpeg: bytes) -> Recognition:
        if not 0 < len(jpeg) <= MAX_BYTES:
            raise SERVICE.error("bad_image")
        client = await self._client.get()
        body = await asyncio.get_running_loop().run_in_executor(self._threads, _call, client, jpeg)
        return _recognition(parse(SERVICE, _Reply, body))

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close(lambda client: client.close())


def _connect() -> "RekognitionClient":
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, NoCredentialsError

    config = Config(
        # Hidden retries would bypass the budget and the rate limit.
        retries={"mode": "standard", "total_max_attempts": 1},
        connect_timeout=CONNECT_SECONDS,
        read_timeout=REPLY_SECONDS,
        max_pool_connections=THREADS,
    )
    try:
        # boto3 reads every other standard name itself, but knows this one only as AWS_DEFAULT_REGION.
        session = boto3.Session(region_name=os.environ.get("AWS_REGION"))
        if (proxies := Proxies.from_environment()).by_scheme:
            _use_proxies(session, proxies)
        # A client keeps for good the credentials that it was built with, even if there were none.
        if session.get_credentials() is None:
            raise NoCredentialsError
        client = session.client("rekognition", session.region_name or DEFAULT_REGION, config=config)
    except BotoCoreError as error:
        raise _not_set_up(error) from None
    except ValueError:
        remedy = "Check AWS_ENDPOINT_URL_REKOGNITION and HTTPS_PROXY."
        raise SERVICE.error("bad_settings", "could not be set up", remedy) from None
    client.meta.events.register("after-call.rekognition.RecognizeCelebrities", _keep_body)
    return client


def _use_proxies(session: Any, proxies: Proxies) -> None:
    """Apply our proxy rules to a boto3 session, sign-ins included. Call it before the session makes a client.

    By itself boto3 ignores ALL_PROXY and the networks in NO_PROXY, and cannot speak SOCKS.
    """
    from botocore import exceptions as aws
    from botocore.httpsession import URLLib3Session

    bundle = session._session.get_config_variable("ca_bundle") or os.environ.get("REQUESTS_CA_BUNDLE")

    @cache
    def sender(proxy: Proxy | None) -> Callable[[Any], "AWSResponse"]:
        if proxy and proxy.url is None:
            raise aws.ProxyConnectionError(proxy_url=proxy.variable)
        if proxy and proxy.is_socks:
            certificates = ssl.create_default_context(cafile=bundle) if bundle else httpx.create_ssl_context()
            return partial(_through_socks, proxy, certificates)
        options: dict[str, Any] = {
            "verify": bundle or True,
            "proxies": dict.fromkeys(("http", "https"), str(proxy.url)) if proxy else None,
            "timeout": (CONNECT_SECONDS, REPLY_SECONDS),
        }
        return URLLib3Session(max_pool_connections=THREADS, **options).send

    def send(request: Any, **_: object) -> "AWSResponse":
        return sender(proxies.for_url(httpx.URL(request.url)))(request)

    session.events.register("before-send", send)


def _through_socks(proxy: Proxy, certificates: ssl.SSLContext, request: Any) -> "AWSResponse":
    from botocore import exceptions as aws
    from botocore.awsrequest import AWSResponse
    from urllib3 import HTTPResponse

    try:
        reply = httpx.request(
            request.method,
            request.url,
            headers={**request.headers, "Accept-Encoding": "identity"},
            content=request.body,
            proxy=proxy.url,
            verify=certificates,
            timeout=httpx.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
            trust_env=False,
        )
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SocksError):
        raise aws.ProxyConnectionError(proxy_url=proxy.variable) from None
    except httpx.TimeoutException:
        raise aws.ReadTimeoutError(endpoint_url=request.url) from None
    except httpx.HTTPError:
        raise aws.ConnectionClosedError(endpoint_url=request.url) from None
    headers: Any = reply.headers
    body = HTTPResponse(BytesIO(reply.content), preload_content=False)
    return AWSResponse(request.url, reply.status_code, headers, body)


def _keep_body(http_response: Any, parsed: dict[str, Any], **_: object) -> None:
    """botocore reads a page of HTML as a photo with no faces, so we check the body ourselves."""
    parsed["Body"] = http_response.content


def _call(client: "RekognitionClient", jpeg: bytes) -> bytes:
    from botocore import exceptions as aws
    from botocore.parsers import ResponseParserError

    try:
        reply: Any = client.recognize_celebrities(Image={"Bytes": jpeg})
    except aws.ClientError as error:
        raise _refusal(error) from None
    except aws.ReadTimeoutError:
        raise SERVICE.error("timeout") from None
    except aws.ConnectionError as error:
        raise _not_reached(error, client) from None
    except (aws.HTTPClientError, aws.IncompleteReadError):
        raise SERVICE.error("dropped") from None
    except aws.BotoCoreError as error:
        raise _not_set_up(error) from None
    except (ResponseParserError, AttributeError, LookupError, TypeError, ValueError):
        raise SERVICE.error("bad_reply") from None
    return bytes(reply["Body"])


def _not_set_up(error: "BotoCoreError") -> ServiceError:
    """With botocore's own reason, which is about this machine's files and never holds a key."""
    from botocore import exceptions as aws

    code, reason = "no_credentials", clean_text(_ARN.sub("…", str(error))).rstrip(".")
    if isinstance(error, aws.SSOError | aws.TokenRetrievalError):
        remedy = _SSO_LOGIN
    elif isinstance(error, aws.LoginError):
        remedy = "Run `aws login`, with `--profile` and the name in AWS_PROFILE if that is set."
    elif isinstance(error, aws.CredentialRetrievalError):
        # This one quotes another program's output, which could hold anything.
        reason = f"They could not be fetched from {clean_text(error.kwargs['provider'])}"
        remedy = "Run `aws sts get-caller-identity` to see why."
    elif isinstance(error, aws.NoCredentialsError | aws.PartialCredentialsError):
        remedy = "Put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in .env, or name a profile in AWS_PROFILE."
    else:
        code, remedy = "bad_settings", "Check AWS_REGION, AWS_PROFILE and the files in ~/.aws."
    problem = "has no usable credentials" if code == "no_credentials" else "could not be set up"
    return SERVICE.error(code, f"{problem}. {reason}", remedy)


def _not_reached(error: "BotoCoreError", client: "RekognitionClient") -> ServiceError:
    from botocore.exceptions import ProxyConnectionError
    from botocore.session import get_session

    if isinstance(error, ProxyConnectionError):
        return SERVICE.proxy_failed()
    # Only after a failure, since AWS may have added a region that this botocore does not list.
    region, offered = client.meta.region_name, get_session().get_available_regions("rekognition")
    is_standard = client.meta.partition == "aws" and client.meta.endpoint_url.endswith(".amazonaws.com")
    if is_standard and region not in offered:
        remedy = f"Set AWS_REGION to one of {', '.join(offered)}."
        return SERVICE.error("bad_settings", f"is not offered in the region {region}", remedy)
    return SERVICE.not_reached(error, "AWS_CA_BUNDLE")


def _refusal(error: "ClientError") -> ServiceError:
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 400)
    code = str(error.response.get("Error", {}).get("Code"))
    # A profile gets its keys by calls of its own, whose refusals say nothing about Rekognition.
    if error.operation_name != "RecognizeCelebrities" and status < 500:
        remedy = (
            _SSO_LOGIN
            if error.operation_name in ("CreateToken", "GetRoleCredentials")
            else "Check the profile in AWS_PROFILE. `aws sts get-caller-identity` shows AWS's reason."
        )
        problem = f"has no usable credentials, because AWS refused the profile's {error.operation_name} call"
        return SERVICE.error("no_credentials", problem, remedy)
    return SERVICE.refusal(status, code) or SERVICE.by_status(status)


def _recognition(reply: _Reply) -> Recognition:
    sightings = []
    others = [box for face in reply.UnrecognizedFaces if (box := _box(face.BoundingBox))]
    for celebrity in reply.CelebrityFaces:
        # With no box, there is no telling that two names are two faces.
        if not (box := _box(celebrity.BoundingBox)):
            continue
        if (person := _person(celebrity)) and celebrity.MatchConfidence is not None:
            sightings.append(Sighting(person, celebrity.MatchConfidence, box))
        else:
            others.append(box)
    return Recognition(tuple(sightings), tuple(others))


def _person(celebrity: _Celebrity) -> Person | None:
    name, urls = clean_text(celebrity.Name), celebrity.Urls or []
    wikidata_id = _only_id(_WIKIDATA_URL, urls)
    if not name or not (wikidata_id or celebrity.Id):
        return None
    return Person(name, wikidata_id, recognition_id=celebrity.Id or None, imdb_id=_only_id(_IMDB_URL, urls))


def _only_id(pattern: re.Pattern[str], urls: list[str]) -> str | None:
    """Two different ids prove neither."""
    ids = {match[1] for url in urls if (match := pattern.fullmatch(url.strip()))}
    return ids.pop() if len(ids) == 1 else None


def _box(box: _Box | None) -> Box | None:
    """A face at the edge of a picture has a box that runs over it."""
    if not box:
        return None
    left, width = _clamp(box.Left, box.Width)
    top, height = _clamp(box.Top, box.Height)
    return Box(left, top, width, height) if width > 0 and height > 0 else None


def _clamp(start: float, length: float) -> tuple[float, float]:
    inside = min(1.0, max(0.0, start))
    return inside, min(length - max(0.0, inside - start), 1 - inside)
