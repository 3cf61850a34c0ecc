"""Commands, flags, exit codes, settings, benchmarks and the signatures of documented Python names."""

import json

import pytest

from tests.release import each_release, read_json
from tests.release.comparing import Schemas, command_breaks, lost_fields, python_breaks

pytestmark = each_release

# Unset may come to mean "decide when it is needed". Each of its values keeps its meaning.
DEFAULT_MAY_CHANGE = {"SAMEFRAME_SCREEN_CUTOUTS"}


@pytest.fixture(scope="module")
def old(release):
    return read_json(release / "offered.json")


@pytest.fixture(scope="module")
def new(install):
    return install().describe()


def test_every_command_takes_the_arguments_flags_and_values_that_it_took(old, new):
    assert new["script"] == old["script"]
    assert list(command_breaks(old["command"], new["command"], "sameframe")) == []


def test_every_benchmark_loads_and_takes_what_it_took(old, new):
    for name, command in old["benchmarks"].items():
        assert list(command_breaks(command, new["benchmarks"][name], f"benchmarks.{name}")) == []


def test_every_documented_name_is_at_its_path_and_can_be_called_as_before(old, new):
    for name, described in old["python"].items():
        assert list(python_breaks(described, new["python"][name], name)) == []


def test_every_setting_takes_the_same_values_and_has_the_same_default(old, new):
    for name, before in old["settings"].items():
        after = new["settings"][name]
        if name in DEFAULT_MAY_CHANGE:
            after = after | {"default": before["default"]}
        assert list(Schemas(before, after, sent=True).breaks(before, after, name)) == []


def test_an_env_file_that_gives_every_setting_is_read_without_complaint(release, old, install):
    text = (release / "settings.env").read_text(encoding="utf-8")
    assert {line.partition("=")[0] for line in text.splitlines()} >= old["settings"].keys()
    today = install()
    today.settings = {}
    (today.folder / ".env").write_text(text, encoding="utf-8")

    spend = today.run("spend", "--json")

    assert (spend.returncode, spend.stderr) == (0, "")
    assert (json.loads(spend.stdout)["mode"], json.loads(spend.stdout)["dailyCapUsd"]) == ("live", 2.5)
    assert (today.folder / "elsewhere.db").is_file()


def test_commands_exit_with_the_same_codes_and_print_the_same_fields(release, install):
    today = install()

    for recorded in read_json(release / "commands.json")["runs"]:
        ran = today.run(*recorded["arguments"])

        if "--text" in recorded["arguments"]:  # The demo no longer invents an answer. The changelog says so.
            recorded |= {"exitCode": 2, "json": None}
        assert ran.returncode == recorded["exitCode"], ran
        if recorded["json"] is not None:
            assert list(lost_fields(recorded["json"], json.loads(ran.stdout))) == [], ran.args


def test_ctrl_c_gives_the_same_exit_code(release, install):
    slow = install({"SAMEFRAME_DEMO_DELAY": "100"})

    assert slow.interrupt("find") == read_json(release / "commands.json")["interrupted"]
