"""Any server with OpenAI's chat completions API: OpenAI itself, Ollama, vLLM, llama.cpp and OpenRouter.

They disagree about parameters and errors, and none can be asked in a standard way what its model takes.
So a request is sent in the form that most accept, and changed when the server names what it refuses.
"""

import base64
import json
import re
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import NonNegativeFloat, NonNegativeInt

from app.common.llm import THINKING_TOKENS, Medium, Price, Prompt, Reply, parse_json
from app.errors import InvalidAnswer, ServiceError
from app.providers.base import Api, Envelope, ReplyModel, Service, member, parse, retry_after

SERVICE = Service.named("openai")
# Dearer than most models, so that the spending cap errs on the safe side.
UNKNOWN_PRICE = Price(10, 50)

MAX_PICTURE_TOKENS = 4000
# This model bills a picture as 33 times as many of its cheap tokens as its siblings do.
_MAX_4O_MINI_PICTURE_TOKENS = 26_000
_SOUND_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
# llama.cpp unrolls `maxItems` into its grammar, and drops the whole grammar if that is too large.
_MAX_ENFORCED_ITEMS = 100

# Each family of models marks its thinking with tags of its own: `</think>`, `[/THINK]`, `<channel|>`.
_OPENING_TAG = re.compile(r"\A\s*(?:<\|?[\w:]+\|?>|\[[A-Z]+\]|◁\w+▷)")
_CLOSING_TAG = re.compile(r"</[\w:]+>|<\|?\w+\|>|\[/\w+\]|◁/\w+▷")
_OBJECT = re.compile(r"\{.*\}|```.*```", re.DOTALL)
_NO_PICTURES = re.compile(
    r"image input|not a multimodal model|not support (multimodal|images|vision)|at most 0 image"
    r"|image_url is only supported|unknown variant `image_url`"
)
_MESSAGE = ("choices", 0, "message")


class _Part(ReplyModel):
    text: str = ""


class _Reply(Envelope):
    content: str | list[_Part] | None = member(*_MESSAGE, "content")
    refusal: str | None = member(*_MESSAGE, "refusal")
    reasoning: str | None = member(*_MESSAGE, "reasoning")
    reasoning_content: str | None = member(*_MESSAGE, "reasoning_content")
    finish_reason: str | None = member("choices", 0, "finish_reason")
    read: NonNegativeInt | None = member("usage", "prompt_tokens")
    written: NonNegativeInt | None = member("usage", "completion_tokens")
    sound: NonNegativeInt | None = member("usage", "prompt_tokens_details", "audio_tokens")
    cost: NonNegativeFloat | dict[str, object] | None = member("usage", "cost")
    """OpenRouter's bill, in dollars. With `is_byok` it is only its fee."""
    is_byok: bool | None = member("usage", "is_byok")
    error: dict[str, object] | None = None


