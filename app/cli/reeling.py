"""Makes a reel and its video for the terminal, here or on the server that holds the database."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar
from urllib.parse import quote

import typer
from rich.progress import Progress

from app.cli.desks import Here, Server, lost_server
from app.cli.errands import Errand
from app.cli.files import read_media
from app.cli.terminal import ExitCode, err, out, plain
from app.errors import BadInput, ServiceError
from app.reels.edit import Reel
from app.service.callers import OPERATOR
from app.service.reels.service import Reels
from app.service.reels.views import NewReel, NewVideo, ProgressEvent, ReelView, VideoView
from app.shapes import Shape
from app.store.annotations import Upload

_Kind = Literal["reels", "videos"]
_Files = Sequence[tuple[str, bytes]]
_S = TypeVar("_S", bound=Shape)
_View = TypeVar("_View", ReelView, VideoView)


@dataclass(frozen=True)
class _Local:
    reels: Reels

    async def add_clips(self, files: _Files) -> Upload:
        return await self.reels.add_clips(OPERATOR, files)

    async def start(self, search_id: str, new: NewReel) -> ReelView:
        return await self.reels.start(OPERATOR, search_id, new)

    async def render(self, reel_id: str, new: NewVideo) -> VideoView:
        return await self.reels.render(OPERATOR, reel_id, new)

    async def mp4(self, video_id: str) -> bytes:
        return await self.reels.mp4(video_id)

    async def cancel(self, kind: _Kind, job_id: str) -> None:
        await (self.reels.cancel if kind == "reels" else self.reels.cancel_video)(OPERATOR, job_id)

    async def events(self, kind: _Kind, job_id: str) -> AsyncGenerator[tuple[str, str]]:
        following = (
            self.reels.events(OPERATOR, job_id) if kind == "reels" else self.reels.video_events(job_id)
        )
        if events := await following:
            async with aclosing(events):
                async for event in events:
                    yield event.name, event.json


@dataclass(frozen=True)
class _Remote:
    server: Server

    async def add_clips(self, files: _Files) -> Upload:
        async with self.server.request(
            "POST", "/api/reels/clips", files=[("files", f) for f in files]
        ) as reply:
            return Upload.model_validate_json(await reply.aread())

    async def start(self, search_id: str, new: NewReel) -> ReelView:
        return await self._post(f"/api/searches/{quote(search_id, safe='')}/reels", new, ReelView)

    async def render(self, reel_id: str, new: NewVideo) -> VideoView:
        return await self._post(f"/api/reels/{reel_id}/videos", new, VideoView)

    async def mp4(self, video_id: str) -> bytes:
        async with self.server.request("GET", f"/api/videos/{video_id}/reel.mp4") as reply:
            return await reply.aread()

    async def cancel(self, kind: _Kind, job_id: str) -> None:
        async with self.server.request("POST", f"/api/{kind}/{job_id}/cancel"):
            pass

    def events(self, kind: _Kind, job_id: str) -> AsyncGenerator[tuple[str, str]]:
        return self.server.stream(f"/api/{kind}/{job_id}/events")

    async def _post(self, path: str, body: Shape, view: type[_S]) -> _S:
        async with self.server.request("POST", path, body.model_dump(mode="json")) as reply:
            return view.model_validate_json(await reply.aread())


def make_file(
    visit: Errand, search_id: str, new: NewReel, audio: Sequence[Path], video: NewVideo | None, path: Path
) -> None:
    assert isinstance(visit.desk, Here | Server)
    desk = _Local(visit.desk.product.reels) if isinstance(visit.desk, Here) else _Remote(visit.desk)
    if audio:
        new = new.model_copy(update={"upload_id": visit.run(desk.add_clips(read_media(audio))).id})
    made = _finish(visit, desk, "reels", visit.run(desk.start(search_id, new)))
    if made.reel is None:
        raise BadInput("reel_outdated", "A photo stopped counting as evidence just now. Try again.")
    _show(made, made.reel)
    if video is None:
        content = made.model_dump_json(indent=2).encode()
    else:
        rendered = _finish(visit, desk, "videos", visit.run(desk.render(made.id, video)))
        content = visit.run(desk.mp4(rendered.id))
        if rendered.file and (count := len(rendered.file.left_out)):
            advice = "If you may republish them, add --i-hold-the-rights."
            out.print(plain(f"Photos left out, as they are not freely licensed: {count}. {advice}", "yellow"))
    try:
        path.write_bytes(content)
    except OSError as error:
        kept = f"The reel is kept, as /api/reels/{made.id}."
        raise BadInput("bad_file", f"{path} cannot be written: {error.strerror}. {kept}") from None
    out.print(plain(f"Wrote {path}", "bold green"))


def _finish(visit: Errand, desk: _Local | _Remote, kind: _Kind, started: _View) -> _View:
    try:
        ended = started.model_validate_json(visit.run(_follow(desk.events(kind, started.id))))
    except KeyboardInterrupt:
        # Otherwise the next server to start would resume it.
        visit.run(desk.cancel(kind, started.id))
        raise typer.Exit(ExitCode.CANCELLED) from None
    if failure := ended.error:
        raise ServiceError(failure.service, failure.code, failure.message, remedy=failure.remedy)
    if ended.status == "cancelled":
        raise typer.Exit(ExitCode.CANCELLED)
    return ended


async def _follow(events: AsyncGenerator[tuple[str, str]]) -> str:
    """Show progress, and return the ending's JSON."""
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("Rendering", total=1, visible=False)
        async with aclosing(events):
            async for name, data in events:
                if name != ProgressEvent.name:
                    return data
                step = ProgressEvent.model_validate_json(data)
                if step.share is None:
                    err.print(plain(step.text, "dim"))
                elif err.is_terminal:
                    bar.update(task, completed=step.share, visible=True)
                else:
                    err.print(plain(f"Rendering: {step.share:.0%}"))
    raise lost_server()


def _show(made: ReelView, reel: Reel) -> None:
    for beat in reel.beats:
        cuts = [cut for cut in reel.cuts if cut.beat == beat.number]
        shots = ", ".join(f"{cut.type} {cut.seconds:.1f} s" for cut in cuts)
        out.print(plain(f"{beat.number}. {beat.title} ({shots})"))
    report = reel.report
    verdict = f"{'Approved' if report.approved else 'Not approved'} by the {report.by}"
    passed = f"{sum(check.passed for check in report.checks)} of {len(report.checks)} checks passed"
    revised = ", after one revision" * bool(reel.first_report)
    out.print(plain(f"{verdict}{revised}: {passed}.", "bold" if report.approved else "bold yellow"))
    if report.scores:
        out.print(plain(", ".join(f"{name.replace('_', ' ')} {score}/10" for name, score in report.scores)))
    for line in (*report.issues, *report.recommendations):
        out.print(plain(f"  - {line}"))
    spent = f"Spent ${made.spent.usd:.4f}: model calls {made.spent.llm_calls} of {made.llm_calls}."
    for line in filter(None, (*reel.notes, spent, made.notice, reel.disclaimer)):
        out.print(plain(line, "dim"))
