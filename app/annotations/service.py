"""What a caller can do with annotations. Schemas, uploads and runs are private to their owner."""

import asyncio
from dataclasses import replace

from app.annotations.articles import Page, source_page
from app.annotations.engine import MAX_CALLS, Engine
from app.annotations.schemas import BUILT_IN, AnnotationSchema, RunOptions
from app.annotations.uploads import Uploads
from app.annotations.views import (
    AssetName,
    MediumView,
    NewRun,
    Quote,
    RunRequest,
    RunResult,
    RunView,
    SchemaView,
)
from app.budget import Budgets
from app.chains.service import Searches
from app.common.callers import Caller, ClientRateLimiter
from app.common.llm import Asset, LanguageModel, Medium, Reply
from app.errors import (
    BadInput,
    Conflict,
    Forbidden,
    InvalidAnswer,
    NotFound,
    PhotoSkipped,
    PictureUnavailable,
    ServiceError,
)
from app.evidence.photos import Photo
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending, Run
from app.photos.prepare import shrink
from app.providers.base import VISION_REMEDY
from app.search.results import Answer
from app.store import Job, Status
from app.store.redaction import Traces
from app.store.retention import DAY
from app.wiring import Product

MAX_SCHEMAS = 100

_CHECKS_A_MINUTE = 60
# So that a run can be priced before any page is fetched.
_MAX_BYTES_A_PAGE = 16_000
_MONTH = 30 * DAY
_SCHEMA = "annotation_schema"
_ANSWER = "annotation_answer"
_IN_THE_DEMO = (
    "The demo's own model reads only the demo's photos. "
    "Yours needs no AWS keys, but is not used with SAMEFRAME_MODE=demo."
)


