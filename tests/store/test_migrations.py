"""What each migration does to old rows. tests/release opens whole databases that a release wrote."""

import json
from contextlib import aclosing
from functools import partial

from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine, text

from app.chat.conversations import Question, State
from app.search.request import SearchRequest, Supply
from app.store import Store
from app.store.backup import back_up, restore
from app.store.database import parse_url
from app.store.photos import band_keys
from app.store.schema import MIGRATIONS
from app.store.sql import to_json
from tests.store.samples import ADA, BO, again, between, new_search_store, photo


def upgrade(connection, revision):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS))
    command.upgrade(config, revision)


def test_what_a_temporary_failure_may_have_closed_is_opened_again(tmp_path):
    with create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=NullPool).begin() as connection:
        upgrade(connection, "0001")
        connection.exec_driver_sql(
            "INSERT INTO answers (job_id, first_id, last_id, ending, source, examined, asked_at,"
            " keep_seconds, keep_until, people)"
            " VALUES ('job', 'Q1', 'Q2', 'event', 'serper', 1, 0, 0, 0, '[]')"
        )
        connection.exec_driver_sql("INSERT INTO non_people (wikidata_id, learned_at) VALUES ('Q3', 0)")

        upgrade(connection, "0002")

        assert connection.execute(text("SELECT first_id, examined FROM answers")).all() == [("Q1", 0)]
        assert connection.execute(text("SELECT * FROM non_people")).all() == []


def test_an_earlier_result_comes_to_hold_the_photos_of_its_chain(tmp_path):
    result = '{"chain": {"hops": [{"photo": {"id": "best"}, "otherPhotos": [{"id": "spare"}]}]}}'
    with create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=NullPool).begin() as connection:
        upgrade(connection, "0001")
        connection.exec_driver_sql(
            "INSERT INTO jobs (id, kind, status, owner, attempt, crashes, last_seq, search_calls,"
            " rekognition_calls, llm_calls, free_calls, micro_usd, created_at, budgets, request, result)"
            " VALUES ('job', 'search', 'found', 'me', 1, 0, 1, 0, 0, 0, 0, 0, 0, '{}', '{}', ?)",
            (result,),
        )

        upgrade(connection, "head")

        held = connection.execute(text("SELECT job_id, photo_id FROM job_pictures")).all()
        assert sorted(held) == [("job", "best"), ("job", "spare")]


def test_an_earlier_photo_is_marked_free_by_its_licence(tmp_path):
    with create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=NullPool).begin() as connection:
        upgrade(connection, "0001")
        connection.exec_driver_sql(
            "INSERT INTO photos (id, sha256, standing, reason, rejected, width, height, found_at,"
            " fingerprint, query, listing) VALUES (?, ?, 'passed', '', 0, 1, 1, 0, x'00', '', ?)",
            [("a", "a", '{"licence": "CC BY 4.0"}'), ("b", "b", '{"licence": null}')],
        )

        upgrade(connection, "head")

        assert connection.execute(text("SELECT id FROM photos WHERE free")).all() == [("a",)]


def test_a_photo_whose_free_licence_was_not_known_becomes_free_and_a_cooldown_goes_on(tmp_path):
    with create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=NullPool).begin() as connection:
        upgrade(connection, "0007")
        connection.exec_driver_sql(
            "INSERT INTO photos (id, sha256, standing, reason, rejected, width, height, found_at,"
            " fingerprint, query, listing) VALUES (?, ?, 'passed', '', 0, 1, 1, 0, x'00', '', ?)",
            [("a", "a", '{"licence": "Licence Ouverte"}'), ("b", "b", '{"licence": "CC BY-NC 4.0"}')],
        )
        connection.exec_driver_sql("INSERT INTO service_states VALUES ('brave', 1, '{}')")
        connection.exec_driver_sql("INSERT INTO rests VALUES ('brave', 61, '{}')")

        upgrade(connection, "head")

        assert connection.execute(text("SELECT id FROM photos WHERE free")).all() == [("a",)]
        assert connection.execute(text("SELECT cooldown_until FROM service_states")).all() == [(61,)]


def insert_supplied(connection, pk, seen, agreed, supplier):
    """A photo of people 1 and 2, as it was stored. With no supplier, a search found it."""
    run = partial(execute, connection, pk=pk, agreed=agreed, supplier=supplier)
    run(
        "INSERT INTO photos (pk, id, sha256, standing, reason, rejected, width, height, found_at,"
        " fingerprint, query, listing, supplied)"
        " VALUES (:pk, :id, :sha, 'passed', '', false, 1, 1, 0, :look, '', :listing, :supplied)",
        id=seen.id,
        sha=f"supplied:{seen.sha256}" if supplier else seen.sha256,
        look=seen.fingerprint.to_bytes(),
        listing=json.dumps({"source": "", "image_url": "", "supplied": bool(supplier)}),
        supplied=bool(supplier),
    )
    for band in band_keys(seen.fingerprint):
        run("INSERT INTO bands VALUES (:band, :pk)", band=band)
    run("INSERT INTO sightings VALUES (:pk, 0, 1, 99, 0, 0, 1, 1), (:pk, 1, 2, 99, 0, 0, 1, 1)")
    run("INSERT INTO pairs VALUES (1, 2, :pk, 99), (2, 1, :pk, 99)")
    if supplier:
        run("INSERT INTO supplied_photos VALUES (:pk, :agreed, '')")
        run("INSERT INTO suppliers VALUES (:pk, :supplier)")


