"""Keeps a search from paying for photos, or for queries, that its filters rule out. No I/O."""

from collections import Counter
from dataclasses import replace

from app.common.wording import count, service_name
from app.errors import PhotoSkipped
from app.evidence.filters import PhotoFilter
from app.evidence.photos import Listing, Photo
from app.leads.links import LeadGraph
from app.leads.mentions import Lead
from app.search.ports import Picture

FILTERED = "filtered"
FILE_IS_DATED = 0.3
"""The chance, a guess, that a picture from the web has a date that passes. Most sites strip metadata."""
UNDATED_IN_A_ROW = 30
"""After so many pictures with no date, a source is taken to have none."""


class Filtering:
    def __init__(self, photo_filter: PhotoFilter) -> None:
        self.filter = photo_filter
        self._left_out: set[str] = set()
        self._undated: Counter[str] = Counter()
        self._dateless_sources: list[str] = []

    @property
    def ruled_out(self) -> int:
        """How many photos."""
        return len(self._left_out)

    def is_worth_asking(self, source: str, *, states_licences: bool) -> bool:
        return (states_licences or not self.filter.free_only) and source not in self._dateless_sources

    def chance(self, lead: Lead) -> float:
        """That its photo passes. Where its listing gives no date, only the download can tell."""
        listing = lead.listing
        if not self.filter.objection(listing):
            return 1
        # The catalogue has read its files' dates itself, and a search engine's thumbnail has none.
        is_settled = listing.taken_on or lead.file_id or listing.thumbnail
        is_unfree = PhotoFilter(self.filter.free_only).objection(listing)
        if is_settled or is_unfree or listing.source in self._dateless_sources:
            self._left_out.add(listing.image_url)
            return 0
        return FILE_IS_DATED

    def admits(self, photo: Photo) -> bool:
        """One that no longer counts is admitted, so that it can take the place of its earlier self."""
        if photo.counts and self.filter.objection(photo.listing):
            self._left_out.add(photo.listing.image_url)
            return False
        return True

    def needs_its_file(self, stored: Photo, lead: Lead) -> bool:
        """Whether a stored photo's file is unread, and may hold the date that the filter needs."""
        is_known = stored.listing.taken_on or lead.listing.taken_on or stored.listing.source_type is not None
        return self.filter.needs_date and stored.counts and not is_known

    def require(self, listing: Listing) -> None:
        """Raises PhotoSkipped, with the code FILTERED, unless the photo passes."""
        if objection := self.filter.objection(listing):
            self._left_out.add(listing.image_url)
            raise PhotoSkipped(FILTERED, objection)

    def downloaded(self, lead: Lead, picture: Picture, leads: LeadGraph) -> Lead:
        """The lead, with what its file says of itself. Raises what `require` raises."""
        listing = picture.describing(lead.listing)
        source = listing.source
        self._undated[source] = 0 if listing.taken_on else self._undated[source] + 1
        if self.filter.needs_date and self._undated[source] == UNDATED_IN_A_ROW:
            self._dateless_sources.append(source)
            for other in [each for each in leads.leads.values() if not self.chance(each)]:
                leads.use(other)
        self.require(listing)
        return replace(lead, listing=listing)

    def explanation(self, *, has_a_source: bool) -> str:
        """What the filters had to do with finding nothing. Empty if there are none."""
        if not (self.filter.free_only or self.filter.needs_date):
            return ""
        left_out = f", which ruled out {count(len(self._left_out), 'photo')}" if self._left_out else ""
        said = [f"Only {self.filter.wording} could count{left_out}."]
        said += (
            f"I stopped asking {service_name(source)}, because {UNDATED_IN_A_ROW} of its pictures in a row "
            "had no date."
            for source in dict.fromkeys(self._dateless_sources)
        )
        if not (has_a_source or self._dateless_sources):
            said.append("No image source on this server states licences, so only stored photos were used.")
        return " ".join(said)
