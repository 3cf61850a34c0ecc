"""`sameframe find`, `batch`, `leads`, `history` and `export`."""

import re
from enum import StrEnum
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote, urlencode
from zipfile import ZipFile

import typer
from rich.console import Console

from app.cli.following import (
    announce,
    exit_code,
    explain_ending,
    follow_batch,
    may_write,
    save_export,
    show_ended_row,
    summary,
)
from app.cli.terminal import (
    ExitCode,
    check_output,
    choosing_names,
    err,
    out,
    plain,
    print_json,
    read_file,
    writing,
)
from app.errors import BadInput
from app.evidence.people import UnresolvedName

if TYPE_CHECKING:
    from app.chains.previews import Preview
    from app.chains.views import BatchRow, BatchSummary, BatchView, SearchView
    from app.cli.client import Client
    from app.leads.preview import LeadView
    from app.names.lists import NameList

_EXIT_CODES = {
    "found": ExitCode.OK,
    "not_found": ExitCode.NOT_FOUND,
    "failed": ExitCode.FAILED,
    "cancelled": ExitCode.CANCELLED,
}

_LIMITS = "Limits"
_PHOTOS = "Which photos count"
_SUPPLY = "Supplying a photo"
_AGAIN = "Going on from an earlier search"

_PAGE = 100
_STYLES = {"stands": "green", "weakened": "yellow", "in_doubt": "yellow", "broken": "red"}


class _Goal(StrEnum):
    SHORTER = "shorter"
    STRONGER = "stronger"
    ANOTHER = "another"


def _limit(meaning: str) -> Any:
    return typer.Option(help=meaning, rich_help_panel=_LIMITS, show_default=False)


def _year(flag: str, meaning: str) -> Any:
    return typer.Option(flag, metavar="YEAR", help=meaning, rich_help_panel=_PHOTOS, show_default=False)


Via = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Pass through them. Give it twice for two, in order.")
]
FreeOnly = Annotated[
    bool, typer.Option("--free-only", help="Only those with a free licence.", rich_help_panel=_PHOTOS)
]
TakenFrom = Annotated[int | None, _year("--taken-from", "Only those taken in this year or later.")]
TakenTo = Annotated[int | None, _year("--taken-to", "Only those taken in this year or earlier.")]


def add_commands(cli: typer.Typer) -> None:
    for command in (find, batch, history, export, leads):
        cli.command()(command)


