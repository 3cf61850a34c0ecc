"""`sameframe doctor`, run as a user runs it, against stand-ins for every service."""

import asyncio
import json
import re
import textwrap
from contextlib import aclosing

import httpx
import pytest
from typer.testing import CliRunner

from app.cli import make_cli
from app.common.llm import new_uuid
from app.errors import BadSettings, ServiceError
from app.evidence.graph import Chain
from app.photos.scene_check import ModelSceneChecker
from app.planner import ModelPlanner
from app.providers.gemini import Gemini
from app.settings import load_settings
from app.store import Store
from tests.fakes.aws import SSO_PROFILES, rekognition_endpoint, write_aws_config
from tests.photos.drawings import encoded, scene
from tests.planner.fakes import ADA, BO, edge, task, wallet

KEY = "key-that-must-not-leak"
JPEG = encoded(scene(1))
# It serves as a plan and as a summary.
ANSWER = {
    "nextCandidates": ["Joe Biden"],
    "searchQueries": ["Joe Biden Angela Merkel"],
    "summary": "One hop.",
}


def wikidata(request):
    item = request.url.params.get("ids") or request.url.params.get("titles")
    return httpx.Response(200, json={"entities": {item: {"missing": ""}}} if item else {"search": []})


def answer_to(request, single_scene=False):
    uuids = re.findall(r"Image UUID: ([0-9a-f-]{36})", request.content.decode())
    verdicts = [{"_system_asset_source_uuid": uuid, "single_scene": single_scene} for uuid in uuids]
    return json.dumps({"document": {}, "per_image": verdicts} if uuids else ANSWER)


def gemini(request):
    candidate = {"finishReason": "STOP", "content": {"parts": [{"text": answer_to(request)}]}}
    return httpx.Response(200, json={"candidates": [candidate]})


def chat_completion(request, **options):
    return httpx.Response(200, json={"choices": [{"message": {"content": answer_to(request, **options)}}]})


@pytest.fixture(autouse=True)
def services(respx_mock, monkeypatch):
    monkeypatch.setattr("app.common.logs.configure_logs", lambda *_: None)
    for name in ("wikidata", "commons", "serper", "cloudflare", "gemini"):
        monkeypatch.setenv(f"SAMEFRAME_{name.upper()}_URL", f"https://{name}.example")
        respx_mock.route(host=f"{name}.example", name=name)
    respx_mock["wikidata"].mock(side_effect=wikidata)
    respx_mock["gemini"].mock(side_effect=gemini)
    respx_mock["cloudflare"].respond(json={"result": {"response": ANSWER}})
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
        services.get(image, name="image").respond(content=JPEG)
        file = {"pageid": 1, "imageinfo": [{"url": f"{image}?original", "thumburl": image, "width": 4000}]}
        services["commons"].respond(json={"query": {"pages": [file]}, "entities": {}})
        services["serper"].respond(json={"images": [{"imageUrl": image}]})
        yield endpoint


def doctor(*options):
    result = CliRunner().invoke(make_cli(), ["doctor", *options], catch_exceptions=False)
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
    assert re.match(
        r"This test costs at most \$0\.00\d, .*: 1 to rekognition, 1 to serper, 2 to llama", first
    )
    assert second == "Live mode, because SAMEFRAME_MODE says so."
    tested = ("database", "spending", "rekognition", "wikidata", "commons", "serper", "llama")
    assert health(result) == dict.fromkeys(tested, "ok") | {"settings": "note", ".env": "note"}
    assert (len(aws.requests), services["serper"].call_count, services["cloudflare"].call_count) == (1, 1, 2)
    assert result.exit_code == 0


def test_gemini_gets_the_requests_that_a_search_sends(aws, services, monkeypatch):
    def sent():
        """Everything but the user's message, which holds the people and the picture."""
        requests = [call.request for call in services["gemini"].calls]
        services["gemini"].calls.clear()
        return sorted(
            (r.url.path, r.headers["X-Server-Timeout"], str(json.loads(r.content) | {"contents": None}))
            for r in requests
        )

    async def as_a_search_does():
        async with httpx.AsyncClient() as client:
            model = Gemini(client, key=KEY, url="https://gemini.example")
            await ModelSceneChecker(model).check({new_uuid(): JPEG, new_uuid(): JPEG}, wallet())
            await ModelPlanner(model).plan(task(), wallet())
            await ModelPlanner(model).summarise(Chain((edge(ADA, BO, 99),)), wallet())

    monkeypatch.setenv("SAMEFRAME_GEMINI_API_KEY", KEY)

    result = doctor()
    by_doctor = sent()
    asyncio.run(as_a_search_does())

    assert re.search(r"^ok +gemini +A plan, a summary and a scene check: ", result.output, re.MULTILINE)
    assert len(by_doctor) == 3
    assert by_doctor == sent()


