"""The user's own files get a real model's answer or none, and a table that they edited is kept."""

import json

import httpx
import pytest

from app.settings import Settings
from app.web.app import create_app
from app.wiring import open_product
from tests.annotations.samples import OWN_MODEL, picture
from tests.product import client_for, finished_search

ON_TEXT = {"schemaId": "context", "asset": {"text": "Ada at the Winter Gala."}}
ON_FOLDER = ("annotate", "run", "context", "archive", "--out", "table.csv")
NO_MODEL = dict.fromkeys(OWN_MODEL, "")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive/gala.txt").write_text("Ada at the Winter Gala.")
    return tmp_path / "table.csv"


def test_with_a_model_and_no_aws_keys_the_model_answers_at_its_real_price(sameframe, own_model, table):
    code, said, _ = sameframe(*ON_FOLDER)
    run = json.loads(sameframe("annotate", "run", "context", "--text", "A gala.", "--json")[1])

    assert (code, said.splitlines()[0], own_model.call_count) == (0, "1 done. Spent $0.001.", 2)
    assert "demo" not in table.read_text()
    assert (run["result"]["model"], run["demo"]) == ("openai", False)


def test_names_and_text_that_are_not_utf_8_reach_the_model_with_a_mark_in_their_place(sameframe, table):
    (odd := table.parent / "archive/caf\udce9.jpg").write_bytes(picture())

    command = ("annotate", "run", "context", "--text", "Caf\udce9", "--media", odd, "--json")
    result = json.loads(sameframe(*command)[1])["result"]
    sameframe(*ON_FOLDER)

    assert (result["text"], result["media"][0]["name"]) == ("Caf\ufffd", "caf\ufffd.jpg")
    assert "caf\ufffd.jpg" in table.read_text("utf-8")


@pytest.mark.parametrize("settings", [NO_MODEL, {"mode": "demo"}], ids=["no model", "a demo by choice"])
def test_the_demos_model_never_answers_for_them(settings, sameframe, own_model, table):
    for command in (ON_FOLDER, ("annotate", "run", "context", "--text", "A gala.")):
        code, _, errors = sameframe(*command, **settings)

        assert (code, "need a model with vision" in errors) == (2, True)
    assert (table.exists(), own_model.call_count) == (False, 0)


async def test_over_rest_the_daily_cap_counts_real_money_alone_and_visitors_spend_none(own_model):
    token = "t" * 32
    settings = Settings(**OWN_MODEL, demo_delay=0, daily_spend_usd=0.05, public=True, operator_token=token)
    async with open_product(settings) as product, client_for(create_app(product=product)) as client:

        async def annotate():
            started = await client.post("/api/annotations/runs", json=ON_TEXT)
            return (await client.get(started.headers["location"], params={"wait": 60})).json()

        visitors = await client.post("/api/annotations/runs", json=ON_TEXT)
        client.headers["Authorization"] = f"Bearer {token}"
        within = await annotate()
        product.store.spending.daily_cap_usd = 0.001
        past, search = await annotate(), await finished_search(client)

        assert await product.store.spending.today() == within["spent"]["usd"] == 0.001
    assert (visitors.status_code, own_model.call_count) == (403, 1)
    assert (within["status"], past["error"]["code"], search["status"]) == ("done", "daily_cap", "found")


def test_an_edited_table_is_kept_and_nothing_is_paid_unless_told_to_overwrite(sameframe, own_model, table):
    batch = json.loads(sameframe(*ON_FOLDER, "--json")[1])
    table.write_bytes(edited := table.read_bytes().replace(b"Gala", b"Ball"))
    (table.parent / "archive/fair.txt").write_text("Bo at the Spring Fair.")

    for command in (ON_FOLDER, ("annotate", "results", batch["id"], "--out", "table.csv")):
        code, _, errors = sameframe(*command)

        assert (code, "--overwrite" in errors) == (2, True)
    assert (table.read_bytes(), own_model.call_count) == (edited, 1)
    assert sameframe(*ON_FOLDER, "--overwrite")[0] == 0
    assert "fair.txt" in table.read_text()


def test_a_table_that_nobody_edited_is_replaced_even_if_it_was_moved_or_its_batch_is_gone(sameframe, table):
    sameframe(*ON_FOLDER[:-1], "first.csv")
    table.with_name("first.csv").rename(table)

    code, batch, _ = sameframe(*ON_FOLDER, "--json")
    sameframe("annotate", "delete", json.loads(batch)["id"])

    assert (code, sameframe(*ON_FOLDER)[0]) == (0, 0)


def test_an_edit_during_the_run_is_kept_and_the_new_table_can_still_be_had(sameframe, own_model, table):
    answer = own_model.side_effect
    own_model.side_effect = lambda request: table.write_text("Mine") and answer(request)

    code, _, errors = sameframe(*ON_FOLDER)

    assert (code, table.read_text()) == (2, "Mine")
    assert sameframe(*errors.rpartition("sameframe ")[2].split())[0] == 0
    assert "gala.txt" in table.with_name("OTHER.csv").read_text()


def test_a_run_that_annotates_nothing_leaves_a_good_table(sameframe, own_model, table):
    sameframe(*ON_FOLDER)
    good = table.read_bytes()
    own_model.side_effect = lambda request: httpx.Response(401)

    assert (sameframe(*ON_FOLDER, "--no-reuse")[0], table.read_bytes()) == (3, good)
