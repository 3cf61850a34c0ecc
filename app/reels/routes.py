"""Routes for reels and their videos."""

from typing import Annotated

from fastapi import APIRouter, File, Query, Response, UploadFile

from app.annotations.routes import AnnotationsDep, received, upload_body_limit
from app.annotations.uploads import Upload
from app.reels.service import Reels
from app.reels.videos import Videos
from app.reels.views import (
    FootageQuote,
    Format,
    NewCut,
    NewFootageQuote,
    NewReel,
    NewShape,
    NewVideo,
    ReelView,
    ShotView,
    VideoView,
)
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.job_routes import add_job_routes, service_of
from app.web.openapi import example, problems

router = APIRouter(prefix="/api", tags=["reels"])

ReelsDep = Annotated[Reels, service_of(Reels)]
VideosDep = Annotated[Videos, service_of(Videos)]

_Responses = dict[int | str, dict[str, object]]
_SHOT = {"type": "GV", "start": 0, "end": 250}
_FILE = {"id": "f1", "name": "harbour.mov", "rate": 25, "frames": 250, "size": [1920, 1080], "shots": [_SHOT]}
_CUT = {"seconds": 5, "footage": [_FILE]}


def _bytes_of(media_type: str) -> _Responses:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


@router.post("/reels/clips", status_code=201)
@upload_body_limit
async def upload_clips(
    reels: ReelsDep,
    annotations: AnnotationsDep,
    caller: CallerDep,
    files: Annotated[list[UploadFile], File(description="Up to 4 audio clips: 20 MB in all.")],
) -> Upload:
    """Keep audio for 7 days. A reel takes it as `uploadId`."""
    async with received(annotations.uploads, files) as named:
        return await reels.add_clips(caller, named)


@router.post(
    "/searches/{search_id}/reels",
    status_code=202,
    responses=problems(409, 503),
    openapi_extra=example(seconds=20, pace="fast"),
)
async def start_reel(
    search_id: str,
    reels: ReelsDep,
    caller: CallerDep,
    response: Response,
    body: NewReel | None = None,
    key: IdempotencyKey = None,
) -> ReelView:
    """Cut a found search into a reel. A length that cannot work gives 422, with the range that would."""
    reel = await reels.start(caller, search_id, body or NewReel(), idempotency_key=key)
    response.headers["Location"] = f"/api/reels/{reel.id}"
    return reel


@router.post("/reels", status_code=202, responses=problems(404, 409, 503), openapi_extra=example(**_CUT))
@upload_body_limit
async def start_cut(
    body: NewCut, reels: ReelsDep, caller: CallerDep, response: Response, key: IdempotencyKey = None
) -> ReelView:
    """Cut a reel from a log of footage, with or without a search. For the operator's `sameframe reel`."""
    reel = await reels.start(caller, body.search_id, body, idempotency_key=key)
    response.headers["Location"] = f"/api/reels/{reel.id}"
    return reel


@router.post(
    "/reels/footage-quotes",
    responses=problems(404, 409),
    openapi_extra=example(cut=_CUT, calls=[{"pictures": 1, "clips": []}]),
)
@upload_body_limit
async def quote_footage(body: NewFootageQuote, reels: ReelsDep, caller: CallerDep) -> FootageQuote:
    """The most that a model's reading of footage could cost. For the operator's `sameframe reel`."""
    return await reels.quote(caller, body)


@router.get("/searches/{search_id}/reels")
async def list_reels(search_id: str, reels: ReelsDep, caller: CallerDep) -> list[ReelView]:
    """The caller's own reels of this search, newest first, without their edit lists."""
    return await reels.of_search(caller, search_id)


@router.get("/searches/{search_id}/shots", responses=problems(409))
async def list_shots(search_id: str, reels: ReelsDep, caller: CallerDep) -> list[ShotView]:
    """The shots that a reel of your search is cut from. Its controls take their ids."""
    return await reels.shots(caller, search_id)


@router.put("/reels/{reel_id}/format", openapi_extra=example(format="upright"))
async def reshape_reel(reel_id: str, body: NewShape, reels: ReelsDep, caller: CallerDep) -> ReelView:
    """Change the shape in which your reel is played and saved. That needs no new cut."""
    return await reels.reshape(caller, reel_id, body)


add_job_routes(router, "/reels", Reels, on_delete="Its videos go too.")


@router.get("/reels/{reel_id}/clips/{clip_id}", response_class=Response, responses=_bytes_of("audio/*"))
async def get_clip(reel_id: str, clip_id: str, reels: ReelsDep) -> Response:
    """The audio of a cut that has a `clipId`."""
    clip = await reels.clip(reel_id, clip_id)
    return Response(clip.data, media_type=clip.mime_type)


@router.get(
    "/reels/{reel_id}/timeline.zip",
    response_class=Response,
    responses=_bytes_of("application/zip") | problems(409, 503),
)
async def download_timeline(
    reel_id: str,
    reels: ReelsDep,
    caller: CallerDep,
    shape: Annotated[Format | None, Query(alias="format", description="Of the stills.")] = None,
    rights_held: Annotated[bool, Query(alias="rightsHeld", description="As for a video.")] = False,
) -> Response:
    """Your reel as OpenTimelineIO and as a CMX 3600 EDL, with their media. It needs the `video` extra."""
    new = NewVideo(rights_held=rights_held, **({"format": shape} if shape else {}))
    attachment = {"Content-Disposition": f'attachment; filename="sameframe-{reel_id[:8]}.zip"'}
    return Response(
        await reels.timeline(caller, reel_id, new), media_type="application/zip", headers=attachment
    )


@router.post(
    "/reels/{reel_id}/videos",
    status_code=202,
    responses=problems(409, 503),
    openapi_extra=example(rightsHeld=False),
)
async def start_video(
    reel_id: str, reels: ReelsDep, caller: CallerDep, response: Response, body: NewVideo | None = None
) -> VideoView:
    """Render an MP4. It costs nothing, and asking again gives the same one."""
    video = await reels.render(caller, reel_id, body or NewVideo())
    response.headers["Location"] = f"/api/videos/{video.id}"
    return video


add_job_routes(router, "/videos", Videos, on_delete="Its file goes too.")


@router.get(
    "/videos/{video_id}/reel.mp4", response_class=Response, responses=_bytes_of("video/mp4") | problems(409)
)
async def download_video(video_id: str, videos: VideosDep, product: ProductDep) -> Response:
    """The file, for a day, and only while all of its photos still count as evidence."""
    mp4 = await videos.mp4(video_id)
    name = f"sameframe-{'demo-' if product.settings.demo else ''}{video_id[:8]}.mp4"
    return Response(
        mp4, media_type="video/mp4", headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