@pytest.mark.parametrize(
    ("telltale", "named"),
    [
        (b"select_next_expansion", "A plan"),
        (b"summarise_chain", "A summary"),
        (b"inlineData", "A scene check"),
    ],
)
def test_a_model_that_refuses_one_kind_of_request_fails(aws, services, monkeypatch, telltale, named):
    monkeypatch.setenv("SAMEFRAME_GEMINI_API_KEY", KEY)
    services["gemini"].mock(side_effect=lambda r: httpx.Response(400) if telltale in r.content else gemini(r))

    result = doctor()

    assert re.search(rf"^failed +gemini +{named}: Gemini refused", result.output, re.MULTILINE)
    assert result.output.endswith("To mend: gemini.\n")


@pytest.fixture
def local_server(aws, services, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_PLANNER", "openai")
    monkeypatch.setenv("SAMEFRAME_OPENAI_URL", "http://localhost:11434/v1")
    monkeypatch.setenv("SAMEFRAME_OPENAI_MODEL", "small")
    return services.post(path="/v1/chat/completions").mock(side_effect=chat_completion)


def test_a_local_server_costs_nothing_and_so_is_always_tested(local_server):
    result = doctor("--free")

    assert re.search(r"^ok +openai +A plan, a summary and a scene check: ", result.output, re.MULTILINE)
    assert "No prices" not in result.output


def test_a_remote_server_with_no_prices_is_counted_dear_and_told_so(local_server, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_OPENAI_URL", "https://models.example/v1")

    assert "No prices are set for small" in doctor("--free").output
    assert not local_server.called


@pytest.mark.parametrize(
    ("vision", "state", "calls"), [("", "note", 3), ("true", "failed", 3), ("false", "ok", 2)]
)
def test_a_model_that_takes_no_pictures_fails_only_if_it_was_said_to(
    local_server, monkeypatch, vision, state, calls
):
    monkeypatch.setenv("SAMEFRAME_OPENAI_VISION", vision)
    blind = httpx.Response(500, json={"error": {"message": "image input is not supported"}})
    local_server.mock(side_effect=lambda r: blind if b"image_url" in r.content else chat_completion(r))

    assert (health(doctor())["openai"], local_server.call_count) == (state, calls)


def test_a_model_that_passes_a_plain_collage_is_not_called_ok(local_server):
    local_server.mock(side_effect=lambda request: chat_completion(request, single_scene=True))

    assert re.search(r"^note +openai +A scene check: It took four", doctor().output, re.MULTILINE)


def test_it_says_what_quota_is_assumed_until_the_operator_says_otherwise(aws, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_GEMINI_API_KEY", KEY)
    doctor()

    assert "allow 20 calls a day, and up to 3 are used" in doctor("--free").output
    monkeypatch.setenv("SAMEFRAME_MODEL_CALLS_PER_DAY", "0")
    assert "quota" not in health(doctor("--free"))


@pytest.mark.parametrize(
    ("setting", "fetched", "state"),
    [("", True, "ok"), ("", False, "note"), ("true", False, "note"), ("false", True, None)],
)
def test_the_local_model_is_fetched_and_reported(aws, monkeypatch, setting, fetched, state):
    def load_network(on_progress):
        if not fetched:
            raise BadSettings("It could not be fetched.")

    monkeypatch.setenv("SAMEFRAME_SCREEN_CUTOUTS", setting)
    monkeypatch.setattr("app.photos.cutouts.load_network", load_network)
    monkeypatch.setattr("app.photos.cutouts.screen_with", lambda network: lambda image: None)

    result = doctor("--free")

    assert health(result).get("cutouts") == state
    assert ("huggingface.co" in result.output) == (not fetched)
    assert ("only the free screen guards" in result.output) == (setting == "false")


def test_an_answer_that_a_search_would_drop_is_not_called_ok(aws, services):
    services["cloudflare"].respond(json={"result": {"response": "Certainly!"}})

    result = doctor()

    assert health(result)["llama"] == "note"
    assert "a search would drop the answer, because it is not valid JSON" in result.output


@pytest.mark.parametrize("telltale", ["Barack", "incategory", "wbgetentities"])
def test_commons_fails_if_any_request_that_a_search_sends_does(aws, services, telltale):
    sound = services["commons"].return_value
    services["commons"].mock(side_effect=lambda r: httpx.Response(400) if telltale in str(r.url) else sound)

    assert doctor().output.endswith("To mend: commons.\n")


def test_a_free_service_that_is_busy_for_a_moment_passes(aws, services):
    busy = [httpx.Response(503)]
    services["wikidata"].mock(side_effect=lambda request: busy.pop() if busy else wikidata(request))

    assert health(doctor())["wikidata"] == "ok"


def test_a_download_that_is_no_picture_is_a_failure(aws, services):
    services["image"].respond(html="<html>This site is blocked.</html>")

    result = doctor()

    assert "web page" in result.output
    assert result.output.endswith("To mend: commons, serper.\n")


def test_it_says_where_it_looked_for_the_settings(aws, tmp_path):
    (tmp_path / ".env.txt").write_text("SAMEFRAME_CONTACT=ops@example.org")

    misnamed = doctor("--free").output
    (tmp_path / ".env.txt").rename(tmp_path / ".env")
    mended = doctor("--free").output

    assert f"There is no file {tmp_path / '.env'}," in misnamed
    assert f"Settings were read from {tmp_path / '.env'} " in mended


@pytest.mark.parametrize(
    ("mode", "said"), [("demo", "the demo does not use it"), ("live", "because AWS_ACCESS_KEY_ID is set too")]
)
def test_an_unused_profile_is_noticed(aws, monkeypatch, mode, said):
    write_aws_config(SSO_PROFILES[0])
    monkeypatch.setenv("SAMEFRAME_MODE", mode)
    assert "AWS_PROFILE" not in doctor("--free").output
    monkeypatch.setenv("AWS_PROFILE", "work")

    assert said in doctor("--free").output


def test_a_profile_that_is_signed_out_gets_the_command_that_signs_it_in(aws, monkeypatch):
    write_aws_config(SSO_PROFILES[1])
    monkeypatch.setenv("AWS_PROFILE", "work")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)

    result = doctor()

    assert "Run `aws sso login`" in result.output
    assert "not used" not in result.output
    assert result.output.endswith("To mend: rekognition.\n")


def test_commons_alone_is_told_which_source_to_add(aws, monkeypatch):
    assert "only image source" not in doctor("--free").output
    monkeypatch.delenv("SAMEFRAME_SERPER_API_KEY")

    assert "Set SAMEFRAME_SERPER_API_KEY" in doctor("--free").output


def test_what_is_billed_is_put_on_record_and_a_refusal_is_not(aws, services):
    services["cloudflare"].respond(403)

    doctor()

    spends = with_store(lambda store: store.spending.recent(2))
    assert [(o.service, o.calls, o.usd) for o in spends] == [("rekognition", 1, 0.001), ("serper", 1, 0.002)]
    assert with_store(lambda store: store.spending.today()) == 0.003


def test_a_model_is_charged_what_it_used_and_not_what_was_reserved(aws, services):
    usage = {"prompt_tokens": 10, "completion_tokens": 1}
    services["cloudflare"].respond(json={"result": {"response": ANSWER, "usage": usage}})

    doctor()

    spent = {each.service: each for each in with_store(lambda store: store.spending.recent(2))}
    assert spent["llama"].calls == 2
    assert 0 < spent["llama"].usd < 0.00002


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


def test_a_cooldown_is_shown_until_the_source_passes_its_test(aws, services):
    spent = ServiceError(
        "serper", "out_of_credit", "Serper has no credit.", remedy="Buy.", cooldown_seconds=600
    )
    with_store(lambda store: store.service_states.note("serper", spent))

    free = doctor("--free")

    assert free.output.startswith("This test costs nothing.")
    assert "Serper has no credit. Searches work around that until" in free.output
    assert not any([aws.requests, services["serper"].called, services["cloudflare"].called])

    assert health(doctor())["serper"] == "ok"
    assert not with_store(lambda store: store.service_states.in_cooldown("serper"))


def test_a_free_serper_account_is_noted_until_it_is_paid_for(aws, services):
    page = services["serper"].return_value
    refusal = httpx.Response(400, json={"message": "Query pattern not allowed for free accounts"})
    services["serper"].mock(side_effect=[refusal, page, page])

    found, remembered, paid_for = doctor(), doctor("--free"), doctor()

    assert found.exit_code == 0
    told = ["ten results a query in place of 100" in each.output for each in (found, remembered, paid_for)]
    assert told == [True, True, False]


def test_google_is_said_to_have_ended_and_is_asked_last(aws, services, monkeypatch):
    for name in ("API_KEY", "ENGINE_ID"):
        monkeypatch.setenv(f"SAMEFRAME_GOOGLE_{name}", KEY)
    services.get(host="customsearch.googleapis.com").respond(410)

    assert "Google image search has ended" in doctor().output
    assert load_settings().sources == ("commons", "serper", "google")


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
    assert health(result) == dict.fromkeys((".env", "settings", "wikidata", "commons"), "note") | {
        "database": "ok"
    }
    assert not services["serper"].called
    assert result.exit_code == 0
