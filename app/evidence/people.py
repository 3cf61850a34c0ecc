"""People, and what makes two records the same person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from app.errors import (
    BadInput,
)
from app.evidence.names import fold

if TYPE_CHECKING:
    pass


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
