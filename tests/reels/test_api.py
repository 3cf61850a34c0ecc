"""Reels as jobs, through REST."""

import asyncio
import io
import zipfile
from dataclasses import replace

import pytest

from app.annotations.files import read_medium
from app.demo.world import CAST
from app.evidence.graph import DISCLAIMER
from app.reels.editor import ModelCalls
from app.reels.reading import transcripts
from tests.annotations.samples import UUID, clip, labelled, picture
from tests.planner.fakes import ScriptedModel, wallet
from tests.product import busy_hosts, client_for, events_in, finished_search, open_app
from tests.reels.samples import PaidAnswers, Roles, context, logged

NEIGHBOURS = {"personA": "Marigold Thistlewhip", "personB": "Zoë Pamplemousse"}
ISLANDERS = {"personA": "Ansel Puffinwick", "personB": "Una Farawaye"}


def with_model(model):
    """For the reel alone: the search's planner gets no answer that it can use."""
    script = model.answer
    model.answer = lambda prompt: script(prompt) if context(prompt)["task"] in REEL_TASKS else "{}"
    return lambda adapters: replace(adapters, planner_model=model)


REEL_TASKS = ("plan_reel", "pick_shots", "verify_reel")


@pytest.fixture
async def client():
    async with open_app() as app, client_for(app) as opened:
        yield opened


@pytest.fixture
def embedded(monkeypatch):
    """Stands in for the encoder, and lists the photos that each render was handed."""
    handed = []

    async def encode(canvas, clips, on_progress):
        handed.append(set(canvas.pictures))
        on_progress(0.5)
        return b"film"

    monkeypatch.setattr("app.reels.service.encode", encode)
    return handed


