"""The interface to a language model, shared by the planner, annotations and reels."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from app.common.text import without_surrogates
from app.errors import InvalidAnswer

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

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))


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
    """Dollars for a million tokens, and how a model counts its tokens."""

    read: float
    written: float
    picture_tokens: int = 0
    """The most that one picture counts as."""
    sound_factor: int = 1
    """A token of sound costs this many of text."""
    thinking_tokens: int = THINKING_TOKENS

    def most(self, prompt: Prompt) -> float:
        """No tokeniser makes more than one token of a byte."""
        text = f"{prompt.system}{json.dumps(dict(prompt.schema))}{prompt.text}".encode()
        read: float = len(text) + _FRAMING_TOKENS * (len(prompt.parts) + 2)
        for part in prompt.media:
            sound_tokens = (part.seconds + 1) * _SOUND_TOKENS_PER_SECOND * self.sound_factor
            read += self.picture_tokens if part.is_picture else sound_tokens
        return self._usd(read, prompt.max_tokens + self.thinking_tokens)

    def of(self, prompt: Prompt, read: int | None, written: int | None, sound: int = 0) -> float:
        """By the tokens that a reply counts, of which `sound` is part of `read`. With none, the most."""
        if not read or written is None or min(read, written, sound) < 0:
            return self.most(prompt)
        return self._usd(read + sound * (self.sound_factor - 1), written)

    def _usd(self, read: float, written: float) -> float:
        return (read * self.read + written * self.written) / 1_000_000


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
