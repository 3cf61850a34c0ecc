"""The steps of `sameframe annotate`: sending files, quoting the price, and showing or saving the results."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import typer
from rich.progress import track

from app.annotations import files, views
from app.annotations.batches import AnnotationBatches
from app.annotations.citations import citations_of, spelt
from app.annotations.schemas import BUILT_IN, AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.table import as_text, notes_of
from app.annotations.uploads import Upload
from app.annotations.views import AnnotationBatchSummary, AssetName, BatchQuote, ListedAsset, RunView
from app.chains.views import SearchView
from app.cli import job_commands as shared
from app.cli.client import Client, in_path
from app.cli.terminal import ExitCode, err, out, plain, print_json, read_file
from app.common.text import file_text, without_surrogates
from app.common.wording import count
from app.errors import BadInput, NotFound

_API = "/api/annotations"
_BATCHES = AnnotationBatches.path
_MAX_SCHEMA_BYTES = 500_000


def schema_field(typed: str) -> dict[str, object]:
    """The field of a request that names the schema, or holds it."""
    is_file = os.path.isfile(typed)  # noqa: PTH113  (Path raises for a name that is too long)
    if typed not in BUILT_IN and (is_file or typed.lower().endswith(".json")):
        return {"definition": read_schema(Path(typed))}
    return {"schema_id": typed}


def read_schema(file: Path) -> AnnotationSchema:
    return AnnotationSchema.model_validate_json(file_text(read_file(file, _MAX_SCHEMA_BYTES), str(file)))


def hop_of(client: Client, search_id: str, number: int | None) -> AssetName:
    """With no number, it is the whole chain."""
    if number is None:
        return AssetName(search_id=search_id)
    chain = client.get(f"/api/searches/{in_path(search_id)}", SearchView).chain
    if not chain or number > len(chain.hops):
        raise NotFound(f"That search has no hop {number}.")
    return AssetName(search_id=search_id, hop_id=chain.hops[number - 1].id)


def upload(client: Client, text: str, documents: Sequence[Path], media: Sequence[files.File]) -> AssetName:
    named = [(path.name, read_file(path, files.MAX_DOCUMENT_BYTES)) for path in documents]
    return AssetName(upload_id=client.upload(f"{_API}/uploads", media, Upload, text=text, documents=named).id)


def annotate_one(client: Client, new: views.NewRun, *, quote_only: bool, as_json: bool) -> None:
    try:
        quote = client.send(f"{_API}/quotes", new, views.Quote)
        price = "In the demo it is free." if quote.demo else f"It costs at most ${quote.most_usd:.4f}."
        (out if quote_only and not as_json else err).print(plain(price))
        if not quote_only:
            show_run(client, client.follow(Annotations, client.start(Annotations, new).id), as_json)
        elif as_json:
            print_json(quote)
    finally:
        if new.asset.upload_id:
            client.delete(f"{_API}/uploads/{new.asset.upload_id}")


def list_results(client: Client, limit: int, before: str | None, as_json: bool) -> None:
    def after(run: RunView | None, limit: int) -> list[RunView]:
        since = f"&before={run.created_at:%Y-%m-%dT%H:%M:%S.%fZ}" if run else ""
        return client.get(f"{_API}/runs?limit={limit}{since}", list[RunView])

    runs = after(client.get(f"{_API}/runs/{in_path(before)}", RunView) if before else None, limit)
    if as_json:
        typer.echo(f"[{','.join(each.model_dump_json(ensure_ascii=True) for each in runs)}]")
    else:
        folders = [] if before else client.get(f"{_BATCHES}?limit={limit}", list[AnnotationBatchSummary])
        for jobs, mark in ((runs, ""), (folders, "  (a folder)")):
            for job in jobs:
                day = f"{job.created_at:%Y-%m-%d %H:%M}"
                out.print(plain(f"{job.id}  {day}  {job.status:9}  {job.schema_name}{mark}"))
        if folders:
            err.print(plain("For a folder's table: sameframe annotate results ID --out FILE.csv", "dim"))
        elif not runs:
            err.print("There are no annotations to list.")
    if runs and after(runs[-1], 1):
        err.print(plain(f"For older runs: sameframe annotate results --before {runs[-1].id}", "dim"))


def show_run(client: Client, ended: RunView, as_json: bool) -> None:
    if as_json:
        print_json(ended)
    else:
        heading = f"{ended.schema_name}: {ended.status}, ${ended.spent.usd:.4f}, run {ended.id}"
        out.print(plain(heading, "bold"))
    if ended.error:
        err.print(plain(f"{ended.error.message} {ended.error.remedy}", "red"))
        raise typer.Exit(ExitCode.FAILED)
    if as_json or not (result := ended.result):
        return
    cells = client.get(f"{_API}/runs/{ended.id}/cells", list[views.Cell])
    headings = {medium.uuid: f"{medium.kind.capitalize()}: {medium.name}" for medium in result.media}
    for uuid, own in groupby(cells, lambda cell: cell.asset_uuid):
        out.print(plain(headings.get(uuid, "Document"), "bold"))
        for cell in own:
            _show_cell(cell)
    thoughts = (f"Thoughts: {each.thoughts.text}" for each in result.annotations if each.thoughts)
    demo = ["The demo's model follows a script, and the price is pretend."] if ended.demo else []
    for note in (*thoughts, *notes_of(result), result.notice, *demo):
        out.print(plain(note, "dim"))


def _show_cell(cell: views.Cell) -> None:
    value = "not stated" if cell.value is None else as_text(cell.value)
    out.print(plain(f"  {'.'.join(cell.keys)}: {value}" + f" ({cell.status})" * (cell.status != "unchecked")))
    for why in cell.justifications:
        for said in filter(None, (why["reasoning"], why["additional_evidence"])):
            out.print(plain(f"    {said}"))
        for cited in citations_of(why):
            doubt = "" if cited["supported"] else f" UNSUPPORTED. {cited['problem']}"
            out.print(plain(f"    > {spelt(cited)}{doubt}"))


class TableFile:
    """The file that `--out` names. Without `overwrite`, it is replaced only if nobody has edited it."""

    def __init__(self, client: Client, path: Path, *, overwrite: bool) -> None:
        """Raises BadInput now, before anything is paid, if the file may not be replaced."""
        shared.export_format(path, AnnotationBatches.formats)
        self.path = path
        self._client = client
        self._overwrite = overwrite
        self._check("Give --out another name, or add --overwrite to replace it.")

    def write(self, batch_id: str) -> None:
        # Again, since a folder can take an hour, and the file may be open in a spreadsheet meanwhile.
        self._check(f"For the new table: sameframe annotate results {batch_id} --out OTHER{self.path.suffix}")
        shared.save_export(self._client, AnnotationBatches, batch_id, self.path)
        (mark := self._mark()).parent.mkdir(exist_ok=True)
        mark.touch()

    def _check(self, remedy: str) -> None:
        is_empty = not self.path.is_file() or not self.path.stat().st_size
        if not (self._overwrite or is_empty or self._mark().exists()):
            problem = f"{self.path} has been edited, or is not a table that Sameframe wrote"
            raise BadInput("table_edited", f"{problem}, so it is left as it is. {remedy}")

    def _mark(self) -> Path:
        """A file that exists if a table with this very content was ever written, under any name."""
        content = read_file(self.path, self.path.stat().st_size)
        return self._client.settings.folder / "tables" / hashlib.sha256(content).hexdigest()


def annotate_folder(
    client: Client,
    folder: Path,
    request: Mapping[str, Any],
    *,
    table: TableFile | None,
    skip: Collection[Path],
    quote_only: bool,
    as_json: bool,
) -> None:
    """`request` is a `NewAnnotationBatch` without its assets. Files in `skip` are no assets."""
    try:
        paths = {_shown(path.relative_to(folder)): path for path in _files_under(folder, skip)}
    except NotADirectoryError:
        raise BadInput("bad_file", f"{folder} is not a folder. For one document, use --text-file.") from None
    except OSError as error:
        raise BadInput("bad_file", f"{folder} cannot be read: {error.strerror}.") from None
    sizes = {name: path.stat().st_size if path.is_file() else 0 for name, path in paths.items()}
    found = files.find_assets(sizes)
    # A quote for no uploads shows what is wrong with the schema or the budget before any file is sent.
    trial = views.NewAnnotationBatch(**request, assets=[ListedAsset(name="trial", problem="It is empty.")])
    client.send(f"{_BATCHES}/quotes", trial, BatchQuote)

    err.print(plain(f"Reading {count(len(found), 'asset')} in {folder}.", "dim"))
    meter = track(found, "Reading", console=err, transient=True, disable=not err.is_terminal)
    new = views.NewAnnotationBatch(**request, assets=[_upload_asset(client, each, paths) for each in meter])
    quote = client.send(f"{_BATCHES}/quotes", new, BatchQuote)
    (out if quote_only and not as_json else err).print(plain(_price(quote, new.usd)))
    if not quote_only:
        _run(client, new, table, as_json=as_json)
    for asset in (asset for asset in new.assets if asset.problem):
        err.print(plain(f"{asset.name}: {asset.problem}", "yellow"))
    if as_json:
        print_json(quote)


def _files_under(folder: Path, skip: Collection[Path], *, follow_links: bool = True) -> Iterator[Path]:
    """A link inside a subfolder could lead in a circle, so it is given as a file, as a locked folder is."""
    for path in folder.iterdir():
        if files.is_hidden(path.name) or Path(os.path.realpath(path)) in skip:
            continue
        if path.is_dir() and os.access(path, os.R_OK | os.X_OK) and (follow_links or not path.is_symlink()):
            yield from _files_under(path, skip, follow_links=False)
        else:
            yield path


def _shown(path: Path) -> str:
    """macOS stores accents apart from their letters, and on Linux a name need not be text at all."""
    return unicodedata.normalize("NFC", without_surrogates(path.as_posix()))


def _upload_asset(client: Client, asset: files.FolderAsset, paths: Mapping[str, Path]) -> ListedAsset:
    odd = (f"{name!r} is not a file that can be opened." for name in asset.paths if not paths[name].is_file())
    if problem := asset.problem or next(odd, None):
        return ListedAsset(name=asset.name, problem=problem)
    try:
        named = [(name.removeprefix(f"{asset.name}/"), paths[name].read_bytes()) for name in asset.paths]
    except OSError as error:
        return ListedAsset(name=asset.name, problem=f"It cannot be read: {error.strerror}.")
    listed = client.upload(f"{_BATCHES}/assets", named, ListedAsset, name=asset.name)
    return listed.model_copy(update={"notes": (*listed.notes, *asset.notes)})


def _price(quote: BatchQuote, usd: float | None) -> str:
    counts = f"{quote.to_read} to annotate, {quote.already_read} done already, {quote.unreadable} unreadable."
    if quote.demo:
        return f"{counts} In the demo it is free."
    once = quote.most_usd_for_one_call_each
    if usd is not None and usd < once:
        return f"{counts} All of it would cost at most ${once:.4f}, and it stops at the budget of ${usd:g}."
    return f"{counts} It costs at most ${once:.4f}, or ${quote.most_usd:.4f} if answers are lost."


def _run(client: Client, new: views.NewAnnotationBatch, table: TableFile | None, *, as_json: bool) -> None:
    """It ends the command."""
    started = client.start(AnnotationBatches, new)
    if client.settings.demo and not started.demo:
        err.print(plain("Your own model reads these files, so its answers and its price are real.", "yellow"))
    ended = shared.follow_batch(client, AnnotationBatches, started, _show_row)
    statuses = [row.status for row in ended.rows]
    if as_json:
        print_json(ended)
    else:
        shared.show_totals(ended, statuses)
        out.print(plain(views.NOTICE, "dim"))
    shared.explain_ending(ended, statuses)
    has_answers = "done" in statuses
    if table and shared.may_write(table.path, ended, has_answers, f"sameframe annotate results {ended.id}"):
        table.write(ended.id)
    raise shared.exit_with(ended, ExitCode.OK if has_answers else ExitCode.FAILED)


def _show_row(data: str) -> None:
    row = views.AssetRowEvent.model_validate_json(data).row
    said = (f"{row.file}: {row.status}.", row.problem, *row.notes)
    shared.show_ended_row(row.number, row.status, " ".join(filter(None, said)))
