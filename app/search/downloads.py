"""Fetches one search's pictures, and tells dead links from an outage.

Links die one by one, and sometimes several in a row. So failures only put a source in doubt. Downloading
more of its pictures, which costs nothing, then settles whether any can be had.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

from app.common.retries import with_retries
from app.common.wording import service_name
from app.errors import PhotoSkipped, ServiceError
from app.evidence.photos import Listing
from app.leads.mentions import Lead
from app.search.context import Context, Part
from app.search.ports import Picture
from app.search.tasks import Tasks

# Failures in a row, each of another picture from one source. One web link in eight is dead.
FAILURES_IN_DOUBT = 3
FAILURES_IN_AN_OUTAGE = 8
PICTURES_IN_A_TEST = 10
# A test that has had no answer for this long no longer holds up the next.
_NEXT_TEST_SECONDS = 0.5
_LAST_TEST_SECONDS = 10.0
_SECOND_TRY_SECONDS = 0.25
_OUTAGE = "downloads_failed"

OnOutage = Callable[[str, ServiceError], None]


class Downloads(Part):
    def __init__(self, context: Context, on_outage: OnOutage) -> None:
        super().__init__(context)
        self._on_outage = on_outage
        self._arrived: Counter[str] = Counter()
        self._failing: defaultdict[str, dict[str, PhotoSkipped]] = defaultdict(dict)
        """By source and address: the failures since the last picture arrived."""
        self._busy: dict[str, str] = {}
        """The source of each address whose last try failed for a temporary reason."""
        self._down: dict[str, ServiceError] = {}
        self._testing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._patience_ends: float | None = None

    @property
    def are_failing(self) -> bool:
        """Whether a source is being tested. A query now might only bring more that cannot be had."""
        failing = (source for source, lock in self._testing.items() if lock.locked())
        return any(len(self._failing[source]) >= FAILURES_IN_DOUBT for source in failing)

    @property
    def unseen(self) -> dict[str, str]:
        """The source of each picture that may be there for a later search, by its address."""
        doubted = (item for item in self._failing.items() if len(item[1]) >= FAILURES_IN_DOUBT)
        refused = {url: source for source, errors in doubted for url in errors if errors[url].code != "gone"}
        return self._busy | refused

    @property
    def failure(self) -> ServiceError | None:
        """Set if most pictures went unseen, so that finding nothing would be no answer."""
        if len(self.unseen) <= self._arrived.total():
            return None
        return self._outage(Counter(self.unseen.values()).most_common(1)[0][0])

    async def fetch(self, listing: Listing, on_start: Callable[[], object]) -> Picture:
        """Raises PhotoSkipped, and whatever `on_outage` raises. A busy host is tried twice."""
        try:
            return await self._fetch_and_judge(listing, on_start)
        except PhotoSkipped as error:
            wait = error.retry_after or _SECOND_TRY_SECONDS
            if not error.temporary or self._is_in_doubt(listing.source) or wait > self._timings.busy_hosts:
                raise
        await asyncio.sleep(wait)
        return await self._fetch_and_judge(listing, on_start)

    async def _fetch_and_judge(self, listing: Listing, on_start: Callable[[], object]) -> Picture:
        source = listing.source
        if source in self._down:
            raise PhotoSkipped(_OUTAGE, self._down[source].message, temporary=True)
        try:
            return await self._fetch_once(listing, on_start)
        except PhotoSkipped as error:
            async with self._testing[source]:
                if self._is_in_doubt(source) and source not in self._down:
                    await self._settle_doubt(source)
            # A refusal may be this network's, and must not be remembered against the picture.
            if self._is_in_doubt(source) and error.code != "gone":
                raise PhotoSkipped(error.code, error.message, temporary=True) from error
            raise

    async def _fetch_once(self, listing: Listing, on_start: Callable[[], object] | None = None) -> Picture:
        source, url = listing.source, listing.image_url
        try:
            picture = await self._services.pictures.fetch(listing, on_start)
        except PhotoSkipped as error:
            self._failing[source][url] = error
            if error.temporary:
                self._busy[url] = source
            raise
        self._arrived[source] += 1
        self._failing[source].clear()
        self._busy.pop(url, None)
        self._patience_ends = None
        return picture

    def _is_in_doubt(self, source: str) -> bool:
        return len(self._failing[source]) >= (FAILURES_IN_DOUBT if self._arrived[source] else 1)

    async def _settle_doubt(self, source: str) -> None:
        """A source with too few pictures to tell stays in doubt, and the search goes on."""
        deadline = self._patience_ends = self._patience_ends or time.monotonic() + self._timings.busy_hosts

        async def test() -> None:
            await self._download_some(source)
            if (busy := self._busy_errors(source)) and time.monotonic() < deadline:
                wait = min(error.retry_after or 0 for error in busy)
                raise ServiceError(source, _OUTAGE, _cannot_be_had(source), retryable=True, retry_after=wait)

        try:
            await with_retries(test, on_wait=self._narrator.waiting)
        except ServiceError as error:
            if error.code != _OUTAGE:
                raise
        are_busy = len(self._busy_errors(source)) >= FAILURES_IN_DOUBT
        if are_busy or len(self._failing[source]) >= FAILURES_IN_AN_OUTAGE:
            self._down[source] = self._outage(source)
            for lead in self._leads_from(source):
                self._known.leads.use(lead)
            self._on_outage(source, self._down[source])

    async def _download_some(self, source: str) -> None:
        """Until one arrives. They are spread over the results, since neighbours often share a host."""
        failing = self._failing[source]
        dead = {url for url, error in failing.items() if not error.temporary}
        ready = (lead.listing for lead in self._leads_from(source) if not lead.thumbnail_width)
        listings = [listing for listing in ready if listing.image_url not in dead]

        async def download(listing: Listing) -> None:
            with suppress(PhotoSkipped):
                await self._fetch_once(listing)

        async with Tasks() as tasks:
            started = []
            for listing in listings[:: len(listings) // PICTURES_IN_A_TEST or 1][:PICTURES_IN_A_TEST]:
                if failing:
                    started.append(tasks.start(download(listing)))
                    await tasks.wait_for(started[-1:], seconds=_NEXT_TEST_SECONDS, unless=lambda: not failing)
            await tasks.wait_for(started, seconds=_LAST_TEST_SECONDS, unless=lambda: not failing)

    def _leads_from(self, source: str) -> list[Lead]:
        return [lead for lead in self._known.leads.leads.values() if lead.listing.source == source]

    def _busy_errors(self, source: str) -> list[PhotoSkipped]:
        """The source's temporary failures, if most of its failures are."""
        busy = [error for error in self._failing[source].values() if error.temporary]
        return busy if 2 * len(busy) > len(self._failing[source]) else []

    def _outage(self, source: str) -> ServiceError:
        causes = Counter(error.message for error in self._failing[source].values())
        message = " ".join([_cannot_be_had(source), *(cause for cause, _ in causes.most_common(1))])
        if causes and not self._busy_errors(source):
            remedy = "Check that no firewall, proxy or content filter blocks this machine's downloads."
            return ServiceError(source, _OUTAGE, message, remedy=remedy)
        remedy = "Check the network, and try again in a few minutes."
        return ServiceError(source, _OUTAGE, message, remedy=remedy, retryable=True)


def _cannot_be_had(source: str) -> str:
    return f"The pictures that {service_name(source)} lists cannot be downloaded just now."
