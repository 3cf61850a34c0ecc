import asyncio
from unittest.mock import patch

import pytest

from app.demo import Demo
from app.errors import PhotoSkipped, ServiceError
from app.photos.download import Download
from tests.annotations.samples import CONSENT, TEXT, UUID, clip, fields, labelled, picture
from tests.planner.fakes import ScriptedModel
from tests.product import busy_hosts

MOODS = {
    "name": "Moods",
    "jsonSchema": fields(
        document=fields(topic=TEXT), per_image=fields(mood=TEXT), per_audio=fields(mood=TEXT)
    ),
    "justifications": {"per_audio.mood": {"enabled": True}},
}
ON_TEXT = {"schemaId": "context", "asset": {"text": "Ada Example at the Winter Gala."}}
ANSWER = {"document": {"occasion": "Gala", "place": None, "date": None}}


async def ended(client, run_id):
    return (await client.get(f"/annotations/runs/{run_id}?wait=30")).json()


async def annotate(client, body):
    started = await client.post("/annotations/runs", json=body)
    assert started.status_code == 202, started.text
    return await ended(client, started.json()["id"])


async def found(client):
    a, b = Demo.examples[0]
    started = await client.post("/searches", json={"personA": a, "personB": b})
    return (await client.get(f"/searches/{started.json()['id']}?wait=30")).json()


async def test_a_hop_and_a_chain_are_read_with_their_pages_within_the_quote(serve):
    async with serve() as client:
        search = await found(client)
        hops = search["chain"]["hops"]
        body = {"schemaId": "context", "asset": {"searchId": search["id"], "hopId": hops[1]["id"]}}
        quote = (await client.post("/annotations/quotes", json=body)).json()
        run = await annotate(client, body)
        whole = await annotate(client, {"schemaId": "provenance", "asset": {"searchId": search["id"]}})
        listed = (await client.get("/annotations/runs", params={"searchId": search["id"]})).json()
        stray = body | {"asset": {"searchId": search["id"], "hopId": "a~b"}}
        assert (await client.post("/annotations/runs", json=stray)).status_code == 404
        await client.delete(f"/searches/{search['id']}")
        assert (await client.get("/annotations/runs")).json() == []

    document, image = run["result"]["annotations"]
    (span,) = document["value"]["place_justification"]["text_spans"]
    assert run["result"]["text"][span["start"] : span["end"]] == document["value"]["place"]
    assert image["assetUuid"] == hops[1]["photo"]["id"]
    assert {
        region["supported"] for region in image["value"]["arrangement_justification"]["image_regions"]
    } == {True}
    assert (run["spent"]["llmCalls"], run["spent"]["rekognitionCalls"]) == (1, 0)
    assert 0 < run["spent"]["usd"] <= quote["mostUsdPerCall"] < quote["mostUsd"]
    assert [medium["photoId"] for medium in whole["result"]["media"]] == [hop["photo"]["id"] for hop in hops]
    assert whole["result"]["unanswered"] == []
    assert [each["id"] for each in listed] == [whole["id"], run["id"]]


async def test_each_page_of_runs_links_to_the_next(serve):
    async with serve() as client:
        ids = [(await annotate(client, ON_TEXT))["id"] for _ in range(3)]
        first = await client.get("/annotations/runs", params={"limit": 2})
        second = await client.get(first.url.join(first.links["next"]["url"]))

    assert [run["id"] for run in (*first.json(), *second.json())] == ids[::-1]
    assert second.links == {}


async def test_a_run_is_refused_if_its_dollars_do_not_cover_a_call_or_its_schemas_name_is_shared(serve):
    async with serve() as client:
        for _ in range(2):
            await client.post("/annotations/schemas", json=MOODS)
        bodies = (ON_TEXT | {"usd": 0.000001}, ON_TEXT | {"schemaId": "moods"})

        codes = [(await client.post("/annotations/runs", json=body)).json()["code"] for body in bodies]

    assert codes == ["budget_too_small", "ambiguous_schema"]


