"""All that one search knows so far. It does no I/O, and only its own methods change it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from app.evidence.chains import Chain, Edge
from app.evidence.doubt import Cause
from app.evidence.graph import Graph, Usable
from app.evidence.identity import Identities, may_be_same
from app.evidence.people import Person
from app.evidence.photos import Listing, Photo
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.graph import Lead, LeadGraph
from app.leads.routes import Routes
from app.search.filtering import Filtering
from app.search.request import SearchRequest
from app.search.results import Side

SIDES: tuple[Side, Side] = ("a", "b")
MAX_ALTERNATIVES = 3
TRUST = {Cause.UNCHECKED: 0.95, Cause.COMPOSITE: 0.86, Cause.LOOKALIKE: 0.6, Cause.MISNAMED: 0.3}
"""The chance that an edge in doubt can be made sure. It steers the search, and is never shown."""
MIN_TRUST = 0.85
"""Nothing is built on a way that is trusted less."""


@dataclass(frozen=True)
class Place:
    """Where someone stands on one side."""

    depth: int
    trust: float
    """The chance that no hop from the end to here rests on a lookalike or a composite."""
    via: str | None


class SearchState:
    def __init__(self, request: SearchRequest) -> None:
        self.stops = request.stops
        self.filtering = Filtering(request.options.photo_filter)
        self.leads = LeadGraph(self.filtering.chance)
        self._identities = Identities(self.stops)
        self._photos: dict[str, Photo] = {}
        self._gone: set[str] = set()
        self._unconfirmable: set[frozenset[str]] = set()
        self._asked: set[str] = set()
        self._lapsed: set[str] = set()
        self._times_asked: Counter[str] = Counter()
        self._paid_leads: set[str] = set()
        self._paid_pictures_left = 0
        self._page_size = IMAGES_PER_PAID_QUERY
        self._gaps: set[frozenset[str]] = set()
        self._sides: dict[Side, dict[str, Place]] = {}
        self._chains: dict[Usable, list[Chain]] = {}
        self.turn_to(request)
        self.leads.learn({person.id: person for person in request.avoided})

    def turn_to(self, request: SearchRequest) -> None:
        """Take up a request between two of the stops, keeping all that has been learned."""
        self.request = request
        self.ends: Mapping[Side, Person] = {"a": request.person_a, "b": request.person_b}
        self.hop_limit, self.threshold = _limits(request)
        self.chain_without_pictures: Chain | None = None
        self._avoided_ids = {person.id for person in request.avoided} - {e.id for e in self.ends.values()}
        self._rebuild()

    @property
    def is_on_a_leg(self) -> bool:
        """Whether the chain that is sought just now is only a part of the answer."""
        return self.request.stops != self.stops

    # People and photos

    def add_photos(self, photos: Iterable[Photo]) -> None:
        """Add them, or replace them: one that no longer counts takes its edges with it."""
        new = {photo.id: photo for photo in photos if self.filtering.admits(photo)}
        self._photos |= new
        if self._identities.meet(s.person for photo in new.values() for s in photo.sightings):
            self._rebuild()
        else:
            self._put(new.values())

    def set_aside(self, photos: Sequence[Photo], chain: Chain) -> None:
        """Do without these photos of a chain, whose pictures have gone before anyone could check them."""
        self._gone.update(photo.id for photo in photos)
        self.chain_without_pictures = self.chain_without_pictures or chain
        for photo in photos:
            self.note_gaps(photo.verified())
        self._put(self._photos[photo.id] for photo in photos)

    def give_up_on(self, hop: Edge) -> None:
        """No second photo could be found, so nothing more is built on it while it is in doubt."""
        self._unconfirmable.add(frozenset((hop.start.id, hop.end.id)))
        self._reconsider()

    def add_records(self, records: Iterable[Person]) -> None:
        """The store's records that may stand for an end."""
        self._identities.meet(records)

    def learn(self, facts: Mapping[str, Person]) -> None:
        """Take in the directory's facts about sighted people, by the id that was asked for."""
        self._identities.learn(facts)
        if any(key != person.id for key, person in facts.items()):
            self._rebuild()
        else:
            self._put([p for p in self._photos.values() if any(s.person.id in facts for s in p.sightings)])

    def stored_photo(self, photo_id: str) -> Photo:
        """The photo with the store's people, where the graph's copy has this search's."""
        return self._photos[photo_id]

    def ids_of(self, side: Side) -> set[str]:
        """The ids under which the store may hold that end."""
        return self.stored_ids(self.ends[side])

    def stored_ids(self, person: Person) -> set[str]:
        return self._identities.ids_of(person)

    def avoids(self, person: Person) -> bool:
        return any(may_be_same(a, person) for a in self.request.avoided) and person not in self.ends.values()

    @property
    def avoided_ids(self) -> frozenset[str]:
        """It grows as sighted records turn out to be these people."""
        return frozenset(self._avoided_ids)

    def is_sighted(self, person: Person) -> bool:
        return any(s.person.id == person.id for p in self.graph.photos.values() for s in p.sightings)

    def _rebuild(self) -> None:
        self.graph = Graph(self.threshold, leave_out=self.avoids)
        self.graph.people |= {stop.id: stop for stop in self.stops}
        self._put(self._photos.values())

    def _put(self, photos: Iterable[Photo]) -> None:
        for photo in map(self._identities.apply, photos):
            self.graph.put(replace(photo, sightings=()) if photo.id in self._gone else photo)
            self._avoided_ids.update(s.person.id for s in photo.sightings if self.avoids(s.person))
        self.leads.set_verified(self.graph.people)
        self._reconsider()

    # Queries and their leads

    def note_query(self, query: Query, *, final: bool = True) -> None:
        """A query that is not `final` went to a free source, and may still go to a paid one."""
        if query.key not in self._asked:
            self._times_asked.update(person.id for person in query.people)
        if final:
            self._asked.add(query.key)

    def note_lapsed_query(self, query: Query) -> None:
        """An earlier search asked it, but its listings could not be kept, and some were never seen."""
        self._lapsed.add(query.key)

    def has_asked(self, query: Query) -> bool:
        return query.key in self._asked

    def is_lapsed(self, query: Query) -> bool:
        return query.key in self._lapsed

    def times_asked(self, person_id: str) -> int:
        return self._times_asked[person_id]

    @property
    def page_size(self) -> int:
        """The most listings that a query has brought."""
        return self._page_size

    def add_answer(self, query: Query, listings: Sequence[Listing], *, paid: bool) -> list[Lead]:
        leads = [
            Lead(listing, subjects=query.people, query=query.text, rank=rank)
            for rank, listing in enumerate(listings)
        ]
        self.leads.add(leads)
        self._page_size = max(self._page_size, len(leads))
        if paid:
            self._paid_leads.update(lead.id for lead in leads)
            self._paid_pictures_left += IMAGES_PER_PAID_QUERY
        recognised = {p.listing.image_url for p in self._photos.values()}
        for lead in leads:
            if lead.id in recognised:
                self.leads.use(lead)
        return leads

    def count_paid_pictures(self, sent: int) -> None:
        """Rekognition was sent this many of a paid source's pictures. A negative number gives some back."""
        self._paid_pictures_left -= sent

    def is_paid(self, lead: Lead) -> bool:
        return lead.id in self._paid_leads

    def allowed(self, leads: Iterable[Lead], recognitions: int) -> list[Lead]:
        """Those that fit in so many recognitions, and in five pictures for each paid query."""
        unused = [lead for lead in {lead.id: lead for lead in leads}.values() if not self.leads.is_used(lead)]
        too_many = set([lead.id for lead in unused if self.is_paid(lead)][max(0, self._paid_pictures_left) :])
        return [lead for lead in unused if lead.id not in too_many][: max(0, recognitions)]

    def note_gaps(self, person_ids: Iterable[str]) -> None:
        """These people were probably photographed together, though this photo did not prove it."""
        self._gaps.update(map(frozenset, combinations(set(person_ids), 2)))

    @property
    def gaps(self) -> frozenset[frozenset[str]]:
        return frozenset(self._gaps)

    # Sides, routes and chains

    def _reconsider(self) -> None:
        self._sides.clear()
        self._chains.clear()

    def trust(self, start: str, end: str) -> float:
        edge = self.graph.edge(start, end)
        if edge and not edge.doubt:
            return 1
        is_open = frozenset((start, end)) not in self._unconfirmable
        return TRUST[edge.doubt.cause] if edge and edge.doubt and is_open else 0

    def chain_trust(self, chain: Chain) -> float:
        return math.prod(self.trust(hop.start.id, hop.end.id) for hop in chain.hops)

    def trusted_hops(self, person_id: str) -> dict[str, float]:
        trusts = {other: self.trust(person_id, other) for other in self.graph.neighbours(person_id)}
        return {other: trust for other, trust in trusts.items() if trust >= MIN_TRUST}

    def routes(self, hop_limit: int | None = None) -> Routes:
        a, b = (end.id for end in self.ends.values())
        avoided = {*self._avoided_ids, *map(self.leads.key_of, self.request.avoided)} - {a, b}
        limit = self.hop_limit if hop_limit is None else hop_limit
        return Routes(self.leads, (a, b), limit, proven=self.trusted_hops, excluded=avoided)

    def side(self, side: Side) -> Mapping[str, Place]:
        """Everyone whom that end reaches by hops that can be trusted, nearest first."""
        if side not in self._sides:
            self._sides[side] = self._grow(self.ends[side].id)
        return self._sides[side]

    def _grow(self, end: str) -> dict[str, Place]:
        places = level = {end: Place(0, 1.0, None)}
        for depth in range(1, self.hop_limit + 1):
            reached: dict[str, Place] = {}
            for here, place in level.items():
                for there in self.graph.neighbours(here):
                    if there not in places:
                        sure = place.trust * self.trust(here, there)
                        if sure >= (reached[there].trust if there in reached else MIN_TRUST):
                            reached[there] = Place(depth, sure, here)
            places, level = places | reached, reached
        return places

    def side_of(self, person_id: str) -> Side | None:
        """The nearer end. Once the sides touch, everyone is on both."""
        depths = {s: self.side(s)[person_id].depth for s in SIDES if person_id in self.side(s)}
        return min(depths, key=depths.__getitem__, default=None)

    def path_to(self, person_id: str) -> list[str]:
        """From the nearer end to this person. Empty if neither reaches them."""
        side, path = self.side_of(person_id), [person_id]
        if side is None:
            return []
        while via := self.side(side)[path[-1]].via:
            path.append(via)
        return path[::-1]

    def sure_chains(self) -> list[Chain]:
        return self._chains_over(self.graph.is_sure)

    def best_chain(self) -> Chain | None:
        return next(iter(self.sure_chains()), None)

    def chain_to_confirm(self) -> Chain | None:
        """The likeliest of those that a second photo may still make sure."""
        return max(self._chains_over(self.trust), key=self.chain_trust, default=None)

    def unconfirmed_chain(self) -> Chain | None:
        """The one with the fewest hops in doubt."""
        chains = self._chains_over(self.graph.edge)
        return min(chains, key=lambda chain: sum(bool(hop.doubt) for hop in chain.hops), default=None)

    def _chains_over(self, usable: Usable) -> list[Chain]:
        """The best few that meet the goal: shortest first, then strongest."""
        if usable not in self._chains:
            earlier = {chain.person_ids for chain in self.request.earlier if self.request.goal == "another"}
            a, b = (end.id for end in self.ends.values())
            wanted = 1 + MAX_ALTERNATIVES + len(earlier)
            chains = self.graph.chains(a, b, self.hop_limit, wanted=wanted, usable=usable)
            self._chains[usable] = [c for c in chains if tuple(p.id for p in c.people) not in earlier]
        return self._chains[usable]


def _limits(request: SearchRequest) -> tuple[int, float]:
    """Asking for a shorter or a stronger chain only tightens the hop limit or the threshold."""
    hops, threshold = request.options.hop_limit, request.options.confidence_threshold
    if request.earlier and request.goal == "shorter":
        hops = min(hops, len(request.earlier[0].person_ids) - 2)
    if request.earlier and request.goal == "stronger":
        threshold = max(threshold, math.nextafter(request.earlier[0].bottleneck_confidence, math.inf))
    return hops, threshold


def opposite(side: Side) -> Side:
    return "b" if side == "a" else "a"
