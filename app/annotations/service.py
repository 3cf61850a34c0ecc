"""What a caller can do with annotations. Schemas, uploads and runs are private to their owner."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from app.annotations.annotator import MAX_BYTES_A_PAGE, MAX_CALLS, Annotator
from app.annotations.engine import Engine
from app.annotations.schemas import BUILT_IN, AnnotationSchema, RunOptions
from app.annotations.uploads import Upload, Uploads
from app.annotations.views import AssetName, NewRun, Quote, RunRequest, RunView, SchemaView
from app.budget import Budgets
from app.chains.service import Searches
from app.common.callers import Caller, ClientRateLimiter
from app.common.llm import Asset, LanguageModel, Medium
from app.errors import BadInput, Conflict, Forbidden, NotFound
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending, Run
from app.search.results import Answer
from app.store import Job
from app.store.redaction import Traces
from app.wiring import Product

MAX_SCHEMAS = 100

_CHECKS_A_MINUTE = 60
_SCHEMA = "annotation_schema"


class Annotations(JobKind[NewRun, RunView]):
    name, plural, path = "annotation", "annotations", "/api/annotations/runs"
    request_type = NewRun
    view_type = RunView
    page_size = 50
    private = True
    pool_size = 4

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._documents = product.store.documents
        self._searches = product.service(Searches)
        self._demo = product.settings.demo
        self.uploads = Uploads(self._documents, product.settings.searches_per_hour)
        self.annotator = Annotator(product, self.uploads)
        # It costs no money, but building a schema costs the processor.
        self._checks = ClientRateLimiter(_CHECKS_A_MINUTE, 60, "schema checks a minute")

    async def run(self, run: Run) -> Ending:
        return await self.annotator(run)

    async def schemas(self, caller: Caller) -> list[SchemaView]:
        caller.require_entry()
        found = await self._documents.find(_SCHEMA, caller.owner, limit=MAX_SCHEMAS)
        saved = {document.id: AnnotationSchema.model_validate(document.data) for document in found}
        return [_schema_view(*entry) for entry in {**BUILT_IN, **saved}.items()]

    async def schema(self, caller: Caller, schema_id: str) -> SchemaView:
        return _schema_view(schema_id, await self._definition(caller, schema_id))

    async def save_schema(
        self, caller: Caller, schema: AnnotationSchema, schema_id: str | None = None
    ) -> SchemaView:
        """With an id, replace that schema. Raises BadInput with the cause."""
        _require_own(caller, schema_id)
        self._checks.take(caller.client)
        await asyncio.to_thread(Engine, schema)
        if schema_id:
            await self._definition(caller, schema_id)
        elif (await self._documents.usage(_SCHEMA, caller.owner))[0] >= MAX_SCHEMAS:
            raise BadInput("too_many_schemas", f"You have {MAX_SCHEMAS} schemas already. Delete one first.")
        saved = await self._documents.put(_SCHEMA, caller.owner, schema, id=schema_id, name=schema.name)
        return _schema_view(saved.id, schema)

    async def delete_schema(self, caller: Caller, schema_id: str) -> None:
        _require_own(caller, schema_id)
        if not await self._documents.delete(_SCHEMA, schema_id, caller.owner):
            raise NotFound("There is no such schema.")

    async def upload(self, caller: Caller, text: str, files: Sequence[tuple[str, bytes]]) -> Upload:
        """Keep a document with its images and clips, each given as a name and bytes."""
        self.require_model(caller)
        if not text.strip() and not files:
            raise BadInput("nothing_to_annotate", "Give some text, or at least one file.")
        return await self.uploads.add(caller, text, files)

    async def quote(self, caller: Caller, new: NewRun) -> Quote:
        """What `start` could cost at most. It refuses what `start` would, and spends nothing."""
        request, usd = await self._priced(caller, new)
        demo = self._demo and not request.real_model
        return Quote(most_usd_per_call=round(usd, 6), most_usd=round(usd * MAX_CALLS, 6), demo=demo)

    async def prepare(self, caller: Caller, new: NewRun, source_id: str | None) -> Prepared:
        request, most_usd = await self._priced(caller, new)
        if new.usd is not None and new.usd < most_usd:
            message = f"The call may cost ${most_usd:.4f}, which is more than the budget of ${new.usd:g}."
            raise BadInput("budget_too_small", message)
        return Prepared(request, self.budgets(new.usd), new.asset.search_id, most_usd)

    def budgets(self, usd: float | None = None) -> Budgets:
        return self._jobs.lowered(budgets_for(MAX_CALLS, usd))

    def require_model(self, caller: Caller, search_id: str | None = None) -> LanguageModel:
        """As `Annotator.model_for`, if this caller may use that model."""
        caller.require_entry()
        model = self.annotator.model_for(search_id)
        if self._demo and not search_id:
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
        with suppress(NotFound):
            return await self._definition(caller, id_or_name)
        ids = [
            each.id for each in await self.schemas(caller) if each.name.casefold() == id_or_name.casefold()
        ]
        if len(ids) > 1:
            message = f"More than one schema is called {id_or_name!r}. Give its id: {', '.join(ids)}."
            raise BadInput("ambiguous_schema", message)
        if not ids:
            raise NotFound("There is no such schema. Give the id or the name of one that is listed.")
        return await self._definition(caller, ids[0])

    async def _definition(self, caller: Caller, schema_id: str) -> AnnotationSchema:
        caller.require_entry()
        if schema_id in BUILT_IN:
            return BUILT_IN[schema_id]
        if not (found := await self._documents.get(_SCHEMA, schema_id, caller.owner)):
            raise NotFound("There is no such schema.")
        return AnnotationSchema.model_validate(found.data)

    async def _priced(self, caller: Caller, new: NewRun) -> tuple[RunRequest, float]:
        """The job's request, and the most that one call for it can cost."""
        model = self.require_model(caller, new.asset.search_id)
        definition, engine = await self.engine(caller, new.schema_id, new.definition, new.options)
        photo_ids = await self._photo_ids(new.asset)
        if new.asset.upload_id:
            asset = (await self.uploads.describe(caller.owner, new.asset.upload_id)).asset()
        else:
            # No page has been fetched yet, so each is priced at its longest.
            text = new.asset.text or "." * (MAX_BYTES_A_PAGE + 2) * len(photo_ids)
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
        search = await self._searches.job(asset.search_id)
        if not search.result or not (chain := (answer := Answer.model_validate(search.result)).chain):
            raise Conflict("no_chain", "That search has not found a chain, so there is nothing to annotate.")
        if not asset.hop_id:
            return tuple(dict.fromkeys(hop.photo.id for hop in chain.hops))
        for hop in (hop for each in (chain, *answer.alternatives) for hop in each.hops):
            if hop.id == asset.hop_id:
                return (hop.photo.id,)
        raise NotFound("That search has no such hop.")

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


def _schema_view(schema_id: str, schema: AnnotationSchema) -> SchemaView:
    return SchemaView(**dict(schema), id=schema_id, built_in=schema_id in BUILT_IN)


def _require_own(caller: Caller, schema_id: str | None) -> None:
    caller.require_entry()
    if schema_id in BUILT_IN:
        raise Forbidden("A built-in schema cannot be changed. Save a copy instead.", "built_in_schema")


KINDS = (Annotations,)