def execute(connection, statement, **values):
    connection.execute(text(statement), values)


async def test_a_supplied_photo_counts_once_if_it_was_agreed_and_otherwise_never(blank_url, tmp_path):
    agreed, waiting, twice = (photo(ADA, BO) for _ in range(3))
    found, request = again(twice), SearchRequest(person_a=ADA, person_b=BO)
    supply = Supply(photo_url="https://site.example/a.jpg", between=(ADA, BO))
    (tmp_path / "new").mkdir()
    with create_engine(parse_url(blank_url), poolclass=NullPool).begin() as connection:
        upgrade(connection, "0007")
        for pk, person in enumerate((ADA, BO), 1):
            row = "(:pk, 4, false, :name, :id, '[]')"
            columns = "(pk, photo_count, forgotten, name, wikidata_id, aliases)"
            execute(
                connection,
                f"INSERT INTO people {columns} VALUES {row}",
                pk=pk,
                name=person.name,
                id=person.id,
            )
            execute(connection, "INSERT INTO person_ids VALUES (:id, :pk)", pk=pk, id=person.id)
        insert_supplied(connection, 101, agreed, True, "member")
        insert_supplied(connection, 102, waiting, None, "member")
        insert_supplied(connection, 103, twice, True, "operator")
        insert_supplied(connection, 104, found, None, None)
        execute(connection, "INSERT INTO rejections VALUES ('sceptic', 103, 0)")
        execute(
            connection,
            "INSERT INTO jobs (id, kind, status, owner, attempt, crashes, last_seq, search_calls,"
            " rekognition_calls, llm_calls, free_calls, micro_usd, created_at, budgets, request)"
            " VALUES ('job', 'search', 'queued', 'member', 0, 0, 0, 0, 0, 0, 0, 0, 0, '{}', :request)",
            request=request.model_copy(update={"supply": supply}).model_dump_json(),
        )

    async with aclosing(await Store.open(blank_url, mode="demo")) as store:
        await back_up(store, tmp_path / "backup.db")
        await restore(store, tmp_path / "backup.db", replace=True)
        # Each of these works out the photo's pairs again.
        await store.evidence.reject(waiting.id, None)
        await store.evidence.restore(waiting.id, None)
        anyone, sceptic = await new_search_store(store), await new_search_store(store, "sceptic")

        assert await between(anyone, ADA, BO) == {agreed.id, found.id}
        assert await between(sceptic, ADA, BO) == {agreed.id}
        assert (await store.evidence.photo(waiting.id, "member")).counts
        assert await anyone.photo_like(waiting.sha256, waiting.fingerprint) is None
        assert (await anyone.keep(recognised := again(waiting))).id == recognised.id
        known = await anyone.photo_like(agreed.sha256, agreed.fingerprint)
        assert (known.sha256, known.query) == (agreed.sha256, f"{ADA.name} {BO.name}")
        assert SearchRequest.model_validate((await store.jobs.get("job")).request) == request


def test_a_conversation_that_has_no_state_gets_one_from_its_turns(tmp_path):
    undo = {"label": "Undo", "message": "put the photo back", "photoId": "p1"}
    searched = [{"searchId": "s1"}, {"choices": [undo]}, {"waiting": {"a": "Ada", "b": None}}]
    previewed = [{"searchId": "s1"}, {"preview": {"a": "Ada", "b": "Bo"}}]
    stored = [{"turns": searched}, {"turns": previewed}, {"turns": searched, "state": {"searchId": "s2"}}]
    with create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=NullPool).begin() as connection:
        upgrade(connection, "0007")
        connection.exec_driver_sql(
            "INSERT INTO documents (kind, id, owner, name, created_at, updated_at, data)"
            " VALUES ('conversation', ?, 'me', '', 0, 0, ?)",
            [(str(number), to_json(data)) for number, data in enumerate(stored)],
        )

        upgrade(connection, "head")

        migrated = connection.scalars(text("SELECT data FROM documents ORDER BY id"))
        assert [State.model_validate(json.loads(data)["state"]) for data in migrated] == [
            State(search_id="s1", photos_taken_out=("p1",), draft=Question(a="Ada")),
            State(question=Question(a="Ada", b="Bo"), previewed=True),
            State(search_id="s2"),
        ]
