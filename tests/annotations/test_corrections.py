"""Checking a table: its cells and evidence, a person's corrections, and the exports that hold them."""

import asyncio
import io
import json

import openpyxl
import pytest

from app.annotations import uploads
from app.errors import ServiceError
from app.evidence.people import Person
from tests.annotations.samples import SAMPLE_FOLDER, TEXT, clip, fields, pdf, picture, pictured, typed
from tests.annotations.test_batches import API, TOPICS, answer, body_of, finished, statuses, table, upload
from tests.annotations.test_runs import annotate, found
from tests.planner.fakes import ScriptedModel
from tests.product import client_for, open_app


async def correct(client, run_id, column, value):
    return await client.put(
        f"/annotations/runs/{run_id}/correction", params={"column": column}, json={"value": value}
    )


async def checked(client, run_id):
    cells = (await client.get(f"/annotations/runs/{run_id}/cells")).json()
    return {
        cell["column"]: (cell["status"], cell["value"]) for cell in cells if cell["status"] != "unchecked"
    }


async def first_run(client, body):
    return (await finished(client, body))["rows"][0]["runId"]


async def exported(client, batch, extension):
    return (await client.get(f"{API}/{batch['id']}/export.{extension}")).content


def sheets(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in list(sheet.rows)[1:]]
        for sheet in book
    }


async def test_every_export_has_the_corrections_beside_the_models_values_and_names_the_model(serve):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        asset = await upload(client, "gala", {"a.txt": b"Gala", "a.jpg": picture()})
        batch = await finished(client, {"definition": TOPICS, "assets": [asset]})
        for column, value in {
            "document.topic": "Gala",
            "document.venue.town": "Ys",
            "image_1.place": None,
        }.items():
            await correct(client, batch["rows"][0]["runId"], column, value)
        csv, xlsx, jsonl = [await exported(client, batch, each) for each in ("csv", "xlsx", "jsonl")]

    expected = {
        "document.venue.town": "Ys",
        "model": "scripted",
        "accepted": "document.topic",
        "corrected": "document.venue.town; image_1.place",
        "model_values": '{"document.venue.town": "Cork", "image_1.place": 1}',
    }
    assert expected.items() <= table(csv)[0].items()
    assert expected == {name: sheets(xlsx)["table"][0][name].value for name in expected}
    line = json.loads(jsonl)
    assert (line["document"]["venue"], line["images"][0]["value"]) == ({"town": "Ys"}, {"place": None})
    assert [(cell["status"], cell["modelValue"]) for cell in line["cells"][:2]] == [
        ("accepted", "Gala"),
        ("corrected", "Cork"),
    ]


async def test_a_correction_outlives_runs_models_and_rewording_but_is_not_for_another_question(serve):
    model = ScriptedModel(answer)
    reworded = {"jsonSchema": fields(document=fields(topic=TEXT | {"description": "In brief."}))}
    async with serve(seeing_model=model) as client:
        body = await body_of(client, "Gala")
        await correct(client, await first_run(client, body), "document.topic", "Gala")
        model.model, model.answer = (
            "another",
            lambda prompt: {"document": answer(prompt)["document"] | {"topic": "Fair"}},
        )
        runs = [
            await first_run(client, body | {"definition": TOPICS | change})
            for change in ({}, {"name": "Renamed"}, reworded, reworded | {"name": "Other"})
        ]
        kept = [await checked(client, run) for run in runs]
        await client.delete(f"/annotations/runs/{runs[1]}/correction?column=document.topic")

        assert kept == [{"document.topic": ("corrected", "Gala")}] * 3 + [{}]
        assert await checked(client, runs[0]) == {}


@pytest.mark.parametrize(
    ("column", "value", "status"),
    [("document.topic", 7, 422), ("document.tags", "a", 422), ("document.venue", {}, 404), ("usd", 0, 404)],
)
async def test_a_correction_must_fit_a_cell(serve, column, value, status):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        run = await first_run(client, await body_of(client, "Gala"))

        assert ((await correct(client, run, column, value)).status_code, await checked(client, run)) == (
            status,
            {},
        )


