"""Routes for reels and their videos."""

from typing import Annotated, get_args

from fastapi import APIRouter, File, Response, UploadFile

from app.annotations.media import MOST_MEDIA_BYTES
from app.service.reels.views import JobEnding, NewReel, NewVideo, ProgressEvent, ReelView, VideoView
from app.shapes import Shape
from app.store.annotations import Upload
from app.web.bodies import MAX_BODY_BYTES, body_limit
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.openapi import event_stream, problems
from app.web.streams import STAYS_OPEN, LastEventId, Wait, stream_of

router = APIRouter(prefix="/api", tags=["reels"])

_Responses = dict[int | str, dict[str, object]]


def _events(view: type[Shape]) -> _Responses:
    events = {ProgressEvent.name: ProgressEvent} | dict.fromkeys(get_args(JobEnding), view)
    return {**event_stream(events), 204: {"description": "The ending was already read."}, **problems(503)}


def _bytes_of(media_type: str) -> _Responses:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


@router.post("/reels/clips", status_code=201)
@body_limit(MOST_MEDIA_BYTES + MAX_BODY_BYTES)
async def upload_clips(
    product: ProductDep,
    caller: CallerDep,
    files: Annotated[list[UploadFile], File(description="Up to 4 audio clips: 20 MB in all.")],
) -> Upload:
    """Keep audio for 7 days. A reel takes it as `uploadId`."""
    return await product.reels.add_clips(
        caller, [(file.filename or "clip", await file.read()) for file in files]
    )


@router.post("/searches/{search_id}/reels", status_code=202, responses=problems(409, 503))
async def start_reel(
    search_id: str,
    product: ProductDep,
    caller: CallerDep,
    response: Response,
    body: NewReel | None = None,
    key: IdempotencyKey = None,
) -> ReelView:
    """Cut a found search into a reel. A length that cannot work gives 422, with the range that would."""
    reel = await product.reels.start(caller, search_id, body or NewReel(), idempotency_key=key)
    response.headers["Location"] = f"/api/reels/{reel.id}"
    return reel


@router.get("/searches/{search_id}/reels")
async def list_reels(search_id: str, product: ProductDep, caller: CallerDep) -> list[ReelView]:
    """The caller's own reels of this search, newest first, without their edit lists."""
    return await product.reels.of_search(caller, search_id)


@router.get("/reels/{reel_id}", responses=problems(503))
async def get_reel(reel_id: str, product: ProductDep, caller: CallerDep, wait: Wait) -> ReelView:
    """The edit list and the verifier's report, for anyone who has the id. Reading never spends."""
    return await product.reels.wait(caller, reel_id, wait)


@router.get(
    "/reels/{reel_id}/events", response_class=Response, dependencies=[STAYS_OPEN], responses=_events(ReelView)
)
async def follow_reel(
    reel_id: str, product: ProductDep, caller: CallerDep, after: LastEventId = 0
) -> Response:
    """Progress, and last the ending, which carries the reel."""
    return stream_of(await product.reels.events(caller, reel_id, after))


@router.get("/reels/{reel_id}/clips/{clip_id}", response_class=Response, responses=_bytes_of("audio/*"))
async def get_clip(reel_id: str, clip_id: str, product: ProductDep) -> Response:
    """The audio of a cut that has a `clipId`."""
    clip = await product.reels.clip(reel_id, clip_id)
    return Response(clip.data, media_type=clip.mime_type)


@router.post("/reels/{reel_id}/cancel")
async def cancel_reel(reel_id: str, product: ProductDep, caller: CallerDep) -> ReelView:
    """Stop it and its spending. One that has already ended is returned as it is."""
    return await product.reels.cancel(caller, reel_id)


@router.delete("/reels/{reel_id}", status_code=204)
async def delete_reel(reel_id: str, product: ProductDep, caller: CallerDep) -> None:
    """Remove it with its videos."""
    await product.reels.delete(caller, reel_id)


@router.post("/reels/{reel_id}/videos", status_code=202, responses=problems(409, 503))
async def start_video(
    reel_id: str, product: ProductDep, caller: CallerDep, response: Response, body: NewVideo | None = None
) -> VideoView:
    """Render an MP4. It costs nothing, and asking again gives the same one. It needs the `video` extra."""
    video = await product.reels.render(caller, reel_id, body or NewVideo())
    response.headers["Location"] = f"/api/videos/{video.id}"
    return video


@router.get("/videos/{video_id}", responses=problems(503))
async def get_video(video_id: str, product: ProductDep, wait: Wait) -> VideoView:
    """How the render stands, and which photos it left out."""
    return await product.reels.wait_for_video(video_id, wait)


@router.get(
    "/videos/{video_id}/events",
    response_class=Response,
    dependencies=[STAYS_OPEN],
    responses=_events(VideoView),
)
async def follow_video(video_id: str, product: ProductDep, after: LastEventId = 0) -> Response:
    """Progress, and last the ending."""
    return stream_of(await product.reels.video_events(video_id, after))


@router.post("/videos/{video_id}/cancel")
async def cancel_video(video_id: str, product: ProductDep, caller: CallerDep) -> VideoView:
    """One that has already ended is returned as it is."""
    return await product.reels.cancel_video(caller, video_id)


@router.get(
    "/videos/{video_id}/reel.mp4", response_class=Response, responses=_bytes_of("video/mp4") | problems(409)
)
async def download_video(video_id: str, product: ProductDep) -> Response:
    """The file, for a day, and only while all of its photos still count as evidence."""
    mp4 = await product.reels.mp4(video_id)
    name = f"sameframe-{'demo-' if product.settings.demo else ''}{video_id[:8]}.mp4"
    return Response(
        mp4, media_type="video/mp4", headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
