"""Tries a lead: downloads its picture, screens it, and has Rekognition say who is in it."""

import asyncio
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime

from app.budget import Call
from app.common.wording import list_names, score
from app.errors import BudgetSpent, PhotoSkipped, ServiceError
from app.evidence.fingerprint import Fingerprint
from app.evidence.identity import may_be_same
from app.evidence.people import Person, fold
from app.evidence.photos import Photo, Standing
from app.evidence.queries import Query
from app.evidence.vetoes import stated_veto, with_stated_veto
from app.leads.mentions import NAMED, Lead
from app.search.context import Context, Part
from app.search.downloads import Downloads, OnOutage
from app.search.events import PhotoOutcome
from app.search.filtering import FILTERED
from app.search.ports import Picture, Recognition
from app.search.request import PHOTO_REFUSED, PHOTO_UNUSABLE, Supply
from app.search.scenes import SceneCheck

# Unrecognised faces in this many photos titled with a name, and no sighting: Rekognition does not know them.
MISSES_BEFORE_GIVING_UP = 5
_COMPOSITE, _VETOED = "composite", "vetoed"
_TOLD_AS: dict[str, PhotoOutcome] = {_COMPOSITE: "composite", _VETOED: "vetoed"}


class Recognitions(Part):
    """Each photo is paid for once: it is known again by its address, its bytes or its look."""

    def __init__(self, context: Context, on_outage: OnOutage) -> None:
        super().__init__(context)
        self._copies_in_flight: dict[str, Fingerprint] = {}
        self._misses: Counter[str] = Counter()
        self.downloads = Downloads(context, on_outage)
        self.newcomers: set[str] = set()
        """The stored ids of the people in the edges that were found since this was last emptied."""
        self.unusable = 0

    def seems_unknown(self, person: Person) -> bool:
        """Whether Rekognition does not seem to know them."""
        return self._misses[person.id] >= MISSES_BEFORE_GIVING_UP and not self._known.is_sighted(person)

    def start(self, lead: Lead, thumbnail: Awaitable[Lead | None] | None) -> asyncio.Future[None]:
        """The future is done when the photo has been dealt with, or when its host has proved slow.

        A lead whose own address is never downloaded comes with the `thumbnail` that takes its place.
        """
        passed: asyncio.Future[None] = asyncio.Future()

        def move_on(*_: object) -> None:
            if not passed.done():
                passed.set_result(None)

        async def examine() -> None:
            ready: Lead | None = lead
            if thumbnail:
                timer = asyncio.get_running_loop().call_later(2 * self._timings.slow_download, move_on)
                ready = await thumbnail
                timer.cancel()
            if ready:
                await self._examine(ready, move_on)

        self._known.leads.use(lead)
        # Counted now, so that photos in flight cannot pass the limit. It is given back if it proves free.
        self._known.count_paid_pictures(self._known.is_paid(lead))
        self._tasks.start(examine()).add_done_callback(move_on)
        return passed

    async def _examine(self, lead: Lead, when_slow: Callable[[], object]) -> None:
        known, url, was_sent = self._known, lead.listing.image_url, False
        mentions, kind = known.leads.mentions(lead), known.leads.kind(lead)
        pair = [key for key, chance in mentions.chances.items() if chance == NAMED][:2]
        try:
            stored = await self._store.photo_at(url)
            await self._refuse_if_unreal(lead, stored)
            if stored and known.filtering.needs_its_file(stored, lead):
                stored = None
            photo, was_sent = (stored, False) if stored else await self._download(lead, when_slow)
            if photo.counts:
                photo = await self._store.complete(photo, lead.listing)
                known.filtering.require(photo.listing)
        except PhotoSkipped as skipped:
            was_sent = skipped.code == "bad_image"
            if await self._note_skipped(lead, skipped, mentions.likely) and len(pair) == 2:
                await self._store.count_try(kind, hit=False)
            return
        except BudgetSpent:
            return
        finally:
            known.count_paid_pictures(-(known.is_paid(lead) and not was_sent))
        await self._take(lead, photo, was_sent=was_sent)
        if was_sent and len(pair) == 2:
            shown = {fold(face.person.name) for face in known.graph.photos[photo.id].verified().values()}
            await self._store.count_try(
                kind, hit=all(known.leads.names.person(k).names & shown for k in pair)
            )

    async def take_supplied(self, supply: Supply, scenes: SceneCheck) -> None:
        """Examine the operator's photo as a lead's, and check its scene at once.

        Raises ServiceError, with the code PHOTO_REFUSED or PHOTO_UNUSABLE if the photo is at fault.
        """
        known, finder, pair = self._known, self._services.supplied_pictures, supply.between
        assert finder is not None, "The wiring gives every search one."

        def missing_from(photo: Photo) -> list[Person]:
            faces = photo.verified(known.threshold).values()
            return [person for person in pair if not any(may_be_same(person, f.person) for f in faces)]

        def is_worth_repeating(stored: Photo) -> bool:
            """A larger copy may show a face that the stored one did not."""
            return stored.counts and stored.width < picture.width and bool(missing_from(stored))

        self._narrator.say(f"Checking the supplied photo of {list_names(pair).removesuffix('.')}.")
        try:
            listing, picture = await finder.fetch(supply.photo_url, pair)
            if listing.page_url:
                self._narrator.say(f"The picture that was taken from that page is {listing.image_url}")
            lead = Lead(listing, subjects=pair, query=Query(pair).text)
            known.leads.add([lead])
            known.leads.use(lead)
            photo, was_sent = await self._identify(lead, picture, is_worth_repeating)
            if photo.counts:
                known.filtering.require(photo.listing)
        except (PhotoSkipped, BudgetSpent) as error:
            raise _not_used(error) from error
        if photo.listing.supplied and not (was_sent or missing_from(photo)):
            # A wrong name from an earlier try would leave the other faces in doubt for good.
            seen = (face.person for face in photo.sightings)
            named = (person.name for person in seen if person.is_named_in(f"{photo.query} {lead.query}"))
            photo = await self._store.set_query(photo, " ".join(named))
        await self._take(lead, photo, was_sent=was_sent)
        if not missing_from(photo):
            await scenes.check_supplied(photo, picture.jpeg)
        if missing := missing_from(photo := known.stored_photo(photo.id)):
            names = " or ".join(person.name for person in missing)
            unproven = f"Rekognition did not recognise {names} in it at {score(known.threshold)} or more."
            raise _not_used(PhotoSkipped(PHOTO_REFUSED, photo.reason or unproven))

    async def _take(self, lead: Lead, photo: Photo, *, was_sent: bool) -> None:
        known = self._known
        self._known.seen.add(lead.id)
        if not was_sent:
            await self._store.adopt(photo.id, lead.listing.image_url)
        is_new = photo.id not in known.graph.photos
        known.add_photos([photo])  # a known one may have gained a description
        if is_new:
            self._note_unproven(known.graph.photos[photo.id], known.leads.mentions(lead).likely)
        self._narrator.photo(photo.id, reused=not was_sent)
        if len(people := photo.verified(known.threshold)) > 1:
            self.newcomers.update(people)

    async def _refuse_if_unreal(self, lead: Lead, stored: Photo | None) -> None:
        """Raises PhotoSkipped if its listing vetoes it. That holds for a stored copy too."""
        leads = self._known.leads
        named = [leads.names.person(key) for key in leads.mentions(lead).likely]
        # With a third name, two real people may be standing by a statue of that one.
        if not (veto := stated_veto(lead.listing, [*lead.subjects, *(named if len(named) < 3 else ())])):
            return
        if stored and stored.counts and stated_veto(lead.listing, (s.person for s in stored.sightings)):
            await self._store.set_standing(stored.id, Standing.VETOED, veto)
            self._known.add_photos([replace(stored, standing=Standing.VETOED, reason=veto)])
        raise PhotoSkipped(_VETOED, veto)

    async def _note_skipped(self, lead: Lead, skipped: PhotoSkipped, named: list[str]) -> bool:
        """Returns whether the lead has failed for good. Otherwise another search may still want it."""
        has_failed = not (skipped.temporary or skipped.code == FILTERED)
        if has_failed:
            self._known.seen.add(lead.id)
            self.unusable += 1
        # A title with just two names is too often a composite's.
        if skipped.code not in (_COMPOSITE, _VETOED, FILTERED) and len(named) > 2:
            self._known.note_gaps(named)
        self._narrator.unused(lead.listing, _TOLD_AS.get(skipped.code, "skipped"), skipped.message)
        if has_failed and skipped.code != _VETOED:  # a veto is given again, with its reason
            await self._store.note_failed(lead.id)
        return has_failed

    def _note_unproven(self, photo: Photo, named: list[str]) -> None:
        """Learn what the photo says about those whom it was expected to show."""
        if not photo.counts:
            return
        for key in named:
            if key not in photo.verified():
                self._known.leads.note_miss(key)
        faces = [sighting.person.id for sighting in photo.sightings]
        self._known.note_gaps(faces if photo.all_recognised else [*faces, *named])

    async def _download(self, lead: Lead, when_slow: Callable[[], object]) -> tuple[Photo, bool]:
        """The photo, and whether it had to be sent to Rekognition."""
        if self._wallet.left(Call.REKOGNITION) <= 0:
            raise BudgetSpent(Call.REKOGNITION, self._wallet.ledger.budgets.rekognition_calls)
        return await self._identify(lead, await self._fetch(lead, when_slow))

    async def _identify(
        self, lead: Lead, picture: Picture, is_worth_repeating: Callable[[Photo], bool] = lambda _: False
    ) -> tuple[Photo, bool]:
        if picture.composite:
            raise PhotoSkipped(_COMPOSITE, picture.composite)
        lead = self._known.filtering.downloaded(lead, picture, self._known.leads)
        async with self._alone_with(picture):
            stored = await self._store.photo_like(picture.sha256, picture.fingerprint)
            await self._refuse_if_unreal(lead, stored)
            stored = None if stored and is_worth_repeating(stored) else stored
            photo = stored or await self._recognise(lead, picture)
        photo = await self._store.complete(photo, lead.listing)
        if photo.standing is not Standing.WITHHELD and (not stored or stored.sha256 == picture.sha256):
            await self._services.pictures.keep(photo.id, picture)
        return photo, stored is None

    async def _fetch(self, lead: Lead, when_slow: Callable[[], object]) -> Picture:
        timers: list[asyncio.TimerHandle] = []

        def start_timer() -> None:
            # Only once the host is asked, or a busy process would take every host for slow.
            timers.append(asyncio.get_running_loop().call_later(self._timings.slow_download, when_slow))

        try:
            return await self.downloads.fetch(lead.listing, start_timer)
        finally:
            for timer in timers:
                timer.cancel()

    @asynccontextmanager
    async def _alone_with(self, picture: Picture) -> AsyncIterator[None]:
        """Reposts that arrive together share a lock, so that the later waits for the earlier's answer."""
        copies = self._copies_in_flight
        key = next((key for key in copies if copies[key].matches(picture.fingerprint)), picture.sha256)
        copies[key] = picture.fingerprint
        try:
            async with self._store.lock(f"photo:{key}"):
                yield
        finally:
            copies.pop(key, None)

    async def _recognise(self, lead: Lead, picture: Picture) -> Photo:
        recogniser = self._services.recogniser

        async def send() -> Photo:
            # Stored before the charge is settled, so that a settled call is never made again.
            recognition = await recogniser.recognise(picture.jpeg)
            if recognition.other_faces:
                self._misses.update(self._known.leads.mentions(lead).likely)
            return await self._store.keep(await self._photo(lead, picture, recognition))

        try:
            return await self._wallet.pay(
                Call.REKOGNITION, recogniser.name, recogniser.usd, send, pace=recogniser.rate_limiter
            )
        except ServiceError as error:
            if error.code == "bad_image":
                raise PhotoSkipped(error.code, error.message) from error
            raise

    async def _photo(self, lead: Lead, picture: Picture, recognition: Recognition) -> Photo:
        photo = Photo(
            id=str(uuid.uuid4()),
            sha256=picture.sha256,
            fingerprint=picture.fingerprint,
            width=picture.width,
            height=picture.height,
            listing=lead.listing,
            query=lead.query,
            found_at=datetime.now(UTC),
            sightings=recognition.sightings,
            all_recognised=not recognition.other_faces,
        )
        photo = with_stated_veto(photo)
        if len(photo.verified()) < 2:
            return photo
        faces = [*(sighting.box for sighting in recognition.sightings), *recognition.other_faces]
        reason = await self._services.pictures.screen_faces(picture, faces)
        return replace(photo, standing=Standing.COMPOSITE, reason=reason) if reason else photo


def _not_used(error: PhotoSkipped | BudgetSpent) -> ServiceError:
    code, cause, remedy, retryable = PHOTO_UNUSABLE, error.message, "Try another photo.", False
    if isinstance(error, BudgetSpent):
        cause, remedy = "The budget does not cover checking it.", "Raise the budget."
    elif error.temporary:
        remedy, retryable = "Try again in a few minutes.", True
    elif error.code in (PHOTO_REFUSED, _COMPOSITE, _VETOED):
        code = PHOTO_REFUSED
    message = f"The supplied photo could not be used. {cause}"
    return ServiceError("sameframe", code, message, remedy=remedy, retryable=retryable)
