"""`sameframe doctor`, run as a user runs it, against stand-ins for every service."""

import asyncio
import json
import textwrap
from contextlib import aclosing

import httpx
import pytest
from typer.testing import CliRunner

from app.cli import cli
from app.errors import ServiceError
from app.settings import load_settings
from app.store import Store
from tests.fakes.aws import rekognition_endpoint

KEY = "key-that-must-not-leak"


@pytest.fixture(autouse=True)
def services(respx_mock, monkeypatch):
    monkeypatch.setattr("app.logs.configure_logs", lambda *_: None)
    for name in ("wikidata", "commons", "serper", "cloudflare"):
        monkeypatch.setenv(f"SAMEFRAME_{name.upper()}_URL", f"https://{name}.example")
        respx_mock.route(host=f"{name}.example", name=name)
    respx_mock["wikidata"].respond(json={"search": []})
    respx_mock["cloudflare"].respond(json={"result": {"response": "{}"}})
    return respx_mock


@pytest.fixture
def aws(services, monkeypatch):
    """Puts Sameframe in live mode, with Serper and Llama."""
    with rekognition_endpoint() as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL_REKOGNITION", endpoint.url)
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, KEY)
        for name in ("SERPER_API_KEY", "CLOUDFLARE_API_TOKEN", "CLOUDFLARE_ACCOUNT_ID"):
            monkeypatch.setenv(f"SAMEFRAME_{name}", KEY)
        monkeypatch.setenv("SAMEFRAME_MODE", "live")
        monkeypatch.setenv("SAMEFRAME_TRUSTED_IMAGE_HOSTS", endpoint.url.removeprefix("http://"))
        image = f"{endpoint.url}/a.jpg"
        services.get(image, name="image").respond(content=b"\xff\xd8")
        services["commons"].respond(json={"query": {"pages": [{"pageid": 1, "imageinfo": [{"url": image}]}]}})
        services["serper"].respond(json={"images": [{"imageUrl": image}]})
        yield endpoint


def doctor(*options):
    result = CliRunner().invoke(cli, ["doctor", *options], catch_exceptions=False)
    assert KEY not in result.output
    return result


def health(result):
    rows = [
        line.split()[:2] for line in result.output.splitlines() if line.startswith(("ok", "note", "failed"))
    ]
    return {subject: state for state, subject in rows}


def with_store(work):
    async def run():
        async with aclosing(await Store.open(load_settings().database, mode="live")) as store:
            return await work(store)

    return asyncio.run(run())


def test_a_sound_set_up_passes_and_the_cost_comes_first(aws, services):
    result = doctor()

    first, second, *_ = result.output.splitlines()
    assert first.startswith("This test costs at most $0.003: one call each to rekognition, serper, llama.")
    assert second == "Live mode, because SAMEFRAME_MODE says so."
    tested = ("database", "spending", "rekognition", "wikidata", "commons", "serper", "llama")
    assert health(result) == dict.fromkeys(tested, "ok") | {"settings": "note"}
    assert (len(aws.requests), services["serper"].call_count, services["cloudflare"].call_count) == (1, 1, 1)
    assert result.exit_code == 0


def test_what_is_billed_is_put_on_record_and_a_refusal_is_not(aws, services):
    services["cloudflare"].respond(403)

    doctor()

    outlays = with_store(lambda store: store.spending.recent(2))
    assert [(o.service, o.calls, o.usd) for o in outlays] == [("rekognition", 1, 0.001), ("serper", 1, 0.001)]
    assert with_store(lambda store: store.spending.today()) == 0.002


def test_no_test_passes_the_daily_cap(aws, services, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_DAILY_SPEND_USD", "0")

    result = doctor()

    assert result.output.count("that would pass today's cap") == 3
    assert not any([aws.requests, services["serper"].called, services["cloudflare"].called])


def test_denied_access_prints_a_policy_that_can_be_pasted(aws):
    aws.refuse("AccessDeniedException", message=KEY)

    result = doctor()

    policy, _ = json.JSONDecoder().raw_decode(textwrap.dedent(result.output[result.output.index("{") :]))
    assert policy["Statement"] == [
        {"Effect": "Allow", "Action": "rekognition:RecognizeCelebrities", "Resource": "*"}
    ]
    assert result.exit_code == 3


def test_each_failure_has_its_remedy_and_hides_no_other(aws, services):
    services["serper"].respond(403, text=KEY)
    services["cloudflare"].mock(side_effect=httpx.ConnectError)

    result = doctor()

    assert "Check SAMEFRAME_SERPER_API_KEY." in result.output
    assert "Check the network" in result.output
    assert result.output.endswith("To mend: serper, llama.\n")


def test_photos_that_cannot_be_downloaded_are_a_failure(aws, services):
    services["image"].mock(side_effect=httpx.ConnectError)

    assert doctor().output.endswith("To mend: commons, serper.\n")


def test_a_resting_source_is_shown_until_it_passes_its_test(aws, services):
    spent = ServiceError("serper", "out_of_credit", "Serper has no credit.", remedy="Buy.", rest_seconds=600)
    with_store(lambda store: store.rests.begin(spent))

    free = doctor("--free")

    assert free.output.startswith("This test costs nothing.")
    assert "It is resting until" in free.output
    assert "Serper has no credit." in free.output
    assert not any([aws.requests, services["serper"].called, services["cloudflare"].called])

    assert "searches now use it again" in doctor().output
    assert with_store(lambda store: store.rests.current()) == {}


def test_a_bad_database_fails_and_the_free_services_are_still_tested(aws, monkeypatch, tmp_path):
    (tmp_path / "notes.db").write_text("This is not a database. " * 20)
    monkeypatch.setenv("SAMEFRAME_DATABASE_URL", f"sqlite:///{tmp_path}/notes.db")

    result = doctor()

    assert health(result).items() >= {"database": "failed", "commons": "ok", "rekognition": "note"}.items()
    assert not aws.requests
    assert result.exit_code == 3


def test_the_demo_is_sound_offline_and_spends_nothing(services, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_SERPER_API_KEY", KEY)
    for name in ("wikidata", "commons"):
        services[name].mock(side_effect=httpx.ConnectError)

    result = doctor()

    assert result.output.startswith("This test costs nothing.\nDemo mode, because there are no AWS keys")
    assert health(result) == {"settings": "note", "database": "ok", "wikidata": "note", "commons": "note"}
    assert not services["serper"].called
    assert result.exit_code == 0
