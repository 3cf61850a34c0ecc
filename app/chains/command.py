"""`sameframe find`, `batch`, `leads`, `history` and `export`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote, urlencode

import typer

from app import features
from app.cli import job_commands as shared
from app.cli.job_commands import given, limit
from app.cli.terminal import ExitCode, choosing_names, err, out, plain, print_json, writing
from app.errors import BadInput
from app.evidence.people import UnresolvedName

if TYPE_CHECKING:
    from app.chains.previews import Preview
    from app.chains.views import SearchView
    from app.cli.client import Client

_SUPPLY = "Supplying a photo"
_AGAIN = "Going on from an earlier search"

_PAGE = 100
_Goal = Literal["shorter", "stronger", "another"]


def add_commands(cli: typer.Typer) -> None:
    for command in (find, batch, history, export, leads):
        cli.command()(command)


def find(
    context: typer.Context,
    a: Annotated[str | None, typer.Argument(help="A name, Wikidata id or Wikipedia address.")] = None,
    b: Annotated[str | None, typer.Argument(help="The other person.")] = None,
    as_json: shared.AsJson = False,
    as_typed: shared.AsTyped = False,
    reuse: shared.Reuse = True,
    avoid: shared.Avoid = None,
    via: shared.Via = None,
    free_only: shared.FreeOnly = False,
    taken_from: shared.TakenFrom = None,
    taken_to: shared.TakenTo = None,
    photo: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Of a picture, a Commons file or an article.", rich_help_panel=_SUPPLY
        ),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="NAME NAME", help="Whom it shows.", show_default="the two ends", rich_help_panel=_SUPPLY
        ),
    ] = None,
    hop_limit: shared.HopLimit = None,
    threshold: shared.Threshold = None,
    search_calls: Annotated[int | None, limit("The most paid image queries.")] = None,
    rekognition_calls: Annotated[int | None, limit("The most recognitions.")] = None,
    llm_calls: Annotated[int | None, limit("The most model calls.")] = None,
    free_calls: Annotated[int | None, limit("The most calls to Wikimedia and other free services.")] = None,
    usd: Annotated[float | None, limit("The most dollars to spend.")] = None,
    parent: Annotated[
        str | None, typer.Option("--continue", metavar="ID", help="Its id.", rich_help_panel=_AGAIN)
    ] = None,
    goal: Annotated[_Goal | None, typer.Option(help="A better chain.", rich_help_panel=_AGAIN)] = None,
    callback_url: shared.CallbackUrl = None,
) -> None:
    """Find a chain of photos that links two people. With no names, the demo runs an example.

    Exits with 0 if found, 1 if not found, 2 for bad input or settings, 3 if failed, and 130 if stopped.
    """
    from app.chains.printing import Progress, show_answer
    from app.chains.views import SEARCHES, FollowUp
    from app.cli.client import in_path, open_client

    options = shared.search_options(context, usd)
    fields = given(photoUrl=photo, between=between, callbackUrl=callback_url)
    with open_client(as_json=as_json) as client:
        if between and photo is None:
            raise BadInput("invalid_input", "--between needs --photo and the photo's address.")
        if parent:
            if a is not None or options.keys() - {"avoid", "budgets"}:
                allowed = "--goal, --avoid, --photo, --between and the budgets"
                raise BadInput("invalid_input", f"--continue takes only {allowed}.")
            follow = FollowUp.model_validate(options | fields | given(goal=goal))
            search = client.start(SEARCHES, follow, f"{SEARCHES.path}/{in_path(parent)}/continue")
        elif goal:
            raise BadInput("invalid_input", "--goal needs --continue and the id of a search.")
        else:
            search = _start(client, a, b, {"options": options} | fields, as_json=as_json)
        heading = f"{search.person_a.name} to {search.person_b.name} (search {search.id})"
        with Progress(search) as progress:
            search = shared.follow(client, SEARCHES, search.id, heading, progress.show)
        (print_json if as_json else show_answer)(search)
    raise shared.exit_with(search)


def _start(
    client: "Client", a: str | None, b: str | None, body: dict[str, object], *, as_json: bool
) -> "SearchView":
    from app.chains.views import SEARCHES, NewSearch

    if a is None and client.settings.demo:
        a, b = client.get("/api/status", dict[str, Any])["examples"][0]
    if a is None or b is None:
        raise BadInput("invalid_input", 'Name two people: sameframe find "First Person" "Second Person"')

    def start(a: str, b: str) -> "SearchView":
        return client.start(SEARCHES, NewSearch.model_validate({"personA": a, "personB": b} | body))

    try:
        return choosing_names(a, b, start, as_json=as_json)
    except UnresolvedName as error:
        # A program that asked for a search must never be handed a preview in its place.
        if not client.settings.demo or error.choices or as_json:
            raise
        err.print(plain(f"This is the demo, and “{error.typed}” is not in its invented cast.", "yellow"))
    _preview(client, a, b, as_json=False)
    raise typer.Exit(ExitCode.NOT_FOUND)


def batch(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV or .xlsx with a column of people, or two of pairs.")],
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Link everyone to this person.")] = None,
    columns: shared.Columns = "",
    usd: Annotated[float | None, typer.Option(help="The most dollars to spend on all the rows.")] = None,
    output: shared.Output = None,
    as_json: shared.AsJson = False,
    as_typed: shared.AsTyped = False,
    avoid: shared.Avoid = None,
    via: shared.Via = None,
    free_only: shared.FreeOnly = False,
    taken_from: shared.TakenFrom = None,
    taken_to: shared.TakenTo = None,
    hop_limit: shared.HopLimit = None,
    threshold: shared.Threshold = None,
    row_usd: Annotated[float | None, limit("The most dollars to spend on any one row.")] = None,
    callback_url: shared.CallbackUrl = None,
) -> None:
    """Link many people to one, or many pairs. If it is killed, the same command goes on with the batch.

    Exits with 0 if any row has a chain, 1 if none has, 2 for bad input, 3 if it failed, and 130 if stopped.
    """
    from app.chains.batches import Batches
    from app.chains.printing import show_batch, show_row
    from app.chains.views import NewBatch
    from app.cli.client import open_client

    shared.check_list_output(output, [file], Batches.formats)
    with open_client(as_json=as_json) as client:
        names = shared.read_names(client, file, columns, pairs=to is None)
        options = shared.search_options(context, row_usd)
        new = NewBatch(
            people=names.people, pairs=names.pairs, to=to, usd=usd, options=options, callback_url=callback_url
        )
        ended = shared.follow_batch(client, Batches, client.start(Batches, new), show_row)
        statuses = [row.status for row in ended.rows]
        if as_json:
            print_json(ended)
        else:
            show_batch(ended, with_rows=not output)
        shared.explain_ending(ended, statuses)
        has_answers = "found" in statuses or "not_found" in statuses
        if output and shared.may_write(output, ended, has_answers, f"sameframe export {ended.id}"):
            shared.save_export(client, Batches, ended.id, output)
    raise shared.exit_with(ended, ExitCode.OK if "found" in statuses else ExitCode.NOT_FOUND)


def leads(
    a: Annotated[str, typer.Argument(help="A real person's name, Wikidata id or Wikipedia address.")],
    b: Annotated[str, typer.Argument(help="The other person.")],
    as_json: shared.AsJson = False,
) -> None:
    """Preview, free and unverified, how the captions on Wikimedia Commons link two people. It needs no key.

    Exits with 0 if they link them, 1 if not, 2 for bad input or settings, and 3 if Wikimedia fails.
    """
    from app.cli.client import open_client

    with open_client(as_json=as_json) as client:
        preview = _preview(client, a, b, as_json=as_json)
    raise typer.Exit(ExitCode.OK if preview.complete else ExitCode.NOT_FOUND)


def _preview(client: "Client", a: str, b: str, *, as_json: bool) -> "Preview":
    from app.chains.previews import Preview
    from app.chains.printing import show_first_preview, show_last_preview
    from app.cli.client import lost_server

    previews: list[Preview] = []

    def on_event(name: str, data: str) -> None:
        previews.append(Preview.model_validate_json(data))
        if len(previews) == 1:
            show_first_preview(previews[0])

    def ask(a: str, b: str) -> None:
        client.stream(f"/api/leads/events?{urlencode({'a': a, 'b': b}, errors='replace')}", on_event)

    err.print(plain("Asking Wikimedia Commons. This is free, and no face is checked.", "dim"))
    choosing_names(a, b, ask, as_json=as_json)
    if not previews:
        raise lost_server()
    (print_json if as_json else show_last_preview)(previews[-1])
    return previews[-1]


class _Status(StrEnum):
    """Typer takes no list of literals."""

    QUEUED = "queued"
    RUNNING = "running"
    FOUND = "found"
    NOT_FOUND = "not_found"
    FAILED = "failed"
    CANCELLED = "cancelled"


def history(
    status: Annotated[list[_Status] | None, typer.Option(help="Only these searches. Repeatable.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most searches to list.")] = 20,
    as_json: shared.AsJson = False,
) -> None:
    """List the operator's searches as they stand now, newest first, and then their batches and surveys."""
    from app.chains.printing import show_history
    from app.chains.service import list_kinds
    from app.chains.views import History
    from app.cli.client import open_client

    searches: list[SearchView] = []
    with open_client(as_json=as_json, process="reader") as client:
        query: dict[str, object] = {"status": [each.value for each in status or ()]}
        while True:
            query["limit"] = min(limit - len(searches), _PAGE)
            page = client.get(f"/api/searches?{urlencode(query, doseq=True)}", History)
            searches += page.searches
            if page.next is None or len(searches) >= limit:
                break
            query["before"] = page.next.isoformat()
        lists = [
            (kind.name, (kind.summary_type or kind.view_type).model_validate(each))
            for kind in list_kinds()
            if not (as_json or status)
            for each in client.get(f"{kind.path}?limit={min(limit, _PAGE)}", list[object])
        ]
    if as_json:
        print_json(History(searches=tuple(searches), next=page.next))
    elif searches or lists:
        show_history(searches, lists, has_older=page.next is not None)
    else:
        out.print(f"There are no {'such ' if status else ''}searches in the {client.settings.mode} data.")


