"""`sameframe reel`."""

import errno
import json

import httpx
import pytest

from tests.annotations.samples import clip
from tests.cli.test_find import sameframe
from tests.product import serve_process

__all__ = ["sameframe"]

PAIR = ("Ansel Puffinwick", "Una Farawaye")


def test_the_extension_json_writes_the_edit_list(sameframe, tmp_path):
    search = json.loads(sameframe("find", *PAIR, "--json")[1])

    code, out, _ = sameframe(
        "reel", search["id"], "--seconds", "20", "--brief", "with jazz", "--out", "cut.json"
    )

    reel = json.loads((tmp_path / "cut.json").read_text("utf-8"))["reel"]
    assert (code, reel["seconds"]) == (0, 20)
    assert search["chain"]["hops"][0]["photo"]["id"] in [cut["photoId"] for cut in reel["cuts"]]
    assert ("Approved" in out, "Passed: Every hop appears" in out) == (False, True)
    assert "only ranked the shots" in out
    assert "--open-on" in out


def test_each_control_has_a_flag(sameframe, tmp_path):
    search = json.loads(sameframe("find", *PAIR, "--json")[1])
    flags = "--upright --pace calm --playful --no-captions --open-on Una --end-on h1p1-from --hold 1=6.5"

    code, _, err = sameframe(
        "reel", search["id"], *flags.split(), "--leave-out", "h1p1-pair", "--out", "a.json"
    )

    assert code == 0, err
    asked = json.loads((tmp_path / "a.json").read_bytes())["asked"]
    assert asked.items() >= {"format": "upright", "pace": "calm", "playful": True, "captions": False}.items()
    assert (asked["openOn"], asked["endOn"]) == ("Una", "h1p1-from")
    assert (asked["leaveOut"], asked["holds"]) == (["h1p1-pair"], {"1": 6.5})


def test_an_mp4_is_made_through_the_server_that_holds_the_database(sameframe, tmp_path):
    (tmp_path / "hello.wav").write_bytes(clip(1))
    with serve_process(tmp_path) as server, httpx.Client(base_url=server.url, timeout=60) as client:
        search = client.post("/api/searches", json={"personA": PAIR[0], "personB": PAIR[1]}).json()
        client.get(f"/api/searches/{search['id']}?wait=60")

        code, out, err = sameframe(
            "reel", search["id"], "--seconds", "6", "--audio", "hello.wav", "--out", "cut.mp4"
        )

    assert code == 0, err
    assert (tmp_path / "cut.mp4").read_bytes()[4:8] == b"ftyp"
    assert "Rendering: " in err
    assert "--i-hold-the-rights" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give --out"),
        (["--out", "cut.avi"], ".json or .mp4"),
        (["--out", "nowhere/cut.json"], "cannot be written"),
        (["--out", "cut.json", "--seconds", "nan"], "seconds"),
        (["--out", "cut.json", "--audio", "missing.wav"], "cannot be read"),
        (["--out", "cut.json", "--hold", "the middle hop"], "2=10"),
        (["--out", "cut.json", "--quote"], "needs --footage"),
        (["--out", "cut.json", "--footage", "nowhere"], "takes a folder"),
        (["--out", "cut.json"], "no such search"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sameframe, arguments, cause):
    code, _, err = sameframe("reel", "nonesuch", *arguments)

    assert (code, cause in err) == (2, True)


def test_a_failed_render_keeps_the_earlier_file_and_leaves_no_draft(sameframe, tmp_path, monkeypatch):
    def fill_the_disk(mp4, *_):
        mp4.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("app.reels.command_steps.write_mp4", fill_the_disk)
    search = json.loads(sameframe("find", *PAIR, "--json")[1])
    (tmp_path / "films").mkdir()
    (earlier := tmp_path / "films" / "cut.mp4").write_bytes(b"earlier")

    code, _, err = sameframe("reel", search["id"], "--out", str(earlier))

    assert (code, "No space left on device. The reel is kept" in err) == (2, True)
    assert (list(earlier.parent.iterdir()), earlier.read_bytes()) == ([earlier], b"earlier")
