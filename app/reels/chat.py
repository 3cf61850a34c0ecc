"""Asking for a reel in the chat: "make a 20 second reel", "make it upright", "download the mp4".

The chat reads a plain length and a shape. Other words become the brief of a new reel, and any other change
is for the controls on the reel's card.
"""

import re
from dataclasses import asdict, dataclass
from typing import Self
from uuid import uuid4

from app.chains.views import SearchView
from app.chat.intents import FeatureIntent, pattern
from app.common.shapes import Shape
from app.reels.brief import TIME, plain_length
from app.reels.views import FrameFormat

_NOUN = r"(?P<noun>reel|video|film|movie|mp4|timeline|edl|otio)"
_REQUEST = pattern(
    r"(?:(?:now )?(?P<verb>make|create|cut|turn \w+ into|give|show|play|(?P<save>download|save|export)"
    r"|i (?:want|need|would like)|i['’]d like|(?:can|could) i (?:have|get))"
    r"(?: me| it| this)?(?: as)? )?(?:(?P<article>an?|another|(?P<same>the|my|this|that)) )?"
    rf"(?P<before>(?:(?!(?:to|from|between)\b)\S+ ){{0,9}}?){_NOUN}\b(?! (?-i:[A-Z]))(?: file| again)?"
    r"(?: of (?:it|this|that|the chain)(?: chain)?)?(?P<after>.*)"
)
_SHAPE = pattern(r"\b(?:(?P<upright>upright|vertical)|wide(?:screen)?(?![ -](?:shot|view|angle)))\b")
_FOR_THE_CONTROLS = pattern(
    r"make it (?:a bit |even |much )?(?:shorter|playful|\w+ as long)|(?:make it )?(?:a bit )?(?:longer|faster"
    r"|slower|calmer|no captions)|(?:linger|open|end) on .+|hold the .+|.*\b(?:the|my|this) reel\b.*"
)
_HELP = (
    "Here you can give the reel a length or a shape, such as “15 seconds” or “upright”, or say “download the "
    "mp4”. Its pace, captions, first and last shots, what it leaves out and each hop's time are under "
    "“Controls” on its card. To search for a chain with fewer hops, say “shorter”."
)


class ReelOrder(Shape):
    search_id: str
    seconds: int | float | None
    brief: str | None
    id: str | None = None
    """Send it as the reel's `orderId`, to find that reel again."""
    format: FrameFormat | None = None
    amends: bool = False
    """It is about the reel that is on screen, whose other controls stay as they are."""
    download: bool = False
    """An MP4 is wanted."""
    timeline: bool = False
    """Its `timeline.zip` is wanted."""


class ReelReply(Shape):
    reel: ReelOrder | None = None
    """The reel that was asked for. The chat does not start it."""


@dataclass(frozen=True)
class MakeReel(FeatureIntent):
    seconds: float | None = None
    brief: str | None = None
    format: FrameFormat | None = None
    amends: bool = False
    download: bool = False
    timeline: bool = False
    unclear: bool = False
    """It is about a reel, but asks for nothing that the chat can do."""

    phrase = "make a reel"
    reply_type = ReelReply

    @classmethod
    def parse(cls, text: str) -> Self | None:
        text = text.strip(" .,!?")
        if found := _REQUEST.fullmatch(text):
            noun, before = found["noun"].lower(), found["before"]
            seconds, shape, rest = _read(before, found["after"])
            # "Ada Film" is a name.
            if found["article"] or not rest or (seconds if before else found["verb"]):
                timeline = noun in ("timeline", "edl", "otio")
                download = not timeline and bool(found["save"] or noun == "mp4")
                if (amends := bool(found["same"]) or download or timeline) and rest:
                    return cls(unclear=True)
                return cls(seconds, rest or None, shape, amends, download, timeline)
        seconds, shape, rest = _read("", wish := re.sub("(?i)^make it ", "", text))
        if (seconds or shape) and not rest:
            return cls(seconds, None, shape, amends=True)
        # "Thirty Seconds to Mars" is a name, and "the 90s" are years.
        has_a_time = TIME.search(re.sub(r"the \d*0s\b", "", wish)) and (wish != text or wish[1:].islower())
        return cls(unclear=True) if has_a_time or _FOR_THE_CONTROLS.fullmatch(text) else None

    def answer(self, found: SearchView | None, latest: SearchView) -> tuple[str, ReelReply]:
        if not found:
            return _what_to_do(latest), ReelReply()
        fields = asdict(self)
        if fields.pop("unclear"):
            return _HELP, ReelReply()
        order = ReelOrder(search_id=found.id, id=str(uuid4()), **fields)
        what = "An MP4" if self.download else "A timeline" if self.timeline else "A reel"
        text = f"{what} of the chain from {found.person_a.name} to {found.person_b.name}."
        return text, ReelReply(reel=order)


def _read(before: str, after: str) -> tuple[float | None, FrameFormat | None, str]:
    """The length, the shape and the other words, from those before and after the word for the reel."""
    # A shape is plain before that word, or as a clause of its own. "Not upright" is neither.
    alone = (_SHAPE.fullmatch(clause.strip()) for clause in after.split(","))
    found = _SHAPE.search(before) or next(filter(None, alone), None)
    seconds, rest = plain_length(f"{before}reel {after.strip()}".replace(found[0] if found else "", "", 1))
    clauses = (" ".join(clause.split()) for clause in rest.replace("reel", "", 1).split(", "))
    whole = int(seconds) if seconds and seconds % 1 == 0 else seconds
    shape: FrameFormat | None = None if not found else "upright" if found["upright"] else "wide"
    return whole, shape, ", ".join(filter(None, clauses)).strip(" ,")


def _what_to_do(search: SearchView) -> str:
    if not search.ended:
        return "That search is still running. Once it has found a chain, ask for the reel again."
    ended = {"not_found": "found none within its budget", "cancelled": "was stopped before it found one"}
    why = ended.get(search.status, "failed before it found one")
    advice = "Say “keep going” to search on, or name two other people."
    return f"A reel tells a chain, and that search {why}. {advice}"


INTENT = MakeReel
