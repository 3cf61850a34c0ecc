"""Shows searches, batches and previews in the terminal: progress on stderr, and answers on stdout."""

from types import TracebackType
from typing import Self

from rich.console import Group
from rich.live import Live
from rich.spinner import Spinner

from app.budget import Spent
from app.chains.views import SearchView
from app.cli.terminal import err, out, plain
from app.common.wording import score, taken
from app.evidence.verdicts import remaining
from app.evidence.views import ChainView, HopView
from app.search.events import BudgetEvent, ChainEvent, NarrationEvent, PhotoEvent, QueryEvent, RouteEvent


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

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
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
            self._show_photo(PhotoEvent.model_validate_json(data))
        elif name == BudgetEvent.name:
            meter = BudgetEvent.model_validate_json(data)
            spent, most = meter.spent, meter.budgets
            self._meter.text = self._tally = plain(
                f"queries {spent.search_calls}/{most.search_calls}  "
                f"recognitions {spent.rekognition_calls}/{most.rekognition_calls}  "
                f"model calls {spent.llm_calls}/{most.llm_calls}  {_money(spent, self._demo)}",
                "dim",
            )

    def _end_route(self) -> None:
        self._live.update(self._meter)

    def _show_photo(self, event: PhotoEvent) -> None:
        if event.verdict != "evidence":
            self._end_route()
        if event.verdict == "evidence" and event.photo:
            faces = ", ".join(f"{face.name} {score(face.confidence)}" for face in event.photo.faces)
            err.print(plain(f"  + {faces}", "green"))
        elif event.verdict in ("composite", "vetoed"):
            err.print(plain(f"  - {event.title}: {event.reason}", "yellow"))


def show_answer(search: SearchView) -> None:
    out.print()
    if search.chain:
        out.print(plain(f"{search.outcome}.", "bold"))
        if left := remaining(search.chain):
            _show_chain(left)
        for other in filter(None, map(remaining, search.alternatives)):
            out.print(plain(f"Also: {_route(other)} (weakest hop {score(other.bottleneck_confidence)})"))
    elif search.error:
        out.print(
            plain(f"{'' if search.photo_failed else 'The search failed. '}{search.error.message}", "bold red")
        )
        out.print(plain(search.error.remedy))
    elif search.status == "cancelled":
        out.print(plain("The search was stopped.", "bold"))
    if search.chain and search.chain.warning:
        out.print(plain(search.chain.warning, "yellow"))
    elif search.summary:
        out.print(plain(search.summary))
    for note in filter(None, (search.supplied_note, search.advice)):
        out.print(plain(note, "yellow"))
    _show_unconfirmed(search)
    if hint := _next_step(search):
        out.print(plain(hint))
    spent = search.spent
    calls = (
        f"queries {spent.search_calls}, recognitions {spent.rekognition_calls}, model calls {spent.llm_calls}"
    )
    out.print(plain(f"Spent {_money(spent, search.demo)}: {calls}.", "dim"))
    if search.notice:
        out.print(plain(search.notice, "yellow"))
    if search.chain or search.in_doubt:
        out.print(plain(search.disclaimer, "italic"))


def _show_unconfirmed(search: SearchView) -> None:
    if chain := search.unconfirmed_chain and remaining(search.unconfirmed_chain):
        out.print()
        out.print(plain(f"Unconfirmed: {_route(chain)}", "bold yellow"))
        out.print(plain(search.unconfirmed_reason or "", "yellow"), end="\n\n")
        for number, hop in enumerate(chain.hops, 1):
            _show_hop(number, hop)
        out.print()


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
    out.print(plain(_route(chain), "bold green"), end="\n\n")
    for number, hop in enumerate(chain.hops, 1):
        _show_hop(number, hop)
    scores = (
        f"Weakest hop {score(chain.bottleneck_confidence)}, all hops {score(chain.cumulative_confidence)}."
    )
    out.print()
    out.print(plain(f"{scores} These are Rekognition's scores, not the odds that the chain is true."))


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
    credit = ", ".join(filter(None, (photo.author, photo.licence)))
    when = photo.taken_on and f"Taken {taken(photo.taken_on, photo.taken_on_source)}"
    for line in filter(None, (photo.title, credit, when, photo.page_url or photo.image_url)):
        out.print(plain(f"   {line}"))


def _route(chain: ChainView) -> str:
    return " → ".join(person.name for person in chain.people)


def _money(spent: Spent, demo: bool) -> str:
    return f"${spent.usd:.3f}" + (" (pretend)" if demo else "")
