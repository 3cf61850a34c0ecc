"""Reads a message with patterns alone. It looks nothing up and never raises."""

import re
import unicodedata
from collections.abc import Callable

from app.chat.intents import (
    Again,
    Ask,
    Correct,
    Help,
    Intent,
    MoveEnd,
    Pair,
    Reel,
    Relationship,
    Stop,
    Why,
    Without,
)
from app.chat.splits import has_arrow, pairs_in, tidy
from app.evidence.names import fold

LONGEST_MESSAGE = 600
_MOST_WORDS_IN_A_NAME = 8


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# Some small words also begin names: So Ji-sub, Ok Taec-yeon, You Yong.
_NO_CAPITAL = r"(?-i:(?! [A-Z]))"
_OPENING = _pattern(
    rf"^(?:(?:please|okay|hey|hello|and|but|(?:so|ok|hi){_NO_CAPITAL}|(?:can|could|would) you|let['’]?s"
    r"|i['’]d like to)[,!]? )+"
)
_CLOSING = _pattern(r"(?:,? (?:please|thanks|thank you|for me|instead))*[ ?!]*$")

_FIND = r"(?:(?:find|show|give|get|try|look for|make it|is there|any) )?(?:me )?(?:an? |something )?"
_CHAIN = r"(?:one|chain|way|route|path|link|connection)"

# These are matched against the whole folded message.
_COMMANDS: tuple[tuple[re.Pattern[str], Intent], ...] = (
    (
        _pattern(r"(?:stop|cancel|halt|abort|enough|never ?mind)(?: (?:it|that|now|(?:the )?search\w*))?"),
        Stop(),
    ),
    (
        _pattern(rf"{_FIND}(?:short(?:er|est)|fewer (?:hops|steps)|more direct)(?: {_CHAIN})?"),
        Again("shorter"),
    ),
    (_pattern(rf"{_FIND}(?:strong(?:er|est)|better|more confident)(?: {_CHAIN})?"), Again("stronger")),
    (_pattern(rf"{_FIND}(?:another|different|other|alternative|one more)(?: {_CHAIN})?"), Again("another")),
    (
        _pattern(
            r"keep (?:on )?(?:going|looking|searching|trying)|continue|(?:go|carry) on|(?:try )?again|retry"
        ),
        Again("any"),
    ),
    (_pattern(rf"(?:why|explain)(?: (?:this|that|them|these|those)(?: {_CHAIN}| people)?)?"), Why(None)),
    (_pattern(r"(?:this|that|the) (?:photo|picture) is wrong|wrong (?:photo|picture)"), Correct(wrong=True)),
    (_pattern(r"put (?:it|(?:this|that|the) (?:photo|picture)) back|undo"), Correct(wrong=False)),
    (_pattern(r"|help(?: me)?|hi|hey|hello|thanks|thank you|ok|okay|yes|no"), Help()),
)

_LINKED = r"(?:linked|connected|joined)"
_LEAD_IN = _pattern(
    rf"^(?:now )?(?:{_FIND}(?:what(?: is|['’]s) )?(?:the |an? )?(?:shortest |photo )?"
    r"(?:chain|path|route|link|connection|degrees(?: of separation)?)s? (?:between|from|linking|connecting)"
    r"|how (?:do|can|would) (?:i|you|we) (?:get|go|connect|link)(?: from)?"
    r"|how many (?:hops|steps|photos|degrees(?: of separation)?) (?:between|from|separate)"
    r"|what (?:connects|links)|(?:get|go) from|(?:what|how) about"
    r"|connect|link|join|find|search(?: for)?|show me|from|between|try|now):? "
)
_QUESTIONS = (
    _pattern(rf"(?:how (?:is|are|was)|how['’]s|is|was) (?P<a>.+?) {_LINKED} (?:to|with) (?P<b>.+)"),
    _pattern(r"how (?:does|do) (?P<a>.+?) (?:connect|link) (?:to|with) (?P<b>.+)"),
    _pattern(r"how (?:far|close) is (?P<a>.+?) (?:from|to) (?P<b>.+)"),
    _pattern(rf"(?:how )?(?:are|were|do) (?P<both>.+?) (?:{_LINKED}|connect|link)"),
)

_BOND = (
    r"(?:(?:good |best |close )?friends?|married|dating|dated?|related|an? (?:couple|item)|in love|lovers"
    r"|rivals|colleagues|siblings|close|together|knows?|knew|meet|met|likes?|hates?|marry|work(?:ed)?"
    r"|enemies|collaborated?|get (?:on|along)|in a relationship)"
)
_ASKING = r"(?:(?:how(?: well)?|when|where|why) )?(?:are|were|is|was|do|does|did|has|have)"
_REALLY = r"(?:ever |really |actually |still )?"
_RELATIONSHIPS = (
    _pattern(
        rf"{_ASKING} (?P<both>.+?) {_REALLY}{_BOND}(?: (?:with |to )?(?:each other|one another|together))?"
    ),
    _pattern(rf"{_ASKING} (?P<a>.+?) {_REALLY}(?:an? )?{_BOND}(?: with| to| of)? (?P<b>.+)"),
    _pattern(r".*\b(?:relationship|friendship)\b(?: (?:between|of) (?P<both>.+)|.*)"),
)
_PRONOUNS = frozenset({"they", "them", "he", "she", "him", "her", "it", "this", "that", "you", "these two"})

