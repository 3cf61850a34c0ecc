"""A batch's results as a table. The schema sets the columns, so nothing that a model says can add one."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from app.annotations.citations import JUSTIFICATION_SUFFIX, citations_of, spelt
from app.annotations.dialects import Schema
from app.annotations.schemas import justification_prompts
from app.annotations.sections import DOCUMENT, options_of
from app.annotations.views import NOTICE, AssetRow, BatchRequest, MediumResult, ResultRow, RunResult

_DEMO_NOTICE = "This is a demo: the answers are placeholders."

Cells = Iterator[tuple[str, object]]


def result_row(row: AssetRow, result: RunResult | None, *, demo: bool) -> ResultRow:
    notice = f"{NOTICE} {_DEMO_NOTICE}" if demo else NOTICE
    if result is None:
        return ResultRow(**dict(row), notice=notice)
    values = {annotation.asset_uuid: annotation.value for annotation in result.annotations}
    names = {medium.uuid: repr(medium.name) for medium in result.media}
    gaps = (f"The model gave no usable answer for {names.get(u, 'the document')}." for u in result.unanswered)

    def media(kind: str) -> tuple[MediumResult, ...]:
        of_kind = (medium for medium in result.media if medium.kind == kind)
        return tuple(MediumResult(file=m.name, uuid=m.uuid, value=values.get(m.uuid)) for m in of_kind)

    return ResultRow(
        **dict(row) | {"notes": tuple(dict.fromkeys((*row.notes, *result.notes, *gaps)))},
        document=values.get(result.document_uuid),
        images=media("image"),
        audio=media("audio"),
        thoughts=next((each.thoughts.text for each in result.annotations if each.thoughts), None),
        notice=notice,
    )


def table_of(request: BatchRequest, rows: Sequence[ResultRow]) -> list[dict[str, object]]:
    """A row for each asset, and a set of columns for each of its images and clips. Blocks."""
    sections = request.definition.sections()
    justified = justification_prompts(request.definition, sections, request.options)
    most_images, most_clips = max(len(row.images) for row in rows), max(len(row.audio) for row in rows)

    def cells(row: ResultRow) -> Cells:
        yield from {"file": row.file, "status": row.status, "problem": row.problem}.items()
        fields = _Fields(justified, {medium.uuid: medium.file for medium in (*row.images, *row.audio)})
        if DOCUMENT in sections:
            yield from fields.of(sections[DOCUMENT], row.document, DOCUMENT, DOCUMENT)
        for kind, media, most in (("image", row.images, most_images), ("audio", row.audio, most_clips)):
            for number in range(most):
                medium, column = media[number] if number < len(media) else None, f"{kind}_{number + 1}"
                yield column, medium and medium.file
                if section := sections.get(f"per_{kind}"):
                    yield from fields.of(section, medium and medium.value, f"per_{kind}", column)
        if request.options.include_thoughts:
            yield "thoughts", row.thoughts
        yield from {"notes": " ".join(row.notes), "usd": row.usd, "run_id": row.run_id}.items()
        yield "notice", row.notice

    return [dict(cells(row)) for row in rows]


class _Fields:
    """Spreads a value over columns. It gives the same columns for any value, None included."""

    def __init__(self, justified: Collection[str], files: Mapping[str, str]) -> None:
        self._justified = justified
        self._files = files

    def of(self, schema: Schema, value: object, path: str, column: str) -> Cells:
        given = value if isinstance(value, dict) else {}
        members = {
            name: part for one in options_of(schema) for name, part in one.get("properties", {}).items()
        }
        for name, member in members.items():
            if _has_only_named_fields(member):
                yield from self.of(member, given.get(name), f"{path}.{name}", f"{column}.{name}")
            else:
                yield f"{column}.{name}", _cell(given.get(name))
            if f"{path}.{name}" in self._justified:
                yield from self._why(given.get(name + JUSTIFICATION_SUFFIX) or {}, f"{column}.{name}")
        if not _has_only_named_fields(schema):
            others = {k: v for k, v in given.items() if k.removesuffix(JUSTIFICATION_SUFFIX) not in members}
            yield f"{column}.*", _cell(others or None)

    def _why(self, justification: Mapping[str, Any], column: str) -> Cells:
        said = (justification.get(part) for part in ("reasoning", "additional_evidence"))
        citations = citations_of(justification)
        held = sum(citation["supported"] for citation in citations)
        yield f"{column}.justification", " ".join(filter(None, said))
        yield f"{column}.citations", "\n".join(map(self._citation, citations))
        yield f"{column}.citations_held", f"{held} of {len(citations)}" if citations else None

    def _citation(self, citation: Mapping[str, Any]) -> str:
        file = self._files.get(citation["asset_uuid"])
        what = f"{spelt(citation)} in {file}" if file else spelt(citation)
        return f"Held: {what}" if citation["supported"] else f"Not held: {what}. {citation['problem']}"


def _has_only_named_fields(schema: Schema) -> bool:
    options = [option for option in options_of(schema) if option.get("type") != "null"]
    return bool(options) and all(
        one.get("properties") and "additionalProperties" not in one for one in options
    )


def _cell(value: object) -> object:
    if value is None or (isinstance(value, str | int | float) and not isinstance(value, bool)):
        return value
    if isinstance(value, list) and all(isinstance(item, str) and ";" not in item for item in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)