async def test_a_page_that_has_gone_leaves_the_title_and_a_note(serve):
    class NoPages:
        async def get(self, url, **limits):
            if not url.endswith(".jpg"):
                raise PhotoSkipped("gone", "The host answered with status 404.")
            return await Demo(0).downloader.get(url)

    async with serve(downloader=NoPages()) as client:
        search = await found(client)
        hop = search["chain"]["hops"][0]
        run = await annotate(
            client, {"schemaId": "context", "asset": {"searchId": search["id"], "hopId": hop["id"]}}
        )

    assert run["result"]["text"] == hop["photo"]["title"]
    assert "status 404" in run["result"]["notes"][0]


async def test_a_consent_page_is_not_sent_as_the_article(serve):
    class Walled:
        async def get(self, url, **limits):
            if url.endswith(".jpg"):
                return await Demo(0).downloader.get(url)
            return Download(CONSENT.encode(), "text/html", url)

    async with serve(downloader=Walled()) as client:
        run = await annotate(
            client, {"schemaId": "context", "asset": {"searchId": (await found(client))["id"]}}
        )

    assert "partners" not in run["result"]["text"]
    assert "hidden by a consent page, so only its title was read" in run["result"]["notes"][0]


async def test_nothing_is_paid_while_a_pictures_host_is_busy(serve):
    async with serve() as client:
        body = {"schemaId": "context", "asset": {"searchId": (await found(client))["id"]}}
        with busy_hosts(client.product):
            failed = await annotate(client, body)
        again = await annotate(client, body)

    assert (failed["error"]["code"], failed["error"]["retryable"]) == ("picture_unavailable", True)
    assert failed["spent"]["llmCalls"] == 0
    assert (again["status"], again["result"]["notes"]) == ("done", [])


async def test_an_upload_is_read_to_a_saved_schema_and_never_recognised(serve):
    def answer(prompt):
        (image,), (audio,) = labelled(prompt, "Image"), labelled(prompt, "Audio")
        segments = [{"asset_uuid": audio, "start_seconds": 0, "end_seconds": end} for end in (2, 9)]
        return {
            "document": {"topic": "gala"},
            "per_audio": [{UUID: audio, "mood": "calm", "mood_justification": {"audio_segments": segments}}],
            "per_image": [{UUID: image, "mood": "blue"}, {UUID: audio, "mood": "forged"}],
        }

    model = ScriptedModel(answer, thoughts="Hmm.")
    async with serve(seeing_model=model) as client:
        schema = (await client.post("/annotations/schemas", json=MOODS)).json()
        files = [("files", ("a.png", picture(kind="PNG"))), ("files", ("b.wav", clip(2)))]
        upload = (await client.post("/annotations/uploads", data={"text": "A gala."}, files=files)).json()
        body = {
            "schemaId": schema["id"],
            "asset": {"uploadId": upload["id"]},
            "options": {"includeThoughts": True},
        }
        run = await annotate(client, body)

    document, image, audio = run["result"]["annotations"]
    assert [each["assetUuid"] for each in (image, audio)] == [file["uuid"] for file in upload["files"]]
    assert model.prompts[0].parts[-1].data == clip(2)
    assert (document["thoughts"], image["value"]) == ({"text": "Hmm."}, {"mood": "blue"})
    assert [s["supported"] for s in audio["value"]["mood_justification"]["audio_segments"]] == [True, False]
    assert run["result"]["skipped"]["wrongKind"] == 1
    assert run["spent"]["rekognitionCalls"] == 0


