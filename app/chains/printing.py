"""Shows searches, batches and previews in the terminal: progress on stderr, and answers on stdout."""

from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, Self
from zipfile import ZipFile

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner

from app.chains.views import BatchRow, BatchView, RowEvent, SearchView, spelt_choices, spelt_route
from app.cli.job_commands import dollars, show_ended_row, show_totals
from app.cli.terminal import err, out, plain
from app.common.wording import count, money, score, taken
from app.evidence.graph import DISCLAIMER
from app.evidence.verdicts import remaining
from app.evidence.views import ChainView, HopView, PhotoView
from app.search.events import BudgetEvent, ChainEvent, NarrationEvent, PhotoEvent, QueryEvent, RouteEvent

if TYPE_CHECKING:
    from app.chains.previews import Preview
    from app.leads.preview import LeadView

_STYLES = {"stands": "green", "weakened": "yellow", "in_doubt": "yellow", "broken": "red"}


class Progress:
    """Lines that scroll, above a meter and the route being checked, which a terminal redraws in place."""

    def __init__(self, search: SearchView) -> None:
        self._demo = search.demo
        self._meter = Spinner("dots", plain("Queued", "dim"))
        self._tally = plain("Searching", "dim")
        self._live = Live(self._meter, console=err, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        if err.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, name: str, data: str) -> None:
        if name == NarrationEvent.name:
            self._meter.text = self._tally
            err.print(plain(NarrationEvent.model_validate_json(data).text))
        elif name == RouteEvent.name:
            route = " ⇢ ".join(person.name for person in RouteEvent.model_validate_json(data).people)
            self._live.update(Group(plain(f"Unverified route, being checked: {route}", "dim"), self._meter))
        elif name == ChainEvent.name:
            self._end_route()
        elif name == QueryEvent.name:
            self._end_route()
            query = QueryEvent.model_validate_json(data)
            err.print(plain(f"  ? {query.text} ({query.source})", "dim"))
        elif name == PhotoEvent.name:
            self._show_verdict(PhotoEvent.model_validate_json(data))
        elif name == BudgetEvent.name:
            meter = BudgetEvent.model_validate_json(data)
            spent, most = meter.spent, meter.budgets
            self._meter.text = self._tally = plain(
                f"queries {spent.search_calls}/{most.search_calls}  "
                f"recognitions {spent.rekognition_calls}/{most.rekognition_calls}  "
                f"model calls {spent.llm_calls}/{most.llm_calls}  {dollars(spent, self._demo)}",
                "dim",
            )

    def _end_route(self) -> None:
        self._live.update(self._meter)

    def _show_verdict(self, event: PhotoEvent) -> None:
        if event.verdict != "evidence":
            self._end_route()
        if event.verdict == "evidence" and event.photo:
            faces = ", ".join(f"{face.name} {score(face.confidence)}" for face in event.photo.faces)
            err.print(plain(f"  + {faces}", "green"))
        elif event.verdict in ("composite", "vetoed"):
            err.print(plain(f"  - {event.title}: {event.reason}", "yellow"))


def _print(*lines: str | None, style: str = "") -> None:
    for line in filter(None, lines):
        out.print(plain(line, style))


def show_answer(search: SearchView) -> None:
    out.print()
    if search.chain:
        _print(f"{search.outcome}.", style="bold")
        if left := remaining(search.chain):
            _show_chain(left)
        for other in filter(None, map(remaining, search.alternatives)):
            _print(f"Also: {spelt_route(other)} (weakest hop {score(other.bottleneck_confidence)})")
    elif search.error:
        opening = "" if search.photo_failed else "The search failed. "
        _print(f"{opening}{search.error.message}", style="bold red")
        _print(search.error.remedy)
    elif search.status == "cancelled":
        _print("The search was stopped.", style="bold")
    warning = search.chain.warning if search.chain else None
    _print(None if warning else search.summary)
    _print(warning, search.supplied_note, search.advice, style="yellow")
    if chain := search.unconfirmed_chain and remaining(search.unconfirmed_chain):
        out.print()
        _print(f"Unconfirmed: {spelt_route(chain)}", style="bold yellow")
        _print(search.unconfirmed_reason, style="yellow")
        _show_hops(chain)
    _print(_next_step(search))
    spent = search.spent
    calls = (
        f"queries {spent.search_calls}, recognitions {spent.rekognition_calls}, model calls {spent.llm_calls}"
    )
    _print(f"Spent {dollars(spent, search.demo)}: {calls}.", style="dim")
    _print(search.notice, style="yellow")
    if search.chain or search.in_doubt:
        _print(search.disclaimer, style="italic")


def _next_step(search: SearchView) -> str | None:
    again = f"sameframe find --continue {search.id}"
    if search.in_doubt:
        return f"To confirm it with one more search: {again}"
    if search.stop_reason == "budget":
        return f"To go on with a fresh budget: {again}"
    if search.chain and len(search.chain.hops) > 1:
        return f"To look for a shorter one: {again} --goal shorter"
    return None


