"""The adapter for OpenAI-compatible servers, against each server's own way of answering and refusing."""

import base64
import json
import traceback
from dataclasses import replace

import httpx
import pytest

from app.common.llm import Medium, Price, Prompt
from app.errors import ServiceError
from app.planner.questions import PLAN_SCHEMA
from app.providers.openai import OpenAICompatible

KEY = "key-that-must-not-leak"
SCHEMA = {"type": "object", "properties": {"stop": {"type": "boolean", "description": "Whether to stop."}}}
PROMPT = Prompt("You plan.", ("Pick", "a name."), SCHEMA, max_tokens=500, temperature=0.2)
PICTURE = Medium("image", b"\xff\xd8\xff\xfe", "image/jpeg")
WITH_PICTURE = replace(PROMPT, parts=("First", PICTURE, "Last"))
WITH_SOUND = replace(PROMPT, parts=("Listen", Medium("audio", bytes(80_000), "audio/wav", seconds=10)))
PRICE = Price(2, 8)


@pytest.fixture
def connect(client):
    return lambda **options: OpenAICompatible(client, **{"model": "small", "key": KEY, **options})


def answer(content="{}", finish="stop", usage=None, **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return httpx.Response(200, json={"choices": [choice], "usage": usage})


def refusal(status, message, **fields):
    return httpx.Response(status, json={"error": {"message": f"{message} {KEY}", **fields}})


def sent(route):
    return [json.loads(call.request.content) for call in route.calls]


async def failure(model, prompt=PROMPT):
    with pytest.raises(ServiceError) as caught:
        await model.complete(prompt)
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caught.value.remedy
    return caught.value


async def test_text_goes_as_one_string_and_the_model_is_shown_the_schema(connect, respx_mock):
    route = respx_mock.post("https://api.openai.com/v1/chat/completions").mock(answer())

    await connect().complete(PROMPT)

    [body] = sent(route)
    system, user = body["messages"]
    assert route.calls.last.request.headers["Authorization"] == f"Bearer {KEY}"
    assert user == {"role": "user", "content": "Pick\n\na name."}
    assert system["content"].startswith("You plan.")
    assert "Whether to stop." in system["content"]
    assert body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert (body["model"], body["temperature"]) == ("small", 0.2)
    assert body["max_tokens"] > 2000


@pytest.mark.parametrize("path", ["/v1", "/v1/chat/completions"])
async def test_a_local_server_needs_no_key_and_gets_media_in_order(connect, respx_mock, path):
    route = respx_mock.post("http://localhost:11434/v1/chat/completions").mock(answer())
    prompt = replace(PROMPT, parts=("First", PICTURE, "Then", Medium("audio", b"ID3", "audio/mpeg")))

    await connect(url=f"http://localhost:11434{path}", key=None).complete(prompt)

    assert "Authorization" not in route.calls.last.request.headers
    picture = f"data:image/jpeg;base64,{base64.b64encode(PICTURE.data).decode()}"
    assert sent(route)[0]["messages"][1]["content"] == [
        {"type": "text", "text": "First"},
        {"type": "image_url", "image_url": {"url": picture}},
        {"type": "text", "text": "Then"},
        {"type": "input_audio", "input_audio": {"data": "SUQz", "format": "mp3"}},
    ]


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        (PLAN_SCHEMA, True),
        (SCHEMA, False),
        (PLAN_SCHEMA | {"properties": PLAN_SCHEMA["properties"] | {"reason": SCHEMA}}, False),
    ],
)
async def test_only_a_schema_with_no_optional_field_is_called_strict(connect, respx_mock, schema, strict):
    route = respx_mock.route().mock(answer())

    await connect().complete(replace(PROMPT, schema=schema))

    assert sent(route)[0]["response_format"]["json_schema"] == {
        "name": "answer",
        "strict": strict,
        "schema": schema,
    }


async def test_a_limit_on_items_that_would_break_a_grammar_is_only_told(connect, respx_mock):
    route = respx_mock.route().mock(answer())
    fields = {"type": {"type": "array", "maxItems": 5000}, "maxItems": {"type": "array", "maxItems": 3}}

    await connect().complete(replace(PROMPT, schema={"type": "object", "properties": fields}))

    [body] = sent(route)
    enforced = body["response_format"]["json_schema"]["schema"]["properties"]
    assert enforced == fields | {"type": {"type": "array"}}
    assert "5000" in body["messages"][0]["content"]


async def test_what_a_reasoning_model_refuses_is_learned_once(connect, respx_mock):
    def reasoning_model(request):
        body = json.loads(request.content)
        if "max_tokens" in body:
            return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return refusal(400, "Unsupported value: 'temperature' does not support 0.2 with this model.")
        return answer()

    route, model = respx_mock.route().mock(side_effect=reasoning_model), connect()

    await model.complete(PROMPT)
    await model.complete(PROMPT)

    first, _, third, fourth = sent(route)
    assert third == fourth
    assert (third["max_completion_tokens"], third["reasoning_effort"]) == (first["max_tokens"], "low")


