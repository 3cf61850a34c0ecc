"""A caller's text, pictures and clips: checked, and kept for a week. Runs and reels both use them."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import accumulate

from app.annotations.files import LONGEST_TEXT, check_media_size, read_medium
from app.common.callers import Caller, ClientRateLimiter
from app.common.llm import Asset, Medium, MediumKind
from app.common.shapes import Shape
from app.errors import BadInput, NotFound
from app.store.documents import Document, Documents
from app.store.retention import DAY

MAX_FILES = 20
UPLOAD_DAYS = 7

_LONGEST_FILE_NAME = 200
# On its way to a model, an upload is in memory about eight times over.
_LARGE_BYTES = 3_000_000


@dataclass(frozen=True)
class Quota:
    """How much one kind of upload may take up."""

    kind: str
    uploads_each: int
    bytes_each: int
    bytes_in_all: int
    """A visitor to a public server can become a new owner at will, so the disk needs a limit of its own."""


FOR_ONE_JOB = Quota("annotation_upload", 200, 200_000_000, 2_000_000_000)
FOR_BATCHES = Quota("annotation_batch_upload", 2000, 2_000_000_000, 10_000_000_000)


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

    def asset(self, content: bytes = b"") -> Asset:
        """Without the content its media are empty, which is enough to price a call."""
        ends = accumulate(file.size for file in self.files)
        media = tuple(
            Medium(file.kind, content[end - file.size : end], file.mime_type, file.uuid, file.seconds)
            for file, end in zip(self.files, ends, strict=True)
        )
        return Asset(self.text, media, self.id)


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
        files: Sequence[tuple[str, bytes]],
        check: Callable[[Sequence[Medium]], None] = lambda media: None,
    ) -> Upload:
        """Files are given as names and bytes. `check` may refuse them once their kinds are known."""
        caller.require_entry()
        if len(text) > LONGEST_TEXT:
            raise BadInput("text_too_long", f"The text is longer than {LONGEST_TEXT:,} characters.")
        if len(files) > MAX_FILES:
            raise BadInput("too_many_files", f"There are more than {MAX_FILES} files.")
        check_media_size(sum(len(data) for _, data in files))
        self._rate_limit.take(caller.client)
        names = [name[:_LONGEST_FILE_NAME] for name, _ in files]
        media = []
        for name, (_, data) in zip(names, files, strict=True):
            media.append(await asyncio.to_thread(read_medium, data, name))
            # Converting a recording can make it larger.
            check_media_size(sum(len(medium.data) for medium in media))
        check(media)
        return await self.save(caller.owner, Asset(text, tuple(media)), names, FOR_ONE_JOB)

    async def describe(self, owner: str, upload_id: str) -> Upload:
        """It reads none of the media."""
        return Upload.model_validate((await self._find(owner, upload_id)).data)

    async def renew(self, owner: str, upload_id: str) -> Upload:
        """Keep it for another week from now."""
        found = await self._find(owner, upload_id)
        await self._documents.keep_longer(found.kind, upload_id, UPLOAD_DAYS * DAY)
        return Upload.model_validate(found.data)

    async def get(self, owner: str, upload_id: str) -> tuple[Upload, Asset]:
        found = await self._find(owner, upload_id)
        upload = Upload.model_validate(found.data)
        content = await self._documents.content(found.kind, upload_id, owner)
        if content is None:
            raise _no_such_upload()
        return upload, upload.asset(content)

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

    async def delete(self, caller: Caller, upload_id: str, quota: Quota = FOR_ONE_JOB) -> None:
        caller.require_entry()
        if not await self._documents.delete(quota.kind, upload_id, caller.owner):
            raise NotFound("There is no such upload.")

    async def _find(self, owner: str, upload_id: str) -> Document:
        for quota in (FOR_ONE_JOB, FOR_BATCHES):
            if found := await self._documents.get(quota.kind, upload_id, owner):
                return found
        raise _no_such_upload()

    async def save(
        self, owner: str, asset: Asset, names: Sequence[str], quota: Quota, notes: Sequence[str] = ()
    ) -> Upload:
        """`names` are those of its media."""
        content = b"".join(medium.data for medium in asset.media)
        count, own_bytes = await self._documents.usage(quota.kind, owner)
        if count >= quota.uploads_each or own_bytes + len(content) > quota.bytes_each:
            limits = f"{quota.uploads_each} uploads and {quota.bytes_each // 10**6} MB"
            raise BadInput("uploads_full", f"You may keep {limits}. Delete one first.")
        if (await self._documents.usage(quota.kind, None))[1] + len(content) > quota.bytes_in_all:
            raise BadInput("uploads_full", "The server has no room for more uploads until older ones expire.")
        files = tuple(
            UploadedFile(
                uuid=m.uuid,
                kind=m.kind,
                name=name,
                mime_type=m.mime_type,
                size=len(m.data),
                seconds=m.seconds,
            )
            for m, name in zip(asset.media, names, strict=True)
        )
        upload = Upload(id=asset.uuid, text=asset.text, files=files, notes=tuple(notes))
        await self._documents.put(
            quota.kind, owner, upload, id=upload.id, content=content, keep_seconds=UPLOAD_DAYS * DAY
        )
        return upload


def _no_such_upload() -> NotFound:
    return NotFound(f"There is no such upload. Uploads are kept for {UPLOAD_DAYS} days.")
