"""`sameframe reel`: a found search, a folder of footage or both, as a film, a timeline or an edit list."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.annotations.command import read_media
from app.cli.terminal import ExitCode, confirm, err, out, plain
from app.errors import BadInput

if TYPE_CHECKING:
    from app.cli.client import Client
    from app.reels.edit import Reel
    from app.reels.footage.files import Found
    from app.reels.footage.ingest import Footage, Reader
    from app.reels.views import NewReel, ReelView

_MAX_NAMES_SHOWN = 5
_SHOT = "A SHOT is an id, or words that are all in its description, transcript or file name."
_CONTROLS = "--seconds, --upright, --pace, --playful, --no-captions, --open-on, --end-on, --leave-out, --hold"


def add_commands(cli: typer.Typer) -> None:
    cli.command()(reel)


def reel(
    file: Annotated[
        Path | None,
        typer.Option(
            "--out", help="FILE.mp4 for the film, .otio or .edl for a timeline, .json for the edit list."
        ),
    ] = None,
    search_id: Annotated[str | None, typer.Argument(help="A search that found a chain.")] = None,
    folder: Annotated[
        Path | None, typer.Option("--footage", help="A folder of your video and sound.")
    ] = None,
    also: Annotated[list[Path] | None, typer.Option(help="Another file of the same cut. Repeatable.")] = None,
    seconds: Annotated[
        float | None, typer.Option(help="From 5 to 180, or to 600 for footage alone.", show_default="to suit")
    ] = None,
    brief: Annotated[str, typer.Option(help="What it is about. With no model, it only ranks shots.")] = "",
    upright: Annotated[
        bool, typer.Option("--upright/--wide", help="The shape of an MP4 and of stills.")
    ] = False,
    pace: Annotated[Literal["fast", "normal", "calm"], typer.Option(help="How long shots last.")] = "normal",
    playful: Annotated[bool, typer.Option("--playful", help="Give a chain cheerful titles.")] = False,
    captions: Annotated[bool, typer.Option(help="Let a card quote a photo's caption.")] = True,
    open_on: Annotated[str | None, typer.Option(metavar="SHOT", help=f"The first shot. {_SHOT}")] = None,
    end_on: Annotated[str | None, typer.Option(metavar="SHOT", help="The last shot.")] = None,
    leave_out: Annotated[list[str] | None, typer.Option(metavar="SHOT", help="Repeatable.")] = None,
    hold: Annotated[
        list[str] | None, typer.Option(help="Seconds for a hop or for footage: 2=10, or gull=5. Repeatable.")
    ] = None,
    audio: Annotated[list[Path] | None, typer.Option(help="A clip to play in full. Repeatable.")] = None,
    rights_held: Annotated[
        bool, typer.Option("--i-hold-the-rights", help="Embed photos that are not freely licensed, too.")
    ] = False,
    llm_calls: Annotated[
        int | None, typer.Option(help="The most model calls. With 0, nothing is sent.")
    ] = None,
    usd: Annotated[float | None, typer.Option(help="The most dollars to spend.")] = None,
    quote: Annotated[
        bool, typer.Option("--quote", help="Only say what reading the footage could cost.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Send frames and sound to the model without asking.")
    ] = False,
) -> None:
    """Tell a chain as a short film, or cut one from your own footage.

    Exits with 0 once the file is written, 2 for bad input, 3 if it failed, and 130 if stopped.
    """
    from app.annotations.uploads import Upload
    from app.cli.client import open_client
    from app.reels.outputs import Outputs, check_outputs
    from app.reels.views import NewReel

    if not (file or quote):
        raise BadInput("bad_input", "Give --out, with a file that ends in .mp4, .otio, .edl or .json.")
    files = list(dict.fromkeys(filter(None, [file, *(also or ())])))
    if not (folder or (search_id and not quote)):
        raise BadInput(
            "bad_input", "--quote needs --footage." if quote else "Give a search's id, --footage, or both."
        )
    check_outputs(files)
    found = _find(folder, files) if folder else None
    with open_client() as client:
        new = NewReel(
            seconds=seconds,
            brief=brief,
            format="upright" if upright else "wide",
            pace=pace,
            playful=playful,
            captions=captions,
            open_on=open_on,
            end_on=end_on,
            leave_out=leave_out or (),
            holds=dict(map(_hold, hold or ())),
            llm_calls=llm_calls,
            usd=usd,
        )
        if audio:
            clips = client.upload("/api/reels/clips", read_media(audio), Upload)
            new = new.model_copy(update={"upload_id": clips.id})
        footage, notes = None, list[str]()
        if found:
            if search_id:
                _check_order(client, found, search_id, new)
            footage = _split(client, found)
            new = _read(client, footage, search_id, new, notes, quote_only=quote, ask=not yes)
        made = _make(client, search_id, new, footage)
        if made.reel is None:
            raise BadInput("reel_outdated", "A photo stopped counting as evidence just now. Try again.")
        _show(made, made.reel, notes)
        recordings = {each.file.id: each for each in footage.recordings.values()} if footage else {}
        outputs = Outputs(client, made, made.reel, new.format or "wide", rights_held, recordings)
        told: set[str] = set()
        for each in files:
            with _progress("Rendering") as show:
                remarks = outputs.write(each, show)
            out.print(plain(f"Wrote {each}", "bold green"))
            for remark in remarks:
                if remark not in told:
                    out.print(plain(remark, "yellow"))
            told.update(remarks)


def _hold(text: str) -> tuple[str, float]:
    name, _, seconds = text.rpartition("=")
    if not (name and seconds.strip().replace(".", "", 1).isdecimal()):
        raise BadInput("bad_input", f"--hold takes a hop or a shot, and seconds: 2=10, not {text}.")
    return name, float(seconds)


def _skip(name: str, fault: str) -> None:
    err.print(plain(f"Skipped {name}: it {fault}.", "yellow"))


def _find(folder: Path, outputs: Sequence[Path]) -> "Found":
    from app.reels.footage.log import require_video_extra

    if not folder.is_dir():
        raise BadInput("bad_file", f"--footage takes a folder, and {folder} is not one.")
    require_video_extra("Footage")
    from app.reels.footage.files import find

    # A timeline links to these paths, and an editing program may not follow "..".
    found = find(folder.resolve(), _skip, outputs)
    if others := found.others:
        more = f", and {len(others) - _MAX_NAMES_SHOWN} more" * (len(others) > _MAX_NAMES_SHOWN)
        err.print(
            plain(f"Not video or sound, so left out: {', '.join(others[:_MAX_NAMES_SHOWN])}{more}.", "dim")
        )
    if not found.recordings:
        raise BadInput("no_footage", f"{folder} has no video or sound that can be used.")
    return found


def _check_order(client: "Client", found: "Found", search_id: str, new: "NewReel") -> None:
    """Splitting takes minutes, and whether a chain can be told in this length does not depend on it."""
    from app.reels.views import FootageQuote, NewCut, NewFootageQuote

    cut = NewCut(**dict(new), search_id=search_id, footage=[each.file for each in found.recordings.values()])
    client.send("/api/reels/footage-quotes", NewFootageQuote(cut=cut, calls=[]), FootageQuote)


def _split(client: "Client", found: "Found") -> "Footage":
    from app.reels.footage.ingest import Footage

    footage = Footage(client.settings.folder / "footage")
    with _progress("Splitting") as show:
        footage.split(found, _skip, show)
    if not footage.files:
        raise BadInput("no_footage", "None of the footage can be used.")
    types = [shot.type for file in footage.files for shot in file.shots]
    counts = ", ".join(f"{types.count(kind)} {kind}" for kind in ("SOT", "GV", "CUTAWAY"))
    seconds = sum(file.seconds for file in footage.files)
    err.print(plain(f"Files: {len(footage.files)}, lasting {seconds:.0f} seconds. Shots: {counts}."))
    return footage


def _read(
    client: "Client",
    footage: "Footage",
    search_id: str | None,
    new: "NewReel",
    notes: list[str],
    *,
    quote_only: bool,
    ask: bool,
) -> "NewReel":
    """Have a model read the new shots. Returns the order, with what is left of its budgets."""
    from app.reels.footage.ingest import Reader
    from app.reels.views import NewCut

    reader = Reader(client, footage, lambda text: err.print(plain(text, "dim")), new.llm_calls, new.usd)
    # The quote refuses what the reel would, so that a wrong length or search costs nothing.
    quote = reader.quote(NewCut(**dict(new), search_id=search_id, footage=footage.files))
    if quote.model is None:
        free = "No model would read the footage: that needs a model that sees, and no SAMEFRAME_MODE=demo."
    elif new.llm_calls == 0:
        free = "With --llm-calls 0, no model would read the footage."
    else:
        free = "" if reader.planned() else "A model has read all of this footage already."
    if not free:
        (out if quote_only else err).print(plain(_price(reader, quote.model or "", quote.most_usd)))
    elif quote_only:
        out.print(f"{free} Nothing is sent, and reading costs nothing.")
    if quote_only:
        raise typer.Exit
    if free:
        return new
    if ask and not confirm("Send them?"):
        return new.model_copy(update={"llm_calls": 0})
    reader.read()
    notes.append(f"Reading the footage cost ${reader.spent_usd:.4f}.")
    if footage.unread():
        notes.append("Run the command again to have the rest of the footage read. Nothing is read twice.")
    return new.model_copy(update={"llm_calls": reader.calls_left, "usd": reader.usd_left})


def _price(reader: "Reader", model: str, usd: float) -> str:
    calls = list(map(reader.footage.call_for, reader.planned()))
    pictures, seconds = sum(call.pictures for call in calls), sum(sum(call.clips) for call in calls)
    return (
        f"Frames and sound will leave this machine: four frames from each of {pictures} shots, and"
        f" {seconds:.0f} seconds of speech, go to the model ({model}). Reading them costs at most ${usd:.4f},"
        " and is paid for once. Editing then takes a few calls with text alone. With --llm-calls 0, nothing"
        " is sent."
    )


def _make(client: "Client", search_id: str | None, new: "NewReel", footage: "Footage | None") -> "ReelView":
    from app.cli.client import in_path
    from app.reels.views import NewCut, ProgressEvent, ReelView

    def show(name: str, data: str) -> None:
        err.print(plain(ProgressEvent.model_validate_json(data).text, "dim"))

    if footage:
        # --llm-calls covers the reading too, so it may be more than one job is allowed.
        if new.llm_calls:
            new = new.model_copy(update={"llm_calls": min(new.llm_calls, client.settings.max_llm_calls)})
        started = client.send(
            "/api/reels", NewCut(**dict(new), search_id=search_id, footage=footage.files), ReelView
        )
    else:
        started = client.send(f"/api/searches/{in_path(search_id or '')}/reels", new, ReelView)
    ended = client.follow(f"/api/reels/{started.id}", ReelView, show)
    if ended.error:
        raise ended.error.as_error()
    if ended.status == "cancelled":
        raise typer.Exit(ExitCode.CANCELLED)
    return ended


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth."""
    from rich.progress import Progress

    tenths: set[int] = set()
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(label, total=1, visible=False)

        def show(share: float) -> None:
            bar.update(task, completed=share, visible=True)
            if not err.is_terminal and int(share * 10) not in tenths:
                tenths.add(int(share * 10))
                err.print(plain(f"{label}: {share:.0%}"))

        yield show


