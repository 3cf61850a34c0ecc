"""A model reads the footage, through the command and the real adapters."""

import json
import re

import httpx
import pytest

from tests.annotations.samples import UUID
from tests.commands import run_command
from tests.product import nowhere, offline_environment
from tests.reels.footage.test_cutting import SEEN
from tests.simulation.footage import write

GEMINI = {"gemini_api_key": "key", "gemini_url": "https://model.example"}
OPENAI = {"openai_api_key": "key", "openai_url": "https://model.example/v1", "openai_model": "any"}


class Model:
    """Answers every reading, and leaves the three roles to their heuristics."""

    def __init__(self):
        self.readings, self.failure = [], None

    def __call__(self, request):
        body = request.content.decode()
        images, clips = (re.findall(rf"{kind} UUID: ([0-9a-f-]{{36}})", body) for kind in ("Image", "Audio"))
        if self.failure:
            return self.failure
        if images or clips:
            self.readings.append((len(images), len(clips)))
        per_image = [SEEN | {UUID: uuid, "shot_size": "wide"} for uuid in images]
        text = json.dumps({"per_image": per_image})
        candidates = [{"finishReason": "STOP", "content": {"parts": [{"text": text}]}}]
        return httpx.Response(
            200, json={"candidates": candidates, "choices": [{"message": {"content": text}}]}
        )


@pytest.fixture
def model(respx_mock, tmp_path, monkeypatch):
    monkeypatch.setattr("app.reels.rankers.find_spec", lambda name: None)
    (tmp_path / "rushes").mkdir()
    write(tmp_path / "rushes" / "a.mp4", [2, 3, 2], speech=[(2.3, 4.5)])
    respx_mock.route(host="model.example").mock(side_effect=(answering := Model()))
    return answering


@pytest.fixture
def reel(tmp_path):
    def run(*arguments, settings=GEMINI, typed="y\n"):
        out = () if "--quote" in arguments else ("--out", "cut.json")
        aws = {"AWS_ENDPOINT_URL_REKOGNITION": nowhere(), "AWS_EC2_METADATA_DISABLED": "true"}
        environment = offline_environment(**{"mode": "live", "screen_cutouts": False} | settings) | aws
        command = ("reel", "--footage", "rushes", "--no-transcribe", *out, *arguments)
        ran = run_command(*command, environment=environment, typed=typed)
        made = json.loads((tmp_path / "cut.json").read_bytes()) if (tmp_path / "cut.json").exists() else None
        return ran.returncode, ran.stdout + ran.stderr, made and made["reel"]["footage"][0]["shots"]

    return run


def test_the_price_and_the_notice_come_first_and_each_shot_is_read_once(model, reel):
    code, quoted, nothing = reel("--quote")
    assert (code, nothing, model.readings) == (0, None, [])
    assert "Frames will leave this machine" in quoted

    (_, first, shots), (_, second, again) = reel(), reel()

    assert model.readings == [(3, 0)]
    assert [(s["type"], s["transcript"]) for s in shots] == [("GV", None), ("SOT", None), ("GV", None)]
    assert (shots[0]["reading"]["subjects"], again) == (["gull"], shots)
    assert ("leave this machine" in first, "leave this machine" in second) == (True, False)
    most, paid = (
        float(re.search(rf"{words} \$([\d.]+\d)", first)[1]) for words in ("at most", "footage cost")
    )
    assert 0 < paid <= most / 2 + 1e-4
    assert "has read all of this footage already" in reel("--quote")[1]


def test_a_quote_with_no_model_says_what_reading_needs(model, reel):
    assert "a model that sees" in reel("--quote", settings={})[1]


def test_with_no_aws_keys_the_users_model_reads_and_the_demos_never_does(model, reel):
    assert reel(settings={"mode": ""})[2][0]["reading"] is None
    assert reel(settings=GEMINI | {"mode": "demo"})[2][0]["reading"] is None
    assert reel("--yes", settings=GEMINI | {"mode": ""})[2][0]["reading"]["subjects"] == ["gull"]


def test_a_wrong_search_is_refused_before_any_footage_is_split(model, reel):
    code, said, _ = reel("nonesuch")

    assert (code, "no such search" in said, "Splitting" in said, model.readings) == (2, True, False, [])


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--llm-calls", "0"], 0, "judged by speech and motion"),
        (["--llm-calls", "1"], 0, "The reading stopped"),
        (["--usd", "0.0001"], 0, "The reading stopped"),
        (["--seconds", "500"], 2, "not 500"),
        (["--quote", "--llm-calls", "0"], 0, "With --llm-calls 0, no model would read"),
    ],
)
def test_nothing_is_sent_past_a_budget_or_for_an_order_that_is_refused(model, reel, arguments, code, said):
    ran = reel(*arguments)

    assert (ran[0], said in ran[1], model.readings) == (code, True, [])


def test_no_model_is_called_after_a_no_and_nothing_is_made_without_an_answer(model, reel, respx_mock):
    code, said, made = reel(typed="")
    assert (code, "add --yes" in said, made) == (2, True, None)

    assert (reel(typed="n\n")[0], respx_mock.calls.call_count) == (0, 0)


def test_an_openai_compatible_model_reads_the_frames_too(model, reel):
    code, _, shots = reel(settings=OPENAI)

    assert (code, model.readings, shots[1]["reading"]["subjects"]) == (0, [(3, 0)], ["gull"])


def test_a_failed_reading_is_told_and_the_next_run_makes_it_up(model, reel):
    model.failure = httpx.Response(403, json={"error": {"message": "API key not valid"}})
    code, said, shots = reel()
    assert (code, "The reading stopped" in said, shots[0]["reading"]) == (0, True, None)

    model.failure = None

    assert reel()[2][0]["reading"]