async def test_schemas_can_be_saved_replaced_and_deleted_but_for_the_built_in_ones(serve):
    async with serve() as client:
        saved = await client.post("/annotations/schemas", json=MOODS)
        path = saved.headers["Location"].removeprefix("/api")
        await client.put(path, json=MOODS | {"name": "Tempers"})
        listed = (await client.get("/annotations/schemas")).json()
        run = await annotate(client, ON_TEXT | {"schemaId": saved.json()["id"]})

        assert [(each["name"], each["builtIn"]) for each in listed[-2:]] == [
            ("Credit and editing", True),
            ("Tempers", False),
        ]
        assert (await client.delete("/annotations/schemas/context")).status_code == 403
        assert (await client.delete(path)).status_code == 204
        assert (await client.put(path, json=MOODS)).status_code == 404
        assert (await ended(client, run["id"]))["schemaName"] == "Tempers"


async def test_bad_input_is_refused_with_the_cause_and_costs_nothing(serve):
    remote = MOODS | {"jsonSchema": fields(document={"$ref": "https://schemas.example/a"})}
    refusals = [
        ("schemas", {"json": remote}, 422, "remote"),
        ("runs", {"json": ON_TEXT | {"schemaId": "other"}}, 404, "no such schema"),
        ("runs", {"json": ON_TEXT | {"asset": {}}}, 422, "exactly one"),
        ("runs", {"json": ON_TEXT | {"asset": {"uploadId": "x"}}}, 404, "no such upload"),
        ("runs", {"json": ON_TEXT | {"asset": {"searchId": "x"}}}, 404, "no such search"),
        ("uploads", {"data": {"text": " "}}, 422, "some text"),
        ("uploads", {"files": [("files", ("a.txt", b"words"))]}, 422, "'a.txt' is neither"),
        ("uploads", {"files": [("files", ("a.jpg", b""))] * 21}, 422, "more than 20 files"),
        ("uploads", {"files": [("files", ("a.wav", bytes(10_000_001)))] * 2}, 422, "more than 20 MB"),
        ("uploads", {"files": [("files", ("a.wav", bytes(21_000_000)))]}, 413, "larger than 20 MB"),
    ]
    async with serve() as client:
        for path, request, status, cause in refusals:
            reply = await client.post(f"/annotations/{path}", **request)

            assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
        assert await client.product.store.spending.today() == 0


async def test_with_no_vision_model_it_says_so(serve):
    blind = ScriptedModel(ANSWER)
    blind.sees = False
    async with serve(seeing_model=None, planner_model=blind) as client:
        reply = await client.post("/annotations/runs", json=ON_TEXT)

    assert (reply.status_code, reply.json()["code"]) == (422, "no_vision_model")


@pytest.mark.parametrize(
    ("answer", "code", "calls"),
    [
        ("I think", "invalid_answer", 1),
        ({"document": {"occasion": 1}}, "invalid_answer", 1),
        (ServiceError("scripted", "timeout", "Too slow.", retryable=True, billed=True), "timeout", 2),
        (ServiceError("scripted", "down", "Down.", retryable=True), "down", 0),
    ],
)
async def test_a_failure_names_its_cause_and_pays_for_at_most_two_calls(serve, answer, code, calls):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        run = await annotate(client, ON_TEXT)

    assert (run["status"], run["error"]["code"], run["spent"]["llmCalls"]) == ("failed", code, calls)


@pytest.mark.usefixtures("quick_stop")
async def test_a_run_that_was_cut_off_mid_call_resumes_and_is_charged_again(serve):
    asked = asyncio.Event()

    async with serve(seeing_model=ScriptedModel(lambda prompt: asked.set())) as client:
        started = (await client.post("/annotations/runs", json=ON_TEXT)).json()
        await asked.wait()
    async with serve(seeing_model=ScriptedModel(ANSWER)) as client:
        run = await ended(client, started["id"])

    assert (run["status"], run["spent"]["llmCalls"]) == ("done", 2)


