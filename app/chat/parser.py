"""Reads a message into an intent, with no model.

The people are found first. What is left is an outline such as "could you link @1 to @3 _", which is read by
the words and phrases of `words.toml`. Two people mean a search, unless the outline gives cause to ask.
"""

import re
import tomllib
import unicodedata
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

from rapidfuzz import fuzz, process

from app.chat import intents
from app.chat.constraints import Constraint, Constraints, cut_constraints
from app.chat.intents import Command, FindChain, Intent, Lift, ManyPeople, Unclear, pattern
from app.evidence.people import fold
from app.names.spotting import JOINERS, Chance, Run, Sentence

LONGEST_MESSAGE = 600
LookUp = Callable[[Sentence], Awaitable[None]]


def _phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",") if phrase]


def _any_of(phrases: Iterable[str]) -> str:
    return rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True)))})(?!\S)"


_FILE = tomllib.loads(files("app.chat").joinpath("words.toml").read_text(encoding="utf-8"))
_WORDS = {name: frozenset(text.split()) for name, text in _FILE["words"].items()}
_COURTESY = _WORDS["courtesy"]
_FILLER = _WORDS["filler"] | _COURTESY
_STATING = {phrase: kind for kind, phrases in _FILE["stating"].items() for phrase in _phrases(phrases)}
_PHRASES = [text for name, table in _FILE.items() if name != "patterns" for text in table.values()]
_ORDINARY = frozenset(" ".join(_PHRASES).replace(",", " ").split()).union(*_WORDS.values())
_SHORTHAND = {name.upper(): _any_of(words) for name, words in _WORDS.items()}
_SHORTHAND["CLAUSE"] = rf"(?:^|[.,] )(?:{_any_of(_COURTESY)} )*"
_PATTERNS = {
    name: re.compile(re.sub("[A-Z]{5,}", lambda word: _SHORTHAND[word[0]], "|".join(patterns)))
    for name, patterns in _FILE["patterns"].items()
}
_HARMLESS = re.compile(_any_of(_phrases(_FILE["phrases"]["harmless"])) + r"|^no(?= ,)|why not(?! @\d+[ .]*$)")
_LEFT_OUT = {"a", "an", "the", "it", "this", "that", "me", "my", "s", ","}
_PRONOUNS = ("him", "her", "them", "he", "she", "they")
_THE_ENDS = ("them", "both", "two")
_NAME = re.compile(r"@\d+")
# After a comma, a name that leads to another is an end: "without Cy, Ada to Bo".
_NAMES = r"@\d+(?: (?:(?:, )?(?:and then|and|or|nor|then) @\d+|, @\d+\b(?! (?:to|→|vs) @)))*"
# What leads to a verb is no name: "not ready to search".
_AFTER_NAMES = r"(?!\S)(?! to (?!@|him|her|them|the\b))"
_ONE_NAME = r"(@\d+(?:(?: (?:,|and|the|of))+ @\d+)*)"
_ARROW = re.compile(f"{_ONE_NAME} → {_ONE_NAME}[ ,]*")
_ENDS_IN_A_YEAR = re.compile(r"(?<!The) (?:19|20)\d\d$")
_BEFORE_A_NAME = r"\b(?:is|does|has|was|how|if|whether|link|connect|from)"
_WHY = re.compile(r"(?:why|explain|how come)(?!\S)|what (?:happened|went)")

_OPENING = pattern(rf"^(?:(?:{'|'.join(filter(str.isalpha, _COURTESY))}|i['’]d|let['’]s|like|love)[,!.]* )+")
_CLOSING = pattern(r"(?:[ ,.!?]|\b(?:please|pls|thanks|thank you))+$")
_BULLET = re.compile(r"^ *(?:[-*•]|\d+[.)]) ")
_SUGGESTED = ("shorter", "stronger", "another one", "keep going", "swap", "stop")
_CLOSE_ENOUGH = 75

_ENDING = r"\.(?:jpe?g|png|gif|webp|avif|heic|tiff?)\b"
_ADDRESS = pattern(rf"https?://[^\s<>“”\"]+|(?<![\w/])File:[^:]+?{_ENDING}")
_WITHOUT_SCHEME = pattern(r"(?<![^ (<])(?=(?:[a-z0-9-]+\.)+[a-z]{2,}/\S)")
_OF_A_PICTURE = pattern(rf"{_ENDING}|File(?::|%3A)")
_OF_A_PERSON = pattern(r"https?://[^/]*wiki(?:pedia|data)\.org/")
_A_PHOTO = r"(?:photo(?:graph)?|picture|pic|image|article|shows)\b"
_OFFERING = pattern(
    r"(?:(?:here|this)(?: is|['’]?s)|i(?: have|['’]?ve)(?: got| found)?|i found|supply|use(?= this))"
    rf"(?: \w+){{0,2}} {_A_PHOTO}(?= (?:of|with|about|showing|http|File)|\W*$|:)"
)


