"""People, and what makes two records the same person."""

from dataclasses import dataclass
from functools import cached_property

from app.evidence.names import fold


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
        return any(name in padded for name in self._title_names)

    @cached_property
    def _title_names(self) -> tuple[str, ...]:
        # One-word aliases ("Bush", "Will") turn up in titles about other people.
        return tuple(f" {name} " for name in self.names if " " in name or name == fold(self.name))
