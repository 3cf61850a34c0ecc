"""`sameframe annotate`: schemas, runs and results."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

import typer

from app.cli.job_commands import AsJson, first_found
from app.cli.terminal import ExitCode, err, out, plain, print_json, read_file
from app.errors import BadInput, NotFound

if TYPE_CHECKING:
    from app.annotations.schemas import AnnotationSchema
    from app.annotations.views import AnnotationBatchSummary, AssetName, NewRun, RunView
    from app.cli.client import Client

annotate = typer.Typer(
    help="Have a model read a hop, a chain or your own files, to a schema.", no_args_is_help=True
)
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the --out file even if it was edited.")]

_API = "/api/annotations"
_MODES = "NONE, SCHEMA_DEFAULT, ALL_WITH_GLOBAL_PROMPT or ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT."
_MAX_SCHEMA_BYTES = 500_000


def add_commands(cli: typer.Typer) -> None:
    cli.add_typer(annotate, name="annotate")


@annotate.command()
def schemas(schema_id: Annotated[str | None, typer.Argument(help="Print this one as JSON.")] = None) -> None:
    """List the schemas, or print one in the form that `save` reads."""
    from app.annotations.views import SchemaView
    from app.cli.client import in_path, open_client

    with open_client(process="reader") as client:
        if schema_id:
            schema = client.get(f"{_API}/schemas/{in_path(schema_id)}", SchemaView)
            typer.echo(schema.model_dump_json(indent=2, exclude={"id", "built_in"}, ensure_ascii=True))
            return
        for schema in client.get(f"{_API}/schemas", list[SchemaView]):
            out.print(plain(f"{schema.id}  {schema.name}{'  (built in)' if schema.built_in else ''}"))


@annotate.command()
def save(
    file: Annotated[
        Path, typer.Argument(help="JSON with name, instructions, jsonSchema and justifications.")
    ],
    replace: Annotated[str | None, typer.Option(help="The id of a saved schema to replace.")] = None,
) -> None:
    """Save a schema, and print its id."""
    from app.annotations.views import SchemaView
    from app.cli.client import in_path, open_client

    with open_client(process="reader") as client:
        schema = _read_schema(file)
        method, suffix = ("PUT", f"/{in_path(replace)}") if replace else ("POST", "")
        typer.echo(client.send(f"{_API}/schemas{suffix}", schema, SchemaView, method).id)


@annotate.command()
def run(
    schema_id: Annotated[
        str,
        typer.Argument(metavar="SCHEMA", help="context, provenance, a saved schema's id or name, or a file."),
    ],
    folder: Annotated[
        Path | None, typer.Argument(help="Annotate each subfolder and each lone document in it.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--out", help="For a folder: write FILE.csv or FILE.jsonl.")
    ] = None,
    overwrite: Overwrite = False,
    reuse: Annotated[bool, typer.Option(help="For a folder: use answers that were paid for earlier.")] = True,
    search: Annotated[str | None, typer.Option(help="Annotate this found search's chain.")] = None,
    hop: Annotated[int | None, typer.Option(min=1, help="Only this hop of the chain, from 1.")] = None,
    text: Annotated[str, typer.Option(help="The document.")] = "",
    text_file: Annotated[
        list[Path] | None, typer.Option(help="The document, from a text, HTML or PDF file. Repeatable.")
    ] = None,
    media: Annotated[list[Path] | None, typer.Option(help="An image or audio clip. Repeatable.")] = None,
    mode: Annotated[str, typer.Option(help=f"Which fields are justified: {_MODES}")] = "SCHEMA_DEFAULT",
    default_prompt: Annotated[str | None, typer.Option(help="For justified fields without a prompt.")] = None,
    global_prompt: Annotated[str | None, typer.Option(help="For ALL_WITH_GLOBAL_PROMPT.")] = None,
    thoughts: Annotated[bool, typer.Option("--thoughts", help="Keep the model's thoughts.")] = False,
    quote: Annotated[bool, typer.Option("--quote", help="Only say what it could cost.")] = False,
    usd: Annotated[float | None, typer.Option(help="The most dollars to spend.")] = None,
    as_json: AsJson = False,
) -> None:
    """Annotate a stored chain or hop, your own text and media, or a folder. Each asset takes one model call.

    A folder becomes a table. If that is stopped or killed, the same command goes on from where it was.
    """
    from app.annotations.folder_command import TableFile, annotate_folder
    from app.annotations.schemas import RunOptions
    from app.annotations.views import AssetName, NewRun
    from app.cli.client import open_client

    with open_client(as_json=as_json, process="reader" if quote else "command") as client:
        sources = sum(map(bool, (folder, search, text or text_file or media)))
        if sources != 1 or (hop and not search) or (text and text_file):
            raise BadInput(
                "bad_asset",
                "Give --search (and perhaps --hop), or --text or --text-file, and --media. Or give a folder.",
            )
        if not folder and (output or overwrite or not reuse):
            raise BadInput("invalid_input", "--out, --overwrite and --no-reuse need a folder to annotate.")
        if folder and not (output or quote or as_json):
            raise BadInput("invalid_input", "Give --out FILE.csv or --out FILE.jsonl for the folder's table.")
        options = RunOptions(
            justification_mode=mode.upper(),
            default_prompt=default_prompt,
            global_prompt=global_prompt,
            include_thoughts=thoughts,
        )
        request = {"options": options, "usd": usd, **_schema(schema_id)}
        if folder:
            skip = {path.resolve() for path in (output, Path(schema_id)) if path}
            request |= {"reuse": reuse}
            table = TableFile(client, output, overwrite=overwrite or quote) if output else None
            annotate_folder(
                client, folder, request, table=table, skip=skip, quote_only=quote, as_json=as_json
            )
            return
        if search:
            asset = AssetName(search_id=search, hop_id=_hop_id(client, search, hop) if hop else None)
        else:
            asset = _upload(client, text, text_file or (), media or ())
        try:
            _quote_and_run(client, NewRun(**request, asset=asset), quote_only=quote, as_json=as_json)
        finally:
            if asset.upload_id:
                client.delete(f"{_API}/uploads/{asset.upload_id}")


@annotate.command()
def results(
    run_id: Annotated[str | None, typer.Argument(help="Print this run's result.")] = None,
    output: Annotated[
        Path | None, typer.Option("--out", help="With a folder's id: write FILE.csv or FILE.jsonl.")
    ] = None,
    overwrite: Overwrite = False,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many runs to list.")] = 50,
    before: Annotated[str | None, typer.Option(metavar="ID", help="List the runs before this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the latest runs and folders, print a run, or write a folder's table again."""
    from app.annotations.folder_command import TableFile, latest_folders
    from app.annotations.views import RunView
    from app.cli.client import in_path, open_client

    with open_client(as_json=as_json, process="reader") as client:
        if output and not run_id:
            raise BadInput("invalid_input", "--out needs a folder's id, from `sameframe annotate results`.")
        if output and run_id:
            TableFile(client, output, overwrite=overwrite).write(in_path(run_id))
            return
        if run_id:
            _show(client.get(f"{_API}/runs/{in_path(run_id)}", RunView), as_json)
            return

        def page(size: int, after: RunView | None) -> list[RunView]:
            query = {"limit": size} | ({"before": after.created_at.isoformat()} if after else {})
            return client.get(f"{_API}/runs?{urlencode(query)}", list[RunView])

        runs = page(limit, client.get(f"{_API}/runs/{in_path(before)}", RunView) if before else None)
        more = bool(runs and page(1, runs[-1]))
        folders = [] if as_json or before else latest_folders(client, limit)
    if as_json:
        typer.echo(f"[{','.join(each.model_dump_json(ensure_ascii=True) for each in runs)}]")
    else:
        _list(runs, folders)
    if more:
        err.print(plain(f"For older runs: sameframe annotate results --before {runs[-1].id}", "dim"))


