"""Checks a model's text before a user reads it.

A list of banned phrases cannot spot a name in lower case or a claim in new words. So once the input's own
names are set aside, every word left must come from a fixed vocabulary about searching, in plain ASCII. That
also stops look-alike letters, invisible characters, markup and links.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import combinations, pairwise, product

from app.errors import InvalidAnswer
from app.evidence.people import Person, fold

_WORDS = tomllib.loads(files("app.planner").joinpath("words.toml").read_text(encoding="utf-8"))
_VOCABULARY = frozenset(word for group in _WORDS["vocabulary"].values() for word in group.split())
_PHOTO = r"(?:photo(?:graph)?|image|picture|shot|frame|(?:co)?appearance|sighting)s?"
_PHRASES = {
    name: re.compile(rf"(?<!\w)(?:{'|'.join(phrases).replace('PHOTO', _PHOTO)})(?!\w)")
    for name, phrases in _WORDS["phrases"].items()
}
_PROBLEMS = {
    "claims": "it claims more than co-presence",
    "dates": "it gives a date",
    "private_sources": "it cites a private source",
}
_ENDINGS = (
    *((ending, "") for ending in ("s", "es", "ed", "ing", "ly", "er", "est")),
    *((ending, "e") for ending in ("ed", "ing", "er", "est", "y")),
    *((ending, "y") for ending in ("ies", "ied", "ier", "iest", "ily")),
)

# Each of the input's people is stood in for by one private-use character while the rest is read.
_FIRST_MARK = 0xE000
MARK = "[\ue000-\uf8ff]"
_ALPHABET = re.compile(rf"(?:[A-Za-z0-9 .,;:!?%()'\"’‘“”…–—→-]|{MARK})*")
_ADDRESS = re.compile(r"[A-Za-z][.:][A-Za-z]|\d[.:-]\d+[.:-]\d")
_TOKEN = re.compile(rf"[A-Za-z]+|\d+(?:\.\d+)?|{MARK}")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+")
_SMALL_COUNTS = range(7)
_NUMBER_WORDS = {
    word: number for number, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight"), 2)
} | {"nine": 9, "ten": 10, "eleven": 11, "twelve": 12}
# "One" and "the two" stand for people more often than they count anything.
_SPELT_NUMBER = re.compile(rf"(?<!the )(?<!top )(?<!these )\b(?:{'|'.join(_NUMBER_WORDS)})\b")
_LONGEST_NAMES = 2000

# The rest find claims of a photo, and read lower-case words and punctuation with single spaces.
_WORD_OR_STOP = re.compile(rf"[a-z]+|\d+(?:\.\d+)?|{MARK}|[,;:.!?…–—→]")
_VERB = r"(?:is|was|are|were|has|have|had|already|also|(?:co ?)?appear(?:s|ed)|shares|shared|shows)\b"
_CLAUSE_BREAK = re.compile(
    rf"[;:.!?…–—](?!\d)|,(?!(?: {MARK} ,)*(?: {MARK})? (?:and|or) {MARK}(?! {_VERB}))"
    rf"|\band (?={_VERB})|(?<=with {MARK} )and (?={MARK} {_VERB})"
    r"|\b(?:because|since|so|but|while|whereas|although|despite|given|after|having|now that"
    r"|due to|thanks to|based on|as(?= \S+ (?:is|was|has|appears|shares)))\b|(?=\b(?:who|whose|which)\b)"
)
# A list of people, and the word that puts them in a photo with someone else.
_GROUP = re.compile(
    r"(?:(?P<link>\b(?:with|alongside|beside|next to|(?:link|connect)\w* to)|→) (?:both )?)?"
    rf"(?P<people>{MARK}(?:(?: ,| and| or)+ {MARK})*)"
)
_NOT_A_LINK = re.compile(r"\b((?:start|continu|proceed|go|begin|compar|tie|tying|net|search)\w*) with\b")
# "Checking the photo of A with B" takes that photo for granted.
_PRESUPPOSES = re.compile(
    rf"\balready\b|(?:\b(?:the|his|her|their|this|that|these|those|more|another|\d+|two|three)|{MARK} s)"
    rf" (?!same|web|next)(?:(?!for )\w+ ){{0,2}}{_PHOTO}\b"
)


def check_text(
    text: str,
    people: Sequence[Person],
    *,
    numbers: Iterable[float] = (),
    counts: Iterable[int] = _SMALL_COUNTS,
    pairs: Iterable[tuple[Person, Person]] | None = None,
    subject: Person | None = None,
    roles: Mapping[str, Person] | None = None,
    longest: int = 300,
    sentences: int | None = None,
    extra_words: Collection[str] = (),
) -> str:
    """Return a model's `text` with its spacing tidied, or raise InvalidAnswer.

    It may name only `people`, and quote only `counts` and `numbers`, the latter rounded or not. `longest`
    counts each name as one character.

    If `pairs` is given, it may state that two people share a photo only of those. A statement that names
    nobody is about `subject`, and `roles` says who is meant by words such as "the target".
    """
    if len(text) > longest + _LONGEST_NAMES:
        raise InvalidAnswer("its text is too long")
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if re.search(MARK, text):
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
    figures = {*counts, *(f for n in numbers for f in _roundings(n))}
    for sentence in parts:
        _check_phrases(sentence)
        _check_words(sentence, figures, extra_words)
    if pairs is not None:
        _check_pairs(masked, people, pairs, subject, roles or {})
    return text


def refuse_overclaims(text: str, people: Sequence[Person]) -> None:
    """Raise InvalidAnswer if `text` claims more than co-presence, gives a date or cites a private source."""
    masked = _mask_names(" ".join(unicodedata.normalize("NFC", text).split()), people)
    for sentence in _SENTENCE_END.split(masked):
        _check_phrases(sentence)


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
    plain = _PHRASES["harmless"].sub("-", plain)
    return next((problem for name, problem in _PROBLEMS.items() if _PHRASES[name].search(plain)), None)


def _plain(sentence: str) -> str:
    return re.sub(MARK, "@", " ".join(_TOKEN.findall(sentence)).lower())


def _check_phrases(sentence: str) -> None:
    if problem := _listed(_plain(sentence)):
        raise InvalidAnswer(problem)


def _check_words(sentence: str, figures: Collection[float], extra_words: Collection[str]) -> None:
    # Michelle Yeoh and Barack Obama do not make Michelle Obama.
    if re.search(f"{MARK}[ -]?{MARK}", sentence):
        raise InvalidAnswer("it names someone who is not in the input")
    if any(_NUMBER_WORDS[word] not in figures for word in _SPELT_NUMBER.findall(sentence.lower())):
        raise InvalidAnswer("it quotes a number that is not in the input")
    for clause in sentence.split(":"):
        for position, token in enumerate(_TOKEN.findall(clause)):
            if token[0].isdigit():
                if float(token) not in figures:
                    raise InvalidAnswer("it quotes a number that is not in the input")
            elif token.isascii() and not _is_ordinary(token, position == 0, extra_words):
                raise InvalidAnswer("it uses a name or a word that is not about the search")


def _is_ordinary(token: str, opens_clause: bool, extra_words: Collection[str]) -> bool:
    if token in _WORDS["capitalised"]:
        return True
    word = token.lower()
    may_be_capital = opens_clause and token.istitle() and word not in _WORDS["also_names"]
    if token != word and not may_be_capital:
        return False
    return any(stem in _VOCABULARY or stem in extra_words for stem in _stems(word))


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, restored in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem + restored) >= 3:
            yield stem + restored
            if stem[-1] == stem[-2] and not restored:
                yield stem[:-1]


def _check_pairs(
    masked: str,
    people: Sequence[Person],
    pairs: Iterable[tuple[Person, Person]],
    subject: Person | None,
    roles: Mapping[str, Person],
) -> None:
    marks = {person.id: chr(_FIRST_MARK + index) for index, person in enumerate(people)}
    for role, person in roles.items():
        masked = re.sub(rf"(?i)\b(?:(?:the|our) )?(?:current )?{role}\b", marks[person.id], masked)
    verified = {frozenset((marks.get(one.id), marks.get(other.id))) for one, other in pairs}
    claimed = _claimed_pairs(masked, marks[subject.id] if subject else "")
    if not verified.issuperset(map(frozenset, claimed)):
        raise InvalidAnswer("it claims a photo that has not been verified")


def _claimed_pairs(masked: str, subject: str) -> Iterator[tuple[str, str]]:
    """Whom a text says are in a photo together, as opposed to those whose photo is being looked for.

    It is read clause by clause, so that "trying" in one clause does not excuse a claim in the next. A
    doubtful clause counts as a claim, since that only costs a template. `subject` is the mark of whoever a
    clause is about when it names nobody, as in "Seen with B".
    """
    text = _NOT_A_LINK.sub(r"\1", " ".join(_WORD_OR_STOP.findall(masked.lower())))
    last = subject
    for clause in map(str.strip, _CLAUSE_BREAK.split(text)):
        implied = last if clause.startswith(("who", "which")) else subject or last
        yield from ((one, other) for one, other in _pairs_in(clause, implied) if one != other)
        groups = list(_GROUP.finditer(clause))
        last = groups[-1]["people"][-1] if groups else last
        subject = next((group["people"][0] for group in groups if not group["link"]), subject)


def _pairs_in(clause: str, implied: str) -> Iterator[tuple[str, str]]:
    groups = [group for group in _GROUP.finditer(clause) if not _is_sought(clause[: group.end()])]
    if not any(group["link"] for group in groups):
        named = [re.findall(MARK, group["people"]) for group in groups]
        if _PHRASES["asserts_of_list"].search(clause):
            yield from (pair for people in named for pair in combinations(people, 2))
        if _PHRASES["asserts"].search(clause) and not _PHRASES["route_or_comparison"].search(clause):
            yield from (pair for before, after in pairwise(named) for pair in product(before, after))
        return
    subjects = list(implied)
    for group in _GROUP.finditer(clause):
        people = re.findall(MARK, group["people"])
        if group["link"] and not _is_sought(clause[: group.end()]) and not _is_route(group["link"], clause):
            yield from product(subjects, people)
        if group["link"] in (None, "→"):
            subjects = people


def _is_sought(opening: str) -> bool:
    seeking = _PHRASES["seeks"].search(opening)
    return bool(seeking and not _PRESUPPOSES.search(opening, seeking.start()))


def _is_route(link: str, clause: str) -> bool:
    """To be "linked to B through C" is to be in a chain, not in one photo."""
    return link.startswith(("link", "connect")) and bool(_PHRASES["route_or_comparison"].search(clause))
