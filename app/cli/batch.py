"""`sameframe batch`: many searches from a file, and what any command needs to follow a batch."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.cli.find import FreeOnly, TakenFrom, TakenTo, Via
from app.cli.terminal import ExitCode, check_output, err, out, plain, print_json, read_file, writing
from app.errors import BadInput

if TYPE_CHECKING:
    from app.budget import Spent
    from app.cli.client import Client
    from app.common.shapes import Failure
    from app.service.batches.views import BatchRow, BatchView

T = TypeVar("T")

_STYLES = {"found": "green", "done": "green", "failed": "red"}


def batch(
    file: Annotated[Path, typer.Argument(help="CSV with one column of people, or two columns of pairs.")],
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Link everyone to this person.")] = None,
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

    from app.cli.client import open_client
    from app.jobs.batches import check_row_count
    from app.names.lists import MAX_LIST_BYTES, read_list
    from app.service.batches.views import BatchView, NewBatch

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
        names = read_list(read_file(file, MAX_LIST_BYTES), pairs=to is None)
        check_row_count(len(names.people or names.pairs))
        for note in names.notes:
            err.print(plain(note, "yellow"))
        new = NewBatch.model_validate(
            {"people": names.people, "pairs": names.pairs, "to": to, "usd": usd, "options": options}
        )
        started = client.send("/api/batches", new, BatchView)
        path = f"/api/batches/{started.id}"
        announce(client, started.id, len(started.rows), started.usd, started.spent)
        ended = follow_batch(client, path, BatchView, _show_progress)
        _show(ended, as_json=as_json, with_rows=not output)
        if output:
            has_answers = any(row.status in ("found", "not_found") for row in ended.rows)
            if may_write(output, ended.status, has_answers, f"sameframe export {ended.id}"):
                save_export(client, path, output)
    found = any(row.status == "found" for row in ended.rows)
    raise typer.Exit(exit_code(ended.status, ExitCode.OK if found else ExitCode.NOT_FOUND))


def announce(client: "Client", batch_id: str, rows: int, usd: float | None, spent: "Spent") -> None:
    from app.common.wording import count

    settings = client.settings
    budget = f"within ${usd:g}" if usd is not None else "with no budget but the daily cap (see --usd)"
    err.print(plain(f"{settings.mode.capitalize()} mode, because {settings.mode_reason}.", "yellow"))
    err.print(plain(f"{count(rows, 'row')}, {budget} (batch {batch_id})", "bold"))
    if spent.usd:
        err.print(plain(f"This batch was started earlier, and has spent ${spent.usd:.3f} so far."))
    if not settings.database.startswith("sqlite"):
        err.print(plain("It starts when a `sameframe worker` takes it.", "dim"))


def follow_batch(client: "Client", path: str, view: type[T], show_row: Callable[[str], None]) -> T:
    """The batch once it has ended, or as Ctrl-C left it. `show_row` is given each `row` event's JSON."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    from app.jobs.batches import BatchProgressEvent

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

        try:
            return client.follow(path, view, show)
        except KeyboardInterrupt:
            return client.cancel(path, view)


def show_ended_row(number: int, status: str, text: str) -> None:
    if status not in ("queued", "running"):
        err.print(plain(f"{number}. {text}", _STYLES.get(status, "yellow")))


def summary(statuses: Iterable[str], spent: "Spent", *, demo: bool) -> str:
    counts = (f"{rows} {status.replace('_', ' ')}" for status, rows in Counter(statuses).most_common())
    return f"{', '.join(counts)}. Spent ${spent.usd:.3f}{' (pretend)' if demo else ''}."


def explain_ending(status: str, error: "Failure | None", statuses: Sequence[str]) -> None:
    if error:
        err.print(plain(f"The batch failed. {error.message} {error.remedy}", "red"))
    elif status == "cancelled":
        err.print(plain("The batch was stopped.", "bold"))
    if "skipped" in statuses or "cancelled" in statuses:
        err.print(plain("Run it again to go on with a fresh budget. What is done costs nothing twice."))


def may_write(output: Path, status: str, has_answers: bool, export_command: str) -> bool:
    """A batch that failed, was stopped or answered no row never replaces a file."""
    if (status == "done" and has_answers) or not output.exists():
        return True
    cause = "answered no row" if status == "done" else "did not finish"
    err.print(plain(f"{output} was left as it is, because this batch {cause}.", "yellow"))
    err.print(plain(f"To save its rows anyway: {export_command} --out FILE{output.suffix}"))
    return False


def save_export(client: "Client", path: str, output: Path) -> None:
    export = f"{path}/export{output.suffix.lower()}"
    with writing(output, f"The results are kept, as {export}.") as draft:
        draft.write_bytes(client.download(export))
    err.print(plain(f"Wrote {output}", "bold green"))


def exit_code(status: str, when_done: ExitCode) -> ExitCode:
    return {"done": when_done, "cancelled": ExitCode.CANCELLED}.get(status, ExitCode.FAILED)


def _show_progress(data: str) -> None:
    from app.service.batches.views import RowEvent

    row = RowEvent.model_validate_json(data).row
    show_ended_row(row.number, row.status, _line(row))


def _show(ended: "BatchView", *, as_json: bool, with_rows: bool) -> None:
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
    from app.service.batches.views import route, spelt_choices

    if row.chain:
        return " ".join(filter(None, (route(row.chain), row.chain.warning)))
    a, b = (
        row.person_a.name if row.person_a else row.typed_a,
        row.person_b.name if row.person_b else row.typed_b,
    )
    said = (f"{a} to {b}: {row.status.replace('_', ' ')}.", row.message, "; ".join(spelt_choices(row)))
    return " ".join(filter(None, said))
