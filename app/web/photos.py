"""Routes for photos: their pictures, and saying that one is wrong."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from app.service.imagecache import WIDTHS
from app.service.photos import PendingRejection, Rejection
from app.web.deps import CallerDep, ProductDep
from app.web.openapi import problems

router = APIRouter(prefix="/api", tags=["photos"])

PICTURE: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}},
    **problems(410, 502, 503),
}
Width = Annotated[
    int | None, Query(ge=1, le=WIDTHS[-1], description="At least this wide, but never enlarged.")
]
Fraction = Annotated[float, Query(ge=0, le=1)]


def jpeg(content: bytes) -> Response:
    # Not for long, so that a withdrawn picture soon leaves browsers too.
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@router.get("/photos/{photo_id}/picture", response_class=Response, responses=PICTURE)
async def get_picture(photo_id: str, product: ProductDep, width: Width = None) -> Response:
    """The upright picture that the face boxes refer to. An expired one is fetched and checked again."""
    return jpeg(await product.photos.picture(photo_id, width))


@router.get("/photos/{photo_id}/faces/{person_id}", response_class=Response, responses=PICTURE)
async def get_face(photo_id: str, person_id: str, product: ProductDep) -> Response:
    """A square crop of one recognised face."""
    return jpeg(await product.photos.face(photo_id, person_id))


@router.get("/photos/{photo_id}/face", response_class=Response, responses=PICTURE)
async def get_face_at(photo_id: str, left: Fraction, top: Fraction, product: ProductDep) -> Response:
    """The same, by its box. An end who was matched by name has an id that the stored photo lacks."""
    return jpeg(await product.photos.face_at(photo_id, left, top))


@router.put("/photos/{photo_id}/rejection")
async def reject_photo(photo_id: str, product: ProductDep, caller: CallerDep) -> Rejection:
    """Take a photo out of the evidence: for everyone if the operator asks, else for the caller alone."""
    return await product.photos.reject(caller, photo_id)


@router.delete("/photos/{photo_id}/rejection")
async def restore_photo(photo_id: str, product: ProductDep, caller: CallerDep) -> Rejection:
    """Undo the caller's rejection."""
    return await product.photos.restore(caller, photo_id)


@router.get("/rejections", tags=["operator"])
async def list_rejections(product: ProductDep, caller: CallerDep) -> list[PendingRejection]:
    """Photos that others have rejected. The operator agrees by rejecting the photo too."""
    return await product.photos.pending(caller)
