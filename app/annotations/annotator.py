"""The handler of an annotation run. It gathers the asset, with each photo's page, and asks the model."""

import asyncio
from dataclasses import dataclass

from app.annotations.articles import Page, read_page, redirected_away
from app.annotations.engine import Engine
from app.annotations.uploads import Uploads
from app.annotations.views import MediumView, RunRequest, RunResult
from app.common.llm import Asset, LanguageModel, Medium, Reply
from app.errors import BadInput, InvalidAnswer, PhotoSkipped, PictureUnavailable, ServiceError
from app.evidence.photos import Listing, Photo
from app.jobs.running import Ending, Run
from app.photos.download import Downloader
from app.photos.prepare import shrink
from app.providers.base import VISION_REMEDY
from app.store import Job, Status
from app.store.retention import DAY
from app.wiring import Product

MAX_CALLS = 2
"""The second is for a first call whose answer was lost to a timeout or a crash."""
# In bytes, so that a run can be priced before any page is fetched.
MAX_BYTES_A_PAGE = 16_000
# Extraction holds a thread for seconds on the largest pages, and articles are far smaller.
MAX_PAGE_BYTES = 3_000_000

_ANSWER = "annotation_answer"
_IN_THE_DEMO = (
    "The demo's own model reads only the demo's photos. "
    "Yours needs no AWS keys, but is not used with SAMEFRAME_MODE=demo."
)


@dataclass(frozen=True)
class _Gathered:
    asset: Asset
    media: tuple[MediumView, ...] = ()
    notes: tuple[str, ...] = ()


