"""Reading a model's answer as JSON."""

import json
import math
import re
from typing import Any

_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class InvalidAnswer(ValueError):
    """A model's answer cannot be used. The message is ours and quotes none of it, so it is safe to log."""


def parse_json(text: str) -> dict[str, Any]:
    """The one JSON object in `text`, which may sit in a Markdown fence. Raises InvalidAnswer."""
    text = text.strip().removeprefix("\ufeff")
    if not text.startswith("{") and (fenced := _FENCE.match(text, max(text.find("```"), 0))):
        text = fenced[1]
    try:
        answer = json.loads(text, parse_constant=_finite, parse_float=_finite)
        # JSON can spell half a surrogate pair, which no database or reply can hold.
        json.dumps(answer, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise InvalidAnswer("it is not valid JSON") from None
    if not isinstance(answer, dict):
        raise InvalidAnswer("it is not a JSON object")
    return answer


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(literal)
    return number