@annotate.command()
def delete(
    target: Annotated[str, typer.Argument(metavar="ID", help="A saved schema's, a run's or a batch's.")],
) -> None:
    """Delete a schema, or a run or a batch with its results."""
    from app.cli.client import in_path, open_client

    with open_client(process="reader") as client:
        paths = (f"{_API}/{kind}/{in_path(target)}" for kind in ("schemas", "runs", "batches"))
        first_found(client.delete, paths, "There is no such schema, run or batch.")


def _hop_id(client: "Client", search_id: str, number: int) -> str:
    from app.chains.views import SearchView
    from app.cli.client import in_path

    chain = client.get(f"/api/searches/{in_path(search_id)}", SearchView).chain
    if not chain or number > len(chain.hops):
        raise NotFound(f"That search has no hop {number}.")
    return chain.hops[number - 1].id


def _quote_and_run(client: "Client", new: "NewRun", *, quote_only: bool, as_json: bool) -> None:
    from app.annotations.service import Annotations
    from app.annotations.views import Quote

    quote = client.send(f"{_API}/quotes", new, Quote)
    price = "In the demo it is free." if quote.demo else f"It costs at most ${quote.most_usd:.4f}."
    (out if quote_only and not as_json else err).print(plain(price))
    if not quote_only:
        _show(client.follow(Annotations, client.start(Annotations, new).id), as_json)
    elif as_json:
        print_json(quote)


