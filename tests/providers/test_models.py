"""Gemini through the real SDK, and Llama."""

import asyncio
import base64
import json
import traceback
from dataclasses import replace

import httpx
import pytest

from app.common.llm import Medium, Prompt
from app.errors import ServiceError
from app.providers.gemini import Gemini
from app.providers.llama import Llama

KEY = "key-that-must-not-leak"
SCHEMA = {"type": "object", "properties": {"stop": {"type": "boolean"}}}
PROMPT = Prompt("You plan.", ("Pick a name.",), SCHEMA, max_tokens=500, temperature=0.2)
PICTURE = Medium("image", b"\xff\xd8\xff", "image/jpeg")


@pytest.fixture
def gemini(client):
    return Gemini(client, key=KEY)


@pytest.fixture
def llama(client):
    return Llama(client, account_id="acc/ount", token=KEY)


def answer(*parts, finish="STOP", **usage):
    content = {"role": "model", "parts": list(parts)}
    return {"candidates": [{"finishReason": finish, "content": content}], "usageMetadata": usage}


async def failure(model, prompt=PROMPT):
    with pytest.raises(ServiceError) as caught:
        await model.complete(prompt)
    assert caught.value.service == model.name
    assert model.name in caught.value.message.lower()
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return caught.value


async def test_gemini_is_sent_the_parts_in_order_with_our_key(client, respx_mock, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "a-search-key")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    address = "https://generativelanguage.googleapis.com/v1/models/gemini-3.5-flash-lite:generateContent"
    route = respx_mock.post(address).respond(json=answer({"text": "{}"}))

    await Gemini(client, key=KEY).complete(replace(PROMPT, parts=("First", PICTURE, "Last")))

    request = route.calls.last.request
    body = json.loads(request.content)
    first, picture, last = body["contents"][0]["parts"]
    assert request.headers["x-goog-api-key"] == KEY
    assert (first, last) == ({"text": "First"}, {"text": "Last"})
    assert base64.urlsafe_b64decode(picture["inlineData"]["data"]) == PICTURE.data
    assert body["systemInstruction"]["parts"] == [{"text": "You plan."}]
    assert body["generationConfig"]["responseJsonSchema"] == SCHEMA
    assert body["generationConfig"]["maxOutputTokens"] > 2000
    assert "temperature" not in body["generationConfig"]


async def test_gemini_keeps_thoughts_apart_and_charges_for_them(gemini, respx_mock):
    parts = {"text": "Hmm.", "thought": True}, {"text": '{"stop":'}, {"text": "false}"}
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 10, "thoughtsTokenCount": 90}
    respx_mock.route().respond(json=answer(*parts, **usage))

    reply = await gemini.complete(PROMPT)

    assert (reply.text, reply.thoughts) == ('{"stop":false}', "Hmm.")
    assert reply.usd == pytest.approx((1000 * 0.30 + 100 * 2.50) / 1e6)


async def test_gemini_with_no_usage_costs_the_most_that_it_could(gemini, respx_mock):
    respx_mock.route().respond(json=answer({"text": "{}"}))

    assert (await gemini.complete(PROMPT)).usd == gemini.most_usd(PROMPT)


async def test_the_dearest_reply_stays_within_what_was_reserved(gemini, respx_mock):
    """A token for each byte of text, nine tiles of picture, a minute of MP3, and all the output."""
    prompt = replace(
        PROMPT, parts=("語" * 1000, PICTURE, Medium("audio", bytes(960_000), "audio/mpeg", seconds=60))
    )

    def dearest(request):
        return httpx.Response(
            200,
            json=answer(
                {"text": "{}"},
                promptTokenCount=3100 + 9 * 258 + 60 * 32,
                promptTokensDetails=[{"modality": "AUDIO", "tokenCount": 60 * 32}],
                thoughtsTokenCount=json.loads(request.content)["generationConfig"]["maxOutputTokens"],
            ),
        )

    respx_mock.route().mock(side_effect=dearest)

    assert 0.9 * gemini.most_usd(prompt) < (await gemini.complete(prompt)).usd < gemini.most_usd(prompt)


async def test_an_unknown_model_is_priced_above_the_known_ones(client):
    unknown, dearest = (Gemini(client, key=KEY, model=name) for name in ("gemini-9", "gemini-4-hydrogen"))

    assert unknown.most_usd(PROMPT) > dearest.most_usd(PROMPT)


