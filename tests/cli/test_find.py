import io
import json
import sys

import pytest
from rich.console import Console

from app.cli.terminal import plain
from app.demo import Demo
from app.evidence.graph import DISCLAIMER
from tests.commands import run_command
from tests.product import EXAMPLE, offline_environment
from tests.web.commons import fake_wikimedia

A, B = EXAMPLE.values()


@pytest.fixture
def sameframe():
    """Runs the command in this process, and gives its exit code, output and progress."""

    def run(*arguments):
        ran = run_command(*arguments, environment=offline_environment(wikimedia_per_minute=6000))
        return ran.returncode, ran.stdout, ran.stderr

    return run


def test_with_no_names_the_demo_runs_an_example_and_ends_with_the_disclaimer(sameframe):
    code, out, err = sameframe("find")

    assert code == 0
    assert f"{A} → " in out
    assert "This is a demo" in out
    assert out.endswith(f"{DISCLAIMER}\n")
    assert err.startswith("Demo mode, because")


def test_json_is_the_search_alone_and_a_search_can_be_continued(sameframe):
    code, out, err = sameframe("find", A, B, "--json", "--search-calls", "1")
    poor = json.loads(out)
    assert (code, poor["status"], poor["demo"]) == (1, "not_found", True)
    assert A in err

    code, out, _ = sameframe("find", "--continue", poor["id"], "--search-calls", "20", "--json")

    assert (code, json.loads(out)["parentId"]) == (0, poor["id"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([A], "Name two people"),
        ([A, ""], "must not be empty"),
        ([A, "\udcff"], "personB"),
        ([A, A], "two different people"),
        ([A, B, "--hop-limit", "9"], "hopLimit"),
        (["--continue", "\udcff"], "no such search"),
        (["--goal", "shorter"], "--continue"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(sameframe, arguments, cause):
    code, out, err = sameframe("find", *arguments, "--json")

    assert code == 2
    assert cause in err
    assert cause in json.loads(out)["detail"]


def test_half_set_keys_stop_the_command(sameframe, monkeypatch):
    monkeypatch.setenv("SAMEFRAME_GOOGLE_API_KEY", "a-key-never-shown")

    code, out, err = sameframe("find")

    assert (code, out) == (2, "")
    assert "SAMEFRAME_GOOGLE_ENGINE_ID" in err
    assert "a-key-never-shown" not in err


def test_a_near_miss_lists_choices_and_at_a_keyboard_asks(sameframe, monkeypatch):
    code, _, err = sameframe("find", A[:-1], B)
    assert code == 2
    assert f"  {A}, " in err

    keyboard = io.StringIO("9\n1\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    code, out, err = sameframe("find", A[:-1], B)

    assert code == 0
    assert f"1. {A}" in err
    assert f"{A} → " in out


def test_leads_prints_a_credited_preview_marked_as_not_verified(sameframe):
    with fake_wikimedia():
        code, out, err = sameframe("leads", "Ada Example", "Bo Sample")
        unlinked, as_json, _ = sameframe("leads", "Ada Example", "Di Alone", "--json")

    assert code == 0
    assert "NOT VERIFIED: Ada Example → Cy Bridge → Bo Sample" in out
    assert "Cy Lens, CC BY 4.0" in out
    assert "SAMEFRAME_CONTACT" in out
    assert "[bold]night" in out
    assert "\x1b" not in out + err
    assert (unlinked, json.loads(as_json)["verified"]) == (1, False)


def test_in_the_demo_find_gives_real_names_the_preview_and_never_success(sameframe):
    with fake_wikimedia():
        code, out, err = sameframe("find", "Ada Example", "Bo Sample")

    assert code == 1
    assert "not in its invented cast" in err
    assert "NOT VERIFIED" in out


def test_with_no_network_leads_says_so_and_offers_the_cast(sameframe):
    code, _, err = sameframe("leads", "Ada Example", "Bo Sample")

    assert code == 3
    assert "could not be reached" in err
    assert A in err


def test_outside_text_is_neither_markup_nor_an_escape():
    console = Console(file=io.StringIO(), force_terminal=True)

    console.print(plain("[red]x[/] :smile: \x1b]0;y\x07\x9b2J\r\u202ez"))

    assert console.file.getvalue() == "[red]x[/] :smile:  ]0;y  2J  z\n"


def test_progress_never_rounds_a_score_up(sameframe):
    _, out, err = sameframe("find", A, B, "--json")

    faces = [face for hop in json.loads(out)["chain"]["hops"] for face in hop["photo"]["faces"]]
    fractional = [face for face in faces if face["confidence"] % 1 >= 0.5]
    assert fractional
    assert all(f"{face['name']} {face['confidence']:g}" in err for face in fractional)


def test_the_filters_are_flags_and_a_photo_s_date_is_shown_with_its_source(sameframe):
    code, out, _ = sameframe("find", A, "Pip Tumbleweather", "--free-only", "--taken-to", "2010")
    assert code == 0
    assert "Taken 14 June 2008, according to the demo" in out

    code, _, err = sameframe("find", A, B, "--taken-from", "2015", "--taken-to", "2005")
    assert code == 2
    assert "The first year, 2015, is after the last, 2005" in err


def test_via_is_a_flag_and_holds_when_the_search_is_continued(sameframe):
    first = json.loads(sameframe("find", A, B, "--via", "Pip Tumbleweather", "--json", "--usd", "0")[1])
    code, out, _ = sameframe("find", "--continue", first["id"], "--usd", "1")

    assert code == 0
    assert "→ Pip Tumbleweather →" in out


def test_a_supplied_photo_closes_a_gap(sameframe):
    (una, barnaby), address = Demo.supplied_example
    stuck = json.loads(sameframe("find", una, "Otis Puddlejump", "--json", "--search-calls", "0")[1])

    code, out, _ = sameframe(
        *("find", "--continue", stuck["id"], "--search-calls", "5"),
        *("--photo", address, "--between", una, barnaby),
    )
    assert code == 0
    assert (f"{una} → " in out, " → Otis" in out) == (True, True)
    assert ", supplied)" in out

    code, out, _ = sameframe("find", una, "Otis Puddlejump", "--photo", address)
    assert (code, "did not recognise Otis Puddlejump" in out) == (3, True)
    assert sameframe("find", una, barnaby, "--between", una, barnaby)[0] == 2
