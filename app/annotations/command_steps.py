"""The steps of `sameframe annotate`: sending files, quoting the price, and showing or saving the results."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer
from rich.progress import track

from app.annotations import files, views
from app.annotations.batches import AnnotationBatches
from app.annotations.citations import JUSTIFICATION_SUFFIX, citations_of, spelt
from app.annotations.schemas import BUILT_IN, AnnotationSchema
from app.annotations.service import Annotations
from app.annotations.uploads import Upload
from app.annotations.views import AssetName, BatchQuote, ListedAsset, RunView
from app.chains.views import SearchView
from app.cli import job_commands as shared
from app.cli.client import Client, in_path
from app.cli.terminal import ExitCode, err, out, plain, print_json, read_file
from app.common.text import file_text, without_surrogates
from app.common.wording import count
from app.errors import BadInput, NotFound, SameframeError
from app.jobs.batching import check_row_count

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
    text = text or files.joined_text(named)
    return AssetName(upload_id=client.upload(f"{_API}/uploads", media, Upload, text=text).id)


def annotate_one(client: Client, new: views.NewRun, *, quote_only: bool, as_json: bool) -> None:
    try:
        quote = client.send(f"{_API}/quotes", new, views.Quote)
        price = "In the demo it is free." if quote.demo else f"It costs at most ${quote.most_usd:.4f}."
        (out if quote_only and not as_json else err).print(plain(price))
        if not quote_only:
            show_run(client.follow(Annotations, client.start(Annotations, new).id), as_json)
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
        folders = (
            [] if before else client.get(f"{_BATCHES}?limit={limit}", list[views.AnnotationBatchSummary])
        )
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


def show_run(ended: RunView, as_json: bool) -> None:
    if as_json:
        print_json(ended)
    else:
        out.print(
            plain(f"{ended.schema_name}: {ended.status}, ${ended.spent.usd:.4f}, run {ended.id}", "bold")
        )
    if ended.error:
        err.print(plain(f"{ended.error.message} {ended.error.remedy}", "red"))
        raise typer.Exit(ExitCode.FAILED)
    if as_json or not (result := ended.result):
        return
    names = {medium.uuid: f"{medium.kind.capitalize()}: {medium.name}" for medium in result.media}
    for annotation in result.annotations:
        out.print(plain(names.get(annotation.asset_uuid, "Document"), "bold"))
        for line in _lines(annotation.value, "  "):
            out.print(plain(line))
        if annotation.thoughts:
            out.print(plain(f"  Thoughts: {annotation.thoughts.text}", "dim"))
    gaps = (f"No usable answer for {names.get(uuid, 'the document')}." for uuid in result.unanswered)
    demo = ["The demo's model follows a script, and the price is pretend."] if ended.demo else []
    for note in (*result.notes, *gaps, result.notice, *demo):
        out.print(plain(note, "dim"))


def _lines(value: Mapping[str, Any], indent: str) -> Iterator[str]:
    for name, member in value.items():
        items = member if isinstance(member, list) else [member]
        if name.endswith(JUSTIFICATION_SUFFIX):
            yield from (f"{indent}  {line}" for line in _justification(member))
        elif any(isinstance(item, dict) for item in items):
            for item in items:
                yield f"{indent}{name}:"
                yield from _lines(item, f"{indent}  ") if isinstance(item, dict) else [f"{indent}  {item}"]
        else:
            spelt = ("not stated" if item is None else str(item) for item in items)
            yield f"{indent}{name}: {', '.join(spelt)}"


def _justification(why: Mapping[str, Any]) -> Iterator[str]:
    yield from filter(None, (why["reasoning"], why["additional_evidence"]))
    for cited in citations_of(why):
        yield f"> {spelt(cited)}" + ("" if cited["supported"] else f" UNSUPPORTED. {cited['problem']}")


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
    if not (found := files.find_assets(sizes)):
        raise BadInput("nothing_to_annotate", f"{folder} has no files.")
    check_row_count(len(found), "assets")
    # A quote for no uploads shows what is wrong with the schema or the budget before any file is sent.
    trial = views.NewAnnotationBatch(**request, assets=[ListedAsset(name="trial", problem="It is empty.")])
    client.send(f"{_BATCHES}/quotes", trial, BatchQuote)

    assets: list[ListedAsset] = []
    try:
        err.print(plain(f"Reading {count(len(found), 'asset')} in {folder}.", "dim"))
        for each in track(found, "Reading", console=err, transient=True, disable=not err.is_terminal):
            assets.append(_upload_asset(client, each, paths))
        new = views.NewAnnotationBatch(**request, assets=assets)
        quote = client.send(f"{_BATCHES}/quotes", new, BatchQuote)
        (out if quote_only and not as_json else err).print(plain(_price(quote, new.usd)))
        if not quote_only:
            _run(client, new, table, as_json=as_json)
        for asset in assets:
            if asset.problem:
                err.print(plain(f"{asset.name}: {asset.problem}", "yellow"))
        if as_json:
            print_json(quote)
    finally:
        for upload_id in {asset.upload_id for asset in assets if asset.upload_id}:
            with suppress(SameframeError):  # One that an unfinished batch needs expires by itself.
                client.delete(f"{_BATCHES}/assets/{upload_id}")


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
    once = quote.most_usd_for_one_call_each
    if usd is not None and usd < once:
        return (
            f"{counts} All of it would cost at most ${once:.4f}, and it will stop at the budget of ${usd:g}."
        )
    return f"{counts} It costs at most ${once:.4f}, or ${quote.most_usd:.4f} if answers are lost."


def _run(client: Client, new: views.NewAnnotationBatch, table: TableFile | None, *, as_json: bool) -> None:
    """It ends the command."""
    if client.settings.demo:
        err.print(plain("Your own model reads these files, so its answers and its price are real.", "yellow"))
    ended = shared.follow_batch(client, AnnotationBatches, client.start(AnnotationBatches, new), _show_row)
    statuses = [row.status for row in ended.rows]
    if as_json:
        print_json(ended)
    else:
        shared.show_totals(ended, statuses)
        out.print(plain(views.NOTICE, "dim"))
    shared.explain_ending(ended, statuses)
    if table and shared.may_write(
        table.path, ended, "done" in statuses, f"sameframe annotate results {ended.id}"
    ):
        table.write(ended.id)
    raise shared.exit_with(ended, ExitCode.OK if "done" in statuses else ExitCode.FAILED)


def _show_row(data: str) -> None:
    row = views.AssetRowEvent.model_validate_json(data).row
    said = (f"{row.file}: {row.status}.", row.problem, *row.notes)
    shared.show_ended_row(row.number, row.status, " ".join(filter(None, said)))