def export(
    job_id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="The id of a search, batch or survey, or its page's address."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--out",
            help="FILE.zip for the evidence pack, or FILE.graphml, FILE.ftm.jsonl, FILE.csv or FILE.json.",
            show_default="the pack, in this folder",
        ),
    ] = None,
    around: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of an id: the graph around this person.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(help="With --around, the most people.", show_default="150")
    ] = None,
    rights_held: Annotated[
        bool, typer.Option("--i-hold-the-rights", help="Pack pictures that are not freely licensed, too.")
    ] = False,
) -> None:
    """Save a search, a batch, a survey or the graph around a person as a file.

    Exits with 0 once the file is written, 2 for bad input, and 3 if it failed.
    """
    from app.chains.printing import report_on_pack
    from app.cli.client import in_path, open_client
    from app.exports.formats import EVIDENCE_FORMATS, NETWORK_FORMATS, PACK

    if (job_id is None) == (around is None):
        raise BadInput("invalid_input", "Give an id from `sameframe history`, or else --around and a name.")
    if limit is not None and around is None:
        raise BadInput("invalid_input", "--limit needs --around.")
    if job_id is not None:
        job_id = in_path(re.split("[?#]", job_id)[0].rstrip("/").rpartition("/")[2])
    if output is None:
        output = Path(f"sameframe-{job_id[:8]}.zip" if job_id else "sameframe-around.graphml")
        if output.exists():
            raise BadInput("bad_file", f"{output} exists already. Name a file with --out.")
    format = shared.export_format(output, NETWORK_FORMATS if job_id is None else EVIDENCE_FORMATS)
    if rights_held and format is not PACK:
        raise BadInput("invalid_input", "--i-hold-the-rights is for the evidence pack, which is a .zip.")

    name = f"export.{format.extension}?{urlencode(given(limit=limit, rightsHeld=rights_held or None))}"
    with open_client(process="reader") as client:
        if job_id is None:
            content = client.download(f"/api/people/{quote(around or '-', safe='', errors='replace')}/{name}")
        else:
            paths = (f"{kind.path}/{job_id}/{name}" for kind in features.kinds() if PACK in kind.formats)
            missing = f"The {client.settings.mode} data has no search, batch or survey with that id."
            content = shared.first_found(client.download, paths, f"{missing} See `sameframe history`.")
    with writing(output, "Nothing was changed.") as draft:
        draft.write_bytes(content)
    if format is PACK:
        report_on_pack(content)
    out.print(plain(f"Wrote {output}", "bold green"))