async def test_a_server_that_takes_no_schema_is_asked_for_json_and_then_for_nothing(connect, respx_mock):
    no_format = refusal(400, "This response_format type is unavailable now")
    route, model = respx_mock.route().mock(side_effect=[no_format, no_format, answer(), answer()]), connect()

    await model.complete(PROMPT)
    await model.complete(PROMPT)

    formats = [body.get("response_format", {}).get("type") for body in sent(route)]
    assert formats == ["json_schema", "json_object", None, "json_schema"]


async def test_a_short_context_is_left_no_room_to_think(connect, respx_mock):
    too_long = refusal(400, "This model's maximum context length is 4096 tokens.")
    route = respx_mock.route().mock(side_effect=[too_long, answer()])

    await connect().complete(PROMPT)

    assert sent(route)[1]["max_tokens"] == 500


async def test_a_server_that_refuses_everything_is_not_asked_for_ever(connect, respx_mock):
    route = respx_mock.route().mock(
        refusal(400, "max_completion_tokens, schema, temperature, reasoning_effort")
    )

    assert (await failure(connect())).code == "refused"
    assert route.call_count == 6


@pytest.mark.parametrize(
    ("reply", "thoughts"),
    [
        (answer(), None),
        (answer(reasoning="Hmm."), "Hmm."),
        (answer(reasoning_content="Hmm."), "Hmm."),
        (answer("<think>\nHmm.\n</think>{}"), "Hmm."),
        (answer("Hmm.\n</think>\n\n{}"), "Hmm."),
        (answer('<|channel>Perhaps {"stop": true}<channel|>{}'), 'Perhaps {"stop": true}'),
        (answer("[THINK]Say <b>no</b>.[/THINK]{}"), "Say <b>no</b>."),
        (answer('```json\n{"stop": true}\n```</thought>{}'), '```json\n{"stop": true}\n```'),
        (answer("", reasoning_content="{}"), None),
        (answer(None, reasoning="{}"), None),
        (answer(reasoning='{"stop": true}'), '{"stop": true}'),
        (answer([{"type": "thinking", "thinking": []}, {"type": "text", "text": "{}"}]), None),
    ],
)
async def test_thoughts_are_kept_apart_from_the_answer(connect, respx_mock, reply, thoughts):
    respx_mock.route().mock(reply)

    read = await connect().complete(PROMPT)

    assert (read.text, read.thoughts) == ("{}", thoughts)


@pytest.mark.parametrize("thinking", ["", "Hmm.</think>"])
async def test_a_tag_that_the_answer_quotes_stays_in_it(connect, respx_mock, thinking):
    respx_mock.route().mock(answer(thinking + '{"quote": "a </think> b"}'))

    assert (await connect().complete(PROMPT)).text == '{"quote": "a </think> b"}'


@pytest.mark.parametrize(
    ("options", "billed", "usd"),
    [
        ({"price": PRICE}, {}, 0.0028),
        ({"price": PRICE}, {"cost": 0.5}, 0.0028),
        ({"price": PRICE}, {"prompt_tokens_details": {"audio_tokens": 100}}, 0.0058),
        ({"price": PRICE, "url": "http://127.0.0.1:8080/v1"}, {}, 0.0028),
        ({}, {}, 0.015),
        ({}, {"cost": 0.0004}, 0.0004),
        ({}, {"cost": 0}, 0),
        ({}, {"cost": 0, "is_byok": True}, 0.015),
        ({"url": "http://127.0.0.1:8080/v1"}, {}, 0),
        ({"url": "http://[::1]:8080/v1"}, {}, 0),
        ({"url": "http://LOCALHOST/v1"}, {}, 0),
        ({"url": "http://localhost.example/v1"}, {}, 0.015),
    ],
)
async def test_the_price_is_the_operators_then_the_bill_then_a_high_one(
    connect, respx_mock, options, billed, usd
):
    respx_mock.route().mock(answer(usage={"prompt_tokens": 1000, "completion_tokens": 100, **billed}))

    assert (await connect(**options).complete(PROMPT)).usd == pytest.approx(usd)


async def test_with_no_usage_a_call_costs_the_most_that_it_could(connect, respx_mock):
    respx_mock.route().mock(answer())

    assert (await connect().complete(PROMPT)).usd == connect().most_usd(PROMPT) > 0


@pytest.mark.parametrize(("name", "picture_tokens"), [("gpt-4.1-nano", 2520), ("openai/gpt-4o-mini", 25_501)])
async def test_the_dearest_reply_stays_within_what_was_reserved(connect, respx_mock, name, picture_tokens):
    """A token for each byte of text, a picture 1,024 pixels square, and all the output."""

    def dearest(request):
        body = json.loads(request.content)
        read = len(body["messages"][0]["content"]) + len(json.dumps(SCHEMA)) + 3000 + picture_tokens
        return answer(usage={"prompt_tokens": read, "completion_tokens": body["max_tokens"]})

    respx_mock.route().mock(side_effect=dearest)
    model, prompt = connect(model=name, price=PRICE), replace(PROMPT, parts=("語" * 1000, PICTURE))

    assert 0.85 * model.most_usd(prompt) < (await model.complete(prompt)).usd < model.most_usd(prompt)


