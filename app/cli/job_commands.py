"""What the commands that start a job share: their options, following the job, and saving its export."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from app.cli.terminal import ExitCode, check_output, err, out, plain, read_file, say_mode, writing
from app.errors import BadInput, NotFound

if TYPE_CHECKING:
    from app.budget import Spent
    from app.cli.client import Client, Kind, OnEvent
    from app.exports.formats import Format
    from app.jobs.kinds import JobKind
    from app.jobs.views import JobView
    from app.names.lists import NameList

T = TypeVar("T")
V = TypeVar("V", bound="JobView")

_PHOTOS = "Which photos count"
_STYLES = {"found": "green", "done": "green", "failed": "red"}
_EXIT_CODES = {"not_found": ExitCode.NOT_FOUND, "failed": ExitCode.FAILED, "cancelled": ExitCode.CANCELLED}


def limit(meaning: str) -> Any:
    return typer.Option(help=meaning, rich_help_panel="Limits", show_default=False)


def _year(meaning: str) -> Any:
    return typer.Option(metavar="YEAR", help=meaning, rich_help_panel=_PHOTOS, show_default=False)


AsJson = Annotated[bool, typer.Option("--json", help="Print it as the API gives it.")]
AsTyped = Annotated[bool, typer.Option("--as-typed", help="Allow a name that Wikidata lacks.")]
Reuse = Annotated[bool, typer.Option(help="Use what earlier searches learned.")]
Avoid = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Keep them out. Repeatable.")]
Via = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Pass through them. Give it twice for two, in order.")
]
FreeOnly = Annotated[
    bool, typer.Option("--free-only", help="Only those with a free licence.", rich_help_panel=_PHOTOS)
]
TakenFrom = Annotated[int | None, _year("Only those taken in this year or later.")]
TakenTo = Annotated[int | None, _year("Only those taken in this year or earlier.")]
CallbackUrl = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Also post the ending there, as the API does.")
]
HopLimit = Annotated[int | None, limit("The longest chain, up to 6.")]
Threshold = Annotated[float | None, limit("The lowest score that counts, from 80.")]
Columns = Annotated[
    str, typer.Option(help="The file's columns of people, by heading or number, such as “Given+Family,4”.")
]
Output = Annotated[
    Path | None, typer.Option("--out", help="Write a .csv, .json, .graphml, .ftm.jsonl or .zip file.")
]


def given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value not in (None, (), [], {})}


def search_options(context: typer.Context, usd: float | None = None) -> dict[str, object]:
    """A request's `options`, from those of the flags above that the command has and was given."""
    flag = context.params.get
    calls = {f"{call}Calls": flag(f"{call}_calls") for call in ("search", "rekognition", "llm", "free")}
    return given(
        asTyped=flag("as_typed") or None,
        reuse=False if flag("reuse") is False else None,
        avoid=flag("avoid"),
        via=flag("via"),
        freeOnly=flag("free_only") or None,
        takenFrom=flag("taken_from"),
        takenTo=flag("taken_to"),
        hopLimit=flag("hop_limit"),
        confidenceThreshold=flag("threshold"),
        budgets=given(**calls, usd=usd),
    )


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


def follow(client: "Client", kind: "Kind[V]", job_id: str, heading: str, show: "OnEvent") -> V:
    """The job once it has ended, or as Ctrl-C left it."""
    settings = client.settings
    try:
        say_mode(settings)
        err.print(plain(heading, "bold"))
        if not settings.database.startswith("sqlite"):
            err.print(plain("It starts when a `sameframe worker` takes it.", "dim"))
        return client.follow(kind, job_id, show)
    except KeyboardInterrupt:
        return client.cancel(kind, job_id)