async def read(message: str, look_up: LookUp, *, has_made: bool = False) -> Intent:
    """`has_made` means that a feature has made something, which "it" may mean in "make it shorter"."""
    # The page's field holds one line, so it writes an arrow for each line break that is pasted into it.
    lines = (_BULLET.sub("", line) for line in message[:LONGEST_MESSAGE].replace("↵", "\n").splitlines())
    text = " , ".join(filter(None, map(_clean, lines)))
    asked = _OPENING.sub("", _CLOSING.sub("", text))
    feature = next(filter(None, (kind.parse(asked) for kind in intents.feature_intents())), None)
    addresses, text = _cut_photos(text)
    text, stated = cut_constraints(text) if addresses is None else (text, ())
    sentence = Sentence(text, _ORDINARY)
    if feature and not _outweighs_a_feature(_intent(sentence, addresses, stated), has_made):
        return feature
    if not sentence.is_evident:
        await look_up(sentence)
    return _intent(sentence, addresses, stated)


def _outweighs_a_feature(intent: Intent, has_made: bool) -> bool:
    """A feature's own word may stand in another request: "link the film stars A and B", "from the 1990s"."""
    if isinstance(intent, intents.SearchAgain):
        return not has_made or (intent.goal == "any" and not intent.stated[0].names_people)
    return isinstance(intent, FindChain) and [name[0].isupper() for name in intent.names] == [True, True]


def misspelt_command(text: str) -> str | None:
    phrases = (*_SUGGESTED, *(intent.phrase for intent in intents.feature_intents()))
    found = process.extractOne(fold(text), phrases, scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH)
    return found[0] if found else None


def _clean(line: str) -> str:
    """Single spaces, and no control characters or lone surrogates."""
    words = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in line).split()
    return " ".join("without" if word == "w/o" else word for word in words)


def _intent(sentence: Sentence, addresses: tuple[str, ...] | None, stated: Constraints) -> Intent:
    outline = _Outline(sentence.parts())
    if addresses is not None:
        names = outline.names(outline.group())
        return intents.SupplyPhoto(addresses, names if len(names) == 2 else (), outline.has(_THE_ENDS))
    if intent := outline.why() or (None if stated else outline.lift()):
        return intent
    stated = (*outline.cut_constraints(), *stated)
    command = outline.command(_FILE["commands"])
    if stated and command in ("drop", "put_back", "stop") and not outline.has({"at", "for"}):
        return Lift(stated)
    if _FILLER.issuperset(outline.text.split()) and (stated or not command):
        return intents.SearchAgain("any", stated) if stated else Command.HELP
    intent = intents.named(command, outline.names(), stated) or (None if stated else outline.download())
    return intent or replace(outline.about_people(), stated=stated)


def _cut_photos(text: str) -> tuple[tuple[str, ...] | None, str]:
    """The addresses of the photos that a message offers, and its other words. None if it offers none."""
    if is_offer := bool(_OFFERING.search(text)):
        text = _WITHOUT_SCHEME.sub("https://", text)
    found = _ADDRESS.findall(text)
    # A Wikipedia address is usually someone's name.
    photos = [each for each in found if _OF_A_PICTURE.search(each) or not _OF_A_PERSON.match(each)]
    photos = photos or (found[-1:] if is_offer else [])
    rest = _ADDRESS.sub(lambda address: "." if address[0] in photos else address[0], text)
    speaks_of_one = not fold(rest) or re.search(rf"(?i)\b{_A_PHOTO}", rest)
    if not (is_offer or (photos and (speaks_of_one or _OF_A_PICTURE.search(photos[-1])))):
        return None, text
    return tuple(map(_without_punctuation, photos)), rest


def _without_punctuation(address: str) -> str:
    address = address.rstrip(".,;:!?'’]")
    return address.removesuffix(")") if address.count(")") > address.count("(") else address


