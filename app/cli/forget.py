"""`sameframe forget`: says what will go, asks, and removes a person."""

from typing import TYPE_CHECKING, Annotated

import typer

from app import features
from app.cli.operate import with_store
from app.cli.terminal import confirm, describe, err, out, plain
from app.common.wording import count
from app.errors import BadInput
from app.evidence.people import Person, UnresolvedName

if TYPE_CHECKING:
    from app.settings import Settings
    from app.store import Store
    from app.store.forgetting import Removal

_MAX_TITLES_LISTED = 10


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
    from app.names import NameResolver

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
