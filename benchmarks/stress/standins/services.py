"""Serper, Rekognition, Gemini, Wikidata and the image hosts."""

import asyncio
import base64
import json
import random
import time
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.common.llm import UUID_FIELD
from benchmarks.stress.bill import Call
from benchmarks.stress.standins.traps import TRAPS
from benchmarks.stress.standins.world import (
    MP3_BYTES_A_SECOND,
    World,
    draw,
    name_in,
    read_picture,
    read_query,
)
from tests.simulation.services import SECONDS

# List prices, stated apart from the product's so that a slip in those would show.
_CALL_USD = 0.001
_READ_TOKEN_USD, _WRITTEN_TOKEN_USD = 0.30e-6, 2.50e-6
_PICTURE_TOKENS, _WRITTEN_TOKENS = 1120, 100
_SOUND_SECOND_USD = 32 * 1.20e-6


class Services:
    def __init__(self) -> None:
        self.world = World()
        self.bill: list[Call] = []
        self.delay = 1.0
        """Scales every service's time."""
        self.traps = False
        """Whether image search lists the traps instead of photos."""
        self.gate = asyncio.Event()
        """While it is shut, image search and annotations of sound hold their answers."""
        self.gate.set()
        self._dice = random.Random(1)

    def routes(self) -> list[Route]:
        return [
            Route("/serper/images", self._serper, methods=["POST"]),
            Route("/", self._rekognition, methods=["POST"]),
            Route("/gemini/v1/models/{model}", self._gemini, methods=["POST"]),
            Route("/wikidata/w/api.php", self._wikidata),
            Route("/pictures/{copy:int}/{shot:int}.jpg", self._picture),
        ]

    async def _pause(self, kind: str) -> None:
        await asyncio.sleep(SECONDS[kind] * self.delay * self._dice.uniform(0.5, 1.5))

    async def _charge(self, kind: str, call: Call) -> None:
        self.bill.append(call)
        if kind == "query":
            await self.gate.wait()
        await self._pause(kind)
        call.answered = time.time()

    async def _serper(self, request: Request) -> Response:
        body = await request.json()
        copy, names, ending = read_query(body["q"])
        subject = " ".join([*sorted(names), ending])
        caller = request.headers["X-API-KEY"]
        await self._charge("query", Call("serper", caller, copy, [subject], _CALL_USD, time.time()))
        if self.traps:
            listed = {f"traps/{trap}": f"{name_in(copy, names[0])} and {trap}" for trap in TRAPS}
        else:
            shots = self.world.web.results(names, ending, body["num"])
            listed = {f"pictures/{copy}/{self.world.number(s)}.jpg": self.world.title(copy, s) for s in shots}
        base = request.base_url
        images = [
            {"imageUrl": f"{base}{path}", "link": f"{base}pages/{path}", "title": title}
            for path, title in listed.items()
        ]
        return JSONResponse({"searchParameters": {}, "images": images})

    async def _picture(self, request: Request) -> Response:
        copy, number = request.path_params["copy"], request.path_params["shot"]
        host = self.world.shots[number].host
        await self._pause(host)
        if host == "dead":
            return Response(status_code=404)
        return Response(draw(copy, number), media_type="image/jpeg")

    async def _rekognition(self, request: Request) -> Response:
        began = time.time()
        copy, number = read_picture(base64.b64decode((await request.json())["Image"]["Bytes"]))
        caller = request.headers["Authorization"].partition("Credential=")[2].partition("/")[0]
        await self._charge("recognition", Call("rekognition", caller, copy, [str(number)], _CALL_USD, began))
        known, unknown = [], []
        for place, (name, score) in enumerate(self.world.shots[number].faces):
            face = {"BoundingBox": {"Left": 0.1 + 0.3 * place, "Top": 0.3, "Width": 0.2, "Height": 0.25}}
            if name:
                item_id = self.world.item_id(copy, name)
                who = {"Name": name_in(copy, name), "Id": item_id, "Urls": [f"wikidata.org/wiki/{item_id}"]}
                known.append(who | {"MatchConfidence": score, "Face": face})
            else:
                unknown.append(face)
        reply = {"CelebrityFaces": known, "UnrecognizedFaces": unknown}
        return JSONResponse(reply, media_type="application/x-amz-json-1.1")

    async def _gemini(self, request: Request) -> Response:
        parts = (await request.json())["contents"][0]["parts"]
        texts = [part["text"] for part in parts if "text" in part]
        if texts[-1].startswith("Audio UUID"):
            return await self._listen(
                request, len(parts[-1]["inlineData"]["data"]) * 3 / 4 / MP3_BYTES_A_SECOND
            )
        pictures = [
            read_picture(base64.urlsafe_b64decode(part["inlineData"]["data"]))
            for part in parts
            if "inlineData" in part
        ]
        if pictures:
            copy, subjects = pictures[0][0], [f"scene {number}" for _, number in pictures]
            answer = self._scenes(texts[-len(pictures) :], [number for _, number in pictures])
        else:
            task = json.loads(texts[0])
            # Without its budgets, a question that is asked again after a crash reads the same.
            task.pop("budgets", None)
            copy, subjects, answer = read_query(task["personA"])[0], [json.dumps(task)], _words_for(task)
        read = sum(map(len, texts)) // 4 + _PICTURE_TOKENS * len(pictures)
        usd = read * _READ_TOKEN_USD + _WRITTEN_TOKENS * _WRITTEN_TOKEN_USD
        caller = request.headers["x-goog-api-key"]
        await self._charge("scene", Call("gemini", caller, copy, subjects, usd, time.time()))
        return _gemini_reply(answer, read)

    async def _listen(self, request: Request, seconds: float) -> Response:
        usd = seconds * _SOUND_SECOND_USD + _WRITTEN_TOKENS * _WRITTEN_TOKEN_USD
        await self._charge(
            "scene", Call("gemini", request.headers["x-goog-api-key"], 0, [], usd, time.time())
        )
        await self.gate.wait()
        return _gemini_reply({"document": {"summary": "Silence."}}, round(seconds * 32))

    def _scenes(self, labels: list[str], numbers: list[int]) -> dict[str, Any]:
        verdicts = [
            {UUID_FIELD: label.split()[-1], "single_scene": self.world.shots[number].kind == "scene"}
            for label, number in zip(labels, numbers, strict=True)
        ]
        return {"document": {}, "per_image": verdicts}

    async def _wikidata(self, request: Request) -> Response:
        await self._pause("free")
        asked = request.query_params
        if typed := asked.get("search"):
            return JSONResponse({"search": [{"id": self.world.id_of(typed), "label": typed}]})
        if "ids" in asked:
            return JSONResponse({"entities": {i: self._entity(i) for i in asked["ids"].split("|")}})
        entities = {}
        for place, title in enumerate(asked["titles"].split("|"), 1):
            if item_id := self.world.id_of(title):
                entities[item_id] = self._entity(item_id)
            else:
                entities[str(-place)] = {"site": "enwiki", "title": title, "missing": ""}
        return JSONResponse({"entities": entities})

    def _entity(self, item_id: str) -> dict[str, Any]:
        copy, name = self.world.item(item_id)
        label = name_in(copy, name)
        wikis = ["enwiki", *(f"l{n}wiki" for n in range(self.world.web.sitelinks(name)))]
        return {
            "id": item_id,
            "labels": {"en": {"value": label}},
            "claims": {"P31": [{"mainsnak": {"datavalue": {"value": {"id": "Q5"}}}}]},
            "sitelinks": {wiki: {"title": label} for wiki in wikis},
        }


def _gemini_reply(answer: dict[str, Any], tokens_read: int) -> Response:
    content = {"role": "model", "parts": [{"text": json.dumps(answer)}]}
    usage = {"promptTokenCount": tokens_read, "candidatesTokenCount": _WRITTEN_TOKENS}
    return JSONResponse(
        {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
    )


def _words_for(task: dict[str, Any]) -> dict[str, Any]:
    """A plan that takes the first candidate, or a summary."""
    if "frontier" not in task:
        return {"summary": f"A chain of photos links {task['personA']} and {task['personB']}."}
    picks = [candidate["name"] for candidate in task["candidates"][:1]]
    query = f"{picks[0]} {task['personB']}" if picks else f"{task['frontier']} event"
    words = {"narration": "Looking for more photos.", "reason": "It has the best score."}
    return words | {"nextCandidates": picks, "searchQueries": [query], "stop": False}
