"""People, how their names are compared, and what makes two records the same person."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from app.errors import BadInput

# Letters that Unicode does not decompose into a base letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ŧ": "t", "æ": "ae", "œ": "oe", "þ": "th"}
)
_APOSTROPHES = "'`´ʻʼʹ‘’′"
# Marks in these blocks are accents or optional vowel points. In other scripts they are part of the spelling.
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff]")
_ASCII_WORD = re.compile("[a-z0-9]+")


@lru_cache(maxsize=16_384)
def fold(text: str) -> str:
    """Lower-case words with single spaces, and no accents or punctuation: "Ó'Néill" is "o neill"."""
    if text.isascii():  # most text is, and it needs none of the slow work below
        return " ".join(_ASCII_WORD.findall(text.lower()))
    spaced = "".join(" " if character in _APOSTROPHES else character for character in text)
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", spaced).casefold()).translate(_PLAIN_LETTERS)
    return " ".join("".join(map(_word_character, plain)).split())


def _word_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # soft hyphens, joiners and direction marks arrive with pasted text
        return ""
    return character if category[0] in "LMN" else " "


@dataclass(frozen=True)
class Person:
    name: str
    wikidata_id: str | None = None
    recognition_id: str | None = None
    """Rekognition's `Id`."""
    imdb_id: str | None = None
    aliases: tuple[str, ...] = ()
    description: str | None = None
    sitelinks: int | None = None
    """How many wikis have a page on them. None until Wikidata has been asked."""

    @cached_property
    def id(self) -> str:
        """The Wikidata id, else `rek:` and Rekognition's id, else `name:` and the name as typed, folded."""
        if self.wikidata_id:
            return self.wikidata_id
        if self.recognition_id:
            return f"rek:{self.recognition_id}"
        return f"name:{fold(self.name)}"

    @cached_property
    def names(self) -> frozenset[str]:
        """The name and every alias, folded."""
        return frozenset(map(fold, (self.name, *self.aliases))) - {""}

    def answers_to(self, name: str) -> bool:
        """Whole names only: never a part of one, and never a near miss."""
        return fold(name) in self.names

    def is_named_in(self, text: str) -> bool:
        """Whether a title holds this person's whole name. That is a lead, never proof."""
        padded = f" {fold(text)} "
        return any(f" {name} " in padded for name in self.whole_names)

    @cached_property
    def whole_names(self) -> frozenset[str]:
        """As a text would name them, folded. One-word aliases, such as "Will", turn up in texts on others."""
        plain = fold(self.name.partition(" (")[0])
        return frozenset({name for name in self.names if " " in name} | {plain}) - {""}


def name_words(people: Iterable[Person]) -> set[str]:
    """Every word of their names and aliases, folded."""
    return {word for person in people for name in person.names for word in name.split()}


class UnresolvedName(BadInput):
    """A typed name is ambiguous (`ambiguous_name`) or unknown (`unknown_name`)."""

    def __init__(self, code: str, message: str, *, typed: str, choices: Sequence[Person] = ()) -> None:
        super().__init__(code, message)
        self.typed = typed
        self.choices = tuple(choices)
