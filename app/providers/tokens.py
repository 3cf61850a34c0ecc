"""What a model's tokens cost, and the most that a prompt's text can hold."""

import json
from dataclasses import dataclass

from app.llm import Prompt

# Role markers and the like, for each message or part.
_FRAMING_TOKENS = 32


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    read: float
    written: float

    def of(self, read: float, written: float) -> float:
        return (read * self.read + written * self.written) / 1_000_000


def most_text_tokens(prompt: Prompt) -> int:
    """No tokeniser makes more than one token of a byte."""
    texts = [prompt.system, json.dumps(dict(prompt.schema)), *(p for p in prompt.parts if isinstance(p, str))]
    return sum(len(text.encode(errors="replace")) + _FRAMING_TOKENS for text in texts)
