"""What the commands that start a job share: following it, saying how it ended, and saving its export."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from app.cli.terminal import ExitCode, err, plain, writing

if TYPE_CHECKING:
    from app.budget import Spent
    from app.cli.client import Client
    from app.common.shapes import Failure

T = TypeVar("T")

_STYLES = {"found": "green", "done": "green", "failed": "red"}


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

    from app.jobs.batching import BatchProgressEvent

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
