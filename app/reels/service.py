"""What a caller can do with reels, and the job that makes one."""

import asyncio
from collections.abc import Iterator, Sequence

from app.annotations.uploads import Upload
from app.budget import Budgets
from app.chains.service import Searches
from app.common.callers import Caller
from app.common.llm_media import Medium
from app.common.shapes import as_asked
from app.common.wording import DEMO_NOTICE
from app.errors import BadInput, NotFound
from app.jobs.kinds import JobService
from app.jobs.running import Ending, Run
from app.reels.brief import Brief
from app.reels.editor import Editor, ModelCalls
from app.reels.footage import reading
from app.reels.footage.log import FootageFile, has_video_extra, require_video_extra
from app.reels.ranking import RankerLoader
from app.reels.storage import SHAPE, ReelStorage, StoredAnswers, as_footage, check_clips, finished
from app.reels.videos import Videos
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
    ReelRequest,
    ReelView,
    ShotView,
    VideoView,
)
from app.store import Job, Status
from app.wiring import Product


class Reels(JobService[ReelView]):
    kind = "reel"
    view_type = ReelView
    event_types = (ProgressEvent,)
    pool_size = 2

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        settings = product.settings
        self._storage = ReelStorage.of(product)
        self._videos = product.service(Videos)
        self._searches = product.service(Searches)
        self._demo = settings.demo
        self._most_llm_calls = settings.max_llm_calls
        self._model = product.adapters.planner_model
        self._reader = product.adapters.files_model
        self._rankers = RankerLoader(settings.folder / "models", download=not settings.demo)

    async def run(self, run: Run) -> Ending:
        def say(text: str) -> None:
            run.journal.emit(ProgressEvent(text=text))

        job, storage = run.job, self._storage
        request = ReelRequest.model_validate(job.request)
        say("Gathering the shots.")
        chain = await storage.chain(await storage.job(job.parent_id)) if job.parent_id else None
        model_calls = ModelCalls(self._model, run.wallet, StoredAnswers(self._store.documents, job))
        ranker, by_words = await self._rankers.best()
        notes = [*([by_words] if by_words else []), *_unread(request.footage)]
        clips = await storage.clips_of(job)
        # Anyone may make a reel in the demo, so it must spend nothing.
        heard = await reading.transcripts(None if self._demo else self._reader, model_calls, clips, notes)
        footage = [*request.footage, *as_footage(clips, heard)]
        brief = Brief(request.asked, chain, footage, await storage.notes(job.owner, job.parent_id))
        return Ending(Status.DONE, await Editor(brief, ranker, model_calls, say).make(notes))

    async def add_clips(self, caller: Caller, files: Sequence[tuple[str, bytes]]) -> Upload:
        """Keep audio, given as names and bytes, among the caller's uploads."""
        # One more than is allowed is enough to refuse them.
        return await self._storage.uploads.add(caller, "", files[: MAX_CLIPS + 1], check_clips)

    async def start(
        self, caller: Caller, search_id: str | None, new: NewReel, *, idempotency_key: str | None = None
    ) -> ReelView:
        """Raises BadInput or a Refusal before anything is spent."""
        asked = f"{self.kind} {search_id} {as_asked(new)}"
        if job := await self._jobs.repeated(caller, idempotency_key, asked):
            return await self.view(caller, job)
        request = await self._request(caller, search_id, new)
        calls = min(USUAL_LLM_CALLS, self._most_llm_calls) if new.llm_calls is None else new.llm_calls
        if calls > self._most_llm_calls:
            raise BadInput("budget_too_large", f"llmCalls may be at most {self._most_llm_calls} here.")
        job = await self._jobs.submit(
            caller,
            self.kind,
            request,
            Budgets(search_calls=0, rekognition_calls=0, free_calls=0, llm_calls=calls, usd=new.usd),
            parent_id=search_id,
            idempotency_key=idempotency_key,
            asked=asked,
        )
        return await self.view(caller, job)

    async def quote(self, caller: Caller, new: NewFootageQuote) -> FootageQuote:
        """What a model's reading of some footage could cost at most. It spends nothing."""
        # Its shots may not have been found or described yet, so those that the controls name are not sought.
        _ = (await self._brief(caller, new.cut.search_id, new.cut))[0].seconds
        return await asyncio.to_thread(reading.quote, self._reader, new.calls)

    async def _request(self, caller: Caller, search_id: str | None, new: NewReel) -> ReelRequest:
        brief, evidence_owner = await self._brief(caller, search_id, new)
        _ = await asyncio.to_thread(lambda: brief.shots)
        footage = [file for file in brief.footage if not file.uploaded]
        return ReelRequest(
            asked=brief.asked, seconds=brief.seconds, evidence_owner=evidence_owner, footage=footage
        )

    async def _brief(self, caller: Caller, search_id: str | None, new: NewReel) -> tuple[Brief, str]:
        """And whose rejections of photos apply."""
        footage = new.footage if isinstance(new, NewCut) else []
        if footage:
            # The commands are the operator's, and nobody else has the files.
            caller.require_operator()
            require_video_extra("Footage")
        search = await self._searches.controlled(caller, search_id) if search_id else None
        chain = await self._storage.chain(search) if search else None
        clips = as_footage(await self._storage.clips(caller.owner, new.upload_id), {})
        asked = NewReel.model_validate(new.model_dump(include=set(NewReel.model_fields)))
        notes = await self._storage.notes(caller.owner, search_id)
        return Brief(asked, chain, [*footage, *clips], notes), (search or caller).owner

    async def shots(self, caller: Caller, search_id: str) -> list[ShotView]:
        brief, _ = await self._brief(caller, search_id, NewReel())
        return [ShotView(**vars(shot), photo_id=shot.origin) for shot in brief.shots]

    async def reshape(self, caller: Caller, reel_id: str, new: NewShape) -> ReelView:
        reel = await self.controlled(caller, reel_id)
        await self._store.documents.put(SHAPE, reel.owner, new, id=reel.id, job_id=reel.id)
        return await self.view(caller, reel)

    async def of_search(self, caller: Caller, search_id: str) -> list[ReelView]:
        """The caller's own, newest first, without their edit lists."""
        caller.require_entry()
        await self._searches.job(search_id)
        jobs = await self._store.jobs.owned_by(caller.owner, kind=self.kind, parent_id=search_id)
        return [(await self.view(caller, job)).model_copy(update={"reel": None}) for job in jobs]

    async def clip(self, reel_id: str, clip_id: str) -> Medium:
        clips = await self._storage.clips_of(await self.job(reel_id))
        if clip_id not in clips:
            raise NotFound("That reel has no such clip.")
        return clips[clip_id]

    async def render(self, caller: Caller, reel_id: str, new: NewVideo) -> VideoView:
        return await self._videos.start(caller, await self.controlled(caller, reel_id), new)

    async def timeline(self, caller: Caller, reel_id: str, new: NewVideo) -> bytes:
        return await self._videos.timeline(await self.controlled(caller, reel_id), new)

    async def delete(self, caller: Caller, job_id: str) -> None:
        reel = await self.controlled(caller, job_id)
        for video in await self._videos.of_reel(reel, reel.owner):
            await self._videos.delete(caller, video.id)
        await super().delete(caller, job_id)

    async def view(self, caller: Caller, job: Job) -> ReelView:
        outdated = bool(job.result) and await self._storage.photos(job) is None
        mine, request = caller.controls(job.owner), ReelRequest.model_validate(job.request)
        return ReelView(
            id=job.id,
            status=job.status.value,
            search_id=job.parent_id if mine else None,
            asked=await self._storage.asked(job),
            seconds=request.seconds,
            reel=finished(job) if job.result and not outdated else None,
            outdated=outdated,
            video_available=not request.footage,
            timeline_available=not request.footage and has_video_extra(),
            error=caller.failure(job.error),
            llm_calls=job.budgets.llm_calls,
            spent=job.spent,
            mine=mine,
            demo=self._demo,
            notice=DEMO_NOTICE if self._demo and job.parent_id else None,
            created_at=job.created_at,
            ended_at=job.ended_at,
        )


def _unread(footage: Sequence[FootageFile]) -> Iterator[str]:
    """Notes on what no model has told us of the footage."""
    filmed = [shot for file in footage if file.size for shot in file.shots]
    speech = [shot for file in footage for shot in file.shots if shot.type == "SOT"]
    unseen, unheard = sum(s.reading is None for s in filmed), sum(s.transcript is None for s in speech)
    if footage and (unseen, unheard) == (len(filmed), len(speech)):
        yield "No model read the footage, so it was cut from speech and motion alone, with no transcripts."
        return
    if unseen:
        yield f"No model has seen {unseen} of the {len(filmed)} shots, so those were judged by their motion."
    if unheard:
        yield f"{unheard} of the {len(speech)} shots of speech have no transcript."


KINDS = (Videos, Reels)
