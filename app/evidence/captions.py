"""Finds what may be people's names in a title, a caption, a file name or a category.

Capitals say little, because headlines capitalise every word and places have them too. So this module only
guesses, generously. A name counts as a person's once Wikidata or Rekognition has said so.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from app.evidence.people import Person, fold, name_words

_LISTS = tomllib.loads(files("app.evidence").joinpath("words.toml").read_text(encoding="utf-8"))
_ORDINARY, _TITLES, _OPENERS, _MONTHS, _THINGS, _PARTICLES, _COMPANY, _MAKING = (
    frozenset(_LISTS[name].split())
    for name in ("ordinary", "titles", "openers", "months", "things", "particles", "company", "making")
)
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})
_NOT_AFTER_A_NAME = _SUFFIXES | _THINGS
_BEFORE_PLACES = frozenset({"at", "in", "the", "near", "outside"})
# What follows one of these is more often a team, a role or a film than someone in the photo.
_BEFORE_THINGS = frozenset({"a", "against", "an", "as", "for", "on"})
_TOKEN = re.compile(
    r"""(?P<word>(?:Jr|Sr|St)\.|[^\W\d_]\.(?!\.)|[^\W\d_]+(?:(?:-|['’](?![sS]\b))[^\W\d_]+)*)
      | (?P<cut>\.\.\.|…) | ['’][sS]\b | \d[^\W_]* | [^\s_]""",
    re.VERBOSE,
)
_NUMBER_FOLLOWS = re.compile(r"[\s_.,]*\d")
# A page's title often ends with its site's name, after a dash or a bar.
_SITE = re.compile(r"\s[-–—|]\s(?!.*\s[-–—|]\s)")
# Where words meet in a file name that has no spaces, as in "Ada-Example" or "AdaExample".
_JOIN = re.compile(r"-|(?<=[^\W\d_][a-z]{2})(?<!Mac)(?=[A-Z][a-z])")

# The chance that a run of so many capitalised words is one person's whole name, and that part of a run is.
# Those of a whole run are a little under what real captions gave. The others are assumed, and generous.
_WHOLE_RUN = {2: 0.7, 3: 0.6, 4: 0.3}
_PART_OF_RUN = {2: 0.25, 3: 0.12}
# Where every word has a capital, a run of three is as often a name and one more word.
_WHOLE_RUN_IN_HEADLINE = {2: 0.7, 3: 0.4, 4: 0.15}
# As in "Al Example" or "J. K. Sample". It may also be a surname alone, as in "Van Sample".
_ONE_MAIN_WORD = 0.4
_DOUBTFUL = 0.25
_LIKELY = 0.35


class Guess(NamedTuple):
    """Words that may be a name. `start` and `end` count the text's folded words."""

    start: int
    end: int
    spelling: str
    chance: float


@dataclass(frozen=True)
class ParsedText:
    words: tuple[str, ...]
    """Folded."""
    guesses: tuple[Guess, ...]
    """They overlap where a run of capitalised words could be divided in several ways."""
    capitalised: tuple[int, ...]
    """The positions of words that could be a surname standing alone."""
    absent: tuple[int, ...]
    """The positions of capitalised words that name a place, an event or whoever made the picture."""
    cut: range
    """The positions of the name in which the text breaks off, as in "Ada Example and Bo Sam..."."""
    suggests_company: bool
    """A capitalised word stands by "and", "with" or the like, with no punctuation between them."""


class _Word(NamedTuple):
    text: str
    folded: str
    start: int
    end: int
    phrase_start: int
    """The position of the first word since the last punctuation mark."""
    in_site_name: bool


@lru_cache(maxsize=8192)
def parse(text: str, *, may_name_site: bool = True) -> ParsedText:
    """Only a web page's title may end with its site's name."""
    if len(text.replace("_", " ").split()) == 1:
        text = _JOIN.sub(" ", text)
    words, runs, cut, phrase_starts = _split(text, may_name_site)
    whole_run = _WHOLE_RUN_IN_HEADLINE if _is_headline(text) else _WHOLE_RUN
    guesses: list[Guess] = []
    capitalised: list[int] = []
    absent: list[int] = []
    company = False
    for run in runs:
        start, end = run[0].start, run[-1].end
        before = words[max(run[0].phrase_start, start - 4) : start]
        if _introduces_place(before) or _introduces_maker(before):
            absent += range(start, end)
        elif not run[0].in_site_name:
            guesses += _guesses_after(before, run, whole_run, shouting=text.isupper())
            capitalised += (word.end - 1 for word in run if len(word.folded) > 2)
            after = [] if end in phrase_starts else words[end : end + 1]
            company |= not _COMPANY.isdisjoint((*before[-3:], *after))
    # A few letters could begin almost anyone's name, and a place's name is nobody's.
    cut = cut if any(at in capitalised for at in cut) else range(0)
    return ParsedText(tuple(words), tuple(guesses), tuple(capitalised), tuple(absent), cut, company)


def _split(text: str, may_name_site: bool) -> tuple[list[str], list[list[_Word]], range, set[int]]:
    """The folded words, the runs that could make up names, where a name is cut, and where phrases start."""
    site = _SITE.search(text) if may_name_site else None
    words: list[str] = []
    runs: list[list[_Word]] = [[]]
    cut, phrase_start, phrase_starts = range(0), 0, set()
    for token in _TOKEN.finditer(text):
        folded, start = fold(token[0]), len(words)
        words += folded.split()
        phrase_start = phrase_start if folded else start
        phrase_starts.add(phrase_start)
        in_site_name = site is not None and token.start() > site.start()
        word = _Word(token[0], folded, start, len(words), phrase_start, in_site_name)
        if token["cut"] and runs[-1]:
            cut = range(runs[-1][0].start, start)
        is_date = folded in _MONTHS and _NUMBER_FOLLOWS.match(text, token.end())
        if token["word"] and not is_date and _may_be_in_a_name(word):
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    return words, [part for run in runs for part in _without_things(run) if part], cut, phrase_starts


def _is_headline(text: str) -> bool:
    """It gives a capital to an ordinary word in the middle of a sentence."""
    return any(
        word[0].isupper() and word.lower() in _ORDINARY and previous[-1].isalpha()
        for previous, word in pairwise(text.split())
    )


def _introduces_place(before: Sequence[str]) -> bool:
    """A year may come between, as in "at the 2016 Lantern Ball". One that opens a file name says nothing."""
    last = before[-2:-1] if before and before[-1].isdigit() else before[-1:]
    return not _BEFORE_PLACES.isdisjoint(last)


def _introduces_maker(before: Sequence[str]) -> bool:
    """The photographer is not in the photo, but whoever someone is "joined by" or "flanked by" is."""
    if not before or before[-1] != "by":
        return False
    verb = before[-2] if len(before) > 1 else ""
    return verb in _MAKING or not (verb.endswith("ed") or verb in _ORDINARY)


def _may_be_in_a_name(word: _Word) -> bool:
    if _is_initial(word):
        return True
    if word.folded in _ORDINARY or word.folded in _TITLES:
        return False
    # Not only the first letter, for "al-Assad" and "d'Estaing".
    return any(map(str.isupper, word.text[:4])) or word.folded in _PARTICLES


def _is_initial(word: _Word) -> bool:
    letter = word.text.removesuffix(".")
    return len(letter) == 1 and letter.isupper() and word.text not in ("A", "I")


def _without_things(run: list[_Word]) -> list[list[_Word]]:
    """The name of an event, a place or a paper is a telling word, such as "Awards", and a few before it."""
    if not (things := [at for at, word in enumerate(run) if word.folded in _THINGS]):
        return [run]
    before = run[: max(0, things[0] - 2)]
    return [before if len(before) > 1 else [], run[things[-1] + 1 :]]


def _guesses_after(
    before: Sequence[str], run: Sequence[_Word], whole_run: Mapping[int, float], *, shouting: bool
) -> list[Guess]:
    """The guesses in a run, given the words that lead up to it."""

    def is_abbreviation(word: _Word) -> bool:
        is_short = 1 < len(word.folded) < 4 and word.folded not in _SUFFIXES
        return is_short and word.text.isupper() and not shouting

    # The first word is a country in "President of Ruritania Ada Example".
    office = [word for word in before if word != "the"][-2:]
    follows_office = office[1:] == ["of"] and office[0] in _TITLES
    openers = int(follows_office)
    while openers < len(run) and (run[openers].folded in _OPENERS or is_abbreviation(run[openers])):
        openers += 1
    if openers and (rest := list(_guesses(run[openers:], whole_run))):
        return [_guess(run, _PART_OF_RUN[3]), *rest]
    guesses = list(_guesses(run, whole_run))
    if openers or is_abbreviation(run[-1]) or not _BEFORE_THINGS.isdisjoint(before[-1:]):
        return [guess._replace(chance=min(guess.chance, _DOUBTFUL)) for guess in guesses]
    return guesses


def _guesses(run: Sequence[_Word], whole_run: Mapping[int, float]) -> Iterator[Guess]:
    # Initials, particles and "Jr." belong to their neighbours, and do not make a name longer.
    main = [
        at
        for at, word in enumerate(run)
        if not (_is_initial(word) or word.folded in _PARTICLES or word.folded in _SUFFIXES)
    ]
    if len(main) == 1 and len(run) > 1 and not (run[0].text.islower() or run[-1].text.islower()):
        yield _guess(run, _ONE_MAIN_WORD)
    for size in range(2, min(len(main), max(whole_run)) + 1):
        chance = (whole_run if size == len(main) else _PART_OF_RUN).get(size)
        for first in range(len(main) - size + 1) if chance else ():
            start, end = main[first], main[first + size - 1] + 1
            while first == 0 and start and not run[start - 1].text.islower():
                start -= 1
            if end < len(run) and run[end].folded in _SUFFIXES:
                end += 1
            yield _guess(run[start:end], chance or 0)


def _guess(words: Sequence[_Word], chance: float) -> Guess:
    spelling = " ".join(word.text for word in words).replace("’", "'")
    return Guess(words[0].start, words[-1].end, spelling.title() if spelling.isupper() else spelling, chance)


def without_site(title: str) -> str:
    """A page's title without the site's name at its end. A short start is a label, as in "Video | ..."."""
    site = _SITE.search(title)
    return title[: site.start()] if site and site.start() > len(title) - site.end() else title


def surname(name: str) -> str:
    """Folded. Wikipedia's way of telling namesakes apart, as in "Ada Example (singer)", is no part of it."""
    words = [word for word in fold(name.partition(" (")[0]).split() if word not in _SUFFIXES]
    return words[-1] if words else ""


def other_names(text: str, people: Collection[Person]) -> bool:
    """Whether the text seems to name anyone besides these people, in full or by a surname."""
    parsed = parse(text)
    theirs = name_words(people)
    if any(
        g.chance > _LIKELY and not theirs.issuperset(parsed.words[g.start : g.end]) for g in parsed.guesses
    ):
        return True
    # One capitalised word may be anything, unless the text calls these people by their surnames too.
    if any(person.is_named_in(text) for person in people):
        return False
    alone = {parsed.words[at] for at in parsed.capitalised}
    return bool(alone & {surname(person.name) for person in people}) and not alone <= theirs


class KnownNames:
    """The folded names that are known to be people's, each with that person's id."""

    def __init__(self) -> None:
        self.ids: dict[str, str] = {}
        self._by_first_word: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)

    def add(self, folded: str, person_id: str) -> None:
        if folded and folded not in self.ids:
            same_start = self._by_first_word[folded.partition(" ")[0]]
            same_start.append(tuple(folded.split()))
            same_start.sort(key=len, reverse=True)
        self.ids[folded] = person_id

    def whole_in(self, text: ParsedText) -> Iterator[tuple[range, str]]:
        """Where a whole name stands, however it is capitalised, and whose it is. The longest name wins."""
        words, taken_to = text.words, 0
        for start, word in enumerate(words):
            for name in self._by_first_word.get(word, ()) if start >= taken_to else ():
                end = start + len(name)
                is_whole = words[start:end] == name and _NOT_AFTER_A_NAME.isdisjoint(words[end : end + 1])
                if is_whole and start not in text.absent and (len(name) > 1 or start in text.capitalised):
                    taken_to = end
                    yield range(start, end), self.ids[" ".join(name)]
                    break

    def starting_with(self, words: Sequence[str]) -> set[str]:
        """The ids of the people whom a name that was cut short could mean."""
        names = map(" ".join, self._by_first_word.get(words[0], ()))
        return {self.ids[name] for name in names if name.startswith(" ".join(words))}
