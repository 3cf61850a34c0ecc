"""A face, by its place in a photo.

A search may know an end by a Wikidata id that the stored photo lacks, having matched them by name.
"""

from math import dist
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.errors import NotFound
from app.web.deps import ProductDep
from app.web.photos import jpeg

router = APIRouter(include_in_schema=False)

Fraction = Annotated[float, Query(ge=0, le=1)]


@router.get("/faces/{photo_id}")
async def face_at(photo_id: str, left: Fraction, top: Fraction, product: ProductDep) -> Response:
    photo = await product.store.evidence.photo(photo_id)
    if not photo or not photo.sightings:
        raise NotFound("There is no such face.")
    nearest = min(photo.sightings, key=lambda face: dist((face.box.left, face.box.top), (left, top)))
    return jpeg(await product.photos.face(photo_id, nearest.person.id))
