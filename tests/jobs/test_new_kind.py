"""A new kind of job needs only a handler and a view."""

import asyncio
from typing import Literal

import pytest
from fastapi import APIRouter

from app.budget import Budgets
from app.common.callers import OPERATOR
from app.common.shapes import Event, Shape
from app.jobs.kinds import JobService
from app.jobs.running import Ending
from app.store import Status
from app.web import openapi
from app.web.job_routes import add_job_routes
from tests.product import client_for, events_in, open_app


class Text(Shape):
    text: str


class Heard(Event):
    name = "heard"


class EchoView(Shape):
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    echo: Text | None


class Echoes(JobService[EchoView]):
    kind = "echo"
    view_type = EchoView
    event_types = (Heard,)

    def __init__(self, product):
        super().__init__(product.jobs)

    async def run(self, run):
        run.journal.emit(Heard())
        if not run.job.request["text"]:
            await asyncio.Event().wait()
        return Ending(Status.DONE, Text(**run.job.request))

    async def view(self, caller, job):
        return EchoView(status=job.status.value, echo=job.result)


@pytest.fixture
async def client(monkeypatch):
    async with open_app() as app, client_for(app) as opened:
        monkeypatch.setattr(openapi, "_event_shapes", set(openapi._event_shapes))  # other tests share it
        opened.jobs = app.state.product.jobs
        app.state.product.service(Echoes)
        monkeypatch.setattr("app.features.kinds", lambda: [Echoes])
        router = APIRouter()
        add_job_routes(router, "/api/echoes", Echoes, on_delete="")
        app.include_router(router)
        yield opened


async def start(client, text):
    job = await client.jobs.submit(OPERATOR, "echo", Text(text=text), Budgets())
    return f"/api/echoes/{job.id}"


async def test_it_can_be_awaited_followed_and_deleted(client):
    address = await start(client, "Hello")

    ended = (await client.get(address, params={"wait": 60})).json()
    events = events_in((await client.get(f"{address}/events")).text)

    assert ended == {"status": "done", "echo": {"text": "Hello"}}
    assert [(event["event"], event["data"]) for event in events] == [("heard", {}), ("done", ended)]
    assert (await client.get(address.replace("echoes", "searches"))).status_code == 404
    assert [(await client.delete(address)).status_code for _ in range(2)] == [204, 404]


async def test_it_can_be_cancelled(client):
    address = await start(client, "")

    assert (await client.post(f"{address}/cancel")).json() == {"status": "cancelled", "echo": None}


async def test_its_event_names_reach_the_api_document_and_the_page(client):
    stream = (await client.get("/openapi.json")).json()["paths"]["/api/echoes/{echo_id}/events"]["get"]
    kinds = stream["responses"]["200"]["content"]["text/event-stream"]["schema"]["oneOf"]

    assert [kind["title"] for kind in kinds] == ["heard", "done", "failed", "cancelled"]
    assert '"echo": {"endings": ["done", "failed", "cancelled"], "progress": ["heard"]}' in (
        (await client.get("/")).text
    )
