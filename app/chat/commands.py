"""The messages that ask for no new pair, such as "shorter", "stop" and "here is a photo of Ada and Bo"."""

import re

from rapidfuzz import fuzz, process

from app.chat.intents import (
    CorrectPhoto,
    Help,
    Intent,
    ManyAtOnce,
    SearchAgain,
    Share,
    ShowHistory,
    StartOver,
    Stop,
    SupplyPhoto,
    Swap,
    Verify,
    Why,
    feature_intents,
)
from app.chat.mentions import PRONOUNS, Pair, possible_pairs, strip_punctuation
from app.evidence.names import fold


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


FIND = (
    r"(?:(?:find|show|give|get|try|look for|search for|make it|is there|can it be|anything|any) )?"
    r"(?:me )?(?:an? |the |something )?"
)
CHAIN = r"(?:one|chain|way|route|path|link|connection)s?"
_PHOTO = r"(?:(?:this|that|the) )?(?:\w+ )?(?:photo|picture|pic|image)"
_DEGREE = r"(?:even |a bit |any )?"
_SAVE = r"(?:share|export|save|download)(?: (?:it|this|that|the (?:result|chain|evidence)))?"
_ASK_FOR = rf"(?:{_SAVE}(?: (?:as|to|for|in))?|get|give me|make|open (?:it |this )?in)(?: the| an?)?"

# They are matched against the whole folded message, in which "that's" is "that s".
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
        SearchAgain("shorter"),
    ),
    (
        pattern(rf"{FIND}{_DEGREE}(?:strong(?:er|est)|better|more confident)(?: {CHAIN})?"),
        SearchAgain("stronger"),
    ),
    (
        pattern(rf"{FIND}(?:another|different|other|alternatives?|one more|next)(?: {CHAIN})?"),
        SearchAgain("another"),
    ),
    (
        pattern(
            r"keep (?:on )?(?:going|looking|searching|trying)|continue|resume|(?:go|carry) on|retry"
            r"|(?:(?:try|search|look|run it|do it) )?(?:again|more|harder|further)|re ?run(?: it)?"
        ),
        SearchAgain("any"),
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
        CorrectPhoto(wrong=True),
    ),
    (
        pattern(rf"put (?:it|{_PHOTO}) back|undo(?: it| that| again| (?:the )?(?:other|last) one)?"),
        CorrectPhoto(wrong=False),
    ),
    (
        pattern(
            r"(?:now |then )?(?:(?:swap|switch|flip|reverse|invert|exchange)(?: (?:it|them|that|(?:the )?"
            r"(?:two )?(?:two|names|ends|people|order|sides|direction|chain)))?(?: a?round| over| back)?"
            r"|(?:(?:try|do|go|search|run|what about|how about)(?: it)? )?"
            r"(?:(?:the )?(?:other|opposite) (?:way a?round|direction)|backwards?|in reverse|vice versa))"
        ),
        Swap(),
    ),
    (
        pattern(
            r"(?:now |how (?:do|can) i |how to )?(?:verify|confirm|prove|validate|(?:double )?check)"
            rf"(?: (?:it|them|this|that|(?:the|this|that) (?:{CHAIN}|preview|faces|photos|result)))?"
            r"(?: for real| now)?|are you sure"
            rf"|(?:is|has) (?:it|this|that|the {CHAIN})(?: been)? (?:verified|confirmed|real|true)"
        ),
        Verify(),
    ),
    (pattern(rf"{_SAVE}|{_ASK_FOR} (?:picture )?card|copy (?:the )?link|permalink"), Share()),
    (pattern(rf"(?:{_ASK_FOR} )?(?:evidence pack|zip)(?: file)?|{_ASK_FOR} (?:pack|report)"), Share("zip")),
    (
        pattern(rf"(?:{_ASK_FOR} )?(?:graph ?ml|gephi|networkx)(?: file)?|{_ASK_FOR} (?:graph|network)"),
        Share("graphml"),
    ),
    (pattern(rf"{_ASK_FOR} (?:csv|spreadsheet|excel)(?: file)?"), Share("csv")),
    (pattern(rf"{_ASK_FOR} json(?: file)?"), Share("json")),
    (
        pattern(
            r"(?:(?:show|list|open|see|view)(?: me)? )?(?:my |the )?"
            r"(?:(?:search )?history|(?:(?:past|earlier|previous|recent|old) )?searches)"
        ),
        ShowHistory(),
    ),
    (
        pattern(r"start (?:over|again|afresh)|new search|reset|(?:forget|clear) (?:it all|everything)"),
        StartOver(),
    ),
    (
        pattern(
            r"(?:(?:run |start )?a )?(?:batch|bulk)(?: search| mode)?|(?:.* )?many at once|(?:.* )?in bulk"
            r"|(?:.* )?(?:(?:upload|import|have|from) (?:an? |my )?(?:csv|spreadsheet)"
            r"|list of (?:people|names|pairs)|(?:several|multiple|lots of) (?:people|pairs|searches))(?: .*)?"
        ),
        ManyAtOnce(),
    ),
    (
        pattern(
            r"|help(?: me)?|hi(?: there)?|hey|hello(?: there)?|good (?:morning|afternoon|evening)|bye"
            r"|thanks(?: a lot)?|thank you|thx|ok|okay|yes|yeah|sure|no|nope|cool|wow|great|lol|nice(?: one)?"
            r"|wait|without|(?:now )?(?:to|from)"
        ),
        Help(),
    ),
)
_SUGGESTED = ("shorter", "stronger", "another one", "keep going", "swap", "stop")
_CLOSE_ENOUGH = 75

