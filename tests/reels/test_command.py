"""`sameframe reel`, as a real process."""

import json
import subprocess

import httpx
import pytest

from tests.annotations.samples import clip
from tests.product import COMMAND, offline_environment, serve_process

PAIR = ("Ansel Puffinwick", "Una Farawaye")


def sameframe(*arguments):
    return subprocess.run([*COMMAND, *arguments], env=offline_environment(), capture_output=True, text=True)


def test_the_extension_json_writes_the_edit_list(tmp_path):
    search = json.loads(sameframe("find", *PAIR, "--json").stdout)

    done = sameframe("reel", search["id"], "--seconds", "20", "--brief", "playful", "--out", "cut.json")

    reel = json.loads((tmp_path / "cut.json").read_text("utf-8"))["reel"]
    assert (done.returncode, reel["seconds"]) == (0, 20)
    assert search["chain"]["hops"][0]["photo"]["id"] in [cut["photoId"] for cut in reel["cuts"]]
    assert "Approved by the heuristic" in done.stdout


def test_an_mp4_is_made_through_the_server_that_holds_the_database(tmp_path, video_extra):
    (tmp_path / "hello.wav").write_bytes(clip(1))
    with serve_process(tmp_path) as server, httpx.Client(base_url=server.url, timeout=60) as client:
        search = client.post("/api/searches", json={"personA": PAIR[0], "personB": PAIR[1]}).json()
        client.get(f"/api/searches/{search['id']}?wait=60")

        done = sameframe("reel", search["id"], "--seconds", "6", "--audio", "hello.wav", "--out", "cut.mp4")

    assert done.returncode == 0, done.stderr
    assert (tmp_path / "cut.mp4").read_bytes()[4:8] == b"ftyp"
    assert "Rendering: " in done.stderr
    assert "--i-hold-the-rights" in done.stdout


@pytest.mark.parametrize(
    ("out", "cause"), [("cut.avi", ".json or .mp4"), ("nowhere/cut.json", "cannot be written")]
)
def test_a_file_that_cannot_be_written_is_refused_before_any_work(out, cause):
    refused = sameframe("reel", "any", "--out", out)

    assert (refused.returncode, cause in refused.stderr) == (2, True)
