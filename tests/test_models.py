"""The demo's photos and people, with each arrangement of models that the settings can give."""

import base64
import json
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
import pytest

from app.common.llm import Medium, Prompt
from app.demo import Demo
from app.errors import BadSettings
from app.photos.cutouts import CutoutModel
from app.providers.openai import OpenAICompatible
from tests.product import client_for, finished_search, open_app, quick_pictures

__all__ = ["quick_pictures"]

SUMMARY = "The chain is shown by public photos."
NO_PICTURES = httpx.Response(500, json={"error": {"message": "image input is not supported"}})


class Server:
    """An OpenAI-compatible server. The demo's model reads its pictures."""

    def __init__(self, sees=True):
        self.sees = sees
        self.asked = []

    async def __call__(self, request):
        body = json.loads(request.content)
        content = body["messages"][1]["content"]
        if isinstance(content, str):
            self.asked.append(json.loads(content)["task"])
            text = json.dumps({"summary": SUMMARY})
        else:
            self.asked.append("pictures")
            if not self.sees:
                return NO_PICTURES
            schema = body["response_format"]["json_schema"]["schema"]
            text = (await Demo(0).model.complete(Prompt("", tuple(map(self._part, content)), schema))).text
        return httpx.Response(200, json={"choices": [{"message": {"content": text}}]})

    @staticmethod
    def _part(part):
        if "text" in part:
            return part["text"]
        return Medium("image", base64.b64decode(part["image_url"]["url"].partition(",")[2]), "image/jpeg")


@pytest.fixture
def screened(monkeypatch):
    """The pictures that the cut-out model is shown. It passes them all."""
    pictures = []
    monkeypatch.setattr("app.photos.cutouts.load_network", lambda on_progress: None)
    monkeypatch.setattr("app.photos.cutouts.screen_with", lambda network: pictures.append)
    return pictures


@asynccontextmanager
async def serving(server, **settings):
    async with httpx.AsyncClient(transport=httpx.MockTransport(server)) as wire:
        model = OpenAICompatible(wire, model="small", url="http://localhost/v1")
        models = dict.fromkeys(("planner_model", "seeing_model", "files_model"), model)
        models["cutouts"] = CutoutModel()
        async with (
            open_app(lambda ours: replace(ours, **models), **settings) as app,
            client_for(app) as client,
        ):
            yield client


async def finished(client, path, **body):
    started = await client.post(path, json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


def checks(search):
    return {hop["photo"]["checks"][-1] for hop in search["chain"]["hops"]}


async def test_one_openai_compatible_model_sums_up_checks_annotates_and_edits(screened):
    server = Server()
    async with serving(server) as client:
        search = await finished_search(client)
        asset = {"searchId": search["id"]}
        annotation = await finished(client, "/api/annotations/runs", schemaId="context", asset=asset)
        reel = await finished(client, f"/api/searches/{search['id']}/reels")

    assert (search["summary"], checks(search), screened) == (SUMMARY, {"scene"}, [])
    assert (annotation["status"], annotation["result"]["model"]) == ("done", "openai")
    assert reel["status"] == "done"
    assert {"plan_reel", "pick_shots", "verify_reel"} <= set(server.asked)


async def test_a_model_that_refuses_pictures_is_sent_them_once_and_the_local_model_checks(screened):
    server = Server(sees=False)
    async with serving(server) as client:
        first, second = await finished_search(client), await finished_search(client)
        asset = {"searchId": first["id"]}
        refused = await client.post("/api/annotations/runs", json={"schemaId": "context", "asset": asset})

    assert checks(first) == checks(second) == {"cutouts"}
    assert (server.asked.count("pictures"), len(screened)) == (1, len(first["chain"]["hops"]))
    assert refused.json()["code"] == "no_vision_model"


async def test_a_small_daily_quota_goes_to_the_scene_check(screened):
    server = Server()
    async with serving(server, model_calls_per_day=1) as client:
        search = await finished_search(client)

    assert (server.asked, checks(search)) == (["pictures"], {"scene"})


async def test_a_search_goes_on_if_the_local_model_cannot_be_fetched(monkeypatch):
    def offline(on_progress):
        raise BadSettings("It could not be fetched.")

    monkeypatch.setattr("app.photos.cutouts.load_network", offline)

    async with serving(Server(sees=False)) as client:
        assert checks(await finished_search(client)) == {"recognition"}
