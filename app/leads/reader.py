"""Fills the lead graph from Commons, and asks Wikidata about the names that matter. All of it is free.

Every method that calls a service raises what the wallet raises: ServiceError or BudgetSpent.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations, product

from app.budget import Wallet
from app.common.retries import ATTEMPTS
from app.evidence.people import Person, fold
from app.leads.links import LeadGraph
from app.leads.mentions import Lead
from app.leads.ports import BATCH, Catalogue, Directory, Files, LeadStore
from app.leads.routing import Route, Routes

# What each of these leaves of a page's worth: a hop from the end, and a page that was read before it.
PER_HOP = 0.8
PER_PAGE = 0.4
# Most files that are tagged with someone also name them, so their tags add little.
TAGS_WORTH = 0.1
UNKNOWN_SITELINKS = 6
NAMES_CHECKED_AT_ONCE = 10
NAMES_ACROSS = 40
NEW_PAIRS_SHARE = 0.5
_MIN_CHANCE = 0.02


@dataclass(frozen=True)
class FileSearch:
    """The files about one or two people, by their names or by their tags."""

    people: tuple[Person, ...]
    by_tag: bool = False

    @property
    def key(self) -> str:
        return "|".join(sorted(p.id if self.by_tag else f"name:{fold(p.name)}" for p in self.people))


class LeadReader:
    def __init__(
        self,
        graph: LeadGraph,
        catalogue: Catalogue | None,
        directory: Directory,
        store: LeadStore,
        wallet: Wallet,
        *,
        attempts: int = ATTEMPTS,
    ) -> None:
        self._graph = graph
        self._catalogue = catalogue
        self._directory = directory
        self._store = store
        self._ask_catalogue = wallet.free_caller(catalogue.name if catalogue else "", attempts=attempts)
        self._ask_directory = wallet.free_caller(directory.name, attempts=2)
        self._read: dict[str, Files] = {}
        self._pages: Counter[str] = Counter()
        self._looked_up: set[str] = set()
        self._ids: dict[str, str] = {}
        """The Wikidata id of each name that has been looked up."""
        self._pairs_sought: set[frozenset[str]] = set()

    def fame(self, key: str) -> int:
        """How widely photographed someone is likely to be."""
        sitelinks = self._graph.names.sitelinks(key)
        return 1 + (UNKNOWN_SITELINKS if sitelinks is None else sitelinks)

    def worth_reading(self, routes: Routes) -> list[str]:
        """The keys whose files should be read next, best first. Some may still need a `check`."""
        sizes = [sum(route.chance for route in side.values()) for side in routes.sides]
        worths = {
            key: worth * other_size * self._unread_share(key)
            for side, other_size in zip(self._own_people(routes), sizes[::-1], strict=True)
            for key, worth in side.items()
        }
        return sorted(filter(worths.__getitem__, worths), key=lambda key: -worths[key])

    def names_across(self, routes: Routes) -> tuple[list[str], list[str]] | None:
        """The best-known names of each side, if enough pairs of them have not yet been looked for."""
        people = self._graph.names.people
        some, others = (
            [
                name
                for key in sorted(side, key=lambda key: -side[key])
                if (name := people[key].name if key in people else self._graph.names.spelling(key))
            ][:NAMES_ACROSS]
            for side in self._own_people(routes)
        )
        pairs = set(map(frozenset, product(some, others)))
        new_pairs = len(pairs - self._pairs_sought)
        return (some, others) if new_pairs > max(1, NEW_PAIRS_SHARE * len(pairs)) else None

    async def read_across(self, some: Sequence[str], others: Sequence[str]) -> None:
        """Look for a file of anyone on one side with anyone on the other, by category and then by tag.

        Most photos of famous people are in subcategories, which only their tags reach.
        """
        self._pairs_sought.update(map(frozenset, product(some, others)))
        if not (catalogue := self._catalogue):
            return
        self._graph.add((await self._ask_catalogue(partial(catalogue.filed_under, some, others))).leads)
        known = self._ids | {
            p.name: p.wikidata_id for p in self._graph.names.people.values() if p.wikidata_id
        }
        some_ids, other_ids = ([known[name] for name in names if name in known] for names in (some, others))
        if some_ids and other_ids:
            self._graph.add((await self._ask_catalogue(partial(catalogue.tagged, some_ids, other_ids))).leads)

    def may_hide_pair(self, one: str, other: str) -> bool:
        are_partly_read = self._is_partly_read(one) and self._is_partly_read(other)
        return are_partly_read and not self._pages[self._searches((one, other))[0].key]

    async def read(self, keys: Sequence[str]) -> None:
        """Read the next page of files about these people, or take the pages that are stored."""
        searches = self._searches(keys)
        if not any(search.key in self._read for search in searches):
            stored = await self._store.files([search.key for search in searches])
            for search in searches:
                if search.key in stored:
                    self._take(search, stored[search.key])
            if searches[0].key in stored:
                return
        search = max(searches, key=self._search_share)
        so_far = self._read.get(search.key, Files((), 0))
        page = await self._fetch(search, so_far.next_offset or 0)
        self._take(search, files := Files((*so_far.leads, *page.leads), page.next_offset))
        if len(keys) == 1:
            await self._store.keep_files(search.key, files)

    def names_to_look_up(self, keys: Iterable[str]) -> list[str]:
        """The first 50 of these keys that are names which have not been looked up."""
        new = (key for key in keys if key not in self._looked_up and self._graph.names.spelling(key))
        return list(dict.fromkeys(new))[:BATCH]

    async def look_up(self, keys: Collection[str]) -> None:
        """Learn how well known these names are, and drop those that have no article. It is a light call."""
        graph = self._graph
        self._looked_up.update(keys)
        titles = {title: key for key in keys if (title := graph.names.spelling(key))}
        if unknown := await self._take_known_titles(titles):
            found = await self._ask_directory(partial(self._directory.articles, unknown))
            missing = [title for title in unknown if title not in found]
            self._ids |= {title: article.wikidata_id for title, article in found.items()}
            graph.names.learn_sitelinks(
                {titles[title]: article.sitelinks for title, article in found.items()}
            )
            graph.names.learn({titles[title]: None for title in missing})
            await self._store.learn_non_people(missing)

    async def check(self, keys: Iterable[str]) -> None:
        """Settle whether the first few of these names or tags are people. That takes their heavy records."""
        graph = self._graph
        unchecked = [key for key in dict.fromkeys(keys) if key not in graph.names.people][
            :NAMES_CHECKED_AT_ONCE
        ]
        titles = {title: key for key in unchecked if (title := graph.names.spelling(key))}
        if unknown := await self._take_known_titles(titles):
            found = await self._ask_directory(partial(self._directory.people_titled, unknown))
            await self._store.learn({person.id: person for person in found.values()})
            await self._store.learn_non_people([title for title in unknown if title not in found])
            # Through the store, which knows who has been forgotten.
            known = await self._store.known([person.id for person in found.values()])
            graph.names.learn({titles[t]: known.get(found[t].id) if t in found else None for t in unknown})
        if tags := [key for key in unchecked if not graph.names.spelling(key)]:
            graph.names.learn(await self._by_id(tags, claims=True))

    async def describe(self, wikidata_ids: Sequence[str]) -> dict[str, Person]:
        """The facts about up to 50 whom Rekognition has sighted, and who are therefore people."""
        facts = await self._by_id(wikidata_ids[:BATCH], claims=False)
        return {key: person for key, person in facts.items() if person}

    async def downloadable(self, leads: Sequence[Lead]) -> Sequence[Lead]:
        if self._catalogue and any(lead.thumbnail_width for lead in leads):
            return await self._ask_catalogue(partial(self._catalogue.thumbnails, leads))
        return leads

    def _own_people(self, routes: Routes) -> list[dict[str, float]]:
        """For each side, those who are nearer to it than to the other, and how much they promise."""
        return [
            {
                key: route.chance * PER_HOP**route.hops * self.fame(key)
                for key, route in side.items()
                if route.chance > _MIN_CHANCE and (key not in other or route.cost <= other[key].cost)
            }
            for side, other in permutations(routes.sides)
        ]

    def _searches(self, keys: Sequence[str]) -> list[FileSearch]:
        people = tuple(self._graph.names.people[key] for key in keys)
        can_be_tagged = len(people) == 1 and people[0].wikidata_id
        return [FileSearch(people), *([FileSearch(people, by_tag=True)] if can_be_tagged else [])]

    def _unread_share(self, key: str) -> float:
        return max(map(self._search_share, self._searches([key]))) if key in self._graph.names.people else 1

    def _search_share(self, search: FileSearch) -> float:
        if search.key in self._read and self._read[search.key].next_offset is None:
            return 0
        return PER_PAGE ** self._pages[search.key] * (TAGS_WORTH if search.by_tag else 1)

    def _is_partly_read(self, key: str) -> bool:
        files = key in self._graph.names.people and self._read.get(self._searches([key])[0].key)
        return bool(files and files.next_offset)

    async def _fetch(self, search: FileSearch, offset: int) -> Files:
        catalogue = self._catalogue
        assert catalogue is not None, "Only a reader with a catalogue is asked to read."
        if not search.by_tag:
            names = [person.name.partition(" (")[0] for person in search.people]
            return await self._ask_catalogue(partial(catalogue.mentioning, names, offset))
        page = await self._ask_catalogue(partial(catalogue.tagged, [search.people[0].id], (), offset))
        ids = [lead.id for lead in page.leads]
        tags = await self._ask_catalogue(partial(catalogue.depicts, ids)) if ids else {}
        return replace(page, leads=tuple(replace(lead, tags=tags.get(lead.id, ())) for lead in page.leads))

    def _take(self, search: FileSearch, files: Files) -> None:
        self._read[search.key] = files
        self._pages[search.key] = max(self._pages[search.key] + 1, len(files.leads) // BATCH)
        self._graph.add(replace(lead, subjects=search.people) for lead in files.leads)

    async def _take_known_titles(self, titles: Mapping[str, str]) -> list[str]:
        """Returns the titles that the store knows nothing about."""
        known = await self._store.known_titles(titles) if titles else {}
        self._graph.names.learn({titles[title]: person for title, person in known.items()})
        return [title for title in titles if title not in known]

    async def _by_id(self, wikidata_ids: Collection[str], *, claims: bool) -> dict[str, Person | None]:
        known = dict(await self._store.known(wikidata_ids))
        if unknown := [key for key in wikidata_ids if key not in known]:
            ask = self._directory.people if claims else self._directory.describe
            found = await self._ask_directory(partial(ask, unknown))
            await self._store.learn(found)
            await self._store.learn_non_people([key for key in unknown if key not in found])
            known |= dict.fromkeys(unknown) | dict(await self._store.known(found))
        return known


def names_to_check(route: Route, routes: Routes) -> Iterator[str]:
    """Those on the route, and then those on the next best routes, so that one call settles several."""
    yield from route.path
    from_a, from_b = routes.sides
    yield from sorted(from_a.keys() & from_b.keys(), key=lambda k: (from_a[k].cost + from_b[k].cost, k))