def find(
    a: Annotated[str | None, typer.Argument(help="A name, Wikidata id or Wikipedia address.")] = None,
    b: Annotated[str | None, typer.Argument(help="The other person.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the search as the API gives it.")] = False,
    as_typed: Annotated[bool, typer.Option("--as-typed", help="Allow a name that Wikidata lacks.")] = False,
    reuse: Annotated[bool, typer.Option(help="Use what earlier searches learned.")] = True,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep them out. Repeatable.")
    ] = None,
    via: Via = None,
    free_only: FreeOnly = False,
    taken_from: TakenFrom = None,
    taken_to: TakenTo = None,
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
    hop_limit: Annotated[int | None, _limit("The longest chain, up to 6.")] = None,
    threshold: Annotated[float | None, _limit("The lowest score that counts, from 80.")] = None,
    search_calls: Annotated[int | None, _limit("The most paid image queries.")] = None,
    rekognition_calls: Annotated[int | None, _limit("The most recognitions.")] = None,
    llm_calls: Annotated[int | None, _limit("The most model calls.")] = None,
    free_calls: Annotated[int | None, _limit("The most calls to Wikimedia and other free services.")] = None,
    usd: Annotated[float | None, _limit("The most dollars to spend.")] = None,
    parent: Annotated[
        str | None, typer.Option("--continue", metavar="ID", help="Its id.", rich_help_panel=_AGAIN)
    ] = None,
    goal: Annotated[_Goal | None, typer.Option(help="A better chain.", rich_help_panel=_AGAIN)] = None,
) -> None:
    """Find a chain of photos that links two people. With no names, the demo runs an example.

    Exits with 0 if found, 1 if not found, 2 for bad input or settings, 3 if failed, and 130 if stopped.
    """
    from app.chains.printing import show_answer
    from app.chains.views import FollowUp, SearchView
    from app.cli.client import in_path, open_client

    budgets = (
        _given(
            searchCalls=search_calls,
            rekognitionCalls=rekognition_calls,
            llmCalls=llm_calls,
            freeCalls=free_calls,
            usd=usd,
        )
        or None
    )
    options = _given(via=via, hopLimit=hop_limit, confidenceThreshold=threshold)
    options |= _given(asTyped=as_typed or None, reuse=None if reuse else False)
    options |= _given(freeOnly=free_only or None, takenFrom=taken_from, takenTo=taken_to)
    shared = _given(budgets=budgets, avoid=avoid)

    supply = _given(photoUrl=photo, between=between)

    with open_client(as_json=as_json) as client:
        if between and photo is None:
            raise BadInput("invalid_input", "--between needs --photo and the photo's address.")
        if parent:
            if a is not None or options:
                allowed = "--goal, --avoid, --photo, --between and the budgets"
                raise BadInput("invalid_input", f"--continue takes only {allowed}.")
            follow = FollowUp.model_validate(shared | supply | _given(goal=goal and goal.value))
            search = client.send(f"/api/searches/{in_path(parent)}/continue", follow, SearchView)
        elif goal:
            raise BadInput("invalid_input", "--goal needs --continue and the id of a search.")
        else:
            search = _start(client, a, b, {"options": options | shared} | supply, as_json=as_json)
        search = _follow(client, search)
        if as_json:
            print_json(search)
        else:
            show_answer(search)
    raise typer.Exit(_EXIT_CODES[search.status])


def _start(
    client: "Client", a: str | None, b: str | None, body: dict[str, object], *, as_json: bool
) -> "SearchView":
    from app.chains.views import NewSearch, SearchView
    from app.wiring import StatusView

    if a is None and client.settings.demo:
        a, b = client.get("/api/status", StatusView).examples[0]
    if a is None or b is None:
        raise BadInput("invalid_input", 'Name two people: sameframe find "First Person" "Second Person"')

    def start(a: str, b: str) -> SearchView:
        new = NewSearch.model_validate({"personA": a, "personB": b} | body)
        return client.send("/api/searches", new, SearchView)

    try:
        return choosing_names(a, b, start, as_json=as_json)
    except UnresolvedName as error:
        # A program that asked for a search must never be handed a preview in its place.
        if not client.settings.demo or error.choices or as_json:
            raise
        err.print(plain(f"This is the demo, and “{error.typed}” is not in its invented cast.", "yellow"))
    show_preview(client, a, b, as_json=False)
    raise typer.Exit(ExitCode.NOT_FOUND)


def _follow(client: "Client", search: "SearchView") -> "SearchView":
    from app.chains.printing import Progress

    settings, path = client.settings, f"/api/searches/{search.id}"
    try:
        err.print(plain(f"{settings.mode.capitalize()} mode, because {settings.mode_reason}.", "yellow"))
        err.print(plain(f"{search.person_a.name} to {search.person_b.name} (search {search.id})", "bold"))
        if not settings.database.startswith("sqlite"):
            err.print(plain("It starts when a `sameframe worker` takes it.", "dim"))
        with Progress(search) as progress:
            return client.follow(path, type(search), progress.show)
    except KeyboardInterrupt:
        return client.cancel(path, type(search))


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


Columns = Annotated[
    str, typer.Option(help="The file's columns of people, by heading or number, such as “Given+Family,4”.")
]


def read_names(client: "Client", file: Path, columns: str, *, pairs: bool) -> "NameList":
    """The people or pairs in a file. What it leaves out is said on standard error."""
    from app.names.lists import MAX_LIST_BYTES, NameList

    files = [(file.name, read_file(file, MAX_LIST_BYTES))]
    names = client.upload(
        "/api/batches/lists", files, NameList, part="file", pairs=str(pairs), columns=columns
    )
    for note in names.notes:
        err.print(plain(note, "yellow"))
    return names


