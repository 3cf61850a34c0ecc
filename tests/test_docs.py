"""The README and the manual: their commands work on the demo, and what they name exists."""

import json
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.main import get_command

from app.cli import make_cli
from app.demo import Demo
from app.web.app import create_app
from tests.commands import run_command
from tests.migrated import migrated_sqlite
from tests.product import demo_settings, offline_environment, quick_pictures
from tests.reels.conftest import video_extra
from tests.simulation import footage
from tests.web.commons import fake_wikimedia
from tools import settings_page

__all__ = ["quick_pictures", "video_extra"]

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:(\w+)=(\S+) )?uv run (?:--extra (\w+) )?sameframe (.*)", re.MULTILINE)
RUN_UNTIL_STOPPED = ("serve", "worker")
REAL_PAIR = '"Tom Hanks" "Meryl Streep"'
STAND_INS = {
    f"leads {REAL_PAIR}": 'leads "Ada Example" "Bo Sample"',
    f"find {REAL_PAIR}": shlex.join(["find", *Demo.examples[0]]),
}
OF_OTHER_PROGRAMS = {"--help", "--build-arg", "--limit-mm-per-prompt", "--mmproj"}


def text_of(page):
    return page.read_text(encoding="utf-8")


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@for_each([*PAGES, ROOT / "CHANGELOG.md"])
def test_every_link_leads_to_a_file_and_a_heading_that_exist(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def named(pattern):
    found = {name for page in PAGES for name in re.findall(pattern, text_of(page))}
    assert found
    return found


def test_the_files_and_modules_that_are_named_exist():
    files = named(r"`((?:app|tests|static|tools|\.ci)/[\w./]*)`")
    modules = named(r"(?:-m |`)((?:benchmarks|tools)\.\w+)")

    assert [name for name in files if not (ROOT / name).exists()] == []
    assert [name for name in modules if not find_spec(name)] == []


def test_the_settings_that_are_named_exist():
    assert named(r"SAMEFRAME_[A-Z_]+") <= set(settings_page.defaults())


def test_the_routes_that_are_named_exist():
    paths = create_app(demo_settings()).openapi()["paths"]
    routes = {f"{way.upper()} {re.sub('{.*?}', '{id}', path)}" for path in paths for way in paths[path]}

    assert named(r"`([A-Z]+ /api/[^`?]+)") <= routes


def flags_of(command):
    own = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


def test_the_flags_that_are_named_exist():
    benchmarks = set(re.findall(r"`(--[a-z-]+)", text_of(ROOT / "docs/benchmarks.md")))

    assert named(r"`(--[a-z-]+)") - benchmarks - OF_OTHER_PROGRAMS <= flags_of(get_command(make_cli()))


def test_the_table_of_settings_is_up_to_date():
    assert text_of(settings_page.PAGE) == settings_page.page(), "Run `python -m tools.settings_page`."


@pytest.mark.parametrize("line", ["# SAMEFRAME_MAX_QUEUE=7", "", "# SAMEFRAME_MAX_QUEUE_SIZE=200"])
def test_an_example_file_that_disagrees_with_the_settings_is_refused(line):
    example = text_of(settings_page.EXAMPLE).replace("# SAMEFRAME_MAX_QUEUE=200", line)

    with pytest.raises(ValueError, match="disagree about SAMEFRAME_MAX_QUEUE"):
        settings_page.tables(example)


@pytest.fixture
def sameframe(tmp_path, quick_pictures):
    """Runs a command in a folder that has the files which the pages speak of."""
    shutil.copy(ROOT / ".env.example", ".env")
    Path("app").symlink_to(ROOT / "app")
    Path("people.csv").write_text("Name\nMarigold Thistlewhip\nKofi Butterscotch\n")
    Path("pairs.csv").write_text("From,To\nMarigold Thistlewhip,Kofi Butterscotch\n")
    migrated_sqlite(tmp_path / "data/demo/sameframe.db")

    def run(*arguments, **settings):
        environment = offline_environment() | settings
        ran = run_command(*arguments, environment=environment)
        assert ran.returncode == 0, f"sameframe {shlex.join(arguments)}\n{ran.stdout}{ran.stderr}"
        return ran.stdout

    with fake_wikimedia():
        yield run


@for_each([page for page in PAGES if COMMAND.search(text_of(page))])
def test_a_pages_commands_succeed_in_their_order_on_the_demo(page, sameframe, request):
    for setting, value, extra, line in COMMAND.findall(text_of(page)):
        if "SEARCH_ID" in line:
            line = line.replace("SEARCH_ID", json.loads(sameframe("find", *Demo.examples[0], "--json"))["id"])
        for real, invented in STAND_INS.items():
            line = line.replace(real, invented)
        arguments = shlex.split(line, comments=True)
        if arguments[0] in RUN_UNTIL_STOPPED:
            arguments.append("--help")  # which still refuses an unknown flag
        if extra == "video":
            request.getfixturevalue("video_extra")
            arguments.append("--no-transcribe")  # or it would download Whisper
            if not Path("rushes").exists():
                Path("rushes").mkdir()
                footage.write(Path("rushes/harbour.mp4"), [4, 4, 4])

        sameframe(*arguments, **({setting: value} if setting else {}))
