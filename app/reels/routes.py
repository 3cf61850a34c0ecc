"""Routes for reels and their videos."""

from typing import Annotated

from fastapi import APIRouter, File, Query, Response, UploadFile

from app.annotations.routes import MAX_UPLOAD_BYTES, AnnotationsDep, received
from app.annotations.uploads import Upload
from app.chains.routes import SearchesDep
from app.reels.service import Reels, Videos
from app.reels.views import (
    FootageQuote,
    FrameFormat,
    NewCut,
    NewFootageQuote,
    NewShape,
    NewVideo,
    ReelView,
    ShotView,
)
from app.web.deps import CallerDep, ProductDep
from app.web.job_routes import add_job_routes, add_list_route, add_start_route, attachment, service_of
from app.web.middleware import body_limit
from app.web.openapi import example, file_of, problems

router = APIRouter(tags=["reels"])

ReelsDep = Annotated[Reels, service_of(Reels)]
VideosDep = Annotated[Videos, service_of(Videos)]
_OF_A_SEARCH = "/api/searches/{search_id}/reels"
_SHOT = {"type": "GV", "start": 0, "end": 250}
_FILE = {"id": "f1", "name": "harbour.mov", "rate": 25, "frames": 250, "size": [1920, 1080], "shots": [_SHOT]}
_CUT = {"seconds": 5, "footage": [_FILE]}


@router.post("/api/reels/clips", status_code=201)
@body_limit(MAX_UPLOAD_BYTES)
async def upload_clips(
    reels: ReelsDep,
    annotations: AnnotationsDep,
    caller: CallerDep,
    files: Annotated[list[UploadFile], File(description="Up to 4 audio clips: 20 MB in all.")],
) -> Upload:
    """Keep audio for 7 days. A reel takes it as `uploadId`."""
    async with received(annotations.uploads, files) as named:
        return await reels.add_clips(caller, named)


async def _search_id(search_id: str, searches: SearchesDep, caller: CallerDep) -> str:
    caller.require_entry()
    return (await searches.job(search_id)).id


add_start_route(
    router,
    Reels,
    "Cut a found search into a reel. A length that cannot work gives 422, with the range that would.",
    {"seconds": 20, "pace": "fast"},
    path=_OF_A_SEARCH,
)
add_start_route(
    router,
    Reels,
    "Cut a reel from a log of footage, with or without a search. For the operator's `sameframe reel`.",
    _CUT,
    name="start_cut",
    body_type=NewCut,
    max_bytes=MAX_UPLOAD_BYTES,
)
add_list_route(router, Reels, path=_OF_A_SEARCH, parent=_search_id)
add_job_routes(router, Reels, on_delete="Its videos go too.")


@router.post(
    "/api/reels/footage-quotes",
    responses=problems(404, 409),
    openapi_extra=example(cut=_CUT, calls=[{"pictures": 1}]),
)
@body_limit(MAX_UPLOAD_BYTES)
async def quote_footage(body: NewFootageQuote, reels: ReelsDep, caller: CallerDep) -> FootageQuote:
    """The most that a model's reading of footage could cost. For the operator's `sameframe reel`."""
    return await reels.quote(caller, body)


@router.get("/api/searches/{search_id}/shots", responses=problems(409))
async def list_shots(search_id: str, reels: ReelsDep, caller: CallerDep) -> list[ShotView]:
    """The shots that a reel of your search is cut from. Its controls take their ids."""
    return await reels.shots(caller, search_id)


@router.put("/api/reels/{reel_id}/format", openapi_extra=example(format="upright"))
async def reshape_reel(reel_id: str, body: NewShape, reels: ReelsDep, caller: CallerDep) -> ReelView:
    """Change the shape in which your reel is played and saved. That needs no new cut."""
    return await reels.reshape(caller, reel_id, body)


@router.get("/api/reels/{reel_id}/clips/{clip_id}", response_class=Response, responses=file_of("audio/*"))
async def get_clip(reel_id: str, clip_id: str, reels: ReelsDep) -> Response:
    """The audio of a cut that has a `clipId`."""
    clip = await reels.clip(reel_id, clip_id)
    return Response(clip.data, media_type=clip.mime_type)


@router.get(
    "/api/reels/{reel_id}/timeline.zip",
    response_class=Response,
    responses=file_of("application/zip") | problems(409, 503),
)
async def download_timeline(
    reel_id: str,
    reels: ReelsDep,
    videos: VideosDep,
    product: ProductDep,
    caller: CallerDep,
    shape: Annotated[FrameFormat | None, Query(alias="format", description="Of the stills.")] = None,
    rights_held: Annotated[bool, Query(alias="rightsHeld", description="As for a video.")] = False,
) -> Response:
    """Your reel as OpenTimelineIO and as a CMX 3600 EDL, with their media. It needs the `video` extra."""
    new = NewVideo(rights_held=rights_held, **({"format": shape} if shape else {}))
    timeline = await videos.timeline(await reels.controlled(caller, reel_id), new)
    return attachment(product, reel_id, "zip", "application/zip", timeline)


add_start_route(
    router,
    Videos,
    "Render an MP4. It costs nothing, and asking again gives the same one.",
    {"rightsHeld": False},
    path="/api/reels/{reel_id}/videos",
)
add_list_route(router, Videos)
add_job_routes(router, Videos, on_delete="Its file goes too.")


@router.get(
    "/api/videos/{video_id}/reel.mp4", response_class=Response, responses=file_of("video/mp4") | problems(409)
)
async def download_video(video_id: str, videos: VideosDep, product: ProductDep) -> Response:
    """The file, for a day, and only while all of its photos still count as evidence."""
    return attachment(product, video_id, "mp4", "video/mp4", await videos.mp4(video_id))
