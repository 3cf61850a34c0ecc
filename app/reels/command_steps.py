"""What `sameframe reel` does. It draws the files itself, because only it can open the footage."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.progress import Progress

from app.annotations.uploads import Upload
from app.cli.client import Client, in_path
from app.cli.terminal import ExitCode, check_output, confirm, err, out, plain, writing
from app.errors import BadInput
from app.reels import cutlist
from app.reels.footage.folder import Found, find
from app.reels.footage.log import FootageFile, require_video_extra
from app.reels.footage.whisper import Whisper
from app.reels.reading import Reader
from app.reels.render.canvas import Canvas
from app.reels.render.film import Recordings, clip_recordings, write_mp4
from app.reels.service import Reels
from app.reels.views import FootageQuote, NewCut, NewFootageQuote, NewReel, ProgressEvent, Reel, ReelView

if TYPE_CHECKING:
    from app.reels.footage.splitting import Footage

_TIMELINES = (".otio", ".edl")
_TEXTS = {".txt": cutlist.cut_text, ".srt": cutlist.subtitles}
_MAX_NAMES_SHOWN = 5
_CONTROLS = "--seconds, --upright, --pace, --playful, --no-captions, --open-on, --end-on, --leave-out, --hold"


def check_outputs(files: Sequence[Path], transcript: Path | None) -> None:
    for file in files:
        check_output(file, *_TIMELINES, *_TEXTS, ".json", ".mp4")
        if file.suffix.lower() in _TIMELINES:
            require_video_extra("A timeline")
    if transcript:
        check_output(transcript, ".txt")
    for file in filter(None, (*files, transcript)):
        if file.suffix.lower() == ".txt":
            cutlist.check_unedited(file)


def find_footage(folder: Path, outputs: Sequence[Path]) -> Found:
    if not folder.is_dir():
        raise BadInput("bad_file", f"--footage takes a folder, and {folder} is not one.")
    require_video_extra("Footage")
    # A timeline links to these paths, and an editing program may not follow "..".
    found = find(folder.resolve(), _skip, outputs)
    if others := found.others:
        more = f", and {len(others) - _MAX_NAMES_SHOWN} more" * (len(others) > _MAX_NAMES_SHOWN)
        _say(f"Not video or sound, so left out: {', '.join(others[:_MAX_NAMES_SHOWN])}{more}.")
    if not found.recordings:
        raise BadInput("no_footage", f"{folder} has no video or sound that can be used.")
    return found


@dataclass
class Order:
    """One run of the command. Each step adds to `new`, or takes from its budgets."""

    client: Client
    search_id: str | None
    new: NewReel
    footage: "Footage | None" = None
    notes: list[str] = field(default_factory=list)

    def add_clips(self, clips: Sequence[tuple[str, bytes]]) -> None:
        self._change(upload_id=self.client.upload("/api/reels/clips", clips, Upload).id)

    def add_footage(self, found: Found, model: str | None, language: str | None, *, any_log: bool) -> None:
        from app.reels.footage.splitting import Footage

        if self.search_id and not any_log:
            # Splitting takes minutes, and whether a chain can be told in this length does not depend on it.
            cut = self._cut([each.file for each in found.recordings.values()])
            self.client.send("/api/reels/footage-quotes", NewFootageQuote(cut=cut, calls=[]), FootageQuote)
        whisper = Whisper(model, language, self.client.settings.folder / "whisper", _say) if model else None
        self.footage = footage = Footage(self.client.settings.folder / "footage", whisper, any_log=any_log)
        with _progress("Splitting and transcribing" if whisper else "Splitting") as show:
            footage.split(found, _skip, show)
        if not footage.files:
            raise BadInput("no_footage", "None of the footage can be used.")
        types = [shot.type for file in footage.files for shot in file.shots]
        counts = ", ".join(f"{types.count(kind)} {kind}" for kind in ("SOT", "GV", "CUTAWAY"))
        seconds = sum(file.seconds for file in footage.files)
        err.print(plain(f"Files: {len(footage.files)}, lasting {seconds:.0f} seconds. Shots: {counts}."))

    def write_transcript(self, file: Path) -> None:
        with writing(file, "The transcript is kept, so the next run is quick.") as draft:
            draft.write_bytes(cutlist.transcript_text(self.footage.files if self.footage else []).encode())
        out.print(plain(f"Wrote {file}", "bold green"))

    def follow_cut(self, file: Path) -> None:
        shots = cutlist.read_cut(file, self.footage.files if self.footage else [])
        self._change(cut=tuple(shots), llm_calls=0)

    def read_footage(self, *, quote_only: bool, ask: bool) -> None:
        """Have a model read the new shots."""
        assert self.footage
        reader = Reader(self.client, self.footage, _say, self.new.llm_calls, self.new.usd)
        # The quote refuses what the reel would, so that a wrong length or search costs nothing.
        quote = reader.quote(self._cut(self.footage.files))
        if quote.model is None:
            free = "No model would read the footage: that needs a model that sees, outside the demo."
        elif self.new.llm_calls == 0:
            free = "With --llm-calls 0, no model would read the footage."
        else:
            free = "" if reader.planned() else "A model has read all of this footage already."
        said = f"{free} Nothing is sent, and reading costs nothing." if free else reader.price(quote)
        if quote_only:
            out.print(plain(said))
            raise typer.Exit
        if free:
            return
        err.print(plain(said))
        if ask and not confirm("Send them?"):
            self._change(llm_calls=0)
            return
        reader.read()
        self.notes.append(f"Reading the footage cost ${reader.spent_usd:.4f}.")
        if reader.unread():
            self.notes.append("Run the command again to have the rest read. Nothing is read twice.")
        self._change(llm_calls=reader.calls_left, usd=reader.usd_left)

    def make(self) -> ReelView:
        client = self.client
        if self.footage:
            # --llm-calls covers the reading too, so it may be more than one job is allowed.
            if self.new.llm_calls:
                self._change(llm_calls=min(self.new.llm_calls, client.settings.max_llm_calls))
            started = client.start(Reels, self._cut(self.footage.files))
        else:
            started = client.start(Reels, self.new, f"/api/searches/{in_path(self.search_id or '')}/reels")
        made = client.follow(
            Reels, started.id, lambda _, data: _say(ProgressEvent.model_validate_json(data).text)
        )
        if made.error:
            raise made.error.as_error()
        if made.status == "cancelled":
            raise typer.Exit(ExitCode.CANCELLED)
        return made

    def write(self, made: ReelView, files: Sequence[Path], *, rights_held: bool) -> None:
        """Show the reel, and write each file in the format that its extension names."""
        if (reel := made.reel) is None:
            raise BadInput("reel_outdated", "A photo stopped counting as evidence just now. Try again.")
        _show(made, reel, self.notes)
        material, remarks = cache(partial(self._material, made.id, reel, made.demo, rights_held)), list[str]()
        for file in files:
            with writing(file, f"The reel is kept, as /api/reels/{made.id}.") as draft:
                if file.suffix.lower() == ".json":
                    draft.write_bytes(made.model_dump_json(indent=2).encode())
                elif write := _TEXTS.get(file.suffix.lower()):
                    if not draft.write_bytes(write(reel).encode()):
                        remarks.append(f"{file} is empty, because no speech in the cut has a transcript.")
                elif file.suffix.lower() == ".mp4":
                    with _progress("Rendering") as show, draft.open("wb") as mp4:
                        write_mp4(mp4, *material(), show)
                else:
                    remarks += _write_timeline(file, draft, made.id, *material())
            out.print(plain(f"Wrote {file}", "bold green"))
        if (count := len(reel.unfree(rights_held))) and material.cache_info().currsize:
            advice = "If you may republish them, add --i-hold-the-rights."
            remarks.append(f"Photos left out, as they are not freely licensed: {count}. {advice}")
        for remark in dict.fromkeys(remarks):
            out.print(plain(remark, "yellow"))

    def _material(self, reel_id: str, reel: Reel, demo: bool, rights_held: bool) -> tuple[Canvas, Recordings]:
        ids = {source.photo_id for source in reel.sources} - set(reel.unfree(rights_held))
        jpegs = {id_: self.client.download(f"/api/photos/{id_}/picture") for id_ in ids}
        recordings = clip_recordings(
            reel, lambda id_: self.client.download(f"/api/reels/{reel_id}/clips/{id_}")
        )
        if self.footage:
            recordings |= {each.file.id: each for each in self.footage.recordings.values()}
        return Canvas(reel, self.new.format or "wide", jpegs, demo and bool(reel.people)), recordings

    def _change(self, **fields: object) -> None:
        self.new = self.new.model_copy(update=fields)

    def _cut(self, files: list[FootageFile]) -> NewCut:
        return NewCut(**dict(self.new), search_id=self.search_id, footage=files)


def _write_timeline(
    file: Path, draft: Path, reel_id: str, canvas: Canvas, recordings: Recordings
) -> Iterator[str]:
    """Yields what the user should know of it."""
    from app.reels.render.timeline import Timeline

    # Named for the reel, so that a new cut never changes the stills under an earlier timeline.
    media = file.with_name(f"{file.stem}_media_{reel_id[:8]}")
    timeline, edit = Timeline(file.stem, canvas, recordings, media), canvas.edit
    is_edl = file.suffix.lower() == ".edl"
    draft.write_bytes((timeline.edl() if is_edl else timeline.otio()).encode())
    if media.is_dir():
        yield f"Its stills, photos and clips are in {media}."
    if is_edl:
        yield f"An EDL does not state its rate: import it at {round(edit.frame_rate, 3):g} fps."
        used = {part.file_id for cut in edit.cuts for part in (cut.excerpt, cut.cover) if part}
        if others := [each.name for each in edit.footage if each.id in used and each.rate != edit.frame_rate]:
            yield f"These have another rate, so only an .otio file is exact for them: {', '.join(others)}."


def _say(text: str) -> None:
    err.print(plain(text, "dim"))


def _skip(name: str, fault: str) -> None:
    err.print(plain(f"Skipped {name}: it {fault}.", "yellow"))


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth."""
    tenths: set[int] = set()
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(label, total=1, visible=False)

        def show(share: float) -> None:
            bar.update(task, completed=share, visible=True)
            if not err.is_terminal and int(share * 10) not in tenths:
                tenths.add(int(share * 10))
                err.print(plain(f"{label}: {share:.0%}"))

        yield show


