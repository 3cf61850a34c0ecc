import json

from app.evidence.graph import DISCLAIMER
from tests.commands import run_command
from tests.product import offline_environment


def sameframe(*arguments):
    return run_command(*arguments, environment=offline_environment())


def test_it_says_its_price_first_and_run_again_it_recognises_nothing_twice(tmp_path):
    (file := tmp_path / "people.csv").write_text("Name;Seat\r\nWafflewright, Winifred;4\r\n", "utf-8-sig")
    asked = ("survey", file, "Dexter Doodlesprocket", "--usd", 2, "--title", "The waffle affair")

    first, again = sameframe(*asked, "--out", tmp_path / "edges.csv"), sameframe(*asked, "--json")

    assert (first.returncode, again.returncode) == (0, 0)
    assert first.stderr.index("This costs at most $2 of pretend money") < first.stderr.index("Looking for")
    assert "Lulu Lollygaggle: with Winifred Wafflewright; Dexter Doodlesprocket\n" in first.stdout
    assert all(words in first.stdout for words in ("and 1 in doubt", DISCLAIMER))
    assert "Hattie Hullabalooza" in (tmp_path / "edges.csv").read_text("utf-8")
    assert json.loads(again.stdout)["spent"]["rekognitionCalls"] == 0
    assert "The waffle affair\n  A survey, done." in sameframe("history").stdout


def test_every_name_in_doubt_is_told_at_once_and_a_missing_file_is_no_name():
    names = sameframe("survey", "Xqz Vvw", "Juniper Fizzlewick", "--usd", 1)
    file = sameframe("survey", "missing.csv", "--usd", 1)

    assert (names.returncode, file.returncode) == (2, 2)
    assert all(words in names.stderr for words in ("Xqz Vvw", "tea-tray toboggan racer"))
    assert "missing.csv cannot be read" in file.stderr