def batch(
    file: Annotated[Path, typer.Argument(help="CSV with one column of people, or two columns of pairs.")],
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Link everyone to this person.")] = None,
    columns: Columns = "",
    usd: Annotated[float | None, typer.Option(help="The most dollars to spend on all the rows.")] = None,
    output: Annotated[
        Path | None, typer.Option("--out", help="Write a .csv, .json, .graphml or .zip file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the batch as the API gives it.")] = False,
    as_typed: Annotated[bool, typer.Option("--as-typed", help="Allow names that Wikidata lacks.")] = False,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep them out. Repeatable.")
    ] = None,
    via: Via = None,
    free_only: FreeOnly = False,
    taken_from: TakenFrom = None,
    taken_to: TakenTo = None,
    hop_limit: Annotated[int | None, typer.Option(help="The longest chain, up to 6.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The lowest score that counts, from 80.")] = None,
    row_usd: Annotated[float | None, typer.Option(help="The most dollars to spend on any one row.")] = None,
) -> None:
    """Link many people to one, or many pairs. If it is killed, the same command goes on with the batch.

    Exits with 0 if any row has a chain, 1 if none has, 2 for bad input, 3 if it failed, and 130 if stopped.
    """
    if output:
        check_output(output, ".csv", ".json", ".graphml", ".zip")
        if output.exists() and file.exists() and output.samefile(file):
            raise BadInput("bad_file", f"--out would overwrite {file}. Choose another name.")

    from app.chains.views import BatchView, NewBatch
    from app.cli.client import open_client

    given = {
        "asTyped": as_typed or None,
        "avoid": avoid,
        "via": via,
        "freeOnly": free_only or None,
        "takenFrom": taken_from,
        "takenTo": taken_to,
        "hopLimit": hop_limit,
        "confidenceThreshold": threshold,
        "budgets": None if row_usd is None else {"usd": row_usd},
    }
    options = {name: value for name, value in given.items() if value is not None}
    with open_client(as_json=as_json) as client:
        names = read_names(client, file, columns, pairs=to is None)
        new = NewBatch.model_validate(
            {"people": names.people, "pairs": names.pairs, "to": to, "usd": usd, "options": options}
        )
        started = client.send("/api/batches", new, BatchView)
        path = f"/api/batches/{started.id}"
        announce(client, started.id, len(started.rows), started.usd, started.spent)
        ended = follow_batch(client, path, BatchView, _show_progress)
        _show_batch_ending(ended, as_json=as_json, with_rows=not output)
        if output:
            has_answers = any(row.status in ("found", "not_found") for row in ended.rows)
            if may_write(output, ended.status, has_answers, f"sameframe export {ended.id}"):
                save_export(client, path, output)
    found = any(row.status == "found" for row in ended.rows)
    raise typer.Exit(exit_code(ended.status, ExitCode.OK if found else ExitCode.NOT_FOUND))


def _show_progress(data: str) -> None:
    from app.chains.views import RowEvent

    row = RowEvent.model_validate_json(data).row
    show_ended_row(row.number, row.status, _line(row))


def _show_batch_ending(ended: "BatchView", *, as_json: bool, with_rows: bool) -> None:
    statuses = [row.status for row in ended.rows]
    if as_json:
        print_json(ended)
    else:
        for row in ended.rows if with_rows else ():
            out.print(plain(f"{row.number}. {_line(row)}"))
        out.print(plain(summary(statuses, ended.spent, demo=ended.demo), "bold"))
        if ended.notice:
            out.print(plain(ended.notice, "yellow"))
        if "found" in statuses:
            out.print(plain(f"Shorter chains may exist. {ended.disclaimer}", "italic"))
    explain_ending(ended.status, ended.error, statuses)


