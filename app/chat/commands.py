"""Messages that hold no name: "shorter", "stop", "thanks"."""

import re

from rapidfuzz import fuzz, process

from app.chat.intents import Again, Correct, Help, Intent, Stop, Why
from app.chat.patterns import CHAIN, FIND, pattern
from app.evidence.names import fold

_PHOTO = r"(?:(?:this|that|the) )?(?:\w+ )?(?:photo|picture|pic|image)"
_DEGREE = r"(?:even |a bit |any )?"

# These are matched against the whole folded message, in which "that's" is "that s".
_COMMANDS: tuple[tuple[re.Pattern[str], Intent], ...] = (
    (
        pattern(
            r"(?:(?:no|wait) )*(?:(?:stop|cancel|halt|abort|quit|(?:that ?s )?enough|never ?mind) ?)+"
            r"(?:it|that|this|now|looking|(?:the |this )?search\w*)?"
        ),
        Stop(),
    ),
    (
        pattern(
            rf"{FIND}{_DEGREE}(?:short(?:er|est)|(?:fewer|less) (?:hops|steps)|more direct)(?: {CHAIN})?"
        ),
        Again("shorter"),
    ),
    (pattern(rf"{FIND}{_DEGREE}(?:strong(?:er|est)|better|more confident)(?: {CHAIN})?"), Again("stronger")),
    (
        pattern(rf"{FIND}(?:another|different|other|alternatives?|one more|next)(?: {CHAIN})?"),
        Again("another"),
    ),
    (
        pattern(
            r"keep (?:on )?(?:going|looking|searching|trying)|continue|resume|(?:go|carry) on|retry"
            r"|(?:(?:try|search|look) )?(?:again|more|harder|further)"
        ),
        Again("any"),
    ),
    (
        pattern(
            rf"(?:why|explain|how come)(?: (?:this|that|them|these|those|it|the)(?: {CHAIN}| people)?| not"
            r"| (?:did (?:it|that|you) )?(?:fail|stop|give up))?|what happened|what went wrong"
        ),
        Why(None),
    ),
    (
        pattern(
            rf"{_PHOTO} is (?:wrong|fake)|wrong (?:photo|picture|person)"
            r"|(?:that|this) ?i?s (?:wrong|not (?:him|her|them))"
        ),
        Correct(wrong=True),
    ),
    (pattern(rf"put (?:it|{_PHOTO}) back|undo(?: it| that)?"), Correct(wrong=False)),
    (
        pattern(
            r"|help(?: me)?|hi(?: there)?|hey|hello(?: there)?|good (?:morning|afternoon|evening)|bye"
            r"|thanks(?: a lot)?|thank you|thx|ok|okay|yes|yeah|sure|no|nope|cool|wow|great|lol|nice(?: one)?"
            r"|wait|start over|new search|without|(?:now )?(?:to|from)"
        ),
        Help(),
    ),
)
_SUGGESTED = ("shorter", "stronger", "another one", "keep going", "make a reel", "stop")
_CLOSE_ENOUGH = 75


def command_in(text: str) -> Intent | None:
    folded = fold(text)
    return next((intent for words, intent in _COMMANDS if words.fullmatch(folded)), None)


def misspelt_command(text: str) -> str | None:
    found = process.extractOne(fold(text), _SUGGESTED, scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH)
    return found[0] if found else None
