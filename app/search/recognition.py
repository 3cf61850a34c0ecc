"""Takes a lead to a verdict: downloads its picture, screens it, and has Rekognition say who is in it."""

import asyncio
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime

from app.budget import Call, Wallet
from app.common.wording import list_names, score
from app.errors import BudgetSpent, PhotoSkipped, ServiceError
from app.evidence.fingerprint import Fingerprint
from app.evidence.identity import may_be_same
from app.evidence.people import Person
from app.evidence.photos import Photo, Standing
from app.evidence.queries import Query
from app.evidence.vetoes import stated_veto, with_stated_veto
from app.leads.graph import Lead
from app.search.downloads import Downloads, OnOutage
from app.search.events import Verdict
from app.search.filtering import FILTERED
from app.search.narration import Narrator
from app.search.ports import Picture, Recognition, SearchStore, Services
from app.search.request import PHOTO_REFUSED, PHOTO_UNUSABLE, Supply
from app.search.scenes import SceneCheck
from app.search.state import SearchState
from app.search.stored import StoredEvidence
from app.search.tasks import Tasks

# After this long the search stops waiting for a download. Its photo still counts when it comes.
SLOW_DOWNLOAD_SECONDS = 1.2
# Unrecognised faces in this many photos titled with a name, and no sighting: Rekognition does not know them.
MISSES_BEFORE_GIVING_UP = 5
_COMPOSITE, _VETOED = "composite", "vetoed"
_TOLD_AS: dict[str, Verdict] = {_COMPOSITE: "composite", _VETOED: "vetoed"}


