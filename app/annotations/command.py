"""`sameframe annotate`: schemas, runs and results."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from app.cli.job_commands import AsJson, first_found
from app.cli.terminal import out, plain, read_file
from app.errors import BadInput

annotate = typer.Typer(
    help="Have a model read a hop, a chain or your own files, to a schema.", no_args_is_help=True
)
Output = Annotated[Path | None, typer.Option("--out", help="A folder's table: .csv, .xlsx, .json or .jsonl.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the --out file even if it was edited.")]

_API = "/api/annotations"
_MODES = "NONE, SCHEMA_DEFAULT, ALL_WITH_GLOBAL_PROMPT or ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT."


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
    file: Annotated[Path, typer.Argument(help="A schema, as `schemas ID` prints one.")],
    replace: Annotated[str | None, typer.Option(help="The id of a saved schema to replace.")] = None,
) -> None:
    """Save a schema, and print its id."""
    from app.annotations.command_steps import read_schema
    from app.annotations.views import SchemaView
    from app.cli.client import in_path, open_client

    with open_client(process="reader") as client:
        schema = read_schema(file)
        method, suffix = ("PUT", f"/{in_path(replace)}") if replace else ("POST", "")
        typer.echo(client.send(f"{_API}/schemas{suffix}", schema, SchemaView, method).id)


@annotate.command()
def run(
    schema_id: Annotated[str, typer.Argument(metavar="SCHEMA", help="A schema's id or name, or its file.")],
    folder: Annotated[Path | None, typer.Argument(help="Annotate each subfolder and file in it.")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    reuse: Annotated[bool, typer.Option(help="For a folder: use answers that were paid for earlier.")] = True,
    first: Annotated[int | None, typer.Option(min=1, help="For a folder: try only this many assets.")] = None,
    search: Annotated[str | None, typer.Option(help="Annotate this found search's chain.")] = None,
    hop: Annotated[int | None, typer.Option(min=1, help="Only this hop of the chain, from 1.")] = None,
    text: Annotated[str, typer.Option(help="The document.")] = "",
    text_file: Annotated[
        list[Path] | None, typer.Option(help="The document, as text, HTML, PDF, Word or e-mail. Repeatable.")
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
    from app.annotations import command_steps as steps
    from app.annotations.schemas import RunOptions
    from app.annotations.views import NewRun
    from app.cli.client import open_client

    with open_client(as_json=as_json, process="reader" if quote else "command") as client:
        sources = sum(map(bool, (folder, search, text or text_file or media)))
        if sources != 1 or (hop and not search) or (text and text_file):
            raise BadInput(
                "bad_asset",
                "Give --search (and perhaps --hop), or --text or --text-file, and --media. Or give a folder.",
            )
        if not folder and (output or overwrite or first or not reuse):
            raise BadInput("invalid_input", "--out, --overwrite, --first and --no-reuse need a folder.")
        if folder and not (output or quote or as_json):
            raise BadInput("invalid_input", "Give --out FILE.csv, .xlsx or .jsonl for the folder's table.")
        options = RunOptions(
            justification_mode=mode.upper(),
            default_prompt=default_prompt,
            global_prompt=global_prompt,
            include_thoughts=thoughts,
        )
        request = {"options": options, "usd": usd, **steps.schema_field(schema_id)}
        if folder:
            skip = {path.resolve() for path in (output, Path(schema_id)) if path}
            request |= {"reuse": reuse, "first": first}
            table = steps.TableFile(client, output, overwrite=overwrite or quote) if output else None
            steps.annotate_folder(
                client, folder, request, table=table, skip=skip, quote_only=quote, as_json=as_json
            )
            return
        if search:
            asset = steps.hop_of(client, search, hop)
        else:
            asset = steps.upload(client, text, text_file or (), read_media(media or ()))
        steps.annotate_one(client, NewRun(**request, asset=asset), quote_only=quote, as_json=as_json)


@annotate.command()
def results(
    run_id: Annotated[str | None, typer.Argument(help="Print this run's result.")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many runs to list.")] = 50,
    before: Annotated[str | None, typer.Option(metavar="ID", help="List the runs before this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the latest runs and folders, print a run, or write a folder's table again."""
    from app.annotations import command_steps as steps
    from app.annotations.views import RunView
    from app.cli.client import in_path, open_client

    with open_client(as_json=as_json, process="reader") as client:
        if output and not run_id:
            raise BadInput("invalid_input", "--out needs a folder's id, from `sameframe annotate results`.")
        if output and run_id:
            steps.TableFile(client, output, overwrite=overwrite).write(in_path(run_id))
        elif run_id:
            steps.show_run(client, client.get(f"{_API}/runs/{in_path(run_id)}", RunView), as_json)
        else:
            steps.list_results(client, limit, before, as_json)


@annotate.command()
def delete(
    target: Annotated[str, typer.Argument(metavar="ID", help="A saved schema's, a run's or a batch's.")],
) -> None:
    """Delete a schema, or a run or a batch with its results."""
    from app.cli.client import in_path, open_client

    with open_client(process="reader") as client:
        paths = (f"{_API}/{kind}/{in_path(target)}" for kind in ("schemas", "runs", "batches"))
        first_found(client.delete, paths, "There is no such schema, run or batch.")


def read_media(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    """Each file's name and bytes, within the limit for one upload."""
    from app.annotations.files import MAX_MEDIA_BYTES, check_media_size

    files = []
    for path in paths:
        files.append((path.name, read_file(path, MAX_MEDIA_BYTES)))
        check_media_size(sum(len(data) for _, data in files))
    return files
