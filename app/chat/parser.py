"""Reads a chat message into an intent, with regular expressions alone.

`parse`, which follows the patterns, is the way in. It looks nothing up and never raises.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from app.chat.clauses import cut_constraints, read_lift
from app.chat.commands import CHAIN, FIND, pattern, read_command, read_offer
from app.chat.intents import (
    ChangeEnd,
    Explore,
    FindChain,
    Help,
    Intent,
    ManyAtOnce,
    Relationship,
    SearchAgain,
    Swap,
    UnreadSteering,
    Why,
    feature_intents,
)
from app.chat.mentions import PRONOUNS, Pair, has_arrow, possible_pairs, split_list, strip_punctuation
from app.evidence.names import fold

LONGEST_MESSAGE = 600
_MAX_WORDS_IN_A_NAME = 8


# The page's field holds one line, so it writes this for each line break that is pasted into it.
_PASTED_LINE_BREAK = "↵"
_BULLET = pattern(r"^(?:[-*•]|\d+[.)]) ")
_TO_LINE = pattern(r"(?:all |each )?(?:to:?|→|->) (.+)")

# Some small words also begin names: So Ji-sub, Ok Taec-yeon, You Yong.
_NO_CAPITAL = r"(?-i:(?! [A-Z]))"
_OPENING = pattern(
    rf"^(?:(?:please|pls|okay|hey|hello|and|but|thanks|thank you|yes|yeah|(?:so|ok|hi){_NO_CAPITAL}"
    r"|sorry|oops|(?:great|cool|nice|wow|no)(?=[,!.])|(?:can|could|would) (?:you|u)|let['’]?s"
    r"|i(?:['’]?d like to| would like to| want to| need to| wanna)"
    r"|actually|hmm+|maybe|well(?=,)"
    r"|(?:(?:show|tell) me|see|know|find out)(?= how | if | whether ))[,!.]* )+"
)
_WANTING = pattern(
    r"^(?:i(?:['’]?d (?:like|love)| would (?:like|love)| want| need)"
    r"|(?:can|could|may) (?:i|we)(?: have| get(?! from))?(?! (?:get|go|connect|link) )) "
)
_CLOSING = pattern(
    r"(?:,? (?:please|pls|plz|thanks|thank you|thx|for me|instead"
    r"|(?:through|via|by|in|using|with) (?:public )?(?:photo(?:graph)?s|pictures|images)))*[ ?!]*$"
)

_LEAD_IN = pattern(
    rf"^(?:now )?(?:{FIND}(?:what(?: is|['’]?s) )?(?:the |an? )?(?:shortest |photo |six |6 )?"
    r"(?:chain|path|route|link|connection|degrees(?: of separation)?)s? "
    r"(?:between|from|of|linking|connecting)"
    rf"|{FIND}(?:photo|picture)s? (?:of|with)"
    r"|(?:how to|(?:how )?(?:do|can|could|would) (?:i|you|we)) (?:get|go|connect|link)(?: from)?"
    r"|how many (?:hops|steps|photos|degrees(?: of separation)?) (?:are there )?(?:between|from|separate)"
    r"|(?:what|who) (?:connects|links)|(?:get|go) from|(?:what|how) about"
    r"|(?:go )?with|it['’]?s|make it"
    r"|conn?ect|link|join|find|search(?: for)?|show me|from|between|path|chain|try|now):? "
)
_TOGETHER = pattern(r" together$")

# What is left of a message that only states constraints, such as "what about without Cy?".
_FILLER = pattern(
    rf"(?:(?:{CHAIN}|why not|what|how|about|if|now|then|try|again|do|redo|re ?run|run|repeat|it|same|the|an?"
    r"|but|and|also|just|thing|search|find|show|give|get|make|look|for|me|is|there|any|can|could|we|you|i"
    r"|that|this|time|them|these|two|pair|people|between|connect|possible|to|have|go|going|new|something"
    r"|with|use|please|instead|rather|prefer|d|s)(?: |$))*"
)
# Words that are part of no name.
_STEERING = re.compile(
    r"(?<!\S)(?:[Pp]hoto(?:graph)?s|pictures|images|budget|licen[cs]e[ds]?|public domain|\d+ years|the '?\d0s"
    r"|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:\d\d?, )?(?:19|20)\d\d)(?![\w-])"
)
_THEM = r"(?:him|her|them|it|that(?: one| person)?)"
_SECOND_NAME = pattern(
    rf"(?:(?:now|then|what about|how about),? )?(?:(?:(?:link|connect|join|pair|match) (?:{_THEM} )?"
    rf"|{_THEM} )(?:up )?(?:to|with|and)"
    r"|(?:the )?(?:other|second)(?: one| person| name| end)? is) (?P<name>.+)"
)
_NO_SECOND_NAME = re.compile(r" (?:to|with|and)(?: him| her| them)?$")
_NAMED_SIDE = pattern(
    r"(?:replace|switch|change|set) the (?:(?P<first>first|start)|second|last|other|end|target|destination)"
    r"(?: one| person| name| end)? (?:with|to) (?P<name>.+)"
)
_REPLACE = (
    pattern(r"(?:now )?(?:replace|swap|switch|change) (?!it )(?P<old>.+?) (?:with|for|to|by) (?P<new>.+)"),
    pattern(r"(?:(?:now|try|use|what about|how about) )?(?P<new>.+?) (?:instead|in place) of (?P<old>.+)"),
)
_WHY = pattern(
    r"(?:why|explain)(?: (?:did you|do you))?(?: (?:pick|choose|try|use|go|is|was|not|avoid|skip|leave out))?"
    r"(?: (?:through|via))? (.+?)"
    rf"(?: (?:there|here|chosen|picked|left out|avoided|in (?:it|there|(?:the|this|that) {CHAIN})))?"
    r"(?:,? (?:and not|rather than|instead of) .+)?"
)
_MOVE_END = pattern(
    r"(?:(?:now|then|what about|how about),? )?(?:go |start |(?:switch|change)(?: it)? )?(to|from) (.+)"
)
_EXPLORE = pattern(
    r"explore(?: around)?(?: (?P<name>.+))?"
    r"|(?:(?:show|export|download|save|open|see)(?: me)? )?(?:the )?"
    r"(?:graph|network) (?:around|of) (?P<centre>.+)"
)
_CHATTER = pattern(
    rf"(?:what|who|when|where|which|how|is|are|does|did|tell|write|give|(?:i|you|my|it){_NO_CAPITAL})\b(?![.-])"
)

# Questions about how two people are linked, which ask for a search.
_LINKED = r"(?:linked|connected|joined)"
_PICTURED = r"(?:ever )?(?:been )?(?:photographed|pictured|seen|in (?:a|the same|one) (?:photo|picture))"
_LINKS = (
    pattern(rf"(?:how )?(?:is|are|was|can|could) (?P<a>.+?) (?:be )?{_LINKED} (?:to|with) (?P<b>.+)"),
    pattern(rf"how['’]?s (?P<a>.+?) {_LINKED} (?:to|with) (?P<b>.+)"),
    pattern(r"(?:how )?(?:does|do) (?!(?:i|you|we) )(?P<a>.+?) (?:connect|link) (?:to|with) (?P<b>.+)"),
    pattern(rf"how (?P<a>.+?) (?:is {_LINKED}|connects|links) (?:to|with) (?P<b>.+)"),
    pattern(r"how (?:far(?: away)?|close|many \w+(?: away)?) is (?P<a>.+?) (?:from|to) (?P<b>.+)"),
    pattern(r"how (?:far|many \w+) apart are (?P<both>.+)"),
    pattern(rf"(?:how )?(?:are|were|do|can|could) (?P<both>.+?) (?:be )?(?:{_LINKED}|connect|link)"),
    pattern(rf"how (?P<both>.+?) (?:are {_LINKED}|connect|link)"),
    pattern(rf"(?:has|was|is) (?P<a>.+?) {_PICTURED} with (?P<b>.+)"),
    pattern(rf"(?:have|were|are) (?P<both>.+?) {_PICTURED}(?: together)?"),
)

# Questions about what two people are to each other, which photos cannot answer.
_BOND = (
    r"(?:(?:good |best |close )?friends?|married|dating|dated?|related|an? (?:couple|item)|in love|lovers"
    r"|rivals|colleagues|siblings|close|together|knows?|knew|meet|met|likes?|loves?|hates?|marry|work(?:ed)?"
    r"|enemies|collaborated?|get (?:on|along)|in a relationship|engaged|divorced|sleep(?:ing)?"
    r"|hav(?:e|ing) an affair|(?:boy|girl)friend|wife|husband|brothers?|sisters?|cousins?)"
)
_ASKING = r"(?:(?:how(?: well)?|when|where|why) )?(?:are|were|is|was|do|does|did|has|have)"
_REALLY = r"(?:ever |really |actually |still )?"
_BONDS = (
    pattern(r"how close (?:are|were) (?P<both>.+)"),
    pattern(
        rf"{_ASKING} (?P<both>.+?) {_REALLY}{_BOND}(?: (?:with |to )?(?:each other|one another|together))?"
    ),
    pattern(rf"{_ASKING} (?P<a>.+?) {_REALLY}(?:an? )?{_BOND}(?: with| to| of)? (?P<b>.+)"),
    pattern(rf"(?P<both>.+?)(?: are| were|['’]re) {_REALLY}{_BOND}"),
    pattern(r"(?P<both>.+?) (?:dating|know each other)"),
    pattern(r".*\b(?:relationship|friendship)\b(?: (?:between|of) (?P<both>.+)|.*)"),
)
_INFERENCE = pattern(r"^does (?:that|this|it) mean (?:that )?")


def parse(message: str) -> Intent:
    lines = message[:LONGEST_MESSAGE].replace(_PASTED_LINE_BREAK, "\n").splitlines()
    lines = [line for line in map(_clean, lines) if line]
    if len(lines) > 1:
        lines = [_BULLET.sub("", line) for line in lines]
    if offer := read_offer(_OPENING.sub("", _CLOSING.sub("", " ".join(lines)))):
        return offer
    intent = _parse_lines(lines)
    return UnreadSteering() if _STEERING.search(_likeliest_names(intent)) else intent


def _likeliest_names(intent: Intent) -> str:
    if isinstance(intent, FindChain):
        return " ".join(intent.pairs[0]) if intent.pairs else intent.alone or ""
    return intent.name if isinstance(intent, ChangeEnd) else ""


def _parse_lines(lines: Sequence[str]) -> Intent:
    if len(lines) > 2 and (many := _list_of_names(lines)):
        return many
    intent = _parse_line(" ".join(lines))
    if len(lines) > 1 and isinstance(intent, FindChain | Help) and (by_line := _line_by_line(lines)):
        if isinstance(intent, Help):
            return by_line
        return replace(intent, pairs=tuple(dict.fromkeys((*by_line.pairs, *intent.pairs))))
    return intent


def _list_of_names(lines: Sequence[str]) -> ManyAtOnce | None:
    """A name on each line. The last may say whom to link them to."""
    to = _TO_LINE.fullmatch(lines[-1])
    people = lines[:-1] if to else lines
    if not all(map(_is_one_name, people)):
        return None
    return ManyAtOnce(tuple(map(strip_punctuation, people)), strip_punctuation(to[1]) if to else "")


def _is_one_name(line: str) -> bool:
    if _LEAD_IN.fullmatch(f"{line} "):
        return False
    intent = _parse_line(line)
    # Between spaces, a line that only says "and" is a separator.
    return isinstance(intent, FindChain) and [intent.alone] == split_list(f" {line} ")


def _line_by_line(lines: Sequence[str]) -> FindChain | None:
    """A name on each of two lines. Only constraints may follow on a third."""
    first, second = _parse_line(lines[0]), _parse_line(" ".join(lines[1:]))
    if not (isinstance(first, FindChain) and isinstance(second, FindChain) and first.alone and second.alone):
        return None
    if len(lines) > 2 and not second.stated:
        return None
    pairs = [(first.alone, second.alone)]
    if not second.stated:
        pairs.append(
            (strip_punctuation(lines[0]), strip_punctuation(lines[1]))
        )  # What looks like a lead-in may be a name: Link Wray.
    return FindChain(tuple(dict.fromkeys(pairs)), stated=(*first.stated, *second.stated))


def _parse_line(line: str) -> Intent:
    asked = _OPENING.sub("", _CLOSING.sub("", line))
    text = _WANTING.sub("", asked)
    # A feature may need "I want" to tell its request from a name, or may not expect it.
    of_features = (kind.parse(each) for kind in feature_intents() for each in (asked, text))
    if intent := next(filter(None, of_features), None) or read_command(text) or read_lift(text):
        return intent
    rest, stated = cut_constraints(text)
    if not stated:
        return _request(text)
    rest = _OPENING.sub("", _CLOSING.sub("", rest))
    intent = SearchAgain("any") if _FILLER.fullmatch(fold(rest)) else read_command(rest) or _request(rest)
    if isinstance(intent, FindChain | ChangeEnd | Swap | SearchAgain):
        return replace(intent, stated=stated)
    # Such as "why did you avoid Cy?", which states nothing.
    return intent if isinstance(intent, Help | Relationship) else _follow_up(text) or Help()


def _request(text: str) -> Intent:
    if pairs := _pairs_asked_about(strip_punctuation(text)):
        return FindChain(pairs)
    return _relationship(text) or _follow_up(text) or _names(text)


def _clean(message: str) -> str:
    """Single spaces, and no control characters or lone surrogates."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in message).split())


