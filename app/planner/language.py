"""What a model's text may say before a user reads it.

No phrase list can spot a name in lower case or a claim in new words. So once the input's own names are
set aside, every word left must come from a fixed vocabulary about searching, in plain ASCII. That also
stops look-alike letters, invisible characters, markup and links.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

from app.evidence.names import fold
from app.evidence.people import Person
from app.planner.answers import InvalidAnswer

# These read lower-case words with single spaces, in which "@" is one of the input's people.
_CLAIMS = re.compile(
    r"\b(?:friend\w*|collaborat\w*|attend\w*|relat(?:ed|ion\w*|ives)|marri\w+|dat(?:ed|ing)|partner\w*"
    r"|colleague\w*|family|wife|husband|lov(?:e|ed|es|ers?)|met|co ?(?:star|host|work|found|lead|produc)\w*"
    r"|(?:connect|link)\w* (?:because|since|due)|(?:kn[eo]w\w*|see\w*|saw|meet\w*) (?:each|one an)\w*"
    r"|(?:knows?|knowing|meets?|meeting|seeing|joined) (?:@|him|her|them)|known to @"
    r"|(?:are|were|re|seem\w*|look\w*|became|remain\w*) (?:\w+ )?(?:close|involved|a pair)(?! to\b)"
    r"|(?:is|was) (?:\w+ )?(?:close to|involved with) @|(?:are|were|re|got) (?:back )?together(?! in\b)"
    r"|(?:go|goes|went) (?:way back|back a long|out (?:with|together)|together|to \w+ (?:same )?event)"
    r"|(?:act|serv|grow|grew|ran|left|arriv|came|spen)\w* (?:\w+ )?(?:together|alongside)"
    r"|(?:act|serv)(?:s|es|ed|ing) with|spen\w+ time|(?:close|real|long time) (?:connection|tie|link)s?"
    r"|ties (?:to|with))(?!\w)"
)
_DATES = re.compile(
    r"\b(?:january|february|march|april|june|july|august|september|october|november|december"
    r"|(?:in|last|of|\d+) may|may \d+|\w+day|tonight|years?|months?|weeks?|decades?|ago|(?:19|20)\d\ds?)\b"
)
_PRIVATE_SOURCES = re.compile(
    r"\b(?:private\w*|personal\w*|leak\w*|insider\w*|confidential|secret\w*|rumou?r\w*|non ?public|not public"
    r"|(?:inside|my|close) (?:sources?|information)|sources? (?:close|tells?|says?)|off the record)\b"
)
_PHRASES = (
    (_CLAIMS, "it claims more than co-presence"),
    (_DATES, "it gives a date"),
    (_PRIVATE_SOURCES, "it cites a private source"),
)
_ASSERTS_PHOTO = re.compile(
    r"\b(?:(?:co)?appear(?:s|ed)?|seen|sighted|spotted|pictured|photographed|shows?|shown|shares?|found"
    r"|together|confirmed|verified)\b"
)
_HEDGES = re.compile(
    r"\b(?:(?:look|search|seek|try|check|test|explor|expand|prob|scan|hunt|aim|hop|query|select)ing|whether"
    r"|if|may|might|could|will|ll|let|no|not|likel\w+|chances?|promising|toward\w*|find|reach|next"
    r"|chain|path|route|through|via|hops|steps|photos apart)\b"
)
# In the vocabulary, but with a capital they are more likely someone's name.
_ALSO_NAMES = frozenset({"chance", "common", "drew", "hope", "hunt", "may", "rich", "stone", "will"})
_CAPITALISED = frozenset({"I", "Rekognition", "coappearCount", "bestCoappearConfidence"})
_ENDINGS = (
    *((ending, "") for ending in ("s", "es", "ed", "ing", "ly", "er", "est")),
    *((ending, "e") for ending in ("ed", "ing", "er", "est", "y")),
    *((ending, "y") for ending in ("ies", "ied", "ier", "iest", "ily")),
)

# Each of the input's people is stood in for by one private-use character while the rest is read.
_FIRST_MARK = 0xE000
_MARK = "[\ue000-\uf8ff]"
_ALPHABET = re.compile(rf"(?:[A-Za-z0-9 .,;:!?%()'\"’‘“”…–—→-]|{_MARK})*")
_ADDRESS = re.compile(r"[A-Za-z][.:][A-Za-z]|\d[.:-]\d+[.:-]\d")
_TOKEN = re.compile(rf"[A-Za-z]+|\d+(?:\.\d+)?|{_MARK}")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+")
_SMALL_COUNTS = range(7)
_LONGEST_NAMES = 2000


def check_text(
    text: str,
    people: Sequence[Person],
    *,
    numbers: Iterable[float] = (),
    pairs: Iterable[tuple[Person, Person]] | None = None,
    longest: int = 300,
    sentences: int | None = None,
    extra_words: Collection[str] = (),
) -> str:
    """Return a model's `text` with its spacing tidied, or raise InvalidAnswer.

    It may name only `people` and quote only `numbers`, rounded or not. If `pairs` is given, it may state
    that two people share a photo only of those. `longest` counts each name as one character.
    """
    if len(text) > longest + _LONGEST_NAMES:
        raise InvalidAnswer("its text is too long")
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if re.search(_MARK, text):
        raise InvalidAnswer("it holds characters that plain prose does not")
    people = list({person.id: person for person in people}.values())
    masked = _mask_names(text, people)
    parts = _SENTENCE_END.split(masked)
    if not _TOKEN.search(masked):
        raise InvalidAnswer("its text is empty")
    if len(masked) > longest or len(parts) > (sentences or len(parts)):
        raise InvalidAnswer("its text is too long")
    if not _ALPHABET.fullmatch(masked) or _ADDRESS.search(masked):
        raise InvalidAnswer("it holds characters that plain prose does not")
    figures = {*_SMALL_COUNTS, *(f for n in numbers for f in _roundings(n))}
    sighted = None if pairs is None else {frozenset((a.id, b.id)) for a, b in pairs}
    for sentence in parts:
        _check_phrases(sentence)
        _check_words(sentence, figures, extra_words)
        if sighted is not None:
            _check_pairs(sentence, people, sighted)
    return text


def overclaim(text: str) -> str | None:
    """Why the phrase lists alone refuse `text`. It is for prose that no vocabulary could cover."""
    return _listed(_plain(fold(text)))


def _roundings(number: float) -> tuple[float, ...]:
    return int(number), round(number), int(number * 10) / 10, round(number, 1), round(number, 2)


def _mask_names(text: str, people: Sequence[Person]) -> str:
    marks: dict[str, str] = {}
    for index, person in enumerate(people):
        for spelling in _spellings(person):
            marks.setdefault(spelling, chr(_FIRST_MARK + index))
    for spelling in sorted(marks, key=len, reverse=True):
        if spelling.casefold() in text.casefold():
            # A one-word name keeps its capital, so that Pink or Love cannot excuse the ordinary word.
            flags = re.IGNORECASE if " " in spelling else re.NOFLAG
            text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", marks[spelling], text, flags=flags)
    return text


def _spellings(person: Person) -> Iterator[str]:
    """The name, and its first or last word alone, each with and without accents."""
    words = unicodedata.normalize("NFC", person.name).split()
    parts = [word for word in words[:1] + words[-1:] if word[0].isupper() and not _listed(word.lower())]
    for spelling in filter(None, (" ".join(words), *parts)):
        yield spelling
        yield spelling.replace("'", "’")
        yield re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", spelling))


def _listed(plain: str) -> str | None:
    return next((problem for phrases, problem in _PHRASES if phrases.search(plain)), None)


def _plain(sentence: str) -> str:
    return re.sub(_MARK, "@", " ".join(_TOKEN.findall(sentence)).lower())


def _check_phrases(sentence: str) -> None:
    if problem := _listed(_plain(sentence)):
        raise InvalidAnswer(problem)


def _check_words(sentence: str, figures: Collection[float], extra_words: Collection[str]) -> None:
    # Michelle Yeoh and Barack Obama do not make Michelle Obama.
    if re.search(f"{_MARK}[ -]?{_MARK}", sentence):
        raise InvalidAnswer("it names someone who is not in the input")
    for clause in sentence.split(":"):
        for position, token in enumerate(_TOKEN.findall(clause)):
            if token[0].isdigit():
                if float(token) not in figures:
                    raise InvalidAnswer("it quotes a number that is not in the input")
            elif token.isascii() and not _is_ordinary(token, position == 0, extra_words):
                raise InvalidAnswer("it uses a name or a word that is not about the search")


def _is_ordinary(token: str, opens_clause: bool, extra_words: Collection[str]) -> bool:
    if token in _CAPITALISED:
        return True
    word = token.lower()
    may_be_capital = opens_clause and token.istitle() and word not in _ALSO_NAMES
    if token != word and not may_be_capital:
        return False
    return any(stem in _vocabulary() or stem in extra_words for stem in _stems(word))


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, restored in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem + restored) >= 3:
            yield stem + restored
            if stem[-1] == stem[-2] and not restored:
                yield stem[:-1]


@cache
def _vocabulary() -> frozenset[str]:
    lines = files("app.planner").joinpath("vocabulary.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _check_pairs(sentence: str, people: Sequence[Person], sighted: Collection[frozenset[str]]) -> None:
    plain = _plain(sentence)
    if not _ASSERTS_PHOTO.search(plain) or _HEDGES.search(plain):
        return
    named = [people[ord(mark) - _FIRST_MARK].id for mark in re.findall(_MARK, sentence)]
    for position, (previous, person) in enumerate(pairwise(named), 1):
        if person != previous and not any(frozenset((p, person)) in sighted for p in named[:position]):
            raise InvalidAnswer("it claims a photo that has not been verified")
