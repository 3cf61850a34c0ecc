"""`sameframe survey`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import job_commands as shared
from app.cli.terminal import err, out, plain, print_json
from app.common.wording import count, money

if TYPE_CHECKING:
    from app.surveys.views import Companions

_FILES = (".csv", ".tsv", ".txt", ".xlsx")
_MOST_SHOWN = 25


def add_commands(cli: typer.Typer) -> None:
    cli.command()(survey)


def survey(
    context: typer.Context,
    people: Annotated[
        list[str], typer.Argument(metavar="NAME", help="Names, ids, or a CSV or Excel file of them.")
    ],
    usd: Annotated[float, typer.Option(help="The most dollars to spend.")],
    grow: Annotated[
        int | None, typer.Option(help="Go on outwards, reading about this many people in all.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="For its page.")] = None,
    columns: shared.Columns = "",
    output: shared.Output = None,
    as_json: shared.AsJson = False,
    as_typed: shared.AsTyped = False,
    reuse: shared.Reuse = True,
    avoid: shared.Avoid = None,
    free_only: shared.FreeOnly = False,
    taken_from: shared.TakenFrom = None,
    taken_to: shared.TakenTo = None,
    threshold: shared.Threshold = None,
    callback_url: shared.CallbackUrl = None,
) -> None:
    """Find who has been photographed with some people. Run again, it goes on, and pays for nothing twice.

    Exits with 0 when it is done, 2 for bad input, 3 if it failed, and 130 if stopped.
    """
    from app.cli.client import open_client
    from app.surveys.service import Surveys
    from app.surveys.views import Companions, NewSurvey
    from app.wiring import StatusView

    files = {each: Path(each) for each in people if each.lower().endswith(_FILES) or each.startswith("/")}
    shared.check_list_output(output, files.values(), Surveys.formats)
    with open_client(as_json=as_json) as client:
        lists = {each: shared.read_names(client, file, columns, pairs=False) for each, file in files.items()}
        names = [name for each in people for name in (lists[each].people if each in lists else [each])]
        options = shared.search_options(context)
        new = NewSurvey(
            people=names, usd=usd, grow=grow, title=title, options=options, callback_url=callback_url
        )
        status = client.get("/api/status", StatusView)
        prices, cap = status.prices, status.limits.daily_spend_usd
        each = f"{money(prices.rekognition_call)} a photo and {money(prices.search_call)} a query"
        err.print(f"This costs at most ${usd:g}{' of pretend money' * status.demo}, at {each}.")
        if usd > cap and not status.demo:
            err.print(f"It stops at the daily cap of ${cap:g} (SAMEFRAME_DAILY_SPEND_USD).", style="yellow")
        job = client.start(Surveys, new)
        ended = shared.follow(client, Surveys, job.id, f"{job.title} (survey {job.id})", _show_event)
        found = client.get(f"{Surveys.path}/{ended.id}/companions", Companions)
        (print_json if as_json else _show)(found)
        shared.explain_ending(ended, [ended.status], "survey")
        if output and shared.may_write(output, ended, bool(found.companions), f"sameframe export {ended.id}"):
            shared.save_export(client, Surveys, ended.id, output)
    raise shared.exit_with(ended)


def _show_event(name: str, data: str) -> None:
    from app.search.events import NarrationEvent
    from app.surveys.views import SurveyProgressEvent

    if name == NarrationEvent.name:
        return err.print(plain(NarrationEvent.model_validate_json(data).text, "dim"))
    now = SurveyProgressEvent.model_validate_json(data)
    found = f"{count(now.tally.sighted, 'person', 'people')} in {count(now.tally.photos, 'photo')}"
    return err.print(f"{now.stage}: read about {now.tally.read}, found {found}, spent ${now.spent.usd:.3f}.")


def _show(survey: "Companions") -> None:
    names = {person.id: person.name for person in survey.people}
    sure = [each for each in survey.companions if each.seen_with]
    for each in sure[:_MOST_SHOWN]:
        out.print(plain(f"{each.person.name}: with {'; '.join(names[key] for key in each.seen_with)}"))
    doubted = len(survey.companions) - len(sure)
    totals = f"Found {count(len(sure), 'person', 'people')}, and {doubted} in doubt"
    out.print(plain(f"{totals}. Spent {shared.dollars(survey.spent, survey.demo)}.", "bold"))
    out.print(f"Everyone is at /surveys/{survey.id} in `sameframe serve`, each with their photo.")
    out.print(plain(" ".join(filter(None, (survey.notice, survey.disclaimer))), "italic"))
