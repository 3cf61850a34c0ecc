import asyncio
import csv
import io
import json

import pytest

from app.errors import ServiceError
from tests.annotations.samples import TEXT, UUID, clip, fields, labelled, page, picture
from tests.planner.fakes import ScriptedModel

API = "/annotations/batches"
TOPICS = {
    "name": "Topics",
    "jsonSchema": fields(
        document=fields(topic=TEXT, venue=fields(town=TEXT), tags={"type": "array", "items": TEXT}),
        per_image=fields(place={"type": "integer"}),
    ),
    "justifications": {"document.topic": {"enabled": True}},
}


def answer(prompt):
    """The topic is the document's first line. One citation holds, and one does not."""
    (document,), text = labelled(prompt, "Document"), prompt.parts[1].split("\n")[2]
    if text == "Blocked":
        return ServiceError("scripted", "blocked", "The model declined the prompt.", billed=True)
    spans = [{"asset_uuid": document, "snippet": snippet} for snippet in (text, "Never said")]
    why = {"reasoning": "It opens so.", "text_spans": spans}
    images = [{UUID: uuid, "place": n} for n, uuid in enumerate(labelled(prompt, "Image"), 1)]
    value = {"topic": text, "topic_justification": why, "venue": {"town": "Cork"}, "tags": ["a", "b"]}
    return {"document": value, "per_image": images[::-1]}


class SlowModel(ScriptedModel):
    def __init__(self):
        super().__init__(answer)
        self.asked, self.go = asyncio.Event(), asyncio.Event()

    async def complete(self, prompt):
        self.asked.set()
        await self.go.wait()
        await asyncio.sleep(0.02)
        return await super().complete(prompt)


async def upload(client, name, files):
    reply = await client.post(
        f"{API}/assets", data={"name": name}, files=[("files", f) for f in files.items()]
    )
    assert reply.status_code == 200, reply.text
    return reply.json()


async def body_of(client, *texts, **more):
    assets = [await upload(client, f"{n}.txt", {f"{n}.txt": text.encode()}) for n, text in enumerate(texts)]
    return {"definition": TOPICS, "assets": assets, **more}


async def finished(client, body):
    started = await client.post(API, json=body)
    assert started.status_code == 202, started.text
    return (await client.get(f"{API}/{started.json()['id']}?wait=60")).json()


def statuses(batch):
    return [row["status"] for row in batch["rows"]]


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


async def test_each_asset_gets_a_row_with_its_fields_and_citations_or_with_the_cause(serve):
    archive = {
        "regatta": {"page.html": page().encode(), "a.jpg": picture(), "b.png": picture(), "a.xmp": b"<x/>"},
        "=sum.txt": {"=sum.txt": "=Jördis".encode("utf-16"), "talk.wav": clip()},
        "cut": {"a.txt": b"Fine", "cut.jpg": b"\xff\xd8\xff"},
        "minutes.doc": {"minutes.doc": b"PK"},
        "empty": {},
        "blocked.txt": {"blocked.txt": b"Blocked"},
    }
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        await client.post("/annotations/schemas", json=TOPICS)
        body = {"schemaId": "topics", "assets": [await upload(client, *each) for each in archive.items()]}
        quote = (await client.post(f"{API}/quotes", json=body)).json()
        batch = await finished(client, body)
        rows = table((await client.get(f"{API}/{batch['id']}/export.csv")).content)
        lines = (await client.get(f"{API}/{batch['id']}/export.jsonl")).text.splitlines()

    assert (quote["toRead"], quote["unreadable"], quote["mostUsdForOneCallEach"]) == (3, 3, 0.03)
    assert statuses(batch) == ["done", "done", "unreadable", "unreadable", "unreadable", "failed"]
    regatta, formula, *others = rows
    expected = {
        "file": "regatta",
        "document.topic": "Regatta opens",
        "document.topic.justification": "It opens so.",
        "document.topic.citations_held": "1 of 2",
        "document.venue.town": "Cork",
        "document.tags": "a; b",
        **{"image_1": "a.jpg", "image_1.place": "1", "image_2": "b.png", "image_2.place": "2"},
    }
    assert expected.items() <= regatta.items()
    assert regatta["document.topic.citations"].startswith('Held: "Regatta opens"\nNot held: "Never said". ')
    assert "'a.xmp' is not text" in regatta["notes"]
    assert (formula["file"], formula["document.topic"]) == ("'=sum.txt", "'=Jördis")
    assert (formula["audio_1"], formula["image_1"]) == ("talk.wav", "")
    for row, cause in zip(others, ("'cut.jpg'", "Save it as", "no files", "declined"), strict=True):
        assert cause in row["problem"]
    first = json.loads(lines[0])
    assert [json.loads(line)["file"] for line in lines] == list(archive)
    assert [(image["file"], image["value"]["place"]) for image in first["images"]] == [
        ("a.jpg", 1),
        ("b.png", 2),
    ]
    assert [span["supported"] for span in first["document"]["topic_justification"]["text_spans"]] == [
        True,
        False,
    ]


async def test_the_budget_is_used_up_but_not_passed_and_the_next_batch_pays_only_for_the_rest(serve):
    model, texts = ScriptedModel(answer), [f"Report {n}" for n in range(10)]
    async with serve(seeing_model=model) as client:
        poor = await finished(client, await body_of(client, *texts, usd=0.015))
        rest = await body_of(client, *texts)
        quote = (await client.post(f"{API}/quotes", json=rest)).json()
        second = await finished(client, rest)
        rows = table((await client.get(f"{API}/{second['id']}/export.csv")).content)

    # Each call reserves $0.01 and costs $0.001.
    assert (statuses(poor).count("done"), statuses(poor).count("skipped"), poor["spent"]["usd"]) == (
        6,
        4,
        0.006,
    )
    assert (quote["toRead"], quote["alreadyRead"]) == (4, 6)
    assert (second["spent"]["usd"], len(model.prompts)) == (0.004, 10)
    assert [row["document.topic"] for row in rows] == texts


