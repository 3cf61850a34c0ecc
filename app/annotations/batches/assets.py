"""Stores the files of one asset for a batch, or says why they cannot be read."""

import asyncio
import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from app.annotations.batches.views import ListedAsset
from app.annotations.text import DOCUMENT_SUFFIXES, UNREAD_SUFFIXES, joined_text
from app.annotations.uploads import FOR_BATCHES, MAX_FILES, Uploads, check_media_size, read_medium
from app.errors import BadInput, NotFound
from app.llm_media import Asset, Medium

MAX_ASSET_BYTES = 50_000_000

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif", ".heic"})
_MEDIA_SUFFIXES = PICTURE_SUFFIXES | {".wav", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".flac", ".aiff"}

File = tuple[str, bytes]


def is_document(name: str) -> bool:
    """By its name, whether or not its kind can be read."""
    return PurePath(name).suffix.lower() in DOCUMENT_SUFFIXES | UNREAD_SUFFIXES


def check_asset_size(files: int, total_bytes: int) -> None:
    if files > MAX_FILES:
        message = f"It has {files} files, and an asset may have {MAX_FILES}."
        raise BadInput("too_many_files", f"{message} If it holds many articles, annotate it as a folder.")
    if total_bytes > MAX_ASSET_BYTES:
        raise BadInput("media_too_large", f"Its files come to more than {MAX_ASSET_BYTES // 10**6} MB.")


async def store_asset(uploads: Uploads, owner: str, name: str, files: Sequence[File]) -> ListedAsset:
    """The same files always get the same id, by which a later batch finds what was paid for already."""
    upload_id = await asyncio.to_thread(_content_id, owner, files)
    with suppress(NotFound):
        stored = await uploads.renew(owner, upload_id)
        return ListedAsset(name=name, upload_id=upload_id, notes=stored.notes)
    try:
        check_asset_size(len(files), sum(len(data) for _, data in files))
        text, media, notes = await asyncio.to_thread(_read, files)
    except BadInput as error:
        return ListedAsset(name=name, problem=error.message[:1000])
    asset = Asset(text, tuple(medium for _, medium in media), upload_id)
    await uploads.save(owner, asset, [file for file, _ in media], FOR_BATCHES, notes)
    return ListedAsset(name=name, upload_id=upload_id, notes=notes)


def _content_id(owner: str, files: Sequence[File]) -> str:
    digests = [(name, hashlib.sha256(data).hexdigest()) for name, data in files]
    return str(uuid.UUID(bytes=hashlib.sha256(ascii([owner, digests]).encode()).digest()[:16], version=4))


def _read(files: Sequence[File]) -> tuple[str, list[tuple[str, Medium]], tuple[str, ...]]:
    """A damaged file makes the whole asset unreadable, so that half of one is never paid for."""
    documents, media, left_out = [], [], []
    for name, data in files:
        suffix = PurePath(name).suffix.lower()
        if is_document(name):
            documents.append((name, data))
            continue
        try:
            media.append((name, read_medium(data, name)))
        except BadInput as error:
            if suffix in _MEDIA_SUFFIXES or error.code == "media_too_large":
                raise
            if suffix:
                left_out.append(f"{name!r} is not text, HTML, PDF, a picture or a recording.")
            else:
                documents.append((name, data))
        check_media_size(sum(len(medium.data) for _, medium in media))
    if not documents and not media:
        raise BadInput("nothing_to_annotate", " ".join(left_out) or "It has no files.")
    return joined_text(documents), media, tuple(f"{note} It was left out." for note in left_out)