async def test_gemini_with_no_answer_is_a_billed_error(gemini, respx_mock):
    replies = [
        ({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "blocked"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "blocked"),
        (answer({"text": '{"sto'}, finish="MAX_TOKENS"), "cut_off"),
        (answer({"text": "Hmm.", "thought": True}), "empty_answer"),
        *((body, "bad_reply") for body in ({}, [], 7, {"candidates": 7}, answer({"text": 7}), "<html>")),
    ]

    for body, code in replies:
        respx_mock.route().respond(content=body if isinstance(body, str) else json.dumps(body))
        error = await failure(gemini)
        assert (error.code, error.billed, error.retryable) == (code, True, False), body


async def test_each_of_geminis_refusals_is_one_unbilled_attempt(gemini, respx_mock):
    refusals = [
        (
            429,
            [{"violations": [{"quotaId": "RequestsPerMinute"}]}, {"retryDelay": "17s"}],
            "rate_limited",
            17,
        ),
        (429, [{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}], "out_of_credit", None),
        (429, "Quota exceeded, limit: 0, model: x", "out_of_credit", None),
        (400, "API key not valid.", "bad_key", None),
        (400, "Invalid argument.", "refused", None),
        (403, "Denied.", "bad_key", None),
        (404, "NOT_FOUND: No such model.", "gone", None),
        (429, "You exceeded your current quota, check your plan and billing details.", "rate_limited", None),
        (503, "Overloaded.", "unavailable", None),
    ]

    for status, details, code, wait in refusals:
        respx_mock.route().respond(
            status, json={"error": {"code": status, "message": KEY, "details": details}}
        )
        error = await failure(gemini)
        assert (error.code, error.retry_after, error.billed) == (code, wait, False)
        assert error.retryable == (code in ("rate_limited", "unavailable"))

    assert len(respx_mock.calls) == len(refusals)


@pytest.mark.parametrize(
    ("status", "said", "code", "advice"),
    [
        (429, "Your prepayment credits are depleted.", "out_of_credit", "prepaid credit is spent"),
        (402, "Payment required.", "out_of_credit", "prepaid credit is spent"),
        (429, "Your project has exceeded its monthly spending cap.", "out_of_credit", "spending cap"),
        (429, "RequestsPerDayPerProject, limit: 0, model: x", "out_of_credit", "no free quota"),
        (400, "User location is not supported for the API use.", "unserved_location", "country"),
        (400, "User location is not supported without a billing account.", "unserved_location", "billing"),
        (403, "SERVICE_DISABLED", "disabled", "Generative Language API"),
        (400, "The input token count exceeds the maximum number of tokens allowed.", "too_long", "less"),
        (400, "Thinking level is not supported for this model.", "refused", "SAMEFRAME_GEMINI_MODEL"),
    ],
)
async def test_gemini_names_a_cause_that_neither_waiting_nor_the_address_mends(
    gemini, respx_mock, status, said, code, advice
):
    respx_mock.route().respond(status, json={"error": {"code": status, "message": said}})

    error = await failure(gemini)

    assert (error.code, error.retryable, error.billed) == (code, False, False)
    assert advice in error.remedy
    assert "URL" not in error.remedy


async def test_a_wrong_address_is_not_taken_for_an_unknown_model(gemini, respx_mock):
    respx_mock.route().respond(404, html="<h1>Not Found</h1>")

    assert "SAMEFRAME_GEMINI_URL" in (await failure(gemini)).remedy


@pytest.mark.parametrize(("ours", "sent"), [(0.5, "10"), (4, "10"), (10, "10"), (45, "45")])
async def test_gemini_is_never_sent_a_deadline_under_ten_seconds(gemini, respx_mock, ours, sent):
    route = respx_mock.route().respond(json=answer({"text": "{}"}))

    await gemini.complete(replace(PROMPT, timeout_seconds=ours))

    assert route.calls.last.request.headers["X-Server-Timeout"] == sent


async def test_a_proxy_variable_does_not_break_the_sdks_unused_client(client, respx_mock, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1080")
    respx_mock.route().respond(json=answer({"text": "{}"}))

    assert (await Gemini(client, key=KEY).complete(PROMPT)).text == "{}"


async def test_a_limit_on_items_is_put_in_words(gemini, respx_mock):
    tags = {"type": "array", "maxItems": 500, "description": "Tags."}
    schema = {"properties": {"maxItems": {"type": "integer"}, "rows": {"maxItems": 2, "items": tags}}}
    route = respx_mock.route().respond(json=answer({"text": "{}"}))

    await gemini.complete(replace(PROMPT, schema=schema))

    sent = json.loads(route.calls.last.request.content)["generationConfig"]["responseJsonSchema"]
    assert sent["properties"] == {
        "maxItems": {"type": "integer"},
        "rows": {
            "description": "The most items allowed is 2.",
            "items": {"type": "array", "description": "Tags. The most items allowed is 500."},
        },
    }


@pytest.mark.parametrize("body", ["<html>Bad gateway</html>", '{"error": "down"}', "[]"])
async def test_an_outage_is_one_whatever_its_body(gemini, llama, respx_mock, body):
    respx_mock.route().respond(502, content=body)

    assert [(await failure(model)).code for model in (gemini, llama)] == ["unavailable"] * 2


async def test_a_late_answer_may_have_been_billed(gemini, llama, respx_mock):
    async def never(_):
        await asyncio.Event().wait()

    respx_mock.route().mock(side_effect=never)

    for model in (gemini, llama):
        error = await failure(model, replace(PROMPT, timeout_seconds=0.02))
        assert (error.code, error.billed) == ("timeout", True)


async def test_llama_is_sent_the_bare_schema_and_a_token_limit(llama, respx_mock):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    route = respx_mock.post().respond(json={"success": True, "result": {"response": "{}", "usage": usage}})

    reply = await llama.complete(PROMPT)

    request = route.calls.last.request
    assert str(request.url).endswith(
        "/v4/accounts/acc%2Fount/ai/run/@cf/meta/llama-3.3-70b-instruct-fp8-fast"
    )
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert json.loads(request.content) == {
        "messages": [{"role": "system", "content": "You plan."}, {"role": "user", "content": "Pick a name."}],
        "max_tokens": 500,
        "temperature": 0.2,
        "response_format": {"type": "json_schema", "json_schema": SCHEMA},
    }
    assert reply.usd == pytest.approx((1000 * 0.293 + 100 * 2.253) / 1e6)


@pytest.mark.parametrize("response", [{"stop": False}, '{"stop": false}'])
async def test_llama_may_answer_with_an_object_or_a_string(llama, respx_mock, response):
    respx_mock.route().respond(json={"success": True, "result": {"response": response}})

    reply = await llama.complete(PROMPT)

    assert (reply.text, reply.usd) == ('{"stop": false}', llama.most_usd(PROMPT))


@pytest.mark.parametrize(
    ("status", "body", "code", "retryable", "billed"),
    [
        (200, {"result": {"response": None}}, "empty_answer", False, True),
        (200, {"result": {"response": " "}}, "empty_answer", False, True),
        (200, {"result": "x"}, "bad_reply", False, True),
        (200, {}, "bad_reply", False, True),
        (200, {"success": False, "errors": [{"code": 3040}]}, "unavailable", True, False),
        (429, {"errors": [{"code": 3040}]}, "unavailable", True, False),
        (429, {"errors": [{"code": 3036}]}, "out_of_credit", False, False),
        (429, {"errors": [{"code": 4006}]}, "out_of_credit", False, False),
        (408, {"errors": [{"code": 3007}]}, "unavailable", True, False),
        (413, {"name": "AiError", "internalCode": 5021}, "too_long", False, False),
        (400, {"errors": [{"code": 5007}]}, "gone", False, False),
        (403, {"errors": [{"code": 3023}]}, "disabled", False, False),
        (401, {"errors": [{"code": 10000, "message": KEY}]}, "bad_key", False, False),
        (500, {"errors": [{"message": "JSON Mode couldn't be met"}]}, "bad_answer", False, True),
    ],
)
async def test_llamas_failures(llama, respx_mock, status, body, code, retryable, billed):
    respx_mock.route().respond(status, json=body)

    error = await failure(llama)

    assert (error.code, error.retryable, error.billed) == (code, retryable, billed)


async def test_a_retired_llama_is_named_as_the_cause(llama, respx_mock):
    retired = {"errors": [{"message": "Model has been deprecated", "code": 5028}], "success": False}
    respx_mock.route().respond(410, json=retired | {"result": {}})

    error = await failure(llama)

    assert (error.code, error.retryable) == ("gone", False)
    assert "retired" in error.remedy
    assert "SAMEFRAME_PLANNER" in error.remedy


async def test_llama_refuses_a_picture_without_a_call(llama):
    assert (await failure(llama, replace(PROMPT, parts=("Look.", PICTURE)))).code == "text_only"
