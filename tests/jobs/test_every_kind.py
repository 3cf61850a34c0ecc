"""What must hold for every registered kind of job. A new kind fails here until it has a sample."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from app import features
from app.common.callers import Caller
from app.demo import Demo
from app.evidence.people import Person
from app.store import tables
from app.web.in_process import in_process_client
from tests.jobs.receivers import HOOK, SECRET, Internet
from tests.product import EXAMPLE, client_for, finished_search, open_app, quick_pictures

__all__ = ["quick_pictures"]

A, B = EXAMPLE.values()
KINDS = {kind.name: kind for kind in features.kinds()}
USERS_OWN_TEXT = {"annotation_batch"}
"""Kinds that hold nothing but what a user uploaded, which forgetting never changes."""


async def finish(client, path, **body):
    started = await client.post(path, json=body | client.in_every_request)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


async def search(client, found, name):
    return await finish(client, f"/api/searches/{found['id']}/continue", goal="any")


async def batch(client, found, name):
    return await finish(client, "/api/batches", pairs=[[A, B], [name, B]])


async def survey(client, found, name):
    return await finish(
        client, "/api/surveys", people=[A, found["chain"]["people"][1]["id"]], usd=0.01, title=name
    )


async def annotation(client, found, name):
    return await finish(client, "/api/annotations/runs", schemaId="context", asset={"searchId": found["id"]})


async def annotation_batch(client, found, name):
    assets = [{"name": name, "problem": "It has no text."}]
    return await finish(client, "/api/annotations/batches", schemaId="context", assets=assets)


async def reel(client, found, name):
    return await finish(client, f"/api/searches/{found['id']}/reels")


async def video(client, found, name):
    return await finish(client, f"/api/reels/{(await reel(client, found, name))['id']}/videos")


SAMPLES = {each.__name__: each for each in (search, batch, survey, annotation, annotation_batch, reel, video)}
"""Each makes a job from a found search, so that the job holds a name that is in that search."""


def someone_recognised(found):
    bridge = found["chain"]["people"][1]
    return Person(bridge["name"], bridge["wikidataId"])


def someone_in_a_title(found):
    """The last words of a title name an event, which stands in for someone who was not recognised."""
    return Person(" ".join(found["chain"]["hops"][0]["photo"]["title"].split()[-2:]))


@pytest.fixture
async def client(monkeypatch):
    async def encode(canvas, clips, on_progress):
        return canvas.edit.model_dump_json().encode()  # All that a film would show.

    def adapt(ours):
        return internet(replace(ours, files_model=Demo(0).model))

    internet = Internet()
    monkeypatch.setattr("app.reels.service.encode", encode)
    async with (
        open_app(adapt, webhook_secret=SECRET) as app,
        client_for(app) as opened,
    ):
        opened.store, opened.internet, opened.in_every_request = app.state.product.store, internet, {}
        opened.app = app
        yield opened


async def stored_for(store, job_id):
    """Its own row, those of its rows if it is a batch, and their events and documents."""
    jobs = tables.jobs.c
    ids = select(jobs.id).where((jobs.id == job_id) | (jobs.batch_id == job_id))
    queries = [select(tables.jobs).where(jobs.id.in_(ids))]
    queries += [select(table).where(table.c.job_id.in_(ids)) for table in (tables.events, tables.documents)]
    cells = await store.db.read(lambda c: [cell for q in queries for row in c.execute(q) for cell in row])
    return " ".join(cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells).lower()


def test_every_kind_has_a_sample():
    assert set(SAMPLES) == set(KINDS)


@pytest.mark.parametrize("whom", [someone_recognised, someone_in_a_title])
async def test_no_kind_keeps_a_forgotten_name_and_what_stays_can_still_be_read(client, whom):
    found = await finished_search(client)
    person = whom(found)
    ids = {name: (await sample(client, found, person.name))["id"] for name, sample in SAMPLES.items()}

    async def kinds_that_name_them():
        return {
            name for name, id_ in ids.items() if person.name.lower() in await stored_for(client.store, id_)
        }

    assert await kinds_that_name_them() == set(KINDS)

    await client.store.forget(person)

    assert await kinds_that_name_them() == USERS_OWN_TEXT
    for name, kind in KINDS.items():
        parts = ("", "/events", *(f"/export.{each.extension}" for each in kind.formats))
        statuses = {(await client.get(f"{kind.path}/{ids[name]}{part}")).status_code for part in parts}
        assert statuses == ({200} if await client.store.jobs.get(ids[name]) else {404}), name


async def test_every_kind_posts_its_ending_and_keeps_the_address_from_visitors_and_files(client):
    found = await finished_search(client)
    client.in_every_request = {"callbackUrl": HOOK}
    jobs = {
        name: await sample(client, found, found["chain"]["people"][1]["name"])
        for name, sample in SAMPLES.items()
    }

    awaited = {job["id"] for job in jobs.values()}
    while awaited:
        awaited.discard((await client.internet.next_body())["data"]["id"])

    visitor = in_process_client(client.app, Caller("visitor", "someone", "somewhere"))
    pages = {"search": "/s", "survey": "/surveys"}
    seen = [await visitor.get(f"{page}/{jobs[name]['id']}") for name, page in pages.items()]
    for name, kind in KINDS.items():
        address = f"{kind.path}/{jobs[name]['id']}"
        assert jobs[name]["callback"]["url"] == HOOK
        seen += [await visitor.get(address + part) for part in ("", "/events") if not kind.private]
        seen += [await client.get(f"{address}/export.{each.extension}") for each in kind.formats]
    assert [reply.url.path for reply in seen if not reply.is_success or "hush-hush" in reply.text] == []
