"""Shows the unverified preview as it grows."""

from contextlib import aclosing

from rich.console import Console

from app.cli.desks import Desk, lost_server
from app.cli.errands import Errand, print_json
from app.cli.terminal import ExitCode, err, out, plain
from app.search.preview import LeadView
from app.service.leads import Preview


def show_preview(visit: Errand, a: str, b: str) -> ExitCode:
    err.print(plain("Asking Wikimedia Commons. This is free, and no face is checked.", "dim"))
    preview = visit.with_names((a, b), lambda a, b: _last_preview(visit.desk, a, b))
    if visit.as_json:
        print_json(preview)
    else:
        _show_last(preview)
    return ExitCode.OK if preview.complete else ExitCode.NOT_FOUND


async def _last_preview(desk: Desk, a: str, b: str) -> Preview:
    preview = None
    async with aclosing(desk.previews(a, b)) as previews:
        async for fuller in previews:
            if preview is None:
                _show_first(fuller)
            preview = fuller
    if preview is None:
        raise lost_server()
    return preview


def _show_first(preview: Preview) -> None:
    if preview.samples:
        names = f"{preview.person_a.name} or {preview.person_b.name}"
        err.print(plain(f"Tagged with {names} (not verified):", "bold"))
    for lead in preview.samples:
        _show_lead(err, lead)
    if not preview.done:
        err.print(plain(" ".join(("Looking for tags that link them.", *preview.advice[1:])), "dim"))


def _show_last(preview: Preview) -> None:
    out.print()
    if preview.complete:
        route = " → ".join(person.name for person in preview.people)
        out.print(plain(f"NOT VERIFIED: {route}", "bold yellow"), end="\n\n")
    else:
        names = f"{preview.person_a.name} and {preview.person_b.name}"
        out.print(plain(f"The tags that were read do not link {names}. A link may still exist.", "bold"))
    for number, step in enumerate(preview.steps, 1):
        out.print(plain(f"{number}. Tagged with {step.from_} and {step.to}", "bold"))
        _show_lead(out, step.lead)
    out.print()
    for line in (preview.note, *preview.advice):
        out.print(plain(line))


def _show_lead(console: Console, lead: LeadView) -> None:
    credit = ", ".join(filter(None, (lead.author, lead.licence)))
    for line in filter(None, (lead.title, credit, lead.page_url)):
        console.print(plain(f"   {line}"))
