import csv
import errno
import json
from unittest.mock import AsyncMock, patch

import pytest

from app.errors import ServiceError
from app.evidence.graph import DISCLAIMER
from tests.commands import run_command
from tests.product import offline_environment

TO = ("--to", "Marigold Thistlewhip")


def sameframe(*arguments):
    return run_command("batch", *arguments, environment=offline_environment())


@pytest.fixture
def people(tmp_path):
    file = tmp_path / "people.csv"
    file.write_text(
        "Spring gala;\r\n;\r\nName;Seat\r\nPamplemousse, Zoë;4\r\nJuniper Fizzlewick;9\r\n", "utf-8-sig"
    )
    return file


def test_a_file_from_a_spreadsheet_becomes_a_file_of_links(people, tmp_path):
    ran = sameframe(people, *TO, "--usd", 2, "--out", tmp_path / "links.csv")

    with (tmp_path / "links.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["person_a"], row["status"], row["hops"]) for row in csv.DictReader(file)]
    assert ran.returncode == 0
    assert rows == [("Zoë Pamplemousse", "found", "1"), ("Juniper Fizzlewick", "ambiguous", "")]
    assert ran.stdout.startswith("1 found, 1 ambiguous. Spent $")
    assert DISCLAIMER in ran.stdout
    assert "“Spring gala” was read as a title" in ran.stderr
    assert "1. Zoë Pamplemousse → Marigold Thistlewhip" in ran.stderr


def test_with_no_money_nothing_is_found_or_spent(people):
    ran = sameframe(people, *TO, "--usd", 0, "--json")

    batch = json.loads(ran.stdout)
    assert (ran.returncode, batch["rows"][0]["status"], batch["spent"]["usd"]) == (1, "skipped", 0)


@pytest.mark.parametrize("cause", ["did not finish", "answered no row"])
def test_a_failed_or_empty_batch_leaves_an_earlier_file_as_it_is(people, tmp_path, monkeypatch, cause):
    (links := tmp_path / "links.csv").write_text("yesterday's links")
    if cause == "did not finish":
        outage = AsyncMock(side_effect=ServiceError("wikidata", "unavailable", "Wikidata is down."))
        monkeypatch.setattr("app.chains.batches.ListResolver.resolve", outage)

    ran = sameframe(people, *TO, "--usd", 0, "--out", links)

    assert (ran.returncode != 0, links.read_text()) == (True, "yesterday's links")
    assert (cause in ran.stderr, "sameframe export" in ran.stderr) == (True, True)


def test_a_file_is_replaced_whole_or_not_at_all_and_keeps_its_link_and_permissions(people, tmp_path):
    (file := tmp_path / "kept.csv").write_text("yesterday's links")
    file.chmod(0o600)
    (link := tmp_path / "links.csv").symlink_to(file)

    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    assert sameframe(people, *TO).returncode == 0
    with patch("pathlib.Path.write_bytes", fill_the_disk):
        failed = sameframe(people, *TO, "--out", link)
    assert ("No space left" in failed.stderr, file.read_text()) == (True, "yesterday's links")

    assert sameframe(people, *TO, "--out", link).returncode == 0
    assert ("Zoë" in file.read_text("utf-8"), file.stat().st_mode & 0o777) == (True, 0o600)


def test_bad_input_is_refused_before_anything_starts(people, tmp_path):
    (tmp_path / "long.csv").write_text("Pip Tumbleweather\n" * 501)
    refused = {
        "1 column of names": (people,),
        "no column “Guest”": (people, *TO, "--columns", "Guest"),
        "would overwrite": (people, *TO, "--out", people),
        "must end in .zip or .graphml or .ftm.jsonl or .csv or .json": (people, *TO, "--out", "links.xlsx"),
        "folder does not exist": (people, *TO, "--out", tmp_path / "nowhere/links.csv"),
        "501 rows": (tmp_path / "long.csv", *TO),
    }

    for cause, arguments in refused.items():
        ran = sameframe(*arguments)
        assert (ran.returncode, cause in ran.stderr) == (2, True), ran.stderr