def follow_batch(
    client: "Client", kind: "type[JobKind[Any, V]]", started: Any, show_row: Callable[[str], None]
) -> V:
    """With a meter. `started` has `rows` and `usd`, and `show_row` is given each `row` event's JSON."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    from app.common.wording import count
    from app.jobs.batching import BatchProgressEvent

    usd = started.usd
    budget = f"within ${usd:g}" if usd is not None else "with no budget but the daily cap (see --usd)"
    heading = f"{count(len(started.rows), 'row')}, {budget} (batch {started.id})"
    if started.spent.usd:
        heading += f". This batch was started earlier, and has spent ${started.spent.usd:.3f} so far."
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), "{task.fields[spent]}")
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as meter:
        bar = meter.add_task("Queued", total=None, spent="")

        def show(name: str, data: str) -> None:
            if name != BatchProgressEvent.name:
                return show_row(data)
            now = BatchProgressEvent.model_validate_json(data)
            spent = f"${now.spent.usd:.3f}"
            meter.update(bar, description=now.stage, completed=now.done, total=now.total, spent=spent)
            if not err.is_terminal and now.done and (now.done % 10 == 0 or now.done == now.total):
                err.print(plain(f"{now.stage}: {now.done} of {now.total}, {spent} spent", "dim"))
            return None

        return follow(client, kind, started.id, heading, show)


def show_ended_row(number: int, status: str, text: str) -> None:
    if status not in ("queued", "running"):
        err.print(plain(f"{number}. {text}", _STYLES.get(status, "yellow")))


def dollars(spent: "Spent", demo: bool) -> str:
    return f"${spent.usd:.3f}{' (pretend)' if demo else ''}"


def show_totals(batch: "JobView", statuses: Iterable[str]) -> None:
    counts = (f"{rows} {status.replace('_', ' ')}" for status, rows in Counter(statuses).most_common())
    out.print(plain(f"{', '.join(counts)}. Spent {dollars(batch.spent, batch.demo)}.", "bold"))


def explain_ending(job: "JobView", statuses: Sequence[str], kind: str = "batch") -> None:
    if job.error:
        for line in f"The {kind} failed. {job.error.message} {job.error.remedy}".splitlines():
            err.print(plain(line, "red"))
    elif job.status == "cancelled":
        err.print(plain(f"The {kind} was stopped.", "bold"))
    if "skipped" in statuses or "cancelled" in statuses:
        err.print(plain("Run it again to go on with a fresh budget. What is done costs nothing twice."))


def exit_with(job: "JobView", if_it_ended_well: ExitCode = ExitCode.OK) -> typer.Exit:
    return typer.Exit(_EXIT_CODES.get(job.status, if_it_ended_well))


def export_format(output: Path, formats: Sequence["Format"]) -> "Format":
    """The one that `--out` names. Call it before any work is paid for: it raises what `check_output` does."""
    check_output(output, *(f".{each.extension}" for each in formats))
    fitting = (each for each in formats if output.name.lower().endswith(f".{each.extension}"))
    return max(fitting, key=lambda each: len(each.extension))


def check_list_output(output: Path | None, lists: Iterable[Path], formats: Sequence["Format"]) -> None:
    if output:
        export_format(output, formats)
        if output.exists() and any(file.exists() and output.samefile(file) for file in lists):
            raise BadInput("bad_file", f"--out would overwrite {output}. Choose another name.")


def may_write(output: Path, job: "JobView", has_answers: bool, export_command: str) -> bool:
    """A job that failed, was stopped or answered no row never replaces a file."""
    if (job.status == "done" and has_answers) or not output.exists():
        return True
    cause = "answered no row" if job.status == "done" else "did not finish"
    err.print(plain(f"{output} was left as it is, because this run {cause}.", "yellow"))
    err.print(plain(f"To save its rows anyway: {export_command} --out FILE{output.suffix}"))
    return False


def save_export(client: "Client", kind: "type[JobKind[Any, Any]]", job_id: str, output: Path) -> None:
    export = f"{kind.path}/{job_id}/export.{export_format(output, kind.formats).extension}"
    with writing(output, f"The results are kept, as {export}.") as draft:
        draft.write_bytes(client.download(export))
    err.print(plain(f"Wrote {output}", "bold green"))


def first_found(call: Callable[[str], T], paths: Iterable[str], otherwise: str) -> T:
    """For an id that may be of several kinds. Raises NotFound, saying `otherwise`."""
    for path in paths:
        with suppress(NotFound):
            return call(path)
    raise NotFound(otherwise)
