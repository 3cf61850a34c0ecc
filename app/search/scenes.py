"""The scene check of a would-be answer: by a vision model if one can, and otherwise by the local model."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from app.budget import Call
from app.common.wording import count
from app.errors import BudgetSpent, PhotoSkipped, ServiceError
from app.evidence.doubt import may_be_pasted
from app.evidence.graph import Chain
from app.evidence.photos import Photo, Standing
from app.search.context import Context, Part


class SceneCheck(Part):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._pictures = self._services.pictures
        self._vision = self._services.scene_checker
        self._local = self._services.local_checker
        self._catalogue = self._services.catalogue
        self._offered: set[str] = set()
        self._reread: set[str] = set()
        self._vision_failed = False
        self.chain_without_pictures: Chain | None = None
        """The first chain that was given up because a picture had gone before it could be checked."""
        if self._local and not self.has_vision:
            self._local.preload()

    @property
    def has_vision(self) -> bool:
        """Whether this search can ask a vision model now. One that is down counts until it has been tried."""
        usable = self._vision is not None and self._vision.sees and not self._vision_failed
        return usable and self._wallet.left(Call.LLM) > 0

    async def passes(self, chain: Chain) -> bool:
        """Whether the chain may be offered. A photo that no model could check still counts."""
        shown = {hop.proofs[0].photo.id: hop.proofs[0].photo for hop in chain.hops}
        # Two people who are in the news together are pasted together more than once.
        seconds = [
            proof.photo
            for hop in chain.hops
            if may_be_pasted(hop.proofs[0].photo)
            for proof in hop.proofs[1:2]
        ]
        relied_on = (shown | {photo.id: photo for photo in seconds}).values()
        await asyncio.gather(*(self._read_file(p) for p in relied_on if p.listing.source_type is None))
        if not self._still_rests_on(chain, relied_on):
            return False
        if due := sum(map(self.is_due, relied_on)):
            self._narrator.say(
                f"The sides touch. Checking {count(due, 'photo')} for pasted-together pictures."
            )
        if await self.check(relied_on):
            self.chain_without_pictures = self.chain_without_pictures or chain
        if not self._still_rests_on(chain, relied_on):
            return False
        if unchecked := sum(map(self._is_unchecked, shown)):
            photos, marked = count(unchecked, "photo"), "it is" if unchecked == 1 else "they are"
            self._narrator.say(
                f"No model could check {photos} of this chain, so {marked} marked as unchecked."
            )
        return True

    def _still_rests_on(self, chain: Chain, photos: Collection[Photo]) -> bool:
        """Whether every hop is still sure, and shows one of these photos, which all still count."""
        graph, ids = self._known.graph, {photo.id for photo in photos}
        edges = (graph.edge(hop.start.id, hop.end.id) for hop in chain.hops)
        are_sure = all(edge and not edge.doubt and edge.proofs[0].photo.id in ids for edge in edges)
        return are_sure and all(graph.photos[photo_id].counts for photo_id in ids)

    async def _read_file(self, photo: Photo) -> None:
        """Learn, once, what the file and the catalogue say of a photo that was stored without that."""
        if photo.id in self._reread:
            return
        self._reread.add(photo.id)
        listing = photo.listing
        # After a failure that may pass, a later search tries again. This one goes by the title.
        with suppress(TimeoutError, BudgetSpent, ServiceError):
            async with asyncio.timeout(self._timings.stored_file):
                if self._catalogue and listing.source == self._catalogue.name and not listing.notes:
                    listing = replace(listing, notes=await self._catalogue.notes_on(listing))
                try:
                    picture = await self._pictures.fetch(listing)
                    is_same = picture.fingerprint.matches(photo.fingerprint)
                    listing = picture.describing(listing) if is_same else replace(listing, source_type="")
                except PhotoSkipped as error:
                    listing = listing if error.temporary else replace(listing, source_type="")
        completed = await self._store.complete(self._known.stored_photo(photo.id), listing)
        self._known.add_photos([completed])
        if not completed.counts:
            await self._store.set_standing(photo.id, completed.standing, completed.reason)
            self._narrator.veto(photo)

    async def check(self, photos: Collection[Photo]) -> bool:
        """Check those that are due, in one call. Returns whether any was set aside, its picture gone."""
        due = [photo for photo in photos if self.is_due(photo)]
        loaded = dict(zip(due, await asyncio.gather(*map(self._load, due)), strict=True))
        if gone := [p for p in due if p.standing is Standing.UNCHECKED and _is_gone(loaded[p])]:
            self._known.set_aside(gone)
            self._narrator.say("A picture has gone, so it cannot be checked and is set aside.")
        else:
            self._offered.update(photo.id for photo in due)
            await self._judge({photo.id: jpeg for photo, jpeg in loaded.items() if isinstance(jpeg, bytes)})
        return bool(gone)

    async def check_supplied(self, photo: Photo, jpeg: bytes) -> None:
        if self.is_due(photo):
            self._offered.add(photo.id)
            await self._judge({photo.id: jpeg})

    async def _judge(self, jpegs: Mapping[str, bytes]) -> None:
        await self._record(await self._ask_vision(jpegs), Standing.PASSED)
        unchecked = {key: jpegs[key] for key in jpegs if self._is_unchecked(key)}
        await self._record(await self._ask_local(unchecked), Standing.PASSED_LOCALLY)

    def can_spare_a_check(self, photo: Photo) -> bool:
        """Whether it is due one, and that would leave a vision model's last call for the answer."""
        return self.is_due(photo) and (not self.has_vision or self._wallet.left(Call.LLM) > 1)

    def is_due(self, photo: Photo) -> bool:
        if photo.id in self._offered or photo.standing is Standing.PASSED:
            return False
        return self.has_vision or (self._local is not None and photo.standing is Standing.UNCHECKED)

    def _is_unchecked(self, photo_id: str) -> bool:
        return self._known.graph.photos[photo_id].standing is Standing.UNCHECKED

    async def _load(self, photo: Photo) -> bytes | PhotoSkipped:
        try:
            return await self._pictures.load(photo)
        except PhotoSkipped as error:
            return error

    async def _ask_vision(self, jpegs: Mapping[str, bytes]) -> Mapping[str, str | None]:
        if not (jpegs and self._vision and self.has_vision):
            return {}
        try:
            return await self._vision.check(jpegs, self._wallet)
        except (BudgetSpent, ServiceError) as error:
            # A model that withheld or cut off this answer may well answer for other photos.
            answered = isinstance(error, ServiceError) and error.billed and not error.retryable
            self._vision_failed = not answered
            instead = " The local model checks instead." if self._local else ""
            self._narrator.say(f"The vision model could not check. {error.message}{instead}")
            return {}

    async def _ask_local(self, jpegs: Mapping[str, bytes]) -> Mapping[str, str | None]:
        if not (jpegs and self._local):
            return {}
        try:
            return await self._local.check(jpegs, self._narrator.say, self._timings.local_model)
        except ServiceError:
            # Its message is for the operator, and may name a folder.
            self._narrator.say("The local model could not be fetched. `sameframe doctor` says why.")
            return {}

    async def _record(self, vetoes: Mapping[str, str | None], passed: Standing) -> None:
        for photo_id, veto in vetoes.items():
            standing, reason = (Standing.VETOED, veto) if veto else (passed, "")
            before = self._known.graph.photos[photo_id]
            await self._store.set_standing(photo_id, standing, reason)
            self._known.add_photos(
                [replace(self._known.stored_photo(photo_id), standing=standing, reason=reason)]
            )
            if veto:
                # The check can be wrong, and people who are photographed together once often are twice.
                self._known.note_gaps(before.verified())
                self._narrator.veto(before)


def _is_gone(loaded: bytes | PhotoSkipped) -> bool:
    return isinstance(loaded, PhotoSkipped) and not loaded.temporary
