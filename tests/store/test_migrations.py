"""What each migration does to old rows. tests/release opens whole databases that a release wrote."""

from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine, text

from app.store.schema import MIGRATIONS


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
