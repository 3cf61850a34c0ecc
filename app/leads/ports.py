"""What reading leads needs from the outside: Commons, Wikidata, and a place to remember their answers.

A call to a service makes one attempt and raises ServiceError. The wallet charges and retries it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from app.evidence.people import Person
from app.evidence.photos import Listing
from app.leads.mentions import Lead

BATCH = 50
# Telling people from things takes their claims, which weigh a quarter of a megabyte for someone famous.
CLAIMS_BATCH = 20


@dataclass(frozen=True)
class Files:
    leads: tuple[Lead, ...]
    next_offset: int | None
    """None after the last page."""


class Article(NamedTuple):
    wikidata_id: str
    sitelinks: int
    """How many wikis have it."""


class Catalogue(Protocol):
    """A free collection of photos, with descriptions, categories and tags."""

    @property
    def name(self) -> str: ...

    async def mentioning(self, names: Sequence[str], offset: int = 0) -> Files:
        """Up to 50 files whose names, descriptions or categories hold all of these names."""

    async def filed_under(self, some: Sequence[str], others: Sequence[str]) -> Files:
        """Up to 50 files that are in a category named after one of `some`, and in one of `others`."""

    async def tagged(self, some: Sequence[str], others: Sequence[str] = (), offset: int = 0) -> Files:
        """Up to 50 files that are tagged with one of `some` Wikidata ids, and one of any `others`."""

    async def depicts(self, file_ids: Sequence[str]) -> Mapping[str, tuple[str, ...]]:
        """The tags of up to 50 files."""

    async def notes_on(self, listing: Listing) -> tuple[str, ...]:
        """The description and the categories of one of its files. Empty if the file has gone."""

    async def thumbnails(self, leads: Sequence[Lead]) -> Sequence[Lead]:
        """Up to 50 leads, each made ready to download or left out. Each width takes a request."""


class Directory(Protocol):
    """Says who is a person. What is no person, or does not exist, is left out of each answer."""

    @property
    def name(self) -> str: ...

    async def people(self, wikidata_ids: Sequence[str]) -> Mapping[str, Person]:
        """Up to 20, by the id asked for. A merged id gives a person with another."""

    async def describe(self, wikidata_ids: Sequence[str]) -> Mapping[str, Person]:
        """Like `people`, for up to 50 who are known to be people. It is far lighter, and gives no IMDb id."""

    async def people_titled(self, titles: Sequence[str]) -> Mapping[str, Person]:
        """Like `people`, by the exact titles of their articles in the English Wikipedia."""

    async def articles(self, titles: Sequence[str]) -> Mapping[str, Article]:
        """For up to 50 such titles, whatever each is about. It is light."""


class LeadStore(Protocol):
    """Remembers what the catalogue and the directory said lately."""

    async def files(self, keys: Collection[str]) -> Mapping[str, Files]:
        """All the pages that have been read for each of these searches of the catalogue."""

    async def keep_files(self, key: str, files: Files) -> None:
        """Replace what is stored under this key."""

    async def known(self, wikidata_ids: Collection[str]) -> Mapping[str, Person | None]:
        """None marks what is no person, or is someone forgotten."""

    async def known_titles(self, titles: Collection[str]) -> Mapping[str, Person | None]:
        """Like `known`, for names."""

    async def learn(self, people: Mapping[str, Person]) -> None:
        """Store the directory's facts, by the id asked for. Where the ids differ, merge the records."""

    async def learn_non_people(self, ids_or_titles: Collection[str]) -> None: ...