class OpenAICompatible:
    name = SERVICE.name

    def __init__(
        self,
        client: httpx.AsyncClient,
        *,
        model: str,
        url: str | None = None,
        key: str | None = None,
        vision: bool | None = None,
        price: Price | None = None,
        least_seconds: float = 0,
    ) -> None:
        """With `vision` None, the model is taken to see until the server refuses a picture."""
        address = f"{(url or SERVICE.url).removesuffix('/chat/completions')}/chat/completions"
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._api = Api(SERVICE, client, address, headers)
        self.model = model
        self._vision = vision
        self._has_given_price = price is not None
        self._price = replace(
            price or (Price(0, 0) if is_loopback(address) else UNKNOWN_PRICE),
            picture_tokens=_MAX_4O_MINI_PICTURE_TOKENS if "gpt-4o-mini" in model else MAX_PICTURE_TOKENS,
            sound_factor=16,
        )
        self._least_seconds = least_seconds
        self._refused_parameters: set[str] = set()
        self.sees = vision is not False

    def most_usd(self, prompt: Prompt) -> float:
        return self._price.most(_showing_schema(prompt))

    async def complete(self, prompt: Prompt) -> Reply:
        prompt = _showing_schema(prompt)
        try:
            response = await self._post(prompt)
        except ServiceError as error:
            if error.code == "timeout":
                error.remedy = "Use a faster model, or raise SAMEFRAME_OPENAI_TIMEOUT_SECONDS."
            raise
        if not response.is_success:
            raise self._failure(response.status_code, response, prompt)
        reply = parse(SERVICE, _Reply, response.content)
        if reply.error:
            # OpenRouter has sent its 200 before the model behind it fails.
            status = reply.error.get("code")
            raise self._failure(status if isinstance(status, int) else 502, response, prompt)
        text, thoughts = _answer(reply)
        if isinstance(reply.cost, float) and not (self._has_given_price or reply.is_byok):
            return Reply(text, reply.cost, thoughts)
        return Reply(text, self._price.of(prompt, reply.read, reply.written, reply.sound or 0), thoughts)

    async def _post(self, prompt: Prompt) -> httpx.Response:
        """A request that is refused for its form costs nothing, so sending it again is the same attempt."""
        refused = set(self._refused_parameters)
        seconds = max(prompt.timeout_seconds, self._least_seconds)
        while True:
            body = self._request(prompt, refused)
            response = await self._api.send(seconds, json=body)
            if not (part := _refused_part(response, body)) or part in refused:
                return response
            refused.add(part)
            # The other refusals may be of this prompt or this schema alone.
            if part in body:
                self._refused_parameters.add(part)

    def _request(self, prompt: Prompt, refused: set[str]) -> dict[str, Any]:
        # OpenAI's newer models refuse `max_tokens`, and Ollama ignores its successor without a word.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        request: dict[str, Any] = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": _user_content(prompt)},
            ],
            limit: prompt.max_tokens + (0 if "room_to_think" in refused else THINKING_TOKENS),
        }
        if "json_schema" not in refused:
            request["response_format"] = _schema_format(prompt)
        elif "json_object" not in refused:
            request["response_format"] = {"type": "json_object"}
        if "temperature" not in refused:
            request |= {} if prompt.temperature is None else {"temperature": prompt.temperature}
        elif "reasoning_effort" not in refused:
            # The models that take no temperature are those that think, by default for longer than we wait.
            request["reasoning_effort"] = "low"
        return request

    def _failure(self, status: int, response: httpx.Response, prompt: Prompt) -> ServiceError:
        said, kinds = response.text.lower(), {part.kind for part in prompt.media}
        # llama.cpp and Ollama refuse media with a 500, and OpenRouter with a 404, so the status says little.
        if "image" in kinds and _NO_PICTURES.search(said):
            self.sees = self._vision is True
            remedy = "Name one with vision in SAMEFRAME_OPENAI_MODEL, or set SAMEFRAME_OPENAI_VISION=false."
            return SERVICE.error("text_only", "has a model that takes no pictures", remedy)
        if refusal := SERVICE.refusal(status, said):
            return refusal
        if "audio" in kinds and (status == 400 or "audio" in said):
            remedy = "Leave the clips out, or name a model that hears in SAMEFRAME_OPENAI_MODEL."
            return SERVICE.error("no_sound", "has a model that takes no sound", remedy)
        if status in (400, 422):
            remedy = "Check SAMEFRAME_OPENAI_MODEL, and look for the reason in the server's own log."
            return SERVICE.error("refused", f"refused the request (HTTP {status})", remedy)
        return SERVICE.by_status(status, retry_after(response))


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _showing_schema(prompt: Prompt) -> Prompt:
    """Local servers make a grammar of the schema, and never show the model its names and descriptions."""
    schema = json.dumps(dict(prompt.schema), separators=(",", ":"))
    return replace(prompt, system=f"{prompt.system}\nThe answer must fit this JSON Schema: {schema}")


