"""A batch's results as a table. The schema sets the columns, so nothing that a model says can add one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from app.annotations.citations import JUSTIFICATION_SUFFIX, citations_of, spelt
from app.annotations.dialects import Schema
from app.annotations.schemas import justification_prompts
from app.annotations.sections import DOCUMENT, has_only_named_fields, named_fields, options_of
from app.annotations.views import NOTICE, AssetRow, BatchRequest, Cell, MediumResult, ResultRow, RunResult
from app.common.wording import count
from app.store import Job

_DEMO_NOTICE = "This is a demo: the files are invented, and the answers follow a script."

Row = dict[str, object]
Cells = Iterator[tuple[str, object]]


def result_row(row: AssetRow, run: Job | None, cells: Sequence[Cell], *, demo: bool) -> ResultRow:
    """With each corrected value in the place of the model's."""
    notice = f"{NOTICE} {_DEMO_NOTICE}" if demo else NOTICE
    if run is None:
        return ResultRow(**dict(row), notice=notice)
    result = RunResult.model_validate(run.result)
    values = {each.asset_uuid: each.model_dump()["value"] for each in result.annotations}
    for cell in (cell for cell in cells if cell.status == "corrected"):
        group = values.setdefault(cell.asset_uuid, {})
        for key in cell.keys[:-1]:
            group[key] = group.get(key) or {}
            group = group[key]
        group[cell.keys[-1]] = cell.value

    def media(kind: str) -> tuple[MediumResult, ...]:
        of_kind = (medium for medium in result.media if medium.kind == kind)
        return tuple(MediumResult(file=m.name, uuid=m.uuid, value=values.get(m.uuid)) for m in of_kind)

    return ResultRow(
        **dict(row) | {"notes": notes_of(result, row.notes)},
        document=values.get(result.document_uuid),
        images=media("image"),
        audio=media("audio"),
        thoughts=next((each.thoughts.text for each in result.annotations if each.thoughts), None),
        notice=notice,
        model=result.model_id or result.model,
        cells=cells,
    )


def notes_of(result: RunResult, others: Sequence[str] = ()) -> tuple[str, ...]:
    names = {medium.uuid: repr(medium.name) for medium in result.media}
    gaps = (f"The model gave no usable answer for {names.get(u, 'the document')}." for u in result.unanswered)
    return tuple(dict.fromkeys((*others, *result.notes, *gaps)))


class Table:
    """A row for each asset, and a set of columns for each of its images and clips. Building it blocks."""

    def __init__(self, request: BatchRequest, results: Sequence[ResultRow], *, with_sheets: bool) -> None:
        """`with_sheets` gives each list of objects rows of its own."""
        self.sheets: dict[str, list[Row]] = defaultdict(list)
        self._with_sheets = with_sheets
        self._sections = request.definition.sections()
        self._justified = justification_prompts(request.definition, self._sections, request.options)
        self._thoughts = request.options.include_thoughts
        self._most_images = max(len(row.images) for row in results)
        self._most_clips = max(len(row.audio) for row in results)
        self.rows = [dict(self._row(row)) for row in results]

    def _row(self, row: ResultRow) -> Cells:
        yield from {"file": row.file, "status": row.status, "problem": row.problem}.items()
        if DOCUMENT in self._sections:
            yield from self._fields(row, self._sections[DOCUMENT], row.document, DOCUMENT, DOCUMENT)
        kinds = ("image", row.images, self._most_images), ("audio", row.audio, self._most_clips)
        for kind, media, most in kinds:
            for number in range(most):
                medium, column = media[number] if number < len(media) else None, f"{kind}_{number + 1}"
                yield column, medium and medium.file
                if section := self._sections.get(f"per_{kind}"):
                    yield from self._fields(row, section, medium and medium.value, f"per_{kind}", column)
        if self._thoughts:
            yield "thoughts", row.thoughts
        yield from {"notes": " ".join(row.notes), "usd": row.usd, "run_id": row.run_id}.items()
        yield from {"notice": row.notice, "model": row.model}.items()
        for status in ("accepted", "corrected"):
            yield status, as_text([cell.column for cell in row.cells if cell.status == status])
        replaced = {cell.column: cell.model_value for cell in row.cells if cell.status == "corrected"}
        yield "model_values", as_text(replaced or None)

    def _fields(self, row: ResultRow, schema: Schema, value: object, path: str, column: str) -> Cells:
        """It gives the same columns for any value, None included."""
        given, fields = value if isinstance(value, dict) else {}, named_fields(schema)
        for name, field in fields.items():
            where = f"{path}.{name}", f"{column}.{name}"
            items: Schema = next((option["items"] for option in options_of(field) if "items" in option), {})
            if has_only_named_fields(field):
                yield from self._fields(row, field, given.get(name), *where)
            elif self._with_sheets and has_only_named_fields(items) and isinstance(given.get(name), list):
                self._add_rows(row, items, given[name], *where)
                yield where[1], count(len(given[name]), "row") + " on its own sheet"
            else:
                yield where[1], as_text(given.get(name))
            if where[0] in self._justified:
                yield from _why(row, given.get(name + JUSTIFICATION_SUFFIX) or {}, where[1])
        if not has_only_named_fields(schema):
            others = {k: v for k, v in given.items() if k.removesuffix(JUSTIFICATION_SUFFIX) not in fields}
            yield f"{column}.*", as_text(others or None)

    def _add_rows(self, row: ResultRow, schema: Schema, items: list[object], path: str, column: str) -> None:
        status = next((c.status for c in row.cells if f"{column}.".startswith(f"{c.column}.")), "unchecked")
        for number, item in enumerate(items, 1):
            cells = self._fields(row, schema, item, path, prefix := f"{column}.{number}")
            own = {name.removeprefix(prefix): cell for name, cell in cells}
            about = {"file": row.file, "column": column, "item": number, "status": status, "model": row.model}
            self.sheets[path].append(about | {column.rpartition(".")[2] + name: own[name] for name in own})


def _why(row: ResultRow, justification: Mapping[str, Any], column: str) -> Cells:
    said = (justification.get(part) for part in ("reasoning", "additional_evidence"))
    citations, files = citations_of(justification), {m.uuid: m.file for m in (*row.images, *row.audio)}
    held, lines = sum(citation["supported"] for citation in citations), []
    for citation in citations:
        what = " in ".join(filter(None, (spelt(citation), files.get(citation["asset_uuid"]))))
        lines.append(f"Held: {what}" if citation["supported"] else f"Not held: {what}. {citation['problem']}")
    yield f"{column}.justification", " ".join(filter(None, said))
    yield f"{column}.citations", "\n".join(lines)
    yield f"{column}.citations_held", f"{held} of {len(citations)}" if citations else None


def as_text(value: object) -> object:
    """But a number stays a number, and null stays empty."""
    if value is None or (isinstance(value, str | int | float) and not isinstance(value, bool)):
        return value
    if isinstance(value, list) and all(isinstance(item, str) and ";" not in item for item in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)
