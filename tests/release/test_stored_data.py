"""A live database that a release wrote, and its back-up, open whole on SQLite and on PostgreSQL.

Here the image sources find nothing, so any photo that a search uses came from what the release stored.
The tests of one database share its server, and none depends on what another has done to it.
"""

import json

import pytest

from tests.release import RELEASES, read
from tests.release import services as cast
from tests.release.comparing import lost_values, undeclared
from tests.release.installation import finished
from tests.release.stored import differences, load_sqlite, opening
from tests.release.stories import FOLDERS, LATECOMER, MEMBER, OPERATOR, annotate_folder, pair

PLACES = {
    "sqlite": ("sqlite", "sqlite"),
    "backup-on-sqlite": ("backup", "sqlite"),
    "postgres": ("postgresql", "postgresql"),
    "backup-on-postgres": ("backup", "postgresql"),
}
NO_QUERIES = {"searchCalls": 0, "freeCalls": 0}


@pytest.fixture(scope="module")
def opened(request, install):
    release, place = request.param.split("-", 1)
    with opening(install, release, *PLACES[place]) as opened:
        yield opened


def pytest_generate_tests(metafunc):
    """Each test runs on every release that could store what it is about."""
    if "opened" in metafunc.fixturenames:
        # The newest comes first, since pytest shares a fixture between parameters at the same index.
        releases = RELEASES[RELEASES.index(getattr(metafunc.function, "since", RELEASES[0])) :][::-1]
        metafunc.parametrize("opened", [f"{r}-{place}" for r in releases for place in PLACES], indirect=True)


def since(release):
    def mark(test):
        test.since = release
        return test

    return mark


def ended(opened, address, caller=LATECOMER):
    return opened.client.get(address, params={"wait": 100}, headers=caller).json()


def search_for(opened, a, b, caller=OPERATOR, budgets=NO_QUERIES):
    return finished(opened.client, "/api/searches", pair(a, b, budgets=budgets), caller)


def photos_of(search):
    """Those of its chain, even if today's rules have put the chain in doubt."""
    chain = search["chain"] or search["unconfirmedChain"]
    return [hop["photo"] for hop in chain["hops"]] if chain else []


def pictures_of(search):
    return [int(photo["imageUrl"].rpartition("/")[2].removesuffix(".jpg")) for photo in photos_of(search)]


def test_everything_that_was_stored_is_answered_as_the_release_answered(opened):
    assert undeclared(opened.differences) == []


def test_what_was_spent_is_still_on_record(opened):
    def figures(spend):
        """The docs do not show the name of the list."""
        return {"rows" if isinstance(value, list) else name: value for name, value in spend.items()}

    assert list(lost_values(figures(opened.recording["spend"]), figures(opened.spend))) == []


def test_a_request_that_is_sent_again_with_its_idempotency_key_gets_its_first_job(opened):
    accepted = [each for each in opened.retries if each["reply"]["status"] == 202]

    replies = [opened.client.request(**each["request"]).json() for each in accepted]

    assert [reply.get("id") for reply in replies] == [each["reply"]["body"]["id"] for each in accepted]


def test_unfinished_searches_go_on_from_their_stored_answers_unless_they_were_restored(opened):
    running, queued = (ended(opened, f"/api/searches/{opened.ids[name]}") for name in ("running", "queued"))

    if opened.restored:
        assert (running["status"], queued["status"]) == ("cancelled", "cancelled")
    else:
        assert (pictures_of(running), pictures_of(queued)) == ([cast.SLOW], [2, 1])
    assert running["spent"]["searchCalls"] >= 1
    assert (running["mine"], running["options"]["reuse"]) == (True, False)


@since("efe84fe")
def test_other_unfinished_jobs_go_on_and_pay_again_only_for_the_answers_that_were_lost(opened):
    addresses = {
        "Batch": "/api/batches",
        "Folder": FOLDERS,
        "Run": "/api/annotations/runs",
        "Reel": "/api/reels",
    }

    jobs = [ended(opened, f"{path}/{opened.ids[f'unfinished{kind}']}") for kind, path in addresses.items()]

    assert {job["status"] for job in jobs} == {"cancelled" if opened.restored else "done"}
    batch, folder, run, _ = jobs
    rows = [sorted(row["status"] for row in job["rows"]) for job in (batch, folder)]
    calls = [job["spent"]["llmCalls"] for job in (folder, run)]
    if opened.restored:
        assert (rows, calls) == ([["cancelled", "found"], ["cancelled", "done"]], [2, 1])
    else:
        assert (rows, calls) == ([["found", "found"], ["done", "done"]], [3, 2])


def test_stored_evidence_makes_a_chain_with_no_new_query_or_recognition(opened):
    search = search_for(opened, cast.ADA, cast.CY, budgets={})

    assert search["status"] == "found"
    assert (search["spent"]["searchCalls"], search["spent"]["rekognitionCalls"]) == (0, 0)


