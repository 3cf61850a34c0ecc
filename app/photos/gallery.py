"""A stored photo as callers meet it: its picture, the copies and crops made on request, and rejecting it."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from math import dist

from cachetools import TTLCache
from PIL import Image

from app.common.callers import Caller, ClientRateLimiter
from app.common.shapes import Shape
from app.common.tasks import SharedWork
from app.drawing import Card, draw_card, face_crop
from app.errors import NotFound, PhotoSkipped, ServiceError
from app.evidence.photos import Box, Photo, Standing
from app.evidence.views import PhotoView
from app.photos.loader import PictureLoader
from app.photos.prepare import jpeg_of
from app.store import Store

# Few sizes, so that a client cannot make us resize for every width in turn.
WIDTHS = (160, 320, 480, 640, 960, 1280, 2048)
FACE_SIZE = 256
CACHE_SECONDS = 600
_CACHE_BYTES = 24_000_000
_AT_ONCE = 2

Load = Callable[[], Awaitable[bytes]]


class ImageCache:
    """Makes each image once, off the event loop, however many ask for it, and keeps it for a short while."""

    def __init__(self) -> None:
        self._cache: TTLCache[Hashable, bytes] = TTLCache(_CACHE_BYTES, CACHE_SECONDS, getsizeof=len)
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self.shared = SharedWork().run

    async def resized(self, name: str, load: Load, width: int) -> bytes:
        fitting = next((each for each in WIDTHS if each >= width), WIDTHS[-1])

        def shrink(picture: Image.Image) -> Image.Image:
            picture.thumbnail((fitting, picture.height), Image.Resampling.LANCZOS)
            return picture

        return await self._changed((name, fitting), load, shrink)

    async def face(self, name: str, load: Load, box: Box) -> bytes:
        return await self._changed((name, box), load, lambda picture: face_crop(picture, box, FACE_SIZE))

    async def drawn(self, key: Hashable, draw: Callable[[], bytes]) -> bytes:
        """`draw` blocks."""
        if (image := self._cache.get(key)) is None:
            async with self._slots:
                image = self._cache[key] = await asyncio.to_thread(draw)
        return image

    async def _changed(
        self, key: Hashable, load: Load, change: Callable[[Image.Image], Image.Image]
    ) -> bytes:
        def draw(jpeg: bytes) -> bytes:
            with Image.open(BytesIO(jpeg), formats=["JPEG"]) as picture:
                return jpeg_of(change(picture), quality=85)

        async def make() -> bytes:
            return await self.drawn(key, partial(draw, await load()))

        return self._cache.get(key) or await self.shared(key, make)


class Rejection(Shape):
    photo_id: str
    rejected: bool
    """Whether the caller's searches now leave it out."""
    for_everyone: bool
    """The operator has rejected it. Only the operator can undo that."""


class PendingRejection(Shape):
    photo: PhotoView
    rejections: int
    """How many visitors and token holders have rejected it."""