def _show(made: "ReelView", reel: "Reel", notes: Sequence[str]) -> None:
    names = {file.id: file.name for file in reel.footage}
    for beat in reel.beats:
        cuts = [cut for cut in reel.cuts if cut.beat == beat.number]
        shots = ", ".join(f"{cut.type} {cut.seconds:.1f} s" for cut in cuts)
        out.print(plain(f"{beat.number}. {beat.title} ({shots})"))
        for cut in cuts:
            for part in filter(None, (cut.excerpt, cut.cover)):
                kind = "over it" if part is cut.cover else cut.type
                played = f"{part.source_in} to {part.source_out}  {kind:7}  {names[part.file_id]}"
                out.print(plain(f"   {played}{' (no sound)' * part.muted}", "dim"))
    report = reel.report
    revised = ", after one revision" * bool(reel.first_report)
    if report.by == "model":
        approval = "Approved" if report.approved else "Not approved"
        out.print(plain(f"{approval} by the model{revised}.", "bold" if report.approved else "bold yellow"))
    else:
        out.print(plain(f"No model reviewed the cut, so watch it. Code checked only these{revised}:", "bold"))
    for check in report.checks:
        out.print(
            plain(f"  {'Passed' if check.passed else 'Failed'}: {check.name}", "" if check.passed else "red")
        )
    if report.scores:
        out.print(plain(", ".join(f"{name.replace('_', ' ')} {score}/10" for name, score in report.scores)))
    for line in (*report.issues, *report.recommendations):
        out.print(plain(f"  - {line}"))
    for line in reel.unmet:
        out.print(plain(line, "yellow"))
    if reel.unmet:
        out.print(plain(f"The controls are {_CONTROLS}.", "yellow"))
    pretend = " (pretend)" if made.demo and made.spent.usd else ""
    spent = f"Spent ${made.spent.usd:.4f}{pretend}: model calls {made.spent.llm_calls} of {made.llm_calls}."
    for line in filter(None, (*reel.notes, *notes, spent, made.notice, reel.disclaimer)):
        out.print(plain(line, "dim"))
