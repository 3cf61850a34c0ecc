"""Asking for a reel in the chat: "make a playful 20 second reel", "make it upright", "download the mp4"."""

import re
from dataclasses import asdict, dataclass
from typing import Self
from uuid import uuid4

from app.chains.views import SearchView
from app.chat.commands import pattern
from app.chat.intents import FeatureIntent
from app.chat.mentions import strip_punctuation
from app.common.shapes import Shape
from app.reels.framing import Format
from app.reels.wishes import read_wishes

_NOUN = r"(?P<noun>reel|video|film|movie|clip|montage|slideshow|mp4)"
_WORDS = r"(?P<before>(?:(?!(?:to|from|between|chain|link)\b)[\w.,:½-]+ ){0,9}?)"
_MAKE = r"(?:make|create|cut|render|give|build|generate|produce|turn (?:it|this|that) into)(?: me| it| us)?"
_WANT = (
    r"(?:i (?:want|need)|i(?:['’]d| would) (?:like|love)"
    r"|(?:can|could|may) (?:i|we) (?:have|get|see)|show me|do)"
)
_REEL = (
    pattern(rf"(?:now )?{_MAKE} (?:an? |the |another )?{_WORDS}{_NOUN}\b(?P<after>.*)"),
    pattern(
        rf"(?:now )?{_WANT}(?: to (?:make|see|have))? (?:an?|the|another) {_WORDS}{_NOUN}\b(?P<after>.*)"
    ),
    pattern(r"(?:an? |another )?(?P<before>)(?P<noun>reel|video|mp4)\b(?! (?-i:[A-Z]))(?P<after>.*)"),
)
_BARE = pattern(rf"(?:an? |another )?{_WORDS}{_NOUN}\b(?P<after>.*)")
_SAVE = r"(?:i (?:want|need) to |(?:how )?(?:can|do) i )?(?:download|save|export|get|send me)"
_THE_REEL = r"(?:the|my|this|that) (?:reel|video|film)"
_IT = rf"(?:it|this|that|{_THE_REEL})"
_DOWNLOAD = pattern(
    rf"{_SAVE}(?: {_IT} as)? (?:an? |the |my |this |that )?{_WORDS}{_NOUN}\b(?: file)?(?P<after>.*)"
)
_TIMELINE = pattern(
    rf"(?:{_SAVE}|give me|make) (?:an? |the |my )?(?:timeline|edl|otio|opentimelineio)(?: file)?"
    rf"|(?:{_SAVE}|send|open)(?: {_IT})?(?: as an? (?:timeline|edl|otio)(?: file)?"
    r"| (?:to|for|in|into) (?:adobe )?(?:premiere(?: pro)?|(?:davinci )?resolve|an editing program))"
)
_SHOW = pattern(rf"(?:show|play|replay|open)(?: me)? {_THE_REEL}(?: again)?")
_RESIZE = pattern(
    # "Make it shorter" is about the chain.
    rf"(?:make {_THE_REEL} |(?:make it )?(?!.*shorter))(?:a (?:bit|little) )?"
    r"(?P<how>longer|shorter|twice as long|half as long)"
)
_LENGTH_FACTORS = {"longer": 1.5, "shorter": 2 / 3, "twice as long": 2, "half as long": 0.5}
_CHANGE = pattern(rf"make (?:(?P<named>{_THE_REEL}),?|it) (?P<wish>.+)")
# Other wishes could be names or be about the search, such as "Rapid" and "start with Ada".
_WISH_ALONE = pattern(
    r"(?:linger|dwell|open|end)s? on .+|hold .+ (?:seconds?|secs?|minutes?|[\d.]+ ?s)\b.*"
    r"|(?:a (?:bit|little) )?(?:faster|slower|calmer)|more playful"
    r"|upright|vertical|horizontal|wide|widescreen|(?:no|without) captions"
)
_MENTION = pattern(r"\b(?:the|my|this|that) (?:reel|mp4|edit list)\b|^add (?:\w+ )?music\b|^(?:re)?cut it\b")
_HELP = (
    "I did not understand that. You can say “make a 30 second reel”, “make it faster”, “linger on the last "
    "hop” or “download the mp4”. A reel has buttons to stop it, to cut it again with your own audio, and to "
    "save its edit list."
)
_OF_THE_CHAIN = pattern(r"\b(?:out )?(?:of|from) (?:it|this|that|the chain)(?: chain)?\b(?=\W*$|,)")
_FORMAT_ALONE = pattern(r"(?:in |as )?(?:upright|vertical|portrait|wide|horizontal|landscape)")


