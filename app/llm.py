"""The interface to a language model, shared by the planner, annotations and reels."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from app.errors import InvalidAnswer
from app.text import without_surrogates

T = TypeVar("T")

# Thinking counts against a model's output limit, and a limit that it uses up gives no answer at all.
THINKING_TOKENS = 3072
_SOUND_TOKENS_PER_SECOND = 32
# Role markers and the like, for each message or part.
_FRAMING_TOKENS = 32
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Media:
    data: bytes
    mime_type: str
    seconds: float = 0
    """A clip's length, which its price depends on."""

    @property
    def is_picture(self) -> bool:
        return self.mime_type.startswith("image/")


@dataclass(frozen=True)
class Prompt:
    system: str
    parts: tuple[str | Media, ...]
    """The user message, in order. Media needs a model that `sees`."""
    schema: Mapping[str, Any]
    """JSON Schema for the answer. Models do not guarantee it, so the caller validates."""
    max_tokens: int = 1024
    """For the answer alone. An adapter adds what its model needs for thinking."""
    temperature: float | None = None
    """Ignored by a model that takes none."""
    include_thoughts: bool = False
    timeout_seconds: float = 20

    @property
    def media(self) -> list[Media]:
        return [part for part in self.parts if isinstance(part, Media)]


@dataclass(frozen=True)
class Reply:
    text: str
    """Unchecked model output. It may be fenced, cut off or not JSON at all."""
    usd: float
    thoughts: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", without_surrogates(self.text))
        object.__setattr__(self, "thoughts", self.thoughts and without_surrogates(self.thoughts))


@dataclass(frozen=True)
class Question(Generic[T]):
    """A prompt, and how its answer is read. A search and `doctor` ask the same ones."""

    prompt: Prompt
    read: Callable[[Reply], T]
    """Raises InvalidAnswer."""


class LanguageModel(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def sees(self) -> bool:
        """Whether it takes pictures, as far as is known. One that does may still refuse sound."""

    def most_usd(self, prompt: Prompt) -> float:
        """An upper bound on the price, reserved before the call."""

    async def complete(self, prompt: Prompt) -> Reply:
        """Make one attempt. Raises ServiceError, also for a blocked or empty answer."""


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    read: float
    written: float

    def of(self, read: float, written: float) -> float:
        return (read * self.read + written * self.written) / 1_000_000


def most_text_tokens(prompt: Prompt) -> int:
    """An upper bound on the prompt's tokens: no tokeniser makes more than one token of a byte."""
    texts = [prompt.system, json.dumps(dict(prompt.schema)), *(p for p in prompt.parts if isinstance(p, str))]
    return sum(len(text.encode()) + _FRAMING_TOKENS for text in texts)


def most_sound_tokens(clip: Media) -> float:
    return (clip.seconds + 1) * _SOUND_TOKENS_PER_SECOND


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