def test_a_stored_lead_still_leads_to_its_photo(opened):
    search = search_for(opened, cast.IDA, cast.JO, budgets={})

    assert pictures_of(search) == [cast.ONLY_A_LEAD]
    assert [(photo["author"], photo["licence"]) for photo in photos_of(search)] == [("Pat Lens", "CC BY 4.0")]


def test_rejected_and_vetoed_photos_stay_out_of_new_chains(opened):
    assert pictures_of(search_for(opened, cast.ADA, cast.BO)) == [1, 2]
    assert pictures_of(search_for(opened, cast.ADA, cast.BO, MEMBER)) == [3, 2]
    assert pictures_of(search_for(opened, cast.DI, cast.ED, MEMBER)) == []


def test_a_stored_search_can_be_continued(opened):
    search = finished(opened.client, f"/api/searches/{opened.ids['notFound']}/continue", {}, OPERATOR)

    assert (search["status"], search["parentId"]) == ("not_found", opened.ids["notFound"])
    assert search["options"]["budgets"]["searchCalls"] == 2


def test_a_stored_conversation_can_be_continued(opened):
    message = {"message": f"why {cast.CY}?", "conversationId": opened.ids["conversation"]}

    reply = opened.client.post("/api/chat", json=message, headers=OPERATOR).json()

    assert reply["conversationId"] == opened.ids["conversation"]
    assert cast.BO in reply["reply"]


def test_a_stored_schema_can_be_run_on_a_stored_upload(opened):
    order = {"schemaId": opened.ids["schema"], "asset": {"uploadId": opened.ids["upload"]}}

    run = finished(opened.client, "/api/annotations/runs", order, OPERATOR)

    assert (run["status"], run["result"]["text"]) == ("done", "Black tie.")
    assert [medium["name"] for medium in run["result"]["media"]] == ["gala.jpg", "toast.wav"]


@since("efe84fe")
def test_a_folder_that_is_annotated_again_pays_for_no_stored_answer(opened):
    by_command = annotate_folder(opened.today, opened.services)
    over_rest = finished(opened.client, FOLDERS, opened.ids["folderRequest"], OPERATOR)

    assert [row["status"] for row in by_command["rows"]] == ["done", "done", "unreadable"]
    assert [row["status"] for row in over_rest["rows"]] == ["done"]
    assert (by_command["spent"]["usd"], over_rest["spent"]["usd"]) == (0, 0)


@since("efe84fe")
def test_a_browser_is_still_signed_in_unless_the_database_was_restored(opened):
    search = opened.ids["supplied"][str(cast.AGREED)]["search"]

    reply = opened.client.get(f"/api/searches/{search}", headers=opened.ids["signedIn"])
    opened.client.cookies.clear()

    assert reply.json()["mine"] != opened.restored


@since("efe84fe")
def test_a_source_that_was_out_of_credit_is_not_asked_first_unless_the_database_was_restored(opened):
    search = search_for(opened, cast.HAL, cast.ED, budgets={"searchCalls": 1, "freeCalls": 0})

    assert search["spent"]["searchCalls"] == 1
    assert bool(opened.services.calls_to_brave) == opened.restored


@since("efe84fe")
def test_a_supplied_photo_is_everyones_evidence_only_if_agreed_and_forget_withdraws_it_either_way(opened):
    counts = {cast.OPERATORS: True, cast.AGREED: True, cast.NEVER_AGREED: False, cast.DISMISSED: False}

    for caller in (OPERATOR, LATECOMER):
        for number, for_everyone in counts.items():
            search = search_for(opened, *cast.PHOTOS[number], caller)

            assert pictures_of(search) == ([number] if for_everyone else [])
            assert all(photo["supplied"] for photo in photos_of(search))
    assert_withdrawn_by_forgetting(opened, cast.NAN, cast.OPERATORS, OPERATOR)
    assert_withdrawn_by_forgetting(opened, cast.RAY, cast.NEVER_AGREED, MEMBER)


@since("efe84fe")
def test_forgetting_the_third_person_in_a_supplied_photo_withdraws_it(opened):
    assert pictures_of(search_for(opened, cast.VAL, cast.WES)) == [cast.THIRD_FACE]

    assert_withdrawn_by_forgetting(opened, cast.XAN, cast.THIRD_FACE, OPERATOR)

    assert pictures_of(search_for(opened, cast.VAL, cast.WES)) == []


def assert_withdrawn_by_forgetting(opened, name, number, supplier):
    ids = opened.ids["supplied"][str(number)]
    forgot = opened.today.run("forget", name, "--yes")

    assert forgot.returncode == 0, forgot.stderr
    assert opened.client.get(f"/api/searches/{ids['search']}", headers=supplier).status_code == 404
    assert opened.client.get(f"/api/photos/{ids['photo']}/picture", headers=supplier).status_code == 410


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_demo_search_is_answered_as_the_release_answered(release, install):
    recording = json.loads(read(release, "demo.json"))
    today = install(now=recording["recordedAt"] + 60)
    load_sqlite(read(release, "demo.sql"), today.folder / "data/demo/sameframe.db")

    with today.serving() as client:
        assert undeclared(differences(client, recording["exchanges"])) == []