def _show_chain(chain: ChainView) -> None:
    _print(spelt_route(chain), style="bold green")
    _show_hops(chain)
    weakest, product = score(chain.bottleneck_confidence), score(chain.cumulative_confidence)
    scores = f"Weakest hop {weakest}, all hops {product}."
    _print(f"{scores} These are Rekognition's scores, not the odds that the chain is true.")


def _show_hops(chain: ChainView) -> None:
    out.print()
    for number, hop in enumerate(chain.hops, 1):
        _show_hop(number, hop)
    out.print()


def _show_hop(number: int, hop: HopView) -> None:
    photo = hop.photo
    notes = [
        score(hop.confidence),
        "in doubt" if hop.doubt else "corroborated" if hop.corroborated else "one photo",
    ]
    if photo.supplied:
        notes.append("supplied")
    if "scene" not in photo.checks:
        notes.append(
            "scene checked by the local model only" if "cutouts" in photo.checks else "scene unchecked"
        )
    out.print(plain(f"{number}. {hop.from_} and {hop.to} ({', '.join(notes)})", "bold"))
    _show_photo(out, photo, photo.taken_on and f"Taken {taken(photo.taken_on, photo.taken_on_source)}")


def _show_photo(console: Console, photo: "PhotoView | LeadView", when: str | None = None) -> None:
    credit = ", ".join(filter(None, (photo.author, photo.licence)))
    for line in filter(None, (photo.title, credit, when, photo.page_url or photo.image_url)):
        console.print(plain(f"   {line}"))


def show_row(event_json: str) -> None:
    row = RowEvent.model_validate_json(event_json).row
    show_ended_row(row.number, row.status, _row_line(row))


def show_batch(batch: BatchView, *, with_rows: bool) -> None:
    for row in batch.rows if with_rows else ():
        out.print(plain(f"{row.number}. {_row_line(row)}"))
    show_totals(batch, (row.status for row in batch.rows))
    _print(batch.notice, style="yellow")
    if any(row.status == "found" for row in batch.rows):
        out.print(plain(f"Shorter chains may exist. {batch.disclaimer}", "italic"))


def _row_line(row: BatchRow) -> str:
    if row.chain:
        return " ".join(filter(None, (spelt_route(row.chain), row.chain.warning)))
    heading = f"{' to '.join(row.names)}: {row.status.replace('_', ' ')}."
    return " ".join(filter(None, (heading, row.message, "; ".join(spelt_choices(row.choices)))))


def show_history(
    searches: Sequence[SearchView], lists: Sequence[tuple[str, Any]], *, has_older: bool
) -> None:
    """Each of the `lists` is the name of its kind, and a summary that has a title."""
    for kind, job in (*(("search", search) for search in searches), *lists):
        if not isinstance(job, SearchView):
            out.print(plain(job.title, "bold"), plain(f"  A {kind}, {job.status}."), sep="\n")
        else:
            ends = f"{job.person_a.name} to {job.person_b.name}"
            out.print(plain(spelt_route(job.chain) if job.chain else ends, "bold"))
            out.print(plain(f"  {job.outcome}.", _STYLES.get(job.verdict or "", "")))
            if job.chain and job.chain.warning:
                out.print(plain(f"  {job.chain.warning}"))
        when = f"{job.created_at.astimezone():%Y-%m-%d %H:%M}"
        out.print(plain(f"  {job.id}  {when}  {money(job.spent.usd)}", "dim"), end="\n\n")
    older = "There are older searches. Raise --limit to list them." if has_older else None
    _print(older, job.notice, DISCLAIMER, style="dim")


def show_first_preview(preview: "Preview") -> None:
    if preview.samples:
        names = f"{preview.person_a.name} or {preview.person_b.name}"
        err.print(plain(f"Files about {names} (not verified):", "bold"))
    for lead in preview.samples:
        _show_photo(err, lead)
    if not preview.done:
        err.print(plain(" ".join(("Looking for captions that link them.", *preview.advice[1:])), "dim"))


def show_last_preview(preview: "Preview") -> None:
    out.print()
    if preview.complete:
        route = " → ".join(person.name for person in preview.people)
        out.print(plain(f"NOT VERIFIED: {route}", "bold yellow"), end="\n\n")
    else:
        names = f"{preview.person_a.name} and {preview.person_b.name}"
        out.print(plain(f"The files that were read do not link {names}. A link may still exist.", "bold"))
    for number, step in enumerate(preview.steps, 1):
        out.print(plain(f"{number}. Said to show {step.from_} and {step.to}", "bold"))
        _show_photo(out, step.lead)
    out.print()
    _print(preview.note, *preview.advice)


def report_on_pack(pack: bytes) -> None:
    from app.exports.pack import MANIFEST, Manifest

    manifest = Manifest.model_validate_json(ZipFile(BytesIO(pack)).read(MANIFEST))
    out.print(plain(f"{manifest.title}: {manifest.outcome}.", _STYLES.get(manifest.verdict or "", "")))
    left_out = [photo.left_out for photo in manifest.photos if photo.left_out]
    for each in dict.fromkeys(left_out):
        advice = " If you may republish them, add --i-hold-the-rights." if each.cause == "licence" else ""
        err.print(
            plain(f"Left out {count(left_out.count(each), 'picture')}. {each.reason}{advice}", "yellow")
        )
