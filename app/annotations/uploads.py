"""A caller's text, pictures and clips: checked, and kept for a while. Runs and reels both use them."""

import asyncio
import gc
import hashlib
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from itertools import accumulate

from app.annotations.contents import read_asset, with_documents
from app.annotations.files import MAX_FILES, File, check_length, check_media_size, read_medium
from app.common.callers import Caller, ClientRateLimiter
from app.common.llm import Asset, Medium, MediumKind
from app.common.shapes import Shape
from app.errors import BadInput, NotFound
from app.store.documents import Document, Documents
from app.store.retention import DAY

_GONE = "There is no such upload. It may have expired, or have made way for newer ones."
_IN_USE_SECONDS = 3600
# On its way to a model, an upload is in memory about eight times over.
_LARGE_BYTES = 3_000_000


@dataclass(frozen=True)
class Quota:
    """How much one kind of upload may take up."""

    kind: str
    days: int
    uploads_each: int
    bytes_each: int
    bytes_in_all: int
    """A visitor to a public server can become a new owner at will, so the disk needs a limit of its own."""


FOR_ONE_JOB = Quota("annotation_upload", 7, 200, 200_000_000, 2_000_000_000)
FOR_BATCHES = Quota("annotation_batch_upload", 30, 5000, 2_000_000_000, 10_000_000_000)


class UploadedFile(Shape):
    uuid: str
    kind: MediumKind
    name: str
    mime_type: str
    size: int
    """In bytes, as stored. A picture is stored as a JPEG of the size that a model is sent."""
    seconds: float | None


class Upload(Shape):
    id: str
    """Also the UUID of its document."""
    text: str
    files: tuple[UploadedFile, ...]
    notes: tuple[str, ...] = ()
    """What was left out of it."""
    pages: tuple[tuple[int, int, str, int], ...] = ()
    """For each page of a PDF: where it starts and ends in the text, its file and its number."""
    is_scan: bool = False
    """Whether its words are only in its pictures."""

    def asset(self, content: bytes = b"") -> Asset:
        """Without the content its media are empty, which is enough to price a call."""
        ends = accumulate(file.size for file in self.files)
        media = tuple(
            Medium(f.kind, content[end - f.size : end], f.mime_type, f.uuid, f.seconds, f.name)
            for f, end in zip(self.files, ends, strict=True)
        )
        return Asset(self.text, media, self.id, notes=self.notes, pages=self.pages, is_scan=self.is_scan)


class Uploads:
    """Another owner's upload does not exist."""

    def __init__(self, documents: Documents, per_hour: int) -> None:
        self._documents = documents
        # An upload costs no money, but decoding a picture costs the processor.
        self._rate_limit = ClientRateLimiter(per_hour, 3600, "uploads an hour")
        self.receiving = asyncio.Semaphore(2)
        """Held from before an upload's files are read into memory until they are stored."""
        self._large = asyncio.Lock()

    async def add(
        self,
        caller: Caller,
        text: str,
        files: Sequence[File],
        check: Callable[[Sequence[Medium]], None] = lambda media: None,
        documents: Sequence[File] = (),
    ) -> Upload:
        """`check` may refuse the files once their kinds are known."""
        caller.require_entry()
        check_length(len(text), "The text")
        if len(files) + len(documents) > MAX_FILES:
            raise BadInput("too_many_files", f"There are more than {MAX_FILES} files.")
        check_media_size(sum(len(data) for _, data in files))
        self._rate_limit.take(caller.client)
        media = []
        for name, data in files:
            media.append(await asyncio.to_thread(read_medium, data, name))
            # Converting a recording can make it larger.
            check_media_size(sum(len(medium.data) for medium in media))
        check(media)
        asset = await asyncio.to_thread(with_documents, Asset(text, tuple(media)), documents)
        return await self._save(caller.owner, asset, FOR_ONE_JOB)

    async def add_asset(self, owner: str, upload_id: str, files: Sequence[File]) -> Upload:
        """`upload_id` is their `content_id`. Raises BadInput."""
        with suppress(NotFound):
            await self._documents.keep_longer(FOR_BATCHES.kind, upload_id, FOR_BATCHES.days * DAY)
            return await self.describe(owner, upload_id)
        asset = await asyncio.to_thread(read_asset, files)
        return await self._save(owner, replace(asset, uuid=upload_id), FOR_BATCHES)

    async def describe(self, owner: str, upload_id: str) -> Upload:
        """It reads none of the media."""
        return Upload.model_validate((await self._find(owner, upload_id)).data)

    async def get(self, owner: str, upload_id: str) -> Asset:
        found = await self._find(owner, upload_id)
        if (content := await self._documents.content(found.kind, upload_id, owner)) is None:
            raise NotFound(_GONE)
        return Upload.model_validate(found.data).asset(content)

    @asynccontextmanager
    async def room_for(self, owner: str, upload_id: str | None) -> AsyncIterator[None]:
        """For a job that sends an upload to a model. Only one large upload is sent at a time."""
        files = (await self.describe(owner, upload_id)).files if upload_id else ()
        if sum(file.size for file in files) <= _LARGE_BYTES:
            yield
            return
        async with self._large:
            try:
                yield
            finally:
                # httpx keeps a request's body in a reference cycle, and the collector ignores size.
                gc.collect()

    async def delete(self, owner: str, upload_id: str, quota: Quota = FOR_ONE_JOB) -> None:
        if not await self._documents.delete(quota.kind, upload_id, owner):
            raise NotFound(_GONE)

    async def _find(self, owner: str, upload_id: str) -> Document:
        for quota in (FOR_ONE_JOB, FOR_BATCHES):
            if found := await self._documents.get(quota.kind, upload_id, owner):
                return found
        raise NotFound(_GONE)

    async def _save(self, owner: str, asset: Asset, quota: Quota) -> Upload:
        content = b"".join(medium.data for medium in asset.media)
        count, size = await self._documents.usage(quota.kind, owner)
        if count >= quota.uploads_each or size + len(content) > quota.bytes_each:
            # Once a batch has run, its files are kept only as evidence, so the oldest make way.
            unused = quota.days * DAY - _IN_USE_SECONDS
            if quota is FOR_BATCHES and await self._documents.delete_soonest(quota.kind, owner, unused):
                return await self._save(owner, asset, quota)
            limits = f"{quota.uploads_each} uploads and {quota.bytes_each // 10**6} MB"
            raise BadInput("uploads_full", f"You may keep {limits}. Delete one first.")
        if (await self._documents.usage(quota.kind, None))[1] + len(content) > quota.bytes_in_all:
            raise BadInput("uploads_full", "The server has no room for more uploads until older ones expire.")
        files = tuple(UploadedFile(**vars(medium), size=len(medium.data)) for medium in asset.media)
        upload = Upload(**vars(asset), id=asset.uuid, files=files)
        await self._documents.put(
            quota.kind, owner, upload, id=upload.id, content=content, keep_seconds=quota.days * DAY
        )
        return upload


def content_id(owner: str, files: Sequence[File]) -> str:
    """The same files always get the same id, by which a later batch finds their answers and corrections."""
    digests = [(name, hashlib.sha256(data).hexdigest()) for name, data in files]
    return str(uuid.UUID(bytes=hashlib.sha256(ascii([owner, digests]).encode()).digest()[:16], version=4))
