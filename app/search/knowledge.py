"""All that a search or a survey has learned so far, whatever it is after. It does no I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from app.evidence.filters import PhotoFilter
from app.evidence.graph import Graph
from app.evidence.identity import Identities, may_be_same
from app.evidence.people import Person
from app.evidence.photos import Listing, Photo
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.links import LeadGraph
from app.leads.mentions import Lead
from app.search.filtering import Filtering


class Knowledge:
    def __init__(
        self,
        named: Sequence[Person],
        threshold: float,
        photo_filter: PhotoFilter,
        avoided: Sequence[Person] = (),
        *,
        pictures_per_query: int = IMAGES_PER_PAID_QUERY,
    ) -> None:
        """`named` are the people whom the user asked about."""
        self.named = named
        self.threshold = threshold
        self.filtering = Filtering(photo_filter)
        self.leads = LeadGraph(self.filtering.chance)
        self.version = 0
        """It changes whenever the evidence does."""
        self.seen: set[str] = set()
        """The ids of the leads whose photos were seen, or are gone for good."""
        self.gaps: set[frozenset[str]] = set()
        """Pairs who were probably photographed together, though the photo did not prove it."""
        self.first_results: dict[Query, list[str]] = {}
        """The ids of the first few leads that each query brought."""
        self.page_size = IMAGES_PER_PAID_QUERY
        """The most listings that a query has brought."""
        self._avoided = avoided
        self._avoided_ids = {person.id for person in avoided}
        self._identities = Identities(named)
        self._photos: dict[str, Photo] = {}
        self._photos_of: defaultdict[str, set[str]] = defaultdict(set)
        self._addresses: set[str] = set()
        self._gone: set[str] = set()
        self._asked: set[str] = set()
        self._lapsed: set[str] = set()
        self._times_asked: Counter[str] = Counter()
        self._paid_sources: set[str] = set()
        self._pictures_per_query = pictures_per_query
        self._paid_pictures_left = 0
        self._rebuild()
        self.leads.names.learn({person.id: person for person in avoided})

    # People and photos

    def add_photos(self, photos: Iterable[Photo]) -> None:
        """Add them, or replace them: one that no longer counts takes its edges with it."""
        new = [p for p in photos if self._photos.get(p.id) != p and self.filtering.admits(p)]
        for photo in new:
            self._photos[photo.id] = photo
            self._addresses.add(photo.listing.image_url)
            for sighting in photo.sightings:
                self._photos_of[sighting.person.id].add(photo.id)
        if self._identities.meet(s.person for photo in new for s in photo.sightings):
            self._rebuild()
        elif new:
            self._put(new)

    def set_aside(self, photos: Sequence[Photo]) -> None:
        """Do without these photos, whose pictures have gone before anyone could check them."""
        self._gone.update(photo.id for photo in photos)
        for photo in photos:
            self.note_gaps(photo.verified())
        self._put(self._photos[photo.id] for photo in photos)

    def add_records(self, records: Iterable[Person]) -> None:
        """The store's records that may stand for someone who was named."""
        self._identities.meet(records)

    def learn(self, facts: Mapping[str, Person]) -> None:
        """Take in the directory's facts about sighted people, by the id that was asked for."""
        if self._identities.learn(facts):
            self._rebuild()
        else:
            self._put(self._photos[id_] for id_ in sorted({i for key in facts for i in self._photos_of[key]}))

    def stored_photo(self, photo_id: str) -> Photo:
        """The photo with the store's people, where the graph's copy has this search's."""
        return self._photos[photo_id]

    def stored_ids(self, person: Person) -> set[str]:
        """The ids under which the store may hold this person."""
        return self._identities.ids_of(person)

    def is_sighted(self, person: Person) -> bool:
        return any(self._photos_of[key] for key in self.stored_ids(person))

    @property
    def avoided_ids(self) -> set[str]:
        """It grows as sighted records and names in leads turn out to be these people."""
        keys = {*self._avoided_ids, *map(self.leads.names.key_of, self._avoided)}
        return keys - {person.id for person in self.named}

    def _avoids(self, person: Person) -> bool:
        return any(may_be_same(avoided, person) for avoided in self._avoided) and person not in self.named

    def _rebuild(self) -> None:
        self.graph = Graph(self.threshold, leave_out=self._avoids)
        self.graph.people |= {person.id: person for person in self.named}
        self.leads.names.verified.clear()
        self.leads.names.verify(self.named)
        self._put(self._photos.values())

    def _put(self, photos: Iterable[Photo]) -> None:
        for photo in map(self._identities.apply, photos):
            self.graph.put(replace(photo, sightings=()) if photo.id in self._gone else photo)
            self._avoided_ids.update(s.person.id for s in photo.sightings if self._avoids(s.person))
            self.leads.names.verify(face.person for face in photo.verified(self.threshold).values())
        self.version += 1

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

    def add_answer(self, query: Query, listings: Sequence[Listing], *, paid: bool) -> list[Lead]:
        leads = [
            Lead(listing, subjects=query.people, query=query.text, rank=rank)
            for rank, listing in enumerate(listings)
        ]
        self.leads.add(leads)
        self.first_results[query] = [lead.id for lead in leads[:IMAGES_PER_PAID_QUERY]]
        self.page_size = max(self.page_size, len(leads))
        if paid:
            self._paid_sources.update(listing.source for listing in listings)
            self._paid_pictures_left += self._pictures_per_query
        for lead in leads:
            if lead.id in self._addresses:
                self.leads.use(lead)
        return leads

    def count_paid_pictures(self, sent: int) -> None:
        """Rekognition was sent this many of a paid source's pictures. A negative number gives some back."""
        self._paid_pictures_left -= sent

    def is_paid(self, lead: Lead) -> bool:
        return lead.listing.source in self._paid_sources

    def allowed(self, leads: Iterable[Lead], recognitions: int) -> list[Lead]:
        """Those that fit in so many recognitions, and in the pictures that the paid queries allow."""
        unused = [lead for lead in {lead.id: lead for lead in leads}.values() if not self.leads.is_used(lead)]
        too_many = set([lead.id for lead in unused if self.is_paid(lead)][max(0, self._paid_pictures_left) :])
        return [lead for lead in unused if lead.id not in too_many][: max(0, recognitions)]

    def best_leads(self, pairs: Iterable[tuple[str, str]]) -> list[Lead]:
        """The best lead of each pair that may still be recognised."""
        return [
            self.put_down_to(x, pair) for pair in pairs for x in self.allowed(self.leads.between(*pair), 1)
        ]

    def put_down_to(self, lead: Lead, pair: Iterable[str]) -> Lead:
        """No query found a file of the catalogue, so it is put down to the pair that it should prove."""
        people = filter(None, map(self.leads.names.people.get, pair))
        return lead if lead.query else replace(lead, query=" ".join(person.name for person in people))

    def note_gaps(self, person_ids: Iterable[str]) -> None:
        self.gaps.update(map(frozenset, combinations(set(person_ids), 2)))