_ENDING = r"\.(?:jpe?g|png|gif|webp|avif|heic|tiff?)\b"
_ADDRESS = pattern(rf"https?://[^\s<>“”\"]+|(?<![\w/])File:[^:]+?{_ENDING}")
_OF_A_PICTURE = pattern(rf"{_ENDING}|File(?::|%3A)")
_OF_A_PERSON = pattern(r"https?://[^/]*wiki(?:pedia|data)\.org/")

_WITHOUT_SCHEME = pattern(r"(?<![^ (<])(?=(?:[a-z0-9-]+\.)+[a-z]{2,}/\S)")

_PHOTO_WORD = r"photo(?:graph)?|picture|pic|image|article"
_THING = rf"(?:{_PHOTO_WORD}|shot|link|page|file|one)"
_MENTIONS_A_PHOTO = pattern(rf"\b(?:{_PHOTO_WORD}|shows)\b")
_OFFERING = pattern(
    r"(?:(?:here|this|that)(?: is|['’]?s)|i(?: have|['’]?ve)(?: got| found)?|i (?:found|know of)|supply|add"
    r"|(?:use|try|check|take|see|look at|(?:what|how) about)(?= this| my))"
    rf"(?: (?:an?|the|this|my|another))?(?: (?:better|good|new|real|second|larger))? {_THING}\b"
)
_BEFORE_NAMES = pattern(
    rf"^(?:{_OFFERING.pattern}|(?:(?:an?|the|this) )?{_THING}\b|(?:here|this|that)(?: is|['’]?s| are)?\b"
    r"|(?:use|try|add|check|see)(?: this)?\b)?[ :,.–—-]*"
    r"(?:(?:(?:it|that|which) )?(?:of|with|for|about|shows|showing|has)\b[ :]*)?(?:both (?!of\b))?"
)
_AFTER_NAMES = re.compile(r"(?:[ :,(<\[–—-]| (?:together|at|from|here|see|is|are|in)\b)+$")
_OCCASION = re.compile(r",? (?:together|at|in|on|from|during|taken|are|were) .*")
_THE_ENDS = {*PRONOUNS, "both", "both of them", "them both", "the two", "the two of them", "the pair"}


def read_command(text: str) -> Intent | None:
    folded = fold(text)
    return next((intent for words, intent in _COMMANDS if words.fullmatch(folded)), None)


def misspelt_command(text: str) -> str | None:
    phrases = (*_SUGGESTED, *(intent.phrase for intent in feature_intents()))
    found = process.extractOne(fold(text), phrases, scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH)
    return found[0] if found else None


def read_offer(text: str) -> SupplyPhoto | None:
    """None unless the message is about a photo that the user has."""
    if is_offer := bool(_OFFERING.search(text)):
        text = _WITHOUT_SCHEME.sub("https://", text)
    found = list(_ADDRESS.finditer(text))
    # A Wikipedia address is usually someone's name.
    addresses = [each for each in found if _OF_A_PICTURE.search(each[0]) or not _OF_A_PERSON.match(each[0])]
    if not (addresses := addresses or (found[-1:] if is_offer else [])):
        opening = _OFFERING.match(text)
        return SupplyPhoto(None, *_people(text)) if opening and _MENTIONS_A_PHOTO.search(opening[0]) else None
    last = addresses[-1]
    rest = " ".join(f"{text[: last.start()].rstrip(' (<[')} {text[last.end() :].lstrip('>')}".split())
    if not (is_offer or not fold(rest) or _MENTIONS_A_PHOTO.search(rest) or _OF_A_PICTURE.search(last[0])):
        return None
    return SupplyPhoto(_without_punctuation(last[0]), *_people(rest), has_more=len(addresses) > 1)


def _without_punctuation(address: str) -> str:
    address = address.rstrip(".,;:!?'’]")
    return address.removesuffix(")") if address.count(")") > address.count("(") else address


def _people(text: str) -> tuple[tuple[Pair, ...], bool]:
    """The ways to read it as two names, and whether it means the two ends instead."""
    names = strip_punctuation(_AFTER_NAMES.sub("", strip_punctuation(_BEFORE_NAMES.sub("", text))))
    bare = _OCCASION.sub("", names)
    if _MENTIONS_A_PHOTO.search(bare):
        return (), False
    pairs = dict.fromkeys((*possible_pairs(bare), *possible_pairs(names)))
    return tuple(pairs), fold(bare) in _THE_ENDS