class Annotator:
    """A job handler. It has no recogniser and no memory, so it cannot make a sighting or an edge."""

    def __init__(self, product: Product, uploads: Uploads) -> None:
        self._evidence = product.store.evidence
        self._documents = product.store.documents
        self._uploads = uploads
        self._photos_model = product.adapters.seeing_model
        self._files_model = product.adapters.files_model
        self._pictures = product.pictures
        self._downloader = product.adapters.downloader
        self._demo = product.settings.demo

    def model_for(self, search_id: str | None) -> LanguageModel:
        """The model for a search's photos or, with no search, for the user's own files. Raises BadInput."""
        model = self._photos_model if search_id else self._files_model
        if model is None or not model.sees:
            message = f"Annotations need a model with vision, and none is set up. {VISION_REMEDY}"
            raise BadInput("no_vision_model", f"{message} {_IN_THE_DEMO}" if self._demo else message)
        return model

    async def __call__(self, run: Run) -> Ending:
        job = run.job
        if paid_for := await self._documents.get(_ANSWER, job.id, job.owner):
            return Ending(Status.DONE, RunResult.model_validate(paid_for.data))
        request = RunRequest.model_validate(job.request)
        if earlier := await self.earlier(job.owner, request):
            await self._keep(job, request, earlier)
            return Ending(Status.DONE, earlier)
        async with self._uploads.room_for(job.owner, request.asset.upload_id):
            return await self._annotate(run, request)

    async def earlier(self, owner: str, request: RunRequest) -> RunResult | None:
        """What another run was told, if this one may reuse it."""
        found = (
            await self._documents.find(_ANSWER, owner, name=request.answer_key, limit=1)
            if request.reuse
            else []
        )
        return RunResult.model_validate(found[0].data) if found else None

    async def _annotate(self, run: Run, request: RunRequest) -> Ending:
        job, model = run.job, self.model_for(request.asset.search_id)
        engine = await asyncio.to_thread(Engine, request.definition, request.options)
        gathered = await self._gather(request, job.owner)
        results: list[RunResult] = []

        async def keep(reply: Reply) -> None:
            results.append(await asyncio.to_thread(_result, engine, reply, gathered, model.name))
            await self._keep(job, request, results[0])

        try:
            await run.wallet.ask(model, engine.prompt(gathered.asset), keep=keep)
        except InvalidAnswer as error:
            raise _unusable(model, str(error)) from None
        return Ending(Status.DONE, results[0])

    async def _keep(self, job: Job, request: RunRequest, result: RunResult) -> None:
        """A run that is interrupted after this has no need to pay again."""
        await self._documents.put(
            _ANSWER,
            job.owner,
            result,
            id=job.id,
            name=request.answer_key,
            job_id=job.id,
            keep_seconds=30 * DAY,
        )

    async def _gather(self, request: RunRequest, owner: str) -> _Gathered:
        if request.asset.upload_id:
            upload, asset = await self._uploads.get(owner, request.asset.upload_id)
            files = (
                MediumView(uuid=f.uuid, kind=f.kind, name=f.name, seconds=f.seconds) for f in upload.files
            )
            return _Gathered(asset, tuple(files), upload.notes)
        if request.asset.text:
            return _Gathered(Asset(request.asset.text))
        stored = await self._evidence.photos(request.photo_ids, owner)
        if len(stored) < len(request.photo_ids):
            raise BadInput("photo_gone", "A photo of this chain is no longer stored.")
        photos = [stored[photo_id] for photo_id in request.photo_ids]
        parts = await asyncio.gather(*map(self._source, photos))
        asset = Asset(
            text="\n\n".join(part.asset.text for part in parts),
            media=tuple(medium for part in parts for medium in part.asset.media),
            names=tuple({sighting.person.name for photo in photos for sighting in photo.sightings}),
        )
        media = tuple(medium for part in parts for medium in part.media)
        return _Gathered(asset, media, tuple(note for part in parts for note in part.notes))

    async def _source(self, photo: Photo) -> _Gathered:
        """One photo and its page. Either may have gone since the search, and the other is still of use."""
        title, notes = photo.listing.title, []
        try:
            page = await source_page(self._downloader, photo.listing)
        except PhotoSkipped as error:
            page = Page("")
            unread = "could not be reached this time" if error.temporary else "could not be read"
            notes.append(f"The page for {title!r} {unread}, so only its title was read. {error.message}")
        if page.wall:
            read = "part of it" if page.text else "its title"
            notes.append(f"The page for {title!r} was hidden by {page.wall}, so only {read} was read.")
        heading = "" if page.text.startswith(title) else title
        whole = f"{heading}\n{page.text}".strip().encode()
        if len(whole) > MAX_BYTES_A_PAGE:
            notes.append(f"Only the start of the page for {title!r} was read.")
        text = whole[:MAX_BYTES_A_PAGE].decode(errors="ignore")
        try:
            jpeg = await asyncio.to_thread(shrink, await self._pictures.load(photo))
        except PhotoSkipped as error:
            if error.temporary:
                # Before the model is paid to read an asset that will soon be whole again.
                raise PictureUnavailable(f"The photo {title!r} is needed. {error.message}") from error
            return _Gathered(
                Asset(text), notes=(*notes, f"The picture for {title!r} was left out. {error.message}")
            )
        view = MediumView(uuid=photo.id, kind="image", name=title, photo_id=photo.id)
        return _Gathered(Asset(text, (Medium("image", jpeg, "image/jpeg", photo.id),)), (view,), tuple(notes))


def _result(engine: Engine, reply: Reply, gathered: _Gathered, model_name: str) -> RunResult:
    """Blocks, and raises InvalidAnswer."""
    reading = engine.read(reply, gathered.asset)
    if not reading.annotations:
        causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in reading.skipped if n)
        raise InvalidAnswer(f"no part of it fits the schema and the asset ({causes or 'it is empty'})")
    return RunResult(
        **dict(reading),
        document_uuid=gathered.asset.uuid,
        text=gathered.asset.text,
        media=gathered.media,
        notes=gathered.notes,
        model=model_name,
    )


def _unusable(model: LanguageModel, why: str) -> ServiceError:
    message = f"The model's answer could not be used: {why}."
    return ServiceError(model.name, "invalid_answer", message, remedy="Run it again.", retryable=True)


async def source_page(downloader: Downloader, listing: Listing) -> Page:
    """The page that published a photo. Raises PhotoSkipped with the reason."""
    download = await downloader.get(listing.page_url, max_bytes=MAX_PAGE_BYTES)
    page = Page("")
    if download.may_be_a_page:
        page = await asyncio.to_thread(
            read_page, download.content, download.content_type, download.url, listing.image_url
        )
    if not page.wall and redirected_away(listing.page_url, download.url):
        return Page("", "a redirect to another page")
    if not page.text and not page.wall:
        raise PhotoSkipped("no_text", "The page has no text that could be read.")
    return page