async def test_corrections_never_expire_and_go_with_the_last_batch_that_has_their_files(serve, time_machine):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        body, store = await body_of(client, "Gala"), client.product.store
        first, second = await finished(client, body), await finished(client, body)
        await correct(client, first["rows"][0]["runId"], "document.topic", "Ball")
        await client.delete(f"{API}/{first['id']}")
        time_machine.move_to(store.db.now() + 1000 * 24 * 3600)
        await store.expire()

        assert await checked(client, second["rows"][0]["runId"]) == {"document.topic": ("corrected", "Ball")}
        await client.delete(f"{API}/{second['id']}")
        assert await checked(client, await first_run(client, await body_of(client, "Gala"))) == {}


def test_corrections_come_back_from_a_backup(sameframe, tmp_path):
    async def correct_one(run_id):
        async with open_app() as app, client_for(app) as client:
            client.base_url = client.base_url.join("/api")
            assert (await correct(client, run_id, "document.place", "The bus shelter")).status_code == 200

    batch = json.loads(sameframe("annotate", "run", "overview", SAMPLE_FOLDER, "--json", mode="demo")[1])
    asyncio.run(correct_one(run_id := batch["rows"][1]["runId"]))
    sameframe("backup", "monday.db", mode="demo")

    elsewhere = {"mode": "demo", "data_dir": tmp_path / "elsewhere"}
    sameframe("restore", "monday.db", **elsewhere)

    assert "place: The bus shelter (corrected)" in sameframe("annotate", "results", run_id, **elsewhere)[1]


async def test_forgetting_reaches_the_corrections_of_a_hop_and_leaves_those_of_a_users_files(serve):
    async with serve() as client:
        search, store = await found(client), client.product.store
        on_hop = {
            "schemaId": "context",
            "asset": {"searchId": search["id"], "hopId": search["chain"]["hops"][0]["id"]},
        }
        runs = [await annotate(client, body) for body in (on_hop, on_hop | {"asset": {"text": "A gala."}})]
        for run in runs:
            await correct(client, run["id"], "document.place", "The house of Ines Okafor")
        await store.forget(Person("Ines Okafor"))

        (_, redacted), (_, own) = [(await checked(client, run["id"]))["document.place"] for run in runs]
        assert ("Okafor" in redacted, redacted[:12], own) == (
            False,
            "The house of",
            "The house of Ines Okafor",
        )
        await store.forget(Person(search["personA"]["name"], search["personA"]["wikidataId"]))
        assert len(await store.documents.find("annotation_correction", None)) == 1


async def test_a_workbook_keeps_text_as_text_and_gives_a_list_of_objects_rows_of_its_own(serve):
    texts = ["=1+1", "007", "2024-05-03", "#N/A", "bell\a"]
    gifts = {"type": "array", "items": fields(what=TEXT, worth={"type": "integer"})}
    given = {"document": {"gifts": [{"what": text, "worth": 10 ** (5 * n)} for n, text in enumerate(texts)]}}
    async with serve(seeing_model=ScriptedModel(given)) as client:
        body = await body_of(client, "Gala") | {"definition": fields(gifts=gifts)}
        book = sheets(await exported(client, await finished(client, body), "xlsx"))

    rows = book["document.gifts"]
    assert [row["gifts.what"].value for row in rows] == [*texts[:4], "bell\ufffd"]
    assert {row["gifts.what"].data_type for row in rows} == {"s"}
    assert [row["gifts.worth"].value for row in rows] == [1, 10**5, 10**10, str(10**15), str(10**20)]
    assert [rows[1][name].value for name in ("file", "item", "model")] == ["0.txt", 2, "scripted"]