def _line(row: "BatchRow") -> str:
    from app.chains.views import spelt_choices, spelt_route

    if row.chain:
        return " ".join(filter(None, (spelt_route(row.chain), row.chain.warning)))
    a, b = (
        row.person_a.name if row.person_a else row.typed_a,
        row.person_b.name if row.person_b else row.typed_b,
    )
    said = (f"{a} to {b}: {row.status.replace('_', ' ')}.", row.message, "; ".join(spelt_choices(row)))
    return " ".join(filter(None, said))


def leads(
    a: Annotated[str, typer.Argument(help="A real person's name, Wikidata id or Wikipedia address.")],
    b: Annotated[str, typer.Argument(help="The other person.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the preview as the API gives it.")] = False,
) -> None:
    """Preview, free and unverified, how the captions on Wikimedia Commons link two people. It needs no key.

    Exits with 0 if they link them, 1 if not, 2 for bad input or settings, and 3 if Wikimedia fails.
    """
    from app.cli.client import open_client

    with open_client(as_json=as_json) as client:
        preview = show_preview(client, a, b, as_json=as_json)
    raise typer.Exit(ExitCode.OK if preview.complete else ExitCode.NOT_FOUND)


def show_preview(client: "Client", a: str, b: str, *, as_json: bool) -> "Preview":
    err.print(plain("Asking Wikimedia Commons. This is free, and no face is checked.", "dim"))
    preview = choosing_names(a, b, lambda a, b: _last_preview(client, a, b), as_json=as_json)
    if as_json:
        print_json(preview)
    else:
        _show_last(preview)
    return preview


def _last_preview(client: "Client", a: str, b: str) -> "Preview":
    from app.chains.previews import Preview
    from app.cli.client import lost_server

    previews = []

    def on_event(name: str, data: str) -> None:
        previews.append(Preview.model_validate_json(data))
        if len(previews) == 1:
            _show_first(previews[0])

    client.stream(f"/api/leads/events?{urlencode({'a': a, 'b': b}, errors='replace')}", on_event)
    if not previews:
        raise lost_server()
    return previews[-1]


def _show_first(preview: "Preview") -> None:
    if preview.samples:
        names = f"{preview.person_a.name} or {preview.person_b.name}"
        err.print(plain(f"Files about {names} (not verified):", "bold"))
    for lead in preview.samples:
        _show_lead(err, lead)
    if not preview.done:
        err.print(plain(" ".join(("Looking for captions that link them.", *preview.advice[1:])), "dim"))


def _show_last(preview: "Preview") -> None:
    out.print()
    if preview.complete:
        route = " → ".join(person.name for person in preview.people)
        out.print(plain(f"NOT VERIFIED: {route}", "bold yellow"), end="\n\n")
    else:
        names = f"{preview.person_a.name} and {preview.person_b.name}"
        out.print(plain(f"The files that were read do not link {names}. A link may still exist.", "bold"))
    for number, step in enumerate(preview.steps, 1):
        out.print(plain(f"{number}. Said to show {step.from_} and {step.to}", "bold"))
        _show_lead(out, step.lead)
    out.print()
    for line in (preview.note, *preview.advice):
        out.print(plain(line))


def _show_lead(console: Console, lead: "LeadView") -> None:
    credit = ", ".join(filter(None, (lead.author, lead.licence)))
    for line in filter(None, (lead.title, credit, lead.page_url)):
        console.print(plain(f"   {line}"))


class _Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FOUND = "found"
    NOT_FOUND = "not_found"
    FAILED = "failed"
    CANCELLED = "cancelled"