class Annotations(JobKind[NewRun, RunView]):
    """A run has no recogniser and no memory, so it cannot make a sighting or an edge."""

    name, plural, path = "annotation", "annotations", "/api/annotations/runs"
    request_type = NewRun
    view_type = RunView
    page_size = 50
    private = True
    pool_size = 4

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._documents = product.store.documents
        self._product = product
        self.uploads = Uploads(self._documents, product.settings.searches_per_hour)
        # It costs no money, but building a schema costs the processor.
        self._checks = ClientRateLimiter(_CHECKS_A_MINUTE, 60, "schema checks a minute")

    async def schemas(self, caller: Caller) -> list[SchemaView]:
        caller.require_entry()
        found = await self._documents.find(_SCHEMA, caller.owner, limit=MAX_SCHEMAS)
        saved = {document.id: AnnotationSchema.model_validate(document.data) for document in found}
        return [_schema_view(*entry) for entry in {**BUILT_IN, **saved}.items()]

    async def schema(self, caller: Caller, schema_id: str) -> SchemaView:
        if found := [each for each in await self.schemas(caller) if each.id == schema_id]:
            return found[0]
        raise NotFound("There is no such schema.")

    async def save_schema(
        self, caller: Caller, schema: AnnotationSchema, schema_id: str | None = None
    ) -> SchemaView:
        """With an id, replace that schema. Raises BadInput with the cause."""
        _require_own(caller, schema_id)
        self._checks.take(caller.client)
        await asyncio.to_thread(Engine, schema)
        if schema_id:
            await self.schema(caller, schema_id)
        elif (await self._documents.usage(_SCHEMA, caller.owner))[0] >= MAX_SCHEMAS:
            raise BadInput("too_many_schemas", f"You have {MAX_SCHEMAS} schemas already. Delete one first.")
        saved = await self._documents.put(_SCHEMA, caller.owner, schema, id=schema_id, name=schema.name)
        return _schema_view(saved.id, schema)

    async def delete_schema(self, caller: Caller, schema_id: str) -> None:
        _require_own(caller, schema_id)
        if not await self._documents.delete(_SCHEMA, schema_id, caller.owner):
            raise NotFound("There is no such schema.")

    async def quote(self, caller: Caller, new: NewRun) -> Quote:
        """What `start` could cost at most. It refuses what `start` would, and spends nothing."""
        request, usd = await self._priced(caller, new)
        demo = self._jobs.demo and not request.real_model
        return Quote(most_usd_per_call=round(usd, 6), most_usd=round(usd * MAX_CALLS, 6), demo=demo)

    async def prepare(self, caller: Caller, new: NewRun, source_id: str | None) -> Prepared:
        request, most_usd = await self._priced(caller, new)
        if new.usd is not None and new.usd < most_usd:
            message = f"The call may cost ${most_usd:.4f}, which is more than the budget of ${new.usd:g}."
            raise BadInput("budget_too_small", message)
        return Prepared(request, self.budgets(new.usd), new.asset.search_id, most_usd)

    def budgets(self, usd: float | None = None) -> Budgets:
        return self._jobs.lowered(budgets_for(MAX_CALLS, usd))

    def model_for(self, search_id: str | None) -> LanguageModel:
        """The model for a search's photos or, with no search, for the user's own files. Raises BadInput."""
        model = self._product.adapters.seeing_model if search_id else self._product.adapters.files_model
        if model is None or not model.sees:
            message = f"Annotations need a model with vision, and none is set up. {VISION_REMEDY}"
            raise BadInput("no_vision_model", f"{message} {_IN_THE_DEMO}" if self._jobs.demo else message)
        return model

    def require_model(self, caller: Caller, search_id: str | None = None) -> LanguageModel:
        """As `model_for`, if this caller may use that model."""
        caller.require_entry()
        model = self.model_for(search_id)
        if self._jobs.demo and not search_id:
            # A demo opens itself to visitors without being told to, and this model costs real money.
            caller.require_trust("In the demo, annotations of your own files")
        return model

    async def engine(
        self, caller: Caller, id_or_name: str, given: AnnotationSchema | None, options: RunOptions
    ) -> tuple[AnnotationSchema, Engine]:
        """The schema that a request names or holds, and its engine. Raises BadInput with the cause."""
        definition = given or await self._named(caller, id_or_name)
        self._checks.take(caller.client)
        return definition, await asyncio.to_thread(Engine, definition, options)

    async def _named(self, caller: Caller, id_or_name: str) -> AnnotationSchema:
        every = await self.schemas(caller)
        found = [each for each in every if each.id == id_or_name]
        found = found or [each for each in every if each.name.casefold() == id_or_name.casefold()]
        if not found:
            raise NotFound("There is no such schema. Give the id or the name of one that is listed.")
        if len(found) > 1:
            ids = ", ".join(each.id for each in found)
            raise BadInput("ambiguous_schema", f"Several schemas have that name. Give an id: {ids}.")
        return AnnotationSchema(**found[0].model_dump(exclude={"id", "built_in"}))

    async def _priced(self, caller: Caller, new: NewRun) -> tuple[RunRequest, float]:
        """The job's request, and the most that one call for it can cost."""
        model = self.require_model(caller, new.asset.search_id)
        definition, engine = await self.engine(caller, new.schema_id, new.definition, new.options)
        photo_ids = await self._photo_ids(new.asset)
        if new.asset.upload_id:
            asset = (await self.uploads.describe(caller.owner, new.asset.upload_id)).asset()
        else:
            # No page has been fetched yet, so each is priced at its longest.
            text = new.asset.text or "." * (_MAX_BYTES_A_PAGE + 2) * len(photo_ids)
            asset = Asset(text, tuple(Medium("image", b"", "image/jpeg") for _ in photo_ids))
        request = RunRequest(
            schema_id=new.schema_id,
            asset=new.asset,
            options=new.options,
            definition=definition,
            photo_ids=photo_ids,
            real_model=not new.asset.search_id,
        )
        return request, model.most_usd(engine.prompt(asset))

    async def _photo_ids(self, asset: AssetName) -> tuple[str, ...]:
        if not asset.search_id:
            return ()
        search = await self._product.service(Searches).job(asset.search_id)
        if not search.result or not (chain := (answer := Answer.model_validate(search.result)).chain):
            raise Conflict("no_chain", "That search has not found a chain, so there is nothing to annotate.")
        if not asset.hop_id:
            return tuple(dict.fromkeys(hop.photo.id for hop in chain.hops))
        for hop in (hop for each in (chain, *answer.alternatives) for hop in each.hops):
            if hop.id == asset.hop_id:
                return (hop.photo.id,)
        raise NotFound("That search has no such hop.")

    async def run(self, run: Run) -> Ending:
        job, request = run.job, RunRequest.model_validate(run.job.request)

        async def keep(result: RunResult) -> None:
            """A run that is interrupted after this has no need to pay again."""
            await self._documents.put(
                _ANSWER,
                job.owner,
                result,
                id=job.id,
                name=request.answer_key,
                job_id=job.id,
                keep_seconds=_MONTH,
            )

        if paid_for := await self._documents.get(_ANSWER, job.id, job.owner):
            return Ending(Status.DONE, RunResult.model_validate(paid_for.data))
        if earlier := await self.earlier(job.owner, request):
            await keep(earlier)
            return Ending(Status.DONE, earlier)
        model, results = self.model_for(request.asset.search_id), []
        engine = await asyncio.to_thread(Engine, request.definition, request.options)

        async def read(reply: Reply) -> None:
            results.append(await asyncio.to_thread(_result, engine, reply, asset, notes, model.name))
            await keep(results[0])

        async with self.uploads.room_for(job.owner, request.asset.upload_id):
            asset, notes = await self._gather(request, job.owner)
            try:
                await run.wallet.ask(model, engine.prompt(asset), keep=read)
            except InvalidAnswer as error:
                message = f"The model's answer could not be used: {error}."
                raise ServiceError(
                    model.name, "invalid_answer", message, remedy="Run it again.", retryable=True
                ) from None
        return Ending(Status.DONE, results[0])

    async def earlier(self, owner: str, request: RunRequest) -> RunResult | None:
        """What another run was told, if this one may reuse it."""
        found = request.reuse and await self._documents.find(_ANSWER, owner, name=request.answer_key, limit=1)
        return RunResult.model_validate(found[0].data) if found else None

    async def _gather(self, request: RunRequest, owner: str) -> tuple[Asset, tuple[str, ...]]:
        """The asset, and notes on what was left out of it."""
        if request.asset.upload_id:
            upload, asset = await self.uploads.get(owner, request.asset.upload_id)
            return asset, upload.notes
        if request.asset.text:
            return Asset(request.asset.text), ()
        stored = await self._store.evidence.photos(request.photo_ids, owner)
        if len(stored) < len(request.photo_ids):
            raise BadInput("photo_gone", "A photo of this chain is no longer stored.")
        photos = [stored[photo_id] for photo_id in request.photo_ids]
        notes: list[str] = []
        texts = await asyncio.gather(*(self._page_text(photo, notes) for photo in photos))
        pictures = await asyncio.gather(*(self._picture(photo, notes) for photo in photos))
        names = {sighting.person.name for photo in photos for sighting in photo.sightings}
        return Asset("\n\n".join(texts), tuple(filter(None, pictures)), names=tuple(names)), tuple(notes)

    async def _page_text(self, photo: Photo, notes: list[str]) -> str:
        """A page or its picture may have gone since the search, and the other is still of use."""
        title = photo.listing.title
        try:
            page = await source_page(self._product.adapters.downloader, photo.listing)
        except PhotoSkipped as error:
            page = Page("")
            unread = "could not be reached this time" if error.temporary else "could not be read"
            notes.append(f"The page for {title!r} {unread}, so only its title was read. {error.message}")
        if page.wall:
            read = "part of it" if page.text else "its title"
            notes.append(f"The page for {title!r} was hidden by {page.wall}, so only {read} was read.")
        heading = "" if page.text.startswith(title) else title
        whole = f"{heading}\n{page.text}".strip().encode()
        if len(whole) > _MAX_BYTES_A_PAGE:
            notes.append(f"Only the start of the page for {title!r} was read.")
        return whole[:_MAX_BYTES_A_PAGE].decode(errors="ignore")

    async def _picture(self, photo: Photo, notes: list[str]) -> Medium | None:
        title = photo.listing.title
        try:
            jpeg = await asyncio.to_thread(shrink, await self._product.pictures.load(photo))
        except PhotoSkipped as error:
            if error.temporary:
                # Before the model is paid to read an asset that will soon be whole again.
                raise PictureUnavailable(f"The photo {title!r} is needed. {error.message}") from error
            notes.append(f"The picture for {title!r} was left out. {error.message}")
            return None
        return Medium("image", jpeg, "image/jpeg", photo.id, name=title)

    async def view(self, caller: Caller, job: Job) -> RunView:
        request = RunRequest.model_validate(job.request)
        return RunView(
            **self.common_fields(caller, job, real=request.real_model),
            schema_id=request.schema_id,
            schema_name=request.definition.name,
            asset=request.asset,
            options=request.options,
            result=job.result,
        )

    async def summary(self, caller: Caller, job: Job) -> RunView:
        return await self.view(caller, replace(job, result=None))

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        return job.parent_id is None

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job:
        # Citations point into the text by the number of each character.
        return replace(job, result=traces.names.redact_value(job.result, same_length=True))


def _result(engine: Engine, reply: Reply, asset: Asset, notes: tuple[str, ...], model: str) -> RunResult:
    """Blocks, and raises InvalidAnswer."""
    reading = engine.read(reply, asset)
    if not reading.annotations:
        causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in reading.skipped if n)
        raise InvalidAnswer(f"no part of it fits the schema and the asset ({causes or 'it is empty'})")
    # Only a search's photos have anyone known to be in them.
    media = [MediumView(**vars(each), photo_id=each.uuid if asset.names else None) for each in asset.media]
    return RunResult(
        **dict(reading), document_uuid=asset.uuid, text=asset.text, media=media, notes=notes, model=model
    )


def _schema_view(schema_id: str, schema: AnnotationSchema) -> SchemaView:
    return SchemaView(**dict(schema), id=schema_id, built_in=schema_id in BUILT_IN)


def _require_own(caller: Caller, schema_id: str | None) -> None:
    caller.require_entry()
    if schema_id in BUILT_IN:
        raise Forbidden("A built-in schema cannot be changed. Save a copy instead.", "built_in_schema")


KINDS = (Annotations,)
