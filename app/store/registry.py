"""One record for each person. Records merge when an id proves it, and never because of a name."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.evidence.people import Person, fold
from app.store.database import advisory_lock
from app.store.pairs import reindexing
from app.store.sql import AnyRow, Upsert, among, indexable, storable, to_json
from app.store.tables import people, person_ids, person_names, sightings

_QUOTED_ID = re.compile(r'"(Q\d+|rek:[^"\\]+)"')

_BY_ID = select(person_ids.c.id, people).join_from(person_ids, people).where(among(person_ids.c.id, "ids"))
_FORGOTTEN = _BY_ID.with_only_columns(person_ids.c.id).where(people.c.forgotten)
_NAMED = select(people).where(
    people.c.pk.in_(select(person_names.c.person).where(among(person_names.c.folded, "names")))
)
_same = person_ids.alias("same")
_SAME_PERSON = (
    select(person_ids.c.id, _same.c.id)
    .join_from(person_ids, _same, _same.c.person == person_ids.c.person)
    .where(among(person_ids.c.id, "ids"))
)
_INSERT = insert(people).returning(people.c.pk)
_UPDATE = update(people).where(people.c.pk == bindparam("person"))
_ADD_IDS = Upsert(person_ids)
_ADD_NAMES = Upsert(person_names)


@dataclass(frozen=True)
class Record:
    pk: int
    person: Person
    photo_count: int = 0
    learned_at: float | None = None
    """When the directory last described them."""
    forgotten: bool = False


def lock_evidence(connection: Connection) -> None:
    """Changes to people and photos take turns, so that none sees a merge half done."""
    advisory_lock(connection, "evidence")


def record_of(row: AnyRow) -> Record:
    person = Person(
        name=row.name,
        wikidata_id=row.wikidata_id,
        recognition_id=row.recognition_id,
        imdb_id=row.imdb_id,
        aliases=tuple(json.loads(row.aliases)),
        description=row.description,
        sitelinks=row.sitelinks,
    )
    return Record(row.pk, person, row.photo_count, row.learned_at, row.forgotten)


def ids_of(person: Person) -> list[str]:
    """Strongest first."""
    ids = [person.id]
    if person.wikidata_id and person.recognition_id:
        ids.append(f"rek:{person.recognition_id}")
    if person.imdb_id:
        ids.append(f"imdb:{person.imdb_id}")
    return ids


def name_id(name: str) -> str:
    return f"name:{fold(name)}"


def by_id(connection: Connection, ids: Collection[str]) -> dict[str, Record]:
    """By the id asked for, which may be one that the person had before a merge."""
    found = {row.id: record_of(row) for row in connection.execute(_BY_ID, {"ids": ids})}
    return {asked: found[key] for asked in ids if (key := indexable(asked)) in found}


def named(connection: Connection, folded_names: Collection[str]) -> list[Record]:
    return list(map(record_of, connection.execute(_NAMED, {"names": folded_names})))


def records_of(connection: Connection, persons: Collection[Person]) -> list[Person]:
    """The sighted people who share an id or a name with any of these."""
    records = by_id(connection, [id_ for person in persons for id_ in ids_of(person)]).values()
    namesakes = named(connection, {name for person in persons for name in person.names})
    return list({r.pk: r.person for r in (*records, *namesakes) if r.photo_count}.values())


def all_ids(connection: Connection, ids: Collection[str]) -> dict[str, set[str]]:
    """Each id, with every other that its person has had."""
    found = {indexable(asked): {asked} for asked in ids}
    for asked, other in connection.execute(_SAME_PERSON, {"ids": ids}):
        found[asked].add(other)
    return {asked: found[indexable(asked)] for asked in ids}


def forgotten_among(connection: Connection, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(_FORGOTTEN, {"ids": ids}))


def any_forgotten_in(connection: Connection, json_text: str) -> bool:
    lock_evidence(connection)
    return bool(forgotten_among(connection, set(_QUOTED_ID.findall(json_text))))


def look_up(connection: Connection, persons: Iterable[Person]) -> dict[str, Record]:
    """The records that `is_forgotten` and `register` need."""
    return by_id(connection, {id_ for p in persons for id_ in (*ids_of(p), name_id(p.name))})


def is_forgotten(person: Person, held: Mapping[str, Record]) -> bool:
    """A name alone keeps someone out only where no Wikidata id shows them to be a namesake."""
    if any(held[id_].forgotten for id_ in ids_of(person) if id_ in held):
        return True
    namesake = held.get(name_id(person.name))
    return bool(namesake and namesake.forgotten and not (person.wikidata_id and namesake.person.wikidata_id))


def register(connection: Connection, persons: Sequence[Person], held: dict[str, Record]) -> list[Record]:
    """The record of each sighted person, made or merged as need be."""
    registry = _Registry(connection, held)
    for person in persons:
        registry.enter(person)
    registry.flush()
    return [held[person.id] for person in persons]


def learn(connection: Connection, facts: Mapping[str, Person], now: float) -> Collection[Record]:
    lock_evidence(connection)
    held = by_id(connection, {id_ for asked, p in facts.items() for id_ in (asked, *ids_of(p))})
    registry = _Registry(connection, held)
    for asked, person in facts.items():
        registry.enter(person, also=[asked], learned_at=now)
    registry.flush()
    return held.values()


def unite(connection: Connection, person: Person, also: Sequence[str]) -> Record:
    """One record for this person and for whoever has any of the other ids."""
    held = by_id(connection, {*ids_of(person), *also})
    registry = _Registry(connection, held)
    registry.enter(person, also=also)
    registry.flush()
    return held[person.id]


def blank(connection: Connection, record: Record, name_ids: Collection[str]) -> set[str]:
    """Mark them forgotten, keeping only the ids and folded names that keep them out. Returns those."""
    _ADD_IDS.many(connection, [{"id": id_, "person": record.pk} for id_ in name_ids])
    nobody = _columns(Person("", record.person.wikidata_id), learned_at=None)
    connection.execute(_UPDATE, nobody | {"forgotten": True, "person": record.pk})
    connection.execute(delete(person_names).where(person_names.c.person == record.pk))
    return set(connection.scalars(select(person_ids.c.id).where(person_ids.c.person == record.pk)))


class _Registry:
    """Enters several people in few statements. `held` is kept true throughout."""

    def __init__(self, connection: Connection, held: dict[str, Record]) -> None:
        self._connection = connection
        self._held = held
        self._ids: list[dict[str, Any]] = []
        self._names: list[dict[str, Any]] = []

    def enter(self, person: Person, *, also: Sequence[str] = (), learned_at: float | None = None) -> None:
        ids = [*also, *ids_of(person)]
        same = self._same_as(person, also)
        if not same:
            pk = self._connection.execute(_INSERT, _columns(person, learned_at)).scalar_one()
            record = Record(pk, person, learned_at=learned_at)
            self._add_names(pk, person.names)
        else:
            record = self._merge(same, person, learned_at)
            replaced = {old.pk for old in same}
            self._held.update({id_: record for id_, old in self._held.items() if old.pk in replaced})
        for id_ in ids:
            if id_ not in self._held:
                self._held[id_] = record
                self._ids.append({"id": id_, "person": record.pk})

    def flush(self) -> None:
        _ADD_IDS.many(self._connection, self._ids)
        _ADD_NAMES.many(self._connection, self._names)
        self._ids, self._names = [], []

    def _same_as(self, person: Person, also: Sequence[str]) -> list[Record]:
        """Two Wikidata ids are two people, whatever else they share, until Wikidata itself merges them."""
        same: dict[int, Record] = {}
        has_wikidata_id = bool(person.wikidata_id)
        for id_ in (*also, *ids_of(person)):
            record = self._held.get(id_)
            if record is None:
                continue
            certain = id_ == person.id or id_ in also
            if certain or not (has_wikidata_id and record.person.wikidata_id):
                same[record.pk] = record
                has_wikidata_id |= bool(record.person.wikidata_id)
        return list(same.values())

    def _merge(self, same: Sequence[Record], person: Person, learned_at: float | None) -> Record:
        # The busiest record survives, because then the fewest sightings move.
        kept, *others = sorted(
            same, key=lambda record: (not record.forgotten, -record.photo_count, record.pk)
        )
        if kept.forgotten:
            for other in others:
                self._absorb(kept.pk, other.pk)
            return kept
        stored = [r.person for r in sorted(same, key=lambda record: -(record.learned_at or 0))]
        merged = _blend([person, *stored] if learned_at else [*stored, person])
        learned_at = learned_at or max(record.learned_at or 0 for record in same) or None
        photo_count = sum(record.photo_count for record in same)
        record = Record(kept.pk, merged, photo_count, learned_at)
        if record == kept and not others:
            return record
        for other in others:
            self._absorb(kept.pk, other.pk)
        changes = _columns(merged, learned_at) | {"photo_count": photo_count, "person": kept.pk}
        self._connection.execute(_UPDATE, changes)
        self._add_names(kept.pk, merged.names - kept.person.names)
        return record

    def _absorb(self, kept: int, gone: int) -> None:
        self.flush()
        execute = self._connection.execute
        photos = execute(select(sightings.c.photo).where(sightings.c.person == gone)).scalars().all()
        with reindexing(self._connection, photos):
            execute(update(sightings).where(sightings.c.person == gone).values(person=kept))
        execute(update(person_ids).where(person_ids.c.person == gone).values(person=kept))
        execute(delete(people).where(people.c.pk == gone))

    def _add_names(self, pk: int, names: Collection[str]) -> None:
        self._names += [{"folded": name, "person": pk} for name in names]


def _blend(versions: Sequence[Person]) -> Person:
    """Each fact from the first version that has it. The other versions' names become aliases."""

    def first(field: str) -> Any:
        return next((value for v in versions if (value := getattr(v, field)) is not None), None)

    best = versions[0]
    names = dict.fromkeys(storable(name) for v in versions for name in (v.name, *v.aliases))
    facts = ("wikidata_id", "recognition_id", "imdb_id", "description", "sitelinks")
    return replace(best, aliases=tuple(names)[1:], **{field: first(field) for field in facts})


def _columns(person: Person, learned_at: float | None) -> dict[str, Any]:
    return {
        "name": person.name,
        "wikidata_id": person.wikidata_id,
        "recognition_id": person.recognition_id,
        "imdb_id": person.imdb_id,
        "aliases": to_json(person.aliases),
        "description": person.description,
        "sitelinks": person.sitelinks,
        "learned_at": learned_at,
    }
