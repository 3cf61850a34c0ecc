import json
import re
from pathlib import Path

import pytest

from tests.annotations.samples import clip, picture
from tests.product import serve_process

DOCS = Path(__file__).parents[2] / "docs" / "annotations.md"


def test_the_documented_schema_is_saved_run_on_files_read_again_and_deleted(sameframe, tmp_path):
    example = re.search(r"```json\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "schema.json").write_text(example, encoding="utf-8-sig")
    (tmp_path / "a.jpg").write_bytes(picture())
    (tmp_path / "b.wav").write_bytes(clip())
    schema = sameframe("annotate", "save", "schema.json")[1].strip()

    media = ("--media", "a.jpg", "--media", "b.wav")
    code, output, _ = sameframe("annotate", "run", schema, "--text", "A gala.", *media, "--json")

    run = json.loads(output)
    assert (code, [each["kind"] for each in run["result"]["annotations"]]) == (0, ["document", "image"])
    assert json.loads(sameframe("annotate", "schemas", schema)[1]) == json.loads(example)
    assert run["id"] in sameframe("annotate", "results")[1]
    assert "Image: a.jpg\n  formality: formal" in sameframe("annotate", "results", run["id"])[1]
    assert [sameframe("annotate", "delete", each)[0] for each in (schema, run["id"], schema)] == [0, 0, 2]


def test_several_text_files_are_read_together_to_a_schema_in_a_file(sameframe, tmp_path):
    (tmp_path / "schema.json").write_text('{"properties": {"topic": {"type": "string"}}}')
    (tmp_path / "a.txt").write_text("The gala.")
    (tmp_path / "b.txt").write_text("The regatta.")

    files = ("--text-file", "a.txt", "--text-file", "b.txt")
    result = json.loads(sameframe("annotate", "run", "schema.json", *files, "--json")[1])["result"]

    assert result["text"] == "[a.txt]\nThe gala.\n\n[b.txt]\nThe regatta."
    assert "topic" in result["annotations"][0]["value"]


def test_runs_are_listed_a_page_at_a_time(sameframe):
    assert "no annotations" in sameframe("annotate", "results")[2]
    old, new = (
        json.loads(sameframe("annotate", "run", "context", "--text", t, "--json")[1])["id"] for t in "ab"
    )

    _, first, hint = sameframe("annotate", "results", "--limit", 1)
    _, second, no_hint = sameframe("annotate", "results", "--before", new)

    assert (first.split()[0], old in first, f"--before {new}" in hint) == (new, False, True)
    assert (second.split()[0], no_hint) == (old, "")


def test_a_hop_is_named_by_its_number_and_a_quote_starts_nothing(sameframe):
    search = json.loads(sameframe("find", "--json")[1])
    command = ("annotate", "run", "context", "--search", search["id"], "--hop")

    assert "free" in sameframe(*command, "2", "--quote")[1]
    assert sameframe("annotate", "results")[1] == ""
    assert f"Image: {search['chain']['hops'][1]['photo']['title']}" in sameframe(*command, "2")[1]
    assert "no hop 6" in sameframe(*command, "6")[2]


def test_a_run_goes_through_a_server_that_holds_the_database(sameframe, tmp_path):
    with serve_process(tmp_path):
        search = json.loads(sameframe("find", "--json")[1])
        code, output, errors = sameframe("annotate", "run", "context", "--search", search["id"])

    assert (code, "through the server" in errors) == (0, True)
    assert '> "' in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "context"], "Give --search"),
        (["run", "context", "--media", "absent.jpg"], "cannot be read"),
        (["run", "context", "--text", "a", "--mode", "some"], "SCHEMA_DEFAULT"),
        (["run", "other", "--text", "a"], "no such schema"),
        (["save", __file__], "Invalid JSON"),
    ],
)
def test_bad_input_exits_with_2_and_the_cause(sameframe, arguments, cause):
    code, _, errors = sameframe("annotate", *arguments)

    assert (code, cause in errors) == (2, True)


def test_json_holds_for_a_quote_and_for_errors(sameframe):
    quote = json.loads(sameframe("annotate", "run", "context", "--text", "a", "--quote", "--json")[1])
    refused = [
        json.loads(sameframe("annotate", *arguments, "--json")[1])["status"]
        for arguments in (["run", "context"], ["results", "nonesuch"])
    ]

    assert quote["mostUsd"] > quote["mostUsdPerCall"] > 0
    assert refused == [422, 404]
