import json
from pathlib import Path
from zipfile import ZipFile

import networkx
import pytest

from tests.commands import run_command
from tests.product import offline_environment
from tests.results import FREE, UNFREE


def sameframe(*arguments):
    return run_command(*arguments, environment=offline_environment())


def search_for(names, *more):
    return json.loads(sameframe("find", *names, "--json", *more).stdout)["id"]


def test_history_lists_searches_newest_first_and_filters_them(monkeypatch):
    assert "no searches in the demo data" in sameframe("history").stdout
    found = search_for(FREE)
    missed = search_for(UNFREE, "--search-calls", "0", "--free-calls", "0")
    monkeypatch.setattr("app.chains.command._PAGE", 1)

    listed = json.loads(sameframe("history", "--json").stdout)
    text = sameframe("history", "--status", "found").stdout

    assert ([each["id"] for each in listed["searches"]], listed["next"]) == ([missed, found], None)
    assert text.startswith(f"{FREE[0]} → {FREE[1]}\n  Linked in 1 photo.\n  {found}  ")
    assert missed not in text
    assert "older searches" in sameframe("history", "--limit", "1").stdout


def test_history_lists_a_batch_whose_page_can_be_exported():
    Path("people.csv").write_text(FREE[0], "utf-8")
    batch = json.loads(sameframe("batch", "people.csv", "--to", FREE[1], "--json").stdout)["id"]

    listed = sameframe("history").stdout
    sameframe("export", f"https://sameframe.example/batches/{batch}#rows", "--out", "batch.json")

    assert listed.startswith(f"1 person to {FREE[1]}\n  A batch, done.\n  {batch}  ")
    assert "This is a demo" in listed
    assert json.loads(Path("batch.json").read_bytes())["id"] == batch


def test_export_writes_the_format_that_the_file_is_named_for():
    search = search_for(UNFREE)

    packed = sameframe("export", search)
    sameframe("export", search, "--out", "all.ZIP", "--i-hold-the-rights")
    sameframe("export", search, "--out", "one.json")
    sameframe("export", "--around", UNFREE[0].lower(), "--out", "around.graphml")

    assert (packed.returncode, "--i-hold-the-rights" in packed.stderr) == (0, True)
    for name, has_pictures in ((f"sameframe-{search[:8]}.zip", False), ("all.ZIP", True)):
        with ZipFile(name) as pack:
            assert any(each.endswith(".jpg") for each in pack.namelist()) == has_pictures
    assert json.loads(Path("one.json").read_text(encoding="utf-8"))["id"] == search
    assert set(networkx.get_node_attributes(networkx.read_graphml("around.graphml"), "label").values()) == {
        *UNFREE
    }
    assert "exists already" in sameframe("export", search).stderr


def test_export_takes_a_batchs_id_too():
    Path("people.csv").write_text(f"{FREE[1]}\n", encoding="utf-8")
    batch = json.loads(sameframe("batch", "people.csv", "--to", FREE[0], "--json").stdout)

    assert sameframe("export", batch["id"], "--out", "links.graphml").returncode == 0
    assert len(networkx.read_graphml("links.graphml").edges) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give an id"),
        (["1", "--around", "Ada"], "Give an id"),
        (["1", "--out", "a.pdf"], "must end in .zip or"),
        (["1", "--out", "a.csv", "--i-hold-the-rights"], "is for the evidence pack"),
        (["1", "--limit", "5"], "--limit needs --around"),
        (["../status"], "no search, batch or survey with that id"),
        (["--around", "Ada Example"], "Nobody with that id or name"),
        (["--around", "AC/DC"], "Nobody with that id or name"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, cause):
    ran = sameframe("export", *arguments)

    assert (ran.returncode, cause in ran.stderr) == (2, True), ran.stderr
    assert not [*Path().glob("sameframe-*"), *Path().glob("a.*")]
