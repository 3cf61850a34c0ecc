"""What a caller can do with a reel's MP4, and the job that renders it, and its timeline."""

import asyncio
import io
from pathlib import Path
from zipfile import ZipFile

from app.budget import Budgets
from app.common.callers import Caller
from app.common.scratch import scratch_folder
from app.errors import Conflict, NotFound, PhotoSkipped, PictureUnavailable, ServiceError
from app.jobs.kinds import JobService
from app.jobs.running import Ending, Run
from app.reels.footage.log import require_video_extra
from app.reels.render.canvas import Canvas
from app.reels.render.film import Recordings, clip_recordings, encode
from app.reels.storage import ReelStorage, finished
from app.reels.views import (
    NewVideo,
    ProgressEvent,
    VideoFile,
    VideoRequest,
    VideoView,
)
from app.store import Job, Status
from app.store.retention import DAY
from app.wiring import Product

MAX_VIDEO_BYTES_IN_ALL = 2_000_000_000


class Videos(JobService[VideoView]):
    kind = "video"
    view_type = VideoView
    event_types = (ProgressEvent,)
    pool_size = 1  # One render takes two cores, and searches share them.

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._storage = ReelStorage.of(product)
        self._pictures = product.pictures
        self._demo = product.settings.demo
        self._drawing_stills = asyncio.Lock()

    async def run(self, run: Run) -> Ending:
        def show(share: float) -> None:
            run.journal.emit(ProgressEvent(text="Rendering.", share=round(share, 2)))

        job, storage, documents = run.job, self._storage, self._store.documents
        request = VideoRequest.model_validate(job.request)
        if (await documents.usage(self.kind, None))[1] > MAX_VIDEO_BYTES_IN_ALL:
            message = "The server has no room for more videos until older ones expire."
            raise ServiceError(
                "sameframe", "videos_full", message, remedy="Try again tomorrow.", retryable=True
            )
        canvas, recordings = await self._material(await storage.job(request.reel_id), request)
        mp4 = await encode(canvas, recordings, show)
        await documents.put(self.kind, job.owner, {}, id=job.id, content=mp4, job_id=job.id, keep_seconds=DAY)
        return Ending(Status.DONE, VideoFile(size=len(mp4), left_out=canvas.edit.unfree(request.rights_held)))

    async def timeline(self, reel: Job, new: NewVideo) -> bytes:
        """A ZIP of the reel as OpenTimelineIO and as an EDL, with their media."""
        require_video_extra("A timeline")
        new = await self._settled(reel, new)
        async with self._drawing_stills:
            return await asyncio.to_thread(_zipped, *await self._material(reel, new))

    async def _settled(self, reel: Job, new: NewVideo) -> NewVideo:
        """In the reel's own shape, unless the caller chose one."""
        if finished(reel).footage:
            message = "This reel has footage that only its command can open. Use `sameframe reel --footage`."
            raise Conflict("footage_not_here", message)
        own = None if "format" in new.model_fields_set else (await self._storage.asked(reel)).format
        return new.model_copy(update={"format": own}) if own else new

    async def _material(self, reel: Job, new: NewVideo) -> tuple[Canvas, Recordings]:
        edit, photos = finished(reel), await self._storage.standing_photos(reel)
        clips, unfree = await self._storage.clips_of(reel), edit.unfree(new.rights_held)
        try:
            jpegs = {id_: await self._pictures.load(p) for id_, p in photos.items() if id_ not in unfree}
        except PhotoSkipped as error:
            message = f"A photo in the reel cannot be shown. {error.message}"
            if error.temporary:
                raise PictureUnavailable(message) from error
            remedy = "Mark that photo as wrong, and make the reel again."
            raise ServiceError("sameframe", "picture_lost", message, remedy=remedy) from error
        return Canvas(edit, new.format, jpegs, self._demo), clip_recordings(edit, lambda id_: clips[id_].data)

    async def start(self, caller: Caller, reel: Job, new: NewVideo) -> VideoView:
        """Start an MP4, or give the same one if it is under way or still kept."""
        await self._storage.standing_photos(reel)
        request = VideoRequest(**dict(await self._settled(reel, new)), reel_id=reel.id)
        for video in await self.of_reel(reel, caller.owner):
            usable = not video.status.ended or await self._store.documents.get(self.kind, video.id, None)
            if usable and VideoRequest.model_validate(video.request) == request:
                return await self.view(caller, video)
        nothing = Budgets(search_calls=0, rekognition_calls=0, free_calls=0, llm_calls=0)
        # The search is its parent, so that it goes when the search does.
        job = await self._jobs.submit(caller, self.kind, request, nothing, parent_id=reel.parent_id)
        return await self.view(caller, job)

    async def mp4(self, video_id: str) -> bytes:
        video = await self.job(video_id)
        if video.status is not Status.DONE:
            raise Conflict(
                "no_video", "That video has not been made: it is under way, failed or was stopped."
            )
        await self._storage.standing_photos(
            await self._storage.job(VideoRequest.model_validate(video.request).reel_id)
        )
        if (mp4 := await self._store.documents.content(self.kind, video_id, None)) is None:
            raise NotFound("The file has expired. Ask for the video again: that costs nothing.")
        return mp4

    async def of_reel(self, reel: Job, owner: str) -> list[Job]:
        videos = await self._store.jobs.owned_by(owner, kind=self.kind, parent_id=reel.parent_id, limit=500)
        return [video for video in videos if VideoRequest.model_validate(video.request).reel_id == reel.id]

    async def view(self, caller: Caller, job: Job) -> VideoView:
        return VideoView(
            **dict(VideoRequest.model_validate(job.request)),
            id=job.id,
            status=job.status.value,
            file=job.result,
            error=caller.failure(job.error),
            created_at=job.created_at,
            ended_at=job.ended_at,
        )


def _zipped(canvas: Canvas, recordings: Recordings) -> bytes:
    from app.reels.render.timeline import Timeline

    with scratch_folder() as folder, ZipFile(file := io.BytesIO(), "w") as archive:

        def inside(path: Path) -> str:
            return path.relative_to(folder).as_posix()

        timeline = Timeline("reel", canvas, recordings, media := Path(folder, "media"))
        archive.writestr("reel.otio", timeline.otio(inside))
        archive.writestr("reel.edl", timeline.edl(inside))
        for path in sorted(media.iterdir()):
            archive.write(path, inside(path))
    return file.getvalue()
