"""Finds sure chains in the store. The index proposes the shortest ways, and the rule of doubt judges them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from app.evidence.graph import Graph
from app.store import photos
from app.store.pairs import Walk

FEW_CHAINS = 4
MAX_COMPANIONS = 1000
# Edges in doubt gather on the shortest ways, so the walk is repeated without them, at most this often.
_MAX_WALKS = 12


@dataclass
class StoredGraph(Walk):
    """A walk that loads the photos behind the edges that it finds."""

    _loaded: set[int] = field(default_factory=set)

    @cached_property
    def graph(self) -> Graph:
        """What has been loaded so far."""
        return Graph(self.threshold)

    def sure_paths(
        self,
        starts: Collection[str],
        ends: Collection[str],
        hops: int,
        avoid: Collection[str] = (),
        most: int = FEW_CHAINS,
    ) -> list[list[str]]:
        """The people of the shortest sure chains, by id. Shorter ones that are in doubt are loaded too."""
        found: list[list[str]] = []
        for _ in range(_MAX_WALKS):
            paths = [path for _, path in self.paths(starts, ends, hops, avoid, most)]
            ids = self.ids_of({pk for path in paths for pk in path})
            named = {(one, two): (ids[one], ids[two]) for path in paths for one, two in pairwise(path)}
            unsure = self._judge(named)
            found = [[ids[pk] for pk in path] for path in paths if unsure.isdisjoint(pairwise(path))]
            # With fewer than were asked for, the walk has given every way of that length.
            if not unsure or (found and len(paths) < most):
                break
            self.left_out.update(unsure, (pair[::-1] for pair in unsure))
        return found

    def around(self, ids: Collection[str], limit: int) -> Graph:
        """Up to `limit` photos that are edges, breadth first from these people."""
        self._load(self.photos_around(ids, limit))
        return self.graph

    def with_companions(self, ids: Collection[str]) -> None:
        for person in set(self.pks_by_id(ids).values()):
            self._load(pk for _, pks in self.companions(person, MAX_COMPANIONS) for pk in pks)

    def judge(self, pairs: Iterable[tuple[str, str]]) -> Graph:
        """Load all that decides whether the edges of these pairs of ids are sure."""
        wanted = list(pairs)
        pks = self.pks_by_id({id_ for pair in wanted for id_ in pair})
        self._judge({(pks[a], pks[b]): (a, b) for a, b in wanted if a in pks and b in pks})
        return self.graph

    def _judge(self, pairs: dict[tuple[int, int], tuple[str, str]]) -> set[tuple[int, int]]:
        """Returns those that are not sure."""
        for read in (self.proofs, self.beside):
            self._load([photo for pair in pairs for photo in read(*pair)])
            pairs = {pair: ids for pair, ids in pairs.items() if not self.graph.is_sure(*ids)}
        return set(pairs)

    def _load(self, pks: Iterable[int]) -> None:
        new = [pk for pk in dict.fromkeys(pks) if pk not in self._loaded]
        self._loaded.update(new)
        for photo in photos.load(self.connection, new, self.owner):
            self.graph.put(photo)