def _show(made: ReelView, reel: Reel, notes: Sequence[str]) -> None:
    for beat in reel.beats:
        cuts = [cut for cut in reel.cuts if cut.beat == beat.number]
        out.print(plain(f"{beat.number}. {beat.title} ({sum(cut.seconds for cut in cuts):.1f} s)"))
        for line in (line for cut in cuts for line in cutlist.lines_of(cut, reel)):
            out.print(plain(f"   {line}", "dim"))
    report = reel.report
    revised = ", after one revision" * bool(reel.first_report)
    if report.by == "model":
        approval = "Approved" if report.approved else "Not approved"
        out.print(plain(f"{approval} by the model{revised}.", "bold" if report.approved else "bold yellow"))
    else:
        out.print(plain(f"No model reviewed the cut, so watch it. Code checked only these{revised}:", "bold"))
    for check in report.checks:
        outcome, style = ("Passed", "") if check.passed else ("Failed", "red")
        out.print(plain(f"  {outcome}: {check.name}", style))
    if report.scores:
        out.print(plain(", ".join(f"{name.replace('_', ' ')} {score}/10" for name, score in report.scores)))
    for line in (*report.issues, *report.recommendations):
        out.print(plain(f"  - {line}"))
    for line in reel.unmet:
        out.print(plain(line, "yellow"))
    if reel.unmet and not made.asked.cut:
        out.print(plain(f"The controls are {_CONTROLS}.", "yellow"))
    pretend = " (pretend)" if made.demo and made.spent.usd else ""
    spent = f"Spent ${made.spent.usd:.4f}{pretend}: model calls {made.spent.llm_calls} of {made.llm_calls}."
    for line in filter(None, (*reel.notes, *notes, spent, made.notice, reel.disclaimer)):
        out.print(plain(line, "dim"))