class Recognitions:
    """Each photo is paid for once: it is known again by its address, its bytes or its look."""

    def __init__(
        self,
        state: SearchState,
        services: Services,
        store: SearchStore,
        wallet: Wallet,
        narrator: Narrator,
        stored: StoredEvidence,
        on_outage: OnOutage,
    ) -> None:
        self._state = state
        self._services = services
        self._store = store
        self._wallet = wallet
        self._narrator = narrator
        self._stored = stored
        self._first_copies: dict[str, Fingerprint] = {}
        self._misses: Counter[str] = Counter()
        self.downloads = Downloads(services.pictures, state.leads, narrator.waiting, on_outage)
        self.seen: set[str] = set()
        """The ids of the leads whose photos were seen, or are gone for good."""
        self.unusable = 0

    @property
    def unknown_end(self) -> Person | None:
        """An end whom Rekognition does not seem to know."""
        missed = (end for end in self._state.ends.values() if self._misses[end.id] >= MISSES_BEFORE_GIVING_UP)
        return next((end for end in missed if not self._state.is_sighted(end)), None)

    def start(
        self, lead: Lead, thumbnail: Awaitable[Lead | None] | None, tasks: Tasks
    ) -> asyncio.Future[None]:
        """The future is done when the photo has a verdict, or when its host has proved slow.

        A lead whose own address is never downloaded comes with the `thumbnail` that takes its place.
        """
        passed: asyncio.Future[None] = asyncio.Future()

        def move_on(*_: object) -> None:
            if not passed.done():
                passed.set_result(None)

        async def examine() -> None:
            ready: Lead | None = lead
            if thumbnail:
                timer = asyncio.get_running_loop().call_later(2 * SLOW_DOWNLOAD_SECONDS, move_on)
                ready = await thumbnail
                timer.cancel()
            if ready:
                await self._examine(ready, move_on)

        self._state.leads.use(lead)
        # Counted now, so that photos in flight cannot pass the limit. It is given back if it proves free.
        self._state.count_paid_pictures(self._state.is_paid(lead))
        tasks.start(examine()).add_done_callback(move_on)
        return passed

    async def _examine(self, lead: Lead, when_slow: Callable[[], object]) -> None:
        state, url, was_sent = self._state, lead.listing.image_url, False
        named = state.leads.mentions(lead).likely
        try:
            stored = await self._store.photo_at(url)
            await self._refuse_if_unreal(lead, stored)
            if stored and state.filtering.needs_its_file(stored, lead):
                stored = None
            photo, was_sent = (stored, False) if stored else await self._download(lead, when_slow)
            if photo.counts:
                photo = await self._store.complete(photo, lead.listing)
                state.filtering.require(photo.listing)
        except PhotoSkipped as skipped:
            was_sent = skipped.code == "bad_image"
            self._note_skipped(lead, skipped, named)
            return
        except BudgetSpent:
            return
        finally:
            state.count_paid_pictures(-(state.is_paid(lead) and not was_sent))
        await self._take(lead, photo, was_sent=was_sent)

    async def take_supplied(self, supply: Supply, scenes: SceneCheck) -> None:
        """Examine the operator's photo as a lead's, and check its scene at once.

        Raises ServiceError, with the code PHOTO_REFUSED or PHOTO_UNUSABLE if the photo is at fault.
        """
        state, finder, pair = self._state, self._services.supplied_pictures, supply.between
        assert finder is not None, "The wiring gives every search one."

        def missing_from(photo: Photo) -> list[Person]:
            faces = photo.verified(state.threshold).values()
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
            state.leads.add([lead])
            state.leads.use(lead)
            photo, was_sent = await self._identify(lead, picture, is_worth_repeating)
            if photo.counts:
                state.filtering.require(photo.listing)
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
        if missing := missing_from(photo := state.stored_photo(photo.id)):
            names = " or ".join(person.name for person in missing)
            unproven = f"Rekognition did not recognise {names} in it at {score(state.threshold)} or more."
            raise _not_used(PhotoSkipped(PHOTO_REFUSED, photo.reason or unproven))

    async def _take(self, lead: Lead, photo: Photo, *, was_sent: bool) -> None:
        state = self._state
        self.seen.add(lead.id)
        if not was_sent:
            await self._store.adopt(photo.id, lead.listing.image_url)
        is_new = photo.id not in state.graph.photos
        state.add_photos([photo])  # a known one may have gained a description
        if is_new:
            self._note_unproven(state.graph.photos[photo.id], state.leads.mentions(lead).likely)
        self._narrator.photo(photo.id, reused=not was_sent)
        if len(people := photo.verified(state.threshold)) > 1:
            await self._stored.load_around_newcomers(people)

    async def _refuse_if_unreal(self, lead: Lead, stored: Photo | None) -> None:
        """Raises PhotoSkipped if its listing vetoes it. That holds for a stored copy too."""
        leads = self._state.leads
        named = [leads.people.get(k) or Person(leads.spelling(k) or "") for k in leads.mentions(lead).likely]
        # With a third name, two real people may be standing by a statue of that one.
        if not (veto := stated_veto(lead.listing, [*lead.subjects, *(named if len(named) < 3 else ())])):
            return
        if stored and stored.counts and stated_veto(lead.listing, (s.person for s in stored.sightings)):
            await self._store.set_standing(stored.id, Standing.VETOED, veto)
            self._state.add_photos([replace(stored, standing=Standing.VETOED, reason=veto)])
        raise PhotoSkipped(_VETOED, veto)

    def _note_skipped(self, lead: Lead, skipped: PhotoSkipped, named: list[str]) -> None:
        if not (skipped.temporary or skipped.code == FILTERED):  # another search may still want it
            self.seen.add(lead.id)
            self.unusable += 1
        # A title with just two names is too often a composite's.
        if skipped.code not in (_COMPOSITE, _VETOED, FILTERED) and len(named) > 2:
            self._state.note_gaps(named)
        self._narrator.unused(lead.listing, _TOLD_AS.get(skipped.code, "skipped"), skipped.message)

    def _note_unproven(self, photo: Photo, named: list[str]) -> None:
        """Learn what the photo says about those whom it was expected to show."""
        if not photo.counts:
            return
        for key in named:
            if key not in photo.verified():
                self._state.leads.note_miss(key)
        faces = [sighting.person.id for sighting in photo.sightings]
        self._state.note_gaps(faces if photo.all_recognised else [*faces, *named])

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
        lead = self._state.filtering.downloaded(lead, picture, self._state.leads)
        async with self._store.lock(f"photo:{self._first_copy(picture)}"):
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
            timers.append(asyncio.get_running_loop().call_later(SLOW_DOWNLOAD_SECONDS, when_slow))

        try:
            return await self.downloads.fetch(lead.listing, start_timer)
        finally:
            for timer in timers:
                timer.cancel()

    def _first_copy(self, picture: Picture) -> str:
        """Reposts that arrive together share a key, so that the later waits for the earlier's answer."""
        for sha256, fingerprint in self._first_copies.items():
            if fingerprint.matches(picture.fingerprint):
                return sha256
        self._first_copies[picture.sha256] = picture.fingerprint
        return picture.sha256

    async def _recognise(self, lead: Lead, picture: Picture) -> Photo:
        recogniser = self._services.recogniser

        async def send() -> Photo:
            # Stored before the charge is settled, so that a settled call is never made again.
            recognition = await recogniser.recognise(picture.jpeg)
            if recognition.other_faces:
                named = self._state.leads.mentions(lead).likely
                self._misses.update(end.id for end in self._state.ends.values() if end.id in named)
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
