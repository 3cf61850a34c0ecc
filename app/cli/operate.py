"""The operator's commands: `serve`, `worker`, `spend`, `backup`, `restore` and `forget`."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app import features
from app.cli.terminal import command_settings, confirm, describe, err, out, plain, stopped_by_signals
from app.common.wording import count
from app.errors import BadInput
from app.evidence.people import Person, UnresolvedName

if TYPE_CHECKING:
    from app.settings import Settings
    from app.store import Store
    from app.store.forgetting import Removal

_MAX_TITLES_LISTED = 10


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Serve the chat page and the API."""
    from app.settings import load_settings

    settings = load_settings()

    from app.web.server import run_server

    asyncio.run(run_server(settings, host, port))


def worker(
    host: Annotated[str, typer.Option(help="The address to serve metrics on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve metrics on this port.")] = None,
) -> None:
    """Run queued jobs until stopped. Needs PostgreSQL."""
    from app.settings import load_settings
    from app.web.server import run_worker

    asyncio.run(run_worker(load_settings(), host, port))


def spend(
    days: Annotated[int, typer.Option(min=1, max=400, help="How many days, counting today (UTC).")] = 7,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show calls and dollars by day and service, at list prices."""
    from rich.table import Column, Table

    async def report(settings: "Settings", store: "Store") -> None:
        spends, today = await store.spending.recent(days), await store.spending.today()
        total, cap = round(sum(each.usd for each in spends), 6), store.spending.daily_cap_usd
        if as_json:
            rows = [vars(each) | {"day": each.day.isoformat()} for each in spends]
            summary = {"mode": settings.mode, "todayUsd": today, "dailyCapUsd": cap, "totalUsd": total}
            typer.echo(json.dumps(summary | {"spending": rows}, indent=2))
            return
        if spends:
            numbers = (Column(heading, justify="right") for heading in ("Calls", "USD"))
            table = Table("Day (UTC)", "Service", "Kind", *numbers, box=None, pad_edge=False)
            for each in spends:
                amounts = f"{each.calls:,}", f"{each.usd:.4f}"
                table.add_row(each.day.isoformat(), plain(each.service), each.call.value, *amounts)
            out.print(table)
        of_cap = "" if cap is None else f" of the ${cap:,.2f} cap"
        out.print(f"Today: ${today:,.4f}{of_cap}. Last {count(days, 'day')}: ${total:,.4f}.")
        if settings.demo:
            out.print("The demo's money is pretend, except where gemini or openai read your own files.")

    with_store(report)


def backup(file: Annotated[Path, typer.Argument(help="A new file to write.")]) -> None:
    """Copy the database to one file. The server may keep running."""
    from app.store.backup import back_up

    async def write(settings: "Settings", store: "Store") -> None:
        await back_up(store, file)
        out.print(plain(f"Backed up the {settings.mode} data to {file}."))

    with_store(write)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `sameframe backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite what the database holds.")] = False,
) -> None:
    """Fill the database from a back-up. Stop the server and any workers first."""
    from app.store import backup
    from app.store.database import parse_url

    settings = command_settings()
    url = parse_url(settings.database)
    database = Path(url.database or "")

    async def read(settings: "Settings", store: "Store") -> None:
        await backup.restore(store, file, replace=replace)

    # A damaged database may not open at all, so it is looked at first.
    if url.get_backend_name() == "sqlite" and (damage := backup.damage_in(database)):
        if not replace:
            message = f"The database at {database} is damaged ({damage}). Add --replace to replace it."
            raise BadInput("not_empty", message)
        with stopped_by_signals():
            kept, still_forgotten = asyncio.run(backup.replace_damaged(database, file, settings.mode))
        out.print(
            plain(f"The database was damaged, and is now {kept}. Delete that when you no longer need it.")
        )
        if not still_forgotten:
            advice = "Run `sameframe forget` again for anyone who was forgotten since the back-up."
            err.print(plain(f"Its list of forgotten people could not be read. {advice}", "yellow"))
    else:
        with_store(read, settings)
    out.print(plain(f"Restored the {settings.mode} data from {file}."))


def with_store(
    command: Callable[["Settings", "Store"], Awaitable[None]], settings: "Settings | None" = None
) -> None:
    """These commands run no job, so they work beside a server that holds the SQLite file."""
    from app.wiring import open_store

    chosen = settings or command_settings()

    async def run() -> None:
        async with aclosing(await open_store(chosen)) as store:
            await command(chosen, store)

    with stopped_by_signals():
        asyncio.run(run())


def forget(
    name: Annotated[str, typer.Argument(help="A name, or an id such as Q42.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_typed: Annotated[bool, typer.Option("--as-typed", help="Keep out a name that nobody knows.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go, and change nothing.")
    ] = False,
) -> None:
    """Remove a person's sightings, pictures and results, and keep them out from now on."""
    from app.common.text import without_surrogates
    from app.wiring import picture_cache

    async def remove(settings: "Settings", store: "Store") -> None:
        person = await _identify(settings, store, without_surrogates(name), as_typed)
        if dry_run or not yes:
            heading = f"This removes {describe(person)} from the {settings.mode} data, for good."
            for line in (heading, *_account(await store.forget(person, dry_run=True), "Deletes", "Keeps")):
                (out if dry_run else err).print(plain(line))
            if dry_run:
                return
            if not confirm("Go on?"):
                raise typer.Abort
        removal = await store.forget(person)
        # All of them, since an earlier run may have been interrupted before it came to this.
        cache = picture_cache(settings)
        for photo_id in await store.evidence.withheld_photo_ids():
            cache.delete(photo_id)
        heading = f"Forgot {describe(person)} in the {settings.mode} data."
        for line in (heading, *_account(removal, "Removed", "Kept"), "Back-ups still hold them."):
            out.print(plain(line))

    with_store(remove)


def _account(removal: "Removal", deletes: str, keeps: str) -> list[str]:
    plurals = {kind.name: kind.plural for kind in features.kinds()}
    counts = removal.jobs_by_kind.items()
    jobs = ", ".join(count(number, kind.replace("_", " "), plurals.get(kind, "")) for kind, number in counts)
    unlisted = len(removal.titles) - _MAX_TITLES_LISTED
    return [
        f"{deletes} {count(len(removal.photo_ids), 'photo')}, {count(len(removal.job_ids), 'job')}"
        f"{jobs and f' ({jobs})'} and {count(removal.documents, 'document')}.",
        *(f"  {title}" for title in removal.titles[:_MAX_TITLES_LISTED]),
        *([f"  and {unlisted} more"] if unlisted > 0 else []),
        f"{keeps} {count(removal.edited_photos, 'other photo')}, {count(removal.edited_jobs, 'job')} and "
        f"{count(removal.edited_documents, 'conversation')}, without the parts that name or show them.",
        *([f"Unfinished jobs that stop: {removal.stopped_jobs}."] if removal.stopped_jobs else []),
    ]


async def _identify(settings: "Settings", store: "Store", typed: str, as_typed: bool) -> Person:
    """Forgetting cannot be undone, so among sighted namesakes even the most famous is never assumed."""
    from app.names.lists import given_name_first

    if person := await store.evidence.person(typed.strip()):
        return person
    # A few names, such as "Tyler, the Creator", have a comma of their own.
    spellings = [*filter(None, [given_name_first(typed)]), typed.strip()]
    for name in spellings:
        if sighted := await store.evidence.people_named(name):
            break
        # Wikidata may not know them, or may answer with a better-known namesake.
        if person := await store.evidence.already_forgotten(name):
            return person
    identified = [person for person in sighted if person.wikidata_id]
    if len(identified or sighted) > 1:
        message = f"Several people called “{typed}” have been sighted."
        raise UnresolvedName("ambiguous_name", message, typed=typed, choices=sighted)
    if identified:
        return identified[0]
    return await _look_up(settings, spellings, next(iter(sighted), None), as_typed)


async def _look_up(
    settings: "Settings", spellings: list[str], sighted: Person | None, as_typed: bool
) -> Person:
    """Whom Wikidata knows by one of the spellings, or else whoever was sighted under that name."""
    from app.adapters import open_adapters
    from app.names.resolver import NameResolver

    unknown: list[BadInput] = []
    unchecked: list[Person] = []
    async with open_adapters(settings) as adapters:
        for name in spellings:
            try:
                [person] = await NameResolver(adapters.index).resolve([name], as_typed=as_typed)
            except UnresolvedName as error:
                if error.code != "unknown_name":
                    raise
                unknown.append(error)
            else:
                if person.wikidata_id:
                    return person
                unchecked.append(person)
    if sighted:
        return sighted
    if as_typed and unchecked:
        return Person(unchecked[0].name, aliases=tuple(person.name for person in unchecked[1:]))
    message = f"“{name}” has not been sighted, and Wikidata did not answer. Try again, or add --as-typed."
    raise unknown[0] if unknown else BadInput("unknown_name", message)
