"""A job's ending reaches its callback at least once, whatever ends the job and whatever stops the process."""

import asyncio
import json
from contextlib import asynccontextmanager
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from sqlalchemy import select, update
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.requests import Request
from starlette.responses import Response

from app.budget import Budgets
from app.common.shapes import Shape
from app.errors import BadSettings
from app.evidence.people import Person
from app.jobs import callbacks
from app.jobs.running import MAX_CRASHES
from app.settings import load_settings
from app.store import Status, tables
from app.store.deliveries import LEASE_SECONDS
from app.wiring import open_product
from tests.commands import run_command
from tests.jobs.receivers import HOOK, PRIVATE, PUBLIC, SECRET, Internet
from tests.jobs.runners import runner_for
from tests.product import (
    EXAMPLE,
    HeldSource,
    client_for,
    demo_settings,
    finished_search,
    listening,
    offline_environment,
    open_app,
    open_demo,
    quick_pictures,
    quick_stop,
)
from tests.store.databases import postgres_only

__all__ = ["quick_pictures", "quick_stop"]

MEMBER, OTHER = "a-token-of-a-service", "a-token-of-another-one"


@asynccontextmanager
async def serving(adapt, **settings):
    async with open_app(adapt, webhook_secret=SECRET, **settings) as app, client_for(app) as client:
        client.store = app.state.product.store
        yield client


@asynccontextmanager
async def receiver():
    """A real one on loopback, with the settings that allow it."""
    posts = asyncio.Queue()

    async def receive_post(scope, receive, send):
        request = Request(scope, receive)
        posts.put_nowait((await request.body(), dict(request.headers), request.url.query))
        await Response(status_code=204)(scope, receive, send)

    async with listening(receive_post) as url:
        settings = {"webhook_secret": SECRET, "callback_hosts": url.removeprefix("http://")}
        yield SimpleNamespace(url=f"{url}/hook?key=1", posts=posts, settings=settings)


async def callback_once(store, job_id, holds):
    async with asyncio.timeout(60):
        while True:
            if holds(callback := (await store.jobs.get(job_id)).callback):
                return callback
            await asyncio.sleep(0.01)


async def settled(store, job_id):
    return await callback_once(store, job_id, lambda callback: callback.status != "pending")


async def queued(store):
    return await store.db.read(lambda c: [tuple(row) for row in c.execute(select(tables.deliveries))])


async def new_job(store):
    job, _ = await store.jobs.create("search", "operator", Shape(), Budgets(), callback_url=HOOK)
    return job


@pytest.fixture
def no_waits(monkeypatch):
    monkeypatch.setattr(callbacks, "RETRY_SECONDS", (0,) * len(callbacks.RETRY_SECONDS))


async def test_the_ending_is_posted_with_a_signature_that_the_specifications_verifier_accepts():
    async with receiver() as host, open_app(**host.settings) as app, client_for(app) as client:
        search = await finished_search(client, callbackUrl=host.url)
        body, headers, query = await asyncio.wait_for(host.posts.get(), 60)
        await settled(app.state.product.store, search["id"])
        shown = (await client.get(f"/api/searches/{search['id']}")).json()["callback"]

    assert Webhook(SECRET).verify(body, headers) == {
        "type": "search.found",
        "timestamp": search["endedAt"],
        "data": {"id": search["id"], "kind": "search", "status": "found"},
    }
    with pytest.raises(WebhookVerificationError):
        Webhook("whsec_" + "b3RoZXIx" * 4).verify(body, headers)
    assert (query, headers["content-type"]) == ("key=1", "application/json")
    assert shown == {"url": host.url, "status": "delivered", "tries": 1, "error": None}


async def test_a_failed_try_is_repeated_under_one_id_and_no_redirect_is_followed(no_waits):
    internet = Internet(500, 307)
    async with serving(internet) as client:
        search = await finished_search(client, callbackUrl=HOOK)
        callback = await settled(client.store, search["id"])

        assert await queued(client.store) == []
    posts = [internet.posts.get_nowait() for _ in range(internet.posts.qsize())]
    assert (callback.status, callback.tries, len(posts)) == ("delivered", 3, 3)
    assert {(p.url.host, p.headers["host"], p.headers["webhook-id"]) for p in posts} == {
        (PUBLIC, "hooks.example", f"msg_{search['id']}")
    }


@pytest.mark.parametrize(("status", "tries"), [(503, len(callbacks.RETRY_SECONDS) + 1), (410, 1)])
async def test_it_is_given_up_after_the_last_try_or_when_the_host_says_that_it_is_gone(
    no_waits, status, tries
):
    async with serving(Internet(*[status] * 20)) as client:
        callback = await settled(client.store, (await finished_search(client, callbackUrl=HOOK))["id"])

    assert (callback.status, callback.tries) == ("failed", tries)
    assert callback.error == f"The host answered with status {status}."