class Photos:
    def __init__(
        self, store: Store, pictures: PictureLoader, images: ImageCache, lookups: ClientRateLimiter
    ) -> None:
        self._evidence = store.evidence
        self._kept = store.pictures
        self._pictures = pictures
        self._images = images
        self._lookups = lookups

    async def view(self, caller: Caller, photo_id: str) -> PhotoView:
        """With the caller's own rejection, if any."""
        caller.require_entry()
        await self._shown(photo_id)
        return PhotoView.of((await self._evidence.photos([photo_id], caller.owner))[photo_id])

    async def picture(self, photo_id: str, width: int | None = None) -> bytes:
        """A JPEG, for whoever has the id. Raises NotFound, or PhotoSkipped if it cannot be had."""
        load = self._loading(await self._shown(photo_id))
        return await (self._images.resized(photo_id, load, width) if width else load())

    async def keep_with(self, job_id: str, photo_ids: Sequence[str]) -> dict[str, str]:
        """Keep the freely licensed pictures for as long as the job, in this order while there is room.

        It downloads nothing. Returns the SHA-256 of each picture that was at hand, by photo id.
        """
        await self._kept.hold(job_id, photo_ids)
        photos = await self._evidence.photos(photo_ids)
        jpegs = await self._pictures.stored([photos[id_] for id_ in photo_ids if id_ in photos])
        return {photo_id: hashlib.sha256(jpeg).hexdigest() for photo_id, jpeg in jpegs.items()}

    async def face(self, photo_id: str, person_id: str) -> bytes:
        photo = await self._shown(photo_id)
        # An old result may name someone by an id that has since been merged into another.
        known = await self._evidence.person(person_id)
        faces = [face for face in photo.sightings if face.person.id in (person_id, known and known.id)]
        if not faces:
            raise NotFound("That person was not recognised in this photo.")
        box = max(faces, key=lambda face: face.confidence).box
        return await self._images.face(photo_id, self._loading(photo), box)

    async def face_at(self, photo_id: str, left: float, top: float) -> bytes:
        """The recognised face whose box starts nearest to this point."""
        photo = await self._shown(photo_id)
        if not photo.sightings:
            raise NotFound("Nobody was recognised in this photo.")
        box = min((face.box for face in photo.sightings), key=lambda b: dist((b.left, b.top), (left, top)))
        return await self._images.face(photo_id, self._loading(photo), box)

    async def card(self, card: Card) -> tuple[bytes, bool]:
        """A PNG, and whether it is final: no picture is missing from it for a reason that may pass."""
        jpegs: dict[str, bytes] = {}

        async def load(photo_id: str) -> bool:
            try:
                with suppress(NotFound):
                    jpegs[photo_id] = await self.picture(photo_id)
            except (PhotoSkipped, ServiceError) as error:
                return isinstance(error, PhotoSkipped) and not error.temporary
            return True

        async def make() -> tuple[bytes, bool]:
            hops = card.chain.hops if card.chain else ()
            settled = await asyncio.gather(*(load(hop.photo.id) for hop in hops))
            png = await self._images.drawn((card, frozenset(jpegs)), partial(draw_card, card, jpegs))
            return png, all(settled)

        return await self._images.shared(card, make)

    async def reject(self, caller: Caller, photo_id: str) -> Rejection:
        await self._evidence.reject(photo_id, self._owner_affected(caller))
        return await self.rejection(caller, photo_id)

    async def restore(self, caller: Caller, photo_id: str) -> Rejection:
        """The operator's word also dismisses everyone else's rejections of the photo."""
        await self._evidence.restore(photo_id, self._owner_affected(caller))
        return await self.rejection(caller, photo_id)

    async def pending(self, caller: Caller) -> list[PendingRejection]:
        caller.require_operator()
        reports = await self._evidence.pending_rejections()
        return [PendingRejection(photo=PhotoView.of(photo), rejections=count) for photo, count in reports]

    def _loading(self, photo: Photo) -> Load:
        return partial(self._images.shared, photo.id, partial(self._pictures.load, photo))

    def _owner_affected(self, caller: Caller) -> str | None:
        caller.require_entry()
        if caller.is_operator:
            return None
        self._lookups.take(caller.client)
        return caller.owner

    async def rejection(self, caller: Caller, photo_id: str) -> Rejection:
        return Rejection(
            photo_id=photo_id,
            rejected=bool(await self._evidence.rejected([photo_id], caller.owner)),
            for_everyone=bool(await self._evidence.rejected([photo_id])),
        )

    async def _shown(self, photo_id: str) -> Photo:
        photo = await self._evidence.photo(photo_id)
        if photo is None:
            raise NotFound("There is no such photo.")
        if photo.standing is Standing.WITHHELD:
            raise PhotoSkipped("gone", "The picture has been withdrawn.")
        return photo