class ReelOrder(Shape):
    search_id: str
    seconds: int | None
    """A length that is not whole stays in the brief."""
    brief: str | None
    id: str | None = None
    """Send it as the reel's `orderId`, to find that reel again."""
    format: Format | None = None
    amends: bool = False
    """It is about the search's latest reel: add its length and brief to that one's, if it has any."""
    download: bool = False
    """An MP4 is wanted."""
    timeline: bool = False
    """Its `timeline.zip` is wanted."""
    length_factor: float | None = None
    """For "longer" and "shorter": what to multiply the latest reel's length by."""


class ReelReply(Shape):
    reel: ReelOrder | None = None
    """The reel that was asked for. The chat does not start it."""


@dataclass(frozen=True)
class MakeReel(FeatureIntent):
    seconds: int | None
    brief: str | None
    format: Format | None = None
    amends: bool = False
    download: bool = False
    timeline: bool = False
    length_factor: float | None = None
    unclear: bool = False
    """It is about a reel, but asks for nothing that the chat can do."""

    phrase = "make a reel"
    reply_type = ReelReply

    @classmethod
    def parse(cls, text: str) -> Self | None:
        text = strip_punctuation(text)
        if (timeline := _TIMELINE.fullmatch(text)) or _SHOW.fullmatch(text):
            return cls(None, None, amends=True, timeline=bool(timeline))
        if resize := _RESIZE.fullmatch(text):
            return cls(None, None, amends=True, length_factor=_LENGTH_FACTORS[resize["how"].lower()])
        if wish := _change_in(text):
            return cls._of(wish, "", amends=True)
        if found := _DOWNLOAD.fullmatch(text):
            return cls._of(found["before"], found["after"], amends=True, download=True)
        found = next(filter(None, (each.fullmatch(text) for each in _REEL)), None)
        # With no verb, "Ada Film" could be a name. "Thirty second film" could not.
        if not found and (bare := _BARE.fullmatch(text)) and not read_wishes(bare["before"]).rest:
            found = bare if bare["before"] else None
        if not found:
            return cls(None, None, unclear=True) if _MENTION.search(text) else None
        mp4 = found["noun"].lower() == "mp4"
        return cls._of(found["before"], found["after"], amends=mp4, download=mp4)

    @classmethod
    def _of(cls, before: str, after: str, *, amends: bool, download: bool = False) -> Self:
        # The noun stays while the length is read: it tells "a 90s reel" from "the 90s".
        text = f"{before}reel{after}" if before.endswith(" ") else f"{before}{after}"
        wishes, seconds = read_wishes(text), None
        if wishes.length_span and float(wishes.seconds or 0).is_integer():
            start, end = wishes.length_span
            seconds, text = int(wishes.seconds or 0), text[:start] + " " * (end - start) + text[end:]
        if before.endswith(" "):
            text = text[: len(before)] + text[len(before) + len("reel") :]
        brief = " ".join(_OF_THE_CHAIN.sub("", text).split()).replace(" ,", ",")
        brief = re.sub(r"^(?:that|which|and)(?:['’]s| is)?(?: |$)", "", strip_punctuation(brief))
        # Another shape needs no new cut.
        if amends and _FORMAT_ALONE.fullmatch(brief):
            brief = ""
        return cls(seconds, brief or None, wishes.format, amends, download)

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


def _change_in(text: str) -> str | None:
    """What the message wishes of the latest reel, such as the "faster" of "make it faster"."""
    change = _CHANGE.fullmatch(text)
    if change and _REEL[0].fullmatch(f"make it {change['wish']}"):
        return None
    wishes = read_wishes(wish := change["wish"] if change else text)
    if change:
        # "Make it Bo" and "make it without Cy" are about the chain.
        about_a_reel = wishes.seconds or wishes.pace or wishes.playful or wishes.format or wishes.directions
        has_a_name = any(word.istitle() for phrase in wishes.rest for word in phrase.split())
        is_wish = change["named"] or _WISH_ALONE.fullmatch(wish) or (about_a_reel and not has_a_name)
    else:
        is_wish = _WISH_ALONE.fullmatch(text) or wishes.length_span == (0, len(text))
    return wish if is_wish else None


def _what_to_do(search: SearchView) -> str:
    if not search.ended:
        return "That search is still running. Once it has found a chain, ask for the reel again."
    ended = {"not_found": "found none within its budget", "cancelled": "was stopped before it found one"}
    why = ended.get(search.status, "failed before it found one")
    advice = "Say “keep going” to search on, or name two other people."
    return f"A reel tells a chain, and that search {why}. {advice}"


INTENT = MakeReel
