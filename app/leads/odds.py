"""The chance that a lead proves the two people whom it names: assumed at first, and then learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from app.evidence.doubt import is_headline
from app.evidence.people import Person
from app.leads.mentions import Lead


class LeadKind(StrEnum):
    CATALOGUE = "file on Commons"
    CAPTION = "caption"
    HEADLINE = "headline"
    """One that names exactly two people is also what a composite or a piece of gossip has."""
    ASKED_HEADLINE = "headline that repeats the query"
    """A query for two people finds one even if they never met."""
    THUMBNAIL = "search engine's thumbnail"


ASSUMED = {
    LeadKind.CATALOGUE: 0.73,
    LeadKind.CAPTION: 0.53,
    LeadKind.HEADLINE: 0.26,
    LeadKind.ASKED_HEADLINE: 0.105,
    LeadKind.THUMBNAIL: 0.16,
}
ASSUMED_TRIES = 50
"""The assumed chance counts for as much as this many tries."""


class Tally(NamedTuple):
    tries: int = 0
    hits: int = 0


@dataclass(frozen=True)
class Odds:
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    """By kind of lead."""

    def tally(self, kind: LeadKind) -> Tally:
        return self.tallies.get(kind, Tally())

    def chance(self, kind: LeadKind) -> float:
        tries, hits = self.tally(kind)
        return (hits + ASSUMED[kind] * ASSUMED_TRIES) / (tries + ASSUMED_TRIES)


def kind_of(lead: Lead, mentioned: Sequence[Person]) -> LeadKind:
    if lead.file_id:
        return LeadKind.CATALOGUE
    if lead.listing.thumbnail:
        return LeadKind.THUMBNAIL
    if len(mentioned) != 2 or not is_headline(lead.listing.title, mentioned):
        return LeadKind.CAPTION
    repeats_query = {person.id for person in lead.subjects} == {person.id for person in mentioned}
    return LeadKind.ASKED_HEADLINE if repeats_query else LeadKind.HEADLINE