def _user_content(prompt: Prompt) -> str | list[dict[str, Any]]:
    if not prompt.media:
        # Some servers of text models take no list of parts.
        return prompt.text
    return [{"type": "text", "text": p} if isinstance(p, str) else _media_part(p) for p in prompt.parts]


def _media_part(media: Medium) -> dict[str, Any]:
    data = base64.b64encode(media.data).decode()
    if media.kind == "image":
        return {"type": "image_url", "image_url": {"url": f"data:{media.mime_type};base64,{data}"}}
    if media.mime_type not in _SOUND_FORMATS:
        raise SERVICE.error("no_sound", "takes sound only as WAV or MP3", "Convert the clip to one of those.")
    return {"type": "input_audio", "input_audio": {"data": data, "format": _SOUND_FORMATS[media.mime_type]}}


def _schema_format(prompt: Prompt) -> dict[str, Any]:
    """OpenAI enforces only a strict schema, and refuses to call one strict if it has an optional field."""
    strict = True

    def visit(node: dict[str, Any]) -> dict[str, Any]:
        nonlocal strict
        if node.get("type") == "object":
            all_required = set(node.get("required", ())) == set(node.get("properties", ()))
            strict &= all_required and node.get("additionalProperties") is False
        if node.get("type") == "array" and node.get("maxItems", 0) > _MAX_ENFORCED_ITEMS:
            del node["maxItems"]
        return node

    schema = json.loads(json.dumps(dict(prompt.schema)), object_hook=visit)
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": strict, "schema": schema}}


def _refused_part(response: httpx.Response, request: dict[str, Any]) -> str | None:
    """The part of the request that the server objects to, if the request can do without it."""
    if response.status_code not in (400, 422):
        return None
    said = response.text.lower()
    if (refusal := SERVICE.refusal(response.status_code, said)) and refusal.code == "too_long":
        return "room_to_think"
    if "max_tokens" in request and "max_completion_tokens" in said:
        return "max_tokens"
    if "response_format" in request and re.search("response_format|schema|json_object", said):
        return str(request["response_format"]["type"])
    return next(
        (name for name in ("reasoning_effort", "temperature") if name in request and name in said), None
    )


def _answer(reply: _Reply) -> tuple[str, str | None]:
    """The answer and the thoughts. A reply with no answer still has the status 200."""
    if reply.finish_reason == "error":
        raise SERVICE.error("unavailable", "failed while answering", billed=True)
    if reply.finish_reason == "length":
        raise SERVICE.error("cut_off", remedy="Ask for less at once, or give the model a longer context.")
    if reply.finish_reason == "content_filter" or reply.refusal:
        raise SERVICE.error("blocked")
    content = reply.content or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    thoughts = reply.reasoning or reply.reasoning_content or ""
    # A server that holds a model's thinking to the schema gets the whole answer there.
    if not text.strip() and _is_answer(thoughts):
        return thoughts, None
    inline_thoughts, text = _split_thinking(text)
    if not text.strip():
        raise SERVICE.error("empty_answer")
    return text.strip(), _OPENING_TAG.sub("", inline_thoughts).strip() or thoughts or None


def _split_thinking(text: str) -> tuple[str, str]:
    """A server with no parser for the model's thinking leaves it in front of the answer.

    The chat template may have opened it, so only its end can be relied on. That is the last closing tag,
    but for any that the answer quotes.
    """
    thoughts, answer = (text, "") if _OPENING_TAG.match(text) else ("", text)
    for tag in _CLOSING_TAG.finditer(text):
        if _is_answer(answer):
            break
        thoughts, answer = text[: tag.start()], text[tag.end() :]
    return thoughts, answer


def _is_answer(text: str) -> bool:
    """Whether it is one JSON object and nothing else."""
    try:
        parse_json(text)
    except InvalidAnswer:
        return False
    return _OBJECT.fullmatch(text.strip()) is not None
