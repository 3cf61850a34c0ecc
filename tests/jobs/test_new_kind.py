"""A new kind of job gives only what is its own, and the shared layer gives the rest."""

import asyncio

import pytest
from fastapi import APIRouter

from app import features
from app.common.shapes import Event, Shape
from app.evidence.people import Person
from app.exports.formats import CSV, JSON, Export
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared, budgets_for
from app.jobs.running import Ending
from app.jobs.views import JobView, NewJob
from app.store import Status
from app.web import openapi, rendering
from app.web.job_routes import add_job_routes, add_list_route, add_start_route
from tests.product import client_for, events_in, open_app


class Echo(Shape):
    text: str = ""


class NewEcho(Echo, NewJob):
    pass


class Heard(Event):
    name = "heard"


class EchoView(JobView):
    echo: Echo | None


class Echoes(JobKind[NewEcho, EchoView]):
    name, plural, path = "echo", "echoes", "/api/echoes"
    request_type = NewEcho
    view_type = EchoView
    event_types = (Heard,)
    formats = (JSON, CSV)
    trusted_only = True

    def __init__(self, product):
        super().__init__(product.jobs)

    async def prepare(self, caller, new, source_id):
        return Prepared(Echo(text=new.text), budgets_for())

    async def run(self, run):
        run.journal.emit(Heard())
        request = Echo.model_validate(run.job.request)
        if not request.text:
            await asyncio.Event().wait()
        return Ending(Status.DONE, request)

    async def view(self, caller, job):
        return EchoView(**self.common_fields(caller, job), echo=job.result)

    async def export(self, caller, job, format):
        view = await self.view(caller, job)
        return Export(self.name, job.id, document=view, columns=["text"], rows=[dict(view.echo)])


@pytest.fixture
async def client(monkeypatch):
    list(features.load("routes", "router"))  # Importing them fills the set that is copied next.
    # Other tests share both, and must neither see this kind nor hide it.
    monkeypatch.setattr(openapi, "_unseen_shapes", set(openapi._unseen_shapes))
    monkeypatch.setattr(rendering, "_templates", rendering._templates.__wrapped__)
    monkeypatch.setattr(features, "kinds", lambda others=features.kinds: [*others(), Echoes])
    router = APIRouter()
    add_start_route(router, Echoes, "Say something back.", {"text": "Hello"})
    add_list_route(router, Echoes)
    add_job_routes(router, Echoes, on_delete="")
    token = "t" * 32
    async with (
        open_app(public=True, operator_token=token) as app,
        client_for(app, headers={"Authorization": f"Bearer {token}"}) as opened,
        client_for(app, "203.0.113.7") as visitor,
    ):
        app.include_router(router)
        opened.visitor, opened.store = visitor, app.state.product.store
        yield opened


async def start(client, text, **options):
    return (await client.post("/api/echoes", json={"text": text}, **options)).headers["Location"]


async def ended(client, text):
    address = await start(client, text)
    await client.get(address, params={"wait": 60})
    return address


async def test_it_can_be_started_awaited_followed_and_deleted(client):
    address = await ended(client, "Hello")

    view = (await client.get(address)).json()
    events = events_in((await client.get(f"{address}/events")).text)

    assert (view["status"], view["echo"], view["mine"]) == ("done", {"text": "Hello"}, True)
    assert [(event["event"], event["data"]) for event in events] == [("heard", {}), ("done", view)]
    assert (await client.get(address.replace("echoes", "searches"))).status_code == 404
    assert [(await client.delete(address)).status_code for _ in range(2)] == [204, 404]


async def test_it_can_be_cancelled(client):
    address = await start(client, "")

    assert (await client.post(f"{address}/cancel")).json()["status"] == "cancelled"


async def test_a_repeated_key_gives_the_same_job_and_refuses_another_request(client):
    key = {"Idempotency-Key": "once"}
    address = await start(client, "", headers=key)

    assert (await client.post("/api/echoes", json={}, headers=key)).headers["Location"] == address
    assert (await client.post("/api/echoes", json={"text": "Hi"}, headers=key)).status_code == 409


async def test_a_visitor_may_read_it_but_not_start_or_delete_it(client):
    address = await ended(client, "Hello")

    assert (await client.visitor.get(address)).json()["mine"] is False
    assert (await client.visitor.post("/api/echoes", json={})).status_code == 403
    assert (await client.visitor.delete(address)).status_code == 403


async def test_its_list_is_paged_by_the_link_header(client):
    for text in "abc":
        await ended(client, text)
    await start(client, "")

    first = await client.get("/api/echoes", params={"limit": 2, "status": "done"})
    last = await client.get("/api/echoes" + first.links["next"]["url"])

    assert [[view["echo"]["text"] for view in page.json()] for page in (first, last)] == [["c", "b"], ["a"]]
    assert not last.links


async def test_it_is_exported_in_its_own_formats_alone(client):
    address = await ended(client, "=1+1")

    assert (await client.get(f"{address}/export.csv")).text.split() == ['\ufeff"text"', '"\'=1+1"']
    assert (await client.get(f"{address}/export.json")).json() == (await client.get(address)).json()
    assert (await client.get(f"{address}/export.zip")).status_code == 404


async def test_with_no_rule_of_its_own_it_loses_a_forgotten_name_and_goes_if_it_holds_their_id(client):
    named, identified = await ended(client, "Hello, Cy Bridge"), await ended(client, "Q900000003")

    await client.store.forget(Person("Cy Bridge", "Q900000003"))

    assert (await client.get(named)).json()["echo"] == {"text": "Hello, [name removed]"}
    assert (await client.get(identified)).status_code == 404


async def test_its_event_names_reach_the_api_document_and_the_page(client):
    stream = (await client.get("/openapi.json")).json()["paths"]["/api/echoes/{echo_id}/events"]["get"]
    kinds = stream["responses"]["200"]["content"]["text/event-stream"]["schema"]["oneOf"]

    assert [kind["title"] for kind in kinds] == ["heard", "done", "failed", "cancelled"]
    assert '"echo": {"endings": ["done", "failed", "cancelled"], "progress": ["heard"]}' in (
        (await client.get("/")).text
    )
