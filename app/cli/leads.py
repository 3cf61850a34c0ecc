"""`sameframe leads`: the unverified preview, from the terminal."""

from typing import Annotated

import typer


def leads(
    a: Annotated[str, typer.Argument(help="A real person's name, Wikidata id or Wikipedia address.")],
    b: Annotated[str, typer.Argument(help="The other person.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the preview as the API gives it.")] = False,
) -> None:
    """Preview, free and unverified, how Wikimedia Commons' tags link two people. It needs no key.

    Exits with 0 if the tags link them, 1 if not, 2 for bad input or settings, and 3 if Wikimedia fails.
    """
    from app.cli.errands import errand
    from app.cli.previewing import show_preview

    with errand(as_json) as visit:
        code = show_preview(visit, a, b)
    raise typer.Exit(code)
