"""Llama 3.3 on Cloudflare Workers AI. It reads text only."""

import json
import re
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import NonNegativeInt

from app.common.llm import Price, Prompt, Reply
from app.errors import ServiceError
from app.providers.base import VISION_REMEDY, Endpoint, Envelope, Service, member

URL = "https://api.cloudflare.com/client/v4"
SERVICE = Service(
    "llama",
    "Llama on Workers AI",
    "SAMEFRAME_CLOUDFLARE_URL",
    "Check SAMEFRAME_CLOUDFLARE_ACCOUNT_ID, and that SAMEFRAME_CLOUDFLARE_API_TOKEN may use Workers AI.",
)
MODEL = "@cf/meta/llama-3.3-70b-instruct-fp8-fast"
PRICE = Price(0.293, 2.253, thinking_tokens=0)

# Some errors come in a list, each with a `code`, and some alone, with an `internalCode`.
_ERROR_CODE = re.compile(r'code"\s*:\s*([0-9]{4})\b')
_ALLOWANCE_SPENT = {3036, 4006}
_TOO_LONG = {3006, 5021}
_UNKNOWN_OR_RETIRED_MODEL = {3042, 5007, 5028}
_ACCOUNT_BLOCKED = 3023
_PASSING = {3007, 3008, 3040}


class _Reply(Envelope):
    success: bool = True
    answer: str | dict[str, object] | list[object] | None = member("result", "response")
    """In JSON mode it may come already parsed."""
    read: NonNegativeInt | None = member("result", "usage", "prompt_tokens")
    written: NonNegativeInt | None = member("result", "usage", "completion_tokens")


class Llama:
    name = SERVICE.name
    sees = False

    def __init__(
        self, client: httpx.AsyncClient, *, account_id: str, token: str, url: str | None = None
    ) -> None:
        address = f"{url or URL}/accounts/{quote(account_id, safe='')}/ai/run/{MODEL}"
        self._api = Endpoint(SERVICE, client, address, {"Authorization": f"Bearer {token}"}, _refusal)

    def most_usd(self, prompt: Prompt) -> float:
        return PRICE.most(prompt)

    async def complete(self, prompt: Prompt) -> Reply:
        if prompt.media:
            raise SERVICE.error("text_only", "takes no pictures or sound", VISION_REMEDY)
        response = await self._api.send(prompt.timeout_seconds, json=_request(prompt))
        if not (reply := self._api.read(_Reply, response)).success:
            raise self._api.failure(response.status_code, response)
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


def _refusal(status: int, said: str) -> ServiceError | None:
    codes = set(map(int, _ERROR_CODE.findall(said)))
    if "json mode couldn't be met" in said:
        return SERVICE.error(
            "bad_answer", "could not keep to the schema", "Simplify the schema.", billed=True
        )
    if codes & _ALLOWANCE_SPENT:
        remedy = "Wait until midnight UTC, or move to Cloudflare's paid Workers plan."
        return SERVICE.error("out_of_credit", remedy=remedy)
    if codes & _TOO_LONG or status == 413:
        return SERVICE.error("too_long")
    if codes & _UNKNOWN_OR_RETIRED_MODEL or status == 410:
        remedy = f"Cloudflare has retired {MODEL}. Set SAMEFRAME_PLANNER to another planner."
        return SERVICE.error("gone", "is no longer offered", remedy)
    if _ACCOUNT_BLOCKED in codes:
        remedy = "Ask Cloudflare's support why, or set SAMEFRAME_PLANNER to another planner."
        return SERVICE.error("disabled", "is blocked for this account", remedy)
    if codes & _PASSING:
        return SERVICE.error("unavailable")
    # Cloudflare answers 404 for an account that it does not know.
    return SERVICE.error("bad_key") if status == 404 else None
