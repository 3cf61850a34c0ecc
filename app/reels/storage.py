"""What reels read from the store, and the paid answers that they keep there."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from app.annotations.service import Annotations
from app.annotations.uploads import Uploads
from app.annotations.views import RunResult
from app.common.llm_media import Medium
from app.errors import BadInput, Conflict, NotFound
from app.evidence.chains import Chain
from app.evidence.photos import Photo
from app.reels.footage.log import FootageFile, uploaded_clip
from app.reels.shots import Note, note_of, standing_chain
from app.reels.views import MAX_CLIPS, Reel, ReelOptions, ReelRequest
from app.search.request import SearchRequest
from app.search.results import Answer
from app.store import Job, Store
from app.store.documents import Documents
from app.store.retention import DAY

SHAPE = "reel_shape"
_ANSWER = "reel_answer"
_MAX_RUNS_READ = 10


@dataclass(frozen=True)
class ReelStorage:
    store: Store
    uploads: Uploads

    async def chain(self, search: Job) -> Chain:
        """Raises Conflict if the search has no chain, and BadInput if its chain no longer stands."""
        view = Answer.model_validate(search.result).chain if search.result else None
        if view is None:
            raise Conflict("no_chain", "A reel tells a chain, and that search has not found one.")
        ids = [photo.id for hop in view.hops for photo in (hop.photo, *hop.other_photos)]
        threshold = SearchRequest.model_validate(search.request).options.confidence_threshold
        return standing_chain(view, await self.store.evidence.photos(ids, search.owner), threshold)

    async def clips_of(self, reel: Job) -> dict[str, Medium]:
        return await self.clips(reel.owner, ReelRequest.model_validate(reel.request).asked.upload_id)

    async def clips(self, owner: str, upload_id: str | None) -> dict[str, Medium]:
        """By shot id. Raises NotFound once the upload has expired."""
        if upload_id is None:
            return {}
        _, asset = await self.uploads.get(owner, upload_id)
        check_clips(asset.media)
        return {f"clip{number}": clip for number, clip in enumerate(asset.media, 1)}

    async def notes(self, owner: str, search_id: str | None) -> dict[str, Note]:
        """What the owner's annotations of this search say of each photo, by its id."""
        if search_id is None:
            return {}
        runs = await self.store.jobs.owned_by(
            owner, kind=Annotations.name, parent_id=search_id, limit=_MAX_RUNS_READ
        )
        said: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for result in (RunResult.model_validate(run.result) for run in runs if run.result):
            photo_ids = {medium.uuid: medium.photo_id for medium in result.media}
            for annotation in result.annotations:
                if photo_id := photo_ids.get(annotation.asset_uuid):
                    said[photo_id].append(annotation.value)
        return {photo_id: note_of(values) for photo_id, values in said.items()}

    async def asked(self, reel: Job) -> ReelOptions:
        """Its controls, with the shape that was last chosen for it."""
        asked = ReelRequest.model_validate(reel.request).asked
        chosen = await self.store.documents.get(SHAPE, reel.id, None)
        return asked.model_copy(update=chosen.data) if chosen else asked

    async def photos(self, reel: Job) -> dict[str, Photo] | None:
        """A finished reel's photos, or None if any of them has stopped counting as evidence."""
        ids = [source.photo_id for source in finished(reel).sources]
        photos = await self.store.evidence.photos(
            ids, ReelRequest.model_validate(reel.request).evidence_owner
        )
        return photos if all(id_ in photos and photos[id_].counts for id_ in ids) else None

    async def standing_photos(self, reel: Job) -> dict[str, Photo]:
        if (photos := await self.photos(reel)) is None:
            raise Conflict(
                "reel_outdated", "A photo in this reel no longer counts as evidence. Make another."
            )
        return photos

    async def job(self, job_id: str | None) -> Job:
        if job_id is None or (job := await self.store.jobs.get(job_id)) is None:
            raise NotFound("What it was to be made from has been deleted.")
        return job


def finished(reel: Job) -> Reel:
    if not reel.result:
        raise Conflict(
            "no_reel", "That reel has not been made: it is still under way, failed or was stopped."
        )
    return Reel.model_validate(reel.result)


def as_footage(clips: Mapping[str, Medium], transcripts: Mapping[str, str]) -> list[FootageFile]:
    return [uploaded_clip(id_, clip.seconds or 0, transcripts.get(id_)) for id_, clip in clips.items()]


def check_clips(media: Sequence[Medium]) -> None:
    if not 1 <= len(media) <= MAX_CLIPS or any(medium.kind != "audio" for medium in media):
        raise BadInput("bad_clips", f"A reel takes from 1 to {MAX_CLIPS} audio clips, and no pictures.")


@dataclass(frozen=True)
class StoredAnswers:
    """Implements `PaidAnswers`. The answers go when their job does."""

    documents: Documents
    job: Job

    async def get(self, key: str) -> str | None:
        found = await self.documents.content(_ANSWER, f"{self.job.id}/{key}", self.job.owner)
        return None if found is None else found.decode()

    async def put(self, key: str, answer: str) -> None:
        job, content = self.job, answer.encode()
        await self.documents.put(
            _ANSWER, job.owner, {}, id=f"{job.id}/{key}", content=content, job_id=job.id, keep_seconds=7 * DAY
        )
