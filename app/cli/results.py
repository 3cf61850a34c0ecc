"""`sameframe history` and `sameframe export`: what earlier searches found. Neither spends."""

import re
from enum import StrEnum
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote, urlencode
from zipfile import ZipFile

import typer

from app.cli.terminal import check_output, err, out, plain, print_json, writing
from app.errors import BadInput

if TYPE_CHECKING:
    from app.cli.client import Client
    from app.service.batches.views import BatchSummary
    from app.service.searches import SearchView

_PAGE = 100
_STYLES = {"stands": "green", "weakened": "yellow", "in_doubt": "yellow", "broken": "red"}


class _Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FOUND = "found"
    NOT_FOUND = "not_found"
    FAILED = "failed"
    CANCELLED = "cancelled"


def history(
    status: Annotated[list[_Status] | None, typer.Option(help="Only these searches. Repeatable.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most searches to list.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as the API gives it.")] = False,
) -> None:
    """List the operator's searches, newest first, each as it stands now, and then the latest batches."""
    from app.cli.client import open_client
    from app.evidence.chains import DISCLAIMER
    from app.service.batches.views import BatchSummary
    from app.service.searches import DEMO_NOTICE, History

    searches: list[SearchView] = []
    with open_client(as_json=as_json, process="reader") as client:
        query: dict[str, object] = {"status": [each.value for each in status or ()]}
        while True:
            query["limit"] = min(limit - len(searches), _PAGE)
            page = client.get(f"/api/searches?{urlencode(query, doseq=True)}", History)
            searches += page.searches
            if page.next is None or len(searches) >= limit:
                break
            query["before"] = page.next.isoformat()
        batches = []
        if not (as_json or status):
            batches = client.get(f"/api/batches?limit={min(limit, _PAGE)}", list[BatchSummary])
    if as_json:
        print_json(History(searches=tuple(searches), next=page.next))
        return
    for search in searches:
        _show(search)
    for batch in batches:
        _show_batch(batch)
    if not (searches or batches):
        out.print(f"There are no {'such ' if status else ''}searches in the {client.settings.mode} data.")
        return
    if page.next:
        out.print(plain("There are older searches. Raise --limit to list them.", "dim"))
    for line in (DEMO_NOTICE, DISCLAIMER) if client.settings.demo else (DISCLAIMER,):
        out.print(plain(line, "dim"))


def _show(search: "SearchView") -> None:
    people = search.chain.people if search.chain else (search.person_a, search.person_b)
    out.print(plain((" → " if search.chain else " to ").join(person.name for person in people), "bold"))
    out.print(plain(f"  {search.outcome}.", _STYLES.get(search.verdict or "", "")))
    if search.chain and search.chain.warning:
        out.print(plain(f"  {search.chain.warning}"))
    _show_id(search)


def _show_batch(batch: "BatchSummary") -> None:
    out.print(plain(batch.title, "bold"))
    out.print(plain(f"  A batch, {batch.status}."))
    _show_id(batch)


def _show_id(job: "SearchView | BatchSummary") -> None:
    from app.common.wording import money

    when = f"{job.created_at.astimezone():%Y-%m-%d %H:%M}"
    out.print(plain(f"  {job.id}  {when}  {money(job.spent.usd)}", "dim"), end="\n\n")


def export(
    job_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A search's or a batch's id, or its page's address.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--out",
            help="FILE.zip for the evidence pack, or FILE.graphml, FILE.csv or FILE.json.",
            show_default="the pack, in this folder",
        ),
    ] = None,
    around: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of an id: the graph around this person.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(help="With --around, the most people.", show_default="150")
    ] = None,
    rights_held: Annotated[
        bool, typer.Option("--i-hold-the-rights", help="Pack pictures that are not freely licensed, too.")
    ] = False,
) -> None:
    """Save a search, a batch or the graph around a person as a file.

    Exits with 0 once the file is written, 2 for bad input, and 3 if it failed.
    """
    from app.cli.client import in_path, open_client

    if (job_id is None) == (around is None):
        raise BadInput("invalid_input", "Give an id from `sameframe history`, or else --around and a name.")
    if limit is not None and around is None:
        raise BadInput("invalid_input", "--limit needs --around.")
    if job_id is not None:
        job_id = in_path(re.split("[?#]", job_id)[0].rstrip("/").rpartition("/")[2])
    if output is None:
        output = Path(f"sameframe-{job_id[:8]}.zip" if job_id else "sameframe-around.graphml")
        if output.exists():
            raise BadInput("bad_file", f"{output} exists already. Name a file with --out.")
    check_output(output, *((".graphml",) if job_id is None else (".zip", ".graphml", ".csv", ".json")))
    suffix = output.suffix.lower()
    if rights_held and suffix != ".zip":
        raise BadInput("invalid_input", "--i-hold-the-rights is for the evidence pack, which is a .zip.")

    with open_client(process="reader") as client:
        if job_id is None:
            path = f"/api/people/{quote(around or '-', safe='', errors='replace')}/export.graphml"
            content = client.download(path if limit is None else f"{path}?limit={limit}")
        else:
            name = f"export{suffix}{'?rightsHeld=true' if rights_held else ''}"
            content = _download(client, job_id, name)
    with writing(output, "Nothing was changed.") as draft:
        draft.write_bytes(content)
    if suffix == ".zip":
        _report_on(content)
    out.print(plain(f"Wrote {output}", "bold green"))


def _download(client: "Client", job_id: str, name: str) -> bytes:
    for kind in ("searches", "batches"):
        try:
            return client.download(f"/api/{kind}/{job_id}/{name}")
        except BadInput as error:
            if error.code != "not_found":
                raise
    message = f"The {client.settings.mode} data has no search or batch with that id. See `sameframe history`."
    raise BadInput("not_found", message)


def _report_on(pack: bytes) -> None:
    from app.common.wording import count
    from app.service.packs import MANIFEST, Manifest

    manifest = Manifest.model_validate_json(ZipFile(BytesIO(pack)).read(MANIFEST))
    out.print(plain(f"{manifest.title}: {manifest.outcome}.", _STYLES.get(manifest.verdict or "", "")))
    left_out = [photo.left_out for photo in manifest.photos if photo.left_out]
    for each in dict.fromkeys(left_out):
        advice = " If you may republish them, add --i-hold-the-rights." if each.cause == "licence" else ""
        err.print(
            plain(f"Left out {count(left_out.count(each), 'picture')}. {each.reason}{advice}", "yellow")
        )