async def finish(client, path, **body):
    started = await client.post(path, json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


async def reel_of(client, search, **body):
    return await finish(client, f"/api/searches/{search['id']}/reels", **body)


def photo_ids(search):
    (hop,) = search["chain"]["hops"]
    return [photo["id"] for photo in (hop["photo"], *hop["otherPhotos"])]


async def test_a_found_search_becomes_an_edit_list_that_names_each_shots_photo(client):
    search = await finished_search(client, **NEIGHBOURS)

    made = await reel_of(client, search, seconds=20, brief="playful")

    reel = made["reel"]
    assert (made["status"], made["demo"], reel["seconds"], reel["disclaimer"]) == (
        "done",
        True,
        20,
        DISCLAIMER,
    )
    assert {cut["photoId"] for cut in reel["cuts"] if cut["shotId"]} == set(photo_ids(search))
    assert (reel["rankedBy"], made["spent"]["usd"]) == ("words", 0)
    assert "ranked by words" in reel["notes"][0]
    *steps, ending = events_in((await client.get(f"/api/reels/{made['id']}/events")).text)
    assert "Planning the beats." in [step["data"]["text"] for step in steps]
    assert (ending["event"], ending["data"]) == ("done", made)


async def test_bad_orders_are_refused_with_the_cause_and_make_no_job(client):
    search = await finished_search(client, **NEIGHBOURS)
    path = f"/api/searches/{search['id']}/reels"

    for body, status, cause in [
        ({"seconds": 4}, 422, "from 5 to 180 seconds"),
        ({"seconds": 1e9}, 422, "from 5 to 180 seconds"),
        ({"seconds": "20"}, 422, "seconds"),
        ({"brief": "x" * 1001}, 422, "brief"),
        ({"openOn": "Barnaby"}, 422, "names no shot to open on"),
        ({"holds": {"4": 5}}, 422, "no hop 4"),
        ({"llmCalls": 31}, 422, "at most 30"),
        ({"uploadId": "nonesuch"}, 404, "no such upload"),
    ]:
        reply = await client.post(path, json=body)
        assert (reply.status_code, cause in reply.text) == (status, True), reply.text
    assert (await client.get(path)).json() == []
    assert (await client.post("/api/searches/nonesuch/reels")).status_code == 404


async def test_a_search_with_no_chain_has_no_reel(client):
    search = await finished_search(client, options={"budgets": {"searchCalls": 0}})

    assert (await client.post(f"/api/searches/{search['id']}/reels")).json()["code"] == "no_chain"


async def test_rejected_photos_outdate_a_reel_until_they_are_restored(client, embedded):
    search = await finished_search(client, **NEIGHBOURS)
    address = f"/api/reels/{(await reel_of(client, search))['id']}"
    video = await finish(client, f"{address}/videos")
    rejections = [f"/api/photos/{photo_id}/rejection" for photo_id in photo_ids(search)]

    await asyncio.gather(*map(client.put, rejections))

    now = (await client.get(address)).json()
    assert (now["outdated"], now["reel"]) == (True, None)
    assert (await client.get(f"/api/videos/{video['id']}/reel.mp4")).json()["code"] == "reel_outdated"
    assert (await client.post(f"/api/searches/{search['id']}/reels")).json()["code"] == "chain_broken"
    await asyncio.gather(*map(client.delete, rejections))
    assert (await client.get(address)).json()["reel"]


async def test_a_download_embeds_unfree_photos_only_for_someone_who_holds_the_rights(client, embedded):
    search = await finished_search(client, **ISLANDERS)
    path = f"/api/reels/{(await reel_of(client, search))['id']}/videos"

    careful, entitled = await finish(client, path), await finish(client, path, rightsHeld=True)

    assert embedded == [set(), set(photo_ids(search))]
    assert (set(careful["file"]["leftOut"]), entitled["file"]["leftOut"]) == (set(photo_ids(search)), [])


async def test_a_video_shows_progress_is_rendered_once_and_goes_with_its_reel(client, embedded):
    reel = await reel_of(client, await finished_search(client, **NEIGHBOURS))
    path = f"/api/reels/{reel['id']}/videos"

    video, again = await finish(client, path), await finish(client, path)

    address = f"/api/videos/{video['id']}"
    assert (again["id"], len(embedded)) == (video["id"], 1)
    assert events_in((await client.get(f"{address}/events")).text)[0]["data"]["share"] == 0.5
    download = await client.get(f"{address}/reel.mp4")
    assert (download.content, download.headers["content-type"]) == (b"film", "video/mp4")
    await client.delete(f"/api/reels/{reel['id']}")
    assert (await client.get(address)).status_code == 404


async def test_asking_for_the_same_video_again_needs_no_room_in_the_hourly_limit(embedded):
    async with open_app(searches_per_hour=3) as app, client_for(app) as client:
        reel = await reel_of(client, await finished_search(client, **NEIGHBOURS))
        path = f"/api/reels/{reel['id']}/videos"

        assert (await finish(client, path))["id"] == (await finish(client, path))["id"]
        assert (await client.post(path, json={"format": "upright"})).status_code == 429


async def test_a_video_can_be_tried_again_after_a_pictures_host_was_busy(embedded):
    async with open_app() as app, client_for(app) as client:
        reel = await reel_of(client, await finished_search(client, **NEIGHBOURS))
        path = f"/api/reels/{reel['id']}/videos"
        with busy_hosts(app.state.product):
            failed = await finish(client, path, rightsHeld=True)  # Whatever the photo's licence.

        assert (failed["error"]["code"], failed["error"]["retryable"]) == ("picture_unavailable", True)
        assert (await finish(client, path, rightsHeld=True))["status"] == "done"
        assert embedded == [{source["photoId"] for source in reel["reel"]["sources"]}]


async def test_clips_and_annotation_uploads_share_one_hourly_limit():
    files = [("files", ("a.wav", clip()))]
    async with (
        open_app(lambda ours: replace(ours, files_model=ScriptedModel(None)), searches_per_hour=2) as app,
        client_for(app) as client,
    ):
        paths = ["/api/reels/clips", "/api/annotations/uploads"] * 2
        statuses = [(await client.post(path, files=files)).status_code for path in paths]

    assert statuses == [201, 201, 429, 429]


async def test_without_the_extra_there_is_a_video_but_no_timeline(client, monkeypatch):
    monkeypatch.setattr("app.reels.footage.log.find_spec", lambda name: None)
    reel = await reel_of(client, await finished_search(client, **NEIGHBOURS))

    assert (reel["videoAvailable"], reel["timelineAvailable"]) == (True, False)
    assert "`video` extra" in (await client.get(f"/api/reels/{reel['id']}/timeline.zip")).json()["detail"]


async def test_a_timeline_comes_with_all_that_it_links_to_but_no_unfree_photo(client, video_extra):
    import opentimelineio as otio

    upload = (await client.post("/api/reels/clips", files={"files": ("hello.wav", clip(2))})).json()
    made = await reel_of(client, await finished_search(client, **ISLANDERS), seconds=7, uploadId=upload["id"])
    address = f"/api/reels/{made['id']}/timeline.zip"

    replies = [await client.get(address, params={"rightsHeld": held}) for held in (False, True)]

    careful, entitled = (zipfile.ZipFile(io.BytesIO(reply.content)) for reply in replies)
    assert set(entitled.namelist()) - set(careful.namelist()) == {"media/photo_1.jpg"}
    for name, adapter in (("reel.otio", "otio_json"), ("reel.edl", "cmx_3600")):
        text = careful.read(name).decode()
        timeline = otio.adapters.read_from_string(text, adapter)
        links = {each.media_reference.target_url for each in timeline.find_clips()}
        assert "media/clip1.wav" in links
        assert links <= set(careful.namelist())
        assert (timeline.duration().to_seconds(), DISCLAIMER in text) == (7, True)


async def test_a_video_has_the_reels_shape_which_can_be_changed_with_no_new_cut(client, embedded):
    reel = await reel_of(client, await finished_search(client, **NEIGHBOURS), format="upright")
    address = f"/api/reels/{reel['id']}"

    videos = [await finish(client, f"{address}/videos", **body) for body in ({}, {"format": "wide"})]
    await client.put(f"{address}/format", json={"format": "wide"})
    videos.append(await finish(client, f"{address}/videos"))

    assert [video["format"] for video in videos] == ["upright", "wide", "wide"]
    assert (await client.get(address)).json()["asked"]["format"] == "wide"


async def test_the_controls_take_the_ids_of_a_searchs_shots_and_come_back_with_the_reel(client):
    search = await finished_search(client, **NEIGHBOURS)
    shots = (await client.get(f"/api/searches/{search['id']}/shots")).json()
    face = next(shot["id"] for shot in shots if shot["people"] == [NEIGHBOURS["personB"]])
    controls = {"pace": "fast", "captions": False, "openOn": face, "holds": {"1": 8}}

    made = await reel_of(client, search, **controls)

    assert {shot["photoId"] for shot in shots} == set(photo_ids(search))
    assert (made["asked"] | controls, made["reel"]["cuts"][0]["shotId"]) == (made["asked"], face)


async def test_only_the_operator_cuts_footage_and_the_server_cannot_render_it(video_extra):
    token = "the-operators-own-token"
    body = {"seconds": 8, "footage": [logged("f1", [("GV", 6), ("SOT", 6)]).model_dump(mode="json")]}
    async with (
        open_app(operator_token=token, public=True) as app,
        client_for(app, headers={"Authorization": f"Bearer {token}"}) as operator,
        client_for(app, "203.0.113.2") as visitor,
    ):
        made = await finish(operator, "/api/reels", **body)

        assert (made["reel"]["seconds"], made["searchId"], made["videoAvailable"]) == (8, None, False)
        assert (await operator.post(f"/api/reels/{made['id']}/videos")).json()["code"] == "footage_not_here"
        assert (await visitor.post("/api/reels", json=body)).status_code == 403
        for spoilt in ({"rate": 26}, {"frames": 10}, {"size": None}, {"id": "clip1"}):
            reply = await operator.post("/api/reels", json={"footage": [body["footage"][0] | spoilt]})
            assert reply.status_code == 422, spoilt


async def test_deleting_the_search_takes_its_reels_and_videos(client, embedded):
    search = await finished_search(client, **NEIGHBOURS)
    reel = await reel_of(client, search)
    video = await finish(client, f"/api/reels/{reel['id']}/videos")

    await client.delete(f"/api/searches/{search['id']}")

    for path in (f"/api/reels/{reel['id']}", f"/api/videos/{video['id']}/reel.mp4"):
        assert (await client.get(path)).status_code == 404


async def test_audio_is_put_in_and_a_picture_is_not_a_clip(client):
    search = await finished_search(client, **NEIGHBOURS)
    upload = (await client.post("/api/reels/clips", files={"files": ("hello.wav", clip(3))})).json()

    made = await reel_of(client, search, uploadId=upload["id"])

    assert [(cut["clipId"], cut["seconds"]) for cut in made["reel"]["cuts"] if cut["clipId"]] == [
        ("clip1", 3)
    ]
    assert (await client.get(f"/api/reels/{made['id']}/clips/clip1")).content == clip(3)
    assert (await client.post("/api/reels/clips", files={"files": ("a.wav", picture())})).json()[
        "code"
    ] == "bad_clips"


async def test_clips_are_transcribed_once_and_only_under_their_own_uuids():
    model = ScriptedModel(
        lambda p: {
            "per_audio": [
                {"transcript": "Whose?"},
                {UUID: labelled(p, "Audio")[0], "transcript": "Hello\nthere"},
            ]
        }
    )
    calls, notes = ModelCalls(None, wallet(), PaidAnswers()), []
    clips = {name: read_medium(clip(), "hello.wav") for name in ("clip1", "clip2")}

    heard = [await transcripts(model, calls, clips, notes) for _ in range(2)]

    assert heard == [{"clip1": "Hello there"}] * 2
    assert (len(model.prompts), "has no transcript" in notes[0]) == (1, True)


async def test_annotations_describe_the_shots_and_model_calls_are_priced_and_capped():
    model = Roles()
    async with open_app(with_model(model)) as app, client_for(app) as client:
        search = await finished_search(client, **NEIGHBOURS)
        run = await finish(
            client, "/api/annotations/runs", schemaId="context", asset={"searchId": search["id"]}
        )

        whole, capped = await reel_of(client, search), await reel_of(client, search, llmCalls=1)

    described = next(a["value"]["description"] for a in run["result"]["annotations"] if a["kind"] == "image")
    assert any(described[:20] in shot["description"] for shot in model.asked("pick_shots")[0]["shots"])
    assert (whole["spent"]["llmCalls"], whole["spent"]["usd"]) == (3, 0.003)
    assert (capped["spent"]["llmCalls"], capped["reel"]["plannedBy"]) == (1, "heuristic")


@pytest.mark.usefixtures("quick_stop")
async def test_a_reel_resumes_after_a_restart_without_paying_for_its_answers_again():
    reviewing = asyncio.Event()
    stalled, after = Roles(review=lambda _: reviewing.set()), Roles()
    async with open_app(with_model(stalled)) as app, client_for(app) as client:
        search = await finished_search(client, **NEIGHBOURS)
        address = (await client.post(f"/api/searches/{search['id']}/reels")).headers["location"]
        await reviewing.wait()

    async with open_app(with_model(after)) as app, client_for(app) as client:
        made = (await client.get(address, params={"wait": 60})).json()

    assert (made["status"], made["reel"]["plannedBy"]) == ("done", "model")
    assert [context(prompt)["task"] for prompt in after.prompts] == ["verify_reel"]


async def test_a_shared_link_reads_a_reel_but_cannot_make_change_or_render_one():
    token = "the-operators-own-token"
    async with (
        open_app(operator_token=token, public=True, searches_per_hour=2) as app,
        client_for(app, "203.0.113.1") as owner,
        client_for(app, "203.0.113.2") as stranger,
    ):
        search = await finished_search(owner, **NEIGHBOURS)
        reel = await reel_of(owner, search)
        orders, address = f"/api/searches/{search['id']}/reels", f"/api/reels/{reel['id']}"

        seen = (await stranger.get(address)).json()

        assert (seen["reel"], seen["mine"], seen["searchId"]) == (reel["reel"], False, None)
        assert (await stranger.get(orders)).json() == []
        for path in (orders, f"{address}/cancel", f"{address}/videos"):
            assert (await stranger.post(path)).status_code == 403
        assert (await stranger.put(f"{address}/format", json={"format": "wide"})).status_code == 403
        assert (await stranger.get(f"/api/searches/{search['id']}/shots")).status_code == 403
        assert (await stranger.delete(address)).status_code == 403
        assert (await owner.post(orders)).status_code == 429


async def test_a_repeated_idempotency_key_gives_the_same_reel(client):
    path = f"/api/searches/{(await finished_search(client, **NEIGHBOURS))['id']}/reels"

    first, second = [(await client.post(path, headers={"Idempotency-Key": "once"})).json() for _ in range(2)]

    assert first["id"] == second["id"]


async def test_forgetting_someone_takes_their_reels_and_videos(embedded):
    async with open_app() as app, client_for(app) as client:
        search = await finished_search(client, **NEIGHBOURS)
        reel = await reel_of(client, search)
        video = await finish(client, f"/api/reels/{reel['id']}/videos")

        await app.state.product.store.forget(CAST["zoe"].person)

        for path in (f"/api/reels/{reel['id']}", f"/api/videos/{video['id']}/reel.mp4"):
            assert (await client.get(path)).status_code == 404


async def test_the_brief_sets_the_length_unless_seconds_does(client):
    search = await finished_search(client, **NEIGHBOURS)

    made = [await reel_of(client, search, brief="45 seconds", seconds=asked) for asked in (None, 10)]

    assert [each["reel"]["seconds"] for each in made] == [45, 10]
    assert made[1]["reel"]["unmet"] == ["The brief says 45 seconds, but the length was set to 10."]
