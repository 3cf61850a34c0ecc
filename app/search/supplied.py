"""Takes a photo that a user supplied into a search, without telling them who is in it.

Whatever depends on what the picture shows ends in one and the same refusal, with no event before it.
"""

import uuid
from dataclasses import replace
from datetime import UTC, datetime

from app.budget import Call, Wallet
from app.errors import BudgetSpent, PhotoSkipped, ServiceError
from app.evidence.identity import Identities
from app.evidence.photos import COUNTING, Listing, Photo, Sighting, Standing
from app.search.narration import Narrator
from app.search.ports import Picture, Recognition, SearchStore, Services
from app.search.request import Supply
from app.search.scenes import SceneCheck
from app.search.state import SearchState
from app.wording import list_names

REFUSED = "photo_refused"
UNUSABLE = "photo_unusable"
_AT_ANY_THRESHOLD = 0.0


class SuppliedPhoto:
    def __init__(
        self,
        supply: Supply,
        state: SearchState,
        services: Services,
        store: SearchStore,
        wallet: Wallet,
        narrator: Narrator,
        scenes: SceneCheck,
    ) -> None:
        self._supply = supply
        self._state = state
        self._services = services
        self._store = store
        self._wallet = wallet
        self._narrator = narrator
        self._scenes = scenes

    async def admit(self) -> None:
        """Raises ServiceError, with the code REFUSED or UNUSABLE if the photo is at fault."""
        pair, pictures = self._supply.between, self._services.supplied_pictures
        assert pictures is not None, "The wiring gives every search one."
        self._narrator.say(f"Checking the supplied photo of {list_names(pair).removesuffix('.')}.")
        try:
            listing, picture = await pictures.fetch(self._supply.photo_url, pair)
            listing = picture.describing(listing)
            self._state.filtering.require(listing)
            if listing.page_url:
                self._narrator.say(f"The picture that was taken from that page is {listing.image_url}")
            async with self._store.lock(f"supplied:{' '.join(sorted(person.id for person in pair))}"):
                photo, was_sent = await self._examine(listing, picture)
            if photo is None:
                raise _refusal()
            self._state.filtering.require(photo.listing)
        except PhotoSkipped as error:
            raise _unusable(error.message, retryable=error.temporary) from error
        except BudgetSpent as error:
            raise _unusable("The budget does not cover checking it.", remedy="Raise the budget.") from error
        if photo.listing.supplied:
            await self._store.adopt_supplied(photo.id)
        else:
            await self._store.adopt(photo.id, listing.image_url)
            self._narrator.say("A search had already found that picture, so it counts as any photo does.")
        self._state.add_photos([photo])
        self._narrator.photo(photo.id, reused=not was_sent)

    async def _examine(self, listing: Listing, picture: Picture) -> tuple[Photo | None, bool]:
        """The photo if it proves the pair, and whether it had to be sent to Rekognition."""
        ids = [person.id for person in self._supply.between]
        trial = await self._store.begin_trial(picture.sha256, picture.fingerprint, ids)
        if trial is None or picture.composite:
            return None, False
        # What a search found by itself is ordinary evidence, and any verdict against it holds here too.
        if found := await self._store.photo_like(picture.sha256, picture.fingerprint):
            if self._is_proof(found) and not self._state.filtering.filter.objection(found.listing):
                return found, False
            if not found.counts or (found.width >= picture.width and not self._is_proof(found)):
                return None, False
        if trial.photo:
            return trial.photo if self._is_proof(trial.photo) else None, False
        if trial.refused_from is not None and trial.refused_from <= self._state.threshold:
            return None, False
        if self._wallet.left(Call.REKOGNITION) <= 0:
            raise BudgetSpent(Call.REKOGNITION, self._wallet.ledger.budgets.rekognition_calls)
        # Before recognition, or the calls that were paid for would tell a veto from a mismatch of faces.
        standing = await self._scenes.standing_of(picture.jpeg)
        if standing not in COUNTING:
            await self._store.refuse_trial(picture.sha256, _AT_ANY_THRESHOLD)
            return None, False
        return await self._recognise(listing, picture, standing), True

    async def _recognise(self, listing: Listing, picture: Picture, standing: Standing) -> Photo | None:
        recogniser = self._services.recogniser

        async def send() -> Photo | None:
            # Stored before the charge is settled, so that a settled call is never made again.
            photo = await self._keep(listing, picture, standing, await recogniser.recognise(picture.jpeg))
            if photo is None:
                await self._store.refuse_trial(picture.sha256, self._state.threshold)
            else:
                await self._services.pictures.keep(photo.id, picture)
            return photo

        try:
            return await self._wallet.pay(
                Call.REKOGNITION, recogniser.name, recogniser.usd, send, pace=recogniser.rate_limiter
            )
        except ServiceError as error:
            if error.code == "bad_image":
                raise PhotoSkipped(error.code, error.message) from error
            raise

    async def _keep(
        self, listing: Listing, picture: Picture, standing: Standing, recognition: Recognition
    ) -> Photo | None:
        seen = Photo(
            id=str(uuid.uuid4()),
            sha256=picture.sha256,
            fingerprint=picture.fingerprint,
            width=picture.width,
            height=picture.height,
            listing=listing,
            query="",
            found_at=datetime.now(UTC),
            sightings=recognition.sightings,
            standing=standing,
        )
        boxes = [*(sighting.box for sighting in seen.sightings), *recognition.other_faces]
        is_composite = await self._services.pictures.screen_faces(picture, boxes)
        if is_composite or not (faces := self._faces_of_the_pair(seen)):
            return None
        named = {face.person.id for face in faces}
        others = [sighting.person for sighting in seen.sightings if sighting.person.id not in named]
        return await self._store.keep_supplied(replace(seen, sightings=faces), others)

    def _is_proof(self, photo: Photo) -> bool:
        return bool(self._faces_of_the_pair(photo))

    def _faces_of_the_pair(self, photo: Photo) -> tuple[Sighting, ...]:
        """The best face of each, as Rekognition named it. Empty unless the photo proves both."""
        identities = Identities(self._supply.between)
        identities.meet(sighting.person for sighting in photo.sightings)
        identified = identities.apply(photo)
        verified = identified.verified(self._state.threshold)
        best = [verified.get(person.id) for person in self._supply.between]
        if None in best:
            return ()
        return tuple(photo.sightings[identified.sightings.index(face)] for face in best)


def _refusal() -> ServiceError:
    message = "The supplied photo was not accepted as evidence of those two people."
    remedy = (
        "It must show one real scene in which Rekognition recognises both, and a picture can be tried for "
        "one pair only. The cause is never given, so that nobody can learn who is in a picture. "
        "Try another photo."
    )
    return ServiceError("sameframe", REFUSED, message, remedy=remedy)


def _unusable(cause: str, *, retryable: bool = False, remedy: str = "") -> ServiceError:
    usual = "Try again in a few minutes." if retryable else "Give another address."
    message = f"The supplied photo could not be used. {cause}"
    return ServiceError("sameframe", UNUSABLE, message, remedy=remedy or usual, retryable=retryable)
