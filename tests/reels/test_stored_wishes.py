"""The wishes in a reel that an earlier release stored become its controls."""

import json

import pytest
from sqlalchemy import NullPool, create_engine, text

from app.reels.views import ReelOptions, ReelRequest
from tests.reels.samples import NAMES
from tests.store.test_migrations import upgrade


def cut(shot_id, hop, seconds, reason=""):
    return {"shotId": shot_id, "hop": hop, "seconds": seconds, "reason": reason, "clipId": None}


REEL = {
    "people": [{"name": name} for name in NAMES[:4]],
    "cuts": [cut("h1p1-whole", 1, 3), cut("h2p1-whole", 2, 6), cut("h2p1-to", 2, 4), cut("h3p1-whole", 3, 3)],
}
OPENING = cut("h2p2-to", None, 2, "The brief says “open on Cy”.")
CASES = [
    ("", REEL, {}),
    ("Playful, linger on the middle hop", REEL, {"playful": True, "holds": {"2": 10}}),
    ("a minute and a half, fast, calmer", REEL, {"seconds": 90, "pace": "calm"}),
    ("dwell on Bo and Cy, not too fast", REEL, {"holds": {"2": 10}}),
    (
        "open on Cy",
        REEL | {"cuts": [OPENING], "format": "upright"},
        {"open_on": "h2p2-to", "format": "upright"},
    ),
    ("no captions, without the dog", REEL, {"captions": False, "leave_out": ["the dog"]}),
    ("no music", REEL | {"unmet": ["“no music” was not followed: it describes no shot."]}, {}),
    ("vertical and snappy", None, {"format": "upright", "pace": "fast"}),
]


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('wishes')}/old.db"
    with create_engine(url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0007")
        for brief, reel, _ in CASES:
            request = {"asked": {"seconds": None, "brief": brief}, "seconds": 90, "evidenceOwner": "me"}
            connection.exec_driver_sql(
                "INSERT INTO jobs (id, kind, status, owner, attempt, crashes, last_seq, search_calls,"
                " rekognition_calls, llm_calls, free_calls, micro_usd, created_at, budgets, request, result)"
                " VALUES (?, 'reel', 'done', 'me', 1, 0, 1, 0, 0, 0, 0, 0, 0, '{}', ?, ?)",
                (brief, json.dumps(request), reel and json.dumps(reel)),
            )
        upgrade(connection, "head")
        return dict(connection.execute(text("SELECT id, request FROM jobs")).all())


@pytest.mark.parametrize(("brief", "controls"), [(brief, controls) for brief, _, controls in CASES])
def test_its_wishes_show_as_controls_and_its_brief_is_kept(migrated, brief, controls):
    assert ReelRequest.model_validate_json(migrated[brief]).asked == ReelOptions(brief=brief, **controls)