class _Outline:
    """A message's ordinary words, with a numbered @ for each run of other words."""

    def __init__(self, parts: Sequence[Run | str]) -> None:
        self._runs = {f"@{at}": part for at, part in enumerate(parts) if isinstance(part, Run)}
        text = " ".join(part if isinstance(part, str) else f"@{at}" for at, part in enumerate(parts))
        self.text = " ".join(_HARMLESS.sub("", text).split())

    def names(self, marks: Iterable[str] | None = None) -> tuple[str, ...]:
        return tuple(self._runs[mark].text for mark in (_NAME.findall(self.text) if marks is None else marks))

    def has(self, words: Iterable[str]) -> bool:
        return not set(self.text.split()).isdisjoint(words)

    def command(self, table: dict[str, str], text: str | None = None) -> str:
        """The one that has the longest phrase with only filler around it."""
        words = " ".join(w for w in _NAME.sub("@", text or self.text).split() if w not in _LEFT_OUT)
        found = []
        for command, phrases in table.items():
            for phrase in _phrases(phrases):
                before, held, after = f" {words} ".partition(f" {phrase} ")
                if held and _FILLER.issuperset(f"{before} {after}".split()):
                    found.append((len(phrase), command))
        return max(found)[1] if found else ""

    def download(self) -> Intent | None:
        what = re.sub(r"\b(?:share|export|save|download|open|as|file)\b", "", self.text)
        return intents.Share(suffix) if (suffix := self.command(_FILE["files"], what)) else None

    def lift(self) -> Lift | None:
        one_name = re.sub(f"{_NAMES}|{_any_of(_PRONOUNS)}", "@", self.text)
        if not (kind := self.command(_FILE["lifting"], one_name)):
            return None
        return Lift(tuple(Constraint(kind=kind, value=name) for name in self.names() or [""]))

    def why(self) -> Intent | None:
        opening = " ".join(word for word in self.text.split() if word not in _COURTESY)
        if not _WHY.match(opening) or self.has(_WORDS["bonds"]) or len(self.group()) > 1:
            return None
        likeliest = max(_NAME.findall(self.text), key=self._chance, default=None)
        return intents.Why(likeliest and self._runs[likeliest].text)

    def cut_constraints(self) -> list[Constraint]:
        """Those that name people. A pronoun names nobody, so the chat will ask who is meant."""
        found = []
        for phrase in sorted(_STATING, key=len, reverse=True):
            words = re.compile(rf"(?<!\S){phrase.replace('@', f'({_NAMES}|him|her|them)')}{_AFTER_NAMES}")
            found += [(_STATING[phrase], _NAME.findall(names)) for names in words.findall(self.text)]
            self.text = words.sub(",", self.text)
        found.sort(key=lambda each: [int(mark[1:]) for mark in each[1]])
        return [Constraint(kind=kind, value=n) for kind, marks in found for n in self.names(marks) or [""]]

    def group(self) -> list[str]:
        """The likeliest names that are joined to each other, as in "A and B" or "A is linked to B"."""
        marks = _NAME.findall(self.text)
        groups = [marks[:1]]
        for one, other in pairwise(marks):
            groups += [] if self._are_joined(one, other) else [[]]
            groups[-1].append(other)
        likely = self._likely
        joined = [group for group in groups if len(group) > 1]
        if len(likely) > 1:
            # Likely names outweigh others, and a name with any word after a comma: "A, mine is B".
            is_weak = {g[0]: len(set(g) & set(likely)) < 1 + (self._gap(*g[:2]) == [","]) for g in joined}
            joined = [group for group in joined if not is_weak[group[0]]]
        group = max(joined, key=lambda g: sum(4 ** self._chance(mark) for mark in g), default=None)
        if group is None:
            unjoined = likely or (marks if len(marks) == 1 or all(map(self._chance, marks)) else [])
            return unjoined if len(unjoined) < 3 else []
        # In "A and B, C says", the comma ends the list.
        has_ended = len(group) > 2 and self._gap(*group[-2:]) == [","] != self._gap(*group[-3:-1])
        return group[:-1] if has_ended else group

    def about_people(self) -> intents.AboutPeople:
        # An arrow says where two names part, even if Wikidata knows neither: "Tom and Jerry → Bo".
        if (sides := _ARROW.fullmatch(self.text)) and not any(map(self._is_a_list, sides.groups())):
            return FindChain(tuple(map(self._spelt, sides.groups())))
        group = self.group()
        text = _NAME.sub(lambda mark: "@" if mark[0] in group else "_", self.text)
        # A description, as in "the politician A", says nothing of what is wanted.
        text = re.sub(r"\bthe _ @", "@", text)
        signs = {name for name, words in _PATTERNS.items() if words.search(text)}
        if "survey" in signs and all(map(self._chance, group)) and not self.has(_WORDS["holding_back"]):
            return intents.Survey(self.names(group), is_an_order="survey_order" in signs)
        ends = [mark for mark in group if len(group) < 3 or mark in self._likely]
        if group[2:] and (self._is_a_list(self.text) or (len(ends) != 2 and all(map(self._chance, group)))):
            return self._many(group)
        if len(ends) == 2 and re.search(rf"to {ends[0]} (?:\w+ )?from {ends[1]}\b", self.text):
            ends.reverse()
        names = self.names(ends) if len(ends) < 3 and all(map(self._chance, ends)) else ()
        wants_a_chain = "chain" in signs
        if "bond" in signs and not wants_a_chain and (names[1:] or self.has(_WORDS["asking"] | {"they"})):
            return intents.Relationship(names if names[1:] else ())
        if self.has(_WORDS["holding_back"]):
            return Unclear(names, held_back=True)
        if limit := self._unread_limit(group, has_a_sign="limit" in signs):
            return Unclear(names, limit=limit)
        is_other = "something_else" in signs or ("about_them" in signs and not (wants_a_chain and group[1:]))
        is_plain = len(group) in (1, 2) and not is_other and not self._has_a_third(group)
        return FindChain(self.names(ends)) if is_plain else Unclear(names)

    @property
    def _likely(self) -> list[str]:
        return [mark for mark in _NAME.findall(self.text) if self._chance(mark) is Chance.HIGH]

    def _chance(self, mark: str) -> Chance:
        return self._runs[mark].chance

    def _spelt(self, words: str) -> str:
        return _NAME.sub(lambda mark: self._runs[mark[0]].text, words).replace(" ,", ",")

    def _is_a_list(self, words: str) -> bool:
        """Whether it holds only names and what joins them, and two are likely or all three stand alone."""
        marks = _NAME.findall(words)
        is_plural = len(marks) > 2 or len(set(marks) & set(self._likely)) > 1
        return is_plural and JOINERS.issuperset(_NAME.sub("", words).split())

    def _gap(self, one: str, other: str) -> list[str]:
        words = self.text.split()
        return [word for word in words[words.index(one) + 1 : words.index(other)] if word != "s"]

    def _are_joined(self, one: str, other: str) -> bool:
        gap = self._gap(one, other)
        are_likely = min(self._chance(one), self._chance(other)) is Chance.HIGH
        if not gap or gap == ["."]:
            return not gap and are_likely
        is_direct = JOINERS.issuperset(set(gap) - {".", "also", "then"})
        if is_direct and (gap[-1] not in ("with", "from") or len(self._likely) < 2):
            return True
        # The first words of "a trail from A" are no name, but those of "is sting linked to A" are.
        least = Chance.HIGH if len(self._likely) > 1 else Chance.FAIR
        is_subject = self._chance(one) >= least or re.search(f"{_BEFORE_A_NAME} {one} ", self.text)
        return bool(is_subject) and gap[-1] in ("to", "with", "from", "→")

    def _many(self, group: Sequence[str]) -> ManyPeople:
        names = self.names(group)
        arrows = [at for at, pair in enumerate(pairwise(group)) if {"to", "→"} & set(self._gap(*pair))]
        if arrows == [0]:
            return ManyPeople(names[1:], to=names[0])
        return ManyPeople(names[:-1], to=names[-1]) if arrows == [len(names) - 2] else ManyPeople(names)

    def _unread_limit(self, group: Sequence[str], *, has_a_sign: bool) -> str:
        unread = self.names(m for m in _NAME.findall(self.text) if m not in group or not self._chance(m))
        words = [run for run in unread if any(unicodedata.category(c) in ("Nd", "Sc") for c in run)]
        words += [name for name in self.names(group) if _ENDS_IN_A_YEAR.search(name)]
        words += [word for word in self.text.split() if word in _WORDS["limits"]]
        # Otherwise it is whatever follows the last name.
        rest = self._spelt(self.text.partition(f"{group[-1]} ")[2]).strip(" .,") if has_a_sign else ""
        return "”, “".join(words) or rest

    def _has_a_third(self, group: Sequence[str]) -> bool:
        """Whether another name may be a constraint. One that comes first, or is a subject, is in passing."""
        later = _NAME.findall(self.text.partition(f"{group[0]} ")[2])
        return any(
            self.has({"also", "too"}) or not re.search(rf"(?:[.,]|because|my \S+) {mark} [^.,]", self.text)
            for mark in later
            if mark not in group and mark in self._likely
        )