async def test_an_answer_is_not_reused_for_other_text_another_question_another_model_or_when_that_is_asked(
    serve,
):
    model = ScriptedModel(answer)
    async with serve(seeing_model=model) as client:
        same = await body_of(client, "Report")
        changes = ({}, {"reuse": False}, {"options": {"justificationMode": "NONE"}})
        changes += (
            {"definition": TOPICS | {"instructions": "Be brief."}},
            await body_of(client, "Revised"),
            {},
            {"definition": TOPICS | {"name": "Renamed"}},
        )

        calls = [(await finished(client, same | change))["spent"]["llmCalls"] for change in changes]

        model.model = "another"
        calls.append((await finished(client, same))["spent"]["llmCalls"])

    assert calls == [1, 1, 1, 1, 1, 0, 0, 1]


@pytest.mark.parametrize("cancelled", [False, True], ids=["a clean stop", "a cancel and then a stop"])
async def test_an_answer_on_its_way_at_a_stop_is_kept(serve, cancelled):
    model = SlowModel()
    async with serve(seeing_model=model) as client:
        body = await body_of(client, "Report")
        started = (await client.post(API, json=body)).json()
        await model.asked.wait()
        needed = await client.delete(f"{API}/assets/{body['assets'][0]['uploadId']}")
        if cancelled:
            await client.post(f"{API}/{started['id']}/cancel")
        model.go.set()

    async with serve(seeing_model=model) as client:
        batch = await finished(client, body)
        spent = await client.product.store.spending.today()

    assert (needed.status_code, statuses(batch), len(model.prompts), spent) == (409, ["done"], 1, 0.001)


async def test_a_batch_is_past_the_limits_on_single_uploads_and_is_not_for_visitors(serve):
    async with serve({"searches_per_hour": 1}, seeing_model=ScriptedModel(answer)) as client:
        batch = await finished(client, await body_of(client, "One", "Two", "Three"))
        assert (statuses(batch), (await client.get("/annotations/runs")).json()) == (["done"] * 3, [])
        assert [each["id"] for each in (await client.get(API)).json()] == [batch["id"]]

    async with serve({"public": True}) as client:
        assert (await client.post(f"{API}/assets", data={"name": "a"})).status_code == 403


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"usd": 0.001}, 422, "more than the budget"),
        ({"schemaId": "context"}, 422, "either schemaId or definition"),
        (
            {"assets": [{"name": "a.txt", "uploadId": "/etc/hostname"}]},
            404,
            "'a.txt': There is no such upload",
        ),
        ({"assets": [{"name": "a.txt", "problem": "No."}] * 501}, 422, "at most 500"),
    ],
)
async def test_a_batch_that_cannot_work_is_refused_with_the_cause(serve, change, status, cause):
    async with serve(seeing_model=ScriptedModel(answer)) as client:
        reply = await client.post(API, json=await body_of(client, "Report") | change)

    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_the_command_quotes_and_writes_a_table_and_pays_nothing_the_second_time(sameframe, tmp_path):
    (folder := tmp_path / "archive").mkdir()
    (folder / "schema.json").write_text(json.dumps(TOPICS))
    (folder / "gala.txt").write_text("Ada at the Winter Gala.")
    (folder / "gala.jpg").write_bytes(picture())
    (folder / "scan.pdf").write_bytes(b"%PDF-1.4 cut short")
    command = ("annotate", "run", folder / "schema.json", folder, "--out", folder / "results.csv")

    _, quoted, _ = sameframe(*command, "--quote")
    assert quoted.startswith("1 to annotate, 0 done already, 1 unreadable.")
    assert not (folder / "results.csv").exists()
    code, said, progress = sameframe(*command, "--usd", 1)
    rows = table((folder / "results.csv").read_bytes())
    again = json.loads(sameframe(*command, "--json")[1])

    assert (code, said.startswith("1 done, 1 unreadable."), "1. gala.txt: done." in progress) == (
        0,
        True,
        True,
    )
    assert [(row["file"], row["image_1"]) for row in rows] == [("gala.txt", "gala.jpg"), ("scan.pdf", "")]
    assert "damaged" in rows[1]["problem"]
    assert (statuses(again), again["spent"]["usd"]) == (["done", "unreadable"], 0)
    assert again["id"] in sameframe("annotate", "results")[1]
    assert sameframe("annotate", "results", again["id"], "--out", tmp_path / "again.csv")[0] == 0
    assert [row["file"] for row in table((tmp_path / "again.csv").read_bytes())] == ["gala.txt", "scan.pdf"]
    assert sameframe("annotate", "delete", again["id"])[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["context", "."], "Give --out"),
        (["context", ".", "--out", "a.xls"], ".csv or .xlsx"),
        (["context", ".", "--out", "a.csv", "--text", "a"], "give a folder"),
        (["context", "--text", "a", "--out", "a.csv"], "need a folder"),
        (["context", "absent", "--out", "a.csv"], "cannot be read"),
        (["context", __file__, "--out", "a.csv"], "use --text-file"),
        (["absent.json", ".", "--out", "a.csv"], "absent.json cannot be read"),
    ],
)
def test_bad_input_to_the_command_exits_with_2_and_the_cause(sameframe, arguments, cause):
    code, _, errors = sameframe("annotate", "run", *arguments)

    assert (code, cause in errors) == (2, True)
