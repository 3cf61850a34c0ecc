"""The pages of files that were read on Commons, and what Wikidata said of the names and tags in them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from app.evidence.people import Person, fold
from app.evidence.photos import Listing
from app.leads.mentions import Lead
from app.leads.odds import LeadKind, Odds, Tally
from app.leads.ports import Files
from app.store import photos, registry
from app.store.redaction import Names
from app.store.sql import Upsert, among, to_json
from app.store.tables import failed_leads, job_lookups, lead_odds, leads, non_people
from app.store.visibility import Visibility

_LEADS, _DIRECTORY = "leads", "directory"

_FILES = select(leads).where(among(leads.c.subject, "ids"), leads.c.read_at > bindparam("since"))
_NON_PEOPLE = select(non_people.c.subject).where(
    among(non_people.c.subject, "ids"), non_people.c.learned_at > bindparam("since")
)
_OWN = select(job_lookups.c.subject).where(
    among(job_lookups.c.job_id, "lineage"), job_lookups.c.what == bindparam("what")
)
_KEEP = Upsert(leads, "read_at", "next_offset", "files")
_KEEP_NON_PEOPLE = Upsert(non_people, "learned_at")
_NOTE = Upsert(job_lookups)
_START_TALLY = Upsert(lead_odds)
_NOTE_FAILED = Upsert(failed_leads, "failed_at")
_FAILED = select(failed_leads.c.digest).where(
    among(failed_leads.c.digest, "digests"), failed_leads.c.failed_at > bindparam("since")
)


def files(
    connection: Connection, visibility: Visibility, keys: Collection[str], since: float
) -> dict[str, Files]:
    rows = connection.execute(_FILES, {"ids": _visible(connection, visibility, _LEADS, keys), "since": since})
    return {
        row.subject: Files(tuple(_lead(*file) for file in json.loads(row.files)), row.next_offset)
        for row in rows
    }


def keep_files(connection: Connection, visibility: Visibility, key: str, found: Files, now: float) -> None:
    """A file that names or is tagged with someone forgotten is left out."""
    forgotten = registry.forgotten_among(connection, {key}.union(*(lead.tags for lead in found.leads)))
    if key in forgotten:
        return
    names = Names.forgotten(connection)
    rows = [
        (lead.id, vars(lead.listing), lead.tags, lead.thumbnail_width)
        for lead in found.leads
        if forgotten.isdisjoint(lead.tags) and not any(map(names.are_in, lead.listing.texts))
    ]
    _KEEP.one(connection, subject=key, read_at=now, next_offset=found.next_offset, files=to_json(rows))
    _note(connection, visibility, _LEADS, [key])


def known_titles(
    connection: Connection, visibility: Visibility, titles: Collection[str], since: float
) -> dict[str, Person | None]:
    """A title is someone's if it is their name. An alias may be a thing's name too."""
    records = registry.named(connection, set(map(fold, titles)))
    facts = known(connection, visibility, {*titles, *(record.person.id for record in records)}, since)
    by_fame = sorted(filter(None, facts.values()), key=lambda person: person.sitelinks or 0)
    by_name = {fold(person.name): person for person in by_fame}
    forgotten = registry.forgotten_among(connection, set(map(registry.name_id, titles)))
    return {
        title: None if registry.name_id(title) in forgotten else by_name.get(fold(title))
        for title in titles
        if title in facts or fold(title) in by_name or registry.name_id(title) in forgotten
    }


def known(
    connection: Connection, visibility: Visibility, ids: Collection[str], since: float
) -> dict[str, Person | None]:
    visible = _visible(connection, visibility, _DIRECTORY, ids)
    found: dict[str, Person | None] = dict.fromkeys(
        connection.scalars(_NON_PEOPLE, {"ids": visible, "since": since})
    )
    for id_, record in registry.by_id(connection, ids).items():
        if record.forgotten:
            found[id_] = None
        elif id_ in visible and (record.learned_at or 0) > since:
            found[id_] = record.person
    return found


def learn(connection: Connection, visibility: Visibility, facts: Mapping[str, Person], now: float) -> None:
    # Wikidata describes some people as the spouse or the child of another.
    names = Names.forgotten(connection)
    facts = {
        id_: replace(p, description=p.description and names.redact(p.description, {fold(p.name)}))
        for id_, p in facts.items()
    }
    photos.withhold_forgotten(connection, registry.learn(connection, facts, now))
    _note(connection, visibility, _DIRECTORY, {*facts, *(person.id for person in facts.values())})


def learn_non_people(
    connection: Connection, visibility: Visibility, ids: Collection[str], now: float
) -> None:
    names = Names.forgotten(connection)
    ids = [id_ for id_ in ids if not names.are_in(id_)]
    _KEEP_NON_PEOPLE.many(connection, [{"subject": id_, "learned_at": now} for id_ in sorted(set(ids))])
    _note(connection, visibility, _DIRECTORY, ids)


def odds(connection: Connection) -> Odds:
    return Odds({row.kind: Tally(row.tries, row.hits) for row in connection.execute(select(lead_odds))})


def count_try(connection: Connection, kind: LeadKind, *, hit: bool) -> None:
    _START_TALLY.one(connection, kind=kind.value, tries=0, hits=0)
    counted = {"tries": lead_odds.c.tries + 1, "hits": lead_odds.c.hits + int(hit)}
    connection.execute(update(lead_odds).where(lead_odds.c.kind == kind.value).values(counted))


def failed(connection: Connection, lead_ids: Collection[str], since: float) -> list[str]:
    by_digest = {photos.address_digest(lead_id): lead_id for lead_id in lead_ids}
    return [by_digest[key] for key in connection.scalars(_FAILED, {"digests": by_digest, "since": since})]


def note_failed(connection: Connection, lead_id: str, now: float) -> None:
    _NOTE_FAILED.one(connection, digest=photos.address_digest(lead_id), failed_at=now)


def _lead(file_id: str, listing: dict[str, Any], tags: list[str], width: int | None) -> Lead:
    return Lead(Listing(**listing), file_id, tuple(tags), width)


def _visible(connection: Connection, visibility: Visibility, what: str, ids: Collection[str]) -> set[str]:
    return (
        set(ids)
        if visibility.reuse
        else set(ids) & set(connection.scalars(_OWN, visibility.values(what=what)))
    )


def _note(connection: Connection, visibility: Visibility, what: str, ids: Collection[str]) -> None:
    if visibility.job_exists(connection):
        _NOTE.many(
            connection, [{"job_id": visibility.job_id, "what": what, "subject": i} for i in sorted(ids)]
        )
