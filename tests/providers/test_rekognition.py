"""The real boto3 client, against moto and against a loopback server."""

import asyncio
import base64
import hashlib
import json
import socket
import sys
import threading
import traceback

import pytest
from botocore.exceptions import EndpointConnectionError, ProxyConnectionError, SSLError
from moto import mock_aws
from moto.core.responses import ActionResult
from moto.rekognition.responses import RekognitionResponse

from app.common.rate_limits import LocalRateLimiter
from app.errors import ServiceError
from app.evidence.people import Person
from app.evidence.photos import Box, Sighting
from app.providers.rekognition import Rekognition
from app.search.ports import Recognition
from tests.fakes.aws import SSO_PROFILES, celebrity, face, rekognition_endpoint, write_aws_config

JPEG = b"\xff\xd8 a picture"
SECRET = "secret-that-must-not-leak"
KEYS = {"access_key_id": "AKIDEXAMPLE", "secret_access_key": SECRET}
BOX = Box(0.1, 0.2, 0.25, 0.5)


@pytest.fixture
def endpoint():
    with rekognition_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
async def connect(monkeypatch):
    opened = []

    def connect(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name.upper()}", value)
        opened.append(Rekognition(LocalRateLimiter(5, 1)))
        return opened[-1]

    yield connect
    for rekognition in opened:
        await rekognition.aclose()


@pytest.fixture
def rekognition(connect, endpoint):
    return connect(**KEYS, region="eu-west-1", endpoint_url=endpoint.url)


async def failure(rekognition, jpeg=JPEG):
    with pytest.raises(ServiceError, match="Rekognition") as caught:
        await rekognition.recognise(jpeg)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return caught.value


async def test_a_celebrity_becomes_a_sighting_with_their_ids(connect, monkeypatch):
    """The score is the match's, not the face's."""
    urls = ["www.imdb.com/name/nm9000001", "www.wikidata.org/wiki/Q900000001"]
    reply = {"CelebrityFaces": [celebrity(Urls=urls)], "UnrecognizedFaces": [face(left=0.5)]}
    monkeypatch.setattr(RekognitionResponse, "recognize_celebrities", lambda _: ActionResult(reply), False)

    with mock_aws():
        recognition = await connect(**KEYS).recognise(JPEG)

    ada = Person("Ada Example", "Q900000001", "2xQ7aB9", "nm9000001")
    assert recognition == Recognition((Sighting(ada, 96.5, BOX),), (Box(0.5, 0.2, 0.25, 0.5),))


async def test_the_request_is_signed_and_holds_the_picture(rekognition, endpoint):
    assert await rekognition.recognise(JPEG) == Recognition(())

    [(headers, body)] = endpoint.requests
    assert headers["X-Amz-Target"] == "RekognitionService.RecognizeCelebrities"
    assert headers["Authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/")
    assert "/eu-west-1/rekognition/aws4_request" in headers["Authorization"]
    assert base64.b64decode(json.loads(body)["Image"]["Bytes"]) == JPEG


async def test_what_is_not_given_comes_from_the_standard_chain(connect, endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "FROMENV")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-west-2")
    monkeypatch.setenv("AWS_ENDPOINT_URL_REKOGNITION", endpoint.url)

    await connect().recognise(JPEG)

    signature = endpoint.requests[0][0]["Authorization"]
    assert "FROMENV/" in signature
    assert "/us-west-2/" in signature


async def test_calls_overlap_without_blocking_the_event_loop(rekognition, endpoint):
    endpoint.before_reply = lambda barrier=threading.Barrier(4): barrier.wait(5)  # noqa: B008

    assert await asyncio.gather(*(rekognition.recognise(JPEG) for _ in range(4))) == [Recognition(())] * 4


async def test_a_box_is_clamped_and_one_outside_the_picture_is_no_face(rekognition, endpoint):
    faces = [face(-0.25, 0.75, 0.5, 0.5), face(left=1.2), face(left=-0.5), {}]
    endpoint.body = {"CelebrityFaces": [celebrity(Face=each) for each in faces]}

    [sighting] = (await rekognition.recognise(JPEG)).sightings

    assert sighting.box == Box(0, 0.75, 0.25, 0.25)


async def test_a_face_with_no_name_score_or_id_is_unrecognised(rekognition, endpoint):
    endpoint.body = {"CelebrityFaces": [celebrity(""), celebrity(confidence=None), celebrity(Id=None)]}

    assert await rekognition.recognise(JPEG) == Recognition((), (BOX,) * 3)


async def test_a_doubtful_link_gives_no_wikidata_id(rekognition, endpoint):
    two, foreign = ["wikidata.org/wiki/Q1", "wikidata.org/wiki/Q2"], ["x.example/wikidata.org/wiki/Q1"]
    endpoint.body = {"CelebrityFaces": [celebrity(Urls=two), celebrity(Urls=foreign)]}

    assert [s.person.id for s in (await rekognition.recognise(JPEG)).sightings] == ["rek:2xQ7aB9"] * 2


async def test_a_malformed_reply_is_not_a_photo_with_no_faces(rekognition, endpoint):
    bad_scores = [{"CelebrityFaces": [celebrity(confidence=c)]} for c in (199, -1, "99", True, float("nan"))]
    bad_types = [{"CelebrityFaces": faces} for faces in ({}, 7, [7], [celebrity(Urls="x")])]

    for endpoint.body in (b"<html>Sign in</html>", b"\xff", b"[]", *bad_scores, *bad_types):
        error = await failure(rekognition)
        assert (error.code, error.billed) == ("bad_reply", True), endpoint.body


