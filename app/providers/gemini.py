"""Gemini, through google-genai and our own HTTP client."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx

from app.common.llm import THINKING_TOKENS, Price, Prompt, Reply
from app.errors import ServiceError
from app.providers.base import Preloaded, Service, network_call, retry_after

if TYPE_CHECKING:
    from google.genai import Client, errors, types

URL = "https://generativelanguage.googleapis.com"
SERVICE = Service("gemini", "Gemini", "SAMEFRAME_GEMINI_URL", "Check SAMEFRAME_GEMINI_API_KEY.")
DEFAULT_MODEL = "gemini-3.5-flash-lite"
FREE_CALLS_PER_DAY = 20
"""The free tier's quota for most models."""

PRICES = {
    "gemini-3.1-flash-lite": Price(0.25, 1.50),
    "gemini-3.5-flash-lite": Price(0.30, 2.50),
    "gemini-3.6-flash": Price(1.50, 7.50),
    "gemini-3.8-flash": Price(1.50, 7.50),
    "gemini-4-hydrogen": Price(1.50, 7.50),
}
# Dearer than any model that we know, so that the spending cap errs on the safe side.
UNKNOWN_PRICE = Price(5, 25)

# The SDK sends its timeout to the server, which refuses a shorter one. Our own limit is kept outside the SDK.
SHORTEST_DEADLINE_SECONDS = 10

_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"([0-9]+(?:\.[0-9]+)?)s"')

# JSON Schema keywords that Gemini accepts, by the kind of value that each takes.
_PLAIN = {
    *("type", "required", "enum", "format", "title", "description", "propertyOrdering"),
    *("minItems", "minimum", "maximum", "$id", "$anchor", "$ref"),
}
_ONE_SCHEMA = {"items", "additionalProperties"}
_LIST_OF_SCHEMAS = {"anyOf", "oneOf", "prefixItems"}
# The keys of these are names, which may well be "pattern" or "default".
_NAMED_SCHEMAS = {"properties", "$defs"}


class Gemini:
    name = SERVICE.name
    sees = True

    def __init__(
        self, client: httpx.AsyncClient, *, key: str, model: str | None = None, url: str | None = None
    ) -> None:
        self.model = (model or DEFAULT_MODEL).removeprefix("models/")
        self._price = replace(PRICES.get(self.model, UNKNOWN_PRICE), picture_tokens=2400, sound_factor=4)
        # The "latest" aliases exist only in the beta API.
        version = "v1beta" if self.model.endswith("-latest") else "v1"
        self._sdk = Preloaded(partial(_connect, client, key, url or URL, version))

    def most_usd(self, prompt: Prompt) -> float:
        return self._price.most(prompt)

    async def complete(self, prompt: Prompt) -> Reply:
        sdk = await self._sdk.get()
        from google.genai import errors, types

        parts: list[types.PartUnionDict] = [
            part if isinstance(part, str) else types.Part.from_bytes(data=part.data, mime_type=part.mime_type)
            for part in prompt.parts
        ]
        generate = partial(sdk.aio.models.generate_content, model=self.model, config=self._config(prompt))
        try:
            async with network_call(SERVICE, prompt.timeout_seconds):
                response = await generate(contents=types.UserContent(parts))
        except errors.APIError as error:
            raise _failure(error) from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            # The SDK lets whatever a misshapen reply causes escape.
            raise SERVICE.error("bad_reply") from None
        text, thoughts = _answer(response)
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        sound = sum(d.token_count or 0 for d in usage.prompt_tokens_details or [] if d.modality == "AUDIO")
        written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        return Reply(text, self._price.of(prompt, usage.prompt_token_count, written, sound), thoughts or None)

    def _config(self, prompt: Prompt) -> "types.GenerateContentConfig":
        from google.genai import types

        deadline = max(prompt.timeout_seconds, SHORTEST_DEADLINE_SECONDS)
        # No temperature: Google has deprecated it, and announced that it will become an error.
        return types.GenerateContentConfig(
            system_instruction=prompt.system,
            response_mime_type="application/json",
            response_json_schema=supported_schema(prompt.schema),
            max_output_tokens=prompt.max_tokens + THINKING_TOKENS,
            thinking_config=types.ThinkingConfig(
                # Thinking levels came with Gemini 3.
                thinking_level=None if self.model.startswith("gemini-2") else types.ThinkingLevel.LOW,
                include_thoughts=prompt.include_thoughts or None,
            ),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            http_options=types.HttpOptions(timeout=round(deadline * 1000)),
        )


def _connect(client: httpx.AsyncClient, key: str, url: str, version: str) -> "Client":
    from google import genai

    options = genai.types.HttpOptions(
        base_url=url,
        api_version=version,
        httpx_async_client=client,
        # The SDK also builds a blocking client, which we never use. A proxy variable must not break that.
        client_args={"trust_env": False},
    )
    # Both are explicit, or the environment could swap in a search key or another Google service.
    return genai.Client(api_key=key, vertexai=False, http_options=options)


