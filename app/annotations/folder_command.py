"""`sameframe annotate run SCHEMA FOLDER`: uploads each asset, quotes the price, and writes the table."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.progress import track

from app.annotations.batches import AnnotationBatches
from app.annotations.folders import FolderAsset, find_assets
from app.annotations.views import (
    NOTICE,
    AnnotationBatchSummary,
    AnnotationBatchView,
    AssetRowEvent,
    BatchQuote,
    ListedAsset,
    NewAnnotationBatch,
)
from app.cli import job_commands as shared
from app.cli.client import Client
from app.cli.terminal import ExitCode, err, out, plain, print_json, read_file
from app.common.wording import count
from app.errors import BadInput, SameframeError
from app.jobs.batching import check_row_count

_API = AnnotationBatches.path
_FOLDERS_COMPARED = 20


class TableFile:
    """The file that `--out` names. Without `overwrite`, it is replaced only if nobody has edited it."""

    def __init__(self, client: Client, path: Path, *, overwrite: bool) -> None:
        """Raises BadInput now, before anything is paid, if the file may not be replaced."""
        shared.export_format(path, AnnotationBatches.formats)
        self.path = path
        self._client = client
        self._overwrite = overwrite
        self._last_written = client.settings.folder / "tables" / _digest(os.fsencode(path.resolve()))
        self._check("Give --out another name, or add --overwrite to replace it.")

    def write(self, batch_id: str) -> None:
        # Again, since a folder can take an hour, and the file may be open in a spreadsheet meanwhile.
        self._check(f"For the new table: sameframe annotate results {batch_id} --out OTHER{self.path.suffix}")
        shared.save_export(self._client, AnnotationBatches, batch_id, self.path)
        self._last_written.parent.mkdir(exist_ok=True)
        self._last_written.write_text(_digest(self.path.read_bytes()))

    def _check(self, remedy: str) -> None:
        if self._overwrite or not self.path.is_file():
            return
        content = read_file(self.path, self.path.stat().st_size)
        if content and not self._was_written_here(content) and not self._is_an_export(content):
            problem = f"{self.path} has been edited, or is not a table that Sameframe wrote"
            raise BadInput("table_edited", f"{problem}, so it is left as it is. {remedy}")

    def _was_written_here(self, content: bytes) -> bool:
        return self._last_written.is_file() and self._last_written.read_text() == _digest(content)

    def _is_an_export(self, content: bytes) -> bool:
        """For a table that was downloaded or moved: whether the same one can be had again."""
        for batch in latest_folders(self._client, _FOLDERS_COMPARED):
            rows = self._client.get(f"{_API}/{batch.id}", AnnotationBatchView).rows
            if any(row.run_id and row.run_id.encode() in content for row in rows):
                return content == self._client.download(f"{_API}/{batch.id}/export{self.path.suffix.lower()}")
        return False


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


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
    found = find_assets(folder, skip)
    check_row_count(len(found), "assets")
    # A quote for no uploads shows what is wrong with the schema or the budget before any file is sent.
    trial = NewAnnotationBatch(**request, assets=(ListedAsset(name="trial", problem="It has no files."),))
    client.send(f"{_API}/quotes", trial, BatchQuote)

    assets: list[ListedAsset] = []
    try:
        err.print(plain(f"Reading {count(len(found), 'asset')} in {folder}.", "dim"))
        for each in track(found, "Reading", console=err, transient=True, disable=not err.is_terminal):
            assets.append(_upload(client, each, skip))
        new = NewAnnotationBatch(**request, assets=assets)
        quote = client.send(f"{_API}/quotes", new, BatchQuote)
        (out if quote_only and not as_json else err).print(plain(_price(quote, new.usd)))
        if not quote_only:
            _run(client, new, table, as_json=as_json)
        for asset in assets:
            if asset.problem:
                err.print(plain(f"{asset.name}: {asset.problem}", "yellow"))
        if as_json:
            print_json(quote)
    finally:
        _delete_uploads(client, assets)


def latest_folders(client: Client, limit: int) -> list[AnnotationBatchSummary]:
    return client.get(f"{_API}?limit={limit}", list[AnnotationBatchSummary])


def _upload(client: Client, asset: FolderAsset, skip: Collection[Path]) -> ListedAsset:
    try:
        files, notes = asset.read(skip)
    except BadInput as error:
        return ListedAsset(name=asset.name, problem=error.message)
    listed = client.upload(f"{_API}/assets", files, ListedAsset, name=asset.name)
    return listed.model_copy(update={"notes": (*listed.notes, *notes)})


def _price(quote: BatchQuote, usd: float | None) -> str:
    counts = f"{quote.to_read} to annotate, {quote.already_read} done already, {quote.unreadable} unreadable."
    once = quote.most_usd_for_one_call_each
    if usd is not None and usd < once:
        return (
            f"{counts} All of it would cost at most ${once:.4f}, and it will stop at the budget of ${usd:g}."
        )
    return f"{counts} It costs at most ${once:.4f}, or ${quote.most_usd:.4f} if answers are lost."


def _run(client: Client, new: NewAnnotationBatch, table: TableFile | None, *, as_json: bool) -> None:
    """It ends the command."""
    if client.settings.demo:
        err.print(plain("Your own model reads these files, so its answers and its price are real.", "yellow"))
    ended = shared.follow_batch(client, AnnotationBatches, client.start(AnnotationBatches, new), _show_row)
    statuses = [row.status for row in ended.rows]
    if as_json:
        print_json(ended)
    else:
        shared.show_totals(ended, statuses)
        out.print(plain(NOTICE, "dim"))
    shared.explain_ending(ended, statuses)
    if table and shared.may_write(
        table.path, ended, "done" in statuses, f"sameframe annotate results {ended.id}"
    ):
        table.write(ended.id)
    raise shared.exit_with(ended, ExitCode.OK if "done" in statuses else ExitCode.FAILED)


def _show_row(data: str) -> None:
    row = AssetRowEvent.model_validate_json(data).row
    said = (f"{row.file}: {row.status}.", row.problem, *row.notes)
    shared.show_ended_row(row.number, row.status, " ".join(filter(None, said)))


def _delete_uploads(client: Client, assets: Iterable[ListedAsset]) -> None:
    """One that an unfinished batch needs is refused, and expires by itself."""
    for upload_id in {asset.upload_id for asset in assets if asset.upload_id}:
        with suppress(SameframeError):
            client.delete(f"{_API}/assets/{upload_id}")
