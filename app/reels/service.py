"""What a caller can do with reels and their videos, and the jobs that make them."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from app.annotations.service import Annotations
from app.annotations.uploads import Upload
from app.annotations.views import RunResult
from app.chains.service import Searches
from app.common.callers import Caller
from app.common.llm import Medium
from app.errors import BadInput, Conflict, NotFound, PhotoSkipped, PictureUnavailable, ServiceError
from app.evidence.graph import Chain
from app.evidence.photos import Photo
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending, Run
from app.reels import reading
from app.reels.assembly import as_listed
from app.reels.brief import Brief
from app.reels.editor import Editor, ModelCalls, PaidAnswers
from app.reels.footage.log import FootageFile, has_video_extra, require_video_extra, uploaded_clip
from app.reels.rankers import RankerLoader
from app.reels.render.canvas import Canvas
from app.reels.render.film import Recordings, clip_recordings, encode
from app.reels.shots import Note, note_of, standing_chain
from app.reels.views import (
    MAX_CLIPS,
    USUAL_LLM_CALLS,
    FootageQuote,
    NewCut,
    NewFootageQuote,
    NewReel,
    NewShape,
    NewVideo,
    ProgressEvent,
    Reel,
    ReelOptions,
    ReelRequest,
    ReelView,
    ShotView,
    VideoFile,
    VideoOptions,
    VideoRequest,
    VideoView,
)
from app.search.events import Answer
from app.search.request import SearchRequest
from app.store import Job, Status
from app.store.retention import DAY
from app.wiring import Product

_SHAPE = "reel_shape"
_MAX_RUNS_READ = 10

MAX_VIDEO_BYTES_IN_ALL = 2_000_000_000


def _finished(reel: Job) -> Reel:
    if not reel.result:
        raise Conflict(
            "no_reel", "That reel has not been made: it is still under way, failed or was stopped."
        )
    return Reel.model_validate(reel.result)


def _as_footage(clips: Mapping[str, Medium], transcripts: Mapping[str, str]) -> list[FootageFile]:
    return [uploaded_clip(id_, clip.seconds or 0, transcripts.get(id_)) for id_, clip in clips.items()]


def _check_clips(media: Sequence[Medium]) -> None:
    if not 1 <= len(media) <= MAX_CLIPS or any(medium.kind != "audio" for medium in media):
        raise BadInput("bad_clips", f"A reel takes from 1 to {MAX_CLIPS} audio clips, and no pictures.")


class Reels(JobKind[NewReel, ReelView]):
    name, plural, path = "reel", "reels", "/api/reels"
    request_type = NewReel
    page_size = 50
    view_type = ReelView
    event_types = (ProgressEvent,)
    pool_size = 2

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        settings = product.settings
        self._uploads = product.service(Annotations).uploads
        self._searches = product.service(Searches)
        self._most_llm_calls = settings.max_llm_calls
        self._model = product.adapters.planner_model
        self._reader = product.adapters.files_model
        self._rankers = RankerLoader(settings.folder / "models", download=not settings.demo)

    async def run(self, run: Run) -> Ending:
        def say(text: str) -> None:
            run.journal.emit(ProgressEvent(text=text))

        job, request = run.job, ReelRequest.model_validate(run.job.request)
        say("Gathering the shots.")
        chain = await self._chain(await self.source(job.parent_id)) if job.parent_id else None
        model_calls = ModelCalls(self._model, run.wallet, PaidAnswers(self._store.documents, job))
        clips, notes = await self.clips_of(job), list(_unread(request.footage))
        # Anyone may make a reel in the demo, so it must spend nothing. Nor must the user's own cut.
        listener = None if self._jobs.demo or request.asked.cut else self._reader
        heard = await reading.transcripts(listener, model_calls, clips, notes)
        footage = [*request.footage, *_as_footage(clips, heard)]
        brief = Brief(request.asked, chain, footage, await self._notes(job.owner, job.parent_id))
        if request.asked.cut:
            return Ending(Status.DONE, await asyncio.to_thread(as_listed, brief))
        ranker, by_words = await self._rankers.best()
        editor = Editor(brief, ranker, model_calls, say)
        return Ending(Status.DONE, await editor.make([by_words, *notes] if by_words else notes))

    async def add_clips(self, caller: Caller, files: Sequence[tuple[str, bytes]]) -> Upload:
        """Keep audio, given as names and bytes, among the caller's uploads."""
        # One more than is allowed is enough to refuse them.
        return await self._uploads.add(caller, "", files[: MAX_CLIPS + 1], _check_clips)

    async def prepare(self, caller: Caller, new: NewReel, source_id: str | None) -> Prepared:
        search_id = new.search_id if isinstance(new, NewCut) else source_id
        brief, owner = await self._brief(caller, search_id, new)
        # Either refuses what cannot be followed.
        await asyncio.to_thread(lambda: as_listed(brief) if new.cut else brief.shots)
        footage = [file for file in brief.footage if not file.uploaded]
        request = ReelRequest(asked=brief.asked, seconds=brief.seconds, evidence_owner=owner, footage=footage)
        calls = min(USUAL_LLM_CALLS, self._most_llm_calls) if new.llm_calls is None else new.llm_calls
        if calls > self._most_llm_calls:
            raise BadInput("budget_too_large", f"llmCalls may be at most {self._most_llm_calls} here.")
        return Prepared(request, budgets_for(calls, new.usd), search_id)

    async def quote(self, caller: Caller, new: NewFootageQuote) -> FootageQuote:
        """What a model's reading of some footage could cost at most. It spends nothing."""
        # Its shots may not have been found or described yet, so those that the controls name are not sought.
        brief, _ = await self._brief(caller, new.cut.search_id, new.cut.model_copy(update={"leave_out": ()}))
        _ = brief.seconds
        return await asyncio.to_thread(reading.quote, self._reader, new.calls)

    async def _brief(self, caller: Caller, search_id: str | None, new: NewReel) -> tuple[Brief, str]:
        """And whose rejections of photos apply."""
        footage = new.footage if isinstance(new, NewCut) else []
        if footage:
            # The commands are the operator's, and nobody else has the files.
            caller.require_operator()
            require_video_extra("Footage")
        search = await self._searches.controlled(caller, search_id) if search_id else None
        chain = await self._chain(search) if search else None
        clips = _as_footage(await self._clips(caller.owner, new.upload_id), {})
        asked = ReelOptions(**dict(new))
        notes = await self._notes(caller.owner, search_id)
        return Brief(asked, chain, [*footage, *clips], notes), (search or caller).owner

    async def shots(self, caller: Caller, search_id: str) -> list[ShotView]:
        brief, _ = await self._brief(caller, search_id, NewReel())
        return [ShotView(**vars(shot), photo_id=shot.origin) for shot in brief.shots]

    async def reshape(self, caller: Caller, reel_id: str, new: NewShape) -> ReelView:
        reel = await self.controlled(caller, reel_id)
        await self._store.documents.put(_SHAPE, reel.owner, new, id=reel.id, job_id=reel.id)
        return await self.view(caller, reel)

    async def clip(self, reel_id: str, clip_id: str) -> Medium:
        clips = await self.clips_of(await self.job(reel_id))
        if clip_id not in clips:
            raise NotFound("That reel has no such clip.")
        return clips[clip_id]

    async def videos_of(self, reel: Job, owner: str) -> list[Job]:
        videos = await self._store.jobs.owned_by(owner, kind=Videos.name, parent_id=reel.parent_id, limit=500)
        return [video for video in videos if VideoRequest.model_validate(video.request).reel_id == reel.id]

    async def delete(self, caller: Caller, job_id: str) -> None:
        reel = await self.controlled(caller, job_id)
        for video in await self.videos_of(reel, reel.owner):
            await self._jobs.delete(video.id)
        await super().delete(caller, job_id)

    async def view(self, caller: Caller, job: Job) -> ReelView:
        outdated = bool(job.result) and await self._photos(job) is None
        request = ReelRequest.model_validate(job.request)
        # The user's own footage is not invented.
        common = self.common_fields(caller, job) | ({} if job.parent_id else {"notice": None})
        return ReelView(
            **common,
            search_id=job.parent_id if caller.controls(job.owner) else None,
            asked=await self.asked(job),
            seconds=request.seconds,
            reel=_finished(job) if job.result and not outdated else None,
            outdated=outdated,
            video_available=not request.footage,
            timeline_available=not request.footage and has_video_extra(),
            llm_calls=job.budgets.llm_calls,
        )

    async def summary(self, caller: Caller, job: Job) -> ReelView:
        return (await self.view(caller, job)).model_copy(update={"reel": None})

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        return job.parent_id is None

    async def _chain(self, search: Job) -> Chain:
        """Raises Conflict if the search has no chain, and BadInput if its chain no longer stands."""
        view = Answer.model_validate(search.result).chain if search.result else None
        if view is None:
            raise Conflict("no_chain", "A reel tells a chain, and that search has not found one.")
        ids = [photo.id for hop in view.hops for photo in (hop.photo, *hop.other_photos)]
        threshold = SearchRequest.model_validate(search.request).options.confidence_threshold
        return standing_chain(view, await self._store.evidence.photos(ids, search.owner), threshold)

    async def clips_of(self, reel: Job) -> dict[str, Medium]:
        return await self._clips(reel.owner, ReelRequest.model_validate(reel.request).asked.upload_id)

    async def _clips(self, owner: str, upload_id: str | None) -> dict[str, Medium]:
        """By shot id. Raises NotFound once the upload has expired."""
        if upload_id is None:
            return {}
        asset = await self._uploads.get(owner, upload_id)
        _check_clips(asset.media)
        return {f"clip{number}": clip for number, clip in enumerate(asset.media, 1)}

    async def _notes(self, owner: str, search_id: str | None) -> dict[str, Note]:
        """What the owner's annotations of this search say of each photo, by its id."""
        if search_id is None:
            return {}
        runs = await self._store.jobs.owned_by(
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
        chosen = await self._store.documents.get(_SHAPE, reel.id, None)
        return asked.model_copy(update=chosen.data) if chosen else asked

    async def _photos(self, reel: Job) -> dict[str, Photo] | None:
        """A finished reel's photos, or None if any of them has stopped counting as evidence."""
        ids = [source.photo_id for source in _finished(reel).sources]
        photos = await self._store.evidence.photos(
            ids, ReelRequest.model_validate(reel.request).evidence_owner
        )
        return photos if all(id_ in photos and photos[id_].counts for id_ in ids) else None

    async def standing_photos(self, reel: Job) -> dict[str, Photo]:
        if (photos := await self._photos(reel)) is None:
            raise Conflict(
                "reel_outdated", "A photo in this reel no longer counts as evidence. Make another."
            )
        return photos

    async def source(self, job_id: str) -> Job:
        if (job := await self._store.jobs.get(job_id)) is None:
            raise NotFound("What it was to be made from has been deleted.")
        return job


def _unread(footage: Sequence[FootageFile]) -> Iterator[str]:
    """Notes on what no model has told us of the footage."""
    filmed = [shot for file in footage if file.size for shot in file.shots]
    speech = [shot for file in footage for shot in file.shots if shot.type == "SOT"]
    unseen, unheard = sum(s.reading is None for s in filmed), sum(s.transcript is None for s in speech)
    if unseen:
        yield f"No model has seen {unseen} of the {len(filmed)} shots: they were judged by speech and motion."
    if unheard:
        yield f"{unheard} of the {len(speech)} shots of speech have no transcript."


class Videos(JobKind[NewVideo, VideoView]):
    name, plural, path = "video", "videos", "/api/videos"
    request_type = NewVideo
    view_type = VideoView
    event_types = (ProgressEvent,)
    pool_size = 1  # One render takes two cores, and searches share them.

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._reels = product.service(Reels)
        self._pictures = product.pictures
        self._drawing_stills = asyncio.Lock()

    async def run(self, run: Run) -> Ending:
        def show(share: float) -> None:
            run.journal.emit(ProgressEvent(text="Rendering.", share=round(share, 2)))

        job, documents = run.job, self._store.documents
        request = VideoRequest.model_validate(job.request)
        if (await documents.usage(self.name, None))[1] > MAX_VIDEO_BYTES_IN_ALL:
            message = "The server has no room for more videos until older ones expire."
            raise ServiceError(
                "sameframe", "videos_full", message, remedy="Try again tomorrow.", retryable=True
            )
        canvas, recordings = await self._material(await self._reels.source(request.reel_id), request)
        mp4 = await encode(canvas, recordings, show)
        await documents.put(self.name, job.owner, {}, id=job.id, content=mp4, job_id=job.id, keep_seconds=DAY)
        return Ending(Status.DONE, VideoFile(size=len(mp4), left_out=canvas.edit.unfree(request.rights_held)))

    async def timeline(self, reel: Job, new: NewVideo) -> bytes:
        """A ZIP of the reel as OpenTimelineIO and as an EDL, with their media."""
        require_video_extra("A timeline")
        from app.reels.render.timeline import zipped

        new = await self._settled(reel, new)
        async with self._drawing_stills:
            return await asyncio.to_thread(zipped, *await self._material(reel, new))

    async def _settled(self, reel: Job, new: NewVideo) -> NewVideo:
        """In the reel's own shape, unless the caller chose one."""
        if _finished(reel).footage:
            message = "This reel has footage that only its command can open. Use `sameframe reel --footage`."
            raise Conflict("footage_not_here", message)
        own = None if "format" in new.model_fields_set else (await self._reels.asked(reel)).format
        return new.model_copy(update={"format": own}) if own else new

    async def _material(self, reel: Job, new: VideoOptions) -> tuple[Canvas, Recordings]:
        edit, photos = _finished(reel), await self._reels.standing_photos(reel)
        clips, unfree = await self._reels.clips_of(reel), edit.unfree(new.rights_held)
        try:
            jpegs = {id_: await self._pictures.load(p) for id_, p in photos.items() if id_ not in unfree}
        except PhotoSkipped as error:
            message = f"A photo in the reel cannot be shown. {error.message}"
            if error.temporary:
                raise PictureUnavailable(message) from error
            remedy = "Mark that photo as wrong, and make the reel again."
            raise ServiceError("sameframe", "picture_lost", message, remedy=remedy) from error
        recordings = clip_recordings(edit, lambda id_: clips[id_].data)
        return Canvas(edit, new.format, jpegs, self._jobs.demo), recordings

    async def prepare(self, caller: Caller, new: NewVideo, source_id: str | None) -> Prepared | Job:
        """The same MP4 will do, if it is under way or still kept, unless a callback needs a new ending."""
        reel = await self._reels.controlled(caller, source_id or "")
        await self._reels.standing_photos(reel)
        request = VideoRequest(**dict(await self._settled(reel, new)), reel_id=reel.id)
        for video in await self._reels.videos_of(reel, caller.owner):
            usable = not video.status.ended or await self._store.documents.get(self.name, video.id, None)
            if usable and not new.callback_url and VideoRequest.model_validate(video.request) == request:
                return video
        # The search is its parent, so that it goes when the search does.
        return Prepared(request, budgets_for(), reel.parent_id)

    async def mp4(self, video_id: str) -> bytes:
        video = await self.job(video_id)
        if video.status is not Status.DONE:
            raise Conflict(
                "no_video", "That video has not been made: it is under way, failed or was stopped."
            )
        reel = await self._reels.source(VideoRequest.model_validate(video.request).reel_id)
        await self._reels.standing_photos(reel)
        if (mp4 := await self._store.documents.content(self.name, video_id, None)) is None:
            raise NotFound("The file has expired. Ask for the video again: that costs nothing.")
        return mp4

    async def view(self, caller: Caller, job: Job) -> VideoView:
        request = VideoRequest.model_validate(job.request)
        return VideoView(**self.common_fields(caller, job), **dict(request), file=job.result)


KINDS = (Reels, Videos)