_AVOIDING = r"(?:without|avoid(?:ing)?|exclud(?:e|ing)|skipping|leave out|not (?:via|through))"
_WITHOUT = _pattern(rf"(?:(?:now|try|again|do it|same|but),? )*{_AVOIDING} (?:going through |using )?(.+)")
_TRAILING_WITHOUT = _pattern(rf",? (?:but )?{_AVOIDING} (?:going through |using )?")
_WHY = _pattern(
    r"(?:why|explain)(?: (?:did you|do you))?(?: (?:pick|choose|try|use|go|is|was|not))?"
    r"(?: (?:through|via))? (.+?)(?: (?:there|here|chosen|picked|in (?:it|there|the chain)))?"
)
_MOVE_END = _pattern(r"(?:(?:now|then|what about|how about),? )?(?:go |start )?(to|from) (.+)")
_REEL = _pattern(
    r"(?:(?:make|create|cut|render|give|turn (?:it|this|that) into)(?: me| it)? )?(?:an? |the )?"
    r"(?P<before>(?:[\w-]+,? ){0,6}?)(?:reel|video|film|movie|clip)\b(?P<after>.*)"
)
_REEL_VERB = _pattern(r"(?:make|create|cut|render|give|turn)\b|(?:an? )?(?:\d+\W?\w* )?(?:reel|video)\b")
_LENGTH = _pattern(
    r"(?:\b(?:of|in|for|lasting) )?\b(\d{1,4}|one)[ -]?(s|secs?|seconds?|mins?|minutes?)\b(?: long)?"
)
_CHATTER = _pattern(
    rf"(?:what|who|when|where|which|how|is|are|does|did|tell|write|give|(?:i|you|my|it){_NO_CAPITAL})\b(?![.-])"
)


def parse(message: str) -> Intent:
    text = _CLOSING.sub("", _OPENING.sub("", _plain(message[:LONGEST_MESSAGE])))
    folded = fold(text)
    for pattern, intent in _COMMANDS:
        if pattern.fullmatch(folded):
            return intent
    readers: tuple[Callable[[str], Intent | None], ...] = (_reel, _question, _relationship, _follow_up)
    return next(filter(None, (read(text) for read in readers)), None) or _names(text)


def _plain(message: str) -> str:
    """Single spaces, and no control characters or lone surrogates."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in message).split())


def _reel(text: str) -> Reel | None:
    found = _REEL.fullmatch(text)
    if not found or not _REEL_VERB.match(text):
        return None
    wishes = f"{found['before']} {found['after']}"
    seconds = None
    if length := _LENGTH.search(wishes):
        count = int(length[1]) if length[1].isdigit() else 1
        seconds = count * 60 if length[2].lower().startswith("m") else count
    brief = re.sub(r"\b(?:of|from) (?:it|this|that)(?: chain)?\b", "", _LENGTH.sub("", wishes, count=1))
    return Reel(seconds, tidy(" ".join(brief.split()).replace(" ,", ",")) or None)


def _question(text: str) -> Ask | None:
    text, without = _cut_without(text)
    for pattern in _QUESTIONS:
        if (found := pattern.fullmatch(text)) and (pairs := _pairs_of(found)):
            return Ask(pairs, without=without)
    return None


def _relationship(text: str) -> Relationship | None:
    matches = [found for pattern in _RELATIONSHIPS if (found := pattern.fullmatch(tidy(text)))]
    if not matches or has_arrow(text):
        return None
    return Relationship(next((pair for found in matches for pair in _pairs_of(found)), None))


def _follow_up(text: str) -> Intent | None:
    if has_arrow(text):
        return None
    if (found := _WITHOUT.fullmatch(text)) and (names := tidy(found[1])):
        return Without(names)
    if found := _WHY.fullmatch(text):
        return Why(tidy(found[1]) or None)
    if (found := _MOVE_END.fullmatch(text)) and (name := tidy(found[2])):
        if found[1].lower() == "to":
            return MoveEnd("b", name)
        return None if pairs_in(name) else MoveEnd("a", name)
    return None


def _names(text: str) -> Ask | Help:
    text, without = _cut_without(text)
    phrase = _LEAD_IN.sub("", text)
    if phrase == text and _CHATTER.match(text) and not has_arrow(text):
        return Help()
    pairs = pairs_in(phrase)
    if text.removesuffix(phrase).count(" ") == 1:
        pairs += pairs_in(text)[:1]  # A one-word lead-in may be a first name: Link Wray.
    alone = tidy(phrase)
    could_be_one = fold(alone) and len(alone.split()) <= _MOST_WORDS_IN_A_NAME and not has_arrow(alone)
    if not pairs and not could_be_one:
        return Help()
    return Ask(pairs, alone if could_be_one else None, without)


def _cut_without(text: str) -> tuple[str, str | None]:
    for found in _TRAILING_WITHOUT.finditer(text):
        before = text[: found.start()]
        if pairs_in(before):
            return before, tidy(text[found.end() :]) or None
    return text, None


def _pairs_of(found: re.Match[str]) -> tuple[Pair, ...]:
    parts = found.groupdict()
    pairs = ((tidy(parts["a"]), tidy(parts["b"])),) if "a" in parts else pairs_in(parts["both"] or "")
    return tuple(pair for pair in pairs if all(pair) and not _PRONOUNS.intersection(map(fold, pair)))
