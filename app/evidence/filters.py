"""Which photos a search may use, going by their licence and by when they were taken."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from app.evidence.photos import Listing

FIRST_YEAR = 1826
"""Of the oldest photograph that survives."""
LAST_YEAR = 2100
# What cameras write when their clock has never been set. Commons passes these on.
_UNSET_CLOCKS = ((1970, 1, 1), (1980, 1, 1), (2000, 1, 1))


@dataclass(frozen=True)
class PhotoFilter:
    free_only: bool = False
    taken_from: int | None = None
    taken_to: int | None = None

    @property
    def needs_date(self) -> bool:
        return self.taken_from is not None or self.taken_to is not None

    @property
    def years(self) -> range:
        return range(self.taken_from or FIRST_YEAR, (self.taken_to or LAST_YEAR) + 1)

    @property
    def fault(self) -> str | None:
        """Why no photo can pass, so that a search would only waste money."""
        if not self.years:
            return f"The first year, {self.taken_from}, is after the last, {self.taken_to}."
        if self.taken_from and not date_taken(self.taken_from):
            return f"No photo has been taken in {self.taken_from} yet."
        return None

    @property
    def period(self) -> str:
        """Such as "from 2005 to 2015"."""
        first, last = self.taken_from, self.taken_to
        if first and last:
            return f"in {first}" if first == last else f"from {first} to {last}"
        return f"in {first} or later" if first else f"in {last} or earlier"

    @property
    def wording(self) -> str:
        """Such as "freely licensed photos taken in 2012"."""
        taken = f" taken {self.period}" if self.needs_date else ""
        return f"{'freely licensed ' if self.free_only else ''}photos{taken}"

    def objection(self, listing: Listing) -> str | None:
        """Why the photo does not pass. None if it does."""
        if self.free_only and not is_free(listing.licence):
            return "Its source states no free licence."
        if self.needs_date and listing.taken_year is None:
            return "Neither its source nor its file says when it was taken."
        if self.needs_date and listing.taken_year not in self.years:
            return f"It was taken in {listing.taken_year}, and only photos taken {self.period} count."
        return None


NO_FILTER = PhotoFilter()


def date_taken(year: int, month: int | None = None, day: int | None = None) -> str | None:
    """An ISO date, or the year alone if the day is not known. None if no photo can have been taken then."""
    if (year, month, day) in _UNSET_CLOCKS:
        return None
    try:
        earliest = date(year, month or 1, day or 1)
    except ValueError:
        return None
    # It is already tomorrow somewhere.
    if year < FIRST_YEAR or earliest > datetime.now(UTC).date() + timedelta(days=1):
        return None
    return earliest.isoformat() if month and day else str(year)


def completed(stored: Listing, other: Listing) -> Listing:
    """A stored photo's listing, with the facts that only another listing of it states."""
    source_type = stored.source_type or (stored if other.source_type is None else other).source_type
    stored = replace(stored, notes=stored.notes or other.notes, source_type=source_type)
    if other.taken_on and not stored.taken_on:
        stored = replace(stored, taken_on=other.taken_on, taken_on_source=other.taken_on_source)
    if other.licence and not stored.licence:
        # A licence holds only with its credit, and with the page that states it.
        stored = replace(stored, author=other.author, page_url=other.page_url)
        stored = replace(stored, licence=other.licence, licence_url=other.licence_url)
    return stored


_RESTRICTED = re.compile(
    r"\b(?:nc|nd)\b|\bno[nt] ?(?:for )?(?:commercial|free|public)|\bno ?deriv"
    r"|\bfair (?:use|dealing)|\ball rights reserved|\buse only"
)


def is_free(licence: str | None) -> bool:
    """Whether a licence, as a source states it, lets anyone republish and adapt the photo.

    Only Wikimedia Commons states licences, and it accepts none but free ones, under hundreds of labels.
    So a label is free unless it says itself that it is not. What a web search or a supplied page says of a
    licence must therefore never be put in a listing.
    """
    label = " ".join(re.findall(r"[^\W_]+", (licence or "").lower()))
    return bool(label) and not _RESTRICTED.search(label)