@pytest.mark.parametrize(
    "reply",
    [
        refusal(400, "Invalid content type. image_url is only supported by certain models."),
        refusal(400, "Multimodal data provided, but model does not support multimodal requests."),
        refusal(500, "this model is missing data required for image input"),
        httpx.Response(400, json={"object": "error", "message": "small is not a multimodal model"}),
        refusal(500, "image input is not supported - hint: you may need to provide the mmproj"),
        refusal(404, "No endpoints found that support image input"),
    ],
    ids=["openai", "ollama", "older ollama", "vllm", "llama.cpp", "openrouter"],
)
@pytest.mark.parametrize("vision", [None, True])
async def test_a_refused_picture_shows_that_the_model_does_not_see(connect, respx_mock, reply, vision):
    respx_mock.route().mock(reply)
    model = connect(vision=vision)
    assert model.sees

    error = await failure(model, WITH_PICTURE)

    assert (error.code, error.retryable, error.billed) == ("text_only", False, False)
    assert model.sees == bool(vision)


@pytest.mark.parametrize(
    ("reply", "code", "retryable", "billed"),
    [
        (refusal(401, "Incorrect API key provided:"), "bad_key", False, False),
        (refusal(429, "You exceeded your quota.", code="insufficient_quota"), "out_of_credit", False, False),
        (refusal(429, "Rate limit exceeded: free-models-per-day"), "out_of_credit", False, False),
        (refusal(402, "Insufficient credits"), "out_of_credit", False, False),
        (refusal(429, "Rate limit reached on requests per min"), "rate_limited", True, False),
        (refusal(403, "Your input was flagged"), "blocked", False, False),
        (refusal(403, "", code="unsupported_country_region_territory"), "unserved_location", False, False),
        (refusal(404, 'model "small" not found, try pulling it first'), "gone", False, False),
        (refusal(404, "The model `small` does not exist."), "gone", False, False),
        (refusal(400, "small is not a valid model ID"), "gone", False, False),
        (httpx.Response(404, text="404 page not found"), "refused", False, False),
        (refusal(400, "request exceeds the available context size"), "too_long", False, False),
        (
            refusal(400, "At most 1 image(s) may be provided in one request."),
            "too_many_pictures",
            False,
            False,
        ),
        (refusal(400, "You uploaded an unsupported image."), "refused", False, False),
        (refusal(503, "Loading model"), "unavailable", True, False),
        (refusal(200, "Provider returned error", code=502), "unavailable", True, False),
        (refusal(200, "Rate limited upstream", code=429), "rate_limited", True, False),
        (answer("{", finish="error"), "unavailable", True, True),
        (answer("{", finish="length"), "cut_off", False, True),
        (answer(None, finish="content_filter"), "blocked", False, True),
        (answer(None, refusal="I cannot help."), "blocked", False, True),
        (answer("<think>Hmm.</think>\n"), "empty_answer", False, True),
        (answer('<think>{"stop": true}</think>'), "empty_answer", False, True),
        (answer('<think>So: ```json {"stop": true}```'), "empty_answer", False, True),
        (answer("", reasoning='Perhaps ```json {"stop": true}```'), "empty_answer", False, True),
        (answer(7), "bad_reply", False, True),
        (httpx.Response(200, json={"choices": []}), "bad_reply", False, True),
        (httpx.Response(200, html="<html>Open WebUI</html>"), "bad_reply", False, True),
    ],
)
async def test_each_failure_is_named_and_none_is_taken_for_blindness(
    connect, respx_mock, reply, code, retryable, billed
):
    respx_mock.route().mock(reply)
    model = connect()

    error = await failure(model, WITH_PICTURE)

    assert (error.code, error.retryable, error.billed) == (code, retryable, billed)
    assert model.sees


@pytest.mark.parametrize(
    "reply",
    [
        refusal(400, "Content blocks are expected to be either text or image_url type."),
        refusal(500, "audio input is not supported - hint: you may need to provide the mmproj"),
        refusal(404, "No endpoints found that support input audio"),
    ],
)
async def test_a_model_that_refuses_sound_may_still_see(connect, respx_mock, reply):
    respx_mock.route().mock(reply)
    model = connect()

    assert (await failure(model, WITH_SOUND)).code == "no_sound"
    assert model.sees


async def test_sound_in_a_format_that_the_api_lacks_is_not_sent(connect):
    error = await failure(connect(), replace(PROMPT, parts=(Medium("audio", b"OggS", "audio/ogg"),)))

    assert "WAV or MP3" in error.message


async def test_a_slow_server_can_be_given_longer(connect, respx_mock):
    route = respx_mock.route().mock(side_effect=httpx.ReadTimeout)

    error = await failure(connect(least_seconds=90))

    assert route.calls.last.request.extensions["timeout"]["read"] == 90
    assert "SAMEFRAME_OPENAI_TIMEOUT_SECONDS" in error.remedy