async def test_a_run_that_was_cut_off_after_its_answer_does_not_pay_again(serve):
    model, ending = ScriptedModel(ANSWER), asyncio.Event()

    async def never_end(*_, **__):
        ending.set()
        await asyncio.Event().wait()

    async with serve(seeing_model=model) as client:
        client.product.store.jobs.end = never_end
        started = (await client.post("/annotations/runs", json=ON_TEXT)).json()
        await ending.wait()
    async with serve(seeing_model=model) as client:
        run = await ended(client, started["id"])

    assert run["result"]["annotations"][0]["value"] == ANSWER["document"]
    assert (len(model.prompts), run["spent"]["llmCalls"]) == (1, 1)


async def test_a_run_can_be_cancelled_and_deleted(serve):
    async with serve(seeing_model=ScriptedModel(None)) as client:
        path = f"/annotations/runs/{(await client.post('/annotations/runs', json=ON_TEXT)).json()['id']}"

        assert (await client.post(f"{path}/cancel")).json()["status"] == "cancelled"
        assert (await client.delete(path)).status_code == 204
        assert (await client.get(path)).status_code == 404


async def test_runs_count_against_the_hourly_limit_but_a_repeated_key_does_not(serve):
    async with serve({"searches_per_hour": 1}) as client:
        first, again, other = [
            await client.post("/annotations/runs", json=ON_TEXT, headers={"Idempotency-Key": key})
            for key in "aab"
        ]

    assert again.json()["id"] == first.json()["id"]
    assert other.status_code == 429


async def test_everything_needs_a_sign_in_and_is_private_to_its_owner(serve):
    mine, theirs = "m" * 32, "t" * 32
    async with serve({"tokens": [mine, theirs]}) as client:
        client.headers["Authorization"] = f"Bearer {mine}"
        schema = (await client.post("/annotations/schemas", json=MOODS)).json()["id"]
        upload = (await client.post("/annotations/uploads", data={"text": "Mine."})).json()["id"]
        run = (await annotate(client, ON_TEXT))["id"]

        async def statuses():
            replies = [
                await client.get(f"/annotations/schemas/{schema}"),
                await client.put(f"/annotations/schemas/{schema}", json=MOODS),
                await client.post("/annotations/runs", json=ON_TEXT | {"asset": {"uploadId": upload}}),
                await client.delete(f"/annotations/uploads/{upload}"),
                await client.get(f"/annotations/runs/{run}"),
                await client.get(f"/annotations/runs/{run}/events"),
                await client.delete(f"/annotations/runs/{run}"),
            ]
            return [reply.status_code for reply in replies]

        client.headers["Authorization"] = f"Bearer {theirs}"
        assert await statuses() == [404, 404, 404, 404, 403, 403, 403]
        assert (await client.get("/annotations/runs")).json() == []
        del client.headers["Authorization"]
        assert await statuses() == [401] * 7
        client.headers["Authorization"] = f"Bearer {mine}"
        assert (await statuses())[:6] == [200, 200, 202, 204, 200, 200]


async def test_large_uploads_go_to_the_model_one_at_a_time_and_starting_a_run_loads_none(serve, monkeypatch):
    monkeypatch.setattr("app.annotations.uploads._LARGE_BYTES", 1000)
    asked, go = asyncio.Queue(), asyncio.Event()

    class Held(ScriptedModel):
        async def complete(self, prompt):
            asked.put_nowait(labelled(prompt, "Audio"))
            await go.wait()
            return await super().complete(prompt)

    async with serve(seeing_model=Held(ANSWER)) as client:
        documents = client.product.store.documents
        upload = (await client.post("/annotations/uploads", files={"files": clip(2)})).json()
        body = {"schemaId": "context", "asset": {"uploadId": upload["id"]}}
        with patch.object(documents, "content", wraps=documents.content) as loading:
            runs = [
                (await client.post("/annotations/runs", json=each)).json()
                for each in (body, body, body, ON_TEXT)
            ]
            with_the_model = [await asyncio.wait_for(asked.get(), 30) for _ in range(2)]
            assert (sorted(map(len, with_the_model)), loading.call_count) == ([0, 1], 1)
        go.set()

        assert [(await ended(client, run["id"]))["status"] for run in runs] == ["done"] * 4