def _follow_up(text: str) -> Intent | None:
    if has_arrow(text):
        return None
    if found := _EXPLORE.fullmatch(text):
        name = strip_punctuation(found["name"] or found["centre"] or "")
        return _names(name) if possible_pairs(name) else Explore(name)
    if found := _WHY.fullmatch(text):
        return Why(strip_punctuation(found[1]) or None)
    if (found := _SECOND_NAME.fullmatch(text)) and (name := strip_punctuation(found["name"])):
        return ChangeEnd("b", name)
    if (found := _NAMED_SIDE.fullmatch(text)) and (name := strip_punctuation(found["name"])):
        return ChangeEnd("a" if found["first"] else "b", name)
    for words in _REPLACE:
        if (found := words.fullmatch(text)) and (name := strip_punctuation(found["new"])):
            return ChangeEnd("b", name.removeprefix("to "), instead_of=strip_punctuation(found["old"]))
    if (found := _MOVE_END.fullmatch(text)) and (name := strip_punctuation(found[2])):
        if found[1].lower() == "to":
            return ChangeEnd("b", name)
        return None if possible_pairs(name) else ChangeEnd("a", name)
    return None


def _names(text: str) -> FindChain | Help:
    text = _TOGETHER.sub("", text)
    phrase = _LEAD_IN.sub("", text)
    if phrase == text and _CHATTER.match(text) and not has_arrow(text):
        return Help()
    # "Link Ada to him" and "Ada to" name one person.
    phrase, lacks_a_name = _NO_SECOND_NAME.subn("", phrase)
    pairs = possible_pairs(phrase)
    if not lacks_a_name and text.removesuffix(phrase).count(" ") == 1:
        pairs += possible_pairs(text)[:1]  # A one-word lead-in may be a first name: Link Wray.
    alone = strip_punctuation(phrase)
    could_be_one = (
        fold(alone) not in ("", *PRONOUNS)
        and len(alone.split()) <= _MAX_WORDS_IN_A_NAME
        and not has_arrow(alone)
    )
    if not pairs and not could_be_one:
        return Help()
    return FindChain(pairs, alone if could_be_one else None)


def _pairs_asked_about(text: str) -> tuple[Pair, ...]:
    """The possible pairs of names in a question such as "how is X linked to Y?"."""
    found_pairs = (_pairs_of(found) for words in _LINKS if (found := words.fullmatch(text)))
    return next(filter(None, found_pairs), ())


def _relationship(text: str) -> Relationship | None:
    text = _INFERENCE.sub("", strip_punctuation(text))
    matches = [found for words in _BONDS if (found := words.fullmatch(text))]
    if not matches or has_arrow(text):
        return None
    return Relationship(next((pair for found in matches for pair in _pairs_of(found)), None))


def _pairs_of(found: re.Match[str]) -> tuple[Pair, ...]:
    parts = found.groupdict()
    pairs = (
        ((strip_punctuation(parts["a"]), strip_punctuation(parts["b"])),)
        if "a" in parts
        else possible_pairs(parts["both"] or "")
    )
    return tuple(pair for pair in pairs if all(pair) and not PRONOUNS.intersection(map(fold, pair)))
