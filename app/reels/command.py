"""`sameframe reel`: a found search, a folder of footage or both, as a film, a timeline or an edit list."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.annotations.command import read_media
from app.errors import BadInput

WHISPER = "openai/whisper-small"
_FORMATS = (
    "FILE.mp4 for the film, .otio or .edl for a timeline, .txt for a cut that you can change, .srt for "
    "subtitles, or .json for the edit list."
)
_SHOT = "A SHOT is an id, or words that are all in its description, transcript or file name."


def add_commands(cli: typer.Typer) -> None:
    cli.command()(reel)


def reel(
    file: Annotated[Path | None, typer.Option("--out", help=_FORMATS)] = None,
    search_id: Annotated[str | None, typer.Argument(help="A search that found a chain.")] = None,
    folder: Annotated[
        Path | None, typer.Option("--footage", help="A folder of your video and sound.")
    ] = None,
    also: Annotated[list[Path] | None, typer.Option(help="Another file of the same cut. Repeatable.")] = None,
    cut: Annotated[Path | None, typer.Option(help="Play the shots that this .txt file lists.")] = None,
    transcript: Annotated[
        Path | None, typer.Option(help="Write the footage's shots and words to FILE.txt.")
    ] = None,
    transcribe: Annotated[bool, typer.Option(help="Transcribe the footage, on this machine.")] = True,
    whisper: Annotated[
        str, typer.Option(help="The speech model: a name on Hugging Face, or a folder.")
    ] = WHISPER,
    language: Annotated[
        str | None, typer.Option(help="Of the speech, such as en.", show_default="detected")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="From 5 to 180, or to 600 for footage alone.", show_default="to suit")
    ] = None,
    brief: Annotated[str, typer.Option(help="What it is about. With no model, it only ranks shots.")] = "",
    upright: Annotated[
        bool, typer.Option("--upright/--wide", help="The shape of an MP4 and of stills.")
    ] = False,
    pace: Annotated[Literal["fast", "normal", "calm"], typer.Option(help="How long shots last.")] = "normal",
    playful: Annotated[bool, typer.Option("--playful", help="Give a chain cheerful titles.")] = False,
    captions: Annotated[bool, typer.Option(help="Let a card quote a photo's caption.")] = True,
    open_on: Annotated[str | None, typer.Option(metavar="SHOT", help=f"The first shot. {_SHOT}")] = None,
    end_on: Annotated[str | None, typer.Option(metavar="SHOT", help="The last shot.")] = None,
    leave_out: Annotated[list[str] | None, typer.Option(metavar="SHOT", help="Unwanted. Repeatable.")] = None,
    hold: Annotated[
        list[str] | None, typer.Option(help="Seconds for a hop or for footage: 2=10, or gull=5. Repeatable.")
    ] = None,
    audio: Annotated[list[Path] | None, typer.Option(help="A clip to play in full. Repeatable.")] = None,
    rights_held: Annotated[
        bool, typer.Option("--i-hold-the-rights", help="Embed photos that are not freely licensed, too.")
    ] = False,
    llm_calls: Annotated[
        int | None, typer.Option(help="The most model calls. With 0, nothing is sent.")
    ] = None,
    usd: Annotated[float | None, typer.Option(help="The most dollars to spend.")] = None,
    quote: Annotated[
        bool, typer.Option("--quote", help="Only say what reading the footage could cost.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Send frames to the model without asking.")] = False,
) -> None:
    """Tell a chain as a short film, or cut one from your own footage.

    Exits with 0 once the file is written, 2 for bad input, 3 if it failed, and 130 if stopped.
    """
    from app.cli.client import open_client
    from app.reels import command_steps
    from app.reels.views import NewReel

    if not (file or quote or transcript):
        raise BadInput("bad_input", f"Give --out {_FORMATS}")
    if not folder and (quote or transcript):
        raise BadInput("bad_input", f"{'--quote' if quote else '--transcript'} needs --footage.")
    if not (folder or search_id):
        raise BadInput("bad_input", "Give a search's id, --footage, or both.")
    # The command that wrote a cut can be run again, with --cut added.
    named = dict.fromkeys(filter(None, [file, *(also or ())]))
    files = [each for each in named if not cut or each.resolve() != cut.resolve()]
    command_steps.check_outputs(files, transcript)
    found = command_steps.find_footage(folder, [*files, *filter(None, (cut, transcript))]) if folder else None
    with open_client() as client:
        new = NewReel(
            seconds=seconds,
            brief=brief,
            format="upright" if upright else "wide",
            pace=pace,
            playful=playful,
            captions=captions,
            open_on=open_on,
            end_on=end_on,
            leave_out=leave_out or (),
            holds=dict(map(_hold, hold or ())),
            llm_calls=llm_calls,
            usd=usd,
        )
        order = command_steps.Order(client, search_id, new)
        if audio:
            order.add_clips(read_media(audio))
        if found:
            # A cut is played from whatever log there is, so that nothing is analysed again.
            order.add_footage(found, whisper if transcribe else None, language, any_log=bool(cut))
        if transcript:
            order.write_transcript(transcript)
        if cut and not quote:
            order.follow_cut(cut)
        elif found and (files or quote):
            order.read_footage(quote_only=quote, ask=not yes)
        if files or cut:
            order.write(order.make(), files, rights_held=rights_held)


def _hold(text: str) -> tuple[str, float]:
    name, _, seconds = text.rpartition("=")
    if not (name and seconds.strip().replace(".", "", 1).isdecimal()):
        raise BadInput("bad_input", f"--hold takes a hop or a shot, and seconds: 2=10, not {text}.")
    return name, float(seconds)