def test_the_tries_span_a_day():
    assert 24 <= sum(callbacks.RETRY_SECONDS) / 3600 < 26


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("https://intranet.example/", "SAMEFRAME_CALLBACK_HOSTS"),
        (f"http://{PRIVATE}:8080/", "SAMEFRAME_CALLBACK_HOSTS"),
        ("http://2130706433/", "SAMEFRAME_CALLBACK_HOSTS"),
        ("https://nowhere.example/", "name"),
        ("hooks.example/in", "http:// or https://"),
        ("ftp://hooks.example/", "http:// or https://"),
        ("https://me:pw@hooks.example/", "no password"),
        ("https://hooks.example/a\nb", "http:// or https://"),
    ],
)
async def test_an_address_that_the_guard_refuses_starts_nothing(address, cause):
    async with serving(Internet()) as client:
        reply = await client.post("/api/searches", json=EXAMPLE | {"callbackUrl": address})

        assert (reply.status_code, reply.json()["code"]) == (422, "bad_callback")
        assert cause in reply.json()["detail"]
        assert (await client.get("/api/searches")).json()["searches"] == []


async def test_the_address_is_checked_again_at_each_try():
    internet, held = Internet(), HeldSource()
    async with serving(lambda adapters: internet(held(adapters))) as client:
        search = (await client.post("/api/searches", json=EXAMPLE | {"callbackUrl": HOOK})).json()
        internet.addresses["hooks.example"] = PRIVATE
        held.release.set()
        callback = await callback_once(client.store, search["id"], lambda callback: callback.tries)

    assert (callback.status, internet.posts.qsize()) == ("pending", 0)
    assert "not on the public internet" in callback.error


async def test_a_visitor_and_a_server_with_no_secret_each_get_a_clear_refusal():
    body = EXAMPLE | {"callbackUrl": HOOK}
    async with serving(Internet(), public=True) as client:
        visitor = await client.post("/api/searches", json=body)
    async with open_app() as app, client_for(app) as client:
        unsigned = await client.post("/api/searches", json=body)

    assert (visitor.status_code, unsigned.status_code) == (403, 422)
    assert "Callbacks are for the operator and token holders" in visitor.json()["detail"]
    assert "SAMEFRAME_WEBHOOK_SECRET" in unsigned.json()["detail"]


async def test_only_whoever_controls_the_job_sees_the_address_and_no_export_or_log_has_it(capsys):
    mine, theirs = ({"Authorization": f"Bearer {token}"} for token in (MEMBER, OTHER))
    async with serving(Internet(), tokens=[MEMBER, OTHER]) as client:
        started = await client.post("/api/searches", json=EXAMPLE | {"callbackUrl": HOOK}, headers=mine)
        api, page = started.headers["location"], f"/s/{started.json()['id']}"
        await settled(client.store, started.json()["id"])
        paths = (api, f"{api}/events", page)
        seen = [(await client.get(path, headers=who)).text for path in paths for who in (theirs, {})]
        seen.append((await client.get(f"{api}/export.json", headers=mine)).text)
        pack = ZipFile(BytesIO((await client.get(f"{api}/export.zip", headers=mine)).content))

        assert (await client.get(api, headers=mine)).json()["callback"]["url"] == HOOK
    seen += [pack.read("search.json").decode(), capsys.readouterr().out]
    assert all(started.json()["id"] in text and "hush-hush" not in text for text in seen)


async def test_forgetting_someone_deletes_the_job_and_its_ending_is_still_posted(quick_stop, monkeypatch):
    monkeypatch.setattr("app.store.notifier.POLL_SECONDS", 0.05)  # `forget` is a process of its own.
    internet, held = Internet(), HeldSource()
    async with serving(lambda adapters: internet(held(adapters))) as client:
        search = (await client.post("/api/searches", json=EXAMPLE | {"callbackUrl": HOOK})).json()
        await held.asked.wait()
        await client.store.forget(Person(search["personA"]["name"], search["personA"]["wikidataId"]))

        assert (await internet.next_body())["data"]["id"] == search["id"]
        assert await client.store.jobs.get(search["id"]) is None


async def test_a_video_with_a_callback_is_a_new_job_though_the_same_one_exists(monkeypatch):
    async def encode(canvas, clips, on_progress):
        return b"film"

    monkeypatch.setattr("app.reels.service.encode", encode)
    internet = Internet()
    async with serving(internet) as client:
        reel = await client.post(f"/api/searches/{(await finished_search(client))['id']}/reels")
        await client.get(reel.headers["location"], params={"wait": 60})
        videos = f"{reel.headers['location']}/videos"
        await client.post(videos)
        second = (await client.post(videos, json={"callbackUrl": HOOK})).json()

        assert (await internet.next_body())["data"] == {"id": second["id"], "kind": "video", "status": "done"}


async def test_a_search_for_one_row_of_a_batch_posts_its_ending():
    internet = Internet()
    async with serving(internet) as client:
        batch = (await client.post("/api/batches", json={"pairs": [list(EXAMPLE.values())]})).headers[
            "location"
        ]
        await client.get(batch, params={"wait": 60})
        search = (await client.post(f"{batch}/rows/1/search", json={"callbackUrl": HOOK})).json()

        assert (await internet.next_body())["data"]["id"] == search["id"]


