"""Finds the people whom a sentence mentions, whatever surrounds their names.

A run of words that are not ordinary may be a name. Where it is not evident where the names begin and end,
Wikidata is asked about every likely stretch of words at once.

A mention may carry a mark. "Ada Example (Q123)" can mean nobody else, and "Ada Example (as typed)" need not
be known to Wikidata. The chat's choices send such mentions back.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from app.evidence.people import Person, fold
from app.evidence.views import PersonView
from app.names.matching import NEAR, is_a_title
from app.names.resolver import NameResolver

JOINERS = frozenset({",", "→", "and", "to", "with", "from", "vs", "versus", "v", "x", "or", "plus"})

_MAX_WORDS = 9
_AS_TYPED = " (as typed)"
_PINNED = re.compile(r"(.+) \((Q[0-9]{1,12})\)")
_EMOJI = r"\u2190-\u21ff\u2600-\u27ff\ufe0f\U0001f300-\U0001faff"
_LETTERS = rf"""[^\s,;:!?()\[\]…"“”«»„&+/|×<>=*~–—.'‘’{_EMOJI}-]+"""
_TOKEN = re.compile(
    r"(?P<address>https?://\S*[^\s,;?!]|\S*wiki(?:pedia|data)\.org/\S*[^\s,;?!]|\bQ[0-9]+\b)"
    rf"|(?P<word>{_LETTERS}(?:(?:[.-]|['’](?!s\b)){_LETTERS})*"
    # The full stop of an initial or a title, and "Jr.", belong to the name.
    r"(?:(?:(?<=[ .]\w)|(?<=^\w)|(?<=\b(?:mr|ms|dr|st))|(?<=\b(?:mrs|sen|gov))|(?<=\bprof))\.(?= \w))?"
    r"(?:,? [js]n?r\b\.?)?)(?P<possessive>['’]s\b)?"
    r"|(?P<arrow><?[-=–—]{1,3}>|>+|[→⟶➔➜➡⇒↔⇄])|(?P<and>[&+])|(?P<comma>[,;/|×–—-]+)|(?P<stop>[.:!?()…]+)",
    re.IGNORECASE,
)
_MARKS = {"arrow": "→", "and": "and", "comma": ",", "stop": "."}
_QUALIFIER = re.compile(r" ?\((?:the |an? )?((as typed|[^\s()]+)[^()]{0,60})\)")


class Chance(IntEnum):
    """How likely a run of words is to be a name."""

    LOW = 0
    FAIR = 1
    """It has several words, or a capital that no sentence calls for."""
    HIGH = 2
    """It has several capitals or a mark, or Wikidata knows such a person."""


@dataclass(frozen=True, eq=False)
class Run:
    text: str
    chance: Chance


@dataclass(eq=False)
class _Word:
    text: str
    key: str
    """Folded, with no spaces: "Don't" is "dont". Punctuation is one of `_MARKS`."""
    ordinary: bool = True
    opens: bool = False
    """It follows punctuation or nothing, so its capital says little."""
    qualifier: str = ""
    typo_of: str | None = None
    name: Run | None = None
    """The name that it is known to be part of."""

    @property
    def capital(self) -> bool:
        # Not only the first letter, for "al-Assad" and "d'Estaing".
        return any(map(str.isupper, self.text[:4]))

    @property
    def stray(self) -> bool:
        """Nothing accounts for it."""
        return not (self.ordinary or self.typo_of or self.name)


class Sentence:
    def __init__(self, text: str, ordinary: frozenset[str]) -> None:
        self._ordinary = ordinary
        self._words = list(self._split(text))
        # In a message that has small letters elsewhere, a capital makes "Vincent Price" one run.
        if any(word.text.islower() for word in self._words):
            for word, other in (*pairwise(self._words), *pairwise(reversed(self._words))):
                if word.text.istitle() and not word.opens and other.capital and other.key not in ordinary:
                    word.ordinary = word.text == "I"

    @property
    def is_evident(self) -> bool:
        """Whether a look-up could add nothing, as in "link Ada Example to Bo Sample for my quiz"."""
        runs = list(self._runs())
        if len(runs) < 2:
            return not runs or self._is_whole(runs[0]) or self._is_lone_word(runs[0])
        named = [run for run in runs if any(word.capital and not word.opens for word in run)] or runs
        if len(named) != 2 or not all(map(self._is_whole, named)):
            return False
        if any(not self._around(run)[1].ordinary for run in runs if run in named or not run[0].key.isalpha()):
            return False
        gap = self._words[self._words.index(named[0][-1]) + 1 : self._words.index(named[1][0])]
        return bool(gap) and gap[-1].key in JOINERS and all(word.ordinary for word in gap)

    async def look_up(self, names: NameResolver) -> None:
        """Learn which words are people's names, in two calls or a few more."""
        spans = {title: span for span in self._spans() for title in _as_titles(span)}
        found = []
        for title in sorted(await names.people_among(list(spans)), key=len, reverse=True):
            if not any(word.name for word in spans[title]):
                found.append(span := spans[title])
                _name(span, Run(title + span[-1].qualifier, Chance.HIGH))
        for span in found:
            if await self._is_part_of_more(span, names):
                _name(span, None)

    def parts(self) -> list[Run | str]:
        """The runs that may be names, and between them each ordinary word's key."""
        runs = [run for run in self._runs() if not self._is_title_before_a_name(run)]
        # With no name in the message, a slip may be one of a command, which is offered back and not obeyed.
        if len(runs) > 1 or any(word.name for word in self._words):
            runs = list(filter(None, map(_without_typos, runs)))
        guesses = {word: guess for run in runs for guess in [_guess(run)] for word in run}
        parts = (
            word.name or guesses.get(word) or (word.key if word.ordinary else word.typo_of)
            for word in self._words
        )
        return [part for part, _ in groupby(filter(None, parts))]

    def _split(self, text: str) -> Iterator[_Word]:
        opens, read_to = True, 0
        for token in _TOKEN.finditer(text):
            kind = "word" if token["word"] else token.lastgroup or ""
            if token.start() < read_to:
                continue
            if kind == "address":
                yield _Word(token[0], "", ordinary=False, name=Run(token[0], Chance.HIGH))
            elif kind in _MARKS:
                yield _Word(token[0], _MARKS[kind])
            elif (key := _key(token[0])) in self._ordinary and not token[0].endswith("."):
                word = _Word(token[0], key, opens=opens)
                yield word
            else:
                word = _Word(token["word"], _key(token["word"]), ordinary=False, opens=opens)
                word.typo_of = self._meant(word)
                yield word
                if token["possessive"]:
                    yield _Word("'s", "s")
            # As in "Tom Watt (actor)", but not in "Bo (if you can)".
            found = _QUALIFIER.match(text, token.end()) if kind == "word" else None
            if found and (word.capital or not word.ordinary) and _key(found[2]) not in self._ordinary:
                word.qualifier, word.ordinary, read_to = f" ({found[1]})", False, found.end()
            opens = kind in ("comma", "stop")

    def _meant(self, word: _Word) -> str | None:
        """The ordinary word that is one slip away. In a short word, a wrong letter makes another word."""
        if len(key := word.key) < 3 or not key.isalpha() or (word.text.istitle() and not word.opens):
            return None
        near = process.extract(key, self._ordinary, scorer=OSA.distance, score_cutoff=1, limit=None)
        slips = (
            other
            for other, *_ in near
            if sorted(other) == sorted(key)
            or (other[0] == key[0] and len(other) > (5 if len(other) == len(key) else 3))
        )
        return max(sorted(slips), key=len, default=None)

    def _runs(self) -> Iterator[list[_Word]]:
        """Of the words that are neither ordinary nor known. Capitals set a name off from the rest."""
        for is_run, group in groupby(self._words, lambda word: not (word.ordinary or word.name)):
            run = list(group) if is_run else []
            capitals = [at for at, word in enumerate(run) if word.capital]
            start, end = (capitals[0], capitals[-1] + 1) if len(capitals) > 1 else (0, len(run))
            yield from filter(None, (run[:start], run[start:end], run[end:]))

    def _around(self, span: Sequence[_Word]) -> tuple[_Word, _Word]:
        words = [_Word("", "."), *self._words, _Word("", ".")]
        return words[words.index(span[0]) - 1], words[words.index(span[-1]) + 1]

    def _is_whole(self, run: Sequence[_Word]) -> bool:
        has_ordinary = any(w.key in self._ordinary or (w.typo_of and not run[-1].capital) for w in run)
        # A title may be part of the name before it: "Ada Example, Baroness Sample".
        if has_ordinary or is_a_title(run[0].text):
            return False
        if len(run) == 2:
            return run[0].capital == run[1].capital
        return len(run) > 2 and not run[0].opens and all(word.capital for word in run)

    def _is_lone_word(self, run: Sequence[_Word]) -> bool:
        return len(run) == 1 and self._around(run)[0].text in ("", "to", "from", "why", "without", "via")

    def _is_title_before_a_name(self, run: Sequence[_Word]) -> bool:
        return not self._around(run)[1].ordinary and is_a_title(_text(run))

    def _spans(self) -> list[list[_Word]]:
        """The stretches that could be a title. Likeliest are two or three words, none of them ordinary."""
        stretches = (
            self._words[start : start + size]
            for size in range(1, _MAX_WORDS + 1)
            for start in range(len(self._words) - size + 1)
        )
        spans = filter(self._may_be_a_title, stretches)
        return sorted(spans, key=lambda s: (sum(w.ordinary for w in (s[0], *s, s[-1])), abs(len(s) - 2.5)))

    def _may_be_a_title(self, span: Sequence[_Word]) -> bool:
        if all(word.ordinary for word in span) or any(word.key in ("", ".", "→") for word in span):
            return False
        # Nearly every word has an article, and its record is heavy.
        if len(span) == 1:
            return span[0].capital or not self._around(span)[0].stray
        return "," not in (span[0].key, span[-1].key)

    async def _is_part_of_more(self, span: Sequence[_Word], names: NameResolver) -> bool:
        """Whether the name may go on, as "martin luther" does in "martin luther king"."""
        before, after = self._around(span)
        if span[0].capital and not span[0].opens:
            if (after.stray and after.capital) or (
                before.stray and before.capital and not before.opens and not is_a_title(before.text)
            ):
                return True
        elif len(span) == 1 and (before.stray or (after.stray and before.key not in JOINERS)):
            return True
        if (after.ordinary and after.key != "of") or after.name or not span[0].name:
            return False
        name = reference(span[0].name.text)
        longer = (fold(text).split()[len(fold(name).split()) :] for text in await names.beginning_with(name))
        return any(rest and fuzz.ratio(rest[0], after.key) >= NEAR for rest in longer)


def _key(word: str) -> str:
    return fold(word).replace(" ", "") or word


def _text(words: Sequence[_Word]) -> str:
    return " ".join(word.text for word in words).replace(" ,", ",").replace("’", "'")


def _name(words: Sequence[_Word], name: Run | None) -> None:
    for word in words:
        word.name = name


def _without_typos(run: list[_Word]) -> list[_Word]:
    """Two words may be a name even if one is nearly ordinary, as "chan" is nearly "chain"."""
    if all(word.typo_of for word in run):
        return []
    while len(run) > 2 and (run[0].typo_of or run[-1].typo_of):
        run = run[1:] if run[0].typo_of else run[:-1]
    return run


def _guess(run: Sequence[_Word]) -> Run:
    text = _text(run) + run[-1].qualifier
    if sum(word.capital for word in run) > 1 or bare_name(text) != text:
        return Run(text, Chance.HIGH)
    return Run(text, Chance.FAIR if len(run) > 1 or (run[0].capital and not run[0].opens) else Chance.LOW)


def _as_titles(span: Sequence[_Word]) -> list[str]:
    """Wikipedia is exact about capitals: "Dick Van Dyke", but "Ursula von der Leyen" and "Ban Ki-moon"."""
    typed = _text(span)
    if span[0].text.istitle() and span[-1].capital:
        return [typed]
    title = re.sub(r"\b[ivx]+\b|\b\w|(?<=\bmc)\w", lambda start: start[0].upper(), typed.lower())
    title = re.sub(r"(?<= )(?:And|Of|The)(?= )", _lower, re.sub(r"(?<!\S)(\w)(?= (?!Of ))", r"\1.", title))
    return [title, re.sub(r"(?<= )\w[a-z]{1,2}(?= )|(?<=-)\w", _lower, title)]


def _lower(found: re.Match[str]) -> str:
    return found[0].lower()


def mention(person: Person | PersonView) -> str:
    if person.wikidata_id:
        return f"{person.name} ({person.wikidata_id})"
    return as_typed(person.name) if is_unchecked(person) else person.name


def as_typed(name: str) -> str:
    """Mark a name as typed, unless it has a mark already."""
    return name + _AS_TYPED if bare_name(name) == name else name


def is_as_typed(text: str) -> bool:
    return text.endswith(_AS_TYPED)


def is_unchecked(person: Person | PersonView) -> bool:
    """Whether they are only a name as typed, which is what the resolver gives while Wikidata is down."""
    return person.id.startswith("name:")


def reference(text: str) -> str:
    """A mention's id, or else its bare name: what the resolver takes."""
    pinned = _PINNED.fullmatch(text)
    return pinned[2] if pinned else bare_name(text)


def bare_name(text: str) -> str:
    pinned = _PINNED.fullmatch(text)
    return pinned[1] if pinned else text.removesuffix(_AS_TYPED)


def names_part_of(part: str, name: str) -> bool:
    """Whether `part` is the name, or some whole words of it."""
    return bool(fold(part)) and f" {fold(part)} " in f" {fold(name)} "
