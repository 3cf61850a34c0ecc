"""Image queries. Only the allowed patterns can be built."""

from dataclasses import dataclass
from typing import Literal

from app.evidence.people import Person

IMAGES_PER_PAID_QUERY = 5

Suffix = Literal["", "event", "with celebrities"]


@dataclass(frozen=True)
class Query:
    people: tuple[Person] | tuple[Person, Person]
    suffix: Suffix = ""

    def __post_init__(self) -> None:
        allowed = ("", "event") if len(self.people) == 2 else ("event", "with celebrities")
        if self.suffix not in allowed:
            raise ValueError(f"{self.text!r} is not an allowed query.")

    @property
    def text(self) -> str:
        return " ".join([*(person.name for person in self.people), self.suffix]).strip()

    @property
    def key(self) -> str:
        """The same for either order of the people, since an image search gives much the same for both."""
        return "|".join([*sorted(person.id for person in self.people), self.suffix])