def history(
    status: Annotated[list[_Status] | None, typer.Option(help="Only these searches. Repeatable.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most searches to list.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as the API gives it.")] = False,
) -> None:
    """List the operator's searches, newest first, each as it stands now, and then the latest batches."""
    from app.chains.views import BatchSummary, History
    from app.cli.client import open_client
    from app.common.wording import DEMO_NOTICE
    from app.evidence.chains import DISCLAIMER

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
        batches = []
        if not (as_json or status):
            batches = client.get(f"/api/batches?limit={min(limit, _PAGE)}", list[BatchSummary])
    if as_json:
        print_json(History(searches=tuple(searches), next=page.next))
        return
    for search in searches:
        _show_search(search)
    for batch in batches:
        _show_batch(batch)
    if not (searches or batches):
        out.print(f"There are no {'such ' if status else ''}searches in the {client.settings.mode} data.")
        return
    if page.next:
        out.print(plain("There are older searches. Raise --limit to list them.", "dim"))
    for line in (DEMO_NOTICE, DISCLAIMER) if client.settings.demo else (DISCLAIMER,):
        out.print(plain(line, "dim"))


def _show_search(search: "SearchView") -> None:
    people = search.chain.people if search.chain else (search.person_a, search.person_b)
    out.print(plain((" → " if search.chain else " to ").join(person.name for person in people), "bold"))
    out.print(plain(f"  {search.outcome}.", _STYLES.get(search.verdict or "", "")))
    if search.chain and search.chain.warning:
        out.print(plain(f"  {search.chain.warning}"))
    _show_id(search)


def _show_batch(batch: "BatchSummary") -> None:
    out.print(plain(batch.title, "bold"))
    out.print(plain(f"  A batch, {batch.status}."))
    _show_id(batch)


def _show_id(job: "SearchView | BatchSummary") -> None:
    from app.common.wording import money

    when = f"{job.created_at.astimezone():%Y-%m-%d %H:%M}"
    out.print(plain(f"  {job.id}  {when}  {money(job.spent.usd)}", "dim"), end="\n\n")


def export(
    job_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A search's or a batch's id, or its page's address.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--out",
            help="FILE.zip for the evidence pack, or FILE.graphml, FILE.csv or FILE.json.",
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
    """Save a search, a batch or the graph around a person as a file.

    Exits with 0 once the file is written, 2 for bad input, and 3 if it failed.
    """
    from app.cli.client import in_path, open_client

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
    check_output(output, *((".graphml",) if job_id is None else (".zip", ".graphml", ".csv", ".json")))
    suffix = output.suffix.lower()
    if rights_held and suffix != ".zip":
        raise BadInput("invalid_input", "--i-hold-the-rights is for the evidence pack, which is a .zip.")

    with open_client(process="reader") as client:
        if job_id is None:
            path = f"/api/people/{quote(around or '-', safe='', errors='replace')}/export.graphml"
            content = client.download(path if limit is None else f"{path}?limit={limit}")
        else:
            name = f"export{suffix}{'?rightsHeld=true' if rights_held else ''}"
            content = _download(client, job_id, name)
    with writing(output, "Nothing was changed.") as draft:
        draft.write_bytes(content)
    if suffix == ".zip":
        _report_on(content)
    out.print(plain(f"Wrote {output}", "bold green"))


def _download(client: "Client", job_id: str, name: str) -> bytes:
    for kind in ("searches", "batches"):
        try:
            return client.download(f"/api/{kind}/{job_id}/{name}")
        except BadInput as error:
            if error.code != "not_found":
                raise
    message = f"The {client.settings.mode} data has no search or batch with that id. See `sameframe history`."
    raise BadInput("not_found", message)


def _report_on(pack: bytes) -> None:
    from app.common.wording import count
    from app.exports.pack import MANIFEST, Manifest

    manifest = Manifest.model_validate_json(ZipFile(BytesIO(pack)).read(MANIFEST))
    out.print(plain(f"{manifest.title}: {manifest.outcome}.", _STYLES.get(manifest.verdict or "", "")))
    left_out = [photo.left_out for photo in manifest.photos if photo.left_out]
    for each in dict.fromkeys(left_out):
        advice = " If you may republish them, add --i-hold-the-rights." if each.cause == "licence" else ""
        err.print(
            plain(f"Left out {count(left_out.count(each), 'picture')}. {each.reason}{advice}", "yellow")
        )
