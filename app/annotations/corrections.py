"""The cells of a result, and what a person has said of each.

A correction belongs to the files or the hop that it is about, and not to a run, so a new run has it too.
It holds the value that the person stands by. If the model's is the same, the cell is accepted.
"""

import asyncio
import json
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from app.annotations.citations import JUSTIFICATION_SUFFIX, citations_of
from app.annotations.dialects import Schema, fits
from app.annotations.schemas import AnnotationSchema
from app.annotations.sections import DOCUMENT, has_only_named_fields, named_fields, without_ours
from app.annotations.views import Cell, CellValue, NewCorrection, RunResult
from app.errors import BadInput, Conflict, NotFound
from app.store import Job
from app.store.documents import Documents
from app.store.redaction import Traces
from app.store.sql import Json

_KIND = "annotation_correction"
_EVERY_ONE = 1_000_000


class _Correction(CellValue):
    subject: str
    json_schema: Schema
    schema_name: str
    run_id: str
    on_search: bool

    def is_of(self, cell: Cell, job: Job) -> bool:
        """It outlives a new name for its schema, or new words for its field, but not both at once."""
        same = self.schema_name == job.request["definition"]["name"] or self.json_schema == cell.json_schema
        return same and (self.column, self.file) == (cell.column, cell.file)


class Corrections:
    """They never expire. Each `job` is a run."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    async def cells(self, job: Job) -> list[Cell]:
        if not job.result:
            raise Conflict("no_result", "That run has no result.")
        return (await self.cells_of_each(job.owner, [job]))[0]

    async def cells_of_each(self, owner: str, jobs: Sequence[Job]) -> list[list[Cell]]:
        stored = (await self._about(owner, [_subject(job)[0] for job in jobs])).values()
        return await asyncio.to_thread(lambda: [_corrected(job, stored) for job in jobs])

    async def change(self, job: Job, column: str, new: NewCorrection | None) -> list[Cell]:
        """With no correction, the cell goes back to the model's value, unchecked."""
        if not (cell := next((each for each in await self.cells(job) if each.column == column), None)):
            raise NotFound("The run has no such cell.")
        subject, goes_with = _subject(job)
        stored = await self._about(job.owner, [subject])
        if new:
            is_allowed = new.value is None or fits(new.value, cell.json_schema)
            if not is_allowed or without_ours(new.value) != new.value:
                raise BadInput("bad_value", f"That does not fit the field: {json.dumps(cell.json_schema)}")
            about = {"schema_name": job.request["definition"]["name"], "on_search": bool(job.parent_id)}
            correction = _Correction(**vars(cell) | about | vars(new), subject=subject, run_id=job.id)
            await self._documents.put(_KIND, job.owner, correction, name=subject, job_id=goes_with)
        for id_ in (id_ for id_, older in stored.items() if older.is_of(cell, job)):
            await self._documents.delete(_KIND, id_, job.owner)
        return await self.cells(job)

    async def delete_about(self, owner: str, upload_ids: Collection[str]) -> None:
        for id_ in await self._about(owner, upload_ids):
            await self._documents.delete(_KIND, id_, owner)

    async def _about(self, owner: str, subjects: Collection[str]) -> dict[str, _Correction]:
        """By id, newest first."""
        found = await self._documents.find(_KIND, owner, names=subjects, limit=_EVERY_ONE)
        return {each.id: _Correction.model_validate(each.data) for each in found}


def _corrected(job: Job, stored: Collection[_Correction]) -> list[Cell]:
    cells, own = list(_cells_of(job)), [each for each in stored if each.subject == _subject(job)[0]]
    for place, cell in enumerate(cells):
        if newest := next((each for each in own if each.is_of(cell, job)), None):
            status = "accepted" if newest.value == cell.model_value else "corrected"
            cells[place] = cell.model_copy(update={"value": newest.value, "status": status})
    return cells


def _subject(job: Job) -> tuple[str, str | None]:
    """What a run is about, and the job that its corrections are deleted with. A batch deletes its own."""
    asset = job.request["asset"]
    if asset["searchId"]:
        return f"{asset['searchId']} {asset['hopId']}", asset["searchId"]
    return (asset["uploadId"], None) if job.batch_id else (job.id, job.id)


@lru_cache(maxsize=8)
def _sections(definition: str) -> dict[str, Schema]:
    return AnnotationSchema.model_validate_json(definition).sections()


def _cells_of(job: Job) -> Iterator[Cell]:
    """As the model answered. What it did not answer has its cells too, for a person to fill in. Blocks."""
    result, sections = RunResult.model_validate(job.result), _sections(json.dumps(job.request["definition"]))
    values = {annotation.asset_uuid: annotation.value for annotation in result.annotations}
    entries: list[tuple[str, str, str, str | None]] = [(DOCUMENT, DOCUMENT, result.document_uuid, None)]
    for kind in ("image", "audio"):
        media = enumerate((medium for medium in result.media if medium.kind == kind), 1)
        entries += [(f"per_{kind}", f"{kind}_{number}", each.uuid, each.name) for number, each in media]
    for section, prefix, uuid, file in (entry for entry in entries if entry[0] in sections):
        for keys, schema, value, justifications in leaves(sections[section], values.get(uuid)):
            yield Cell(
                column=".".join((prefix, *keys)),
                file=file,
                value=without_ours(value),
                model_value=without_ours(value),
                unsupported=not all(c["supported"] for why in justifications for c in citations_of(why)),
                keys=keys,
                asset_uuid=uuid,
                json_schema=schema,
                justifications=justifications,
            )


def leaves(
    schema: Schema, value: Any = None, keys: tuple[str, ...] = (), above: Sequence[Json] = ()
) -> Iterator[tuple[tuple[str, ...], Schema, Any, list[Json]]]:
    """Each field that is no group: its keys, schema and value, and the justifications that bear on it."""
    given, named = value if isinstance(value, dict) else {}, named_fields(schema)
    for name in dict.fromkeys([*named, *without_ours(given)]):
        field = named.get(name) or schema.get("additionalProperties") or {}
        whys = [*above, *filter(None, [given.get(name + JUSTIFICATION_SUFFIX)])]
        if has_only_named_fields(field):
            yield from leaves(field, given.get(name), (*keys, name), whys)
        else:
            yield (*keys, name), field, given.get(name), [*whys, *_justifications_in(given.get(name))]


def _justifications_in(value: Any) -> Iterator[Json]:
    for key, part in value.items() if isinstance(value, dict) else ():
        yield from [part] if key.endswith(JUSTIFICATION_SUFFIX) else _justifications_in(part)
    for item in value if isinstance(value, list) else ():
        yield from _justifications_in(item)


def _forget(data: Json, traces: Traces, namesakes: Collection[str]) -> Json | None:
    """As for a run: what is said of a search loses their name, but a user's files are the user's own."""
    if traces.holds_an_id(data):
        return None
    return traces.names.redact_value(data, namesakes) if data["onSearch"] else data


FORGET_IN_DOCUMENT = (_KIND, _forget)
