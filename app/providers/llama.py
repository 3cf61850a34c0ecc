"""Llama 3.3 on Cloudflare Workers AI. It reads text only."""

import json
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import NonNegativeInt

from app.common.llm import Price, Prompt, Reply
from app.providers.base import VISION_REMEDY, Api, Envelope, Service, member

SERVICE = Service.named("llama")
PRICE = Price(0.293, 2.253, thinking_tokens=0)


class _Reply(Envelope):
    success: bool = True
    answer: str | dict[str, object] | list[object] | None = member("result", "response")
    """In JSON mode it may come already parsed."""
    read: NonNegativeInt | None = member("result", "usage", "prompt_tokens")
    written: NonNegativeInt | None = member("result", "usage", "completion_tokens")


class Llama:
    name = SERVICE.name
    model = SERVICE.model
    sees = False

    def __init__(
        self, client: httpx.AsyncClient, *, account_id: str, token: str, url: str | None = None
    ) -> None:
        address = f"{url or SERVICE.url}/accounts/{quote(account_id, safe='')}/ai/run/{SERVICE.model}"
        self._api = Api(SERVICE, client, address, {"Authorization": f"Bearer {token}"})

    def most_usd(self, prompt: Prompt) -> float:
        return PRICE.most(prompt)

    async def complete(self, prompt: Prompt) -> Reply:
        if prompt.media:
            raise SERVICE.error("text_only", "takes no pictures or sound", VISION_REMEDY)
        response = await self._api.send(prompt.timeout_seconds, json=_request(prompt))
        if not (reply := self._api.read(_Reply, response)).success:
            raise SERVICE.failure(response)
        text = json.dumps(reply.answer) if isinstance(reply.answer, dict | list) else reply.answer or ""
        if not text.strip():
            raise SERVICE.error("empty_answer")
        return Reply(text, PRICE.of(prompt, reply.read, reply.written))


def _request(prompt: Prompt) -> dict[str, Any]:
    request = {
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.text}],
        "max_tokens": prompt.max_tokens,
        "response_format": {"type": "json_schema", "json_schema": dict(prompt.schema)},
    }
    return request if prompt.temperature is None else request | {"temperature": prompt.temperature}
