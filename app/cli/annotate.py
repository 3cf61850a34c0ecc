"""`sameframe annotate`: schemas, runs and results."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.cli.files import read_file, read_media
from app.cli.terminal import out, plain
from app.errors import BadInput, NotFound
from app.service.callers import OPERATOR

if TYPE_CHECKING:
    from app.wiring import Product

T = TypeVar("T")

annotate = typer.Typer(
    help="Have a model read a hop, a chain or your own files, to a schema.", no_args_is_help=True
)

AsJson = Annotated[bool, typer.Option("--json", help="Print the run as the REST API gives it.")]

_MODES = "NONE, SCHEMA_DEFAULT, ALL_WITH_GLOBAL_PROMPT or ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT."
_MOST_TEXT_BYTES = 500_000


@annotate.command()
def schemas(schema_id: Annotated[str | None, typer.Argument(help="Print this one as JSON.")] = None) -> None:
    """List the schemas, or print one in the form that `save` reads."""
    if schema_id:
        schema = _call(lambda product: product.annotations.schema(OPERATOR, schema_id))
        typer.echo(schema.model_dump_json(indent=2, exclude={"id", "built_in"}, ensure_ascii=True))
        return
    for schema in _call(lambda product: product.annotations.schemas(OPERATOR)):
        out.print(plain(f"{schema.id}  {schema.name}{'  (built in)' if schema.built_in else ''}"))


@annotate.command()
def save(
    file: Annotated[
        Path, typer.Argument(help="JSON with name, instructions, jsonSchema and justifications.")
    ],
    replace: Annotated[str | None, typer.Option(help="The id of a saved schema to replace.")] = None,
) -> None:
    """Save a schema, and print its id."""
    from app.annotations.schemas import AnnotationSchema
    from app.cli.annotating import explained

    with explained():
        schema = AnnotationSchema.model_validate_json(_read_text(file))
    typer.echo(_call(lambda product: product.annotations.save_schema(OPERATOR, schema, replace)).id)


@annotate.command()
def run(
    schema_id: Annotated[str, typer.Argument(help="context, provenance, or a saved schema's id.")],
    search: Annotated[str | None, typer.Option(help="Annotate this found search's chain.")] = None,
    hop: Annotated[int | None, typer.Option(min=1, help="Only this hop of the chain, from 1.")] = None,
    text: Annotated[str, typer.Option(help="The document.")] = "",
    text_file: Annotated[Path | None, typer.Option(help="The document, from a UTF-8 file.")] = None,
    media: Annotated[list[Path] | None, typer.Option(help="An image or audio clip. Repeatable.")] = None,
    mode: Annotated[str, typer.Option(help=f"Which fields are justified: {_MODES}")] = "SCHEMA_DEFAULT",
    default_prompt: Annotated[str | None, typer.Option(help="For justified fields without a prompt.")] = None,
    global_prompt: Annotated[str | None, typer.Option(help="For ALL_WITH_GLOBAL_PROMPT.")] = None,
    thoughts: Annotated[bool, typer.Option("--thoughts", help="Keep the model's thoughts.")] = False,
    quote: Annotated[bool, typer.Option("--quote", help="Only say what it could cost.")] = False,
    as_json: AsJson = False,
) -> None:
    """Annotate a stored chain or hop, or your own text and media. It makes one model call."""
    from app.annotations.schemas import RunOptions
    from app.cli.annotating import Order, explained, place, show
    from app.cli.errands import conduct

    with conduct(as_json):
        if bool(search) == bool(text or text_file or media) or (hop and not search) or (text and text_file):
            raise BadInput(
                "bad_asset", "Give --search (and perhaps --hop), or else --text or --text-file, and --media."
            )
        with explained():
            options = RunOptions(
                justification_mode=mode.upper(),
                default_prompt=default_prompt,
                global_prompt=global_prompt,
                include_thoughts=thoughts,
            )
        document = _read_text(text_file) if text_file else text.encode(errors="replace").decode()
        files = read_media(media or ())

        order = Order(schema_id, options, search, hop, document, files)
        if ended := asyncio.run(place(order, quote_only=quote, as_json=as_json)):
            show(ended, as_json)


@annotate.command()
def results(
    run_id: Annotated[str | None, typer.Argument(help="Print this run's result.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the latest runs, or print one."""
    from app.cli.annotating import show
    from app.cli.errands import conduct

    if run_id:
        with conduct(as_json):
            show(_call(lambda product: product.annotations.wait(OPERATOR, run_id, 0)), as_json)
        return
    runs = _call(lambda product: product.annotations.runs(OPERATOR))
    if as_json:
        typer.echo(f"[{','.join(each.model_dump_json(ensure_ascii=True) for each in runs)}]")
        return
    for each in runs:
        out.print(plain(f"{each.id}  {each.created_at:%Y-%m-%d %H:%M}  {each.status:9}  {each.schema_name}"))


@annotate.command()
def delete(target: Annotated[str, typer.Argument(metavar="ID", help="A saved schema's or a run's.")]) -> None:
    """Delete a schema, or a run with its result."""

    async def work(product: "Product") -> None:
        for remove in (product.annotations.delete_schema, product.annotations.delete):
            try:
                return await remove(OPERATOR, target)
            except NotFound:
                continue
        raise NotFound("There is no such schema or run.")

    _call(work)


def _call(work: Callable[["Product"], Awaitable[T]]) -> T:
    from app.cli.annotating import opened

    async def call() -> T:
        async with opened("reader") as (product, _):
            return await work(product)

    return asyncio.run(call())


def _read_text(path: Path) -> str:
    try:
        return read_file(path, _MOST_TEXT_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("bad_file", f"{path} is not UTF-8 text.") from None
