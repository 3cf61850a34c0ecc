"""What the latest release documents still works, less the breaks that the changelog explains."""

import json

import pytest

from tests.release import FOLDER, RELEASES, read
from tests.release.comparing import DECLARED, interface_breaks, is_declared_by, undeclared
from tests.release.interface import observe
from tests.release.stored import opening


@pytest.fixture(scope="module")
def breaks(install):
    return list(interface_breaks(json.loads(read(RELEASES[-1], "interface.json")), observe(install())))


def test_nothing_is_broken_but_what_is_declared(breaks):
    assert undeclared(breaks) == []


def test_each_declared_break_is_really_a_break(breaks, install):
    def unseen(patterns, lines):
        return [each for each in patterns if not any(is_declared_by(each, line) for line in lines)]

    left = unseen(DECLARED, breaks)
    for release in RELEASES:
        if left:  # It may show only in a reply about something that was stored.
            with opening(install, release, "sqlite", "sqlite") as opened:
                left = unseen(left, opened.differences)

    assert left == []


def test_each_declared_break_is_explained_among_the_changelogs_steps_for_upgrading():
    changelog = (FOLDER.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
    unreleased = changelog.partition("\n## Unreleased")[2].partition("\n## ")[0]
    steps = unreleased.partition("\n### Upgrading")[2].partition("\n### ")[0]

    assert [pattern for pattern, words in DECLARED.items() if not words.strip() or words not in steps] == []
