"""The evidence pack: a ZIP of a result and its pictures, in which every hash can be checked."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from app.common.callers import Caller, ClientRateLimiter
from app.common.shapes import Shape
from app.errors import NotFound, PhotoSkipped, ServiceError
from app.evidence.filters import is_free
from app.evidence.graph import DISCLAIMER
from app.evidence.views import PhotoView, Verdict, best_photos_first
from app.exports.formats import CSV, NETWORK_FORMATS, Export
from app.photos.commons_files import is_commons_original
from app.photos.gallery import Photos

MAX_PICTURE_BYTES = 100_000_000
# Less than a proxy's usual timeout.
LONGEST_WAIT_SECONDS = 45.0
MANIFEST = "manifest.json"
_PACKS_AT_ONCE = 2
_PICTURES_AT_ONCE = 6

Cause = Literal["licence", "withdrawn", "gone", "unavailable", "too_large"]

_COMMONS_NOTE = (
    "The hash is of the smaller copy that Wikimedia Commons' API gives for this file, "
    "since Commons asks programs not to download its originals."
)


class LeftOut(Shape):
    cause: Cause
    reason: str


_UNFREE = LeftOut(cause="licence", reason="Its source states no free licence.")
_LATE = LeftOut(cause="unavailable", reason="It could not be fetched in time. Make the pack again later.")
_TOO_LARGE = LeftOut(cause="too_large", reason=f"A pack holds {MAX_PICTURE_BYTES // 10**6} MB of pictures.")


class PackedPhoto(Shape):
    id: str
    title: str
    page_url: str
    author: str | None
    licence: str | None
    licence_url: str | None
    taken_on: str | None
    taken_on_source: str | None
    supplied: bool
    image_url: str
    sha256: str
    """Of the file at `imageUrl`, as it was at `foundAt`."""
    sha256_note: str | None
    found_at: datetime
    file: str | None = None
    """The picture that the face boxes refer to, in this pack."""
    picture_sha256: str | None
    """Of `file`."""
    included_because: Literal["free_licence", "rights_held"] | None = None
    left_out: LeftOut | None = None


class PackedFile(Shape):
    path: str
    sha256: str
    size: int


class Manifest(Shape):
    format: Literal[1] = 1
    kind: str
    id: str
    title: str
    outcome: str
    verdict: Verdict | None
    made_at: datetime
    rights_held: bool
    """Whoever made the pack said that they may republish the pictures that have no free licence."""
    photos: tuple[PackedPhoto, ...]
    files: tuple[PackedFile, ...] = ()
    """Every file but this one and `SHA256SUMS`."""
    disclaimer: str = DISCLAIMER
    notice: str | None


Report = Callable[[Export, Manifest], str]
"""Writes the pack's page. The manifest has its photos, and no files yet."""


class Packs:
    def __init__(self, photos: Photos, lookups: ClientRateLimiter) -> None:
        self._photos = photos
        self._lookups = lookups
        # A pack is built in memory.
        self._slots = asyncio.Semaphore(_PACKS_AT_ONCE)

    async def make(self, caller: Caller, export: Export, report: Report, *, rights_held: bool) -> bytes:
        """It spends nothing. A picture that cannot be had is left out, and the pack says why."""
        self._lookups.take(caller.client)
        photos = best_photos_first([part.chain for part in export.parts if part.chain])
        async with self._slots:
            pictures = await self._pictures(photos, rights_held)
            return await asyncio.to_thread(_zipped, export, report, photos, pictures, rights_held)

    async def _pictures(self, photos: Sequence[PhotoView], rights_held: bool) -> dict[str, bytes | LeftOut]:
        pictures: dict[str, bytes | LeftOut] = {p.id: _barred(p, rights_held) or _LATE for p in photos}
        wanted = (photo_id for photo_id, state in list(pictures.items()) if state is _LATE)
        room = MAX_PICTURE_BYTES

        async def fetch() -> None:
            nonlocal room
            for photo_id in wanted:
                picture = await self._picture(photo_id) if room > 0 else _TOO_LARGE
                if isinstance(picture, bytes):
                    room -= len(picture)
                pictures[photo_id] = _TOO_LARGE if isinstance(picture, bytes) and room < 0 else picture

        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await asyncio.gather(*(fetch() for _ in range(_PICTURES_AT_ONCE)))
        return pictures

    async def _picture(self, photo_id: str) -> bytes | LeftOut:
        try:
            return await self._photos.picture(photo_id)
        except (PhotoSkipped, NotFound, ServiceError) as error:
            temporary = (
                error.temporary if isinstance(error, PhotoSkipped) else isinstance(error, ServiceError)
            )
            return LeftOut(cause="unavailable" if temporary else "gone", reason=error.message)


