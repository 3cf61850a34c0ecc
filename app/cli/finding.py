"""Starts a search, and follows it to its ending."""

from collections.abc import Mapping
from contextlib import aclosing

from app.cli.desks import Desk, lost_server
from app.cli.errands import Errand, print_json
from app.cli.previewing import show_preview
from app.cli.progress import Progress, show_answer
from app.cli.terminal import ExitCode, err, plain
from app.errors import BadInput, UnresolvedName
from app.service.views import SEARCH_ENDINGS, NewSearch, SearchView

_EXIT_CODES = {
    "found": ExitCode.OK,
    "not_found": ExitCode.NOT_FOUND,
    "failed": ExitCode.FAILED,
    "cancelled": ExitCode.CANCELLED,
}


def start_search(visit: Errand, a: str | None, b: str | None, options: Mapping[str, object]) -> ExitCode:
    if a is None and visit.settings.demo:
        a, b = visit.run(visit.desk.examples())[0]
    if a is None or b is None:
        raise BadInput("invalid_input", 'Name two people: sameframe find "First Person" "Second Person"')

    async def start(a: str, b: str) -> SearchView:
        return await visit.desk.start(
            NewSearch.model_validate({"personA": a, "personB": b, "options": options})
        )

    try:
        search = visit.with_names((a, b), start)
    except UnresolvedName as error:
        # A program that asked for a search must never be handed a preview in its place.
        if not visit.settings.demo or error.choices or visit.as_json:
            raise
        err.print(plain(f"This is the demo, and “{error.typed}” is not in its invented cast.", "yellow"))
        show_preview(visit, a, b)
        return ExitCode.NOT_FOUND
    return follow_to_end(visit, search)


def follow_to_end(visit: Errand, search: SearchView) -> ExitCode:
    try:
        settings = visit.settings
        err.print(plain(f"{settings.mode.capitalize()} mode, because {settings.mode_reason}.", "yellow"))
        err.print(plain(f"{search.person_a.name} to {search.person_b.name} (search {search.id})", "bold"))
        if not settings.database.startswith("sqlite"):
            err.print(plain("It starts when a `sameframe worker` takes it.", "dim"))
        search = visit.run(_follow(visit.desk, search))
    except KeyboardInterrupt:
        search = visit.run(visit.desk.cancel(search.id))
    if visit.as_json:
        print_json(search)
    else:
        show_answer(search)
    return _EXIT_CODES[search.status]


async def _follow(desk: Desk, search: SearchView) -> SearchView:
    with Progress(search) as progress:
        async with aclosing(desk.events(search.id)) as events:
            async for name, data in events:
                if name in SEARCH_ENDINGS:
                    return SearchView.model_validate_json(data)
                progress.show(name, data)
    raise lost_server()