async def test_a_clip_is_served_in_ranges_to_its_owner_alone_even_for_an_answer_that_was_reused(serve):
    mine, theirs, files = "m" * 32, "t" * 32, {"a.txt": b"Gala", "a.wav": clip()}
    async with serve({"tokens": [mine, theirs]}, seeing_model=ScriptedModel(answer)) as client:
        client.headers["Authorization"] = f"Bearer {mine}"
        body = {"definition": TOPICS, "assets": [await upload(client, "a", files)]}
        await finished(client, body)
        await client.delete(f"{API}/assets/{body['assets'][0]['uploadId']}")
        await upload(client, "a", files)
        run = f"/annotations/runs/{await first_run(client, body)}"

        part = await client.get(f"{run}/media/0", headers={"Range": "bytes=8-11"})
        assert (part.status_code, part.content, (await client.get(f"{run}/media/1")).status_code) == (
            206,
            b"WAVE",
            404,
        )
        client.headers["Authorization"] = f"Bearer {theirs}"
        assert [(await client.get(f"{run}/{each}")).status_code for each in ("media/0", "cells")] == [
            403,
            403,
        ]


async def test_the_oldest_files_make_way_for_new_ones_unless_they_may_be_in_use(
    serve, monkeypatch, time_machine
):
    monkeypatch.setitem(vars(uploads.FOR_BATCHES), "uploads_each", 2)
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        old = [await body_of(client, text) for text in ("One", "Two")]
        refused = await client.post(f"{API}/assets", data={"name": "c"}, files={"files": ("c.txt", b"Three")})
        time_machine.move_to(client.product.store.db.now() + 7200)
        await body_of(client, "Three")

        assert refused.json()["code"] == "uploads_full"
        assert [(await client.post(f"{API}/quotes", json=body)).status_code for body in old] == [404, 200]


async def test_trying_a_few_pays_for_those_alone_and_the_rest_for_the_others(serve):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        body = await body_of(client, " ", "One", "Two", "Three")
        trial, rest = await finished(client, body | {"first": 2}), await finished(client, body)

    assert statuses(trial) == ["unreadable", "done", "done", "skipped"]
    assert (trial["spent"]["llmCalls"], rest["spent"]["llmCalls"]) == (2, 1)


@pytest.mark.parametrize("is_known", [True, False], ids=["as set", "as it proves"])
async def test_without_vision_a_scan_says_so_for_nothing_and_is_asked_about_once_there_is(serve, is_known):
    def without_pictures(prompt):
        if not prompt.media:
            return answer(prompt)
        model.sees = False
        return ServiceError("scripted", "text_only", "It takes no pictures.")

    model = ScriptedModel(without_pictures)
    model.sees = not is_known
    archive = {
        "scan": {"a.pdf": pdf(pictured() + typed("Stamp"))},
        "gala": {"b.txt": b"Gala", "b.jpg": picture()},
    }
    async with serve(files_model=model) as client:
        body = {"definition": TOPICS, "assets": [await upload(client, *each) for each in archive.items()]}
        scan, gala = table(await exported(client, await finished(client, body), "csv"))
        model.sees, model.answer = True, answer
        again = await finished(client, body)

    assert (scan["status"], float(scan["usd"]), "It is a scan" in scan["problem"]) == ("unreadable", 0, True)
    assert (gala["status"], "not given 'b.jpg'" in gala["notes"]) == ("done", True)
    assert (statuses(again), again["spent"]["llmCalls"]) == (["done", "done"], 2)


async def test_the_demo_answers_a_visitor_about_its_samples_and_about_nothing_else(serve):
    sample = {"letter-scan.pdf": (SAMPLE_FOLDER / "letter-scan.pdf").read_bytes()}
    async with serve({"public": True}, files_model=None) as client:
        batch = await finished(
            client, {"schemaId": "overview", "assets": [await upload(client, "a", sample)]}
        )
        (row,) = table(await exported(client, batch, "csv"))
        changed = [("files", each) for each in (sample | {"mine.txt": b"Mine."}).items()]
        refused = await client.post(f"{API}/assets", data={"name": "a"}, files=changed)

    assert (batch["demo"], row["document.place"], "This is a demo" in row["notice"]) == (
        True,
        "Comet Hill",
        True,
    )
    assert (refused.status_code, refused.json()["code"]) == (422, "no_vision_model")