async def test_what_a_chat_message_starts_posts_its_ending():
    internet, (a, b) = Internet(), EXAMPLE.values()
    messages = {f"{a} to {b}": "search", "another one": "search", f"survey {a} for at most $0.01": "survey"}
    async with serving(internet) as client:
        for message, kind in messages.items():
            body = {"message": message, "conversationId": "a-conversation-of-ours", "callbackUrl": HOOK}
            await client.post("/api/chat", json=body)

            assert (await internet.next_body())["data"]["kind"] == kind
        refused = await client.post("/api/chat", json=body | {"callbackUrl": "https://intranet.example/"})

    assert refused.json()["code"] == "bad_callback"


async def cancelled_while_queued(store, job):
    await store.jobs.cancel(job.id)


async def deleted_before_its_ending(store, job):
    await store.jobs.delete(job.id)


async def given_up_after_crashes(store, job):
    await store.db.write(lambda c: c.execute(update(tables.jobs).values(crashes=MAX_CRASHES)))
    runner = runner_for(store, {"search": None})
    await runner.start()
    await store.jobs.wait(job.id, 60)
    await runner.stop()


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (cancelled_while_queued, "cancelled"),
        (deleted_before_its_ending, "cancelled"),
        (given_up_after_crashes, "failed"),
    ],
)
async def test_an_ending_that_no_process_was_there_to_post_is_posted_by_the_next(store, url, end, status):
    job, internet = await new_job(store), Internet()
    await end(store, job)

    async with open_demo(internet, webhook_secret=SECRET, database_url=url):
        assert (await internet.next_body())["data"] == {"id": job.id, "kind": "search", "status": status}


async def test_an_ending_is_not_stored_without_its_delivery(store, monkeypatch):
    job = await new_job(store)
    monkeypatch.setattr("app.store.deliveries.queue_delivery", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        await store.jobs.cancel(job.id)

    assert (await store.jobs.get(job.id)).status is Status.QUEUED


async def test_a_try_that_a_stop_cut_short_is_made_again_after_the_restart(store, url, monkeypatch):
    monkeypatch.setattr("app.store.deliveries.LEASE_SECONDS", 0.5)
    job, hanging, answering = await new_job(store), Internet(*["hang"] * 100), Internet()
    await store.jobs.cancel(job.id)
    async with open_demo(hanging, webhook_secret=SECRET, database_url=url):
        first = await hanging.next_body()

    async with open_demo(answering, webhook_secret=SECRET, database_url=url):
        assert await answering.next_body() == first
        assert (await settled(store, job.id)).status == "delivered"


async def test_two_processes_never_own_one_try_and_one_that_lost_it_changes_nothing(connect, clock):
    stores = [await connect(), await connect()]
    jobs = [await stores[0].jobs.cancel((await new_job(stores[0])).id) for _ in range(5)]

    taken = [*filter(None, await asyncio.gather(*(each.deliveries.take() for each in stores * 10)))]
    assert sorted(each.job_id for each in taken) == sorted(job.id for job in jobs)

    clock.advance(seconds=LEASE_SECONDS + 1)
    again = await stores[1].deliveries.take()
    [lapsed] = (each for each in taken if each.job_id == again.job_id)
    await stores[0].deliveries.report(lapsed, "It was late.", None)
    await stores[1].deliveries.report(again, None, None)
    callback = (await stores[0].jobs.get(again.job_id)).callback
    assert (callback.status, callback.tries) == ("delivered", 2)


@postgres_only
async def test_a_worker_is_woken_to_post_what_another_process_ended(store, url, monkeypatch):
    monkeypatch.setattr("app.store.notifier.POLL_SECONDS", 3600)
    internet, settings = Internet(), demo_settings(webhook_secret=SECRET, database_url=url)
    async with open_product(settings, process="worker", adapt=internet):
        job, _ = await store.jobs.create("other", "operator", Shape(), Budgets(), callback_url=HOOK)
        await store.jobs.cancel(job.id)

        assert (await internet.next_body())["type"] == "other.cancelled"


async def test_a_command_posts_its_ending_before_it_exits():
    async with receiver() as host:
        environment = offline_environment(**host.settings)
        arguments = ("find", "--json", "--callback-url", host.url)
        done = await asyncio.to_thread(run_command, *arguments, environment=environment)

    body, headers, _ = host.posts.get_nowait()
    assert Webhook(SECRET).verify(body, headers)["data"]["id"] == json.loads(done.stdout)["id"]


@pytest.mark.parametrize(
    "secret", ["hush-hush-hush-hush-hush-hush", "whsec_", "whsec_hush-hush-hush-hush-hush"]
)
def test_a_secret_that_cannot_sign_stops_the_start_and_is_not_shown(monkeypatch, secret):
    monkeypatch.setenv("SAMEFRAME_WEBHOOK_SECRET", secret)

    with pytest.raises(BadSettings, match="SAMEFRAME_WEBHOOK_SECRET: must be whsec_") as refused:
        load_settings()

    assert "hush" not in refused.value.message