def _answer(response: "types.GenerateContentResponse") -> tuple[str, str]:
    """The answer and the thoughts. A reply with no answer still has the status 200."""
    if not response.candidates:
        is_blocked = response.prompt_feedback and response.prompt_feedback.block_reason
        raise SERVICE.error("blocked" if is_blocked else "bad_reply")
    candidate = response.candidates[0]
    if candidate.finish_reason != "STOP":
        raise SERVICE.error("cut_off" if candidate.finish_reason == "MAX_TOKENS" else "blocked")
    parts = (candidate.content and candidate.content.parts) or []
    text = "".join(part.text or "" for part in parts if not part.thought)
    if not text.strip():
        raise SERVICE.error("empty_answer")
    return text, "".join(part.text or "" for part in parts if part.thought)


def _failure(error: "errors.APIError") -> ServiceError:
    if not isinstance(response := error.response, httpx.Response):
        return SERVICE.error("bad_reply")
    status, said = response.status_code, response.text
    if 400 <= status < 500 and (refusal := _refusal(status, said)):
        return refusal
    delay = _RETRY_DELAY.search(said)
    return SERVICE.by_status(status, float(delay[1]) if delay else retry_after(response))


def _refusal(status: int, said: str) -> ServiceError | None:
    """One status has many causes, and only the text tells them apart. Waiting cures none of these."""
    other_model = f"SAMEFRAME_GEMINI_MODEL to a current model, such as {DEFAULT_MODEL}"
    if status in (402, 429) and (remedy := _spent_remedy(status, said)):
        return SERVICE.error("out_of_credit", remedy=remedy)
    if "location is not supported" in said or "not available in your country" in said:
        remedy = (
            "Turn on billing in Google AI Studio."
            if "billing" in said
            else "Run Sameframe in a country that Gemini serves, or remove SAMEFRAME_GEMINI_API_KEY."
        )
        return SERVICE.error("unserved_location", "is not offered in this machine's country", remedy)
    if status == 403 and ("SERVICE_DISABLED" in said or "API_KEY_SERVICE_BLOCKED" in said):
        remedy = "Allow the Generative Language API for this key, or make a new key in Google AI Studio."
        return SERVICE.error("disabled", "is switched off for this key", remedy)
    if status == 400 and ("API_KEY" in said or "API key" in said):
        return SERVICE.error("bad_key")
    if status == 413 or (status == 400 and "exceeds the maximum number of tokens" in said):
        return SERVICE.error("too_long")
    if status == 400:
        remedy = f"Set {other_model}. If the request has a schema of your own, simplify it."
        return SERVICE.error("refused", "refused the request (HTTP 400)", remedy)
    # A wrong base address is a 404 too, but its reply says nothing of a model.
    if status == 404 and "NOT_FOUND" in said:
        return SERVICE.error("gone", "does not know this model", f"Set {other_model}.")
    return None


def _spent_remedy(status: int, said: str) -> str | None:
    if "spending cap" in said:
        return "Raise the project's monthly spending cap in Google AI Studio."
    if status == 402 or "credits are depleted" in said:
        return "The prepaid credit is spent. Buy more in Google AI Studio."
    if re.search(r"limit: 0\b", said):
        return "This model has no free quota. Turn on billing in Google AI Studio, or choose another model."
    if "PerDay" in said:
        return "Today's quota is spent. Wait for tomorrow's, or turn on billing in Google AI Studio."
    return None


def supported_schema(schema: Any) -> Any:
    """The part of a JSON Schema that Gemini accepts. The caller enforces the rest on the answer."""
    if not isinstance(schema, Mapping):
        return schema
    kept: dict[str, Any] = {}
    for keyword, value in _restated(schema).items():
        if keyword in _NAMED_SCHEMAS:
            kept[keyword] = {name: supported_schema(part) for name, part in value.items()}
        elif keyword in _LIST_OF_SCHEMAS:
            kept[keyword] = [supported_schema(part) for part in value]
        elif keyword in _ONE_SCHEMA:
            kept[keyword] = supported_schema(value)
        elif keyword in _PLAIN:
            kept[keyword] = value
    if "$ref" in kept:
        return {keyword: value for keyword, value in kept.items() if keyword.startswith("$")}
    return kept


def _restated(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Say with a supported keyword what an unsupported one means, where that is possible."""
    restated = dict(schema)
    if len(parts := restated.get("allOf", ())) == 1 and isinstance(parts[0], Mapping):
        restated = {**parts[0], **restated}
    if "const" in restated:
        restated["enum"] = [restated["const"]]
    if "maxItems" in restated:  # Documented, but a large one gets a bare 400.
        most = f"The most items allowed is {restated['maxItems']}."
        restated["description"] = f"{restated.get('description', '')} {most}".strip()
    if "definitions" in restated:
        restated["$defs"] = {**restated["definitions"], **restated.get("$defs", {})}
    if "$ref" in restated:
        restated["$ref"] = restated["$ref"].replace("/definitions/", "/$defs/")
    return restated
