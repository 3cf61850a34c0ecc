"""Finds a forgotten person in what is stored, and takes their name out of text, however it is spelt."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, select

from app.evidence.people import fold
from app.evidence.photos import Photo
from app.evidence.verdicts import remaining
from app.evidence.views import ChainView, PhotoView, Withdrawal
from app.store.tables import people, person_ids

T = TypeVar("T")

REMOVED = "[name removed]"
ONE_WORD_NAME = "name-alone:"
"""Begins an id that marks a single word as someone's whole name. Aliases such as "Bush" are left in text."""
_ID_FIELDS = ("wikidata_id", "wikidataId", "recognition_id", "recognitionId", "id", "personId")

# A range, so that the primary key's index serves it under any collation.
_NAME_IDS = (
    select(person_ids.c.id)
    .join_from(person_ids, people)
    .where(person_ids.c.id >= "name", person_ids.c.id < "namf", people.c.forgotten)
)
_WRITTEN_WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]{3}")
# Ids, the values of enumerations and addresses would stop working if they were changed.
_NOT_PROSE = re.compile(r"[a-z0-9_:~-]+|[A-Z_]+|https?://\S+")
_WIKIDATA_ID = re.compile(r"\bQ[0-9]+\b")
_WITHHELD = Withdrawal(cause="withheld", reason="")
# Inside a JSON string a quote is escaped, so this matches only a real key.
_FROM_A_SOURCE = re.compile(r'(?<=[{,])"(?:title|description)":("(?:[^"\\]|\\.)*")')


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate`, which folds a text as `fold` does, one character at a time."""

    def __missing__(self, code: int) -> str:
        # Between two letters, punctuation becomes a space and an accent becomes nothing.
        self[code] = fold(f"a{chr(code)}a")[1:-1]
        return self[code]


# Commas stay, since they tell "Bridge, Cy" from someone else who is called Bridge Cy.
_FOLDED = _FoldedCharacters({ord(","): ","})


class Names:
    """Folded names to remove. Where a method takes `others`, those folded names are left alone.

    They belong to people who are known to be someone else: a namesake, or someone with a longer name.
    """

    def __init__(self, ids: Iterable[str]) -> None:
        """From the ids of forgotten people."""
        names = {id_: id_.partition(":")[2] for id_ in ids if id_.startswith(("name:", ONE_WORD_NAME))}
        self.folded = frozenset(
            name
            for id_, name in names.items()
            if " " in name or id_.startswith(ONE_WORD_NAME) or _WRITTEN_WITHOUT_SPACES.search(name)
        )

    @classmethod
    def forgotten(cls, connection: Connection) -> "Names":
        return cls(connection.scalars(_NAME_IDS))

    def are_in(self, text: str, others: Collection[str] = ()) -> bool:
        return bool(self._spans(text, others))

    def redact(self, text: str, others: Collection[str] = (), *, same_length: bool = False) -> str:
        for start, end in reversed(self._spans(text, others)):
            text = text[:start] + ("•" * (end - start) if same_length else REMOVED) + text[end:]
        return text

    def redact_value(self, value: Any, others: Collection[str] = (), *, same_length: bool = False) -> Any:
        """A JSON value with its prose redacted. The people whom it identifies count among the `others`."""
        others = {*others, *people_in(value)}

        def redacted(part: Any, key: str = "") -> Any:
            if isinstance(part, dict):
                # A key with a space in it is someone's words, and no field's name.
                return {redacted(k) if " " in k else k: redacted(member, k) for k, member in part.items()}
            if isinstance(part, list | tuple):
                return list(map(redacted, part))
            if isinstance(part, str) and (key == "title" or not _NOT_PROSE.fullmatch(part)):
                return self.redact(part, others, same_length=same_length)
            return part

        return redacted(value)

    def redact_titles(self, json_text: str) -> str:
        """For an event or a result that is about to be stored: only what a source wrote is looked at."""

        def redacted(field: re.Match[str]) -> str:
            if not self.are_in(text := json.loads(field[1])):
                return field[0]
            clean = self.redact(text, people_in(json.loads(json_text)))
            return field[0].removesuffix(field[1]) + json.dumps(clean, ensure_ascii=False)

        return _FROM_A_SOURCE.sub(redacted, json_text) if self.folded else json_text

    def redact_photo(self, photo: Photo) -> Photo:
        shown = {fold(sighting.person.name) for sighting in photo.sightings}
        listing = self.redact_value(vars(photo.listing), shown)
        query = "" if self.are_in(photo.query, shown) else photo.query
        return replace(photo, listing=replace(photo.listing, **listing), query=query)

    def overlapping(self, others: Iterable[str]) -> frozenset[str]:
        """Those of these names that would be redacted."""
        return frozenset(other for other in others if any(name in other for name in self.folded))

    def _spans(self, text: str, others: Collection[str]) -> list[tuple[int, int]]:
        if not self.folded:
            return []
        folded = text.translate(_FOLDED)
        turned = list(_surname_first(self.folded.difference(others)).finditer(folded)) if "," in text else []
        if not (turned or _pattern(self.folded).search(folded)):
            return []
        places = [place for place, character in enumerate(text) for _ in _FOLDED[ord(character)]]

        def span_of(found: re.Match[str]) -> tuple[int, int]:
            end = places[found.end() - 1] + 1
            while end < len(text) and not _FOLDED[ord(text[end])]:  # an accent on the last letter
                end += 1
            return places[found.start()], end

        kept = self.overlapping(others)
        named = {span_of(found): fold(found[0]) for found in _pattern(self.folded | kept).finditer(folded)}
        spans = [
            (start, end)
            for (start, end), name in named.items()
            # "Sting" is a name, and "sting" is not.
            if name not in kept and (" " in name or not text[start:end].islower())
        ]
        spans += [
            (start, end)
            for start, end in map(span_of, turned)
            if not (any(start < b and a < end for a, b in named) or _joins_two_names(text, start, end))
        ]
        return sorted(spans)


@dataclass(frozen=True)
class Traces:
    """What to look for. Its methods take JSON, shapes, people, or lists of those."""

    ids: frozenset[str]
    """Theirs, and those of the photos and jobs that go with them."""
    names: Names
    aliases: frozenset[str]
    """Every name of theirs, folded, including those that are too short to look for in a text."""

    def holds_an_id(self, value: Any) -> bool:
        return any(isinstance(part, str) and part in self.ids for part in parts_of(value))

    def is_about(self, value: Any) -> bool:
        """Whether it refers to them by an id, or by a name that has no other id beside it."""
        return any(map(self._identifies, parts_of(value)))

    def is_mentioned(self, value: Any, others: Collection[str] = ()) -> bool:
        """Whether it refers to them, or names them anywhere."""
        return self.is_about(value) or any(
            not self.ids.isdisjoint(_WIKIDATA_ID.findall(text)) or self.names.are_in(text, others)
            for text in parts_of(value)
            if isinstance(text, str)
        )

    def without(self, items: Iterable[T]) -> tuple[T, ...]:
        return tuple(item for item in items if not self.is_about(item))

    def chain(self, chain: ChainView) -> ChainView | None:
        """On the photos that do not show them. None if that leaves a hop unproved."""
        shown = people_in(chain)

        def marked(photo: PhotoView) -> PhotoView:
            # A query for them also finds photos of other people alone. Those stay, without the query.
            query = "" if self.names.are_in(photo.query, shown) else photo.query
            return photo.model_copy(
                update={"withdrawn": _WITHHELD if self.is_about(photo) else None, "query": query}
            )

        return None if self.is_about(chain.people) else remaining(chain.with_photos(marked))

    def _identifies(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return isinstance(value, str) and value in self.ids
        name = value.get("name")
        return isinstance(name, str) and not _has_an_id(value) and fold(name) in self.aliases


def _joins_two_names(text: str, start: int, end: int) -> bool:
    """As in "Bo Bridge, Cy Span", which lists two people, of whom neither is Cy Bridge."""
    before, after = re.search(r"(\w)\w* $", text[:start][-50:]), re.match(r" (\w)", text[end:])
    return bool(before and after and before[1].isupper() and after[1].isupper())


@lru_cache(maxsize=64)
def _pattern(names: frozenset[str]) -> re.Pattern[str]:
    def whole(name: str) -> str:
        return _words(name.split()) if _WRITTEN_WITHOUT_SPACES.search(name) else _alone(_words(name.split()))

    return re.compile("|".join(map(whole, sorted(names, key=len, reverse=True))))


@lru_cache(maxsize=64)
def _surname_first(names: frozenset[str]) -> re.Pattern[str]:
    """Matches "Bridge, Cy" and "Bridge, Cy, Jr.". Any of a name's later words may be the surname."""
    spellings = [
        f"{_words(words[start:end])} *,[ ,]*{_words(words[:start] + words[end:])}"
        for words in map(str.split, sorted(names, key=len, reverse=True))
        for start, end in combinations(range(1, len(words) + 1), 2)
    ]
    return re.compile(_alone("|".join(spellings) or "(?!)"))


def _words(words: Iterable[str]) -> str:
    return "[ ,]+".join(map(re.escape, words))


def _alone(pattern: str) -> str:
    return f"(?<![^ ,])(?:{pattern})(?![^ ,])"


def parts_of(value: Any) -> Iterator[Any]:
    """Each object in a JSON value, and each text once, keys included. A shape counts as its JSON."""
    waiting, texts = [value], set[str]()
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            texts.add(part)
        elif isinstance(part, dict):
            yield part
            texts.update(part)
            waiting += part.values()
        elif isinstance(part, list | tuple):
            waiting += part
        elif not isinstance(part, int | float | None):
            waiting.append(to_jsonable_python(part))
    yield from texts


def people_in(value: Any) -> set[str]:
    """The folded names of everyone whom a JSON value identifies by an id."""
    return {
        fold(part["name"])
        for part in parts_of(value)
        if isinstance(part, dict) and isinstance(part.get("name"), str) and _has_an_id(part)
    }


def _has_an_id(person: dict[str, Any]) -> bool:
    return any(person.get(field) and not str(person[field]).startswith("name:") for field in _ID_FIELDS)