def read_media(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    """Each file's name and bytes, within the limit for one upload."""
    from app.annotations.files import MAX_MEDIA_BYTES, check_media_size

    files = []
    for path in paths:
        files.append((path.name, read_file(path, MAX_MEDIA_BYTES)))
        check_media_size(sum(len(data) for _, data in files))
    return files


def _upload(client: "Client", text: str, documents: Iterable[Path], media: Iterable[Path]) -> "AssetName":
    from app.annotations.files import MAX_DOCUMENT_BYTES, joined_text
    from app.annotations.uploads import Upload
    from app.annotations.views import AssetName

    text = text or joined_text([(path.name, read_file(path, MAX_DOCUMENT_BYTES)) for path in documents])
    upload = client.upload(f"{_API}/uploads", read_media(media), Upload, text=text)
    return AssetName(upload_id=upload.id)


def _schema(typed: str) -> dict[str, object]:
    """The field of a request that names the schema, or holds it."""
    from app.annotations.schemas import BUILT_IN

    is_file = os.path.isfile(typed)  # noqa: PTH113  (Path raises for a name that is too long)
    if typed not in BUILT_IN and (is_file or typed.lower().endswith(".json")):
        return {"definition": _read_schema(Path(typed))}
    return {"schema_id": typed}


def _read_schema(file: Path) -> "AnnotationSchema":
    from app.annotations.schemas import AnnotationSchema
    from app.common.text import file_text

    return AnnotationSchema.model_validate_json(file_text(read_file(file, _MAX_SCHEMA_BYTES), str(file)))


def _list(runs: Sequence["RunView"], folders: Sequence["AnnotationBatchSummary"]) -> None:
    for jobs, mark in ((runs, ""), (folders, "  (a folder)")):
        for job in jobs:
            out.print(
                plain(f"{job.id}  {job.created_at:%Y-%m-%d %H:%M}  {job.status:9}  {job.schema_name}{mark}")
            )
    if folders:
        err.print(plain("For a folder's table: sameframe annotate results ID --out FILE.csv", "dim"))
    elif not runs:
        err.print("There are no annotations to list.")


def _show(ended: "RunView", as_json: bool) -> None:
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
    from app.annotations.citations import JUSTIFICATION_SUFFIX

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
    from app.annotations.citations import citations_of, spelt

    yield from filter(None, (why["reasoning"], why["additional_evidence"]))
    for cited in citations_of(why):
        yield f"> {spelt(cited)}" + ("" if cited["supported"] else f" UNSUPPORTED. {cited['problem']}")