def _barred(photo: PhotoView, rights_held: bool) -> LeftOut | None:
    if photo.withdrawn:
        return LeftOut(cause="withdrawn", reason=f"It no longer counts as evidence. {photo.withdrawn.reason}")
    return None if rights_held or is_free(photo.licence) else _UNFREE


def _zipped(
    export: Export,
    report: Report,
    photos: Sequence[PhotoView],
    pictures: Mapping[str, bytes | LeftOut],
    rights_held: bool,
) -> bytes:
    packed = tuple(_packed(photo, pictures[photo.id]) for photo in photos)
    manifest = Manifest(
        kind=export.kind,
        id=export.id,
        title=export.title,
        outcome=export.outcome,
        verdict=export.verdict,
        made_at=datetime.now(UTC),
        rights_held=rights_held,
        photos=packed,
        notice=export.notice,
    )
    view = _with_hashes(export.document.model_dump(mode="json"), {p.id: p.picture_sha256 for p in packed})
    network = export.network  # Each of its formats reads the edges, which may be readable only once.
    export = replace(
        export, network=replace(network, edges=[*network.edges], unconfirmed=[*network.unconfirmed])
    )
    files = {
        "report.html": report(export, manifest).encode(),
        f"{export.kind}.json": json.dumps(view, indent=2, ensure_ascii=False).encode(),
        **{f"{export.kind}.{f.extension}": f.write(export) for f in (CSV, *NETWORK_FORMATS) if f.write},
        **{p.file: jpeg for p in packed if p.file and isinstance(jpeg := pictures[p.id], bytes)},
    }
    listed = tuple(
        PackedFile(path=path, sha256=_sha256(data), size=len(data)) for path, data in files.items()
    )
    files[MANIFEST] = manifest.model_copy(update={"files": listed}).model_dump_json(indent=2).encode()
    files["SHA256SUMS"] = "".join(f"{_sha256(data)}  {path}\n" for path, data in files.items()).encode()

    written = BytesIO()
    with ZipFile(written, "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data, ZIP_STORED if path.endswith(".jpg") else ZIP_DEFLATED)
    return written.getvalue()


def _packed(photo: PhotoView, picture: bytes | LeftOut) -> PackedPhoto:
    facts = dict(photo) | {"sha256_note": _COMMONS_NOTE if is_commons_original(photo.image_url) else None}
    if isinstance(picture, LeftOut):
        return PackedPhoto(**facts | {"picture_sha256": None}, left_out=picture)
    return PackedPhoto(
        **facts | {"picture_sha256": _sha256(picture)},
        file=f"pictures/{photo.id}.jpg",
        included_because="free_licence" if is_free(photo.licence) else "rights_held",
    )


def _with_hashes(value: Any, hashes: Mapping[str, str | None]) -> Any:
    """The same JSON, in which `pictureSha256` is that of a picture in the pack, or else null."""
    if isinstance(value, list):
        return [_with_hashes(each, hashes) for each in value]
    if not isinstance(value, dict):
        return value
    if "pictureSha256" in value:
        return value | {"pictureSha256": hashes.get(value["id"])}
    return {name: _with_hashes(each, hashes) for name, each in value.items()}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
