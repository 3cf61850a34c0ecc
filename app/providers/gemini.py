"""Gemini, through google-genai and our own HTTP client."""

import json
import re
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx

from app.common.llm import THINKING_TOKENS, Price, Prompt, Reply
from app.errors import ServiceError
from app.providers.base import Preloaded, Service, network_call

if TYPE_CHECKING:
    from google.genai import Client, errors, types

SERVICE = Service.named("gemini")
FREE_CALLS_PER_DAY = 20
"""The free tier's quota for most models."""

# Dearer than any model that we know, so that the spending cap errs on the safe side.
UNKNOWN_PRICE = 5, 25

# The SDK sends its timeout to the server, which refuses a shorter one. Our own limit is kept outside the SDK.
SHORTEST_DEADLINE_SECONDS = 10

_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"([0-9]+(?:\.[0-9]+)?)s"')


class Gemini:
    name = SERVICE.name
    sees = True

    def __init__(
        self, client: httpx.AsyncClient, *, key: str, model: str | None = None, url: str | None = None
    ) -> None:
        self.model = (model or SERVICE.model).removeprefix("models/")
        self._price = Price(
            *SERVICE.prices.get(self.model, UNKNOWN_PRICE), picture_tokens=2400, sound_factor=4
        )
        # The "latest" aliases exist only in the beta API.
        version = "v1beta" if self.model.endswith("-latest") else "v1"
        self._sdk = Preloaded(partial(_connect, client, key, url or SERVICE.url, version))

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
            response_json_schema=json.loads(
                json.dumps(dict(prompt.schema)), object_hook=_describing_max_items
            ),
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
    delay = _RETRY_DELAY.search(response.text)
    return SERVICE.failure(response, float(delay[1]) if delay else None)


def _describing_max_items(part: dict[str, Any]) -> dict[str, Any]:
    """`maxItems` is documented, but a large one gets a bare 400. The caller enforces it on the answer."""
    if isinstance(part.get("maxItems"), int):
        most = f"The most items allowed is {part.pop('maxItems')}."
        part["description"] = f"{part.get('description', '')} {most}".strip()
    return part