async def test_each_refusal_is_one_unbilled_attempt(rekognition, endpoint):
    refusals = [
        ("InvalidImageFormatException", 400, "bad_image", False),
        ("ImageTooLargeException", 400, "bad_image", False),
        ("InvalidParameterException", 400, "bad_image", False),
        ("AccessDeniedException", 400, "access_denied", False),
        ("UnrecognizedClientException", 400, "bad_key", False),
        ("ExpiredTokenException", 400, "bad_key", False),
        ("SubscriptionRequiredException", 400, "not_in_plan", False),
        ("ProvisionedThroughputExceededException", 400, "rate_limited", True),
        ("ThrottlingException", 500, "rate_limited", True),
        ("InternalServerError", 500, "unavailable", True),
        ("SomethingNew", 400, "refused", False),
    ]

    for theirs, status, ours, retryable in refusals:
        endpoint.refuse(theirs, status, message=SECRET)
        error = await failure(rekognition)
        assert (error.code, error.retryable, error.billed) == (ours, retryable, False), theirs

    assert len(endpoint.requests) == len(refusals)


async def test_a_dropped_connection_may_have_been_billed(rekognition, endpoint):
    endpoint.body = None

    error = await failure(rekognition)

    assert (error.retryable, error.billed) == (True, True)


async def test_a_refused_connection_was_not_billed(connect):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = await failure(connect(**KEYS, endpoint_url=f"http://127.0.0.1:{deaf.getsockname()[1]}"))

    assert (error.code, error.retryable, error.billed) == ("unreachable", True, False)


async def test_a_picture_over_the_limit_is_not_sent(rekognition, endpoint):
    assert (await failure(rekognition, bytes(5 * 1024 * 1024 + 1))).code == "bad_image"
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("access", "code"),
    [
        ({}, "no_credentials"),
        ({"profile": "nobody"}, "bad_settings"),
        (KEYS | {"region": "a b"}, "bad_settings"),
    ],
)
async def test_a_bad_set_up_says_what_to_mend(connect, endpoint, access, code):
    error = await failure(connect(endpoint_url=endpoint.url, **access))

    assert (error.code, error.retryable) == (code, False)
    assert "AWS_" in error.remedy


async def test_a_profile_made_by_aws_login_works_once_the_user_has_signed_in(
    connect, endpoint, monkeypatch, tmp_path
):
    session = "arn:aws:iam::123456789012:user/ada"
    write_aws_config(f"[profile work]\nlogin_session = {session}")
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    rekognition = connect(profile="work", endpoint_url=endpoint.url)

    error = await failure(rekognition)

    assert "`aws login`" in error.remedy
    assert "login session" in error.message
    assert "123456789012" not in error.message

    keys = {"accessKeyId": "ASIAEXAMPLE", "secretAccessKey": SECRET, "sessionToken": "t", "accountId": "1"}
    token = dict.fromkeys(("refreshToken", "dpopKey", "clientId"), "x")
    token["accessToken"] = keys | {"expiresAt": "2999-01-01T00:00:00Z"}
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(token))

    await rekognition.recognise(JPEG)

    assert "Credential=ASIAEXAMPLE/" in endpoint.requests[0][0]["Authorization"]


@pytest.mark.parametrize("config", SSO_PROFILES)
async def test_a_profile_with_no_sso_session_names_the_command_that_starts_one(connect, endpoint, config):
    write_aws_config(config)

    error = await failure(connect(profile="work", endpoint_url=endpoint.url))

    assert (error.code, error.retryable) == ("no_credentials", False)
    assert "`aws sso login`" in error.remedy


async def test_a_refused_role_is_not_blamed_on_rekognition(connect, endpoint, monkeypatch):
    write_aws_config(
        "[profile work]\nrole_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = base\n"
        f"[profile base]\naws_access_key_id = AKIDEXAMPLE\naws_secret_access_key = {SECRET}"
    )
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", endpoint.url)
    endpoint.status = 403
    endpoint.body = b"<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>"

    error = await failure(connect(profile="work", region="us-east-1", endpoint_url=endpoint.url))

    assert "AssumeRole" in error.message
    assert "AWS_PROFILE" in error.remedy


async def test_the_output_of_a_credential_program_is_not_passed_on(connect, endpoint):
    write_aws_config(f"""[profile work]\ncredential_process = "{sys.executable}" -c "exit('{SECRET}')" """)

    error = await failure(connect(profile="work", endpoint_url=endpoint.url))

    assert "custom-process" in error.message


async def test_credentials_that_appear_later_are_used_without_a_restart(connect, endpoint):
    rekognition = connect(endpoint_url=endpoint.url)
    await failure(rekognition)
    write_aws_config(f"[default]\naws_access_key_id = AKIDEXAMPLE\naws_secret_access_key = {SECRET}")

    assert await rekognition.recognise(JPEG) == Recognition(())


@pytest.mark.parametrize(
    ("region", "raised", "advice", "retryable"),
    [
        ("eu-north-1", EndpointConnectionError(endpoint_url=""), "Set AWS_REGION to one of", False),
        ("eu-west-1", EndpointConnectionError(endpoint_url=""), "Check the network", True),
        ("eu-west-1", ProxyConnectionError(proxy_url=""), "password in HTTPS_PROXY", True),
        ("eu-west-1", SSLError(endpoint_url="", error="CERTIFICATE_VERIFY_FAILED"), "AWS_CA_BUNDLE", False),
    ],
)
async def test_no_connection_gets_the_advice_that_fits(
    connect, monkeypatch, region, raised, advice, retryable
):
    def send(*_):
        raise raised

    monkeypatch.setattr("botocore.httpsession.URLLib3Session.send", send)

    error = await failure(connect(**KEYS, region=region))

    assert advice in error.remedy
    assert error.retryable == retryable
