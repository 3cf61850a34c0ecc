"""What a caller can do with annotations. Schemas, uploads and runs are private to their owner."""

import asyncio
import json
from dataclasses import replace

from app.annotations import demo, hops, views
from app.annotations.corrections import Corrections
from app.annotations.engine import MAX_CALLS, Engine
from app.annotations.schemas import BUILT_IN, AnnotationSchema
from app.annotations.uploads import Uploads
from app.annotations.views import AssetName, NewRun, Quote, RunRequest, RunResult, RunView, SchemaView
from app.budget import Budgets
from app.common.callers import Caller, ClientRateLimiter
from app.common.llm import Asset, LanguageModel, Reply
from app.errors import BadInput, Forbidden, InvalidAnswer, NotFound, ServiceError
from app.jobs.kinds import JobKind, digest_of
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending, Run
from app.providers.base import VISION_REMEDY
from app.store import Job, Status
from app.store.redaction import Traces
from app.store.retention import DAY
from app.wiring import Product

MAX_SCHEMAS = 100

_CHECKS_A_MINUTE = 60
_MONTH = 30 * DAY
_SCHEMA = "annotation_schema"
_ANSWER = "annotation_answer"
_IN_THE_DEMO = (
    "The demo's own model reads only its own photos and sample files. "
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
        self.has_own_model = product.adapters.files_model is not None
        """Whether a real model reads the user's files. Without one, the demo's reads its own samples."""
        self.uploads = Uploads(self._documents, product.settings.searches_per_hour)
        self.corrections = Corrections(self._documents)
        # It costs no money, but building a schema costs the processor.
        self._checks = ClientRateLimiter(_CHECKS_A_MINUTE, 60, "schema checks a minute")

    async def schemas(self, caller: Caller) -> list[SchemaView]:
        caller.require_entry()
        found = await self._documents.find(_SCHEMA, caller.owner, limit=MAX_SCHEMAS)
        saved = {document.id: AnnotationSchema.model_validate(document.data) for document in found}
        every = (BUILT_IN | saved).items()
        return [SchemaView(**dict(schema), id=id_, built_in=id_ in BUILT_IN) for id_, schema in every]

    async def schema(self, caller: Caller, id_or_name: str) -> SchemaView:
        every = await self.schemas(caller)
        found = [each for each in every if each.id == id_or_name]
        found = found or [each for each in every if each.name.casefold() == id_or_name.casefold()]
        if not found:
            raise NotFound("There is no such schema. Give the id or the name of one that is listed.")
        if len(found) > 1:
            ids = ", ".join(each.id for each in found)
            raise BadInput("ambiguous_schema", f"Several schemas have that name. Give an id: {ids}.")
        return found[0]

    async def save_schema(
        self, caller: Caller, schema: AnnotationSchema, schema_id: str | None = None
    ) -> SchemaView:
        """With an id, replace that schema. Raises BadInput with the cause."""
        _require_own(caller, schema_id)
        self._checks.take(caller.client)
        await asyncio.to_thread(Engine, schema)
        if schema_id and not await self._documents.get(_SCHEMA, schema_id, caller.owner):
            raise NotFound("There is no such schema.")
        if not schema_id and (await self._documents.usage(_SCHEMA, caller.owner))[0] >= MAX_SCHEMAS:
            raise BadInput("too_many_schemas", f"You have {MAX_SCHEMAS} schemas already. Delete one first.")
        saved = await self._documents.put(_SCHEMA, caller.owner, schema, id=schema_id, name=schema.name)
        return SchemaView(**dict(schema), id=saved.id, built_in=False)

    async def delete_schema(self, caller: Caller, schema_id: str) -> None:
        _require_own(caller, schema_id)
        if not await self._documents.delete(_SCHEMA, schema_id, caller.owner):
            raise NotFound("There is no such schema.")

    async def quote(self, caller: Caller, new: NewRun) -> Quote:
        """What `start` could cost at most. It refuses what `start` would, and spends nothing."""
        request, usd = await self._priced(caller, new)
        pretend = self._jobs.demo and not request.real_model
        return Quote(most_usd_per_call=round(usd, 6), most_usd=round(usd * MAX_CALLS, 6), demo=pretend)

    async def prepare(self, caller: Caller, new: NewRun, source_id: str | None) -> Prepared:
        request, most_usd = await self._priced(caller, new)
        if new.usd is not None and new.usd < most_usd:
            message = f"The call may cost ${most_usd:.4f}, which is more than the budget of ${new.usd:g}."
            raise BadInput("budget_too_small", message)
        return Prepared(request, self.budgets(new.usd), new.asset.search_id, most_usd)

    def budgets(self, usd: float | None = None) -> Budgets:
        return self._jobs.lowered(budgets_for(MAX_CALLS, usd))

    def model_for(self, owner: str, asset: AssetName | None) -> LanguageModel:
        """With no asset, the model for any files that can be read at all. Raises BadInput."""
        adapters, on_search = self._product.adapters, bool(asset and asset.search_id)
        model = adapters.seeing_model if on_search else adapters.files_model
        if not model and self._jobs.demo and (not asset or demo.is_sample(owner, asset.upload_id)):
            model = adapters.seeing_model
        if not model or (on_search and not model.sees):
            message = f"Annotations need a model with vision, and none is set up. {VISION_REMEDY}"
            raise BadInput("no_vision_model", f"{message} {_IN_THE_DEMO}" if self._jobs.demo else message)
        return model

    def require_model(self, caller: Caller, asset: AssetName | None) -> LanguageModel:
        """As `model_for`, if this caller may use that model."""
        caller.require_entry()
        if self._jobs.demo and self.has_own_model and not (asset and asset.search_id):
            # A demo opens itself to visitors without being told to, and this model costs real money.
            caller.require_trust("In the demo, annotations of your own files")
        return self.model_for(caller.owner, asset)

    async def engine(self, caller: Caller, new: views.WithSchema) -> tuple[AnnotationSchema, Engine]:
        """The schema that a request names or holds, and its engine. Raises BadInput with the cause."""
        given = new.definition or await self.schema(caller, new.schema_id)
        definition = AnnotationSchema(**given.model_dump(exclude={"id", "built_in"}))
        self._checks.take(caller.client)
        return definition, await asyncio.to_thread(Engine, definition, new.options)

    async def _priced(self, caller: Caller, new: NewRun) -> tuple[RunRequest, float]:
        """The job's request, and the most that one call for it can cost."""
        model = self.require_model(caller, new.asset)
        definition, engine = await self.engine(caller, new)
        photo_ids = await hops.photo_ids(self._product, new.asset)
        real = self.has_own_model and not new.asset.search_id
        request = RunRequest(**dict(new, definition=definition), photo_ids=photo_ids, real_model=real)
        return request, model.most_usd(engine.prompt(await self.outline(caller.owner, request, model)))

    async def outline(self, owner: str, request: RunRequest, model: LanguageModel) -> Asset:
        """What the model would be shown, without loading or fetching anything. Raises BadInput."""
        if request.asset.upload_id:
            return _as_shown((await self.uploads.describe(owner, request.asset.upload_id)).asset(), model)
        return Asset(request.asset.text) if request.asset.text else hops.at_most(request.photo_ids)

    async def earlier(
        self, owner: str, request: RunRequest, model: LanguageModel, asset: Asset
    ) -> RunResult | None:
        """What another run was told, if this one may reuse it and the model saw no less of the asset."""
        key = _answer_key(request, model)
        if not request.reuse or not (found := await self._documents.find(_ANSWER, owner, [key], limit=1)):
            return None
        result = RunResult.model_validate(found[0].data)
        return result if len(result.media) >= len(asset.media) else None

    async def run(self, run: Run) -> Ending:
        job, request = run.job, RunRequest.model_validate(run.job.request)
        if paid_for := await self._documents.get(_ANSWER, job.id, job.owner):
            return Ending(Status.DONE, RunResult.model_validate(paid_for.data))
        model = self.model_for(job.owner, request.asset)
        try:
            return Ending(Status.DONE, await self._annotate(run, request, model))
        except InvalidAnswer as error:
            message, remedy = f"The model's answer could not be used: {error}.", "Run it again."
            raise ServiceError(model.name, "invalid_answer", message, remedy=remedy, retryable=True) from None
        except ServiceError as error:
            if error.code != "text_only" or model.sees or request.photo_ids:
                raise
        # It has just proved to take no pictures, and the refusal cost nothing.
        return Ending(Status.DONE, await self._annotate(run, request, model))

    async def _annotate(self, run: Run, request: RunRequest, model: LanguageModel) -> RunResult:
        job, results = run.job, []

        async def keep(result: RunResult) -> None:
            """A run that is interrupted after this has no need to pay again."""
            results.append(result)
            key = _answer_key(request, model)
            await self._documents.put(
                _ANSWER, job.owner, result, id=job.id, name=key, job_id=job.id, keep_seconds=_MONTH
            )

        async def read(reply: Reply) -> None:
            await keep(await asyncio.to_thread(_result, engine, reply, asset, model))

        asset = await self.outline(job.owner, request, model)
        if earlier := await self.earlier(job.owner, request, model, asset):
            await keep(earlier)
            return earlier
        engine = await asyncio.to_thread(Engine, request.definition, request.options)
        async with self.uploads.room_for(job.owner, request.asset.upload_id):
            if request.asset.upload_id:
                asset = _as_shown(await self.uploads.get(job.owner, request.asset.upload_id), model)
            elif request.photo_ids:
                asset = await hops.gather(self._product, request.photo_ids, job.owner)
            await run.wallet.ask(model, engine.prompt(asset), keep=read)
        return results[0]

    async def view(self, caller: Caller, job: Job) -> RunView:
        request = RunRequest.model_validate(job.request)
        common = self.common_fields(caller, job, real=request.real_model)
        return RunView(**common, **dict(request), schema_name=request.definition.name, result=job.result)

    async def summary(self, caller: Caller, job: Job) -> RunView:
        return await self.view(caller, replace(job, result=None))

    @classmethod
    def is_from_uploads(cls, job: Job) -> bool:
        return job.parent_id is None

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job:
        # Citations point into the text by the number of each character.
        return replace(job, result=traces.names.redact_value(job.result, same_length=True))


def _as_shown(asset: Asset, model: LanguageModel) -> Asset:
    """Raises BadInput if nothing would be left for a model that takes only text."""
    if model.sees or not asset.media:
        return asset
    if asset.is_scan or not asset.text:
        what = "It is a scan" if asset.is_scan else "It has no text"
        raise BadInput("no_vision_model", f"{what}, so it needs a model with vision. {VISION_REMEDY}")
    names = ", ".join(repr(each.name) for each in asset.media)
    note = f"The model takes only text, so it was not given {names}."
    return replace(asset, media=(), notes=(*asset.notes, note))


def _answer_key(request: RunRequest, model: LanguageModel) -> str:
    """Paid answers are stored under it, so a change to it needs a migration."""
    schema, options = request.definition.model_dump(exclude={"name"}), request.options.model_dump()
    schema["jsonSchema"].pop("title", None)
    question = [request.asset.upload_id, model.name, model.model, schema, options]
    return digest_of(json.dumps(question, sort_keys=True))


def _result(engine: Engine, reply: Reply, asset: Asset, model: LanguageModel) -> RunResult:
    """Blocks, and raises InvalidAnswer."""
    reading = engine.read(reply, asset)
    if not reading.annotations:
        causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in reading.skipped if n)
        raise InvalidAnswer(f"no part of it fits the schema and the asset ({causes or 'it is empty'})")
    # Only a search's photos have anyone known to be in them.
    media = [views.MediumView(**vars(m), photo_id=m.uuid if asset.names else None) for m in asset.media]
    shown = {"document_uuid": asset.uuid, "text": asset.text, "media": media, "notes": asset.notes}
    return RunResult(**dict(reading), **shown, model=model.name, model_id=model.model)


def _require_own(caller: Caller, schema_id: str | None) -> None:
    caller.require_entry()
    if schema_id in BUILT_IN:
        raise Forbidden("A built-in schema cannot be changed. Save a copy instead.", "built_in_schema")


KINDS = (Annotations,)
