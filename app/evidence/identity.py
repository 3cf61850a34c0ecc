"""Which of Rekognition's records are the people that the user named."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from app.evidence.people import Person
from app.evidence.photos import Photo


def share_an_id(one: Person, other: Person) -> bool:
    if one.wikidata_id and other.wikidata_id:
        return one.wikidata_id == other.wikidata_id
    return any(
        mine is not None and mine == theirs
        for mine, theirs in ((one.recognition_id, other.recognition_id), (one.imdb_id, other.imdb_id))
    )


def may_be_same(named: Person, sighted: Person) -> bool:
    """An id says so, or the whole name agrees and no id says otherwise."""
    if share_an_id(named, sighted):
        return True
    ids_differ = (
        (named.wikidata_id and sighted.wikidata_id)
        or (named.recognition_id and sighted.recognition_id)
        or (named.imdb_id and sighted.imdb_id)
    )
    return not ids_differ and not named.names.isdisjoint(sighted.names)


class Identities:
    """Gives each sighted record the person that it stands for in one search.

    An id always decides. A name decides only for an end whom no id has matched, and for one record at most,
    so that namesakes never become one person.
    """

    def __init__(self, ends: Sequence[Person]) -> None:
        self._ends = ends
        self._records: dict[str, Person] = {}
        self._facts: dict[str, Person] = {}
        # Rekognition may give someone's Wikidata id in one reply and not in another.
        self._by_recognition_id: defaultdict[str | None, list[str]] = defaultdict(list)
        self._candidates: dict[str, None] = {}
        """The ids of the records that may be an end, in the order in which they were met."""
        self._bound: dict[str, Person] = {}

    def meet(self, records: Iterable[Person]) -> bool:
        """Returns whether that changed who an earlier record is."""
        if not (new := {record.id: record for record in records if record.id not in self._records}):
            return False
        twins = self._twins(new.values())
        before = self._who(twins)
        self._records |= new
        for key, record in new.items():
            if record.recognition_id:
                self._by_recognition_id[record.recognition_id].append(key)
        return self._bind([*new, *twins], before)

    def learn(self, facts: Mapping[str, Person]) -> bool:
        """Take in the directory's entries, by the id that was asked for. Returns what `meet` does."""
        met = [key for key in facts if key in self._records]
        changed = [*met, *self._twins(self._records[key] for key in met)]
        before = self._who(changed)
        self._facts |= facts
        return self._bind(changed, before)

    def ids_of(self, end: Person) -> set[str]:
        return {end.id} | {key for key, person in self._bound.items() if person is end}

    def apply(self, photo: Photo) -> Photo:
        sightings = (replace(sighting, person=self._person(sighting.person)) for sighting in photo.sightings)
        return replace(photo, sightings=tuple(sightings))

    def _person(self, record: Person) -> Person:
        return self._bound.get(record.id) or self._informed(record)

    def _informed(self, record: Person) -> Person:
        if not record.wikidata_id:
            twins = (self._records[key] for key in self._by_recognition_id.get(record.recognition_id, []))
            record = next((twin for twin in twins if twin.wikidata_id), record)
        if not (facts := self._facts.get(record.id)):
            return record
        aliases = (facts.name, *facts.aliases)
        return replace(facts, name=record.name, aliases=aliases, recognition_id=record.recognition_id)

    def _twins(self, records: Iterable[Person]) -> list[str]:
        return [key for record in records for key in self._by_recognition_id.get(record.recognition_id, [])]

    def _who(self, keys: Iterable[str]) -> dict[str, str]:
        """Whom these records, and those that may be an end, stand for now."""
        return {key: self._person(self._records[key]).id for key in (*keys, *self._candidates)}

    def _bind(self, changed: Sequence[str], before: Mapping[str, str]) -> bool:
        """Bind the ends again if any of these records may be one. Returns whether `before` is out of date."""
        likely = [key for key in changed if self._ends_like(self._informed(self._records[key]))]
        if likely or not self._candidates.keys().isdisjoint(changed):
            self._candidates |= dict.fromkeys(likely)
            self._bound = dict(self._bindings())
        return any(self._person(self._records[key]).id != id_ for key, id_ in before.items())

    def _bindings(self) -> Iterator[tuple[str, Person]]:
        records = {key: self._informed(self._records[key]) for key in self._candidates}
        ends_like = {key: self._ends_like(record) for key, record in records.items()}
        for end in self._ends:
            proven = [key for key, record in records.items() if share_an_id(end, record)]
            by_name = (records[key] for key, ends in ends_like.items() if ends == [end])
            if not proven and (first := next(by_name, None)):
                proven = [key for key, record in records.items() if record.id == first.id]
            yield from ((key, end) for key in proven)

    def _ends_like(self, record: Person) -> list[Person]:
        return [end for end in self._ends if may_be_same(end, record)]
